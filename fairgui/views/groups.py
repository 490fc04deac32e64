"""One protected attribute: its rates, gaps, parity measures and confusion shares."""

from collections.abc import Sequence
from functools import partial
from statistics import mean

import numpy as np

from fairgui.document.axes import percent_axis, row_axis, rows_height
from fairgui.document.blocks import Block, Cell, Figure, Grid, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Key, Mark, Rect, Text
from fairgui.document.palette import ink_on
from fairgui.fairness.counts import FN, FP, TN, TP
from fairgui.fairness.measures import ERROR_RATES, Parity, parity
from fairgui.fairness.metrics import KNOWN, is_one_sided, opportunity_metric
from fairgui.fairness.results import Breakdown, leading_decision_rate
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.fairness.score_parity import strong_parity
from fairgui.views import figures, findings
from fairgui.views.cautions import gaps_between_others
from fairgui.views.findings import marked, small_note
from fairgui.views.gap_charts import gaps_figure, largest, rates_figure
from fairgui.views.subject import Subject

_DECISION_RATES = ("favourable_rate", "adverse_rate")
_CONFUSION = (
    (TP, "True positive", "#1f5a96"),
    (FP, "False positive", "#d9730d"),
    (FN, "False negative", "#f6cf9f"),
    (TN, "True negative", "#a9cdea"),
)


def groups(subject: Subject, attribute: str) -> View:
    fairness = subject.system.fairness
    breakdown = fairness.breakdowns[attribute]
    tested = [
        key
        for key in (*_DECISION_RATES, *ERROR_RATES)
        if key in fairness.overall and fairness.overall[key].defined
    ]
    errors = [key for key in tested if key in ERROR_RATES]
    has_confusion = fairness.has_error_rates
    charted = [leading_decision_rate([breakdown])]
    charted += errors[:2] if has_confusion else errors
    blocks: list[Block] = [
        Lead(findings.headline(subject, breakdown.findings)),
        *gaps_between_others(subject, attribute),
        rates_figure(subject, breakdown, charted),
    ]
    details: list[Block] = [rates_grid(subject, breakdown, tested, f"Rates by {attribute}")]
    if breakdown.gaps[0].reference is not None:
        against = f"against the {findings.group_name(breakdown.reference)}"
        judged = _DECISION_RATES[: 1 + subject.rules.judges_adverse_rate]
        blocks.append(gaps_figure(subject, breakdown, judged, f"Decision rates {against}"))
        if errors:
            blocks.append(gaps_figure(subject, breakdown, errors, f"Error rates {against}"))
        blocks.append(_parity_grid(subject, breakdown, with_errors=has_confusion))
    blocks += _strong_parity(subject, attribute)
    if has_confusion:
        further = ("base_rate", "tpr", "tnr", "npv", "accuracy")
        details += [
            rates_grid(subject, breakdown, further, f"Further rates by {attribute}"),
            _confusion_figure(breakdown),
            _confusion_grid(breakdown),
        ]
    else:
        details.append(Notice(findings.ONE_SIDED if fairness.one_sided else findings.NO_OUTCOMES))
    return View(f"Groups by {attribute}", blocks, details, _how_to_read(subject, tested))


def _strong_parity(subject: Subject, attribute: str) -> list[Block]:
    scores = subject.system.sides.scores
    grouping = subject.results.grouping(attribute)
    if scores is None or (subject.plan.splits_the_amount and subject.system.is_recorded):
        return []
    measure = partial(strong_parity, scores, grouping.of_row)
    if not (parity := subject.kept("strong parity", (subject.system.sides, grouping), measure)):
        return []
    worst = min(parity, key=parity.__getitem__)
    found = f"is {figures.decimal(parity[worst], 3)}"
    # Each of two groups is the other's "everyone else", so their figures are the same.
    if len(grouping.groups) > 2:
        found += (
            f" at its lowest among groups of {SMALL_GROUP} or more, for "
            f"the {findings.group_name(grouping.groups[worst])}, and "
            f"{figures.decimal(mean(parity.values()), 3)} on average"
        )
    text = (
        "Strong demographic parity compares the scores themselves, whatever the cut-off. It is 1 "
        "if a group scores like everyone else, and 0 if all its scores are above or below theirs. "
        f"Here it {found}. No tolerance applies to it."
    )
    return [Paragraph(text)]


def rates_grid(subject: Subject, breakdown: Breakdown, keys: Sequence[str], title: str) -> Grid:
    sizes = breakdown.counts.sizes.tolist()
    rows = [
        [
            marked(group, sizes[row]) + ("\nreference" if group == breakdown.reference else ""),
            f"{sizes[row]:,}",
            *(figures.rate_cell(breakdown.rates[key][row]) for key in keys),
        ]
        for row, group in enumerate(breakdown.counts.groups)
    ]
    header = ["Group", "People", *(subject.metrics[key].name for key in keys)]
    return Grid(
        title, header, rows, small_note(rows, "Under each rate: its 95% interval and counts.")
    )


def _parity_grid(subject: Subject, breakdown: Breakdown, *, with_errors: bool) -> Grid:
    rules = subject.rules

    def row(measures: Parity) -> list[Cell]:
        favourable = measures.favourable
        cells: list[Cell] = [
            findings.compared(favourable),
            figures.with_interval(favourable.difference, figures.points),
            findings.judged_cell(favourable, rules),
        ]
        if with_errors and measures.equal_opportunity:
            write = partial(figures.points, bounds=rules.bounds(by_ratio=False))
            cells.append(findings.judged_cell(measures.equal_opportunity, rules))
            cells.append(write(measures.equalised_odds).removeprefix("+"))
        return cells

    header = ["Group", "Demographic parity difference", "Demographic parity ratio"]
    note = "Differences are in points, with 95% intervals. Parity compares favourable rates, "
    note += "so below 0 the group is worse off."
    if with_errors:
        header += ["Equal opportunity difference", "Equalised odds difference"]
        error = subject.metrics[opportunity_metric(subject.plan.positive_is)].name.lower()
        note += (
            f" Equal opportunity is the group's {error} less the reference's, so above 0 the group "
            "is worse off. Equalised odds is the wider of the false "
            "positive and false negative gaps."
        )
    rows = [row(measures) for measures in parity(breakdown, subject.plan.positive_is)]
    return Grid(f"Parity measures by {breakdown.name}", header, rows, small_note(rows, note))


def _confusion_figure(breakdown: Breakdown) -> Figure:
    counts = breakdown.counts
    known = [rate.denominator for rate in breakdown.rates["base_rate"]]
    shown = [group for group in largest(known) if known[group]]
    marks: list[Mark] = []
    for row, group in enumerate(shown):
        left = 0.0
        for kind, name, colour in _CONFUSION:
            share = counts.people[group, kind] / known[group]
            tip = f"{name}: {counts.people[group, kind]:,} of {known[group]:,}"
            marks.append(Rect(left, left + share, -row - 0.38, -row + 0.38, colour, tip))
            if share >= 0.08:
                marks.append(Text(left + share / 2, -row, figures.percent(share), ink_on(colour)))
            left += share
    y = row_axis([marked(counts.groups[group], known[group]) for group in shown])
    return Figure(
        f"Confusion shares by {breakdown.name}",
        [Chart(percent_axis(), y, marks)],
        rows_height(y),
        [Key(name, colour) for _, name, colour in _CONFUSION],
        ""
        if len(shown) == len(known)
        else f"The chart shows {len(shown)} groups; the table shows all.",
    )


def _confusion_grid(breakdown: Breakdown) -> Grid:
    rows = []
    for group, people in zip(
        breakdown.counts.groups, breakdown.counts.people.tolist(), strict=True
    ):
        known = sum(people[kind] for kind in KNOWN)
        shares = [
            f"{figures.percent(people[kind] / known)}\n{people[kind]:,}"
            if known and not is_one_sided(np.array(people))
            else figures.UNDEFINED
            for kind, _, _ in _CONFUSION
        ]
        rows.append([marked(group, known), f"{known:,}", *shares])
    header = ["Group", "With a known outcome", *(name for _, name, _ in _CONFUSION)]
    return Grid(f"Confusion counts by {breakdown.name}", header, rows, small_note(rows))


def meanings(subject: Subject, keys: Sequence[str]) -> list[str]:
    return [f"{subject.metrics[key].name}: {subject.phrases.meaning(key)}." for key in keys]


def _how_to_read(subject: Subject, keys: Sequence[str]) -> list[str]:
    return [
        *meanings(subject, keys),
        "Each group is compared with the reference. A ratio of 1, or a difference of 0, is parity.",
        f"The shaded band is the tolerance: {findings.tolerance(subject.plan)}. It is a yardstick "
        "that you can change, not a legal test.",
    ]
