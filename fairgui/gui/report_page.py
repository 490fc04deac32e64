"""The Report step: the forms, a live preview of the PDF, and Export."""

import datetime
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QTabWidget, QWidget

from fairgui.audit.results import Results
from fairgui.core.errors import UserError
from fairgui.core.files import is_among
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Document
from fairgui.export.formats import FORMATS, PDF
from fairgui.export.pictures import page_sizes
from fairgui.gui import dialogs
from fairgui.gui.background import Task, TaskStatus
from fairgui.gui.export_bar import ExportBar
from fairgui.gui.keeper import Keeper
from fairgui.gui.preview import Preview
from fairgui.gui.report_forms import CoverForm, FindingsForm, SectionsForm
from fairgui.gui.session import Session
from fairgui.gui.widgets import button, column, holder, label, row, say
from fairgui.project.folder import PROJECT, file_names, save_everything
from fairgui.views.assembly import report
from fairgui.views.figures import counted

_PAUSE_MS = 500


class ReportPage(QWidget):
    def __init__(self, session: Session, keeper: Keeper, verify: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._keeper = session, keeper
        self._building = Task(session.background)
        self._previewed: Results | None = None
        self._findings = FindingsForm(session)
        self._forms = CoverForm(session), SectionsForm(session), self._findings
        self._tabs = QTabWidget()
        self._tabs.setAccessibleName("Parts of the report")
        self._tabs.setFixedWidth(430)
        for form, name in zip(self._forms, ("Cover", "Sections", "Findings"), strict=True):
            layout = column(form)
            layout.setContentsMargins(24, 12, 0, 0)
            self._tabs.addTab(holder(layout), name)
        self._tabs.currentChanged.connect(lambda _: self._show_plan())
        self._warning = label(look="notice")
        self.preview = Preview(session.background)
        self._status = TaskStatus("the preview", self._building, self._cancel_preview)
        others = button("Export everything…", self._export_everything), button("Verify…", verify)
        self._export = ExportBar(session.background, self._source, session.table.name, *others)
        beside = column(self._warning, self._status, self.preview, spacing=2)
        beside.setStretch(2, 1)
        body = row(self._tabs, beside, spacing=20)
        body.setContentsMargins(0, 4, 24, 0)
        self.setLayout(column(body, self._export, spacing=0))
        # The preview waits for a pause in typing.
        self._pause = QTimer(self, interval=_PAUSE_MS, singleShot=True)
        self._pause.timeout.connect(self._build_preview)
        session.changed.connect(self._show_plan)
        session.report_changed.connect(self._show_plan)
        session.edited.connect(self._export.exporting.outdate)

    @property
    def is_previewed(self) -> bool:
        return self._previewed is self._session.results and not self._building.progress

    def showEvent(self, event: QShowEvent) -> None:
        self._show_plan()
        self._build_preview()

    def hideEvent(self, event: QHideEvent) -> None:
        self.close_jobs()

    def export_pdf(self) -> None:
        if self._export.buttons.isEnabled():
            self._export.export(PDF)

    def close_jobs(self) -> None:
        self._findings.assessing.cancel()
        self._stop_previewing()

    def _stop_previewing(self) -> None:
        if self._building.progress:
            self._previewed = None
        self._pause.stop()
        self._building.cancel()
        self.preview.drawing.cancel()

    def _show_plan(self) -> None:
        if not self.isVisible():
            return
        session, results = self._session, self._session.results
        for form in self._forms:
            form.show_plan(results)
        say(self._warning, _warning(session))
        self._export.buttons.setEnabled(bool(results and results.systems))
        if results is not self._previewed:
            self._building.cancel()
            self._status.update_to("This preview is out of date…")
            self._pause.start()

    def _build_preview(self) -> None:
        results = self._session.results
        if results is self._previewed or results is None:
            return
        self._previewed = results
        if not results.systems:
            self.preview.show_pdf(b"", [])
            self._status.update_to()
            return
        make, _ = self._source()

        def build(progress: Progress) -> tuple[bytes, list[tuple[float, float]]]:
            pdf = PDF.write(make(progress), progress)
            return pdf, page_sizes(pdf)

        def built(made: tuple[bytes, list[tuple[float, float]]]) -> None:
            self.preview.show_pdf(*made)
            self._status.update_to(
                f"The PDF as it will be exported: {counted(len(made[1]), 'page')}"
            )

        def failed(error: BaseException) -> None:
            self.preview.show_pdf(b"", [])
            self._status.update_to(str(error) if isinstance(error, UserError) else "No preview")
            if not isinstance(error, UserError):
                dialogs.show_error(self, error)

        self._building.start(build, built, failed)
        self._status.update_to()

    def _cancel_preview(self) -> None:
        self._stop_previewing()
        self._status.update_to("This preview is out of date.")

    def _source(self) -> tuple[Callable[[Progress], Document], list[Path]]:
        snapshot = self._session.snapshot()
        files = self._session.protected
        return lambda progress: report(snapshot(progress), progress, datetime.date.today()), files

    def _export_everything(self) -> None:
        session = self._session
        folder = dialogs.folder_to_save_in(
            self, "Choose a folder for the reports, tables and project"
        )
        if folder is None:
            return
        # The open project is for Save to write.
        is_home = is_among(folder / PROJECT, session.kept_in)
        names = [name for name in file_names(session.latest) if name != PROJECT or not is_home]
        keeping = None if is_home else replace(self._keeper.keeping, embeds_data=False)
        if dialogs.may_replace(self, folder, names):
            audit, snapshot, protect = session.audit, session.snapshot(), session.protected
            self._export.exporting.start(
                lambda p: save_everything(audit, snapshot(p), folder, FORMATS, keeping, p, protect),
                folder,
            )


def _warning(session: Session) -> str:
    results, plan = session.results, session.plan
    if results and not results.systems:
        return "There is nothing to report until a model has been trained."
    if plan.report.is_about_other_data(session.table.sha256):
        return "Your text is about another file. Check it all, and edit it to put it in the report."
    if (plan.training.models or plan.mitigation.methods) and (session.is_busy or session.untrained):
        return "Some work has not finished. A report made now holds only what has."
    if plan.report.smallest_cell:
        return "Your own text is printed as it is. The project and the CSV tables withhold nothing."
    if plan.framing.tables == "local_law_144":
        return "This is not Local Law 144's public summary. Export that from Impact ratios."
    return ""
