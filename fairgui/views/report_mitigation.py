"""The report's part on alternatives."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from fairgui.audit.frontier import name_of
from fairgui.audit.training_plan import Training
from fairgui.core.errors import quoted
from fairgui.document.blocks import (
    Block,
    Facts,
    Finding,
    Grid,
    Heading,
    Lead,
    Notice,
    Paragraph,
    View,
)
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.mitigation.catalogue import METHODS, method_of, uses_group
from fairgui.mitigation.change import DRAWS
from fairgui.views.draft import Draft
from fairgui.views.figures import percent
from fairgui.views.findings import tally
from fairgui.views.frontier_words import CHOSEN
from fairgui.views.subject import Subject
from fairgui.views.summary import all_findings

_NONE_BY_GROUP = (
    "Cut-offs for each group were not tried. They would use the attribute at the moment of "
    "decision."
)
_LEFT_OUT = (
    "An alternative that is named as “without” a column does not have it as an input, and is "
    "compared with the model that does. Most methods still use each person's group while they "
    "learn, to measure the gap that they narrow."
)


def mitigation_findings(draft: Draft) -> Iterator[Block]:
    """For the first page: the search, and each chosen alternative with all that qualifies it."""
    if searched := [b for b in draft.view("frontier").blocks if isinstance(b, Lead | Grid)]:
        yield Heading("The search for alternatives", 2)
        yield from (Paragraph(b.text) if isinstance(b, Lead) else b for b in searched)
    for system in draft.results.alternatives:
        blocks = draft.view("change", None, system.key).blocks
        found = all_findings(Subject(draft.results, draft.progress, system))
        yield Heading(f"An alternative: {system.name}", 2)
        yield Lead(tally(found, " for this alternative"))
        yield from (Paragraph(b.text) for b in blocks if isinstance(b, Lead | Paragraph))
        yield from (block for block in blocks if isinstance(block, Notice | Grid))


def mitigation(draft: Draft) -> Iterator[Block]:
    results, plan = draft.results, draft.results.plan
    if plan.mitigation.methods and not results.frontier.is_complete:
        yield Notice("The search for alternatives had not finished when this report was made.")
    frontier = draft.view("frontier")
    draft.add_tables("Alternatives", frontier.details)
    cards = [replace(b, remedy=None) for b in frontier.blocks if isinstance(b, Finding)]
    yield from (block for block in frontier.blocks if not isinstance(block, Finding))
    yield from sorted(cards, key=lambda card: card.badge != CHOSEN)
    built = {system.alternative: system for system in results.alternatives}
    for choice in plan.mitigation.chosen:
        yield Heading(name_of(plan, choice))
        if choice in built:
            view = draft.view("change", None, built[choice].key)
            yield from _unless_among_the_findings(draft, view.blocks)
            draft.add_tables(f"Before and after: {view.title}", view.details)
        else:
            yield Notice(results.refused.get(choice, "It had not been fitted yet."))
    # A family of methods gets a part of its own in the body only if one of them was chosen.
    families = [method_of(choice.method) for choice in plan.mitigation.chosen]
    for system, _ in results.models:
        is_main = system is results.main_model
        if is_main or plan.report.every_model:
            view = draft.view("judges", None, system.key, exactly=True)
            # A reader of a report on courts would take these judges for people.
            view = replace(view, title=f"Models as judges. {view.title}")
            yield from _placed(draft, view, is_main and any(m.is_lottery for m in families))
    yield from _placed(draft, draft.view("theta"), any(m.takes_all for m in families))
    used = {*plan.mitigation.methods, *(choice.method for choice in plan.mitigation.chosen)}
    if used:
        yield Heading("The methods")
        yield Facts([(method.name, method.description) for method in METHODS if method.key in used])
        tried = (*plan.mitigation.chosen, *(point.alternative for point in results.frontier.points))
        if "thresholds" in used and not any(map(uses_group, tried)):
            yield Paragraph(_NONE_BY_GROUP)
        if any(each.without for each in tried):
            yield Paragraph(_LEFT_OUT)
        yield Paragraph(_method(plan.training))


def _unless_among_the_findings(draft: Draft, blocks: Sequence[Block]) -> Iterator[Block]:
    printed = [b for b in blocks if isinstance(b, Grid) and draft.section_with(b) == "findings"]
    yield from (block for block in blocks if block not in printed)
    if printed:
        yield Paragraph(f"Under “Findings” are its tables: {quoted(b.title for b in printed)}.")


def _placed(draft: Draft, view: View, is_in_the_body: bool) -> list[Block]:
    if view.blocks and is_in_the_body:
        return [Heading(view.title), *view.blocks]
    draft.appendix.setdefault(view.title, []).extend(view.blocks)
    return []


def _method(training: Training) -> str:
    split = (
        "Rows were cross-fitted in five rounds."
        if training.cross_fit
        else f"{percent(training.test_size)} of the rows with an outcome (and, for recorded "
        "scores, a "
        "score) were held back at random as test rows. The search was scored on folds of the rest."
    )
    return (
        f"{split} Groups with under {SMALL_GROUP} people steered no method. The change in a gap's "
        f"size has a paired bootstrap interval, from {DRAWS:,} seeded draws within each group with "
        "half a person added to each cell, and the change in accuracy has Agresti and Min's. "
        "Neither is adjusted for the number of comparisons."
    )
