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
from fairgui.models.design import Design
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
    # Makes the design for a plan and a round.
    make_design: Callable[[Plan, int, Progress], Design]

    def train(
        self, plan: Plan, key: str, progress: Progress, on_result: Callable[[], None] = lambda: None
    ) -> None:
        """Train one model and run its analyses, skipping whatever is already done."""
        under, count = model_key(plan, key), plan.training.scheme(plan.seed).rounds

        def every_round() -> Rounds:
            return tuple(self._trained(plan, key, number, progress) for number in range(count))

        rounds = self.cache.get(("model", key), under, every_round, progress)
        for analysis in wanted_analyses(plan.training, model_kind(key)):
            on_result()
            self.cache.get(
                (analysis.field, key), under, partial(analysis.run, rounds, progress), progress
            )

    def finished(self, plan: Plan, key: str) -> tuple[Rounds | None, dict[str, Any]]:
        """The model, if it is trained for this plan, and those of its analyses that are done."""
        under, wanted = model_key(plan, key), wanted_analyses(plan.training, model_kind(key))
        results = {each.field: self.cache.peek((each.field, key), under) for each in wanted}
        done = {field: result for field, result in results.items() if result is not None}
        return self.cache.peek(("model", key), under), done

    def is_finished(self, plan: Plan, key: str) -> bool:
        rounds, done = self.finished(plan, key)
        return bool(rounds) and len(done) == len(wanted_analyses(plan.training, model_kind(key)))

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
