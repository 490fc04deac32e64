"""Tables that put a whole audit on a few lines."""

from collections import Counter
from collections.abc import Sequence

from fairgui.document.blocks import Cell, Grid
from fairgui.fairness.measures import widest_gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views import figures
from fairgui.views.findings import STATE_NAMES
from fairgui.views.subject import Subject

_COMPARED = ("favourable_rate", "fpr", "fnr")


def states_grid(subject: Subject) -> Grid:
    rows = []
    for part in subject.system.fairness.breakdowns.values():
        states = Counter(gap.state for gap in part.findings)
        rows.append([part.name, part.reference or "none", *(f"{states[s]:,}" for s in State)])
    header = ["Attribute", "Reference", *STATE_NAMES.values()]
    return Grid("Comparisons by state", header, rows, word_columns=2)


def side_by_side(subjects: Sequence[Subject]) -> Grid:
    """Each system's widest gap in each rate, for each attribute."""

    def cell(subject: Subject, attribute: str, key: str) -> Cell:
        gap = widest_gap(subject.system.fairness.breakdowns[attribute], key)
        if gap is None:
            return "–"
        return f"{figures.points(gap.difference.value)}\n{gap.group} against {gap.reference}"

    first = subjects[0]
    rows = [
        [attribute, first.metrics[key].name, *(cell(s, attribute, key) for s in subjects)]
        for attribute in first.plan.attributes
        for key in _COMPARED
        if key in first.system.fairness.overall
    ]
    return Grid(
        "The widest gaps of each system, in points",
        ["Attribute", "Rate", *(subject.system.name for subject in subjects)],
        rows,
        f"Among groups with at least {SMALL_GROUP} people behind the rate.",
        word_columns=2,
    )
