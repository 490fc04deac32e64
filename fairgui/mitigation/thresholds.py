"""Keeping the scores and moving the cut-off, for everyone or for each group."""

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError, in_words, quoted
from fairgui.data.scale import Scale
from fairgui.data.sides import NEGATIVE, POSITIVE
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.mitigation.trial import TOO_SMALL, Alternative, Trial, Verdicts

COMMON = "common"
# Each rate that can be evened out, and the outcomes of the people whom it is about.
AMONG = {"favourable_rate": (NEGATIVE, POSITIVE), "fpr": (NEGATIVE,), "fnr": (POSITIVE,)}

_RATES_TRIED = np.linspace(0, 1, 201)


def move_cutoffs(trial: Trial, setting: Alternative) -> Verdicts:
    judged = trial.judged
    if setting.aim == COMMON:
        scores = trial.refitted().scores if setting.without else judged.scores
        return Verdicts(scores, scores >= trial.scale.sign * setting.strength)
    known, among, labels = trial.known, AMONG[setting.aim], trial.target.labels
    groups = trial.groups_among(known.rows, needing=among if len(among) == 1 else ())
    own = group_cutoffs(
        known.scores, trial.outcomes[known.rows], groups, among, trial.cutoff, setting.strength
    )
    cutoffs = np.array([own.get(group, trial.cutoff) for group in range(len(labels))])
    to_judge = trial.target.of(judged.rows)
    listed = (f"{labels[at]} {_written(cutoff, trial.scale)}" for at, cutoff in own.items())
    remarks = [f"The cut-offs are: {in_words(listed)}."]
    if others := [labels[at] for at in np.unique(to_judge) if at not in own]:
        remarks.append(
            f"The usual cut-off stays for {quoted(others)}, with too few people to learn "
            "another from."
        )
    return Verdicts(judged.scores, judged.scores >= cutoffs[to_judge], remarks=tuple(remarks))


def _written(cutoff: float, scale: Scale) -> str:
    if cutoff == np.inf:
        return "beyond every score"
    return scale.written(float(f"{scale.sign * cutoff:.6g}"))


def group_cutoffs(
    scores: Floats, y: Ints, groups: Ints, among: tuple[int, ...], usual: float, share: float
) -> dict[int, float]:
    """Moves each group's rate this share of the way to the common one that costs least.

    Errors are weighed equally. Tied scores are never split, so a rate is the nearest possible.
    """
    curves = {}
    for group in np.unique(groups[groups != TOO_SMALL]).tolist():
        by_outcome = [
            np.sort(scores[(groups == group) & (y == side)]) for side in (NEGATIVE, POSITIVE)
        ]
        if (people := sum(len(by_outcome[side]) for side in among)) >= SMALL_GROUP:
            cutoffs = np.append(np.unique(np.concatenate([*by_outcome, [usual]])), np.inf)[::-1]
            flagged = np.array([len(side) - np.searchsorted(side, cutoffs) for side in by_outcome])
            rates = flagged[list(among)].sum(axis=0) / people
            curves[group] = cutoffs, rates, flagged[POSITIVE] - flagged[NEGATIVE]
    if len(curves) < 2:
        raise UserError(
            f"Fewer than two groups have {SMALL_GROUP} people behind that rate.",
            "Merge some groups, or choose another attribute.",
        )
    # Between two cut-offs the gain is interpolated, so that coarse scores favour no common rate.
    gains = sum(np.interp(_RATES_TRIED, rates, gain) for _, rates, gain in curves.values())
    common, chosen = _RATES_TRIED[np.argmax(gains)], {}
    for group, (cutoffs, rates, gain) in curves.items():
        now = rates[cutoffs == usual][0]
        distance = np.abs(rates - (now + share * (common - now)))
        chosen[group] = float(cutoffs[np.lexsort((-gain, distance))[0]])
    return chosen
