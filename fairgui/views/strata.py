"""Gaps within strata: their summary, whether the strata agree, and each stratum."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from fairgui.core.errors import quoted
from fairgui.document.axes import row_axis, rows_height, zero_line
from fairgui.document.blocks import Badge, Cell, Figure, Grid
from fairgui.document.charts import Chart, Key, Mark, Shape
from fairgui.fairness.counts import JOINER
from fairgui.fairness.intervals import differences, rates
from fairgui.fairness.results import Estimate
from fairgui.fairness.rules import State
from fairgui.probes.like_for_like import Within
from fairgui.probes.stratified import FEWEST_EXPECTED, common_difference
from fairgui.views import figures, findings
from fairgui.views.adjusting import (
    Story,
    cell,
    few_people,
    fragility,
    is_tested,
    ratio_cells,
    ratio_words,
    story,
)
from fairgui.views.findings import group_name, marked, small_note
from fairgui.views.gap_charts import MOST_ROWS, dot_with_interval, largest, points_axis
from fairgui.views.pockets import IN_ONE_PART, pocket_findings, where_words
from fairgui.views.subject import Subject

_MOST_NAMED, _MOST_LISTED = 3, 200
# A smaller stratum could be one family. It counts in the summaries, but is never named.
_FEWEST_TO_NAME = 20
_Look = tuple[str, Shape]
_OVERALL: _Look = "ink", "diamond"
_STRATUM: _Look = "series0", "circle"
_POCKET: _Look = "disparity", "square"


def named_strata(within: Within, most: int = _MOST_LISTED) -> list[int]:
    sizes = (within.tables[1] + within.tables[3]).tolist()
    return [at for at in largest(sizes, most) if sizes[at] >= _FEWEST_TO_NAME]


def strata_story(subject: Subject, within: Within) -> Story:
    pooled, name = within.pooled, subject.probing.strata().name
    if within.state == State.NOT_ASSESSABLE:
        return Story(
            f"No value of “{name}” has people of both the {group_name(pooled.group)} and the "
            f"{group_name(pooled.reference)}, so they cannot be compared like for like."
        )
    told = story(subject, pooled, within, f"within “{name}”", ratio_words(subject, within, pooled))
    compared = float(within.tables[1].sum()) / pooled.rate.denominator
    text = told.text + (compared < 0.9) * (
        f" Only {figures.percent(compared)} of the {group_name(pooled.group)} share their "
        f"“{name}” with anyone in the reference."
    )
    text += few_people(within) * is_tested(within)
    text += fragility(within)
    pockets, named = pocket_findings(subject, within), []
    if within.disagreement_p_adjusted < subject.rules.alpha:
        p = figures.p_value(within.disagreement_p_adjusted, subject.rules.alpha)
        text += f" The gap is not the same for every value of “{name}” (adjusted p {p})."
        if not pockets:
            named = _standing_out(subject, within) or ["No single value stands out."]
    return Story(text, told.is_news, tuple(named), pockets, is_fragile=bool(within.undone_by))


def _standing_out(subject: Subject, within: Within) -> list[str]:
    """The strongest few, with one that runs against the others if there is one."""
    strata, pooled, p = subject.probing.strata(), within.pooled, within.stratum_p
    named = named_strata(within, len(p))
    significant = sorted((at for at in named if p[at] < subject.rules.alpha), key=p.__getitem__)
    k, n, k0, n0 = within.tables.astype(int)
    is_ahead = k * n0 > k0 * n
    contrary = [at for at in significant if is_ahead[at] != is_ahead[significant[0]]]
    said = []
    for at in list(dict.fromkeys([*significant[:1], *contrary[:1], *significant]))[:_MOST_NAMED]:
        sides = rates(np.array([k[at], k0[at]]), np.array([n[at], n0[at]]))
        ahead, behind = (
            f"{figures.percent(rate.value)} ({figures.fraction(rate)})"
            for rate in sides[:: 1 if is_ahead[at] else -1]
        )
        values = ((part.name, part.labels[part.of_row[within.strata[at]]]) for part in strata.parts)
        said.append(
            f"Where {where_words(values)}, it favours the "
            f"{group_name(pooled.group if is_ahead[at] else pooled.reference)}: {ahead} "
            f"{subject.phrases.of_metric('favourable_rate')[1]}, against {behind}."
        )
    return said


def _spelt_out(label: str) -> str:
    """“Burglary × 2” would read as two burglaries."""
    return label.replace(JOINER, " / ")


def strata_figure(subject: Subject, within: Within) -> Figure:
    strata, pooled = subject.probing.strata(), within.pooled
    shown = sorted(named_strata(within, MOST_ROWS), key=lambda at: not _is_in_a_pocket(within, at))
    k, n, k0, n0 = within.tables[:, shown].astype(int)
    alike = common_difference(*within.tables)
    totals = [pooled.difference, alike if is_tested(within) else Estimate(alike.value)]
    gaps = [*totals, *differences(k, n, k0, n0)]
    names = (_spelt_out(strata.labels[at]) for at in within.strata[shown])
    labels = map(marked, names, np.minimum(n, n0), strict=True)
    y = row_axis(["Overall, unadjusted", "Overall, like for like", *labels])
    sides = f"Difference, in points. Above 0 favours the {group_name(pooled.group)}"
    x = points_axis([0, *(end for gap in gaps for end in gap.figures)], sides)
    marks: list[Mark] = [zero_line(y)]
    looks = [_OVERALL] * len(totals)
    looks += [_POCKET if _is_in_a_pocket(within, at) else _STRATUM for at in shown]
    for row, (gap, look) in enumerate(zip(gaps, looks, strict=True)):
        tip = f"{figures.points(gap.value)} points ({figures.interval(gap, figures.points)})"
        marks += dot_with_interval(gap, x, -row, float, *look, tip)
    note = small_note([[label for _, label in y.ticks]], "Lines are 95% intervals.")
    was, now = (figures.points(each.value) for each in totals)
    note += f" In points, the gap is {was} overall and {now} like for like."
    if len(shown) < len(within.strata):
        shared = f"{len(within.strata):,} values that both groups have"
        note += f" The chart shows the {len(shown)} commonest of the {shared}."
    title = f"Gap in favourable rate by {strata.name}: {pooled.group} against {pooled.reference}"
    legend = [Key("In a part with a disparity", *_POCKET)] * (_POCKET in looks)
    return Figure(title, [Chart(x, y, marks)], rows_height(y), legend, note, widest=420)


def each_stratum_grid(subject: Subject, within: Within) -> Grid:
    strata, pooled = subject.probing.strata(), within.pooled
    shown = named_strata(within)
    k, n, k0, n0 = within.tables[:, shown].astype(int)
    rows = [
        [
            marked(
                _spelt_out(strata.labels[within.strata[at]]),
                min(own.denominator, other.denominator),
            ),
            *(f"{figures.percent(r.value)}\n{figures.fraction(r)}" for r in (own, other)),
            figures.with_interval(gap, figures.points),
            _alone(subject, within, at),
        ]
        for at, own, other, gap in zip(
            shown, rates(k, n), rates(k0, n0), differences(k, n, k0, n0), strict=True
        )
    ]
    note = (
        f"A value is listed if both groups have it, and {_FEWEST_TO_NAME} people in all. The "
        "tests allow for their number. Several values together can be significant, though none is "
        "alone."
    )
    note += f" These are the largest of {len(within.strata):,}." * (len(shown) < len(within.strata))
    header = [
        strata.name,
        pooled.group,
        str(pooled.reference),
        "Difference",
        "Alone, allowing for all tests",
    ]
    title = f"Favourable rates by {strata.name}: {pooled.group} against {pooled.reference}"
    return Grid(title, header, rows, small_note(rows, note))


def _alone(subject: Subject, within: Within, at: int) -> Cell:
    """In words, since a part's own test allows for other comparisons, and so has another p."""
    if any(pocket.strata.tolist() == [within.strata[at]] for pocket in within.pockets):
        return Badge("Disparity", IN_ONE_PART.colour)
    return "Significant" if within.stratum_p[at] < subject.rules.alpha else "Could be chance"


def _is_in_a_pocket(within: Within, at: int) -> bool:
    return any(within.strata[at] in pocket.strata for pocket in within.pockets)


def summary_grids(subject: Subject, found: Sequence[Within]) -> list[Grid]:
    ratio = partial(findings.written_ratio, subject.rules)
    p = partial(figures.p_value, alpha=subject.rules.alpha)
    name = quoted([subject.probing.strata().name])

    def grid(title: str, header: list[str], cells: list[list[Cell]], note: str) -> Grid:
        rows = [
            [findings.compared(each.pooled), each.pooled.attribute, *row]
            for each, row in zip(found, cells, strict=True)
        ]
        return Grid(title, ["Group", "By", *header], rows, small_note(rows, note), word_columns=2)

    summaries: list[list[Cell]] = [
        [
            figures.with_interval(each.pooled.ratio, ratio),
            *ratio_cells(subject, each).values(),
            cell(each, each.odds_ratio, figures.ratio),
            p(each.p_adjusted)
            + f"\nχ² {figures.decimal(each.association.value, 2)}" * is_tested(each),
            findings.badge(each.state),
        ]
        for each in found
    ]
    further: list[list[Cell]] = [
        [
            f"{p(each.disagreement_p_adjusted)}\nχ² {each.disagreement.value:.2f} in "
            f"{each.disagreement.freedom + 1:,} of {len(each.strata):,} strata"
            if each.disagreement.freedom
            else "no test",
            figures.points(each.disparity),
            figures.points(each.conditional_disparity),
        ]
        for each in found
    ]
    return [
        grid(
            f"Ratios within {name}",
            ["Overall", *ratio_cells(subject, found[0]), "Odds ratio", "Adjusted p", "State"],
            summaries,
            f"A stratum is the people with the same {name}. Overall is the favourable ratio with "
            "no strata. The others are Mantel and Haenszel's summaries over the strata, with 95% "
            "intervals, and their test.",
        ),
        grid(
            "Whether the strata agree, and demographic disparity",
            [
                "Strata differ: adjusted p",
                "Demographic disparity",
                "Conditional demographic disparity",
            ],
            further,
            f"Breslow and Day's test uses strata with every expected count at least "
            f"{FEWEST_EXPECTED}, and easily misses a gap in one kind of case. So a high p does not "
            "show that the gap is the same everywhere. "
            "Demographic disparity is the group's share of all adverse "
            "decisions less its share of all favourable ones, in points, so below 0 favours "
            "it. The conditional one is "
            "the same within strata. Neither sets a state.",
        ),
    ]
