"""Applying an audit to the next period's file, and measuring how its gaps have changed."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as copy_with
from difflib import get_close_matches

import numpy as np
from msgspec.structs import replace

from fairgui.audit.earlier import Earlier, EarlierGroup
from fairgui.audit.plan import Plan
from fairgui.audit.results import Results, System
from fairgui.core.statistics import Z
from fairgui.data.options import ReadOptions
from fairgui.data.text import keys_of
from fairgui.fairness.intervals import differences, normal_p
from fairgui.fairness.measures import MAIN_RATES
from fairgui.fairness.results import Estimate, Gap
from fairgui.probes.cases import adjusted


def role_of(system: System) -> str:
    return system.origin if system.is_recorded else system.key


def as_earlier(results: Results) -> Earlier:
    plan = results.plan
    groups = [
        EarlierGroup(role_of(system), part.name, group, tuple(people))
        for system in results.systems
        for part in system.fairness.attributes
        for group, people in zip(part.counts.groups, part.counts.people.tolist(), strict=True)
    ]
    return Earlier(
        file=results.table.name,
        sha256=results.table.sha256,
        positive_is=plan.positive_is,
        decision=plan.decision,
        score=plan.score,
        outcome=plan.outcome,
        bands=tuple((grouping.attribute, grouping.bands) for grouping in results.groupings),
        groups=tuple(groups),
        inputs=tuple(results.models[0][1].trained.design.inputs) if results.models else (),
        joined_columns=results.table.joined.columns if results.table.joined else (),
    )


def against(plan: Plan, earlier: Earlier) -> Plan:
    """The plan with the earlier audit's bands, and set to be compared with it."""
    bands = dict(earlier.bands)
    protected = (
        replace(each, bands=bands.get(each.column)) if each.bands is None else each
        for each in plan.protected
    )
    return replace(plan, protected=tuple(protected), earlier=earlier)


def repeated(plan: Plan, earlier: Earlier, reading: ReadOptions, missing: Collection[str]) -> Plan:
    """What was written about the earlier data stays behind.

    A missing column that was only excluded, or given a kind, is no loss. Any other is an error.
    """
    gone = set(missing) - {name for _, name in reading.renames}
    steps, training = plan.preparation, plan.training
    return replace(
        against(plan, earlier),
        preparation=replace(steps, kinds=tuple(k for k in steps.kinds if k.column not in gone)),
        training=replace(training, exclude=tuple(n for n in training.exclude if n not in gone)),
        reading=reading,
        report=plan.report.without_words(),
        disclosure=replace(plan.disclosure, audit_date="", data_source=""),
    )


def needed_columns(plan: Plan, earlier: Earlier) -> list[str]:
    training = plan.training
    named = [
        *plan.columns,
        *training.exclude,
        *training.include,
        *training.logistic_without,
        *(name for pair in training.interaction_terms for name in pair),
        *earlier.inputs,
    ]
    return [name for name in dict.fromkeys(named) if name not in earlier.joined_columns]


def unmatched(wanted: Sequence[str], names: Sequence[str]) -> dict[str, str | None]:
    """The wanted columns that a file lacks, each with the likeliest of its unknown ones."""
    present, taken = set(keys_of(names)), set(keys_of(wanted))
    spare = {key: name for key, name in zip(keys_of(names), names, strict=True) if key not in taken}
    return {
        name: next((spare[close] for close in get_close_matches(key, spare, 1)), None)
        for name, key in zip(wanted, keys_of(wanted), strict=True)
        if key not in present
    }


def with_renames(reading: ReadOptions, now_called: Mapping[str, str]) -> ReadOptions:
    return replace(reading, renames=tuple((new, old) for old, new in now_called.items()))


@dataclass(frozen=True)
class Movement:
    """One gap then and now, as differences in rates."""

    now: Gap
    then: Estimate
    # The earlier k and n, then the reference's.
    table: tuple[int, ...]
    change: Estimate
    p_adjusted: float = math.nan


def movements(results: Results, system: System) -> list[Movement]:
    """Against today's reference. The two files are taken to hold different cases."""
    earlier, found, ps = results.plan.earlier, [], []
    assert earlier is not None
    people = {
        (g.attribute, g.group): g.people for g in earlier.groups if g.system == role_of(system)
    }
    for part in system.fairness.attributes:
        for gap in (gap for key in MAIN_RATES for gap in part.gaps_in(key)):
            sides = [people.get((part.name, str(name))) for name in (gap.group, gap.reference)]
            if None in sides or gap.reference != part.reference or not gap.difference.defined:
                continue
            k, n = gap.metric.of(np.array(sides))
            [then], now = differences(k[:1], n[:1], k[1:], n[1:]), gap.difference
            if then.defined:
                value = now.value - then.value
                below = math.hypot(now.value - now.low, then.high - then.value)
                above = math.hypot(now.high - now.value, then.value - then.low)
                table = tuple(map(int, (k[0], n[0], k[1], n[1])))
                found.append(
                    Movement(gap, then, table, Estimate(value, value - below, value + above))
                )
                ps.append(normal_p(value, (below if value > 0 else above) / Z))
    return [copy_with(each, p_adjusted=p) for each, p in zip(found, adjusted(ps), strict=True)]
