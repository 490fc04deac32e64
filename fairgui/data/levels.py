"""A column's distinct values, once spellings that mean the same are joined."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Ints
from fairgui.data.text import MISSING_MARKS, match_keys, tidy

# Past this many values, a column is amounts or identifiers, and their order is of no use.
_MOST_SORTED = 100_000


@dataclass(frozen=True, eq=False)
class Levels:
    of_spelling: Ints
    keys: pa.Array
    labels: pa.Array
    counts: Ints

    def __len__(self) -> int:
        return len(self.labels)

    def among(self, keys: Iterable[str]) -> Bools:
        found = pc.is_in(self.keys, pa.array(list(keys), pa.string()))
        return found.to_numpy(zero_copy_only=False)

    @cached_property
    def missing(self) -> Bools:
        return self.among(MISSING_MARKS)

    def share(self, chosen: Bools) -> float:
        """The chosen levels' share of the rows that have a value."""
        return int(self.counts[chosen].sum()) / max(int(self.counts[~self.missing].sum()), 1)

    def most_common(self, most: int) -> dict[str, int]:
        chosen = np.argsort(-self.counts, kind="stable")[:most]
        return dict(
            zip(self.labels.take(chosen).to_pylist(), self.counts[chosen].tolist(), strict=True)
        )

    def commonest(self, among: Bools, most: int = 500) -> list[str]:
        chosen = np.flatnonzero(among)
        # Among millions of values, any will do as examples.
        chosen = chosen[:_MOST_SORTED]
        chosen = chosen[np.argsort(-self.counts[chosen], kind="stable")[:most]]
        return self.labels.take(chosen).to_pylist()


def levels_of(spellings: pa.Array, counts: Ints) -> Levels:
    labels = tidy(spellings)
    keys = match_keys(labels)
    if len(keys) > _MOST_SORTED and (keys.equals(spellings) or len(pc.unique(keys)) == len(keys)):
        return Levels(np.arange(len(keys), dtype=np.int32), keys, labels, counts)
    table = pa.table({"key": keys, "label": labels, "count": counts})
    by_label = table.group_by(["key", "label"], use_threads=False).aggregate([("count", "sum")])
    # The commonest spelling names a level. Ties go alphabetically, whatever the row order.
    ranked = by_label.sort_by([("count_sum", "descending"), ("label", "ascending")])
    by_key = ranked.group_by("key", use_threads=False)
    levels = by_key.aggregate([("label", "first"), ("count_sum", "sum")]).sort_by("key")
    level_keys = levels["key"].combine_chunks()
    return Levels(
        of_spelling=pc.index_in(keys, level_keys).to_numpy(),
        keys=level_keys,
        labels=levels["label_first"].combine_chunks(),
        counts=levels["count_sum_sum"].to_numpy(),
    )
