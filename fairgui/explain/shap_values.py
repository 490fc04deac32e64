"""SHAP values and interactions for a sample of test rows, by the user's own columns.

They are exact for regressions and for trees of a manageable size, and sampled for the rest. Either
way, a row's values add up to the model's output.
"""

from dataclasses import dataclass

import numpy as np
lazy import xgboost

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.models.design import Design
from fairgui.models.predictors import Boosted, Forest, Linear, Predictor
from fairgui.models.training import Trained
lazy from fairgui.explain.forest_as_boosters import as_boosters

SHAP_ROWS = 2000
INTERACTION_ROWS = 200
SAMPLED_ROWS = 400

# Exact values cost about leaves × depth² for each row. The default forest comes to 8 million.
_MOST_EXACT_COST = 30_000_000
_MOST_PREDICTIONS = 1_000_000
_MOST_SAMPLED_COST = 8_000_000
_STEPS_AT_ONCE = 1000
_MOST_INTERACTIONS = 12_500_000
_FEWEST_PATHS, _MOST_PATHS = 16, 200


@dataclass(frozen=True, eq=False)
class Shap:
    # "log-odds" or "probability". On that scale, base + a row's values = the model's output.
    scale: str
    base: float
    inputs: list[str]
    rows: Ints
    # By row and input; for interactions by row, input and input, with main effects on the diagonal.
    values: Floats
    # How many random orders of the inputs were tried for each row. 0 where the values are exact.
    paths: int = 0

    def importance(self) -> dict[str, float]:
        """Mean |SHAP| for each input, largest first."""
        means = np.abs(self.values).mean(axis=0).tolist()
        return dict(sorted(zip(self.inputs, means, strict=True), key=lambda pair: -pair[1]))


def is_exact_for(model: Predictor) -> bool:
    if isinstance(model, Forest):
        return sum(tree.n_leaves * tree.max_depth**2 for tree in model.trees) <= _MOST_EXACT_COST
    return isinstance(model, Linear | Boosted)


def shap_values(trained: Trained, progress: Progress, rows: Ints | None = None) -> Shap:
    """For these rows of the table, or else for a sample of the test rows."""
    design, model = trained.design, trained.predictor
    if rows is None:
        rows = design.test_rows[:SHAP_ROWS]
    if not is_exact_for(model):
        # A row costs a prediction for each input, and a prediction grows with the features.
        affordable = _MOST_SAMPLED_COST // (len(design.owners) * len(design.features))
        rows = rows[: min(max(affordable, 20), SAMPLED_ROWS)]
    x = design.matrix(rows)
    if not is_exact_for(model):
        return _sampled(trained, rows, x, progress)
    if isinstance(model, Linear):
        by_feature = _linear_shap(model, x.astype(float), design.final.x_train)
    else:
        by_feature = _tree_shap(model, x, progress, interactions=False)
    return Shap(
        _scale(model),
        float(by_feature[0, -1]),
        design.owners,
        rows,
        by_feature @ _membership(design),
    )


def shap_interactions(trained: Trained, progress: Progress) -> Shap:
    design = trained.design
    # Time and memory grow with the square of the features.
    rows = min(max(_MOST_INTERACTIONS // len(design.features) ** 2, 20), INTERACTION_ROWS)
    x, belongs = design.final.x_test[:rows], _membership(design)
    by_feature = _tree_shap(trained.predictor, x, progress, interactions=True)
    base, values = float(by_feature[0, -1, -1]), belongs.T @ by_feature @ belongs
    return Shap(_scale(trained.predictor), base, design.owners, design.test_rows[: len(x)], values)


def _scale(model: Predictor) -> str:
    return "log-odds" if isinstance(model, Linear | Boosted) else "probability"


def _membership(design: Design) -> Floats:
    """A matrix that sums features into their inputs, and drops the base value after them."""
    owners = np.array([feature.owner for feature in design.features] + [None])
    return (owners[:, None] == np.array(design.owners, dtype=object)).astype(float)


def _linear_shap(model: Linear, x: Floats, training: Floats) -> Floats:
    centre = training.mean(axis=0, dtype=float)
    values, base = (x - centre) * model.weights, model.intercept + centre @ model.weights
    for a, b, weight in model.products:
        # Each factor gets the mean of what it adds when it comes first and when it comes second.
        both = float((training[:, a].astype(float) * training[:, b]).mean())
        shared, lean = x[:, a] * x[:, b] - both, x[:, a] * centre[b] - x[:, b] * centre[a]
        values[:, a] += weight * (shared + lean) / 2
        values[:, b] += weight * (shared - lean) / 2
        base += weight * both
    return np.column_stack([values, np.full(len(x), base)])


def _sampled(trained: Trained, rows: Ints, x: Floats, progress: Progress) -> Shap:
    """Walk from a training row to each explained row, one input at a time, in a random order."""
    design, model = trained.design, trained.predictor
    columns = _membership(design)[:-1].T.astype(bool)
    paths = _MOST_PREDICTIONS // (SAMPLED_ROWS * len(columns))
    starts = design.final.x_train[: min(max(paths, _FEWEST_PATHS), _MOST_PATHS)]

    def walk(path: int) -> Floats:
        # Every other order is the one before it reversed, which cancels much of the noise.
        order = np.random.default_rng([design.seed, path // 2]).permutation(len(columns))
        order = order[::-1] if path % 2 else order
        step_of_feature = np.argsort(order) @ columns
        # Only a step that changes a row needs a prediction.
        row, step = np.nonzero(((x != starts[path]) @ columns.T)[:, order])
        after = np.empty(len(row))
        for first in range(0, len(row), _STEPS_AT_ONCE):
            progress.check()
            part = slice(first, first + _STEPS_AT_ONCE)
            is_taken = step_of_feature <= step[part, None]
            after[part] = model.scores(np.where(is_taken, x[row[part]], starts[path]))
        is_first = np.diff(row, prepend=-1) > 0
        before = np.where(is_first, model.scores(starts[path : path + 1]), np.roll(after, 1))
        values = np.zeros((len(x), len(columns)))
        values[row, order[step]] = after - before
        return values

    values = np.mean(progress.map("SHAP values", walk, range(len(starts))), axis=0)
    return Shap(
        "probability", float(model.scores(starts).mean()), design.owners, rows, values, len(starts)
    )


def _tree_shap(model: Predictor, x: Floats, progress: Progress, *, interactions: bool) -> Floats:
    stage = "SHAP interactions" if interactions else "SHAP values"
    if isinstance(model, Boosted):
        boosters = [model.booster]
    else:
        assert isinstance(model, Forest)
        boosters = progress.run(stage, lambda: as_boosters(model))

    def explain(rows: Floats) -> Floats:
        matrix = xgboost.DMatrix(rows, nthread=1)
        total = np.zeros(1)
        for booster in boosters:
            progress.check()
            total = total + booster.predict(
                matrix, pred_contribs=not interactions, pred_interactions=interactions
            )
        return total

    # Each call is kept short, so that Cancel is noticed.
    step = max(1, 100 // x.shape[1]) if interactions else 100
    chunks = [x[start : start + step] for start in range(0, len(x), step)]
    return np.concatenate(progress.map(stage, explain, chunks))
