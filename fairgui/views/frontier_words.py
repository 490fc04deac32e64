"""What a search found, in sentences: its tally, and a card for one alternative."""

import math

from msgspec.structs import replace

from fairgui.audit.frontier import Point, has_collapsed, name_of
from fairgui.audit.plan import Plan
from fairgui.core.errors import in_words
from fairgui.document.blocks import Action, Badge, Finding, Grid
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import is_solid, widest_gap
from fairgui.fairness.results import Gap
from fairgui.mitigation.catalogue import UNCHANGED, method_of
from fairgui.mitigation.trial import Alternative
from fairgui.views.alternatives import (
    COLLAPSED,
    aimed_gap_name,
    avoids_the_attribute,
    errors_overall,
    warnings_about,
)
from fairgui.views.change_phrases import (
    both_rates,
    distance_from_one,
    farthest_ratio,
    ratio_course,
    same_gap,
    widens,
)
from fairgui.views.figures import UNDEFINED, as_opening, counted, gap_size, percent
from fairgui.views.findings import group_name, written_ratio
from fairgui.views.subject import Dataset

CHOSEN = Badge("Chosen", "accent")
# Half a point of accuracy, and 2% of a ratio.
_MORE_ACCURATE, _AS_NEAR = 0.005, 0.02


def search_lead(data: Dataset, affordable: list[Point], avoiding: list[Point]) -> str:
    plan, found = data.plan, data.results.frontier
    tried = sum(point.alternative.method != UNCHANGED for point in found.distinct)
    narrow = (
        f"{len(affordable):,} narrow"
        if len(affordable) > 1
        else f"{len(affordable) or 'none'} narrows"
    )
    some = "All" if len(avoiding) == len(affordable) > 1 else len(avoiding) or "None"
    unaided = f" {some} of them can decide without {in_words(plan.target, 'or')}"
    is_opaque = any(point.alternative.base not in plan.training.models for point in avoiding)
    unaided += ", unless the recorded scores use it." if is_opaque else "."
    is_mixed = len(found.starts) > 1
    each = ", each against the system that it starts from" * is_mixed
    if wider := sum(bool(wider_ratio(data, point)) for point in affordable):
        unaided += (
            f" But {wider:,} of the {len(affordable):,} would worsen a ratio of decision rates, as "
            "the table of alternatives marks."
        )
    if affordable and not is_mixed:
        ends = (
            gap_size(each.aimed_gap(plan))
            for each in (affordable[0], found.start_of(affordable[0]))
        )
        left = " points, from ".join(ends)
        within = sum(point.is_within_tolerance(plan) for point in affordable)
        unaided += (
            f" On validation rows, the one that does most takes that {aimed_gap_name(plan)} to "
            f"{left}, and {within or 'none'} of the {len(affordable):,} "
            f"{'are' if within > 1 else 'is'} estimated to be within the tolerance."
        )
    chosen = f" Chosen: {'; '.join(name_of(plan, each) for each in plan.mitigation.chosen)}."
    return (
        f"Of {counted(tried, 'alternative')} tried{'' if found.is_complete else ' so far'}, "
        f"{narrow} the {aimed_gap_name(plan)} for at most {gap_size(plan.mitigation.give_up)} "
        f"points of accuracy{each}.{unaided * bool(affordable)}"
        f"{chosen * bool(plan.mitigation.chosen)}"
    )


def best_for_each(data: Dataset, affordable: list[Point], avoiding: list[Point]) -> Grid:
    """What can be done for a stand-in must not pass for what can be done for real decisions."""
    plan = data.plan

    def best(start: Point, points: list[Point]) -> str:
        if not (own := [p for p in points if p.alternative.base == start.alternative.base]):
            return "none narrows it"
        within = sum(point.is_within_tolerance(plan) for point in own)
        return f"{gap_size(own[0].aimed_gap(plan))}\n{within} of {len(own)} within the tolerance"

    rows = [
        [
            name_of(plan, start.alternative),
            gap_size(start.aimed_gap(plan)),
            *(best(start, points) for points in (affordable, avoiding)),
        ]
        for start in data.results.frontier.starts
    ]
    unaided = f"Narrowest, deciding without {in_words(plan.target, 'or')}"
    header = ["System", "As it is", "Narrowest", unaided]
    note = "In points, on validation rows. Being within the tolerance is an estimate, and untested."
    return Grid("The gap left, for the accuracy allowed", header, rows, note)


def toggled(plan: Plan, alternative: Alternative) -> Plan:
    chosen = plan.mitigation.chosen
    others = tuple(each for each in chosen if each != alternative)
    chosen = others if alternative in chosen else (*others, alternative)
    return replace(plan, mitigation=replace(plan.mitigation, chosen=chosen, target=plan.target))


def _decision_gaps(data: Dataset, point: Point) -> list[Gap]:
    """The base's widest gap in favourable rates, and what the alternative makes of it."""
    start = data.results.frontier.start_of(point).fairness
    was = widest_gap(start.breakdowns[JOINER.join(data.plan.target)], "favourable_rate")
    return [was, same_gap(was, point.fairness)] if was else []


def _ratio(data: Dataset, point: Point) -> str:
    """The search measures gaps in points, but the audit judges decision rates by their ratio."""
    if not (gaps := _decision_gaps(data, point)):
        return ""
    name, ends = farthest_ratio(data, gaps)
    text = f"the ratio of {name} rates for the {group_name(gaps[0].group)}"
    if widens(ends):
        return f"But {text} moves away from 1: it {ratio_course(data, ends)}."
    return f"{as_opening(text)} {ratio_course(data, ends)}."


def _rates(data: Dataset, point: Point) -> str:
    gaps = _decision_gaps(data, point)
    return f"The share with the favourable decision {both_rates(gaps)}." if gaps else ""


def ratio_cell(data: Dataset, point: Point) -> str:
    """Of all its ratios of decision rates, the one that is farthest from 1."""
    part = point.fairness.breakdowns[JOINER.join(data.plan.target)]
    gaps = filter(is_solid, part.gaps_in("favourable_rate"))
    ratios = [(*farthest_ratio(data, [gap]), gap.group) for gap in gaps]
    if not ratios:
        return UNDEFINED
    name, [value], group = max(ratios, key=lambda each: distance_from_one(each[1][0]))
    return f"{written_ratio(data.plan.rules, value)}\n{name} rate\n{group}"


def wider_ratio(data: Dataset, point: Point) -> str:
    """The name of the ratio that ends up farthest from 1, if it has moved away from 1."""
    if not (gaps := _decision_gaps(data, point)):
        return ""
    name, ends = farthest_ratio(data, gaps)
    return name * widens(ends)


def rival_of(data: Dataset, point: Point) -> Point | None:
    """The most accurate one with as good a ratio. Flagging fewer narrows points, and no ratio."""

    def distance(each: Point) -> float:
        gaps = _decision_gaps(data, each)
        return distance_from_one(farthest_ratio(data, gaps)[1][-1]) if gaps else math.nan

    def is_told(each: Point) -> bool:
        return not avoids_the_attribute(data.results, each.alternative)

    rivals = (
        each
        for each in data.results.frontier.affordable(data.plan)
        if each.alternative.base == point.alternative.base
        and each.accuracy >= point.accuracy + _MORE_ACCURATE
        and is_told(each) <= is_told(point)
        and distance(each) <= distance(point) + _AS_NEAR
    )
    return max(rivals, key=lambda each: each.accuracy, default=None)


def _rivalled(data: Dataset, point: Point) -> str:
    if not (rival := rival_of(data, point)):
        return ""
    name, ends = farthest_ratio(data, _decision_gaps(data, rival))
    return (
        f"Another, {name_of(data.plan, rival.alternative)}, has a ratio about as near 1 or nearer "
        f"({written_ratio(data.plan.rules, ends[-1])} for {name} rates), with an accuracy of "
        f"{percent(rival.accuracy)} and a gap of {gap_size(rival.aimed_gap(data.plan))} points"
        f"{', which is wider' * (rival.aimed_gap(data.plan) > point.aimed_gap(data.plan))}."
    )


def _what_it_does(alternative: Alternative) -> str:
    method = method_of(alternative.method)
    if alternative.without and method.needs == "scores":
        lacking = in_words(alternative.without)
        return f"The model is fitted again without {lacking}, and then its cut-off moves."
    return method.description


def card(data: Dataset, point: Point) -> Finding:
    results = data.results
    plan, start, alternative = results.plan, results.frontier.start_of(point), point.alternative
    is_chosen = alternative in plan.mitigation.chosen
    gap = start.widest(plan)
    where = f" (in the {gap.metric.name.lower()} of the {group_name(gap.group)})" if gap else ""
    in_brief = (
        f"On validation rows the gap is {gap_size(point.aimed_gap(plan))} points, against "
        f"{gap_size(start.aimed_gap(plan))} for {name_of(plan, start.alternative)}{where}. "
        f"Accuracy is {percent(point.accuracy)}, against {percent(start.accuracy)}."
    )
    lines = [
        [in_brief, _ratio(data, point), *[COLLAPSED] * has_collapsed(point.fairness)],
        [_rates(data, point), errors_overall(start.fairness, point.fairness)],
        [
            _what_it_does(alternative),
            *warnings_about(results, alternative),
            *["Before and after shows how it does on the test rows."] * is_chosen,
        ],
        [_rivalled(data, point)],
    ]
    return Finding(
        CHOSEN if is_chosen else Badge("Alternative", "not_assessable"),
        name_of(plan, alternative),
        "\n".join(filter(None, (" ".join(filter(None, line)) for line in lines))),
        Action("Remove" if is_chosen else "Use", toggled(plan, alternative)),
    )
