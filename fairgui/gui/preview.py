"""The pages of a PDF. Only those in sight are drawn, and not on the UI thread."""

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea

from fairgui.core.jobs import Progress
from fairgui.export.pictures import page_picture
from fairgui.gui import theme
from fairgui.gui.background import Background, Task

_GAP = 14
_WIDEST = 900
_MOST_KEPT = 12


class Preview(QAbstractScrollArea):
    def __init__(self, background: Background) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the report")
        self.setFrameShape(QAbstractScrollArea.Shape.NoFrame)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.verticalScrollBar().setSingleStep(40)
        self.drawing = Task(background)
        self.pdf = b""
        self._count, self._size = 0, (1.0, 1.0)
        # An outdated picture stays until its successor is ready, so that nothing flickers.
        self._pictures: dict[int, QImage] = {}
        self._current: set[int] = set()

    def show_pdf(self, pdf: bytes, sizes: list[tuple[float, float]]) -> None:
        self.pdf, self._count, self._size = pdf, len(sizes), sizes[0] if sizes else self._size
        self._lay_out()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colour("rule"))
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            for number in self._in_sight():
                painter.fillRect(self._place(number), Qt.GlobalColor.white)
                if number in self._pictures:
                    painter.drawImage(self._place(number), self._pictures[number])
        self._draw_next()

    def _place(self, number: int) -> QRect:
        width = max(min(self.viewport().width() - 2 * _GAP, _WIDEST), 50)
        height = round(width * self._size[1] / self._size[0])
        top = _GAP + number * (height + _GAP) - self.verticalScrollBar().value()
        return QRect((self.viewport().width() - width) // 2, top, width, height)

    def _in_sight(self) -> range:
        step, top = self._place(0).height() + _GAP, self.verticalScrollBar().value()
        return range(top // step, min((top + self.viewport().height()) // step + 1, self._count))

    def _lay_out(self) -> None:
        self.drawing.cancel()
        self._current.clear()
        bar, total = self.verticalScrollBar(), self._count * (self._place(0).height() + _GAP) + _GAP
        bar.setRange(0, max(total - self.viewport().height(), 0))
        bar.setPageStep(self.viewport().height())
        self.viewport().update()

    def _draw_next(self) -> None:
        wanted = [number for number in self._in_sight() if number not in self._current]
        if not wanted or self.drawing.progress:
            return
        pdf, number = self.pdf, wanted[0]
        scale = self._place(0).width() * self.devicePixelRatioF() / self._size[0]

        def draw(_: Progress) -> QImage:
            picture = page_picture(pdf, number, scale)
            kind = QImage.Format.Format_RGB888
            return QImage(picture.tobytes(), *picture.size, 3 * picture.width, kind).copy()

        def drawn(image: QImage) -> None:
            near = sorted({*self._pictures, number}, key=lambda at: abs(at - number))[:_MOST_KEPT]
            pictures = self._pictures | {number: image}
            self._pictures = {at: pictures[at] for at in near}
            self._current = (self._current | {number}) & set(near)
            self.viewport().update()

        self.drawing.start(draw, drawn)
