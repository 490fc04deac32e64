"""Fitting each kind of model once, with given settings.

The model libraries take seconds to import, so each is imported where it is first used. Every fit is
single-threaded, and either is short or looks for a cancellation as it goes.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
lazy import xgboost
lazy from sklearn.ensemble import RandomForestClassifier
lazy from sklearn.kernel_approximation import Nystroem
lazy from sklearn.linear_model import LogisticRegression
lazy from sklearn.metrics.pairwise import rbf_kernel
lazy from sklearn.preprocessing import StandardScaler
lazy from sklearn.svm import SVC, LinearSVC
lazy from sklearn.tree import DecisionTreeClassifier

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.models.encoding import Feature
from fairgui.models.predictors import Boosted, Forest, Kernel, Linear
from fairgui.models.terms import Terms

# Keyed by the words that the window and the report use.
Settings = Mapping[str, float]
# From each row's log-odds, the gradient and curvature of a loss.
Objective = Callable[[Floats, Any], tuple[Floats, Floats]]

MOST_ROWS_A_TREE = 100_000
MOST_EXACT_SVM_ROWS = 5_000
SVM_LANDMARKS = 400
MOST_SVM_ROWS = 30_000


@dataclass(frozen=True, eq=False)
class Rows:
    """What a model is fitted on."""

    x: Floats
    y: Ints
    features: Sequence[Feature]
    terms: Terms
    seed: int
    progress: Progress
    weights: Floats | None = None

    def sample(self, count: int) -> Ints:
        """Made-up rows come last, so a sample has to be drawn."""
        if len(self.y) <= count:
            return np.arange(len(self.y))
        chosen = np.random.default_rng(self.seed).choice(len(self.y), count, replace=False)
        # Even a very rare outcome must be there.
        chosen[:2] = self.y.argmin(), self.y.argmax()
        return chosen


def regression(x: Floats, y: Ints, c: float = 1, row_weights: Floats | None = None) -> Linear:
    """A penalised logistic regression on standardised columns, in the columns' own units."""
    scaler = StandardScaler(copy=False)
    # The first forms a matrix of every feature by every other.
    model = LogisticRegression(C=c, solver="newton-cholesky" if x.shape[1] < 300 else "newton-cg")
    model.fit(scaler.fit_transform(x.astype(float, order="C")), y, row_weights)
    weights = model.coef_[0] / scaler.scale_
    return Linear(weights, float(model.intercept_[0] - weights @ scaler.mean_))


def fit_logistic(rows: Rows, settings: Settings) -> Linear:
    used, pairs = rows.terms.used(rows.features), rows.terms.products(rows.features)
    x, weights = rows.x, np.zeros(rows.x.shape[1])
    if not used:
        return Linear(weights, float(np.log(rows.y.mean() / (1 - rows.y.mean()))))
    columns = np.column_stack(
        [x.take(used, 1), *(x[:, a].astype(float) * x[:, b] for a, b in pairs)]
    )
    fitted = regression(columns, rows.y, settings["C"], rows.weights)
    weights[used] = fitted.weights[: len(used)]
    products = zip(pairs, fitted.weights[len(used) :].tolist(), strict=True)
    return Linear(weights, fitted.intercept, [(a, b, weight) for (a, b), weight in products])


def fit_tree(rows: Rows, settings: Settings) -> Forest:
    tree = DecisionTreeClassifier(
        criterion="entropy",
        ccp_alpha=settings["pruning"],
        min_samples_leaf=int(settings["smallest leaf"]),
        random_state=rows.seed,
    )
    chosen = rows.sample(MOST_ROWS_A_TREE)
    weights = None if rows.weights is None else rows.weights[chosen]
    return Forest([tree.fit(rows.x[chosen], rows.y[chosen], weights).tree_])


def fit_forest(rows: Rows, settings: Settings) -> Forest:
    width = rows.x.shape[1]
    forest = RandomForestClassifier(
        max_depth=int(settings["depth"]) or None,
        min_samples_leaf=int(settings["smallest leaf"]),
        max_features=max(int(width**0.5), int(width * settings["share of features"])),
        max_samples=min(len(rows.y), MOST_ROWS_A_TREE),
        warm_start=True,
        random_state=rows.seed,
    )
    # Growing in batches gives the same forest, and a chance to cancel.
    trees, batch = int(settings["trees"]), min(max(1, 8_000_000 // rows.x.size), 50)
    for grown in range(0, trees, batch):
        rows.progress.check()
        forest.set_params(n_estimators=min(grown + batch, trees)).fit(rows.x, rows.y, rows.weights)
    return Forest([estimator.tree_ for estimator in forest.estimators_])


def fit_xgboost(rows: Rows, settings: Settings, objective: Objective | None = None) -> Boosted:
    class StopWhenCancelled(xgboost.callback.TrainingCallback):
        def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
            return rows.progress.cancelled

    parameters = {
        "objective": "binary:logistic",
        "max_depth": int(settings["depth"]),
        "learning_rate": settings["learning rate"],
        "subsample": settings["share of rows"],
        "min_child_weight": settings["smallest weight"],
        "seed": rows.seed,
        "nthread": 1,
    }
    matrix = xgboost.QuantileDMatrix(rows.x, rows.y, weight=rows.weights, nthread=1)
    callbacks = [StopWhenCancelled()]
    booster = xgboost.train(
        parameters, matrix, int(settings["trees"]), obj=objective, callbacks=callbacks
    )
    rows.progress.check()
    return Boosted(booster)


def fit_svm(rows: Rows, settings: Settings) -> Kernel:
    """An exact fit's time grows with the square of its rows, so large ones are approximated."""
    chosen = rows.sample(MOST_SVM_ROWS)
    x, y = rows.x[chosen], rows.y[chosen]
    scaler = StandardScaler().fit(x.astype(float))
    scale = scaler.scale_ * np.sqrt(x.shape[1] / settings["gamma × features"])
    x = (x - scaler.mean_) / scale
    if settings["exact"]:
        # One matrix product is far quicker than libsvm's pair at a time. Made-up rows could make
        # that matrix too large.
        kernel = partial(rbf_kernel, gamma=1) if len(y) <= MOST_EXACT_SVM_ROWS else "rbf"
        exact = SVC(C=settings["C"], kernel=kernel, gamma=1).fit(x, y)
        centres, weights, intercept = exact.support_, exact.dual_coef_[0], exact.intercept_
    else:
        landmarks = Nystroem(gamma=1, n_components=SVM_LANDMARKS, random_state=rows.seed)
        mapped = landmarks.fit_transform(x)
        rows.progress.check()
        linear = LinearSVC(
            C=settings["C"], loss="hinge", tol=0.1, max_iter=2000, random_state=rows.seed
        )
        linear.fit(mapped, y)
        centres, intercept = landmarks.component_indices_, linear.intercept_
        weights = landmarks.normalization_.T @ linear.coef_[0]
    return Kernel(scaler.mean_, scale, x[centres], chosen[centres], weights, float(intercept[0]))
