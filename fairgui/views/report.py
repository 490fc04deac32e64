"""The report: which views it holds, in which order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice

from fairgui.audit.report_plan import Topic
from fairgui.audit.results import Results
from fairgui.core.errors import quoted
from fairgui.document.blocks import (
    Block,
    Bullets,
    Heading,
    Lead,
    Notice,
    Paragraph,
)
from fairgui.fairness.measures import MAIN_RATES
from fairgui.fairness.results import findings_in
from fairgui.fairness.rules import State
from fairgui.views import auditors_words, findings, papers, report_probes, significance
from fairgui.views.catalogue import described, may_be_reported, show
from fairgui.views.contributions import comparisons
from fairgui.views.draft import Draft
from fairgui.views.effects import input_choices
from fairgui.views.first_page import first_page
from fairgui.views.groups import meanings
from fairgui.views.intersections import is_crowded
from fairgui.views.overview import side_by_side
from fairgui.views.report_mitigation import mitigation
from fairgui.views.report_terms import terms_used
from fairgui.views.subject import Subject
from fairgui.views.summary import all_findings

_MOST_DISPARITIES_LISTED = 8
_MOST_TESTS_LISTED = 400


def _scope(draft: Draft) -> Iterator[Block]:
    view = draft.view("data")
    draft.add_tables("Inputs", view.details)
    yield from view.blocks


def _checks(draft: Draft) -> Iterator[Block]:
    yield from draft.view("checks").blocks
    for attribute in draft.results.plan.attributes:
        yield from draft.view("representation", None, attribute).blocks
    draft.add_tables("Columns", (*draft.view("columns").blocks, *draft.view("missing").blocks))
    if draft.results.models:
        views = [draft.view("proxies", None, name) for name in draft.results.plan.attributes]
        draft.appendix["Proxies"] = [block for view in views for block in view.blocks]


def _groups(draft: Draft) -> Iterator[Block]:
    def of_system(subject: Subject) -> Iterator[Block]:
        overall = subject.system.fairness.overall
        keys = [key for key in MAIN_RATES if key in overall]
        keys[1:1] = ["adverse_rate"] * subject.rules.judges_adverse_rate
        yield Bullets(meanings(subject, keys))
        for attribute in subject.plan.attributes:
            view = draft.view("groups", subject, attribute)
            draft.add_tables(f"Rates: {subject.system.name}", view.details)
            yield from (Heading(f"By {attribute}", 2), *view.blocks)

    if len(draft.subjects) > 1:
        yield from (side_by_side(draft.subjects, name) for name in draft.results.plan.attributes)
    yield from draft.for_each_system("Group results", of_system)


def _intersections(draft: Draft) -> Iterator[Block]:
    def of_system(subject: Subject) -> Iterator[Block]:
        for part in subject.system.fairness.intersections:
            # Each map shows the rate with the gravest finding.
            view = draft.view("intersections", subject, part.name, part.findings[0].metric.key)
            if is_crowded(part):
                draft.add_tables(f"Rates: {subject.system.name}", view.details)
            yield from (Heading(f"By {part.name}", 2), *view.blocks)

    return draft.for_each_system("Intersections", of_system)


def _significance(draft: Draft) -> Iterator[Block]:
    rules = draft.results.plan.rules

    def of_system(subject: Subject) -> Iterator[Block]:
        fairness = subject.system.fairness
        families = {
            "of single attributes": fairness.attributes,
            "of intersections": fairness.intersections,
        }
        for family, parts in families.items():
            if tested := [gap for gap in findings_in(parts) if gap.difference.defined]:
                yield Paragraph(significance.significance_lead(tested, rules, family))
        if disparities := [gap for gap in all_findings(subject) if gap.state == State.DISPARITY]:
            listed = disparities[:_MOST_DISPARITIES_LISTED]
            title = f"The leading disparities ({len(listed)} of {len(disparities):,})"
            yield significance.tests_grid(title, listed, rules)
        for part in fairness.breakdowns.values():
            listed, title = part.findings[:_MOST_TESTS_LISTED], f"Tests by {part.name}"
            if len(listed) < len(part.findings):
                title += f" (the worst {len(listed)} of {len(part.findings):,}; gaps.csv has all)"
            grid = significance.tests_grid(title, listed, rules)
            draft.add_tables(f"Every test: {subject.system.name}", [grid])

    yield Bullets(significance.how_to_read(rules))
    yield from draft.for_each_system("Significance", of_system)


def _performance(draft: Draft) -> Iterator[Block]:
    view = draft.view("performance")
    yield from (*view.blocks, *view.details)
    for key in ("choosing", "strongest"):
        if (view := draft.view(key)).blocks:
            yield from (Heading(view.title, 2), *view.blocks)


def _ablation(draft: Draft) -> Iterator[Block]:
    def of_system(subject: Subject) -> Iterator[Block]:
        view = draft.view("ablation", subject)
        draft.add_tables(f"Gaps after ablation: {subject.system.name}", view.details)
        yield from view.blocks

    return draft.for_each_system("Ablation", of_system)


def _explanations(draft: Draft) -> Iterator[Block]:
    def of_its_kind(subject: Subject) -> list[Block]:
        """What only a regression or a tree can show, and so the main model may not."""
        odds = draft.view("odds", subject)
        draft.add_tables(f"Odds ratios: {subject.system.name}", odds.details)
        return [*odds.blocks, *draft.view("tree", subject).blocks]

    def of_system(subject: Subject) -> Iterator[Block]:
        model = subject.system.model
        if model is None:
            return
        yield from draft.view("importance", subject).blocks
        yield from (*of_its_kind(subject), *draft.view("shap", subject).blocks)
        for name in subject.plan.attributes:
            gaps = (label for label, named in comparisons(subject).items() if named[0] == name)
            drivers = (draft.view("drivers", subject, label) for label in gaps)
            views = list(islice((view for view in drivers if view.blocks), 1))
            if name in input_choices(subject):
                keys = [
                    "effect",
                    "interactions",
                    *["dependence"] * (name in model.dependence),
                    "flips",
                ]
                views += [draft.view(key, subject, name) for key in keys]
            if about := [block for view in views for block in view.blocks]:
                is_input = name in model.trained.design.inputs
                title = f"The part that {name} plays" if is_input else f"The gap by {name}"
                yield from (Heading(title, 2), *about)

    return draft.for_each_system("Explanations", of_system, of_its_kind)


def _added_views(draft: Draft) -> Iterator[Block]:
    titles = {kind.key: kind.title for kind in SECTIONS}
    for choice in filter(may_be_reported, draft.results.plan.report.added_views):
        shown = show(draft.results, choice, draft.progress)
        if shown.view.applies and shown.has(choice.picks):
            blocks = [*shown.view.blocks, *shown.view.details]
            places = list(map(draft.section_with, blocks))
            if not all(places):
                yield Heading(shown.named(draft.results).title)
                elsewhere: dict[str, None] = {}
                for block, place in zip(blocks, places, strict=True):
                    # A headline or a caution stays with whatever is printed.
                    if place and not isinstance(block, Lead | Notice):
                        elsewhere[titles[place]] = None
                    else:
                        yield block
                if elsewhere:
                    yield Paragraph(f"The rest of this view is under {quoted(elsewhere)}.")
        else:
            name = described(choice, draft.results)
            yield Notice(f"An added view ({name}) does not apply to these results.")


def _responses(draft: Draft) -> Iterator[Block]:
    wanted = {response.topic for response in draft.results.plan.report.responses}
    found = {}
    for subject in draft.subjects:
        for gap in all_findings(subject):
            if (topic := Topic.of(subject.system.key, gap)) in wanted:
                finding = findings.finding(subject, gap)
                named = f"{finding.title} ({subject.system.name})"
                found[topic] = replace(finding, title=named) if len(draft.subjects) > 1 else finding
    return auditors_words.responses(draft.results, found)


def _published_responses(draft: Draft) -> Iterator[Block]:
    public = draft.publication
    found = {Topic.of(public.subject.system.key, gap): public.finding(gap) for gap in public.gaps}
    return auditors_words.responses(draft.results, found)


def _limits(draft: Draft) -> Iterator[Block]:
    return papers.limits(draft.subjects, [each.title for each in draft.data_warnings])


def _conclusion(draft: Draft) -> Iterator[Block]:
    return auditors_words.conclusion(draft.results)


def _method(draft: Draft) -> Iterator[Block]:
    return papers.method(draft.results)


def _papers(draft: Draft) -> Iterator[Block]:
    yield from papers.working_papers(draft.results)
    options = draft.results.plan.report
    if options.smallest_cell or "appendix" in options.left_out:
        yield from (Heading("The plan", 2), *papers.plan_in_full(draft.results))
    else:
        draft.appendix["The plan"] = list(papers.plan_in_full(draft.results))
        yield Paragraph(
            "The appendix has the plan: every setting, in a form that can be run again."
        )


def _appendix(draft: Draft) -> Iterator[Block]:
    for title, blocks in draft.appendix.items():
        yield from (Heading(title), *blocks) if blocks else ()
    yield Heading("Terms")
    yield terms_used(block for section in draft.sections.values() for block in section)


@dataclass(frozen=True)
class SectionKind:
    key: str
    title: str
    build: Callable[[Draft], Iterator[Block]]
    starts_page: bool = False
    applies: Callable[[Results], object] = lambda _: True
    # How to build it when small counts are withheld. Without this, it is left out then.
    published: Callable[[Draft], Iterable[Block]] | None = None


SECTIONS = (
    SectionKind(
        "findings",
        "Findings",
        first_page,
        starts_page=True,
        published=lambda d: d.publication.findings(),
    ),
    SectionKind(
        "responses",
        "Ratings and responses",
        _responses,
        starts_page=True,
        applies=lambda r: r.plan.report.responses,
        published=_published_responses,
    ),
    SectionKind(
        "since", "Since the earlier audit", report_probes.since, applies=lambda r: r.plan.earlier
    ),
    SectionKind("scope", "Scope and data", _scope, starts_page=True),
    SectionKind("checks", "Data checks", _checks),
    SectionKind(
        "impact",
        "Impact ratios",
        report_probes.impact_ratios,
        applies=lambda r: r.plan.framing.tables != "none",
    ),
    SectionKind("amounts", "Amounts", report_probes.amounts, applies=lambda r: r.plan.amount),
    SectionKind(
        "groups",
        "Group results",
        _groups,
        published=lambda d: d.publication.groups(intersections=False),
    ),
    SectionKind(
        "intersections",
        "Intersections",
        _intersections,
        applies=lambda r: r.plan.intersections,
        published=lambda d: d.publication.groups(intersections=True),
    ),
    SectionKind("significance", "Significance", _significance),
    SectionKind("firmness", "How firm the findings are", report_probes.firmness),
    SectionKind(
        "like",
        "Like for like",
        report_probes.like_for_like,
        applies=lambda r: r.plan.probes.strata or r.plan.probes.controls,
    ),
    SectionKind("time", "Over time", report_probes.over_time, applies=lambda r: r.plan.probes.date),
    SectionKind(
        "subgroups",
        "Hidden subgroups",
        report_probes.subgroups,
        applies=lambda r: r.plan.probes.finds_subgroups,
    ),
    SectionKind("scores", "Scores", report_probes.scores, applies=lambda r: r.has_scores),
    SectionKind("performance", "Performance", _performance, applies=lambda r: r.outcome),
    SectionKind(
        "ablation",
        "Ablation",
        _ablation,
        applies=lambda r: r.models and r.plan.training.protected_are_inputs,
    ),
    SectionKind("explanations", "Explanations", _explanations, applies=lambda r: r.models),
    SectionKind(
        "mitigation",
        "Mitigation",
        mitigation,
        applies=lambda r: r.plan.mitigation.methods or r.plan.mitigation.chosen,
    ),
    SectionKind(
        "added", "Further views", _added_views, applies=lambda r: r.plan.report.added_views
    ),
    SectionKind(
        "limits",
        "Limits of this audit",
        _limits,
        published=lambda draft: [Bullets(papers.general_limits(draft.results))],
    ),
    SectionKind("conclusion", "Conclusion and signature", _conclusion, published=_conclusion),
    SectionKind("method", "Method", _method, published=_method),
    SectionKind("papers", "Working papers", _papers, published=_papers),
    SectionKind("appendix", "Appendix", _appendix, starts_page=True),
)
