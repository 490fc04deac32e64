"""From one system's counts to every rate, gap, test and state."""

import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.fairness import resampling
from fairgui.fairness.counts import Counts, GroupCounts
from fairgui.fairness.intervals import koopman, newcombe, rates, share
from fairgui.fairness.metrics import Metric, PositiveIs, is_one_sided, metrics
from fairgui.fairness.references import pairs, pick_reference
from fairgui.fairness.results import Breakdown, Estimate, Evidence, Fairness, Gap, Rate
from fairgui.fairness.rules import Rules, State
from fairgui.fairness.significance import fisher_p, holm, pooled_z

# From a breakdown's attributes, what it depends on and how to make it: a kept one, or a new one.
Kept = Callable[[tuple[str, ...], Hashable, Callable[[], Breakdown]], Breakdown]


@dataclass(frozen=True)
class Criteria:
    """Everything besides the counts that the figures depend on."""

    positive_is: PositiveIs
    rules: Rules
    has_outcomes: bool
    seed: int = 0

    @property
    def highest(self) -> Metric | None:
        """The rate that picks the reference, if one does."""
        is_picked = self.rules.highest_rate_is_reference
        return metrics(self.positive_is)["favourable_rate"] if is_picked else None


def assess(
    counts: Counts,
    criteria: Criteria,
    progress: Progress,
    *,
    references: Mapping[str, str | None],
    intersections: Sequence[tuple[str, ...]] = (),
    kept: Kept = lambda _, __, make: make(),
) -> Fairness:
    everyone = counts.people.sum(axis=0)
    every_metric = metrics(criteria.positive_is).values()
    measured = [m for m in every_metric if criteria.has_outcomes or m.is_decision_rate]

    # The tolerance matters only once the gaps are judged.
    untolerant = replace(criteria, rules=criteria.rules.without_tolerance())

    def breakdown(part: GroupCounts, wanted: Mapping[str, str | None]) -> Breakdown:
        reference = pick_reference(part, wanted, criteria.highest)
        inputs = tuple(part.groups), part.people.tobytes(), reference, untolerant
        make = partial(_breakdown, part, reference, measured, untolerant, progress)
        return replace(kept(part.attributes, inputs, make), counts=part)

    def family(
        members: Sequence[tuple[str, ...]], wanted: Mapping[str, str | None]
    ) -> list[Breakdown]:
        return _judged([breakdown(counts.by(m), wanted) for m in members], criteria.rules)

    singles = family([(attribute,) for attribute in counts.groups], references)
    combined = family(intersections, {single.name: single.reference for single in singles})
    return Fairness(
        breakdowns={each.name: each for each in singles + combined},
        overall={metric.key: rates(*metric.of(everyone[None]))[0] for metric in measured},
        has_outcomes=criteria.has_outcomes,
        one_sided=criteria.has_outcomes and is_one_sided(everyone),
    )


def _breakdown(
    counts: GroupCounts,
    reference: int | None,
    measured: list[Metric],
    criteria: Criteria,
    progress: Progress,
) -> Breakdown:
    """Rates and gaps, with states and adjusted p left until the whole family is known."""
    groups = counts.groups
    rules = criteria.rules
    compared = pairs(
        counts, reference, all_pairs=rules.compares_all_pairs, highest=criteria.highest
    )
    of_groups = {metric.key: rates(*metric.of(counts.people)) for metric in measured}
    tested = [
        m for m in measured if m.test and (rules.judges_adverse_rate or m.key != "adverse_rate")
    ]

    def unassessed(metric: Metric, group: int, other: int | None) -> Gap:
        return Gap(
            attribute=counts.name,
            group=groups[group],
            reference=None if other is None else groups[other],
            metric=metric,
            rate=of_groups[metric.key][group],
            reference_rate=Rate() if other is None else of_groups[metric.key][other],
            is_secondary=rules.highest_rate_is_reference and other != reference,
        )

    @lru_cache(maxsize=256)
    def redrawn(group: int) -> dict[str, Floats]:
        rng = resampling.generator(criteria.seed, counts.name, groups[group])
        people = resampling.bootstrap_counts(counts.people[group], criteria.rules.draws, rng)
        return {metric.key: share(*metric.of(people)) for metric in tested}

    gaps = []
    estimates = _estimates(counts.people[np.array(compared, dtype=int).reshape(-1, 2)], tested)
    for position, (group, other) in enumerate(compared):
        progress.report(f"Comparing groups by {counts.name}", position / len(compared))
        tests: dict[str | None, Evidence] = {}
        for metric, figures in zip(tested, estimates[position], strict=True):
            gap = unassessed(metric, group, other)
            if gap.rate.defined and gap.reference_rate.defined:
                if metric.test not in tests:
                    tests[metric.test] = _evidence(gap, criteria)
                bootstrap = Estimate()
                if criteria.rules.draws:
                    draws = redrawn(group)[metric.key] - redrawn(other)[metric.key]
                    bootstrap = Estimate(figures[0], *resampling.percentile_interval(draws))
                gap = replace(
                    gap,
                    difference=Estimate(*figures[:3]),
                    ratio=Estimate(*figures[3:]),
                    bootstrap=bootstrap,
                    z=pooled_z(*gap.table),
                    evidence=tests[metric.test],
                )
            gaps.append(gap)
    if not compared:
        gaps = [unassessed(m, group, None) for group in range(len(groups)) for m in tested]
    return Breakdown(
        counts, None if reference is None else groups[reference], of_groups, tuple(gaps)
    )


def _estimates(people: Ints, tested: list[Metric]) -> list[list[list[float]]]:
    """By pair and metric: the difference and its interval, then the ratio and its interval."""
    by_metric = np.array([metric.of(people) for metric in tested]).astype(float)
    (k, n), (k0, n0) = by_metric.transpose(3, 1, 2, 0)
    figures = (
        share(k, n) - share(k0, n0),
        *newcombe(k, n, k0, n0),
        share(k * n0, k0 * n),
        *koopman(k, n, k0, n0),
    )
    return np.stack(figures, axis=-1).tolist()


def _evidence(gap: Gap, criteria: Criteria) -> Evidence:
    permutation_p = math.nan
    if draws := criteria.rules.draws:
        names = (gap.attribute, gap.group, str(gap.reference), str(gap.metric.test))
        rng = resampling.generator(criteria.seed, *names)
        permutation_p = resampling.permutation_p(*gap.table, draws, rng)
    return Evidence(p=fisher_p(*gap.table), permutation_p=permutation_p)


def _judged(family: list[Breakdown], rules: Rules) -> list[Breakdown]:
    """Adjust for all assessable tests in the family, and give each gap its state."""
    gaps = [gap for breakdown in family for gap in breakdown.gaps if gap.difference.defined]
    raw = {gap.test: gap.evidence.p for gap in gaps}
    adjusted = dict(zip(raw, holm(np.array(list(raw.values()))).tolist(), strict=True))

    def judge(gap: Gap) -> Gap:
        if not gap.difference.defined:
            return gap
        by_ratio = gap.metric.is_decision_rate
        beyond = rules.is_beyond(*gap.table, by_ratio=by_ratio)
        lowest, highest = rules.bounds(by_ratio=by_ratio)
        if beyond and adjusted[gap.test] < rules.alpha:
            state = State.DISPARITY
        elif lowest <= gap.judged.low and gap.judged.high <= highest:
            state = State.WITHIN_TOLERANCE
        else:
            state = State.INCONCLUSIVE
        evidence = replace(gap.evidence, p_adjusted=adjusted[gap.test], family_size=len(raw))
        return replace(gap, evidence=evidence, beyond_tolerance=beyond, state=state)

    return [replace(breakdown, gaps=tuple(map(judge, breakdown.gaps))) for breakdown in family]
