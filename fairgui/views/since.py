"""This audit's gaps beside an earlier audit's."""

from collections.abc import Iterator

from fairgui.audit.repeating import Movement, movements
from fairgui.document.axes import row_axis, rows_height, zero_line
from fairgui.document.blocks import Badge, Block, Cell, Figure, Finding, Grid, Lead, Notice, View
from fairgui.document.charts import Chart, Key, Mark
from fairgui.views import figures, findings
from fairgui.views.findings import group_name
from fairgui.views.gap_charts import dot_with_interval, points_axis
from fairgui.views.subject import CannotApply, Subject

_IN_THE_CHART = 10


def _movements(subject: Subject) -> list[Movement]:
    plan, earlier = subject.plan, subject.plan.earlier
    if earlier is None:
        raise CannotApply("Open the earlier project, and choose File > Repeat on a new file.")
    if earlier.sha256 == subject.table.sha256:
        raise CannotApply("The earlier audit was of this very file.")
    if earlier.positive_is != plan.positive_is:
        raise CannotApply("A positive decision meant the opposite in the earlier audit.")
    found, alpha = movements(subject.results, subject.system), subject.rules.alpha
    return sorted(
        found,
        key=lambda m: (not m.p_adjusted < alpha, -abs(m.change.value) * m.now.rate.denominator),
    )


def since(subject: Subject) -> View:
    plan, earlier = subject.plan, subject.plan.earlier
    if not (found := _movements(subject)):
        raise CannotApply("The earlier audit has no gap of this system between the same groups.")
    assert earlier is not None
    changed = [each for each in found if each.p_adjusted < subject.rules.alpha]
    blocks: list[Block] = [
        Lead(
            f"Of {figures.counted(len(found), 'gap')} that “{earlier.file}” has too, "
            f"{len(changed) or 'none'} changed by more than chance."
        )
    ]
    if (earlier.decision, earlier.score, earlier.outcome) != (
        plan.decision,
        plan.score,
        plan.outcome,
    ):
        blocks.append(Notice("The decisions, cut-off or outcomes were defined differently then."))
    blocks += [*(_finding(each) for each in changed[:5]), _figure(found), _grid(subject, found)]
    return View(
        "Since the earlier audit",
        blocks,
        how_to_read=[
            "Both gaps are differences in percentage points, against today's reference group.",
            "The test takes the two files to hold different cases. If the new file includes the "
            "old one's rows, it understates the change.",
        ],
    )


def since_findings(subject: Subject) -> Iterator[Finding]:
    try:
        found = _movements(subject)
    except CannotApply:
        return
    yield from (_finding(each) for each in found if each.p_adjusted < subject.rules.alpha)


def _finding(moved: Movement) -> Finding:
    gap, change = moved.now, moved.change
    text = (
        f"The gap between the {group_name(gap.group)} and the {group_name(gap.reference)} went "
        f"from {figures.points(moved.then.value)} to {figures.points(gap.difference.value)} "
        "points, "
        f"a change of {figures.points(change.value)} (95% interval "
        f"{figures.interval(change, figures.points)})."
    )
    return Finding(Badge("Changed", "accent"), f"{gap.metric.name} by {gap.attribute}", text)


def _figure(found: list[Movement]) -> Figure:
    shown = found[:_IN_THE_CHART]
    y = row_axis([f"{each.now.group}\n{each.now.metric.name.lower()}" for each in shown])
    x = points_axis([0, *(f for m in shown for f in (*m.then.figures, *m.now.difference.figures))])
    marks: list[Mark] = [zero_line(y)]
    for row, each in enumerate(shown):
        marks += dot_with_interval(each.then, x, 0.18 - row, float, "not_assessable", "ring")
        marks += dot_with_interval(each.now.difference, x, -0.18 - row, float, "series0")
    legend = [Key("Earlier", "not_assessable", "ring"), Key("Now", "series0", "circle")]
    chart = Chart(x, y, marks, striped=True)
    return Figure(
        "The largest changes", [chart], rows_height(y), legend, "Lines are 95% intervals."
    )


def _grid(subject: Subject, found: list[Movement]) -> Grid:
    def cell(table: tuple[int, ...], value: float) -> str:
        k, n, k0, n0 = table
        return f"{figures.points(value)}\n{k:,} of {n:,}\nagainst {k0:,} of {n0:,}"

    rows: list[list[Cell]] = [
        [
            findings.compared(each.now),
            f"{each.now.metric.name}\nby {each.now.attribute}",
            cell(each.table, each.then.value),
            cell(each.now.table, each.now.difference.value),
            figures.with_interval(each.change, figures.points),
            figures.p_value(each.p_adjusted, subject.rules.alpha),
        ]
        for each in found
    ]
    header = ["Group", "Rate", "Earlier gap", "Gap now", "Change", "Adjusted p"]
    note = findings.small_note(rows, "In points. p is adjusted by Holm's method.")
    return Grid("Every gap, then and now", header, rows, note, word_columns=2)
