"""Placing a figure's marks, axes and legend on a sheet, in points from its bottom left corner."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from fairgui.core.resources import FontRole
from fairgui.document.blocks import Figure
from fairgui.document.charts import Chart, Line, Mark, Points, Rect, Shape, Text
from fairgui.document.palette import Colour
from fairgui.export.pdf_text import shortened, width_of

Place = tuple[float, float]

_SIZE, _LEADING = 7.8, 9.0
_GAP, _TITLE = 24.0, 13.0
_ANCHORS = {"left": 0.0, "centre": 0.5, "right": 1.0}
# A chart cannot split, so it must fit on one page.
_TALLEST = 520


@dataclass(frozen=True)
class Lettering:
    size: float = _SIZE
    colour: Colour = "ink"
    role: FontRole = "regular"
    # 0 is left, 0.5 centre and 1 right.
    anchor: float = 0
    runs_upwards: bool = False


class Pen(Protocol):
    def rectangle(self, corner: Place, opposite: Place, colour: Colour) -> None: ...

    def line(self, places: Sequence[Place], colour: Colour, width: float, dashed: bool) -> None: ...

    def symbols(
        self, places: Sequence[Place], colour: Colour, radius: float, shape: Shape
    ) -> None: ...

    def text(self, baseline: Place, text: str, look: Lettering) -> None: ...


class FigureLayout:
    def __init__(self, figure: Figure, width: float, *, captioned: bool = False) -> None:
        """A figure that stands alone is `captioned` with its title and its note."""
        self.figure, self.width, charts = figure, width, figure.charts
        self._title = _lines(figure.title, width, 9.5, "bold") * captioned
        self._note = _lines(figure.note, width, _SIZE, "regular") * captioned
        ticks = (label for chart in charts for _, label in chart.x.ticks or [(0, "")])
        tick_lines = max(label.count("\n") + 1 for label in ticks)
        self._legend = self._legend_places()
        legend_rows = max((row + 1 for _, row in self._legend), default=0)
        self._legend_top = 11.0 * (legend_rows + len(self._note))
        titles = 12 * any(chart.x.title for chart in charts)
        self._below = self._legend_top + 6 + tick_lines * _LEADING + titles
        self._plot_height = min(figure.height, _TALLEST)
        above = _TITLE if any(chart.title for chart in charts) else 4
        self.height = self._below + self._plot_height + above + 14 * len(self._title)

    def draw(self, pen: Pen) -> None:
        figure = self.figure
        margins = [
            _label_room(chart) + 8 * bool(position) if figure.shows_y_labels(position) else _GAP
            for position, chart in enumerate(figure.charts)
        ]
        each, left = min((self.width - sum(margins) - 10) / len(margins), figure.widest), 0.0
        for position, (chart, margin) in enumerate(zip(figure.charts, margins, strict=True)):
            panel = _Panel(pen, chart, left + margin, self._below, each, self._plot_height)
            panel.draw_axes(self._legend_top, left if figure.shows_y_labels(position) else None)
            for mark in chart.drawn:
                panel.draw_mark(mark)
            left += margin + each
        for key, (x, row) in zip(figure.legend, self._legend, strict=True):
            y = self._legend_top - 11 * (row + 1) + 2
            pen.symbols([(x + 4, y + 2.6)], key.colour, 3, key.shape)
            pen.text((x + 11, y), shortened(key.label, self.width - 12, _SIZE), Lettering())
        for row, line in enumerate(self._title):
            pen.text((0, self.height - 10 - 14 * row), line, Lettering(9.5, role="bold"))
        for row, line in enumerate(reversed(self._note)):
            pen.text((0, 2 + 11 * row), line, Lettering(colour="muted"))

    def _legend_places(self) -> list[tuple[float, int]]:
        places, x, row = [], 0.0, 0
        for key in self.figure.legend:
            needed = width_of(key.label, _SIZE) + 22
            if x and x + needed > self.width:
                x, row = 0, row + 1
            places.append((x, row))
            x += needed
        return places


def _lines(text: str, width: float, size: float, role: FontRole) -> list[str]:
    lines: list[str] = []
    for word in text.split():
        if lines and width_of(f"{lines[-1]} {word}", size, role) <= width:
            lines[-1] += f" {word}"
        else:
            lines.append(shortened(word, width, size, role))
    return lines


def _label_room(chart: Chart) -> float:
    labels = max((width_of(label, _SIZE) for _, label in chart.y.ticks), default=0)
    return labels + 8 + 14 * bool(chart.y.title)


@dataclass(frozen=True)
class _Panel:
    pen: Pen
    chart: Chart
    left: float
    bottom: float
    width: float
    height: float

    def at(self, x: float, y: float) -> Place:
        return (
            self.left + self.width * self.chart.x.share(x),
            self.bottom + self.height * self.chart.y.share(y),
        )

    def draw_axes(self, title_y: float, labels_from: float | None) -> None:
        pen, x, y = self.pen, self.chart.x, self.chart.y
        middle, room = self.left + self.width / 2, self.width + _GAP / 2
        for value, label in x.ticks:
            look = Lettering(colour="muted" if x.grid else "ink", anchor=0.5)
            for row, line in enumerate(label.split("\n"), start=1):
                pen.text((self.at(value, y.low)[0], self.bottom - 1 - row * _LEADING), line, look)
        look = Lettering(colour="muted", anchor=0.5)
        pen.text((middle, title_y + 5), shortened(x.title, room, _SIZE), look)
        title = shortened(self.chart.title, room, 8.3, "bold")
        pen.text((middle, self.bottom + self.height + 4), title, Lettering(8.3, "ink", "bold", 0.5))
        if labels_from is None:
            return
        for value, label in y.ticks:
            place = self.left - 5, self.at(x.low, value)[1]
            self._centred(place, label, "muted" if y.grid else "ink", 1)
        look = Lettering(colour="muted", anchor=0.5, runs_upwards=True)
        title = shortened(y.title, self.height + 24, _SIZE)
        pen.text((labels_from + 8, self.bottom + self.height / 2), title, look)

    def draw_mark(self, mark: Mark) -> None:
        match mark:
            case Rect():
                corners = self.at(mark.left, mark.bottom), self.at(mark.right, mark.top)
                self.pen.rectangle(*corners, mark.colour)
            case Line():
                places = list(map(self.at, mark.x, mark.y, strict=True))
                self.pen.line(places, mark.colour, mark.width, mark.dashed)
            case Points():
                places = list(map(self.at, mark.x, mark.y, strict=True))
                self.pen.symbols(places, mark.colour, mark.radius, mark.shape)
            case Text():
                self._centred(self.at(mark.x, mark.y), mark.text, mark.colour, _ANCHORS[mark.align])

    def _centred(self, place: Place, text: str, colour: Colour, anchor: float) -> None:
        lines, look = text.split("\n"), Lettering(colour=colour, anchor=anchor)
        first = place[1] + (len(lines) - 1) * _LEADING / 2 - 0.33 * _SIZE
        for row, line in enumerate(lines):
            self.pen.text((place[0], first - row * _LEADING), line, look)
