"""Reading files whose columns have names and types: Parquet, SPSS, Stata and SAS."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
lazy import pyreadstat
lazy from pyarrow import parquet

from fairgui.core.jobs import Progress
from fairgui.data.layout import SAMPLE_ROWS, Layout
from fairgui.data.limits import check_bytes, check_shape
from fairgui.data.source import Source, damaged, locked
from fairgui.data.text import tidy

# Each format's name, and the function of pyreadstat that reads it.
STATISTICS_FORMATS = {
    ".sav": ("SPSS", "read_sav"),
    ".zsav": ("SPSS", "read_sav"),
    ".por": ("SPSS", "read_por"),
    ".dta": ("Stata", "read_dta"),
    ".sas7bdat": ("SAS", "read_sas7bdat"),
    ".xpt": ("SAS", "read_xport"),
}

_CELLS_IN_A_BATCH = 300_000

Columns = list[pa.Array]


def open_parquet(path: Path) -> Source:
    with _explained(path, pa.ArrowException, OSError), parquet.ParquetFile(path) as file:
        about, names = file.metadata, file.schema_arrow.names
    check_shape(path.name, about.num_rows, len(names))
    unpacked = sum(about.row_group(at).total_byte_size for at in range(about.num_row_groups))
    check_bytes(path.name, unpacked, packed=True)

    def read(size: int) -> Iterator[Columns]:
        with _explained(path, pa.ArrowException, OSError), parquet.ParquetFile(path) as file:
            for batch in file.iter_batches(size):
                yield [_as_text(column) for column in batch.columns]

    return _source(
        "Parquet", names, about.num_rows, read, _CELLS_IN_A_BATCH * 10 // max(len(names), 1)
    )


def open_statistics_file(path: Path) -> Source:
    program, function = STATISTICS_FORMATS[path.suffix.lower()]
    errors = pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError
    reader = partial(getattr(pyreadstat, function), str(path))
    with path.open("rb") as file:
        if b"ENCRYPTED" in file.read(20):
            raise locked(path)
    with _explained(path, *errors):
        _, about = reader(metadataonly=True)
        sample, _ = reader(row_limit=5 * SAMPLE_ROWS)
        labels = {
            name: _off_the_scale(sample[name], of_column)
            for name, of_column in _value_labels(path, about, pyreadstat.read_sas7bcat).items()
        }
    names, rows = about.column_names, about.number_rows or 0
    check_shape(path.name, rows, len(names))

    def read(size: int) -> Iterator[Columns]:
        done = 0
        while True:
            with _explained(path, *errors):
                frame, _ = reader(row_offset=done, row_limit=size)
            if len(frame):
                yield [_labelled(frame[name], labels.get(name, {})) for name in names]
            done += len(frame)
            if len(frame) < size or done == rows:
                break
        if done < rows:
            raise damaged(path)

    # The library skips to each batch from the start of the file, so there must not be many.
    size = max(_CELLS_IN_A_BATCH // max(len(names), 1), rows // 20, 1)
    return _source(f"{program}, with value labels" if labels else program, names, rows, read, size)


def _value_labels(path: Path, about: Any, read_catalogue: Callable[[str], Any]) -> dict[str, Any]:
    """SAS keeps its labels in a catalogue beside the data, under the same name or as "formats"."""
    catalogues = path.with_suffix(".sas7bcat"), path.with_name("formats.sas7bcat")
    catalogue = next(filter(Path.exists, catalogues), None)
    if catalogue is None or path.suffix.lower() not in (".sas7bdat", ".xpt"):
        return about.variable_value_labels
    formats = read_catalogue(str(catalogue))[1].value_labels
    named = {
        name: (kind or "").rstrip("0123456789.")
        for name, kind in about.original_variable_types.items()
    }
    return {name: formats[kind] for name, kind in named.items() if kind in formats}


def _off_the_scale(sample: Any, labels: Mapping[Any, str]) -> Mapping[Any, str]:
    """A score from 1 "Lowest" to 10 "Highest" stays a number. A label for 999 still applies."""
    plain = [value for value in sample.dropna().unique() if value not in labels]
    if sample.dtype.kind not in "fiu" or len(plain) < 3 or 2 * len(plain) < len(labels):
        return labels
    reach = 1 + (max(plain) - min(plain)) / 4
    lowest = min(plain) - reach if min(plain) < 0 else max(min(plain) - reach, 0)
    return {
        code: label
        for code, label in labels.items()
        if isinstance(code, str) or not lowest <= code <= max(plain) + reach
    }


def _labelled(values: Any, labels: Mapping[Any, str]) -> pa.Array:
    """A value's label where it has one, and otherwise the value."""
    text = _as_text(pa.array(values, from_pandas=True))
    if not labels:
        return text
    return pc.coalesce(
        pa.array(values.map(labels).astype(object), pa.string(), from_pandas=True), text
    )


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        column = pa.array(
            [None if cell is None else str(cell) for cell in column.to_pylist()], pa.string()
        )
    text = pc.cast(column, pa.string())
    if pa.types.is_floating(column.type):
        # Arrow writes large whole numbers with an exponent, which would spoil them as keys.
        is_whole = pc.and_(pc.equal(column, pc.floor(column)), pc.less(pc.abs(column), 1e18))
        whole = pc.cast(pc.if_else(is_whole, column, None), pa.int64(), safe=False)
        text = pc.coalesce(pc.cast(whole, pa.string()), pc.if_else(pc.is_nan(column), "", text))
    elif pa.types.is_timestamp(column.type):
        text = pc.replace_substring_regex(text, r" 00:00:00(\.0+)?Z?$", "")
    return pc.fill_null(text, "")


def _source(
    kind: str, names: list[str], rows: int, read: Callable[[int], Iterator[Columns]], size: int
) -> Source:
    first = next(read(SAMPLE_ROWS), [])
    headings = tidy(pa.array(names, pa.string())).to_pylist()
    layout = Layout(headings, list(zip(*(column.to_pylist() for column in first), strict=True)))

    def batches(progress: Progress) -> Iterator[pa.RecordBatch]:
        for number, columns in enumerate(read(size)):
            progress.report("Reading the file", number * size / rows if rows else 0)
            yield pa.record_batch(columns, names=list(layout.names))

    return Source(layout, batches, (("Format", kind),), is_free_form=False)


@contextmanager
def _explained(path: Path, *errors: type[Exception]) -> Iterator[None]:
    try:
        yield
    except errors as error:
        raise (locked(path) if "encrypt" in str(error).lower() else damaged(path)) from error
