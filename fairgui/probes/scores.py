"""A system's scores by group: their spread, ROC, calibration, and every rate at every cut-off."""

import math
from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.core.statistics import Z, share_beaten
from fairgui.data.groups import Grouping
from fairgui.data.sides import NEGATIVE, NEITHER, POSITIVE
from fairgui.fairness.intervals import wilson
from fairgui.fairness.metrics import is_one_sided
from fairgui.fairness.results import Estimate
from fairgui.models.roc import Roc, roc
from fairgui.probes.amounts import Spread, by_group, spread
from fairgui.probes.cases import Cases

_MOST_CUTOFFS = 100
_MOST_BARS, _MOST_BANDS = 20, 10


@dataclass(frozen=True, eq=False)
class Bands:
    """Ranges of the score, each from one start up to the next."""

    starts: Floats
    # The highest score in each, and their mean.
    ends: Floats
    means: Floats
    # By band, group and outcome (negative, positive, unknown).
    people: Ints


@dataclass(frozen=True, eq=False)
class ScoreProfile:
    spreads: list[Spread]
    curves: list[Roc | None]
    aucs: list[Estimate]
    bars: Bands
    bands: Bands
    cutoffs: Floats
    # By cut-off, group and kind of person.
    sweep: Ints


def score_profile(
    cases: Cases, scores: Floats, cutoff: float | None, grouping: Grouping, progress: Progress
) -> ScoreProfile:
    count, part = len(grouping.groups), cases.fairness.breakdowns[grouping.attribute]
    outcomes = np.full(len(scores), NEITHER, np.int8) if cases.outcomes is None else cases.outcomes
    # Outcomes that were seen on one side of the cut-off only say nothing of any other.
    is_blind = np.array([cases.fairness.one_sided or is_one_sided(p) for p in part.counts.people])
    outcomes = np.where(is_blind[grouping.of_row], NEITHER, outcomes)
    cells = by_group(scores, 3 * grouping.of_row + outcomes, 3 * count)
    progress.check()
    everyone = np.sort(np.concatenate(cells))
    distinct = everyone[np.append(True, everyone[1:] > everyone[:-1])]

    def at_least(edges: Floats) -> Ints:
        above = [len(cell) - np.searchsorted(cell, edges) for cell in cells]
        return np.array(above).T.reshape(len(edges), count, 3)

    def bands(starts: Floats) -> Bands:
        firsts = np.searchsorted(everyone, starts)
        lasts = np.append(firsts[1:], len(everyone))
        means = np.add.reduceat(everyone, np.minimum(firsts, len(everyone) - 1))
        people = -np.diff(at_least(np.append(starts, np.inf)), axis=0)
        return Bands(starts, everyone[lasts - 1], means / np.maximum(lasts - firsts, 1), people)

    cutoffs = distinct[1:]
    if len(cutoffs) > _MOST_CUTOFFS:
        cutoffs = _round_quantiles(everyone, _MOST_CUTOFFS)
    cutoffs = np.union1d(cutoffs, [] if cutoff is None else [cutoff])
    positive = at_least(cutoffs)
    sweep = np.stack([at_least(np.array([-np.inf])) - positive, positive], axis=3)
    even = np.linspace(everyone[0], everyone[-1], _MOST_BARS + 1)[:-1]
    if not (distinct % 1).any():
        # Bars that held different numbers of whole scores would show a comb.
        even = np.arange(
            everyone[0], everyone[-1] + 1, math.ceil(np.ptp(distinct) / _MOST_BARS) or 1
        )
    deciles = np.append(everyone[0], _round_quantiles(everyone, _MOST_BANDS))
    by_outcome = [cells[3 * group : 3 * group + 2] for group in range(count)]
    progress.check()
    return ScoreProfile(
        spreads=[spread(np.sort(np.concatenate(cells[3 * g : 3 * g + 3]))) for g in range(count)],
        curves=[
            roc(np.concatenate(sides), np.repeat([NEGATIVE, POSITIVE], list(map(len, sides))))
            for sides in by_outcome
        ],
        aucs=[auc_interval(*sides) for sides in by_outcome],
        bars=bands(distinct if len(distinct) == 1 else even),
        bands=bands(distinct if len(distinct) <= _MOST_BANDS + 2 else deciles),
        cutoffs=cutoffs,
        sweep=sweep.reshape(len(cutoffs), count, 6),
    )


def _round_quantiles(ordered: Floats, parts: int) -> Floats:
    """Short numbers that divide the scores about evenly, with someone between each two."""
    exact = ordered[np.arange(1, parts) * len(ordered) // parts]
    reach = np.ptp(exact) or np.ptp(ordered) or 1
    edges = np.unique(np.round(exact, 2 - math.floor(math.log10(reach * 2))))
    below, first = np.unique(np.searchsorted(ordered, edges), return_index=True)
    edges = edges[first][(below > 0) & (below < len(ordered))]
    return edges if len(edges) else ordered[ordered > ordered[0]][:1]


def auc_interval(negative: Floats, positive: Floats) -> Estimate:
    """From each outcome's scores in order: DeLong's variance, on the logit scale."""
    if not (len(negative) and len(positive)):
        return Estimate()

    placements = share_beaten(positive, negative), share_beaten(negative, positive)
    auc, fewest = float(placements[0].mean()), min(map(len, placements))
    variance = sum(each.var(ddof=1) / len(each) for each in placements) if fewest > 1 else 0
    if not (variance and 0 < auc < 1):
        # A perfect order among a few people is no certainty. No AUC varies more than this rate.
        return Estimate(auc, *map(float, wilson(np.array(auc * fewest), np.array(fewest))))
    reach = math.exp(Z * math.sqrt(variance) / (auc * (1 - auc)))
    return Estimate(auc, auc / (auc + (1 - auc) * reach), auc / (auc + (1 - auc) / reach))
