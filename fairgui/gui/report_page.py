"""The Report step: the auditor's own words, the sections, and Export."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices, QShowEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from fairgui.audit.results import Results
from fairgui.core.jobs import Progress
from fairgui.export.folder import file_names, save_everything, save_report
from fairgui.gui import dialogs
from fairgui.gui.background import Task, TaskStatus
from fairgui.gui.session import Session
from fairgui.gui.widgets import (
    STRETCH,
    button,
    column,
    holder,
    label,
    row,
    say,
    scrolling,
    tick_box,
)
from fairgui.views.catalogue import described
from fairgui.views.report import SECTIONS


class ReportPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._exporting = Task(session.background)
        self._saved_to: Path | None = None

        form = QFormLayout()
        self._fields = {name: QLineEdit(maxLength=300) for name in ("Title", "Client", "Auditor")}
        for name, field in self._fields.items():
            field.setAccessibleName(name)
            field.textEdited.connect(self._edited)
            form.addRow(name, field)
        self._conclusion = QPlainTextEdit(tabChangesFocus=True)
        self._conclusion.setAccessibleName("Conclusion")
        self._conclusion.setPlaceholderText(
            "FairGUI reports gaps and evidence. What they mean is for you to say here."
        )
        self._conclusion.textChanged.connect(self._conclusion_edited)
        self._draft = tick_box("Mark every page as a draft", self._edited)
        form.addRow("Conclusion", self._conclusion)
        form.addRow("", self._draft)

        self._sections = {kind.key: tick_box(kind.title, self._edited) for kind in SECTIONS}
        self._added = QListWidget()
        self._added.setAccessibleName("Views added to the report")
        self._added.setMaximumHeight(90)
        self._added_box = holder(
            column(self._added, row(button("Remove view", self._remove_view), STRETCH))
        )
        sections = holder(
            column(
                label("Sections", "heading"),
                *self._sections.values(),
                self._added_box,
                STRETCH,
                spacing=5,
            )
        )
        sections.setFixedWidth(290)

        self._warning = label(look="notice")
        self._export = button("Export PDF…", self._export_pdf, "primary")
        self._export_all = button("Export PDF, tables and plan…", self._export_everything)
        self._open = button("Open", self._open_saved)
        self._open.hide()
        self._status = TaskStatus("export", self._exporting, self._cancel)
        actions = row(self._export, self._export_all, self._open, self._status)
        actions.setContentsMargins(24, 8, 24, 14)
        body = row(column(label("Your report", "heading"), form), sections, spacing=32)
        self.setLayout(
            column(
                scrolling(column(self._warning, body, margin=24, spacing=14)), actions, spacing=0
            )
        )
        session.changed.connect(self._show_plan)

    def showEvent(self, event: QShowEvent) -> None:
        self._show_plan()

    def _show_plan(self) -> None:
        session, options = self._session, self._session.plan.report
        results = session.results
        for name, field in self._fields.items():
            if field.text() != getattr(options, name.lower()):
                field.setText(getattr(options, name.lower()))
        if self._conclusion.toPlainText() != options.conclusion:
            self._conclusion.setPlainText(options.conclusion)
        self._draft.setChecked(options.draft)
        for kind in SECTIONS:
            self._sections[kind.key].setChecked(kind.key not in options.left_out)
            self._sections[kind.key].setVisible(bool(results and kind.applies(results)))
        self._added.clear()
        self._added.addItems([described(choice) for choice in options.added_views])
        self._added.setCurrentRow(0)
        self._added_box.setVisible(bool(options.added_views))

        is_ready = bool(results and results.systems)
        models = session.plan.training.models
        if results and not results.systems:
            say(self._warning, "There is nothing to report until a model has been trained.")
        elif options.is_about_other_data(session.table.sha256):
            say(
                self._warning,
                "This conclusion is about another file. Edit it to put it in the report.",
            )
        elif (models or session.plan.mitigation.methods) and (session.is_busy or session.untrained):
            say(
                self._warning,
                "Some work has not finished. A report made now holds only what has.",
            )
        else:
            say(self._warning, "")
        self._export.setEnabled(is_ready)
        self._export_all.setEnabled(is_ready)

    def _conclusion_edited(self) -> None:
        options, text = self._session.plan.report, self._conclusion.toPlainText()
        if text != options.conclusion:
            data = self._session.table.sha256
            self._session.set_report(replace(options, conclusion=text, concluded_on=data))
            self._show_plan()

    def _edited(self) -> None:
        self._session.set_report(
            replace(
                self._session.plan.report,
                **{name.lower(): field.text() for name, field in self._fields.items()},
                draft=self._draft.isChecked(),
                left_out=tuple(key for key, tick in self._sections.items() if not tick.isChecked()),
            )
        )

    def _remove_view(self) -> None:
        options, at = self._session.plan.report, self._added.currentRow()
        kept = tuple(view for place, view in enumerate(options.added_views) if place != at)
        self._session.set_report(replace(options, added_views=kept))
        self._show_plan()

    def _export_pdf(self) -> None:
        if path := dialogs.file_to_save(self, "Export the report", "report.pdf", dialogs.PDF_FILES):
            self._start(save_report, path)

    def _export_everything(self) -> None:
        folder = dialogs.folder_to_save_in(self, "Choose a folder for the report, tables and plan")
        if folder and dialogs.may_replace(self, folder, file_names(self._session.latest)):
            self._start(save_everything, folder)

    def _start(self, save: Callable[[Results, Path, Progress], None], path: Path) -> None:
        results = self._session.results
        assert results is not None

        def saved(_: None) -> None:
            self._session.saved_plan, self._saved_to = results.plan, path
            self._status.update_to(f"Saved to “{path.name}”.")
            self._open.show()

        self._open.hide()
        self._exporting.start(partial(save, results, path), saved)
        self._status.update_to()

    def _cancel(self) -> None:
        self._exporting.cancel()
        self._status.update_to("Cancelled")

    def _open_saved(self) -> None:
        QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._saved_to)))
