"""The split into training and test rows, and the matrices that all models share."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
lazy from sklearn.model_selection import StratifiedKFold, train_test_split

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress, one_thread_a_task
from fairgui.core.memory import check_room
from fairgui.data.sides import NEGATIVE, NEITHER, POSITIVE
from fairgui.models.encoding import Feature, encode, fill, learn_features, medians
from fairgui.models.inputs import Input

Imputation = Literal["marked", "plain"]

CROSS_FIT_ROUNDS = 5
MOST_TUNING_ROWS = 50_000
FEWEST_OF_EACH_OUTCOME = 20
ENOUGH_HELD_OUT = 3_500

# About how many copies of the matrix there are while two models are being fitted.
_COPIES = 8


@dataclass(frozen=True)
class Scheme:
    """How rows are divided. Cross-fitting makes each part the test rows in turn."""

    test_size: float
    folds: int
    cross_fit: bool
    imputation: Imputation
    seed: int

    @property
    def rounds(self) -> int:
        return CROSS_FIT_ROUNDS if self.cross_fit else 1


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
    # What an empty number is replaced by, for each feature.
    fillers: Floats
    # Row numbers in the table, in random order, so that the first few are a fair sample.
    train_rows: Ints
    test_rows: Ints
    final: Split
    folds: list[Split]
    # For each fold, the row numbers of its two sides.
    fold_rows: list[tuple[Ints, Ints]]
    seed: int

    @property
    def tuning_rows(self) -> int:
        return len(self.folds[0].y_train) + len(self.folds[0].y_test)

    @property
    def division(self) -> Division:
        return Division(self.train_rows, self.test_rows, [rows for _, rows in self.fold_rows])

    @property
    def owners(self) -> list[str]:
        """The inputs that explanations speak of."""
        return list(dict.fromkeys(feature.owner for feature in self.features))

    @property
    def repeats(self) -> list[Feature]:
        return [feature for feature in self.features if feature.repeats]

    def source(self, name: str) -> Input:
        """An input, or a protected attribute that is present only through what repeats it."""
        return self.inputs.get(name) or self.protected[name]

    def matrix(self, rows: Ints) -> Floats:
        return fill(encode(self.features, rows), self.fillers)

    def fold(self, number: int) -> Design:
        """With a fold in place of the final split, so that the test rows are out of reach."""
        train, held_out = self.fold_rows[number]
        return replace(self, final=self.folds[number], train_rows=train, test_rows=held_out)

    def keeping(self, positions: Sequence[int]) -> Design:
        """With only some features in the final split."""
        keep, final = list(positions), self.final
        final = replace(
            final, x_train=final.x_train.take(keep, 1), x_test=final.x_test.take(keep, 1)
        )
        features = [self.features[position] for position in keep]
        return replace(self, features=features, fillers=self.fillers[keep], final=final)

    def positions_without(self, names: Collection[str]) -> tuple[int, ...]:
        """Of the features that neither come from these inputs nor repeat them."""
        return tuple(at for at, feature in enumerate(self.features) if feature.owner not in names)

    def without(self, names: Collection[str]) -> Design:
        if not names:
            return self
        inputs = {name: source for name, source in self.inputs.items() if name not in names}
        return replace(self.keeping(self.positions_without(names)), inputs=inputs)


def enough(sizes: Sequence[int]) -> int:
    """How many folds of these sizes it takes to judge a model that is not being tuned."""
    return min(int(np.searchsorted(np.cumsum(sizes), ENOUGH_HELD_OUT)) + 1, len(sizes))


def check_trainable(outcomes: Ints, scheme: Scheme) -> None:
    fewest = min(int((outcomes == side).sum()) for side in (NEGATIVE, POSITIVE))
    if fewest < FEWEST_OF_EACH_OUTCOME:
        raise UserError(
            f"There are too few rows to train on: only {fewest} have the rarer outcome, and "
            f"training needs at least {FEWEST_OF_EACH_OUTCOME} of each.",
            "Use a larger file, or audit recorded decisions without training.",
        )
    share = 1 / CROSS_FIT_ROUNDS if scheme.cross_fit else scheme.test_size
    if fewest * share < 2 or fewest * (1 - share) < 2 * max(scheme.folds, 3):
        raise UserError(
            f"A test share of {share:g} and {scheme.folds} folds leave too few of the "
            f"{fewest} rows "
            "with the rarer outcome in some part.",
            "Choose a share nearer 0.3, or fewer folds.",
        )


@dataclass(frozen=True, eq=False)
class Division:
    """Row numbers in the table."""

    train: Ints
    test: Ints
    # For each fold, the rows that it holds out. It is fitted on those that the others hold out.
    held_out: list[Ints]


def divide(outcomes: Ints, scheme: Scheme, round_number: int, progress: Progress) -> Division:
    check_trainable(outcomes, scheme)
    progress.report("Loading the model libraries")
    train, test = divided(outcomes, scheme, round_number)
    tuning = train[_tuning_sample(outcomes[train])]
    folding = StratifiedKFold(scheme.folds, shuffle=True, random_state=scheme.seed)
    return Division(train, test, [tuning[b] for _, b in folding.split(tuning, outcomes[tuning])])


def make_design(
    inputs: Sequence[Input],
    protected: Sequence[Input],
    outcomes: Ints,
    scheme: Scheme,
    division: Division,
    progress: Progress,
) -> Design:
    one_thread_a_task()
    train, test = division.train, division.test
    features = learn_features(inputs, protected, train, progress)
    # What merely repeats a hidden attribute would let it back in.
    names = {source.name for source in inputs}
    features = [feature for feature in features if feature.owner in names]
    if scheme.imputation == "plain":
        features = [feature for feature in features if feature.role != "empty"]
    if not features:
        raise UserError(
            "No input varies from row to row, so there is nothing to learn from.",
            "Include more columns as inputs.",
        )
    held = _COPIES * (len(train) + len(test)) + scheme.folds * sum(map(len, division.held_out))
    check_room(
        4 * held * len(features),
        f"Training on {len(train):,} rows of {len(features):,} features",
        "leave out inputs with many values, or filter the rows",
    )
    x, y = encode(features, train), outcomes[train]
    fold_of = np.full(len(outcomes), -1, dtype=np.int8)
    for number, rows in enumerate(division.held_out):
        fold_of[rows] = number
    places = fold_of[train]
    folds = [((places != at) & (places >= 0), places == at) for at in range(len(division.held_out))]
    return Design(
        inputs={source.name: source for source in inputs},
        protected={attribute.name: attribute for attribute in protected},
        features=features,
        fillers=medians(x),
        train_rows=train,
        test_rows=test,
        final=_split(x, y, encode(features, test), outcomes[test]),
        folds=[_split(x[a], y[a], x[b], y[b]) for a, b in folds],
        fold_rows=[(train[a], train[b]) for a, b in folds],
        seed=scheme.seed,
    )


def divided(outcomes: Ints, scheme: Scheme, round_number: int) -> tuple[Ints, Ints]:
    known = np.flatnonzero(outcomes != NEITHER)
    if not scheme.cross_fit:
        return train_test_split(
            known, test_size=scheme.test_size, stratify=outcomes[known], random_state=scheme.seed
        )
    known = np.random.default_rng(scheme.seed).permutation(known)
    train, test = list(StratifiedKFold(CROSS_FIT_ROUNDS).split(known, outcomes[known]))[
        round_number
    ]
    return known[train], known[test]


def _tuning_sample(y: Ints) -> Ints:
    """The first rows, with enough of a very rare outcome for every fold."""
    some_of_each = [np.flatnonzero(y == side)[:200] for side in (NEGATIVE, POSITIVE)]
    return np.union1d(np.arange(min(len(y), MOST_TUNING_ROWS)), np.concatenate(some_of_each))


def _split(x_train: Floats, y_train: Ints, x_test: Floats, y_test: Ints) -> Split:
    fillers = medians(x_train)
    return Split(fill(x_train, fillers), y_train, fill(x_test, fillers), y_test)
