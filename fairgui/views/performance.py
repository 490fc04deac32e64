"""How well each system predicts: a comparison table, ROC curves and confusion matrices."""

from collections.abc import Sequence
from itertools import batched

from fairgui.audit.results import MEASURES, Results, System
from fairgui.core.errors import in_words
from fairgui.document.axes import column_axis, percent_axis, plain, row_axis
from fairgui.document.blocks import Block, Figure, Grid, Lead, Notice, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points, Rect, Shape, Text
from fairgui.document.palette import BLUES, blend, ink_on, series
from fairgui.fairness.counts import FN, FP, JOINER, TN, TP
from fairgui.fairness.metrics import KNOWN
from fairgui.models.oversampling import RESAMPLING_NAMES
from fairgui.models.training import Trained
from fairgui.views import figures, findings
from fairgui.views.figures import decimal, percent
from fairgui.views.phrases import outcome_phrases
from fairgui.views.subject import CannotApply, Dataset

_SHAPES: tuple[Shape, ...] = ("circle", "square", "diamond", "ring")


def performance(data: Dataset) -> View:
    results = data.results
    if results.outcome is None:
        raise CannotApply(
            "Performance and training need a column of true outcomes. If the file has one, add it "
            "with Change set-up."
        )
    if not results.systems:
        raise CannotApply("The comparison appears here as soon as a model has been trained.")
    systems = [*results.systems, *([results.baseline] if results.baseline else [])]
    complete = [system for system in results.systems if not system.fairness.one_sided]
    blocks: list[Block] = [Lead(_lead(results, complete)), _comparison_grid(systems)]
    if len(complete) < len(results.systems):
        blocks.append(Notice(findings.ONE_SIDED))
    if scored := [system for system in complete if system.roc]:
        blocks.append(_roc_figure(scored))
    across = 2 if len(complete) == 4 else 3
    blocks += [_confusion_figure(results, row) for row in batched(complete, across, strict=False)]
    positive, _ = outcome_phrases(results.plan, results.outcome)
    return View(
        "Performance",
        blocks,
        [_tuning_grid(results)] if results.models else [],
        [
            f"Positive means people who {positive}. Precision is the share of positive decisions "
            "that were right, and recall the share of positive outcomes that were caught. F1 "
            "balances the two.",
            "AUC is the chance that a person with the positive outcome has a higher score than a "
            "person without it. 0.5 is guessing, and 1 is perfect. It needs scores.",
            "Models are judged only on test rows, which they never saw in training. A model "
            "that cannot beat the majority baseline is no use.",
        ],
    )


def _lead(results: Results, systems: Sequence[System]) -> str:
    if not systems:
        return "The outcomes that are known are not enough to say how accurate the decisions were."
    if not (results.models and results.baseline):
        accuracy = systems[0].fairness.overall["accuracy"]
        return (
            f"The decisions from “{systems[0].name}” matched the outcome for "
            f"{percent(accuracy.value)} of people ({figures.fraction(accuracy)})."
        )
    best = max((system for system, _ in results.models), key=lambda s: s.performance["auc"])
    verb = "has the highest AUC of the models," if len(results.models) > 1 else "has an AUC of"
    return (
        f"{best.name} {verb} {decimal(best.performance['auc'], 3)} (0.5 is guessing, and 1 is "
        "perfect). It is right for "
        f"{percent(best.performance['accuracy'])} of {best.audited:,} test rows, against "
        f"{percent(results.baseline.performance['accuracy'])} for the majority baseline, which "
        "gives everyone the commoner outcome."
    )


def _comparison_grid(systems: Sequence[System]) -> Grid:
    def row(system: System) -> list[str]:
        overall = system.fairness.overall
        cells = [
            figures.with_interval(overall[key], lambda value: decimal(value, 3))
            for key in ("accuracy", "ppv", "tpr")
        ]
        auc = "no scores" if system.sides.scores is None else decimal(system.performance["auc"], 3)
        judged = f"{int(system.people[list(KNOWN)].sum()):,}"
        rows = "rows with an outcome" if system.is_recorded else "test rows"
        return [
            f"{system.name}\n{judged} {rows}",
            *cells,
            decimal(system.performance["f1"], 3),
            auc,
        ]

    rows = [row(system) for system in systems]
    return Grid("Comparison", ["System", *MEASURES.values()], rows, "Ranges are 95% intervals.")


def _roc_figure(systems: Sequence[System]) -> Figure:
    marks: list[Mark] = [Line([0, 1], [0, 1], "muted", 0.7, dashed=True)]
    legend = []
    for place, system in enumerate(systems):
        assert system.roc is not None
        fpr, tpr = (system.fairness.overall[key].value for key in ("fpr", "tpr"))
        colour, shape = series(place), _SHAPES[place % len(_SHAPES)]
        tip = f"{system.name} at its cut-off: {percent(fpr)} false, {percent(tpr)} true positives"
        marks += [
            Line(system.roc.fpr.tolist(), system.roc.tpr.tolist(), colour, 1.4),
            Points([fpr], [tpr], colour, 3, shape, tip),
        ]
        legend.append(Key(f"{system.name} (AUC {decimal(system.roc.auc, 3)})", colour, shape))
    x, y = percent_axis(title="False positive rate"), percent_axis(title="True positive rate")
    note = "Each symbol marks the cut-off in use. The dashed line is guessing."
    return Figure("ROC curves", [Chart(x, y, marks)], 190, legend, note, widest=250)


def _confusion_figure(results: Results, systems: Sequence[System]) -> Figure:
    x, y = (
        column_axis(["Positive", "Negative"], "Decision"),
        row_axis(["Positive", "Negative"], "Outcome"),
    )
    short = {
        system: f"Alternative {at}" if len(results.alternatives) > 1 else "The alternative"
        for at, system in enumerate(results.alternatives, start=1)
        if system in systems
    }
    charts = []
    for system in systems:
        total = max(int(system.people[list(KNOWN)].sum()), 1)
        marks: list[Mark] = []
        for kind, column, row in ((TP, 0, 0), (FN, 1, 0), (FP, 0, -1), (TN, 1, -1)):
            share = system.people[kind] / total
            colour = blend(BLUES, min(1.5 * share, 1))
            marks += [
                Rect(column - 0.49, column + 0.49, row - 0.48, row + 0.48, colour),
                Text(column, row, f"{system.people[kind]:,}\n{percent(share)}", ink_on(colour)),
            ]
        charts.append(Chart(x, y, marks, short.get(system, system.name)))
    note = " ".join(f"{name} is {system.name}." for system, name in short.items())
    title = "Confusion matrices" if len(charts) > 1 else "Confusion matrix"
    return Figure(title, charts, 72, note=note, widest=150)


def _tuning_grid(results: Results) -> Grid:
    def settings(trained: Trained) -> str:
        chosen = [f"{name} = {plain(value)}" for name, value in trained.settings.items()]
        terms = trained.recipe.terms
        features = trained.design.features
        fitted = (
            JOINER.join(features[at].input.name for at in pair) for pair in terms.products(features)
        )
        chosen += [f"with {pair}" for pair in dict.fromkeys(fitted)]
        chosen += [f"without {name}" for name in terms.without]
        return ", ".join(chosen) or in_words(member.kind.name for member in trained.members)

    models = [model.trained for _, model in results.models]
    rows = [
        [
            trained.kind.name,
            settings(trained),
            "As its members" if trained.members else RESAMPLING_NAMES[trained.recipe.resampling],
            decimal(trained.cross_validated_auc, 3),
        ]
        for trained in models
    ]
    design = models[0].design
    total = len(design.train_rows)
    sample = "all" if design.tuning_rows == total else f"a random {design.tuning_rows:,} of"
    notes = [
        f"Chosen by {len(design.folds)}-fold cross-validation on AUC, in {sample} {total:,} "
        "training rows."
    ]
    if results.plan.training.cross_fit:
        notes.append("Each cross-fitted round is tuned by itself; these are the first round's.")
    if any("C" in trained.settings for trained in models):
        notes.append("The smaller C is, the more firmly a model is kept simple.")
    notes += dict.fromkeys(filter(None, (trained.remark for trained in models)))
    header = ["Model", "Settings chosen", "Resampling", "Cross-validated AUC"]
    return Grid("Tuning", header, rows, " ".join(notes), word_columns=3)
