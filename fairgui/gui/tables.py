"""Showing a document's table on screen."""

from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    Qt,
    QTimer,
)
from PySide6.QtGui import QFontMetrics, QPainter, QResizeEvent
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QTableView

from fairgui.document.blocks import Badge, Grid
from fairgui.gui import theme
from fairgui.gui.widgets import tooltip

Index = QModelIndex | QPersistentModelIndex

_FIRST_LINE, _OTHER_LINE, _PADDING = 19, 15, 9
_MOST_ROWS_UNSCROLLED, _ROWS_SCROLLED = 80, 10
_ROWS_MEASURED, _CELLS_MEASURED = 150, 4000
# Columns further apart than this are hard to read across.
_MOST_SLACK = 110


class GridModel(QAbstractTableModel):
    def __init__(self, grid: Grid, parent: QTableView) -> None:
        super().__init__(parent)
        self.grid = grid

    def rowCount(self, parent: Index | None = None) -> int:
        return len(self.grid.rows)

    def columnCount(self, parent: Index | None = None) -> int:
        return len(self.grid.header)

    def alignment(self, column: int) -> Qt.AlignmentFlag:
        is_words = column < self.grid.word_columns
        return Qt.AlignmentFlag.AlignLeft if is_words else Qt.AlignmentFlag.AlignRight

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role == Qt.ItemDataRole.DisplayRole:
            return str(self.grid.rows[index.row()][index.column()])
        if role == Qt.ItemDataRole.ToolTipRole and len(text := self.data(index)) > 40:
            return tooltip(text)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if orientation == Qt.Orientation.Vertical:
            return None
        if role == Qt.ItemDataRole.TextAlignmentRole:
            flags = self.alignment(section) | Qt.AlignmentFlag.AlignVCenter
            return flags.value | Qt.TextFlag.TextWordWrap.value
        return self.grid.header[section] if role == Qt.ItemDataRole.DisplayRole else None


class _Cells(QStyledItemDelegate):
    """A cell's first line is the figure, and any others are small print."""

    def __init__(self, model: GridModel) -> None:
        super().__init__(model)
        self._model = model

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell, area = self._model.grid.rows[index.row()][index.column()], option.rect
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(area, theme.colour("band"))
        painter.setPen(theme.colour("rule"))
        painter.drawLine(area.bottomLeft(), area.bottomRight())
        place = QRect(
            area.left() + _PADDING - 1, area.top() + 4, area.width() - 2 * _PADDING + 2, _FIRST_LINE
        )
        for number, line in enumerate(str(cell).split("\n")):
            is_bold = isinstance(cell, Badge) and not number
            painter.setFont(theme.font(12 if number else 14, bold=is_bold))
            ink = "muted" if number else cell.colour if isinstance(cell, Badge) else "ink"
            painter.setPen(theme.colour(ink))
            text = painter.fontMetrics().elidedText(
                line, Qt.TextElideMode.ElideMiddle, place.width()
            )
            painter.drawText(place, self._model.alignment(index.column()), text)
            place.translate(0, _OTHER_LINE if number else _FIRST_LINE)


class GridView(QTableView):
    """As tall as its rows, so that the page scrolls and not the table, unless it is very long."""

    def __init__(self, grid: Grid, *, fits_rows: bool = True) -> None:
        super().__init__()
        self.grid, self._fits_rows = grid, fits_rows
        model = self._model = GridModel(grid, self)
        self.setModel(model)
        self.setItemDelegate(_Cells(model))
        self.setAccessibleName(grid.title)
        self.setShowGrid(False)
        self.setTabKeyNavigation(False)
        self.setFrameShape(QTableView.Shape.NoFrame)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.setProperty("look", "plain")
        self.horizontalHeader().setHighlightSections(False)
        self.verticalHeader().hide()
        is_long = len(grid.rows) > _MOST_ROWS_UNSCROLLED
        self._rows_shown = _ROWS_SCROLLED if is_long else len(grid.rows)
        if fits_rows:
            # A bar that came and went would wrap and unwrap the header, and so come and go again.
            bar = Qt.ScrollBarPolicy
            self.setVerticalScrollBarPolicy(
                bar.ScrollBarAlwaysOn if is_long else bar.ScrollBarAlwaysOff
            )

        # The last row has the longest row number.
        count = min(len(grid.rows), _ROWS_MEASURED, max(_CELLS_MEASURED // len(grid.header), 2))
        measured = [grid.rows[at] for at in (*range(count - 1), -1)] if count else []
        sample = [[str(cell).split("\n") for cell in row] for row in measured]
        lines = max((len(cell) for row in sample for cell in row), default=1)
        self.verticalHeader().setDefaultSectionSize(_FIRST_LINE + (lines - 1) * _OTHER_LINE + 9)
        large, small = QFontMetrics(theme.font(14, bold=True)), QFontMetrics(theme.font(12))
        self._needs = []
        for column, name in enumerate(grid.header):
            words = name.split() if fits_rows else name.split("\n")
            firsts = {*words, *(row[column][0] for row in sample)}
            others = {line for row in sample for line in row[column][1:]}
            widths = [*map(large.horizontalAdvance, firsts), *map(small.horizontalAdvance, others)]
            self._needs.append(min(max(widths, default=0), 420) + 2 * _PADDING + 2)

    @property
    def first_row(self) -> int:
        return self.verticalScrollBar().value()

    @first_row.setter
    def first_row(self, row: int) -> None:
        # The bar has no range until the table is shown.
        self.verticalScrollBar().setMaximum(max(row, self.verticalScrollBar().maximum()))
        self.verticalScrollBar().setValue(row)

    def show_cells(self, grid: Grid) -> None:
        """For a table of the same shape."""
        self.grid = self._model.grid = grid
        self.viewport().update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        spare = self.viewport().width() - sum(self._needs)
        text, header_height = QFontMetrics(theme.font(14, bold=True)), 0
        for column, need in enumerate(self._needs):
            width = need + min(max(spare, 0) // len(self._needs), _MOST_SLACK)
            self.setColumnWidth(column, width)
            room = QRect(0, 0, width - 2 * _PADDING, 500)
            wrapped = text.boundingRect(room, Qt.TextFlag.TextWordWrap, self.grid.header[column])
            header_height = max(header_height, wrapped.height() + 10)
        if header_height != self.horizontalHeader().maximumHeight():
            self.horizontalHeader().setFixedHeight(header_height)
            # Qt may be laying the table out now, and would leave the rows where they were.
            QTimer.singleShot(0, self, self.updateGeometries)
        if self._fits_rows:
            bar = self.horizontalScrollBar().sizeHint().height() if spare < 0 else 0
            self.setFixedHeight(header_height + self._rows_shown * self.rowHeight(0) + bar + 1)
