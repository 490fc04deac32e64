"""What the fairness engine finds. Undefined figures are NaN."""

import math
from dataclasses import dataclass
from functools import cached_property

from fairgui.fairness.counts import GroupCounts
from fairgui.fairness.metrics import NEGATIVES, Metric
from fairgui.fairness.rules import State

_RANK = {state: position for position, state in enumerate(State)}


@dataclass(frozen=True, slots=True)
class Estimate:
    """A figure and its 95% interval."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @property
    def defined(self) -> bool:
        return not math.isnan(self.value)

    @property
    def figures(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high

    @property
    def may_be_zero(self) -> bool:
        return self.low <= 0 <= self.high


@dataclass(frozen=True, slots=True)
class Rate(Estimate):
    numerator: int = 0
    denominator: int = 0


@dataclass(frozen=True, slots=True)
class Evidence:
    """One test's results, which a metric and its complement share."""

    p: float = math.nan
    p_adjusted: float = math.nan
    permutation_p: float = math.nan
    family_size: int = 0


@dataclass(frozen=True, slots=True)
class Gap:
    """One metric in one group, against the reference. No reference means no comparison exists."""

    attribute: str
    group: str
    reference: str | None
    metric: Metric
    rate: Rate
    reference_rate: Rate
    difference: Estimate = Estimate()
    ratio: Estimate = Estimate()
    bootstrap: Estimate = Estimate()
    z: float = math.nan
    evidence: Evidence = Evidence()
    beyond_tolerance: bool = False
    state: State = State.NOT_ASSESSABLE
    # Where the highest rate is the reference, the other pairs are listed after its own.
    is_secondary: bool = False

    @property
    def table(self) -> tuple[int, int, int, int]:
        """The group's numerator and denominator, then the reference's."""
        rate, other = self.rate, self.reference_rate
        return rate.numerator, rate.denominator, other.numerator, other.denominator

    @property
    def test(self) -> tuple[str | None, ...]:
        """Equal for a metric and its complement."""
        return self.attribute, self.group, self.reference, self.metric.test

    @property
    def judged(self) -> Estimate:
        """The figure that the tolerance applies to."""
        return self.ratio if self.metric.is_decision_rate else self.difference

    @property
    def complement_ratio(self) -> float:
        """For the favourable rate, this is the ratio of adverse rates."""
        k, n, k0, n0 = self.table
        return (n - k) * n0 / ((n0 - k0) * n) if (n0 - k0) * n else math.nan

    @property
    def shortfall(self) -> float:
        """How many of the group's people would have another result at the reference's rate."""
        return abs(self.difference.value) * self.rate.denominator

    @property
    def reference_shortfall(self) -> float:
        """The same for the reference's people, at the group's rate."""
        return abs(self.difference.value) * self.reference_rate.denominator

    @property
    def worse_off(self) -> str | None:
        if not self.difference.defined or self.difference.value == 0:
            return None
        group_is_worse = (self.difference.value > 0) == self.metric.higher_is_worse
        return self.group if group_is_worse else self.reference


@dataclass(frozen=True, eq=False)
class Breakdown:
    """Rates and gaps for one attribute or intersection."""

    counts: GroupCounts
    reference: str | None
    # For each metric, a rate for each group.
    rates: dict[str, list[Rate]]
    gaps: tuple[Gap, ...]

    @property
    def name(self) -> str:
        return self.counts.name

    @property
    def is_intersection(self) -> bool:
        return len(self.counts.attributes) > 1

    @cached_property
    def findings(self) -> list[Gap]:
        """One gap for each test, worst first: of a metric and its complement, the graver.

        Failing that it is the positive decision's, since people count who was flagged or hired.
        """

        def precedence(gap: Gap) -> tuple[int, bool, bool]:
            return _RANK[gap.state], not gap.beyond_tolerance, gap.metric.numerator == NEGATIVES

        leading: dict[tuple[str | None, ...], Gap] = {}
        for gap in self.gaps:
            leading[gap.test] = min(leading.get(gap.test, gap), gap, key=precedence)
        return worst_first(list(leading.values()))

    @cached_property
    def disparate_tests(self) -> frozenset[tuple[str | None, ...]]:
        return frozenset(gap.test for gap in self.findings if gap.state == State.DISPARITY)

    def gaps_in(self, metric: str) -> list[Gap]:
        return [gap for gap in self.gaps if gap.metric.key == metric]


@dataclass(frozen=True, eq=False)
class Fairness:
    """Everything about one system."""

    breakdowns: dict[str, Breakdown]
    overall: dict[str, Rate]
    has_outcomes: bool
    # True where outcomes are known for one decision only, so that error rates are not assessable.
    one_sided: bool

    @property
    def has_error_rates(self) -> bool:
        return self.has_outcomes and not self.one_sided

    @property
    def attributes(self) -> list[Breakdown]:
        return [part for part in self.breakdowns.values() if not part.is_intersection]

    @property
    def intersections(self) -> list[Breakdown]:
        return [part for part in self.breakdowns.values() if part.is_intersection]


def worst_first(gaps: list[Gap]) -> list[Gap]:
    return sorted(
        gaps,
        key=lambda g: (_RANK[g.state], g.is_secondary, -g.shortfall if g.difference.defined else 0),
    )


def findings_in(breakdowns: list[Breakdown]) -> list[Gap]:
    return worst_first([gap for breakdown in breakdowns for gap in breakdown.findings])


def leading_decision_rate(breakdowns: list[Breakdown]) -> str:
    """Favourable or adverse: the one that a reader meets first, so that no sign flips later."""
    return next(gap.metric.key for gap in findings_in(breakdowns) if gap.metric.is_decision_rate)
