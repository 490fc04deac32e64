"""Local Law 144's public summary: its details, and saving it."""

import datetime
from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from fairgui.audit.probes_plan import Disclosure
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Document
from fairgui.export.formats import PDF
from fairgui.gui.dialogs import opened
from fairgui.gui.export_bar import Exporting
from fairgui.gui.session import Session
from fairgui.gui.widgets import button, label, row
from fairgui.views.figures import written_date
from fairgui.views.impact import DISCLOSED, public_summary

_PARTIES = {"client": "Employer", "auditor": "Auditor"}
_OPTIONAL = _PARTIES | {"reason_to_exclude": "Reason to exclude small categories"}
_EXAMPLES = {
    "tool": "Its name, and what it is used for",
    "distribution_date": "When this employer began to use it",
    "data_source": "Such as: our own applicants, January to December",
    "reason_to_exclude": "Such as: too few for a reliable rate",
}
_SMALL = "Without a reason, a category under 2% stays in, and can set the highest rate."


class DisclosureControls(QWidget):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        self._session, self._exporting = session, Exporting(session.background)
        export = button("Export public summary…", self._export, "primary")
        self.setLayout(row(export, button("Details…", self._edit), self._exporting))
        session.changed.connect(self._offer)
        session.edited.connect(self._exporting.outdate)
        self._offer()

    def _offer(self) -> None:
        self.setHidden(self._session.plan.framing.tables != "local_law_144")

    def _edit(self, *, then_export: bool = False) -> None:
        plan, form, fields = self._session.plan, QFormLayout(), {}
        for heading, names in (("Required", DISCLOSED), ("Optional", _OPTIONAL)):
            form.addRow(label(heading, "heading"))
            for key, name in names.items():
                text = getattr(plan.report if key in _PARTIES else plan.disclosure, key)
                fields[key] = QLineEdit(text, placeholderText=_EXAMPLES.get(key, ""))
                fields[key].setMinimumWidth(480)
                fields[key].setAccessibleName(name)
                form.addRow(name, fields[key])
        form.addRow("", label(_SMALL, "note"))
        if not plan.disclosure.audit_date:
            fields["audit_date"].setText(written_date(datetime.date.today()))

        def accept() -> None:
            typed = {key: field.text().strip() for key, field in fields.items()}
            report = replace(plan.report, **{key: typed.pop(key) for key in _PARTIES})
            self._session.set_plan(replace(plan, disclosure=Disclosure(**typed), report=report))
            if then_export:
                self._save()

        opened(self, "Details for the public summary", [form], accept)

    def _export(self) -> None:
        if all(getattr(self._session.plan.disclosure, key) for key in DISCLOSED):
            self._save()
        else:
            self._edit(then_export=True)

    def _save(self) -> None:
        name = f"{self._session.table.name.partition('.')[0]} summary"
        self._exporting.save(PDF, "Export the public summary", name, self._source)

    def _source(self) -> tuple[Callable[[Progress], Document], list[Path]]:
        snapshot, today = self._session.snapshot(), datetime.date.today()
        return lambda p: public_summary(snapshot(p), p, today), self._session.protected
