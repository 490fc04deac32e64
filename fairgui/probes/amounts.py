"""Comparing groups on a number: a score, or an amount such as pay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import bdtr, stdtr, stdtrit

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.core.statistics import Z
from fairgui.data.column import Column
from fairgui.data.groups import Grouping
from fairgui.fairness.intervals import normal_range
from fairgui.fairness.results import Estimate
from fairgui.probes.controlled import terms_for

# With fewer, an average would come close to giving someone's own number away.
FEWEST_PEOPLE = 5
# A median and its limits are people's own numbers, and among fewer they are near the extremes.
FEWEST_FOR_A_MEDIAN = 20


@dataclass(frozen=True)
class Spread:
    people: int = 0
    mean: Estimate = Estimate()
    median: Estimate = Estimate()
    variance: float = math.nan

    def mirrored(self) -> Spread:
        mean, median = (Estimate(-e.value, -e.high, -e.low) for e in (self.mean, self.median))
        return replace(self, mean=mean, median=median)


@dataclass(frozen=True)
class Contrast:
    """A group minus the reference."""

    mean: Estimate = Estimate()
    median: Estimate = Estimate()
    # The difference in means, in pooled standard deviations.
    standardised: Estimate = Estimate()
    p: float = math.nan


def by_group(values: Floats, groups: Ints, count: int) -> list[Floats]:
    """Each group's values, in order and without NaN."""
    known = ~np.isnan(values)
    values, groups = values[known], groups[known]
    ends = np.cumsum(np.bincount(groups, minlength=count))[:-1]
    return [np.sort(part) for part in np.split(values[np.argsort(groups, kind="stable")], ends)]


def spread(ordered: Floats) -> Spread:
    if (people := len(ordered)) < FEWEST_PEOPLE:
        return Spread(people)
    variance = float(ordered.var(ddof=1))
    mean = _t_range(float(ordered.mean()), math.sqrt(variance / people), people - 1)
    return Spread(people, mean, _median(ordered), variance)


def _median(ordered: Floats) -> Estimate:
    """Between two order statistics, which needs no assumption."""
    if (people := len(ordered)) < FEWEST_FOR_A_MEDIAN:
        return Estimate()
    middle = float(ordered[(people - 1) // 2] + ordered[people // 2]) / 2
    near = np.arange(max(int(people / 2 - people**0.5) - 3, 0), people // 2)
    ranks = near[bdtr(near, people, 0.5) <= 0.025]
    return Estimate(middle, float(ordered[ranks[-1]]), float(ordered[-1 - ranks[-1]]))


def _t_range(value: float, error: float, freedom: float) -> Estimate:
    reach = float(stdtrit(freedom, 0.975)) * error
    return Estimate(value, value - reach, value + reach)


def _t_p(value: float, error: float, freedom: float) -> float:
    if error == 0:
        return float(value == 0)
    return float(2 * stdtr(freedom, -abs(value / error)))


def contrast(group: Spread, reference: Spread) -> Contrast:
    """Welch's interval and test for means, and Cohen's d."""
    if not (group.mean.defined and reference.mean.defined):
        return Contrast()
    difference = group.mean.value - reference.mean.value
    own, other = group.variance / group.people, reference.variance / reference.people
    parts = own**2 / (group.people - 1) + other**2 / (reference.people - 1)
    error, freedom = math.sqrt(own + other), (own + other) ** 2 / parts if parts else 1
    return Contrast(
        _t_range(difference, error, freedom),
        _median_difference(group.median, reference.median),
        _standardised(difference, error, freedom, group, reference),
        _t_p(difference, error, freedom),
    )


def _median_difference(group: Estimate, reference: Estimate, further: float = 0) -> Estimate:
    """The two intervals combine as in Newcombe's method, with any `further` standard error."""
    value = group.value - reference.value
    return Estimate(
        value,
        value - math.hypot(group.value - group.low, reference.high - reference.value, Z * further),
        value + math.hypot(group.high - group.value, reference.value - reference.low, Z * further),
    )


def _standardised(
    difference: float, error: float, freedom: float, group: Spread, reference: Spread
) -> Estimate:
    pooled_freedom = group.people + reference.people - 2
    squares = sum((each.people - 1) * each.variance for each in (group, reference))
    if not squares > 0:
        return Estimate()
    deviation = math.sqrt(squares / pooled_freedom)
    value = difference / deviation
    # The first part allows for unequal spreads, and the second for the deviation's own error.
    widened = error * float(stdtrit(freedom, 0.975)) / Z / deviation
    return Estimate(*normal_range(value, math.hypot(widened, value / (2 * pooled_freedom) ** 0.5)))


def controlled_contrasts(
    values: Floats,
    grouping: Grouping,
    reference: int,
    controls: Sequence[Column],
    progress: Progress,
) -> dict[int, Contrast]:
    """By least squares with HC3 errors, for each group that the controls do not give away.

    Medians are of the amounts once the controls' fitted part is taken off. The standardised
    difference keeps the raw deviation, so that it can be set beside the raw one.
    """
    rows = np.flatnonzero(~np.isnan(values))
    y, groups = values[rows], grouping.of_row[rows]
    terms = terms_for(controls, grouping, reference, rows)
    progress.check()
    scale = np.append(1, terms.x.std(axis=0))
    x = np.column_stack([np.ones(len(terms.x)), terms.x - terms.x.mean(axis=0)]) / scale
    if (freedom := len(y) - x.shape[1]) < 1:
        return {}
    influence = np.linalg.solve((x.T * terms.sizes) @ x, x.T)
    weights = influence @ np.bincount(terms.of_row, y)
    squares = np.bincount(terms.of_row, (y - (x @ weights)[terms.of_row]) ** 2)
    room = 1 - (x * influence.T).sum(axis=1)
    # Someone with a term to themselves is fitted exactly, and says nothing of the error.
    squares = np.where(room < 1e-9, 0, squares / np.maximum(room, 1e-9) ** 2)
    covariance = (influence * squares) @ influence.T
    held = slice(1, 1 + len(terms.owners))
    net = y - (x[:, held] @ weights[held])[terms.of_row]
    raw, nets = (
        list(map(spread, by_group(each, groups, len(grouping.groups)))) for each in (y, net)
    )

    def mean_controls(group: int) -> Floats:
        sizes = np.bincount(terms.of_row[groups == group], minlength=len(x))
        return sizes @ x[:, held] / sizes.sum()

    found, of_reference = {}, mean_controls(reference)
    for group, term in terms.term_of.items():
        progress.check()
        at, fewest = term + 1, min(raw[group].people, raw[reference].people)
        if fewest < FEWEST_PEOPLE:
            continue
        value, error = float(weights[at] / scale[at]), math.sqrt(covariance[at, at]) / scale[at]
        apart = mean_controls(group) - of_reference
        further = math.sqrt(max(float(apart @ covariance[held, held] @ apart), 0))
        # A small group's own size limits how well its error is known.
        own_freedom = min(freedom, fewest - 1)
        found[group] = Contrast(
            _t_range(value, float(error), own_freedom),
            _median_difference(nets[group].median, nets[reference].median, further),
            _standardised(value, float(error), own_freedom, raw[group], raw[reference]),
            _t_p(value, error, own_freedom),
        )
    return found
