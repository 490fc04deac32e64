"""Choosing among systems: accuracy against the worst gap, and whether they really differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from fairgui.audit.comparing import fairness_on, shared_rows
from fairgui.audit.results import Results, System
from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import in_words
from fairgui.data.sides import POSITIVE
from fairgui.document.axes import number_axis, percent_axis, plain
from fairgui.document.blocks import Badge, Cell, Figure, Grid, Lead, Notice, View
from fairgui.document.charts import Chart, Key, Line, Mark, Points, Text
from fairgui.fairness.measures import ANY_RATE, GAP_RATES, as_led, worst_gap
from fairgui.fairness.metrics import metrics
from fairgui.fairness.results import Estimate, Gap
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.models.paired import accuracy_difference, auc_difference
from fairgui.views import figures
from fairgui.views.figures import percent
from fairgui.views.subject import CannotApply, Dataset


def rate_choices(data: Dataset) -> dict[str, str]:
    named = metrics(data.plan.positive_is)
    return {ANY_RATE: "The worst rate"} | {key: named[key].name for key in GAP_RATES}


def against_choices(data: Dataset) -> dict[str, str]:
    return {"": "The most accurate"} | {
        system.key: system.name for system in _candidates(data.results)
    }


def undominated(points: Sequence[tuple[float, float]]) -> list[bool]:
    """For (accuracy, gap) pairs: whether no other is as good in both and better in one."""
    return [
        not any(a >= own[0] and g <= own[1] and (a, g) != own for a, g in points) for own in points
    ]


def choosing(data: Dataset, rate: str, against: str) -> View:
    shared, systems = _on_the_same_rows(data.results)
    gaps = {system: gap for system in systems if (gap := _worst(system, rate))}
    if len(gaps) < 2:
        raise CannotApply(
            "Choosing needs two or more systems with true outcomes, and groups of at least "
            f"{SMALL_GROUP} people."
        )
    points = [
        (system.performance["accuracy"], abs(gap.difference.value)) for system, gap in gaps.items()
    ]
    is_best = undominated(points)
    yardstick = max(gaps, key=lambda s: (s.key == against, s.performance["accuracy"]))
    paired = {
        system: _paired(data.results, shared, system, yardstick)
        for system in gaps
        if system is not yardstick
    }
    alike = [s.name for s, (accuracy, _) in paired.items() if accuracy.may_be_zero]
    unbeaten = [system.name for system, best in zip(gaps, is_best, strict=True) if best]
    lead = f"Of these {len(gaps)}, none beats {in_words(unbeaten, 'or')} on both accuracy and gap."
    if all(is_best) and len(set(points)) == len(points):
        narrowest = min(gaps, key=lambda system: abs(gaps[system].difference.value))
        lead = f"No system is best on both accuracy and gap. {narrowest.name}'s gap is narrowest."
    sizes = [_size(gap.difference) for gap in gaps.values()]
    # An alternative has a paired test against its base, which can tell apart gaps that overlap.
    has_paired = any(system.alternative for system in gaps)
    if not has_paired and max(low for low, _ in sizes) <= min(high for _, high in sizes):
        lead += " The gaps may be the same size: their intervals all overlap."
    if alike:
        lead += f" In accuracy, {in_words(alike)} cannot be told from {yardstick.name}."

    rows: list[list[Cell]] = [
        [
            f"{number}  {system.name}",
            f"{gap.metric.name} by {gap.attribute}\n{gap.group} against {gap.reference}",
            figures.with_interval(gap.difference, figures.points),
            figures.with_interval(system.fairness.overall["accuracy"], percent),
            Badge("Unbeaten", "accent") if best else "",
        ]
        for number, ((system, gap), best) in enumerate(
            zip(gaps.items(), is_best, strict=True), start=1
        )
    ]
    header = ["System", "Its worst gap", "Gap, in points", "Accuracy", ""]
    counted = "the decision, false positive or false negative rate"
    note = (
        f"Gaps are in {counted if rate == ANY_RATE else 'one rate'}, among groups with at least "
        f"{SMALL_GROUP} people behind it. Ranges are 95% intervals."
    )
    note = f"On the {yardstick.audited:,} rows with an outcome that every system judged. {note}"
    return View(
        "Choosing a model",
        [
            Lead(lead),
            *_not_counted(gaps, rate),
            _scatter([system.name for system in gaps], points, is_best),
            Grid("Accuracy and the worst gap", header, rows, note, word_columns=2),
            _paired_grid(yardstick, paired),
        ],
        how_to_read=[
            "A system is unbeaten when no other is both at least as accurate and has a gap at "
            "least as narrow. Choosing among those is a judgement, which FairGUI leaves to you.",
            "The marks come from estimates. Where the intervals overlap, another split of the rows "
            "could change them.",
            "A paired interval compares two systems on the very same people. If it includes 0, the "
            "data cannot tell them apart.",
        ],
    )


def _worst(system: System, rate: str) -> Gap | None:
    gap = worst_gap(system.fairness.attributes, rate)
    return gap and as_led(system.fairness.breakdowns[gap.attribute], gap)


def _size(gap: Estimate) -> tuple[float, float]:
    """The interval, without its sign."""
    return max(gap.low, -gap.high, 0), max(gap.high, -gap.low)


def _not_counted(worst: Mapping[System, Gap], rate: str) -> Iterator[Notice]:
    """Disparities that cannot be a system's worst gap, but are wider, must not go unsaid."""
    reasons = {f"it rests on under {SMALL_GROUP} people": GAP_RATES if rate == ANY_RATE else [rate]}
    if rate == ANY_RATE:
        reasons["predictive values also follow each group's base rate"] = ["ppv"]
    for reason, rates in reasons.items():
        said = [
            f"{system.name} ({gap.metric.name.lower()} of “{gap.group}”, "
            f"{figures.points(gap.difference.value)} points)"
            for system, counted in worst.items()
            if (gap := _wider_disparity(system, rates, counted))
        ]
        if said:
            yield Notice(f"Not counted here, as {reason}: a wider disparity in {in_words(said)}.")


def _wider_disparity(system: System, rates: Sequence[str], than: Gap) -> Gap | None:
    wider = (
        gap
        for part in system.fairness.attributes
        for key in rates
        for gap in part.gaps_in(key)
        if gap.test in part.disparate_tests
        and gap.reference == part.reference
        and abs(gap.difference.value) > abs(than.difference.value)
    )
    return max(wider, key=lambda each: abs(each.difference.value), default=None)


def _candidates(results: Results) -> list[System]:
    return [s for s in results.systems if s.fairness.has_error_rates]


def _on_the_same_rows(results: Results) -> tuple[Ints, list[System]]:
    """Otherwise a group could be large enough to count against one system, and not another."""
    systems, outcome = _candidates(results), results.outcome
    if len(systems) < 2 or not outcome:
        return np.arange(0), []
    if not len(rows := shared_rows([outcome, *(s.sides for s in systems)])):
        return np.arange(0), []
    measure = partial(fairness_on, results.plan, results.pinned, outcome, rows)

    def remeasured(system: System) -> System:
        fairness = measure(system.sides.of_row[rows])
        people = fairness.attributes[0].counts.people.sum(axis=0)
        return replace(system, assess=lambda: fairness, people=people)

    return rows, list(map(remeasured, systems))


def _paired(
    results: Results, rows: Ints, system: System, other: System
) -> tuple[Estimate, Estimate]:
    """The differences in accuracy and in AUC, on the rows that all have judged."""
    assert results.outcome is not None
    outcomes = results.outcome.of_row
    accuracy = accuracy_difference(
        *(s.sides.of_row[rows] == outcomes[rows] for s in (system, other))
    )
    if system.sides.scores is None or other.sides.scores is None:
        return Estimate(*accuracy), Estimate()
    auc = auc_difference(
        system.sides.scores[rows], other.sides.scores[rows], outcomes[rows] == POSITIVE
    )
    return Estimate(*accuracy), Estimate(*auc)


def _paired_grid(yardstick: System, paired: dict[System, tuple[Estimate, Estimate]]) -> Grid:
    def verdict(difference: Estimate) -> str:
        if not difference.defined:
            return "–"
        return (
            "Lower" if difference.high < 0 else "Higher" if difference.low > 0 else "Within noise"
        )

    write_auc = partial(figures.decimal, digits=3, signed=True, apart_from=(0,))
    write_points = partial(figures.points, bounds=(0,))
    rows = [
        [
            system.name,
            figures.with_interval(accuracy, write_points),
            verdict(accuracy),
            figures.with_interval(auc, write_auc),
            verdict(auc),
        ]
        for system, (accuracy, auc) in paired.items()
    ]
    header = [
        "System",
        "Difference in accuracy, in points",
        "Accuracy is",
        "Difference in AUC",
        "AUC is",
    ]
    note = (
        "Paired 95% intervals on the same rows (Agresti-Min; DeLong), not adjusted "
        "for their number."
    )
    return Grid(f"Compared with {yardstick.name}", header, rows, note)


def _scatter(
    names: Sequence[str], points: Sequence[tuple[float, float]], is_best: Sequence[bool]
) -> Figure:
    accuracies, gaps = zip(*points, strict=True)
    # A fixed least span keeps differences of a fraction of a point from looking large.
    x = number_axis(
        [max(min(gaps) - 0.02, 0), max(gaps) + 0.03],
        "Worst gap, in points",
        lambda v: plain(100 * v),
    )
    y = percent_axis([min(accuracies) - 0.015, max(accuracies) + 0.015], "Accuracy")
    front = sorted(
        (gap, accuracy) for (accuracy, gap), best in zip(points, is_best, strict=True) if best
    )
    marks: list[Mark] = [
        Line([at[0] for at in front], [at[1] for at in front], "series0", 0.8, dashed=True)
    ]
    for name, (accuracy, gap), best in zip(names, points, is_best, strict=True):
        colour = "series0" if best else "not_assessable"
        marks.append(Points([gap], [accuracy], colour, 3.4, "diamond" if best else "ring", name))
    width, height = x.high - x.low, y.high - y.low
    crowds = _crowds(np.array(points) / (height / 14, width / 25))
    for crowd in crowds:
        numbers = ", ".join(str(at + 1) for at in sorted(crowd, key=gaps.__getitem__))
        level = float(np.mean([accuracies[at] for at in crowd]))
        right = max(gaps[at] for at in crowd)
        marks.append(Text(right + width / 70, level, numbers, align="left"))
    legend = [
        Key("Unbeaten", "series0", "diamond"),
        Key("Matched or beaten on both counts", "not_assessable", "ring"),
    ]
    shared = "A shared label numbers its points from the left. "
    note = (
        f"Up and to the left is better. {shared * (len(crowds) < len(points))}"
        f"{', '.join(f'{n} {name}' for n, name in enumerate(names, start=1))}."
    )
    return Figure("Accuracy against the worst gap", [Chart(x, y, marks)], 150, legend, note)


def _crowds(places: Floats) -> list[list[int]]:
    """Chains of points within 1 of each other, whose labels would overlap if they had their own."""
    crowds: list[list[int]] = []
    for at, place in enumerate(places):
        near = [crowd for crowd in crowds if (np.abs(places[crowd] - place) < 1).all(axis=1).any()]
        merged = [at, *(other for crowd in near for other in crowd)]
        crowds = [*(crowd for crowd in crowds if crowd not in near), merged]
    return crowds
