"""Rates and gaps period by period."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from fairgui.core.arrays import Ints
from fairgui.document.axes import percent_axis
from fairgui.document.blocks import Badge, Block, Cell, Figure, Finding, Grid, Lead, Paragraph, View
from fairgui.document.charts import Axis, Chart, Line, Mark
from fairgui.fairness.intervals import differences, rates
from fairgui.fairness.measures import MAIN_RATES
from fairgui.fairness.results import Estimate
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.probes.trends import MONTHS_IN, Timeline, Trend, rate_trend_p
from fairgui.views import figures
from fairgui.views.findings import group_name
from fairgui.views.gap_charts import points_axis
from fairgui.views.series import GroupLines
from fairgui.views.subject import CannotApply, Subject

_FEWEST_DRAWN = 10


def rate_choices(subject: Subject) -> dict[str, str]:
    if not subject.plan.probes.date:
        raise CannotApply(
            "Was that only last year? Choose the column that holds each decision's date."
        )
    overall = subject.system.fairness.overall
    return {k: subject.metrics[k].name for k in MAIN_RATES if k in overall and overall[k].defined}


def over_time(subject: Subject, attribute: str, rate: str) -> View:
    probing, name = subject.probing, subject.metrics[rate].name
    times, lines = probing.timeline(), GroupLines(subject.system.fairness.breakdowns[attribute])
    trends = [trend for trend in probing.trends(rate) if trend.attribute == attribute]
    if not (tested := [trend for trend in trends if trend.slope.defined]):
        raise CannotApply(
            f"No two groups have this rate in more than one {times.period}. Choose a shorter "
            "period, or another column."
        )
    leading = min(tested, key=lambda t: (not _is_news(subject, t), -t.tables[1].sum()))
    counts = {lines.names.index(trend.group): trend.tables[:2] for trend in trends}
    counts[lines.names.index(leading.reference)] = leading.tables[2:]
    blocks: list[Block] = [Lead(_sentence(subject, rate, leading))]
    if undated := probing.undated():
        blocks.append(
            Paragraph(f"Left out here for lack of a plausible date: {figures.people(undated)}.")
        )
    blocks += [*_figures(name, times, lines, counts), _tests_grid(subject, name, trends)]
    return View(
        f"{name} by {attribute} over time",
        blocks,
        [_periods_grid(name, times, lines, counts)],
        [
            "The trend is a straight line through each period's gap, with more weight on larger "
            "periods. It can miss a gap that comes and goes, so look at the chart too.",
            "Gaps here are differences in percentage points, for every rate.",
            "Recent outcomes may be incomplete, or known only for those who failed early. That "
            "distorts error rates in the last periods.",
        ],
    )


def trend_findings(subject: Subject) -> Iterator[Finding]:
    for trend in subject.probing.trends("favourable_rate"):
        if _is_news(subject, trend):
            title = f"Favourable rate by {trend.attribute}"
            text = _sentence(subject, "favourable_rate", trend)
            yield Finding(Badge("Over time", "accent"), title, text)


def _is_news(subject: Subject, trend: Trend) -> bool:
    """Significant, and over the whole time it moves by more than the tolerance in points."""
    if not trend.p_adjusted < subject.rules.alpha:
        return False
    years = (trend.shared[-1] - trend.shared[0]) * MONTHS_IN[subject.probing.timeline().period] / 12
    return bool(abs(trend.slope.value) * years > subject.rules.largest_difference)


def _sentence(subject: Subject, rate: str, trend: Trend) -> str:
    times, slope = subject.probing.timeline(), trend.slope
    gap = (
        f"{subject.metrics[rate].name.lower()} of the {group_name(trend.group)}, less that of the "
        f"{group_name(trend.reference)},"
    )
    size = (
        f"{figures.points(slope.value)} points a year (95% interval "
        f"{figures.interval(slope, figures.points)})"
    )
    if trend.p_adjusted < subject.rules.alpha:
        text = f"The {gap} is {'rising' if slope.value > 0 else 'falling'}: {size}."
    else:
        text = (
            f"The {gap} shows no trend that is significant after allowing for the number of "
            f"tests: {size}."
        )
    solid = [at for at in trend.shared if trend.tables[1::2, at].min() >= SMALL_GROUP]
    if len(solid) > 1:
        ends = [solid[0], solid[-1]]
        first, last = differences(*trend.tables[:, ends])
        opening = (
            "It"
            if ends == [trend.shared[0], trend.shared[-1]]
            else f"Counting only {times.period}s with {SMALL_GROUP} people in each group, it"
        )
        text += (
            f" {opening} was {figures.points(first.value)} in {times.label(ends[0])}, and "
            f"{figures.points(last.value)} in {times.label(ends[1])} (95% interval "
            f"{figures.interval(last, figures.points)})."
        )
    return text


def _gaps(lines: GroupLines, counts: dict[int, Ints], group: int) -> list[Estimate]:
    assert lines.reference is not None
    (k, n), (k0, n0) = counts[group], counts[lines.reference]
    return differences(k, n, k0, n0)


def _figures(
    name: str, times: Timeline, lines: GroupLines, counts: dict[int, Ints]
) -> list[Figure]:
    places = range(times.length)
    ticks = [(float(at), times.label(at)) for at in places[:: (times.length - 1) // 8 + 1]]
    x = Axis(-0.5, times.length - 0.5, ticks)
    # Leaving a tiny period out keeps its interval from setting the scale.
    solid = {group: each * (each[1] >= _FEWEST_DRAWN) for group, each in counts.items()}
    note = f"Lines are 95% intervals. A rate needs {_FEWEST_DRAWN} people to be drawn.{lines.note}"

    def figure(title: str, series: Mapping[int, Sequence[Estimate]], *, is_gap: bool) -> Figure:
        ends = [0, *(end for each in series.values() for e in each for end in (e.low, e.high))]
        y = points_axis(ends, "Points") if is_gap else percent_axis(ends)
        marks: list[Mark] = [Line([x.low, x.high], [0, 0], "muted", 0.7)] * is_gap
        for group, estimates in series.items():
            marks += lines.with_intervals(group, places, estimates, 1)
        return Figure(title, [Chart(x, y, marks)], 105, lines.legend(list(series)), note)

    against = group_name(lines.names[lines.reference or 0])
    charts = (
        (name, {group: rates(*solid[group]) for group in lines.shown}, False),
        (f"Gap against the {against}", {g: _gaps(lines, solid, g) for g in lines.compared}, True),
    )
    return [
        figure(title, drawn, is_gap=is_gap)
        for title, series, is_gap in charts
        if (drawn := {g: each for g, each in series.items() if any(e.defined for e in each)})
    ]


def _tests_grid(subject: Subject, name: str, trends: Sequence[Trend]) -> Grid:
    p = partial(figures.p_value, alpha=subject.rules.alpha)
    rows: list[list[Cell]] = [
        [
            f"{trend.group}\nagainst {trend.reference}",
            figures.with_interval(trend.slope, figures.points),
            p(trend.p_adjusted),
            p(rate_trend_p(*trend.tables[:2])),
            p(rate_trend_p(*trend.tables[2:])),
        ]
        for trend in trends
    ]
    header = ["Group", "Change in the gap", "Adjusted p", "Its own rate: p", "Reference's rate: p"]
    note = "The change is in points a year. The last two columns test each rate alone for a trend."
    return Grid(f"Trends in the {name.lower()}", header, rows, note)


def _periods_grid(name: str, times: Timeline, lines: GroupLines, counts: dict[int, Ints]) -> Grid:
    def cells(group: int) -> Iterator[str]:
        for rate, gap in zip(rates(*counts[group]), _gaps(lines, counts, group), strict=True):
            yield figures.rate_and_gap(rate, gap, is_reference=group == lines.reference)

    rows = [
        [times.label(at), *row]
        for at, row in enumerate(zip(*map(cells, lines.shown), strict=True))
        if any(each[1, at] for each in counts.values())
    ]
    note = f"Under each rate: its gap in points with a 95% interval, and its counts.{lines.note}"
    header = [times.period.title(), *(lines.names[group] for group in lines.shown)]
    return Grid(f"{name} by {times.period}", header, rows, note)
