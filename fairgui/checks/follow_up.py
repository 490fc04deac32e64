"""Outcomes that were recorded too soon.

If recent cases enter a file only once something has happened to them, they all have one outcome.
That distorts every base rate and predictive value.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fairgui.checks.giveaways import FEWEST_EXCEPTIONS
from fairgui.core.arrays import Ints
from fairgui.data.column import Column
from fairgui.data.dates import date_text
from fairgui.data.sides import NEGATIVE, POSITIVE

_MOSTLY_FILLED = 0.9


@dataclass(frozen=True)
class OneSidedEnd:
    column: str
    # Everyone after this month, written as 2024-03, has the outcome `side`.
    last_mixed_month: str
    side: int
    people: int


def one_sided_end(columns: Sequence[Column], outcomes: Ints) -> OneSidedEnd | None:
    """Dates in one file move together, so only the first column that shows it is given."""
    dated = (column for column in columns if column.kind == "date")
    return next((end for column in dated for end in _ends(column, outcomes)), None)


def _ends(column: Column, outcomes: Ints) -> Iterator[OneSidedEnd]:
    dates = column.per_row(column.dates)
    is_dated = ~np.isnan(dates)
    by_side = [dates[is_dated & (outcomes == side)] for side in (NEGATIVE, POSITIVE)]
    if is_dated.mean() < _MOSTLY_FILLED or min(map(len, by_side)) < FEWEST_EXCEPTIONS:
        return
    for side, own, others in zip((NEGATIVE, POSITIVE), by_side, reversed(by_side), strict=True):
        month = date_text(others.max())[:7]
        later, counts = np.unique(own[own > others.max()], return_counts=True)
        people = int(counts[[date_text(each)[:7] > month for each in later]].sum())
        if people * len(others) / (len(own) + len(others)) >= FEWEST_EXCEPTIONS:
            yield OneSidedEnd(column.name, month, side, people)
