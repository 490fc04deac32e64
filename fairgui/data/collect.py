"""The one cleaning path: batches of text cells in, columns of people's rows out."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Ints
from fairgui.data.layout import TOTAL, Rows, filled, is_total

EMPTY_ROW = "Empty row"
REPEATED_HEADER = "The header, repeated"
TOTAL_OR_NOTE = "Total or note"

_FOOTER_ROWS = 30


@dataclass
class Cleaner:
    """Takes the rows that are not people out of a stream of batches, and counts them."""

    header: Rows
    # None looks for totals and notes, and a number takes that many rows off the end.
    footer_rows: int | None
    skipped: Counter[str] = field(default_factory=Counter)
    footer: list[str] = field(default_factory=list)

    def clean(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        last: pa.RecordBatch | None = None
        for batch in map(self._without_fillers, batches):
            if last is not None and min(len(batch), len(last)) < 2 * _FOOTER_ROWS:
                batch = pa.concat_batches([last, batch])
            elif last is not None:
                yield last
            last = batch
        if last is not None:
            yield self._without_footer(last)

    def _without_fillers(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        fillers = [(EMPTY_ROW, [""] * batch.num_columns)]
        for reason, cells in fillers + [(REPEATED_HEADER, row) for row in self.header]:
            matches = _rows_equal_to(batch, cells)
            if matches.any():
                self.skipped[reason] += int(matches.sum())
                batch = batch.filter(~matches)
        return self._without(batch, _subtotals(batch)) if self.footer_rows is None else batch

    def _without_footer(self, batch: pa.RecordBatch) -> pa.RecordBatch:
        height = self.footer_rows
        if height is None:
            rows, height = _rows(batch[-2 * _FOOTER_ROWS :]), 0
            while height < min(_FOOTER_ROWS, len(rows) - 1):
                if not _is_footer(rows[-1 - height], rows[: -1 - height]):
                    break
                height += 1
        return self._without(batch, range(max(len(batch) - height, 0), len(batch)))

    def _without(self, batch: pa.RecordBatch, places: Sequence[int]) -> pa.RecordBatch:
        if not places:
            return batch
        self.skipped[TOTAL_OR_NOTE] += len(places)
        self.footer += [" ".join(filter(None, row)) for row in _rows(batch.take(list(places)))]
        return batch.filter(~np.isin(np.arange(len(batch)), places))


def encoded(chunks: list[pa.Array]) -> tuple[pa.Array, Ints]:
    """A column's spellings and codes, from its dictionary-encoded batches."""
    whole = pa.chunked_array(chunks).combine_chunks()
    compact = np.min_scalar_type(len(whole.dictionary))
    return whole.dictionary, whole.indices.to_numpy().astype(compact)


def _rows(batch: pa.RecordBatch) -> list[tuple[str, ...]]:
    return list(zip(*(column.to_pylist() for column in batch.columns), strict=True))


def _rows_equal_to(batch: pa.RecordBatch, cells: Sequence[str]) -> Bools:
    matches = np.ones(len(batch), dtype=bool)
    for column, cell in zip(batch.columns, cells, strict=False):
        equal = pc.equal(pc.utf8_trim_whitespace(column), cell.strip())
        matches &= equal.to_numpy(zero_copy_only=False)
        if not matches.any():
            break
    return matches


def _subtotals(batch: pa.RecordBatch) -> list[int]:
    """Rows anywhere that say "Subtotal" or the like, and leave empty what people's rows fill.

    A label that also stands in a whole row is an ordinary value, such as a total disability.
    """
    has_gap = np.zeros(len(batch), dtype=bool)
    for column in batch.columns:
        is_empty = pc.binary_length(column).to_numpy() == 0
        has_gap |= is_empty & (is_empty.sum() < 0.6 * len(batch))
    places, found = np.flatnonzero(has_gap), set()
    for column in batch.columns[:3]:
        says_total = pc.match_substring_regex(
            column.take(places), f"^(?:{TOTAL})$", ignore_case=True
        )
        suspects = places[says_total.to_numpy(zero_copy_only=False)]
        if len(suspects):
            is_value = pc.is_in(column.take(suspects), pc.unique(column.filter(~has_gap)))
            found.update(suspects[~is_value.to_numpy(zero_copy_only=False)].tolist())
    rows = sorted(found)
    return [
        at
        for at, row in zip(rows, _rows(batch.take(pa.array(rows, pa.int64()))), strict=True)
        if is_total(row)
    ]


def _is_footer(row: Sequence[str], above: Rows) -> bool:
    position, first = next((i, cell.strip()) for i, cell in enumerate(row) if cell.strip())
    if any(other[position].strip().casefold() == first.casefold() for other in above):
        return False
    is_leftmost = not any(filled(other[:position]) for other in above)
    # In a narrow table, a lone word is more likely a person with an empty cell.
    is_prose = not re.fullmatch(r"[-+]?\d[\d.,]*" if len(row) > 2 else r"[\w.,+-]+", first)
    return is_total(row) or (filled(row) == 1 and is_leftmost and is_prose) or _is_sums(row, above)


def _is_sums(row: Sequence[str], above: Rows) -> bool:
    """Whether the row has no label at all: figures only, and gaps under every column of words."""
    if any(map(str.isalpha, "".join(row))) or len(above) < 5:
        return False
    columns = zip(*above, strict=True)
    always_words = [all(any(map(str.isalpha, cell)) for cell in column) for column in columns]
    return sum(always_words) >= 2 and not row[0].strip()
