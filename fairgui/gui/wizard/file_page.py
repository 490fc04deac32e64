"""Choosing the file, and seeing how it was understood."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from fairgui.checks.suite import unreadable_columns
from fairgui.core.errors import UserError, quoted
from fairgui.data.layout import fitted
from fairgui.data.options import ReadOptions
from fairgui.data.reading import open_source
from fairgui.data.source import Data, Source, WhichSheet
from fairgui.data.table import Table
from fairgui.document.blocks import Grid
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task, TaskStatus
from fairgui.gui.loading import load_table
from fairgui.gui.table_page import rows_grid
from fairgui.gui.tables import GridView
from fairgui.gui.widgets import STRETCH, button, column, empty, label, row, say
from fairgui.gui.wizard.page import Page
from fairgui.gui.wizard.reading_options import ReadingOptions
from fairgui.views.figures import counted


class FilePage(Page):
    name = "File"
    question = "Does this look like your file?"

    # The table, or None while there is none.
    loaded = Signal(object)
    # The data, and the plan's file.
    plan_chosen = Signal(object, object)

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.reading = Task(background)
        self._data: Data = Path()
        self._name = label(look="heading")
        self._status = TaskStatus("reading", self.reading, self._cancel)
        self._understood = label(look="muted")
        self._problem = label(look="notice")
        self._problem.hide()
        self._options = ReadingOptions(self._read)
        self._preview = column()
        another = button("Choose another file…", self._choose)
        top = row(self._name, self._status, another, button("Use a saved plan…", self._choose_plan))
        top.setStretch(1, 1)
        self._name.setWordWrap(False)
        self._name.setMaximumWidth(330)
        layout = column(
            top, self._understood, self._problem, self._preview, STRETCH, self._options, spacing=6
        )
        layout.setStretch(3, 1000)
        self.setLayout(layout)

    @property
    def options(self) -> ReadOptions:
        return self._options.value

    def open(self, data: Data, options: ReadOptions, table: Table | None = None) -> None:
        """Show a file, reading it unless its table is given."""
        self._data = data
        self._name.setText(data.name)
        self._options.show_options(options, table.sheets if table else ())
        if table:
            self._show_table(table)
        else:
            self._read()

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self, "Choose the file to audit", dialogs.DATA_FILES):
            self.open(path, ReadOptions())

    def _choose_plan(self) -> None:
        if path := dialogs.file_to_open(self, "Choose a plan", dialogs.PLANS_AND_PROJECTS):
            self.plan_chosen.emit(self._data, path)

    def _read(self) -> None:
        empty(self._preview)
        say(self._problem, "")
        say(self._understood, "")
        self._options.fit_to(())
        data, options = self._data, self.options
        self.reading.start(lambda _: open_source(data, options), self._opened, self._failed)
        self._status.update_to()
        self.loaded.emit(None)

    def _opened(self, source: Source) -> None:
        """The top of the file is shown at once, while the rest is being read."""
        layout = source.layout
        self._options.show_options(self.options, source.sheets)
        rows = [
            [" ".join(cell.split()) for cell in fitted(cells, len(layout.names))]
            for cells in layout.first_rows
        ]
        self._show_grid(Grid("Preview", layout.names, rows, word_columns=len(layout.names)))
        say(self._understood, "  ·  ".join(f"{what}: {how}" for what, how in source.read_as))
        self.reading.start(
            partial(load_table, self._data, self.options, source=source),
            self._arrived,
            self._failed,
        )
        self._status.update_to()

    def _cancel(self) -> None:
        self.reading.cancel()
        self._status.update_to("Cancelled")
        self.changed.emit()

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, WhichSheet):
            self._options.show_options(self.options, error.sheets)
        if isinstance(error, UserError):
            say(self._problem, str(error))
        else:
            dialogs.show_error(self, error)
        self.changed.emit()

    def _arrived(self, table: Table) -> None:
        self._show_table(table)
        self.loaded.emit(table)

    def _show_grid(self, grid: Grid) -> None:
        empty(self._preview)
        self._preview.addWidget(GridView(grid, fits_rows=False))

    def _show_table(self, table: Table) -> None:
        self._status.update_to(
            f"{counted(table.row_count, 'row')} and {counted(len(table.names), 'column')}"
        )
        self._options.fit_to(table.read_as)
        self._show_grid(rows_grid(table, "Preview"))
        facts = [f"{what}: {how}" for what, how in table.read_as]
        facts += [f"Skipped {rows:,} ({why.lower()})" for why, rows in table.skipped.items()]
        lines = ["  ·  ".join(facts)]
        for where, texts in (("above", table.titles), ("in or under", table.footer)):
            lines += [f"Skipped {where} the table: {quoted(texts, 3)}"] if texts else []
        if ("Encoding", "CP1252") in table.read_as and (accented := _accented(table)):
            lines.append(f"If {quoted(accented, 3)} looks wrong, choose another encoding.")
        say(self._understood, "\n".join(lines))
        say(self._problem, next(iter(unreadable_columns(table).values()), ""))


def _accented(table: Table) -> list[str]:
    cells = (
        cell for column in table.columns.values() for cell in column.spellings[:50].to_pylist()
    )
    return [text for text in (*table.names, *cells) if not text.isascii()][:3]
