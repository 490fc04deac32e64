"""What kind of input a column is. This reads spellings only, and learns nothing from rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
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

# A rarer value of a category could be a name or a birth date, so it is never told apart or printed.
FEWEST_TO_NAME = 5

_MOST_RANGES = 200
# A column of numbers may hold a few words, such as "unknown". They count as empty.
_SHARE_OF_NUMBERS = 0.9


@dataclass(frozen=True, eq=False)
class Input:
    column: Column
    kind: InputKind
    # Each level's number, NaN where empty. A category's number is just its level.
    of_level: Floats
    is_protected: bool = False

    @property
    def name(self) -> str:
        return self.column.name

    def levels(self, rows: Ints) -> Ints:
        return self.column.levels.of_spelling[self.column.codes[rows]]

    def values(self, rows: Ints) -> Floats:
        return self.of_level[self.levels(rows)]

    def may_name(self, counts: Ints) -> Bools:
        """Which levels can be shown, given how many rows have each. Groups always can."""
        return counts >= (1 if self.is_protected else FEWEST_TO_NAME)

    def label(self, level: int) -> str:
        return self.column.levels.labels[int(level)].as_py() or EMPTY


def as_input(column: Column, *, protected: bool = False, as_category: bool = False) -> Input:
    levels = column.levels
    category = Input(column, "category", np.arange(len(levels), dtype=float), protected)
    if as_category or column.holds_codes:
        return category
    recorded = ~levels.missing
    if not column.holds_numbers and 2 < recorded.sum() <= _MOST_RANGES:
        positions = range_positions(levels.labels.filter(recorded).to_pylist())
        if positions:
            of_level = np.full(len(levels), np.nan)
            of_level[recorded] = positions
            return Input(column, "ordered", of_level, protected)
    # A few numbers in a protected column are codes for groups.
    if protected and recorded.sum() <= MOST_UNBANDED_NUMBERS:
        return category
    if levels.counts[column.is_number].sum() > _SHARE_OF_NUMBERS * levels.counts[recorded].sum():
        # Models work in single precision.
        return Input(column, "number", np.clip(column.numbers, -1e30, 1e30), protected)
    return category
