"""Reading CSV and other delimited text."""

import codecs
import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.layout import SAMPLE_ROWS, Layout, Rows, filled, fitted, is_total, lay_out
from fairgui.data.limits import check_bytes, check_shape
from fairgui.data.options import ReadOptions
from fairgui.data.packed import opened, zipped_tables
from fairgui.data.source import Data, Source

SEPARATORS = {"\t": "Tab", ";": "Semicolon", "|": "Vertical bar", ",": "Comma"}

# Given more to choose from, detection garbles short Western files.
_USUAL_ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252")
_SAMPLE_BYTES = 8 << 20
_LONGEST_ROW = 1 << 20
_CHOOSE_ENCODING = "Choose its text encoding on the wizard's File page, or give --encoding."


@dataclass(frozen=True)
class _Text:
    """What the top of a file says about the whole of it."""

    data: Data
    member: str | None
    options: ReadOptions
    encoding: str
    separator: str
    layout: Layout
    lines_before_body: int


def open_text(data: Data, options: ReadOptions, *, is_zip: bool = False) -> Source:
    member, members = zipped_tables(data, options.sheet) if is_zip else (None, ())
    with opened(data, member) as stream:
        sample = stream.contents.read(_SAMPLE_BYTES)
        # A gzip does not say how large it is, but its start shows how tightly it is packed.
        scale = stream.scale if len(sample) == _SAMPLE_BYTES else 1
    check_bytes(data.name, scale * len(sample), packed=True)
    encoding, text = _decoded(data, sample, options.encoding)
    if len(sample) > _LONGEST_ROW and not re.search(r"[\r\n]", text):
        raise UserError(f"“{data.name}” starts with a line of over 1 MB.", "Choose a table.")
    if re.match(r"\s*<(?:!doctype|html|table|\?xml|meta)", text, re.IGNORECASE):
        raise UserError(
            f"“{data.name}” is a web page or XML, whatever its name says.",
            "Open it in a spreadsheet program, and save it as a workbook or as CSV.",
        )
    declared = re.match(r'"?sep=([,;\t|])', text, re.IGNORECASE)
    separator = options.separator or (declared[1] if declared else _likeliest_separator(text))
    rows, line_ends = _records(text, separator)
    width = _usual_width(rows)[1]
    layout = lay_out(data.name, rows, width, options)
    named = max(map(len, layout.header))
    if any(filled(row[width:]) for row in layout.header):
        layout = lay_out(data.name, rows, named, options)
    elif named < width and any(filled(row[named:]) for row in layout.first_rows):
        raise UserError(
            f"The header of “{data.name}” (row {len(layout.above) + 1}) names {named} columns, "
            f"but the rows under it have {width}.",
            "Give every column a name, or choose the right header row and separator.",
        )
    check_shape(data.name, 0.8 * scale * sample.count(b"\n"), len(layout.headings))
    found = _Text(
        data, member, options, encoding, separator, layout, line_ends[layout.rows_before_body - 1]
    )
    read_as = [("File in the zip", member)] if member else []
    read_as += [
        ("Encoding", encoding.upper()),
        ("Separator", SEPARATORS[separator]),
        layout.described,
    ]
    return Source(layout, partial(_batches, found), tuple(read_as), members, separator == ",")


def _batches(text: _Text, progress: Progress) -> Iterator[pa.RecordBatch]:
    name, first_row = text.data.name, text.layout.rows_before_body + 1
    # The parser hands over rows with too few or too many cells separately, with their positions.
    ragged: deque[tuple[int, str]] = deque()

    def keep_ragged(row: arrow_csv.InvalidRow) -> str:
        ragged.append((row.number - text.lines_before_body - 1, row.text))
        return "skip"

    def with_ragged(batch: pa.RecordBatch, start: int) -> pa.RecordBatch:
        places: list[int] = []
        rows: list[list[str]] = []
        while ragged and ragged[0][0] <= start + len(batch) + len(rows):
            position, line = ragged.popleft()
            places.append(position - start - len(rows))
            rows.append(_mended(text, line, first_row + position, batch[places[-1] :]))
        if not rows:
            return batch
        mended = pa.record_batch(list(zip(*rows, strict=True)), schema=batch.schema)
        order = np.insert(np.arange(len(batch)), places, len(batch) + np.arange(len(rows)))
        return pa.concat_batches([batch, mended]).take(order)

    schema = pa.schema([(column, pa.string()) for column in text.layout.names])
    rows_read = bytes_read = 0
    with opened(text.data, text.member) as stream:
        try:
            parser = arrow_csv.open_csv(
                stream.contents,
                arrow_csv.ReadOptions(
                    use_threads=False,
                    block_size=4 * _LONGEST_ROW,
                    skip_rows=text.lines_before_body,
                    column_names=schema.names,
                    encoding=text.encoding,
                ),
                arrow_csv.ParseOptions(
                    delimiter=text.separator,
                    newlines_in_values=True,
                    ignore_empty_lines=False,
                    invalid_row_handler=keep_ragged,
                ),
                arrow_csv.ConvertOptions(column_types=schema),
            )
            for parsed in chain(parser, [pa.RecordBatch.from_pylist([], schema)]):
                progress.report("Reading the file", stream.share_read())
                batch = with_ragged(parsed, rows_read)
                _refuse_open_quote(text, batch, first_row + rows_read)
                rows_read += len(batch)
                bytes_read += batch.nbytes - 3 * len(batch) * batch.num_columns
                # A gzip is read well ahead, so the sample may have understated how tight it is.
                check_bytes(name, stream.scale * bytes_read, packed=True)
                yield batch
        except (pa.ArrowInvalid, UnicodeError) as error:
            if isinstance(error, UnicodeError) or "UTF8" in str(error):
                problem = f"Part of “{name}” is not {text.encoding} text."
                raise UserError(problem, _CHOOSE_ENCODING) from error
            raise UserError(
                f"“{name}” cannot be read after row {first_row - 1 + rows_read:,}.",
                "Look for a quotation mark that is never closed, or save the file again as CSV.",
            ) from error


def _mended(text: _Text, line: str, row: int, following: pa.RecordBatch) -> list[str]:
    """A row with too few or too many cells, brought to the table's width if that is safe."""
    width = len(text.layout.headings)
    cells = next(iter(_records(line, text.separator)[0]), [])
    # Even an empty extra cell may have been pushed out by a stray separator further left.
    is_short = len(cells) < width
    is_harmless = not filled(cells) or (
        is_short and (text.options.short_rows_are_empty or is_total(cells))
    )
    # A lone cell is a note if the table has ended. Otherwise it may be half of a broken row.
    if not is_harmless and (filled(cells[1:]) or _has_people(following)):
        raise UserError(
            f"Row {row:,} of “{text.data.name}” has {len(cells)} cells, but the header has "
            f"{width}.",
            "Mend the row. If its last cells are simply empty, tick “Short rows end in empty "
            "cells” on the wizard's File page, or give --short-rows."
            if is_short
            else "Put quotation marks round any cell that contains the separator.",
        )
    return fitted(cells, width)


def _has_people(batch: pa.RecordBatch) -> bool:
    rows = zip(*(column.to_pylist() for column in batch[:30].columns), strict=True)
    return any(filled(row) > 1 and not is_total(row) for row in rows)


def _refuse_open_quote(text: _Text, batch: pa.RecordBatch, first_row: int) -> None:
    """A quotation mark that is never closed swallows the rows after it into one cell."""
    cell, separator = f"[^{text.separator}\\r\\n]*", re.escape(text.separator)
    whole_row = f"[\\r\\n]{cell}(?:{separator}{cell}){{{min(batch.num_columns - 1, 500)},}}"
    swallowed = f"{whole_row}\\r?{whole_row}|{whole_row}[\\r\\n]+$|^\\r?{whole_row}$"
    for column in batch.columns:
        characters = np.frombuffer(column.buffers()[2] or b"", dtype=np.uint8)
        if characters.min(initial=255) > ord("\r"):
            continue
        at = pc.index(pc.match_substring_regex(column, swallowed), True).as_py()
        if at >= 0:
            raise UserError(
                f"A quotation mark in row {first_row + at:,} of “{text.data.name}” is not closed, "
                "so the rows after it run together.",
                "Close or remove it, and save the file again.",
            )


def _decoded(data: Data, sample: bytes, encoding: str | None) -> tuple[str, str]:
    guess = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_USUAL_ENCODINGS)
    if not (encoding := encoding or guess["encoding"]):
        raise UserError(
            f"“{data.name}” is not a kind of file that FairGUI reads.", "Save it as CSV."
        )
    # Text that starts as ASCII is most likely to go on as UTF-8.
    encoding = "utf-8" if encoding.lower() in ("ascii", "utf-8-sig") else encoding
    try:
        # An incremental decoder does not mind that the sample ends in the middle of a character.
        text = codecs.getincrementaldecoder(encoding)().decode(sample[:_LONGEST_ROW])
        return codecs.lookup(encoding).name, text.removeprefix("\ufeff")
    except (LookupError, TypeError, ValueError) as error:
        raise UserError(f"“{data.name}” is not {encoding} text.", _CHOOSE_ENCODING) from error


def _records(text: str, separator: str) -> tuple[list[list[str]], list[int]]:
    """The first rows of the text, and the line on which each ends."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator)
    rows, line_ends = [], []
    # A cell too long for the csv module ends the sample. The full read then names the cause.
    with suppress(csv.Error):
        for row in islice(reader, SAMPLE_ROWS):
            rows.append(row)
            line_ends.append(reader.line_num)
    return rows, line_ends


def _usual_width(rows: Rows) -> tuple[int, int]:
    """How many rows have the commonest width above one, and that width."""
    widths = Counter(len(row) for row in rows if len(row) > 1 and filled(row))
    return max(((count, width) for width, count in widths.items()), default=(0, 1))


def _likeliest_separator(text: str) -> str:
    return max(SEPARATORS, key=lambda separator: _usual_width(_records(text, separator)[0]))
