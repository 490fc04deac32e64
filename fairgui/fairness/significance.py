"""Tests of whether two rates differ: `k` of `n` in the group, `k0` of `n0` in the reference."""

import math
from bisect import bisect_left
from statistics import NormalDist

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.core.statistics import Z

POWER = 0.8


def fisher_p(k: int, n: int, k0: int, n0: int) -> float:
    """Fisher's exact test, two-sided: the chance of a table no likelier than this one.

    Only tables with a probability that a float can hold are summed, so the cost grows with the
    square root of the counts.
    """
    total, hits = n + n0, k + k0
    mean = hits * n / total
    reach = 40 * math.sqrt(mean * n0 / total) + 750
    first, last = max(0, hits - n0, int(mean - reach)), min(n, hits, int(mean + reach))
    if not first <= k <= last:
        return 0.0
    x = np.arange(first, last, dtype=float)
    steps = np.log((n - x) * (hits - x) / ((x + 1) * (n0 - hits + x + 1)))
    log_chances = np.concatenate([[0], np.cumsum(steps)])
    chances = np.exp(log_chances - log_chances.max())
    # The margin keeps rounding from splitting tables that are exactly as likely.
    no_likelier = log_chances <= log_chances[k - first] + 1e-9
    return min(1.0, float(chances[no_likelier].sum() / chances.sum()))


def pooled_z(k: int, n: int, k0: int, n0: int) -> float:
    """The difference in standard errors. Undefined where everyone got the same result."""
    pooled = (k + k0) / (n + n0)
    error = math.sqrt(pooled * (1 - pooled) * (1 / n + 1 / n0))
    return (k / n - k0 / n0) / error if error else math.nan


def holm(p: Floats) -> Floats:
    """Holm's step-down adjustment for a family of tests."""
    order = np.argsort(p)
    adjusted = np.empty(len(p))
    adjusted[order] = np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1))
    return np.minimum(adjusted, 1)


def people_to_detect(rate: float, rate0: float, alpha: float) -> int:
    """People in each group for an 80% chance of detecting this gap: 388 for 50% against 40%."""
    pooled = (rate + rate0) / 2
    under_no_gap = NormalDist().inv_cdf(1 - alpha / 2) * math.sqrt(2 * pooled * (1 - pooled))
    under_gap = NormalDist().inv_cdf(POWER) * math.sqrt(rate * (1 - rate) + rate0 * (1 - rate0))
    return math.ceil(((under_no_gap + under_gap) / (rate - rate0)) ** 2)


def people_to_stay_beyond(variance: float, margin: float) -> int:
    """People in each group for an 80% chance that an estimate falls on its true side of a bound.

    The true value is `margin` from the bound. `variance` is that with one person in each group.
    """
    return math.ceil(variance * (NormalDist().inv_cdf(POWER) / margin) ** 2)


def people_to_narrow(variance: float, *margins: float) -> int:
    """People in each group for an 80% chance that the 95% interval stays inside every bound."""

    def is_enough(people: int) -> bool:
        error = math.sqrt(variance / max(people, 1))
        return sum(NormalDist().cdf(Z - margin / error) for margin in margins) <= 1 - POWER

    return bisect_left(range(10**12), True, key=is_enough)
