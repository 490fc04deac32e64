"""Sorting explained rows into a few labelled strata by one input, for charts and tables."""

from dataclasses import dataclass

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.data.numbers import short_number
from fairgui.data.text import reading_order
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.models.inputs import EMPTY, Input

_MOST_STRATA = 12


@dataclass(frozen=True, eq=False)
class Strata:
    labels: list[str]
    of_row: Ints

    def means(self, values: Floats) -> Floats:
        """Each stratum's mean. The values may be for the first rows only; NaN where none is."""
        of_row, size = self.of_row[: len(values)], len(self.labels)
        counts = np.bincount(of_row, minlength=size)
        return np.bincount(of_row, values, size) / np.where(counts, counts, np.nan)

    def extremes(self, values: Floats) -> tuple[int, int]:
        """The strata with the highest and lowest mean."""
        return extremes(self.means(values), self.sizes)

    @property
    def sizes(self) -> Ints:
        return np.bincount(self.of_row)


def extremes(means: Floats, sizes: Ints) -> tuple[int, int]:
    """The highest and lowest, passing over tiny strata if that leaves two to compare."""
    is_solid = sizes >= SMALL_GROUP
    candidates = np.where(is_solid, means, np.nan) if is_solid.sum() > 1 else means
    return int(np.nanargmax(candidates)), int(np.nanargmin(candidates))


def strata_of(source: Input, rows: Ints, most: int = _MOST_STRATA) -> Strata:
    """Each value where there are few; otherwise the commonest values, or ranges of a number."""
    values = source.values(rows)
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    level_of = dict(zip(values.tolist(), source.levels(rows).tolist(), strict=True))
    if source.kind == "category":
        nameable = source.may_name(source.column.levels.counts)[distinct.astype(int)]
        distinct, counts = distinct[nameable], counts[nameable]
        common = distinct[np.argsort(-counts, kind="stable")[: most - (len(distinct) > most)]]
        ordered = sorted(map(int, common), key=lambda level: reading_order(source.label(level)))
        labels = [*map(source.label, ordered), "(any other value)"]
        place = np.full(len(source.of_level), len(ordered))
        place[ordered] = np.arange(len(ordered))
        of_row = place[values.astype(int)]
    else:
        starts = distinct
        if len(distinct) > most:
            shares = np.linspace(0, 1, min(most, 6), endpoint=False)
            starts = np.unique(np.nanquantile(values, shares, method="inverted_cdf"))
            # Where most rows share the lowest value, that value gets a stratum to itself.
            starts = np.union1d(starts, distinct[1]) if len(starts) < len(shares) else starts
        ends = distinct[
            np.append(np.searchsorted(distinct, starts[1:]), len(distinct))[: len(starts)] - 1
        ]

        def name(value: float) -> str:
            return short_number(value) if source.kind == "number" else source.label(level_of[value])

        def span(start: float, end: float) -> str:
            if start == end:
                return name(start)
            if source.kind == "ordered" and end == np.nanmax(source.of_level):
                return f"{name(start)} and up"
            return f"{name(start)} to {name(end)}"

        labels = [
            span(start, end) for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
        ] + [EMPTY]
        of_row = np.where(
            np.isnan(values), len(starts), np.searchsorted(starts, values, "right") - 1
        )
    used, of_row = np.unique(of_row, return_inverse=True)
    return Strata([labels[position] for position in used], of_row)
