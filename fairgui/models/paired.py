"""Differences between two systems on the same people, free of the noise that they share."""

import math

import numpy as np

from fairgui.core.arrays import Bools, Floats
from fairgui.core.statistics import Z, share_beaten


def accuracy_difference(first_right: Bools, second_right: Bools) -> tuple[float, float, float]:
    """First minus second, with Agresti and Min's 95% interval for paired proportions."""
    only_first, only_second = (
        (first_right & ~second_right).sum(),
        (second_right & ~first_right).sum(),
    )
    n, lead = len(first_right) + 2, int(only_first) - int(only_second)
    reach = Z * math.sqrt(only_first + only_second + 1 - lead**2 / n) / n
    return lead / len(first_right), lead / n - reach, lead / n + reach


def auc_difference(first: Floats, second: Floats, is_positive: Bools) -> tuple[float, float, float]:
    """First minus second, with DeLong's 95% interval."""
    if min(is_positive.sum(), (~is_positive).sum()) < 2:
        return math.nan, math.nan, math.nan

    def beaten(scores: Floats, side: Bools) -> Floats:
        """For each person on one side, the share of the other side that they outscore."""
        return share_beaten(scores[side], np.sort(scores[~side]))

    parts = [beaten(first, side) - beaten(second, side) for side in (is_positive, ~is_positive)]
    difference = float(parts[0].mean())
    reach = Z * math.sqrt(sum(part.var(ddof=1) / len(part) for part in parts))
    return difference, difference - reach, difference + reach
