"""Fitting a trained model again, with the same settings, on fewer inputs."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.core.jobs import Progress
from fairgui.models.design import Design, enough
from fairgui.models.fitting import regression
from fairgui.models.predictors import Blend, Linear, Predictor
from fairgui.models.training import Trained, fit_on, resampled


@dataclass(frozen=True, eq=False)
class Refit:
    removed: tuple[str, ...]
    # For the test rows of every round, in order.
    scores: Floats


def ablate(rounds: Sequence[Trained], progress: Progress) -> list[Refit]:
    """Without each protected attribute, and then without all."""
    design = rounds[0].design
    used = tuple(name for name in design.protected if name in design.owners)
    removals = [(name,) for name in used] + ([used] if len(used) > 1 else [])
    return refit(rounds, [[names] * len(rounds) for names in removals], "Ablation", progress)


def refit(
    rounds: Sequence[Trained],
    removals: Sequence[Sequence[tuple[str, ...]]],
    stage: str,
    progress: Progress,
) -> list[Refit]:
    """Each removal names the inputs to take out in each round."""

    def scores(task: tuple[Trained, tuple[str, ...]]) -> Floats:
        return without(*task, progress).test_scores

    tasks = [task for by_round in removals for task in zip(rounds, by_round, strict=True)]
    found = iter(progress.map(stage, scores, tasks))
    return [
        Refit(by_round[0], np.concatenate([next(found) for _ in rounds])) for by_round in removals
    ]


def without(trained: Trained, removed: Collection[str], progress: Progress) -> Trained:
    """The model as it is without these inputs, and whatever repeats them."""
    keep = trained.design.positions_without(removed)
    design = trained.design.keeping(keep)
    model = _refitted(trained, keep, design, progress)
    return replace(
        trained,
        design=design,
        predictor=model,
        test_scores=model.scores(design.final.x_test),
        refits={},
    )


def _refitted(
    trained: Trained, keep: tuple[int, ...], design: Design, progress: Progress
) -> Predictor:
    if not keep:
        share = trained.design.final.y_train.mean()
        return Linear(np.zeros(0), float(np.log(share / (1 - share))))
    if keep not in trained.refits:
        if trained.fit_again:
            trained.refits[keep] = trained.fit_again(design, progress)
        else:
            parts = [_refitted(member, keep, design, progress) for member in trained.members]
            parts = parts or [_fit(trained, design, progress)]
            is_blend, weighing = trained.kind.blend, _weighing(trained, keep, progress)
            trained.refits[keep] = Blend(parts, weighing) if is_blend else parts[0]
    return trained.refits[keep]


def _fit(trained: Trained, design: Design, progress: Progress) -> Predictor:
    recipe, settings = trained.recipe, trained.settings
    split = resampled(design.final, design, recipe.resampling)
    return fit_on(split, trained.kind, design, recipe.terms, settings, progress)


def _weighing(trained: Trained, keep: tuple[int, ...], progress: Progress) -> Linear | None:
    """Learned afresh, since scores from fewer inputs are on another scale."""
    if trained.kind.blend != "learned":
        return None
    scores, outcomes = [], []
    for number in range(enough([len(fold.y_test) for fold in trained.design.folds])):
        fold = trained.design.fold(number).keeping(keep)
        models = [
            _fit(replace(part, settings=part.kind.quicker(part.settings)), fold, progress)
            for part in trained.members or [trained]
        ]
        scores.append(np.column_stack([model.scores(fold.final.x_test) for model in models]))
        outcomes.append(fold.final.y_test)
    return regression(np.vstack(scores), np.concatenate(outcomes))
