"""95% intervals for a rate, a difference and a ratio, over whole arrays of counts.

`k` of `n` is the group and `k0` of `n0` the reference. Every figure is NaN where it is undefined.
"""

import math

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.statistics import Z
from fairgui.fairness.results import Estimate, Rate


def normal_range(value: float, error: float) -> tuple[float, float, float]:
    return value, value - Z * error, value + Z * error


def normal_p(value: float, error: float) -> float:
    return math.erfc(abs(value / error) / math.sqrt(2)) if error else math.nan


def share(k: Ints | Floats, n: Ints | Floats) -> Floats:
    return k / np.where(n > 0, n, np.nan)


def wilson(k: Ints | Floats, n: Ints) -> tuple[Floats, Floats]:
    """Wilson's score interval: 0 of 30 gives 0 to 0.1135."""
    rate = share(k, n)
    centre = (k + Z**2 / 2) / (n + Z**2)
    reach = Z * np.sqrt(n * rate * (1 - rate) + Z**2 / 4) / (n + Z**2)
    return np.where(rate == 0, 0, centre - reach), np.where(rate == 1, 1, centre + reach)


def newcombe(k: Ints, n: Ints, k0: Ints, n0: Ints) -> tuple[Floats, Floats]:
    """Newcombe's hybrid score interval for group minus reference."""
    rate, rate0 = share(k, n), share(k0, n0)
    (low, high), (low0, high0) = wilson(k, n), wilson(k0, n0)
    return (
        rate - rate0 - np.hypot(rate - low, high0 - rate0),
        rate - rate0 + np.hypot(high - rate, rate0 - low0),
    )


def rates(k: Ints, n: Ints) -> list[Rate]:
    columns = (share(k, n), *wilson(k, n), k, n)
    return [Rate(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def differences(k: Ints, n: Ints, k0: Ints, n0: Ints) -> list[Estimate]:
    columns = (share(k, n) - share(k0, n0), *newcombe(k, n, k0, n0))
    return [Estimate(*row) for row in zip(*(column.tolist() for column in columns), strict=True)]


def koopman(k: Ints, n: Ints, k0: Ints, n0: Ints) -> tuple[Floats, Floats]:
    """Koopman's score interval for group divided by reference: the ratios a score test accepts.

    The limits are found by bisection, since the closed form breaks down at rates of 0 and 1.
    """
    rate, rate0 = share(k, n), share(k0, n0)
    estimate = share(rate, rate0)

    def rejected(ratio: Floats) -> np.ndarray:
        # The likeliest reference rate under this ratio is the smaller root of a quadratic.
        b = ratio * (n + k0) + k + n0
        c = np.where(k + k0 > 0, k + k0, np.nan)
        fitted0 = 2 * c / (b + np.sqrt(np.maximum(b**2 - 4 * ratio * (n + n0) * c, 0)))
        fitted = ratio * fitted0
        variance = share(fitted * (1 - fitted), n) + ratio**2 * share(fitted0 * (1 - fitted0), n0)
        return (rate - ratio * rate0) ** 2 > Z**2 * variance

    # Both limits at once, on the log scale.
    start = np.log(np.where(estimate == 0, 1e-15, estimate))
    inside = np.stack([start, start])
    outside = np.stack([np.full_like(start, -60), np.full_like(start, 60)])
    for _ in range(52):
        middle = (inside + outside) / 2
        beyond = rejected(np.exp(middle))
        inside, outside = np.where(beyond, inside, middle), np.where(beyond, middle, outside)
    low, high = np.exp(inside)
    return np.where(estimate == 0, 0, low), high
