"""Every test for one attribute or intersection, with resampled figures beside exact ones."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from fairgui.document.axes import plain, row_axis, rows_height, zero_line
from fairgui.document.blocks import Block, Cell, Figure, Grid, Lead, View
from fairgui.document.charts import Chart, Key, Mark
from fairgui.fairness.measures import adverse_excess, as_led, favourable_shortfalls
from fairgui.fairness.results import Breakdown, Gap
from fairgui.fairness.rules import Rules
from fairgui.views import figures, findings
from fairgui.views.figures import counted
from fairgui.views.gap_charts import dot_with_interval, points_axis
from fairgui.views.subject import CannotApply, Subject

_IN_THE_CHART = 10


def significance(subject: Subject, name: str) -> View:
    breakdown = subject.system.fairness.breakdowns[name]
    tested = [gap for gap in breakdown.findings if gap.difference.defined]
    if not tested:
        raise CannotApply(findings.comparison(subject, breakdown.findings[0]))
    rules = subject.rules
    # On one axis, a rate and its complement would point opposite ways.
    charted = [as_led(breakdown, gap) for gap in tested[:_IN_THE_CHART]]
    blocks: list[Block] = [
        Lead(significance_lead(tested, rules, f"by {name}")),
        _intervals_figure(charted, len(tested), rules),
        tests_grid(f"Tests by {name}", breakdown.findings, rules),
    ]
    return View(
        f"Significance by {name}", blocks, [shortfall_grid(breakdown, rules)], how_to_read(rules)
    )


def significance_lead(tested: Sequence[Gap], rules: Rules, scope: str) -> str:
    raw = sum(gap.evidence.p < rules.alpha for gap in tested)
    adjusted = sum(gap.evidence.p_adjusted < rules.alpha for gap in tested)
    if tested[0].evidence.family_size == 1:
        return f"The one test {scope} is {'' if adjusted else 'not '}significant."
    return (
        f"Of {counted(len(tested), 'test')} {scope}, {raw:,} {'has' if raw == 1 else 'have'} p "
        f"under {plain(rules.alpha)}. After allowing for the "
        f"{counted(tested[0].evidence.family_size, 'test')} in their family, {adjusted:,} "
        f"{'is' if adjusted == 1 else 'are'} significant."
    )


def tests_grid(title: str, gaps: Sequence[Gap], rules: Rules) -> Grid:
    p = partial(figures.p_value, alpha=rules.alpha)
    points = partial(figures.points, bounds=rules.bounds(by_ratio=False))

    def row(gap: Gap) -> list[Cell]:
        evidence = gap.evidence
        resampled = [
            figures.interval(gap.bootstrap, points),
            figures.decimal(evidence.permutation_p, 3, apart_from=(0, rules.alpha)),
        ]
        cells = [
            figures.with_interval(gap.difference, points),
            f"{p(evidence.p)}\nZ {figures.decimal(gap.z, 2)}",
            p(evidence.p_adjusted),
            *(resampled if rules.draws else []),
        ]
        if not gap.difference.defined:
            cells = [figures.UNDEFINED] + ["–"] * (len(cells) - 1)
        return [findings.compared(gap), gap.metric.name, *cells, findings.badge(gap.state)]

    header = ["Group", "Rate", "Difference", "Fisher p", "Adjusted p"]
    header += ["Bootstrap interval", "Permutation p"] if rules.draws else []
    note = (
        "Differences are in percentage points, with 95% intervals. A rate and its complement share "
        "one test."
    )
    rows = [row(gap) for gap in gaps]
    return Grid(title, [*header, "State"], rows, findings.small_note(rows, note), word_columns=2)


def shortfall_grid(breakdown: Breakdown, rules: Rules) -> Grid:
    def row(gap: Gap) -> list[Cell]:
        if gap.worse_off == gap.reference:
            gap = replace(
                gap,
                group=str(gap.reference),
                reference=gap.group,
                rate=gap.reference_rate,
                reference_rate=gap.rate,
            )
        needed = [*favourable_shortfalls(gap, rules)]
        needed += [adverse_excess(gap, rules)] * rules.judges_adverse_rate
        return [findings.compared(gap), *(figures.decimal(n, 1) for n in needed)]

    rows = [row(gap) for gap in breakdown.gaps_in("favourable_rate") if gap.difference.defined]
    levels = [
        "the other's rate",
        "the two groups' pooled rate",
        f"a favourable ratio of {plain(rules.lowest_ratio)}",
        *[f"an adverse ratio of {plain(rules.highest_ratio)}"] * rules.judges_adverse_rate,
    ]
    return Grid(
        f"Further favourable decisions that the worse-off side would need, by {breakdown.name}",
        ["Group", *(f"To reach {level}" for level in levels)],
        rows,
        "The first figure closes the gap altogether, and is the one that the findings quote."
        + " To be just within the tolerance takes the larger of the last two."
        * rules.judges_adverse_rate,
    )


def _intervals_figure(gaps: Sequence[Gap], total: int, rules: Rules) -> Figure:
    y = row_axis([f"{gap.metric.name} of {gap.group}\nagainst {gap.reference}" for gap in gaps])
    estimates = [estimate for gap in gaps for estimate in (gap.difference, gap.bootstrap)]
    x = points_axis([0, *(end for estimate in estimates for end in (estimate.low, estimate.high))])
    marks: list[Mark] = [zero_line(y)]
    legend = [Key("Newcombe interval", "series0", "circle")]
    for row, gap in enumerate(gaps):
        tip = findings.size_of(gap, rules)
        marks += dot_with_interval(gap.difference, x, 0.16 - row, float, "series0", tip=tip)
        if gap.bootstrap.defined:
            marks += dot_with_interval(gap.bootstrap, x, -0.16 - row, float, "series1", "square")
    if rules.draws:
        legend.append(Key("Bootstrap interval", "series1"))
    note = f"The first {len(gaps)} of {total:,} tests. " * (total > len(gaps))
    note += "Disparities come first, and then the gaps that touch most people." * (total > 1)
    title = "Differences, with 95% intervals"
    return Figure(title, [Chart(x, y, marks, striped=True)], rows_height(y, 24), legend, note)


def how_to_read(rules: Rules) -> list[str]:
    return [
        "p is the chance of a gap at least this wide if the two groups' true rates were the same. "
        "It comes from Fisher's exact test. Z is the same gap in standard errors.",
        "Make enough comparisons and some will look significant by luck. The adjusted p (Holm's "
        "method) allows for that within each family: single attributes, and intersections.",
        f"The bootstrap interval and permutation p come from {rules.draws:,} seeded draws. They "
        "are a cross-check and never decide a state. The bootstrap is too narrow in small groups."
        if rules.draws
        else "The bootstrap and the permutation test are turned off.",
        "Significant does not mean large. In a big file, a trivial gap can be significant.",
    ]
