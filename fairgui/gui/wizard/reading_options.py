"""The controls that overrule how a file is read."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from fairgui.data.delimited import SEPARATORS
from fairgui.data.options import ReadOptions
from fairgui.gui.widgets import STRETCH, Picker, column, holder, label, row, tick_box

_ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "mac_roman": "Western (old Mac)",
    "cp932": "Japanese",
    "gb18030": "Chinese",
    "cp949": "Korean",
}
# Each field of ReadOptions, with its name and its options.
_FIELDS: dict[str, tuple[str, dict[Any, str]]] = {
    "sheet": ("Sheet", {}),
    "encoding": ("Encoding", _ENCODINGS),
    "separator": ("Separator", SEPARATORS),
    "header_row": ("Header row", {number: str(number) for number in range(1, 51)}),
    "header_height": ("Header height", {1: "One row", 2: "Two rows"}),
    "footer_rows": ("Rows to skip at the end", {number: str(number) for number in range(31)}),
    "decimal": ("Decimal mark", {".": "Point", ",": "Comma"}),
    "date_order": ("Dates", {"dmy": "Day first", "mdy": "Month first"}),
}


class ReadingOptions(QWidget):
    def __init__(self, on_change: Callable[[], object]) -> None:
        super().__init__()
        self._pickers = {field: Picker(name, on_change) for field, (name, _) in _FIELDS.items()}
        self._short_rows = tick_box("Short rows end in empty cells", on_change)
        self._boxes = {
            field: holder(
                column(label(picker.accessibleName(), "note", wrap=False), picker, spacing=1)
            )
            for field, picker in self._pickers.items()
        }
        self._pickers["sheet"].setMaximumWidth(180)
        self.setLayout(
            column(row(*self._boxes.values(), STRETCH, spacing=10), self._short_rows, spacing=4)
        )
        self.show_options(ReadOptions())

    @property
    def value(self) -> ReadOptions:
        chosen = {field: picker.value for field, picker in self._pickers.items()}
        return ReadOptions(
            **chosen, short_rows_are_empty=self._short_rows.isChecked(), renames=self._renames
        )

    def show_options(self, options: ReadOptions, sheets: Sequence[str] = ()) -> None:
        self._renames = options.renames
        for field, (_, usual) in _FIELDS.items():
            chosen = getattr(options, field)
            offered = {None: "Automatic"} | (
                {sheet: sheet for sheet in sheets} if field == "sheet" else usual
            )
            # A saved plan may hold a value that is not usually on offer.
            self._pickers[field].offer(offered | {chosen: offered.get(chosen, str(chosen))}, chosen)
        self._boxes["sheet"].setVisible(len(sheets) > 1 or options.sheet is not None)
        self._short_rows.setChecked(options.short_rows_are_empty)

    def fit_to(self, read_as: Sequence[tuple[str, str]]) -> None:
        """Only text has an encoding and a separator. Until a file has been read, it may be text."""
        is_text = not read_as or "Separator" in dict(read_as)
        for control in (self._boxes["encoding"], self._boxes["separator"], self._short_rows):
            control.setVisible(is_text)
