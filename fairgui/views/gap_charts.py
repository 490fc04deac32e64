"""Charts of rates and gaps by group."""

import heapq
import math
from collections.abc import Callable, Sequence

from fairgui.document.axes import (
    number_axis,
    percent_axis,
    plain,
    ratio_axis,
    row_axis,
    rows_height,
    zero_line,
)
from fairgui.document.blocks import Figure
from fairgui.document.charts import Axis, Chart, Key, Line, Mark, Points, Rect, Shape, Text
from fairgui.document.palette import Colour
from fairgui.fairness.results import Breakdown, Estimate, Gap
from fairgui.fairness.rules import Rules, State
from fairgui.views.figures import UNDEFINED, fraction, interval, percent
from fairgui.views.findings import STATE_NAMES, marked, size_of, small_note
from fairgui.views.subject import Subject

MOST_ROWS = 20

_SHAPES: dict[State, Shape] = {
    State.DISPARITY: "diamond",
    State.INCONCLUSIVE: "ring",
    State.WITHIN_TOLERANCE: "circle",
}


def largest(sizes: Sequence[int] | Sequence[tuple[int, ...]], most: int = MOST_ROWS) -> list[int]:
    """The positions of the largest few, in their original order."""
    return sorted(heapq.nlargest(most, range(len(sizes)), key=lambda position: sizes[position]))


def _charted(breakdown: Breakdown) -> list[int]:
    """The reference, the groups with a disparity, and then the largest."""
    counts = breakdown.counts
    disparate = {gap.group for gap in breakdown.findings if gap.state == State.DISPARITY}
    return largest(
        [
            (group == breakdown.reference, group in disparate, size)
            for group, size in zip(counts.groups, counts.sizes.tolist(), strict=True)
        ]
    )


def rates_figure(subject: Subject, breakdown: Breakdown, keys: Sequence[str]) -> Figure:
    groups, sizes = breakdown.counts.groups, breakdown.counts.sizes.tolist()
    shown = _charted(breakdown)
    labels = [marked(groups[group], sizes[group]) for group in shown]
    y = row_axis(labels)
    charts = []
    for key in keys:
        marks: list[Mark] = []
        for row, group in enumerate(shown):
            rate = breakdown.rates[key][group]
            if not rate.defined:
                marks.append(Text(0.02, -row, UNDEFINED, "muted", "left"))
                continue
            tip = (
                f"{groups[group]}: {percent(rate.value)} ({fraction(rate)})\n"
                f"95% interval {interval(rate, percent)}"
            )
            colour = "not_assessable" if groups[group] == breakdown.reference else "series4"
            marks += [
                Rect(0, rate.value, -row - 0.32, -row + 0.32, colour, tip),
                Line([rate.low, rate.high], [-row, -row], "ink"),
                Text(
                    rate.high + 0.025,
                    -row,
                    marked(percent(rate.value), rate.denominator),
                    align="left",
                ),
            ]
        scale = percent_axis(most_ticks=3 if len(keys) > 2 else 5)
        # The room past the longest interval holds its label.
        reach = max([0.75, *(breakdown.rates[key][group].high for group in shown)]) + 0.3
        x = Axis(0, reach, scale.ticks, grid=True)
        charts.append(Chart(x, y, marks, subject.metrics[key].name))
    legend = [Key("Reference group", "not_assessable"), Key("Other groups", "series4")]
    texts = [mark.text for chart in charts for mark in chart.marks if isinstance(mark, Text)]
    note = _note(labels, len(groups), texts)
    return Figure(f"Rates by {breakdown.name}", charts, rows_height(y), legend, note)


def gaps_figure(subject: Subject, breakdown: Breakdown, keys: Sequence[str], title: str) -> Figure:
    """Dots with intervals over the shaded tolerance, one row for each group."""
    size = dict(zip(breakdown.counts.groups, breakdown.counts.sizes.tolist(), strict=True))
    by_metric = [
        [gap for gap in breakdown.gaps_in(key) if gap.reference == breakdown.reference]
        for key in keys
    ]
    charted = {breakdown.counts.groups[group] for group in _charted(breakdown)}
    shown = [row for row, gap in enumerate(by_metric[0]) if gap.group in charted]
    labels = [marked(gap.group, size[gap.group]) for gap in (by_metric[0][row] for row in shown)]
    y = row_axis(labels)
    charts = [_gap_chart([gaps[row] for row in shown], y, subject.rules) for gaps in by_metric]
    legend = [Key(STATE_NAMES[state], state.value, shape) for state, shape in _SHAPES.items()]
    note = _note(labels, len(by_metric[0]))
    if {"favourable_rate", "adverse_rate"} <= set(keys):
        note += " Each dot has its own state. The counts take the graver of the two decision rates."
    return Figure(title, charts, rows_height(y), [*legend, Key("Tolerance", "band")], note)


def _gap_chart(gaps: Sequence[Gap], y: Axis, rules: Rules) -> Chart:
    by_ratio = gaps[0].metric.is_decision_rate
    bounds = rules.bounds(by_ratio=by_ratio)
    reach = [*bounds, *(end for gap in gaps for end in (gap.judged.low, gap.judged.high))]
    x = ratio_axis(reach, "Ratio to the reference") if by_ratio else points_axis(reach)
    place = log_place if by_ratio else float
    parity = place(1 if by_ratio else 0)
    low, high = (min(max(place(bound), x.low), x.high) for bound in bounds)
    marks: list[Mark] = [
        Rect(low, high, y.low, y.high, "band"),
        zero_line(y, parity),
    ]
    for row, gap in enumerate(gaps):
        if not gap.judged.defined:
            marks.append(Text(x.low + (x.high - x.low) / 60, -row, UNDEFINED, "muted", "left"))
            continue
        tip = f"{gap.group}: {size_of(gap, rules)}\n{STATE_NAMES[gap.state]}"
        marks += dot_with_interval(
            gap.judged, x, -row, place, gap.state.value, _SHAPES[gap.state], tip
        )
    return Chart(x, y, marks, gaps[0].metric.name)


def points_axis(differences: Sequence[float], title: str = "Difference, in points") -> Axis:
    return number_axis(differences, title, lambda value: plain(100 * value))


def log_place(ratio: float) -> float:
    return math.log2(ratio) if ratio > 0 else -math.inf


def dot_with_interval(
    estimate: Estimate,
    x: Axis,
    y: float,
    place: Callable[[float], float],
    colour: Colour,
    shape: Shape = "circle",
    tip: str = "",
) -> list[Mark]:
    """What lies off the scale ends in an arrowhead, so that it cannot be read as ending there."""
    if not estimate.defined:
        return []
    inset = 0.025 * (x.high - x.low)
    ends = [place(value) for value in (estimate.low, estimate.value, estimate.high)]
    low, value, high = (min(max(end, x.low + inset), x.high - inset) for end in ends)
    marks: list[Mark] = [] if math.isnan(low) else [Line([low, high], [y, y], colour, 1.4)]
    if ends[0] < x.low + inset:
        marks.append(Points([low], [y], colour, 2.6, "left", tip))
    if ends[2] > x.high - inset:
        marks.append(Points([high], [y], colour, 2.6, "right", tip))
    if value == ends[1]:
        marks.append(Points([value], [y], colour, 3, shape, tip))
    return marks


def _note(labels: Sequence[str], total: int, texts: Sequence[str] = ()) -> str:
    note = small_note([labels, texts], "Lines are 95% intervals.")
    if total > len(labels):
        note += (
            f" The chart shows {len(labels)} of {total:,} groups: those with a disparity, then the "
            "largest. Tables show all."
        )
    return note
