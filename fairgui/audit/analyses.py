"""The analyses that follow a model's training, in the order in which they run."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fairgui.audit.plan import AnalysisKey, Training
from fairgui.core.jobs import Progress
from fairgui.explain.dependence import Dependence, partial_dependence
from fairgui.explain.odds import odds_ratios
from fairgui.explain.shap_values import shap_interactions, shap_values
from fairgui.models.catalogue import ModelKind
from fairgui.models.training import Trained, ablate

ANALYSIS_NAMES: dict[AnalysisKey, str] = {
    "ablation": "Ablation",
    "shap": "SHAP values",
    "interactions": "SHAP interactions",
    "pdp": "Partial dependence",
}


@dataclass(frozen=True)
class Analysis:
    # The field of audit.results.Model that holds the result.
    key: str
    run: Callable[[Trained, Progress], Any]
    is_wanted: Callable[[Training, ModelKind], bool]


def _dependence_on_protected(trained: Trained, progress: Progress) -> dict[str, Dependence]:
    owners = {feature.owner for feature in trained.design.features}
    used = [name for name in trained.design.protected if name in owners]
    return {name: partial_dependence(trained, name, progress) for name in used}


def _wants_interactions(training: Training, kind: ModelKind) -> bool:
    allowed = kind.quick_interactions or training.slow_interactions
    return "interactions" in training.analyses and allowed and not kind.is_linear


ANALYSES = (
    Analysis(
        "odds",
        lambda trained, progress: odds_ratios(trained.design, progress),
        lambda _, kind: kind.is_linear,
    ),
    Analysis("dependence", _dependence_on_protected, lambda asked, _: "pdp" in asked.analyses),
    Analysis("shap", shap_values, lambda asked, _: "shap" in asked.analyses),
    Analysis("ablation", ablate, lambda asked, _: "ablation" in asked.analyses),
    Analysis("interactions", shap_interactions, _wants_interactions),
)


def wanted_analyses(training: Training, kind: ModelKind) -> list[Analysis]:
    return [analysis for analysis in ANALYSES if analysis.is_wanted(training, kind)]
