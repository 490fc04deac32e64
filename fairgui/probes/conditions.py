"""The conditions that a subgroup can be described by, such as "Age is 45 or more"."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.data.column import Column
from fairgui.data.groups import NOT_RECORDED, Grouping
from fairgui.data.numbers import plain_number
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.probes.factors import Factor, factor

MOST_VALUES = 25


@dataclass(frozen=True, eq=False)
class Conditions:
    name: str
    words: list[str]
    # Each row's bin, and by condition and bin whether it is met.
    of_row: Ints
    bins: Floats
    is_protected: bool
    # Whether those compared with a subgroup may differ from it in this column.
    sets_apart: bool


def of_groups(grouping: Grouping) -> Conditions:
    groups = Factor(grouping.attribute, grouping.groups, grouping.of_row)
    return _conditions(groups, None, is_protected=True, sets_apart=True)


def of_column(column: Column, *, sets_apart: bool) -> Conditions:
    divided = factor(column, most_numbers=2, ranges=6)
    order = None
    if column.kind == "ordered" and len(divided.labels) <= MOST_VALUES:
        order = np.full(len(divided.labels), np.nan)
        order[divided.of_row] = column.per_row(column.quantities)
    return _conditions(divided, order, is_protected=False, sets_apart=sets_apart)


def _conditions(
    divided: Factor, order: Floats | None, *, is_protected: bool, sets_apart: bool
) -> Conditions:
    """Only values that many people share are named. The rest go in one last bin."""
    sizes = np.bincount(divided.of_row, minlength=len(divided.labels))
    ranges = len(divided.starts) + 1 if divided.starts else 0
    common = np.argsort(-sizes, kind="stable")[:MOST_VALUES]
    named = np.union1d(np.arange(ranges), common[sizes[common] >= SMALL_GROUP]).tolist()
    named = named if order is None else list(range(len(sizes)))
    bin_of = np.full(len(sizes), len(named), dtype=np.uint8)
    bin_of[named] = np.arange(len(named))
    bins, met = np.arange(len(named) + 1), {}
    for at, label in enumerate(divided.labels[value] for value in named):
        is_word = at >= ranges and label != NOT_RECORDED
        met[f"“{label}”" if is_word else label.lower()] = bins == at
    for at, start in enumerate(divided.starts, start=1):
        met[f"under {plain_number(start)}"] = bins < at
        met[f"{plain_number(start)} or more"] = (bins >= at) & (bins < ranges)
    if order is not None:
        places = np.append(order, np.nan)
        for at in np.argsort(order)[: (~np.isnan(order)).sum()][1:-1]:
            met[f"“{divided.labels[at]}” or lower"] = places <= order[at]
            met[f"“{divided.labels[at]}” or higher"] = places >= order[at]
    return Conditions(
        divided.name,
        [f"{divided.name} is {value}" for value in met],
        bin_of[divided.of_row],
        np.array(list(met.values()), dtype=float).reshape(len(met), len(bins)),
        is_protected,
        sets_apart,
    )
