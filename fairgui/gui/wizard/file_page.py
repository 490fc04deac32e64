"""Choosing the file, and seeing how it was understood."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Signal

from fairgui.core.errors import UserError
from fairgui.data.delimited import SEPARATORS
from fairgui.data.options import ReadOptions
from fairgui.data.table import Table
from fairgui.document.blocks import Grid
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task, TaskStatus
from fairgui.gui.tables import GridView
from fairgui.gui.widgets import STRETCH, Picker, button, column, empty, label, row, say, tick_box
from fairgui.gui.wizard.answers import load_table
from fairgui.gui.wizard.page import Page
from fairgui.views.figures import counted

_PREVIEW_ROWS = 100
_AUTOMATIC = {None: "Automatic"}
_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western (Windows-1252)",
    "cp1250": "Central European (Windows-1250)",
    "cp1251": "Cyrillic (Windows-1251)",
    "cp1253": "Greek (Windows-1253)",
    "cp1254": "Turkish (Windows-1254)",
    "mac_roman": "Western (old Mac)",
    "cp932": "Japanese (Shift JIS)",
    "gb18030": "Chinese (GB18030)",
    "cp949": "Korean",
}


class FilePage(Page):
    name = "File"
    question = "Does this look like your file?"

    # The table, or None while there is none.
    loaded = Signal(object)
    # The data file and the plan file.
    plan_chosen = Signal(object, object)

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.reading = Task(background)
        self._path = Path()
        self._name = label(look="heading")
        self._status = TaskStatus("reading", self.reading, self._cancel)
        self._problem = label(look="notice")
        self._problem.hide()
        self._encoding = Picker("Encoding", self._read, _AUTOMATIC | _ENCODINGS)
        self._separator = Picker("Separator", self._read, _AUTOMATIC | SEPARATORS)
        self._header = Picker(
            "Header row", self._read, _AUTOMATIC | {n: str(n) for n in range(1, 51)}
        )
        self._decimal = Picker(
            "Decimal mark", self._read, _AUTOMATIC | {".": "Point", ",": "Comma"}
        )
        self._short_rows = tick_box("Short rows end in empty cells", self._read)
        pickers = (self._encoding, self._separator, self._header, self._decimal)
        options = [
            column(label(p.accessibleName(), "note", wrap=False), p, spacing=1) for p in pickers
        ]
        self._preview = column()
        another = button("Choose another file…", self._choose)
        top = row(self._name, another, button("Use a saved plan…", self._choose_plan))
        top.setStretch(0, 1)
        layout = column(
            top,
            self._status,
            self._problem,
            self._preview,
            STRETCH,
            row(*options, column(STRETCH, self._short_rows), STRETCH, spacing=14),
            spacing=6,
        )
        layout.setStretch(3, 1000)
        self.setLayout(layout)

    @property
    def options(self) -> ReadOptions:
        return ReadOptions(
            encoding=self._encoding.value,
            separator=self._separator.value,
            header_row=self._header.value,
            decimal=self._decimal.value,
            short_rows_are_empty=self._short_rows.isChecked(),
        )

    def open(self, path: Path, options: ReadOptions, table: Table | None = None) -> None:
        """Show a file, reading it unless its table is given."""
        self._path = path
        self._name.setText(path.name)
        named = {options.encoding: options.encoding} if options.encoding else {}
        self._encoding.offer(_AUTOMATIC | named | _ENCODINGS, options.encoding)
        self._separator.choose(options.separator)
        rows = sorted({*range(1, 51), options.header_row or 1})
        self._header.offer(
            _AUTOMATIC | {number: str(number) for number in rows}, options.header_row
        )
        self._decimal.choose(options.decimal)
        self._short_rows.setChecked(options.short_rows_are_empty)
        if table:
            self._show(table)
        else:
            self._read()

    def _choose(self) -> None:
        if path := dialogs.file_to_open(self, "Choose the file to audit", dialogs.DATA_FILES):
            self.open(path, ReadOptions())

    def _choose_plan(self) -> None:
        if path := dialogs.file_to_open(self, "Choose a plan", dialogs.PLAN_FILES):
            self.plan_chosen.emit(self._path, path)

    def _read(self) -> None:
        empty(self._preview)
        say(self._problem, "")
        self.reading.start(
            partial(load_table, self._path, self.options), self._arrived, self._failed
        )
        self._status.update_to()
        self.loaded.emit(None)

    def _cancel(self) -> None:
        self.reading.cancel()
        self._status.update_to("Cancelled")
        self.changed.emit()

    def _failed(self, error: BaseException) -> None:
        if isinstance(error, UserError):
            say(self._problem, str(error))
        else:
            dialogs.show_error(self, error)
        self.changed.emit()

    def _arrived(self, table: Table) -> None:
        self._show(table)
        self.loaded.emit(table)

    def _show(self, table: Table) -> None:
        facts = [f"{counted(table.row_count, 'row')} and {counted(len(table.names), 'column')}"]
        facts += [f"{what}: {how}" for what, how in table.read_as]
        facts += [f"Skipped {rows:,} ({why.lower()})" for why, rows in table.skipped.items()]
        self._status.update_to("  ·  ".join(facts))
        columns = [
            [
                " ".join(cell.split())
                for cell in c.spellings.take(c.codes[:_PREVIEW_ROWS]).to_pylist()
            ]
            for c in table.columns.values()
        ]
        grid = Grid(
            "Preview", table.names, list(zip(*columns, strict=True)), word_columns=len(columns)
        )
        self._preview.addWidget(GridView(grid, fits_rows=False))
