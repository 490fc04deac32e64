"""The user's choices about a file and its columns. A plan is built from these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fairgui.data.dates import DateOrder
from fairgui.data.numbers import DecimalMark

Kind = Literal["number", "category", "ordered", "date", "identifier"]
MEDIAN = "median"


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable, hashable and serialisable. A misspelt field in a saved plan is an error."""


class ReadOptions(Choice, frozen=True):
    """How to read a file. What is None is worked out from the file itself."""

    # The sheet of a workbook, or the file in a zip.
    sheet: str | None = None
    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|"] | None = None
    header_row: Annotated[int, Meta(ge=1)] | None = None
    header_height: Literal[1, 2] | None = None
    # How many rows at the bottom are totals and notes, not counting empty ones.
    footer_rows: Annotated[int, Meta(ge=0, le=30)] | None = None
    decimal: DecimalMark | None = None
    date_order: DateOrder | None = None
    # Otherwise a row with too few cells is an error, since any of them could be the missing one.
    short_rows_are_empty: bool = False
    # (the name in the file, the name in the plan).
    renames: tuple[tuple[str, str], ...] = ()


class Join(Choice, frozen=True):
    """A second file, whose columns are added to the rows with the same key."""

    # Relative to the data file's folder, or absolute.
    file: str
    key: str
    other_key: str
    reading: ReadOptions = ReadOptions()
    # What to take where a key has differing rows in the second file. None asks.
    repeated: Literal["first", "last", "nothing"] | None = None
    set_aside_unmatched: bool = False
    # Whether 007 matches 7. None asks, if it would matter.
    ignore_leading_zeros: bool | None = None


class Filter(Choice, frozen=True):
    """Keeps the rows that meet every condition given. Bounds are numbers or dates, as typed."""

    column: str
    keep: tuple[str, ...] = ()
    drop: tuple[str, ...] = ()
    lowest: str = ""
    highest: str = ""
    # What a data check found, if this is its remedy. It is printed, and changes no figure.
    reason: str = ""


class ColumnKind(Choice, frozen=True):
    column: str
    kind: Kind
    # An ordered column's values, lowest first.
    order: tuple[str, ...] = ()


class Preparation(Choice, frozen=True):
    """What is done to the rows before they are audited."""

    # Columns in which an empty cell means "as above", as in a pivot table.
    filled_down: tuple[str, ...] = ()
    join: Join | None = None
    # Each row stands for this column's number of people.
    count: str | None = None
    # (column, value) pairs to be read as empty, such as an age of 999.
    blanked: tuple[tuple[str, str], ...] = ()
    kinds: tuple[ColumnKind, ...] = ()
    filters: tuple[Filter, ...] = ()
    drop_repeated_rows: bool = False
    # Keeps the first row for each value of this identifier.
    one_row_for_each: str | None = None


class Labels(Choice, frozen=True):
    """A column of decisions or outcomes, and which of its values are positive and negative."""

    column: str
    positive: Annotated[tuple[str, ...], Meta(min_length=1)]
    # Empty means "the one other value". Otherwise, values named by neither side are set aside.
    negative: tuple[str, ...] = ()


class Scores(Choice, frozen=True):
    """A column of scores. The cut-off and everything beyond it is positive."""

    column: str
    # A number, one of `order`, or MEDIAN. People at the median itself are not positive.
    cutoff: float | str
    # For scores that are words, lowest first.
    order: tuple[str, ...] = ()
    low_is_positive: bool = False


class Attribute(Choice, frozen=True):
    """A protected attribute, and how its values become groups."""

    column: str
    # Where each band starts. None bands a column of many numbers, and () never bands.
    bands: tuple[float, ...] | None = None
    # (value or band, group). Giving several the same group merges them.
    renames: tuple[tuple[str, str], ...] = ()
    # None means the largest recorded group.
    reference: str | None = None
