"""The report's parts on impact ratios, scores, like for like, time, subgroups and firmness."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

from fairgui.audit.plan import Plan
from fairgui.document.blocks import Block, Cell, Grid, Heading, Notice, View
from fairgui.views.draft import Draft
from fairgui.views.findings import SMALL_NOTE, small_note
from fairgui.views.like_for_like import like_for_like_findings, stories_in_turns
from fairgui.views.subject import Subject

_MOST_GAPS, _MOST_ROWS, _MOST_IN_THE_APPENDIX = 3, 8, 30


def impact_ratios(draft: Draft) -> Iterator[Block]:
    def of_system(subject: Subject) -> Iterator[Block]:
        for label in draft.options("impact", subject):
            view = draft.view("impact", subject, label)
            yield from [Heading(view.title, 2)] * bool(label)
            yield from view.blocks

    return draft.for_each_system("Impact ratios", of_system)


def amounts(draft: Draft) -> Iterator[Block]:
    for attribute in draft.results.plan.attributes:
        view = draft.view("amounts", None, attribute, or_why_not=True)
        yield from (Heading(f"By {attribute}", 2), *view.blocks)


def scores(draft: Draft) -> Iterator[Block]:
    """For the recorded scores and the main model. Any other can be added as a view."""

    def views(subject: Subject) -> list[View]:
        # An amount has a section of its own.
        is_amount = subject.system.is_recorded and subject.plan.splits_the_amount
        if is_amount or not draft.is_in_the_body(subject.system):
            return []
        return [draft.view("scores", subject, name) for name in subject.plan.attributes]

    def without_repeats(view: View) -> View:
        # The group results already give the rates at the audit's own cut-off.
        blocks = [b for b in view.blocks if not (isinstance(b, Grid) and "cut-off" in b.title)]
        return replace(view, blocks=blocks)

    return _each(draft, "Scores", lambda subject: map(without_repeats, views(subject)))


def like_for_like(draft: Draft) -> Iterator[Block]:
    def views(subject: Subject) -> Iterator[View]:
        every = list(draft.options("like", subject))
        wanted = list(stories_in_turns(subject))[:_MOST_GAPS] if every else []
        labels = [label for label in every if label in wanted] or [""]
        for label in labels:
            view = draft.view("like", subject, label, or_why_not=True)
            # The tables of every gap come once, after the last.
            own = [b for b in view.details if isinstance(b, Grid) and b.header[0] != "Group"]
            shared = [block for block in view.details if block not in own]
            yield View(view.title, view.blocks, own)
        if shared:
            others = like_for_like_findings(subject, but=labels)
            yield View("Like for like: every gap", [*others, *shared])

    return _each(draft, "Like for like", views)


def over_time(draft: Draft) -> Iterator[Block]:
    def views(subject: Subject) -> Iterator[View]:
        for attribute in subject.plan.attributes:
            yield draft.view("time", subject, attribute, or_why_not=True)

    return _each(draft, "Over time", views)


def subgroups(draft: Draft) -> Iterator[Block]:
    def views(subject: Subject) -> Iterator[View]:
        for rate in draft.options("subgroups", subject):
            yield draft.view("subgroups", subject, rate)

    return _each(draft, "Hidden subgroups", views)


def firmness(draft: Draft) -> Iterator[Block]:
    def of_system(subject: Subject) -> Iterator[Block]:
        if not draft.is_in_the_body(subject.system):
            return
        view = draft.view("firmness", subject)
        for block in view.blocks:
            if isinstance(block, Grid) and len(block.rows) > _MOST_ROWS:
                further = _with_rows(block, block.rows[_MOST_ROWS:_MOST_IN_THE_APPENDIX])
                draft.add_tables(
                    f"Firmness: {subject.system.name}",
                    [replace(further, title=f"{block.title}: the next {len(further.rows)}")],
                )
                title = f"{block.title}: the first {_MOST_ROWS}"
                block = replace(_with_rows(block, block.rows[:_MOST_ROWS]), title=title)
            yield block

    return draft.for_each_system("How firm", of_system)


def _with_rows(grid: Grid, rows: Sequence[Sequence[Cell]]) -> Grid:
    return replace(
        grid, rows=rows, note=small_note(rows, grid.note.replace(SMALL_NOTE, "").strip())
    )


def since(draft: Draft) -> Iterator[Block]:
    return draft.for_each_system(
        "Since the earlier audit",
        lambda subject: draft.view("since", subject, or_why_not=True).blocks,
    )


def _each(draft: Draft, topic: str, views: Callable[[Subject], Iterable[View]]) -> Iterator[Block]:
    def of_system(subject: Subject) -> Iterator[Block]:
        for view in views(subject):
            draft.add_tables(f"{topic}, in full: {subject.system.name}", view.details)
            is_headed = view.blocks and not isinstance(view.blocks[0], Notice)
            yield from [Heading(view.title, 2)] * bool(is_headed)
            yield from view.blocks

    return draft.for_each_system(topic, of_system)


def methods(plan: Plan, *, has_scores: bool) -> Iterator[tuple[str, str]]:
    probes = plan.probes
    yield (
        "Firmness",
        "A disparity is undone by the fewest changes of one kind, in one group, that bring it "
        "within the tolerance or end its significance, with other tests as they are. The smallest "
        "detectable gap has 80% power at the adjusted level, with Fleiss's correction.",
    )
    if has_scores:
        yield (
            "Scores",
            "AUC has DeLong's interval, on the logit scale. The standardised difference is Cohen's "
            "d. Gaps at other cut-offs are described, and not tested.",
        )
    if probes.strata:
        yield (
            "Strata",
            "Mantel and Haenszel's ratio (Greenland and Robins' interval) and test, with no "
            "continuity correction, and Breslow and Day's test. An empty cell is a stratum too. "
            "Each large stratum is also tested, and so are those that share a column's "
            "value.",
        )
    if probes.controls:
        yield (
            "Controls",
            "A logistic regression for each attribute, with no interactions. A numeric column with "
            "over 12 values has one slope, and any other column has a term for each value. "
            "Rates are averaged over everyone as if all were in the group, then all "
            "in the reference. Intervals are by the delta method.",
        )
    if probes.date:
        yield (
            "Trends",
            "A weighted line through each period's difference in rates, and Cochran and "
            "Armitage's test for each rate alone.",
        )
    if probes.finds_subgroups:
        yield (
            "Subgroups",
            "One random half of the rows ranks combinations of up to three conditions by their "
            "gap, less an allowance for luck. Up to five meet Fisher's test on the other half.",
        )
    if plan.amount:
        yield (
            "Amounts",
            "Welch's interval and test for means, and order statistics for medians. Controlled "
            "figures come from least squares with HC3 errors; their medians are of the amounts "
            "less the controls' fitted part.",
        )
    if probes.columns or probes.finds_subgroups or plan.amount:
        yield "Further tests", "Each analysis is a family of its own, adjusted by Holm's method."
