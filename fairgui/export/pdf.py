"""A document as a PDF: cover, contents, bookmarks and numbered pages."""

import io
import threading
from collections.abc import Iterator
from functools import partial

from reportlab.lib.pagesizes import A4
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import (
    BaseDocTemplate,
    Flowable,
    Frame,
    HRFlowable,
    PageBreak,
    PageTemplate,
    Spacer,
)

from fairgui import __version__
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Document, Facts
from fairgui.export.pdf_blocks import facts, flow
from fairgui.export.pdf_text import draw_line, font, ink, paragraph, shortened, style

_PAGE_WIDTH, _PAGE_HEIGHT = A4
_MARGIN = 54.0
_WIDTH = _PAGE_WIDTH - 2 * _MARGIN
_COVER_BAND = 330.0

# ReportLab's fonts keep state while a document is being written.
_one_at_a_time = threading.Lock()


def pdf_bytes(document: Document, progress: Progress) -> bytes:
    with _one_at_a_time:
        output = io.BytesIO()
        frame = Frame(_MARGIN, 56, _WIDTH, _PAGE_HEIGHT - 116, 0, 0, 0, 0)
        template = BaseDocTemplate(
            output,
            pagesize=A4,
            pageTemplates=[PageTemplate("page", [frame], onPage=partial(_decorate, document))],
            title=document.title,
            author=document.author,
            creator=f"FairGUI {__version__}",
            lang="en",
            initialFontName=font("regular").fontName,
        )
        story = list(_story(document, progress))
        length = len(story)
        # ReportLab takes items off the list as it lays them out.
        template.afterFlowable = lambda _: progress.report(
            "Laying out pages", max(1 - len(story) / length, 0)
        )
        template.build(story, canvasmaker=_NumberedCanvas)
        return output.getvalue()


class _NumberedCanvas(Canvas):
    """Fills in the number of pages, which each footer refers to before it is known."""

    def save(self) -> None:
        self.beginForm("page_count")
        draw_line(self, 0, 10, str(self.getPageNumber() - 1), 8, "muted")
        self.endForm()
        super().save()


class _ContentsEntry(Flowable):
    """Its page number is a form that the section defines later, so one pass is enough."""

    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self._number, self._title = number, title
        self.width, self.height = _WIDTH, 19

    def draw(self) -> None:
        canvas = self.canv
        draw_line(canvas, 0, 6, str(self._number), 10, "muted")
        draw_line(canvas, 22, 6, self._title, 10)
        canvas.setStrokeColor(ink("rule"))
        canvas.setLineWidth(0.4)
        canvas.line(0, 0, _WIDTH, 0)
        canvas.doForm(f"page_of_{self._number}")
        canvas.linkRect("", f"section_{self._number}", (0, 0, _WIDTH, 19), relative=1, thickness=0)


class _SectionStart(Flowable):
    def __init__(self, number: int, title: str) -> None:
        super().__init__()
        self._number, self._title = number, title

    def draw(self) -> None:
        canvas = self.canv
        canvas.bookmarkHorizontal(f"section_{self._number}", 0, 0)
        canvas.addOutlineEntry(self._title, f"section_{self._number}")
        page = str(canvas.getPageNumber())
        canvas.beginForm(f"page_of_{self._number}")
        draw_line(canvas, _WIDTH, 6, page, 10, anchor=1)
        canvas.endForm()


def _story(document: Document, progress: Progress) -> Iterator[Flowable]:
    if document.cover:
        yield from _cover(document, document.cover)
        yield from _title("Contents")
        for number, section in enumerate(document.sections, start=1):
            yield _ContentsEntry(number, section.title)
    for number, section in enumerate(document.sections, start=1):
        progress.check()
        if section.starts_page or (number == 1 and document.cover):
            yield PageBreak()
        numbered = f"{number}\xa0\xa0{section.title}" if document.cover else section.title
        opening = [_SectionStart(number, section.title), *_title(numbered)]
        yield from flow(section.blocks, _WIDTH, opening)
        yield _Gap(1, 16)


class _Gap(Spacer):
    """Space that never spills onto a page of its own."""

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        return self.width, min(self.height, max(height - 0.01, 0))


def _title(text: str) -> list[Flowable]:
    rule = HRFlowable("100%", 1, color=ink("accent"), spaceBefore=2, spaceAfter=6)
    return [paragraph(text, style(17, "ink", "bold")), rule]


def _cover(document: Document, details: Facts) -> Iterator[Flowable]:
    yield Spacer(1, _COVER_BAND - 20)
    yield facts(details, _WIDTH, size=11)
    yield Spacer(1, 24)
    yield paragraph(
        "This report measures gaps between groups and the strength of the evidence for them. "
        "Conclusions are the auditor's own.",
        style(9.6, "muted"),
    )
    yield PageBreak()


def _decorate(document: Document, canvas: Canvas, _: BaseDocTemplate) -> None:
    canvas.saveState()
    right = _PAGE_WIDTH - _MARGIN
    if document.cover and canvas.getPageNumber() == 1:
        canvas.setFillColor(ink("#16385c"))
        canvas.rect(0, _PAGE_HEIGHT - _COVER_BAND, _PAGE_WIDTH, _COVER_BAND, stroke=0, fill=1)
        size = 30 if len(document.title) < 100 else 18
        title = paragraph(document.title[:500], style(size, "#ffffff", "bold", leading=1.2 * size))
        title.wrap(_WIDTH, _COVER_BAND)
        title.drawOn(canvas, _MARGIN, _PAGE_HEIGHT - _COVER_BAND + 44)
        kind = "DRAFT AUDIT REPORT" if document.draft else "AUDIT REPORT"
        draw_line(canvas, _MARGIN, _PAGE_HEIGHT - 72, kind, 11, "#a9cdea", "bold")
        draw_line(canvas, _MARGIN, 40, f"Prepared with FairGUI {__version__}", 8.5, "muted")
    else:
        draw_line(canvas, _MARGIN, 32, shortened(document.title[:200], _WIDTH - 90, 8), 8, "muted")
        draw_line(
            canvas, right - 12, 32, f"Page {canvas.getPageNumber()} of ", 8, "muted", anchor=1
        )
        if document.draft:
            draw_line(canvas, right, _PAGE_HEIGHT - 38, "DRAFT", 10, "disparity", "bold", anchor=1)
        canvas.translate(right - 12, 22)
        canvas.doForm("page_count")
    canvas.restoreState()
