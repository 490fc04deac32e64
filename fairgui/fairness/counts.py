"""Counting people once. Every fairness figure is worked out from these counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import prod

import numpy as np

from fairgui.core.arrays import Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.groups import NOT_RECORDED, Grouping
from fairgui.data.sides import NEITHER

# The six kinds of person, numbered 2 × outcome + decision. The last two have no known outcome.
TN, FP, FN, TP, UNKNOWN_NEGATIVE, UNKNOWN_POSITIVE = KINDS = range(6)

MOST_CELLS = 20_000
JOINER = " × "


def is_unrecorded(group: str) -> bool:
    return NOT_RECORDED in group.split(JOINER)


@dataclass(frozen=True, eq=False)
class GroupCounts:
    """People of each kind in each group of one attribute or intersection."""

    attributes: tuple[str, ...]
    # One label for each attribute, for each group.
    members: tuple[tuple[str, ...], ...]
    people: Ints

    @property
    def name(self) -> str:
        return JOINER.join(self.attributes)

    @cached_property
    def groups(self) -> list[str]:
        return [JOINER.join(member) for member in self.members]

    def people_in(self, group: str) -> Ints:
        return self.people[self.groups.index(group)]

    @property
    def sizes(self) -> Ints:
        return self.people.sum(axis=1)


@dataclass(frozen=True, eq=False)
class Counts:
    """People of each kind in each combination of groups that occurs."""

    groups: dict[str, tuple[str, ...]]
    # For each attribute, the group of each combination.
    cells: dict[str, Ints]
    people: Ints

    def by(self, attributes: tuple[str, ...]) -> GroupCounts:
        shape = [len(self.groups[attribute]) for attribute in attributes]
        if prod(shape) > MOST_CELLS:
            raise UserError(
                f"Combining {quoted(attributes)} gives {prod(shape):,} groups, and the limit is "
                f"{MOST_CELLS:,}.",
                "Merge some of their groups, or audit these attributes separately.",
            )
        people = np.zeros((prod(shape), len(KINDS)), dtype=np.int64)
        places = np.ravel_multi_index([self.cells[attribute] for attribute in attributes], shape)
        np.add.at(people, places, self.people)
        members = tuple(product(*(self.groups[attribute] for attribute in attributes)))
        return GroupCounts(attributes, members, people)


def count(groupings: Sequence[Grouping], *, decisions: Ints, outcomes: Ints | None) -> Counts:
    """Count the rows that have a decision."""
    decided = decisions != NEITHER
    cell_of_row = np.zeros(int(decided.sum()), dtype=np.intp)
    cells: dict[str, Ints] = {}
    cell_count = 1
    for grouping in groupings:
        size = len(grouping.groups)
        cell_of_row *= size
        cell_of_row += grouping.of_row[decided]
        # Renumbering the combinations that occur keeps their number at or below the rows'.
        occurs = np.bincount(cell_of_row, minlength=cell_count * size) > 0
        numbers: Ints = (np.cumsum(occurs) - occurs).astype(np.min_scalar_type(len(occurs)))
        cell_of_row[:] = numbers[cell_of_row]
        parent, group = np.divmod(np.flatnonzero(occurs), size)
        cells = {name: groups[parent] for name, groups in cells.items()}
        cells[grouping.attribute] = group
        cell_count = len(group)
    cell_of_row *= len(KINDS)
    cell_of_row += 2 * (NEITHER if outcomes is None else outcomes[decided]) + decisions[decided]
    people = np.bincount(cell_of_row, minlength=cell_count * len(KINDS)).reshape(-1, len(KINDS))
    return Counts({grouping.attribute: grouping.groups for grouping in groupings}, cells, people)
