"""A file's contents in memory, with the account of its rows."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from fairgui.core.errors import UserError, in_words, quoted
from fairgui.data.column import Column
from fairgui.data.source import TYPED, Data
from fairgui.data.text import keys_of


@dataclass(frozen=True)
class Joined:
    """How a second file matched the first."""

    path: Path
    name: str
    sha256: str
    columns: tuple[str, ...]
    matched_rows: int
    unmatched_rows: int
    # Keys that are in the second file only; that have differing rows there; and that are on several
    # rows of the first file.
    unused_keys: int
    repeated_keys: int
    shared_keys: int


@dataclass(frozen=True, eq=False)
class Table:
    data: Data
    sha256: str
    # Every column in the file; `columns` may hold only those that were asked for.
    names: tuple[str, ...]
    columns: dict[str, Column]
    row_count: int
    # Every row under the header, and those of them that are not people, by reason.
    rows_read: int
    skipped: dict[str, int]
    # How the file was understood, as (what, how) pairs for the report.
    read_as: tuple[tuple[str, str], ...] = ()
    sheets: tuple[str, ...] = ()
    # The text that was skipped. It is for the preview, and never for a report.
    titles: tuple[str, ...] = ()
    footer: tuple[str, ...] = ()
    joined: Joined | None = None
    # The name that it was audited under, if the file has since been renamed.
    known_as: str = ""
    # With a count column, the people that the rows stand for. Each is then a row here.
    people_counted: int | None = None
    # Those that the plan's preparation took out, by reason.
    set_aside: dict[str, int] = field(default_factory=dict)
    # The filtered columns that were identifiers before any row was taken out.
    filtered_identifiers: frozenset[str] = frozenset()

    @property
    def name(self) -> str:
        return self.known_as or self.data.name

    @property
    def is_typed(self) -> bool:
        """Whether it was made from counts that the user typed in."""
        return self.name == TYPED

    @property
    def title(self) -> str:
        """What a reader calls it. Typed-in counts have a file's name only inside a project."""
        return "Typed-in counts" if self.is_typed else self.name

    @property
    def files(self) -> list[Path]:
        """The user's own files, which nothing may overwrite."""
        sources = (self.data, self.joined and self.joined.path)
        return [source for source in sources if isinstance(source, Path)]

    def is_private(self, name: str) -> bool:
        """Whether a column's values identify people, so that no report may print one."""
        try:
            column = self[name]
        except UserError, KeyError:
            return True
        return column.name in self.filtered_identifiers or column.kind == "identifier"

    def blanked_in_words(self, blanked: Iterable[tuple[str, str]]) -> str:
        return in_words(
            f"{'a value' if self.is_private(name) else f'“{value}”'} in “{name}”"
            for name, value in blanked
        )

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
