"""A decision tree as questions about the user's own columns."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fairgui.data.numbers import plain_number, short_number
from fairgui.models.encoding import Feature


@dataclass(frozen=True)
class Branch:
    # The input that was asked about, and the answer that leads here. Both are empty at the root.
    input: str
    answer: str
    rows: int
    # The share of those training rows with the positive outcome, which is a leaf's score.
    score: float
    children: tuple[Branch, ...]

    def leaves(self, path: tuple[Branch, ...] = ()) -> Iterator[tuple[Branch, ...]]:
        """The way from below the root to each leaf."""
        if not self.children:
            yield path
        for child in self.children:
            yield from child.leaves((*path, child))


def branches(
    tree: Any, features: Sequence[Feature], node: int = 0, name: str = "", answer: str = ""
) -> Branch:
    children: tuple[Branch, ...] = ()
    if tree.children_left[node] >= 0:
        feature = features[tree.feature[node]]
        nodes = tree.children_left[node], tree.children_right[node]
        answers = _answers(feature, float(tree.threshold[node]))
        children = tuple(
            branches(tree, features, n, feature.input.name, a)
            for n, a in zip(nodes, answers, strict=True)
        )
    return Branch(
        name, answer, int(tree.n_node_samples[node]), float(tree.value[node, 0, 1]), children
    )


def _answers(feature: Feature, threshold: float) -> tuple[str, str]:
    """For the rows at or under the threshold, and for those over it."""
    source = feature.input
    if feature.role != "value":
        if feature.role == "level" and len(source.of_level) == 2:
            return feature.baseline, feature.label
        label = "empty" if feature.role == "empty" else feature.label
        return f"not {label}", label
    values = source.of_level.astype(np.float32)
    under = np.where(values <= threshold, values, np.nan)
    over = np.where(values > threshold, values, np.nan)
    last, first = int(np.nanargmax(under)), int(np.nanargmin(over))
    if source.kind == "ordered":
        return f"up to {source.label(last)}", f"from {source.label(first)}"
    # The shortest number that divides the rows exactly as the tree does.
    roundings = (float(f"{threshold:.{digits}g}") for digits in range(1, 10))
    cut = next(
        (at for at in roundings if values[last] <= np.float32(at) < values[first]), threshold
    )
    text = short_number(cut) if abs(cut) >= 10_000 and not cut % 1 else plain_number(cut)
    return f"{text} or less", f"over {text}"
