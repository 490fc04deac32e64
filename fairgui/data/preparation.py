"""Doing to a table what the plan says before it is audited. Every row taken out is counted."""

from dataclasses import replace

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.core.jobs import Progress
from fairgui.core.memory import check_room
from fairgui.data.column import Column, Habits
from fairgui.data.filters import described, kept_by
from fairgui.data.join import join
from fairgui.data.layout import EVERYONE, TOTAL
from fairgui.data.limits import MOST_ROWS
from fairgui.data.options import ColumnKind, Preparation
from fairgui.data.repeats import repeats_a_person, repeats_an_earlier_row
from fairgui.data.table import Table
from fairgui.data.text import keys_of, matching


def prepare(table: Table, other: Table | None, steps: Preparation, progress: Progress) -> Table:
    """`other` is the file that `steps.join` names."""
    conditions: dict[str, Bools] = {}
    filled = [_needed(table, name, "Column kinds") for name in steps.filled_down]
    table = replace(table, columns=table.columns | {c.name: c.filled_down() for c in filled})
    if steps.join and other:
        table, matched = join(table, other, steps.join)
        if steps.join.set_aside_unmatched:
            conditions["No match in the second file"] = matched
    table = replace(table, columns=_retyped(table, steps))
    for choice in steps.filters:
        column = _needed(table, choice.column, "Filter rows")
        if is_private := column.kind == "identifier":
            table = replace(table, filtered_identifiers=table.filtered_identifiers | {column.name})
        reason = f"Filtered out (kept: {described(choice, is_private=is_private)})"
        conditions[reason] = kept_by(column, choice) & conditions.get(reason, True)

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
    if steps.count:
        _refuse_totals(table, people > 0)
    if steps.drop_repeated_rows:
        repeats = repeats_an_earlier_row(table.columns.values(), table.row_count)
        take_out("Repeats an earlier row", repeats)
    if steps.one_row_for_each:
        left = np.flatnonzero(people)
        identifier = _needed(table, steps.one_row_for_each, "Filter rows")
        take_out(
            f"Repeats an earlier “{identifier.name}”", left[repeats_a_person(identifier.take(left))]
        )
    if not people.any():
        raise UserError("No rows are left to audit.", "Loosen or remove a filter.")
    if (people == 1).all():
        return table

    total = int(people.sum())
    check_room(
        total * (40 + 2 * len(table.columns)), f"Auditing {total:,} people", "filter the rows"
    )
    rows = np.repeat(np.arange(table.row_count, dtype=np.int32), people)
    taken = progress.map("Preparing the rows", lambda c: c.take(rows), list(table.columns.values()))
    columns = {column.name: column for column in taken}
    return replace(table, columns=columns, row_count=len(rows), set_aside=set_aside)


def _needed(table: Table, name: str, page: str) -> Column:
    try:
        return table[name]
    except UserError as error:
        raise UserError(error.problem, f"{error.remedy} In the wizard, see “{page}”.") from error


def _retyped(table: Table, steps: Preparation) -> dict[str, Column]:
    columns = dict(table.columns)
    for name, value in steps.blanked:
        name = _needed(table, name, "Filter rows").name
        columns[name] = columns[name].blank(keys_of([value]))
    for chosen in steps.kinds:
        name = table[chosen.column].name
        column = columns[name] = replace(columns[name], chosen=chosen)
        if chosen.kind in ("number", "date") and np.isnan(column.quantities).all():
            raise UserError(f"Column “{name}” holds no {chosen.kind}s.", "Choose another kind.")
    return columns


def _refuse_totals(table: Table, is_kept: Bools) -> None:
    """In a table of counts, a row for "Total" would count everyone twice."""
    for column in table.columns.values():
        is_total = matching(column.levels.keys, f"^(?:{TOTAL}|{EVERYONE})$").to_numpy(
            zero_copy_only=False
        )
        is_total &= np.bincount(column.level_of_row[is_kept], minlength=len(is_total)) > 0
        if is_total.any() and not is_total.all():
            [label] = column.levels.commonest(is_total, 1)
            raise UserError(
                f"“{label}” in column “{column.name}” looks like a total of other rows.",
                "Filter it out (--drop), or rename it in the file if it is a group of its own.",
            )


def _counted(table: Table, name: str) -> tuple[Table, Ints]:
    """The table without its count column, and how many people each row stands for."""
    column = _needed(table, name, "What to audit")
    levels = column.levels
    counts = _whole_numbers(column)
    if (wrong := ~levels.missing & ~((counts >= 0) & (counts % 1 == 0))).any():
        raise UserError(
            f"The count column “{column.name}” holds {quoted(levels.commonest(wrong, 3))}.",
            "Each count must be a whole number of people.",
        )
    total = np.nansum(counts * levels.counts)
    if not total:
        raise UserError("Every count is 0.", "Check that this column holds counts of people.")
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


def _whole_numbers(column: Column) -> Floats:
    """Counts are whole, which settles 1,234 and 1.234. Only 5.000 is left in doubt."""
    readings = [replace(column, habits=Habits(mark)).numbers for mark in (".", ",")]
    whole = [numbers for numbers in readings if not (numbers % 1 > 0).any()]
    if len(whole) == 1:
        return whole[0]
    return replace(column, habits=replace(column.habits, trusts_points=False)).numbers
