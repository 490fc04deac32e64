"""Rewriting a scikit-learn forest as XGBoost models.

XGBoost's SHAP kernel gives the same values as the shap package's, but it is faster and releases
the GIL, so the window stays alive.
"""

from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np
import xgboost

from fairgui.models.predictors import Forest

_TREES_IN_A_BOOSTER = 10


def as_boosters(forest: Forest) -> list[xgboost.Booster]:
    """Models whose outputs add up to the forest's probability. Small ones make short tasks."""
    trees = forest.trees
    return [
        _booster(trees[start : start + _TREES_IN_A_BOOSTER], weight=1 / len(trees))
        for start in range(0, len(trees), _TREES_IN_A_BOOSTER)
    ]


def _booster(trees: Sequence[Any], weight: float) -> xgboost.Booster:
    model = {
        "gbtree_model_param": {"num_trees": str(len(trees)), "num_parallel_tree": "1"},
        "iteration_indptr": list(range(len(trees) + 1)),
        "tree_info": [0] * len(trees),
        "trees": [_tree(tree, weight) | {"id": number} for number, tree in enumerate(trees)],
    }
    learner = {
        "attributes": {},
        "gradient_booster": {"name": "gbtree", "model": model},
        "learner_model_param": {
            "base_score": "0",
            "num_class": "0",
            "num_feature": str(trees[0].n_features),
            "num_target": "1",
        },
        "objective": {"name": "reg:squarederror", "reg_loss_param": {"scale_pos_weight": "1"}},
    }
    booster = xgboost.Booster()
    booster.load_model(bytearray(msgspec.json.encode({"learner": learner, "version": [3, 2, 0]})))
    booster.set_param({"nthread": 1})
    return booster


def _tree(tree: Any, weight: float) -> dict[str, Any]:
    size = tree.node_count
    # XGBoost expects a right child straight after its left one, so the nodes are renumbered.
    forks = np.flatnonzero(tree.children_left >= 0)
    children = np.column_stack([tree.children_left[forks], tree.children_right[forks]])
    old = np.append(0, children.ravel())
    new = np.argsort(old)
    is_leaf = tree.children_left[old] < 0
    # scikit-learn goes left on x <= t, and XGBoost on x < t in single precision.
    threshold = tree.threshold[old]
    rounded = threshold.astype(np.float32)
    strict = np.where(rounded > threshold, rounded, np.nextafter(rounded, np.float32(np.inf)))
    # XGBoost's parser reads the denormal just above 0 as 0.
    strict[np.abs(strict) < 1e-37] = 1e-37
    value = tree.value[old, 0, 1] * weight
    arrays = {
        "left_children": np.where(is_leaf, -1, new[tree.children_left[old]]),
        "right_children": np.where(is_leaf, -1, new[tree.children_right[old]]),
        "parents": np.append(2**31 - 1, np.repeat(new[forks], 2)),
        "split_indices": np.where(is_leaf, 0, tree.feature[old]),
        "split_conditions": np.where(is_leaf, value, strict),
        "base_weights": value,
        "sum_hessian": tree.weighted_n_node_samples[old],
        "loss_changes": np.zeros(size),
        "default_left": np.zeros(size, dtype=int),
    }
    parameters = {"num_deleted": 0, "num_feature": tree.n_features, "num_nodes": size}
    return {name: array.tolist() for name, array in arrays.items()} | {
        "tree_param": {"size_leaf_vector": "1"} | {k: str(v) for k, v in parameters.items()}
    }
