"""Turning blocks into what flows down a page."""

from collections.abc import Iterator, Sequence
from itertools import zip_longest

from reportlab.platypus import CondPageBreak, Flowable, KeepTogether, Spacer, Table

from fairgui.document import blocks
from fairgui.export.figure_layout import FigureLayout
from fairgui.export.pdf_charts import FigureDrawing
from fairgui.export.pdf_tables import table
from fairgui.export.pdf_text import ink, paragraph, style

_BODY = 9.6
# Any less of a box, on either page, could be only its padding.
_LEAST_SPLIT = 24
_SHORT_TABLE, _SHORT_LIST = 12, 5


def flow(
    content: Sequence[blocks.Block],
    width: float,
    opening: Sequence[Flowable],
    landmarks: Iterator[Flowable],
) -> Iterator[Flowable]:
    """Headings and lead sentences stay on the same page as the start of what follows them."""
    waiting = list(opening)
    for block, following in zip_longest(content, content[1:]):
        parts = _parts(block, width)
        if isinstance(block, blocks.Heading) and block.level == 1:
            waiting.append(next(landmarks))
        is_preamble = isinstance(block, blocks.Bullets) and len(parts) <= _SHORT_LIST
        if (
            isinstance(block, blocks.Heading | blocks.Lead)
            # A signature alone on a page would sign nothing.
            or isinstance(following, blocks.Signature)
            or (is_preamble and waiting and following)
        ):
            waiting += parts
            continue
        if isinstance(block, blocks.Grid) and _lines_in(block) > _SHORT_TABLE:
            yield from (CondPageBreak(120 + 35 * len(waiting)), *waiting, *parts)
        elif isinstance(block, blocks.Bullets | blocks.Listing) and len(parts) > _SHORT_LIST:
            yield from (KeepTogether([*waiting, *parts[:1]]), *parts[1:])
        else:
            yield KeepTogether([*waiting, *parts])
        waiting = []
    yield from waiting


def _lines_in(grid: blocks.Grid) -> int:
    return sum(1 + max(str(cell).count("\n") for cell in row) for row in grid.rows)


def _parts(block: blocks.Block, width: float) -> list[Flowable]:
    match block:
        case blocks.Heading(text, level):
            size = 13 if level == 1 else 11
            return [paragraph(text, style(size, "accent", "bold", spaceBefore=size, spaceAfter=3))]
        case blocks.Lead(text):
            return [paragraph(text, style(10.2, role="bold", spaceBefore=6, spaceAfter=4))]
        case blocks.Paragraph(text):
            return [paragraph(text, style(_BODY, spaceBefore=3, spaceAfter=5))]
        case blocks.Notice(text):
            shading = [("BACKGROUND", (0, 0), (-1, -1), ink("notice"))]
            return [_box([[paragraph(text, style(9))]], [width], shading)]
        case blocks.Bullets(items):
            look = style(_BODY, leftIndent=11, spaceAfter=3)
            return [paragraph(item, look, "•") for item in items]
        case blocks.Finding(badge, title, text):
            heading = paragraph(f"{badge.text}  ·  {title}", style(9.3, badge.colour, "bold"))
            bar = [("LINEBEFORE", (0, 0), (0, -1), 2.2, ink(badge.colour))]
            return [_box([[[heading, paragraph(text, style(9.3, leading=12))]]], [width], bar)]
        case blocks.Facts():
            return [facts(block, width)] if block.pairs else []
        case blocks.Grid():
            return [table(block, width, _note(block.note))] if block.rows else []
        case blocks.Figure():
            title = paragraph(block.title, style(9.5, role="bold", spaceBefore=8, spaceAfter=2))
            return [title, FigureDrawing(FigureLayout(block, width)), *_note(block.note)]
        case blocks.Listing(text):
            look = style(8, leftIndent=18, firstLineIndent=-18)
            # No-break spaces keep the indent.
            return [
                paragraph(line.replace("  ", "\xa0" * 3, 1), look) for line in text.splitlines()
            ]
        case blocks.Signature(name):
            labels = [f"Signature{f' of {name}' if name else ''}", "", "Date"]
            lines = [("LINEABOVE", (at, 0), (at, 0), 0.6, ink("ink")) for at in (0, 2)]
            cells = [paragraph(label, style(8.5, "muted")) for label in labels]
            return [Spacer(1, 42), _box([cells], [0.6 * width, 0.1 * width, 0.3 * width], lines)]


def facts(block: blocks.Facts, width: float, size: float = 9.2) -> Table:
    rows = [
        [paragraph(name, style(size, "muted")), paragraph(value, style(size))]
        for name, value in block.pairs
    ]
    rules = [("LINEBELOW", (0, 0), (-1, -1), 0.4, ink("rule")), ("LEFTPADDING", (0, 0), (0, -1), 0)]
    return _box(rows, [105, width - 105], rules)


def _box(rows: list[list[object]], widths: list[float], commands: Sequence[object]) -> Table:
    base = [("VALIGN", (0, 0), (-1, -1), "TOP"), ("FONT", (0, 0), (-1, -1), "regular")]
    look = [*base, *commands]
    return Table(rows, widths, style=look, splitInRow=_LEAST_SPLIT, spaceBefore=4, spaceAfter=4)


def _note(text: str) -> list[Flowable]:
    return [paragraph(text, style(7.6, "muted", spaceBefore=1, spaceAfter=6))] if text else []
