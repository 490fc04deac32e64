"""The pieces of a sentence about a change from a base to its alternative."""

import math
from collections.abc import Callable, Sequence

from fairgui.audit.comparing import Change
from fairgui.fairness.results import Estimate, Gap
from fairgui.views.figures import (
    course,
    interval,
    points,
    ratio,
)
from fairgui.views.subject import Dataset


def gap_name(gap: Gap) -> str:
    return f"{gap.metric.name.lower()} of “{gap.group}” against “{gap.reference}”"


def from_to(change: Change) -> str:
    return " to ".join(points(gap.difference.value) for gap in change.ends)


def signed(value: float) -> str:
    return points(value, (0,))


def judged(change: Estimate, write: Callable[[float], str] = signed, unit: str = " points") -> str:
    noise = ", which is within noise" * change.may_be_zero
    return f"{write(change.value)}{unit} (95% interval {interval(change, write)}){noise}"


def ratio_ends(data: Dataset, change: Change) -> dict[str, Sequence[float]]:
    """Before and after, for each ratio that the tolerance applies to."""
    if not change.before.metric.is_decision_rate:
        return {}
    ratios: dict[str, Sequence[float]] = {"favourable": [gap.ratio.value for gap in change.ends]}
    if data.plan.rules.judges_adverse_rate:
        ratios["adverse"] = [gap.complement_ratio for gap in change.ends]
    return ratios


def ratio_course(data: Dataset, ends: Sequence[float]) -> str:
    return course(*(ratio(end, data.plan.rules.bounds(by_ratio=True)) for end in ends))


def distance_from_one(value: float) -> float:
    return abs(math.log(value)) if value > 0 else math.inf if value == 0 else 0
