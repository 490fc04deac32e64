"""A grid whose keys work as a spreadsheet's do."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QFocusEvent, QKeyEvent
from PySide6.QtWidgets import QStyledItemDelegate, QTableWidget

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
_MOVING = (*ENTER, Qt.Key.Key_Tab, Qt.Key.Key_Backtab)


class _Typing(QStyledItemDelegate):
    """Leaves the keys that move to the sheet. Qt's own would open an editor in the next cell."""

    def eventFilter(self, editor: QObject, event: QEvent) -> bool:
        is_a_move = isinstance(event, QKeyEvent) and event.key() in _MOVING
        return not is_a_move and super().eventFilter(editor, event)


class Sheet(QTableWidget):
    """Enter goes down, to the column where tabbing began. Tab leaves from an empty row."""

    def __init__(self, rows: int, columns: int) -> None:
        super().__init__(rows, columns)
        self.setItemDelegate(_Typing(self))
        self._tabbed_from = (-1, 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            row, column = self._tabbed_from
            column = column if row == self.currentRow() else self.currentColumn()
            self.setRowCount(max(self.rowCount(), self.currentRow() + 2))
            self.setCurrentCell(self.currentRow() + 1, column)
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            for cell in self.selectedItems():
                cell.setText("")
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        """A cell left lit would look as if it still took the typing."""
        super().focusOutEvent(event)
        self.clearSelection()

    def focusNextPrevChild(self, is_forward: bool) -> bool:
        row = self.currentRow()
        if row != self._tabbed_from[0]:
            self._tabbed_from = row, self.currentColumn()
        cells = (self.item(row, across) for across in range(self.columnCount()))
        is_typing = self.state() == self.State.EditingState
        self.setTabKeyNavigation(is_typing or any(cell and cell.text() for cell in cells))
        return super().focusNextPrevChild(is_forward)
