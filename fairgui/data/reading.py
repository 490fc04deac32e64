"""From a file of any format to a table."""

import hashlib
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.errors import UserError
from fairgui.core.jobs import Cancelled, Progress
from fairgui.core.memory import check_room
from fairgui.data.collect import Cleaner, encoded
from fairgui.data.column import Column, Habits
from fairgui.data.dates import evident_order
from fairgui.data.delimited import open_text
from fairgui.data.layout import filled
from fairgui.data.limits import check_bytes, check_shape
from fairgui.data.numbers import evident_decimal
from fairgui.data.options import ReadOptions
from fairgui.data.source import Data, Pasted, Source, damaged
from fairgui.data.table import Table, find_column
from fairgui.data.typed_files import STATISTICS_FORMATS, open_parquet, open_statistics_file
from fairgui.data.workbooks import open_workbook

_OLD_OFFICE, _ZIP, _PARQUET = b"\xd0\xcf\x11\xe0", b"PK\x03\x04", (b"PAR1", b"PARE")
# One version number such as 3.10 must not decide how every other column is read.
_CELLS_TO_SHOW_A_HABIT = 5
_SHARE_TO_JUDGE_BY = 0.02
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def open_source(data: Data, options: ReadOptions) -> Source:
    """Look at the top of a file. Its first bytes tell its format, since names often lie."""
    if isinstance(data, Pasted):
        return open_text(data, options)
    if not data.is_file():
        raise UserError(f"There is no file “{data}”.", "Check its name and folder.")
    check_bytes(data.name, data.stat().st_size)
    try:
        with data.open("rb") as file:
            start = file.read(4)
    except OSError as error:
        raise UserError(
            f"“{data}” cannot be opened.", "Close it elsewhere, or ask for access."
        ) from error
    if start in _PARQUET:
        return open_parquet(data)
    if start == _OLD_OFFICE or (start == _ZIP and _is_workbook(data)):
        return open_workbook(data, options)
    if start != _ZIP and data.suffix.lower() in STATISTICS_FORMATS:
        return open_statistics_file(data)
    return open_text(data, options, is_zip=start == _ZIP)


def read_table(
    data: Data,
    options: ReadOptions,
    progress: Progress,
    only: Iterable[str] | None = None,
    source: Source | None = None,
) -> Table:
    """Read a file: every column, or `only` some. `source` saves opening it again."""
    source = source or open_source(data, options)
    layout, names = source.layout, source.layout.names
    unnamed = {name for name, heading in zip(names, layout.headings, strict=True) if not heading}
    called = _called(names, options)
    wanted = set(names)
    if only is not None:
        asked = {find_column(name, tuple(called.values())) for name in only}
        wanted = {name for name in names if called[name] in asked} | unnamed
    chunks: dict[str, list[pa.Array]] = {name: [] for name in names if name in wanted}
    cleaner = Cleaner(layout.header, options.footer_rows if source.is_free_form else 0)
    modified, hashing, rows, held = _modified(data), Progress(), 0, 0
    with ThreadPoolExecutor(1) as alongside:
        digest = alongside.submit(sha256_of, data, hashing)
        try:
            for batch in cleaner.clean(source.batches(progress)):
                rows += len(batch)
                check_shape(data.name, rows, len(chunks))
                for name, parts in chunks.items():
                    parts.append(pc.dictionary_encode(batch[name]))
                    held += parts[-1].nbytes
                if progress.fraction > _SHARE_TO_JUDGE_BY:
                    # Cleaning then takes about as much again.
                    way_out = "export only the rows and columns that the audit needs"
                    check_room(2 * held / progress.fraction - held, f"“{data.name}”", way_out)
        except UserError, Cancelled:
            hashing.cancel()
            raise
    if not rows:
        raise UserError(f"“{data.name}” has no rows.", "Choose a file with a row for each person.")
    if _modified(data) != modified:
        raise UserError(f"“{data.name}” changed while it was being read.", "Open it again.")

    habits, columns = _habits(source, options), {}
    for name in list(chunks):
        progress.check()
        columns[name] = Column(called[name], *encoded(chunks.pop(name)), habits)
    # Arrow would keep the batches' memory for itself, and the rest of the work is NumPy's.
    pa.default_memory_pool().release_unused()
    empty = {name for name in unnamed if columns[name].levels.among([""]).all()}
    ignored = (("Empty columns ignored", f"{len(empty):,}"),) if empty else ()
    renamed = "; ".join(f"“{old}” as “{new}”" for old, new in called.items() if old != new)
    return Table(
        data=data,
        sha256=digest.result(),
        names=tuple(called[name] for name in names if name not in empty),
        columns={column.name: column for name, column in columns.items() if name not in empty},
        row_count=rows,
        rows_read=rows + cleaner.skipped.total(),
        skipped=dict(cleaner.skipped),
        read_as=source.read_as + ignored + (("Renamed", renamed),) * bool(renamed),
        sheets=source.sheets,
        titles=tuple(" ".join(filter(None, row)) for row in layout.above if filled(row)),
        footer=tuple(cleaner.footer),
    )


def _called(names: Sequence[str], options: ReadOptions) -> dict[str, str]:
    called = {name: name for name in names}
    called |= {find_column(old, tuple(names)): new for old, new in options.renames}
    if twice := [name for name, uses in Counter(called.values()).items() if uses > 1]:
        raise UserError(f"Two columns would be called “{twice[0]}”.", "Rename only one of them so.")
    return called


def _habits(source: Source, options: ReadOptions) -> Habits:
    cells = pa.array(list({cell for row in source.layout.first_rows for cell in row}), pa.string())
    decimal, trusts_points = (
        evident_decimal(cells, fewest=_CELLS_TO_SHOW_A_HABIT),
        source.trusts_points,
    )
    if trusts_points and evident_decimal(cells) == ",":
        # With decimal commas about, 1.234 may be a thousand, even in a workbook.
        decimal, trusts_points = None, False
    return Habits(
        options.decimal or decimal, options.date_order or evident_order(cells), trusts_points
    )


def _is_workbook(path: Path) -> bool:
    try:
        with zipfile.ZipFile(path) as archive:
            return bool(_WORKBOOK_PARTS.intersection(archive.namelist()))
    except (zipfile.BadZipFile, OSError) as error:
        raise damaged(path) from error


def _modified(data: Data) -> int:
    return 0 if isinstance(data, Pasted) else data.stat().st_mtime_ns


def sha256_of(data: Data, progress: Progress) -> str:
    if isinstance(data, Pasted):
        return hashlib.sha256(data.content).hexdigest()
    digest = hashlib.sha256()
    with data.open("rb") as file:
        while block := file.read(4 << 20):
            progress.check()
            digest.update(block)
    return digest.hexdigest()
