"""Training a plan's models and running their analyses, each only once."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

from fairgui.audit.analyses import Rounds, wanted_analyses
from fairgui.audit.cache import Cache
from fairgui.audit.plan import Plan
from fairgui.core.jobs import Progress
from fairgui.models.catalogue import model_kind
from fairgui.models.design import Design, Division
from fairgui.models.training import Trained, ensemble, resampled_folds, train


def design_key(plan: Plan) -> Hashable:
    """The choices that the matrices depend on."""
    training = plan.training
    inputs = frozenset(training.exclude), frozenset(training.include), training.protected_are_inputs
    roles = plan.outcome, plan.audited_columns, plan.attributes
    return plan.preparation, roles, inputs, training.scheme(plan.seed)


def model_key(plan: Plan, key: str) -> Hashable:
    """The choices that one model depends on. The cut-off is not among them."""
    kind = model_kind(key)
    members = tuple(model_key(plan, member) for member in kind.members)
    return design_key(plan), plan.training.recipe(kind), members


@dataclass(frozen=True)
class Trainer:
    cache: Cache
    # Makes the design for a plan, and a round's number or its rows.
    make_design: Callable[[Plan, int | Division, Progress], Design]

    def train(
        self, plan: Plan, key: str, progress: Progress, on_result: Callable[[], None] = lambda: None
    ) -> None:
        """Train one model and run its analyses, skipping whatever is already done."""
        self.analyse(plan, self.rounds(plan, key, progress), progress, on_result)

    def rounds(self, plan: Plan, key: str, progress: Progress) -> Rounds:
        def every_round() -> Rounds:
            count = plan.training.scheme(plan.seed).rounds
            return tuple(self._trained(plan, key, number, progress) for number in range(count))

        return self.cache.get(("model", key), model_key(plan, key), every_round, progress)

    def analyse(
        self, plan: Plan, rounds: Rounds, progress: Progress, on_result: Callable[[], None]
    ) -> None:
        for analysis in wanted_analyses(plan.training, rounds[0].kind):
            on_result()
            run = partial(analysis.run, rounds, progress)
            self.cache.get((analysis.field, rounds[0].kind.key), rounds[0], run, progress)

    def analysed(self, plan: Plan, rounds: Rounds) -> dict[str, Any]:
        """The analyses that are done."""
        kind = rounds[0].kind
        fields = [analysis.field for analysis in wanted_analyses(plan.training, kind)]
        results = {field: self.cache.peek((field, kind.key), rounds[0]) for field in fields}
        return {field: result for field, result in results.items() if result is not None}

    def finished(self, plan: Plan, key: str) -> tuple[Rounds | None, dict[str, Any]]:
        """The model, if it is trained for this plan, and those of its analyses that are done."""
        rounds = self.cache.peek(("model", key), model_key(plan, key))
        return rounds, self.analysed(plan, rounds) if rounds else {}

    def is_finished(self, plan: Plan, key: str) -> bool:
        rounds, _ = self.finished(plan, key)
        return rounds is not None and self.is_analysed(plan, rounds)

    def is_analysed(self, plan: Plan, rounds: Rounds) -> bool:
        return len(self.analysed(plan, rounds)) == len(
            wanted_analyses(plan.training, rounds[0].kind)
        )

    def adopt_design(self, plan: Plan, number: int, rows: Division, progress: Progress) -> Design:
        make = partial(self.make_design, plan, rows, progress)
        return self.cache.get(("design", number), design_key(plan), make, progress)

    def adopt(self, plan: Plan, rounds: Rounds) -> None:
        """Take a model that was trained earlier for this plan and these rows."""
        key = rounds[0].kind.key
        for number, trained in enumerate(rounds):
            self.cache.put(("round", key, number), model_key(plan, key), trained)
        self.cache.put(("model", key), model_key(plan, key), rounds)

    def adopt_analysis(self, rounds: Rounds, field: str, result: object) -> None:
        self.cache.put((field, rounds[0].kind.key), rounds[0], result)

    def _trained(self, plan: Plan, key: str, number: int, progress: Progress) -> Trained:
        kind = model_kind(key)
        recipe = plan.training.recipe(kind)

        def fit() -> Trained:
            if kind.members:
                return ensemble(
                    kind, recipe, [self._trained(plan, m, number, progress) for m in kind.members]
                )
            progress.report("Preparing inputs")
            make = partial(self.make_design, plan, number, progress)
            design = self.cache.get(("design", number), design_key(plan), make, progress)
            resample = partial(resampled_folds, design, recipe.resampling, progress)
            splits = self.cache.get(
                ("splits", number, recipe.resampling), design, resample, progress
            )
            return train(kind, design, recipe, splits, progress)

        return self.cache.get(("round", key, number), model_key(plan, key), fit, progress)
