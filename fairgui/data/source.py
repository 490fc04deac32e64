"""What the reader of every format returns: the top of a table at once, and its rows on demand."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from fairgui.core.errors import UserError, quoted
from fairgui.core.jobs import Progress
from fairgui.data.layout import Layout
from fairgui.data.text import keys_of

TYPED = "typed-counts.csv"


@dataclass(frozen=True)
class Pasted:
    """Delimited text that is in no file: pasted cells, or typed counts."""

    name: str
    content: bytes


Data = Path | Pasted


@dataclass(frozen=True)
class Source:
    layout: Layout
    # The rows under the header, with every cell as text.
    batches: Callable[[Progress], Iterator[pa.RecordBatch]]
    read_as: tuple[tuple[str, str], ...]
    # The sheets of a workbook, or the files in a zip.
    sheets: tuple[str, ...] = ()
    trusts_points: bool = True
    # False where a program wrote named columns, so that there are no titles or totals to look for.
    is_free_form: bool = True


class WhichSheet(UserError):
    def __init__(self, problem: str, sheets: Sequence[str]) -> None:
        remedy = f"Choose {quoted(sheets, 30, 'or')} under Sheet in the wizard, or with --sheet."
        super().__init__(problem, remedy)
        self.sheets = tuple(sheets)


def named_sheet(data: Data, wanted: str, sheets: Sequence[str]) -> str:
    by_key = dict(zip(keys_of(sheets), sheets, strict=True))
    if found := wanted if wanted in sheets else by_key.get(keys_of([wanted])[0]):
        return found
    raise WhichSheet(f"“{data.name}” has nothing called “{wanted}”.", sheets)


def only_sheet(data: Data, tables: Sequence[str], sheets: Sequence[str]) -> str:
    if len(tables) > 1:
        raise WhichSheet(f"“{data.name}” holds {len(tables)} tables.", sheets)
    if not tables:
        raise UserError(f"“{data.name}” holds no table.", "Choose a file with a header and rows.")
    return tables[0]


def damaged(data: Data) -> UserError:
    return UserError(f"“{data.name}” is damaged or cut short.", "Get a fresh copy of the file.")


def locked(data: Data) -> UserError:
    return UserError(
        f"“{data.name}” is protected by a password.", "Save a copy without one, and open that."
    )
