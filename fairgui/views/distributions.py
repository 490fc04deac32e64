"""How a column's values are spread, for everyone or by outcome or group."""

import numpy as np

from fairgui.core.arrays import Ints
from fairgui.core.errors import UserError
from fairgui.data.column import Column
from fairgui.data.groups import band_labels
from fairgui.document.axes import number_axis, percent_axis, row_axis, rows_height
from fairgui.document.blocks import Block, Figure, Grid, Lead, View
from fairgui.document.charts import Axis, Chart, Mark, Rect, Text
from fairgui.document.palette import series
from fairgui.explain.strata import Strata, strata_of
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.models.inputs import EMPTY, as_input
from fairgui.views.figures import percent
from fairgui.views.findings import marked, small_note
from fairgui.views.gap_charts import largest
from fairgui.views.subject import CannotApply, Dataset

EVERYONE = ""

_MOST_PARTS = 6
_MOST_VALUES = 14


def column_choices(data: Dataset) -> dict[str, str]:
    others = (name for name, column in data.table.columns.items() if column.kind != "identifier")
    return {name: name for name in (*data.plan.attributes, *others)}


def split_choices(data: Dataset) -> dict[str, str]:
    outcome = [data.plan.outcome.column] if data.plan.outcome else []
    return {EVERYONE: "Everyone"} | {name: name for name in (*outcome, *data.plan.attributes)}


def distribution(data: Dataset, name: str, split: str) -> View:
    try:
        strata = _strata(data, data.table[name])
    except UserError as error:
        raise CannotApply(str(error)) from error
    parts, part_of_row = _parts(data, split)
    counts = np.bincount(
        part_of_row.astype(np.int64) * len(strata.labels) + strata.of_row,
        minlength=len(parts) * len(strata.labels),
    ).reshape(len(parts), -1)
    shown = [at for at in largest(counts.sum(axis=1).tolist(), _MOST_PARTS) if counts[at].any()]
    note = (
        f"The {len(shown)} largest groups."
        if np.count_nonzero(counts.any(axis=1)) > len(shown)
        else ""
    )
    counts, sizes = counts[shown], counts[shown].sum(axis=1)
    titles = [marked(parts[at], size) for at, size in zip(shown, sizes.tolist(), strict=True)]
    shares = counts / sizes[:, None]

    y, ticks = row_axis(strata.labels), percent_axis([0, shares.max()], most_ticks=4).ticks
    x = Axis(0, 1.4 * shares.max(), ticks, grid=True)
    charts = []
    for place, title in enumerate(titles):
        marks: list[Mark] = []
        for row, share in enumerate(shares[place].tolist()):
            marks.append(
                Rect(0, share, -row - 0.38, -row + 0.38, series(place), f"{counts[place, row]:,}")
            )
            marks.append(Text(share + 0.015 * x.high, -row, percent(share), align="left"))
        charts.append(Chart(x, y, marks, title if split else ""))
    title = f"{name} by {split}" if split else name
    blocks: list[Block] = [Lead(_lead(name, strata.labels, titles, shares, sizes))]
    blocks += [
        Figure(title, charts[at : at + 3], rows_height(y, 14), note=note)
        for at in range(0, len(charts), 3)
    ]
    rows = [
        [label, *(f"{percent(shares[at, row])}\n{counts[at, row]:,}" for at in range(len(titles)))]
        for row, label in enumerate(strata.labels)
    ]
    return View(
        f"Distribution of {title}",
        blocks,
        [Grid(f"{title}: shares and people", [name, *titles], rows, small_note([titles]))],
        ["Each panel's bars add up to 100%, so that groups of different sizes can be compared."],
    )


def _lead(name: str, labels: list[str], titles: list[str], shares: np.ndarray, sizes: Ints) -> str:
    solid = np.flatnonzero(sizes >= SMALL_GROUP)
    if len(solid) < 2:
        overall = sizes @ shares / sizes.sum()
        return f"The commonest {name} is “{labels[overall.argmax()]}”, at {percent(overall.max())}."
    row = int(np.ptp(shares[solid], axis=0).argmax())
    high, low = (solid[pick(shares[solid, row])] for pick in (np.argmax, np.argmin))
    return (
        f"{name} differs most at “{labels[row]}”: {percent(shares[high, row])} for "
        f"“{titles[high]}”, against {percent(shares[low, row])} for “{titles[low]}”."
    )


def _parts(data: Dataset, split: str) -> tuple[list[str], Ints]:
    outcome = data.results.outcome
    for grouping in data.results.groupings:
        if grouping.attribute == split:
            return list(grouping.groups), grouping.of_row
    if split and outcome:
        sides = outcome.negative_labels, outcome.positive_labels, ("No outcome",)
        return [", ".join(labels) for labels in sides], outcome.of_row
    return ["Everyone"], np.zeros(data.table.row_count, dtype=np.int8)


def _strata(data: Dataset, column: Column) -> Strata:
    """Equal ranges of a number that has many values; otherwise the values or groups themselves."""
    for grouping in data.results.groupings:
        is_plain = column.kind not in ("number", "date") and len(grouping.groups) <= _MOST_VALUES
        if grouping.attribute == column.name and is_plain:
            return Strata(list(grouping.groups), grouping.of_row)
    source = as_input(column)
    if source.kind != "number" or (len(column.levels) <= _MOST_VALUES and column.kind != "date"):
        return strata_of(source, np.arange(data.table.row_count), _MOST_VALUES)
    values, known = source.of_level, ~np.isnan(source.of_level)
    # The ends are open, so that one outlier does not squeeze everyone else into a single bar.
    ends = np.quantile(
        values[known], [0.01, 0.99], weights=column.levels.counts[known], method="inverted_cdf"
    )
    is_whole = column.kind == "date" or not (values[known] % 1).any()
    ticks = [round(at, 10) for at, _ in number_axis(ends, most_ticks=_MOST_VALUES, margin=0).ticks]
    starts = sorted(
        {float(np.ceil(at)) if is_whole else at for at in ticks if at > values[known].min()}
    ) or [float(np.ceil(ends[1]))]
    place = np.where(known, np.searchsorted(starts, values, side="right"), len(starts) + 1)
    labels = [*band_labels(tuple(starts), whole=is_whole), EMPTY]
    return Strata(labels[: len(labels) - known.all()], column.per_row(place))
