"""Figures that follow from gaps: the named parity measures, shortfalls and sample sizes."""

import math
from dataclasses import dataclass

from fairgui.fairness.metrics import PositiveIs, opportunity_metric
from fairgui.fairness.results import Breakdown, Gap
from fairgui.fairness.rules import SMALL_GROUP, Rules
from fairgui.fairness.significance import people_to_detect, people_to_narrow


@dataclass(frozen=True)
class Parity:
    """One comparison by the textbook measures. Parity is 1 for the ratio, and 0 for the rest."""

    # Its difference is demographic parity, and its ratio is disparate impact.
    favourable: Gap
    equal_opportunity: Gap | None
    # The wider of the false positive and false negative gaps, as an absolute difference.
    equalised_odds: float


def parity(breakdown: Breakdown, positive_is: PositiveIs) -> list[Parity]:
    favourable = breakdown.gaps_in("favourable_rate")
    if "fpr" not in breakdown.rates:
        return [Parity(gap, None, math.nan) for gap in favourable]
    errors = zip(breakdown.gaps_in("fpr"), breakdown.gaps_in("fnr"), strict=True)
    odds = [
        max(abs(fpr.difference.value), abs(fnr.difference.value))
        if fpr.difference.defined and fnr.difference.defined
        else math.nan
        for fpr, fnr in errors
    ]
    opportunity = breakdown.gaps_in(opportunity_metric(positive_is))
    return [Parity(*row) for row in zip(favourable, opportunity, odds, strict=True)]


def widest_gap(breakdown: Breakdown, metric: str) -> Gap | None:
    """The widest gap from the reference, among groups with at least 30 in the denominator."""
    solid = [
        gap
        for gap in breakdown.gaps_in(metric)
        if gap.reference == breakdown.reference
        and min(gap.rate.denominator, gap.reference_rate.denominator) >= SMALL_GROUP
    ]
    return max(solid, key=lambda gap: abs(gap.difference.value), default=None)


def favourable_shortfalls(gap: Gap, rules: Rules) -> tuple[float, float, float]:
    """Favourable decisions that the group lacks to reach three levels, or 0 where it has them.

    The levels are the reference's rate, the two groups' pooled rate, and the tolerance's lowest
    ratio. 12/40 against 48/80 lacks 12, 8 and 7.2.
    """
    k, n, k0, n0 = gap.table
    to_reference, to_pooled, to_tolerance = (
        max(0.0, n * rate - k)
        for rate in (k0 / n0, (k + k0) / (n + n0), rules.lowest_ratio * k0 / n0)
    )
    return to_reference, to_pooled, to_tolerance


def people_to_settle(gap: Gap, rules: Rules) -> int | None:
    """People in each denominator that would probably settle an inconclusive gap at these rates.

    None where the rates give nothing to go on, such as a gap that sits on the tolerance's bound.
    """
    rate, rate0 = gap.rate.value, gap.reference_rate.value
    lowest, highest = rules.bounds(by_ratio=gap.metric.is_decision_rate)
    judged = gap.judged.value
    on_bound = math.isclose(judged, lowest) or math.isclose(judged, highest)
    if gap.beyond_tolerance or on_bound:
        if gap.evidence.p_adjusted < rules.alpha or rate == rate0:
            return None
        needed = people_to_detect(rate, rate0, rules.alpha / gap.evidence.family_size)
    elif not gap.metric.is_decision_rate:
        variance = rate * (1 - rate) + rate0 * (1 - rate0)
        needed = people_to_narrow(variance, highest - abs(judged))
    elif rate and rate0:
        margin = min(math.log(judged / lowest), math.log(highest / judged))
        needed = people_to_narrow((1 - rate) / rate + (1 - rate0) / rate0, margin)
    else:
        return None
    return needed if needed > min(gap.rate.denominator, gap.reference_rate.denominator) else None
