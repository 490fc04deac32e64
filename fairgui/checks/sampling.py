"""Checks that compare many columns work on a sample, so that their cost has a limit."""

import numpy as np

from fairgui.core.arrays import Ints


def sample_of(rows: Ints, most: int) -> Ints:
    """Some of the rows, in random order. The same rows always give the same sample."""
    return rows[np.random.default_rng(0).choice(len(rows), min(most, len(rows)), replace=False)]
