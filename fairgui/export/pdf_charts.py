"""Drawing a figure's marks on the page, as vectors."""

from collections.abc import Sequence

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from fairgui.document.blocks import Figure
from fairgui.document.charts import CORNERS, Chart, Line, Mark, Points, Rect, Shape, Text
from fairgui.document.palette import Colour
from fairgui.export.pdf_text import draw_line, ink, shortened, width_of

_SIZE, _LEADING = 7.8, 9.0
_GAP, _TITLE = 24.0, 13.0
_ANCHORS = {"left": 0.0, "centre": 0.5, "right": 1.0}


class FigureDrawing(Flowable):
    """A figure's charts and legend."""

    def __init__(self, figure: Figure, width: float) -> None:
        super().__init__()
        self._figure = figure
        charts = figure.charts
        tick_lines = max(
            label.count("\n") + 1 for c in charts for _, label in c.x.ticks or [(0, "")]
        )
        self._legend = self._legend_places(width)
        self._legend_height = max((row + 1 for _, row in self._legend), default=0) * 11.0
        self._below = (
            self._legend_height + 6 + tick_lines * _LEADING + 12 * any(c.x.title for c in charts)
        )
        self._above = _TITLE if any(chart.title for chart in charts) else 4
        # A chart cannot split, so it must fit on one page.
        self._plot_height = min(figure.height, 560)
        self.width, self.height = width, self._below + self._plot_height + self._above

    def draw(self) -> None:
        figure = self._figure
        margins = [
            _label_room(chart) if figure.shows_y_labels(position) else _GAP
            for position, chart in enumerate(figure.charts)
        ]
        each = min((self.width - sum(margins) - 10) / len(margins), figure.widest)
        left = 0.0
        for position, (chart, margin) in enumerate(zip(figure.charts, margins, strict=True)):
            panel = _Panel(self.canv, chart, left + margin, self._below, each, self._plot_height)
            panel.draw_axes(self._legend_height, left if figure.shows_y_labels(position) else None)
            for mark in chart.drawn:
                panel.draw_mark(mark)
            left += margin + each
        for key, (x, row) in zip(figure.legend, self._legend, strict=True):
            y = self._legend_height - 11 * (row + 1) + 2
            _draw_symbols(self.canv, [(x + 4, y + 2.6)], key.colour, 3, key.shape)
            draw_line(self.canv, x + 11, y, shortened(key.label, self.width - 12, _SIZE), _SIZE)

    def _legend_places(self, width: float) -> list[tuple[float, int]]:
        places, x, row = [], 0.0, 0
        for key in self._figure.legend:
            needed = width_of(key.label, _SIZE) + 22
            if x and x + needed > width:
                x, row = 0, row + 1
            places.append((x, row))
            x += needed
        return places


def _label_room(chart: Chart) -> float:
    labels = max((width_of(label, _SIZE) for _, label in chart.y.ticks), default=0)
    return labels + 8 + 14 * bool(chart.y.title)


class _Panel:
    def __init__(
        self, canvas: Canvas, chart: Chart, left: float, bottom: float, width: float, height: float
    ) -> None:
        self.canvas, self.chart = canvas, chart
        self.left, self.bottom, self.width, self.height = left, bottom, width, height

    def at(self, x: float, y: float) -> tuple[float, float]:
        return (
            self.left + self.width * self.chart.x.share(x),
            self.bottom + self.height * self.chart.y.share(y),
        )

    def draw_axes(self, title_y: float, labels_from: float | None) -> None:
        canvas, x, y = self.canvas, self.chart.x, self.chart.y
        middle, top = self.left + self.width / 2, self.bottom + self.height
        for value, label in x.ticks:
            for row, line in enumerate(label.split("\n"), start=1):
                across = self.at(value, y.low)[0]
                draw_line(
                    canvas,
                    across,
                    self.bottom - 1 - row * _LEADING,
                    line,
                    _SIZE,
                    "muted" if x.grid else "ink",
                    anchor=0.5,
                )
        for value, label in y.ticks:
            if labels_from is not None:
                self._centred(
                    self.left - 5, self.at(x.low, value)[1], label, "muted" if y.grid else "ink", 1
                )
        room = self.width + _GAP / 2
        draw_line(
            canvas, middle, title_y + 5, shortened(x.title, room, _SIZE), _SIZE, "muted", anchor=0.5
        )
        title = shortened(self.chart.title, room, 8.3, "bold")
        draw_line(canvas, middle, top + 4, title, 8.3, role="bold", anchor=0.5)
        if y.title and labels_from is not None:
            canvas.saveState()
            canvas.translate(labels_from + 8, self.bottom + self.height / 2)
            canvas.rotate(90)
            draw_line(
                canvas,
                0,
                0,
                shortened(y.title, self.height + 24, _SIZE),
                _SIZE,
                "muted",
                anchor=0.5,
            )
            canvas.restoreState()

    def draw_mark(self, mark: Mark) -> None:
        canvas = self.canvas
        match mark:
            case Rect():
                (x0, y0), (x1, y1) = self.at(mark.left, mark.bottom), self.at(mark.right, mark.top)
                canvas.setFillColor(ink(mark.colour))
                canvas.rect(x0, y0, x1 - x0, y1 - y0, stroke=0, fill=1)
            case Line():
                canvas.setStrokeColor(ink(mark.colour))
                canvas.setLineWidth(mark.width)
                canvas.setDash([3, 2] if mark.dashed else [])
                canvas.drawPath(_path(canvas, list(map(self.at, mark.x, mark.y))))
                canvas.setDash([])
            case Points():
                places = list(map(self.at, mark.x, mark.y))
                _draw_symbols(canvas, places, mark.colour, mark.radius, mark.shape)
            case Text():
                self._centred(
                    *self.at(mark.x, mark.y), mark.text, mark.colour, _ANCHORS[mark.align]
                )

    def _centred(self, x: float, y: float, text: str, colour: Colour, anchor: float) -> None:
        lines = text.split("\n")
        first = y + (len(lines) - 1) * _LEADING / 2 - 0.33 * _SIZE
        for row, line in enumerate(lines):
            draw_line(self.canvas, x, first - row * _LEADING, line, _SIZE, colour, anchor=anchor)


def _path(canvas: Canvas, places: Sequence[tuple[float, float]]) -> object:
    path = canvas.beginPath()
    path.moveTo(*places[0])
    for place in places[1:]:
        path.lineTo(*place)
    return path


def _draw_symbols(
    canvas: Canvas,
    places: Sequence[tuple[float, float]],
    colour: Colour,
    radius: float,
    shape: Shape,
) -> None:
    canvas.saveState()
    canvas.setFillColor(ink("paper" if shape == "ring" else colour))
    canvas.setStrokeColor(ink(colour))
    if shape == "circle":
        # A very short line with round ends is a dot, at a fraction of a circle's size in the file.
        canvas.setLineCap(1)
        canvas.setLineWidth(2 * radius)
        canvas.addLiteral(
            " ".join(f"{x:.1f} {y:.1f} m {x:.1f} {y:.1f} l" for x, y in places) + " S"
        )
    elif shape == "ring":
        canvas.setLineWidth(1.1)
        for x, y in places:
            canvas.circle(x, y, radius - 0.4, stroke=1, fill=1)
    else:
        for x, y in places:
            corners = [(x + radius * dx, y + radius * dy) for dx, dy in CORNERS[shape]]
            canvas.drawPath(_path(canvas, corners), stroke=0, fill=1)
    canvas.restoreState()
