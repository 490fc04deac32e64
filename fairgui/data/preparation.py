"""Doing to a table what the plan says before it is audited. Every row taken out is counted."""

from dataclasses import replace

import numpy as np

from fairgui.core.arrays import Bools, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.core.jobs import Progress
from fairgui.data.column import Column, Habits
from fairgui.data.filters import described, kept_by
from fairgui.data.join import join
from fairgui.data.limits import MOST_ROWS
from fairgui.data.numbers import DecimalMark
from fairgui.data.options import ColumnKind, Preparation
from fairgui.data.repeats import repeats_a_person, repeats_an_earlier_row
from fairgui.data.table import Table
from fairgui.data.text import keys_of


def prepare(table: Table, other: Table | None, steps: Preparation, progress: Progress) -> Table:
    """`other` is the file that `steps.join` names."""
    conditions: dict[str, Bools] = {}
    if steps.join and other:
        table, matched = join(table, other, steps.join)
        if steps.join.set_aside_unmatched:
            conditions["No match in the second file"] = matched
    table = replace(table, columns=_retyped(table, steps))
    for choice in steps.filters:
        conditions[f"Filtered out (kept: {described(choice)})"] = kept_by(
            table[choice.column], choice
        )

    people: Ints = np.ones(table.row_count, dtype=np.int64)
    if steps.count:
        table, people = _counted(table, steps.count)
    set_aside = {}

    def take_out(reason: str, rows: Bools | Ints) -> None:
        if removed := int(people[rows].sum()):
            set_aside[reason] = removed
        people[rows] = 0

    for reason, kept in conditions.items():
        take_out(reason, ~kept)
    if steps.drop_repeated_rows:
        repeats = repeats_an_earlier_row(table.columns.values(), table.row_count)
        take_out("Repeats an earlier row", repeats)
    if steps.one_row_for_each:
        left = np.flatnonzero(people)
        identifier = table[steps.one_row_for_each]
        take_out(
            f"Repeats an earlier “{identifier.name}”", left[repeats_a_person(identifier.take(left))]
        )
    if not people.any():
        raise UserError("No rows are left to audit.", "Loosen or remove a filter.")
    if (people == 1).all():
        return table

    rows = np.repeat(np.arange(table.row_count, dtype=np.int32), people)
    taken = progress.map("Preparing the rows", lambda c: c.take(rows), list(table.columns.values()))
    columns = {column.name: column for column in taken}
    return replace(table, columns=columns, row_count=len(rows), set_aside=set_aside)


def _retyped(table: Table, steps: Preparation) -> dict[str, Column]:
    columns = dict(table.columns)
    for name, value in steps.blanked:
        name = table[name].name
        columns[name] = columns[name].blank(keys_of([value]))
    for chosen in steps.kinds:
        name = table[chosen.column].name
        column = columns[name] = replace(columns[name], chosen=chosen)
        if chosen.kind in ("number", "date") and np.isnan(column.quantities).all():
            raise UserError(f"Column “{name}” holds no {chosen.kind}s.", "Choose another kind.")
    return columns


def _counted(table: Table, name: str) -> tuple[Table, Ints]:
    """The table without its count column, and how many people each row stands for."""
    column = table[name]
    levels = column.levels
    # A count is whole, so where nothing else says, 1,234 and 1.234 are thousands.
    habits = column.habits
    marks: list[DecimalMark] = (
        [habits.decimal or "."] if habits.decimal or habits.trusts_points else [".", ","]
    )
    counts = np.fmax.reduce([replace(column, habits=Habits(mark)).numbers for mark in marks])
    if (wrong := ~levels.missing & ~((counts >= 0) & (counts % 1 == 0))).any():
        raise UserError(
            f"The count column “{column.name}” holds {quoted(levels.commonest(wrong, 3))}.",
            "Each count must be a whole number of people.",
        )
    total = np.nansum(counts * levels.counts)
    if total > MOST_ROWS:
        raise UserError(
            f"The counts add up to {total:,.0f} people, and the limit is {MOST_ROWS:,}.",
            "Check that this column holds counts of people.",
        )
    uncounted = int(levels.counts[levels.missing].sum())
    # Copies of a row would make an identifier look like a category, so kinds are settled first.
    columns = {
        other.name: replace(other, chosen=other.chosen or ColumnKind(other.name, other.kind))
        if other.kind == "identifier"
        else other
        for other in table.columns.values()
        if other is not column
    }
    return replace(
        table,
        names=tuple(other for other in table.names if other != column.name),
        columns=columns,
        skipped=table.skipped | ({"No count recorded": uncounted} if uncounted else {}),
        people_counted=int(total),
    ), column.per_row(np.nan_to_num(counts).astype(np.int64))
