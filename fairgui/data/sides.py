"""Sorting each row's decision, score or outcome into positive, negative or neither."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.data.options import Labels
from fairgui.data.scale import Scale
from fairgui.data.text import keys_of

NEGATIVE, POSITIVE, NEITHER = 0, 1, 2

MOST_LABELS = 30


@dataclass(frozen=True, eq=False)
class Sides:
    of_row: Ints
    # Why rows are on neither side, and how many for each reason.
    neither: dict[str, int]
    positive_labels: tuple[str, ...] = ()
    negative_labels: tuple[str, ...] = ()
    scores: Floats | None = None
    scale: Scale = Scale()
    # None where decisions do not come from one cut-off. `median` is set if the cut-off is past it.
    cutoff: float | None = None
    median: float | None = None


def sides_by_label(column: Column, choice: Labels, *, role: str) -> Sides:
    """`role` is "decision" or "outcome", for the messages."""
    levels = column.levels
    refuse_unless_labels(column, role=role)
    positive = _named(column, choice.positive)
    negative = _named(column, choice.negative)
    if (positive & negative).any():
        raise UserError(
            f"{quoted(levels.commonest(positive & negative))} is both a positive and a negative "
            f"{role}.",
            "Put it on one side only.",
        )
    others = ~(positive | negative | levels.missing)
    if not choice.negative:
        if others.sum() > 1:
            raise UserError(
                f"Besides {quoted(choice.positive)}, column “{column.name}” holds "
                f"{quoted(levels.commonest(others))}.",
                "Say which of these are positive and which negative (on the command line, with "
                f"{'--outcome-' if role == 'outcome' else '--'}negative). The rest are set aside.",
            )
        negative, others = others, np.zeros_like(others)
    if role == "outcome" and not negative.any():
        raise UserError(
            f"Every outcome in column “{column.name}” is {quoted(levels.commonest(positive))}.",
            "Choose an outcome column that has both results, or audit without true outcomes.",
        )
    neither = {f"No {role} recorded": int(levels.counts[~(positive | negative | others)].sum())}
    for level in np.flatnonzero(others):
        neither[f"The {role} is “{levels.labels[level]}”"] = int(levels.counts[level])
    return Sides(
        of_row=column.per_row(side_codes(positive, negative)),
        neither={reason: count for reason, count in neither.items() if count},
        positive_labels=tuple(sorted(levels.commonest(positive))),
        negative_labels=tuple(sorted(levels.commonest(negative))),
    )


def refuse_unless_labels(column: Column, *, role: str) -> None:
    distinct = int((~column.levels.missing).sum())
    fractions = distinct > 2 and column.holds_numbers and (column.numbers % 1 > 0).any()
    if role == "decision" and column.holds_numbers and (fractions or distinct > MOST_LABELS):
        raise UserError(
            f"Column “{column.name}” holds scores or probabilities, not decisions.",
            "Audit it as scores, with a cut-off (on the command line, --score and --cutoff).",
        )
    if not 0 < distinct <= MOST_LABELS:
        raise UserError(
            f"Column “{column.name}” has {distinct:,} different values.",
            f"Choose a column that gives each person's {role}, such as Yes or No.",
        )


def side_codes(positive: Bools, negative: Bools) -> Ints:
    return np.select([positive, negative], [POSITIVE, NEGATIVE], NEITHER).astype(np.int8)


def _named(column: Column, values: tuple[str, ...]) -> Bools:
    for value, key in zip(values, keys_of(values), strict=True):
        if not column.levels.among([key]).any():
            raise UserError(
                f"“{value}” never occurs in column “{column.name}”.",
                f"Its values are {quoted(column.levels.commonest(~column.levels.missing), 30)}.",
            )
    return column.levels.among(keys_of(values))
