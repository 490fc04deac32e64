"""Trees whose splits trade accuracy against strong demographic parity.

The method is that of Pereira Barata et al. (2023). A tree grows a level at a time: one histogram
counts each kind of person in each bin, for every node and candidate feature at once.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
lazy from scipy.sparse import csr_array

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.mitigation.leaves import leaf_shifts
from fairgui.models.predictors import Forest, Tree, as_value

Aggregation = Literal["max", "mean"]

_BINS = 32
# Roughly how many values go into one histogram.
_AT_ONCE = 50_000
_MOST_KINDS = 2000
_SMALLEST_LEAF = 5
_MOST_ROWS_A_TREE = 10_000
_ROWS_TO_EVEN_OUT = 12_000
# A leaf's mix of groups is pulled towards everyone's by this many rows, since small ones are noisy.
_PRIOR_ROWS = 20


@dataclass(frozen=True)
class Growth:
    trees: int
    depth: int
    theta: float
    aggregation: Aggregation


@dataclass(frozen=True, eq=False)
class FairTree(Tree):
    # By node and group: its share of the node's rows, less its share of the tree's.
    mix: Floats


def split_gains(
    left: Floats, whole: Floats, attributes: Sequence[slice], theta: float, how: Aggregation
) -> Floats:
    """The first axis counts everyone, the positive outcomes, and then each group's people.

    `whole` is the node and `left` its left side. A group that is absent from a node, or fills it,
    has no say there. Counting it as unfair would let one rare group stop every tree.
    """
    others = whole[0] - whole[1:]
    has_say = (whole[1:] > 0) & (others > 0)
    # P(left | b) − P(left | not b), over a common denominator.
    scale = has_say / np.maximum(2 * whole[1:] * others, 1)
    apart = np.abs(left[1:] * whole[0] - left[0] * whole[1:]) * scale
    groups, says = apart[1:], has_say[1:]
    if not attributes:
        unfairness = np.zeros_like(apart[0])
    elif how == "max":
        unfairness = groups.max(axis=0)
    else:
        sums = sum(groups[at].sum(0) / np.maximum(says[at].sum(0), 1) for at in attributes)
        unfairness = sums / np.maximum(sum(says[at].any(0) for at in attributes), 1)
    return (1 - theta) * apart[0] - theta * unfairness


def fit_fair_forest(
    x: Floats, y: Ints, groups: Sequence[Ints], growth: Growth, seed: int, progress: Progress
) -> Forest:
    """`groups` gives each row's group by each attribute. A negative one does not count."""
    data, rng = _binned(x, y, groups), np.random.default_rng(seed)
    trees, width = [], x.shape[1]
    for _ in range(growth.trees):
        progress.check()
        if growth.trees == 1:
            rows, candidates = np.arange(len(y)), width
        else:
            rows = np.sort(rng.integers(len(y), size=min(len(y), _MOST_ROWS_A_TREE)))
            candidates = min(round(2 * width**0.5), width)
        trees.append(_grow(data, rows, candidates, growth, rng))
    if growth.trees > 1 and growth.theta and data.attributes:
        trees = _evened_out(trees, x, data, growth.theta, rng)
    return Forest(trees)


def _evened_out(
    trees: list[FairTree], x: Floats, data: _Binned, theta: float, rng: np.random.Generator
) -> list[FairTree]:
    # As many of each kind of person, so that a rare group is measured on all its rows.
    sizes = np.bincount(data.kinds)
    chances = np.minimum(_ROWS_TO_EVEN_OUT / len(sizes) / sizes, 1)[data.kinds]
    rows = np.flatnonzero(rng.random(len(x)) < chances)
    members = data.tally[2:, data.kinds[rows]]
    differs = np.ptp(members, axis=1) > 0
    if not differs.any():
        return trees
    sample = x[rows]
    means = sum(np.column_stack([t.value[:, 0, 1], t.mix]).take(t.apply(sample), 0) for t in trees)
    means = np.asarray(means) / len(trees)
    shifts = leaf_shifts(means[:, 0], means[:, 1:], members[differs], 1 / chances[rows], theta)
    scores = (np.clip(tree.value[:, 0, 1] - tree.mix @ shifts, 0, 1) for tree in trees)
    return [replace(t, value=as_value(s)) for t, s in zip(trees, scores, strict=True)]


@dataclass(frozen=True, eq=False)
class _Binned:
    # By row and feature. A row is in bin b or a lower one when its value is at most edges[f, b].
    bins: Ints
    edges: Floats
    # A row's kind is its outcome and its groups. `tally` turns kinds into `split_gains` counts.
    kinds: Ints
    tally: Floats
    attributes: list[slice]


def _binned(x: Floats, y: Ints, groups: Sequence[Ints]) -> _Binned:
    bins, edges = np.empty(x.shape, np.uint8), np.full((x.shape[1], _BINS), np.inf)
    for at, column in enumerate(np.ascontiguousarray(x.T)):
        ordered = np.sort(column)
        values = cuts = ordered[np.append(True, ordered[1:] != ordered[:-1])]
        if len(values) > _BINS:
            # Even shares of the rows, mixed with even shares of the values so that a column that is
            # mostly zeros still has bins for the rest.
            rank = np.searchsorted(ordered, values, "right") / len(ordered)
            rank = 0.75 * rank + 0.25 * np.arange(1, len(values) + 1) / len(values)
            cuts = np.unique(values[np.searchsorted(rank, np.arange(1, _BINS) / _BINS)])
        cuts = cuts[cuts < values[-1]]
        above = values[np.searchsorted(values, cuts, "right")]
        edges[at, : len(cuts)] = (cuts.astype(float) + above) / 2
        bins[:, at] = np.searchsorted(cuts, column)
    code = np.ravel_multi_index(
        [y, *(of_row + 1 for of_row in groups)], [2, *(of_row.max() + 2 for of_row in groups)]
    )
    _, first, kinds = np.unique(code, return_index=True, return_inverse=True)
    if len(first) > _MOST_KINDS:
        raise UserError(
            f"The protected attributes and outcomes combine into over {_MOST_KINDS:,} kinds "
            "of person.",
            "Merge some groups, or audit fewer attributes.",
        )
    tally, attributes = [np.ones(len(first)), y[first]], []
    for of_row in groups:
        if members := [of_row[first] == group for group in np.unique(of_row[of_row >= 0])]:
            attributes.append(slice(len(tally) - 2, len(tally) - 2 + len(members)))
            tally += (member.astype(float) for member in members)
    return _Binned(bins, edges, kinds, np.array(tally, dtype=float), attributes)


def _grow(
    data: _Binned, rows: Ints, candidates: int, growth: Growth, rng: np.random.Generator
) -> FairTree:
    width, kind_count = data.bins.shape[1], data.tally.shape[1]
    flat, starts, kinds = data.bins.ravel(), rows * width, data.kinds[rows]
    node, tally = np.zeros(len(rows), dtype=np.intp), csr_array(data.tally)
    bin_counts = np.isfinite(data.edges).sum(axis=1) + 1
    # Level by level: the `split_gains` counts of each node, and how each node splits.
    sizes: list[Floats] = [(data.tally @ np.bincount(kinds, minlength=kind_count))[:, None]]
    splits: list[tuple[Ints, Floats, Ints]] = []
    while len(splits) < growth.depth:
        nodes = np.arange(sizes[-1].shape[1])
        tried = rng.random((len(nodes), width)).argsort(axis=1)[:, :candidates].T
        # Most features have few bins, so a candidate at a node has a run of just so many cells.
        runs = bin_counts[tried]
        firsts = runs.cumsum().reshape(runs.shape) - runs
        step, histograms = max(_AT_ONCE // (len(node) + kind_count * len(nodes)), 1), []
        for part in (slice(at, at + step) for at in range(0, candidates, step)):
            count, bins = runs[part].sum(), flat.take(starts + tried[part].take(node, 1))
            cells = (firsts[part] - firsts[part.start, 0]).take(node, 1) + bins + kinds * count
            by_kind = np.bincount(cells.ravel(), minlength=kind_count * count)
            histograms.append(tally @ by_kind.reshape(kind_count, count))
        wholes = np.tile(sizes[-1], candidates)
        whole = wholes.repeat(runs.ravel(), 1)
        earlier = (wholes.cumsum(axis=1) - wholes).repeat(runs.ravel(), 1)
        left = np.hstack(histograms).cumsum(axis=1) - earlier
        by_cell = split_gains(left, whole, data.attributes, growth.theta, growth.aggregation)
        by_cell[np.minimum(left[0], whole[0] - left[0]) < _SMALLEST_LEAF] = 0
        gains = np.zeros((*runs.shape, _BINS))
        gains[np.arange(_BINS) < runs[..., None]] = by_cell
        pick, cut = np.divmod(gains.swapaxes(0, 1).reshape(len(nodes), -1).argmax(axis=1), _BINS)
        is_fork, feature = gains[pick, nodes, cut] > 1e-12, tried[pick, nodes]
        if not is_fork.any():
            break
        first_child = np.where(is_fork, 2 * is_fork.cumsum() - 2, -1)
        splits.append((feature, data.edges[feature, cut], first_child))
        on_left = left[:, firsts[pick, nodes] + cut]
        children = np.stack([on_left, sizes[-1] - on_left], axis=2)
        sizes.append(children[:, is_fork].reshape(len(left), -1))
        if not is_fork.all():
            going_on = is_fork.take(node)
            starts, kinds, node = starts[going_on], kinds[going_on], node[going_on]
        node = first_child.take(node) + (flat.take(starts + feature.take(node)) > cut.take(node))
    return _as_tree(sizes, splits, width)


def _as_tree(sizes: list[Floats], splits: list[tuple[Ints, Floats, Ints]], width: int) -> FairTree:
    counts = np.hstack(sizes)
    people, positive, groups = counts[0], counts[1], counts[2:]
    feature, left = np.zeros(len(people), dtype=int), np.full(len(people), -1)
    threshold, start = np.zeros(len(people)), 0
    for features, edges, first_child in splits:
        level = slice(start, start := start + len(features))
        feature[level], threshold[level] = features, np.where(first_child < 0, 0, edges)
        left[level] = np.where(first_child < 0, -1, start + first_child)
    return FairTree(
        feature=feature,
        threshold=threshold,
        children_left=left,
        children_right=np.where(left < 0, -1, left + 1),
        value=as_value(positive / people),
        mix=((groups - groups[:, :1] * people / people[0]) / (people + _PRIOR_ROWS)).T,
        n_node_samples=people.astype(int),
        weighted_n_node_samples=people,
        n_features=width,
        max_depth=len(splits),
    )
