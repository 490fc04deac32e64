"""The one cleaning path: batches of text cells in, columns of people's rows out."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Ints
from fairgui.data.layout import filled, is_total

EMPTY_ROW = "Empty row"
REPEATED_HEADER = "The header, repeated"
FOOTER = "Total or note under the table"

_FOOTER_ROWS = 30


def collect(
    batches: Iterable[pa.RecordBatch], header: Sequence[str], wanted: Sequence[str]
) -> tuple[dict[str, tuple[pa.Array, Ints]], int, dict[str, int]]:
    """Each wanted column's spellings and codes, the number of rows, and the rows skipped."""
    skipped: Counter[str] = Counter()
    chunks: dict[str, list[pa.Array]] = {name: [] for name in wanted}
    row_count = 0
    for batch in _without_footer(_without_fillers(batches, header, skipped), skipped):
        row_count += len(batch)
        for name in wanted:
            chunks[name].append(pc.dictionary_encode(batch[name]))
    columns = {name: _joined(chunks.pop(name)) for name in wanted if row_count}
    return columns, row_count, dict(+skipped)


def _joined(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    whole = pa.chunked_array(chunks).combine_chunks()
    compact = np.min_scalar_type(len(whole.dictionary))
    return whole.dictionary, whole.indices.to_numpy().astype(compact)


def _without_fillers(
    batches: Iterable[pa.RecordBatch], header: Sequence[str], skipped: Counter[str]
) -> Iterator[pa.RecordBatch]:
    for batch in batches:
        for reason, cells in ((EMPTY_ROW, [""] * batch.num_columns), (REPEATED_HEADER, header)):
            matches = _rows_equal_to(batch, cells)
            if matches.any():
                skipped[reason] += int(matches.sum())
                batch = batch.filter(~matches)
        if len(batch):
            yield batch


def _rows_equal_to(batch: pa.RecordBatch, cells: Sequence[str]) -> Bools:
    matches = np.ones(len(batch), dtype=bool)
    for column, cell in zip(batch.columns, cells, strict=False):
        equal = pc.equal(pc.utf8_trim_whitespace(column), cell.strip())
        matches &= equal.to_numpy(zero_copy_only=False)
        if not matches.any():
            break
    return matches


def _without_footer(
    batches: Iterable[pa.RecordBatch], skipped: Counter[str]
) -> Iterator[pa.RecordBatch]:
    last: pa.RecordBatch | None = None
    for batch in batches:
        if last is not None and len(batch) < _FOOTER_ROWS:
            batch = pa.concat_batches([last, batch])
        elif last is not None:
            yield last
        last = batch
    if last is None:
        return
    tail = last[-2 * _FOOTER_ROWS :]
    rows = list(zip(*(column.to_pylist() for column in tail.columns), strict=True))
    footer = 0
    while footer < min(_FOOTER_ROWS, len(rows) - 1):
        if not _is_footer(rows[-1 - footer], rows[: -1 - footer]):
            break
        footer += 1
    skipped[FOOTER] += footer
    yield last[: len(last) - footer]


def _is_footer(row: Sequence[str], above: Sequence[Sequence[str]]) -> bool:
    position, first = next((i, cell.strip()) for i, cell in enumerate(row) if cell.strip())
    if any(other[position].strip().casefold() == first.casefold() for other in above):
        return False
    is_prose = " " in first or ":" in first or not any(map(str.isalnum, first))
    is_note = filled(row) == 1 and position == 0 and is_prose
    return is_total(row) or is_note
