"""How firm each finding is."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from fairgui.data.groups import NOT_RECORDED
from fairgui.document.blocks import Cell, Finding, Grid, Lead, Paragraph, View
from fairgui.fairness.results import Gap, findings_in
from fairgui.fairness.rules import State
from fairgui.probes import firmness as probe
from fairgui.views import figures, findings
from fairgui.views.findings import group_name
from fairgui.views.subject import CannotApply, Subject

_MOST_LISTED, _MOST_WATCHED = 200, 3


class _Firmness:
    def __init__(self, subject: Subject) -> None:
        self.rules, self.parts = subject.rules, subject.system.fairness.breakdowns
        self.families = probe.Families(subject.system.fairness, subject.rules)

    def undoing(self, gap: Gap) -> probe.Undoing | None:
        level = self.families.level_for(gap)
        return probe.undoing(gap, self.parts[gap.attribute], level, self.rules)

    def scenarios(self, gap: Gap) -> list[probe.Table]:
        return probe.with_unrecorded(gap, self.parts[gap.attribute])

    def could_change(self, gap: Gap) -> bool:
        """Whether the people not recorded could move the gap across 0 or the tolerance."""

        def place(table: probe.Table) -> int:
            k, n, k0, n0 = table
            return probe.is_beyond(table, gap, self.rules) * (1 if k * n0 > k0 * n else -1)

        return any(place(table) != place(gap.table) for table in self.scenarios(gap))

    def span(self, gap: Gap, *, at_most: bool = False) -> str:
        """The judged figure's range, which takes in the figure as it stands."""
        by_ratio, values, other = gap.metric.is_decision_rate, [], ""
        tables = [gap.table, *self.scenarios(gap)]
        sides = {self.rules.is_beyond(*table, by_ratio=by_ratio) for table in tables}
        if by_ratio and sides == {False} and self.could_change(gap):
            # Both decision rates are judged, and it is the other one that crosses.
            tables = [(n - k, n, n0 - k0, n0) for k, n, k0, n0 in tables]
            is_adverse = gap.metric.key == "adverse_rate"
            other = f" in the {'favourable' if is_adverse else 'adverse'} rate"
        if at_most:
            tables, other = probe.at_the_extremes(tables[0], tables[1:]), ""
        for k, n, k0, n0 in tables:
            values.append(
                k / n - k0 / n0 if not by_ratio else k * n0 / (k0 * n) if k0 else math.nan
            )
        if any(map(math.isnan, values)):
            return figures.UNDEFINED
        written = findings.judged_writer(gap, self.rules)
        return f"{written(min(values))} to {written(max(values))}{other}"


def firmness(subject: Subject) -> View:
    firm = _Firmness(subject)
    found = findings_in(list(firm.parts.values()))
    if not (gaps := [gap for gap in found if gap.difference.defined]):
        raise CannotApply("No gap could be assessed.")
    by_state = {state: [gap for gap in gaps if gap.state == state] for state in State}
    disparities, inconclusive = by_state[State.DISPARITY], by_state[State.INCONCLUSIVE]
    lead = findings.tally(found)
    how = ""
    if disparities:
        worst = disparities[0]
        undoing = firm.undoing(worst)
        lead = (
            f"The leading disparity is in the {worst.metric.name.lower()} of the "
            f"{group_name(worst.group)}, compared with the {group_name(worst.reference)}: the "
            f"{findings.who_is_worse_off(worst.group, worst.worse_off)}. "
            f"{_verdict(undoing)}"
        )
        if undoing and worst.metric.test != "ppv":
            side = "favourable" if undoing.group == worst.worse_off else "adverse"
            how = f"Each of those decisions would become the {side} one."
            if undoing.group == worst.group and round(worst.shortfall) > undoing.decisions:
                how += f" To close the gap altogether would take {round(worst.shortfall):,}."
            how += " That measures the gap, and is not advice." * (side == "adverse")

    def undo(gap: Gap) -> str:
        subject.progress.check()
        if (undoing := firm.undoing(gap)) is None:
            return "not in one group"
        how = "reach the tolerance" if undoing.is_within_tolerance else "end its significance"
        mark = " (fragile)" * _is_fragile(undoing)
        return f"{undoing.decisions:,}{mark}\nin “{undoing.group}”\nto {how}"

    def detectable(gap: Gap) -> str:
        smallest = probe.smallest_detectable(gap, firm.families.level_for(gap))
        if math.isnan(smallest):
            return "too few people"
        size = f"{figures.gap_size(abs(smallest))} points"
        side = "above" if smallest > 0 else "below"
        if smallest * gap.difference.value < 0:
            return f"too few people\nunless it were {size} {side}"
        return f"{size}\n{side} the reference"

    others = [gap for gap in by_state[State.WITHIN_TOLERANCE] if firm.scenarios(gap)]
    return View(
        "How firm is it?",
        [
            Lead(lead),
            *[Paragraph(how)] * bool(how),
            _grid(firm, "Disparities", disparities, {"Decisions to change, to undo it": undo}),
            _grid(
                firm,
                "Inconclusive",
                inconclusive,
                {"Smallest gap it would usually detect": detectable},
            ),
        ],
        [_grid(firm, "Within tolerance", others, {})],
        [
            "The gap in people is how many of the group would have had another result at the "
            "reference's rate. Where the group is worse off, that is its shortfall.",
            "A disparity is undone when its estimate falls within the tolerance or stops being "
            "significant, which may leave it inconclusive. The changes are of one kind, in one of "
            "the two groups, with other tests as they are.",
            f"People who are “{NOT_RECORDED}” could belong to either side. The last column gives "
            "the gap's range if all were in the group, or all in the reference. Its extremes are "
            "the best and the worst case.",
            "The smallest gap is the true difference that groups of these sizes would show as "
            "significant four times in five. With very few people, no gap on the side that was "
            "seen may be large enough.",
        ],
    )


def _is_fragile(found: probe.Undoing | None) -> bool:
    return found is not None and found.decisions <= probe.FRAGILE


def _verdict(found: probe.Undoing | None) -> str:
    return "It is fragile. " * _is_fragile(found) + _undone(found)


def _undone(found: probe.Undoing | None) -> str:
    if found is None:
        return "No change in one group alone would undo it."
    result = (
        "bring the estimate within the tolerance"
        if found.is_within_tolerance
        else "end the gap's significance"
    )
    return (
        f"Changing {figures.counted(found.decisions, 'decision')} in the "
        f"{group_name(found.group)} would {result}."
    )


def _in_people(gap: Gap) -> str:
    """Where the reference is worse off, the group's count alone would make the gap look small."""

    def some(count: float) -> str:
        return "under 1" if 0 < count < 1 else figures.decimal(count, 0)

    if gap.worse_off in (None, gap.group):
        return some(gap.shortfall) + "\nworse off" * bool(gap.worse_off)
    others = some(gap.reference_shortfall)
    return f"{some(gap.shortfall)}\nbetter off, or {others} in\nthe reference worse off"


def _grid(
    firm: _Firmness, title: str, gaps: Sequence[Gap], further: dict[str, Callable[[Gap], str]]
) -> Grid:
    listed = gaps[:_MOST_LISTED]
    if any(map(firm.scenarios, listed)):
        further = further | {
            f"The gap if all “{NOT_RECORDED}” were on one side": lambda gap: (
                firm.span(gap)
                + "\ncrosses the tolerance" * firm.could_change(gap)
                + f"\nextremes {firm.span(gap, at_most=True)}"
                if firm.scenarios(gap)
                else "–"
            )
        }
    rows: list[list[Cell]] = [
        [
            findings.compared(gap),
            f"{gap.metric.name}\nby {gap.attribute}",
            findings.judged_cell(gap, firm.rules, with_unit=True),
            _in_people(gap),
            *(cell(gap) for cell in further.values()),
        ]
        for gap in listed
    ]
    note = "A gap is a ratio for decision rates, and otherwise a difference in points."
    if firm.rules.judges_adverse_rate and any(gap.metric.is_decision_rate for gap in listed):
        note += " To be within tolerance, both the favourable and the adverse ratio must be."
    if any(map(firm.scenarios, listed)):
        note += (
            f" The last column is the gap if everyone “{NOT_RECORDED}” were in one of the two "
            "groups. "
            "At the extremes, those with one result are in one group, and the rest in the other."
        )
    title += f" ({len(gaps):,})"
    note += " The list stops short, with those that touch most people first." * (
        len(listed) < len(gaps)
    )
    header = ["Group", "Rate", "Gap", "The gap in people", *further]
    return Grid(title, header, rows, findings.small_note(rows, note), word_columns=2)


def weighed_findings(subject: Subject, gaps: Sequence[Gap]) -> Iterator[Finding]:
    """Findings for these gaps. A leading disparity says so if very little would undo it."""
    firm, described, seen = _Firmness(subject), {gap.test for gap in gaps}, set()
    alike = Counter((gap.metric.key, gap.attribute) for gap in gaps)
    for place, gap in enumerate(gaps):
        finding = findings.finding(subject, gap)
        if alike[gap.metric.key, gap.attribute] > 1:
            # Alone, the name would pass for that of the group that is worse off.
            against = f" against {gap.reference}" * (gap.worse_off not in (None, gap.group))
            finding = replace(finding, title=f"{finding.title}: {gap.group}{against}")
        if gap.state == State.DISPARITY and (gap.attribute, gap.metric.key) not in seen:
            seen.add((gap.attribute, gap.metric.key))
            part = firm.parts[gap.attribute]
            unsaid = (each for each in part.findings if each.test not in described)
            finding = replace(finding, text=finding.text + findings.worse_still(gap, unsaid))
        is_watched = place < _MOST_WATCHED and gap.state == State.DISPARITY
        if is_watched and (said := _fragility(firm, gap)):
            title = f"{finding.title} (fragile)"
            finding = replace(finding, title=title, text=" ".join([finding.text, *said]))
        yield finding


def _fragility(firm: _Firmness, gap: Gap) -> list[str]:
    found = firm.undoing(gap)
    said = [_undone(found)] if _is_fragile(found) else []
    if firm.could_change(gap):
        said.append(
            f"If everyone “{NOT_RECORDED}” belonged to one of the two groups, the gap could be "
            f"anywhere from {firm.span(gap)}, which crosses the tolerance."
        )
    return said
