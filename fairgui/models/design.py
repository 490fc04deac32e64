"""The split into training and test rows, and the matrices that all models share."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.sides import NEGATIVE, NEITHER, POSITIVE
from fairgui.models.encoding import Feature, encode, fill, learn_features, medians
from fairgui.models.inputs import Input

FOLDS = 5
MOST_TUNING_ROWS = 50_000
FEWEST_OF_EACH_OUTCOME = 20


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to fit on and rows to judge on. Medians come from the first alone."""

    x_train: Floats
    y_train: Ints
    x_test: Floats
    y_test: Ints


@dataclass(frozen=True, eq=False)
class Design:
    inputs: dict[str, Input]
    protected: dict[str, Input]
    features: list[Feature]
    # Row numbers in the table, in random order, so that the first few are a fair sample.
    train_rows: Ints
    test_rows: Ints
    final: Split
    folds: list[Split]
    seed: int

    @property
    def tuning_rows(self) -> int:
        return len(self.folds[0].y_train) + len(self.folds[0].y_test)

    def source(self, name: str) -> Input:
        """An input, or a protected attribute that is present only through what repeats it."""
        return self.inputs.get(name) or self.protected[name]

    @property
    def repeats(self) -> list[Feature]:
        return [feature for feature in self.features if feature.repeats]


def check_trainable(outcomes: Ints, test_size: float) -> None:
    fewest = min(int((outcomes == side).sum()) for side in (NEGATIVE, POSITIVE))
    if fewest < FEWEST_OF_EACH_OUTCOME:
        raise UserError(
            f"There are too few rows to train on: only {fewest} have the rarer outcome, and "
            f"training needs at least {FEWEST_OF_EACH_OUTCOME} of each.",
            "Use a larger file, or audit recorded decisions without training.",
        )
    if fewest * test_size < 2 or fewest * (1 - test_size) < 2 * FOLDS:
        raise UserError(
            f"A test share of {test_size:g} leaves too few of the {fewest} rows with the rarer "
            "outcome on one side of the split.",
            "Choose a share nearer 0.3.",
        )


def make_design(
    inputs: Sequence[Input],
    protected: Sequence[Input],
    outcomes: Ints,
    progress: Progress,
    *,
    test_size: float,
    seed: int,
) -> Design:
    check_trainable(outcomes, test_size)
    progress.report("Loading the model libraries")
    from sklearn.model_selection import StratifiedKFold, train_test_split
    from threadpoolctl import threadpool_limits

    # Tasks already fill the cores, and a sum split over threads would round differently.
    threadpool_limits(1, user_api="blas")
    known = np.flatnonzero(outcomes != NEITHER)
    train, test = train_test_split(
        known, test_size=test_size, stratify=outcomes[known], random_state=seed
    )
    features = learn_features(inputs, protected, train, progress)
    if not features:
        raise UserError(
            "No input varies from row to row, so there is nothing to learn from.",
            "Include more columns as inputs.",
        )
    x, y = encode(features, train), outcomes[train]
    tuning = _tuning_sample(y)
    folds = StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(tuning, y[tuning])
    return Design(
        inputs={source.name: source for source in inputs},
        protected={attribute.name: attribute for attribute in protected},
        features=features,
        train_rows=train,
        test_rows=test,
        final=_split(x, y, encode(features, test), outcomes[test]),
        folds=[_split(x[tuning[a]], y[tuning[a]], x[tuning[b]], y[tuning[b]]) for a, b in folds],
        seed=seed,
    )


def _tuning_sample(y: Ints) -> Ints:
    """The first rows, with enough of a very rare outcome for every fold."""
    some_of_each = [np.flatnonzero(y == side)[: 20 * FOLDS] for side in (NEGATIVE, POSITIVE)]
    return np.union1d(np.arange(min(len(y), MOST_TUNING_ROWS)), np.concatenate(some_of_each))


def _split(x_train: Floats, y_train: Ints, x_test: Floats, y_test: Ints) -> Split:
    fillers = medians(x_train)
    return Split(fill(x_train, fillers), y_train, fill(x_test, fillers), y_test)
