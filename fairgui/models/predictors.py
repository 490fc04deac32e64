"""Fitted models. Each gives the probability of the positive outcome, except where it says not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from fairgui.core.arrays import Floats

if TYPE_CHECKING:
    from xgboost import Booster

_KERNEL_ROWS = 2000


class Predictor(Protocol):
    def scores(self, x: Floats) -> Floats: ...


def probability(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    intercept: float
    # Interaction terms: two features' positions, and the weight of their product.
    products: Sequence[tuple[int, int, float]] = ()

    def scores(self, x: Floats) -> Floats:
        together = sum(weight * x[:, a].astype(float) * x[:, b] for a, b, weight in self.products)
        return probability(x @ self.weights + self.intercept + together)


@dataclass(frozen=True, eq=False)
class Forest:
    """The mean of some of scikit-learn's decision trees. A single tree is a forest of one."""

    trees: Sequence[Any]

    def scores(self, x: Floats) -> Floats:
        rows, total = np.ascontiguousarray(x, dtype=np.float32), np.zeros(len(x))
        for tree in self.trees:
            total += tree.value[:, 0, 1][tree.apply(rows)]
        return total / len(self.trees)


@dataclass(frozen=True, eq=False)
class Boosted:
    booster: "Booster"

    def scores(self, x: Floats) -> Floats:
        return self.booster.inplace_predict(x).astype(float)


@dataclass(frozen=True, eq=False)
class Kernel:
    """An RBF support vector machine. It gives margins, which a Blend turns into probabilities."""

    mean: Floats
    # Each feature's spread, with the kernel's width folded in.
    scale: Floats
    centres: Floats
    weights: Floats
    intercept: float

    def scores(self, x: Floats) -> Floats:
        from sklearn.metrics.pairwise import rbf_kernel

        chunks = np.array_split((x - self.mean) / self.scale, len(x) // _KERNEL_ROWS + 1)
        margins = [rbf_kernel(chunk, self.centres, gamma=1) @ self.weights for chunk in chunks]
        return np.concatenate(margins) + self.intercept


@dataclass(frozen=True, eq=False)
class Blend:
    """Other models' scores, averaged, or weighed by a logistic regression."""

    members: Sequence[Predictor]
    weighing: Linear | None

    def scores(self, x: Floats) -> Floats:
        return self.of(np.column_stack([member.scores(x) for member in self.members]))

    def of(self, member_scores: Floats) -> Floats:
        return self.weighing.scores(member_scores) if self.weighing else member_scores.mean(axis=1)
