"""Measuring decisions on some rows only, so that systems are compared on the same people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgui.audit.plan import Plan
from fairgui.audit.results import Results, System
from fairgui.core.arrays import Ints
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.sides import NEGATIVE, NEITHER, POSITIVE, Sides
from fairgui.fairness.counts import count
from fairgui.fairness.engine import Criteria, assess
from fairgui.fairness.measures import ERROR_RATES
from fairgui.fairness.results import Estimate, Fairness, Gap, findings_in, leading_decision_rate
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.mitigation.catalogue import LEAVE_OUT
from fairgui.mitigation.change import gap_change, paired_counts
from fairgui.mitigation.trial import Groups
from fairgui.models.paired import accuracy_difference

# A smaller change in the share with the favourable decision hardly moves a gap.
_ANOTHER_SHARE = 0.02


@dataclass(frozen=True, eq=False)
class Change:
    before: Gap
    after: Gap
    # The change in the gap's absolute size.
    size: Estimate
    # Each system's finding, which for a decision rate may be in its complement.
    findings: tuple[Gap, Gap]

    @property
    def ends(self) -> tuple[Gap, Gap]:
        return self.before, self.after

    @property
    def is_reversed(self) -> bool:
        """Whether it clearly favoured one side, and now clearly favours the other."""
        was, now = self.before.difference, self.after.difference
        return was.value * now.value < 0 and not (was.may_be_zero or now.may_be_zero)


@dataclass(frozen=True, eq=False)
class Comparison:
    base: System
    rows: Ints
    before: Fairness
    after: Fairness
    accuracy: Estimate
    # Wherever enough people are behind the rates, or either system shows a disparity.
    changes: list[Change]


def shared_rows(sides: Sequence[Sides]) -> Ints:
    return np.flatnonzero(np.all([each.of_row != NEITHER for each in sides], axis=0))


def fairness_on(
    plan: Plan,
    groupings: Sequence[Grouping],
    outcome: Sides,
    rows: Ints,
    decisions: Ints,
    *,
    with_target: bool = False,
) -> Fairness:
    """`decisions` has one entry for each of `rows`."""
    within = [replace(grouping, of_row=grouping.of_row[rows]) for grouping in groupings]
    counts = count(within, decisions=decisions, outcomes=outcome.of_row[rows])
    rules = plan.rules.for_comparing_systems()
    return assess(
        counts,
        Criteria(plan.positive_is, rules, has_outcomes=True),
        Progress(),
        references={grouping.attribute: grouping.reference for grouping in groupings},
        intersections=[plan.target] * (with_target and len(plan.target) > 1),
    )


def compare(results: Results, alternative: System) -> Comparison:
    plan, outcome = results.plan, results.outcome
    base = alternative.alternative and results.system(alternative.alternative.base)
    assert base and outcome
    rows = shared_rows([outcome, base.sides, alternative.sides])
    truth, old, new = (sides.of_row[rows] for sides in (outcome, base.sides, alternative.sides))
    before, after = (
        fairness_on(plan, results.pinned, outcome, rows, each, with_target=True)
        for each in (old, new)
    )
    changes = []
    parts = (*base.fairness.attributes, *alternative.fairness.attributes)
    disparities = {test for part in parts for test in part.disparate_tests}
    was_found, is_found = _findings(base, before), _findings(alternative, after)
    rates = (
        leading_decision_rate([p for p in base.fairness.attributes if p.name in plan.target]),
        *ERROR_RATES,
    )
    for name, part in before.breakdowns.items():
        groups = Groups.named(results.groupings, part.counts.attributes)
        of_row = groups.of(rows)
        for rate in rates:
            for was, now in zip(
                part.gaps_in(rate), after.breakdowns[name].gaps_in(rate), strict=True
            ):
                fewest = 1 if was.test in disparities else SMALL_GROUP
                if min(*was.table[1::2], *now.table[1::2]) >= fewest:
                    sides = (
                        of_row == groups.labels.index(str(g)) for g in (was.group, was.reference)
                    )
                    own, other = (paired_counts(truth[s], old[s], new[s]) for s in sides)
                    size = Estimate(*gap_change(own, other, was.metric, plan.seed))
                    changes.append(
                        Change(was, now, size, (was_found[was.test], is_found[now.test]))
                    )
    accuracy = Estimate(*accuracy_difference(new == truth, old == truth))
    return Comparison(base, rows, before, after, accuracy, changes)


def _findings(system: System, measured: Fairness) -> dict[tuple[str | None, ...], Gap]:
    """The system's own, wherever they are about the same people, so that no two views disagree."""
    found = {gap.test: gap for gap in findings_in(list(measured.breakdowns.values()))}
    for gap in findings_in(list(system.fairness.breakdowns.values())):
        if gap.test in found and found[gap.test].table[1::2] == gap.table[1::2]:
            found[gap.test] = gap
    return found


@dataclass(frozen=True)
class Simpler:
    """What less than an alternative's whole method would do, on the same rows."""

    # The base with only its cut-off moved.
    moved: Fairness | None
    # The base's ablation without the same attributes.
    left_out: tuple[System, Fairness] | None


def simpler_remedies(results: Results, found: Comparison, alternative: System) -> Simpler:
    was, now = (each.overall["favourable_rate"].value for each in (found.before, found.after))
    is_another_share = abs(now - was) >= _ANOTHER_SHARE
    return Simpler(
        by_cutoff_alone(results, found, alternative) if is_another_share else None,
        _by_leaving_out_alone(results, found, alternative),
    )


def by_cutoff_alone(results: Results, found: Comparison, alternative: System) -> Fairness | None:
    """The base, at the cut-off that comes nearest to the alternative's number of positives.

    None where that cut-off gives the base's own decisions, or the alternative's.
    """
    scores, outcome = found.base.sides.scores, results.outcome
    if scores is None or outcome is None:
        return None
    old, new = (each.sides.of_row[found.rows] for each in (found.base, alternative))
    scores = scores[found.rows]
    cutoffs, people = np.unique(scores, return_counts=True)
    positives = people[::-1].cumsum()[::-1]
    moved = (scores >= cutoffs[np.abs(positives - new.sum()).argmin()]).astype(new.dtype)
    if np.array_equal(moved, old) or np.array_equal(moved, new):
        return None
    return fairness_on(results.plan, results.pinned, outcome, found.rows, moved, with_target=True)


def _by_leaving_out_alone(
    results: Results, found: Comparison, alternative: System
) -> tuple[System, Fairness] | None:
    choice, model, outcome = alternative.alternative, found.base.model, results.outcome
    if not (choice and choice.method != LEAVE_OUT and model and outcome):
        return None
    removed = tuple(name for name in model.trained.design.protected if name in choice.without)
    if not (ablated := (model.ablation or {}).get(removed)):
        return None
    decided = ablated.sides.of_row[found.rows]
    plan, pinned = results.plan, results.pinned
    return ablated, fairness_on(plan, pinned, outcome, found.rows, decided, with_target=True)


def gains_and_losses(plan: Plan, before: Ints, after: Ints) -> tuple[int, int]:
    """How many people gain the favourable decision, and how many lose it."""
    good = POSITIVE if plan.positive_is == "favourable" else NEGATIVE
    changed = after[after != before]
    return int((changed == good).sum()), int((changed != good).sum())
