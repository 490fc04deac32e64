"""Fitted models. Each gives the probability of the positive outcome, except where it says not."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
lazy from sklearn.metrics.pairwise import rbf_kernel

from fairgui.core.arrays import Floats, Ints

# Not a lazy import, which a dataclass would load on reading its fields' types.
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
class Tree:
    """Has the fields of a scikit-learn tree, so that it is scored, explained and drawn as one."""

    feature: Ints
    threshold: Floats
    # −1 at a leaf.
    children_left: Ints
    children_right: Ints
    # By node, a single output, and outcome: the score.
    value: Floats
    n_node_samples: Ints
    weighted_n_node_samples: Floats
    n_features: int
    max_depth: int

    @property
    def node_count(self) -> int:
        return len(self.feature)

    @property
    def n_leaves(self) -> int:
        return int((self.children_left < 0).sum())

    def apply(self, x: Floats) -> Ints:
        own, is_leaf = np.arange(self.node_count), self.children_left < 0
        children = np.where(is_leaf, own, [self.children_left, self.children_right]).T.ravel()
        cells, starts = np.ascontiguousarray(x).ravel(), np.arange(len(x)) * x.shape[1]
        node, feature = np.zeros(len(x), dtype=int), np.maximum(self.feature, 0)
        for _ in range(self.max_depth):
            goes_right = cells.take(starts + feature.take(node)) > self.threshold.take(node)
            node = children.take(2 * node + goes_right)
        return node


def as_value(scores: Floats) -> Floats:
    return np.column_stack([1 - scores, scores])[:, None]


@dataclass(frozen=True, eq=False)
class Forest:
    """The mean of some trees, ours or scikit-learn's. A single tree is a forest of one."""

    trees: Sequence[Any]

    def scores(self, x: Floats) -> Floats:
        rows, total = np.ascontiguousarray(x, dtype=np.float32), np.zeros(len(x))
        for tree in self.trees:
            total += tree.value[:, 0, 1][tree.apply(rows)]
        return total / len(self.trees)


@dataclass(frozen=True, eq=False)
class Boosted:
    # A fitted model, or its JSON, which spares a saved project the import until it is needed.
    model: Booster | bytes

    @cached_property
    def booster(self) -> Booster:
        if not isinstance(self.model, bytes):
            return self.model
        from xgboost import Booster

        return Booster({"nthread": 1}, model_file=bytearray(self.model))

    @cached_property
    def json(self) -> bytes:
        return self.model if isinstance(self.model, bytes) else bytes(self.model.save_raw("json"))

    def scores(self, x: Floats) -> Floats:
        return self.booster.inplace_predict(x).astype(float)


@dataclass(frozen=True, eq=False)
class Kernel:
    """An RBF support vector machine. It gives margins, which a Blend turns into probabilities."""

    mean: Floats
    # Each feature's spread, with the kernel's width folded in.
    scale: Floats
    centres: Floats
    # The centres are rows that it was fitted on, and these are their positions.
    centre_rows: Ints
    weights: Floats
    intercept: float

    def scores(self, x: Floats) -> Floats:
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
