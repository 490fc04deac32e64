"""What a mitigation method is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.options import Choice
from fairgui.data.scale import Scale
from fairgui.fairness.counts import JOINER
from fairgui.fairness.metrics import PositiveIs
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.models.design import Design
from fairgui.models.predictors import Blend, Predictor
from fairgui.models.training import Trained, fit_on

TOO_SMALL = -1


class Alternative(Choice, frozen=True):
    """One method at one setting. What `aim` and `strength` mean is up to the method."""

    # The key of the system that it is an alternative to.
    base: str
    method: str
    aim: str = ""
    strength: float = 0.0
    balanced: bool = False
    # Inputs of the base model that it is not told.
    without: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Groups:
    """The groups of one attribute, or of an intersection."""

    groupings: Sequence[Grouping]

    @classmethod
    def named(cls, groupings: Sequence[Grouping], attributes: Sequence[str]) -> Groups:
        return cls([g for name in attributes for g in groupings if g.attribute == name])

    @cached_property
    def labels(self) -> list[str]:
        return [JOINER.join(each) for each in product(*(g.groups for g in self.groupings))]

    def of(self, rows: Ints) -> Ints:
        codes = [grouping.of_row[rows] for grouping in self.groupings]
        return np.ravel_multi_index(codes, [len(grouping.groups) for grouping in self.groupings])

    def steering(self, rows: Ints) -> Ints:
        """Each row's group, or TOO_SMALL where that would have a method chase noise."""
        groups = self.of(rows)
        return np.where(np.bincount(groups)[groups] >= SMALL_GROUP, groups, TOO_SMALL)


@dataclass(frozen=True, eq=False)
class Scored:
    rows: Ints
    scores: Floats


@dataclass(frozen=True, eq=False)
class Verdicts:
    """For the rows that a trial judges."""

    scores: Floats
    decisions: Bools
    # Only where the decisions are this model's scores at the usual cut-off.
    predictor: Predictor | None = None
    remarks: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Trial:
    """Rows to learn from, and other rows to decide about."""

    # The base system's scores. None comes from a model that was fitted on its own row.
    known: Scored
    judged: Scored
    cutoff: float
    scale: Scale
    # For every row of the table.
    outcomes: Ints
    target: Groups
    attributes: Sequence[Groups]
    positive_is: PositiveIs
    seed: int
    # The base model, whose design has this trial's two sides. None for recorded scores.
    base: Trained | None
    progress: Progress

    @property
    def model(self) -> Trained:
        assert self.base is not None
        return self.base

    @property
    def design(self) -> Design:
        return self.model.design

    @property
    def unchanged(self) -> Verdicts:
        return Verdicts(self.judged.scores, self.judged.scores >= self.cutoff)

    def with_design(self, design: Design, progress: Progress) -> Trial:
        return replace(self, base=replace(self.model, design=design), progress=progress)

    def without(self, names: Sequence[str]) -> Trial:
        if not names:
            return self
        if not (design := self.design.without(names)).features:
            raise UserError(
                f"Without {quoted(names)} there is nothing to learn from.", "Include more inputs."
            )
        return self.with_design(design, self.progress)

    def refitted(self) -> Verdicts:
        final = self.design.final
        return self.verdicts(self.fit(final.x_train, final.y_train, None))

    def verdicts(self, predictor: Predictor) -> Verdicts:
        scores = predictor.scores(self.design.final.x_test)
        return Verdicts(scores, scores >= self.cutoff, predictor)

    def fit(
        self, x: Floats, y: Ints, weights: Floats | None, *, quickly: bool = False
    ) -> Predictor:
        """The base model again, with its own settings, on these rows."""
        if self.model.kind.blend == "learned":
            raise UserError(
                f"{self.model.kind.name} cannot be fitted again on other rows, weights or inputs.",
                "Start from another model.",
            )
        split = replace(self.design.final, x_train=x, y_train=y)

        def one(part: Trained) -> Predictor:
            settings = part.kind.quicker(part.settings) if quickly else part.settings
            return fit_on(
                split, part.kind, self.design, part.recipe.terms, settings, self.progress, weights
            )

        members = self.model.members
        return Blend([one(member) for member in members], None) if members else one(self.model)

    def groups_among(self, rows: Ints, *, needing: Sequence[int] = ()) -> Ints:
        """The steering groups, once each is known to have the outcomes that are needed."""
        groups = self.target.steering(rows)
        steering = np.unique(groups[groups != TOO_SMALL])
        if len(steering) < 2:
            raise UserError(
                f"Fewer than two groups have {SMALL_GROUP} people to learn from.",
                "Merge some groups, or choose another attribute.",
            )
        for outcome in needing:
            if len(lacking := np.setdiff1d(steering, groups[self.outcomes[rows] == outcome])):
                raise UserError(
                    f"Everyone in {quoted(self.target.labels[at] for at in lacking)} has the same "
                    "outcome, among the rows to learn from.",
                    "Merge that group with another, or use another method.",
                )
        return groups
