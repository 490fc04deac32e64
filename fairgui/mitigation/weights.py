"""Changing the training rows, rather than the model: reweighing and balancing."""

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.data.sides import NEGATIVE, POSITIVE
from fairgui.mitigation.trial import TOO_SMALL, Alternative, Trial, Verdicts


def reweighing_weights(groups: Ints, y: Ints) -> Floats:
    """Kamiran and Calders' P(group)·P(outcome) / P(group, outcome). A small group's rows get 1."""
    weights, steers = np.ones(len(y)), groups != TOO_SMALL
    groups, y = groups[steers], y[steers]
    cells = 2 * groups + y
    expected = np.bincount(groups)[groups] * np.bincount(y)[y] / len(y)
    weights[steers] = expected / np.bincount(cells)[cells]
    return weights


def reweigh(trial: Trial, setting: Alternative) -> Verdicts:
    final = trial.design.final
    groups = trial.groups_among(trial.design.train_rows, needing=(NEGATIVE, POSITIVE))
    weights = 1 + setting.strength * (reweighing_weights(groups, final.y_train) - 1)
    return trial.verdicts(trial.fit(final.x_train, final.y_train, weights))


def balanced_rows(y: Ints, seed: int) -> Ints:
    """Everyone with the rarer outcome, and as many of the others, drawn at random."""
    order = np.random.default_rng(seed).permutation(len(y))
    fewest = np.bincount(y).min()
    return np.sort(
        np.concatenate([order[y[order] == side][:fewest] for side in (NEGATIVE, POSITIVE)])
    )


def balance(trial: Trial, _: Alternative) -> Verdicts:
    final = trial.design.final
    kept = balanced_rows(final.y_train, trial.seed)
    return trial.verdicts(trial.fit(final.x_train[kept], final.y_train[kept], None))
