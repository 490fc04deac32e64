"""Reading Excel and OpenDocument spreadsheets."""

import datetime
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import python_calamine as calamine

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.layout import SAMPLE_ROWS, Layout, lay_out
from fairgui.data.limits import MOST_WORKBOOK_BYTES, check_bytes
from fairgui.data.options import ReadOptions
from fairgui.data.source import Source, damaged, locked, named_sheet, only_sheet

_CELLS_IN_A_BATCH = 100_000


def open_workbook(path: Path, options: ReadOptions) -> Source:
    check_bytes(path.name, path.stat().st_size, most=MOST_WORKBOOK_BYTES)
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            check_bytes(path.name, unpacked, packed=True, most=MOST_WORKBOOK_BYTES)
        # From an open file, the format is told by the contents and not by a name that may be wrong.
        with path.open("rb") as file:
            workbook = calamine.CalamineWorkbook.from_filelike(file)
        sheet = _chosen_sheet(path, workbook, options.sheet)
    except calamine.PasswordError as error:
        raise locked(path) from error
    except (calamine.CalamineError, zipfile.BadZipFile, OSError) as error:
        if "Cell limit" in str(error):
            raise UserError(
                f"A sheet of “{path.name}” spans more than the limit of 100 million cells.",
                "Delete any stray cell far from the table, or save the table as CSV.",
            ) from error
        raise (locked(path) if _is_encrypted(path) else damaged(path)) from error
    rows = [list(map(_text, row)) for row in islice(sheet.iter_rows(), SAMPLE_ROWS)]
    layout = lay_out(path.name, rows, sheet.width, options)
    read_as = ("Sheet", sheet.name), layout.described
    return Source(layout, partial(_batches, sheet, layout), read_as, tuple(workbook.sheet_names))


def _chosen_sheet(
    path: Path, workbook: calamine.CalamineWorkbook, wanted: str | None
) -> calamine.CalamineSheet:
    def load(name: str) -> calamine.CalamineSheet:
        try:
            return workbook.get_sheet_by_name(name, load_merged_cells=True)
        except calamine.MergedCellsNotSupported:
            return workbook.get_sheet_by_name(name, load_merged_cells=False)

    if wanted:
        return load(named_sheet(path, wanted, workbook.sheet_names))
    tables = {}
    for about in workbook.sheets_metadata:
        is_visible = about.visible == calamine.SheetVisibleEnum.Visible
        if is_visible and about.typ == calamine.SheetTypeEnum.WorkSheet:
            sheet = load(about.name)
            if min(sheet.height, sheet.width) > 1:
                tables[about.name] = sheet
    return tables[only_sheet(path, list(tables), workbook.sheet_names)]


def _is_encrypted(path: Path) -> bool:
    """An encrypted .xlsx is an old-style container with one stream of this name."""
    with path.open("rb") as file:
        return "EncryptedPackage".encode("utf-16-le") in file.read(1 << 20)


def _batches(
    sheet: calamine.CalamineSheet, layout: Layout, progress: Progress
) -> Iterator[pa.RecordBatch]:
    rows = _unmerged(sheet, layout.rows_before_body)
    size, done = max(_CELLS_IN_A_BATCH // sheet.width, 1), 0
    while chunk := list(islice(rows, size)):
        progress.report("Reading the sheet", done / sheet.height)
        columns = [pa.array(map(_text, cells), pa.string()) for cells in zip(*chunk, strict=True)]
        done += len(chunk)
        yield pa.record_batch(columns, names=list(layout.names))


def _unmerged(sheet: calamine.CalamineSheet, first: int) -> Iterator[list[Any]]:
    """The rows from `first` on. A cell that is merged down over several rows belongs to each."""
    left = sheet.start[1] if sheet.start else 0
    starts: dict[int, list[tuple[int, int]]] = {}
    with suppress(calamine.MergedCellsNotSupported):
        for (top, column), (bottom, _) in sheet.merged_cell_ranges:
            if bottom > top >= first and 0 <= column - left < sheet.width:
                starts.setdefault(top, []).append((column - left, bottom))
    held: dict[int, tuple[int, Any]] = {}
    for number, row in enumerate(islice(sheet.iter_rows(), first, None), start=first):
        held |= {column: (bottom, row[column]) for column, bottom in starts.get(number, ())}
        for column, (bottom, cell) in held.items():
            row[column] = cell if number <= bottom else row[column]
        yield row


def _text(cell: object) -> str:
    """A cell as a spreadsheet would write it to CSV, but with dates in ISO order."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, float):
        # 15 digits are all that Excel shows: a computed 0.3 must not be 0.29999999999999993.
        return f"{cell:.0f}" if cell.is_integer() and abs(cell) < 1e18 else f"{cell:.15g}"
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell).upper() if isinstance(cell, bool) else str(cell)
