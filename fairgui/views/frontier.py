"""Every alternative that was tried: accuracy or AUC against the gap."""

import math

from fairgui.audit.frontier import Frontier, Point, base_name, has_collapsed, key_of, name_of
from fairgui.audit.plan import Plan
from fairgui.document.axes import number_axis, percent_axis
from fairgui.document.blocks import Block, Figure, Grid, Lead, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points, Shape
from fairgui.document.palette import series
from fairgui.fairness.counts import JOINER
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.mitigation.catalogue import LEAVE_OUT, METHODS, UNCHANGED, method_of
from fairgui.views.alternatives import (
    aimed_gap_name,
    avoids_the_attribute,
    refusal_notices,
    rows_note,
    searched,
)
from fairgui.views.choosing import undominated
from fairgui.views.figures import counted, decimal, gap_size, percent
from fairgui.views.frontier_words import (
    best_for_each,
    card,
    ratio_cell,
    rival_of,
    search_lead,
    toggled,
    wider_ratio,
)
from fairgui.views.gap_charts import points_axis
from fairgui.views.subject import CannotApply, Dataset
from fairgui.views.theta import STRONG_PARITY

# Methods with like colours get unlike shapes.
_SHAPES: tuple[Shape, ...] = ("circle", "diamond", "left", "right", "diamond", "left", "right")
_KEYS = {
    UNCHANGED: Key("As it is", "ink", "square"),
    LEAVE_OUT: Key("Leaving out", "muted", "square"),
} | {
    method.key: Key(method.name, series(at), _SHAPES[at % len(_SHAPES)])
    for at, method in enumerate(METHODS)
}
_SUGGESTED = 3
_FAR = 0.02
_AVOIDING = "avoiding"


def measure_choices(_: Dataset) -> dict[str, str]:
    return {"accuracy": "Accuracy", "auc": "AUC"}


def point_choices(data: Dataset) -> dict[str, str]:
    tried = [p.alternative for p in data.results.frontier.points]
    named = {key_of(a): name_of(data.plan, a) for a in tried if a.method != UNCHANGED}
    avoiding = f"The best that are not told {JOINER.join(data.plan.target)}"
    return {"": "The best few", _AVOIDING: avoiding} | named


def frontier(data: Dataset, measure: str, looked_at: str) -> View:
    plan, found = data.plan, searched(data.results)
    refusals = refusal_notices(found.refusals)
    shown = [point for point in found.distinct if not math.isnan(point.aimed_gap(plan))]
    if not shown:
        too_few = f"No two groups have {SMALL_GROUP} validation rows behind that rate."
        raise CannotApply(" ".join(notice.text for notice in refusals) or too_few)
    affordable = found.affordable(plan)
    avoiding = [p for p in affordable if avoids_the_attribute(data.results, p.alternative)]
    suggested = [*_suggested(affordable), *avoiding[:1]]
    if any(point.alternative.base in plan.training.models for point in avoiding):
        suggested = [*_suggested(avoiding), *suggested]
    # The simplest remedy belongs beside those that it may be as good as.
    suggested[1:1] = [point for point in affordable if point.alternative.method == LEAVE_OUT]
    suggested[1:1] = filter(None, (rival_of(data, point) for point in suggested[:1]))
    if looked_at == _AVOIDING:
        suggested = _suggested(avoiding)
    elif looked_at:
        suggested = [point for point in found.points if key_of(point.alternative) == looked_at]
    # An answer to real decisions comes before one to a stand-in's.
    suggested.sort(key=lambda point: point.alternative.base in plan.training.models)
    # A card keeps its place when it is chosen, so that a second click cannot hit another.
    chosen = [point for point in found.points if point.alternative in plan.mitigation.chosen]
    described = dict.fromkeys((*(p for p in reversed(chosen) if p not in suggested), *suggested))
    cards = [card(data, point) for point in described]
    blocks: list[Block] = [
        Lead(search_lead(data, affordable, avoiding)),
        *([best_for_each(data, affordable, avoiding)] if len(found.starts) > 1 else []),
        # One comes before the chart, so that a small screen shows something to click.
        *cards[:1],
        _figure(plan, found, shown, measure),
        *cards[1:],
        *refusals,
    ]
    return View(
        "Alternatives",
        blocks,
        _grids(data, shown, affordable),
        [
            "Each point is one method at one setting. Up and to the left is better.",
            "“Look at” gives any alternative in the tables a card, with a Use button.",
            "Click a point or its Use button to make it a system. It is then fitted on all the "
            "training rows and judged on the test rows, under Before and after and in the "
            "Fairness step.",
            "A second choice is added to the first. If you remove one, the report says so, since "
            "you will have seen its test results.",
            "A strength or a fairness weight is how hard a method presses for even rates. “For "
            "parity” evens out decisions, and “for equal odds” evens out both kinds of error.",
            "The best of many points is partly lucky, so expect its gap to be a little "
            "wider there, and quote the figures under Before and after.",
            f"A gap is the largest from the reference, among groups with at least {SMALL_GROUP} "
            "people behind the rate.",
        ],
    )


def _suggested(affordable: list[Point]) -> list[Point]:
    """The best for each system, and then the best of other methods. Each lot is narrowest first."""
    by_base = {point.alternative.base: point for point in reversed(affordable)}
    by_method = {point.alternative.method: point for point in reversed(affordable)}
    best = (p for each in (by_base, by_method) for p in affordable if p in each.values())
    return list(dict.fromkeys(best))[: max(_SUGGESTED, len(by_base))]


def _figure(plan: Plan, found: Frontier, tried: list[Point], measure: str) -> Figure:
    def is_drawn(point: Point) -> bool:
        """Hopeless points would stretch the axis until the others could not be told apart."""
        start = found.start_of(point)
        is_close = point.accuracy >= start.accuracy - plan.mitigation.give_up - _FAR
        is_wanted = point is start or point.alternative in plan.mitigation.chosen
        return is_wanted or (is_close and not has_collapsed(point.fairness))

    shown = list(filter(is_drawn, tried)) or tried
    places = [(p.auc if measure == "auc" else p.accuracy, p.aimed_gap(plan)) for p in shown]
    heights, gaps = zip(*places, strict=True)
    # From 0, gaps that are all wide would pile up in one corner.
    is_from_zero = min(gaps) < max(gaps) / 2
    x = points_axis([*[0] * is_from_zero, *gaps], f"The {aimed_gap_name(plan)}, in points")
    span = [min(heights) - 0.005, max(heights) + 0.005]
    y = number_axis(span, "AUC") if measure == "auc" else percent_axis(span, "Accuracy")
    best = sorted(
        place for place, is_best in zip(places, undominated(places), strict=True) if is_best
    )
    marks: list[Mark] = [
        Line([at[1] for at in best], [at[0] for at in best], "muted", 0.8, dashed=True)
    ]
    # The unchanged systems come first, and are drawn last so that nothing hides them.
    for point, (height, gap) in reversed(list(zip(shown, places, strict=True))):
        alternative, key = point.alternative, _KEYS[point.alternative.method]
        if alternative in plan.mitigation.chosen:
            marks.append(Points([gap], [height], "ink", 6.5, "ring"))
        click = None if alternative.method == UNCHANGED else toggled(plan, alternative)
        marks.append(
            Points(
                [gap],
                [height],
                key.colour,
                3 if click else 3.8,
                key.shape,
                name_of(plan, alternative),
                click,
            )
        )
    legend = [
        key for method, key in _KEYS.items() if any(p.alternative.method == method for p in shown)
    ]
    note = f"{rows_note(plan)} The dashed line joins those that nothing beats on both counts."
    note += " The axis of gaps does not start at 0." * (not is_from_zero)
    if hidden := len(tried) - len(shown):
        note += (
            f" The chart omits {counted(hidden, 'alternative')} for losing far more accuracy, or "
            "giving nearly everyone one decision. The tables have them, with their gaps."
        )
    title = f"{'AUC' if measure == 'auc' else 'Accuracy'} against the gap"
    return Figure(title, [Chart(x, y, marks)], 150, [*legend, Key("Chosen", "ink", "ring")], note)


def _grids(data: Dataset, tried: list[Point], affordable: list[Point]) -> list[Grid]:
    plan, is_mixed = data.plan, len(data.results.frontier.starts) > 1

    def remarks(point: Point) -> str:
        method, wider = method_of(point.alternative.method), wider_ratio(data, point)
        said = [
            *["as it is"] * (method.key == UNCHANGED),
            *[f"against {base_name(plan, point.alternative.base)}"]
            * (bool(method.own_model) and is_mixed),
            *["collapsed to one decision"] * has_collapsed(point.fairness),
            *["randomised"] * method.is_lottery,
            *[f"its {wider} ratio moves away from 1"] * bool(wider),
            *["estimated within the tolerance"] * point.is_within_tolerance(plan),
        ]
        return f"\n{', '.join(said)}" if said else ""

    def row(point: Point) -> list[str]:
        gap = point.widest(plan)
        assert gap is not None
        return [
            name_of(plan, point.alternative) + remarks(point),
            f"{gap_size(point.aimed_gap(plan))}\n{gap.metric.name.lower()}\n{gap.group}",
            ratio_cell(data, point),
            percent(point.accuracy),
            decimal(point.auc, 3),
            decimal(point.sdp[JOINER.join(plan.target)], 3),
        ]

    starts = [point for point in data.results.frontier.starts if point in tried]
    others = sorted(
        (point for point in tried if point not in (*starts, *affordable)),
        key=lambda point: (has_collapsed(point.fairness), point.aimed_gap(plan)),
    )
    header = ["Alternative", "Gap, in points", "Ratio", "Accuracy", "AUC", "Strong parity"]
    note = (
        f"{rows_note(plan)} Settings of one method that decide alike are listed once. The ratio "
        "is that of decision rates which lies farthest from 1. "
        f"{STRONG_PARITY} Here it is the worst group's, by {JOINER.join(plan.target)}."
    )
    kinds = [
        ("The start, and what narrows the gap for the accuracy allowed", starts + affordable, note),
        ("What costs too much accuracy, or does not narrow the gap", others, ""),
    ]
    return [Grid(title, header, list(map(row, own)), said) for title, own, said in kinds if own]
