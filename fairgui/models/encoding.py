"""Turning inputs into a matrix, while remembering what each of its columns stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.models.inputs import Input

MOST_LEVELS = 50
RARER_VALUES = "(any rarer value)"

# Fewer rows than this can line up with a protected group by coincidence.
_ROWS_TO_PROVE_A_DUPLICATE = 5


@dataclass(frozen=True, eq=False)
class Feature:
    """One column of the matrix: an input's number, whether it is empty, or one of its levels."""

    input: Input
    role: Literal["value", "empty", "level"]
    # The feature's value for each level of the input.
    of_level: Floats
    label: str = ""
    # The level that a category's features are measured against. It has no feature of its own.
    baseline: str = ""
    # The protected attribute that this feature merely repeats, if any.
    repeats: str | None = None

    @property
    def owner(self) -> str:
        """The input that ablation and explanations credit with this feature."""
        return self.repeats or self.input.name

    def values(self, rows: Ints) -> Floats:
        return self.of_level[self.input.levels(rows)]


def learn_features(
    inputs: Sequence[Input],
    protected: Sequence[Input],
    train: Ints,
    progress: Progress,
    baselines: Mapping[str, str] | None = None,
) -> list[Feature]:
    """The features that vary among the training rows."""
    attribute_levels = {attribute.name: attribute.levels(train) for attribute in protected}
    features = []
    for position, source in enumerate(inputs):
        progress.report("Preparing inputs", position / len(inputs))
        levels = source.levels(train)
        others = {} if source.name in attribute_levels else attribute_levels
        if source.kind == "category":
            features += _category_features(
                source, levels, others, (baselines or {}).get(source.name)
            )
        else:
            features += _number_features(source, levels, others)
    return features


def _number_features(source: Input, levels: Ints, protected: dict[str, Ints]) -> list[Feature]:
    empty = np.isnan(source.of_level)
    features = []
    for feature in (
        Feature(source, "value", source.of_level),
        Feature(source, "empty", empty.astype(float)),
    ):
        values = feature.of_level[levels]
        distinct = np.unique(values[~np.isnan(values)])
        if len(distinct) == 2:
            feature = replace(feature, repeats=_repeated(values == distinct[1], protected))
        if len(distinct) > 1:
            features.append(feature)
    return features


def _category_features(
    source: Input, levels: Ints, protected: dict[str, Ints], wanted: str | None
) -> list[Feature]:
    counts = np.bincount(levels, minlength=len(source.of_level))
    named = np.argsort(-counts, kind="stable")[: min(source.may_name(counts).sum(), MOST_LEVELS)]
    members = [(source.label(level), source.of_level == level) for level in named.tolist()]
    if len(named) < np.count_nonzero(counts):
        members.append((RARER_VALUES, ~np.isin(source.of_level, named)))
    features = [
        Feature(
            source,
            "level",
            is_in.astype(np.float32),
            label,
            "",
            _repeated(is_in[levels], protected),
        )
        for label, is_in in members
    ]
    # With a feature for every level, or a repeating level as the baseline, the remaining features
    # would still add up to the protected group after ablation had removed the one that repeats it.
    baseline = next((feature for feature in features if not feature.repeats), features[0])
    baseline = next((feature for feature in features if feature.label == wanted), baseline)
    return [replace(f, baseline=baseline.label) for f in features if f is not baseline]


def _repeated(flag: Bools, protected: dict[str, Ints]) -> str | None:
    """The protected attribute whose value alone decides this yes-or-no feature."""
    for name, levels in protected.items():
        people, flagged = np.bincount(levels), np.bincount(levels, flag)
        if ((flagged == 0) | (flagged == people)).all():
            # The first person at a level proves nothing: only the others can agree with them.
            agreeing = np.maximum(people - 1, 0)
            proof = min(agreeing[flagged > 0].sum(), agreeing[flagged == 0].sum())
            if proof >= _ROWS_TO_PROVE_A_DUPLICATE:
                return name
    return None


def encode(features: Sequence[Feature], rows: Ints) -> Floats:
    """The matrix for these rows. Empty numbers are NaN until `fill` gives them a median."""
    matrix = np.empty((len(rows), len(features)), dtype=np.float32)
    for position, feature in enumerate(features):
        matrix[:, position] = feature.values(rows)
    return matrix


def medians(matrix: Floats) -> Floats:
    present = (column[~np.isnan(column)] for column in matrix.T)
    return np.array([np.median(values) if len(values) else 0 for values in present], np.float32)


def fill(matrix: Floats, fillers: Floats) -> Floats:
    return np.where(np.isnan(matrix), fillers, matrix)


def positions_by(names: Iterable[str]) -> dict[str, list[int]]:
    """For each name, the positions at which it occurs."""
    positions: dict[str, list[int]] = {}
    for position, name in enumerate(names):
        positions.setdefault(name, []).append(position)
    return positions
