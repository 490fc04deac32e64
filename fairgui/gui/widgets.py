"""Small widgets, made so that the user's text stays text."""

import html
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QBoxLayout,
    QCheckBox,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QListWidget,
    QPushButton,
    QScrollArea,
    QSizePolicy,
    QSlider,
    QVBoxLayout,
    QWidget,
)

# STRETCH in a row or column takes up the spare room.
Part = QWidget | QLayout | None
STRETCH = None


def label(text: str = "", look: str = "", *, wrap: bool = True) -> QLabel:
    made = QLabel(text)
    made.setTextFormat(Qt.TextFormat.PlainText)
    made.setWordWrap(wrap)
    made.setProperty("look", look)
    return made


def say(where: QLabel, text: str) -> None:
    """Show the text, or hide the label if there is none."""
    where.setText(text)
    where.setVisible(bool(text))


def tooltip(text: str) -> str:
    """Qt reads tooltips as HTML."""
    return f"<span style='white-space: pre'>{html.escape(text)}</span>" if text else ""


def caption(text: str) -> str:
    """Qt reads & on a button as marking a shortcut."""
    return text.replace("&", "&&")


def button(text: str, on_click: Callable[[], object], look: str = "") -> QPushButton:
    made = QPushButton(caption(text), autoDefault=True)
    made.setProperty("look", look)
    made.clicked.connect(lambda: on_click())
    return made


def tick_box(text: str, on_click: Callable[[], object]) -> QCheckBox:
    made = QCheckBox(caption(text))
    made.clicked.connect(lambda: on_click())
    return made


def tick_state(is_ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked


class Picker(QComboBox):
    """A drop-down list of values. `on_pick` hears only the user's own picks."""

    def __init__(
        self, name: str, on_pick: Callable[[], object], options: Mapping[Any, str] | None = None
    ) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(340)
        self.setMaxVisibleItems(18)
        self._options: dict[Any, str] = {}
        self.offer(options or {}, None)
        self.activated.connect(lambda _: on_pick())

    @property
    def value(self) -> Any:
        return list(self._options)[self.currentIndex()] if self._options else None

    def offer(self, options: Mapping[Any, str], chosen: Any) -> None:
        with QSignalBlocker(self):
            if list(options.items()) != list(self._options.items()):
                self._options = dict(options)
                self.clear()
                self.addItems(list(options.values()))
            self.choose(chosen)

    def choose(self, value: Any) -> None:
        self.setCurrentIndex(list(self._options).index(value) if value in self._options else 0)

    def showPopup(self) -> None:
        # Long names often differ only in the middle, which a narrow list would cut out.
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 760))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        # Scrolling the page past a list must not change the audit.
        event.ignore()


class Slider(QSlider):
    """Works as a Picker does, for values that are numbers written as text."""

    def __init__(self, name: str, on_pick: Callable[[], object]) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setMinimumWidth(300)
        self._stops: list[str] = []
        self._options: Mapping[str, str] = {}
        # For the owner to place beside the slider.
        self.readout = label(wrap=False)
        self.readout.setMinimumWidth(50)
        self.valueChanged.connect(self._read_out)
        self.valueChanged.connect(lambda _: on_pick())

    @property
    def picked(self) -> str:
        return self._stops[self.value()]

    def offer(self, options: Mapping[str, str], chosen: str) -> None:
        self._stops, self._options = sorted(options, key=float), options
        with QSignalBlocker(self):
            self.setMaximum(len(options) - 1)
            self.setPageStep(max(len(options) // 10, 1))
            self.setValue(self._stops.index(chosen))
        self._read_out()

    def _read_out(self) -> None:
        self.readout.setText(self._options[self.picked] if self._stops else "")


class StepList(QListWidget):
    """The steps down the left of the window."""

    def __init__(self, names: Iterable[str]) -> None:
        super().__init__()
        self.setAccessibleName("Steps")
        self.setProperty("look", "steps")
        self.setFixedWidth(150)
        self.addItems(list(names))


class Elided(QLabel):
    """Muted text that takes what room there is. A line that is too long drops its middle."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("look", "muted")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = "\n".join(
            self.fontMetrics().elidedText(line, Qt.TextElideMode.ElideMiddle, self.width())
            for line in self.text().splitlines()
        )
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment(), text)


class Fold(QWidget):
    """A heading that opens to show more."""

    def __init__(self, title: str, content: QLayout, beside: Part = STRETCH) -> None:
        super().__init__()
        self._title = title
        self._content = holder(content)
        self._toggle = button("", lambda: self.set_open(self._content.isHidden()), "fold")
        self._toggle.setAccessibleName(title)
        heading = row(self._toggle, beside, spacing=12)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, self._content, spacing=4))
        self.set_open(False)

    def set_open(self, is_open: bool) -> None:
        self._content.setVisible(is_open)
        self._toggle.setText(f"{'▼' if is_open else '▶'}  {self._title}")


def row(*parts: Part, spacing: int = 8, margin: int = 0) -> QHBoxLayout:
    return filled(QHBoxLayout(), parts, spacing, margin)


def column(*parts: Part, spacing: int = 8, margin: int = 0) -> QVBoxLayout:
    return filled(QVBoxLayout(), parts, spacing, margin)


def filled[Box: QBoxLayout](box: Box, parts: Iterable[Part], spacing: int, margin: int) -> Box:
    box.setSpacing(spacing)
    box.setContentsMargins(margin, margin, margin, margin)
    for part in parts:
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part)
        else:
            box.addWidget(part)
    return box


def holder(layout: QLayout) -> QFrame:
    frame = QFrame()
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setWidget(holder(layout))
    return area


def empty(layout: QLayout) -> None:
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
