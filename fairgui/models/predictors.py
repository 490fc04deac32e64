"""Fitted models. Each gives the probability of the positive outcome."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from fairgui.core.arrays import Floats

if TYPE_CHECKING:
    from xgboost import Booster


class Predictor(Protocol):
    def scores(self, x: Floats) -> Floats: ...


def probability(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0, -log_odds))


@dataclass(frozen=True, eq=False)
class Linear:
    weights: Floats
    intercept: float

    def scores(self, x: Floats) -> Floats:
        return probability(x @ self.weights + self.intercept)


@dataclass(frozen=True, eq=False)
class Forest:
    # scikit-learn's RandomForestClassifier.
    estimator: Any

    def scores(self, x: Floats) -> Floats:
        return self.estimator.predict_proba(x)[:, 1]


@dataclass(frozen=True, eq=False)
class Boosted:
    booster: "Booster"

    def scores(self, x: Floats) -> Floats:
        return self.booster.inplace_predict(x).astype(float)
