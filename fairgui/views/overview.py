"""Tables that put a whole audit on a few lines."""

from collections import Counter
from collections.abc import Sequence

from fairgui.document.blocks import Cell, Grid
from fairgui.fairness.measures import GAP_RATES, widest_gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views import figures
from fairgui.views.findings import STATE_NAMES
from fairgui.views.subject import Subject


def states_grid(subject: Subject) -> Grid:
    rows = []
    for part in subject.system.fairness.breakdowns.values():
        states = Counter(gap.state for gap in part.findings)
        rows.append([part.name, part.reference or "none", *(f"{states[s]:,}" for s in State)])
    header = ["Attribute", "Reference", *STATE_NAMES.values()]
    return Grid(
        "How the comparisons came out", header, rows, _one_comparison(subject), word_columns=2
    )


def states_by_system(subjects: Sequence[Subject]) -> Grid:
    rows = []
    for subject in subjects:
        parts = subject.system.fairness.breakdowns.values()
        states = Counter(gap.state for part in parts for gap in part.findings)
        rows.append([subject.system.name, *(f"{states[state]:,}" for state in State)])
    header = ["Model", *(STATE_NAMES[state] for state in State)]
    return Grid("Comparisons for each model", header, rows, _one_comparison(subjects[0]))


def _one_comparison(subject: Subject) -> str:
    note = "A group's favourable and adverse rates count once, in the more serious of their states."
    return note * subject.rules.judges_adverse_rate


def side_by_side(subjects: Sequence[Subject], attribute: str) -> Grid:
    """Each system's widest gap in each rate."""

    def cell(subject: Subject, key: str) -> Cell:
        gap = widest_gap(subject.system.fairness.breakdowns[attribute], key)
        if gap is None:
            return "–"
        return f"{figures.points(gap.difference.value)}\n{gap.group} against {gap.reference}"

    first = subjects[0]
    keys = [key for key in GAP_RATES if key in first.system.fairness.overall]
    return Grid(
        f"The widest gaps of each system by {attribute}, in points",
        ["System", *(first.metrics[key].name for key in keys)],
        [[subject.system.name, *(cell(subject, key) for key in keys)] for subject in subjects],
        f"Among groups with at least {SMALL_GROUP} people behind the rate.",
    )
