"""From a path to a table."""

import hashlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data import delimited
from fairgui.data.collect import collect
from fairgui.data.options import ReadOptions
from fairgui.data.table import Column, Table, find_column


def column_names_of(path: Path, options: ReadOptions) -> tuple[str, ...]:
    return delimited.inspect(path, options).names


def read_table(
    path: Path, options: ReadOptions, progress: Progress, only: Iterable[str] | None = None
) -> Table:
    """Read a file: every column, or `only` some."""
    layout = delimited.inspect(path, options)
    wanted = layout.names if only is None else {find_column(name, layout.names) for name in only}
    modified = path.stat().st_mtime_ns
    with ThreadPoolExecutor(1) as alongside:
        digest = alongside.submit(_sha256, path, progress)
        columns, row_count, skipped = collect(
            delimited.batches(path, layout, options, progress),
            layout.header,
            [name for name in layout.names if name in wanted],
        )
    if not row_count:
        raise UserError(f"“{path.name}” has no rows.", "Choose a file with a row for each person.")
    if path.stat().st_mtime_ns != modified:
        raise UserError(f"“{path.name}” changed while it was being read.", "Open it again.")
    return Table(
        path=path,
        sha256=digest.result(),
        names=layout.names,
        columns={name: Column(name, *cells, layout.decimal) for name, cells in columns.items()},
        row_count=row_count,
        skipped=skipped,
        read_as=(
            ("Encoding", layout.encoding.upper()),
            ("Separator", delimited.SEPARATORS[layout.separator]),
            ("Header", f"Row {layout.header_row}"),
        ),
    )


def _sha256(path: Path, progress: Progress) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(4 << 20):
            progress.check()
            digest.update(block)
    return digest.hexdigest()
