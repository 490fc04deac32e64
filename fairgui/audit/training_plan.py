"""The part of a plan that says which models to train, and how."""

from math import prod
from typing import Annotated, Literal

from msgspec import Meta

from fairgui.core.errors import UserError, quoted
from fairgui.data.options import Choice
from fairgui.models.catalogue import ModelKind, model_kind
from fairgui.models.design import Imputation, Scheme
from fairgui.models.oversampling import Method, Resampling
from fairgui.models.terms import Terms
from fairgui.models.training import Recipe

AnalysisKey = Literal["ablation", "shap", "interactions", "pdp", "top10", "flip"]

_MOST_GRID_POINTS = 200


class Training(Choice, frozen=True):
    models: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    # Identifiers and inputs that give the outcome away, which are left out unless named here.
    include: tuple[str, ...] = ()
    protected_are_inputs: bool = True
    test_size: Annotated[float, Meta(gt=0, lt=1)] = 0.3
    folds: Annotated[int, Meta(ge=2, le=20)] = 5
    cross_fit: bool = False
    cutoff: Annotated[float, Meta(gt=0, lt=1)] = 0.5
    imputation: Imputation = "marked"
    resampling: Resampling = "none"
    # (model, setting, the values to try), where they differ from the model's own grid.
    grids: tuple[tuple[str, str, Annotated[tuple[float, ...], Meta(min_length=1)]], ...] = ()
    # For logistic regression: pairs of inputs that interact, and inputs that it alone goes without.
    interaction_terms: tuple[tuple[str, str], ...] = ()
    logistic_without: tuple[str, ...] = ()
    analyses: tuple[AnalysisKey, ...] = ("ablation", "shap", "interactions", "pdp", "top10", "flip")
    # Whether interactions also run for the models where they are slow.
    slow_interactions: bool = False

    def scheme(self, seed: int) -> Scheme:
        return Scheme(self.test_size, self.folds, self.cross_fit, self.imputation, seed)

    def grid(self, kind: ModelKind) -> dict[str, tuple[float, ...]]:
        own = {name: values for model, name, values in self.grids if model == kind.key}
        return {name: own.get(name, setting.values) for name, setting in kind.grid.items()}

    def recipe(self, kind: ModelKind) -> Recipe:
        by_model: Method = "smotenc" if kind.is_of_trees else "smote"
        method = by_model if self.resampling == "by_model" else self.resampling
        terms = Terms(self.interaction_terms, self.logistic_without) if kind.is_linear else Terms()
        return Recipe(tuple(self.grid(kind).items()), method, terms)

    def check(self) -> None:
        for model, name, values in self.grids:
            kind = model_kind(model)
            if name not in kind.grid:
                raise UserError(
                    f"{kind.name} has no setting “{name}”.",
                    f"It has {quoted(kind.grid) or 'none'}.",
                )
            setting = kind.grid[name]
            if not all(setting.lowest <= value <= setting.highest for value in values):
                raise UserError(
                    f"A value of “{name}” for {kind.name} is out of range.",
                    f"Keep between {setting.lowest:g} and {setting.highest:g}.",
                )
            if (points := prod(map(len, self.grid(kind).values()))) > _MOST_GRID_POINTS:
                raise UserError(
                    f"The grid for {kind.name} has {points:,} combinations.",
                    f"Try at most {_MOST_GRID_POINTS}.",
                )
        if any(first == second for first, second in self.interaction_terms):
            raise UserError("An input cannot interact with itself.", "Choose two different inputs.")
