"""Text that a spreadsheet will open: CSV files, and views for the clipboard."""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence

from fairgui.document import blocks

Value = str | int | float | None
Rows = Iterator[list[Value]]


def as_text(text: str) -> str:
    """An apostrophe stops a spreadsheet from evaluating a cell."""
    return f"'{text}" if re.match(r"\s*[=+\-@]|[\t\r]", text) else text


def legible(text: str) -> str:
    """Without the control characters that XML cannot hold, which pasted text may have."""
    return re.sub("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]", " ", text)


def csv_bytes(header: Sequence[str], rows: Iterable[Sequence[Value]]) -> bytes:
    """Full precision, empty cells for undefined figures, and a byte-order mark for Excel."""

    def cell(value: Value) -> Value:
        if isinstance(value, str):
            return as_text(value)
        return None if isinstance(value, float) and math.isnan(value) else value

    output = io.StringIO()
    csv.writer(output).writerows([header, *([cell(value) for value in row] for row in rows)])
    return output.getvalue().encode("utf-8-sig")


def view_text(view: blocks.View) -> str:
    """Sentences as lines, and tables with tabs between their cells."""
    rows: list[Sequence[blocks.Cell]] = [[view.title]]
    for block in (*view.blocks, *view.details):
        match block:
            case blocks.Lead() | blocks.Paragraph() | blocks.Notice() | blocks.Heading():
                rows.append([block.text])
            case blocks.Bullets():
                rows += ([item] for item in block.items)
            case blocks.Finding():
                rows.append([f"{block.badge}: {block.title}. {block.text}"])
            case blocks.Facts():
                rows += block.pairs
            case blocks.Grid():
                rows += [[], [block.title], block.header, *block.rows]
                rows += [[block.note]] * bool(block.note)
    output = io.StringIO()
    csv.writer(output, delimiter="\t", lineterminator="\n").writerows(
        [as_text(str(cell).replace("\n", "; ")) for cell in row] for row in rows
    )
    return output.getvalue()
