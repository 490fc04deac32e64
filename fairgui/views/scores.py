"""The scores behind the decisions: every cut-off, their spread, ranking and calibration."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from fairgui.document.axes import percent_axis
from fairgui.document.blocks import Block, Figure, Grid, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Line, Mark
from fairgui.fairness.intervals import differences, rates
from fairgui.fairness.results import Breakdown, Rate
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.probes.amounts import Contrast, contrast
from fairgui.probes.scores import Bands, ScoreProfile
from fairgui.views import figures, findings
from fairgui.views.amounts import WITHHELD, number_writer
from fairgui.views.cutoff_words import error_disparities, robustness
from fairgui.views.cutoffs import Sweep, score_axis
from fairgui.views.findings import SMALL_MARK, group_name, marked, marked_cell, small_note
from fairgui.views.same_score import same_score_grid, same_score_remarks
from fairgui.views.series import GroupLines
from fairgui.views.subject import CannotApply, Subject

_FEWEST_IN_A_BAND = 10


def cutoff_choices(subject: Subject) -> dict[str, str]:
    """By the score as it is recorded. The audit's own comes first."""
    sides = subject.system.sides
    if sides.scores is None:
        raise CannotApply(
            f"“{subject.system.name}” holds decisions, and no scores. Add a column of scores with "
            "Change set-up, or choose a model at the top."
        )
    cutoffs = subject.probing.scores(subject.plan.attributes[0]).cutoffs.tolist()
    if not cutoffs:
        raise CannotApply("Everyone has the same score.")
    first = cutoffs[len(cutoffs) // 2] if sides.cutoff is None else sides.cutoff
    recorded = (sides.scale.sign * cutoff for cutoff in (first, *cutoffs))
    return {repr(float(value)): sides.scale.written(value) for value in recorded}


def scores(subject: Subject, attribute: str, cutoff: str) -> View:
    part, profile = subject.system.fairness.breakdowns[attribute], subject.probing.scores(attribute)
    sweep, sides = Sweep(subject, part, profile), subject.system.sides
    make = partial(_whatever_the_cutoff, subject, part, profile)
    key = profile, subject.phrases
    name = f"scores of {subject.system.key} by {attribute}"
    remarks, blocks, details = subject.kept(name, key, make)
    said = [robustness(sweep) or "There is no other recorded group to compare with."]
    # A disparity in errors can be against the group that the decision rate favours.
    is_grave = any(g.state == State.DISPARITY and g.metric.is_decision_rate for g in part.findings)
    said.insert(is_grave, error_disparities(sweep))
    lead, *others = filter(None, said)
    return View(
        f"Scores by {attribute}",
        [
            Lead(lead),
            *map(Paragraph, others),
            *remarks,
            *sweep.at(sides.scale.sign * float(cutoff)),
            *blocks,
        ],
        details,
        [
            "A gap that keeps its sign at every cut-off does not come from the choice of cut-off. "
            "“Clearly” means that the 95% interval leaves out 0, which makes no allowance for "
            "the number tried.",
            "The standardised difference is the gap between mean scores, divided by their pooled "
            "standard deviation. Scores in words count as 1, 2, 3 and so on.",
            "AUC is the chance that someone with the positive outcome is ranked ahead of someone "
            "without it, within the group. It is 0.5 for guessing.",
            "Calibration asks whether a score means the same in every group. If it does, their "
            "lines lie on one another.",
        ],
    )


def _whatever_the_cutoff(
    subject: Subject, part: Breakdown, profile: ScoreProfile
) -> tuple[list[Block], list[Block], list[Block]]:
    """Remarks for the top of the view, its further blocks, and its details."""
    lines, fairness = GroupLines(part), subject.system.fairness
    blocks: list[Block] = [
        _distributions(subject, lines, profile.bars),
        _grid(subject, part, profile),
    ]
    if not any(profile.curves):
        why = findings.ONE_SIDED if fairness.one_sided else findings.NO_OUTCOMES
        return [], [*blocks, Notice(why)], []
    blocks += [*same_score_grid(subject, lines, profile.bands), _ranking(subject, lines, profile)]
    blocks += _base_rates(subject, part)
    remarks: list[Block] = [*map(Paragraph, same_score_remarks(subject, part.name))]
    return remarks, blocks, [_calibration_grid(subject, lines, profile.bands)]


def _distributions(subject: Subject, lines: GroupLines, bars: Bands) -> Figure:
    scale, people = subject.system.sides.scale, bars.people.sum(axis=2)
    middles = np.where(people.any(axis=1), (bars.starts + bars.ends) / 2, bars.starts)
    shares = people / np.maximum(people.sum(axis=0), 1)
    shown = [at for at in lines.shown if people[:, at].sum() >= SMALL_GROUP] or lines.shown
    recorded = scale.sign * middles
    marks = [m for at in shown for m in lines.line(at, recorded.tolist(), shares[:, at].tolist())]
    y = percent_axis([0, 1.08 * float(shares[:, shown].max())], "Share of the group")
    chart = Chart(score_axis(scale, recorded, "Score", 8), y, marks)
    note = f"Groups under {SMALL_GROUP} people are left off." * (shown != lines.shown) + lines.note
    return Figure("How scores are spread", [chart], 100, lines.legend(shown), note.strip(), 420)


def _grid(subject: Subject, part: Breakdown, profile: ScoreProfile) -> Grid:
    lines, scale = GroupLines(part), subject.system.sides.scale
    spreads = [spread.mirrored() if scale.low_is_positive else spread for spread in profile.spreads]
    write, has_auc = number_writer(spreads), any(profile.curves)
    rows = []
    for at, own in enumerate(spreads):
        gap = Contrast() if lines.reference is None else contrast(own, spreads[lines.reference])
        standardised = figures.with_interval(gap.standardised, figures.standardised)
        auc = figures.with_interval(profile.aucs[at], partial(figures.decimal, digits=3))
        if profile.aucs[at].defined:
            auc = marked_cell(auc, _rarer_outcome(profile, at))
        rows.append(
            [
                marked(lines.names[at], own.people),
                f"{own.people:,}",
                figures.with_interval(own.mean, write) if own.mean.defined else WITHHELD,
                "reference" if at == lines.reference else standardised,
                *[auc] * has_auc,
            ]
        )
    header = ["Group", "People", "Mean score", "Standardised difference", *["AUC"] * has_auc]
    note = small_note(rows, "With 95% intervals.")
    if any(SMALL_MARK in row[-1] for row in rows):
        note += " For an AUC, that counts only those with the rarer outcome."
    return Grid(f"Scores by {part.name}", header, rows, note)


def _rarer_outcome(profile: ScoreProfile, group: int) -> int:
    """How well a score ranks a group rests on these few, however large the group is."""
    return int(profile.bars.people[:, group, :2].sum(axis=0).min())


def _outcome_rates(bands: Bands, group: int) -> list[Rate]:
    known = bands.people[:, group, :2]
    return rates(known[:, 1], known.sum(axis=1))


def _ranking(subject: Subject, lines: GroupLines, profile: ScoreProfile) -> Figure:
    scale, bands = subject.system.sides.scale, profile.bands
    curves: list[Mark] = [Line([0, 1], [0, 1], "muted", 0.7, dashed=True)]
    calibration: list[Mark] = []
    recorded = scale.sign * bands.means
    step = float(np.ptp(recorded)) / len(recorded)
    shown = [at for at in lines.shown if profile.spreads[at].people >= SMALL_GROUP]
    # Many lines that zigzag by chance would hide those that say something.
    fewest = SMALL_GROUP if len(shown) > 2 else _FEWEST_IN_A_BAND
    drawn = []
    for group in shown:
        marks_before = len(curves) + len(calibration)
        if (curve := profile.curves[group]) and _rarer_outcome(profile, group) >= SMALL_GROUP:
            curves += lines.line(group, curve.fpr.tolist(), curve.tpr.tolist())
        solid = [
            rate if rate.denominator >= fewest else Rate() for rate in _outcome_rates(bands, group)
        ]
        calibration += lines.with_intervals(group, recorded.tolist(), solid, step)
        drawn += [group] * (len(curves) + len(calibration) > marks_before)
    charts = [
        Chart(
            percent_axis(title="False positive rate"),
            percent_axis(title="True positive rate"),
            curves,
            "ROC curves",
        ),
        Chart(
            score_axis(scale, recorded, "Score"),
            percent_axis(),
            calibration,
            "Calibration: positive outcomes",
        ),
    ]
    note = (
        f"A curve needs {SMALL_GROUP} people with each outcome. "
        f"Calibration gives the share who {subject.phrases.positive_outcome}, with its 95% "
        f"interval, where a group has {fewest} people in the band.{lines.note}"
    )
    return Figure("Ranking and calibration", charts, 150, lines.legend(drawn), note, widest=260)


def _calibration_grid(subject: Subject, lines: GroupLines, bands: Bands) -> Grid:
    scale = subject.system.sides.scale

    def label(at: int) -> str:
        if bands.starts[at] == bands.ends[at] and not bands.starts[at] % 1:
            return scale.written(scale.sign * bands.starts[at])
        ends = [scale.sides(bands.starts[at])[0]] if at else []
        ends += [scale.sides(start)[1] for start in bands.starts[at + 1 : at + 2]]
        return ", ".join(ends) or "Any"

    def cell(rate: Rate) -> str:
        return marked_cell(figures.rate_cell(rate), rate.denominator) if rate.defined else "nobody"

    columns = [map(cell, _outcome_rates(bands, group)) for group in lines.shown]
    rows = [[label(at), *cells] for at, cells in enumerate(zip(*columns, strict=True))]
    return Grid(
        f"The share who {subject.phrases.positive_outcome}, by score",
        ["Score", *(lines.names[at] for at in lines.shown)],
        rows[:: scale.sign],
        small_note(rows, f"Under each rate: its 95% interval and counts.{lines.note}"),
    )


def _base_rates(subject: Subject, part: Breakdown) -> Iterator[Block]:
    if differing := base_rates_differ(subject, part):
        yield Paragraph(
            f"{differing} With the same error rates, positive decisions would be right more often "
            "in the group with the higher base rate, so no imperfect score can make error rates "
            "and predictive values all equal."
        )


def base_rates_differ(subject: Subject, part: Breakdown) -> str:
    """Of the largest group whose base rate clearly differs from the reference's, if any does."""
    lines = GroupLines(part)
    if lines.reference is None:
        return ""
    k, n = subject.metrics["base_rate"].of(part.counts.people)
    other = [lines.reference] * len(k)
    gaps = enumerate(differences(k, n, k[other], n[other]))
    differing = [at for at, gap in gaps if gap.defined and not gap.may_be_zero]
    if group := max(zip(n[differing].tolist(), differing, strict=True), default=None):
        own, usual = (part.rates["base_rate"][at] for at in (group[1], lines.reference))
        return (
            f"Base rates differ{'' if subject.system.is_recorded else ' on the test rows'}: "
            f"{figures.percent(own.value)} of the "
            f"{group_name(lines.names[group[1]])} {subject.phrases.positive_outcome}, against "
            f"{figures.percent(usual.value)} of the {group_name(part.reference)}."
        )
    return ""
