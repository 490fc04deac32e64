"""Figures that follow from gaps: the named parity measures, shortfalls and sample sizes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

from fairgui.fairness.metrics import PositiveIs, opportunity_metric
from fairgui.fairness.results import Breakdown, Gap, leading_decision_rate
from fairgui.fairness.rules import SMALL_GROUP, Rules
from fairgui.fairness.significance import people_to_detect, people_to_narrow, people_to_stay_beyond

# The rates by which whole systems are compared.
GAP_RATES = ("favourable_rate", "fpr", "fnr")
ERROR_RATES = ("fpr", "fnr", "ppv")
# One rate for each test.
MAIN_RATES = ("favourable_rate", *ERROR_RATES)
ANY_RATE = "any"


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


def gap_rates(breakdowns: list[Breakdown]) -> list[str]:
    """`GAP_RATES`, with the decision rate that their findings lead with."""
    return [leading_decision_rate(breakdowns), *GAP_RATES[1:]]


def as_led(breakdown: Breakdown, gap: Gap) -> Gap:
    """A gap in decision rates, with the sign that the findings give it. Others stay as they are."""
    led = breakdown.gaps_in(leading_decision_rate([breakdown]))
    return next((each for each in led if each.test == gap.test), gap)


def is_solid(gap: Gap) -> bool:
    return min(gap.rate.denominator, gap.reference_rate.denominator) >= SMALL_GROUP


def widest_gap(breakdown: Breakdown, metric: str) -> Gap | None:
    """The widest gap from the reference, among groups with at least 30 in the denominator."""
    solid = [
        gap
        for gap in breakdown.gaps_in(metric)
        if gap.reference == breakdown.reference and is_solid(gap)
    ]
    return max(solid, key=lambda gap: abs(gap.difference.value), default=None)


def worst_gap(breakdowns: Iterable[Breakdown], rate: str = ANY_RATE) -> Gap | None:
    keys = GAP_RATES if rate == ANY_RATE else (rate,)
    gaps = (widest_gap(part, key) for part in breakdowns for key in keys)
    return max(filter(None, gaps), key=lambda gap: abs(gap.difference.value), default=None)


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


def adverse_excess(gap: Gap, rules: Rules) -> float:
    """From favourable rates: the group's adverse decisions beyond the tolerance's highest ratio."""
    k, n, k0, n0 = gap.table
    return max(0.0, n - k - n * rules.highest_ratio * (n0 - k0) / n0)


def people_for_significance(gap: Gap, rules: Rules) -> int | None:
    """People in each denominator for an 80% chance that a true gap of this size is significant."""
    rate, rate0 = gap.rate.value, gap.reference_rate.value
    alpha = rules.alpha / gap.evidence.family_size
    return people_to_detect(rate, rate0, alpha) if rate != rate0 else None


def people_to_settle(gap: Gap, rules: Rules) -> int | None:
    """People in each denominator for an 80% chance of a conclusive finding, at these rates.

    None where no number would do, as on the tolerance's bound, or where a rate of 0 hides it.
    """
    rate, rate0 = gap.rate.value, gap.reference_rate.value
    lowest, highest = rules.bounds(by_ratio=gap.metric.is_decision_rate)
    if not gap.metric.is_decision_rate:
        scales = [(rate - rate0, rate * (1 - rate) + rate0 * (1 - rate0))]
    else:
        lowest, highest = math.log(lowest), math.log(highest)
        pairs = [(rate, rate0), (1 - rate, 1 - rate0)][: 1 + rules.judges_adverse_rate]
        scales = [
            (math.log(a / b), (1 - a) / a + (1 - b) / b) if a and b else (0, 0) for a, b in pairs
        ]
    beyond: list[int] = []
    within: list[int] = []
    for estimate, variance in scales:
        margins = estimate - lowest, highest - estimate
        if variance and min(margins) < -1e-9:
            beyond.append(people_to_stay_beyond(variance, -min(margins)))
        elif variance and min(margins) > 1e-9:
            within.append(people_to_narrow(variance, *margins))
    # One decision rate is enough for a disparity, but both must be within tolerance.
    if beyond:
        # Fisher's test needs a few more people than the normal approximation says.
        for_fisher = (people_for_significance(gap, rules) or 0) + 2 / abs(rate - rate0)
        return max(min(beyond), math.ceil(for_fisher))
    return max(within) if len(within) == len(scales) else None
