"""Everything that an audit has found so far. Views and exports read this and nothing else."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from fairgui.audit.amendments import Amendment, amendments
from fairgui.audit.cache import Cache
from fairgui.audit.frontier import Frontier
from fairgui.audit.plan import Plan
from fairgui.checks.suite import Checks
from fairgui.core.arrays import Ints
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.sides import Sides
from fairgui.data.table import Table
from fairgui.explain.dependence import Dependence
from fairgui.explain.flips import Flips
from fairgui.explain.shap_values import Shap
from fairgui.fairness.counts import FN, FP, TP
from fairgui.fairness.results import Fairness, findings_in
from fairgui.fairness.rules import State
from fairgui.mitigation.trial import Alternative
from fairgui.models.roc import Roc
from fairgui.models.training import Trained

Origin = Literal["decision", "score", "model", "alternative"]

MEASURES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "auc": "AUC",
}


@dataclass(frozen=True, eq=False)
class System:
    """Anything that gives each person a decision: a column of the file, or a model."""

    key: str
    name: str
    origin: Origin
    sides: Sides
    # People of each kind, over all groups.
    people: Ints
    assess: Callable[[], Fairness]
    roc: Roc | None
    model: Model | None = None
    # For an alternative: how it was made, and what its method has to say.
    alternative: Alternative | None = None
    remarks: tuple[str, ...] = ()

    @property
    def fairness(self) -> Fairness:
        return self.assess()

    @property
    def is_recorded(self) -> bool:
        return self.origin in ("decision", "score")

    @property
    def audited(self) -> int:
        return int(self.people.sum())

    @property
    def performance(self) -> dict[str, float]:
        """Each of MEASURES, NaN where it is undefined. Only for a system with outcomes."""
        overall = self.fairness.overall
        right, wrong = 2 * int(self.people[TP]), int(self.people[FP] + self.people[FN])
        has_f1 = right + wrong and not self.fairness.one_sided
        return {
            "accuracy": overall["accuracy"].value,
            "precision": overall["ppv"].value,
            "recall": overall["tpr"].value,
            "f1": right / (right + wrong) if has_f1 else math.nan,
            "auc": self.roc.auc if self.roc and not self.fairness.one_sided else math.nan,
        }


@dataclass(frozen=True, eq=False)
class Model:
    """A trained model and its analyses. One that has not been run is None."""

    rounds: Sequence[Trained]
    # By the inputs that were removed. `strongest` is empty for a model with ten inputs or fewer.
    ablation: dict[tuple[str, ...], System] | None = None
    strongest: dict[tuple[str, ...], System] | None = None
    shap: Shap | None = None
    interactions: Shap | None = None
    dependence: dict[str, Dependence] = field(default_factory=dict)
    flips: dict[str, Flips] | None = None

    @property
    def analyses_done(self) -> int:
        found = self.ablation, self.strongest, self.shap, self.interactions, self.flips
        return sum(each is not None for each in found) + len(self.dependence)

    @property
    def trained(self) -> Trained:
        """The model that is explained. With cross-fitting, it is the first round's."""
        return self.rounds[0]


@dataclass(frozen=True, eq=False)
class Results:
    plan: Plan
    table: Table
    groupings: tuple[Grouping, ...]
    # The same with default references filled in, since the largest group varies between samples.
    pinned: tuple[Grouping, ...]
    outcome: Sides | None
    systems: tuple[System, ...]
    # Gives everyone the commoner outcome. There is one once a model has been trained.
    baseline: System | None
    # Why each column is kept out of the models. Empty unless the plan trains some.
    left_out: dict[str, str]
    # Inputs that may give the outcome away.
    suspects: tuple[str, ...]
    # The checks take a moment, so they run when a view first asks for them.
    checks: Callable[[Progress], Checks]
    # For whatever else a view works out on request.
    cache: Cache
    frontier: Frontier
    # Why each chosen alternative that could not be built was not.
    refused: dict[Alternative, str]
    # The versions behind any models that came from a project.
    fitted_with: Mapping[str, str]
    history: tuple[Amendment, ...] = ()

    @property
    def gravest_attributes(self) -> tuple[str, ...]:
        """By the people that the first system's disparities touch, so it holds for every system."""
        # Any other is assessed on demand, which would stall the window.
        first = [
            s for s in self.systems[:1] if s.is_recorded or s.key in self.plan.training.models[:1]
        ]
        found = findings_in(first[0].fairness.attributes) if first else []
        touched = dict.fromkeys([*(gap.attribute for gap in found), *self.plan.attributes], 0.0)
        for gap in found:
            touched[gap.attribute] += gap.shortfall if gap.state == State.DISPARITY else 0
        return tuple(sorted(touched, key=lambda name: -touched[name]))

    @property
    def aimed_at(self) -> tuple[str, ...]:
        """What a search would narrow: until the plan settles it, the gravest attribute."""
        plan, wanted = self.plan, self.plan.mitigation
        is_settled = wanted.target or wanted.methods or wanted.chosen or not plan.mitigable
        return plan.target if is_settled else self.gravest_attributes[:1]

    @property
    def searched_from(self) -> tuple[str, ...]:
        """Until the plan settles it, the report's systems, so that there is one model to beat."""
        plan, wanted, main = self.plan, self.plan.mitigation, self.main_model
        if wanted.bases or wanted.methods or not main:
            return wanted.bases or plan.mitigable
        return tuple(k for k in plan.mitigable if k == main.key or k not in plan.training.models)

    @property
    def models(self) -> list[tuple[System, Model]]:
        """Those of the Models step."""
        return [(s, s.model) for s in self.systems if s.model and not s.alternative]

    @property
    def best_validated(self) -> list[System]:
        """The models, best first."""
        ranked = sorted(self.models, key=lambda pair: -pair[1].trained.cross_validated_auc)
        return [system for system, _ in ranked]

    @property
    def main_model(self) -> System | None:
        """The auditor's choice, or the one with a chosen alternative, or the best validated."""
        models = {system.key: system for system in self.best_validated}
        worked_on = (each.base for each in self.plan.mitigation.chosen)
        wanted = (self.plan.report.main_model, *worked_on, *models)
        return next((models[key] for key in wanted if key in models), None)

    @property
    def main_system(self) -> System:
        """Real decisions where there are any, and otherwise the main model."""
        first = self.systems[0]
        return first if first.is_recorded else self.main_model or first

    @property
    def alternatives(self) -> list[System]:
        return [system for system in self.systems if system.alternative]

    @property
    def has_every_alternative(self) -> bool:
        """Whether the search has finished, and each chosen alternative is built or refused."""
        settled = len(self.alternatives) + len(self.refused)
        return self.frontier.is_complete and settled == len(self.plan.mitigation.chosen)

    @property
    def has_scores(self) -> bool:
        return any(system.sides.scores is not None for system in self.systems)

    def following(self, seen: Results) -> Results:
        """With the record of changes carried on from the results that the user saw last."""
        changes = amendments((seen.plan, seen.table), (self.plan, self.table))
        was_seen = bool(seen.systems or seen.history)
        return replace(self, history=seen.history + changes * was_seen)

    def grouping(self, attribute: str) -> Grouping:
        return self.groupings[self.plan.attributes.index(attribute)]

    def system(self, key: str) -> System | None:
        return next((system for system in self.systems if system.key == key), None)
