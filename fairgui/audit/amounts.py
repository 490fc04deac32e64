"""Comparing groups on the plan's amount, raw and controlled."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fairgui.audit.results import Results
from fairgui.core.jobs import Progress
from fairgui.data.scores import level_numbers
from fairgui.data.sides import NEITHER
from fairgui.probes.amounts import (
    Contrast,
    Spread,
    by_group,
    contrast,
    controlled_contrasts,
    spread,
)
from fairgui.probes.cases import adjusted


@dataclass(frozen=True)
class AmountGap:
    attribute: str
    group: str
    reference: str
    own: Spread
    of_reference: Spread
    raw: Contrast
    # None where the plan controls for nothing but this attribute.
    controlled: Contrast | None
    p_adjusted: float = math.nan
    controlled_p_adjusted: float = math.nan


def amount_gaps(results: Results, progress: Progress) -> list[AmountGap]:
    """Among everyone who has an amount, unless their decision is one that is set aside."""
    plan, table = results.plan, results.table
    if plan.amount is None:
        return []
    column, controls = table[plan.amount.column], tuple(table[n] for n in plan.probes.controls)

    def compared() -> list[AmountGap]:
        values, found = column.per_row(level_numbers(column)), []
        if plan.decision:
            decisions = table[plan.decision.column]
            is_neither = results.systems[0].sides.of_row == NEITHER
            values[is_neither & ~decisions.per_row(decisions.levels.missing)] = np.nan
        for grouping in (each for each in results.pinned if each.reference):
            names, reference = grouping.groups, grouping.groups.index(str(grouping.reference))
            spreads = list(map(spread, by_group(values, grouping.of_row, len(names))))
            others = [each for each in controls if each.name != grouping.attribute]
            nets = {}
            if (
                others
                and spreads[reference].people
                and np.count_nonzero([each.people for each in spreads]) > 1
            ):
                nets = controlled_contrasts(values, grouping, reference, others, progress)
            found += [
                AmountGap(
                    grouping.attribute,
                    names[at],
                    names[reference],
                    own,
                    spreads[reference],
                    contrast(own, spreads[reference]),
                    nets.get(at, Contrast()) if others else None,
                )
                for at, own in enumerate(spreads)
                if at != reference
            ]
        raw = adjusted([gap.raw.p for gap in found])
        net = adjusted([gap.controlled.p if gap.controlled else math.nan for gap in found])
        return [
            replace(gap, p_adjusted=p, controlled_p_adjusted=q)
            for gap, p, q in zip(found, raw, net, strict=True)
        ]

    return results.cache.get(
        "amounts", (column, controls, results.pinned, plan.decision), compared, progress
    )
