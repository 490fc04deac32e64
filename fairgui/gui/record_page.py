"""A project whose data is not at hand: its saved results, to read and to export."""

from collections.abc import Callable, Mapping

from PySide6.QtWidgets import QWidget

from fairgui.document.blocks import Document, Figure, Heading, View
from fairgui.gui.background import Background
from fairgui.gui.export_bar import ExportBar, save_chart
from fairgui.gui.view_content import ViewContent
from fairgui.gui.widgets import STRETCH, StepList, button, column, label, row, scrolling
from fairgui.project.opening import Project


class RecordPage(QWidget):
    def __init__(
        self,
        background: Background,
        project: Project,
        documents: tuple[Document, Document],
        why: str,
        actions: Mapping[str, Callable[[], object]],
    ) -> None:
        super().__init__()
        self.project, self._background = project, background
        report, self._results = documents
        self._content = ViewContent(self._save_chart)
        self._scroll = scrolling(column(self._content, STRETCH, margin=24))
        self._scroll.setAccessibleName("Saved results")
        sections = StepList(section.title for section in self._results.sections)
        sections.setFixedWidth(230)
        sections.currentRowChanged.connect(self._show_section)
        notice = label(
            f"{why} These are the results as saved on {project.manifest.saved[:10]}.", "notice"
        )
        top = row(notice, *(button(text, action) for text, action in actions.items()))
        top.setStretch(0, 1)
        top.setContentsMargins(24, 12, 24, 0)
        export = ExportBar(
            background, lambda: (lambda _: report, [project.path]), project.path.name
        )
        self.setLayout(row(sections, column(top, self._scroll, export, spacing=0), spacing=0))
        sections.setCurrentRow(0)

    def _show_section(self, position: int) -> None:
        section = self._results.sections[position]
        self._content.draw(View(section.title, [Heading(section.title), *section.blocks]))

    def _save_chart(self, figure: object) -> None:
        assert isinstance(figure, Figure)
        save_chart(self._background, figure, [self.project.path])
