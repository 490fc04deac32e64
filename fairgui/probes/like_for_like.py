"""Gaps in the favourable rate among people in the same stratum."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.fairness.metrics import Metric
from fairgui.fairness.results import Estimate, Gap
from fairgui.fairness.rules import SMALL_GROUP, Rules, State
from fairgui.fairness.significance import fisher_p
from fairgui.probes import stratified
from fairgui.probes.cases import Cases, adjusted
from fairgui.probes.factors import Factor
from fairgui.probes.firmness import FRAGILE
from fairgui.probes.stratified import ChiSquared

MOST_VALUES = 50


@dataclass(frozen=True, eq=False)
class Within:
    """One group against the reference, within strata."""

    pooled: Gap
    # The strata that hold people of both, and for each: k and n, then the reference's k and n.
    strata: Ints
    tables: Floats
    ratio: Estimate
    adverse_ratio: Estimate
    odds_ratio: Estimate
    association: ChiSquared
    disagreement: ChiSquared
    # The group against everyone, over all rows and then within strata.
    disparity: float
    conditional_disparity: float
    # Each is adjusted over the system's comparisons, and undefined with too few people.
    p_adjusted: float = math.nan
    disagreement_p_adjusted: float = math.nan
    state: State = State.NOT_ASSESSABLE
    # Disparities in one stratum, or among those that share one column's value. Surest first.
    pockets: tuple[Within, ...] = ()
    # For a pocket: those columns and values, and how many tests its p is adjusted for.
    where: tuple[tuple[str, str], ...] = ()
    tried: int = 0
    # For a pocket: the ratio in the other strata.
    elsewhere: Estimate = field(default_factory=Estimate)
    # For a disparity: so many changed decisions would end its significance, if that is very few.
    undone_by: int = 0

    @property
    def worse_off(self) -> str | None:
        k, n, k0, n0 = self.tables
        lead = float(((k * n0 - k0 * n) / (n + n0)).sum())
        if abs(lead) < 1e-9:
            return None
        return self.pooled.reference if lead > 0 else self.pooled.group

    @cached_property
    def stratum_p(self) -> list[float]:
        """Fisher's test in each stratum, adjusted for their number."""
        return adjusted([fisher_p(*table) for table in self.tables.T.astype(int).tolist()])


def within_strata(
    cases: Cases, strata: Factor, skipped: tuple[str, ...], favourable: Metric, progress: Progress
) -> list[Within]:
    """For every attribute but the `skipped`, which make up the strata themselves."""
    found = []
    for grouping in (each for each in cases.groupings if each.attribute not in skipped):
        people = cases.counted(grouping, strata.of_row, len(strata.labels))
        good, sizes = (counts.astype(float) for counts in favourable.of(people))
        bad, part = sizes - good, cases.fairness.breakdowns[grouping.attribute]
        overall = good.sum(axis=0, keepdims=True), bad.sum(axis=0, keepdims=True)
        gaps = {g.group: g for g in part.gaps_in(favourable.key) if g.reference == part.reference}
        for group, reference in cases.pairs_in(grouping):
            progress.check()
            shared = np.flatnonzero(sizes[:, group] * sizes[:, reference])
            tables = np.array(
                [counts[shared, at] for at in (group, reference) for counts in (good, sizes)]
            )
            found.append(
                Within(
                    pooled=gaps[grouping.groups[group]],
                    strata=shared,
                    **_summaries(tables),
                    disagreement=stratified.disagreement(*tables),
                    disparity=stratified.conditional_disparity(*overall, group),
                    conditional_disparity=stratified.conditional_disparity(good, bad, group),
                )
            )
    raw = [w.association.p if stratified.is_testable(*w.tables) else math.nan for w in found]
    ps = adjusted(raw)
    disagreements = adjusted([each.disagreement.p for each in found])
    found = [
        replace(w, p_adjusted=p, disagreement_p_adjusted=d, state=_state(w, p, cases.rules))
        for w, p, d in zip(found, ps, disagreements, strict=True)
    ]
    found = [
        replace(w, undone_by=_undone_by(at, raw, w, cases.rules))
        if w.state == State.DISPARITY
        else w
        for at, w in enumerate(found)
    ]
    return _with_pockets(found, strata.parts, cases.rules)


def _undone_by(place: int, family: Sequence[float], within: Within, rules: Rules) -> int:
    """Each change is the one that takes most from the test's excess. 0 if a few are not enough."""
    tables = within.tables.copy()
    k, n, k0, n0 = tables
    step = 1 if within.worse_off == within.pooled.group else -1
    for changes in range(1, FRAGILE + 1):
        possible = np.array([k < n, k0 > 0] if step > 0 else [k > 0, k0 < n0])
        effects = possible * np.array([n0, n]) / (n + n0)
        side, stratum = divmod(int(effects.argmax()), len(n))
        tables[2 * side, stratum] += -step if side else step
        p = stratified.association(*tables).p
        # No adjustment is stricter than multiplying, and a family of parts can be large.
        if p * len(family) < rules.alpha:
            continue
        if not adjusted([*family[:place], p, *family[place + 1 :]])[place] < rules.alpha:
            return changes
    return 0


def _summaries(tables: Floats) -> dict[str, Any]:
    k, n, k0, n0 = tables
    return {
        "tables": tables,
        "ratio": stratified.common_ratio(*tables),
        "adverse_ratio": stratified.common_ratio(n - k, n, n0 - k0, n0),
        "odds_ratio": stratified.common_odds_ratio(*tables),
        "association": stratified.association(*tables),
    }


def _with_pockets(found: list[Within], parts: Sequence[Factor], rules: Rules) -> list[Within]:
    """One offence may have all the gap, though matching on more makes its strata small."""
    tried = [(whole, each) for whole in found for each in _split(whole, parts)]
    raw = [each.association.p for _, each in tried]
    pockets: dict[Within, list[Within]] = {whole: [] for whole in found}
    for at, p in sorted(enumerate(adjusted(raw)), key=lambda pair: pair[1]):
        whole, each = tried[at]
        if _state(each, p, rules) == State.DISPARITY:
            pocket = replace(each, p_adjusted=p, state=State.DISPARITY, tried=len(tried))
            pockets[whole].append(replace(pocket, undone_by=_undone_by(at, raw, each, rules)))
    return [replace(whole, pockets=_distinct(own, rules)) for whole, own in pockets.items()]


def _split(whole: Within, parts: Sequence[Factor]) -> Iterator[Within]:
    """Each column's commonest values and the largest strata, where there are enough to test."""
    sizes = whole.tables[1::2]
    values = {part: part.of_row[whole.strata] for part in parts}
    slices: dict[tuple[int, ...], dict[str, str]] = {}
    for part, own in values.items():
        for value in _largest(np.bincount(own, sizes.sum(axis=0))):
            members = tuple(np.flatnonzero(own == value).tolist())
            slices.setdefault(members, {})[part.name] = part.labels[value]
    for at in _largest(sizes.sum(axis=0) * (sizes.min(axis=0) >= SMALL_GROUP)):
        slices[(at,)] = {part.name: part.labels[own[at]] for part, own in values.items()}
    for members, where in slices.items():
        piece = _among(whole, np.array(members))
        if len(members) < len(whole.strata) and stratified.is_testable(*piece.tables):
            elsewhere = stratified.common_ratio(*np.delete(whole.tables, members, axis=1))
            yield replace(piece, where=tuple(where.items()), elsewhere=elsewhere)


def _largest(people: Floats | Ints) -> list[int]:
    return [at for at in np.argsort(-people, kind="stable")[:MOST_VALUES].tolist() if people[at]]


def _among(whole: Within, chosen: Ints | Bools) -> Within:
    return replace(whole, strata=whole.strata[chosen], **_summaries(whole.tables[:, chosen]))


def _distinct(pockets: Sequence[Within], rules: Rules) -> tuple[Within, ...]:
    """A gap in one class of one offence would also show for the whole class and the whole offence.

    So a wider pocket stays only if the rest of it has the gap too, and then it stands for both.
    """
    kept: list[Within] = []
    for pocket in sorted(pockets, key=lambda each: len(each.strata) > 1):
        alike = [each for each in kept if each.worse_off == pocket.worse_off]
        is_new = ~np.isin(pocket.strata, [at for each in alike for at in each.strata])
        rest = _among(pocket, is_new)
        if rest.worse_off == pocket.worse_off and not are_within(
            rules, [rest.ratio.value], [rest.adverse_ratio.value]
        ):
            inside = [each for each in alike if np.isin(each.strata, pocket.strata).all()]
            kept = [*(each for each in kept if each not in inside), pocket]
    return tuple(each for each in pockets if each in kept)


def _state(within: Within, p: float, rules: Rules) -> State:
    if not len(within.strata):
        return State.NOT_ASSESSABLE
    return state_of_ratios(within.ratio, within.adverse_ratio, p, rules)


def state_of_ratios(favourable: Estimate, adverse: Estimate, p: float, rules: Rules) -> State:
    """The usual rule, for adjusted ratios. One that is undefined has a reference rate of 0."""
    if p < rules.alpha and not are_within(rules, [favourable.value], [adverse.value]):
        return State.DISPARITY
    is_within = not math.isnan(p) and are_within(rules, favourable.figures, adverse.figures)
    return State.WITHIN_TOLERANCE if is_within else State.INCONCLUSIVE


def are_within(rules: Rules, favourable: Sequence[float], adverse: Sequence[float]) -> bool:
    judged = (*favourable, *adverse) if rules.judges_adverse_rate else favourable
    return all(rules.lowest_ratio - 1e-12 <= each <= rules.highest_ratio + 1e-12 for each in judged)
