"""How many decisions change when only a protected attribute does."""

import numpy as np

from fairgui.core.errors import in_words
from fairgui.document.axes import percent_axis, row_axis, rows_height
from fairgui.document.blocks import Figure, Grid, Lead, Paragraph, View
from fairgui.document.charts import Chart, Mark, Rect, Text
from fairgui.views.figures import people, percent
from fairgui.views.findings import STAND_IN, group_name, marked, small_note
from fairgui.views.gap_charts import largest
from fairgui.views.subject import CannotApply, Subject, finished
from fairgui.views.terms import repeats_notice


def flips(subject: Subject, attribute: str) -> View:
    found = finished(subject.model.flips, "Flip test").get(attribute)
    if found is None:
        raise CannotApply(
            f"“{attribute}” is not an input, so changing it alone changes no decision."
        )
    cutoff, positive_is_good = subject.plan.training.cutoff, subject.phrases.positive_is_good
    was_good = (found.as_they_are >= cutoff) == positive_is_good
    is_good = (found.flipped >= cutoff) == positive_is_good
    gains, loses = is_good & ~was_good, was_good & ~is_good
    changed = int((gains | loses).any(axis=0).sum())

    grouping = subject.results.grouping(attribute)
    members = {
        g: m
        for at, g in enumerate(grouping.groups)
        if (m := grouping.of_row[found.rows] == at).any()
    }
    sizes = {group: int(among.sum()) for group, among in members.items()}
    rows = [
        [
            marked(group, sizes[group]),
            label,
            f"{sizes[group]:,}",
            *(_cell(int(moved[at, among].sum()), sizes[group]) for moved in (gains, loses)),
        ]
        for group, among in members.items()
        for at, label in enumerate(found.labels)
        if label != group
    ]
    header = ["People in", f"If their {attribute} were", "People", "Would gain", "Would lose"]
    shown = [list(members)[at] for at in largest(list(sizes.values()))]
    shares = np.array(
        [[moved.any(axis=0)[members[group]].mean() for group in shown] for moved in (gains, loses)]
    )
    x, y = (
        percent_axis([0, 1.25 * max(shares.max(), 0.02)], most_ticks=5),
        row_axis([marked(g, sizes[g]) for g in shown]),
    )
    charts = []
    for title, colour, by_group in zip(
        ("Could gain", "Could lose"), ("series0", "series1"), shares.tolist(), strict=True
    ):
        marks: list[Mark] = []
        for row, share in enumerate(by_group):
            marks += [
                Rect(0, share, -row - 0.32, -row + 0.32, colour),
                Text(share + x.high / 60, -row, percent(share), align="left"),
            ]
        charts.append(Chart(x, y, marks, f"{title} the favourable decision"))
    note = (
        f"Under at least one of the {len(found.labels)} values tried, on {len(found.rows):,} "
        "test rows."
    )
    design = subject.model.trained.design
    linked = dict.fromkeys(f.input.name for f in design.repeats if f.repeats == attribute)
    along = f", and with it {in_words(linked)}," if linked else ""
    reference = subject.system.fairness.breakdowns[attribute].reference
    others = [group for group in shown if group != reference]
    to_reference = []
    if others and len(found.labels) > 2 and reference in found.labels:
        group, at = max(others, key=sizes.__getitem__), found.labels.index(reference)
        gain, lose = (int(moved[at, members[group]].sum()) for moved in (gains, loses))
        text = (
            f"That counts a change to any value. If their {attribute} were the reference's, "
            f"“{reference}”, {gain:,} of the {people(sizes[group])} in the {group_name(group)} "
            f"would gain the favourable decision, and {lose:,} would lose it."
        )
        to_reference = [Paragraph(text)]
    return View(
        f"Flip test: {attribute}",
        [
            Lead(
                f"Changing only {attribute}{along} can change the model's decision for "
                f"{changed:,} of "
                f"{len(found.rows):,} people ({percent(changed / len(found.rows))})."
            ),
            *to_reference,
            *repeats_notice(subject.model, about=attribute),
            Figure(f"Decisions that turn on {attribute}", charts, rows_height(y), note=note),
        ],
        [
            Grid(
                f"Decisions changed by each value of {attribute}", header, rows, small_note(rows), 2
            )
        ],
        [
            "Each person is scored again with another value of the attribute and all else "
            "the same. "
            "To gain is to go from the adverse decision to the favourable one.",
            "This measures the attribute's direct effect only. No flips does not mean no "
            "gap: other "
            "inputs can carry it.",
            STAND_IN,
        ],
    )


def _cell(count: int, of: int) -> str:
    return f"{count:,}\n{percent(count / of)}"
