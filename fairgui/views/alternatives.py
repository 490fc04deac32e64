"""What must be said wherever alternatives are shown."""

from collections.abc import Iterable

from fairgui.audit.frontier import Frontier, has_collapsed
from fairgui.audit.plan import Plan
from fairgui.audit.results import Results, System
from fairgui.core.errors import in_words, quoted
from fairgui.document.blocks import Notice
from fairgui.fairness.counts import JOINER
from fairgui.fairness.metrics import metrics
from fairgui.fairness.results import Fairness
from fairgui.mitigation.catalogue import method_of, needs_a_model, uses_group
from fairgui.mitigation.trial import Alternative
from fairgui.views.figures import course, percent
from fairgui.views.subject import CannotApply

NOT_SEARCHED = (
    "Click “Search for alternatives”, on the Alternatives tab. Results appear as they arrive."
)
COLLAPSED = "It gives over 99% of people the same decision, so small gaps are no achievement."


def searched(results: Results) -> Frontier:
    if not results.plan.mitigable:
        raise CannotApply(
            "Alternatives need true outcomes, and either recorded scores or a trained model. Add "
            "them with Change set-up, or tick a model in the Models step."
        )
    if not (results.frontier.points or results.frontier.refusals):
        raise CannotApply(NOT_SEARCHED)
    return results.frontier


def aimed_gap_name(plan: Plan) -> str:
    key, target = plan.mitigation.gap, JOINER.join(plan.target)
    rate = "worst" if key == "any" else metrics(plan.positive_is)[key].name.lower()
    return f"{rate} gap by {target}"


def rows_note(plan: Plan) -> str:
    if plan.training.cross_fit:
        return "Scored on cross-fitted rows, each by a fit that did not see it."
    return "Scored on validation rows, held back from the training rows. No test row was used."


def errors_overall(before: Fairness, after: Fairness) -> str:
    """A small change in accuracy can hide a large trade of one error for the other."""
    fpr, fnr = (
        course(*(percent(each.overall[key].value) for each in (before, after)))
        for key in ("fpr", "fnr")
    )
    return f"Over everyone, the false positive rate {fpr}, and the false negative rate {fnr}."


def avoids_the_attribute(results: Results, alternative: Alternative) -> bool:
    """Whether it decides about a person without being told the attribute that is aimed at."""
    told = attributes_told(results, alternative)
    return not (uses_group(alternative) or any(name in told for name in results.plan.target))


def attributes_told(results: Results, alternative: Alternative) -> list[str]:
    """Those that are inputs of its model."""
    system = results.system(alternative.base)
    inputs = system.model.trained.design.inputs if system and system.model else ()
    return [
        name
        for name in results.plan.attributes
        if name in inputs and name not in alternative.without
    ]


def warnings_about(results: Results, alternative: Alternative) -> list[str]:
    plan, method, said = results.plan, method_of(alternative.method), []
    if uses_group(alternative):
        said.append(
            f"It uses each person's {JOINER.join(plan.target)} at the moment of decision, which "
            "the law forbids in many settings."
        )
    elif seen := attributes_told(results, alternative):
        # A model that is pressed to even out groups that it can see may do so by favouring one.
        evened = [name for name in seen if method.takes_all or name in plan.target]
        is_pressed = method.needs == "model" and bool(evened)
        leans = f", and may narrow the gap by leaning on {in_words(evened, 'or')}" * is_pressed
        said.append(
            f"Like the original, its model is told each person's {in_words(seen)}{leans}. The law "
            "forbids such an input in many settings."
        )
    if method.learns_from_groups and avoids_the_attribute(results, alternative):
        used = in_words(plan.attributes if method.takes_all else plan.target)
        said.append(f"The method uses each person's {used} to learn, but not to decide.")
    if method.is_lottery:
        said.append(
            f"It is randomised (seed {plan.seed}): two identical people can get different "
            "decisions. It does not rank people, so its AUC says little."
        )
    if copies := [name for name in alternative.without if name not in plan.attributes]:
        said.append(f"It goes without {quoted(copies)}, which would give an attribute away.")
    if needs_a_model(alternative) and plan.training.resampling != "none":
        said.append("It was fitted without resampling, unlike the model that it is compared with.")
    return said


def cautions_about(results: Results, system: System) -> list[str]:
    assert system.alternative is not None
    said = [*warnings_about(results, system.alternative), *system.remarks]
    if results.plan.training.cross_fit:
        said += ["Those cut-offs are the first round's; each round has its own."] * bool(
            system.remarks
        )
        said.append(
            "With cross-fitting no row is left untouched: it was chosen on rows that it is judged "
            "on, which flatters it a little."
        )
    return [COLLAPSED] * has_collapsed(system.fairness) + said


def refusal_notices(refusals: Iterable[tuple[Alternative, str]]) -> list[Notice]:
    methods: dict[str, dict[str, None]] = {}
    for alternative, why in refusals:
        methods.setdefault(why, {})[method_of(alternative.method).name] = None
    return [Notice(f"Not all tried for {in_words(names)}: {why}") for why, names in methods.items()]
