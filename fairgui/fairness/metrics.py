"""The rates, each as a ratio of two sums of counts, and which of them share a test."""

from dataclasses import dataclass
from functools import cache
from typing import Literal

import numpy as np

from fairgui.core.arrays import Bools, Ints
from fairgui.fairness.counts import FN, FP, TN, TP, UNKNOWN_NEGATIVE, UNKNOWN_POSITIVE

PositiveIs = Literal["favourable", "adverse"]

POSITIVES = (TP, FP, UNKNOWN_POSITIVE)
NEGATIVES = (TN, FN, UNKNOWN_NEGATIVE)
KNOWN = (TN, FP, FN, TP)
_BY_DECISION = ((UNKNOWN_NEGATIVE, (TN, FN)), (UNKNOWN_POSITIVE, (TP, FP)))


@dataclass(frozen=True)
class Metric:
    """People of the `numerator` kinds, as a share of the `denominator` kinds.

    It is undefined, never 0, where the denominator is empty.
    """

    key: str
    name: str
    numerator: tuple[int, ...]
    denominator: tuple[int, ...]
    # Metrics with the same test are complements. None means described, but not tested.
    test: str | None = None
    higher_is_worse: bool = False

    @property
    def is_decision_rate(self) -> bool:
        return self.test == "decision"

    def of(self, people: Ints) -> tuple[Ints, Ints]:
        """Numerators and denominators, from counts whose last axis is the kind of person.

        Both are 0 for a rate that needs the outcomes of a decision for which none is known.
        """
        seen = np.ones(people.shape[:-1], dtype=bool)
        for unknown, kinds in _BY_DECISION:
            if not self.is_decision_rate and set(kinds) & set(self.denominator):
                seen &= ~_unseen(people, unknown, kinds)
        k, n = (people[..., kinds].sum(axis=-1) for kinds in (self.numerator, self.denominator))
        return k * seen, n * seen


@cache
def metrics(positive_is: PositiveIs) -> dict[str, Metric]:
    """Every metric by key. Of an error rate and its complement, the one to lead with is first."""
    adverse = positive_is == "adverse"
    good, bad = (NEGATIVES, POSITIVES) if adverse else (POSITIVES, NEGATIVES)
    everyone = POSITIVES + NEGATIVES
    records = (
        Metric("favourable_rate", "Favourable rate", good, everyone, "decision"),
        Metric("adverse_rate", "Adverse rate", bad, everyone, "decision", True),
        Metric("base_rate", "Base rate", (TP, FN), KNOWN),
        Metric("fpr", "False positive rate", (FP,), (FP, TN), "fpr", adverse),
        Metric("tnr", "True negative rate", (TN,), (FP, TN), "fpr", not adverse),
        Metric("fnr", "False negative rate", (FN,), (TP, FN), "tpr", not adverse),
        Metric("tpr", "True positive rate", (TP,), (TP, FN), "tpr", adverse),
        # A group is worse off if its adverse decisions are wrong more often, or if it has to be a
        # surer bet than others to get the favourable one.
        Metric("ppv", "Positive predictive value", (TP,), (TP, FP), "ppv", not adverse),
        Metric("npv", "Negative predictive value", (TN,), (TN, FN)),
        Metric("accuracy", "Accuracy", (TP, TN), KNOWN),
    )
    return {metric.key: metric for metric in records}


def opportunity_metric(positive_is: PositiveIs) -> str:
    """The error that wrongly denies the good decision, which equal opportunity compares."""
    return "fpr" if positive_is == "adverse" else "fnr"


def is_one_sided(people: Ints) -> bool:
    """Whether some decision was given, yet has no known outcome among these people.

    Repayment is known just for approved loans. Reading the missing kinds as zero would give a true
    positive rate of 100%.
    """
    return any(_unseen(people, unknown, kinds) for unknown, kinds in _BY_DECISION)


def _unseen(people: Ints, unknown: int, kinds: tuple[int, ...]) -> Bools:
    right, wrong = kinds
    return (people[..., unknown] > 0) & (people[..., right] + people[..., wrong] == 0)
