"""A chart as a few marks on two axes. One painter draws these on screen, and one on the page.

Positions are in data units, and sizes in points.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from fairgui.document.palette import Colour

Shape = Literal["circle", "ring", "diamond", "square", "left", "right"]

# The corners of each shape that is not round, for a mark of radius 1.
CORNERS: dict[Shape, tuple[tuple[float, float], ...]] = {
    "diamond": ((0, 1.3), (1.3, 0), (0, -1.3), (-1.3, 0)),
    "square": ((-0.9, -0.9), (-0.9, 0.9), (0.9, 0.9), (0.9, -0.9)),
    "left": ((-1.2, 0), (0.8, 1), (0.8, -1)),
    "right": ((1.2, 0), (-0.8, 1), (-0.8, -1)),
}


@dataclass(frozen=True)
class Axis:
    low: float
    high: float
    ticks: Sequence[tuple[float, str]]
    title: str = ""
    grid: bool = False

    def share(self, value: float) -> float:
        """How far along the axis a value lies, from 0 to 1."""
        return (value - self.low) / (self.high - self.low)


@dataclass(frozen=True)
class Rect:
    left: float
    right: float
    bottom: float
    top: float
    colour: Colour
    tip: str = ""


@dataclass(frozen=True)
class Line:
    x: Sequence[float]
    y: Sequence[float]
    colour: Colour
    width: float = 1.2
    dashed: bool = False


@dataclass(frozen=True)
class Points:
    x: Sequence[float]
    y: Sequence[float]
    colour: Colour
    radius: float = 3.0
    shape: Shape = "circle"
    tip: str = ""
    # On screen, clicking the first point hands this over, as an Action does.
    action: object = None


@dataclass(frozen=True)
class Text:
    x: float
    y: float
    text: str
    colour: Colour = "ink"
    align: Literal["left", "centre", "right"] = "centre"


Mark = Rect | Line | Points | Text


@dataclass(frozen=True)
class Chart:
    x: Axis
    y: Axis
    marks: Sequence[Mark]
    title: str = ""
    # Shades every other row, for charts with several marks to a row.
    striped: bool = False

    @property
    def drawn(self) -> list[Mark]:
        """Everything in the plotting area, from the back: stripes, grid lines, then the rest."""
        x, y = self.x, self.y
        grid = [Line([at, at], [y.low, y.high], "rule", 0.4) for at, _ in x.ticks if x.grid]
        grid += [Line([x.low, x.high], [at, at], "rule", 0.4) for at, _ in y.ticks if y.grid]
        rows = y.ticks[::2] if self.striped else []
        stripes = [Rect(x.low, x.high, at - 0.5, at + 0.5, "stripe") for at, _ in rows]
        return [*stripes, *grid, *self.marks]


@dataclass(frozen=True)
class Key:
    """One entry in a legend."""

    label: str
    colour: Colour
    shape: Shape = "square"
