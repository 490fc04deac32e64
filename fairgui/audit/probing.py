"""Running the probes for a system when they are first asked for, and remembering them."""

import math
from collections.abc import Callable, Hashable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pyarrow.compute as pc

from fairgui.audit.results import Results, System
from fairgui.checks.proxies import Strength, proxies
from fairgui.core.arrays import Ints
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.groups import NOT_RECORDED
from fairgui.data.scores import level_numbers
from fairgui.fairness.metrics import Metric, is_one_sided, metrics
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.probes import conditions
from fairgui.probes.cases import Cases
from fairgui.probes.controlled import Controlled, controlled_gaps
from fairgui.probes.factors import Factor, strata_by
from fairgui.probes.impact import Impact, impact
from fairgui.probes.like_for_like import Within, within_strata
from fairgui.probes.scores import ScoreProfile, score_profile
from fairgui.probes.subgroups import Search, find_subgroups
from fairgui.probes.trends import Timeline, Trend, gap_trends, timeline


@dataclass(frozen=True, eq=False)
class Probing:
    results: Results
    system: System
    progress: Progress

    @cached_property
    def cases(self) -> Cases:
        results, system = self.results, self.system
        outcomes = results.outcome.of_row if results.outcome else None
        return Cases(
            system.sides.of_row, outcomes, results.groupings, system.fairness, results.plan.rules
        )

    def strata(self) -> Factor:
        return strata_of(self.results, self.progress)

    def within_strata(self) -> list[Within]:
        if not (names := self.results.plan.probes.strata):
            return []
        strata, rate = self.strata(), self._metric("favourable_rate")
        run = partial(within_strata, self.cases, strata, names, rate, self.progress)
        return self._kept("within strata", strata, run)

    def controlled(self) -> list[Controlled]:
        controls, rate = self._columns(self.results.plan.probes.controls), "favourable_rate"
        run = partial(controlled_gaps, self.cases, controls, self._metric(rate), self.progress)
        return self._kept("controlled", controls, run) if controls else []

    def scores(self, attribute: str) -> ScoreProfile:
        sides, grouping = self.system.sides, self.results.grouping(attribute)
        assert sides.scores is not None
        run = partial(
            score_profile, self.cases, sides.scores, sides.cutoff, grouping, self.progress
        )
        return self._kept(("scores", attribute), None, run)

    def timeline(self) -> Timeline:
        return timeline_of(self.results, self.progress)

    def trends(self, rate: str) -> list[Trend]:
        if not self.results.plan.probes.date:
            return []
        times = self.timeline()
        run = partial(gap_trends, self.cases, times, self._metric(rate))
        return self._kept(("trends", rate), times, run)

    def subgroups(self, rate: str, *, against_everyone: bool) -> Search:
        """`rate` is one for which higher is worse, or its complement."""
        plan, metric = self.results.plan, self._metric(rate)
        columns = searchable_columns(self.results)
        if plan.probes.subgroup_columns is not None:
            columns = [column for column in columns if column.name in plan.probes.subgroup_columns]

        def run() -> Search:
            cases, described = self.cases, list(map(conditions.of_groups, self.results.groupings))
            for column in columns:
                self.progress.check()
                # A column that cannot be read is reported by the data checks.
                with suppress(UserError):
                    described.append(conditions.of_column(column, sets_apart=against_everyone))
            among = cases.decided & np.isin(cases.kinds, metric.denominator)
            for grouping in () if metric.is_decision_rate else cases.groupings:
                people = cases.fairness.breakdowns[grouping.attribute].counts.people
                among &= ~np.array(list(map(is_one_sided, people)))[grouping.of_row]
            harmed = np.isin(cases.kinds, metric.numerator) == metric.higher_is_worse
            usable = [each for each in described if each.words]
            sources = [*(self.results.table[name] for name in plan.attributes), *columns]
            recorded, rows = map(_ranks, sources), np.flatnonzero(among)
            return find_subgroups(usable, rows, harmed, plan.seed, self.progress, recorded)

        return self._kept(("subgroups", rate, against_everyone), tuple(columns), run)

    def impacts(self, label: str = "") -> list[Impact]:
        """For the favourable decision, or for one `label` of a column of decisions."""
        plan = self.results.plan
        is_local_law = plan.framing.tables == "local_law_144"
        excludes = is_local_law and bool(plan.disclosure.reason_to_exclude.strip())
        found = []
        for part in self.system.fairness.breakdowns.values():
            selected = self._metric("favourable_rate").of(part.counts.people)[0]
            if label:
                column = self.results.table[self.system.name]
                is_given = column.per_row(np.array(column.levels.labels.to_pylist()) == label)
                groupings = list(map(self.results.grouping, part.counts.attributes))
                cells = np.ravel_multi_index(
                    [grouping.of_row[is_given & self.cases.decided] for grouping in groupings],
                    shape := [len(grouping.groups) for grouping in groupings],
                )
                selected = np.bincount(cells, minlength=math.prod(shape))
            fewest = 1 if is_local_law else SMALL_GROUP
            found.append(impact(part.counts, selected, excludes_small=excludes, fewest=fewest))
        return found

    def undated(self) -> int:
        return int(((self.timeline().of_row < 0) & self.cases.decided).sum())

    def not_recorded(self) -> int:
        """People with a decision for whom any attribute is not recorded."""
        unknown = [(np.array(g.groups) == NOT_RECORDED)[g.of_row] for g in self.results.groupings]
        return int((np.any(unknown, axis=0) & self.cases.decided).sum())

    def _columns(self, names: tuple[str, ...]) -> tuple[Column, ...]:
        return tuple(self.results.table[name] for name in names)

    def _metric(self, key: str) -> Metric:
        return metrics(self.results.plan.positive_is)[key]

    def _kept[Result](
        self, what: Hashable, depends_on: Hashable, make: Callable[[], Result]
    ) -> Result:
        key = self.system.fairness, depends_on
        return self.results.cache.get(("probe", what, self.system.key), key, make, self.progress)


def check_probes(results: Results, progress: Progress) -> None:
    """Raise now whatever is wrong with their columns, and not after minutes of training."""
    probes, table = results.plan.probes, results.table
    if probes.strata:
        strata_of(results, progress)
    if probes.date:
        timeline_of(results, progress)
    if results.plan.amount:
        level_numbers(table[results.plan.amount.column])


def strata_of(results: Results, progress: Progress) -> Factor:
    columns = tuple(results.table[name] for name in results.plan.probes.strata)
    return results.cache.get("strata", columns, partial(strata_by, columns), progress)


def timeline_of(results: Results, progress: Progress) -> Timeline:
    key = results.table[str(results.plan.probes.date)], results.plan.probes.period
    return results.cache.get("timeline", key, partial(timeline, *key), progress)


def proxies_among(
    results: Results, names: tuple[str, ...], attribute: str, progress: Progress
) -> dict[str, Strength]:
    """The columns that tell much of the attribute."""
    grouping, columns = results.grouping(attribute), tuple(results.table[name] for name in names)
    run = partial(proxies, grouping, columns, progress)
    found = results.cache.get(("proxies among", attribute), (grouping, columns), run, progress)
    return found.strong if found else {}


def searchable_columns(results: Results) -> list[Column]:
    """Those that describe people, as opposed to naming them or saying what happened to them."""
    taken = {*results.plan.audited_columns, *results.plan.attributes}
    columns = results.table.columns.values()
    return [
        column for column in columns if column.name not in taken and column.kind != "identifier"
    ]


def _ranks(column: Column) -> Ints:
    """Each row's value by its place in sorted order, which the order of the rows cannot change."""
    return column.per_row(pc.rank(column.levels.labels).to_numpy().astype(np.int32))
