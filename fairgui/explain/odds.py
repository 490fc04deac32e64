"""Odds ratios and the analysis of deviance, from a refit with no penalty and no resampling."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import compress, groupby

import numpy as np
lazy from scipy.special import chdtrc

from fairgui.core.arrays import Floats
from fairgui.core.jobs import Progress
from fairgui.core.statistics import Z
from fairgui.explain.regression import entangled, independent, logit
from fairgui.models.encoding import Feature, encode, fill, learn_features, medians
from fairgui.models.inputs import as_input
from fairgui.models.training import Trained

# One feature, or the two whose product it is.
Term = tuple[Feature, ...]


@dataclass(frozen=True, eq=False)
class OddsRatio:
    term: Term
    # For each feature, the rise that the ratio is for. For ranges, that from lowest to highest.
    steps: tuple[float, ...]
    value: float
    low: float
    high: float


@dataclass(frozen=True)
class DevianceRow:
    """What one input, or one interaction, adds to those above it."""

    inputs: tuple[str, ...]
    degrees: int
    drop: float
    residual: float
    p: float


@dataclass(frozen=True, eq=False)
class Odds:
    ratios: list[OddsRatio]
    # Dropped, because other terms already determine them.
    aliased: list[Term]
    # Those other terms, whose ratios include the effect of the dropped ones.
    carrying: list[Term]
    # No finite ratio, because they predict the outcome perfectly for some people.
    separated: list[Term]
    rows: int
    # Only where there are interactions. The first row is the model with no inputs.
    deviance: list[DevianceRow]


def odds_ratios(trained: Trained, baselines: Mapping[str, str], progress: Progress) -> Odds:
    """`baselines` names the level to measure against, where the commonest is not wanted."""
    progress.report("Odds ratios")
    design, choices = trained.design, trained.recipe.terms
    features = _features(trained, baselines, progress)
    x = encode(features, design.train_rows)
    x = fill(x, medians(x)).astype(float)
    steps = [_step(feature, column) for feature, column in zip(features, x.T, strict=True)]
    places = [*((at,) for at in choices.used(features)), *choices.products(features)]
    if not places:
        return Odds([], [], [], [], len(x), [])
    x = np.column_stack([x[:, list(place)].prod(axis=1) for place in places])
    terms = [tuple(features[at] for at in place) for place in places]
    kept = independent(x)
    fit = logit(x[:, kept], design.final.y_train, progress)

    aliased = [terms[at] for at in np.flatnonzero(~kept)]
    tied = [list(compress(aliased, row)) for row in entangled(x[:, kept], x[:, ~kept])]
    ratios, separated, carrying = [], [], []
    for at, weight, error, ties in zip(
        np.flatnonzero(kept), fit.weights, fit.errors, tied, strict=True
    ):
        rises = tuple(steps[position] for position in places[at])
        with np.errstate(over="ignore"):
            figures = np.exp(np.prod(rises) * (weight + np.array([0, -Z, Z]) * error))
        if np.isnan(weight):
            separated.append(terms[at])
        elif _inputs(terms[at]) in map(_inputs, ties):
            # Its dropped sibling has become its baseline, so the ratio is not the one named.
            aliased.append(terms[at])
        else:
            ratios.append(OddsRatio(terms[at], rises, *figures.tolist()))
            carrying += [terms[at]] * bool(ties)
    fitted = [terms[at] for at in np.flatnonzero(kept)]
    has_products = any(len(term) > 1 for term in terms)
    deviance = _deviance(trained, fitted, x[:, kept], progress) if has_products else []
    return Odds(ratios, aliased, carrying, separated, len(x), deviance)


def _features(trained: Trained, baselines: Mapping[str, str], progress: Progress) -> list[Feature]:
    """Protected attributes go first, so that a term that repeats one is the one to be dropped.

    Their ranges are compared one by one, since a ratio "per year" would rest on invented ages.
    """
    design = trained.design
    attributes = [source for source in design.inputs.values() if source.is_protected]
    groups = [
        as_input(a.column, protected=True, as_category=a.kind != "number") for a in attributes
    ]
    others = [feature for feature in design.features if not feature.input.is_protected]
    return learn_features(groups, groups, design.train_rows, progress, baselines) + others


def _inputs(term: Term) -> tuple[str, ...]:
    return tuple(feature.input.name for feature in term)


def _step(feature: Feature, column: Floats) -> float:
    if feature.role != "value":
        return 1
    if feature.input.kind == "ordered":
        return float(np.nanmax(feature.of_level) - np.nanmin(feature.of_level))
    if len(np.unique(column)) <= 2:
        return float(np.ptp(column))
    # A round step near the usual spread: per 10,000 of income, not per dollar.
    step = 10 ** float(np.round(np.log10(column.std()) - 0.2))
    return step if (column % 1).any() else max(step, 1)


def _deviance(
    trained: Trained, terms: list[Term], x: Floats, progress: Progress
) -> list[DevianceRow]:
    blocks = [(names, len(list(members))) for names, members in groupby(terms, key=_inputs)]
    widths = [0, *np.cumsum([size for _, size in blocks]).tolist()]
    y = trained.design.final.y_train
    left = progress.map(
        "Analysis of deviance", lambda w: logit(x[:, :w], y, progress).deviance, widths
    )
    rows = [DevianceRow((), 0, np.nan, left[0], np.nan)]
    for (names, degrees), before, after in zip(blocks, left, left[1:], strict=False):
        drop = max(before - after, 0)
        rows.append(DevianceRow(names, degrees, drop, after, float(chdtrc(degrees, drop))))
    return rows
