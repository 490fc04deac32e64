"""Charts with a line for each group."""

import math
from collections.abc import Sequence

from fairgui.document.charts import Key, Line, Mark, Points, Shape
from fairgui.document.palette import series
from fairgui.fairness.results import Breakdown, Estimate
from fairgui.views.gap_charts import largest

MOST_LINES = 6
SHAPES: tuple[Shape, ...] = ("circle", "diamond", "square", "ring", "left", "right")

_MOST_SYMBOLS = 24


class GroupLines:
    """The largest groups, the reference among them, each with one colour and shape throughout."""

    def __init__(self, part: Breakdown) -> None:
        self.names, sizes = part.counts.groups, part.counts.sizes.tolist()
        self.reference_name = part.reference
        self.reference = self.names.index(part.reference) if part.reference else None
        if self.reference is not None:
            sizes[self.reference] = max(sizes) + 1
        self.shown = [at for at in largest(sizes, MOST_LINES) if sizes[at]]
        self.compared = [at for at in self.shown if at != self.reference]
        present = sum(map(bool, sizes))
        self.note = f" It shows the {len(self.shown)} largest of {present:,} groups." * (
            len(self.shown) < present
        )

    def legend(self, groups: Sequence[int]) -> list[Key]:
        return [Key(self.names[at], *self._look(at)) for at in groups]

    def line(self, group: int, x: Sequence[float], y: Sequence[float]) -> list[Mark]:
        """It breaks where a value is undefined."""
        colour, shape = self._look(group)
        runs: list[list[tuple[float, float]]] = [[]]
        for point in zip(x, y, strict=True):
            runs += [[]] if math.isnan(point[1]) else []
            runs[-1] += [] if math.isnan(point[1]) else [point]
        points = [point for run in runs for point in run]
        marked = points[:: len(points) // _MOST_SYMBOLS * 3 + 1]
        marked += [run[0] for run in runs if len(run) == 1]
        marks: list[Mark] = [Line(*_across_and_up(run), colour) for run in runs if len(run) > 1]
        return [*marks, Points(*_across_and_up(marked), colour, 2.2, shape)] if marked else []

    def with_intervals(
        self, group: int, x: Sequence[float], estimates: Sequence[Estimate], step: float
    ) -> list[Mark]:
        """Groups stand a little apart within each `step`, so that their intervals can be seen."""
        shift = 0.08 * step * (self.shown.index(group) - (len(self.shown) - 1) / 2)
        x = [at + shift for at in x]
        whiskers: list[Mark] = [
            Line([at, at], [each.low, each.high], self._look(group)[0], 0.6)
            for at, each in zip(x, estimates, strict=True)
            if each.defined
        ]
        return whiskers + self.line(group, x, [each.value for each in estimates])

    def _look(self, group: int) -> tuple[str, Shape]:
        return series(self.shown.index(group)), SHAPES[self.shown.index(group)]


def _across_and_up(points: Sequence[tuple[float, float]]) -> tuple[list[float], list[float]]:
    return [x for x, _ in points], [y for _, y in points]
