"""Odds ratios of a logistic regression."""

import math

import numpy as np

from fairgui.core.errors import in_words
from fairgui.document.axes import plain, ratio_axis, row_axis, rows_height, zero_line
from fairgui.document.blocks import Block, Figure, Grid, Lead, Paragraph, View
from fairgui.document.charts import Chart, Key, Mark
from fairgui.explain.odds import Odds, OddsRatio
from fairgui.fairness.results import Estimate
from fairgui.views import figures
from fairgui.views.findings import STAND_IN
from fairgui.views.gap_charts import dot_with_interval, log_place
from fairgui.views.subject import CannotApply, Subject, finished
from fairgui.views.terms import repeats_notice, term

_MOST_PROTECTED, _STRONGEST = 10, 8


def odds_ratios(subject: Subject) -> View:
    model = subject.model
    if not model.trained.kind.is_linear:
        raise CannotApply(
            "Odds ratios belong to logistic regression. Choose it at the top, or train it in the "
            "Models step."
        )
    odds = finished(model.odds, "Odds ratios")
    if not odds.ratios:
        raise CannotApply(f"No odds ratio can be estimated. {' '.join(_dropped(odds))}")
    protected = [r for r in odds.ratios if r.feature.owner in subject.plan.attributes]
    others = sorted((r for r in odds.ratios if r not in protected), key=_certain_size, reverse=True)
    first = max(protected or others, key=_certain_size)
    blocks: list[Block] = [
        Lead(
            f"With the other inputs held equal, the odds that a person "
            f"{subject.phrases.positive_outcome} are {_write(first.value)} times as high for "
            f"“{first.feature.input.name}: {_contrast(first)}” (95% interval "
            f"{figures.interval(_estimate(first), _write)})."
        ),
        *repeats_notice(model),
        _figure(protected[:_MOST_PROTECTED], others[:_STRONGEST], odds),
        *map(Paragraph, _dropped(odds)),
    ]
    rows = [
        [
            r.feature.input.name,
            _contrast(r),
            _write(r.value),
            figures.interval(_estimate(r), _write),
        ]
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
            "The ratios come from refitting on the training rows with no penalty and no "
            "resampling, which is what makes their intervals valid. They are not adjusted for the "
            "number of terms.",
            STAND_IN,
        ],
    )


def _write(value: float) -> str:
    return "over 1,000" if value > 1000 else figures.decimal(value, 2, apart_from=(0,))


def _estimate(ratio: OddsRatio) -> Estimate:
    return Estimate(ratio.value, ratio.low, ratio.high)


def _certain_size(ratio: OddsRatio) -> float:
    """How far the whole interval is from 1, so that a wild estimate from few rows does not lead."""
    return (
        max(log_place(ratio.low), -log_place(ratio.high))
        if math.isfinite(ratio.high)
        else -math.inf
    )


def _contrast(ratio: OddsRatio) -> str:
    feature = ratio.feature
    if feature.role == "level":
        return f"{feature.label} against {feature.baseline}"
    if feature.role == "empty":
        return "empty against the median"
    if (source := feature.input).kind == "ordered":
        ends = (source.label(int(end(source.of_level))) for end in (np.nanargmax, np.nanargmin))
        return "{} against {}, as a trend".format(*ends)
    return f"{plain(ratio.step)} higher"


def _dropped(odds: Odds) -> list[str]:
    reasons = (
        (odds.aliased, "Left out, because other terms already determine them"),
        (odds.separated, "No finite ratio, because they fix the outcome for some people"),
    )
    return [f"{why}: {in_words(map(term, features))}." for features, why in reasons if features]


def _figure(protected: list[OddsRatio], others: list[OddsRatio], odds: Odds) -> Figure:
    shown = protected + others
    y = row_axis([f"{r.feature.input.name}\n{_contrast(r)}" for r in shown])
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
