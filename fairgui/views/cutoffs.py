"""Every rate and gap at a cut-off that the user moves, and each gap across all cut-offs."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from fairgui.audit.plan import Plan
from fairgui.core.arrays import Floats, Ints
from fairgui.data.scale import Scale
from fairgui.document.axes import number_axis
from fairgui.document.blocks import Action, Badge, Block, Cell, Figure, Finding, Grid
from fairgui.document.charts import Axis, Chart, Line, Mark
from fairgui.fairness.intervals import differences, rates, share
from fairgui.fairness.measures import ERROR_RATES
from fairgui.fairness.results import Breakdown, leading_decision_rate
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.probes.scores import ScoreProfile
from fairgui.views import figures
from fairgui.views.findings import (
    group_name,
    marked,
    marked_cell,
    small_note,
    written_ratio,
)
from fairgui.views.gap_charts import points_axis
from fairgui.views.series import GroupLines
from fairgui.views.subject import Subject

_MOST_LABELLED = 8


def score_axis(scale: Scale, recorded: Floats, title: str, most_ticks: int = 6) -> Axis:
    axis = number_axis(
        recorded.tolist(), title, most_ticks=most_ticks, whole=not (recorded % 1).any()
    )
    if not scale.labels:
        return axis
    places = range(int(recorded.min()), int(recorded.max()) + 1)
    shown = places[:: len(places) // min(most_ticks, _MOST_LABELLED) + 1]
    ticks = [(float(place), scale.labels[place - 1][:14]) for place in shown]
    return Axis(places[0] - 0.4, places[-1] + 0.4, ticks, title, grid=True)


@dataclass(frozen=True, eq=False)
class Sweep:
    subject: Subject
    part: Breakdown
    profile: ScoreProfile

    @property
    def keys(self) -> list[str]:
        has_errors = self.profile.sweep[0, :, :4].any()
        return [leading_decision_rate([self.part]), *ERROR_RATES * bool(has_errors)]

    def counts(self, key: str) -> tuple[Ints, Ints]:
        """By cut-off and group."""
        return self.subject.metrics[key].of(self.profile.sweep)

    def at(self, cutoff: float) -> list[Block]:
        """These keep their order and shape as the cut-off moves, so the screen only redraws."""
        place = int(np.abs(self.profile.cutoffs - cutoff).argmin())
        figure = [self._figure(cutoff)] if GroupLines(self.part).compared else []
        return [self._finding(place), *figure, self._grid(place)]

    @property
    def judged(self) -> list[str]:
        both = "favourable_rate", *["adverse_rate"] * self.subject.rules.judges_adverse_rate
        return list(dict.fromkeys((self.keys[0], *both)))

    def _finding(self, place: int) -> Finding:
        sides, cutoff = self.subject.system.sides, float(self.profile.cutoffs[place])
        people = self.profile.sweep[place].sum(axis=0)
        positive, everyone = int(people[1::2].sum()), int(people.sum())
        what = self.subject.system.name if self.subject.plan.splits_the_amount else "A score"
        title = f"{what} of {sides.scale.sides(cutoff)[0]} is positive"
        text = f"That is {positive:,} of {everyone:,} ({figures.percent(positive / everyone)})."
        if cutoff == sides.cutoff:
            return Finding(Badge("As audited", "accent"), title, text)
        text += " The audit's findings are not at this cut-off, and these gaps are not tested."
        plan = _with_cutoff(self.subject, cutoff)
        remedy = Action("Audit at this cut-off", plan) if plan else None
        return Finding(Badge("What if", "inconclusive"), title, text, remedy)

    def _figure(self, cutoff: float) -> Figure:
        lines, scale, charts = GroupLines(self.part), self.subject.system.sides.scale, []
        recorded = scale.sign * self.profile.cutoffs
        x = score_axis(scale, recorded, "Cut-off", 4 if len(self.keys) > 1 else 8)
        gaps = {}
        for key in self.keys:
            k, n = self.counts(key)
            solid = np.where(n >= SMALL_GROUP, share(k, n), np.nan)
            gaps[key] = solid[:, lines.compared] - solid[:, [lines.reference or 0]]
        reach = [0, *np.concatenate(list(gaps.values()), axis=None).tolist()]
        y = points_axis(reach, "Gap, in points")
        for key, by_group in gaps.items():
            marks: list[Mark] = [
                Line([x.low, x.high], [0, 0], "muted", 0.7),
                Line([scale.sign * cutoff] * 2, [y.low, y.high], "ink", 1, dashed=True),
            ]
            for group, values in zip(lines.compared, by_group.T.tolist(), strict=True):
                marks += lines.line(group, recorded.tolist(), values)
            charts.append(Chart(x, y, marks, _short(self.subject.metrics[key].name)))
        note = (
            f"The dashed line is the cut-off. A gap is drawn where {SMALL_GROUP} people are behind "
            "each rate. At the extremes, gaps in points shrink even where ratios grow."
            f"{lines.note}"
        )
        drawn = [at for at in lines.compared if self.part.counts.sizes[at] >= SMALL_GROUP]
        title = f"Gaps from the {group_name(self.part.reference)} at every cut-off"
        return Figure(title, charts, 88, lines.legend(drawn), note, widest=420)

    def _grid(self, place: int) -> Grid:
        lines, sizes = GroupLines(self.part), self.part.counts.sizes.tolist()
        rows: list[list[Cell]] = [list(map(marked, lines.names, sizes, strict=True))]
        for key in self.keys:
            k, n = self.subject.metrics[key].of(self.profile.sweep[place])
            cells: list[Cell] = []
            other = [lines.reference or 0] * len(k)
            gaps = differences(k, n, k[other], n[other])
            for at, (rate, gap) in enumerate(zip(rates(k, n), gaps, strict=True)):
                cell = figures.rate_and_gap(rate, gap, is_reference=at == lines.reference)
                cells.append(marked_cell(cell, rate.denominator))
            rows.append(cells)
        rows.insert(2, self._ratio_cells(place, lines))
        table = [list(row) for row in zip(*rows, strict=True)]
        note = "Under each rate: its gap in points with a 95% interval, and its counts."
        header = ["Group", *(self.subject.metrics[key].name for key in self.keys)]
        header.insert(2, "Ratio to the reference")
        return Grid("Rates and gaps at this cut-off", header, table, small_note(table, note))

    def _ratio_cells(self, place: int, lines: GroupLines) -> list[Cell]:
        said = []
        for key in self.judged:
            values = share(*self.subject.metrics[key].of(self.profile.sweep[place]))
            ratios = values / (values[lines.reference or 0] or np.nan)
            said.append(
                [
                    f"{written_ratio(self.subject.rules, each)} {key.removesuffix('_rate')}"
                    for each in ratios.tolist()
                ]
            )
        return [
            "–" if at == lines.reference else "\n".join(own)
            for at, own in enumerate(zip(*said, strict=True))
        ]


def _short(name: str) -> str:
    return name.replace("Positive predictive", "Predictive")


def _with_cutoff(subject: Subject, cutoff: float) -> Plan | None:
    plan, scale = subject.plan, subject.system.sides.scale
    if subject.system.origin == "model" and 0 < cutoff < 1:
        return replace(plan, training=replace(plan.training, cutoff=cutoff))
    if subject.system.origin != "score" or not plan.score or plan.splits_the_amount:
        return None
    recorded = scale.sign * cutoff
    chosen = scale.labels[round(recorded) - 1] if scale.labels else recorded
    return replace(plan, score=replace(plan.score, cutoff=chosen))
