"""How much a gap's size changed between two systems that decided about the same people."""

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.fairness.counts import KINDS
from fairgui.fairness.metrics import Metric

DRAWS = 2000


def paired_counts(outcomes: Ints, before: Ints, after: Ints) -> Ints:
    """People by outcome, decision before and decision after."""
    return np.bincount(4 * outcomes + 2 * before + after, minlength=8).reshape(2, 2, 2)


def gap_change(
    group: Ints, reference: Ints, metric: Metric, seed: int
) -> tuple[float, float, float]:
    """|gap after| − |gap before| from two groups' `paired_counts`, with a 95% bootstrap interval.

    Half a person is added to each cell, so that a few changes do not look certain.
    """
    rng = np.random.default_rng(seed)

    def rates(counts: Ints) -> Floats:
        smoothed = counts.ravel() + 0.5
        drawn = rng.multinomial(counts.sum(), smoothed / smoothed.sum(), DRAWS)
        tables = np.concatenate([counts[None], drawn.reshape(-1, 2, 2, 2)])
        people = np.zeros((2, len(tables), len(KINDS)), dtype=int)
        people[..., :4] = [tables.sum(axis=other).reshape(-1, 4) for other in (3, 2)]
        k, n = metric.of(people)
        return k / np.maximum(n, 1)

    gaps = rates(group) - rates(reference)
    before, after = gaps * np.where(gaps[:, :1] < 0, -1, 1)
    change = float(after[0] - before[0])
    # A gap near 0 has a size that draws can only overstate, so each bound lets one gap cross 0.
    low = float(np.quantile((after - np.abs(before))[1:], 0.025))
    high = float(np.quantile((np.abs(after) - before)[1:], 0.975))
    # Nor can its size change by more than the gap itself moves.
    most = float(np.quantile(np.abs(gaps[1, 1:] - gaps[0, 1:]), 0.975))
    return change, min(max(low, -most), change), max(min(high, most), change)
