"""A chosen alternative beside the system that it starts from, on the same test rows."""

from functools import partial

import numpy as np

from fairgui.audit.comparing import Change, Comparison, compare, gains_and_losses
from fairgui.audit.frontier import name_of
from fairgui.audit.results import System
from fairgui.core.errors import first_few, in_words
from fairgui.data.sides import POSITIVE
from fairgui.document.axes import row_axis, rows_height, zero_line
from fairgui.document.blocks import Badge, Block, Cell, Figure, Grid, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points
from fairgui.fairness.counts import JOINER
from fairgui.fairness.intervals import share
from fairgui.fairness.measures import GAP_RATES
from fairgui.fairness.results import Estimate, Gap, findings_in
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.mitigation.trial import Groups
from fairgui.views.alternatives import cautions_about, favoured
from fairgui.views.figures import (
    course,
    decimal,
    interval,
    people,
    percent,
    points,
    ratio,
    with_interval,
)
from fairgui.views.findings import group_name, marked, small_note
from fairgui.views.gap_charts import points_axis
from fairgui.views.phrases import outcome_phrases
from fairgui.views.subject import CannotApply, Dataset

_MOST_DRAWN, _MOST_NAMED = 12, 6


def alternative_choices(data: Dataset) -> dict[str, str]:
    results = data.results
    if not results.alternatives:
        refusals = [f"{name_of(data.plan, a)}: {why}" for a, why in results.refused.items()]
        waiting = "The chosen alternative has not been fitted yet."
        choose = "First click an alternative's point, or its Use button, on the Alternatives tab."
        advice = waiting if data.plan.mitigation.chosen else choose
        raise CannotApply(" ".join(refusals) or advice)
    return {system.key: system.name for system in reversed(results.alternatives)}


def before_and_after(data: Dataset, key: str) -> View:
    system = data.results.system(key)
    assert system is not None
    found = compare(data.results, system)
    headline = _headline(data, found)
    notices = [_levelled_down(headline), _grown(found), _not_compared(found)]
    notices += cautions_about(data.results, system)
    blocks: list[Block] = [
        *_opening(data, found, headline, system),
        *(Notice(text) for text in notices if text),
        *([_figure(data, found)] if headline else []),
        _people_grid(data, found, system),
    ]
    return View(
        system.name,
        blocks,
        [_changes_grid(found)],
        [
            "Both systems decided about the same people, so the intervals are paired: they leave "
            "out the noise that the two share. They are not adjusted for their number.",
            "Where groups' base rates differ, no system can even out every rate at once. Narrowing "
            "one gap usually widens another.",
            "A narrower gap does not make an alternative lawful, or right for your setting.",
        ],
    )


def _on_target(data: Dataset, found: Comparison) -> list[Change]:
    return [
        each for each in found.changes if each.before.attribute == JOINER.join(data.plan.target)
    ]


def _aimed_at(data: Dataset, found: Comparison) -> list[Change]:
    wanted = data.plan.mitigation.gap
    rates = GAP_RATES if wanted == "any" else (wanted,)
    return [each for each in _on_target(data, found) if each.before.metric.key in rates]


def _headline(data: Dataset, found: Comparison) -> Change | None:
    """The base's leading disparity, which the reader has met in its findings, or the widest gap."""
    aimed_at = {change.before.test: change for change in _aimed_at(data, found)}
    for gap in findings_in(list(found.base.fairness.breakdowns.values())):
        if gap.state == State.DISPARITY and gap.test in aimed_at:
            return aimed_at[gap.test]
    return max(aimed_at.values(), key=lambda c: abs(c.before.difference.value), default=None)


def _named(gap: Gap) -> str:
    return f"{gap.metric.name.lower()} of “{gap.group}” against “{gap.reference}”"


def _from_to(change: Change) -> str:
    return " to ".join(points(gap.difference.value) for gap in change.ends)


def _signed(value: float) -> str:
    return points(value, (0,))


def _opening(
    data: Dataset, found: Comparison, headline: Change | None, system: System
) -> list[Block]:
    def judged(change: Estimate) -> str:
        noise = ", which is within noise" * change.may_be_zero
        return f"{_signed(change.value)} (95% interval {interval(change, _signed)}){noise}"

    accuracy = (
        f"Accuracy goes from {percent(found.before.overall['accuracy'].value)} to "
        f"{percent(found.after.overall['accuracy'].value)}, a change of {judged(found.accuracy)}. "
        f"{favoured(found.before, found.after)} {_who_gains(data, found, system)}"
    )
    if not headline:
        too_few = f"No two groups have {SMALL_GROUP} test rows behind that rate."
        return [Lead(too_few), Paragraph(accuracy)]
    now = max(_aimed_at(data, found), key=lambda each: abs(each.after.difference.value))
    if abs(now.after.difference.value) > abs(headline.after.difference.value):
        widest = f"{points(now.after.difference.value)}, in {_named(now.before)}"
        accuracy = f"Of the gaps aimed at, the widest is now {widest}. {accuracy}"
    if (fewest := min(headline.before.table[1::2])) < SMALL_GROUP:
        accuracy = f"One of its rates rests on only {people(fewest)}. {accuracy}"
    noise = ", a change that is within noise" * headline.size.may_be_zero
    part = system.fairness.breakdowns.get(headline.before.attribute)
    is_disparity = part is not None and headline.before.test in part.disparate_tests
    return [
        Lead(
            f"The gap in {_named(headline.before)} goes from {_from_to(headline)} points{noise}."
            f"{' The alternative shows a disparity there.' * is_disparity}"
        ),
        Paragraph(
            f"That compares {found.base.name} with this alternative, on {len(found.rows):,} test "
            f"rows. {_ratios(data, headline)}The gap's size changes by {judged(headline.size)}. "
            f"{accuracy}"
        ),
    ]


def _ratios(data: Dataset, change: Change) -> str:
    """A gap can narrow in points while a ratio, which the tolerance is about, grows."""
    if not change.before.metric.is_decision_rate:
        return ""
    rules = data.plan.rules
    k, n, k0, n0 = np.array([gap.table for gap in change.ends], dtype=float).T
    ratios = {"favourable": share(k * n0, k0 * n)}
    if rules.judges_adverse_rate:
        ratios["adverse"] = share((n - k) * n0, (n0 - k0) * n)
    write = partial(ratio, bounds=rules.bounds(by_ratio=True))
    said = (f"of {name} rates {course(*map(write, ends))}" for name, ends in ratios.items())
    return f"The ratio {', and that '.join(said)}. "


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


def _grown(found: Comparison) -> str:
    grown = sorted((c for c in found.changes if c.size.low > 0), key=lambda c: -c.size.value)
    named = first_few((f"{_named(c.before)} (from {_from_to(c)})" for c in grown), _MOST_NAMED)
    return f"Gaps that grew by more than chance, in points: {in_words(named)}." if grown else ""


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


def _figure(data: Dataset, found: Comparison) -> Figure:
    changes = _on_target(data, found)
    widest = sorted(
        changes, key=lambda c: -max(abs(c.before.difference.value), abs(c.after.difference.value))
    )
    changes = [change for change in changes if change in widest[:_MOST_DRAWN]]
    y = row_axis([f"{c.before.metric.name}\n{c.before.group}" for c in changes])
    ends = [[c.before.difference.value, c.after.difference.value] for c in changes]
    marks: list[Mark] = [zero_line(y)]
    for row, (before, after) in enumerate(ends):
        marks += [
            Line([before, after], [-row, -row], "muted", 0.8),
            Points([before], [-row], "not_assessable", 3, "ring", f"Before: {points(before)}"),
            Points([after], [-row], "series0", 3, "circle", f"After: {points(after)}"),
        ]
    title = f"Gap from the {group_name(changes[0].before.reference)}, in points"
    x = points_axis([0, *(end for pair in ends for end in pair)], title)
    legend = [Key("Before", "not_assessable", "ring"), Key("After", "series0", "circle")]
    return Figure(
        "Gaps before and after", [Chart(x, y, marks, striped=True)], rows_height(y), legend
    )


def _people_grid(data: Dataset, found: Comparison, system: System) -> Grid:
    groups = Groups.named(data.results.groupings, data.plan.target)
    of_row, rows = groups.of(found.rows), []
    for at in sorted(set(of_row.tolist())):
        own = found.rows[of_row == at]
        gain, lose = gains_and_losses(
            data.plan, found.base.sides.of_row[own], system.sides.of_row[own]
        )
        counts = (f"{count:,}" for count in (len(own), gain, lose))
        rows.append(
            [marked(groups.labels[at], len(own)), *counts, decimal(gain - lose, 0, signed=True)]
        )
    note = (
        "To gain is to go from the adverse decision to the favourable one. Of "
        f"{len(found.rows):,} test rows."
    )
    return Grid(
        "Who gains and who loses",
        ["Group", "People", "Gain", "Lose", "Net"],
        rows,
        small_note(rows, note),
    )


def _changes_grid(found: Comparison) -> Grid:
    def verdict(size: Estimate) -> Cell:
        if size.may_be_zero:
            return "Wider, within noise" if size.value > 0 else "Within noise"
        return (
            Badge("Wider", "disparity") if size.value > 0 else Badge("Narrower", "within_tolerance")
        )

    rows = [
        [
            f"{c.before.attribute}\n{marked(c.before.group, min(c.before.table[1::2]))} against "
            f"{c.before.reference}",
            c.before.metric.name,
            points(c.before.difference.value),
            points(c.after.difference.value),
            with_interval(c.size, _signed),
            verdict(c.size),
        ]
        for c in found.changes
    ]
    header = ["Groups", "Rate", "Before", "After", "Change in size", ""]
    note = (
        f"In points, with paired 95% intervals, where {SMALL_GROUP} people or more are behind "
        f"each rate, or {found.base.name} shows a disparity."
    )
    return Grid("Every gap before and after", header, rows, small_note(rows, note), word_columns=2)
