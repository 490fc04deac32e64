"""A chosen alternative beside the system that it starts from, on the same test rows."""

from fairgui.audit.comparing import Comparison, compare, simpler_remedies
from fairgui.audit.frontier import name_of
from fairgui.document.axes import row_axis, rows_height, zero_line
from fairgui.document.blocks import Block, Figure, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points
from fairgui.views.change_in_words import (
    headline_of,
    lead,
    on_target,
    qualifications,
    simpler_ways,
)
from fairgui.views.change_tables import (
    every_gap,
    gains_in_all,
    notable_gaps,
    who_gains,
)
from fairgui.views.figures import points
from fairgui.views.findings import group_name
from fairgui.views.gap_charts import points_axis
from fairgui.views.price import gap_and_price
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
    headline = headline_of(data, found)
    simpler = simpler_remedies(data.results, found, system)
    blocks: list[Block] = [
        Lead(lead(data, found, headline)),
        Paragraph(gains_in_all(data, found, system)),
        *map(Notice, qualifications(data, found, system, headline)),
        gap_and_price(data, found, system, headline, simpler),
        *map(Notice, simpler_ways(data, found, headline, simpler) if headline else ()),
        *notable_gaps(data, found),
        *([_figure(data, found)] if headline else []),
        who_gains(data, found, system),
    ]
    return View(
        system.name,
        blocks,
        [every_gap(data, found)],
        [
            "Quote this tab's figures. Those on the Alternatives tab are from validation rows, "
            "which served to choose the alternative, and so tend to flatter it.",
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
