"""The page of findings that a report opens with."""

from collections.abc import Iterator

from fairgui.audit.amendments import GIVEN_UP
from fairgui.core.errors import first_few, in_words, quoted
from fairgui.document.blocks import (
    Block,
    Finding,
    Heading,
    Lead,
    Notice,
    Paragraph,
)
from fairgui.fairness.results import Gap
from fairgui.fairness.rules import State
from fairgui.views import findings
from fairgui.views.ablation import without_its_attribute
from fairgui.views.amounts import means_grids
from fairgui.views.cautions import cautions, gaps_between_others
from fairgui.views.contributions import comparisons
from fairgui.views.draft import Draft
from fairgui.views.figures import mid_sentence
from fairgui.views.firmness import weighed_findings
from fairgui.views.overview import states_by_system, states_grid
from fairgui.views.phrases import rows_set_aside
from fairgui.views.report_mitigation import mitigation_findings
from fairgui.views.same_score import same_score_remarks
from fairgui.views.scores import base_rates_differ
from fairgui.views.second_looks import on_amounts, second_looks
from fairgui.views.subject import Subject
from fairgui.views.summary import all_findings, most_telling, qualified_tally, scope

_ON_THE_FIRST_PAGE = 6


def first_page(draft: Draft) -> Iterator[Block]:
    subjects = [subject for subject in draft.subjects if not subject.system.alternative]
    recorded = [subject for subject in subjects if subject.system.is_recorded]
    models = [subject for subject in subjects if subject.system.model]
    is_alone = _is_alone(draft)
    yield from _data_warning(draft)
    # Real decisions come before what stand-ins would do, and get more room.
    if amount := draft.results.plan.amount:
        yield from (Heading(f"Mean {amount.column}", 2), *on_amounts(draft.main_subject))
        yield from means_grids(draft.main_subject) if draft.results.plan.splits_the_amount else ()
    room = _ON_THE_FIRST_PAGE - (draft.results.plan.report.layout != "full")
    for subject in recorded:
        is_halved = subject.plan.splits_the_amount
        name = f"{subject.system.name}{', above or below its median' * is_halved}"
        yield from [Heading(name, 2)] * bool(amount or not is_alone)
        yield from _described(draft, subject, room // min(len(subjects), 2))
    if models:
        yield from _models(draft, models, 1 if recorded else _ON_THE_FIRST_PAGE - len(models) // 2)
    if is_alone:
        yield states_grid(subjects[0])
    else:
        yield from _basis(draft, is_partial=True)
    yield from mitigation_findings(draft)
    yield from _chosen_later(draft)


def _is_alone(draft: Draft) -> bool:
    return len(draft.results.systems) - len(draft.results.alternatives) == 1


def _described(draft: Draft, subject: Subject, room: int) -> Iterator[Block]:
    found = all_findings(subject)
    looks = list(second_looks(subject, 3 if subject.system.is_recorded else 1))
    yield from (Lead(qualified_tally(subject, found, looks)), Paragraph(scope(subject)))
    yield from map(Notice, cautions(subject))
    yield from gaps_between_others(subject)
    shown = most_telling(subject, found, room)
    if subject.system.model:
        # What lies behind a stand-in's disparity is worth more of the page than its lesser gaps.
        grave = {gap.attribute for gap in shown if gap.state == State.DISPARITY}
        shown = [gap for gap in shown if gap.state == State.DISPARITY or gap.attribute not in grave]
    if _is_alone(draft):
        yield from _basis(draft, is_partial=len(shown) < len(found))
    yield from weighed_findings(subject, shown)
    if subject.plan.report.layout == "full":
        if behind := list(_behind(draft, subject, shown)):
            yield Heading("Background to these gaps", 2)
            yield from behind
        if any(isinstance(each, Finding) for each in looks):
            whose = f": {subject.system.name}" * (not _is_alone(draft))
            yield Heading(f"Further analyses{whose}", 2)
    yield from looks


def _behind(draft: Draft, subject: Subject, shown: list[Gap]) -> Iterator[Paragraph]:
    """What a reader will ask of each attribute's first disparity: do outcomes differ, and why?"""
    fairness, first = subject.system.fairness, dict[str, Gap]()
    for gap in shown:
        if gap.state == State.DISPARITY and gap.attribute in subject.plan.attributes:
            first.setdefault(gap.attribute, gap)
    for attribute, gap in first.items():
        part = fairness.breakdowns[attribute]
        said = [base_rates_differ(subject, part)] if fairness.has_error_rates else []
        if subject.system.origin == "score" and _has_scores_section(subject):
            said += same_score_remarks(subject, attribute)
        said += _drivers(draft, subject, gap)
        if subject.system.model and "ablation" not in subject.plan.report.left_out:
            said.append(without_its_attribute(subject, gap))
        if text := " ".join(filter(None, said)):
            yield Paragraph(text)


def _has_scores_section(subject: Subject) -> bool:
    return not subject.plan.splits_the_amount and "scores" not in subject.plan.report.left_out


def _drivers(draft: Draft, subject: Subject, gap: Gap) -> list[str]:
    if not subject.system.model or "explanations" in subject.plan.report.left_out:
        return []
    labels = {named: label for label, named in comparisons(subject).items()}
    label = labels.get((gap.attribute, gap.group, str(gap.reference)))
    blocks = draft.view("drivers", subject, label).blocks if label else ()
    said = [block.text for block in blocks if isinstance(block, Lead)]
    # The attribute's own share would pass for what leaving it out achieves.
    has_own_part = any(isinstance(block, Paragraph) for block in blocks)
    return said + ["Those shares do not say what removing an input does."] * has_own_part


def _data_warning(draft: Draft) -> Iterator[Notice]:
    if found := draft.data_warnings:
        first, *others = found
        more = f" The checks also found {quoted((b.title for b in others), 2)}." * bool(others)
        yield Notice(f"A warning about the data: {first.title}. {first.text}{more}")


def _basis(draft: Draft, *, is_partial: bool) -> list[Paragraph]:
    some = "Only a few comparisons are described here: first, each attribute's main disparities. "
    # The short layout gives the tolerance among its limits.
    is_full = draft.results.plan.report.layout == "full"
    text = (
        some * is_partial + f"The tolerance is {findings.tolerance(draft.results.plan)}." * is_full
    )
    reasons = (each.reason for each in draft.results.plan.preparation.filters if each.reason)
    said = " ".join(filter(None, [text.strip(), rows_set_aside(draft.results.table), *reasons]))
    return [Paragraph(said)] * bool(said)


def _chosen_later(draft: Draft) -> Iterator[Paragraph]:
    results, said = draft.results, []
    latest = {each.what: each.cells(results.table)[-1] for each in results.history}
    if settings := [f"{mid_sentence(k)} ({now})" for k, now in latest.items() if now != GIVEN_UP]:
        options = results.plan.report
        said += [
            "Settings that were chosen after results had been seen: "
            f"{in_words(first_few(settings, 5))}.",
            *["The working papers list each change."]
            * (options.layout == "full" and "papers" not in options.left_out),
        ]
    if given_up := [name for name, now in latest.items() if now == GIVEN_UP]:
        said.append(f"Chosen and then given up: {'; '.join(first_few(given_up, 5))}.")
        said += ["So the final choice was made with test results in view."] * bool(
            results.alternatives
        )
    if said:
        yield Paragraph(" ".join(said))


def _models(draft: Draft, models: list[Subject], room: int) -> Iterator[Block]:
    """The main model in sentences, and all of them in a table, since they mostly agree."""
    [main] = [subject for subject in models if subject.system is draft.results.main_model]
    if len(models) > 1 or main.system is not draft.results.main_system or main.plan.amount:
        yield Heading(main.system.name, 2)
    told = [name for name in main.plan.attributes if name in main.model.trained.design.inputs]
    inputs = (
        f"Its inputs include {in_words(told)}." if told else "No protected attribute is an input."
    )
    yield Notice(f"{findings.STAND_IN} {inputs} {draft.why_the_main_model}".strip())
    yield from _described(draft, main, room)
    if len(models) == 1:
        return
    yield states_by_system(models)
    said = {subject: cautions(subject) for subject in models}
    for text in dict.fromkeys(text for texts in said.values() for text in texts):
        if text not in said[main]:
            names = (subject.system.name for subject in models if text in said[subject])
            yield Notice(f"{in_words(names)}: {text}")
    found = {subject: _disparities(subject) for subject in models}
    worst = max(models, key=lambda subject: len(found[subject]))
    if found[worst] and not found[main]:
        yield Paragraph(f"{worst.system.name} shows the most disparities. Its largest:")
        yield from weighed_findings(worst, found[worst][:1])
    elif said_of_others := list(_only_in_others(main, found)):
        closing = (
            f"{main.system.name} may have such gaps too, but they do not count as disparities."
        )
        yield Paragraph(" ".join([*said_of_others, closing]))


def _only_in_others(main: Subject, found: dict[Subject, list[Gap]]) -> Iterator[str]:
    """The main model's findings could pass for those of every model."""
    known = {(gap.attribute, gap.metric.test) for gap in found[main]}
    for subject, gaps in found.items():
        named = {
            (gap.attribute, gap.metric.test): f"{gap.metric.name.lower()} by {gap.attribute}"
            for gap in gaps
            if gap.attribute in main.plan.attributes
        }
        if new := [name for topic, name in named.items() if topic not in known]:
            yield f"{subject.system.name} shows a disparity in {in_words(first_few(new, 4))}."


def _disparities(subject: Subject) -> list[Gap]:
    return [gap for gap in all_findings(subject) if gap.state == State.DISPARITY]
