"""Finding the table in a sheet of cells: its header row and its column names."""

import re
from collections import Counter
from collections.abc import Sequence
from statistics import median_low

import numpy as np
import pyarrow as pa

from fairgui.data.numbers import parse_numbers
from fairgui.data.text import tidy

Rows = Sequence[Sequence[str]]

_TOTAL = re.compile(
    r"(grand |sub-? ?)?(totals?|sum|summe|gesamt|totale|totaal|average|mean)\b:?( .*)?",
    re.IGNORECASE,
)


def filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def is_total(row: Sequence[str]) -> bool:
    """Whether the row is a word such as "Total", with nothing beside it but figures."""
    words = [cell.strip() for cell in row if any(map(str.isalpha, cell))]
    return len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))


def find_header(rows: Rows) -> int:
    """The index of the header: the fullest row above the first one that looks like data."""
    usual = median_low([count for row in rows if (count := filled(row)) > 1] or [1])
    seen = Counter((index, cell.strip()) for row in rows for index, cell in enumerate(row))

    def looks_like_data(row: Sequence[str]) -> bool:
        if filled(row) < usual:
            return False
        cells = pa.array(row, pa.string())
        numbers = ~(np.isnan(parse_numbers(cells, ".")) & np.isnan(parse_numbers(cells, ",")))
        repeats = any(cell.strip() and seen[i, cell.strip()] > 1 for i, cell in enumerate(row))
        return bool(numbers.any()) or repeats

    full = next((index for index, row in enumerate(rows) if filled(row) >= usual), 0)
    first_data = next((index for index, row in enumerate(rows) if looks_like_data(row)), 0)
    above = [index for index in range(first_data) if filled(rows[index]) > usual / 2]
    return max(above, key=lambda index: filled(rows[index]), default=full)


def column_names(header: Sequence[str], width: int) -> tuple[str, ...]:
    """A distinct name for every column, including those whose heading is empty or repeated."""
    headings = tidy(pa.array([*header, *[""] * width][:width], pa.string())).to_pylist()
    names: dict[str, None] = {}
    for position, heading in enumerate(headings, start=1):
        name = stem = heading or f"Column {position}"
        copy = 1
        while name in names:
            copy += 1
            name = f"{stem} ({copy})"
        names[name] = None
    return tuple(names)
