"""Searching for alternatives, and building those that are chosen, each only once."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from msgspec import structs

from fairgui.audit.analyses import Rounds
from fairgui.audit.attempts import Tried, as_model, attempt, for_a_system, tried_on
from fairgui.audit.cache import Cache
from fairgui.audit.comparing import fairness_on
from fairgui.audit.frontier import Frontier, Point, name_of
from fairgui.audit.plan import Plan
from fairgui.audit.trainer import Trainer, model_key
from fairgui.audit.trials import Start, cutoffs_to_try
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.sides import Sides
from fairgui.fairness.counts import JOINER
from fairgui.fairness.score_parity import strong_parity
from fairgui.mitigation.catalogue import (
    LEAVE_OUT,
    METHODS,
    UNCHANGED,
    method_of,
    needs_a_model,
    sweep,
)
from fairgui.mitigation.trial import Alternative, Groups, Trial, Verdicts
from fairgui.models.predictors import Predictor
from fairgui.models.roc import roc

Stage = Literal["searched", "chosen"]

_MODEL_CUTOFFS = (0.3, 0.4, 0.5, 0.6, 0.7)


def search_key(plan: Plan, base: str) -> Hashable:
    """The choices that alternatives to one system depend on. References are not among them."""
    groups = tuple(structs.replace(attribute, reference=None) for attribute in plan.protected)
    system = (
        (model_key(plan, base), plan.training.cutoff)
        if base in plan.training.models
        else (plan.preparation, plan.outcome, plan.score, plan.training.scheme(plan.seed))
    )
    return system, groups, plan.target, plan.positive_is


@dataclass(frozen=True)
class Lab:
    """For one plan. An alternative that cannot be made is kept as the sentence that says why."""

    plan: Plan
    groupings: tuple[Grouping, ...]
    outcome: Sides
    recorded_scores: Sides | None
    models: Trainer
    # The inputs that the search's models go without.
    hidden: tuple[str, ...]
    cache: Cache

    def search(self, progress: Progress, on_result: Callable[[], None] = lambda: None) -> None:
        planned = self._planned(progress)
        trials: dict[str, list[Trial] | str] = {}

        def keep(alternative: Alternative, tried: Tried | str) -> None:
            self.adopt("searched", alternative, tried)
            on_result()

        def untried() -> list[Alternative]:
            return [a for a in planned if not self.cache.peek(*self._place("searched", a))]

        # What needs no fitting comes first, so that there is soon something to see.
        for base in dict.fromkeys(alternative.base for alternative in untried()):
            trials[base] = self._trials(base, Start.search_trials, progress)
            for each in untried():
                if each.base == base and not needs_a_model(each):
                    keep(
                        each,
                        progress.run("Moving cut-offs", partial(attempt, trials, each, progress)),
                    )
        quick = [each for each in untried() if not method_of(each.method).is_lottery]
        progress.sweep("Step 1 of 2", partial(attempt, trials), quick, keep)
        # Judges take most of the time. With the models taking turns, what is left can be judged.
        judges = sorted(untried(), key=lambda each: (each.method, each.balanced))
        progress.sweep("Step 2 of 2, the slower methods", partial(attempt, trials), judges, keep)

    def build(self, progress: Progress, on_result: Callable[[], None] = lambda: None) -> None:
        """Fit each chosen alternative on all the training rows, and run its analyses."""
        for alternative in self.plan.mitigation.chosen:
            trials = self._trials(alternative.base, Start.final_trials, progress)
            keep = partial(for_a_system, alternative, name_of(self.plan, alternative))
            make = partial(tried_on, alternative, trials, keep)
            fit = partial(progress.run, "Fitting the alternative", make)
            tried = self.cache.get(*self._place("chosen", alternative), fit, progress)
            if isinstance(tried, Tried) and tried.rounds:
                self.models.analyse(self.plan, tried.rounds, progress, on_result)
            on_result()

    def chosen(self) -> dict[Alternative, Tried | str]:
        """Those that have been built."""
        found = {a: self.cache.peek(*self._place("chosen", a)) for a in self.plan.mitigation.chosen}
        return {alternative: tried for alternative, tried in found.items() if tried}

    def searched(self, progress: Progress) -> dict[Alternative, Tried | str]:
        """Those that have been tried."""
        # Looking last at the unchanged systems means that no point comes without its start.
        planned = self._planned(progress)
        found = {a: self.cache.peek(*self._place("searched", a)) for a in reversed(planned)}
        return {alternative: found[alternative] for alternative in planned if found[alternative]}

    def adopt(self, stage: Stage, alternative: Alternative, tried: Tried | str) -> None:
        """Take what was found earlier for this plan and these rows."""
        self.cache.put(*self._place(stage, alternative), tried)

    def as_models(
        self, alternative: Alternative, predictors: Sequence[Predictor], tried: Tried
    ) -> Rounds:
        """A chosen alternative's rounds, from the models that were fitted for it earlier."""
        trials = self._trials(alternative.base, Start.final_trials, Progress())
        assert not isinstance(trials, str)
        trials = [trial.without(alternative.without) for trial in trials]
        scores = np.split(tried.scores, np.cumsum([len(t.judged.rows) for t in trials])[:-1])
        name = name_of(self.plan, alternative)
        return tuple(
            as_model(alternative, name, trial, Verdicts(own, own >= trial.cutoff, predictor))
            for trial, own, predictor in zip(trials, scores, predictors, strict=True)
        )

    def frontier(self, progress: Progress) -> Frontier:
        """As far as the search has got."""
        found = self.searched(progress)
        points = [
            self.cache.get(
                ("point", a), (tried, self.groupings), partial(self._point, a, tried), progress
            )
            for a, tried in found.items()
            if isinstance(tried, Tried)
        ]
        refusals = [(a, why) for a, why in found.items() if isinstance(why, str)]
        return Frontier(tuple(points), tuple(refusals), len(self._planned(progress)))

    def _place(self, stage: Stage, alternative: Alternative) -> tuple[Hashable, Hashable]:
        return (stage, alternative), search_key(self.plan, alternative.base)

    def _planned(self, progress: Progress) -> list[Alternative]:
        plan, wanted = self.plan, self.plan.mitigation
        bases = wanted.bases or plan.mitigable
        models = [base for base in bases if base in plan.training.models]
        planned = [Alternative(base, UNCHANGED) for base in bases if wanted.methods]
        planned += [
            Alternative(base, LEAVE_OUT, without=self.hidden) for base in models if self.hidden
        ]
        keys = set(wanted.methods)
        # A balanced fair judge is compared with the balanced typical one.
        keys |= {"balance" for key in keys if method_of(key).is_lottery}
        for method in (method for method in METHODS if method.key in keys):
            starts = bases if method.needs == "scores" else models
            if method.own_model:
                starts = [method.own_model] if method.own_model in models else models[:1]
            for base in starts:
                hidden = self.hidden if base in models else ()
                planned += sweep(method, base, self._other_cutoffs(base, progress), hidden)
        return list(filter(plan.offers, planned))

    def _other_cutoffs(self, base: str, progress: Progress) -> list[float]:
        plan = self.plan
        if base in plan.training.models:
            return [cutoff for cutoff in _MODEL_CUTOFFS if cutoff != plan.training.cutoff]

        def deciles() -> list[float]:
            trials = self._trials(base, Start.final_trials, progress)
            return [] if isinstance(trials, str) else cutoffs_to_try(trials[0])

        return self.cache.get("deciles", search_key(plan, base), deciles, progress)

    def _trials(
        self, base: str, divide: Callable[[Start, Progress], list[Trial]], progress: Progress
    ) -> list[Trial] | str:
        is_model = base in self.plan.training.models
        try:
            source = (
                self.models.rounds(self.plan, base, progress) if is_model else self.recorded_scores
            )
            assert source is not None
            return divide(Start(self.plan, self.groupings, self.outcome, source), progress)
        except UserError as error:
            return str(error)

    def _point(self, alternative: Alternative, tried: Tried) -> Point:
        plan, rows, decisions = self.plan, tried.rows, tried.decisions.astype(np.int8)
        fairness = fairness_on(
            plan, self.groupings, self.outcome, rows, decisions, with_target=True
        )
        sdp = {}
        for names in dict.fromkeys((*zip(plan.attributes), plan.target)):
            groups = Groups.named(self.groupings, names).of(rows)
            parity = strong_parity(tried.scores, groups).values()
            sdp[JOINER.join(names)] = min(parity, default=math.nan)
        curve = roc(tried.scores, self.outcome.of_row[rows])
        return Point(alternative, rows, decisions, fairness, curve.auc if curve else math.nan, sdp)
