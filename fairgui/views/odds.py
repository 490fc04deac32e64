"""Odds ratios of a logistic regression, and its analysis of deviance."""

import math
from functools import partial

import numpy as np

from fairgui.core.errors import in_words
from fairgui.document.axes import plain, ratio_axis, row_axis, rows_height, zero_line
from fairgui.document.blocks import Block, Figure, Grid, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Key, Mark
from fairgui.explain import odds as refit
from fairgui.explain.odds import Odds, OddsRatio
from fairgui.fairness.counts import JOINER
from fairgui.fairness.results import Estimate
from fairgui.models.encoding import Feature
from fairgui.views import figures
from fairgui.views.findings import STAND_IN
from fairgui.views.gap_charts import dot_with_interval, log_place
from fairgui.views.subject import CannotApply, Subject
from fairgui.views.terms import first_round_note, repeats_notice, term

_MOST_PROTECTED, _STRONGEST = 10, 8


def odds_of(subject: Subject) -> Odds:
    """A protected attribute's baseline is its reference group, where one has been chosen."""
    trained = subject.model.trained
    baselines = {g.attribute: g.reference for g in subject.results.groupings if g.reference}
    make = partial(refit.odds_ratios, trained, baselines, subject.progress)
    return subject.kept("odds", (trained, *baselines.items()), make)


def odds_ratios(subject: Subject) -> View:
    model = subject.model
    if not model.trained.kind.is_linear:
        raise CannotApply(
            "Odds ratios belong to logistic regression. Choose it at the top, or train it in the "
            "Models step."
        )
    odds = odds_of(subject)
    if not odds.ratios:
        raise CannotApply(f"No odds ratio can be estimated. {' '.join(_dropped(odds))}")
    protected = [r for r in odds.ratios if any(f.owner in subject.plan.attributes for f in r.term)]
    others = sorted((r for r in odds.ratios if r not in protected), key=_certain_size, reverse=True)
    blocks: list[Block] = [
        Lead(_lead(subject, odds, protected or others)),
        *repeats_notice(model),
        _figure(protected[:_MOST_PROTECTED], others[:_STRONGEST], odds),
        *map(Paragraph, _dropped(odds)),
    ]
    if note := first_round_note(model):
        blocks.append(Paragraph(note.strip()))
    if odds.deviance:
        blocks[1:1] = [
            Notice(
                "An input that is in an interaction has its own ratio only where its "
                "partner is 0, or "
                "at the value that its others are set against. An interaction's ratio says "
                "how much "
                "the partner multiplies it."
            )
        ]
        blocks.append(_deviance_grid(odds, subject.rules.alpha))
    rows = [
        [_inputs(r), _contrasts(r), _write(r.value), figures.interval(_estimate(r), _write)]
        for r in (*protected, *others)
    ]
    return View(
        "Odds ratios",
        blocks,
        [
            Grid(
                "Every odds ratio",
                ["Input", "Comparison", "Odds ratio", "95% interval"],
                rows,
                "",
                2,
            )
        ],
        [
            "An odds ratio of 2 means twice the odds of the positive outcome, with every other "
            "input held equal. 1 means no difference. Odds are not probabilities.",
            "A category is compared with its commonest value, or with its reference group if you "
            "have chosen one. Models see the file's own values, not merged groups or bands.",
            "The ratios come from refitting on the training rows with no penalty and no "
            "resampling, which is what makes their intervals valid. They are not adjusted for the "
            "number of terms.",
            "Add interaction terms to see an analysis of deviance, which tests what each one adds.",
            STAND_IN,
        ],
    )


def _lead(subject: Subject, odds: Odds, candidates: list[OddsRatio]) -> str:
    if pairs := [row for row in odds.deviance if len(row.inputs) > 1]:
        real = [JOINER.join(row.inputs) for row in pairs if row.p < subject.rules.alpha]
        return (
            f"Of {figures.counted(len(pairs), 'interaction')}, {len(real) or 'none'} "
            f"{'improve' if len(real) > 1 else 'improves'} the fit by more than chance"
            f"{f': {in_words(real)}' if real else ''}."
        )
    first = max(candidates, key=_certain_size)
    return (
        "With the other inputs held equal, the odds that a person "
        f"{subject.phrases.positive_outcome} "
        f"are {_write(first.value)} times as high for “{_inputs(first)}: {_contrasts(first)}” "
        f"(95% interval {figures.interval(_estimate(first), _write)})."
    )


def _write(value: float) -> str:
    return "over 1,000" if value > 1000 else figures.decimal(value, 2, apart_from=(0,))


def _estimate(ratio: OddsRatio) -> Estimate:
    return Estimate(ratio.value, ratio.low, ratio.high)


def _certain_size(ratio: OddsRatio) -> float:
    """How far the whole interval is from 1, so that a wild estimate from few rows does not lead."""
    is_bounded = math.isfinite(ratio.high)
    return max(log_place(ratio.low), -log_place(ratio.high)) if is_bounded else -math.inf


def _inputs(ratio: OddsRatio) -> str:
    return JOINER.join(feature.input.name for feature in ratio.term)


def _contrasts(ratio: OddsRatio) -> str:
    return JOINER.join(map(_contrast, ratio.term, ratio.steps, strict=True))


def _contrast(feature: Feature, step: float) -> str:
    if feature.role == "level":
        return f"{feature.label} against {feature.baseline}"
    if feature.role == "empty":
        return "empty against the median"
    if (source := feature.input).kind == "ordered":
        ends = (source.label(int(end(source.of_level))) for end in (np.nanargmax, np.nanargmin))
        return "{} against {}, as a trend".format(*ends)
    return f"{plain(step)} higher"


def _dropped(odds: Odds) -> list[str]:
    reasons = (
        (odds.aliased, "Left out, because other terms already determine them"),
        (odds.carrying, "Ratios that include the effect of those left out"),
        (odds.separated, "No stable ratio, because the inputs fix the outcome for some people"),
    )
    return [
        f"{why}: {in_words(JOINER.join(map(term, each)) for each in terms)}."
        for terms, why in reasons
        if terms
    ]


def _deviance_grid(odds: Odds, alpha: float) -> Grid:
    empty, *added = odds.deviance
    rows = [["No inputs", "–", "–", figures.decimal(empty.residual, 1), "–"]]
    rows += [
        [
            JOINER.join(row.inputs),
            str(row.degrees),
            *(figures.decimal(value, 1) for value in (row.drop, row.residual)),
            figures.p_value(row.p, alpha),
        ]
        for row in added
    ]
    header = ["Term", "Degrees of freedom", "Drop in deviance", "Deviance left", "p"]
    note = "Terms are added in this order, and each is tested against those above it (chi-squared)."
    return Grid("Analysis of deviance", header, rows, note)


def _figure(protected: list[OddsRatio], others: list[OddsRatio], odds: Odds) -> Figure:
    shown = protected + others
    y = row_axis([f"{_inputs(r)}\n{_contrasts(r)}" for r in shown])
    x = ratio_axis([end for r in shown for end in (r.low, r.high)], "Odds ratio")
    marks: list[Mark] = [zero_line(y)]
    legend = [
        Key("Protected attribute", "series1", "diamond"),
        Key("Other input", "series0", "circle"),
    ]
    for row, ratio in enumerate(shown):
        key = legend[row >= len(protected)]
        tip = figures.with_interval(_estimate(ratio), _write)
        marks += dot_with_interval(_estimate(ratio), x, -row, log_place, key.colour, key.shape, tip)
    note = (
        f"{len(shown)} of {len(odds.ratios)} terms: protected attributes, then the strongest "
        f"others. Lines are 95% intervals, from {odds.rows:,} training rows."
    )
    return Figure("Odds ratios", [Chart(x, y, marks, striped=True)], rows_height(y), legend, note)
