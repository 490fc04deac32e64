"""The choices that belong to logistic regression alone."""

from collections.abc import Sequence
from dataclasses import dataclass

from fairgui.models.encoding import Feature


@dataclass(frozen=True)
class Terms:
    # Pairs of inputs whose product is a term.
    interactions: tuple[tuple[str, str], ...] = ()
    # Inputs that the other models may use, but the regression does not.
    without: tuple[str, ...] = ()

    def used(self, features: Sequence[Feature]) -> list[int]:
        return [at for at, feature in enumerate(features) if feature.owner not in self.without]

    def products(self, features: Sequence[Feature]) -> list[tuple[int, int]]:
        """The pairs of features to multiply. A term goes when either of its inputs does."""
        used = [at for at in self.used(features) if features[at].role != "empty"]
        return [
            (a, b)
            for first, second in self.interactions
            for a in used
            if features[a].input.name == first
            for b in used
            if features[b].input.name == second
        ]
