"""The table of an alternative's leading gap and its price, beside simpler remedies."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from fairgui.audit.comparing import Change, Comparison, Simpler
from fairgui.audit.results import System
from fairgui.data.sides import POSITIVE
from fairgui.document.blocks import Cell, Grid
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import worst_gap
from fairgui.fairness.results import Estimate, Fairness, Gap
from fairgui.mitigation.catalogue import method_of
from fairgui.models.paired import auc_difference
from fairgui.models.roc import roc
from fairgui.views.alternatives import aimed_gap_name
from fairgui.views.change_phrases import gap_name, ratio_ends, same_gap, signed, with_reach
from fairgui.views.figures import UNDEFINED, decimal, gap_size, mid_sentence, percent, points
from fairgui.views.findings import written_ratio
from fairgui.views.subject import Dataset

_OVERALL = {
    "accuracy": "Accuracy",
    "fpr": "False positive rate, over everyone",
    "fnr": "False negative rate, over everyone",
    "favourable_rate": "Share with the favourable decision",
}


@dataclass(frozen=True)
class _Column:
    name: str
    meaning: str
    fairness: Fairness
    scored_by: System


def gap_and_price(
    data: Dataset, found: Comparison, system: System, change: Change | None, simpler: Simpler
) -> Grid:
    further = list(_further_columns(found.base, simpler))
    sides = [found.before, found.after, *(each.fairness for each in further)]
    rows: list[list[Cell]] = []
    if change:
        gaps = [same_gap(change.before, side) for side in sides]
        sizes = (points(gap.difference.value) for gap in gaps)
        rows.append(_row(f"That gap in {gaps[0].metric.name.lower()}", sizes, _judged(change.size)))
        rows += [
            _row(
                f"Its ratio of {name} rates", (written_ratio(data.plan.rules, end) for end in ends)
            )
            for name, ends in ratio_ends(data, gaps).items()
        ]
    if searched := _searched_gaps(data, sides, change) if change else []:
        sizes = (gap_size(abs(gap.difference.value)) for gap in searched)
        rows.append(_row(f"The search's {aimed_gap_name(data.plan)}", sizes))
    for key, name in _OVERALL.items():
        shares = (percent(side.overall[key].value) for side in sides)
        rows.append(_row(name, shares, _judged(found.accuracy) * (key == "accuracy")))
    rows += _ranking(data, found, system, further)
    note = (
        f"Before is {found.base.name}, and After is this alternative, on the same "
        f"{len(found.rows):,} test rows. Gaps and changes are in points, AUC aside. A negative "
        "change in a gap means that it narrowed. Changes are worked out before rounding."
    )
    if searched:
        note += f" By the search's measure, the widest gap left is in {gap_name(searched[1])}."
    note += "".join(f" {each.name} is {each.meaning}" for each in further)
    header = ["", "Before", "After", "Change (95% interval)", *(each.name for each in further)]
    return Grid("The gap and its price", header, rows, note)


def _searched_gaps(data: Dataset, sides: Sequence[Fairness], headline: Change) -> list[Gap]:
    """The search's measure, if it is not the headline's gap, with which it would be compared."""
    parts = (side.breakdowns[JOINER.join(data.plan.target)] for side in sides)
    gaps = [gap for part in parts if (gap := worst_gap([part], data.plan.mitigation.gap))]
    is_another = any(gap.test != headline.before.test for gap in gaps[:2])
    return gaps if is_another and len(gaps) == len(sides) else []


def _row(name: str, sides: Iterable[str], change: str = "") -> list[Cell]:
    was, now, *simpler = sides
    return [name, was, now, change, *simpler]


def _judged(change: Estimate, write: Callable[[float], str] = signed) -> str:
    return with_reach(change, write) + ", within noise" * change.may_be_zero


def _ranking(
    data: Dataset, found: Comparison, system: System, further: Sequence[_Column]
) -> Iterator[list[Cell]]:
    """Accuracy at one cut-off can hold while the scores rank people clearly worse."""
    old, new, outcome = found.base.sides.scores, system.sides.scores, data.results.outcome
    assert outcome and system.alternative
    if old is None or new is None or method_of(system.alternative.method).is_lottery:
        return
    old, new, truth = old[found.rows], new[found.rows], outcome.of_row[found.rows]
    change = Estimate(*auc_difference(new, old, truth == POSITIVE))
    if change.defined and change.value:
        scored = (
            each.sides.scores for each in (found.base, system, *(c.scored_by for c in further))
        )
        curves = (None if each is None else roc(each[found.rows], truth) for each in scored)
        aucs = (decimal(curve.auc, 3) if curve else UNDEFINED for curve in curves)
        write = partial(decimal, digits=3, signed=True, apart_from=(0,))
        yield _row("AUC", aucs, _judged(change, write))


def _further_columns(base: System, simpler: Simpler) -> Iterator[_Column]:
    if simpler.left_out:
        ablated, fairness = simpler.left_out
        meaning = f"{base.name} {mid_sentence(ablated.name)}, and with nothing else done."
        yield _Column("Leaving out alone", meaning, fairness, ablated)
    if simpler.moved:
        meaning = (
            f"{base.name} with just its cut-off moved, until about as many people have the "
            "favourable decision, since that changes gaps by itself."
        )
        yield _Column("Cut-off alone", meaning, simpler.moved, base)
