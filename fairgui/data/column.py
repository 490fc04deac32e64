"""One column in memory: each distinct spelling once, and a code for each row.

Cleaning works on the spellings, so its cost does not grow with the rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.dates import DateOrder, parse_dates
from fairgui.data.kinds import inferred_kind, ordered_positions
from fairgui.data.levels import Levels, levels_of
from fairgui.data.numbers import DecimalMark, parse_numbers
from fairgui.data.options import ColumnKind, Kind
from fairgui.data.text import matching


@dataclass(frozen=True)
class Habits:
    """How the file as a whole writes things, where that is known. It settles 1,234 and 03/04/24."""

    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    # In a workbook or a comma-separated file, 1.234 is a fraction even if 1,234 is in doubt.
    trusts_points: bool = True


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    spellings: pa.Array
    codes: Ints
    habits: Habits = Habits()
    chosen: ColumnKind | None = None

    @cached_property
    def levels(self) -> Levels:
        return levels_of(self.spellings, np.bincount(self.codes, minlength=len(self.spellings)))

    @cached_property
    def kind(self) -> Kind:
        return self.chosen.kind if self.chosen else inferred_kind(self)

    def per_row(self, per_level: np.ndarray) -> np.ndarray:
        return per_level[self.levels.of_spelling][self.codes]

    @property
    def level_of_row(self) -> Ints:
        return self.levels.of_spelling[self.codes]

    def levels_at(self, rows: Ints) -> Ints:
        return self.levels.of_spelling[self.codes[rows]]

    def take(self, rows: Ints) -> Column:
        """These rows, in this order. Row −1 is an empty cell."""
        codes = np.concatenate([self.codes, [len(self.spellings)]], dtype=np.int32)[rows]
        return self._respelled(pa.concat_arrays([self.spellings, pa.array([""])]), codes)

    def blank(self, keys: Iterable[str]) -> Column:
        is_blanked = self.levels.among(keys)[self.levels.of_spelling]
        return self._respelled(pc.if_else(is_blanked, "", self.spellings), self.codes)

    def filled_down(self) -> Column:
        rows = np.where(self.per_row(self.levels.among([""])), -1, np.arange(len(self.codes)))
        return self.take(np.maximum.accumulate(rows))

    def with_empty_as_no(self) -> Column:
        """Empty cells join the column's "No", if it has one."""
        no = self.levels.commonest(self.levels.among(["no", "false", "n"]), 1)
        is_empty = self.levels.among([""])[self.levels.of_spelling]
        return (
            self._respelled(pc.if_else(is_empty, no[0], self.spellings), self.codes) if no else self
        )

    def _respelled(self, spellings: pa.Array, codes: Ints) -> Column:
        """Keeps the spellings distinct, and only those that some row has."""
        used = np.bincount(codes, minlength=len(spellings)) > 0
        distinct = pc.dictionary_encode(spellings.filter(used))
        new_code = np.zeros(len(spellings), np.min_scalar_type(len(distinct.dictionary)))
        new_code[used] = distinct.indices.to_numpy()
        return replace(self, spellings=distinct.dictionary, codes=new_code[codes])

    def joined_spellings(self) -> dict[str, list[str]]:
        """For each level that was spelled in several ways, the others that a reader could see."""
        labels = self.levels.labels.take(self.levels.of_spelling)
        spellings = pc.utf8_trim_whitespace(self.spellings)
        differs = pc.and_(pc.not_equal(labels, spellings), pc.not_equal(labels, ""))
        joined: dict[str, list[str]] = {}
        pairs = labels.filter(differs).to_pylist(), spellings.filter(differs).to_pylist()
        for label, spelling in sorted(set(zip(*pairs, strict=True))):
            joined.setdefault(label, []).append(spelling)
        return joined

    @cached_property
    def _readings(self) -> dict[DecimalMark, Floats]:
        return {mark: parse_numbers(self.levels.labels, mark) for mark in (".", ",")}

    @cached_property
    def is_number(self) -> Bools:
        """For each level, whether it is a number under either decimal mark."""
        return ~(np.isnan(self._readings["."]) & np.isnan(self._readings[","]))

    @property
    def holds_numbers(self) -> bool:
        return bool(self.is_number.any() and (self.is_number | self.levels.missing).all())

    @cached_property
    def numbers(self) -> Floats:
        """Each level's number, or NaN. Raises where the decimal mark would have to be guessed."""
        by_point, by_comma = self._readings.values()
        differ = self.is_number & (by_point != by_comma)
        if self.habits.trusts_points:
            # Money is seldom written to three decimals, so 1.234 € stays in doubt.
            differ &= matching(self.levels.labels, "[,€]").to_numpy(zero_copy_only=False)
        return self._one_reading(
            {".": by_point, ",": by_comma},
            self.habits.decimal,
            differ,
            mixes="decimal points and decimal commas",
            could_be="thousands or a decimal fraction",
            option="the decimal mark on the wizard's File page, or give --decimal",
        )

    @cached_property
    def dates(self) -> Floats:
        """Each level's date in years, or NaN. Raises where day and month could be swapped."""
        by_day, by_month = (parse_dates(self.levels.labels, order) for order in ("dmy", "mdy"))
        return self._one_reading(
            {"dmy": by_day, "mdy": by_month},
            self.habits.date_order,
            ~np.isnan(by_day) & (by_day != by_month),
            mixes="dates with the day first and the month first",
            could_be="day first or month first",
            option="the order of dates on the wizard's File page, or give --dates",
        )

    def _one_reading(
        self,
        readings: dict[str, Floats],
        habit: str | None,
        in_doubt: Bools,
        *,
        mixes: str,
        could_be: str,
        option: str,
    ) -> Floats:
        """The reading that fits every cell. If both do, the file's habit must decide."""
        first, second = readings.values()
        only = ~np.isnan(first) & np.isnan(second), np.isnan(first) & ~np.isnan(second)
        if only[0].any() and only[1].any():
            examples = [self.levels.commonest(side, 1)[0] for side in only]
            raise UserError(
                f"Column “{self.name}” mixes {mixes}: it holds {quoted(examples)}.",
                "Write them in one way, and save the file again.",
            )
        if only[0].any() or only[1].any():
            return first if only[0].any() else second
        if habit is None and in_doubt.any():
            example = quoted(self.levels.commonest(in_doubt, 1))
            raise UserError(
                f"In column “{self.name}”, {example} could be {could_be}.", f"Choose {option}."
            )
        return readings[habit] if habit else first

    @cached_property
    def quantities(self) -> Floats:
        """Each level's place on a line, for a column of any kind. NaN where it has none."""
        if self.kind == "ordered":
            return ordered_positions(self)
        return self.dates if self.kind == "date" else self.numbers
