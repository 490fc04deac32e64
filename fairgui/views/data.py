"""What was audited: the file, the account of its rows, and the groups."""

import numpy as np

from fairgui.audit.results import Results, System
from fairgui.core.errors import in_words, quoted
from fairgui.data.groups import Grouping, merge_suggestions
from fairgui.data.numbers import plain_number
from fairgui.data.sides import NEITHER
from fairgui.document.blocks import Block, Facts, Grid, Lead, Notice, Paragraph, View
from fairgui.fairness.metrics import KNOWN
from fairgui.models.encoding import RARER_VALUES
from fairgui.models.inputs import Input
from fairgui.views.figures import counted, percent
from fairgui.views.findings import marked, small_note
from fairgui.views.phrases import echo, outcome_phrases, phrases_for

_MOST_LISTED = 10


def scope_and_data(results: Results) -> View:
    table = results.table
    blocks: list[Block] = [
        Lead(
            f"“{table.path.name}” has {counted(table.row_count, 'row')} of data and "
            f"{counted(len(table.names), 'column')}."
        ),
        Facts(_roles(results)),
        _row_account(results),
    ]
    for grouping in results.groupings:
        blocks += [_groups_grid(results, grouping), *group_remarks(results, grouping)]
    return View(
        "Scope and data",
        blocks,
        [_inputs_grid(results)] if results.models else [],
        [
            "Every row under the header is either audited or set aside for the reason shown.",
            "A row with a decision but no outcome counts in decision rates, not in error rates.",
            "People with an empty protected attribute form the group “Not recorded”.",
        ],
    )


def _roles(results: Results) -> list[tuple[str, str]]:
    plan, pairs = results.plan, []
    for system in results.systems:
        if not system.model:
            phrases = phrases_for(plan, system.origin, system.sides, results.outcome)
            said = echo(system.sides, phrases.positive_decision, is_good=phrases.positive_is_good)
            rule = f"{quoted(system.sides.positive_labels)} is positive"
            if system.origin == "score" and plan.score:
                rule = f"{plain_number(plan.score.cutoff)} and above is positive"
            pairs.append(
                (f"Recorded {system.origin}s", f"Column “{system.name}”, where {rule}. {said}")
            )
    if plan.outcome and results.outcome:
        said = echo(results.outcome, outcome_phrases(plan, results.outcome)[0])
        rule = f"{quoted(results.outcome.positive_labels)} is positive"
        pairs.append(("True outcomes", f"Column “{plan.outcome.column}”, where {rule}. {said}"))
    else:
        pairs.append(("True outcomes", "None, so only decision rates are audited."))
    if results.models:
        names = in_words(system.name for system, _ in results.models)
        effect = "good" if plan.positive_is == "favourable" else "bad"
        pairs.append(("Models", f"{names}. Being predicted positive is {effect} for a person."))
    return [*pairs, ("Protected attributes", quoted(plan.attributes, 30))]


def _row_account(results: Results) -> Grid:
    table = results.table
    # Models share their test rows, so one column serves them all.
    accounts: dict[str, System] = {
        "Models" if system.model else f"“{system.name}”": system for system in results.systems
    }
    set_aside = [{**table.skipped, **system.sides.neither} for system in accounts.values()]
    reasons = dict.fromkeys(reason for counts in set_aside for reason in counts)
    read = table.row_count + sum(table.skipped.values())
    rows = [["Rows read", *(f"{read:,}" for _ in accounts)]]
    rows += [
        [
            f"Set aside: {reason[0].lower()}{reason[1:]}",
            *(f"{n.get(reason, 0):,}" for n in set_aside),
        ]
        for reason in reasons
    ]
    rows.append(["Rows audited", *(f"{system.audited:,}" for system in accounts.values())])
    if results.outcome and (results.outcome.of_row == NEITHER).any():
        unknown = (s.audited - int(s.people[list(KNOWN)].sum()) for s in accounts.values())
        rows.append(["Of those, with no usable outcome", *(f"{count:,}" for count in unknown)])
    return Grid("Row account", ["", *accounts], rows if accounts else [])


def _groups_grid(results: Results, grouping: Grouping) -> Grid:
    parts = {group: [p for p in grouping.parts if p.group == group] for group in grouping.groups}
    is_merged = any(part.label != part.group for part in grouping.parts)
    rows = []
    for group, members in parts.items():
        size = sum(part.people for part in members)
        made_of = [quoted((part.label for part in members), 30)] if is_merged else []
        share = percent(size / results.table.row_count)
        rows.append([marked(group, size), *made_of, f"{size:,}", share])
    header = ["Group", *(["Made from"] if is_merged else []), "People", "Share"]
    return Grid(f"Groups by {grouping.attribute}", header, rows, small_note(rows), 1 + is_merged)


def group_remarks(results: Results, grouping: Grouping) -> list[Paragraph | Notice]:
    """Spellings that were joined, and groups that perhaps should be."""
    blocks: list[Paragraph | Notice] = []
    if not grouping.bands and (joined := results.table[grouping.attribute].joined_spellings()):
        listed = [f"{quoted(others)} as “{label}”" for label, others in joined.items()]
        more = f"; and {len(listed) - _MOST_LISTED} more" if len(listed) > _MOST_LISTED else ""
        blocks.append(
            Paragraph(f"Spellings read as one group: {'; '.join(listed[:_MOST_LISTED])}{more}.")
        )
    if suggested := merge_suggestions(grouping):
        pairs = in_words(f"“{short}” with “{long}”" for short, long in suggested[:_MOST_LISTED])
        blocks.append(
            Notice(f"These were kept apart, but may be the same. Consider merging {pairs}.")
        )
    return blocks


def _inputs_grid(results: Results) -> Grid:
    design = results.models[0][1].trained.design
    used = {feature.input.name for feature in design.features}

    def read_as(source: Input) -> str:
        levels = source.column.levels
        if source.name not in used:
            return "Not used: it has no values to tell apart"
        if source.kind != "category":
            return "Number" if source.kind == "number" else "Ordered ranges, as numbers"
        limit = ", with the rarer ones pooled"
        is_pooled = any(
            RARER_VALUES in (f.label, f.baseline) for f in design.features if f.input is source
        )
        return f"Category with {len(levels):,} values{limit if is_pooled else ''}"

    def empty(source: Input) -> int:
        levels = source.column.levels
        is_empty = levels.among([""]) if source.kind == "category" else np.isnan(source.of_level)
        return int(levels.counts[is_empty].sum())

    rows = [[name, read_as(source), f"{empty(source):,}"] for name, source in design.inputs.items()]
    left_out = results.plan.training.exclude
    note = f"Left out by choice: {quoted(left_out, 100)}." if left_out else ""
    return Grid("The models' inputs", ["Input", "Read as", "Empty"], rows, note, word_columns=2)
