"""Choosing ticks here, and not in the painters, makes screen and page agree."""

import math
import textwrap
from collections.abc import Callable, Iterable, Sequence

from fairgui.document.charts import Axis, Line

LINE_HEIGHT = 10.5


def plain(value: float) -> str:
    text = f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.6g}"
    return text.replace("-", "−")


def number_axis(
    values: Iterable[float],
    title: str = "",
    label: Callable[[float], str] = plain,
    *,
    most_ticks: int = 6,
    margin: float = 0.04,
    whole: bool = False,
) -> Axis:
    """An axis that covers every finite value, with ticks at round numbers."""
    finite = [value for value in values if math.isfinite(value)] or [0.0]
    low, high = min(finite), max(finite)
    if math.isclose(low, high, abs_tol=1e-12):
        low, high = low - 0.5, high + 0.5
    low, high = low - margin * (high - low), high + margin * (high - low)
    power = 10.0 ** math.floor(math.log10((high - low) / most_ticks))
    steps = (s * power for s in (1, 2, 2.5, 5, 10, 20, 50, 100) if not (whole and s * power % 1))
    step = next((step for step in steps if (high - low) / step < most_ticks), 1)
    multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
    return Axis(low, high, [(m * step, label(m * step)) for m in multiples], title, grid=True)


def percent_axis(values: Iterable[float] = (0, 1), title: str = "", *, most_ticks: int = 6) -> Axis:
    return number_axis(
        values, title, lambda value: f"{plain(100 * value)}%", most_ticks=most_ticks, margin=0
    )


def ratio_axis(ratios: Iterable[float], title: str = "") -> Axis:
    """A log scale, on which half and double are equally far from 1. Place values with `log2`."""
    logs = [math.log2(min(max(r, 1 / 32), 32)) for r in ratios if not math.isnan(r)]
    low, high = min(*logs, -0.1), max(*logs, 0.1)
    low, high = low - 0.08 * (high - low), high + 0.08 * (high - low)
    ticks: list[tuple[float, str]] = []
    for ratio in (1, 0.5, 2, 0.25, 4, 0.1, 10, 0.04, 25, 0.8, 1.25, 0.67, 1.5, 0.9, 1.1):
        at = math.log2(ratio)
        if low <= at <= high and all(abs(at - other) > (high - low) / 9 for other, _ in ticks):
            ticks.append((at, plain(ratio)))
    return Axis(low, high, sorted(ticks), title, grid=True)


def row_axis(labels: Sequence[str], title: str = "") -> Axis:
    """Labels from the top down. Row i is at −i."""
    # A long list has no room on a page for three lines a row.
    width = 36 if len(labels) <= 12 else 48
    ticks = [(-float(row), wrapped(label, width)) for row, label in enumerate(labels)]
    return Axis(0.5 - max(len(labels), 1), 0.5, ticks, title)


def column_axis(labels: Sequence[str], title: str = "") -> Axis:
    width = 72 // max(len(labels), 1)
    ticks = [(float(column), wrapped(label, width)) for column, label in enumerate(labels)]
    return Axis(-0.5, len(labels) - 0.5, ticks, title)


def rows_height(axis: Axis, row: float = 17) -> float:
    """Room for every row's label."""
    lines = max((label.count("\n") + 1 for _, label in axis.ticks), default=1)
    return max(len(axis.ticks) * max(row, lines * LINE_HEIGHT + 4), 34)


def zero_line(y: Axis, at: float = 0) -> Line:
    return Line([at, at], [y.low, y.high], "muted", 0.7)


def wrapped(label: str, width: int) -> str:
    if "\n" in label:
        return "\n".join(wrapped(line, width) for line in label.split("\n"))
    # Chinese and Japanese characters are twice as wide as Latin ones.
    wide = sum(character >= "\u2e80" for character in label) / max(len(label), 1)
    width = max(4, int(width / (1 + wide)))
    if len(label) <= width:
        return label
    # Column names have underscores where sentences have spaces.
    lines = textwrap.wrap(
        label.replace("_", "_\t"), width, expand_tabs=False, replace_whitespace=False
    )
    lines = [line.replace("\t", "") for line in lines]
    return "\n".join(lines if len(lines) <= 4 else [*lines[:3], "…" + lines[-1]])
