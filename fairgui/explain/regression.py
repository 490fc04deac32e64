"""Maximum-likelihood logistic regression, for inference rather than prediction."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.models.predictors import probability


@dataclass(frozen=True, eq=False)
class Fit:
    # NaN where a weight has no limit, because its term fixes the outcome for some people.
    weights: Floats
    errors: Floats
    deviance: float
    # Where the fit stopped, with the constant first. Predictions are sound even under separation.
    reached: Floats
    covariance: Floats


def logit(x: Floats, y: Ints | Floats, progress: Progress, sizes: Ints | int = 1) -> Fit:
    """Each row stands for `sizes` people, of whom `y` are positive."""
    centre, scale = x.mean(axis=0), x.std(axis=0)
    terms = np.column_stack([np.ones(len(x)), (x - centre) / scale])
    weights = np.zeros(terms.shape[1])

    def loss(candidate: Floats) -> float:
        log_odds = terms @ candidate
        return float((sizes * np.logaddexp(0, log_odds) - y * log_odds).sum())

    for _ in range(100):
        progress.check()
        fitted = probability(terms @ weights)
        # A matrix times its own transpose takes half the work of any other product.
        weighted = terms * np.sqrt(sizes * fitted * (1 - fitted))[:, None]
        information = weighted.T @ weighted
        covariance = np.linalg.inv(information + 1e-12 * np.eye(len(weights)))
        step = covariance @ (terms.T @ (y - sizes * fitted))
        before = loss(weights)
        while (after := loss(weights + step)) > before + 1e-9:
            step /= 2
        weights += step
        if before - after < 1e-7:
            break
    errors = np.sqrt(np.abs(np.diag(covariance)))[1:] / scale
    # Under separation the likelihood levels off while a weight, and its error, keep growing.
    settled = (errors * np.ptp(x, axis=0) < 100) | (np.abs(step[1:]) < 1e-4)
    to_own_units = np.diag(np.append(1, 1 / scale))
    to_own_units[0, 1:] = -centre / scale
    reached, covariance = to_own_units @ weights, to_own_units @ covariance @ to_own_units.T
    return Fit(np.where(settled, reached[1:], np.nan), errors, 2 * after, reached, covariance)


def independent(x: Floats) -> Bools:
    """Which columns are not linear combinations of a constant and the columns before them."""
    spread = x.std(axis=0)
    standard = (x - x.mean(axis=0)) / np.where(spread > 0, spread, np.inf)
    residual = standard.T @ standard / len(x)
    kept = np.zeros(len(residual), dtype=bool)
    for position in range(len(residual)):
        unexplained = residual[position, position]
        if unexplained > 1e-8:
            kept[position] = True
            later = slice(position + 1, None)
            shared = residual[position, later]
            residual[later, later] -= np.outer(shared, shared / unexplained)
    return kept


def entangled(kept: Floats, dropped: Floats) -> Bools:
    """By kept and dropped column: whether the first is part of what determines the second."""
    kept, dropped = (x - x.mean(axis=0) for x in (kept, dropped))
    kept = kept / kept.std(axis=0)
    parts = np.linalg.solve(kept.T @ kept, kept.T @ dropped)
    return np.abs(parts) > 1e-4 * np.maximum(dropped.std(axis=0), 1e-9)
