"""How one input, or one pair of inputs, moves a model's score."""

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.document.axes import number_axis, row_axis, rows_height, zero_line
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Axis, Chart, Key, Mark, Points, Shape
from fairgui.document.palette import series
from fairgui.explain.shap_values import Shap
from fairgui.explain.strata import Strata, strata_of
from fairgui.views.figures import decimal
from fairgui.views.findings import STAND_IN
from fairgui.views.shap_charts import DOTS, sample_note, shap_meaning, swarm
from fairgui.views.subject import CannotApply, Subject, finished
from fairgui.views.terms import repeats_notice

STRONGEST_PARTNER = ""

_SHAPES: tuple[Shape, ...] = ("circle", "square", "diamond", "ring")


def input_choices(subject: Subject) -> dict[str, str]:
    """The protected attributes, then the other inputs."""
    owners = subject.model.trained.design.owners
    protected = [name for name in subject.plan.attributes if name in owners]
    return {name: name for name in (*protected, *sorted(owners, key=str.casefold))}


def partner_choices(subject: Subject) -> dict[str, str]:
    return {STRONGEST_PARTNER: "Its strongest partner", **input_choices(subject)}


def main_effect(subject: Subject, name: str) -> View:
    model = subject.model
    shap = finished(model.shap or model.interactions, "SHAP values")
    panels = []
    if model.shap:
        is_additive = model.trained.kind.is_linear and not model.trained.recipe.terms.interactions
        title = "Main effect" if is_additive else "Whole effect, with interactions"
        panels.append((title, model.shap, model.shap.values[:, shap.inputs.index(name)]))
    if model.interactions:
        at = shap.inputs.index(name)
        panels.append(
            ("Main effect alone", model.interactions, model.interactions.values[:, at, at])
        )
    # The interaction rows are the first of the SHAP rows, so one set of strata serves both.
    strata = strata_of(model.trained.design.source(name), shap.rows)
    means = [strata.means(values) for _, _, values in panels]
    drawn = np.concatenate([*(values[:DOTS] for _, _, values in panels), *means, [0]])
    x = number_axis(drawn.tolist(), f"SHAP value ({shap.scale})")
    y = row_axis(strata.labels)
    charts = [
        Chart(x, y, _effect_marks(strata, values, x, y), title) for title, _, values in panels
    ]
    rows = [
        [label, f"{size:,}", *(decimal(mean[row], 3, signed=True) for mean in means)]
        for row, (label, size) in enumerate(zip(strata.labels, strata.sizes.tolist(), strict=True))
    ]
    highest, lowest = strata.extremes(panels[0][2])
    note = " ".join(
        f"{title}: {sample_note(subject, source, dots=True).replace('From', 'from')}"
        for title, source, _ in panels
    )
    legend = [Key("One person", "series4", "circle"), Key("Average", "ink", "diamond")]
    return View(
        f"Main effect of {name}",
        [
            Lead(
                f"On average, {name} moves the score by {rows[highest][2]} at “{rows[highest][0]}” "
                f"and by {rows[lowest][2]} at “{rows[lowest][0]}”, on the {shap.scale} scale."
            ),
            *repeats_notice(model, about=name),
            Figure(f"Effect of {name}", charts, rows_height(y), legend, note),
        ],
        [
            Grid(
                f"Average effect of {name} ({shap.scale})",
                [name, "Rows", *(p[0] for p in panels)],
                rows,
            )
        ],
        [
            "An input's whole effect is its main effect, which depends on its own value alone, "
            "plus its share of every interaction with another input.",
            "The main effect alone is shown for models whose SHAP interactions have been run. "
            "In a regression with no interaction terms, the two are the same.",
            shap_meaning(subject, shap),
            STAND_IN,
        ],
    )


def interactions(subject: Subject, name: str, partner: str) -> View:
    model = subject.model
    if model.trained.kind.is_linear:
        raise CannotApply(
            "A regression has only the interactions that you give it, under Odds ratios."
        )
    if not model.trained.kind.is_of_trees:
        raise CannotApply(
            "SHAP interactions are for the tree, the forest and XGBoost. For this model, see two "
            "inputs together under Partial dependence."
        )
    if not (model.interactions or model.trained.kind.quick_interactions):
        finished(None, "SHAP interactions for forests too")
    shap = finished(model.interactions, "SHAP interactions")
    if name == partner or len(shap.inputs) < 2:
        raise CannotApply("An interaction needs two different inputs.")
    at = shap.inputs.index(name)
    # A pair's interaction is split equally between its two cells.
    strength = 2 * np.abs(shap.values).mean(axis=0)
    np.fill_diagonal(strength, -1)
    other = shap.inputs.index(partner) if partner else int(strength[at].argmax())
    pairs = zip(*np.triu_indices(len(strength), 1), strict=True)
    rows = [
        [shap.inputs[first], shap.inputs[second], decimal(strength[first, second], 4)]
        for first, second in sorted(pairs, key=lambda pair: -strength[pair])[:10]
    ]
    header = ["Input", "With", f"Mean absolute interaction ({shap.scale})"]
    alone = float(np.abs(shap.values[:, at, at]).mean())
    return View(
        f"Interactions of {name}",
        [
            Lead(
                f"Together, {name} and {shap.inputs[other]} move the score by a further "
                f"{decimal(strength[at, other], 3)} on average, on the {shap.scale} scale. "
                f"The main effect of {name} averages {decimal(alone, 3)}."
            ),
            *repeats_notice(model, about=name),
            _interaction_figure(subject, shap, at, other),
        ],
        [Grid("The model's strongest interactions", header, rows, word_columns=2)],
        [
            "An interaction is the part of a score that comes from two inputs together, beyond "
            "what each does alone. Symbols far apart on one row mean that the second input "
            "changes what the first one does.",
            shap_meaning(subject, shap),
            STAND_IN,
        ],
    )


def _effect_marks(strata: Strata, values: Floats, x: Axis, y: Axis) -> list[Mark]:
    marks: list[Mark] = [zero_line(y)]
    drawn = values[:DOTS]
    for row, mean in enumerate(strata.means(values).tolist()):
        if not np.isnan(mean):
            members = drawn[strata.of_row[: len(drawn)] == row]
            tip = f"{strata.labels[row]}: {decimal(mean, 3, signed=True)} on average"
            marks += swarm(members, -row, x, ["series4"] * len(members))
            marks.append(Points([mean], [-row], "ink", 2.4, "diamond", tip))
    return marks


def _interaction_figure(subject: Subject, shap: Shap, first: int, second: int) -> Figure:
    design, names = subject.model.trained.design, (shap.inputs[first], shap.inputs[second])
    down = strata_of(design.source(names[0]), shap.rows, most=8)
    within = strata_of(design.source(names[1]), shap.rows, most=3)
    values = 2 * shap.values[:, first, second]
    x = number_axis([0, *values.tolist()], f"SHAP interaction value ({shap.scale})")
    y = row_axis(down.labels)
    marks: list[Mark] = [zero_line(y)]
    legend = []
    for place, label in enumerate(within.labels):
        colour, shape = series(place), _SHAPES[place % len(_SHAPES)]
        legend.append(Key(f"{names[1]}: {label}", colour, shape))
        lift = 0.3 - 0.6 * place / max(len(within.labels) - 1, 1)
        for row in range(len(down.labels)):
            members = values[(down.of_row == row) & (within.of_row == place)]
            if len(members):
                mean = float(members.mean())
                tip = f"{label}: {decimal(mean, 3, signed=True)} on average ({len(members)} rows)"
                marks.append(Points(members.tolist(), [lift - row] * len(members), colour, 0.9))
                marks.append(Points([mean], [lift - row], colour, 2.8, shape, tip))
    note = f"Small dots are people, and symbols their averages. {sample_note(subject, shap)}"
    title = f"Interaction of {names[0]} with {names[1]}"
    return Figure(title, [Chart(x, y, marks, striped=True)], rows_height(y, 26), legend, note)
