"""Odds ratios, from a logistic regression with no penalty and no resampling."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.models.design import Design
from fairgui.models.encoding import Feature, encode, fill, learn_features, medians
from fairgui.models.inputs import as_input
from fairgui.models.predictors import probability

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True, eq=False)
class OddsRatio:
    feature: Feature
    # The rise in a number that the ratio is for. For ranges, that from the lowest to the highest.
    step: float
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class Odds:
    ratios: list[OddsRatio]
    # Dropped, because other terms already determine them.
    aliased: list[Feature]
    # No finite ratio, because they predict the outcome perfectly for some people.
    separated: list[Feature]
    rows: int


def odds_ratios(design: Design, progress: Progress) -> Odds:
    features = _terms(design, progress)
    x = encode(features, design.train_rows)
    x = fill(x, medians(x)).astype(float)
    kept = _independent(x)
    x = x[:, kept]
    weights, errors = logit(x, design.final.y_train, progress)
    ratios, separated = [], []
    fitted = (feature for feature, is_kept in zip(features, kept, strict=True) if is_kept)
    for feature, weight, error, column in zip(fitted, weights, errors, x.T, strict=True):
        if np.isnan(weight):
            separated.append(feature)
            continue
        # A round step near the usual spread: per 10,000 of income, not per dollar.
        is_number = feature.role == "value" and feature.input.kind == "number"
        is_quantity = is_number and len(np.unique(column)) > 2
        step = 10 ** np.round(np.log10(column.std()) - 0.2) if is_quantity else np.ptp(column)
        if feature.role == "value" and not is_number:
            step = np.nanmax(feature.of_level) - np.nanmin(feature.of_level)
        elif is_quantity and not (column % 1).any():
            step = max(step, 1)
        with np.errstate(over="ignore"):
            figures = np.exp(step * (weight + np.array([0, -_Z, _Z]) * error))
        ratios.append(OddsRatio(feature, float(step), *figures.tolist()))
    aliased = [feature for feature, is_kept in zip(features, kept, strict=True) if not is_kept]
    return Odds(ratios, aliased, separated, len(x))


def _terms(design: Design, progress: Progress) -> list[Feature]:
    """Protected attributes go first, so that a term that repeats one is the one to be dropped.

    Their ranges are compared one by one, since a ratio "per year" would rest on invented ages.
    """
    attributes = [source for source in design.inputs.values() if source.is_protected]
    as_groups = [
        as_input(a.column, protected=True, as_category=a.kind != "number") for a in attributes
    ]
    others = [feature for feature in design.features if not feature.input.is_protected]
    return learn_features(as_groups, as_groups, design.train_rows, progress) + others


def logit(x: Floats, y: Ints, progress: Progress) -> tuple[Floats, Floats]:
    """Maximum-likelihood weights and their standard errors. NaN where a weight has no limit."""
    scale = x.std(axis=0)
    terms = np.column_stack([np.ones(len(x)), (x - x.mean(axis=0)) / scale])
    weights = np.zeros(terms.shape[1])

    def loss(candidate: Floats) -> float:
        log_odds = terms @ candidate
        return float((np.logaddexp(0, log_odds) - y * log_odds).sum())

    for _ in range(100):
        progress.report("Odds ratios")
        fitted = probability(terms @ weights)
        information = (terms.T * (fitted * (1 - fitted))) @ terms
        covariance = np.linalg.inv(information + 1e-12 * np.eye(len(weights)))
        step = covariance @ (terms.T @ (y - fitted))
        before = loss(weights)
        while (after := loss(weights + step)) > before + 1e-9:
            step /= 2
        weights += step
        if before - after < 1e-7:
            break
    errors = np.sqrt(np.abs(np.diag(covariance)))
    # Under separation the likelihood levels off while a weight, and its error, keep growing.
    settled = (errors[1:] / scale * np.ptp(x, axis=0) < 100) | (np.abs(step[1:]) < 1e-4)
    return np.where(settled, weights[1:] / scale, np.nan), errors[1:] / scale


def _independent(x: Floats) -> Bools:
    """Which columns are not linear combinations of a constant and the columns before them."""
    residual = np.atleast_2d(np.corrcoef(x, rowvar=False))
    kept = np.zeros(len(residual), dtype=bool)
    for position in range(len(residual)):
        unexplained = residual[position, position]
        if unexplained > 1e-8:
            kept[position] = True
            residual = residual - np.outer(residual[position], residual[position]) / unexplained
    return kept
