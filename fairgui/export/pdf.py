"""A document as a PDF: cover, contents, bookmarks and numbered pages."""

import io
from collections.abc import Iterator
from functools import partial

from reportlab.lib.pagesizes import A4, LETTER
from reportlab.platypus import (
    BaseDocTemplate,
    CondPageBreak,
    Flowable,
    Frame,
    HRFlowable,
    Image,
    PageBreak,
    PageTemplate,
    Spacer,
)

from fairgui import __version__
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Document, Facts, Heading
from fairgui.export.logo import logo_size
from fairgui.export.pdf_blocks import facts, flow
from fairgui.export.pdf_navigation import ContentsEntry, Landmark, NavigableCanvas
from fairgui.export.pdf_text import draw_line, font, fonts_in_use, ink, paragraph, shortened, style

PAPERS = {"a4": A4, "letter": LETTER}
MARGIN = 54.0

_COVER_BAND = 330.0
# A page with this share of its height still free holds only what spilt over from the last.
_AS_GOOD_AS_NEW = 0.55
_ABOVE_AND_BELOW, _CONTENTS_TITLE = 116.0, 40.0


def pdf_bytes(document: Document, progress: Progress) -> bytes:
    with fonts_in_use:
        output, (page_width, page_height) = io.BytesIO(), PAPERS[document.paper]
        width = page_width - 2 * MARGIN
        frame = Frame(MARGIN, 56, width, page_height - _ABOVE_AND_BELOW, 0, 0, 0, 0)
        template = BaseDocTemplate(
            output,
            pagesize=(page_width, page_height),
            pageTemplates=[PageTemplate("page", [frame], onPageEnd=partial(_decorate, document))],
            title=document.title,
            author=document.author,
            creator=f"FairGUI {__version__}",
            lang="en",
            initialFontName=font("regular").fontName,
        )
        story = _story(document, width, progress)
        length = len(story)
        # ReportLab takes items off the list as it lays them out.
        template.afterFlowable = lambda _: progress.report(
            "Laying out pages", max(1 - len(story) / length, 0)
        )
        template.build(story, canvasmaker=NavigableCanvas)
        return output.getvalue()


def _story(document: Document, width: float, progress: Progress) -> list[Flowable]:
    body: list[Flowable] = []
    contents: list[ContentsEntry] = []
    for number, section in enumerate(document.sections, start=1):
        progress.check()
        if number == 1 and (document.cover or section.starts_page):
            body.append(PageBreak())
        elif section.starts_page:
            body.append(CondPageBreak(_AS_GOOD_AS_NEW * PAPERS[document.paper][1]))
        headings = [b.text for b in section.blocks if isinstance(b, Heading) and b.level == 1]
        start = Landmark(section.title, 0, str(number), width)
        start.spaceBefore = 20
        marks = [Landmark(text, 1, f"{number}.{at}", width) for at, text in enumerate(headings)]
        listed = (start, *marks) if section.lists_headings else (start,)
        contents += [ContentsEntry(landmark, width) for landmark in listed]
        numbered = f"{number}\xa0\xa0{section.title}" if document.cover else section.title
        body += flow(section.blocks, width, [start, *_title(numbered)], iter(marks))
    if document.cover:
        # A few lines too many are squeezed in, and do not get a page to themselves.
        room = PAPERS[document.paper][1] - _ABOVE_AND_BELOW - _CONTENTS_TITLE
        fill = sum(entry.height for entry in contents) / room
        for entry in contents if 1 < fill < 1.2 else ():
            entry.height /= fill
        return [
            *_cover(document.cover, _logo(document), width),
            *_title("Contents")[:1],
            Spacer(1, 8),
            *contents,
            *body,
        ]
    return [*_logo(document), *body]


def _logo(document: Document) -> list[Flowable]:
    if not document.logo:
        return []
    size = logo_size(document.logo)
    return [Image(io.BytesIO(document.logo), *size, hAlign="LEFT"), Spacer(1, 14)]


def _title(text: str) -> list[Flowable]:
    rule = HRFlowable("100%", 1, color=ink("accent"), spaceBefore=2, spaceAfter=6)
    return [paragraph(text, style(17, "ink", "bold")), rule]


def _cover(details: Facts, logo: list[Flowable], width: float) -> Iterator[Flowable]:
    yield Spacer(1, _COVER_BAND - 20)
    yield from logo
    yield facts(details, width, size=11)
    yield Spacer(1, 24)
    yield paragraph(
        "This report measures gaps between groups and the strength of the evidence for them. "
        "Conclusions are the auditor's own.",
        style(9.6, "muted"),
    )
    yield PageBreak()


def _decorate(document: Document, canvas: NavigableCanvas, _: BaseDocTemplate) -> None:
    canvas.saveState()
    page_width, page_height = PAPERS[document.paper]
    right, width = page_width - MARGIN, page_width - 2 * MARGIN
    if document.cover and canvas.getPageNumber() == 1:
        canvas.setFillColor(ink("#16385c"))
        canvas.rect(0, page_height - _COVER_BAND, page_width, _COVER_BAND, stroke=0, fill=1)
        size = 30 if len(document.title) < 100 else 18
        title = paragraph(document.title[:500], style(size, "#ffffff", "bold", leading=1.2 * size))
        title.wrap(width, _COVER_BAND)
        title.drawOn(canvas, MARGIN, page_height - _COVER_BAND + 44)
        kind = "DRAFT AUDIT REPORT" if document.draft else "AUDIT REPORT"
        draw_line(canvas, MARGIN, page_height - 72, kind, 11, "#a9cdea", "bold")
        draw_line(canvas, MARGIN, 40, f"Prepared with FairGUI {__version__}", 8.5, "muted")
    else:
        draw_line(canvas, MARGIN, 32, shortened(document.title[:200], width - 90, 8), 8, "muted")
        draw_line(
            canvas, right - 12, 32, f"Page {canvas.getPageNumber()} of ", 8, "muted", anchor=1
        )
        if canvas.continued:
            trail = shortened("  ›  ".join(canvas.continued), width - 100, 8)
            draw_line(canvas, MARGIN, page_height - 38, f"{trail}, continued", 8, "muted")
        if document.draft:
            draw_line(canvas, right, page_height - 38, "DRAFT", 10, "disparity", "bold", anchor=1)
        canvas.translate(right - 12, 22)
        canvas.doForm("page_count")
    canvas.restoreState()
