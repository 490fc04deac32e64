"""Impact ratios: each recorded category's rate divided by the highest."""

import math
from dataclasses import dataclass
from fractions import Fraction

from fairgui.core.arrays import Ints
from fairgui.data.groups import NOT_RECORDED
from fairgui.fairness.counts import GroupCounts

SMALL_SHARE = Fraction(2, 100)


@dataclass(frozen=True)
class Category:
    name: str
    selected: int
    people: int
    is_under_two_percent: bool
    is_excluded: bool

    @property
    def rate(self) -> float:
        return self.selected / self.people if self.people else math.nan


@dataclass(frozen=True)
class Impact:
    name: str
    categories: list[Category]
    highest: Category | None
    # People who are in no category, because an attribute is not recorded.
    unknown: int

    def ratio(self, category: Category) -> float:
        top = self.highest
        if category.is_excluded or not (category.people and top and top.selected):
            return math.nan
        return category.selected * top.people / (top.selected * category.people)

    def shortfall(self, category: Category) -> float:
        """The selections that it lacks to have the overall rate."""
        selected = sum(each.selected for each in self.categories)
        people = sum(each.people for each in self.categories)
        return category.people * selected / people - category.selected


def impact(counts: GroupCounts, selected: Ints, *, excludes_small: bool, fewest: int) -> Impact:
    """A category needs `fewest` people to set the highest rate, unless none has so many."""
    sizes = counts.sizes.tolist()
    known = [at for at, member in enumerate(counts.members) if NOT_RECORDED not in member]
    total, categories = sum(sizes[at] for at in known), []
    for at in known:
        is_small = 0 < sizes[at] < SMALL_SHARE * total
        figures = int(selected[at]), sizes[at], is_small, is_small and excludes_small
        categories.append(Category(counts.groups[at], *figures))
    highest = max(
        (each for each in categories if each.people and not each.is_excluded),
        key=lambda each: (each.people >= fewest, Fraction(each.selected, each.people), each.people),
        default=None,
    )
    return Impact(counts.name, categories, highest, sum(sizes) - total)
