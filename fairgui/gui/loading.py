"""Reading and cleaning in a job, so that nothing is left for the UI thread to wait for."""

from contextlib import suppress

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.options import ReadOptions
from fairgui.data.reading import read_table
from fairgui.data.source import Data, Source
from fairgui.data.table import Table


def load_table(
    data: Data, options: ReadOptions, progress: Progress, source: Source | None = None
) -> Table:
    return cleaned(read_table(data, options, progress, source=source), progress)


def cleaned(table: Table, progress: Progress) -> Table:
    """Columns clean themselves when first asked, so this asks."""

    def ask(column: Column) -> None:
        with suppress(UserError):
            _ = column.quantities if column.kind in ("number", "date") else column.holds_numbers

    progress.map("Looking at the columns", ask, list(table.columns.values()))
    return table
