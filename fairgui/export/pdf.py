"""A document as a PDF: cover, contents, bookmarks and numbered pages."""

import io
import threading
from collections.abc import Iterator
from functools import partial

from reportlab.lib.pagesizes import A4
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
from fairgui.document.blocks import Document, Facts, Heading
from fairgui.export.pdf_blocks import facts, flow
from fairgui.export.pdf_navigation import ContentsEntry, Landmark, NavigableCanvas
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
            pageTemplates=[PageTemplate("page", [frame], onPageEnd=partial(_decorate, document))],
            title=document.title,
            author=document.author,
            creator=f"FairGUI {__version__}",
            lang="en",
            initialFontName=font("regular").fontName,
        )
        story = _story(document, progress)
        length = len(story)
        # ReportLab takes items off the list as it lays them out.
        template.afterFlowable = lambda _: progress.report(
            "Laying out pages", max(1 - len(story) / length, 0)
        )
        template.build(story, canvasmaker=NavigableCanvas)
        return output.getvalue()


def _story(document: Document, progress: Progress) -> list[Flowable]:
    body: list[Flowable] = []
    contents: list[Flowable] = []
    for number, section in enumerate(document.sections, start=1):
        progress.check()
        if section.starts_page or (number == 1 and document.cover):
            body.append(PageBreak())
        headings = [b.text for b in section.blocks if isinstance(b, Heading) and b.level == 1]
        start = Landmark(section.title, 0, str(number), _WIDTH)
        marks = [Landmark(text, 1, f"{number}.{at}", _WIDTH) for at, text in enumerate(headings)]
        listed = (start, *marks) if section.lists_headings else (start,)
        contents += [ContentsEntry(landmark, _WIDTH) for landmark in listed]
        numbered = f"{number}\xa0\xa0{section.title}" if document.cover else section.title
        body += flow(section.blocks, _WIDTH, [start, *_title(numbered)], iter(marks))
        body.append(_Gap(1, 16))
    if document.cover:
        return [*_cover(document.cover), *_title("Contents")[:1], Spacer(1, 8), *contents, *body]
    return body


class _Gap(Spacer):
    """Space that never spills onto a page of its own."""

    def wrap(self, width: float, height: float) -> tuple[float, float]:
        return self.width, min(self.height, max(height - 0.01, 0))


def _title(text: str) -> list[Flowable]:
    rule = HRFlowable("100%", 1, color=ink("accent"), spaceBefore=2, spaceAfter=6)
    return [paragraph(text, style(17, "ink", "bold")), rule]


def _cover(details: Facts) -> Iterator[Flowable]:
    yield Spacer(1, _COVER_BAND - 20)
    yield facts(details, _WIDTH, size=11)
    yield Spacer(1, 24)
    yield paragraph(
        "This report measures gaps between groups and the strength of the evidence for them. "
        "Conclusions are the auditor's own.",
        style(9.6, "muted"),
    )
    yield PageBreak()


def _decorate(document: Document, canvas: NavigableCanvas, _: BaseDocTemplate) -> None:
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
        if canvas.continued:
            trail = shortened("  ›  ".join(canvas.continued), _WIDTH - 100, 8)
            draw_line(canvas, _MARGIN, _PAGE_HEIGHT - 38, f"{trail}, continued", 8, "muted")
        if document.draft:
            draw_line(canvas, right, _PAGE_HEIGHT - 38, "DRAFT", 10, "disparity", "bold", anchor=1)
        canvas.translate(right - 12, 22)
        canvas.doForm("page_count")
    canvas.restoreState()
