"""A document as a Word file, with real headings, tables and styles, to be finished there."""

import datetime
import io
from typing import Any

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from docx.shared import Pt, RGBColor

from fairgui import __version__
from fairgui.core.jobs import Progress
from fairgui.document import blocks
from fairgui.document.describing import description
from fairgui.export.figure_layout import FigureLayout
from fairgui.export.logo import logo_size
from fairgui.export.pdf import MARGIN, PAPERS
from fairgui.export.pictures import png_of
from fairgui.export.spreadsheet import legible
from fairgui.export.word_tables import DETAIL, FIGURE, HEADER, facts_table, grid_table, hex_of

# Size, colour, bold, space before and after, and whether it stays with the next paragraph.
_STYLES = {
    "Normal": (10, "ink", False, 3, 5, False),
    "Title": (26, "ink", True, 60, 18, True),
    "Heading 1": (17, "ink", True, 18, 6, True),
    "Heading 2": (13, "accent", True, 12, 3, True),
    "Heading 3": (11, "accent", True, 10, 3, True),
    "Caption": (9.5, "ink", True, 8, 2, True),
    "Lead": (10.5, "ink", True, 6, 4, True),
    "Finding title": (10, "ink", True, 7, 0, True),
    "Notice": (9.5, "ink", False, 6, 6, False),
    "Note": (8, "muted", False, 2, 7, False),
    "Listing": (8, "ink", False, 0, 0, False),
    HEADER: (7.5, "muted", True, 0, 0, True),
    FIGURE: (8, "ink", False, 0, 0, False),
    DETAIL: (7, "muted", False, 0, 0, False),
}


def word_bytes(document: blocks.Document, progress: Progress) -> bytes:
    writer, output = _Writer(document), io.BytesIO()
    if document.logo:
        writer.picture(document.logo, logo_size(document.logo)[0], "Logo")
    if document.cover:
        writer.cover(document.cover)
    for number, section in enumerate(document.sections, start=1):
        starts_page = bool(document.cover) and (section.starts_page or number == 1)
        writer.section(section.title, starts_page=starts_page)
        for block in section.blocks:
            progress.report("Writing the Word file", number / len(document.sections))
            writer.block(block)
    writer.file.save(output)
    return output.getvalue()


class _Writer:
    def __init__(self, document: blocks.Document) -> None:
        self._document, self._is_in_a_part = document, False
        self.file: Any = docx.Document()
        self._set_styles()
        page, (width, height) = self.file.sections[0], PAPERS[document.paper]
        page.page_width, page.page_height, self._width = Pt(width), Pt(height), width - 2 * MARGIN
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Pt(MARGIN)
        page.header_distance = page.footer_distance = Pt(24)
        footer, header = page.footer.paragraphs[0], page.header.paragraphs[0]
        footer.style, footer.text = "Note", legible(f"{document.title[:80]}  ·  Page ")
        footer._p.append(
            parse_xml(f'<w:fldSimple {nsdecls("w")} w:instr="PAGE"><w:r/></w:fldSimple>')
        )
        if document.draft:
            header.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            header.add_run("DRAFT").font.color.rgb = RGBColor.from_string(hex_of("disparity"))
        about = self.file.core_properties
        about.title, about.author = legible(document.title[:250]), legible(document.author[:250])
        about.comments, about.last_modified_by = f"Prepared with FairGUI {__version__}", ""
        about.created = about.modified = datetime.datetime.now(datetime.UTC)
        self._style_ids = {
            name: self.file.styles[name].style_id for name in (*_STYLES, "List Bullet")
        }

    def _set_styles(self) -> None:
        styles = self.file.styles
        for name, (size, colour, bold, before, after, stays) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            font, layout = styles[name].font, styles[name].paragraph_format
            font.name, font.size, font.bold = "Calibri", Pt(size), bold
            font.color.rgb = RGBColor.from_string(hex_of(colour))
            layout.space_before, layout.space_after = Pt(before), Pt(after)
            layout.line_spacing, layout.keep_with_next = 1, stays
        shading = (
            f'<w:shd {nsdecls("w")} w:val="clear" w:color="auto" w:fill="{hex_of("notice")}"/>'
        )
        styles["Notice"].element.pPr.spacing.addprevious(parse_xml(shading))

    def add(self, text: str, style: str = "Normal") -> Any:
        paragraph = self.file.add_paragraph(legible(text))
        # Setting a style by its name searches all of them, each time.
        paragraph._p.style = self._style_ids[style]
        return paragraph

    def picture(self, content: bytes, width: float, words: str) -> Any:
        paragraph = self.add("")
        shape = paragraph.add_run().add_picture(io.BytesIO(content), Pt(width))
        shape._inline.docPr.set("descr", legible(words))
        return paragraph

    def cover(self, details: blocks.Facts) -> None:
        self.add(self._document.title, "Title")
        self.block(details)
        self.add("Contents", "Lead").paragraph_format.page_break_before = True
        # A field, so that Word adds the page numbers when it is updated.
        entries = [self.add(section.title) for section in self._document.sections]
        if entries:
            start = (
                '<w:fldChar w:fldCharType="begin"/><w:instrText>TOC \\o "1-1" \\h</w:instrText>'
                '<w:fldChar w:fldCharType="separate"/>'
            )
            entries[0].runs[0]._r.addprevious(parse_xml(f"<w:r {nsdecls('w')}>{start}</w:r>"))
            end = f'<w:r {nsdecls("w")}><w:fldChar w:fldCharType="end"/></w:r>'
            entries[-1]._p.append(parse_xml(end))

    def section(self, title: str, *, starts_page: bool) -> None:
        self.add(title, "Heading 1").paragraph_format.page_break_before = starts_page
        self._is_in_a_part = False

    def block(self, block: blocks.Block) -> None:
        match block:
            case blocks.Heading(text, level):
                # Word's outline should not skip a level.
                self._is_in_a_part |= level == 1
                self.add(text, "Heading 3" if level > 1 and self._is_in_a_part else "Heading 2")
            case blocks.Lead(text) | blocks.Notice(text):
                self.add(text, type(block).__name__)
            case blocks.Paragraph(text):
                self.add(text)
            case blocks.Bullets(items):
                for item in items:
                    self.add(item, "List Bullet")
            case blocks.Finding(badge, title, text):
                [run] = self.add(f"{badge.text}  ·  {title}", "Finding title").runs
                run.font.color.rgb = RGBColor.from_string(hex_of(badge.colour))
                self.add(text)
            case blocks.Facts() if block.pairs:
                self.add("", "Note")._p.addprevious(facts_table(block, self._width))
            case blocks.Grid() if block.rows:
                self.add(block.title, "Caption")
                self.add(block.note, "Note")._p.addprevious(grid_table(block, self._width))
            case blocks.Figure():
                self.add(block.title, "Caption")
                content = png_of(FigureLayout(block, self._width))
                picture = self.picture(content, self._width, description(block))
                picture.paragraph_format.keep_with_next = True
                self.add(block.note, "Note")
            case blocks.Listing(text):
                for line in text.splitlines():
                    self.add(line, "Listing")
            case blocks.Signature(name):
                line = f"Signature{f' of {name}' if name else ''}: {'_' * 34}    Date: {'_' * 14}"
                self.add(line).paragraph_format.space_before = Pt(36)
