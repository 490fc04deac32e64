"""A figure in words, for a reader who cannot see it."""

from fairgui.core.errors import first_few
from fairgui.document.blocks import Figure
from fairgui.document.charts import Axis, Chart, Points, Rect, Text

_MOST_VALUES = 24


def description(figure: Figure) -> str:
    parts = [f"Chart: {figure.title}.", *map(_panel, figure.charts)]
    if figure.legend:
        parts.append(f"Key: {'; '.join(key.label for key in figure.legend)}.")
    return " ".join(" ".join([*parts, figure.note]).split())


def _panel(chart: Chart) -> str:
    tips = [mark.tip for mark in chart.marks if isinstance(mark, Points | Rect) and mark.tip]
    values = list(dict.fromkeys(tips)) or [m.text for m in chart.marks if isinstance(m, Text)]
    listed = "; ".join(first_few(values, _MOST_VALUES)).replace("\n", ", ")
    parts = chart.title, _axis("Across", chart.x), _axis("Up and down", chart.y), listed
    return " ".join(f"{part}." for part in parts if part)


def _axis(direction: str, axis: Axis) -> str:
    labels = [label for _, label in axis.ticks]
    if not labels:
        return ""
    span = f"{labels[0]} to {labels[-1]}" if axis.grid else ", ".join(labels[:_MOST_VALUES])
    return f"{direction}: {f'{axis.title}, ' if axis.title else ''}{span}"
