"""The user's choices about a file and its columns. A plan is built from these."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from fairgui.data.numbers import DecimalMark


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    """Immutable, hashable and serialisable. A misspelt field in a saved plan is an error."""


class ReadOptions(Choice, frozen=True):
    """How to read the file. What is None is worked out from the file itself."""

    encoding: str | None = None
    separator: Literal[",", ";", "\t", "|"] | None = None
    header_row: Annotated[int, Meta(ge=1)] | None = None
    decimal: DecimalMark | None = None
    # Otherwise a row with too few cells is an error, since any of them could be the missing one.
    short_rows_are_empty: bool = False


class Labels(Choice, frozen=True):
    """A column of decisions or outcomes, and which of its values are positive and negative."""

    column: str
    positive: Annotated[tuple[str, ...], Meta(min_length=1)]
    # Empty means "the one other value". Otherwise, values named by neither side are set aside.
    negative: tuple[str, ...] = ()


class Scores(Choice, frozen=True):
    """A column of scores. The cut-off and everything above it is positive."""

    column: str
    cutoff: float


class Attribute(Choice, frozen=True):
    """A protected attribute, and how its values become groups."""

    column: str
    # Where each band starts. None bands a column of many numbers, and () never bands.
    bands: tuple[float, ...] | None = None
    # (value or band, group). Giving several the same group merges them.
    renames: tuple[tuple[str, str], ...] = ()
    # None means the largest recorded group.
    reference: str | None = None
