"""Training settings as three published studies had them, except that nothing leaks across folds.

A preset holds no column names, so it fits any file. Where a study gives no grid, it has the
library's defaults.
"""

from dataclasses import dataclass

from msgspec.structs import replace

from fairgui.audit.training_plan import Training
from fairgui.models.catalogue import MODELS


@dataclass(frozen=True)
class Preset:
    key: str
    name: str
    training: Training

    def applied_to(self, own: Training) -> Training:
        """The choices that are about the user's own columns, and the analyses, stay."""
        kept = (
            "exclude",
            "include",
            "interaction_terms",
            "logistic_without",
            "analyses",
            "slow_interactions",
        )
        return replace(self.training, **{name: getattr(own, name) for name in kept})


def _plain_forest(
    trees: tuple[float, ...], depth: tuple[float, ...]
) -> list[tuple[str, str, tuple[float, ...]]]:
    settings = {"trees": trees, "depth": depth, "smallest leaf": (1,), "share of features": (0,)}
    return [("forest", name, values) for name, values in settings.items()]


DEFAULT_MODELS = tuple(kind.key for kind in MODELS if kind.is_default)

PRESETS = (
    Preset("default", "FairGUI's defaults", Training(DEFAULT_MODELS)),
    Preset(
        "recidivism",
        "As published: NIJ recidivism study",
        Training(
            ("logistic", "forest", "xgboost"),
            imputation="plain",
            resampling="by_model",
            grids=(
                *_plain_forest(trees=(100, 200), depth=(10, 20)),
                ("xgboost", "trees", (100, 200)),
                ("xgboost", "share of rows", (0.8, 1)),
                ("xgboost", "smallest weight", (1,)),
            ),
        ),
    ),
    Preset(
        "compas",
        "As published: four classifiers on COMPAS",
        Training(
            ("logistic", "forest", "tree", "svm"),
            test_size=0.2,
            grids=(
                ("logistic", "C", (1e6,)),
                *_plain_forest(trees=(500,), depth=(0,)),
                ("tree", "smallest leaf", (1,)),
                ("svm", "C", (1,)),
                ("svm", "gamma × features", (1,)),
            ),
        ),
    ),
    Preset(
        "loans",
        "As published: loan approval study",
        Training(
            ("forest", "voting", "voting_lr_rf", "stacking"),
            test_size=0.2,
            grids=(
                ("logistic", "C", (1,)),
                *_plain_forest(trees=(100,), depth=(0,)),
                ("tree", "pruning", (0,)),
                ("tree", "smallest leaf", (1,)),
            ),
        ),
    ),
)
