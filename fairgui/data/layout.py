"""Finding the table in a sheet of cells: its header and its column names."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from statistics import median_low

import numpy as np
import pyarrow as pa

from fairgui.core.errors import UserError
from fairgui.data.limits import check_shape
from fairgui.data.numbers import parse_numbers
from fairgui.data.options import ReadOptions
from fairgui.data.text import MISSING_MARKS, tidy

Rows = Sequence[Sequence[str]]

SAMPLE_ROWS = 200

_TOTAL_WORD = r"(?:grand |sub-? ?)?(?:totals?|summe|gesamt|totale|totaal)"
# Labels, in lower case, of rows that add up others: "Total", "Subtotal North" or "North total".
TOTAL = rf"{_TOTAL_WORD}:?(?: .*)?|.* {_TOTAL_WORD}"
EVERYONE = r"all(?: (?:applicants|candidates|people|groups|cases|staff))?|overall|everyone"
# These can be ordinary values too, so they are trusted only under the table.
_SUMMARY = r"(?:sum|average|mean|median|count)\b:?(?: .*)?"
_KIND_OF_COLUMN = r"[(\[].*[)\]]|text|string|date|code|category|units?|\w+/\w+(?:/\w+)?"


@dataclass(frozen=True)
class Layout:
    # One for each column, "" where it has none.
    headings: Sequence[str]
    first_rows: Rows
    # The header's own rows, and the rows above it.
    header: Rows = ()
    above: Rows = ()

    @property
    def rows_before_body(self) -> int:
        return len(self.above) + len(self.header)

    @property
    def described(self) -> tuple[str, str]:
        first, last = len(self.above) + 1, self.rows_before_body
        return "Header", f"Row {first}" if first == last else f"Rows {first} and {last}"

    @property
    def names(self) -> tuple[str, ...]:
        """A distinct name for every column, including those whose heading is empty or repeated."""
        names: dict[str, None] = {}
        for position, heading in enumerate(self.headings, start=1):
            name = stem = heading or f"Column {position}"
            copy = 1
            while name in names:
                copy += 1
                name = f"{stem} ({copy})"
            names[name] = None
        return tuple(names)


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def fitted(row: Sequence[str], width: int) -> list[str]:
    return [*row[:width], *[""] * (width - len(row))]


def is_total(row: Sequence[str]) -> bool:
    """Whether the row is a word such as "Total", with nothing beside it but figures."""
    words = [cell.strip().lower() for cell in row if re.match(r"\W*[^\W\d]", cell)]
    return len(words) == 1 and bool(re.fullmatch(f"{TOTAL}|{EVERYONE}|{_SUMMARY}", words[0]))


def lay_out(name: str, rows: Rows, width: int, options: ReadOptions) -> Layout:
    """`rows` are the first of the sheet, and `width` is how many cells most of them have."""
    check_shape(name, 0, width)
    if not any(map(filled, rows)):
        raise UserError(f"“{name}” is empty.", "Choose a file with a header and some rows.")
    sheet = _Sheet(rows, width)
    start = options.header_row - 1 if options.header_row else sheet.fullest_heading_row()
    if not (options.header_row or options.header_height == 1) and sheet.needs_row_above(start):
        start, height = start - 1, 2
    else:
        height = options.header_height or 1 + sheet.continues_below(start)
    body = [row for row in rows[start + height :] if filled(row)]
    if not body:
        raise UserError(
            f"“{name}” has no rows under its header (row {start + 1}).",
            "Choose a file with one row for each person.",
        )
    header = rows[start : start + height]
    return Layout(sheet.headings(start, height), body, header, rows[:start])


class _Sheet:
    def __init__(self, rows: Rows, width: int) -> None:
        cells = pa.array([cell for row in rows for cell in fitted(row, width)], pa.string())
        by_point, by_comma = parse_numbers(cells, "."), parse_numbers(cells, ",")
        self.cells = np.array(tidy(cells).to_pylist(), dtype=object).reshape(-1, width)
        self.is_filled = self.cells != ""
        self.is_number = ~(np.isnan(by_point) & np.isnan(by_comma)).reshape(-1, width)
        # "Year: | 2024" is a caption, however many cells it fills.
        is_caption = [
            any(c.endswith(":") for c in row[:-1]) and not all(c.endswith(":") for c in row if c)
            for row in self.cells.tolist()
        ]
        counts = self.is_filled.sum(axis=1)
        self.counts = np.where(is_caption, np.minimum(counts, 1), counts).tolist()
        self.usual = median_low([count for count in self.counts if count > 1] or [1])
        self._seen = [Counter(column) for column in self.cells.T.tolist()]

    def recurs(self, at: int) -> bool:
        """Whether any of the row's cells comes again in its column, as values do."""
        return any(
            cell and seen[cell] > 1 for cell, seen in zip(self.cells[at], self._seen, strict=True)
        )

    def looks_like_data(self, at: int) -> bool:
        return bool(self.counts[at] >= self.usual and (self.is_number[at].any() or self.recurs(at)))

    def fullest_heading_row(self) -> int:
        """The fullest row above the first one that looks like data."""
        rows = range(len(self.counts))
        first_data = next(filter(self.looks_like_data, rows), 0)
        above = [at for at in range(first_data) if self.counts[at] >= max(2, self.usual / 2)]
        # An empty row cuts off whatever block of details stands above the header.
        above = [at for at in above if all(self.counts[at : above[-1]])]
        first_full = next(at for at in rows if self.counts[at] >= self.usual)
        return max(above, key=self.counts.__getitem__, default=first_full)

    def faults(self, headings: Sequence[str], body_start: int) -> int:
        """How many columns with values would have no name, or another's."""
        used = self.is_filled[body_start:].any(axis=0)
        return int(used.sum()) - len(
            {h for h, is_used in zip(headings, used, strict=True) if is_used and h}
        )

    def needs_row_above(self, at: int) -> bool:
        # A title has one cell, on the left. The upper row of a header spans further.
        if at < 1 or at >= len(self.counts) or not self.is_filled[at - 1, 1:].any():
            return False
        return (
            self.faults(self.headings(at - 1, 2), at + 1)
            == 0
            < self.faults(self.headings(at, 1), at + 1)
        )

    def continues_below(self, at: int) -> bool:
        """Whether the next row finishes the names, or gives the columns' units."""
        below = at + 1
        if below + 1 >= len(self.counts) or not self.counts[below] or self.recurs(below):
            return False
        gives_units = self._gives_units(below)
        if not self.faults(self.headings(at, 1), below + 1):
            return gives_units
        is_sparse = self.counts[below] < self.usual and self.counts[at] < self.usual
        return (gives_units or is_sparse) and not self.faults(self.headings(at, 2), below + 1)

    def _gives_units(self, at: int) -> bool:
        """Words over columns of numbers, and nothing that could be a value over the others."""
        numbers, values = self.is_number[at + 1 :].sum(axis=0), self.is_filled[at + 1 :].sum(axis=0)
        is_numeric = (numbers > 0.9 * values) & (numbers > 2)
        cells = [cell.lower() for cell in self.cells[at]]
        is_word = np.array([cell not in MISSING_MARKS for cell in cells])
        is_label = np.array([bool(re.fullmatch(_KIND_OF_COLUMN, cell)) for cell in cells])
        has_no_value = not (self.is_number[at] | (is_word & ~is_numeric & ~is_label)).any()
        return has_no_value and bool((is_word & is_numeric).any())

    def headings(self, start: int, height: int) -> list[str]:
        upper = self.cells[start].tolist()
        if height == 1 or not self.faults(upper, start + 2):
            return upper
        lower = self.cells[start + 1].tolist()
        # A merged cell's text is in its first column only.
        spread: list[str] = list(accumulate(upper, lambda left, cell: cell or left))
        return [
            f"{spans} {under}".strip() if under else own
            for own, spans, under in zip(upper, spread, lower, strict=True)
        ]
