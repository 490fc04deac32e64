"""The pieces of a sentence about a change from a base to its alternative."""

import math
from collections.abc import Callable, Sequence

from fairgui.audit.comparing import Change
from fairgui.fairness.results import Estimate, Fairness, Gap
from fairgui.views.figures import (
    course,
    interval,
    percent,
    points,
)
from fairgui.views.findings import group_name, written_ratio
from fairgui.views.subject import Dataset


def gap_name(gap: Gap) -> str:
    return f"{gap.metric.name.lower()} of “{gap.group}” against “{gap.reference}”"


def from_to(change: Change) -> str:
    return " to ".join(points(gap.difference.value) for gap in change.ends)


def both_rates(ends: Sequence[Gap]) -> str:
    """A gap can narrow while neither of its groups fares any better."""
    own = course(*(percent(gap.rate.value) for gap in ends))
    other = course(*(percent(gap.reference_rate.value) for gap in ends))
    names = group_name(ends[0].group), group_name(ends[0].reference)
    return f"{own} in the {names[0]}, and {other} in the {names[1]}"


def signed(value: float) -> str:
    return points(value, (0,))


def with_reach(change: Estimate, write: Callable[[float], str] = signed) -> str:
    return f"{write(change.value)} ({interval(change, write)})"


def ratio_ends(data: Dataset, ends: Sequence[Gap]) -> dict[str, Sequence[float]]:
    """Before and after, for each ratio that the tolerance applies to."""
    if not ends[0].metric.is_decision_rate:
        return {}
    names = ("favourable", "adverse")[:: -1 if ends[0].metric.higher_is_worse else 1]
    both = [gap.ratio.value for gap in ends], [gap.complement_ratio for gap in ends]
    return {
        name: ratios
        for name, ratios in zip(names, both, strict=True)
        if name == "favourable" or data.plan.rules.judges_adverse_rate
    }


def farthest_ratio(data: Dataset, ends: Sequence[Gap]) -> tuple[str, Sequence[float]]:
    """Of `ratio_ends`, the one that ends up farthest from 1. It has no name if there is none."""
    named = ratio_ends(data, ends).items()
    return max(named, key=lambda each: distance_from_one(each[1][-1]), default=("", ()))


def widens(ratios: Sequence[float]) -> bool:
    """Giving fewer people a decision narrows its gap in points, even while its ratio grows."""
    was, now = map(distance_from_one, ratios)
    return now > was + 0.01


def same_gap(gap: Gap, fairness: Fairness) -> Gap:
    """A gap from the reference, as it comes out for another system. All share their references."""
    others = fairness.breakdowns[gap.attribute].gaps_in(gap.metric.key)
    return next(each for each in others if each.test == gap.test)


def ratio_course(data: Dataset, ends: Sequence[float]) -> str:
    return course(*(written_ratio(data.plan.rules, end) for end in ends))


def distance_from_one(value: float) -> float:
    return abs(math.log(value)) if value > 0 else math.inf if value == 0 else 0
