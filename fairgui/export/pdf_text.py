"""Text on the page: fonts, styles, and keeping the user's words from being read as markup."""

import threading
from functools import cache, lru_cache
from itertools import groupby
from xml.sax.saxutils import escape

from reportlab.lib.colors import HexColor
from reportlab.lib.styles import ParagraphStyle
from reportlab.pdfbase import pdfmetrics
from reportlab.pdfbase.ttfonts import TTFont
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph

from fairgui.core.resources import FontRole, font_file
from fairgui.document.palette import LIGHT, Colour, resolve

# ReportLab's fonts keep state while a document is being written.
fonts_in_use = threading.Lock()


@cache
def font(role: FontRole) -> TTFont:
    """Loaded on first use: the large CJK font is seldom needed."""
    loaded = TTFont(role, font_file(role))
    pdfmetrics.registerFont(loaded)
    pdfmetrics.registerFontFamily(role)
    return loaded


@cache
def ink(colour: Colour) -> HexColor:
    return HexColor(resolve(colour, LIGHT))


@lru_cache(maxsize=20_000)
def runs(text: str, role: FontRole) -> list[tuple[FontRole, str]]:
    """The text split by the font that can draw it.

    A character that no font has is written as its code, so that two labels never look the same.
    """

    def drawn(character: str) -> tuple[FontRole, str]:
        if ord(character) in font(role).face.charToGlyph or character.isspace():
            return role, character
        if ord(character) in font("cjk").face.charToGlyph:
            return "cjk", character
        return role, f"[U+{ord(character):04X}]"

    grouped = groupby(map(drawn, text), key=lambda pair: pair[0])
    return [(used, "".join(piece for _, piece in pieces)) for used, pieces in grouped]


def width_of(text: str, size: float, role: FontRole = "regular") -> float:
    """The width of the longest line."""
    return max(
        sum(font(used).stringWidth(piece, size) for used, piece in runs(line, role))
        for line in text.split("\n")
    )


def draw_line(
    canvas: Canvas,
    x: float,
    y: float,
    text: str,
    size: float,
    colour: Colour = "ink",
    role: FontRole = "regular",
    anchor: float = 0,
) -> None:
    """One line with its baseline at y. `anchor` is 0 for left, 0.5 for centre and 1 for right."""
    pen = canvas.beginText(x - (anchor and anchor * width_of(text, size, role)), y)
    pen.setFillColor(ink(colour))
    for used, piece in runs(text, role):
        pen.setFont(used, size)
        pen.textOut(piece)
    canvas.drawText(pen)


def shortened(text: str, room: float, size: float, role: FontRole = "regular") -> str:
    while len(text) > 1 and width_of(text, size, role) > room:
        text = text[:-2] + "…"
    return text


@cache
def style(
    size: float, colour: Colour = "ink", role: FontRole = "regular", **settings: float
) -> ParagraphStyle:
    name = font(role).fontName
    settings = {"leading": size * 1.36, **settings}
    return ParagraphStyle(
        "text", fontName=name, bulletFontName=name, fontSize=size, textColor=ink(colour), **settings
    )


def paragraph(text: str, look: ParagraphStyle, bullet: str | None = None) -> Paragraph:
    markup = "".join(
        escape(piece) if used == look.fontName else f'<font name="{used}">{escape(piece)}</font>'
        for used, piece in runs(text, look.fontName)
    )
    return Paragraph(markup.replace("\n", "<br/>"), look, bullet)
