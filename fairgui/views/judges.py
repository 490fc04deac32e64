"""A typical judge against fair judges: the same model, without and with a parity constraint."""

import numpy as np

from fairgui.audit.comparing import fairness_on, gains_and_losses
from fairgui.audit.frontier import Point, base_name, has_collapsed
from fairgui.core.arrays import Bools
from fairgui.core.errors import in_words
from fairgui.document.blocks import Block, Grid, Lead, Notice, Paragraph, View
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import worst_gap
from fairgui.fairness.results import Estimate, Gap
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.mitigation.catalogue import LEAVE_OUT, UNCHANGED, method_of
from fairgui.mitigation.trial import Groups
from fairgui.views import figures
from fairgui.views.alternatives import refusal_notices, rows_note, searched
from fairgui.views.subject import CannotApply, Dataset

_RATES = {"favourable_rate": "ΔDP", "tpr": "ΔTP", "fpr": "ΔFP"}
_TYPICAL = "Typical judge"
_MOST_CASE_TYPES, _MOST_VALUES, _FEWEST_CASES = 6, 100, 100


def base_choices(data: Dataset) -> dict[str, str]:
    tried = [point.alternative for point in searched(data.results).points]
    if not (bases := [each.base for each in tried if method_of(each.method).is_lottery]):
        raise CannotApply(
            "No fair judge has been fitted yet. The search fits them for a trained model, under "
            "Demographic parity, Equal opportunity and Equalised odds."
        )
    return {base: base_name(data.plan, base) for base in bases}


def group_choices(data: Dataset) -> dict[str, str]:
    part = data.results.frontier.points[0].fairness.breakdowns[JOINER.join(data.plan.target)]
    widest = worst_gap([part])
    gaps = [gap for gap in part.gaps_in("favourable_rate") if gap.difference.defined]
    gaps.sort(key=lambda gap: (bool(widest and gap.group != widest.group), -gap.rate.denominator))
    if not gaps:
        raise CannotApply("There are no two groups to compare.")
    return {gap.group: f"{gap.group} against {gap.reference}" for gap in gaps}


def case_choices(data: Dataset) -> dict[str, str]:
    taken = (*data.plan.audited_columns, *data.plan.attributes)
    return {"": "All together"} | {
        name: f"By {name}"
        for name, column in data.table.columns.items()
        if name not in taken and column.kind == "category" and len(column.levels) <= _MOST_VALUES
    }


def judges(data: Dataset, base: str, group: str, case_column: str) -> View:
    # Where the fair judges go without some inputs, the typical one that does comes last, and stays.
    bench = {
        _name(point): point
        for point in data.results.frontier.points
        if point.alternative.base == base
        and (point.alternative.method in (UNCHANGED, LEAVE_OUT, "balance") or _is_fair_judge(point))
    }
    typical = next(iter(bench.values()))
    hidden = typical.alternative.without
    everyone = np.ones(len(typical.rows), dtype=bool)
    gaps = {name: _gaps(data, point, group, everyone)[1] for name, point in bench.items()}
    if not (compared := gaps[_name(typical)]):
        raise CannotApply("That group has nobody among this model's validation rows.")
    reference = str(compared[0].reference)

    def widest(name: str) -> float:
        return max(abs(gap.difference.value) for gap in gaps[name] if gap.difference.defined)

    collapsed = [name for name, point in bench.items() if has_collapsed(point.fairness)]
    fair = (name for name, point in bench.items() if _is_fair_judge(point))
    base_rate = typical.fairness.overall["base_rate"].value
    guessing = max(base_rate, 1 - base_rate)
    idle = {*collapsed, *(name for name, point in bench.items() if point.accuracy <= guessing)}
    best = min(fair, key=lambda name: (name in idle, widest(name)))
    useful = " that beats guessing" * (best not in idle and bool(idle))
    blocks: list[Block] = [
        Lead(
            f"For {group} against {reference}, the typical judge's largest gap is "
            f"{figures.gap_size(widest(_name(typical)))} points. The smallest for a fair "
            f"judge{useful} is "
            f"{figures.gap_size(widest(best))}, under {best.removeprefix('Fair judge: ')}. "
            f"Its accuracy is {figures.percent(bench[best].accuracy)}, against "
            f"{figures.percent(typical.accuracy)} for the typical judge and "
            f"{figures.percent(guessing)} for always guessing the commoner outcome."
            + " Other groups' gaps can be wider."
            * (len(typical.fairness.breakdowns[compared[0].attribute].counts.groups) > 2)
        )
    ]
    blocks.append(
        Paragraph(
            "A judge here is a model. A fair judge is fitted under a constraint, and the typical "
            "one under none."
            + f" All are fitted without {in_words(hidden)}, so the typical judge is not the "
            "audited model. The constraint still uses each person's group." * bool(hidden)
        )
    )
    if collapsed:
        blocks.append(
            Notice(
                "These give over 99% of people the same decision, so their gaps say little. "
                f"{'; '.join(collapsed)}."
            )
        )
    if (fewest := min(min(gap.table[1::2]) for gap in compared)) < SMALL_GROUP:
        blocks.append(
            Notice(
                f"One of these rates rests on only {figures.people(fewest)}, so chance could "
                "explain the judges' order."
            )
        )
    blocks += refusal_notices(
        (a, why)
        for a, why in data.results.frontier.refusals
        if a.base == base and method_of(a.method).is_lottery
    )
    cases = {"": everyone} | (_case_types(data, typical, case_column) if case_column else {})
    for case, among in cases.items():
        title = f"{base_name(data.plan, base)}{case}"
        blocks += [
            _gaps_grid(data, f"{title}, for {group} against {reference}", bench, group, among),
            _differences_grid(data, title, bench, (group, reference), among),
        ]
    return View(
        f"Typical and fair judges: {base_name(data.plan, base)}",
        blocks,
        how_to_read=[
            "Balanced judges learned from equal numbers of each outcome.",
            "Case types share the same judges here. To train judges on one type alone, use Filter "
            "rows in the Data step.",
        ],
    )


def _is_fair_judge(point: Point) -> bool:
    return method_of(point.alternative.method).is_lottery


def _name(point: Point) -> str:
    method = method_of(point.alternative.method)
    name = f"Fair judge: {method.name.lower()}" if method.is_lottery else _TYPICAL
    return f"{name}, balanced" if point.alternative.balanced or method.key == "balance" else name


def _case_types(data: Dataset, typical: Point, name: str) -> dict[str, Bools]:
    column = data.table[name]
    levels = column.levels_at(typical.rows)
    counts = np.bincount(levels)
    return {
        f", where {name} is {column.levels.labels[at].as_py() or 'empty'}": levels == at
        for at in np.argsort(-counts, kind="stable")[:_MOST_CASE_TYPES].tolist()
        if counts[at] >= _FEWEST_CASES
    }


def _gaps(data: Dataset, point: Point, group: str, among: Bools) -> tuple[float, list[Gap]]:
    """The accuracy, and the group's gaps from the reference that it has among all cases."""
    results, plan, target = data.results, data.plan, JOINER.join(data.plan.target)
    assert results.outcome is not None
    reference, fairness = point.fairness.breakdowns[target].reference, point.fairness
    if not among.all():
        fairness = fairness_on(
            plan,
            results.pinned,
            results.outcome,
            point.rows[among],
            point.decisions[among],
            with_target=True,
        )
    part = fairness.breakdowns[target]
    gaps = [
        g
        for key in _RATES
        for g in part.gaps_in(key)
        if (g.group, g.reference) == (group, reference)
    ]
    return fairness.overall["accuracy"].value, gaps


def _gaps_grid(
    data: Dataset, title: str, bench: dict[str, Point], group: str, among: Bools
) -> Grid:
    def cell(gap: Gap) -> str:
        if not gap.difference.defined:
            return figures.UNDEFINED
        value, low, high = gap.difference.figures
        return figures.with_interval(
            Estimate(-value, -high, -low) if value < 0 else gap.difference, figures.gap_size
        )

    rows = []
    for name, point in bench.items():
        accuracy, gaps = _gaps(data, point, group, among)
        rows.append(
            [
                name,
                figures.percent(accuracy),
                *(list(map(cell, gaps)) or [figures.UNDEFINED] * len(_RATES)),
            ]
        )
    note = (
        "The sizes of the gaps in the decision rate (ΔDP), true positive rate (ΔTP) and false "
        "positive rate (ΔFP), in points. Where a 95% interval goes below 0, the gap could run the "
        f"other way. From {figures.people(int(among.sum()))}. Fair judges are randomised "
        f"(seed {data.plan.seed}). {rows_note(data.plan)}"
    )
    return Grid(f"Gaps: {title}", ["Judge", "Accuracy", *_RATES.values()], rows, note)


def _differences_grid(
    data: Dataset, title: str, bench: dict[str, Point], compared: tuple[str, str], among: Bools
) -> Grid:
    groups = Groups.named(data.results.groupings, data.plan.target)
    of_row = groups.of(next(iter(bench.values())).rows)
    members = [among & (of_row == groups.labels.index(group)) for group in compared]
    rows = []
    for name, point in bench.items():
        typical = bench.get(_TYPICAL + ", balanced" * point.alternative.balanced)
        if typical and _is_fair_judge(point):
            moves = (
                gains_and_losses(data.plan, typical.decisions[m], point.decisions[m])
                for m in members
            )
            rows.append([name, *(f"{count:,}" for pair in moves for count in pair)])
    header = [f"{group}: {what}" for group in compared for what in ("gain", "lose")]
    sizes = " and ".join(f"{m.sum():,} in {g}" for g, m in zip(compared, members, strict=True))
    note = (
        "People who gain or lose the favourable decision, against the typical judge with the same "
        f"balancing. There are {sizes}."
    )
    return Grid(f"Treated differently: {title}", ["Judge", *header], rows, note)
