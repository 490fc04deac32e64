"""Gaps in the favourable rate among people in the same stratum."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.fairness.metrics import Metric
from fairgui.fairness.results import Estimate, Gap
from fairgui.fairness.rules import Rules, State
from fairgui.fairness.significance import fisher_p
from fairgui.probes import stratified
from fairgui.probes.cases import Cases, adjusted
from fairgui.probes.factors import Factor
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
    # Disparities among the strata that share one column's value. Surest first.
    pockets: tuple["Within", ...] = ()
    # For a pocket: that column and value, and how many its p is adjusted for.
    where: tuple[str, str] = ("", "")
    tried: int = 0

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
    ps = adjusted(
        [w.association.p if stratified.is_testable(*w.tables) else math.nan for w in found]
    )
    disagreements = adjusted([each.disagreement.p for each in found])
    found = [
        replace(w, p_adjusted=p, disagreement_p_adjusted=d, state=_state(w, p, cases.rules))
        for w, p, d in zip(found, ps, disagreements, strict=True)
    ]
    return _with_pockets(found, strata.parts, cases.rules) if len(strata.parts) > 1 else found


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
    """Matching on more columns makes strata too small to show that one offence has all the gap."""
    tried = [(whole, each) for whole in found for part in parts for each in _split(whole, part)]
    ps = adjusted([each.association.p for _, each in tried])
    pockets: dict[Within, list[Within]] = {whole: [] for whole in found}
    for (whole, each), p in sorted(zip(tried, ps, strict=True), key=lambda pair: pair[1]):
        if _state(each, p, rules) == State.DISPARITY:
            pockets[whole].append(
                replace(each, p_adjusted=p, state=State.DISPARITY, tried=len(tried))
            )
    return [replace(whole, pockets=tuple(own)) for whole, own in pockets.items()]


def _split(whole: Within, part: Factor) -> Iterator[Within]:
    """For each of a column's commonest values that has enough people to test."""
    values = part.of_row[whole.strata]
    people = np.bincount(values, whole.tables[1] + whole.tables[3])
    for value in np.argsort(-people, kind="stable")[:MOST_VALUES].tolist():
        tables = whole.tables[:, (is_in := values == value)]
        if not is_in.all() and stratified.is_testable(*tables):
            where = part.name, part.labels[value]
            yield replace(whole, strata=whole.strata[is_in], where=where, **_summaries(tables))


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
