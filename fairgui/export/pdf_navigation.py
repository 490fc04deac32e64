"""Finding one's way in the PDF: the contents page, bookmarks, running heads and the page count.

Page numbers are drawn as forms that are defined later, when they are known, so one pass is enough.
"""

from typing import Any

from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Flowable

from fairgui.export.pdf_text import draw_line, ink, shortened


class NavigableCanvas(Canvas):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        # The section and heading that are open now, and those that the page began under.
        self.trail: list[str] = []
        self.continued: list[str] = []

    def showPage(self) -> None:
        super().showPage()
        self.continued = list(self.trail)

    def save(self) -> None:
        self.beginForm("page_count")
        draw_line(self, 0, 10, str(self.getPageNumber() - 1), 8, "muted")
        self.endForm()
        super().save()


class Landmark(Flowable):
    """Marks where a section (level 0) or a heading in it (level 1) starts. It takes no room."""

    def __init__(self, title: str, level: int, number: str, width: float) -> None:
        super().__init__()
        self.title, self.level, self.number, self._right = title, level, number, width

    def draw(self) -> None:
        canvas = self.canv
        canvas.bookmarkHorizontal(f"at_{self.number}", 0, 0)
        canvas.addOutlineEntry(self.title, f"at_{self.number}", self.level, closed=True)
        canvas.trail[self.level :] = [self.title]
        if self._frame._atTop:
            del canvas.continued[self.level :]
        page = str(canvas.getPageNumber())
        canvas.beginForm(f"page_of_{self.number}")
        draw_line(canvas, self._right, 4.5, page, 9.6, anchor=1)
        canvas.endForm()


class ContentsEntry(Flowable):
    def __init__(self, landmark: Landmark, width: float) -> None:
        super().__init__()
        self._landmark = landmark
        self.width, self.height = width, 14 if landmark.level else 19

    def draw(self) -> None:
        canvas, landmark = self.canv, self._landmark
        if landmark.level:
            draw_line(canvas, 34, 4.5, shortened(landmark.title, self.width - 70, 9), 9, "muted")
        else:
            draw_line(canvas, 0, 4.5, landmark.number, 10, "muted")
            draw_line(canvas, 22, 4.5, landmark.title, 10)
            canvas.setStrokeColor(ink("rule"))
            canvas.setLineWidth(0.4)
            canvas.line(0, self.height - 1, self.width, self.height - 1)
        canvas.doForm(f"page_of_{landmark.number}")
        area = (0, 0, self.width, self.height)
        canvas.linkRect("", f"at_{landmark.number}", area, relative=1, thickness=0)
