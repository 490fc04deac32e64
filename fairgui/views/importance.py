"""Which inputs move a model's score most: global importance and the SHAP summary."""

from collections.abc import Sequence

import numpy as np

from fairgui.core.errors import in_words
from fairgui.document.axes import number_axis, row_axis, rows_height, zero_line
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Chart, Key, Mark, Rect, Text
from fairgui.document.palette import LOW_TO_HIGH, blend
from fairgui.explain.shap_values import Shap
from fairgui.explain.strata import strata_of
from fairgui.models.inputs import Input
from fairgui.views.figures import decimal, percent
from fairgui.views.findings import STAND_IN
from fairgui.views.shap_charts import DOTS, SAME_SCORE, sample_note, shap_meaning, swarm
from fairgui.views.subject import CannotApply, Subject, finished
from fairgui.views.terms import repeats_notice

_STRONGEST = 10
_SHADES = 7


def importance(subject: Subject) -> View:
    shap = finished(subject.model.shap, "SHAP values")
    ranked, protected = shap.importance(), subject.plan.attributes
    shown = _shown(subject, shap)
    marks: list[Mark] = []
    longest = max(ranked.values()) or 1
    for row, name in enumerate(shown):
        colour = "series1" if name in protected else "series0"
        marks += [
            Rect(0, ranked[name], -row - 0.33, -row + 0.33, colour, name),
            Text(ranked[name] + longest / 100, -row, decimal(ranked[name], 3), align="left"),
        ]
    x = number_axis([0, 1.12 * longest], f"Mean absolute SHAP value ({shap.scale})", margin=0)
    y = row_axis([_label(subject, name) for name in shown])
    legend = [Key("Protected attribute (*)", "series1"), Key("Other input", "series0")]
    note = f"The strongest inputs and the protected attributes. {sample_note(subject, shap)}"
    if not set(shown) & set(subject.plan.attributes):
        legend, note = [], f"The strongest inputs. {sample_note(subject, shap)}"
    total = sum(ranked.values()) or float("nan")
    rows = [
        [
            _label(subject, name),
            str(rank) if value else "unused",
            decimal(value, 4),
            percent(value / total),
        ]
        for rank, (name, value) in enumerate(ranked.items(), start=1)
    ]
    header = ["Input", "Rank", f"Mean absolute SHAP ({shap.scale})", "Share of the total"]
    return View(
        "Importance",
        [
            Lead(_lead(subject, ranked)),
            *repeats_notice(subject.model),
            Figure("Global importance", [Chart(x, y, marks)], rows_height(y, 15), legend, note),
        ],
        [Grid("Importance of every input", header, rows, _star_note(rows))],
        [
            "An input's importance is how far, on average, it moves a person's score up or down.",
            "An unimportant protected attribute does not mean no gap: other inputs can carry it.",
            shap_meaning(subject, shap),
            STAND_IN,
        ],
    )


def shap_summary(subject: Subject) -> View:
    shap = finished(subject.model.shap, "SHAP values")
    if not shap.values.any():
        raise CannotApply(SAME_SCORE)
    design, shown = subject.model.trained.design, _shown(subject, shap)
    columns = {name: shap.values[:, shap.inputs.index(name)] for name in shown}
    x = number_axis(
        [float(end(values[:DOTS])) for values in columns.values() for end in (np.min, np.max)],
        f"SHAP value ({shap.scale})",
    )
    y = row_axis([_label(subject, name) for name in shown])
    marks: list[Mark] = [zero_line(y)]
    rows = []
    for row, (name, values) in enumerate(columns.items()):
        source = design.source(name)
        marks += swarm(values[:DOTS], -row, x, _colours(source, shap))
        strata = strata_of(source, shap.rows)
        means = strata.means(values)
        extremes = [
            f"{strata.labels[at]}\n{decimal(means[at], 3, signed=True)} on average"
            for at in strata.extremes(values)
        ]
        rows.append([_label(subject, name), *(extremes if np.ptp(means) else ["no effect"] * 2)])
    legend = [
        Key("Low value, or No", LOW_TO_HIGH[0], "circle"),
        Key("High value, or Yes", LOW_TO_HIGH[2], "circle"),
        Key("Empty, or has no order", "muted", "circle"),
    ]
    note = f"{sample_note(subject, shap, dots=True)} {_star_note(rows)}".strip()
    strongest, raises, lowers = (cell.split("\n")[0] for cell in rows[0])
    return View(
        "SHAP summary",
        [
            Lead(
                f"The strongest input is {strongest}. It pushes the score highest at “{raises}” "
                f"and lowest at “{lowers}”."
            ),
            *repeats_notice(subject.model),
            Figure("SHAP summary", [Chart(x, y, marks)], rows_height(y, 19), legend, note),
        ],
        [Grid("Which values move the score", ["Input", "Highest at", "Lowest at"], rows, "", 3)],
        [
            "Each dot is one person. Dots to the right of 0 had their score raised by that input, "
            "and dots to the left had it lowered.",
            shap_meaning(subject, shap),
            STAND_IN,
        ],
    )


def _shown(subject: Subject, shap: Shap) -> list[str]:
    return [
        name
        for rank, name in enumerate(shap.importance())
        if rank < _STRONGEST or name in subject.plan.attributes
    ]


def _star_note(rows: Sequence[Sequence[str]]) -> str:
    return "* A protected attribute." * any("*" in row[0] for row in rows)


def _label(subject: Subject, name: str) -> str:
    return f"{name} *" if name in subject.plan.attributes else name


def _lead(subject: Subject, importance: dict[str, float]) -> str:
    used = [name for name, value in importance.items() if value]
    if not used:
        return SAME_SCORE
    text = f"The model relies most on {in_words(used[:3])}."
    protected = [name for name in importance if name in subject.plan.attributes]
    if places := [f"{name} ranks {used.index(name) + 1}" for name in protected if name in used]:
        text += f" Of its {len(importance)} inputs, {in_words(places)}."
    if unused := [name for name in protected if name not in used]:
        text += f" It does not use {in_words(unused, 'or')}."
    return text


def _colours(source: Input, shap: Shap) -> list[str]:
    values = source.values(shap.rows[:DOTS])
    if source.kind == "category":
        levels = source.column.levels
        yes, no = levels.among(["yes", "y", "true", "1"]), levels.among(["no", "n", "false", "0"])
        is_yes_or_no = (yes | no | levels.missing).all()
        values = np.select([yes & is_yes_or_no, no & is_yes_or_no], [1, 0], np.nan)[
            values.astype(int)
        ]
    # Shades go by rank, so that one outlier does not make everyone else look low.
    distinct = np.unique(values[~np.isnan(values)])
    shades = np.round(np.searchsorted(distinct, values) / max(len(distinct) - 1, 1) * (_SHADES - 1))
    return [
        "muted" if np.isnan(value) else blend(LOW_TO_HIGH, shade / (_SHADES - 1))
        for value, shade in zip(values, shades.tolist(), strict=True)
    ]
