"""What to call a system's decisions and outcomes in a sentence."""

from dataclasses import dataclass

from fairgui.audit.plan import Plan
from fairgui.audit.results import Origin
from fairgui.core.errors import in_words
from fairgui.data.sides import NEITHER, POSITIVE, Sides
from fairgui.data.table import Table
from fairgui.views.figures import counted, mid_sentence, people, percent


@dataclass(frozen=True)
class Phrases:
    """Each finishes "These people …"."""

    positive_decision: str
    negative_decision: str
    positive_outcome: str
    negative_outcome: str
    positive_is_good: bool

    def of_metric(self, key: str) -> tuple[str, str]:
        """Whom a rate is about ("" for everyone), and what it counts among them."""
        good, bad = self.positive_decision, self.negative_decision
        if not self.positive_is_good:
            good, bad = bad, good
        return {
            "favourable_rate": ("", good),
            "adverse_rate": ("", bad),
            "base_rate": ("", self.positive_outcome),
            "fpr": (self.negative_outcome, self.positive_decision),
            "tnr": (self.negative_outcome, self.negative_decision),
            "tpr": (self.positive_outcome, self.positive_decision),
            "fnr": (self.positive_outcome, self.negative_decision),
            "ppv": (self.positive_decision, self.positive_outcome),
            "npv": (self.negative_decision, self.negative_outcome),
            "accuracy": ("", "got the decision that matched their outcome"),
        }[key]

    def meaning(self, key: str) -> str:
        among, what = self.of_metric(key)
        return f"of people who {among}, the share who {what}" if among else f"the share who {what}"


def phrases_for(plan: Plan, origin: Origin, decisions: Sides, outcome: Sides | None) -> Phrases:
    wording, good = plan.wording, plan.positive_is == "favourable"
    if origin in ("model", "alternative"):
        verb = "accepted" if good else "flagged"
        decided = f"were {verb} by the {origin}", f"were not {verb} by the {origin}"
    elif origin == "score":
        scored = f"had {plan.amount.column}" if plan.amount and plan.splits_the_amount else "scored"
        positive, negative = score_sides(decisions)
        decided = f"{scored} {positive}", f"{scored} {negative}"
        if (words := plan.framing.score_words) and not plan.splits_the_amount:
            words = words if good else words[::-1]
            decided = f"{words[0]} ({positive})", f"{words[1]} ({negative})"
    elif words := plan.framing.decision_words:
        decided = words if good else words[::-1]
    else:
        decided = (
            f"got the decision {_either(decisions.positive_labels)}",
            f"got the decision {_either(decisions.negative_labels)}"
            if decisions.negative_labels
            else "got another decision",
        )
    if origin == ("decision" if plan.decision else "score"):
        decided = wording.positive_decision or decided[0], wording.negative_decision or decided[1]
    return Phrases(*decided, *outcome_phrases(plan, outcome), positive_is_good=good)


def score_sides(scores: Sides) -> tuple[str, str]:
    """Such as "5 or more" and "under 5"."""
    assert scores.cutoff is not None
    scale = scores.scale
    if scores.median is None or scale.labels:
        return scale.sides(scores.cutoff)
    median = f"the median ({scale.written(round(scale.sign * scores.median, 10))})"
    beyond, short = ("below", "above") if scale.low_is_positive else ("above", "below")
    return f"{beyond} {median}", f"at or {short} {median}"


def outcome_phrases(plan: Plan, outcome: Sides | None) -> tuple[str, str]:
    if not (outcome and plan.outcome):
        return "", ""
    column = plan.outcome.column
    return (
        plan.wording.positive_outcome or f"had {column} {_either(outcome.positive_labels)}",
        plan.wording.negative_outcome or f"had {column} {_either(outcome.negative_labels)}",
    )


def echo(sides: Sides, positive_phrase: str, *, is_good: bool | None = None) -> str:
    """Says a choice back with its counts, so that a wrong one is noticed."""
    positive, known = int((sides.of_row == POSITIVE).sum()), int((sides.of_row != NEITHER).sum())
    sentence = f"{positive:,} of {people(known)} ({percent(positive / known)}) {positive_phrase}"
    if is_good is None:
        return f"{sentence}."
    return f"{sentence}, which is {'good' if is_good else 'bad'} for them."


def _either(labels: tuple[str, ...]) -> str:
    return in_words((f"“{label}”" for label in labels), "or")


def set_aside(sides: Sides) -> str:
    """Who is on neither side, and why. Empty if nobody is."""
    reasons = [
        f"{people(count)} ({mid_sentence(reason)})"
        for reason, count in sides.neither.items()
        if count
    ]
    return f"Set aside: {in_words(reasons)}." if reasons else ""


def rows_set_aside(table: Table) -> str:
    rows = sum(table.set_aside.values())
    return f"Filters and other steps set aside {counted(rows, 'row')} first." * bool(rows)
