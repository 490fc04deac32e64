"""Tuning a model by cross-validation and fitting it, or blending models that are already fitted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.core.jobs import Progress
from fairgui.models.catalogue import ModelKind
from fairgui.models.design import Design, Split
from fairgui.models.fitting import Rows, Settings, regression
from fairgui.models.oversampling import Method, oversample
from fairgui.models.predictors import Blend, Predictor
from fairgui.models.roc import roc
from fairgui.models.terms import Terms


@dataclass(frozen=True)
class Recipe:
    """The user's choices for one model."""

    grid: tuple[tuple[str, tuple[float, ...]], ...]
    resampling: Method
    terms: Terms


@dataclass(frozen=True, eq=False)
class Trained:
    kind: ModelKind
    design: Design
    recipe: Recipe
    settings: Settings
    predictor: Predictor
    test_scores: Floats
    # For each fold, the scores of the rows that it held out.
    held_out: Sequence[Floats]
    members: Sequence[Trained] = ()
    # The same model on fewer features, by their positions. Ensembles share their members' refits.
    refits: dict[tuple[int, ...], Predictor] = field(default_factory=dict)
    # For a model that is not fitted as its kind is: how to fit it to another design.
    fit_again: Callable[[Design, Progress], Predictor] | None = None

    @property
    def cross_validated_auc(self) -> float:
        return _mean_auc(self.held_out, self.design.folds)

    @property
    def remark(self) -> str:
        return self.kind.by_size(len(self.design.train_rows))[1]


def resampled_folds(design: Design, method: Method, progress: Progress) -> list[Split]:
    """The folds and then the final split. Only the side that is fitted on is resampled."""
    resample = partial(resampled, design=design, method=method)
    return progress.map("Resampling", resample, [*design.folds, design.final])


def resampled(split: Split, design: Design, method: Method) -> Split:
    x, y = oversample(split.x_train, split.y_train, design.features, method, design.seed)
    return Split(x, y, split.x_test, split.y_test)


def fit_on(
    split: Split,
    kind: ModelKind,
    design: Design,
    terms: Terms,
    settings: Settings,
    progress: Progress,
    weights: Floats | None = None,
) -> Predictor:
    assert kind.fit is not None
    rows = Rows(
        split.x_train, split.y_train, design.features, terms, design.seed, progress, weights
    )
    return kind.fit(rows, {**settings, **kind.by_size(len(design.train_rows))[0]})


def train(
    kind: ModelKind, design: Design, recipe: Recipe, splits: list[Split], progress: Progress
) -> Trained:
    """`splits` comes from `resampled_folds`, and can serve every kind of model."""
    *folds, final = splits
    grid = dict(recipe.grid)
    sizes = sorted(grid.pop("trees")) if kind.first_trees else []

    def try_out(trial: tuple[Settings, int], progress: Progress) -> list[Floats]:
        """The held-out scores for each number of trees, or for the one model."""
        settings, fold = trial[0], folds[trial[1]]
        if not kind.first_trees:
            return [
                fit_on(fold, kind, design, recipe.terms, settings, progress).scores(fold.x_test)
            ]
        largest = {**settings, "trees": sizes[-1]}
        tried = kind.quicker(largest) if len(sizes) == 1 else largest
        model = fit_on(fold, kind, design, recipe.terms, tried, progress)
        return [kind.first_trees(model, int(size)).scores(fold.x_test) for size in sizes]

    points = [dict(zip(grid, values, strict=True)) for values in product(*grid.values())]
    tried = progress.sweep("Tuning", try_out, list(product(points, range(len(folds)))))
    candidates = [
        (
            {"trees": sizes[size], **point} if sizes else point,
            [by_size[size] for by_size in tried[at * len(folds) :][: len(folds)]],
        )
        for at, point in enumerate(points)
        for size in range(len(sizes) or 1)
    ]
    best, held_out = max(candidates, key=lambda candidate: _mean_auc(candidate[1], folds))

    def fit() -> Trained:
        model = fit_on(final, kind, design, recipe.terms, best, progress)
        scores = held_out
        if kind.blend:
            model, scores = _blended(kind, design, [model], [held_out])
        return Trained(kind, design, recipe, best, model, model.scores(final.x_test), scores)

    return progress.run("Fitting", fit)


def ensemble(kind: ModelKind, recipe: Recipe, members: Sequence[Trained]) -> Trained:
    """Nothing is fitted again: the members' own fits and held-out scores are all that it needs."""
    design = members[0].design
    blend, held_out = _blended(
        kind, design, [m.predictor for m in members], [m.held_out for m in members]
    )
    scores = blend.of(np.column_stack([member.test_scores for member in members]))
    return Trained(kind, design, recipe, {}, blend, scores, held_out, members)


def _blended(
    kind: ModelKind, design: Design, models: list[Predictor], held_out: list[Sequence[Floats]]
) -> tuple[Blend, list[Floats]]:
    """Weights come from held-out scores, since a model is too sure of rows that it has seen."""
    by_fold = [np.column_stack(scores) for scores in zip(*held_out, strict=True)]

    def blend(leaving_out: int | None) -> Blend:
        others = [at for at in range(len(by_fold)) if at != leaving_out]
        x = np.vstack([by_fold[at] for at in others])
        y = np.concatenate([design.folds[at].y_test for at in others])
        return Blend(models, regression(x, y) if kind.blend == "learned" else None)

    return blend(None), [blend(at).of(scores) for at, scores in enumerate(by_fold)]


def _mean_auc(held_out: Sequence[Floats], folds: Sequence[Split]) -> float:
    curves = (roc(scores, fold.y_test) for scores, fold in zip(held_out, folds, strict=True))
    return float(np.mean([curve.auc for curve in curves if curve]))


def baseline_scores(design: Design) -> Floats:
    """The same decision for everyone: the commoner training outcome."""
    return np.full(len(design.test_rows), float(design.final.y_train.mean() >= 0.5))
