"""Partial dependence: of each class on one input, by group, or on two inputs together."""

from functools import partial

import numpy as np

from fairgui.document.axes import column_axis, number_axis, percent_axis, row_axis, rows_height
from fairgui.document.blocks import Figure, Grid, Lead, View
from fairgui.document.charts import Axis, Chart, Key, Line, Mark, Points, Rect, Shape, Text
from fairgui.document.palette import BLUES, blend, ink_on, series
from fairgui.explain.dependence import Dependence, joint_dependence, partial_dependence
from fairgui.explain.strata import extremes
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.views.effects import input_choices
from fairgui.views.figures import percent
from fairgui.views.findings import STAND_IN, group_name
from fairgui.views.gap_charts import largest
from fairgui.views.subject import CannotApply, Subject
from fairgui.views.terms import first_round_note, repeats_notice

_BY, _AND = "by ", "and "
_SHAPES: tuple[Shape, ...] = ("circle", "square", "diamond", "ring", "left", "right")

# A lead sentence, a figure and the table behind it.
_Parts = tuple[str, Figure, Grid]


def second_choices(subject: Subject) -> dict[str, str]:
    by_group = {_BY + name: f"By group: {name}" for name in subject.plan.attributes}
    return (
        {"": "For everyone"}
        | by_group
        | {_AND + n: f"Together with {n}" for n in input_choices(subject)}
    )


def dependence(subject: Subject, name: str, second: str) -> View:
    if second.startswith(_AND):
        lead, figure, grid = _jointly(subject, name, second.removeprefix(_AND))
    elif second:
        lead, figure, grid = _by_group(subject, _found(subject, name), second.removeprefix(_BY))
    else:
        lead, figure, grid = _by_class(subject, _found(subject, name))
    return View(
        figure.title,
        [Lead(lead), *repeats_notice(subject.model, about=name), figure],
        [grid],
        [
            "Everyone is given the same value of the input, with all else left as it was, and the "
            "model's scores are averaged. A flat result means no effect overall.",
            "It describes the model, not the world. Some of the combinations may never occur.",
            STAND_IN,
        ],
    )


def _found(subject: Subject, name: str) -> Dependence:
    """Only the protected attributes are worked out beforehand. Any other input takes a moment."""
    model = subject.model
    make = partial(partial_dependence, model.trained, name, subject.progress)
    found = model.dependence.get(name) or subject.kept("dependence", (model.trained, name), make)
    if not found.labels:
        raise CannotApply(f"“{name}” has no value that enough training rows share.")
    return found


def _note(subject: Subject, rows: int, what: str = "score") -> str:
    total = subject.system.audited
    some = "all" if rows == total else f"{rows:,} of the"
    return f"Average {what}, over {some} {total:,} test rows.{first_round_note(subject.model)}"


def _table(found: Dependence, columns: dict[str, list[float]]) -> Grid:
    rows = [
        [label, *(percent(c[row]) for c in columns.values())]
        for row, label in enumerate(found.labels)
    ]
    return Grid(f"Average predicted probability by {found.input}", [found.input, *columns], rows)


def _by_class(subject: Subject, found: Dependence) -> _Parts:
    classes = {
        f"Chance that they {subject.phrases.positive_outcome}": found.positive.tolist(),
        f"Chance that they {subject.phrases.negative_outcome}": (1 - found.positive).tolist(),
    }
    draw = _bars if found.numbers is None else _curves
    charts = [
        draw(found, title, {place: chances})
        for place, (title, chances) in enumerate(classes.items())
    ]
    high, low = extremes(found.positive, found.support)
    lead = (
        f"If everyone's {found.input} were “{found.labels[high]}”, the model's average score would "
        f"be {percent(found.positive[high])}. At “{found.labels[low]}” it would be "
        f"{percent(found.positive[low])}."
    )
    height = rows_height(charts[0].y, 15) if found.numbers is None else 110
    note = _note(subject, len(found.rows), "predicted probability of each class")
    return (
        lead,
        Figure(f"Partial dependence on {found.input}", charts, height, note=note),
        _table(found, classes),
    )


def _by_group(subject: Subject, found: Dependence, attribute: str) -> _Parts:
    grouping = subject.results.grouping(attribute)
    of_row = grouping.of_row[found.rows]
    sizes = np.bincount(of_row, minlength=len(grouping.groups)).tolist()
    shown = [at for at in largest(sizes, len(_SHAPES)) if sizes[at] >= SMALL_GROUP]
    if not shown:
        raise CannotApply(
            f"No group by {attribute} has {SMALL_GROUP} people among the explained rows."
        )
    means = {
        grouping.groups[at]: found.scores[:, of_row == at].mean(axis=1).tolist() for at in shown
    }
    swings = sorted((float(np.ptp(chances)), group) for group, chances in means.items())
    lead = (
        f"{found.input} moves the average score most in the {group_name(swings[-1][1])}, by "
        f"{100 * swings[-1][0]:.1f} points, and least in the {group_name(swings[0][1])}, by "
        f"{100 * swings[0][0]:.1f}."
    )
    chart = (_dots if found.numbers is None else _curves)(
        found, "", dict(enumerate(means.values()))
    )
    legend = [Key(group, series(place), _SHAPES[place]) for place, group in enumerate(means)]
    note = (
        f"{_note(subject, len(found.rows))} The largest groups with at least {SMALL_GROUP} of them."
    )
    height = rows_height(chart.y, 22) if found.numbers is None else 140
    title = f"Partial dependence on {found.input}, by {attribute}"
    table = _table(found, {group_name(group): chances for group, chances in means.items()})
    return lead, Figure(title, [chart], height, legend, note), table


def _jointly(subject: Subject, name: str, other: str) -> _Parts:
    if name == other:
        raise CannotApply("Choose two different inputs.")
    trained = subject.model.trained
    make = partial(joint_dependence, trained, (name, other), subject.progress)
    found = subject.kept("joint dependence", (trained, name, other), make)
    (down, across), means = found.labels, found.positive
    if not means.size:
        raise CannotApply("One of the inputs has no value that enough training rows share.")
    middle, span = (means.max() + means.min()) / 2, max(float(np.ptp(means)), 0.2)
    marks: list[Mark] = []
    for row, column in np.ndindex(means.shape):
        mean = float(means[row, column])
        colour = blend(BLUES, float(np.clip(0.5 + (mean - middle) / span, 0, 1)))
        marks.append(Rect(column - 0.49, column + 0.49, -row - 0.47, -row + 0.47, colour))
        marks.append(Text(column, -row, percent(mean), ink_on(colour)))

    def at(flat: np.intp) -> str:
        row, column = divmod(int(flat), len(across))
        return f"{percent(means[row, column])} at “{down[row]}” and “{across[column]}”"

    lead = (
        f"By {name} and {other}, the average score runs from {at(means.argmin())} to "
        f"{at(means.argmax())}."
    )
    y, title = row_axis(down, name), f"Partial dependence on {name} and {other}"
    figure = Figure(
        title,
        [Chart(column_axis(across, other), y, marks)],
        rows_height(y, 20),
        note=_note(subject, found.rows),
    )
    rows = [[label, *map(percent, means[row])] for row, label in enumerate(down)]
    return (
        lead,
        figure,
        Grid(f"Average score by {name} (down) and {other} (across)", [name, *across], rows),
    )


def _bars(found: Dependence, title: str, chances: dict[int, list[float]]) -> Chart:
    [(place, values)] = chances.items()
    marks: list[Mark] = []
    for row, chance in enumerate(values):
        marks.append(Rect(0, chance, -row - 0.32, -row + 0.32, series(place)))
        marks.append(Text(chance + 0.02, -row, percent(chance), align="left"))
    x = Axis(0, max(1, max(values) + 0.2), percent_axis(most_ticks=5).ticks, grid=True)
    return Chart(x, row_axis(found.labels), marks, title)


def _score_axis(chances: dict[int, list[float]]) -> Axis:
    every = [chance for values in chances.values() for chance in values]
    return percent_axis([max(min(every) - 0.05, 0), min(max(every) + 0.05, 1)])


def _dots(found: Dependence, title: str, chances: dict[int, list[float]]) -> Chart:
    marks: list[Mark] = [
        Points(
            [chance],
            [0.3 - 0.6 * place / max(len(chances) - 1, 1) - row],
            series(place),
            2.6,
            _SHAPES[place],
            percent(chance),
        )
        for place, values in chances.items()
        for row, chance in enumerate(values)
    ]
    return Chart(_score_axis(chances), row_axis(found.labels), marks, title, striped=True)


def _curves(found: Dependence, title: str, chances: dict[int, list[float]]) -> Chart:
    assert found.numbers is not None
    numbers, marks = found.numbers.tolist(), list[Mark]()
    for place, values in chances.items():
        marks.append(Line(numbers, values, series(place), 1.5))
        marks += [
            Points([x], [y], series(place), 2, _SHAPES[place], f"{label}: {percent(y)}")
            for x, y, label in zip(numbers, values, found.labels, strict=True)
        ]
    return Chart(
        number_axis(numbers, found.input, most_ticks=5), _score_axis(chances), marks, title
    )
