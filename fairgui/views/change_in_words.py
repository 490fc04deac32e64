"""What an alternative changes, in sentences, with all that qualifies it."""

import math
from collections.abc import Sequence
from functools import partial

from fairgui.audit.comparing import Change, Comparison, gains_and_losses
from fairgui.audit.results import System
from fairgui.core.errors import first_few, in_words
from fairgui.data.sides import POSITIVE
from fairgui.document.blocks import Block, Lead, Notice, Paragraph
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import GAP_RATES
from fairgui.fairness.results import Estimate, Gap, findings_in
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.mitigation.catalogue import method_of
from fairgui.models.paired import auc_difference
from fairgui.views.alternatives import cautions_about, errors_overall, favoured
from fairgui.views.figures import (
    course,
    decimal,
    gap_size,
    interval,
    people,
    percent,
    points,
    ratio,
)
from fairgui.views.findings import group_name, size_of
from fairgui.views.phrases import outcome_phrases
from fairgui.views.subject import Dataset

_MOST_NAMED = 6


def in_sentences(data: Dataset, found: Comparison, system: System) -> list[Block]:
    headline = _headline(data, found)
    notices = [
        _remaining(found, system),
        _levelled_down(headline),
        _grown(data, found),
        _not_compared(found),
    ]
    notices += cautions_about(data.results, system)
    return [
        *_opening(data, found, headline, system),
        Paragraph(_cost(data, found, system)),
        *map(Paragraph, filter(None, [_narrowed_elsewhere(data, found)])),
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


def _named(gap: Gap) -> str:
    return f"{gap.metric.name.lower()} of “{gap.group}” against “{gap.reference}”"


def _from_to(change: Change) -> str:
    return " to ".join(points(gap.difference.value) for gap in change.ends)


def signed(value: float) -> str:
    return points(value, (0,))


def _judged(change: Estimate) -> str:
    noise = ", which is within noise" * change.may_be_zero
    return f"{signed(change.value)} points (95% interval {interval(change, signed)}){noise}"


def _opening(
    data: Dataset, found: Comparison, headline: Change | None, system: System
) -> list[Block]:
    if not headline:
        return [Lead(f"No two groups have {SMALL_GROUP} test rows behind that rate.")]
    text = (
        f"That compares {found.base.name} with this alternative, on {len(found.rows):,} test "
        f"rows. {_ratios(data, headline)}The gap's size changes by {_judged(headline.size)}."
    )
    if (fewest := min(headline.before.table[1::2])) < SMALL_GROUP:
        text += f" One of its rates rests on only {people(fewest)}."
    now = max(aimed_at(data, found), key=lambda each: abs(each.after.difference.value))
    if abs(now.after.difference.value) > abs(headline.after.difference.value):
        text += (
            " Of the gaps that the search tried to narrow, the widest is now in "
            f"{_named(now.before)}, which goes from {_from_to(now)} points."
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
            f"The gap in {_named(headline.before)} goes from {_from_to(headline)} points{noise}."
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
        f"Accuracy {accuracy}, a change of {_judged(found.accuracy)}."
        f"{over * (round(-found.accuracy.value, 3) > allowed)}{_ranking(data, found, system)} "
        f"{errors_overall(*ends)} {favoured(*ends)} {_who_gains(data, found, system)}"
    )


def _ratio_ends(data: Dataset, change: Change) -> dict[str, Sequence[float]]:
    """Before and after, for each ratio that the tolerance applies to."""
    if not change.before.metric.is_decision_rate:
        return {}
    ratios: dict[str, Sequence[float]] = {"favourable": [gap.ratio.value for gap in change.ends]}
    if data.plan.rules.judges_adverse_rate:
        ratios["adverse"] = [gap.complement_ratio for gap in change.ends]
    return ratios


def _ratio_course(data: Dataset, ends: Sequence[float]) -> str:
    return course(*(ratio(end, data.plan.rules.bounds(by_ratio=True)) for end in ends))


def _distance(value: float) -> float:
    return abs(math.log(value)) if value > 0 else math.inf if value == 0 else 0


def _farthest(named: tuple[str, Sequence[float]]) -> float:
    return _distance(named[1][-1])


def _ratios(data: Dataset, change: Change) -> str:
    ratios = _ratio_ends(data, change)
    said = (f"of {name} rates {_ratio_course(data, ends)}" for name, ends in ratios.items())
    both = " The tolerance applies to both." * (len(ratios) > 1)
    return f"The ratio {', and that '.join(said)}.{both} " * bool(ratios)


def _widening_ratio(data: Dataset, change: Change) -> str:
    """Giving fewer people a decision narrows its gap in points, even while its ratio grows."""
    wider = [
        f" But the ratio of {name} rates moves away from 1: it {_ratio_course(data, (was, now))}."
        for name, (was, now) in _ratio_ends(data, change).items()
        if _distance(now) > _distance(was) + 0.01 and change.size.value < 0
    ]
    return "".join(wider)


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


def _levelled_down(change: Change | None) -> str:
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
        name, ends = max(_ratio_ends(data, change).items(), key=_farthest, default=("", ()))
        also = f", while the {name} ratio {_ratio_course(data, ends)}" if name else ""
        return f"{_named(change.before)} (from {_from_to(change)}{also})"

    return in_words(first_few(map(named, changes), _MOST_NAMED))


def _narrowed_elsewhere(data: Dataset, found: Comparison) -> str:
    others = (c for c in found.changes if c.before.attribute != JOINER.join(data.plan.target))
    narrowed = [change for change in others if change.size.high < 0 and not change.is_reversed]
    listed = _listed(data, sorted(narrowed, key=lambda change: change.size.value))
    text = f"On other attributes, gaps that narrowed by more than chance, in points: {listed}."
    return text * bool(narrowed)


def _grown(data: Dataset, found: Comparison) -> str:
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
        f"grew by over {gap_size(tolerated)}, though that could be chance": doubtful,
    }
    return " ".join(
        f"Gaps that {kind}, in points: {_listed(data, changes)}."
        for kind, changes in kinds.items()
        if changes
    )


def _remaining(found: Comparison, system: System) -> str:
    """A list of gaps that narrowed could pass for a list of disparities that are mended."""
    before = {test for part in found.base.fairness.attributes for test in part.disparate_tests}
    left = (
        f"{_named(gap)} ({points(gap.difference.value)} points{', new' * (gap.test not in before)})"
        for gap in findings_in(system.fairness.attributes)
        if gap.state == State.DISPARITY
    )
    named = in_words(first_few(left, _MOST_NAMED))
    return f"By single attributes, the alternative shows a disparity in {named}." * bool(named)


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
    noise = ", which is within noise" * change.may_be_zero
    text = f" AUC changes by {write(change.value)} (95% interval {interval(change, write)}){noise}."
    return text * bool(change.defined and change.value)


def _not_compared(found: Comparison) -> str:
    """Silence about a disparity could pass for having mended it."""
    compared = {change.before.test for change in found.changes}
    left = [
        gap
        for gap in findings_in(found.base.fairness.attributes)
        if gap.state == State.DISPARITY and gap.test not in compared
    ]
    named = first_few(map(_named, left), _MOST_NAMED)
    groups = {(change.before.attribute, change.before.group) for change in found.changes}
    references = {(change.before.attribute, change.before.reference) for change in found.changes}
    is_moved = any((gap.attribute, gap.reference) in groups - references for gap in left)
    text = (
        f"{found.base.name} shows a disparity in {in_words(named)}. The test rows are too few"
        f"{', or have another reference,' * is_moved} to say whether the alternative changes that."
    )
    return text if left else ""
