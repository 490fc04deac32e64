"""The flip test: scoring the same people again with only a protected attribute changed."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.explain.dependence import grid_of, labels_of, with_level
from fairgui.models.training import Trained

FLIP_ROWS = 10_000

_MOST_VALUES = 8


@dataclass(frozen=True, eq=False)
class Flips:
    rows: Ints
    as_they_are: Floats
    # The values that were tried, and by value and row, the score with that value.
    labels: list[str]
    flipped: Floats


def flip_test(rounds: Sequence[Trained], attribute: str, progress: Progress) -> Flips:
    """Whatever repeats the attribute changes with it. A person's own value changes nothing."""
    each = FLIP_ROWS // len(rounds)
    source = rounds[0].design.source(attribute)
    levels = grid_of(rounds[0].design, source, _MOST_VALUES)

    def scores(trained: Trained, level: int) -> Floats:
        design = trained.design
        flipped = trained.predictor.scores(
            with_level(design, design.final.x_test[:each], source, level)
        )
        is_own = source.levels(design.test_rows[:each]) == level
        return np.where(is_own, trained.test_scores[:each], flipped)

    return Flips(
        rows=np.concatenate([trained.design.test_rows[:each] for trained in rounds]),
        as_they_are=np.concatenate([trained.test_scores[:each] for trained in rounds]),
        labels=labels_of(source, levels),
        flipped=np.hstack([progress.map("Flip test", partial(scores, t), levels) for t in rounds]),
    )
