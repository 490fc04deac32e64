"""Splitting a difference into each input's part: between two groups, or for one person."""

import math
from collections.abc import Sequence

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import in_words
from fairgui.document.axes import number_axis, row_axis, rows_height, zero_line
from fairgui.document.blocks import Block, Figure, Grid, Lead, Notice, Paragraph, View
from fairgui.document.charts import Chart, Key, Line, Mark, Rect, Text
from fairgui.explain.shap_values import Shap, shap_values
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.models.inputs import EMPTY
from fairgui.models.refits import without
from fairgui.probes.amounts import contrast, spread
from fairgui.views.amounts import number_writer
from fairgui.views.figures import decimal, mid_sentence, people, percent
from fairgui.views.findings import STAND_IN, group_name
from fairgui.views.shap_charts import sample_note, shap_meaning
from fairgui.views.subject import CannotApply, Subject, finished
from fairgui.views.terms import repeats_notice

FULL, WITHOUT_IT, WITHOUT_ALL = "full", "without it", "without all"
VERSIONS = {
    FULL: "As trained",
    WITHOUT_IT: "Without that attribute",
    WITHOUT_ALL: "Without any protected attribute",
}

_LARGEST = 9
_FEWEST_EXPLAINED = 10
_WORTH_NAMING = 0.2


def comparisons(subject: Subject) -> dict[str, tuple[str, str, str]]:
    """Each group against its reference, as (attribute, group, reference), widest gap first."""
    gaps = [
        gap
        for part in subject.system.fairness.attributes
        for gap in part.gaps_in("favourable_rate")
        if gap.difference.defined and gap.reference == part.reference
    ]
    gaps.sort(key=lambda gap: -gap.shortfall)
    return {
        f"{g.attribute}: {g.group} against {g.reference}": (g.attribute, g.group, str(g.reference))
        for g in gaps
    }


def comparison_choices(subject: Subject) -> dict[str, str]:
    if not (subject.model and (found := comparisons(subject))):
        raise CannotApply("There are no two groups to compare.")
    return {name: name for name in found}


def version_choices(_: Subject) -> dict[str, str]:
    return VERSIONS


def gap_drivers(subject: Subject, comparison: str, version: str) -> View:
    attribute, group, reference = comparisons(subject)[comparison]
    removed = {FULL: (), WITHOUT_IT: (attribute,), WITHOUT_ALL: subject.plan.attributes}[version]
    shap = _shap_without(subject, removed)
    sides = _sides(subject, shap, attribute, group, reference)
    own, other = (shap.values[side] for side in sides)
    parts, sizes = own.mean(axis=0) - other.mean(axis=0), (len(own), len(other))
    if not parts.any():
        raise CannotApply("The model's scores do not differ between these groups.")
    total = float(parts.sum())
    leading, *others = np.argsort(-parts * np.sign(total), kind="stable").tolist()
    share = parts[leading] / total if total else math.inf
    part = f"about {share:.0%} of" if share <= 1 else "more than the whole of"
    part += " that difference in scores"
    named = [shap.inputs[leading]]
    if others and share <= 1 and (second := parts[others[0]] / total) >= _WORTH_NAMING:
        named.append(shap.inputs[others[0]])
        part += f", and {shap.inputs[others[0]]} for about {second:.0%}"
        part += ", while other inputs pull the other way" * bool(share + second > 1)
    opening = f"Without {in_words(removed)}, the" if removed else "The"
    if is_sample := len(shap.rows) < subject.system.audited:
        opening = f"In a sample of {len(shap.rows):,} rows, {mid_sentence(opening)}"
    difference = contrast(*(spread(np.sort(side.sum(axis=1))) for side in (own, other))).mean
    people_in = [shap.rows[side] for side in sides]
    told = (_how_they_differ(subject, name, people_in) for name in named if name != attribute)
    differ, where = list(filter(None, told)), "In that sample" if is_sample else "On the test rows"
    chance = " But the gap could be chance: its 95% interval includes 0."
    blocks: list[Block] = [
        Lead(
            f"{opening} {group_name(group)} scores {'higher' if total > 0 else 'lower'} than the "
            f"{group_name(reference)} on average, and {shap.inputs[leading]} does most to make it "
            f"so. It accounts for {part}.{chance * difference.may_be_zero}"
            + f" {where}, {', and '.join(differ)}."
            * bool(differ)
        ),
        *([] if removed or difference.may_be_zero else _own_part(shap, parts, attribute)),
        *([] if removed else repeats_notice(subject.model)),
    ]
    if min(sizes) < SMALL_GROUP:
        blocks.append(Notice(f"One side has only {people(min(sizes))} among the explained rows."))
    note = f"{sizes[0]:,} people against {sizes[1]:,}. {sample_note(subject, shap)}"
    title = f"What drives the gap by {comparison}"
    axis = f"Difference in mean score ({shap.scale})"
    blocks.append(_waterfall(title, shap.inputs, parts, 0, "The whole gap", axis, note))
    order = np.argsort(-np.abs(parts))
    rows = [[shap.inputs[at], decimal(parts[at], 4, signed=True)] for at in order]
    rows.append(["The whole gap", decimal(total, 4, signed=True)])
    return View(
        title + (f", without {in_words(removed)}" if removed else ""),
        blocks,
        [Grid("Each input's part in the gap", ["Input", f"Part ({shap.scale})"], rows)],
        [
            "An input's part is its mean SHAP value in the group minus that in the reference. The "
            "parts add up to the gap in mean scores exactly.",
            "An input has a large part when the model relies on it and the groups differ in it. "
            "Choose the model without the attribute to see the proxies that remain.",
            shap_meaning(subject, shap),
            STAND_IN,
        ],
    )


def _how_they_differ(subject: Subject, name: str, sides: Sequence[Ints]) -> str:
    """An input drives a gap only if the groups differ in it, and a reader will ask how."""
    source = subject.model.trained.design.source(name)
    if source.column.kind == "date" or min(map(len, sides)) < SMALL_GROUP:
        return ""
    if source.kind == "number":
        spreads = [spread(np.sort(v[~np.isnan(v)])) for v in map(source.values, sides)]
        if not all(each.mean.defined for each in spreads):
            return ""
        own, other = (number_writer(spreads)(each.mean.value) for each in spreads)
        return f"their mean {name} is {own} against {other}"
    counts = [np.bincount(source.levels(rows), minlength=len(source.of_level)) for rows in sides]
    shares = [each / each.sum() for each in counts]
    level = int((np.abs(shares[0] - shares[1]) * source.may_name(counts[0] + counts[1])).argmax())
    own, other = (percent(each[level]) for each in shares)
    text = f"their {name} is “{source.label(level)}” for {own} against {other}"
    return text * bool(source.may_name(counts[0] + counts[1])[level])


def _own_part(shap: Shap, parts: Floats, attribute: str) -> list[Paragraph]:
    if attribute not in shap.inputs:
        return []
    share = parts[shap.inputs.index(attribute)] / parts.sum()
    text = (
        f"The model's use of {attribute} itself accounts for about {share:.0%} of the "
        "difference in scores. Removing it may change more or less than that, since the model "
        "would learn afresh. Ablation shows what it does to decisions."
    )
    return [Paragraph(text)] * bool(0.1 <= share <= 1)


def _sides(subject: Subject, shap: Shap, attribute: str, *groups: str) -> Sequence[Ints]:
    """Each group's places among the explained rows."""
    grouping = subject.results.grouping(attribute)
    sides = [np.flatnonzero(grouping.of_row[shap.rows] == grouping.groups.index(g)) for g in groups]
    # The mean of a few people's values would give away their inputs.
    if min(map(len, sides)) < _FEWEST_EXPLAINED:
        raise CannotApply(
            f"One of the two groups has under {_FEWEST_EXPLAINED} people among the explained rows."
        )
    return sides


def _shap_without(subject: Subject, removed: tuple[str, ...]) -> Shap:
    trained, progress = subject.model.trained, subject.progress
    removed = tuple(name for name in removed if name in trained.design.owners)
    if not removed:
        return finished(subject.model.shap, "SHAP values")
    if len(removed) == len(trained.design.owners):
        raise CannotApply("That would leave the model with no inputs.")
    return subject.kept(
        "shap without",
        (trained, removed),
        lambda: shap_values(without(trained, removed, progress), progress),
    )


def one_case(subject: Subject, number: str) -> View:
    """`number` counts rows as the Table tab does, from 1."""
    row = int(number) - 1 if number.isdigit() else int(subject.model.trained.design.test_rows.min())
    if not 0 <= row < subject.table.row_count:
        raise CannotApply(f"Choose a row from 1 to {subject.table.row_count:,}.")
    rounds = subject.model.rounds
    trained = next((each for each in rounds if row in each.design.test_rows), rounds[0])
    design, rows = trained.design, np.array([row])
    shap = shap_values(trained, subject.progress, rows)
    score, parts = float(trained.predictor.scores(design.matrix(rows))[0]), shap.values[0]
    values = [
        design.source(name).label(design.source(name).levels(rows)[0]) for name in shap.inputs
    ]
    labels = [
        f"{name}: {value if value == EMPTY else value[:24]}"
        for name, value in zip(shap.inputs, values, strict=True)
    ]
    phrases, is_positive = subject.phrases, score >= subject.plan.training.cutoff
    strongest = int(np.abs(parts).argmax())
    blocks: list[Block] = [
        Lead(
            f"Row {row + 1:,} scores {percent(score)}, so is among those who "
            f"{phrases.positive_decision if is_positive else phrases.negative_decision}. "
            f"“{labels[strongest]}” {'raises' if parts[strongest] > 0 else 'lowers'} it most."
        ),
        *(
            [Notice("The model was trained on this row, so it may know it too well.")]
            if row in design.train_rows
            else []
        ),
        _waterfall(
            f"Row {row + 1:,}",
            labels,
            parts,
            shap.base,
            "This person",
            f"Score ({shap.scale})",
            "The line marks the average score, where the steps start.",
        ),
    ]
    table = [
        [shap.inputs[at], values[at], decimal(parts[at], 4, signed=True)]
        for at in np.argsort(-np.abs(parts))
    ]
    return View(
        f"One case: row {row + 1:,}",
        blocks,
        [Grid("Every input", ["Input", "Value", f"Part ({shap.scale})"], table, word_columns=2)],
        [
            "This shows one person's data, so it cannot be saved or added to the report.",
            shap_meaning(subject, shap),
            STAND_IN,
        ],
    )


def _waterfall(
    title: str,
    labels: Sequence[str],
    parts: Floats,
    start: float,
    end_label: str,
    axis: str,
    note: str,
) -> Figure:
    order = np.argsort(-np.abs(parts))
    steps = [(labels[at], float(parts[at])) for at in order[:_LARGEST]]
    if len(rest := order[_LARGEST:]):
        name = labels[rest[0]] if len(rest) == 1 else f"{len(rest)} other inputs"
        steps.append((name, float(parts[rest].sum())))
    ends = (start + np.cumsum([0, *(part for _, part in steps)])).tolist()
    span = (max(ends) - min(ends)) or 1
    x = number_axis([min(ends), max(ends) + 0.12 * span], axis)
    y = row_axis([*(label for label, _ in steps), end_label])
    marks: list[Mark] = [zero_line(y, start)]

    def bar(row: int, begins: float, stops: float, colour: str, text: str) -> None:
        left, right = sorted((begins, stops))
        marks.append(Rect(left, right, -row - 0.33, -row + 0.33, colour))
        marks.append(Text(max(ends) + span / 50, -row, text, align="left"))

    for row, (_, part) in enumerate(steps):
        marks.append(Line([ends[row + 1]] * 2, [-row, -row - 1], "muted", 0.5))
        bar(
            row,
            ends[row],
            ends[row + 1],
            "series1" if part > 0 else "series0",
            decimal(part, 3, signed=True),
        )
    bar(len(steps), start, ends[-1], "not_assessable", decimal(ends[-1], 3, signed=not start))
    legend = [Key("Raises the score", "series1"), Key("Lowers the score", "series0")]
    return Figure(title, [Chart(x, y, marks)], rows_height(y, 15), legend, note)
