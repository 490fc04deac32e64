"""What a view is built from."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

from fairgui.audit.plan import Plan
from fairgui.audit.probing import Probing
from fairgui.audit.results import Model, Results, System
from fairgui.checks.suite import Checks
from fairgui.core.jobs import Progress
from fairgui.data.table import Table
from fairgui.fairness.metrics import Metric, metrics
from fairgui.fairness.rules import Rules
from fairgui.views.phrases import Phrases, phrases_for


class CannotApply(Exception):
    """Raised by a view, with why it cannot be shown and what would unlock it."""


@dataclass(frozen=True, eq=False)
class Dataset:
    """The results as a whole."""

    results: Results
    progress: Progress

    @property
    def plan(self) -> Plan:
        return self.results.plan

    @property
    def table(self) -> Table:
        return self.results.table

    @property
    def checks(self) -> Checks:
        return self.results.checks(self.progress)

    def kept[Result](self, what: str, depends_on: Hashable, make: Callable[[], Result]) -> Result:
        """Something that is worked out when a view first asks for it, and then remembered."""
        return self.results.cache.get(("on request", what), depends_on, make, self.progress)


@dataclass(frozen=True, eq=False)
class Subject(Dataset):
    """One system within the results."""

    system: System

    @property
    def rules(self) -> Rules:
        return self.plan.rules

    @property
    def metrics(self) -> dict[str, Metric]:
        return metrics(self.plan.positive_is)

    @cached_property
    def phrases(self) -> Phrases:
        return phrases_for(self.plan, self.system.origin, self.system.sides, self.results.outcome)

    @cached_property
    def probing(self) -> Probing:
        return Probing(self.results, self.system, self.progress)

    @property
    def model(self) -> Model:
        if self.system.model is None and self.system.alternative:
            raise CannotApply(
                "This alternative changes how scores become decisions, or draws lots among several "
                "models, so it has no one model to look inside. Choose a model at the top."
            )
        if self.system.model is None:
            raise CannotApply(
                f"“{self.system.name}” is a column of recorded {self.system.origin}s, and FairGUI "
                "cannot see inside whatever made them. This view needs a model: train one in the "
                "Models step, then choose it at the top."
            )
        return self.system.model


def finished[Result](result: Result | None, analysis: str) -> Result:
    if result is None:
        raise CannotApply(
            f"Nothing to show yet. This view needs “{analysis}”, which is still running, was "
            "cancelled, or is not ticked under Advanced in the Models step."
        )
    return result
