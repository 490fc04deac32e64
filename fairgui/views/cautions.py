"""What changes the meaning of a system's figures, and so must stand beside them."""

from collections.abc import Iterator

from fairgui.core.arrays import Ints
from fairgui.core.errors import quoted
from fairgui.document.blocks import Notice
from fairgui.fairness.counts import FN, FP, TN, TP, UNKNOWN_NEGATIVE, UNKNOWN_POSITIVE
from fairgui.fairness.other_pairs import hidden_gaps
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.models.oversampling import RESAMPLING_NAMES
from fairgui.views.alternatives import cautions_about
from fairgui.views.figures import p_value, people, percent
from fairgui.views.findings import ONE_SIDED, group_name, two_rates
from fairgui.views.subject import Subject


def cautions(subject: Subject) -> list[str]:
    fairness = subject.system.fairness
    if fairness.one_sided:
        return [ONE_SIDED]
    if not fairness.has_outcomes:
        return []
    checks = (_uneven_outcomes, _reversed_outcomes, _trained_on_some, _resampled, _leaky, _too_good)
    own = cautions_about(subject.results, subject.system) if subject.system.alternative else []
    return own + [text for check in checks if (text := check(subject))]


def gaps_between_others(subject: Subject, by: str = "") -> Iterator[Notice]:
    what = subject.phrases.of_metric("favourable_rate")[1]
    found = hidden_gaps(subject.system.fairness, subject.rules)
    for gap in (each for each in found if by in ("", each.attribute)):
        yield Notice(
            f"Each group is compared with its reference only. By {gap.attribute}, a wider gap lies "
            f"between two others: {two_rates(gap.behind, what, gap.ahead)}. It is beyond the "
            f"tolerance, and significant after allowing for all {gap.pairs:,} pairs (adjusted p "
            f"{p_value(gap.p_adjusted, subject.rules.alpha)}). The count of disparities leaves it "
            "out, but a conclusion should not."
        )


def _uneven_outcomes(subject: Subject) -> str | None:
    places: dict[str, Ints] = {"Outcomes": subject.system.people}
    for part in subject.system.fairness.attributes:
        for group, kinds in zip(part.counts.groups, part.counts.people, strict=True):
            places[f"In the {group_name(group)}, outcomes"] = kinds
    for place, kinds in places.items():
        known = kinds[[TP, FP]].sum(), kinds[[TN, FN]].sum()
        decided = known[0] + kinds[UNKNOWN_POSITIVE], known[1] + kinds[UNKNOWN_NEGATIVE]
        if (
            min(decided) >= SMALL_GROUP
            and abs(known[0] / decided[0] - known[1] / decided[1]) > 0.15
        ):
            return (
                f"{place} are known for {percent(known[0] / decided[0])} of positive decisions and "
                f"{percent(known[1] / decided[1])} of negative ones. Error rates describe only "
                "those people, and may be far from the rates for everyone."
            )
    return None


def _reversed_outcomes(subject: Subject) -> str | None:
    overall, phrases = subject.system.fairness.overall, subject.phrases
    if not overall["tpr"].high < overall["fpr"].low:
        return None
    return (
        f"People who {phrases.positive_decision} less often {phrases.positive_outcome} than "
        "others did. Check that the positive outcome is the one that a positive decision "
        "predicts; if it is not, the error rates are reversed."
    )


def _trained_on_some(subject: Subject) -> str | None:
    outcome, rows = subject.results.outcome, subject.results.table.row_count
    unknown = sum(outcome.neither.values()) if outcome else 0
    if not subject.system.model or unknown < 0.05 * rows:
        return None
    return (
        f"Models were trained and tested only on the {people(rows - unknown)} with a known outcome "
        f"({percent(1 - unknown / rows)} of the file). Their rates describe those people alone."
    )


def _leaky(subject: Subject) -> str | None:
    names, plan = subject.results.suspects, subject.plan
    start = subject.system.alternative.base if subject.system.alternative else subject.system.key
    if not names or start not in plan.training.models:
        return None
    return (
        f"The models learn from {quoted(names)}, which may give the outcome away, as the data "
        "checks explain. If so, they do better here than they would on new cases."
    )


def _too_good(subject: Subject) -> str | None:
    if not subject.system.model or subject.system.performance["auc"] < 0.99:
        return None
    return (
        "An AUC of 0.99 or more usually means that some inputs, together, give the outcome away. "
        "Check that the most important ones were known before it."
    )


def _resampled(subject: Subject) -> str | None:
    model = subject.system.model
    if not model or subject.system.alternative or subject.plan.training.resampling == "none":
        return None
    return (
        "Training rows were balanced "
        f"({RESAMPLING_NAMES[subject.plan.training.resampling]}), which "
        "makes a model predict the rarer outcome more often, and so moves every rate."
    )
