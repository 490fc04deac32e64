"""Small pieces of statistics that several layers need."""

from statistics import NormalDist

import numpy as np

from fairgui.core.arrays import Floats

# Standard errors on each side of a 95% interval.
Z = NormalDist().inv_cdf(0.975)


def share_beaten(own: Floats, ordered: Floats) -> Floats:
    """For each of `own`, the share of the sorted scores that it beats. A tie counts as half."""
    below, up_to = (np.searchsorted(ordered, own, side) for side in ("left", "right"))
    return (below + up_to) / (2 * len(ordered))
