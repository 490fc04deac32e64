"""What kind of input a column is. This reads spellings only, and learns nothing from rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.data.column import Column
from fairgui.data.groups import MOST_UNBANDED_NUMBERS

InputKind = Literal["number", "ordered", "category"]

EMPTY = "(empty)"

# A rarer value of a category could be a name or a birth date, so it is never told apart or printed.
FEWEST_TO_NAME = 5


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
        return self.column.levels_at(rows)

    def values(self, rows: Ints) -> Floats:
        return self.of_level[self.levels(rows)]

    def may_name(self, counts: Ints) -> Bools:
        """Which levels can be shown, given how many rows have each. Groups always can."""
        return counts >= (1 if self.is_protected else FEWEST_TO_NAME)

    def label(self, level: int) -> str:
        return self.column.levels.labels[int(level)].as_py() or EMPTY


def as_input(column: Column, *, protected: bool = False, as_category: bool = False) -> Input:
    levels, kind = column.levels, column.kind
    if kind == "identifier":
        kind = "number" if column.holds_numbers else "category"
    # A few numbers in a protected column are codes for groups.
    is_coded = protected and not column.chosen and (~levels.missing).sum() <= MOST_UNBANDED_NUMBERS
    if as_category or kind == "category" or (kind == "number" and is_coded):
        return Input(column, "category", np.arange(len(levels), dtype=float), protected)
    # Models work in single precision.
    values = np.clip(column.quantities, -1e30, 1e30)
    return Input(column, "ordered" if kind == "ordered" else "number", values, protected)
