"""Finding rows that repeat an earlier one."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Ints
from fairgui.data.column import Column


def first_like(columns: Iterable[Column], row_count: int) -> Ints:
    """A number for each row, equal for rows with the same values, and rising as new ones appear."""
    combined: Ints = np.zeros(row_count, dtype=np.int64)
    size = 1
    for column in columns:
        if size * len(column.levels) >= 2**62:
            combined, size = _renumbered(combined)
        combined = combined * len(column.levels) + column.level_of_row
        size *= len(column.levels)
    return _renumbered(combined)[0]


def repeats_an_earlier_row(columns: Iterable[Column], row_count: int) -> Bools:
    numbers = first_like(columns, row_count)
    return numbers <= np.maximum.accumulate(np.append(-1, numbers[:-1]))


def repeats_a_person(identifier: Column) -> Bools:
    """Rows with no identifier are not the same person."""
    is_repeat = repeats_an_earlier_row([identifier], len(identifier.codes))
    return is_repeat & identifier.per_row(~identifier.levels.missing)


def _renumbered(values: Ints) -> tuple[Ints, int]:
    encoded = pc.dictionary_encode(pa.array(values))
    return encoded.indices.to_numpy().astype(np.int64), len(encoded.dictionary)
