"""Putting the report together: the layout, the order of sections, and the cover."""

import datetime
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from fairgui.audit.results import Results
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Block, Bullets, Document, Facts, Figure, Finding, Grid, Section
from fairgui.fairness.results import findings_in
from fairgui.views import auditors_words, papers
from fairgui.views.draft import Draft
from fairgui.views.figures import written_date
from fairgui.views.findings import STATE_NAMES, tolerance
from fairgui.views.first_page import first_page
from fairgui.views.report import SECTIONS, SectionKind

_ON_THE_COVER = {
    "Column audited": ("decision", "score"),
    "Stand-in models": ("model",),
    "Alternatives": ("alternative",),
}
_IN_A_SUMMARY = 5
_TALLEST_IN_A_SUMMARY = 150


def in_order(order: Sequence[str]) -> list[SectionKind]:
    """A section that the order does not name goes after the one that it usually follows."""
    kinds = {kind.key: kind for kind in SECTIONS}
    keys = [key for key in dict.fromkeys(order) if key in kinds]
    for before, key in zip([None, *kinds], kinds, strict=False):
        if key not in keys:
            keys.insert(keys.index(before) + 1 if before else 0, key)
    return [kinds[key] for key in keys]


def offered_sections(results: Results) -> list[SectionKind]:
    options = results.plan.report
    return [
        kind
        for kind in in_order(options.order)
        if kind.applies(results)
        and (kind.published or not options.smallest_cell)
        and (options.layout == "full" or kind.key in ("findings", "conclusion"))
    ]


def report(results: Results, progress: Progress, today: datetime.date) -> Document:
    options, draft = results.plan.report, Draft(results, progress)
    systems = [draft.publication.subject.system] if options.smallest_cell else results.systems
    amount = None if results.plan.splits_the_amount else results.plan.amount
    details = (
        ("Client", options.client),
        ("Auditor", options.auditor),
        ("Date", written_date(today)),
        ("Data", results.table.title),
        ("Amounts audited", amount.column if amount and not options.smallest_cell else ""),
        *(
            (label, "; ".join(system.name for system in systems if system.origin in origins))
            for label, origins in _ON_THE_COVER.items()
        ),
    )
    facts = Facts([(name, value) for name, value in details if value])
    title, is_full = options.title.strip() or "Fairness audit", options.layout == "full"
    return Document(
        title,
        _full(draft) if is_full else [Section(title, [facts]), *_short(draft)],
        facts if is_full else None,
        options.auditor,
        options.draft,
        options.paper,
        options.logo,
    )


def _full(draft: Draft) -> list[Section]:
    results, options = draft.results, draft.results.plan.report
    wanted = [kind for kind in offered_sections(results) if kind.key not in options.left_out]
    built = draft.sections
    # The appendix holds what the others leave to it, so the usual order is the order of building.
    for position, kind in enumerate(kind for kind in SECTIONS if kind in wanted):
        draft.progress.report("Writing the report", position / len(wanted))
        build = kind.published if options.smallest_cell and kind.published else kind.build
        built[kind.key] = [*build(draft), *auditors_words.commentary(results, kind.key)]
    return [
        Section(kind.title, built[kind.key], kind.starts_page, kind.key == "appendix")
        for kind in wanted
        if built[kind.key]
    ]


def _short(draft: Draft) -> list[Section]:
    results, plan = draft.results, draft.results.plan
    is_public = bool(plan.report.smallest_cell)
    blocks = list(draft.publication.findings() if is_public else first_page(draft))
    # Whatever qualifies a finding stays, and so only plain findings are cut.
    plain = [b for b in blocks if isinstance(b, Finding) and b.badge.text in STATE_NAMES.values()]
    surplus = plain[_IN_A_SUMMARY:]
    blocks = [b for b in blocks if not isinstance(b, Grid) or len(results.systems) > 1]
    basis = [
        f"A disparity is a gap that is significant and beyond the tolerance, which is "
        f"{tolerance(plan)}.",
        *papers.general_limits(results),
        f"The file's SHA-256 is {results.table.sha256}.",
    ]
    if results.history:
        basis.append("Settings were changed after results were seen. The full report lists them.")
    blocks = [block for block in blocks if block not in surplus]
    has_room = sum(isinstance(block, Finding) for block in blocks) <= _IN_A_SUMMARY + 1
    findings = [
        *blocks,
        *islice(_charts(draft, is_public=is_public), int(has_room)),
        *auditors_words.commentary(results, "findings"),
    ]
    closing = [
        *auditors_words.conclusion(results),
        *auditors_words.commentary(results, "conclusion"),
    ]
    return [
        Section("Findings", findings),
        Section("Basis and limits", [Bullets(basis)]),
        Section("Conclusion and signature", closing),
    ]


def _charts(draft: Draft, *, is_public: bool) -> Iterator[Block]:
    """Those of the attribute with the gravest finding come first."""
    if is_public:
        blocks = list(draft.publication.groups(intersections=False))
    else:
        subject = draft.main_subject
        worst = findings_in(subject.system.fairness.attributes)[0].attribute
        blocks = list(draft.view("groups", subject, worst).blocks)
    for block in blocks:
        if isinstance(block, Figure) and block.height <= _TALLEST_IN_A_SUMMARY:
            yield replace(block, title=f"{block.title} ({draft.main_subject.system.name})")
