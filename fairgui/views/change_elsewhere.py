"""What an alternative's headline leaves out: who pays for it, and the other gaps."""

from fairgui.audit.comparing import Change, Comparison
from fairgui.audit.results import System
from fairgui.core.errors import first_few, in_words
from fairgui.fairness.counts import JOINER
from fairgui.fairness.results import Gap, findings_in
from fairgui.fairness.rules import State
from fairgui.views.change_phrases import (
    farthest_ratio,
    from_to,
    gap_name,
    ratio_course,
)
from fairgui.views.figures import (
    gap_size,
)
from fairgui.views.findings import group_name, judged_cell
from fairgui.views.subject import Dataset

_MOST_NAMED = 6


def levelled_down(change: Change | None) -> str:
    if not change or change.size.high >= 0:
        return ""
    before, after = change.before, change.after
    sign = -1 if before.metric.higher_is_worse else 1
    gains = {
        before.group: sign * (after.rate.value - before.rate.value),
        before.reference: sign * (after.reference_rate.value - before.reference_rate.value),
    }
    gained, [(other, lost)] = gains.pop(before.worse_off), gains.items()
    if gained > 0.1 * -lost:
        return ""
    return (
        f"The gap narrowed {'almost ' * (gained > 0)}only by treating the {group_name(other)} "
        f"worse. The {group_name(before.worse_off)} is {'hardly' if gained > 0 else 'no'} "
        "better off."
    )


def _listed(data: Dataset, changes: list[Change]) -> str:
    def named(change: Change) -> str:
        name, ends = farthest_ratio(data, change.ends)
        also = f", while the {name} ratio {ratio_course(data, ends)}" if name else ""
        return f"{gap_name(change.before)} (from {from_to(change)} points{also})"

    return in_words(first_few(map(named, changes), _MOST_NAMED))


def narrowed_elsewhere(data: Dataset, found: Comparison) -> str:
    others = (c for c in found.changes if c.before.attribute != JOINER.join(data.plan.target))
    narrowed = [change for change in others if change.size.high < 0 and not change.is_reversed]
    listed = _listed(data, sorted(narrowed, key=lambda change: change.size.value))
    text = f"On other attributes, gaps that narrowed by more than chance: {listed}."
    return text * bool(narrowed)


def grown_gaps(data: Dataset, found: Comparison) -> str:
    tolerated = data.plan.rules.largest_difference
    doubtful = [
        change
        for change in found.changes
        if change.size.low <= 0 < change.size.value - tolerated and not change.is_reversed
    ]
    grown = sorted((c for c in found.changes if c.size.low > 0), key=lambda c: -c.size.value)
    kinds = {
        "grew by more than chance": [change for change in grown if not change.is_reversed],
        "now favour the other side": [change for change in found.changes if change.is_reversed],
        f"grew by over {gap_size(tolerated)} points, though that could be chance": doubtful,
    }
    return " ".join(
        f"Gaps that {kind}: {_listed(data, changes)}." for kind, changes in kinds.items() if changes
    )


def remaining(data: Dataset, found: Comparison, system: System) -> str:
    """A list of gaps that narrowed could pass for a list of disparities that are mended."""
    before = {test for part in found.base.fairness.attributes for test in part.disparate_tests}
    now = findings_in(system.fairness.attributes)

    def named(gap: Gap) -> str:
        size = judged_cell(gap, data.plan.rules).partition("\n")[0]
        size = f"a ratio of {size}" if gap.metric.is_decision_rate else f"{size} points"
        return f"{gap_name(gap)} ({size}{', new' * (gap.test not in before)})"

    kinds = {
        "Leaving intersections aside, the alternative shows a disparity in": [
            gap for gap in now if gap.state == State.DISPARITY
        ],
        "What was a disparity is now inconclusive, though still estimated beyond the tolerance, "
        "in": [
            gap
            for gap in now
            if gap.test in before and gap.state == State.INCONCLUSIVE and gap.beyond_tolerance
        ],
    }
    return " ".join(
        f"{opening} {in_words(first_few(map(named, gaps), _MOST_NAMED))}."
        for opening, gaps in kinds.items()
        if gaps
    )


def not_compared(found: Comparison) -> str:
    """Silence about a disparity could pass for having mended it."""
    compared = {change.before.test for change in found.changes}
    left = [
        gap
        for gap in findings_in(found.base.fairness.attributes)
        if gap.state == State.DISPARITY and gap.test not in compared
    ]
    named = first_few(map(gap_name, left), _MOST_NAMED)
    groups = {(change.before.attribute, change.before.group) for change in found.changes}
    references = {(change.before.attribute, change.before.reference) for change in found.changes}
    is_moved = any((gap.attribute, gap.reference) in groups - references for gap in left)
    text = (
        f"{found.base.name} shows a disparity in {in_words(named)}. The test rows are too few"
        f"{', or have another reference,' * is_moved} to say whether the alternative changes that."
    )
    return text if left else ""
