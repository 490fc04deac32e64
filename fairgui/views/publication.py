"""The report for publication. It is built from the counts that may be shown, and from no others."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from fairgui.document.blocks import Block, Cell, Finding, Grid, Heading, Lead, Notice, Paragraph
from fairgui.fairness.counts import GroupCounts, count
from fairgui.fairness.measures import ERROR_RATES, MAIN_RATES
from fairgui.fairness.results import Breakdown, Gap, Rate, findings_in
from fairgui.fairness.rules import State
from fairgui.fairness.withholding import EVERYONE, MOST_CELLS_IN_A_TABLE, Line, publishable
from fairgui.views import figures, findings
from fairgui.views.gap_charts import gaps_figure
from fairgui.views.phrases import echo
from fairgui.views.subject import Subject

WITHHELD = "withheld"

_IN_SENTENCES = 6


@dataclass(frozen=True, eq=False)
class Publication:
    subject: Subject
    has_total: bool
    # Only the published groups, rates and gaps.
    parts: list[Breakdown]

    @classmethod
    def of(cls, subject: Subject) -> Publication:
        smallest, fairness = subject.plan.report.smallest_cell, subject.system.fairness
        parts = [
            part
            for part in fairness.breakdowns.values()
            if len(part.counts.members) <= MOST_CELLS_IN_A_TABLE
        ]

        def make() -> set[Line]:
            cases = subject.probing.cases
            references = [
                Line(part.counts.attributes, member, with_outcomes)
                for part in parts
                for member, group in zip(part.counts.members, part.counts.groups, strict=True)
                for with_outcomes in (False, True)
                if group == part.reference
            ]
            return publishable(
                count(cases.groupings, decisions=cases.decisions, outcomes=cases.outcomes),
                [part.counts.attributes for part in parts],
                references,
                smallest,
                with_outcomes=fairness.has_outcomes,
            )

        shown = subject.kept("publishable", (fairness, smallest), make)
        return cls(subject, EVERYONE in shown, [_reduced(part, shown) for part in parts])

    @property
    def gaps(self) -> list[Gap]:
        return [gap for gap in findings_in(self.parts) if gap.difference.defined]

    def finding(self, gap: Gap) -> Finding:
        """With no adjusted p, which can equal that of a test that is withheld."""
        subject = self.subject
        text = (
            f"{findings.comparison(subject, gap)} That is {findings.size_of(gap, subject.rules)}."
        )
        if gap.state == State.DISPARITY:
            text += f" {findings.who_fares_worse(subject, gap)} {findings.extent(subject, gap)}"
        return replace(findings.finding(subject, gap), text=text)

    def findings(self) -> Iterator[Block]:
        subject, phrases, gaps = self.subject, self.subject.phrases, self.gaps
        system = subject.system
        yield Lead(findings.tally(gaps) if gaps else "No comparison can be published.")
        if self.has_total:
            said = echo(system.sides, phrases.positive_decision, is_good=phrases.positive_is_good)
            yield Paragraph(f"For “{system.name}”, {said}")
        yield Notice(
            f"Counts under {subject.plan.report.smallest_cell} are withheld, as are others from "
            "which they could be worked out. Comparisons that need them are not counted here, and "
            "may include disparities. These gaps are not adjusted for other differences "
            "between the groups."
        )
        yield from [Notice(findings.STAND_IN)] * (not system.is_recorded)
        yield from map(self.finding, gaps[:_IN_SENTENCES])

    def groups(self, *, intersections: bool) -> Iterator[Block]:
        subject = self.subject
        for part in (part for part in self.parts if part.is_intersection == intersections):
            yield Heading(f"By {part.name}", 2)
            if any(gap.reference == part.reference for gap in part.gaps_in("favourable_rate")):
                title = f"Favourable rates against the {findings.group_name(part.reference)}"
                yield gaps_figure(subject, part, ["favourable_rate"], title)
            yield self._rates_grid(part)
            yield findings.findings_grid(subject, f"Comparisons by {part.name}", part.findings)

    def _rates_grid(self, part: Breakdown) -> Grid:
        fairness = self.subject.system.fairness
        errors = [] if part.is_intersection or not fairness.has_outcomes else ERROR_RATES
        keys, rows = ["favourable_rate", *errors], []
        for group in fairness.breakdowns[part.name].counts.groups:
            at = part.counts.groups.index(group) if group in part.counts.groups else None
            rates = [Rate() if at is None else part.rates[key][at] for key in keys]
            cells: list[Cell] = [figures.rate_cell(r) if r.defined else WITHHELD for r in rates]
            rows.append([group, *cells])
        header = ["Group", *(self.subject.metrics[key].name for key in keys)]
        note = (
            "Under each rate: its 95% interval and counts. “Withheld” also covers undefined rates."
        )
        return Grid(f"Rates by {part.name}", header, rows, note)


def _reduced(part: Breakdown, shown: set[Line]) -> Breakdown:
    counts = part.counts

    def may_show(at: int, *, is_decision_rate: bool) -> bool:
        lines = (Line(counts.attributes, counts.members[at], each) for each in (False, True))
        return all(line in shown for line in list(lines)[: 1 if is_decision_rate else 2])

    kept = [at for at in range(len(counts.members)) if may_show(at, is_decision_rate=True)]
    place = {group: at for at, group in enumerate(counts.groups)}
    rates = {
        key: [
            each[at] if may_show(at, is_decision_rate=key not in ERROR_RATES) else Rate()
            for at in kept
        ]
        for key, each in part.rates.items()
        if key in MAIN_RATES
    }
    gaps = tuple(
        gap
        for gap in part.gaps
        if gap.difference.defined
        and all(
            may_show(place[str(side)], is_decision_rate=gap.metric.is_decision_rate)
            for side in (gap.group, gap.reference)
        )
    )
    members = tuple(counts.members[at] for at in kept)
    sizes = np.zeros_like(counts.people[kept])
    sizes[:, 0] = counts.sizes[kept]
    return Breakdown(GroupCounts(counts.attributes, members, sizes), part.reference, rates, gaps)
