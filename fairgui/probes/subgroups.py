"""Searching combinations of up to three columns for the people who are treated worst.

Any search finds something, so half of the rows choose the subgroups and the other half test them.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.fairness.significance import fisher_p
from fairgui.probes.cases import adjusted
from fairgui.probes.conditions import Conditions

MOST_COLUMNS = 20
MOST_ROWS_SEARCHED = 100_000
MOST_SUBGROUPS = 5

_SHORTLIST = 150
_KEPT_FROM_EACH = 4

# A column's position, and the position of one of its conditions.
Rule = tuple[tuple[int, int], ...]
# Harmed and everyone in a subgroup, then the same among the people that it is compared with.
Table = tuple[int, int, int, int]


@dataclass(frozen=True)
class Subgroup:
    # The conditions that those compared with it do not all meet, and those that they do.
    own: tuple[str, ...]
    shared: tuple[str, ...]
    searched: Table
    tested: Table
    p_adjusted: float
    # Its own conditions alone against everyone else, in the half that tests it.
    overall: Table

    def is_confirmed(self, alpha: float) -> bool:
        k, n, k0, n0 = self.tested
        return self.p_adjusted < alpha and k * n0 > k0 * n


@dataclass(frozen=True)
class Search:
    subgroups: list[Subgroup]
    columns: list[str]
    rows_searched: int
    rows_tested: int


def find_subgroups(
    columns: Sequence[Conditions],
    rows: Ints,
    harmed: Bools,
    seed: int,
    progress: Progress,
    recorded: Iterable[Ints],
) -> Search:
    """A subgroup meets at least one condition on a column that `sets_apart`.

    It is compared with the people who meet its conditions on the other columns. `recorded` is
    columns' values as they are in the file, so that regrouping does not draw the halves again.
    """
    first, second = _halves(list(recorded), rows, harmed, seed)
    half = _Half(columns, first[:MOST_ROWS_SEARCHED], harmed)
    places = list(range(len(columns)))
    found = half.best_of([(at,) for at in places], progress)
    found += half.best_of(list(combinations(places, 2)), progress)
    if len(places) > MOST_COLUMNS:
        # Three columns that matter together leave a trace in their pairs.
        ranked = [at for _, rule in sorted(found, reverse=True) for at, _ in rule]
        protected = [at for at in places if columns[at].is_protected]
        places = sorted(list(dict.fromkeys([*protected, *ranked]))[:MOST_COLUMNS])
    found += half.best_of(list(combinations(places, 3)), progress)
    rules = half.distinct([rule for _, rule in sorted(found, reverse=True)[:_SHORTLIST]], progress)
    other = _Half(columns, second, harmed)
    tests = [other.table(rule) for rule in rules]
    ps = adjusted([fisher_p(*table) if table[1] * table[3] else 1 for table in tests])

    def words(rule: Rule, *, sets_apart: bool) -> tuple[str, ...]:
        return tuple(columns[at].words[c] for at, c in rule if columns[at].sets_apart == sets_apart)

    subgroups = [
        Subgroup(
            own=words(rule, sets_apart=True),
            shared=words(rule, sets_apart=False),
            searched=half.table(rule),
            tested=tested,
            p_adjusted=p,
            overall=other.table(tuple(each for each in rule if columns[each[0]].sets_apart)),
        )
        for rule, tested, p in zip(rules, tests, ps, strict=True)
    ]
    return Search(subgroups, [each.name for each in columns], len(half.harmed), len(second))


def _halves(columns: Sequence[Ints], rows: Ints, harmed: Bools, seed: int) -> list[Ints]:
    """Sorting the rows by their contents first makes the file's own order immaterial."""
    contents = harmed[rows].astype(np.uint64)
    for column in columns:
        contents = contents * np.uint64(1_000_003) + column[rows].astype(np.uint64)
    return np.array_split(np.random.default_rng(seed).permutation(rows[np.argsort(contents)]), 2)


class _Half:
    def __init__(self, columns: Sequence[Conditions], rows: Ints, harmed: Bools) -> None:
        self.columns, self.harmed = columns, harmed[rows]
        self.codes = [column.of_row[rows] for column in columns]
        # How far luck can take the best of so many subgroups, in standard errors.
        count = sum(len(column.words) for column in columns)
        self.luck = [math.sqrt(2 * math.log(math.comb(count, size) + 2)) for size in range(4)]

    def best_of(self, sets: list[tuple[int, ...]], progress: Progress) -> list[tuple[float, Rule]]:
        sets = [each for each in sets if any(self.columns[at].sets_apart for at in each)]
        batches = [sets[start : start + 40] for start in range(0, len(sets), 40)]
        found = progress.map(
            "Searching for subgroups", lambda batch: list(map(self._best, batch)), batches
        )
        return [entry for batch in found for entries in batch for entry in entries]

    def _best(self, places: tuple[int, ...]) -> list[tuple[float, Rule]]:
        """One count of the rows gives every combination of these columns' conditions."""
        columns, cells = [self.columns[at] for at in places], self.harmed.astype(np.intp)
        shape = [2, *(column.bins.shape[1] for column in columns)]
        for at, size in zip(places, shape[1:], strict=True):
            cells *= size
            cells += self.codes[at]
        counts = np.bincount(cells, minlength=math.prod(shape)).reshape(shape)
        inside: Floats = counts.astype(float)
        around = inside
        for column in columns:
            wider: Floats = np.ones((1, column.bins.shape[1])) if column.sets_apart else column.bins
            inside = np.tensordot(inside, column.bins, (1, 1))
            around = np.tensordot(around, wider, (1, 1))
        others = around - inside
        scores = self._score(inside[1], inside.sum(0), others[1], others.sum(0), len(places))
        best = np.argsort(-scores, axis=None, kind="stable")[:_KEPT_FROM_EACH]
        return [
            (float(scores[at]), tuple(zip(places, map(int, at), strict=True)))
            for at in zip(*np.unravel_index(best, scores.shape), strict=True)
            if np.isfinite(scores[at])
        ]

    def _score(self, k: Floats, n: Floats, k0: Floats, n0: Floats, size: int) -> Floats:
        """The part of a gap that luck cannot account for, so a longer rule must earn its place."""
        rate, rate0, pooled = (k + 1) / (n + 2), (k0 + 1) / (n0 + 2), (k + k0 + 1) / (n + n0 + 2)
        own = rate * (1 - rate) / (n + 2) + rate0 * (1 - rate0) / (n0 + 2)
        variance = np.maximum(own, pooled * (1 - pooled) * (1 / (n + 2) + 1 / (n0 + 2)))
        score = rate - rate0 - self.luck[size] * np.sqrt(variance)
        return np.where((np.minimum(n, n0) >= SMALL_GROUP) & (k * n0 > k0 * n), score, -np.inf)

    def _members(self, rule: Rule) -> tuple[Bools, Bools]:
        inside, around = np.ones((2, len(self.harmed)), dtype=bool)
        for at, condition in rule:
            meets = (self.columns[at].bins[condition] > 0)[self.codes[at]]
            inside &= meets
            around &= meets | self.columns[at].sets_apart
        return inside, around & ~inside

    def _table(self, members: tuple[Bools, Bools], among: Bools | bool = True) -> Table:
        inside, others = (each & among for each in members)
        k, n, k0, n0 = (inside & self.harmed, inside, others & self.harmed, others)
        count = np.count_nonzero
        return int(count(k)), int(count(n)), int(count(k0)), int(count(n0))

    def table(self, rule: Rule) -> Table:
        return self._table(self._members(rule))

    def distinct(self, shortlist: list[Rule], progress: Progress) -> list[Rule]:
        """Each further subgroup must be mostly new people, and stand out among those left."""
        members = {rule: self._members(rule) for rule in shortlist}
        chosen: list[Rule] = []
        left = np.ones(len(self.harmed), dtype=bool)

        def score(among: Bools, rule: Rule) -> float:
            k, n, k0, n0 = np.array(self._table(members[rule], among), dtype=float)
            return float(self._score(k, n, k0, n0, len(rule)))

        while members and len(chosen) < MOST_SUBGROUPS:
            progress.check()
            best = max(members, key=partial(score, left))
            if chosen and score(left, best) <= 0:
                break
            chosen.append(best)
            left &= ~members[best][0]
            members = {
                rule: pair
                for rule, pair in members.items()
                if 2 * np.count_nonzero(pair[0] & left) > np.count_nonzero(pair[0])
            }
        return chosen
