"""Measuring decisions on some rows only, so that systems are compared on the same people."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from fairgui.audit.plan import Plan
from fairgui.core.arrays import Ints
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.sides import NEITHER, Sides
from fairgui.fairness.counts import count
from fairgui.fairness.engine import Criteria, assess
from fairgui.fairness.results import Fairness


def shared_rows(sides: Sequence[Sides]) -> Ints:
    return np.flatnonzero(np.all([each.of_row != NEITHER for each in sides], axis=0))


def fairness_on(
    plan: Plan,
    groupings: Sequence[Grouping],
    outcome: Sides,
    rows: Ints,
    decisions: Ints,
    intersections: Sequence[tuple[str, ...]] = (),
) -> Fairness:
    """`decisions` has one entry for each of `rows`."""
    within = [replace(grouping, of_row=grouping.of_row[rows]) for grouping in groupings]
    counts = count(within, decisions=decisions, outcomes=outcome.of_row[rows])
    rules = structs.replace(plan.rules, draws=0, all_pairs=False)
    return assess(
        counts,
        Criteria(plan.positive_is, rules, has_outcomes=True),
        Progress(),
        references={grouping.attribute: grouping.reference for grouping in groupings},
        intersections=intersections,
    )
