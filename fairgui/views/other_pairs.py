"""Gaps that the choice of reference hides, because they lie between two other groups."""

from collections.abc import Iterator
from math import comb

from fairgui.document.blocks import Notice
from fairgui.fairness.results import Breakdown, Rate
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.fairness.significance import fisher_p
from fairgui.views.figures import p_value
from fairgui.views.findings import is_unrecorded, two_rates
from fairgui.views.subject import Subject


def gaps_between_others(subject: Subject) -> Iterator[Notice]:
    """Only where no decision rate shows a disparity, which could pass for there being none."""
    rules, parts = subject.rules, subject.system.fairness.breakdowns.values()
    if rules.compares_all_pairs:
        return
    ranked = {part: _by_rate(part) for part in parts}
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
            what = subject.phrases.of_metric("favourable_rate")[1]
            yield Notice(
                f"Each group is compared with its reference only. By {part.name}, a wider gap lies "
                f"between two others: {two_rates((behind, low), what, (ahead, high))}. It is "
                f"beyond the tolerance, and significant after allowing for all {pairs:,} pairs "
                f"(adjusted p {p_value(p, rules.alpha)})."
            )


def _by_rate(part: Breakdown) -> list[tuple[str, Rate]]:
    """The recorded groups of some size, from the least favoured."""
    named = zip(part.counts.groups, part.rates["favourable_rate"], strict=True)
    large = (
        (group, rate)
        for group, rate in named
        if rate.denominator >= SMALL_GROUP and not is_unrecorded(group)
    )
    return sorted(large, key=lambda each: each[1].value)
