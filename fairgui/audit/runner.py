"""Running plans on one file. The window and the command line both go through this."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from msgspec import structs

from fairgui.audit.cache import Cache
from fairgui.audit.frontier import Frontier
from fairgui.audit.lab import Lab
from fairgui.audit.plan import Plan
from fairgui.audit.results import Results, System
from fairgui.audit.systems import Systems
from fairgui.audit.trainer import Trainer
from fairgui.checks.proxies import Proxies
from fairgui.checks.screening import Screening, screen
from fairgui.checks.suite import Checks, find_proxies, run_checks, unreadable_columns
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping, group_by, refuse_labels_written_once
from fairgui.data.join import path_of
from fairgui.data.options import Preparation, ReadOptions
from fairgui.data.preparation import prepare
from fairgui.data.reading import read_table
from fairgui.data.scores import sides_by_cutoff
from fairgui.data.sides import Sides, sides_by_label
from fairgui.data.source import Data
from fairgui.data.table import Table
from fairgui.fairness.counts import count
from fairgui.fairness.engine import Criteria
from fairgui.fairness.references import pick_reference
from fairgui.models.design import Design, Division, divide, make_design
from fairgui.models.inputs import Input, as_input


class Audit:
    """Each result is kept under the choices that it depends on, and found only under those.

    So a new reference group retrains nothing, and an outdated result is never returned. A plan
    must have passed `settled`. Any method may be called from any thread.
    """

    def __init__(
        self, source: Table, second_files: Mapping[str, tuple[Data, str]] | None = None
    ) -> None:
        """`second_files` says where a file that a plan names is, and what it was called."""
        self.source, self._second_files = source, second_files or {}
        self.fitted_with: Mapping[str, str] = {}
        self._cache = Cache()
        self.models = Trainer(self._cache, self._design)

    def table(self, steps: Preparation, progress: Progress) -> Table:
        """The file's table, joined, counted and filtered."""

        def prepared() -> Table:
            join = steps.join
            other = self.second_table(join.file, join.reading, progress) if join else None
            return prepare(self.source, other, steps, progress)

        return self._cache.get("table", steps, prepared, progress)

    def second_table(self, file: str, reading: ReadOptions, progress: Progress) -> Table:
        found = self._second_files.get(file)

        def read() -> Table:
            table = read_table(found[0] if found else path_of(file, self.source), reading, progress)
            return replace(table, known_as=found[1]) if found else table

        return self._cache.get("second file", (file, reading), read, progress)

    def results(self, plan: Plan, progress: Progress) -> Results:
        """The recorded systems, and the models and analyses that have finished for this plan."""
        table = self.table(plan.preparation, progress)
        groupings, outcome = self._groupings(plan, progress), self._outcome(plan, progress)
        systems, pinned = self._recorded(plan, progress), self._pinned(plan, progress)
        build = Systems(plan, pinned, outcome, self._cache, progress)
        baseline = None
        for key in plan.training.models:
            rounds, analyses = self.models.finished(plan, key)
            if rounds:
                systems.append(build.model(rounds, analyses))
                baseline = baseline or build.baseline(rounds)
        frontier, refused = Frontier(), {}
        if plan.mitigable:
            lab = self.lab(plan, progress)
            frontier = lab.frontier(progress)
            for choice, tried in lab.chosen().items():
                if isinstance(tried, str):
                    refused[choice] = tried
                elif base := next((each for each in systems if each.key == choice.base), None):
                    analyses = self.models.analysed(plan, tried.rounds) if tried.rounds else {}
                    systems.append(build.alternative(choice, base, tried, analyses))
        left_out, suspects = self.screened(plan, progress) if plan.training.models else ({}, ())
        return Results(
            plan=plan,
            table=table,
            groupings=groupings,
            pinned=pinned,
            outcome=outcome,
            systems=tuple(systems),
            baseline=baseline,
            left_out=left_out,
            suspects=suspects,
            checks=partial(self.checks, plan),
            cache=self._cache,
            frontier=frontier,
            refused=refused,
            fitted_with=self.fitted_with,
        )

    def finish(self, plan: Plan, progress: Progress) -> None:
        """Do whatever of the plan is not done, one thing after another."""
        for key in plan.training.models:
            self.models.train(plan, key, progress)
        if plan.mitigable:
            self.lab(plan, progress).search(progress)
            self.lab(plan, progress).build(progress)

    def lab(self, plan: Plan, progress: Progress) -> Lab:
        """Only for a plan with something to mitigate."""
        groupings, outcome = self._pinned(plan, progress), self._outcome(plan, progress)
        assert outcome is not None
        scores, hidden = self._scores(plan, progress), self._hidden(plan, progress)
        return Lab(plan, groupings, outcome, scores, self.models, hidden, self._cache)

    def _hidden(self, plan: Plan, progress: Progress) -> tuple[str, ...]:
        wanted = {"all": plan.attributes, "target": plan.target}.get(plan.mitigation.leaves_out)
        if not (wanted and plan.mitigation.methods and plan.training.models):
            return ()
        found = (each for each in self.proxies(plan, progress) if each.attribute in wanted)
        names = dict.fromkeys((*wanted, *(name for each in found for name in each.copies)))
        return tuple(filter(self._inputs(plan, progress).__contains__, names))

    def screening(self, plan: Plan, progress: Progress) -> Screening:
        table, outcome = self.table(plan.preparation, progress), self._outcome(plan, progress)
        # A protected attribute stays an input whatever it gives away: that is a finding.
        aside = {*plan.audited_columns, *plan.attributes}

        def screened() -> Screening:
            skipped = aside | unreadable_columns(table).keys()
            columns = [column for name, column in table.columns.items() if name not in skipped]
            return screen(columns, outcome.of_row if outcome else None, progress)

        return self._cache.get("screening", (table, outcome, frozenset(aside)), screened, progress)

    def left_out(self, plan: Plan, progress: Progress) -> dict[str, str]:
        """Why each column that could be an input is not one."""
        reasons = self.screening(plan, progress).reasons
        kept_out = {name: why for name, why in reasons.items() if name not in plan.training.include}
        protected = () if plan.training.protected_are_inputs else plan.attributes
        return dict.fromkeys((*plan.training.exclude, *protected), "by choice") | kept_out

    def screened(self, plan: Plan, progress: Progress) -> tuple[dict[str, str], tuple[str, ...]]:
        """What is left out, and which of the rest may give the outcome away."""
        left_out = self.left_out(plan, progress)
        return left_out, self.screening(plan, progress).suspects(left_out)

    def _inputs(self, plan: Plan, progress: Progress) -> tuple[str, ...]:
        others = {*plan.audited_columns, *self.left_out(plan, progress)}
        return tuple(n for n in self.table(plan.preparation, progress).names if n not in others)

    def proxies(self, plan: Plan, progress: Progress) -> tuple[Proxies, ...]:
        table, inputs = self.table(plan.preparation, progress), self._inputs(plan, progress)
        found = (
            self._cache.get(
                ("proxies", grouping.attribute),
                # A reference has no bearing on them.
                (table, structs.replace(attribute, reference=None), inputs),
                partial(find_proxies, table, grouping, inputs, progress),
                progress,
            )
            for attribute, grouping in zip(
                plan.protected, self._groupings(plan, progress), strict=True
            )
        )
        return tuple(filter(None, found))

    def checks(self, plan: Plan, progress: Progress) -> Checks:
        table, groupings = self.table(plan.preparation, progress), self._groupings(plan, progress)
        screening, found = self.screening(plan, progress), self.proxies(plan, progress)
        given = table, groupings, screening, found, self._outcome(plan, progress)
        return self._cache.get("checks", given, partial(run_checks, *given, progress), progress)

    def _groupings(self, plan: Plan, progress: Progress) -> tuple[Grouping, ...]:
        table, groupings = self.table(plan.preparation, progress), []
        filled_down = [self.source[name].name for name in plan.preparation.filled_down]
        for attribute in plan.protected:
            column = table[attribute.column]
            group = partial(group_by, column, attribute)
            groupings.append(
                self._cache.get(("groups", column.name), (column, attribute), group, progress)
            )
            if column.name in self.source.columns and column.name not in filled_down:
                refuse_labels_written_once(self.source[column.name])
        return tuple(groupings)

    def _recorded(self, plan: Plan, progress: Progress) -> list[System]:
        groupings, outcome = self._groupings(plan, progress), self._outcome(plan, progress)
        build, systems = Systems(plan, groupings, outcome, self._cache, progress), []
        if plan.decision:
            column = self.table(plan.preparation, progress)[plan.decision.column]
            read = partial(sides_by_label, column, plan.decision, role="decision")
            sides = self._cache.get("decision", (column, plan.decision), read, progress)
            systems.append(build.recorded(column.name, "decision", sides))
        if plan.score and (scores := self._scores(plan, progress)):
            systems.append(build.recorded(plan.score.column, "score", scores))
        return systems

    def _pinned(self, plan: Plan, progress: Progress) -> tuple[Grouping, ...]:
        groupings, outcome = self._groupings(plan, progress), self._outcome(plan, progress)
        first = next(iter(self._recorded(plan, progress)), None)

        def reference(grouping: Grouping) -> str | None:
            if first:
                return first.fairness.breakdowns[grouping.attribute].reference
            assert outcome is not None
            counts = count([grouping], decisions=outcome.of_row, outcomes=None).by(
                (grouping.attribute,)
            )
            highest = Criteria(plan.positive_is, plan.rules, has_outcomes=False).highest
            position = pick_reference(counts, {grouping.attribute: grouping.reference}, highest)
            return None if position is None else counts.groups[position]

        def pinned() -> tuple[Grouping, ...]:
            return tuple(replace(each, reference=reference(each)) for each in groupings)

        rule = plan.rules.highest_rate_is_reference and plan.positive_is
        key = groupings, first.sides if first else outcome, rule
        return self._cache.get("pinned", key, pinned, progress)

    def _scores(self, plan: Plan, progress: Progress) -> Sides | None:
        if plan.score is None:
            return None
        column = self.table(plan.preparation, progress)[plan.score.column]
        read = partial(sides_by_cutoff, column, plan.score, must_divide=plan.splits_the_amount)
        return self._cache.get(
            "score", (column, plan.score, plan.splits_the_amount), read, progress
        )

    def _outcome(self, plan: Plan, progress: Progress) -> Sides | None:
        if plan.outcome is None:
            return None
        column = self.table(plan.preparation, progress)[plan.outcome.column]
        read = partial(sides_by_label, column, plan.outcome, role="outcome")
        return self._cache.get("outcome", (column, plan.outcome), read, progress)

    def _design(self, plan: Plan, part: int | Division, progress: Progress) -> Design:
        table, inputs = self.table(plan.preparation, progress), self._inputs(plan, progress)
        outcome, scheme = self._outcome(plan, progress), plan.training.scheme(plan.seed)
        assert outcome is not None

        def described(name: str) -> Input:
            if name in plan.attributes:
                return as_input(table[name], protected=True)
            return as_input(
                table[name].with_empty_as_no() if scheme.imputation == "plain" else table[name]
            )

        sources = {name: described(name) for name in (*inputs, *plan.attributes)}
        protected = [sources[name] for name in plan.attributes]
        return make_design(
            [sources[name] for name in inputs],
            protected,
            outcome.of_row,
            scheme,
            divide(outcome.of_row, scheme, part, progress) if isinstance(part, int) else part,
            progress,
        )
