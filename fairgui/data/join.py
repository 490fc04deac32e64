"""Adding a second file's columns by a key. A join never changes the number of rows."""

import os
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.data.options import Join
from fairgui.data.repeats import first_like
from fairgui.data.source import Data
from fairgui.data.table import Joined, Table


def path_of(file: str, table: Table) -> Path:
    return table.data.parent / file if isinstance(table.data, Path) else Path(file)


def file_for(path: Path, table_data: Data) -> str:
    """A plan names the second file by its way from the first, so that both can move together."""
    if isinstance(table_data, Path) and path.resolve().anchor == table_data.resolve().anchor:
        return Path(os.path.relpath(path.resolve(), table_data.parent.resolve())).as_posix()
    return str(path.resolve())


def join(table: Table, other: Table, choice: Join) -> tuple[Table, Bools]:
    """The wider table, and which of its rows found a match."""
    key, other_key = table[choice.key], other[choice.other_key]
    added = [column for column in other.columns.values() if column is not other_key]
    ours, theirs, keys = _numbered(
        key, other_key, strip_zeros=_strips_zeros(key, other_key, choice)
    )
    rows = np.flatnonzero(theirs >= 0)
    first, last = np.full(len(keys) + 1, -1), np.full(len(keys) + 1, -1)
    first[theirs[rows[::-1]]], last[theirs[rows]] = rows[::-1], rows
    in_ours = np.bincount(ours[ours >= 0], minlength=len(keys))

    same_as = first_like(added, other.row_count)
    key_of_row = theirs[rows]
    is_unlike_the_first = same_as[rows] != same_as[first[key_of_row]]
    differing = np.unique(key_of_row[is_unlike_the_first])
    differing = differing[in_ours[differing] > 0]
    if len(differing) and choice.repeated is None:
        raise UserError(
            f"In “{other.name}”, {len(differing):,} of the keys have rows that differ, such as "
            f"{quoted(keys.take(differing[:3]).to_pylist())}. Using them all would multiply rows.",
            "Say which to take: the first, the last or nothing (--join-repeated).",
        )
    source = last if choice.repeated == "last" else first.copy()
    if choice.repeated == "nothing":
        source[differing] = -1
    # An empty key is numbered −1, which picks the −1 at the end.
    match = source[ours]
    if not (match >= 0).any():
        raise UserError(
            f"No “{key.name}” in “{table.name}” matches a “{other_key.name}” in “{other.name}”.",
            "Choose the two columns that identify the same people.",
        )

    columns = dict(table.columns)
    for column in added:
        name = column.name
        while name in columns:
            name += " (second file)"
        columns[name] = replace(column.take(match), name=name)
    assert isinstance(other.data, Path)
    report = Joined(
        path=other.data,
        name=other.name,
        sha256=other.sha256,
        columns=tuple(name for name in columns if name not in table.columns),
        matched_rows=int((match >= 0).sum()),
        unmatched_rows=int((match < 0).sum()),
        unused_keys=int(((first[:-1] >= 0) & (in_ours == 0)).sum()),
        repeated_keys=len(differing),
        shared_keys=int((in_ours > 1).sum()),
    )
    return replace(table, names=tuple(columns), columns=columns, joined=report), match >= 0


def _numbered(ours: Column, theirs: Column, *, strip_zeros: bool) -> tuple[Ints, Ints, pa.Array]:
    """A number for each row's key in both files, −1 where it is empty, and the keys."""
    keys = pa.concat_arrays([ours.levels.keys, theirs.levels.keys])
    if strip_zeros:
        keys = pc.replace_substring_regex(keys, r"^0+(\d+)$", r"\1")
    encoded = pc.dictionary_encode(keys)
    is_missing = np.concatenate([ours.levels.missing, theirs.levels.missing])
    numbers = np.where(is_missing, -1, encoded.indices.to_numpy())
    split = len(ours.levels)
    return ours.per_row(numbers[:split]), theirs.per_row(numbers[split:]), encoded.dictionary


def _strips_zeros(key: Column, other_key: Column, choice: Join) -> bool:
    """Spreadsheets drop leading zeros, so often only one of the two files has them."""
    if choice.ignore_leading_zeros is not None:
        return choice.ignore_leading_zeros
    matches = []
    for strip_zeros in (False, True):
        ours, theirs, _ = _numbered(key, other_key, strip_zeros=strip_zeros)
        matches.append(int(np.isin(ours, theirs[theirs >= 0]).sum()))
    if matches[1] > matches[0]:
        raise UserError(
            f"{matches[1] - matches[0]:,} more rows would match on “{key.name}” if leading zeros "
            "were ignored, as in 007 and 7.",
            "Say whether to ignore them (--join-zeros).",
        )
    return False
