"""Everything that took time to work out: models, their analyses, and alternatives.

It is put back into an audit of the same data, which then has no need to train. The fields here, and
those of the analyses' results, are part of the project format.
"""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from msgspec import Struct

from fairgui.audit.analyses import ANALYSES, Rounds
from fairgui.audit.attempts import Tried
from fairgui.audit.lab import Stage
from fairgui.audit.plan import Plan
from fairgui.audit.runner import Audit
from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.explain.dependence import Dependence
from fairgui.explain.flips import Flips
from fairgui.explain.shap_values import Shap, shap_values
from fairgui.mitigation.trial import Alternative
from fairgui.models.catalogue import model_kind
from fairgui.models.design import Design, Division
from fairgui.models.oversampling import Method
from fairgui.models.predictors import Linear
from fairgui.models.refits import Refit
from fairgui.models.training import Trained, resampled
from fairgui.project.predictors import Shelf, StoredPredictor


class _Design(Struct):
    rows: Division
    # Each feature's input, role and label, to tell whether they are still the same.
    features: list[tuple[str, str, str]]


class _Analyses(Struct):
    dependence: dict[str, Dependence] | None = None
    flips: dict[str, Flips] | None = None
    shap: Shap | None = None
    ablation: list[Refit] | None = None
    strongest: list[Refit] | None = None
    interactions: Shap | None = None
    # A regression's SHAP values would give its inputs back, so they are worked out on opening.
    had_linear_shap: bool = False


class _Fit(Struct):
    # Places on the shelf: the model, and the same on fewer features.
    predictor: int
    refits: list[tuple[tuple[int, ...], int]]


class _Round(Struct):
    fit: _Fit
    settings: dict[str, int | float]
    test_scores: Floats
    held_out: list[Floats]


class _Model(Struct):
    rounds: list[_Round]
    analyses: _Analyses


class _Tried(Struct):
    rows: Ints
    scores: Floats
    decisions: Bools
    remarks: tuple[str, ...]
    fits: list[_Fit]
    analyses: _Analyses


class Fitted(Struct):
    designs: list[_Design]
    predictors: list[StoredPredictor]
    # Members come before their ensembles.
    models: dict[str, _Model]
    # Text says why one could not be made.
    alternatives: list[tuple[Stage, Alternative, _Tried | str]]


def _features(design: Design) -> list[tuple[str, str, str]]:
    return [(feature.input.name, feature.role, feature.label) for feature in design.features]


def captured(audit: Audit, plan: Plan, progress: Progress) -> Fitted:
    """Whatever has finished."""
    shelf, models, designs = Shelf(), {}, []

    def fit(trained: Trained) -> _Fit:
        refits = [(keep, shelf.put(model)) for keep, model in trained.refits.copy().items()]
        return _Fit(shelf.put(trained.predictor), refits)

    def analyses(rounds: Rounds) -> _Analyses:
        found = audit.models.analysed(plan, rounds) if rounds else {}
        if "shap" in found and isinstance(rounds[0].predictor, Linear):
            found |= {"shap": None, "had_linear_shap": True}
        return _Analyses(**found)

    for key in plan.training.models:
        if rounds := audit.models.finished(plan, key)[0]:
            designs = [_Design(each.design.division, _features(each.design)) for each in rounds]
            for own in (*zip(*(each.members for each in rounds), strict=True), rounds):
                progress.check()
                stored = [
                    _Round(fit(t), dict(t.settings), t.test_scores, list(t.held_out)) for t in own
                ]
                models[own[0].kind.key] = _Model(stored, analyses(own))
    alternatives: list[tuple[Stage, Alternative, _Tried | str]] = []
    if plan.mitigable:
        lab = audit.lab(plan, progress)
        stages: dict[Stage, Any] = {"searched": lab.searched(progress), "chosen": lab.chosen()}
        for stage, found in stages.items():
            for choice, tried in found.items():
                if isinstance(tried, Tried):
                    models_of_it = list(map(fit, tried.rounds)), analyses(tried.rounds)
                    tried = _Tried(
                        tried.rows, tried.scores, tried.decisions, tried.remarks, *models_of_it
                    )
                if choice.base in models or choice.base not in plan.training.models:
                    alternatives.append((stage, choice, tried))
    return Fitted(designs, shelf.stored, models, alternatives)


@dataclass
class _Restorer:
    audit: Audit
    plan: Plan
    shelf: Shelf
    designs: list[Design]
    progress: Progress
    models: dict[str, Rounds] = field(default_factory=dict)

    def model(self, key: str, stored: _Model) -> None:
        kind, rounds = model_kind(key), []
        recipe = self.plan.training.recipe(kind)
        for number, (design, own) in enumerate(zip(self.designs, stored.rounds, strict=True)):
            predictor, refits = self._fit(own.fit, design, recipe.resampling)
            members = [self.models[member][number] for member in kind.members]
            scores = own.test_scores, own.held_out
            rounds.append(
                Trained(kind, design, recipe, own.settings, predictor, *scores, members, refits)
            )
        self.models[key] = tuple(rounds)
        self.audit.models.adopt(self.plan, self.models[key])
        self._analyses(self.models[key], stored.analyses)

    def alternative(self, stage: Stage, choice: Alternative, stored: _Tried | str) -> None:
        lab = self.audit.lab(self.plan, self.progress)
        if isinstance(stored, str):
            lab.adopt(stage, choice, stored)
            return
        tried = Tried(stored.rows, stored.scores, stored.decisions, stored.remarks)
        if stored.fits:
            designs = [design.without(choice.without) for design in self.designs]
            fits = [self._fit(*pair, "none") for pair in zip(stored.fits, designs, strict=True)]
            rounds = lab.as_models(choice, [predictor for predictor, _ in fits], tried)
            for trained, (_, refits) in zip(rounds, fits, strict=True):
                trained.refits.update(refits)
            tried = replace(tried, rounds=rounds)
            self._analyses(rounds, stored.analyses)
        lab.adopt(stage, choice, tried)

    def _fit(self, fit: _Fit, design: Design, method: Method) -> tuple[Any, dict[Any, Any]]:
        def matrix(keep: tuple[int, ...] | None) -> Floats:
            narrowed = design if keep is None else design.keeping(keep)
            return resampled(narrowed.final, narrowed, method).x_train

        refits = {keep: self.shelf.take(place, partial(matrix, keep)) for keep, place in fit.refits}
        return self.shelf.take(fit.predictor, partial(matrix, None)), refits

    def _analyses(self, rounds: Rounds, stored: _Analyses) -> None:
        if stored.had_linear_shap:
            stored.shap = shap_values(rounds[0], self.progress)
        for analysis in ANALYSES:
            if (result := getattr(stored, analysis.field)) is not None:
                self.audit.models.adopt_analysis(rounds, analysis.field, result)


def restore(fitted: Fitted, audit: Audit, plan: Plan, progress: Progress) -> None:
    designs = [
        audit.models.adopt_design(plan, number, stored.rows, progress)
        for number, stored in enumerate(fitted.designs)
    ]
    if list(map(_features, designs)) != [stored.features for stored in fitted.designs]:
        raise UserError(
            "This version of FairGUI prepares the models' inputs differently from the one that "
            "saved the project.",
            "Its saved results can still be read. Repeat the audit to work on it further.",
        )
    restorer = _Restorer(audit, plan, Shelf(fitted.predictors), designs, progress)
    for key, model in fitted.models.items():
        restorer.model(key, model)
    for alternative in fitted.alternatives:
        restorer.alternative(*alternative)
