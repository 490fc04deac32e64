"""Assessing recorded decisions and models alike, as systems."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from msgspec import structs

from fairgui.audit.cache import Cache
from fairgui.audit.plan import Plan
from fairgui.audit.results import Model, Origin, System
from fairgui.core.arrays import Floats
from fairgui.core.errors import in_words
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.sides import NEITHER, Sides
from fairgui.fairness.counts import count
from fairgui.fairness.engine import Criteria, assess
from fairgui.models.design import Design
from fairgui.models.roc import roc
from fairgui.models.training import CUTOFF, Trained, baseline_scores

BASELINE = "baseline"


@dataclass(frozen=True)
class Systems:
    plan: Plan
    groupings: tuple[Grouping, ...]
    outcome: Sides | None
    cache: Cache
    progress: Progress

    def recorded(self, column: str, origin: Origin, sides: Sides) -> System:
        taken = (*self.plan.training.models, BASELINE) if self.plan.training.models else ()
        key = f"{column} (column)" if column in taken else column
        return self._assessed(key, column, origin, sides, in_full=True)

    def model(self, trained: Trained, analyses: Mapping[str, Any]) -> System:
        kind, design = trained.kind, trained.design
        if "ablation" in analyses:
            ablation = {
                ablated.removed: self._scored(
                    f"{kind.key} without {in_words(ablated.removed)}",
                    f"Without {in_words(ablated.removed)}",
                    design,
                    ablated.test_scores,
                    source=ablated,
                )
                for ablated in analyses["ablation"]
            }
            analyses = {**analyses, "ablation": ablation}
        system = self._scored(
            kind.key, kind.name, design, trained.test_scores, source=trained, in_full=True
        )
        return replace(system, model=Model(trained, **analyses))

    def baseline(self, design: Design) -> System:
        scores = baseline_scores(design)
        return self._scored(BASELINE, "Majority baseline", design, scores, source=design)

    def _scored(
        self,
        key: str,
        name: str,
        design: Design,
        test_scores: Floats,
        *,
        source: Hashable,
        in_full: bool = False,
    ) -> System:
        """A model decides about the test rows only."""

        def sides() -> Sides:
            assert self.outcome is not None
            decisions = np.full_like(self.outcome.of_row, NEITHER)
            decisions[design.test_rows] = test_scores >= CUTOFF
            scores = np.full(len(decisions), np.nan)
            scores[design.test_rows] = test_scores
            reasons = {"Used for training": len(design.train_rows), **self.outcome.neither}
            return Sides(decisions, reasons, scores=scores)

        decided = self.cache.get(("sides", key), source, sides, self.progress)
        return self._assessed(key, name, "model", decided, in_full=in_full)

    def _assessed(
        self, key: str, name: str, origin: Origin, sides: Sides, *, in_full: bool
    ) -> System:
        """A system that is only compared with another needs no intersections and no draws."""
        plan, progress = self.plan, self.progress
        rules = plan.rules if in_full else structs.replace(plan.rules, draws=0, all_pairs=False)
        criteria = Criteria(plan.positive_is, rules, self.outcome is not None, plan.seed)
        intersections = plan.intersections if in_full else ()
        outcomes = self.outcome.of_row if self.outcome else None

        def system() -> System:
            counts = count(self.groupings, decisions=sides.of_row, outcomes=outcomes)
            references = {grouping.attribute: grouping.reference for grouping in self.groupings}
            fairness = assess(
                counts, criteria, progress, references=references, intersections=intersections
            )
            curve = self.cache.get(
                ("roc", key),
                (sides, self.outcome),
                lambda: (
                    None
                    if sides.scores is None or outcomes is None
                    else roc(sides.scores, outcomes)
                ),
                progress,
            )
            return System(key, name, origin, sides, counts.people.sum(axis=0), fairness, curve)

        depends_on = sides, self.outcome, self.groupings, criteria, intersections
        return self.cache.get(("system", key), depends_on, system, progress)
