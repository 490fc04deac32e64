"""Choosing which groups' counts can be published, so that no small count can be worked out.

A line is one group's counts by decision, or by decision and outcome. A line with a small count is
withheld. So is any line that would let a small count be found by adding and subtracting others.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.fairness.counts import KINDS, Counts
from fairgui.fairness.metrics import NEGATIVES, POSITIVES

MOST_CELLS_IN_A_TABLE = 500

_BY_DECISION = (NEGATIVES, POSITIVES)
_BY_OUTCOME = tuple((kind,) for kind in KINDS)


@dataclass(frozen=True)
class Line:
    # No attributes means everyone.
    attributes: tuple[str, ...]
    member: tuple[str, ...]
    with_outcomes: bool = False


EVERYONE = Line((), ())


class _Sums:
    """Each sum is a set of the finest counts. A count of 0 is taken to be known, which is safer."""

    def __init__(self, counts: Counts, smallest: int) -> None:
        self._counts, self._smallest = counts, smallest
        self._people = counts.people.ravel()

    def cells(self, line: Line) -> Bools:
        inside = np.ones(len(self._counts.people), dtype=bool)
        for attribute, group in zip(line.attributes, line.member, strict=True):
            inside &= self._counts.cells[attribute] == self._counts.groups[attribute].index(group)
        return inside

    def of(self, cells: Bools, divisions: Sequence[Sequence[int]]) -> Iterator[Ints]:
        starts = np.flatnonzero(cells)[:, None] * len(KINDS)
        for kinds in divisions:
            places = (starts + np.array(kinds)).ravel()
            if len(places := places[self._people[places] > 0]):
                yield places

    def small(self, cells: Bools, *, with_outcomes: bool) -> list[Ints]:
        divisions = (*_BY_DECISION, tuple(KINDS), *_BY_OUTCOME * with_outcomes)
        return [s for s in self.of(cells, divisions) if self._people[s].sum() < self._smallest]

    def size(self, cells: Bools) -> int:
        return int(self._counts.people[cells].sum())

    def matrix(self, sums: Sequence[Ints]) -> sparse.csr_array:
        ends = np.cumsum([0, *map(len, sums)])
        places = np.concatenate([np.zeros(0, dtype=int), *sums])
        return sparse.csr_array(
            (np.ones(len(places)), places, ends), (len(sums), len(self._people))
        )


def publishable(
    counts: Counts,
    tables: Sequence[tuple[str, ...]],
    favoured: Sequence[Line],
    smallest: int,
    *,
    with_outcomes: bool,
) -> set[Line]:
    """Outcomes are published for single attributes only. `favoured` lines are given up last."""
    sums, lines = _Sums(counts, smallest), [EVERYONE]
    for names in tables:
        lines += [Line(names, member) for member in counts.by(names).members]
    if with_outcomes:
        lines += [Line(x.attributes, x.member, True) for x in lines if len(x.attributes) == 1]
    cells = {line: sums.cells(line) for line in lines}
    lines = [line for line in lines if cells[line].any()]
    lines.sort(
        key=lambda x: (x.with_outcomes, len(x.attributes), x not in favoured, -sums.size(cells[x]))
    )
    small = {line: sums.small(cells[line], with_outcomes=line.with_outcomes) for line in lines}
    secrets = [each for found in small.values() for each in found]
    candidates = [line for line in lines if not small[line]]
    while True:
        shown = _revealing_none(sums, {line: cells[line] for line in candidates}, secrets)
        # What is left of a total once the published lines are taken off it must not be small.
        known = {each.tobytes() for each in secrets}
        rests = (rest for line in shown for rest in _small_rests(sums, cells, shown, tables, line))
        if not (more := [rest for rest in rests if rest.tobytes() not in known]):
            return set(shown)
        secrets += more


def _small_rests(
    sums: _Sums,
    cells: dict[Line, Bools],
    shown: list[Line],
    tables: Sequence[tuple[str, ...]],
    total: Line,
) -> Iterator[Ints]:
    for names in (names for names in tables if set(total.attributes) < set(names)):
        rest = cells[total].copy()
        for line in shown:
            if line.attributes == names and line.with_outcomes == total.with_outcomes:
                rest &= ~cells[line]
        yield from sums.small(rest, with_outcomes=total.with_outcomes)
    # One attribute's outcomes add up to everyone's, which another's must not then give away.
    if total.with_outcomes:
        for names in (names for names in tables if len(names) == 1):
            rest = cells[EVERYONE].copy()
            for line in (x for x in shown if x.with_outcomes and x.attributes == names):
                rest &= ~cells[line]
            yield from sums.small(rest, with_outcomes=True)


def _revealing_none(sums: _Sums, candidates: dict[Line, Bools], secrets: list[Ints]) -> list[Line]:
    """Take each line in turn, unless a secret would then be a linear combination of those taken."""
    parts = [
        list(sums.of(cells, _BY_OUTCOME if line.with_outcomes else _BY_DECISION))
        for line, cells in candidates.items()
    ]
    offered = sum(map(len, parts))
    matrix = sums.matrix([*(each for part in parts for each in part), *secrets])
    overlaps = (matrix[:offered] @ matrix.T).tocsr()
    # A Cholesky factor, grown a sum at a time. `unexplained` falls to 0 for whatever is implied.
    factor = np.zeros((offered, matrix.shape[0]))
    unexplained: Floats = np.diff(matrix.indptr).astype(float)
    shown, rank, start = [], 0, 0
    for line, part in zip(candidates, parts, strict=True):
        trial, trial_rank = unexplained.copy(), rank
        for at in range(start, start := start + len(part)):
            if trial[at] > 1e-6:
                new = overlaps[[at]].toarray()[0] - factor[:trial_rank, at] @ factor[:trial_rank]
                factor[trial_rank] = new / np.sqrt(trial[at])
                trial -= factor[trial_rank] ** 2
                trial_rank += 1
        if (trial[offered:] > 1e-6).all():
            unexplained, rank = trial, trial_rank
            shown.append(line)
    return shown
