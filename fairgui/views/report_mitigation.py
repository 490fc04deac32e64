"""The report's part on alternatives."""

from collections.abc import Iterator
from dataclasses import replace

from fairgui.audit.frontier import name_of
from fairgui.document.blocks import Block, Facts, Finding, Heading, Lead, Notice, Paragraph
from fairgui.mitigation.catalogue import METHODS
from fairgui.views.draft import Draft


def mitigation_findings(draft: Draft) -> Iterator[Block]:
    """For the first page: each chosen alternative's result, with all that qualifies it."""
    for system in draft.results.alternatives:
        lead, *rest = draft.view("change", None, system.key).blocks
        assert isinstance(lead, Lead)
        notices = [block.text for block in rest if isinstance(block, Notice)]
        yield Heading(f"An alternative: {system.name}", 2)
        yield Paragraph(" ".join([lead.text, *notices]))


def mitigation(draft: Draft) -> Iterator[Block]:
    results, plan = draft.results, draft.results.plan
    if plan.mitigation.methods and not results.frontier.is_complete:
        yield Notice("The search for alternatives had not finished when this report was made.")
    frontier = draft.view("frontier")
    draft.add_tables("Alternatives", frontier.details)
    yield from (replace(b, remedy=None) if isinstance(b, Finding) else b for b in frontier.blocks)
    built = {system.alternative: system for system in results.alternatives}
    for choice in plan.mitigation.chosen:
        yield Heading(name_of(plan, choice))
        if choice in built:
            view = draft.view("change", None, built[choice].key)
            yield from view.blocks
            draft.add_tables(f"Before and after: {view.title}", view.details)
        else:
            yield Notice(results.refused.get(choice, "It had not been fitted yet."))
    for position, base in enumerate(plan.training.models):
        view = draft.view("judges", None, base, exactly=True)
        if view.blocks and not position:
            yield from (Heading(view.title), *view.blocks)
        else:
            draft.add_tables("Typical and fair judges", view.blocks)
    if (sweep := draft.view("theta")).blocks:
        yield from (Heading(sweep.title), *sweep.blocks)
    used = {*plan.mitigation.methods, *(choice.method for choice in plan.mitigation.chosen)}
    if used:
        yield Heading("The methods")
        yield Facts([(method.name, method.description) for method in METHODS if method.key in used])
