"""Running every check on one table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgui.checks.follow_up import OneSidedEnd, one_sided_end
from fairgui.checks.proxies import Proxies, proxies
from fairgui.checks.screening import Screening
from fairgui.checks.values import OddValues, UnevenGaps, odd_values, uneven_gaps
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.groups import Grouping
from fairgui.data.repeats import first_like, repeats_a_person, repeats_an_earlier_row
from fairgui.data.sides import Sides
from fairgui.data.table import Table
from fairgui.data.text import words_in

_PEOPLE = {
    *("person", "case", "employee", "applicant", "candidate", "customer", "client", "defendant"),
    *("patient", "offender", "student", "member", "borrower", "ssn"),
}


@dataclass(frozen=True)
class Checks:
    screening: Screening
    # Columns whose numbers or dates are ambiguous, and the question that each raises.
    unreadable: dict[str, str]
    constant: list[str]
    # 0 where so few columns differ that equal rows could be different people.
    repeated_rows: int
    # Every row occurs an even number of times.
    is_doubled: bool
    # For each identifier, the rows that repeat one.
    repeated_people: dict[str, int]
    odd_values: list[OddValues]
    uneven_gaps: list[UnevenGaps]
    proxies: tuple[Proxies, ...]
    one_sided_end: OneSidedEnd | None


def unreadable_columns(table: Table) -> dict[str, str]:
    """A column that the audit does not use should not stop it, so these are only reported."""
    problems = {}
    for column in table.columns.values():
        try:
            if column.kind in ("number", "date"):
                _ = column.quantities
        except UserError as error:
            problems[column.name] = str(error)
    return problems


def find_proxies(
    table: Table, grouping: Grouping, inputs: Sequence[str], progress: Progress
) -> Proxies | None:
    readable = set(inputs) - unreadable_columns(table).keys()
    columns = [column for name, column in table.columns.items() if name in readable]
    return proxies(grouping, columns, progress)


def run_checks(
    table: Table,
    groupings: Sequence[Grouping],
    screening: Screening,
    found: tuple[Proxies, ...],
    outcome: Sides | None,
    progress: Progress,
) -> Checks:
    unreadable = unreadable_columns(table)
    columns = [column for column in table.columns.values() if column.name not in unreadable]
    is_whole = table.people_counted is None and len(table.columns) == len(table.names)
    people = {
        c.name: int(repeats_a_person(c).sum()) for c in columns if is_whole and _names_people(c)
    }
    return Checks(
        screening=screening,
        unreadable=unreadable,
        constant=[column.name for column in columns if len(column.levels) == 1],
        repeated_rows=_repeated_rows(table) if is_whole else 0,
        is_doubled=is_whole and _is_doubled(table),
        repeated_people={name: rows for name, rows in people.items() if rows},
        odd_values=[odd for column in columns if (odd := odd_values(column))],
        uneven_gaps=uneven_gaps(columns, groupings, progress),
        proxies=found,
        one_sided_end=one_sided_end(columns, outcome.of_row) if outcome else None,
    )


def _names_people(column: Column) -> bool:
    """A manager's number or a surname is an identifier too, but many people rightly share one."""
    if column.kind != "identifier":
        return False
    words = set(words_in(column.name))
    is_prose = any(label.count(" ") > 3 for label in column.levels.labels[:50].to_pylist())
    is_nearly_unique = len(column.levels) > 0.8 * len(column.codes)
    is_own_id = bool(words & _PEOPLE or words == {"id"}) and not words & {
        "name",
        "surname",
        "forename",
    }
    return is_own_id or (is_nearly_unique and not is_prose and "surname" not in words)


def _is_doubled(table: Table) -> bool:
    counts = np.bincount(first_like(table.columns.values(), table.row_count))
    return len(counts) >= 30 and not (counts % 2).any()


def _repeated_rows(table: Table) -> int:
    columns = table.columns.values()
    repeats = int(repeats_an_earlier_row(columns, table.row_count).sum())
    if not repeats or any(column.kind == "identifier" for column in columns):
        return repeats
    # The chance that two people agree in every column, were the columns independent. They are not,
    # hence the wide margin.
    agree = math.prod(float(((c.levels.counts / table.row_count) ** 2).sum()) for c in columns)
    return repeats if repeats > 1000 * agree * table.row_count**2 / 2 else 0
