"""Adversarial debiasing: boosting against a regression that guesses the group from the score."""

from typing import Any

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.data.sides import NEGATIVE, POSITIVE
from fairgui.mitigation.trial import TOO_SMALL, Alternative, Trial, Verdicts
from fairgui.models.fitting import Rows, fit_xgboost
from fairgui.models.predictors import probability
from fairgui.models.terms import Terms

PARITY, ODDS = "parity", "odds"

_SETTINGS = {
    "trees": 150,
    "depth": 3,
    "learning rate": 0.1,
    "share of rows": 0.8,
    "smallest weight": 3,
}
# The first scores hardly vary, and the adversary's slope would be huge.
_LEAST_VARIANCE = 0.02


def adversary_gradient(scores: Floats, groups: Ints) -> Floats:
    """How each score adds to n/2 times the share of their variance that the groups explain.

    That share is what a least-squares guess of the group from the score achieves.
    """
    centred = scores - scores.mean()
    means = (np.bincount(groups, centred) / np.maximum(np.bincount(groups), 1))[groups]
    variance = centred.var() + _LEAST_VARIANCE
    return (means - centred * (means**2).mean() / variance) / variance


def debias(trial: Trial, setting: Alternative) -> Verdicts:
    """For equal odds, the adversary is told the outcome too."""
    design, y = trial.design, trial.design.final.y_train
    sides = (NEGATIVE, POSITIVE) if setting.aim == ODDS else ()
    groups = trial.groups_among(design.train_rows, needing=sides)
    steers = groups != TOO_SMALL
    strata = [np.flatnonzero(steers & (y == side)) for side in sides] or [np.flatnonzero(steers)]
    settings = trial.model.settings if trial.model.kind.key == "xgboost" else _SETTINGS

    def objective(log_odds: Floats, _: Any) -> tuple[Floats, Floats]:
        scores = probability(log_odds.astype(float))
        slope, gradient = scores * (1 - scores), scores - y
        for rows in strata:
            push = adversary_gradient(scores[rows], groups[rows])
            gradient[rows] += setting.strength * slope[rows] * push
        # A strong adversary would make full steps overshoot.
        stiffness = setting.strength * float(slope.mean()) / _LEAST_VARIANCE
        return gradient, np.maximum(slope, 1e-6) * max(1, settings["learning rate"] * stiffness)

    rows = Rows(design.final.x_train, y, design.features, Terms(), trial.seed, trial.progress)
    return trial.verdicts(fit_xgboost(rows, settings, objective))
