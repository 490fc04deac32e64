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
# Of the exceptions that chance would give.
_NEARLY_NONE = 0.1


@dataclass(frozen=True)
class OneSidedEnd:
    column: str
    # After this month, written as 2024-03, all or nearly all people have the outcome `side`.
    last_mixed_month: str
    side: int
    people: int
    on_that_side: int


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
    days, of_row = np.unique(np.concatenate(by_side), return_inverse=True)
    months, of_day = np.unique([date_text(day)[:7] for day in days], return_inverse=True)
    tallies = [
        np.bincount(of_day[part], minlength=len(months))
        for part in np.split(of_row, [len(by_side[0])])
    ]
    for side, own, others in zip((NEGATIVE, POSITIVE), tallies, reversed(tallies), strict=True):
        expected = (own + others) * others.sum() / (own.sum() + others.sum())
        if expected[np.flatnonzero(others)[-1] + 1 :].sum() >= FEWEST_EXCEPTIONS:
            # The cut-off seldom falls between months, so the one before is often nearly as bad.
            last = np.flatnonzero(others >= _NEARLY_NONE * expected)[-1]
            later = (int(each[last + 1 :].sum()) for each in (own + others, own))
            yield OneSidedEnd(column.name, str(months[last]), side, *later)
