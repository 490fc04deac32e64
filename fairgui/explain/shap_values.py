"""Exact SHAP values and interactions for a sample of test rows, by the user's own columns."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.models.design import Design
from fairgui.models.encoding import positions_by
from fairgui.models.predictors import Boosted, Forest, Linear, Predictor
from fairgui.models.training import Trained

SHAP_ROWS = 2000
INTERACTION_ROWS = 200


@dataclass(frozen=True, eq=False)
class Shap:
    # "log-odds" or "probability". On that scale, base + a row's values = the model's output.
    scale: str
    base: float
    inputs: list[str]
    rows: Ints
    # By row and input; for interactions by row, input and input, with main effects on the diagonal.
    values: Floats

    def importance(self) -> dict[str, float]:
        """Mean |SHAP| for each input, largest first."""
        means = np.abs(self.values).mean(axis=0).tolist()
        return dict(sorted(zip(self.inputs, means, strict=True), key=lambda pair: -pair[1]))


def shap_values(trained: Trained, progress: Progress) -> Shap:
    design = trained.design
    x = design.final.x_test[:SHAP_ROWS]
    if isinstance(model := trained.predictor, Linear):
        centre = design.final.x_train.mean(axis=0, dtype=float)
        base = np.full(len(x), model.intercept + centre @ model.weights)
        by_feature = np.column_stack([(x - centre) * model.weights, base])
    else:
        by_feature = _tree_shap(model, x, progress, interactions=False)
    inputs, belongs = _membership(design)
    base_value = float(by_feature[0, -1])
    return Shap(_scale(model), base_value, inputs, design.test_rows[: len(x)], by_feature @ belongs)


def shap_interactions(trained: Trained, progress: Progress) -> Shap:
    design = trained.design
    x = design.final.x_test[:INTERACTION_ROWS]
    by_feature = _tree_shap(trained.predictor, x, progress, interactions=True)
    inputs, belongs = _membership(design)
    values = belongs.T @ by_feature @ belongs
    base = float(by_feature[0, -1, -1])
    return Shap(_scale(trained.predictor), base, inputs, design.test_rows[: len(x)], values)


def _scale(model: Predictor) -> str:
    return "probability" if isinstance(model, Forest) else "log-odds"


def _membership(design: Design) -> tuple[list[str], Floats]:
    """The inputs, and a matrix that sums features into them and drops the base value."""
    positions = positions_by(feature.owner for feature in design.features)
    belongs = np.zeros((len(design.features) + 1, len(positions)))
    for column, features in enumerate(positions.values()):
        belongs[features, column] = 1
    return list(positions), belongs


def _tree_shap(model: Predictor, x: Floats, progress: Progress, *, interactions: bool) -> Floats:
    import xgboost

    from fairgui.explain.forest_as_boosters import as_boosters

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
