"""The tolerance and significance level, and the state that they give a gap."""

from enum import StrEnum
from fractions import Fraction
from functools import cache
from typing import Annotated

from msgspec import Meta, structs

from fairgui.data.options import Choice

SMALL_GROUP = 30


class State(StrEnum):
    """In the order in which findings are listed."""

    DISPARITY = "disparity"
    INCONCLUSIVE = "inconclusive"
    WITHIN_TOLERANCE = "within_tolerance"
    NOT_ASSESSABLE = "not_assessable"


class Rules(Choice, frozen=True):
    # Decision rates are judged by their ratio, and other rates by their difference.
    lowest_ratio: Annotated[float, Meta(gt=0, le=1)] = 0.8
    highest_ratio: Annotated[float, Meta(ge=1, le=100)] = 1.25
    largest_difference: Annotated[float, Meta(ge=0, le=1)] = 0.05
    alpha: Annotated[float, Meta(ge=0.0001, le=0.5)] = 0.05
    draws: Annotated[int, Meta(ge=0, le=100_000)] = 1000
    all_pairs: bool = False
    # The data then pick the reference, so every pair is tested.
    highest_rate_is_reference: bool = False
    judges_adverse_rate: bool = True

    @property
    def compares_all_pairs(self) -> bool:
        return self.all_pairs or self.highest_rate_is_reference

    def for_comparing_systems(self) -> Rules:
        """No draws, and only gaps from references that are the same for every system."""
        return structs.replace(self, draws=0, all_pairs=False, highest_rate_is_reference=False)

    def without_tolerance(self) -> Rules:
        """The rules that a gap's figures depend on, as opposed to its state."""
        return structs.replace(self, lowest_ratio=1, highest_ratio=1, largest_difference=0, alpha=0)

    def bounds(self, *, by_ratio: bool) -> tuple[float, float]:
        if by_ratio:
            return self.lowest_ratio, self.highest_ratio
        return -self.largest_difference, self.largest_difference

    def is_beyond(self, k: int, n: int, k0: int, n0: int, *, by_ratio: bool) -> bool:
        """In exact arithmetic, because 6/10 against 15/20 is 0.8, though floats say 0.7999…

        Any rate above 0 is beyond every ratio of a reference rate of 0.
        """
        low, high = map(_exact, self.bounds(by_ratio=by_ratio))
        gap, unit = (k * n0, k0 * n) if by_ratio else (k * n0 - k0 * n, n * n0)
        return (
            gap * low.denominator < low.numerator * unit
            or gap * high.denominator > high.numerator * unit
        )

    def decides_beyond(self, k: int, n: int, k0: int, n0: int) -> bool:
        """From the counts of favourable decisions: whether any rate that is judged is beyond."""
        return self.is_beyond(k, n, k0, n0, by_ratio=True) or (
            self.judges_adverse_rate and self.is_beyond(n - k, n, n0 - k0, n0, by_ratio=True)
        )


@cache
def _exact(bound: float) -> Fraction:
    return Fraction(repr(bound))
