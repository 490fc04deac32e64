"""What kind of input a column is. This reads spellings only, and learns nothing from rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow.compute as pc

from fairgui.core.arrays import Floats, Ints
from fairgui.data.groups import MOST_UNBANDED_NUMBERS
from fairgui.data.numbers import range_positions
from fairgui.data.table import Column

InputKind = Literal["number", "ordered", "category"]

KIND_NAMES: dict[InputKind, str] = {
    "number": "Number",
    "ordered": "Ordered",
    "category": "Category",
}

EMPTY = "(empty)"

_MOST_RANGES = 200
# A column of numbers may hold a few words, such as "unknown". They count as empty.
_SHARE_OF_NUMBERS = 0.9


@dataclass(frozen=True, eq=False)
class Input:
    column: Column
    kind: InputKind
    # Each level's number, NaN where empty. A category's number is just its level.
    of_level: Floats

    @property
    def name(self) -> str:
        return self.column.name

    def levels(self, rows: Ints) -> Ints:
        return self.column.levels.of_spelling[self.column.codes[rows]]

    def values(self, rows: Ints) -> Floats:
        return self.of_level[self.levels(rows)]

    def label(self, level: int) -> str:
        return self.column.levels.labels[int(level)].as_py() or EMPTY


def as_input(column: Column, *, protected: bool = False, as_category: bool = False) -> Input:
    levels = column.levels
    category = Input(column, "category", np.arange(len(levels), dtype=float))
    has_leading_zeros = pc.any(pc.match_substring_regex(levels.labels, r"^0\d+$")).as_py()
    if as_category or has_leading_zeros:
        return category
    recorded = ~levels.missing
    if not column.holds_numbers and 2 < recorded.sum() <= _MOST_RANGES:
        positions = range_positions(levels.labels.filter(recorded).to_pylist())
        if positions:
            of_level = np.full(len(levels), np.nan)
            of_level[recorded] = positions
            return Input(column, "ordered", of_level)
    # A few numbers in a protected column are codes for groups.
    if protected and recorded.sum() <= MOST_UNBANDED_NUMBERS:
        return category
    if levels.counts[column.is_number].sum() > _SHARE_OF_NUMBERS * levels.counts[recorded].sum():
        return Input(column, "number", column.numbers)
    return category
