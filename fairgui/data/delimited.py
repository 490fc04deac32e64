"""Reading CSV and other delimited text, plain or gzipped."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.layout import Rows, column_names, filled, find_header, is_total
from fairgui.data.numbers import DecimalMark, evident_decimal
from fairgui.data.options import ReadOptions

SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Vertical bar", ",": "Comma"}

# Given more to choose from, detection garbles short Western files.
_USUAL_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
_SAMPLE_BYTES = 8 << 20
_SAMPLE_ROWS = 200
_CHOOSE_ENCODING = "Choose its text encoding on the wizard's File page, or give --encoding."


@dataclass(frozen=True)
class Layout:
    """What the top of a file says about the whole of it."""

    encoding: str
    separator: str
    decimal: DecimalMark | None
    header_row: int
    header: list[str]
    names: tuple[str, ...]
    first_rows: list[list[str]]
    lines_before_rows: int


def inspect(path: Path, options: ReadOptions) -> Layout:
    with _opened(path) as (_, stream):
        sample = stream.read(_SAMPLE_BYTES)
    encoding, text = _decoded(path, sample, options.encoding)
    declared = re.match(r'"?sep=([,;\t|])', text, re.IGNORECASE)
    separator = options.separator or (declared[1] if declared else _likeliest_separator(text))
    rows, line_ends = _records(text, separator)
    if not any(map(filled, rows)):
        raise UserError(f"“{path.name}” is empty.", "Choose a file with a header and some rows.")
    at = options.header_row - 1 if options.header_row else find_header(rows)
    body = [row for row in rows[at + 1 :] if filled(row)]
    if not body:
        raise UserError(
            f"“{path.name}” has no rows under its header (row {at + 1}).",
            "Choose a file with one row for each person.",
        )
    width = _usual_width([rows[at], *body])[1]
    if len(rows[at]) < width and any(filled(row[len(rows[at]) :]) for row in body):
        raise UserError(
            f"The header of “{path.name}” (row {at + 1}) names {len(rows[at])} columns, but the "
            f"rows under it have {width}.",
            "Give every column a name, or choose the right header row and separator.",
        )
    if filled(rows[at][width:]):
        width = len(rows[at])
    cells = pa.array(list({cell for row in body for cell in row}), pa.string())
    return Layout(
        encoding=encoding,
        separator=separator,
        decimal=options.decimal or evident_decimal(cells) or ("." if separator == "," else None),
        header_row=at + 1,
        header=rows[at],
        names=column_names(rows[at], width),
        first_rows=body,
        lines_before_rows=line_ends[at],
    )


def batches(
    path: Path, layout: Layout, options: ReadOptions, progress: Progress
) -> Iterator[pa.RecordBatch]:
    """The rows under the header, with every cell as text."""
    # The parser hands over rows with too few or too many cells separately, with their positions.
    ragged: deque[tuple[int, str]] = deque()

    def keep_ragged(row: arrow_csv.InvalidRow) -> str:
        ragged.append((row.number - layout.lines_before_rows - 1, row.text))
        return "skip"

    def with_ragged(batch: pa.RecordBatch, start: int) -> pa.RecordBatch:
        places: list[int] = []
        rows: list[list[str]] = []
        while ragged and ragged[0][0] <= start + len(batch) + len(rows):
            position, text = ragged.popleft()
            places.append(position - start - len(rows))
            rows.append(_fitted(path, layout, options, text, layout.header_row + position + 1))
        if not rows:
            return batch
        fitted = pa.record_batch(list(zip(*rows, strict=True)), schema=batch.schema)
        order = np.insert(np.arange(len(batch)), places, len(batch) + np.arange(len(rows)))
        return pa.concat_batches([batch, fitted]).take(order)

    schema = pa.schema([(name, pa.string()) for name in layout.names])
    rows_read = 0
    with _opened(path) as (file, stream):
        try:
            parser = arrow_csv.open_csv(
                stream,
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=4 << 20,
                    skip_rows=layout.lines_before_rows,
                    column_names=layout.names,
                    encoding=layout.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=layout.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=keep_ragged,
                ),
                arrow_csv.ConvertOptions(column_types=schema),
            )
            size = path.stat().st_size
            for parsed in chain(parser, [pa.RecordBatch.from_pylist([], schema)]):
                progress.report("Reading the file", file.tell() / size)
                batch = with_ragged(parsed, rows_read)
                _refuse_open_quote(path, layout, batch, layout.header_row + rows_read + 1)
                rows_read += len(batch)
                yield batch
        except (pa.ArrowInvalid, UnicodeError) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                raise UserError(
                    f"Part of “{path.name}” is not {layout.encoding} text.", _CHOOSE_ENCODING
                ) from error
            raise UserError(
                f"“{path.name}” cannot be read after row {layout.header_row + rows_read:,}.",
                "Look for a quotation mark that is never closed, or save the file again as CSV.",
            ) from error


def _fitted(path: Path, layout: Layout, options: ReadOptions, text: str, row: int) -> list[str]:
    """A row with too few or too many cells, brought to the table's width if that is safe."""
    width = len(layout.names)
    cells = next(iter(_records(text, layout.separator)[0]), [])
    if len(cells) > width:
        # Even an empty extra cell may have been pushed out by a stray separator further left.
        safe = not filled(cells[1:])
        remedy = "Put quotation marks round any cell that contains the separator."
    else:
        safe = options.short_rows_are_empty or not filled(cells[1:]) or is_total(cells)
        remedy = (
            "Mend the row. If its last cells are simply empty, tick “Short rows end in empty "
            "cells” on the wizard's File page, or give --short-rows."
        )
    if not safe:
        raise UserError(
            f"Row {row:,} of “{path.name}” has {len(cells)} cells, but the header has {width}.",
            remedy,
        )
    return [*cells, *[""] * width][:width]


def _refuse_open_quote(path: Path, layout: Layout, batch: pa.RecordBatch, first_row: int) -> None:
    """A quotation mark that is never closed swallows the rows after it into one cell."""
    cell, separator = f"[^{layout.separator}\\r\\n]*", re.escape(layout.separator)
    whole_row = f"[\\r\\n]{cell}(?:{separator}{cell}){{{min(len(layout.names) - 1, 500)},}}"
    swallowed = f"{whole_row}\\r?{whole_row}|{whole_row}[\\r\\n]+$"
    for column in batch.columns:
        characters = np.frombuffer(column.buffers()[2] or b"", dtype=np.uint8)
        if characters.min(initial=255) > ord("\r"):
            continue
        at = pc.index(pc.match_substring_regex(column, swallowed), True).as_py()
        if at >= 0:
            raise UserError(
                f"A quotation mark in row {first_row + at:,} of “{path.name}” is not closed, so "
                "the rows after it run together.",
                "Close or remove it, and save the file again.",
            )


@contextmanager
def _opened(path: Path) -> Iterator[tuple[pa.NativeFile, pa.NativeFile]]:
    """The file, and a stream of its unpacked contents."""
    try:
        with pa.OSFile(str(path)) as file:
            compression = "gzip" if file.read(2) == b"\x1f\x8b" else None
            file.seek(0)
            yield file, pa.input_stream(file, compression=compression)
    except OSError as error:
        raise unreadable(path, error) from error


def unreadable(path: Path, error: OSError) -> UserError:
    if not path.is_file():
        return UserError(f"There is no file “{path}”.", "Check its name and folder.")
    if isinstance(error, PermissionError):
        return UserError(f"You may not read “{path}”.", "Close it elsewhere, or ask for access.")
    return UserError(f"“{path.name}” is damaged or cut short.", "Get a fresh copy of the file.")


def _decoded(path: Path, sample: bytes, encoding: str | None) -> tuple[str, str]:
    guess = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_USUAL_ENCODINGS)
    if not (encoding := encoding or guess["encoding"]):
        raise UserError(f"“{path.name}” is not a text file.", "Save it as CSV, and open that.")
    # Text that starts as ASCII is most likely to go on as UTF-8.
    encoding = "utf-8" if encoding.lower() in ("ascii", "utf-8-sig") else encoding
    try:
        # An incremental decoder does not mind that the sample ends in the middle of a character.
        text = codecs.getincrementaldecoder(encoding)().decode(sample[: 1 << 20])
        return codecs.lookup(encoding).name, text.removeprefix("\ufeff")
    except (LookupError, TypeError, ValueError) as error:
        raise UserError(f"“{path.name}” is not {encoding} text.", _CHOOSE_ENCODING) from error


def _records(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows of the text, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows, line_ends = [], []
    # A cell too long for the csv module ends the sample. The full read then names the cause.
    with suppress(csv.Error):
        for row in islice(reader, _SAMPLE_ROWS):
            rows.append(row)
            line_ends.append(reader.line_num)
    return rows, line_ends


def _usual_width(rows: Rows) -> tuple[int, int]:
    """How many rows have the commonest width above one, and that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and filled(row))
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _likeliest_separator(text: str) -> str:
    return max(SEPARATORS, key=lambda separator: _usual_width(_records(text, separator)[0]))
