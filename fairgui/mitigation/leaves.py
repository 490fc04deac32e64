"""Evening out a fair forest's leaves.

Each split is judged alone, so small leanings towards the same group add up over a forest. This
takes them out again, by moving each leaf's score according to the groups of its training rows.
"""

import numpy as np

from fairgui.core.arrays import Floats


def leaf_shifts(
    scores: Floats, mixes: Floats, members: Floats, weights: Floats, theta: float
) -> Floats:
    """How far a leaf's score should fall for each group's share of the leaf.

    For some weighted rows, `mixes` is each group's share of the row's leaves and `members` says
    which groups the row is in. The shifts minimise the variance of the change to the scores, plus
    4·(θ / (1 − θ))² times the squared gaps in mean score between each group and everyone else.
    """
    inside, outside = members * weights, (1 - members) * weights
    contrasts = inside / inside.sum(axis=1)[:, None] - outside / outside.sum(axis=1)[:, None]
    moves = contrasts @ mixes
    spread = np.atleast_2d(np.cov(mixes.T, aweights=weights, ddof=0))
    keep, even = (1 - theta) ** 2, 4 * theta**2
    system = keep * spread + even * moves.T @ moves
    # An attribute's shares add up to 1, so many shifts are equally good. This takes the least.
    return np.linalg.lstsq(system, even * moves.T @ (contrasts @ scores), rcond=1e-9)[0]
