"""The tables that hiring rules name: the four-fifths rule's, and Local Law 144's."""

import datetime
from collections.abc import Iterator
from fractions import Fraction

from fairgui.audit.results import Results
from fairgui.core.errors import UserError, in_words
from fairgui.core.jobs import Progress
from fairgui.data.text import words_in
from fairgui.document.blocks import (
    Block,
    Cell,
    Document,
    Facts,
    Grid,
    Lead,
    Notice,
    Paragraph,
    Section,
    View,
)
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.fairness.significance import fisher_p, pooled_z
from fairgui.probes.impact import Category, Impact
from fairgui.views import figures
from fairgui.views.findings import group_name, marked, small_note
from fairgui.views.phrases import score_sides, set_aside
from fairgui.views.subject import CannotApply, Subject

DISCLOSED = {
    "tool": "The tool",
    "audit_date": "Date of the audit",
    "distribution_date": "In use here since",
    "data_source": "Source and explanation of the data",
}
_FOUR_FIFTHS = Fraction(4, 5)
_NEEDED = {"sex": {"sex", "gender"}, "race/ethnicity": {"race", "ethnicity", "ethnic"}}


def classification_choices(subject: Subject) -> dict[str, str]:
    """A tool that sorts people into more than two classes has tables for each."""
    if subject.plan.framing.tables == "none":
        raise CannotApply(
            "These tables come with the hiring templates. Choose one in Change set-up."
        )
    sides = subject.system.sides
    labels = (*sides.positive_labels, *sides.negative_labels)
    has_classes = len(labels) > 2 and subject.plan.framing.tables == "local_law_144"
    return {"": "The favourable decision"} | {label: label for label in labels if has_classes}


def impact_ratios(subject: Subject, label: str) -> View:
    found, framing = subject.probing.impacts(label), subject.plan.framing
    rated = [(each.ratio(c), c) for each in found for c in each.categories if c is not each.highest]
    solid = [entry for entry in rated if entry[0] >= 0 and entry[1].people >= SMALL_GROUP]
    lead = f"No category of {SMALL_GROUP} people can be compared with the highest."
    if solid:
        ratio, lowest = min(solid, key=lambda entry: entry[0])
        is_lowest = not any(other < ratio for other, _ in rated)
        opening = "The" if is_lowest else f"Apart from categories under {SMALL_GROUP} people, the"
        lead = (
            f"{opening} lowest impact ratio is {_ratio(ratio)}, for the {group_name(lowest.name)}."
        )
    blocks: list[Block] = [Lead(lead)]
    if framing.tables == "local_law_144":
        blocks += [*_shortcomings(subject, found), *_local_law_tables(subject, label)]
    else:
        blocks += [_four_fifths_grid(subject, each) for each in found]
    return View(
        f"Impact ratios{f' for “{label}”' if label else ''}",
        blocks,
        how_to_read=[
            "An impact ratio is a category's rate divided by the highest category's rate.",
            f"{framing.basis} This template is as of {framing.dated}.",
            "These are figures, and no legal conclusion. The Groups and Significance tabs give "
            "their intervals and tests.",
        ],
    )


def _ratio(value: float) -> str:
    return figures.decimal(value, 3, apart_from=(0, float(_FOUR_FIFTHS), 1))


def _rate_name(subject: Subject) -> str:
    return "Selection rate" if subject.system.sides.median is None else "Scoring rate"


def _counted_as(subject: Subject, label: str) -> str:
    return f"got “{label}”" if label else subject.phrases.of_metric("favourable_rate")[1]


def _four_fifths_grid(subject: Subject, table: Impact) -> Grid:
    def row(category: Category, top: Category) -> list[Cell]:
        k, n, k0, n0 = category.selected, category.people, top.selected, top.people
        cells: list[Cell] = [marked(category.name, n), f"{figures.percent(k / n)}\n{k:,} of {n:,}"]
        if category is top:
            return [*cells, f"{_ratio(table.ratio(top))}\nhighest", "–", "–", "–"]
        is_under = k * n0 < _FOUR_FIFTHS * k0 * n
        remark = "\nunder four-fifths" * is_under
        remark += "\none person would reverse it" * (is_under and (k + 1) * n0 > (k0 - 1) * n)
        return [
            *cells,
            _ratio(table.ratio(category)) + remark,
            figures.decimal(pooled_z(k, n, k0, n0), 2, apart_from=(-2, -1.96)),
            figures.p_value(fisher_p(k, n, k0, n0), subject.rules.alpha),
            figures.decimal(max(table.shortfall(category), 0), 1),
        ]

    top = table.highest
    rows = [row(each, top) for each in table.categories if each.people] if top else []
    header = [
        "Group",
        _rate_name(subject),
        "Impact ratio",
        "Z",
        "Fisher p",
        "Short of the overall rate",
    ]
    note = (
        f"The rate is the share who {_counted_as(subject, '')}. The highest is among groups of "
        f"at least {SMALL_GROUP}, where there are any. Z and p are not adjusted for the number of "
        f"comparisons. Not recorded, and left out: {table.unknown:,}."
    )
    return Grid(f"Impact ratios by {table.name}", header, rows, small_note(rows, note))


def _shortcomings(subject: Subject, found: list[Impact]) -> Iterator[Notice]:
    plan = subject.plan
    highest = (each.highest for each in found if each.highest)
    if tiny := [each.people for each in highest if each.is_under_two_percent]:
        yield Notice(
            f"A category under 2% has the highest rate, with only {figures.people(min(tiny))}, and "
            "so lowers the other ratios. To exclude such categories, give a reason under Details."
        )
    words = {word for name in plan.attributes for word in words_in(name)}
    if absent := [name for name, signs in _NEEDED.items() if not signs & words]:
        yield Notice(f"The rule asks for {in_words(absent)}, and no attribute here is named so.")
    if subject.system.origin == "score" and subject.system.sides.median is None:
        yield Notice("These are selection rates at your cut-off. A scoring rate uses the median.")
    elif subject.system.sides.median is not None and plan.positive_is == "adverse":
        yield Notice(
            "People at the median count here, though a scoring rate leaves them out. To leave them "
            "out, make the good end of the scores the positive one."
        )


def _local_law_tables(subject: Subject, label: str) -> Iterator[Block]:
    found, reason = subject.probing.impacts(label), subject.plan.disclosure.reason_to_exclude
    sides, counted = subject.system.sides, "Selected"
    if sides.median is not None:
        counted = score_sides(sides)[subject.plan.positive_is == "adverse"].partition(" (")[0]
    excludes = any(each.is_excluded for table in found for each in table.categories)
    yield Paragraph(
        f"The {_rate_name(subject).lower()} is the share of a category who "
        f"{_counted_as(subject, label)}. The impact ratio is that rate divided by the highest in "
        f"its table{' that is not excluded' * excludes}. "
        f"For {subject.probing.not_recorded():,} of the {figures.people(subject.system.audited)} "
        f"assessed, {in_words(subject.plan.attributes, 'or')} is unknown. "
        f"{set_aside(sides)}".strip()
    )
    if excludes:
        yield Paragraph(
            "Categories with under 2% of the people in their table are excluded from the impact "
            f"ratios. The auditor's reason: “{reason.strip()}”"
        )
    header = ["Category", "People", figures.as_opening(counted)]
    for table in found:
        rows = [
            [
                each.name + "\nunder 2% of this table" * each.is_under_two_percent,
                f"{each.people:,}",
                f"{each.selected:,}",
                figures.percent(each.rate),
                "excluded" if each.is_excluded else _ratio(table.ratio(each)),
            ]
            for each in table.categories
        ]
        note = f"Left out of this table as unknown: {figures.people(table.unknown)}."
        yield Grid(f"By {table.name}", [*header, _rate_name(subject), "Impact ratio"], rows, note)


def public_summary(results: Results, progress: Progress, today: datetime.date) -> Document:
    """Of the tool itself where the file has its results, and never of a stand-in then."""
    plan = results.plan
    if plan.report.smallest_cell:
        raise UserError(
            "Local Law 144's summary gives every category's count, so it cannot withhold any.",
            "Turn withholding off in the Report step first.",
        )
    systems = [system for system in results.systems if system.is_recorded] or results.systems
    details = [
        (name, getattr(plan.disclosure, key) or "Not entered") for key, name in DISCLOSED.items()
    ]
    parties = [("Employer", plan.report.client), ("Auditor", plan.report.auditor)]
    about: list[Block] = [
        Facts([*(pair for pair in parties if pair[1]), *details]),
        Paragraph(f"{plan.framing.basis} Prepared on {figures.written_date(today)}."),
    ]
    title = "Local Law 144: summary of results of a bias audit"
    sections = [Section(title, about)]
    for system in systems:
        subject = Subject(results, progress, system)
        for label in classification_choices(subject):
            name = f"Results for “{system.name}”{f': {label}' if label else ''}"
            sections.append(Section(name, list(_local_law_tables(subject, label))))
    return Document(
        title,
        sections,
        author=plan.report.auditor,
        draft=plan.report.draft,
        paper=plan.report.paper,
        logo=plan.report.logo,
    )
