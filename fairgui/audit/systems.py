"""Assessing recorded decisions and models alike, as systems."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from fairgui.audit.analyses import Rounds
from fairgui.audit.attempts import Tried
from fairgui.audit.cache import Cache
from fairgui.audit.frontier import key_of, name_of
from fairgui.audit.plan import BASELINE, Plan
from fairgui.audit.results import Model, Origin, System
from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import in_words
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.sides import NEITHER, Sides
from fairgui.fairness.counts import count
from fairgui.fairness.engine import Criteria, assess
from fairgui.fairness.results import Fairness
from fairgui.mitigation.thresholds import COMMON
from fairgui.mitigation.trial import Alternative
from fairgui.models.refits import Refit
from fairgui.models.roc import roc
from fairgui.models.training import baseline_scores

FOR_TRAINING = "Used for training"

# The analyses that yield systems of their own, and how to name one from the inputs that it lacks.
_REFITS: dict[str, Callable[[tuple[str, ...]], str]] = {
    "ablation": lambda removed: f"Without {in_words(removed)}",
    "strongest": lambda _: "On its ten strongest inputs",
}


@dataclass(frozen=True)
class Systems:
    plan: Plan
    groupings: tuple[Grouping, ...]
    outcome: Sides | None
    cache: Cache
    progress: Progress

    def recorded(self, column: str, origin: Origin, sides: Sides) -> System:
        return self._assessed(self.plan.key_of_column(column), column, origin, sides, in_full=True)

    def model(self, rounds: Rounds, analyses: Mapping[str, Any]) -> System:
        kind = rounds[0].kind

        def refitted(refit: Refit, name: str) -> System:
            key = f"{kind.key} without {in_words(refit.removed)}"
            return self._scored(key, name, rounds, refit.scores, source=refit)

        systems = {
            field: {
                refit.removed: refitted(refit, name(refit.removed)) for refit in analyses[field]
            }
            for field, name in _REFITS.items()
            if field in analyses
        }
        scores = np.concatenate([trained.test_scores for trained in rounds])
        system = self._scored(kind.key, kind.name, rounds, scores, source=rounds[0], in_full=True)
        return replace(system, model=Model(rounds, **{**analyses, **systems}))

    def alternative(
        self, choice: Alternative, base: System, tried: Tried, analyses: Mapping[str, Any]
    ) -> System:
        if tried.rounds:
            system = self.model(tried.rounds, analyses)
        else:
            key = key_of(choice)
            recorded = base.sides if base.is_recorded else None

            def make() -> Sides:
                made = self._sides(tried.rows, tried.scores, tried.decisions, recorded)
                scale = base.sides.scale
                cutoff = scale.sign * choice.strength if choice.aim == COMMON else None
                return replace(made, scale=scale, cutoff=cutoff)

            sides = self.cache.get(("sides", key), tried, make, self.progress)
            name = name_of(self.plan, choice)
            system = self._assessed(key, name, "alternative", sides, in_full=True)
        return replace(system, origin="alternative", alternative=choice, remarks=tried.remarks)

    def baseline(self, rounds: Rounds) -> System:
        scores = np.concatenate([baseline_scores(trained.design) for trained in rounds])
        return self._scored(BASELINE, "Majority baseline", rounds, scores, source=rounds[0].design)

    def _scored(
        self,
        key: str,
        name: str,
        rounds: Rounds,
        test_scores: Floats,
        *,
        source: Hashable,
        in_full: bool = False,
    ) -> System:
        """A model decides only about rows that it was not trained on."""
        cutoff = self.plan.training.cutoff

        def sides() -> Sides:
            rows = np.concatenate([trained.design.test_rows for trained in rounds])
            return replace(self._sides(rows, test_scores, test_scores >= cutoff), cutoff=cutoff)

        decided = self.cache.get(("sides", key), (source, cutoff), sides, self.progress)
        return self._assessed(key, name, "model", decided, in_full=in_full)

    def _sides(
        self, rows: Ints, test_scores: Floats, test_decisions: Bools, recorded: Sides | None = None
    ) -> Sides:
        assert self.outcome is not None
        decisions = np.full_like(self.outcome.of_row, NEITHER)
        scores = np.full(len(decisions), np.nan)
        decisions[rows], scores[rows] = test_decisions, test_scores
        is_usable, neither = self.outcome.of_row != NEITHER, self.outcome.neither
        if recorded:
            is_scored = recorded.of_row != NEITHER
            neither = recorded.neither | {"No usable outcome": int((is_scored & ~is_usable).sum())}
            is_usable &= is_scored
        reasons = {FOR_TRAINING: int(is_usable.sum()) - len(rows)} | neither
        return Sides(decisions, {why: n for why, n in reasons.items() if n}, scores=scores)

    def _assessed(
        self, key: str, name: str, origin: Origin, sides: Sides, *, in_full: bool
    ) -> System:
        """A system that is only compared with another needs no intersections and no draws."""
        plan, progress = self.plan, self.progress
        rules = plan.rules if in_full else plan.rules.for_comparing_systems()
        criteria = Criteria(plan.positive_is, rules, self.outcome is not None, plan.seed)
        intersections = plan.intersections if in_full else ()
        outcomes = self.outcome.of_row if self.outcome else None
        # A recorded system or the first model shows at once whether the plan can be assessed. The
        # others wait for a view to ask, so that a change of plan is shown sooner.
        is_urgent = origin in ("decision", "score") or key in plan.training.models[:1]

        def system() -> System:
            counts = count(self.groupings, decisions=sides.of_row, outcomes=outcomes)
            references = {grouping.attribute: grouping.reference for grouping in self.groupings}

            @cache
            def fairness() -> Fairness:
                asker = progress if is_urgent else Progress()
                return assess(
                    counts,
                    criteria,
                    asker,
                    references=references,
                    intersections=intersections,
                    kept=lambda part, inputs, make: self.cache.get(
                        (key, "gaps", part), inputs, make, asker
                    ),
                )

            if is_urgent:
                fairness()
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
