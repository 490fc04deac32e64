"""A document as an Excel workbook, with each figure, limit and count in a cell of its own."""

import io
import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

import xlsxwriter

from fairgui.core.jobs import Progress
from fairgui.document import blocks
from fairgui.document.palette import LIGHT
from fairgui.export.spreadsheet import legible

_NUMBER = r"[+−]?\d[\d,]*(?:\.\d+)?%?"
# The forms that a line of a cell takes, and what to call their numbers.
_FORMS = {
    rf"({_NUMBER})": ("",),
    rf"({_NUMBER}) to ({_NUMBER})": ("low", "high"),
    rf"({_NUMBER}) of ({_NUMBER})": ("count", "out of"),
    rf"against ({_NUMBER}) of ({_NUMBER})": ("others' count", "others out of"),
    rf"({_NUMBER}) \(({_NUMBER}) to ({_NUMBER})\)": ("gap", "low", "high"),
    rf"({_NUMBER}) against ({_NUMBER})": ("rate", "against"),
    rf"({_NUMBER}) points?": ("points",),
    rf"(?:Z|χ²) ({_NUMBER})": ("statistic",),
}
_WORDS = "detail"
_LONGEST_TEXT = 32_000
_FIRST_WIDTH, _OTHER_WIDTH, _LINE_POINTS = 38, 17, 15


def workbook_bytes(document: blocks.Document, progress: Progress) -> bytes:
    output = io.BytesIO()
    with xlsxwriter.Workbook(output, {"in_memory": True}) as book:
        book.set_properties({"title": legible(document.title), "author": legible(document.author)})
        formats: dict[Any, Any] = {}
        contents = _Sheet(book, "Contents", formats)
        contents.line(document.title + " (draft)" * document.draft, size=15, bold=True)
        contents.block(document.cover or blocks.Facts([]))
        for number, (title, content) in enumerate(_topics(document), start=1):
            progress.report("Writing the workbook")
            name = re.sub(r"[\[\]:*?/\\']", "", legible(f"{number} {title}"))[:28].strip()
            contents.link(name, title)
            sheet = _Sheet(book, name, formats)
            sheet.line(title, size=15, bold=True)
            for block in content:
                sheet.block(block)
    return output.getvalue()


def _topics(document: blocks.Document) -> Iterator[tuple[str, Sequence[blocks.Block]]]:
    """A sheet for each section, and for each part of the appendix."""
    for section in document.sections:
        content = section.blocks
        is_start = [isinstance(block, blocks.Heading) and block.level == 1 for block in content]
        starts = [at for at, starts in enumerate(is_start) if starts and section.lists_headings]
        for start, end in zip([-1, *starts], [*starts, len(content)], strict=True):
            if part := content[start + 1 : end]:
                yield (section.title if start < 0 else getattr(content[start], "text", "")), part


def _parts(cell: blocks.Cell, *, is_figure: bool) -> dict[str, str]:
    """The cell's first line under "", and its other figures under their names."""
    found: dict[str, str] = {}
    for at, line in enumerate(str(cell).split("\n")):
        forms = ((re.fullmatch(form, line), names) for form, names in _FORMS.items() if is_figure)
        match, names = next((pair for pair in forms if pair[0]), (None, ()))
        if at and names == ("",):
            names = ("count" if re.fullmatch(r"[\d,]+", line) else "also",)
        if match and not set(names) & set(found):
            found |= zip(names, match.groups(), strict=True)
        elif at:
            found[_WORDS] = f"{found[_WORDS]}; {line}" if _WORDS in found else line
        else:
            found[""] = line
    return found


class _Sheet:
    def __init__(self, book: Any, name: str, formats: dict[Any, Any]) -> None:
        self._book, self._formats, self._row = book, formats, 0
        self._sheet = book.add_worksheet(name)
        self._sheet.set_column(0, 0, _FIRST_WIDTH)
        self._sheet.set_column(1, 60, _OTHER_WIDTH)
        self._lines_in: dict[int, int] = {}
        self._sheet.hide_gridlines(2)

    def _format(self, **look: object) -> Any:
        if (key := tuple(look.items())) not in self._formats:
            self._formats[key] = self._book.add_format({"valign": "top", **look})
        return self._formats[key]

    def _text(self, column: int, text: str, **look: object) -> None:
        """Never `write`, which would take some text for a formula or a link."""
        text = legible(text[:_LONGEST_TEXT])
        self._sheet.write_string(self._row, column, text, self._format(**look))
        # LibreOffice does not make room for wrapped text by itself.
        room = (_OTHER_WIDTH if column else _FIRST_WIDTH) - 2
        if look.get("text_wrap") and len(text) > room:
            lines = max(len(textwrap.wrap(text, room)), self._lines_in.get(self._row, 1))
            self._lines_in[self._row] = lines
            self._sheet.set_row(self._row, min(_LINE_POINTS * lines, 400))

    def line(self, text: str, **look: object) -> None:
        for piece in re.findall(r"\S.{0,130}(?=\s|$)|\S{1,130}", text):
            self._text(0, piece, **look)
            self._row += 1

    def link(self, sheet: str, title: str) -> None:
        self._sheet.write_url(self._row, 0, f"internal:'{sheet}'!A1")
        self.line(title[:130], font_color=LIGHT["accent"], underline=1)

    def block(self, block: blocks.Block) -> None:
        match block:
            case blocks.Heading(text) | blocks.Lead(text):
                self.line(text, bold=True)
            case blocks.Paragraph(text) | blocks.Notice(text) | blocks.Listing(text):
                self.line(text)
            case blocks.Bullets(items):
                for item in items:
                    self.line(item)
            case blocks.Finding(badge, title, text):
                self.line(f"{badge}: {title}", bold=True)
                self.line(text)
            case blocks.Facts(pairs):
                for name, value in pairs:
                    self._text(0, name, font_color=LIGHT["muted"])
                    self._text(1, value)
                    self._row += 1
            case blocks.Grid() if block.rows:
                self._grid(block)
            case _:
                return
        self._row += 1

    def _grid(self, grid: blocks.Grid) -> None:
        rows = [
            [_parts(cell, is_figure=at >= grid.word_columns) for at, cell in enumerate(row)]
            for row in grid.rows
        ]
        columns = [
            (at, part)
            for at in range(len(grid.header))
            for part in dict.fromkeys(part for row in rows for part in row[at])
        ]
        self.line(grid.title, bold=True)
        for column, (at, part) in enumerate(columns):
            name = f"{grid.header[at]}: {part}" if part else grid.header[at]
            side = "right" if at >= grid.word_columns else "left"
            self._text(column, name, bold=True, bg_color=LIGHT["panel"], text_wrap=True, align=side)
        for row in rows:
            self._row += 1
            for column, (at, part) in enumerate(columns):
                self._cell(column, row[at].get(part, ""), is_figure=at >= grid.word_columns)
        self._row += 1
        self.line(grid.note, font_color=LIGHT["muted"])

    def _cell(self, column: int, text: str, *, is_figure: bool) -> None:
        if not (is_figure and re.fullmatch(_NUMBER, text)):
            self._text(column, text, text_wrap=True, align="right" if is_figure else "left")
            return
        digits, is_share = len(text.removesuffix("%").partition(".")[2]), text.endswith("%")
        value = float(text.replace("−", "-").replace(",", "").removesuffix("%"))
        shown = "#,##0" + f".{'0' * digits}" * bool(digits) + "%" * is_share
        number = round(value / 100, digits + 2) if is_share else value
        self._sheet.write_number(self._row, column, number, self._format(num_format=shown))
