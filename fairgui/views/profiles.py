"""What each column holds, and where it is empty."""

from collections import Counter

import numpy as np

from fairgui.checks.suite import unreadable_columns
from fairgui.core.errors import in_words
from fairgui.data.column import Column
from fairgui.data.dates import date_text
from fairgui.data.kinds import KIND_NAMES
from fairgui.data.numbers import short_number
from fairgui.document.axes import percent_axis, row_axis, rows_height
from fairgui.document.blocks import Block, Figure, Grid, Lead, View
from fairgui.document.charts import Chart, Mark, Rect, Text
from fairgui.models.inputs import FEWEST_TO_NAME
from fairgui.views.figures import counted, percent
from fairgui.views.subject import Dataset

_IN_THE_CHART = 12


def empty_cells(column: Column) -> int:
    return int(column.levels.counts[column.levels.missing].sum())


def profiles(data: Dataset) -> View:
    columns, rows = list(data.table.columns.values()), []
    unreadable = unreadable_columns(data.table)
    for column in columns:
        data.progress.check()
        holds = "Can be read in two ways" if column.name in unreadable else contents(column)
        distinct = int((~column.levels.missing).sum())
        rows.append(
            [
                column.name,
                KIND_NAMES[column.kind],
                holds,
                f"{distinct:,}",
                f"{empty_cells(column):,}",
            ]
        )
    kinds = Counter(KIND_NAMES[column.kind].lower() for column in columns)
    return View(
        "Columns",
        [
            Lead(
                "Columns by kind: "
                f"{in_words(f'{count} {kind}' for kind, count in kinds.most_common())}."
            ),
            Grid(
                "Column profiles",
                ["Column", "Kind", "Holds", "Values", "Empty"],
                rows,
                word_columns=3,
            ),
        ],
        how_to_read=[
            "A column's kind is worked out from its name and values, and decides how models, bands "
            "and filters read it. Change it under Column kinds.",
            f"Identifiers, and values that fewer than {FEWEST_TO_NAME} rows share, are not shown.",
        ],
    )


def contents(column: Column) -> str:
    levels = column.levels
    if column.kind == "identifier" or levels.missing.all():
        return "–"
    if column.kind in ("number", "date"):
        known = ~np.isnan(column.quantities)
        spread = np.quantile(
            column.quantities[known],
            [0, 0.5, 1],
            weights=levels.counts[known],
            method="inverted_cdf",
        )
        # One person's exact date could identify them.
        low, middle, high = (
            date_text(v)[:7] if column.kind == "date" else short_number(v) for v in spread
        )
        return f"{low} to {high}, median {middle}"
    common = np.flatnonzero(~levels.missing & (levels.counts >= FEWEST_TO_NAME))
    common = common[np.argsort(-levels.counts[common], kind="stable")[:2]]
    shares = (
        f"“{levels.labels[at].as_py()[:28]}” ({percent(levels.counts[at] / len(column.codes))})"
        for at in common
    )
    return ", ".join(shares) or "–"


def missing_values(data: Dataset) -> View:
    total = data.table.row_count
    counts = {name: empty_cells(column) for name, column in data.table.columns.items()}
    empty = sorted(((name, n) for name, n in counts.items() if n), key=lambda pair: -pair[1])
    blocks: list[Block] = [Lead("No column has an empty cell.")]
    if empty:
        name, most = empty[0]
        y, marks = row_axis([name for name, _ in empty[:_IN_THE_CHART]]), list[Mark]()
        for row, (_, count) in enumerate(empty[:_IN_THE_CHART]):
            marks.append(Rect(0, count / total, -row - 0.33, -row + 0.33, "series0"))
            marks.append(
                Text((count + most / 100) / total, -row, percent(count / total), align="left")
            )
        x = percent_axis([0, 1.15 * most / total], "Share of rows")
        widest = {gaps.column: gaps for gaps in reversed(data.checks.uneven_gaps)}
        rows = [
            [
                name,
                f"{gaps.attribute}: {gaps.group} ({percent(gaps.in_group.value)})"
                if (gaps := widest.get(name))
                else "–",
                f"{count:,}",
                percent(count / total),
            ]
            for name, count in empty
        ]
        blocks = [
            Lead(
                f"There are empty cells in {len(empty)} of {counted(len(counts), 'column')}. "
                f"{name} has the most: {percent(most / total)} of rows."
            ),
            Figure("Empty cells by column", [Chart(x, y, marks)], rows_height(y, 15)),
            Grid(
                "Missing values",
                ["Column", "Much more often empty for", "Empty", "Share"],
                rows,
                word_columns=2,
            ),
        ]
    return View(
        "Missing values",
        blocks,
        how_to_read=[
            "Marks such as “n/a” and “-” count as empty here.",
            "A group is named where its cells are empty at least 5 points more often than everyone "
            "else's, by more than chance. Emptiness can then stand in for the group.",
        ],
    )
