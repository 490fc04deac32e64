"""Values that cannot be right, and empty cells that fall on some groups more than others."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Bools, Floats
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.groups import NOT_RECORDED, Grouping
from fairgui.data.kinds import impossible_ages
from fairgui.fairness.intervals import share
from fairgui.fairness.results import Rate
from fairgui.fairness.significance import fisher_p

_WIDE_GAP = 0.05


@dataclass(frozen=True)
class OddValues:
    column: str
    values: tuple[str, ...]
    rows: int
    # The span of the other values.
    lowest: float
    highest: float


@dataclass(frozen=True)
class UnevenGaps:
    """A column that is empty more often for one group than for everyone else."""

    column: str
    attribute: str
    group: str
    in_group: Rate
    in_rest: Rate


def odd_values(column: Column) -> OddValues | None:
    """Impossible ages, and codes such as 999 or −1 that stand far outside the other numbers."""
    if column.kind != "number":
        return None
    numbers = column.numbers
    odd = impossible_ages(column) | _stand_ins(numbers)
    rest = numbers[~odd & ~np.isnan(numbers)]
    if not (odd.any() and len(rest)):
        return None
    values, rows = tuple(column.levels.commonest(odd)), int(column.levels.counts[odd].sum())
    return OddValues(column.name, values, rows, float(rest.min()), float(rest.max()))


def _stand_ins(numbers: Floats) -> Bools:
    """There may be several, such as 998 for "refused" and 999 for "unknown"."""
    distinct = np.sort(numbers[~np.isnan(numbers)]).tolist()
    high, low = [], []
    while len(distinct) > 4 and re.fullmatch(r"9+[6-9]", f"{distinct[-1]:.12g}"):
        high.append(distinct.pop())
    while len(distinct) > 4 and re.fullmatch(r"-(1|9*[7-9])", f"{distinct[0]:.12g}"):
        low.append(distinct.pop(0))
    odd = [code for code in high if code > 2 * distinct[-1]]
    if low:
        is_never_negative = distinct[0] >= 0 and distinct[-1] > 10
        odd += [c for c in low if is_never_negative or c < 2 * distinct[0] - distinct[-1]]
    return np.isin(numbers, odd)


def uneven_gaps(
    columns: Sequence[Column], groupings: Sequence[Grouping], progress: Progress
) -> list[UnevenGaps]:
    """For each column and attribute, the group most often empty, if that is beyond chance."""
    with_gaps = [column for column in columns if column.levels.missing.any()]
    tests = len(with_gaps) * sum(len(grouping.groups) for grouping in groupings)
    found = []
    for grouping in groupings:
        sizes = np.bincount(grouping.of_row, minlength=len(grouping.groups))
        for column in (column for column in with_gaps if column.name != grouping.attribute):
            progress.check()
            is_empty = column.per_row(column.levels.missing)
            empty = np.bincount(grouping.of_row[is_empty], minlength=len(sizes))
            rest_empty, rest = empty.sum() - empty, sizes.sum() - sizes
            excess = np.nan_to_num(share(empty, sizes) - share(rest_empty, rest))
            for at in np.argsort(-excess)[: np.count_nonzero(excess >= _WIDE_GAP)]:
                k, n, k0, n0 = (int(counts[at]) for counts in (empty, sizes, rest_empty, rest))
                if grouping.groups[at] != NOT_RECORDED and fisher_p(k, n, k0, n0) * tests < 0.05:
                    rates = (Rate(a / b, numerator=a, denominator=b) for a, b in ((k, n), (k0, n0)))
                    found.append(
                        UnevenGaps(column.name, grouping.attribute, grouping.groups[at], *rates)
                    )
                    break
    return sorted(found, key=lambda gaps: gaps.in_rest.value - gaps.in_group.value)
