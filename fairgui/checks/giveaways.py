"""Inputs that give the outcome away, such as a column that was filled in afterwards.

A cut on each column's AUC misses them: "arrested in year 2" has a modest AUC, yet its Yes always
means "arrested". So these rules look for certainty where chance would have left exceptions.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Literal

import numpy as np

from fairgui.checks.sampling import sample_of
from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.sides import NEGATIVE, NEITHER, POSITIVE

FEWEST_EXCEPTIONS = 20
COMMON_SHARE = 0.05

_MOST_PAIRED = 150
_MOST_PAIRED_LEVELS = 30


@dataclass(frozen=True)
class Giveaway:
    columns: tuple[str, ...]
    # What fixes the outcome: one value, every value, a cut through a number, or two columns.
    how: Literal["value", "every value", "cut", "pair"]
    rows: int
    # False where the value is rare enough to be an honest rule, which only earns a warning.
    is_certain: bool = True
    value: str = ""
    side: int = NEITHER
    expected_exceptions: float = 0
    # How many more of its values always have that outcome.
    others: int = 0


def giveaways(columns: Sequence[Column], outcomes: Ints, progress: Progress) -> list[Giveaway]:
    totals = np.bincount(outcomes, minlength=3)[:2]
    if totals.min() < FEWEST_EXCEPTIONS:
        return []
    found: list[Giveaway] = []
    rare_rows = {NEGATIVE: np.zeros(len(outcomes), bool), POSITIVE: np.zeros(len(outcomes), bool)}
    for position, column in enumerate(columns):
        progress.report("Checking the inputs", position / len(columns))
        cells = 3 * column.level_of_row.astype(np.int64) + outcomes
        by_level = np.bincount(cells, minlength=3 * len(column.levels)).reshape(-1, 3)[:, :2]
        if (
            giveaway := _by_every_value(column, by_level)
            or _by_cut(column, by_level)
            or _by_value(column, by_level, totals)
        ):
            found.append(giveaway)
            if not giveaway.is_certain:
                is_pure = (
                    _expected_exceptions(by_level, totals)[:, giveaway.side] >= FEWEST_EXCEPTIONS
                )
                rare_rows[giveaway.side] |= column.per_row(is_pure)
    # Many rare flags, such as one for each month of arrest, can add up to the outcome.
    covered = [
        side
        for side, rows in rare_rows.items()
        if (rows & (outcomes == side)).sum() > totals[side] / 2
    ]
    found = [replace(each, is_certain=True) if each.side in covered else each for each in found]
    certain = {each.columns[0] for each in found if each.is_certain}
    rest = [column for column in columns if column.name not in certain]
    return found + list(_by_pairs(rest, outcomes, progress))


def _expected_exceptions(by_level: Ints, totals: Ints) -> Floats:
    """For each level and the one outcome that it always has: how many others chance would give."""
    is_pure = by_level[:, ::-1] == 0
    return is_pure * by_level * totals[::-1] / totals.sum()


def _by_every_value(column: Column, by_level: Ints) -> Giveaway | None:
    rows = int(by_level.sum())
    is_well_filled = rows >= 5 * np.count_nonzero(by_level.any(axis=1))
    is_pure = not by_level.all(axis=1).any()
    return Giveaway((column.name,), "every value", rows) if is_pure and is_well_filled else None


def _by_value(column: Column, by_level: Ints, totals: Ints) -> Giveaway | None:
    expected = _expected_exceptions(by_level, totals)
    rows = np.where(expected >= FEWEST_EXCEPTIONS, by_level, 0)
    level, side = map(int, np.unravel_index(rows.argmax(), rows.shape))
    if not rows[level, side]:
        return None
    return Giveaway(
        (column.name,),
        "value",
        rows=int(rows[level, side]),
        is_certain=bool(rows[level, side] >= COMMON_SHARE * totals.sum()),
        value=column.levels.labels[level].as_py(),
        side=side,
        expected_exceptions=float(expected[level, side]),
        others=int(np.count_nonzero(rows[:, side])) - 1,
    )


def _by_cut(column: Column, by_level: Ints) -> Giveaway | None:
    if column.kind != "number":
        return None
    counted = by_level * ~np.isnan(column.numbers)[:, None]
    if counted.sum(axis=0).min() < FEWEST_EXCEPTIONS or counted.sum() < by_level.sum() / 2:
        return None
    negative, positive = (column.numbers[counted[:, side] > 0] for side in (NEGATIVE, POSITIVE))
    if negative.max() < positive.min() or positive.max() < negative.min():
        return Giveaway((column.name,), "cut", int(counted.sum()))
    return None


def _by_pairs(columns: Sequence[Column], outcomes: Ints, progress: Progress) -> Iterator[Giveaway]:
    """Two categories whose combination, or two numbers whose order, always tells the outcome."""
    known = np.flatnonzero(outcomes != NEITHER)
    # Nearly every pair fails within a few rows of each outcome, so those are tried first.
    few = np.concatenate([sample_of(np.flatnonzero(outcomes == side), 100) for side in (0, 1)])

    def combination(a: Column, b: Column, rows: Ints) -> Ints:
        first, second = (c.levels_at(rows) for c in (a, b))
        return first * len(b.levels) + second

    def order(a: Column, b: Column, rows: Ints) -> Ints:
        first, second = (c.numbers[c.levels_at(rows)] for c in (a, b))
        return (first < second) + 2 * (first > second)

    categories = [c for c in columns if 1 < len(c.levels) <= _MOST_PAIRED_LEVELS]
    numbers = [c for c in columns if c.kind == "number"]
    for candidates, cells in ((categories, combination), (numbers, order)):
        for a, b in combinations(candidates[:_MOST_PAIRED], 2):
            progress.check()
            if _decides(cells(a, b, few), outcomes[few] == POSITIVE):
                every = cells(a, b, known)
                is_well_filled = len(known) >= 10 * len(np.unique(every))
                if is_well_filled and _decides(every, outcomes[known] == POSITIVE):
                    yield Giveaway((a.name, b.name), "pair", len(known))


def _decides(cells: Ints, is_positive: Bools) -> bool:
    positives = np.bincount(cells, is_positive)
    return bool(((positives == 0) | (positives == np.bincount(cells))).all())
