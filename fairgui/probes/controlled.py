"""The gap in favourable rates after controlling for other factors, by logistic regression."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.groups import Grouping
from fairgui.explain.regression import Fit, entangled, independent, logit
from fairgui.fairness.intervals import normal_p, normal_range
from fairgui.fairness.metrics import POSITIVES, Metric
from fairgui.fairness.results import Estimate, Gap
from fairgui.fairness.rules import State
from fairgui.models.predictors import probability
from fairgui.probes.cases import Cases, adjusted
from fairgui.probes.factors import control_terms, patterns
from fairgui.probes.like_for_like import state_of_ratios
from fairgui.probes.stratified import is_testable

ALIASED, SEPARATED = "aliased", "separated"


@dataclass(frozen=True, eq=False)
class Terms:
    """A regression's matrix, with one line for all the rows that are alike."""

    x: Floats
    of_row: Ints
    sizes: Ints
    # The controls' terms come first. These are the columns that they are from.
    owners: list[str]
    # Each group's term, for the groups that the controls do not give away.
    term_of: dict[int, int]

    @cached_property
    def spans(self) -> Floats:
        return np.ptp(self.x, axis=0)


def terms_for(controls: Sequence[Column], grouping: Grouping, reference: int, rows: Ints) -> Terms:
    groups = grouping.of_row[rows]
    codes = [column.levels_at(rows) for column in controls]
    example, of_row, sizes = patterns([groups, *codes])
    x, owners = control_terms(controls, rows[example])
    others = np.setdiff1d(groups[example], [reference])
    x = np.hstack([x, groups[example, None] == others])
    kept = independent(x)
    is_group = np.arange(x.shape[1]) >= len(owners)
    is_sound = kept & is_group
    # Dropping one group's term would change what the others are compared with.
    if (lost := ~kept & is_group).any() and kept.any():
        is_sound[kept] &= ~entangled(x[:, kept], x[:, lost]).any(axis=1)
    places = (np.cumsum(kept) - 1)[is_sound].tolist()
    return Terms(
        x[:, kept],
        of_row,
        sizes,
        [owner for owner, is_kept in zip(owners, kept, strict=False) if is_kept],
        dict(zip(others[is_sound[is_group]].tolist(), places, strict=True)),
    )


@dataclass(frozen=True)
class Controlled:
    raw: Gap
    # Why there is no estimate, if there is none.
    obstacle: str = ""
    # Favourable rates as if everyone were in the group, against the same for the reference.
    difference: Estimate = Estimate()
    ratio: Estimate = Estimate()
    adverse_ratio: Estimate = Estimate()
    # The group's weight for the positive decision, and its standard error.
    log_odds: float = math.nan
    error: float = math.nan
    # The controls with a value at which everyone got the same decision.
    decisive: tuple[str, ...] = ()
    p_adjusted: float = math.nan
    state: State = State.NOT_ASSESSABLE

    @property
    def p(self) -> float:
        return normal_p(self.log_odds, self.error)

    @property
    def worse_off(self) -> str | None:
        if not abs(self.difference.value) > 1e-9:
            return None
        return self.raw.group if self.difference.value < 0 else self.raw.reference


def controlled_gaps(
    cases: Cases, controls: Sequence[Column], favourable: Metric, progress: Progress
) -> list[Controlled]:
    """One regression for each attribute, which is never a control for itself."""
    found, rows = [], np.flatnonzero(cases.decided)
    for grouping in cases.groupings:
        others = [column for column in controls if column.name != grouping.attribute]
        if not (others and (pairs := cases.pairs_in(grouping))):
            continue
        progress.report(f"Controlling the gaps by {grouping.attribute}")
        terms = terms_for(others, grouping, pairs[0][1], rows)
        positives = np.bincount(terms.of_row, cases.decisions[rows])
        fit = logit(terms.x, positives, progress, terms.sizes)
        part = cases.fairness.breakdowns[grouping.attribute]
        gaps = {g.group: g for g in part.gaps_in(favourable.key) if g.reference == part.reference}
        for group, _ in pairs:
            raw, term = gaps[grouping.groups[group]], terms.term_of.get(group)
            found.append(_one(raw, terms, fit, term, favourable.numerator == POSITIVES))
    ps = [each.p if is_testable(*np.array(each.raw.table)[:, None]) else math.nan for each in found]
    return [
        each
        if each.obstacle
        else replace(
            each,
            p_adjusted=p,
            state=state_of_ratios(each.ratio, each.adverse_ratio, p, cases.rules),
        )
        for each, p in zip(found, adjusted(ps), strict=True)
    ]


def _one(raw: Gap, terms: Terms, fit: Fit, term: int | None, positive_is_good: bool) -> Controlled:
    if term is None:
        return Controlled(raw, ALIASED)
    # With complete separation a weight can sit still, while its error says that it means nothing.
    is_unsettled: Bools = np.isnan(fit.weights) | (fit.errors * terms.spans > 100)
    decisive = tuple(dict.fromkeys(np.array(terms.owners)[is_unsettled[: len(terms.owners)]]))
    decisive = tuple(map(str, decisive))
    if is_unsettled[term] or fit.errors[term] > 20:
        return Controlled(raw, SEPARATED, decisive=decisive)
    (rate, slope), (rate0, slope0) = (
        _as_if(terms, fit, member, positive_is_good) for member in (term, None)
    )

    def estimate(value: float, gradient: Floats) -> Estimate:
        variance = max(float(gradient @ fit.covariance @ gradient), 0)
        return Estimate(*normal_range(value, math.sqrt(variance)))

    def ratio(above: float, below: float, sign: int) -> Estimate:
        log = estimate(math.log(above / below), sign * (slope / above - slope0 / below))
        return Estimate(*np.exp([log.value, log.low, log.high]).tolist())

    return Controlled(
        raw,
        difference=estimate(rate - rate0, slope - slope0),
        ratio=ratio(rate, rate0, 1),
        adverse_ratio=ratio(1 - rate, 1 - rate0, -1),
        log_odds=float(fit.weights[term]),
        error=float(fit.errors[term]),
        decisive=decisive,
    )


def _as_if(
    terms: Terms, fit: Fit, term: int | None, positive_is_good: bool
) -> tuple[float, Floats]:
    """The favourable rate if everyone were in one group, and its gradient in the weights."""
    controls, shares = terms.x[:, : len(terms.owners)], terms.sizes / terms.sizes.sum()
    membership = (np.arange(len(terms.owners), terms.x.shape[1]) == term).astype(float)
    constant, of_controls, of_groups = np.split(fit.reached, [1, 1 + len(terms.owners)])
    chances = probability(constant + controls @ of_controls + membership @ of_groups)
    slopes = shares * chances * (1 - chances)
    gradient = np.concatenate([[slopes.sum()], slopes @ controls, slopes.sum() * membership])
    rate = float(shares @ chances)
    return (rate, gradient) if positive_is_good else (1 - rate, -gradient)
