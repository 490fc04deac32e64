"""The rows themselves. They are for the screen only, and never reach a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from fairgui.data.column import Column
from fairgui.data.kinds import KIND_NAMES
from fairgui.data.table import Table
from fairgui.document.blocks import Grid
from fairgui.gui.session import Session
from fairgui.gui.tables import GridView
from fairgui.gui.widgets import column, empty, label, row
from fairgui.views.figures import counted


@dataclass(frozen=True)
class _Row(Sequence[str]):
    columns: Sequence[Column]
    number: int

    def __len__(self) -> int:
        return 1 + len(self.columns)

    def __getitem__(self, at: Any) -> Any:
        if at == 0:
            return f"{self.number + 1:,}"
        source = self.columns[at - 1]
        return " ".join(source.spellings[int(source.codes[self.number])].as_py().split())


@dataclass(frozen=True)
class _Rows(Sequence[Sequence[str]]):
    """Only the cells on screen are ever turned into text."""

    columns: Sequence[Column]

    def __len__(self) -> int:
        return len(self.columns[0].codes)

    def __getitem__(self, at: Any) -> Any:
        return _Row(self.columns, range(len(self))[at])


def rows_grid(table: Table, title: str) -> Grid:
    columns = list(table.columns.values())
    header = ["Row", *(f"{each.name}\n({KIND_NAMES[each.kind].lower()})" for each in columns)]
    return Grid(title, header, _Rows(columns), word_columns=len(header))


class TablePage(QWidget):
    def __init__(self, session: Session, extras: Sequence[QWidget]) -> None:
        super().__init__()
        self._session = session
        self._shown: Table | None = None
        self._size = label(look="muted")
        self._content = column()
        top = row(self._size, *extras)
        top.setStretch(0, 1)
        layout = column(top, self._content)
        layout.setContentsMargins(24, 10, 24, 12)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        session.changed.connect(self._refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        table = self._session.table
        if self.isVisible() and table is not self._shown:
            self._shown = table
            self._size.setText(
                f"{counted(table.row_count, 'row')}, after any join, counts and filters."
            )
            empty(self._content)
            self._content.addWidget(GridView(rows_grid(table, "Rows"), fits_rows=False))
