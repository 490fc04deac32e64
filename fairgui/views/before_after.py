"""A chosen alternative beside the system that it starts from, on the same test rows."""

from fairgui.audit.comparing import Change, Comparison, compare, gains_and_losses
from fairgui.audit.frontier import name_of
from fairgui.audit.results import System
from fairgui.document.axes import row_axis, rows_height, zero_line
from fairgui.document.blocks import Badge, Block, Cell, Figure, Grid, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.mitigation.trial import Groups
from fairgui.views.change_in_words import aimed_at, in_sentences, on_target
from fairgui.views.change_phrases import signed
from fairgui.views.figures import (
    decimal,
    points,
    with_interval,
)
from fairgui.views.findings import group_name, marked, small_note
from fairgui.views.gap_charts import points_axis
from fairgui.views.subject import CannotApply, Dataset

_MOST_DRAWN = 12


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
    blocks: list[Block] = [
        *in_sentences(data, found, system),
        *([_figure(data, found)] if aimed_at(data, found) else []),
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


def _figure(data: Dataset, found: Comparison) -> Figure:
    changes = on_target(data, found)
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
    def verdict(change: Change) -> Cell:
        size = change.size
        if change.is_reversed:
            return Badge("Reversed", "disparity")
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
            with_interval(c.size, signed),
            verdict(c),
        ]
        for c in found.changes
    ]
    header = ["Groups", "Rate", "Before", "After", "Change in size", ""]
    note = (
        f"In points, with paired 95% intervals, where {SMALL_GROUP} people or more are behind "
        f"each rate, or {found.base.name} shows a disparity."
    )
    return Grid("Every gap before and after", header, rows, small_note(rows, note), word_columns=2)
