"""What was audited: the file, the account of its rows, and the groups."""

import numpy as np

from fairgui.audit.results import Results
from fairgui.core.errors import first_few, in_words, quoted
from fairgui.data.groups import Grouping, merge_suggestions
from fairgui.document.blocks import Block, Facts, Grid, Lead, Notice, Paragraph, View
from fairgui.models.encoding import RARER_VALUES, positions_by
from fairgui.models.inputs import Input
from fairgui.views.account import join_account, row_account
from fairgui.views.figures import counted, people, percent
from fairgui.views.findings import marked, small_note
from fairgui.views.phrases import echo, outcome_phrases, phrases_for, score_sides
from fairgui.views.subject import Dataset

_MOST_LISTED = 10


def scope_and_data(data: Dataset) -> View:
    results, table = data.results, data.table
    size = f"{counted(table.row_count, 'row')} and {counted(len(table.names), 'column')}"
    if table.people_counted is not None:
        size = f"a table of counts, which stands for {people(table.row_count)}"
    blocks: list[Block] = [
        Lead(f"The audit of “{table.name}” draws on {size}."),
        Facts(_roles(results)),
        row_account(results),
    ]
    if table.is_typed and table.people_counted == table.row_count:
        # Its rows and columns are FairGUI's own doing, and would only puzzle.
        lead = f"The audit draws on typed-in counts of {people(table.row_count)}."
        blocks = [Lead(lead), Facts(_roles(results)[1:])]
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
        if system.is_recorded:
            phrases = phrases_for(plan, system.origin, system.sides, results.outcome)
            said = echo(system.sides, phrases.positive_decision, is_good=phrases.positive_is_good)
            rule = f"{quoted(system.sides.positive_labels)} is positive"
            if system.origin == "score":
                rule = f"{score_sides(system.sides)[0]} is positive"
                if order := system.sides.scale.labels:
                    rule += f", in the order {quoted(order, 30)}"
            role = "As a yes or no" if plan.splits_the_amount else f"Recorded {system.origin}s"
            pairs.append((role, f"Column “{system.name}”, where {rule}. {said}"))
    if plan.outcome and results.outcome:
        said = echo(results.outcome, outcome_phrases(plan, results.outcome)[0])
        rule = f"{quoted(results.outcome.positive_labels)} is positive"
        pairs.append(("True outcomes", f"Column “{plan.outcome.column}”, where {rule}. {said}"))
    else:
        pairs.append(("True outcomes", "None, so only decision rates are audited."))
    if plan.amount:
        effect = "good" if plan.amount.higher_is == "favourable" else "bad"
        pairs.append(("Amounts", f"Column “{plan.amount.column}”, where higher is {effect}."))
    if plan.framing.dated:
        framing = plan.framing
        pairs.append(("Template", f"{framing.name}, as of {framing.dated}. {framing.basis}"))
    if results.models:
        trained = in_words(system.name for system, _ in results.models)
        effect = "good" if plan.positive_is == "favourable" else "bad"
        pairs.append(("Models", f"{trained}. Being predicted positive is {effect} for a person."))
    if results.left_out:
        pairs.append(("Left out of the models", left_out_in_words(results.left_out)))
    pairs.append(("Protected attributes", quoted(plan.attributes, 30)))
    if (joined := results.table.joined) and (choice := plan.preparation.join):
        added = f"“{joined.name}”, joined on “{choice.key}”, adds {quoted(joined.columns)}."
        pairs += [("Second file", added), *join_account(joined)]
    if filled := plan.preparation.filled_down:
        pairs.append(
            ("Filled down", f"An empty {quoted(filled, conjunction='or')} is the one above it.")
        )
    if blanked := plan.preparation.blanked:
        pairs.append(("Read as empty", results.table.blanked_in_words(blanked)))
    return pairs


def left_out_in_words(left_out: dict[str, str]) -> str:
    names, reasons = list(left_out), positions_by(left_out.values())
    return "; ".join(
        f"{quoted((names[at] for at in places), 30)} ({why})" for why, places in reasons.items()
    )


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
    total = results.table.row_count
    note = f"Of all {people(total)}, and not only those audited."
    note = small_note(rows, note * any(system.audited < total for system in results.systems))
    return Grid(f"Groups by {grouping.attribute}", header, rows, note, 1 + is_merged)


def group_remarks(results: Results, grouping: Grouping) -> list[Paragraph | Notice]:
    """Spellings that were joined, and groups that perhaps should be."""
    blocks: list[Paragraph | Notice] = []
    if not grouping.bands and (joined := results.table[grouping.attribute].joined_spellings()):
        listed = [f"{quoted(others)} as “{label}”" for label, others in joined.items()]
        said = "; ".join(first_few(listed, _MOST_LISTED))
        blocks.append(Paragraph(f"Spellings read as one group: {said}."))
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
    return Grid("The models' inputs", ["Input", "Read as", "Empty"], rows, word_columns=2)
