"""What lets someone else judge and repeat an audit: its limits, method and working papers."""

import platform
import sys
from collections.abc import Iterator, Mapping, Sequence
from importlib import metadata

import msgspec
from msgspec import structs

from fairgui import __version__
from fairgui.audit.results import Results
from fairgui.audit.training_plan import Training
from fairgui.core.errors import in_words, quoted
from fairgui.data.groups import NOT_RECORDED
from fairgui.data.options import Filter, Preparation
from fairgui.document.axes import plain
from fairgui.document.blocks import Block, Bullets, Facts, Grid, Heading, Listing, Paragraph
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.mitigation.catalogue import method_of
from fairgui.models.design import CROSS_FIT_ROUNDS
from fairgui.views import findings, report_probes
from fairgui.views.cautions import cautions
from fairgui.views.figures import counted, people, percent
from fairgui.views.subject import Subject
from fairgui.views.summary import STATES_EXPLAINED, all_findings


def general_limits(results: Results) -> list[str]:
    """Those that can be stated without any count."""
    return [
        "A gap shows that groups fared differently. It does not show why, and the groups may "
        "differ in ways that this audit did not adjust for. Nothing here is a legal conclusion.",
        "Intervals and tests treat each person as independent of the others, and counted once.",
        "The outcomes are taken as recorded. If they were themselves shaped by unequal treatment, "
        "such as who is arrested or who is given a chance, error rates inherit that."
        if results.outcome
        else findings.NO_OUTCOMES,
    ]


def limits(subjects: Sequence[Subject], warnings: Sequence[str]) -> Iterator[Block]:
    """Only the limits that apply to this audit. `warnings` are the titles of the data checks'."""
    results = subjects[0].results
    items = general_limits(results)
    if warnings:
        items.append(
            f"Any figure may be affected by what the data checks found: {quoted(warnings)}."
        )
    if not results.plan.rules.compares_all_pairs:
        items.append("Groups are compared with a reference. A gap between two others may be wider.")
    for grouping in results.groupings:
        if unknown := sum(part.people for part in grouping.parts if part.group == NOT_RECORDED):
            items.append(
                f"By {grouping.attribute}, the group “{NOT_RECORDED}” holds {people(unknown)} "
                f"({percent(unknown / results.table.row_count)}). Gaps could differ without it."
            )
    for subject in subjects:
        system = subject.system
        named = f"For “{system.name}”: " if len(subjects) > 1 and system.origin != "model" else ""
        items += [named + caution for caution in cautions(subject)]
        for part in system.fairness.attributes:
            sizes = zip(part.counts.groups, part.counts.sizes.tolist(), strict=True)
            if small := [group for group, size in sizes if size < SMALL_GROUP]:
                among = "" if system.is_recorded else " among the test rows"
                named = in_words(small) if len(small) <= 8 else counted(len(small), "group")
                items.append(
                    f"By {part.name}, there are fewer than {SMALL_GROUP} people{among} in {named}."
                )
        if system.is_recorded and (set_aside := sum(system.sides.neither.values())):
            items.append(
                f"For “{system.name}”, {people(set_aside)} had no usable {system.origin} and are "
                "left out. Gaps could differ if they were included."
            )
    if any(gap.state == State.INCONCLUSIVE for s in subjects for gap in all_findings(s)):
        items.append("An inconclusive comparison is not evidence that there is no gap.")
    if results.models:
        items += [
            findings.STAND_IN,
            "The models' figures come from one division of the rows. Their intervals allow for the "
            "number of test rows, but not for how retraining would change the models.",
        ]
    if missing := [key for key in results.plan.training.models if not results.system(key)]:
        items.append(f"The plan lists models that had not been trained: {in_words(missing)}.")
    yield Bullets(list(dict.fromkeys(items)))


def method(results: Results) -> Iterator[Block]:
    plan, rules = results.plan, results.plan.rules
    pairs = " Every other pair of groups is compared too." if rules.compares_all_pairs else ""
    default = (
        f"the group of at least {SMALL_GROUP} people with the highest favourable rate (for models, "
        "in the recorded decisions or else the outcomes). An intersection's reference is its own "
        "such group"
        if rules.highest_rate_is_reference
        else "the largest recorded group. An intersection's reference combines its attributes' "
        f"references, or is its largest group where that has under {SMALL_GROUP} people"
    )
    yield Paragraph(
        "Each group is compared with a reference: the one that the auditor chose or, failing that, "
        f"{default}.{pairs}"
    )
    yield Paragraph(
        f"The tolerance is {findings.tolerance(results.plan)}. A value on a bound is within it. "
        f"The significance level is {plain(rules.alpha)}."
    )
    yield Bullets(STATES_EXPLAINED)
    facts = [
        ("Intervals (95%)", "Wilson for a rate, Newcombe for a difference, Koopman for a ratio."),
        (
            "Tests",
            "Fisher's exact test, two-sided, on the decision rate and, with outcomes, on the true "
            "positive rate, false positive rate and positive predictive value.",
        ),
        (
            "Adjustment",
            "Holm's method, for each system, over all assessable tests in each of two families: "
            "single attributes, and intersections.",
        ),
        (
            "Shortfall",
            "How many people in a group would have had another result at the reference's rate.",
        ),
        (
            "Worse off",
            "The side with fewer favourable decisions, overall or for a given outcome. For "
            "positive predictive value: the side whose adverse decisions are wrong more often, or "
            "whose favourable ones are right more often, which can mean a higher bar.",
        ),
        (
            "People to settle a gap",
            "The size of each group that gives an 80% chance of a conclusive result, if the "
            "observed rates are the true ones.",
        ),
    ]
    if rules.draws:
        facts.append(
            (
                "Bootstrap and permutation",
                f"{rules.draws:,} seeded draws from the counts: a percentile bootstrap within each "
                "group, and a permutation test among the people whom the rate is about.",
            )
        )
    if not plan.report.smallest_cell:
        facts += report_probes.methods(plan, has_scores=results.has_scores)
    yield Facts(facts)
    if results.models:
        yield Paragraph(_training_method(plan.training))


def _training_method(training: Training) -> str:
    split = (
        "The models were cross-fitted: the rows with an outcome were divided into "
        f"{CROSS_FIT_ROUNDS} "
        "parts, and each part was scored by a model that was tuned and fitted on the others."
        if training.cross_fit
        else f"For the models, {percent(training.test_size)} of the rows with an outcome were held "
        "back as test rows, at random within each outcome."
    )
    empty = (
        "An empty category is a value of its own; an empty number gets the median and an "
        "input that "
        "marks it as empty."
        if training.imputation == "marked"
        else "An empty category counts as No where it has such a value; an empty number gets "
        "the median."
    )
    return (
        f"{split} Medians, scaling, any resampling and the {training.folds}-fold tuning used "
        "training "
        f"rows only. {empty} A score of {plain(training.cutoff)} or more is a positive "
        "decision. SHAP "
        "values are measured from the training mean for logistic regression, by path-dependent "
        "TreeSHAP for trees, and otherwise by sampling orders of the inputs, as each chart says."
    )


def versions(results: Results) -> dict[str, str]:
    """Of whatever worked out these figures."""
    tried = [point.alternative for point in results.frontier.points]
    tried += filter(None, (system.alternative for system in results.systems))
    used = {
        "numpy": True,
        "scipy": True,
        "pyarrow": True,
        "scikit-learn": results.models or tried,
        "xgboost" if sys.platform == "darwin" else "xgboost-cpu": results.models,
        "imbalanced-learn": results.models and results.plan.training.resampling != "none",
        "fairlearn": any(method_of(alternative.method).is_lottery for alternative in tried),
    }
    libraries = {name: metadata.version(name) for name, is_used in used.items() if is_used}
    return {"FairGUI": __version__, "Python": platform.python_version()} | libraries


def working_papers(results: Results) -> Iterator[Block]:
    table, plan = results.table, results.plan
    joined, now = table.joined, versions(results)

    def listed(found: Mapping[str, str]) -> str:
        return ", ".join(f"{name} {version}" for name, version in found.items())

    fitted_with = {name: v for name, v in results.fitted_with.items() if now.get(name, v) != v}
    yield Facts(
        [
            ("Data" if table.is_typed else "File", table.title),
            ("SHA-256", table.sha256),
            *(() if table.is_typed else table.read_as),
            *([("Second file", joined.name), ("Its SHA-256", joined.sha256)] if joined else []),
            ("Seed", str(plan.seed)),
            ("Versions", listed(now)),
            *[("Saved models came from", listed(fitted_with))] * bool(fitted_with),
        ]
    )
    yield Heading("Changes after results were first seen", 2)
    changes = [each.cells(results.table) for each in results.history]
    yield (
        Grid("In order", ["When", "What", "From", "To"], changes, word_columns=4)
        if changes
        else Paragraph(
            "None is on record. Changes are recorded within one project, and not between "
            "separate runs."
        )
    )


def plan_in_full(results: Results) -> Iterator[Block]:
    plan = results.plan
    yield Paragraph(
        "This is for whoever repeats the audit: saved as plan.json, the text below does so on the "
        "same file. The report's own wording and sections, any earlier audit's counts and any "
        "identifiers are left out of it."
    )
    fields = msgspec.to_builtins(structs.replace(plan, preparation=_without_identifiers(results)))
    del fields["report"], fields["earlier"]
    lines = [
        f'  "{name}": {msgspec.json.format(msgspec.json.encode(value), indent=0).decode()}'
        for name, value in fields.items()
    ]
    yield Listing("{\n" + ",\n".join(lines) + "\n}")


def _without_identifiers(results: Results) -> Preparation:
    steps, is_private = results.plan.preparation, results.table.is_private
    hidden = "(not printed)"
    filters = (Filter(f.column, (hidden,)) if is_private(f.column) else f for f in steps.filters)
    blanked = ((name, hidden if is_private(name) else value) for name, value in steps.blanked)
    return structs.replace(steps, filters=tuple(filters), blanked=tuple(blanked))
