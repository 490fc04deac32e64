"""A fair judge: the base model under a parity constraint, by Fairlearn's exponentiated gradient."""

from collections.abc import Callable
from typing import Any

import numpy as np
lazy from fairlearn import reductions

from fairgui.core.arrays import Floats, Ints
from fairgui.data.sides import NEGATIVE, POSITIVE
from fairgui.mitigation.trial import TOO_SMALL, Alternative, Trial, Verdicts
from fairgui.mitigation.weights import balanced_rows
from fairgui.models.predictors import Predictor

MOST_ROWS = 20_000
ROUNDS = 8


class _Learner:
    """What Fairlearn copies and fits. A function is copied by reference, and so is all it sees."""

    def __init__(self, fit: Callable[[Floats, Ints, Floats], Predictor]) -> None:
        self._fit = fit

    def fit(self, x: Floats, y: Any, sample_weight: Any) -> None:
        self._model = self._fit(x, np.asarray(y, dtype=int), np.asarray(sample_weight, dtype=float))

    def predict(self, x: Floats) -> Ints:
        return (self._model.scores(x) >= 0.5).astype(int)


def fair_judge(trial: Trial, setting: Alternative) -> Verdicts:
    """The result is a lottery among models, so a score is the chance of a positive decision."""
    is_adverse = trial.positive_is == "adverse"
    constraint, needed = {
        "demographic_parity": (reductions.DemographicParity, ()),
        "equal_opportunity": (reductions.FalsePositiveRateParity, (NEGATIVE,))
        if is_adverse
        else (reductions.TruePositiveRateParity, (POSITIVE,)),
        "equalized_odds": (reductions.EqualizedOdds, (NEGATIVE, POSITIVE)),
    }[setting.method]
    final = trial.design.final
    kept = (
        balanced_rows(final.y_train, trial.seed)
        if setting.balanced
        else np.arange(len(final.y_train))
    )
    kept = kept[:MOST_ROWS]
    groups = trial.groups_among(trial.design.train_rows[kept], needing=needed)
    # Every row needs a group here. In the largest, a few more people change little.
    groups[groups == TOO_SMALL] = np.bincount(groups[groups != TOO_SMALL]).argmax()

    def fit(x: Floats, y: Ints, weights: Floats) -> Predictor:
        trial.progress.check()
        return trial.fit(x, y, weights, quickly=True)

    # These costs put the unconstrained optimum at the cut-off.
    costs = {"fp": 2 * trial.cutoff, "fn": 2 * (1 - trial.cutoff)}
    judge = reductions.ExponentiatedGradient(
        _Learner(fit),
        constraint(difference_bound=0.01),
        objective=reductions.ErrorRate(costs=costs),
        eps=0.2,
        max_iter=ROUNDS,
    )
    judge.fit(final.x_train[kept], final.y_train[kept], sensitive_features=groups)
    chances = np.zeros(len(final.x_test))
    for at, weight in judge.weights_.items():
        if weight > 0:
            chances += weight * judge.predictors_[at].predict(final.x_test)
    # Each person keeps one ticket, so that two judges differ only where their chances do.
    tickets = np.random.default_rng([trial.seed, 1]).random(len(trial.outcomes))
    return Verdicts(chances.round(9), tickets[trial.judged.rows] < chances)
