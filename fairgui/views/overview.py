"""Tables that put a whole audit on a few lines."""

from collections import Counter
from collections.abc import Sequence

from fairgui.document.blocks import Cell, Grid
from fairgui.fairness.measures import gap_rates, widest_gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views import figures
from fairgui.views.findings import STATE_NAMES, compared, small_note
from fairgui.views.subject import Subject


def states_grid(subject: Subject) -> Grid:
    rows = []
    for part in subject.system.fairness.breakdowns.values():
        states = Counter(gap.state for gap in part.findings)
        rows.append([part.name, part.reference or "none", *(f"{states[s]:,}" for s in State)])
    header = ["Attribute", "Reference", *STATE_NAMES.values()]
    return Grid("How the comparisons came out", header, rows, _note(subject), word_columns=2)


def states_by_system(subjects: Sequence[Subject]) -> Grid:
    rows = []
    for subject in subjects:
        parts = subject.system.fairness.breakdowns.values()
        states = Counter(gap.state for part in parts for gap in part.findings)
        rows.append([subject.system.name, *(f"{states[state]:,}" for state in State)])
    header = ["Model", *(STATE_NAMES[state] for state in State)]
    return Grid("Comparisons for each model", header, rows, _note(subjects[0]))


def _note(subject: Subject) -> str:
    once = "A group's favourable and adverse rates count once, in the more serious of their states."
    is_empty = any(not part.counts.sizes.all() for part in subject.system.fairness.intersections)
    empty = " An intersection with nobody in it counts as not assessable."
    each = "Each group has a comparison for the decision rate and for three error rates. "
    each *= subject.system.fairness.has_outcomes
    return (each + once * subject.rules.judges_adverse_rate + empty * is_empty).strip()


def side_by_side(subjects: Sequence[Subject], attribute: str) -> Grid:
    """Each system's widest disparity in each rate, or else its widest gap."""

    def cell(subject: Subject, key: str) -> Cell:
        part = subject.system.fairness.breakdowns[attribute]
        disparities = [gap for gap in part.gaps_in(key) if gap.test in part.disparate_tests]
        gap = max(disparities, key=lambda gap: abs(gap.difference.value), default=None)
        if (gap := gap or widest_gap(part, key)) is None:
            return "–"
        mark = " ◆" * (gap.test in part.disparate_tests)
        return f"{figures.points(gap.difference.value)}{mark}\n{compared(gap)}"

    first = subjects[0]
    rates = gap_rates([first.system.fairness.breakdowns[attribute]])
    keys = [key for key in rates if key in first.system.fairness.overall]
    rows = [[subject.system.name, *(cell(subject, key) for key in keys)] for subject in subjects]
    note = (
        "◆ The widest disparity. Where there is none, it is the widest gap among groups with at "
        f"least {SMALL_GROUP} people behind the rate."
    )
    return Grid(
        f"The widest gaps of each system by {attribute}, in points",
        ["System", *(first.metrics[key].name for key in keys)],
        rows,
        small_note(rows, note),
    )
