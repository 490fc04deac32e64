"""Laying out a table on the page."""

import re
from collections.abc import Sequence

from reportlab.platypus import Flowable, LongTable

from fairgui.core.resources import FontRole
from fairgui.document.blocks import Badge, Cell, Grid
from fairgui.document.palette import Colour
from fairgui.export.pdf_text import draw_line, ink, paragraph, style, width_of

_SIZE, _SMALL, _PADDING = 8.3, 7.2, 4.0

# Text, size, colour and font.
_Line = tuple[str, float, Colour, FontRole]


class _ShortLines(Flowable):
    """A cell that needs no wrapping. It is many times quicker than a Paragraph."""

    def __init__(self, lines: Sequence[_Line], width: float, anchor: float) -> None:
        super().__init__()
        self._lines, self._anchor = lines, anchor
        self.width, self.height = width, sum(1.2 * size for _, size, _, _ in lines)

    def draw(self) -> None:
        top = self.height
        for text, size, colour, role in self._lines:
            draw_line(
                self.canv,
                self._anchor * self.width,
                top - size,
                text,
                size,
                colour,
                role,
                self._anchor,
            )
            top -= 1.2 * size


def table(grid: Grid, width: float, note: list[Flowable]) -> LongTable:
    """The title and header are rows, so that they repeat on every page.

    The note is a row too, so that it never gets a page to itself.
    """
    body = [[_lines(cell) for cell in row] for row in grid.rows]
    widths = _column_widths(grid, body, width)
    header: list[list[_Line]] = [[(name, 7.8, "muted", "bold")] for name in grid.header]
    rows = [
        [
            _cell(lines, room - 2 * _PADDING, is_figure=column >= grid.word_columns)
            for column, (lines, room) in enumerate(zip(row, widths, strict=True))
        ]
        for row in (header, *body)
    ]
    spanned = [""] * (len(widths) - 1)
    title = [paragraph(grid.title, style(9.5, role="bold")), *spanned]
    commands = [
        ("FONT", (0, 0), (-1, -1), "regular"),
        ("SPAN", (0, 0), (-1, 0)),
        ("VALIGN", (0, 1), (-1, 1), "BOTTOM"),
        ("VALIGN", (0, 2), (-1, -1), "TOP"),
        ("LEFTPADDING", (0, 0), (-1, -1), _PADDING),
        ("LEFTPADDING", (0, 0), (0, 0), 0),
        ("RIGHTPADDING", (0, 0), (-1, -1), _PADDING),
        ("TOPPADDING", (0, 0), (-1, -1), 2.5),
        ("BOTTOMPADDING", (0, 0), (-1, -1), 3),
        ("BACKGROUND", (0, 1), (-1, 1), ink("panel")),
        ("LINEBELOW", (0, 1), (-1, len(rows)), 0.4, ink("rule")),
        *[("SPAN", (0, -1), (-1, -1)), ("LEFTPADDING", (0, -1), (0, -1), 0)] * bool(note),
        # Unlike `rowSplitRange`, this holds on the pages after the first.
        ("NOSPLIT", (0, -2 - bool(note)), (-1, -1)),
    ]
    return LongTable(
        [title, *rows, *[[note, *spanned]] * bool(note)],
        widths,
        style=commands,
        repeatRows=2,
        rowSplitRange=(3, -1),
        spaceBefore=7,
        spaceAfter=3,
    )


def _lines(cell: Cell) -> list[_Line]:
    first, *rest = str(cell).split("\n")
    small: list[_Line] = [(line, _SMALL, "muted", "regular") for line in rest]
    if isinstance(cell, Badge):
        return [(first, _SIZE, cell.colour, "bold"), *small]
    return [(first, _SIZE, "ink", "regular"), *small]


def _widest(lines: Sequence[_Line]) -> float:
    return max(width_of(text, size, role) for text, size, _, role in lines)


def _cell(lines: Sequence[_Line], room: float, *, is_figure: bool) -> Flowable | list[Flowable]:
    if _widest(lines) <= room + 0.01:
        return _ShortLines(lines, room, anchor=is_figure)
    return [
        paragraph(text, style(size, colour, role, leading=1.2 * size, alignment=2 * is_figure))
        for text, size, colour, role in lines
    ]


def column_widths(grid: Grid, width: float) -> list[float]:
    return _column_widths(grid, [[_lines(cell) for cell in row] for row in grid.rows], width)


def _column_widths(grid: Grid, body: list[list[list[_Line]]], width: float) -> list[float]:
    """Every column gets what it needs, as far as there is room. The widest ones give way first."""
    needs = []
    for column, name in enumerate(grid.header):
        longest_word = max(width_of(word, 7.8, "bold") for word in re.split(r"\s", name))
        needs.append(
            max([longest_word, *(_widest(row[column]) for row in body)]) + 2 * _PADDING + 0.5
        )
    if sum(needs) > width:
        fair_share = max(
            (width - sum(sorted(needs)[:kept])) / (len(needs) - kept) for kept in range(len(needs))
        )
        return [min(need, fair_share) for need in needs]
    spare = (width - sum(needs)) / len(needs)
    return [need + spare for need in needs]
