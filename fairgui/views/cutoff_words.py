"""Whether the audit's gaps depend on its cut-off, in sentences."""

import numpy as np

from fairgui.core.arrays import Ints
from fairgui.fairness.intervals import differences, share
from fairgui.fairness.results import Gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.fairness.significance import fisher_p
from fairgui.views.cutoffs import Sweep
from fairgui.views.figures import counted
from fairgui.views.findings import against_whom, group_name, written_ratio

_FEWEST_FOR_A_RATIO = 10


def robustness(sweep: Sweep) -> str | None:
    """Of the gravest gap in a decision rate."""
    gaps = (g for g in sweep.part.findings if g.metric.is_decision_rate and g.difference.defined)
    if (gap := next(gaps, None)) is None:
        return None
    key = sweep.keys[0]
    tables = _tables(sweep, gap, key)
    # "Clearly" at the audit's cut-off would contradict its not being significant there.
    is_significant = gap.evidence.p_adjusted < sweep.subject.rules.alpha
    verdict = "" if is_significant else _at_other_cutoffs(sweep, gap, tables)
    each, told, partly = differences(*tables), [], []
    for side, sign in (("lower", -1), ("higher", 1)):
        found = [estimate for estimate in each if sign * estimate.value > 0]
        clear = sum(not estimate.may_be_zero for estimate in found) * is_significant
        at = f"{side} at {'all' if len(found) == len(each) > 1 else len(found)}"
        told += ["clearly " * (clear == len(found)) + at] * bool(found)
        if is_significant and clear < len(found):
            partly.append(f"{side} at {clear or 'none'} of them")
    clearly = f" It is clearly {' and '.join(partly)}." * bool(partly)
    return (
        f"Next to the {group_name(gap.reference)}, the {group_name(gap.group)}'s "
        f"{sweep.subject.metrics[key].name.lower()} is {' and '.join(told) or 'different at none'} "
        f"of the {counted(len(each), 'cut-off')} tried.{clearly}{verdict * bool(told)}"
    ) + _ratio_ranges(sweep, gap)


def _tables(sweep: Sweep, gap: Gap, key: str) -> Ints:
    """The group's k and n and then the reference's, each by cut-off."""
    names, counts = sweep.part.counts.groups, sweep.counts(key)
    sides = names.index(gap.group), names.index(str(gap.reference))
    return np.array([each[:, at] for at in sides for each in counts])


def _at_other_cutoffs(sweep: Sweep, gap: Gap, tables: Ints) -> str:
    """A gap that is not significant at the audit's cut-off may be plain at another."""
    alpha = sweep.subject.rules.alpha
    pooled = share(tables[::2].sum(axis=0), tables[1::2].sum(axis=0))
    apart = np.abs(share(*tables[:2]) - share(*tables[2:]))
    clearest = int((apart / np.sqrt(np.maximum(pooled * (1 - pooled), 1e-12))).argmax())
    if fisher_p(*tables[:, clearest].tolist()) * len(apart) * gap.evidence.family_size >= alpha:
        return " Allowing for every cut-off and comparison, that could be chance."
    cutoff, _ = sweep.subject.system.sides.scale.sides(float(sweep.profile.cutoffs[clearest]))
    return (
        " The gap is not significant at the audit's own cut-off, but it is at one or more others, "
        f"most plainly at {cutoff}."
    )


def _ratio_ranges(sweep: Sweep, gap: Gap) -> str:
    """At extreme cut-offs a gap in points must vanish, even while its ratio grows."""
    said, subject = [], sweep.subject
    for key in sweep.judged:
        tables = _tables(sweep, gap, key)
        solid = tables[:, tables[::2].min(axis=0) >= _FEWEST_FOR_A_RATIO]
        if len(ratios := share(*solid[:2]) / share(*solid[2:])):
            ends = (written_ratio(subject.rules, float(f(ratios))) for f in (np.min, np.max))
            said.append(f"{' to '.join(ends)} for the {subject.metrics[key].name.lower()}")
    return f" Its ratio runs from {', and from '.join(said)}." * bool(said)


def error_disparities(sweep: Sweep) -> str:
    """Whether the leading disparity in each other rate keeps its side at every cut-off."""
    said: dict[str, str] = {}
    for gap in sweep.part.findings:
        key = gap.metric.key
        if gap.state != State.DISPARITY or gap.metric.is_decision_rate or key in said:
            continue
        tables = _tables(sweep, gap, key)
        solid = tables[:, tables[1::2].min(axis=0) >= SMALL_GROUP]
        if len(apart := share(*solid[:2]) - share(*solid[2:])):
            said[key] = (
                f"The {gap.metric.name.lower()} shows a disparity "
                f"{against_whom(gap.group, gap.worse_off)}. That rate is "
                f"{'higher' if gap.difference.value > 0 else 'lower'} in the "
                f"{group_name(gap.group)} than in the {group_name(gap.reference)} at "
                f"{int((apart * gap.difference.value > 0).sum())} of "
                f"{counted(len(apart), 'cut-off')} with enough people."
            )
    return " ".join(said.values())
