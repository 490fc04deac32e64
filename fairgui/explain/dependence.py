"""Partial dependence: the model's average score if everyone had the same value of one input."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.data.text import reading_order
from fairgui.models.design import Design
from fairgui.models.inputs import Input
from fairgui.models.training import Trained

DEPENDENCE_ROWS = 2000

_MOST_POINTS = 20


@dataclass(frozen=True, eq=False)
class Dependence:
    input: str
    labels: list[str]
    # Where the labels lie on a line. None for a category or an ordered input.
    numbers: Floats | None
    # The mean probability of the positive outcome. That of the negative one is the rest.
    positive: Floats
    rows: int
    # How many of the file's rows stand behind each label.
    support: Ints


def partial_dependence(trained: Trained, name: str, progress: Progress) -> Dependence:
    design = trained.design
    source = design.source(name)
    x = design.final.x_test[:DEPENDENCE_ROWS]
    levels, counts = _grid(design, source), source.column.levels.counts

    def mean_score(level: int) -> float:
        return float(trained.predictor.scores(with_level(design, x, source, level)).mean())

    return Dependence(
        input=name,
        labels=[source.label(level) for level in levels],
        numbers=source.of_level[levels] if source.kind == "number" else None,
        positive=np.array(progress.map("Partial dependence", mean_score, levels)),
        rows=len(x),
        support=counts[levels] if source.kind == "category" else np.full(len(levels), counts.sum()),
    )


def with_level(design: Design, x: Floats, source: Input, level: int) -> Floats:
    """The rows as if all had this level of the input, and of whatever repeats it."""
    changed = x.copy()
    for position, feature in enumerate(design.features):
        if feature.repeats == source.name:
            example = np.argmax(source.levels(design.train_rows) == level)
            changed[:, position] = design.final.x_train[example, position]
            if feature.role == "level" and changed[0, position]:
                # A category has one level at a time.
                siblings = [f.input is feature.input and f is not feature for f in design.features]
                changed[:, siblings] = 0
        elif feature.owner == source.name:
            changed[:, position] = feature.of_level[level]
    return changed


def _grid(design: Design, source: Input) -> list[int]:
    """Levels that occur in training: a category's commonest, or a spread of a number's."""
    seen: Ints = source.levels(design.train_rows)
    seen = seen[~np.isnan(source.of_level[seen])]
    levels, counts = np.unique(seen, return_counts=True)
    if source.kind == "category":
        repeating = {f.label for f in design.repeats if f.input is source}
        levels, counts = levels[source.may_name(counts)], counts[source.may_name(counts)]
        commonest = levels[np.argsort(-counts, kind="stable")[:_MOST_POINTS]].tolist()
        own = [level for level in commonest if source.label(level) not in repeating]
        return sorted(own, key=lambda level: reading_order(source.label(level)))
    if len(levels) > _MOST_POINTS:
        in_order = seen[np.argsort(source.of_level[seen])]
        levels = np.unique(
            in_order[(np.linspace(0.02, 0.98, _MOST_POINTS) * len(seen)).astype(int)]
        )
    return levels[np.argsort(source.of_level[levels])].tolist()
