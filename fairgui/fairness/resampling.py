"""The bootstrap and the permutation test, drawn from counts so that rows cost nothing."""

import math
import zlib

import numpy as np

from fairgui.core.arrays import Floats, Ints


def generator(seed: int, *names: str) -> np.random.Generator:
    """A stream for each thing named, so that no figure depends on what else is audited."""
    return np.random.default_rng([seed, *(zlib.crc32(name.encode()) for name in names)])


def bootstrap_counts(people: Ints, draws: int, rng: np.random.Generator) -> Ints:
    """One group's counts after resampling its people with replacement, a row for each draw."""
    return rng.multinomial(people.sum(), people / people.sum(), size=draws)


def percentile_interval(differences: Floats) -> tuple[float, float]:
    """The middle 95% of the draws, leaving out those in which a rate was undefined."""
    ordered = np.sort(differences[~np.isnan(differences)])
    if not len(ordered):
        return math.nan, math.nan
    last = len(ordered) - 1
    low, high = np.interp([0.025 * last, 0.975 * last], np.arange(len(ordered)), ordered)
    return float(low), float(high)


def permutation_p(k: int, n: int, k0: int, n0: int, draws: int, rng: np.random.Generator) -> float:
    """How often shuffling group labels among these n + n0 people gives a gap at least as wide."""
    total, hits = n + n0, k + k0
    shuffled = rng.hypergeometric(hits, total - hits, n, size=draws)
    # Whole numbers, so that a gap of exactly the same width counts.
    as_wide = np.abs(shuffled * total - hits * n) >= abs(k * total - hits * n)
    return (1 + int(as_wide.sum())) / (1 + draws)
