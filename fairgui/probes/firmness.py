"""How much would have to be different for a finding to change."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.data.groups import NOT_RECORDED
from fairgui.fairness.counts import FN, TN
from fairgui.fairness.results import Breakdown, Fairness, Gap
from fairgui.fairness.rules import Rules
from fairgui.fairness.significance import POWER, fisher_p, holm

Table = tuple[int, int, int, int]

# A disparity that so few changed decisions would undo is fragile.
FRAGILE = 2


@dataclass(frozen=True)
class Undoing:
    decisions: int
    group: str
    # Otherwise the gap stays beyond the tolerance, and is no longer significant.
    is_within_tolerance: bool


class Families:
    """A system's two families of tests."""

    def __init__(self, fairness: Fairness, rules: Rules) -> None:
        self._fairness, self._alpha = fairness, rules.alpha
        self._p: dict[bool, Floats] = {}
        for combined, parts in ((False, fairness.attributes), (True, fairness.intersections)):
            tests = {g.test: g.evidence.p for p in parts for g in p.gaps if g.difference.defined}
            self._p[combined] = np.sort(list(tests.values()))

    def level_for(self, gap: Gap) -> float:
        """The p under which Holm's method finds this test significant, the others as they are."""
        p = self._p[self._fairness.breakdowns[gap.attribute].is_intersection].copy()
        p[np.searchsorted(p, gap.evidence.p)] = 1
        return self._alpha / (len(p) - int((holm(p) < self._alpha).sum()))


def is_beyond(table: Table, gap: Gap, rules: Rules) -> bool:
    if gap.metric.is_decision_rate:
        return rules.decides_beyond(*table)
    return rules.is_beyond(*table, by_ratio=False)


def undoing(gap: Gap, part: Breakdown, level: float, rules: Rules) -> Undoing | None:
    """The fewest changes of one kind, in one of the two groups, that end a disparity."""
    direction, found = math.copysign(1, gap.difference.value), []

    def changed(side: int, move: tuple[int, int], times: int) -> Table:
        table = list(gap.table)
        table[2 * side] += move[0] * times
        table[2 * side + 1] += move[1] * times
        return table[0], table[1], table[2], table[3]

    def is_closed(table: Table) -> bool:
        k, n, k0, n0 = table
        return (k * n0 - k0 * n) * direction <= 0 or not is_beyond(table, gap, rules)

    def is_undone(side: int, move: tuple[int, int], times: int) -> bool:
        table = changed(side, move, times)
        return is_closed(table) or fisher_p(*table) >= level

    for side, group in enumerate((gap.group, str(gap.reference))):
        k, n = gap.table[2 * side : 2 * side + 2]
        people, must_rise = part.counts.people_in(group), (direction < 0) == (side == 0)
        # What one changed decision does to the counts, and how many such changes are possible.
        moves = {(1, 0): n - k} if must_rise else {(-1, 0): k}
        if gap.metric.test == "ppv":
            rising = {(0, -1): min(n - k, n - 1), (1, 1): int(people[FN])}
            moves = rising if must_rise else {(-1, -1): min(k, n - 1), (0, 1): int(people[TN])}
        for move, most in moves.items():
            times = bisect_left(range(most + 1), True, key=partial(is_undone, side, move))
            if times <= most:
                found.append(Undoing(times, group, is_closed(changed(side, move, times))))
    return min(found, key=lambda each: each.decisions, default=None)


def with_unrecorded(gap: Gap, part: Breakdown) -> list[Table]:
    """The counts if everyone not recorded were in the group, then if they were in the reference.

    In an intersection, only those whose other attributes fit can join. Empty if nobody can.
    """
    counts = part.counts
    sides = [counts.members[counts.groups.index(str(name))] for name in (gap.group, gap.reference)]
    if any(NOT_RECORDED in member for member in sides):
        return []
    unknown = [(at, m) for at, m in enumerate(counts.members) if NOT_RECORDED in m]
    tables = []
    for side, member in enumerate(sides):
        joining = [
            at
            for at, other in unknown
            if all(label in (own, NOT_RECORDED) for own, label in zip(member, other, strict=True))
        ]
        added = [0, 0, 0, 0]
        added[2 * side : 2 * side + 2] = (
            int(c.sum()) for c in gap.metric.of(counts.people[joining])
        )
        k, n, k0, n0 = (a + b for a, b in zip(gap.table, added, strict=True))
        tables.append((k, n, k0, n0))
    return [] if tables == [gap.table] * 2 else tables


def at_the_extremes(table: Table, scenarios: list[Table]) -> list[Table]:
    """From `with_unrecorded`: if one result joined one side, and the rest the other."""
    k, n, k0, n0 = table
    (own_k, own_n, _, _), (_, _, other_k, other_n) = scenarios
    hits, others_hits = own_k - k, other_k - k0
    return [
        (own_k, n + hits, k0, other_n - others_hits),
        (k, own_n - hits, other_k, n0 + others_hits),
    ]


def smallest_detectable(gap: Gap, level: float) -> float:
    """The smallest true difference with an 80% chance of being significant at these sizes.

    It lies on the observed side of the reference's rate, or else on the other. NaN if on neither.
    """
    is_higher = gap.difference.value > 0 if gap.difference.value else gap.metric.higher_is_worse
    observed = _detectable_towards(float(is_higher), gap, level)
    return (
        _detectable_towards(float(not is_higher), gap, level) if math.isnan(observed) else observed
    )


def _detectable_towards(end: float, gap: Gap, level: float) -> float:
    _, n, _, n0 = gap.table
    rate0, normal = gap.reference_rate.value, NormalDist()
    rates = np.linspace(rate0, end, 20_001)
    pooled, spread = (n * rates + n0 * rate0) / (n + n0), 1 / n + 1 / n0
    needed = (
        normal.inv_cdf(1 - level / 2) * np.sqrt(pooled * (1 - pooled) * spread)
        + normal.inv_cdf(POWER) * np.sqrt(rates * (1 - rates) / n + rate0 * (1 - rate0) / n0)
        # Fleiss's correction, since Fisher's test is more cautious than the normal one.
        + spread / 2
    )
    enough = rates[np.abs(rates - rate0) >= needed]
    return float(enough[0] - rate0) if len(enough) else math.nan
