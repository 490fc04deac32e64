"""Mantel and Haenszel's summary of a gap within strata, and tests of it.

Every function takes, for each stratum, `k` of `n` in the group and `k0` of `n0` in the reference.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc

from fairgui.core.arrays import Floats
from fairgui.core.statistics import Z
from fairgui.fairness.results import Estimate

# Below this expected count, large-sample tests find differences that are not there.
FEWEST_EXPECTED = 5


@dataclass(frozen=True)
class ChiSquared:
    value: float = math.nan
    freedom: int = 0

    @property
    def p(self) -> float:
        return float(chdtrc(self.freedom, self.value)) if self.freedom else math.nan


def common_ratio(k: Floats, n: Floats, k0: Floats, n0: Floats) -> Estimate:
    """The ratio of rates, with Greenland and Robins' interval."""
    total = n + n0
    above, below = float((k * n0 / total).sum()), float((k0 * n / total).sum())
    spread = float((((k + k0) * n * n0 - k * k0 * total) / total**2).sum())
    return _on_log_scale(above, below, spread / (above * below) if above * below else math.nan)


def common_difference(k: Floats, n: Floats, k0: Floats, n0: Floats) -> Estimate:
    """The difference of rates, with Sato's interval, which holds for small strata too."""
    total = n + n0
    weight = float((n * n0 / total).sum())
    value = float(((k * n0 - k0 * n) / total).sum()) / weight
    p = ((n**2 * k0 - n0**2 * k + n * n0 * (n0 - n) / 2) / total**2).sum()
    q = ((k * (n0 - k0) + k0 * (n - k)) / (2 * total)).sum()
    reach = Z * math.sqrt(max(float(value * p + q), 0)) / weight
    return Estimate(value, value - reach, value + reach)


def common_odds_ratio(k: Floats, n: Floats, k0: Floats, n0: Floats) -> Estimate:
    """With Robins, Breslow and Greenland's interval."""
    total = n + n0
    r, s, p = k * (n0 - k0) / total, k0 * (n - k) / total, (k + n0 - k0) / total
    above, below = float(r.sum()), float(s.sum())
    if not above * below:
        return _on_log_scale(above, below, math.nan)
    mixed = (p * s + (1 - p) * r).sum() / (above * below)
    variance = ((p * r).sum() / above**2 + mixed + ((1 - p) * s).sum() / below**2) / 2
    return _on_log_scale(above, below, float(variance))


def _on_log_scale(above: float, below: float, variance: float) -> Estimate:
    if not below:
        return Estimate()
    # Where everyone got the same decision the variance is 0, which is no certainty.
    value, reach = above / below, math.exp(Z * math.sqrt(variance)) if variance else math.nan
    return Estimate(value, value / reach, value * reach)


def association(k: Floats, n: Floats, k0: Floats, n0: Floats) -> ChiSquared:
    """Cochran, Mantel and Haenszel's test, with no continuity correction."""
    total, hits = n + n0, k + k0
    variance = (n * n0 * hits * (total - hits) / (total**2 * (total - 1))).sum()
    excess = (k - n * hits / total).sum()
    return ChiSquared(float(excess**2 / variance), 1) if variance else ChiSquared()


def is_testable(k: Floats, n: Floats, k0: Floats, n0: Floats) -> bool:
    """Mantel and Fleiss's rule for when there are enough people to trust a large-sample test."""
    hits = k + k0
    expected = (n * hits / (n + n0)).sum()
    room = expected - np.maximum(hits - n0, 0).sum(), np.minimum(n, hits).sum() - expected
    return bool(min(room) >= FEWEST_EXPECTED)


def disagreement(k: Floats, n: Floats, k0: Floats, n0: Floats) -> ChiSquared:
    """Breslow and Day's test that the odds ratio is the same in every stratum large enough."""
    rarer = np.minimum(k + k0, n + n0 - k - k0)
    is_large = np.minimum(n, n0) * rarer >= FEWEST_EXPECTED * (n + n0)
    k, n, k0, n0 = (each[is_large] for each in (k, n, k0, n0))
    hits = k + k0
    odds = common_odds_ratio(k, n, k0, n0).value
    if len(k) < 2 or not odds > 0:
        return ChiSquared()
    # The count that has the common odds ratio is a root of a quadratic.
    b = odds * (n + hits) + n0 - hits
    expected = 2 * odds * n * hits / (b + np.sqrt(b**2 - 4 * (odds - 1) * odds * n * hits))
    cells = expected, n - expected, hits - expected, n0 - hits + expected
    value = ((k - expected) ** 2 * sum(1 / cell for cell in cells)).sum()
    return ChiSquared(float(value), len(k) - 1)


def conditional_disparity(good: Floats, bad: Floats, group: int) -> float:
    """A group's share of adverse decisions less its share of favourable ones, by stratum size.

    The counts are by stratum and group. A stratum with one decision only has no such figure.
    """
    goods, bads = good.sum(axis=1), bad.sum(axis=1)
    mixed = (goods > 0) & (bads > 0)
    if not mixed.any():
        return math.nan
    each = bad[mixed, group] / bads[mixed] - good[mixed, group] / goods[mixed]
    return float(np.average(each, weights=(goods + bads)[mixed]))
