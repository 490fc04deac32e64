"""Running plans on one table. The window and the command line both go through this."""

from collections.abc import Callable, Hashable
from functools import partial

from fairgui.audit.analyses import wanted_analyses
from fairgui.audit.cache import Cache
from fairgui.audit.plan import Plan
from fairgui.audit.results import Results
from fairgui.audit.systems import Systems
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping, group_by
from fairgui.data.sides import Sides, sides_by_cutoff, sides_by_label
from fairgui.data.table import Table
from fairgui.models.catalogue import model_kind
from fairgui.models.design import Design, make_design
from fairgui.models.inputs import as_input
from fairgui.models.training import Trained, resampled_folds, train


class Audit:
    """Each result is kept under the choices that it depends on, and found only under those.

    So a new reference group retrains nothing, and an outdated result is never returned. Every
    method takes a plan that `settled` has passed, and may be called from any thread.
    """

    def __init__(self, table: Table) -> None:
        self.table = table
        self._cache = Cache()

    def results(self, plan: Plan, progress: Progress) -> Results:
        """The recorded systems, and the models and analyses that have finished for this plan."""
        groupings, outcome = self._groupings(plan, progress), self._outcome(plan, progress)
        build = Systems(plan, groupings, outcome, self._cache, progress)
        systems = []
        if plan.decision:
            column = self.table[plan.decision.column]
            read = partial(sides_by_label, column, plan.decision, role="decision")
            sides = self._cache.get("decision", plan.decision, read, progress)
            systems.append(build.recorded(column.name, "decision", sides))
        if plan.score:
            column = self.table[plan.score.column]
            read = partial(sides_by_cutoff, column, plan.score)
            sides = self._cache.get("score", plan.score, read, progress)
            systems.append(build.recorded(column.name, "score", sides))
        baseline, under = None, self.training_key(plan)
        for key in plan.training.models:
            if trained := self._cache.peek(("model", key), under):
                finished = {
                    analysis.key: result
                    for analysis in wanted_analyses(plan.training, trained.kind)
                    if (result := self._cache.peek((analysis.key, key), under)) is not None
                }
                systems.append(build.model(trained, finished))
                baseline = baseline or build.baseline(trained.design)
        return Results(plan, self.table, groupings, outcome, tuple(systems), baseline)

    def train(
        self, plan: Plan, key: str, progress: Progress, on_result: Callable[[], None] = lambda: None
    ) -> None:
        """Train one model and run its analyses, skipping whatever is already done."""
        kind, under = model_kind(key), self.training_key(plan)
        resampling = plan.training.resampling

        def fit() -> Trained:
            progress.report("Preparing inputs")
            design = self._cache.get(
                "design", under, lambda: self._design(plan, progress), progress
            )
            resample = partial(resampled_folds, design, resampling, progress)
            splits = self._cache.get("splits", under, resample, progress)
            return train(kind, design, resampling, splits, progress)

        trained = self._cache.get(("model", key), under, fit, progress)
        for analysis in wanted_analyses(plan.training, kind):
            on_result()
            run = partial(analysis.run, trained, progress)
            self._cache.get((analysis.key, key), under, run, progress)

    def is_finished(self, plan: Plan, key: str) -> bool:
        steps = ["model", *(a.key for a in wanted_analyses(plan.training, model_kind(key)))]
        under = self.training_key(plan)
        return all(self._cache.peek((step, key), under) is not None for step in steps)

    def training_key(self, plan: Plan) -> Hashable:
        """The choices that a trained model depends on."""
        training = plan.training
        inputs = plan.inputs(self.table.names), training.categories, plan.attributes
        return plan.outcome, inputs, training.test_size, training.resampling, plan.seed

    def _groupings(self, plan: Plan, progress: Progress) -> tuple[Grouping, ...]:
        return tuple(
            self._cache.get(
                ("groups", attribute.column),
                attribute,
                partial(group_by, self.table[attribute.column], attribute),
                progress,
            )
            for attribute in plan.protected
        )

    def _outcome(self, plan: Plan, progress: Progress) -> Sides | None:
        if plan.outcome is None:
            return None
        column = self.table[plan.outcome.column]
        read = partial(sides_by_label, column, plan.outcome, role="outcome")
        return self._cache.get("outcome", plan.outcome, read, progress)

    def _design(self, plan: Plan, progress: Progress) -> Design:
        outcome, inputs = self._outcome(plan, progress), plan.inputs(self.table.names)
        assert outcome is not None
        described = {
            name: as_input(
                self.table[name],
                protected=name in plan.attributes,
                as_category=name in plan.training.categories,
            )
            for name in (*inputs, *plan.attributes)
        }
        return make_design(
            [described[name] for name in inputs],
            [described[name] for name in plan.attributes],
            outcome.of_row,
            progress,
            test_size=plan.training.test_size,
            seed=plan.seed,
        )
