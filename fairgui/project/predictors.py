"""Fitted models as plain numbers. None of them holds a row of the data."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from msgspec import Raw, Struct

from fairgui.core.arrays import Floats, Ints
from fairgui.models.predictors import (
    Blend,
    Boosted,
    Forest,
    Kernel,
    Linear,
    Predictor,
    Tree,
    as_value,
)


class _Linear(Struct, tag="linear"):
    weights: Floats
    intercept: float
    products: list[tuple[int, int, float]]


class _Forest(Struct, tag="forest"):
    features: int
    # For each tree. The other arrays hold one tree's nodes after another's.
    nodes: list[int]
    depths: list[int]
    feature: Ints
    threshold: Floats
    left: Ints
    right: Ints
    score: Floats
    rows: Ints
    weight: Floats


class _Boosted(Struct, tag="xgboost"):
    # XGBoost's own JSON, which its later versions promise to read.
    model: Raw


class _Kernel(Struct, tag="kernel"):
    mean: Floats
    scale: Floats
    centre_rows: Ints
    weights: Floats
    intercept: float


class _Blend(Struct, tag="blend"):
    # Places on the shelf.
    members: list[int]
    weighing: int | None


StoredPredictor = _Linear | _Forest | _Boosted | _Kernel | _Blend


class Shelf:
    """Each model once, though an ensemble shares its members with others."""

    def __init__(self, stored: list[StoredPredictor] | None = None) -> None:
        self.stored = stored or []
        self._places: dict[Any, int] = {}
        self._taken: dict[int, Predictor] = {}

    def put(self, model: Predictor) -> int:
        if model not in self._places:
            self.stored.append(self._stored(model))
            self._places[model] = len(self.stored) - 1
        return self._places[model]

    def take(self, place: int, fitted_on: Callable[[], Floats]) -> Predictor:
        """`fitted_on` gives the matrix that the model learned from."""
        if place not in self._taken:
            self._taken[place] = self._restored(self.stored[place], fitted_on)
        return self._taken[place]

    def _stored(self, model: Predictor) -> StoredPredictor:
        match model:
            case Linear():
                return _Linear(model.weights, model.intercept, list(model.products))
            case Boosted():
                return _Boosted(Raw(model.json))
            case Kernel():
                return _Kernel(
                    model.mean, model.scale, model.centre_rows, model.weights, model.intercept
                )
            case Blend():
                weighing = self.put(model.weighing) if model.weighing else None
                return _Blend(list(map(self.put, model.members)), weighing)
        assert isinstance(model, Forest)

        def joined(field: str) -> Any:
            return np.concatenate([getattr(tree, field) for tree in model.trees])

        return _Forest(
            features=model.trees[0].n_features,
            nodes=[tree.node_count for tree in model.trees],
            depths=[tree.max_depth for tree in model.trees],
            feature=joined("feature"),
            threshold=joined("threshold"),
            left=joined("children_left"),
            right=joined("children_right"),
            score=joined("value")[:, 0, 1],
            rows=joined("n_node_samples"),
            weight=joined("weighted_n_node_samples"),
        )

    def _restored(self, model: StoredPredictor, fitted_on: Callable[[], Floats]) -> Predictor:
        match model:
            case _Linear():
                return Linear(model.weights, model.intercept, model.products)
            case _Boosted():
                return Boosted(bytes(model.model))
            case _Kernel():
                centres = (fitted_on()[model.centre_rows] - model.mean) / model.scale
                return Kernel(
                    model.mean,
                    model.scale,
                    centres,
                    model.centre_rows,
                    model.weights,
                    model.intercept,
                )
            case _Blend():
                weighing = None if model.weighing is None else self.take(model.weighing, fitted_on)
                assert weighing is None or isinstance(weighing, Linear)
                return Blend([self.take(place, fitted_on) for place in model.members], weighing)
        return Forest(list(_trees(model)))


def _trees(forest: _Forest) -> Iterator[Tree]:
    values, end = as_value(forest.score), 0
    for size, depth in zip(forest.nodes, forest.depths, strict=True):
        own = slice(end, end := end + size)
        links = forest.feature[own], forest.threshold[own], forest.left[own], forest.right[own]
        yield Tree(
            *links, values[own], forest.rows[own], forest.weight[own], forest.features, depth
        )
