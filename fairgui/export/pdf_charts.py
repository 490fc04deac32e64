"""Drawing a figure on a PDF's page, as vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from fairgui.document.charts import CORNERS, Shape
from fairgui.document.describing import description
from fairgui.document.palette import Colour
from fairgui.export.figure_layout import FigureLayout, Lettering, Place
from fairgui.export.pdf_text import draw_line, ink


class FigureDrawing(Flowable):
    def __init__(self, layout: FigureLayout) -> None:
        super().__init__()
        self._layout, self.width, self.height = layout, layout.width, layout.height

    def draw(self) -> None:
        # Marked content gives a screen reader the words for it.
        words = description(self._layout.figure).encode("utf-16-be", "replace").hex()
        self.canv.addLiteral(f"/Span <</Alt <feff{words}>>> BDC")
        self._layout.draw(PdfPen(self.canv))
        self.canv.addLiteral("EMC")


@dataclass(frozen=True)
class PdfPen:
    canvas: Canvas

    def rectangle(self, corner: Place, opposite: Place, colour: Colour) -> None:
        self.canvas.setFillColor(ink(colour))
        self.canvas.rect(
            *corner, opposite[0] - corner[0], opposite[1] - corner[1], stroke=0, fill=1
        )

    def line(self, places: Sequence[Place], colour: Colour, width: float, dashed: bool) -> None:
        self.canvas.setStrokeColor(ink(colour))
        dashes = "[3 2]" if dashed else "[]"
        self.canvas.addLiteral(f"{width} w {dashes} 0 d {_path(places)} S [] 0 d")

    def symbols(self, places: Sequence[Place], colour: Colour, radius: float, shape: Shape) -> None:
        canvas = self.canvas
        canvas.saveState()
        canvas.setFillColor(ink("paper" if shape == "ring" else colour))
        canvas.setStrokeColor(ink(colour))
        if shape == "circle":
            # A very short line with round ends is a dot, at a fraction of a circle's size on disk.
            dots = " ".join(f"{x:.1f} {y:.1f} m {x:.1f} {y:.1f} l" for x, y in places)
            canvas.addLiteral(f"1 J {2 * radius} w {dots} S")
        elif shape == "ring":
            canvas.setLineWidth(1.1)
            for x, y in places:
                canvas.circle(x, y, radius - 0.4, stroke=1, fill=1)
        else:
            for x, y in places:
                corners = [(x + radius * dx, y + radius * dy) for dx, dy in CORNERS[shape]]
                canvas.addLiteral(f"{_path(corners)} f")
        canvas.restoreState()

    def text(self, baseline: Place, text: str, look: Lettering) -> None:
        if not text:
            return
        if look.runs_upwards:
            self.canvas.saveState()
            self.canvas.rotate(90)
            baseline = baseline[1], -baseline[0]
        draw_line(self.canvas, *baseline, text, look.size, look.colour, look.role, look.anchor)
        if look.runs_upwards:
            self.canvas.restoreState()


def _path(places: Sequence[Place]) -> str:
    return " ".join(f"{x:.2f} {y:.2f} {'l' if at else 'm'}" for at, (x, y) in enumerate(places))
