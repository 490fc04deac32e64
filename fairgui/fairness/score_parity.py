"""Strong demographic parity: whether a group tends to score higher or lower than the rest."""

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.statistics import share_beaten
from fairgui.fairness.rules import SMALL_GROUP


def strong_parity(scores: Floats, groups: Ints, fewest: int = SMALL_GROUP) -> dict[int, float]:
    """1 − 2·|AUC − ½| for each group against the rest, where both have enough scored people."""
    is_scored = ~np.isnan(scores)
    everyone, parity = np.sort(scores[is_scored]), {}
    for group, size in enumerate(np.bincount(groups[is_scored]).tolist()):
        rest = len(everyone) - size
        if min(size, rest) >= fewest:
            own = np.sort(scores[is_scored & (groups == group)])
            beaten = share_beaten(own, everyone).sum() * len(everyone)
            # Against each other, the group's own people win half of all their pairs.
            auc = float(beaten - size**2 / 2) / (size * rest)
            parity[group] = 1 - 2 * abs(auc - 0.5)
    return parity
