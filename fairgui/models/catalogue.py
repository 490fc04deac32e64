"""The kinds of model. A record here is all that the window, command and report need.

The model libraries take seconds to import, so each is imported where it is first used. Every fit is
single-threaded and looks for a cancellation as it goes.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.core.jobs import Progress
from fairgui.models.predictors import Boosted, Forest, Linear, Predictor

# Keyed by the words that the report uses.
Settings = Mapping[str, float]


def _itself(model: Any, settings: Settings) -> Iterable[tuple[Settings, Predictor]]:
    return [(settings, model)]


@dataclass(frozen=True)
class ModelKind:
    key: str
    name: str
    description: str
    fit: Callable[[Floats, Ints, Settings, int, Progress], Predictor]
    grid: tuple[Settings, ...]
    # The candidates that one tuning fit stands for, each with the settings to fit it with.
    candidates: Callable[[Any, Settings], Iterable[tuple[Settings, Predictor]]] = _itself
    is_linear: bool = False
    # Whether SHAP interactions are quick enough to run without being asked for.
    quick_interactions: bool = False


def _fit_logistic(x: Floats, y: Ints, settings: Settings, seed: int, _: Progress) -> Linear:
    from sklearn.linear_model import LogisticRegression
    from sklearn.preprocessing import StandardScaler

    scaler = StandardScaler()
    scaled = scaler.fit_transform(x.astype(float))
    model = LogisticRegression(C=settings["C"], solver="newton-cholesky").fit(scaled, y)
    weights = model.coef_[0] / scaler.scale_
    return Linear(weights, float(model.intercept_[0] - weights @ scaler.mean_))


def _fit_forest(x: Floats, y: Ints, settings: Settings, seed: int, progress: Progress) -> Forest:
    from sklearn.ensemble import RandomForestClassifier

    forest = RandomForestClassifier(
        max_depth=int(settings["depth"]),
        min_samples_leaf=int(settings["smallest leaf"]),
        max_features=max(round(x.shape[1] ** 0.5), x.shape[1] // 4),
        max_samples=min(len(y), 100_000),
        warm_start=True,
        random_state=seed,
    )
    # Growing in batches gives the same forest, and a chance to cancel.
    trees, batch = int(settings["trees"]), max(1, 8_000_000 // x.size)
    for grown in range(0, trees, batch):
        progress.check()
        forest.set_params(n_estimators=min(grown + batch, trees)).fit(x, y)
    return Forest(forest)


def _full_forest(model: Forest, settings: Settings) -> Iterable[tuple[Settings, Predictor]]:
    """More trees never hurt, so a small forest can stand in for a large one while tuning."""
    return [({**settings, "trees": 100}, model)]


def _fit_xgboost(x: Floats, y: Ints, settings: Settings, seed: int, progress: Progress) -> Boosted:
    import xgboost

    class StopWhenCancelled(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            return progress.cancelled

    parameters = {
        "objective": "binary:logistic",
        "max_depth": int(settings["depth"]),
        "learning_rate": 0.1,
        "subsample": 0.8,
        "min_child_weight": 3,
        "seed": seed,
        "nthread": 1,
    }
    matrix = xgboost.QuantileDMatrix(x, y, nthread=1)
    booster = xgboost.train(
        parameters, matrix, int(settings["trees"]), callbacks=[StopWhenCancelled()]
    )
    progress.check()
    return Boosted(booster)


def _first_trees(model: Boosted, settings: Settings) -> Iterable[tuple[Settings, Predictor]]:
    """A boosted model's first trees are a smaller model, so one fit tries every size."""
    sizes = range(50, int(settings["trees"]) + 1, 50)
    return [({**settings, "trees": size}, Boosted(model.booster[:size])) for size in sizes]


MODELS = (
    ModelKind(
        "logistic",
        "Logistic regression",
        "A weighted sum of the inputs. The easiest to explain.",
        _fit_logistic,
        grid=tuple({"C": c} for c in (0.01, 0.1, 1, 10)),
        is_linear=True,
    ),
    ModelKind(
        "forest",
        "Random forest",
        "The average of many decision trees.",
        _fit_forest,
        grid=tuple({"trees": 30, "depth": 12, "smallest leaf": leaf} for leaf in (20, 50)),
        candidates=_full_forest,
    ),
    ModelKind(
        "xgboost",
        "XGBoost",
        "Small trees that correct each other. Often the most accurate.",
        _fit_xgboost,
        grid=({"trees": 300, "depth": 3}, {"trees": 200, "depth": 5}),
        candidates=_first_trees,
        quick_interactions=True,
    ),
)


def model_kind(key: str) -> ModelKind:
    for kind in MODELS:
        if kind.key == key:
            return kind
    raise UserError(f"There is no model “{key}”.", f"Choose from {quoted(k.key for k in MODELS)}.")
