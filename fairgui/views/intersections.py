"""Combinations of protected attributes, as a heat map with the figures in its cells."""

from dataclasses import replace

import numpy as np

from fairgui.core.arrays import Ints
from fairgui.document.axes import column_axis, row_axis, rows_height
from fairgui.document.blocks import Figure, Lead, View
from fairgui.document.charts import Chart, Mark, Rect, Text
from fairgui.document.palette import BLUES, blend, ink_on
from fairgui.fairness.counts import JOINER
from fairgui.fairness.results import Breakdown, worst_first
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views import findings
from fairgui.views.cautions import gaps_between_others
from fairgui.views.figures import UNDEFINED, fraction, interval, percent
from fairgui.views.gap_charts import largest
from fairgui.views.groups import meanings, rates_grid
from fairgui.views.subject import CannotApply, Subject

_MOST_ROWS, _MOST_COLUMNS = 16, 6


def intersection_choices(subject: Subject) -> dict[str, str]:
    if not subject.system.fairness.intersections:
        raise CannotApply(
            "Intersections need two or more protected attributes. Add another with Change set-up."
        )
    return {part.name: part.name for part in subject.system.fairness.intersections}


def metric_choices(subject: Subject) -> dict[str, str]:
    """The rate with the gravest finding comes first, as it does in the report."""
    fairness = subject.system.fairness
    gravest = fairness.intersections[0].findings[0].metric.key
    keys = sorted(fairness.overall, key=lambda key: key != gravest)
    return {key: subject.metrics[key].name for key in keys if fairness.overall[key].defined}


def intersections(subject: Subject, name: str, metric: str) -> View:
    breakdown = subject.system.fairness.breakdowns[name]
    gaps = breakdown.gaps_in(metric)
    rate_name = subject.metrics[metric].name
    if gaps:
        lead = findings.headline(subject, worst_first(gaps), f" of the {rate_name.lower()}")
        table = findings.findings_grid(subject, f"{rate_name} by {name}", gaps)
    else:
        lead = f"{rate_name} is described here, but gaps in it are not tested."
        table = rates_grid(subject, breakdown, [metric], f"{rate_name} by {name}")
    return View(
        f"Intersection: {name}",
        [Lead(lead), *gaps_between_others(subject, name), heat_map(subject, breakdown, metric)],
        [table],
        [
            *meanings(subject, [metric]),
            "A gap can hide in a combination of groups even when each attribute looks even alone.",
            f"The reference is the combination of at least {SMALL_GROUP} people with the highest "
            "favourable rate."
            if subject.rules.highest_rate_is_reference
            else "The reference combines each attribute's reference. Where that has fewer than "
            f"{SMALL_GROUP} people, the largest combination is used.",
            "Combinations are smaller than single groups, so more of their gaps are inconclusive.",
        ],
    )


def heat_map(subject: Subject, breakdown: Breakdown, metric: str) -> Figure:
    counts, rates = breakdown.counts, breakdown.rates[metric]
    groups = counts.groups
    across, cells = _arranged(breakdown)
    disparities = {
        gap.group
        for gap in breakdown.gaps_in(metric)
        if gap.state == State.DISPARITY and gap.reference == breakdown.reference
    }
    is_wanted = np.isin(groups, [*disparities, breakdown.reference or ""])
    weights = (counts.sizes + is_wanted * counts.sizes.sum())[cells]
    rows = largest(weights.sum(axis=1).tolist(), _MOST_ROWS)
    columns = largest(weights.sum(axis=0).tolist(), _MOST_COLUMNS)
    # A fixed span of at least 30 points keeps a trivial gap from looking dramatic.
    solid = [rate.value for rate in rates if rate.denominator >= SMALL_GROUP] or [0.5]
    middle, span = (min(solid) + max(solid)) / 2, max(max(solid) - min(solid), 0.3)

    marks: list[Mark] = []
    for y, row in enumerate(rows):
        for x, column in enumerate(columns):
            cell = cells[row, column]
            rate, box = rates[cell], Rect(x - 0.49, x + 0.49, -y - 0.47, -y + 0.47, "panel")
            if not rate.defined:
                marks += [box, Text(x, -y, UNDEFINED if counts.sizes[cell] else "nobody", "muted")]
                continue
            colour = blend(BLUES, min(max(0.5 + (rate.value - middle) / span, 0), 1))
            flag = " ◆" if groups[cell] in disparities else ""
            # A handful of people would often make the darkest cell, and draw the eye.
            if rate.denominator < SMALL_GROUP and not flag:
                colour = "panel"
            flag += " (ref.)" if groups[cell] == breakdown.reference else ""
            text = (
                f"{findings.marked(percent(rate.value), rate.denominator)}{flag}\n{fraction(rate)}"
            )
            tip = f"{groups[cell]}: {percent(rate.value)}\n95% interval {interval(rate, percent)}"
            marks += [
                replace(box, colour=colour, tip=tip),
                Text(x, -y, text, "ink" if colour == "panel" else ink_on(colour)),
            ]

    def others(member: tuple[str, ...]) -> str:
        return JOINER.join(member[:across] + member[across + 1 :])

    y_axis = row_axis(
        [others(counts.members[cells[row, 0]]) for row in rows], others(counts.attributes)
    )
    x_labels = [counts.members[cells[0, column]][across] for column in columns]
    texts = [[mark.text for mark in marks if isinstance(mark, Text)]]
    note = findings.small_note(
        texts,
        "Darker is higher. ◆ A disparity against the reference (ref.).",
    )
    note += " Their cells are not shaded, unless they show a disparity." * (
        findings.SMALL_NOTE in note
    )
    if is_crowded(breakdown):
        note += " The chart shows groups with a disparity, then the largest. A table shows all."
    return Figure(
        f"{subject.metrics[metric].name} by {breakdown.name}",
        [Chart(column_axis(x_labels, counts.attributes[across]), y_axis, marks)],
        rows_height(y_axis, 27),
        note=note,
    )


def is_crowded(breakdown: Breakdown) -> bool:
    """Whether its map leaves groups out."""
    rows, columns = _arranged(breakdown)[1].shape
    return rows > _MOST_ROWS or columns > _MOST_COLUMNS


def _arranged(breakdown: Breakdown) -> tuple[int, Ints]:
    """The attribute that goes across, and each cell's position by row and column."""
    shape = [len(set(labels)) for labels in zip(*breakdown.counts.members, strict=True)]
    # The widest attribute that fits goes across, which keeps the chart short.
    fitting = [size for size in shape if size <= _MOST_COLUMNS]
    across = shape.index(max(fitting) if fitting else min(shape))
    positions = np.arange(len(breakdown.counts.members)).reshape(shape)
    return across, np.moveaxis(positions, across, -1).reshape(-1, shape[across])
