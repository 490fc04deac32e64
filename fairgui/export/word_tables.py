"""Word's tables, written as XML in one piece. Filling them cell by cell is many times slower."""

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from fairgui.document.blocks import Badge, Cell, Facts, Grid
from fairgui.document.palette import LIGHT, Colour, resolve
from fairgui.export.pdf_tables import column_widths
from fairgui.export.spreadsheet import legible

HEADER, FIGURE, DETAIL = "Table header", "Table figure", "Table detail"

_TWIPS = 20
# Widths are measured in the PDF's font, and the reader's may be wider.
_SLACK = 1.2


def hex_of(colour: Colour) -> str:
    return resolve(colour, LIGHT)[1:].upper()


def grid_table(grid: Grid, width: float) -> Any:
    def cells(row: Sequence[Cell], style: str = FIGURE) -> list[str]:
        return [_paragraphs(cell, at >= grid.word_columns, style) for at, cell in enumerate(row)]

    widths = [_SLACK * each for each in column_widths(grid, width / _SLACK)]
    return _table(widths, list(map(cells, grid.rows)), cells(grid.header, HEADER))


def facts_table(facts: Facts, width: float) -> Any:
    rows = [
        [_paragraphs(Badge(name, "muted")), "".join(map(_paragraphs, value.split("\n")))]
        for name, value in facts.pairs
    ]
    return _table([115, width - 115], rows, None)


def _paragraphs(cell: Cell, is_figure: bool = False, style: str = FIGURE) -> str:
    bold = (
        f'<w:rPr><w:b/><w:color w:val="{hex_of(cell.colour)}"/></w:rPr>'
        if isinstance(cell, Badge)
        else ""
    )
    side = '<w:jc w:val="right"/>' * is_figure
    return "".join(
        "<w:p><w:pPr><w:pStyle "
        f'w:val="{(DETAIL if at else style).replace(" ", "")}"/>{side}</w:pPr>'
        f'<w:r>{bold * (not at)}<w:t xml:space="preserve">{escape(legible(line))}</w:t></w:r></w:p>'
        for at, line in enumerate(str(cell).split("\n"))
    )


def _table(widths: Sequence[float], rows: list[list[str]], header: list[str] | None) -> Any:
    twips = [round(_TWIPS * width) for width in widths]

    def row(cells: list[str], properties: str, shading: str = "") -> str:
        boxes = (
            f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{shading}</w:tcPr>{cell}</w:tc>'
            for cell, width in zip(cells, twips, strict=True)
        )
        return f"<w:tr><w:trPr>{properties}</w:trPr>{''.join(boxes)}</w:tr>"

    rule = f'w:val="single" w:sz="4" w:space="0" w:color="{hex_of("rule")}"'
    margins = (("top", 40), ("left", 60), ("bottom", 40), ("right", 60))
    shaded = f'<w:shd w:val="clear" w:color="auto" w:fill="{hex_of("panel")}"/>'
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(twips)}" w:type="dxa"/>'
        f"<w:tblBorders><w:bottom {rule}/><w:insideH {rule}/></w:tblBorders>"
        '<w:tblLayout w:type="fixed"/><w:tblCellMar>'
        + "".join(f'<w:{side} w:w="{size}" w:type="dxa"/>' for side, size in margins)
        + "</w:tblCellMar></w:tblPr><w:tblGrid>"
        + "".join(f'<w:gridCol w:w="{width}"/>' for width in twips)
        + "</w:tblGrid>"
        + (row(header, "<w:cantSplit/><w:tblHeader/>", shaded) if header else "")
        + "".join(row(cells, "<w:cantSplit/>" if header else "") for cells in rows)
        + "</w:tbl>"
    )
