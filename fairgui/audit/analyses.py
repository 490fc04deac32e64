"""The analyses that follow a model's training, in the order in which they run."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from fairgui.audit.training_plan import AnalysisKey, Training
from fairgui.core.jobs import Progress
from fairgui.explain.dependence import Dependence, partial_dependence
from fairgui.explain.flips import Flips, flip_test
from fairgui.explain.shap_values import shap_interactions, shap_values
from fairgui.models.catalogue import ModelKind
from fairgui.models.refits import Refit, ablate, refit
from fairgui.models.training import Trained

ANALYSIS_NAMES: dict[AnalysisKey, str] = {
    "ablation": "Ablation",
    "shap": "SHAP values",
    "interactions": "SHAP interactions",
    "pdp": "Partial dependence",
    "top10": "Ten strongest inputs",
    "flip": "Flip test",
}

STRONGEST = 10

# One trained model, or with cross-fitting one for each round. The first is the one explained.
Rounds = Sequence[Trained]

_RANKING_ROWS = 200


@dataclass(frozen=True)
class Analysis:
    # The field of audit.results.Model that holds the result.
    field: str
    asked_as: AnalysisKey
    run: Callable[[Rounds, Progress], Any]
    suits: Callable[[Training, ModelKind], bool] = lambda *_: True


def _protected_inputs(rounds: Rounds) -> list[str]:
    design = rounds[0].design
    return [name for name in design.protected if name in design.owners]


def _dependence(rounds: Rounds, progress: Progress) -> dict[str, Dependence]:
    return {n: partial_dependence(rounds[0], n, progress) for n in _protected_inputs(rounds)}


def _flips(rounds: Rounds, progress: Progress) -> dict[str, Flips]:
    return {name: flip_test(rounds, name, progress) for name in _protected_inputs(rounds)}


def _strongest(rounds: Rounds, progress: Progress) -> list[Refit]:
    """Inputs are ranked on training rows, so that the test rows have no say in which are kept."""
    if len(rounds[0].design.owners) <= STRONGEST:
        return []
    weakest = []
    for trained in rounds:
        ranked = shap_values(
            trained, progress, trained.design.train_rows[-_RANKING_ROWS:]
        ).importance()
        weakest.append(tuple(n for at, n in enumerate(ranked) if at >= STRONGEST or not ranked[n]))
    return refit(rounds, [weakest], "Refitting on ten inputs", progress)


ANALYSES = (
    Analysis("dependence", "pdp", _dependence),
    Analysis("flips", "flip", _flips),
    Analysis("shap", "shap", lambda rounds, progress: shap_values(rounds[0], progress)),
    Analysis("ablation", "ablation", ablate),
    Analysis("strongest", "top10", _strongest),
    Analysis(
        "interactions",
        "interactions",
        lambda rounds, progress: shap_interactions(rounds[0], progress),
        lambda asked, kind: (
            kind.quick_interactions or (kind.is_of_trees and asked.slow_interactions)
        ),
    ),
)


def wanted_analyses(asked: Training, kind: ModelKind) -> list[Analysis]:
    return [a for a in ANALYSES if a.asked_as in asked.analyses and a.suits(asked, kind)]
