"""Local Law 144's public summary: its details, and saving it."""

import datetime
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget
from shiboken6 import isValid

from fairgui.audit.probes_plan import Disclosure
from fairgui.core.jobs import Progress
from fairgui.export.formats import PDF
from fairgui.gui import dialogs
from fairgui.gui.background import Task, TaskStatus
from fairgui.gui.dialogs import opened
from fairgui.gui.session import Session
from fairgui.gui.widgets import button, label, row
from fairgui.views.impact import DISCLOSED, public_summary

_FIELDS = DISCLOSED | {"reason_to_exclude": "Reason to exclude small categories"}
_PARTIES = {"client": "Employer", "auditor": "Auditor"}
_EXAMPLES = {
    "tool": "Its name, and what it is used for",
    "distribution_date": "The date on which this employer began to use it",
    "data_source": "Such as: our own applicants, January to December",
    "reason_to_exclude": "Leave empty to keep categories under 2% in the ratios",
}


class DisclosureControls(QWidget):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._saving = session, Task(session.background)
        self._status = TaskStatus("the summary", self._saving, self._saving.cancel)
        self._status.setMinimumWidth(150)
        export = button("Export public summary…", self._export, "primary")
        self.setLayout(row(button("Details…", self._edit), export, self._status))

    def _edit(self, *, then_export: bool = False) -> None:
        plan, form, fields = self._session.plan, QFormLayout(), {}
        for key, name in (_PARTIES | _FIELDS).items():
            text = getattr(plan.report if key in _PARTIES else plan.disclosure, key)
            fields[key] = QLineEdit(text, placeholderText=_EXAMPLES.get(key, ""))
            fields[key].setMinimumWidth(380)
            fields[key].setAccessibleName(name)
            form.addRow(name, fields[key])

        def accept() -> None:
            typed = {key: field.text().strip() for key, field in fields.items()}
            report = replace(plan.report, **{key: typed.pop(key) for key in _PARTIES})
            self._session.set_plan(replace(plan, disclosure=Disclosure(**typed), report=report))
            if then_export:
                self._save()

        about = label("The public summary must give these beside its tables.", "muted")
        opened(self, "Details for the public summary", [about, form], accept)

    def _export(self) -> None:
        if all(getattr(self._session.plan.disclosure, key) for key in DISCLOSED):
            self._save()
        else:
            self._edit(then_export=True)

    def _save(self) -> None:
        snapshot, data = self._session.snapshot(), self._session.protected
        path = dialogs.file_to_save(
            self, "Export the public summary", "summary.pdf", dialogs.PDF_FILES
        )
        if path is None:
            return

        def save(progress: Progress) -> None:
            summary = public_summary(snapshot(progress), progress, datetime.date.today())
            PDF.save(summary, path, data, progress)

        done = partial(self._status.update_to, f"Saved to “{path.name}”.")
        self._saving.start(save, lambda _: isValid(self) and done())
        self._status.update_to()
