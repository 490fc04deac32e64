"""Partial dependence of each class on one input."""

from fairgui.document.axes import number_axis, percent_axis, row_axis, rows_height
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Axis, Chart, Line, Mark, Points, Rect, Text
from fairgui.document.palette import series
from fairgui.explain.dependence import Dependence, partial_dependence
from fairgui.explain.strata import extremes, short_number
from fairgui.views.figures import percent
from fairgui.views.findings import STAND_IN
from fairgui.views.subject import CannotApply, Subject
from fairgui.views.terms import repeats_notice


def dependence(subject: Subject, name: str) -> View:
    model = subject.model
    # Only the protected attributes are worked out beforehand. Any other input takes a moment.
    found = model.dependence.get(name) or partial_dependence(model.trained, name, subject.progress)
    if not found.labels:
        raise CannotApply(f"“{name}” has no value that enough training rows share.")
    labels = found.labels if found.numbers is None else list(map(short_number, found.numbers))
    outcome = subject.results.outcome
    assert outcome is not None and subject.plan.outcome is not None
    column = subject.plan.outcome.column
    classes = {
        f"{column}: {', '.join(outcome.positive_labels)}": found.positive.tolist(),
        f"{column}: {', '.join(outcome.negative_labels)}": (1 - found.positive).tolist(),
    }
    charts = [
        _chart(found, labels, title, chances, series(place))
        for place, (title, chances) in enumerate(classes.items())
    ]
    rows = [
        [label, *(percent(chances[row]) for chances in classes.values())]
        for row, label in enumerate(labels)
    ]
    highest, lowest = (rows[at] for at in extremes(found.positive, found.support))
    note = (
        f"Average predicted probability of each class, over {found.rows:,} of the "
        f"{subject.system.audited:,} test rows."
    )
    height = rows_height(charts[0].y, 15) if found.numbers is None else 110
    return View(
        f"Partial dependence on {name}",
        [
            Lead(
                f"If everyone's {name} were “{highest[0]}”, the model's average score would be "
                f"{highest[1]}. At “{lowest[0]}” it would be {lowest[1]}."
            ),
            *repeats_notice(model, about=name),
            Figure(f"Partial dependence on {name}", charts, height, note=note),
        ],
        [Grid(f"Average predicted probability by {name}", [name, *classes], rows)],
        [
            "Everyone is given the same value of this input, with all else left as it was, and the "
            "model's scores are averaged. A flat result means no effect overall.",
            "It describes the model, not the world. Some of the combinations may never occur.",
            STAND_IN,
        ],
    )


def _chart(
    found: Dependence, labels: list[str], title: str, chances: list[float], colour: str
) -> Chart:
    tips = [f"{label}: {percent(chance)}" for label, chance in zip(labels, chances, strict=True)]
    marks: list[Mark] = []
    if found.numbers is None:
        for row, chance in enumerate(chances):
            marks.append(Rect(0, chance, -row - 0.32, -row + 0.32, colour, tips[row]))
            marks.append(Text(chance + 0.02, -row, percent(chance), align="left"))
        x = Axis(0, max(1, max(chances) + 0.2), percent_axis(most_ticks=5).ticks, grid=True)
        return Chart(x, row_axis(labels), marks, title)
    numbers = found.numbers.tolist()
    marks.append(Line(numbers, chances, colour, 1.5))
    marks += [
        Points([x], [y], colour, 2, tip=tip)
        for x, y, tip in zip(numbers, chances, tips, strict=True)
    ]
    y = percent_axis([max(min(chances) - 0.05, 0), min(max(chances) + 0.05, 1)])
    return Chart(number_axis(numbers, found.input, most_ticks=5), y, marks, title)
