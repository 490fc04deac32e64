"""What a search for alternatives has found, on validation rows."""

import math
from dataclasses import dataclass
from functools import cached_property

from fairgui.audit.plan import Plan
from fairgui.core.arrays import Ints
from fairgui.core.errors import in_words
from fairgui.data.scale import Scale
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import ANY_RATE, GAP_RATES, is_solid, worst_gap
from fairgui.fairness.metrics import metrics
from fairgui.fairness.results import Fairness, Gap
from fairgui.mitigation.catalogue import LEAVE_OUT, UNCHANGED, method_of, setting_of
from fairgui.mitigation.thresholds import COMMON
from fairgui.mitigation.trial import Alternative
from fairgui.models.catalogue import model_kind

# With under this share on one side, gaps are small only because nobody is told apart.
_COLLAPSED = 0.01


@dataclass(frozen=True, eq=False)
class Point:
    alternative: Alternative
    rows: Ints
    decisions: Ints
    fairness: Fairness
    auc: float
    # Strong demographic parity of the worst group, for each attribute and for the target.
    sdp: dict[str, float]

    @property
    def accuracy(self) -> float:
        return self.fairness.overall["accuracy"].value

    def gap(self, rate: str, *names: str) -> float:
        """The largest absolute gap from a reference. NaN where no group is large enough."""
        return _size(worst_gap((self.fairness.breakdowns[name] for name in names), rate))

    def widest(self, plan: Plan) -> Gap | None:
        """Of the gaps that the user set out to narrow."""
        return worst_gap([self.fairness.breakdowns[JOINER.join(plan.target)]], plan.mitigation.gap)

    def aimed_gap(self, plan: Plan) -> float:
        """The gap that the user set out to narrow."""
        return _size(self.widest(plan))

    def is_within_tolerance(self, plan: Plan) -> bool:
        """Whether the estimates are, for all the gaps that the user set out to narrow."""
        part = self.fairness.breakdowns[JOINER.join(plan.target)]
        tests = aimed_tests(plan)
        return not any(
            g.beyond_tolerance for g in part.gaps if g.metric.test in tests and is_solid(g)
        )


@dataclass(frozen=True, eq=False)
class Frontier:
    points: tuple[Point, ...] = ()
    # Why each alternative that could not be tried, or built, was not.
    refusals: tuple[tuple[Alternative, str], ...] = ()
    planned: int = 0

    @property
    def is_complete(self) -> bool:
        return len(self.points) + len(self.refusals) >= self.planned

    @cached_property
    def distinct(self) -> list[Point]:
        """Settings of one method that decide alike are one option, and the first stands for all."""
        first: dict[tuple[str, str, bytes], Point] = {}
        for point in self.points:
            choice = point.alternative
            first.setdefault((choice.base, choice.method, point.decisions.tobytes()), point)
        return list(first.values())

    @property
    def starts(self) -> list[Point]:
        return [point for point in self.points if point.alternative.method == UNCHANGED]

    def start_of(self, point: Point) -> Point:
        """The unchanged system, which a search scores before any alternative to it."""
        unchanged = Alternative(point.alternative.base, UNCHANGED)
        return next(each for each in self.points if each.alternative == unchanged)

    def affordable(self, plan: Plan) -> list[Point]:
        """Those that narrow the gap for no more than the user can give up, narrowest first."""
        found = [
            point
            for point in self.distinct
            if point.aimed_gap(plan) < (start := self.start_of(point)).aimed_gap(plan)
            and point.accuracy >= start.accuracy - plan.mitigation.give_up - 1e-12
            and not has_collapsed(point.fairness)
        ]
        return sorted(found, key=lambda point: (point.aimed_gap(plan), -point.accuracy))


def aimed_tests(plan: Plan) -> set[str | None]:
    rates = GAP_RATES if plan.mitigation.gap == ANY_RATE else (plan.mitigation.gap,)
    return {metrics(plan.positive_is)[key].test for key in rates}


def _size(gap: Gap | None) -> float:
    return abs(gap.difference.value) if gap else math.nan


def has_collapsed(fairness: Fairness) -> bool:
    return not _COLLAPSED <= fairness.overall["favourable_rate"].value <= 1 - _COLLAPSED


def base_name(plan: Plan, key: str) -> str:
    return (
        model_kind(key).name
        if key in plan.training.models
        else plan.score.column
        if plan.score
        else key
    )


def name_of(plan: Plan, alternative: Alternative) -> str:
    method, base = method_of(alternative.method), base_name(plan, alternative.base)
    name = method.name if method.own_model else base
    if alternative.without:
        name += f" without {in_words(alternative.without)}"
    if not (method.own_model or method.key in (UNCHANGED, LEAVE_OUT)):
        name += f"{',' * bool(alternative.without)} with {method.name.lower()}"
    setting, score = setting_of(alternative), plan.score
    if score and score.order and alternative.aim == COMMON and base == score.column:
        setting = f"{Scale.of(score).written(alternative.strength)} for everyone"
    return f"{name} ({setting})" if setting else name


def key_of(alternative: Alternative) -> str:
    """Projects store it, so it must not depend on any wording."""
    setting = [alternative.aim, f"{alternative.strength:g}", "balanced" * alternative.balanced]
    setting += [f"-{name}" for name in alternative.without]
    return " ".join([f"{alternative.base}+{alternative.method}", *filter(None, setting)])
