"""Drawing a figure's marks on screen, with pyqtgraph."""

from collections.abc import Callable, Sequence
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QFontMetrics,
    QHelpEvent,
    QMouseEvent,
    QPainter,
    QPen,
    QPixmap,
    QPolygonF,
    QWheelEvent,
)
from PySide6.QtWidgets import QFrame, QGridLayout, QToolTip

from fairgui.document.blocks import Figure
from fairgui.document.charts import CORNERS, Axis, Chart, Key, Line, Points, Rect, Shape, Text
from fairgui.document.describing import description
from fairgui.document.palette import Colour
from fairgui.gui import theme
from fairgui.gui.widgets import holder, label, row, tooltip

# Pixels on screen for each point on the page.
SCALE = 1.6

_TEXT_PIXELS = 13
_TALL = 160
_ALIGNMENTS = {
    "left": (0.0, Qt.AlignmentFlag.AlignLeft),
    "centre": (0.5, Qt.AlignmentFlag.AlignHCenter),
    "right": (1.0, Qt.AlignmentFlag.AlignRight),
}


class FigureWidget(pg.GraphicsLayoutWidget):
    def __init__(self, figure: Figure, on_action: Callable[[object], object] | None = None) -> None:
        super().__init__()
        self.figure, self._on_action = figure, on_action
        self.setAccessibleDescription(description(figure))
        self.setBackground(theme.colour("paper"))
        self.setAccessibleName(figure.title)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.ci.setContentsMargins(0, 6, 22, 0)
        self.ci.setSpacing(0)
        self._marks = [_Marks(chart) for chart in figure.charts]
        text = QFontMetrics(theme.font(_TEXT_PIXELS))
        charts = figure.charts
        lines = max(
            tick.count("\n") + 1 for chart in charts for _, tick in chart.x.ticks or [(0, "")]
        )
        below = lines * text.lineSpacing() + 8 + 22 * any(chart.x.title for chart in charts)
        above = 24 * any(chart.title for chart in charts)
        # The foot of a long list is off the screen, so its scale is at the top as well.
        has_two_scales = not (above or charts[0].y.grid) and figure.height > _TALL
        above = above or has_two_scales * below
        total = 22.0
        for position, (chart, marks) in enumerate(zip(charts, self._marks, strict=True)):
            shows_labels = figure.shows_y_labels(position)
            widths = [text.size(0, tick).width() for _, tick in chart.y.ticks]
            beside = max(widths, default=0) + 14 + 24 * bool(chart.y.title) if shows_labels else 44
            box = pg.ViewBox(enableMouse=False, enableMenu=False)
            box.setRange(
                xRange=(chart.x.low, chart.x.high), yRange=(chart.y.low, chart.y.high), padding=0
            )
            box.addItem(marks, ignoreBounds=True)
            top = chart.x if has_two_scales else Axis(0, 1, [], chart.title)
            title = _Axis("top", above, top)
            left = _Axis("left", beside, chart.y if shows_labels else Axis(0, 1, []))
            bottom = _Axis("bottom", below, chart.x)
            self.ci.addItem(left, 1, 2 * position)
            for place, item in enumerate((title, box, bottom)):
                self.ci.addItem(item, place, 2 * position + 1)
            total += beside + SCALE * figure.widest
        self.setFixedHeight(round(6 + above + SCALE * figure.height + below))
        self.setMaximumWidth(round(total))

    def show_marks(self, figure: Figure) -> None:
        """For a figure that differs only in its marks."""
        self.figure = figure
        for marks, chart in zip(self._marks, figure.charts, strict=True):
            marks.show_chart(chart)

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            place = self.mapToScene(event.pos())
            tip = next(filter(None, (marks.tip_at(place) for marks in self._marks)), "")
            QToolTip.showText(event.globalPos(), tooltip(tip), self)
            return True
        return super().viewportEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        place = self.mapToScene(event.position().toPoint())
        point = next(filter(None, (marks.point_at(place) for marks in self._marks)), None)
        if (
            point
            and point.action
            and self._on_action
            and event.button() == Qt.MouseButton.LeftButton
        ):
            self._on_action(point.action)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class _Axis(pg.GraphicsWidget):
    """Draws every label as plain text. pyqtgraph's own is slow, drops long ones and reads HTML."""

    def __init__(self, side: str, thickness: int, axis: Axis) -> None:
        super().__init__()
        self._axis, self._is_upright, self._is_heading = (
            axis,
            side == "left",
            side == "top" and not axis.ticks,
        )
        self._is_above = side == "top" and not self._is_heading
        (self.setFixedWidth if self._is_upright else self.setFixedHeight)(thickness)

    def boundingRect(self) -> QRectF:
        return QRectF(QPointF(), self.size()).adjusted(-60, -30, 60, 30)

    def paint(self, painter: QPainter, *_: Any) -> None:
        axis, width, height = self._axis, self.size().width(), self.size().height()
        painter.setFont(theme.font(_TEXT_PIXELS, bold=self._is_heading))
        ink = "muted" if axis.grid else "ink"
        for value, text in axis.ticks:
            if self._is_upright:
                _draw_text(
                    painter,
                    QPointF(width - 7, height * (1 - axis.share(value))),
                    text,
                    ink,
                    "right",
                )
            else:
                middle = 4 + painter.fontMetrics().size(0, text).height() / 2
                middle = height - middle if self._is_above else middle
                _draw_text(painter, QPointF(width * axis.share(value), middle), text, ink)
        room, centre = width + 30, QPointF(width / 2, 10 if self._is_above else height - 12)
        if self._is_upright:
            painter.rotate(-90)
            room, centre = height + 50, QPointF(-height / 2, 10)
        title = painter.fontMetrics().elidedText(axis.title, Qt.TextElideMode.ElideRight, int(room))
        _draw_text(painter, centre, title, "ink" if self._is_heading else "muted")


class _Marks(pg.GraphicsObject):
    """All of a chart's marks as one item, which is far quicker than an item for each."""

    def __init__(self, chart: Chart) -> None:
        super().__init__()
        self._chart = chart

    def show_chart(self, chart: Chart) -> None:
        self._chart = chart
        self.update()

    def boundingRect(self) -> QRectF:
        x, y = self._chart.x, self._chart.y
        return QRectF(x.low, y.low, x.high - x.low, y.high - y.low)

    def paint(self, painter: QPainter, *_: Any) -> None:
        to_pixels = painter.transform()
        painter.resetTransform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(theme.font(_TEXT_PIXELS))

        def at(x: float, y: float) -> QPointF:
            return to_pixels.map(QPointF(x, y))

        for mark in self._chart.drawn:
            _draw_mark(painter, mark, at)

    def point_at(self, place: QPointF) -> Points | None:
        """The nearest point with a tip, if it is near enough."""

        def distance(mark: Points) -> float:
            return (self.mapToScene(QPointF(mark.x[0], mark.y[0])) - place).manhattanLength()

        named = (mark for mark in self._chart.marks if isinstance(mark, Points) and mark.tip)
        return min((mark for mark in named if distance(mark) < 14), key=distance, default=None)

    def tip_at(self, place: QPointF) -> str:
        if point := self.point_at(place):
            return point.tip
        for mark in reversed(self._chart.marks):
            if isinstance(mark, Rect) and mark.tip:
                data = self.mapFromScene(place)
                if mark.left <= data.x() <= mark.right and mark.bottom <= data.y() <= mark.top:
                    return mark.tip
        return ""


def _draw_mark(
    painter: QPainter, mark: Rect | Line | Points | Text, at: Callable[[float, float], QPointF]
) -> None:
    match mark:
        case Rect():
            area = QRectF(at(mark.left, mark.top), at(mark.right, mark.bottom))
            painter.fillRect(area, theme.colour(mark.colour))
        case Line():
            style = Qt.PenStyle.DashLine if mark.dashed else Qt.PenStyle.SolidLine
            painter.setPen(
                QPen(theme.colour(mark.colour), SCALE * mark.width, style, Qt.PenCapStyle.FlatCap)
            )
            painter.drawPolyline(list(map(at, mark.x, mark.y, strict=True)))
        case Points():
            _draw_symbols(
                painter,
                list(map(at, mark.x, mark.y, strict=True)),
                mark.colour,
                SCALE * mark.radius,
                mark.shape,
            )
        case Text():
            _draw_text(painter, at(mark.x, mark.y), mark.text, mark.colour, mark.align)


def _draw_text(
    painter: QPainter, place: QPointF, text: str, colour: Colour, align: str = "centre"
) -> None:
    anchor, alignment = _ALIGNMENTS[align]
    painter.setPen(theme.colour(colour))
    area = QRectF(place.x() - 2000 * anchor, place.y() - 200, 2000, 400)
    painter.drawText(area, alignment | Qt.AlignmentFlag.AlignVCenter, text)


def _draw_symbols(
    painter: QPainter, places: Sequence[QPointF], colour: Colour, radius: float, shape: Shape
) -> None:
    is_ring = shape == "ring"
    painter.setPen(QPen(theme.colour(colour), 1.7) if is_ring else QPen(Qt.PenStyle.NoPen))
    painter.setBrush(theme.colour("paper" if is_ring else colour))
    for place in places:
        if shape in CORNERS:
            painter.drawPolygon(
                QPolygonF([place + QPointF(*corner) * radius for corner in CORNERS[shape]])
            )
        else:
            painter.drawEllipse(place, radius - 0.6 * is_ring, radius - 0.6 * is_ring)


def legend(keys: Sequence[Key]) -> QFrame:
    grid = QGridLayout()
    grid.setContentsMargins(0, 0, 0, 0)
    grid.setHorizontalSpacing(18)
    across = max(1, 120 // (max(len(key.label) for key in keys) + 4))
    for position, key in enumerate(keys):
        swatch = QPixmap(32, 32)
        swatch.setDevicePixelRatio(2)
        swatch.fill(Qt.GlobalColor.transparent)
        with QPainter(swatch) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            _draw_symbols(painter, [QPointF(8, 8)], key.colour, 5, key.shape)
        symbol = label(wrap=False)
        symbol.setPixmap(swatch)
        grid.addLayout(
            row(symbol, label(key.label, wrap=False), None, spacing=3), *divmod(position, across)
        )
    grid.setColumnStretch(across, 1)
    return holder(row(grid, None))
