"""Tuning a model by cross-validation, fitting it, and refitting it without some inputs."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.core.jobs import Progress
from fairgui.models.catalogue import ModelKind, Settings
from fairgui.models.design import Design, Split
from fairgui.models.oversampling import Resampling, oversample
from fairgui.models.predictors import Predictor
from fairgui.models.roc import roc

CUTOFF = 0.5


@dataclass(frozen=True, eq=False)
class Trained:
    kind: ModelKind
    design: Design
    resampling: Resampling
    settings: Settings
    cross_validated_auc: float
    predictor: Predictor
    test_scores: Floats


@dataclass(frozen=True, eq=False)
class Ablated:
    removed: tuple[str, ...]
    test_scores: Floats


def resampled_folds(design: Design, resampling: Resampling, progress: Progress) -> list[Split]:
    """The folds and then the final split. Only the side that is fitted on is resampled."""
    keep = list(range(len(design.features)))
    resample = partial(_prepared, design=design, resampling=resampling, keep=keep)
    return progress.map("Resampling", resample, [*design.folds, design.final])


def train(
    kind: ModelKind, design: Design, resampling: Resampling, splits: list[Split], progress: Progress
) -> Trained:
    """`splits` comes from `resampled_folds`, and can serve every kind of model."""
    *folds, final = splits

    def try_out(trial: tuple[Settings, Split]) -> list[tuple[Settings, float]]:
        settings, fold = trial
        model = kind.fit(fold.x_train, fold.y_train, settings, design.seed, progress)
        curves = [
            (tried, roc(candidate.scores(fold.x_test), fold.y_test))
            for tried, candidate in kind.candidates(model, settings)
        ]
        return [(tried, curve.auc) for tried, curve in curves if curve]

    aucs: dict[tuple[tuple[str, float], ...], list[float]] = {}
    trials = [(settings, fold) for settings in kind.grid for fold in folds]
    for tried in progress.map("Tuning", try_out, trials):
        for settings, auc in tried:
            aucs.setdefault(tuple(settings.items()), []).append(auc)
    best = max(aucs, key=lambda settings: sum(aucs[settings]))

    def fit() -> Trained:
        model = kind.fit(final.x_train, final.y_train, dict(best), design.seed, progress)
        auc = float(np.mean(aucs[best]))
        return Trained(kind, design, resampling, dict(best), auc, model, model.scores(final.x_test))

    return progress.run("Fitting", fit)


def ablate(trained: Trained, progress: Progress) -> list[Ablated]:
    """Refit, with the same settings, without each protected attribute and then without all."""
    design = trained.design
    owners = [feature.owner for feature in design.features]
    used = tuple(name for name in design.protected if name in owners)
    removals = [(name,) for name in used] + ([used] if len(used) > 1 else [])

    def refit(removed: tuple[str, ...]) -> Ablated:
        keep = [position for position, owner in enumerate(owners) if owner not in removed]
        if not keep:
            return Ablated(removed, baseline_scores(design))
        split = _prepared(design.final, design, trained.resampling, keep)
        model = trained.kind.fit(
            split.x_train, split.y_train, trained.settings, design.seed, progress
        )
        return Ablated(removed, model.scores(split.x_test))

    return progress.map("Ablation", refit, removals)


def baseline_scores(design: Design) -> Floats:
    """The same score for everyone, which gives them all the commoner training outcome."""
    return np.full(len(design.test_rows), design.final.y_train.mean())


def _prepared(split: Split, design: Design, resampling: Resampling, keep: list[int]) -> Split:
    x_train, x_test = split.x_train, split.x_test
    if len(keep) < len(design.features):
        x_train, x_test = x_train.take(keep, axis=1), x_test.take(keep, axis=1)
    features = [design.features[position] for position in keep]
    x_train, y_train = oversample(x_train, split.y_train, features, resampling, design.seed)
    return Split(x_train, y_train, x_test, split.y_test)
