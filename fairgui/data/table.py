"""A file's contents in memory.

A column holds each distinct spelling once, and a code for each row. Cleaning works on the
spellings, so its cost does not grow with the rows.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.numbers import DecimalMark, evident_decimal, parse_numbers
from fairgui.data.text import MISSING_MARKS, keys_of, match_keys, tidy, words_in

_CODED = {"race", "ethnicity", "religion", "nationality", "country", "code", "zip", "postcode"}


@dataclass(frozen=True, eq=False)
class Levels:
    """A column's distinct values, once spellings that differ only in case or spaces are joined."""

    of_spelling: Ints
    keys: pa.Array
    labels: pa.Array
    counts: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def among(self, keys: Iterable[str]) -> Bools:
        found = pc.is_in(self.keys, pa.array(list(keys), pa.string()))
        return found.to_numpy(zero_copy_only=False)

    @cached_property
    def missing(self) -> Bools:
        return self.among(MISSING_MARKS)

    def commonest(self, among: Bools, most: int = 500) -> list[str]:
        chosen = np.flatnonzero(among)
        chosen = chosen[np.argsort(-self.counts[chosen], kind="stable")[:most]]
        return self.labels.take(chosen).to_pylist()


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    spellings: pa.Array
    codes: Ints
    # The file's decimal mark, where it is known. It settles cells such as 1,234.
    decimal: DecimalMark | None = "."

    @cached_property
    def levels(self) -> Levels:
        labels = tidy(self.spellings)
        keys = match_keys(labels)
        counts = np.bincount(self.codes, minlength=len(labels))
        by_label = pa.table({"key": keys, "label": labels, "count": counts})
        by_label = by_label.group_by(["key", "label"], use_threads=False).aggregate(
            [("count", "sum")]
        )
        # The commonest spelling names a level. Ties go alphabetically, whatever the row order.
        ranked = by_label.sort_by(
            [("key", "ascending"), ("count_sum", "descending"), ("label", "ascending")]
        )
        levels = ranked.group_by("key", use_threads=False).aggregate(
            [("label", "first"), ("count_sum", "sum")]
        )
        levels = levels.sort_by("key")
        level_keys = levels["key"].combine_chunks()
        return Levels(
            of_spelling=pc.index_in(keys, level_keys).to_numpy(),
            keys=level_keys,
            labels=levels["label_first"].combine_chunks(),
            counts=levels["count_sum_sum"].to_numpy(),
        )

    def per_row(self, per_level: np.ndarray) -> np.ndarray:
        return per_level[self.levels.of_spelling][self.codes]

    def joined_spellings(self) -> dict[str, list[str]]:
        """For each level that was spelled in several ways, the other spellings."""
        labels = self.levels.labels.take(self.levels.of_spelling)
        differs = pc.and_(pc.not_equal(labels, self.spellings), pc.not_equal(labels, ""))
        joined: dict[str, list[str]] = {}
        pairs = zip(
            labels.filter(differs).to_pylist(),
            self.spellings.filter(differs).to_pylist(),
            strict=True,
        )
        for label, spelling in sorted(pairs):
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
    def holds_codes(self) -> bool:
        """Whether any numbers here are labels, to judge by leading zeros or the column's name."""
        has_zeros = pc.any(pc.match_substring_regex(self.levels.labels, r"^0\d+$")).as_py()
        return bool(has_zeros or _CODED.intersection(words_in(self.name)[-1:]))

    @cached_property
    def numbers(self) -> Floats:
        """Each level's number, or NaN. Raises where the decimal mark would have to be guessed."""
        mark = evident_decimal(self.levels.labels) or self.decimal
        numbers = self._readings[mark or "."]
        doubtful = self.is_number & np.isnan(numbers)
        if doubtful.any():
            raise UserError(
                f"Column “{self.name}” mixes decimal points and decimal commas: it holds "
                f"{quoted(self.levels.commonest(doubtful, 2))}.",
                "Write its numbers in one way, and save the file again.",
            )
        doubtful = self.is_number & (numbers != self._readings[","])
        if mark is None and doubtful.any():
            raise UserError(
                f"In column “{self.name}”, {quoted(self.levels.commonest(doubtful, 1))} could be "
                "thousands or a decimal fraction.",
                "Choose the decimal mark on the wizard's File page, or give --decimal.",
            )
        return numbers


@dataclass(frozen=True, eq=False)
class Table:
    path: Path
    sha256: str
    # Every column in the file; `columns` may hold only those that were asked for.
    names: tuple[str, ...]
    columns: dict[str, Column]
    row_count: int
    # Rows under the header that are not people, by reason. They are not in `row_count`.
    skipped: dict[str, int] = field(default_factory=dict)
    # How the file was understood, as (what, how) pairs for the report.
    read_as: tuple[tuple[str, str], ...] = ()

    def __getitem__(self, name: str) -> Column:
        return self.columns[find_column(name, self.names)]


def find_column(name: str, names: tuple[str, ...]) -> str:
    """The column that a name means, ignoring letter case and spaces where that is unambiguous."""
    if name in names:
        return name
    wanted, *keys = keys_of([name, *names])
    matches = [other for other, key in zip(names, keys, strict=True) if key == wanted]
    if len(matches) == 1:
        return matches[0]
    close = matches or get_close_matches(name, names, n=1)
    raise UserError(
        f"The file has no column “{name}”.",
        f"Did you mean {quoted(close)}?" if close else f"Choose one of {quoted(names, 30)}.",
    )
