"""The kinds of model. A record here is all that the window, command and report need."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from fairgui.core.errors import UserError, quoted
from fairgui.models import fitting
from fairgui.models.fitting import Rows, Settings
from fairgui.models.predictors import Boosted, Forest, Predictor


@dataclass(frozen=True)
class Setting:
    """The values that tuning tries by default, and the range that a user may give."""

    values: tuple[float, ...]
    lowest: float
    highest: float
    about: str = ""


@dataclass(frozen=True)
class ModelKind:
    key: str
    name: str
    description: str
    # An ensemble has members instead of a fit and a grid.
    fit: Callable[[Rows, Settings], Predictor] | None = None
    grid: Mapping[str, Setting] = field(default_factory=dict)
    members: tuple[str, ...] = ()
    # How members' scores, or its own margins, become one probability.
    blend: Literal["mean", "learned"] | None = None
    # A model's first trees are a smaller model, so one fit can try every number of trees.
    first_trees: Callable[[Any, int], Predictor] | None = None
    # More trees never hurt a forest, so a small one can stand in while other settings are tuned.
    tuning_trees: int | None = None
    # Settings that follow from the number of training rows, and what the report should say of them.
    by_size: Callable[[int], tuple[Settings, str]] = lambda _: ({}, "")
    is_default: bool = False
    is_linear: bool = False
    is_of_trees: bool = False
    # Whether SHAP interactions are quick enough to run without being asked for.
    quick_interactions: bool = False

    def quicker(self, settings: Settings) -> Settings:
        """The settings of a stand-in, for where the model is fitted many times."""
        if not self.tuning_trees:
            return settings
        return {**settings, "trees": min(settings["trees"], self.tuning_trees)}


def _svm_by_size(rows: int) -> tuple[Settings, str]:
    if rows <= fitting.MOST_EXACT_SVM_ROWS:
        return {"exact": 1}, ""
    return {"exact": 0}, (
        f"Above {fitting.MOST_EXACT_SVM_ROWS:,} training rows, the support vector machine's kernel "
        f"is approximated (Nyström, {fitting.SVM_LANDMARKS} landmarks), and it is fitted on "
        "at most "
        f"{fitting.MOST_SVM_ROWS:,} rows."
    )


def _tree_by_size(rows: int) -> tuple[Settings, str]:
    most = fitting.MOST_ROWS_A_TREE
    return {}, f"Each tree is grown on {most:,} of the training rows." if rows > most else ""


_TREES = 1, 5000
_LEAF = 1, 1e6

MODELS = (
    ModelKind(
        "logistic",
        "Logistic regression",
        "A weighted sum of the inputs.",
        fitting.fit_logistic,
        {"C": Setting((0.01, 0.1, 1, 10), 1e-6, 1e9, "higher is less penalised")},
        is_default=True,
        is_linear=True,
    ),
    ModelKind(
        "forest",
        "Random forest",
        "The average of many decision trees.",
        fitting.fit_forest,
        {
            "trees": Setting((100,), *_TREES),
            "depth": Setting((12,), 0, 100, "0 is no limit"),
            "smallest leaf": Setting((20, 50), *_LEAF),
            "share of features": Setting((0.25,), 0, 1, "at least their square root"),
        },
        first_trees=lambda forest, count: Forest(forest.trees[:count]),
        tuning_trees=30,
        by_size=_tree_by_size,
        is_default=True,
        is_of_trees=True,
    ),
    ModelKind(
        "xgboost",
        "XGBoost",
        "Small trees that correct each other.",
        fitting.fit_xgboost,
        {
            "trees": Setting((50, 100, 150, 200, 300), *_TREES),
            "depth": Setting((3, 5), 1, 20),
            "learning rate": Setting((0.1,), 0.001, 1),
            "share of rows": Setting((0.8,), 0.05, 1),
            "smallest weight": Setting((3,), 0, 1e6),
        },
        first_trees=lambda boosted, count: Boosted(boosted.booster[:count]),
        is_default=True,
        is_of_trees=True,
        quick_interactions=True,
    ),
    ModelKind(
        "tree",
        "Decision tree",
        "Yes-or-no questions that can be drawn.",
        fitting.fit_tree,
        {
            "pruning": Setting(
                (0.0005, 0.001, 0.002, 0.004, 0.008, 0.016), 0, 1, "cost-complexity α"
            ),
            "smallest leaf": Setting((10,), *_LEAF),
        },
        by_size=_tree_by_size,
        is_of_trees=True,
        quick_interactions=True,
    ),
    ModelKind(
        "svm",
        "Support vector machine",
        "A smooth boundary between outcomes.",
        fitting.fit_svm,
        {"C": Setting((0.3, 1), 1e-3, 100), "gamma × features": Setting((0.25, 1), 1e-3, 100)},
        blend="learned",
        by_size=_svm_by_size,
    ),
    ModelKind(
        "voting",
        "Voting of three",
        "The mean of regression, tree and forest.",
        members=("logistic", "tree", "forest"),
        blend="mean",
    ),
    ModelKind(
        "voting_lr_rf",
        "Voting of two",
        "The mean of regression and forest.",
        members=("logistic", "forest"),
        blend="mean",
    ),
    ModelKind(
        "stacking",
        "Stacking",
        "A learned mix of regression, tree and forest.",
        members=("logistic", "tree", "forest"),
        blend="learned",
    ),
)


def model_kind(key: str) -> ModelKind:
    for kind in MODELS:
        if kind.key == key:
            return kind
    raise UserError(f"There is no model “{key}”.", f"Choose from {quoted(k.key for k in MODELS)}.")
