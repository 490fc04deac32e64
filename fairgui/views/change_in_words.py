"""What an alternative changes, in sentences, with all that qualifies it."""

from functools import partial

from fairgui.audit.comparing import Change, Comparison, by_cutoff_alone, gains_and_losses
from fairgui.audit.results import System
from fairgui.data.sides import POSITIVE
from fairgui.document.blocks import Block, Lead, Notice, Paragraph
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import GAP_RATES
from fairgui.fairness.results import Estimate, findings_in
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.mitigation.catalogue import method_of
from fairgui.models.paired import auc_difference
from fairgui.views.alternatives import cautions_about, errors_overall, favoured
from fairgui.views.change_elsewhere import (
    grown_gaps,
    levelled_down,
    narrowed_elsewhere,
    not_compared,
    remaining,
)
from fairgui.views.change_phrases import (
    farthest_ratio,
    from_to,
    gap_name,
    judged,
    ratio_course,
    ratio_ends,
    same_gap,
    widens,
)
from fairgui.views.figures import (
    course,
    decimal,
    gap_size,
    people,
    percent,
    points,
    ratio,
)
from fairgui.views.findings import size_of
from fairgui.views.phrases import outcome_phrases
from fairgui.views.subject import Dataset

# A smaller change in the share with the favourable decision hardly moves a gap.
_ANOTHER_SHARE = 0.02


def in_sentences(data: Dataset, found: Comparison, system: System) -> list[Block]:
    headline = _headline(data, found)
    remarks = [_cutoff_alone(data, found, headline, system), narrowed_elsewhere(data, found)]
    notices = [
        remaining(data, found, system),
        levelled_down(headline),
        grown_gaps(data, found),
        not_compared(found),
    ]
    notices += cautions_about(data.results, system)
    return [
        *_opening(data, found, headline, system),
        Paragraph(_cost(data, found, system)),
        *map(Paragraph, filter(None, remarks)),
        *map(Notice, filter(None, notices)),
    ]


def on_target(data: Dataset, found: Comparison) -> list[Change]:
    return [
        each for each in found.changes if each.before.attribute == JOINER.join(data.plan.target)
    ]


def aimed_at(data: Dataset, found: Comparison) -> list[Change]:
    wanted = data.plan.mitigation.gap
    rates = GAP_RATES if wanted == "any" else (wanted,)
    return [each for each in on_target(data, found) if each.before.metric.key in rates]


def _headline(data: Dataset, found: Comparison) -> Change | None:
    """The base's leading disparity, which the reader has met in its findings, or the widest gap."""
    by_test = {change.before.test: change for change in aimed_at(data, found)}
    for gap in findings_in(list(found.base.fairness.breakdowns.values())):
        if gap.state == State.DISPARITY and gap.test in by_test:
            return by_test[gap.test]
    return max(by_test.values(), key=lambda c: abs(c.before.difference.value), default=None)


def _opening(
    data: Dataset, found: Comparison, headline: Change | None, system: System
) -> list[Block]:
    if not headline:
        return [Lead(f"No two groups have {SMALL_GROUP} test rows behind that rate.")]
    text = (
        f"That compares {found.base.name} with this alternative, on {len(found.rows):,} test "
        f"rows. {_ratios(data, headline)}The gap's size changes by {judged(headline.size)}."
    )
    if (fewest := min(headline.before.table[1::2])) < SMALL_GROUP:
        text += f" One of its rates rests on only {people(fewest)}."
    now = max(aimed_at(data, found), key=lambda each: abs(each.after.difference.value))
    if abs(now.after.difference.value) > abs(headline.after.difference.value):
        text += (
            " Of the gaps that the search tried to narrow, the widest is now in "
            f"{gap_name(now.before)}, which goes from {from_to(now)} points."
        )
    noise = ", a change that is within noise" * headline.size.may_be_zero
    noise = ", and so is reversed" if headline.is_reversed else noise
    part = system.fairness.breakdowns.get(headline.before.attribute)
    left = (gap for gap in (part.findings if part else ()) if gap.state == State.DISPARITY)
    still = [
        f" The alternative shows a disparity there: {size_of(gap, data.plan.rules)} in "
        f"{gap.metric.name.lower()}."
        for gap in left
        if gap.test == headline.before.test
    ]
    return [
        Lead(
            f"The gap in {gap_name(headline.before)} goes from {from_to(headline)} points{noise}."
            f"{_widening_ratio(data, headline)}"
            f"{''.join(still)}"
        ),
        Paragraph(text),
    ]


def _cost(data: Dataset, found: Comparison, system: System) -> str:
    ends, allowed = (found.before, found.after), data.plan.mitigation.give_up
    accuracy = course(*(percent(each.overall["accuracy"].value) for each in ends))
    over = f" That is more than the {gap_size(allowed)} points that the search allowed."
    return (
        f"Accuracy {accuracy}, a change of {judged(found.accuracy)}."
        f"{over * (round(-found.accuracy.value, 3) > allowed)}{_ranking(data, found, system)} "
        f"{errors_overall(*ends)} {favoured(*ends)} {_who_gains(data, found, system)}"
    )


def _ratios(data: Dataset, change: Change) -> str:
    ratios = ratio_ends(data, change.ends)
    said = (f"of {name} rates {ratio_course(data, ends)}" for name, ends in ratios.items())
    return f"The ratio {', and that '.join(said)}. " * bool(ratios)


def _widening_ratio(data: Dataset, change: Change) -> str:
    wider = [
        f" But the ratio of {name} rates moves away from 1: it {ratio_course(data, ends)}."
        for name, ends in ratio_ends(data, change.ends).items()
        if widens(ends) and change.size.value < 0
    ]
    return "".join(wider)


def _cutoff_alone(data: Dataset, found: Comparison, change: Change | None, system: System) -> str:
    """A method gets the credit for what giving a decision to fewer people would do anyway."""
    was, now = (each.overall["favourable_rate"].value for each in (found.before, found.after))
    if not change or abs(now - was) < _ANOTHER_SHARE:
        return ""
    moved = by_cutoff_alone(data.results, found, system)
    if not moved or not (gap := same_gap(change.before, moved)) or not gap.difference.defined:
        return ""
    name, ends = farthest_ratio(data, (gap, change.after))
    write = partial(ratio, bounds=data.plan.rules.bounds(by_ratio=True))
    ratios = (
        f" The ratio of {name} rates would be {write(ends[0])}, against {write(ends[1])}."
        if name
        else ""
    )
    return (
        f"For comparison, {found.base.name} could just move its cut-off, until "
        f"{percent(moved.overall['favourable_rate'].value)} have the favourable decision. The gap "
        f"in {gap_name(gap)} would then be {points(gap.difference.value)} points, against this "
        f"alternative's {points(change.after.difference.value)}.{ratios} Accuracy would be "
        f"{percent(moved.overall['accuracy'].value)}."
    )


def _who_gains(data: Dataset, found: Comparison, system: System) -> str:
    """With the outcomes of those people, since a small change in accuracy can hide many errors."""
    plan, outcome = data.plan, data.results.outcome
    assert outcome is not None
    old, new, truth = (
        each.of_row[found.rows] for each in (found.base.sides, system.sides, outcome)
    )
    is_positive = truth == POSITIVE
    totals = gains_and_losses(plan, old, new)
    positives = gains_and_losses(plan, old[is_positive], new[is_positive])
    said = (
        f"{people(total)} {verb}{'s' * (total == 1)} it (of whom {positive:,} "
        f"{outcome_phrases(plan, outcome)[0]})"
        if total
        else f"nobody {verb}s it"
        for verb, total, positive in zip(("gain", "lose"), totals, positives, strict=True)
    )
    return f"In all, {', and '.join(said)}."


def _ranking(data: Dataset, found: Comparison, system: System) -> str:
    """Accuracy at one cut-off can hold while the scores rank people clearly worse."""
    old, new, outcome = found.base.sides.scores, system.sides.scores, data.results.outcome
    if old is None or new is None or outcome is None or system.alternative is None:
        return ""
    if method_of(system.alternative.method).is_lottery:
        return ""
    rows = found.rows
    change = Estimate(*auc_difference(new[rows], old[rows], outcome.of_row[rows] == POSITIVE))
    write = partial(decimal, digits=3, signed=True, apart_from=(0,))
    return f" AUC changes by {judged(change, write, '')}." * bool(change.defined and change.value)
