"""The ROC curve and the area under it, from scores."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.data.sides import NEGATIVE, POSITIVE

_POINTS_KEPT = 200


@dataclass(frozen=True, eq=False)
class Roc:
    # The chance that a positive outcome outscores a negative one, with ties counting half.
    auc: float
    # Enough points to draw. The area is worked out from all of them.
    fpr: Floats
    tpr: Floats


def roc(scores: Floats, outcomes: Ints) -> Roc | None:
    """None unless both outcomes occur among the rows that have a score."""
    scored = ~np.isnan(scores)
    by_outcome = [np.sort(scores[scored & (outcomes == side)]) for side in (NEGATIVE, POSITIVE)]
    if not all(map(len, by_outcome)):
        return None
    cutoffs = np.unique(np.concatenate(by_outcome))
    fpr, tpr = (
        np.append(1 - np.searchsorted(side, cutoffs) / len(side), 0)[::-1] for side in by_outcome
    )
    kept = np.unique(np.searchsorted(fpr + tpr, np.linspace(0, 2, _POINTS_KEPT)))
    return Roc(float(np.trapezoid(tpr, fpr)), fpr[kept], tpr[kept])
