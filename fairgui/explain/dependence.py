"""Partial dependence: the model's average score if everyone had the same value of one input."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.data.numbers import short_number
from fairgui.data.text import reading_order
from fairgui.models.design import Design
from fairgui.models.inputs import Input
from fairgui.models.training import Trained

DEPENDENCE_ROWS = 2000
JOINT_ROWS = 500

_MOST_POINTS = 20
_MOST_JOINT_POINTS = 8, 6


@dataclass(frozen=True, eq=False)
class Dependence:
    input: str
    labels: list[str]
    # Where the labels lie on a line. None for a category or an ordered input.
    numbers: Floats | None
    rows: Ints
    # By label and row, the probability of the positive outcome. That of the negative is the rest.
    scores: Floats
    # How many of the file's rows stand behind each label.
    support: Ints

    @property
    def positive(self) -> Floats:
        return self.scores.mean(axis=1)


@dataclass(frozen=True, eq=False)
class JointDependence:
    labels: list[list[str]]
    rows: int
    # The mean score, by the first input's label and the second's.
    positive: Floats


def partial_dependence(trained: Trained, name: str, progress: Progress) -> Dependence:
    design = trained.design
    source, x = design.source(name), design.final.x_test[:DEPENDENCE_ROWS]
    levels, counts = grid_of(design, source, _MOST_POINTS), source.column.levels.counts

    def scores(level: int) -> Floats:
        return trained.predictor.scores(with_level(design, x, source, level))

    return Dependence(
        input=name,
        labels=labels_of(source, levels),
        numbers=source.of_level[levels] if source.kind == "number" else None,
        rows=design.test_rows[: len(x)],
        scores=np.array(progress.map("Partial dependence", scores, levels)).reshape(
            len(levels), len(x)
        ),
        support=counts[levels] if source.kind == "category" else np.full(len(levels), counts.sum()),
    )


def joint_dependence(
    trained: Trained, names: tuple[str, str], progress: Progress
) -> JointDependence:
    design = trained.design
    sources, x = [design.source(name) for name in names], design.final.x_test[:JOINT_ROWS]
    grids = [grid_of(design, *pair) for pair in zip(sources, _MOST_JOINT_POINTS, strict=True)]

    def mean_score(levels: tuple[int, ...]) -> float:
        changed = with_level(
            design, with_level(design, x, sources[0], levels[0]), sources[1], levels[1]
        )
        return float(trained.predictor.scores(changed).mean())

    means = np.array(progress.map("Partial dependence", mean_score, list(product(*grids))))
    return JointDependence(
        list(map(labels_of, sources, grids, strict=True)),
        len(x),
        means.reshape(list(map(len, grids))),
    )


def labels_of(source: Input, levels: list[int]) -> list[str]:
    is_number = source.kind == "number"
    return [short_number(source.of_level[at]) if is_number else source.label(at) for at in levels]


def with_level(design: Design, x: Floats, source: Input, level: int) -> Floats:
    """The rows as if all had this level of the input, and of whatever repeats it."""
    changed = x.copy()
    for position, feature in enumerate(design.features):
        if feature.repeats == source.name:
            example = np.argmax(source.levels(design.train_rows) == level)
            changed[:, position] = design.final.x_train[example, position]
            if feature.role != "value" and changed[0, position]:
                # A category has one level at a time, and an empty number has no value of its own.
                siblings = [f.input is feature.input and f is not feature for f in design.features]
                changed[:, siblings] = design.final.x_train[example, siblings]
        elif feature.owner == source.name:
            changed[:, position] = feature.of_level[level]
    return changed


def grid_of(design: Design, source: Input, most: int) -> list[int]:
    """Levels that occur in training: a category's commonest, or a spread of a number's."""
    seen: Ints = source.levels(design.train_rows)
    seen = seen[~np.isnan(source.of_level[seen])]
    levels, counts = np.unique(seen, return_counts=True)
    if source.kind == "category":
        repeating = {f.label for f in design.repeats if f.input.name == source.name}
        levels, counts = levels[source.may_name(counts)], counts[source.may_name(counts)]
        commonest = levels[np.argsort(-counts, kind="stable")[:most]].tolist()
        own = [level for level in commonest if source.label(level) not in repeating]
        return sorted(own, key=lambda level: reading_order(source.label(level)))
    if len(levels) > most:
        in_order = seen[np.argsort(source.of_level[seen])]
        levels = np.unique(in_order[(np.linspace(0.02, 0.98, most) * len(seen)).astype(int)])
    return levels[np.argsort(source.of_level[levels])].tolist()
