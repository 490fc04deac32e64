"""One system's decisions, as the probes need them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError
from fairgui.data.groups import Grouping
from fairgui.data.sides import NEITHER
from fairgui.fairness.counts import KINDS
from fairgui.fairness.results import Fairness
from fairgui.fairness.rules import Rules
from fairgui.fairness.significance import holm

_MOST_CELLS = 4_000_000


@dataclass(frozen=True, eq=False)
class Cases:
    decisions: Ints
    outcomes: Ints | None
    groupings: Sequence[Grouping]
    fairness: Fairness
    rules: Rules

    @cached_property
    def decided(self) -> Bools:
        return self.decisions != NEITHER

    @cached_property
    def kinds(self) -> Ints:
        """Each row's kind of person, numbered as in `counts`. It holds only where `decided`."""
        return 2 * (NEITHER if self.outcomes is None else self.outcomes) + self.decisions

    def counted(self, grouping: Grouping, places: Ints, size: int) -> Ints:
        """People by place, group and kind. A negative place leaves a row out."""
        shape = size, len(grouping.groups), len(KINDS)
        if shape[0] * shape[1] > _MOST_CELLS:
            raise UserError(
                f"The {shape[1]:,} groups by “{grouping.attribute}” cannot be compared in "
                f"{size:,} places at once.",
                "Merge some groups, or choose a column with fewer values.",
            )
        kept = self.decided & (places >= 0)
        cells = np.ravel_multi_index([places[kept], grouping.of_row[kept], self.kinds[kept]], shape)
        return np.bincount(cells, minlength=int(np.prod(shape))).reshape(shape)

    def reference_in(self, grouping: Grouping) -> int | None:
        reference = self.fairness.breakdowns[grouping.attribute].reference
        return None if reference is None else grouping.groups.index(reference)

    def pairs_in(self, grouping: Grouping) -> list[tuple[int, int]]:
        """Each group that has anyone in it, with the reference."""
        reference = self.reference_in(grouping)
        sizes = self.fairness.breakdowns[grouping.attribute].counts.sizes
        if reference is None:
            return []
        return [(at, reference) for at in np.flatnonzero(sizes).tolist() if at != reference]


def adjusted(p: Sequence[float] | Floats) -> list[float]:
    """Holm's adjustment over the tests that could be made. The others stay undefined."""
    values = np.array(p, dtype=float)
    values[~np.isnan(values)] = holm(values[~np.isnan(values)])
    return values.tolist()
