"""Figures as PNG and SVG, and a PDF's pages as pictures."""

import io
import threading
from collections.abc import Sequence
from xml.etree import ElementTree

from PIL.Image import Image
from PIL.PngImagePlugin import PngInfo
from reportlab.pdfgen.canvas import Canvas
lazy import pypdfium2

from fairgui.document.blocks import Figure
from fairgui.document.charts import CORNERS, Shape
from fairgui.document.describing import description
from fairgui.document.palette import LIGHT, Colour, resolve
from fairgui.export.figure_layout import FigureLayout, Lettering, Place
from fairgui.export.pdf_charts import PdfPen
from fairgui.export.pdf_text import font, fonts_in_use, width_of
from fairgui.export.spreadsheet import legible

_WIDTH, _MARGIN = 500, 10
_PIXELS_A_POINT = 3
# PDFium must never be called from two threads at once.
_pdfium_in_use = threading.Lock()


def page_sizes(pdf: bytes) -> list[tuple[float, float]]:
    with _pdfium_in_use, pypdfium2.PdfDocument(pdf) as document:
        return [document.get_page_size(number) for number in range(len(document))]


def page_picture(pdf: bytes, number: int, pixels_a_point: float) -> Image:
    with _pdfium_in_use, pypdfium2.PdfDocument(pdf) as document:
        bitmap = document[number].render(scale=pixels_a_point)
        picture = bitmap.to_pil().convert("RGB")
        bitmap.close()
        return picture


def png_of(layout: FigureLayout, margin: float = 0) -> bytes:
    sheet, output, notes = io.BytesIO(), io.BytesIO(), PngInfo()
    size = layout.width + 2 * margin, layout.height + 2 * margin
    with fonts_in_use:
        canvas = Canvas(sheet, size, initialFontName=font("regular").fontName)
        canvas.translate(margin, margin)
        layout.draw(PdfPen(canvas))
        canvas.save()
    notes.add_itxt("Description", legible(description(layout.figure)))
    picture, dpi = page_picture(sheet.getvalue(), 0, _PIXELS_A_POINT), 72 * _PIXELS_A_POINT
    picture.save(output, "PNG", pnginfo=notes, dpi=(dpi, dpi), compress_level=3)
    return output.getvalue()


def picture_bytes(figure: Figure, suffix: str) -> bytes:
    """One figure with its title and note, as SVG or else PNG."""
    layout = FigureLayout(figure, _WIDTH, captioned=True)
    if suffix.lower() != ".svg":
        return png_of(layout, _MARGIN)
    pen = _SvgPen(layout)
    layout.draw(pen)
    return ElementTree.tostring(pen.root, "utf-8", xml_declaration=True)


class _SvgPen:
    def __init__(self, layout: FigureLayout) -> None:
        width, height = layout.width + 2 * _MARGIN, layout.height + 2 * _MARGIN
        self._top = height - _MARGIN
        self.root = ElementTree.Element(
            "svg",
            {"font-family": "'Source Sans Pro', 'Source Sans 3', Calibri, Carlito, sans-serif"},
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {width:g} {height:g}",
            width=f"{width:g}pt",
            height=f"{height:g}pt",
            role="img",
        )
        self._add("title").text = legible(layout.figure.title)
        self._add("desc").text = legible(description(layout.figure))
        self._add("rect", width="100%", height="100%", fill="white")

    def rectangle(self, corner: Place, opposite: Place, colour: Colour) -> None:
        corners = corner, (corner[0], opposite[1]), opposite, (opposite[0], corner[1])
        self._add("polygon", points=self._points(corners), fill=resolve(colour, LIGHT))

    def line(self, places: Sequence[Place], colour: Colour, width: float, dashed: bool) -> None:
        self._add(
            "polyline",
            points=self._points(places),
            fill="none",
            stroke=resolve(colour, LIGHT),
            stroke_width=width,
            stroke_dasharray="3 2" if dashed else "none",
        )

    def symbols(self, places: Sequence[Place], colour: Colour, radius: float, shape: Shape) -> None:
        shade = resolve(colour, LIGHT)
        look = {"fill": "white", "stroke": shade} if shape == "ring" else {"fill": shade}
        for x, y in places:
            if shape in CORNERS:
                corners = [(x + radius * dx, y + radius * dy) for dx, dy in CORNERS[shape]]
                self._add("polygon", points=self._points(corners), **look)
            else:
                across, down = self._points([(x, y)]).split(",")
                self._add("circle", cx=across, cy=down, r=radius, **look)

    def text(self, baseline: Place, text: str, look: Lettering) -> None:
        if not text:
            return
        # The stated length keeps the layout where the viewer has only a wider font.
        self._add(
            "text",
            transform=f"translate({self._points([baseline])}) rotate({-90 * look.runs_upwards})",
            font_size=look.size,
            font_weight=600 if look.role == "bold" else 400,
            fill=resolve(look.colour, LIGHT),
            text_anchor=("start", "middle", "end")[round(2 * look.anchor)],
            textLength=f"{width_of(text, look.size, look.role):.1f}",
            lengthAdjust="spacingAndGlyphs",
        ).text = legible(text)

    def _points(self, places: Sequence[Place]) -> str:
        return " ".join(f"{x + _MARGIN:.2f},{self._top - y:.2f}" for x, y in places)

    def _add(self, tag: str, **attributes: object) -> ElementTree.Element:
        named = {name.replace("_", "-"): str(value) for name, value in attributes.items()}
        return ElementTree.SubElement(self.root, tag, named)
