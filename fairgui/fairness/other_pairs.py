"""Gaps that the choice of reference hides, because they lie between two other groups."""

from collections.abc import Iterator
from dataclasses import dataclass
from math import comb

from fairgui.fairness.counts import is_unrecorded
from fairgui.fairness.results import Breakdown, Fairness, Rate
from fairgui.fairness.rules import SMALL_GROUP, Rules, State
from fairgui.fairness.significance import fisher_p


@dataclass(frozen=True)
class HiddenGap:
    attribute: str
    # Each is a group with its favourable rate.
    behind: tuple[str, Rate]
    ahead: tuple[str, Rate]
    # Bonferroni's adjustment is for every pair, since the data picked this one.
    pairs: int
    p_adjusted: float


def hidden_gaps(fairness: Fairness, rules: Rules) -> Iterator[HiddenGap]:
    """Only where no decision rate shows a disparity, which could pass for there being none."""
    if rules.compares_all_pairs:
        return
    ranked = {part: _by_rate(part) for part in fairness.breakdowns.values()}
    pairs = sum(comb(len(groups), 2) for groups in ranked.values())
    for part, groups in ranked.items():
        is_told = any(g.state == State.DISPARITY and g.metric.is_decision_rate for g in part.gaps)
        if is_told or len(groups) < 2:
            continue
        (behind, low), *_, (ahead, high) = groups
        table = low.numerator, low.denominator, high.numerator, high.denominator
        if part.reference in (behind, ahead) or not rules.decides_beyond(*table):
            continue
        if (p := pairs * fisher_p(*table)) < rules.alpha:
            yield HiddenGap(part.name, groups[0], groups[-1], pairs, p)


def _by_rate(part: Breakdown) -> list[tuple[str, Rate]]:
    """The recorded groups of some size, from the least favoured."""
    named = zip(part.counts.groups, part.rates["favourable_rate"], strict=True)
    large = (
        (group, rate)
        for group, rate in named
        if rate.denominator >= SMALL_GROUP and not is_unrecorded(group)
    )
    return sorted(large, key=lambda each: each[1].value)
