"""The templates on offer: the built-in ones, and those that the user has saved."""

import datetime
import re
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QLineEdit, QWidget

from fairgui.audit.stored import json_of
from fairgui.audit.templates import BUILT_IN, Template, load_template, template_of
from fairgui.core.errors import UserError
from fairgui.core.files import write_files
from fairgui.gui import dialogs
from fairgui.gui.dialogs import opened
from fairgui.gui.places import own_folder
from fairgui.gui.session import Session
from fairgui.gui.widgets import label


def _folder() -> Path:
    return own_folder() / "templates"


def offered_templates() -> list[Template]:
    found = [load_template(key) for key in BUILT_IN]
    for path in sorted(_folder().glob("*.json")):
        # Choosing it with “From a file” says what is wrong with it.
        with suppress(UserError):
            found.append(load_template(path))
    return found


def save_as_template(parent: QWidget, session: Session) -> None:
    def accept() -> None:
        title = name.text().strip()
        template = template_of(session.plan, title, datetime.date.today().isoformat())
        file_name = re.sub(r"\W+", "_", title) + ".json"
        if dialogs.may_replace(parent, _folder(), [file_name]):
            try:
                write_files(_folder(), {file_name: json_of(template)}, protect=session.protected)
            except UserError as error:
                dialogs.show_error(parent, error)

    name = QLineEdit(maxLength=60, placeholderText="A name, such as Our quarterly review")
    name.setAccessibleName("Template name")
    about = label(
        "A template keeps the tolerance, the report's title and sections, and the names and values "
        "of the decision and the protected columns. The wizard will offer it. To share it, copy "
        f"its file from {_folder()}.",
        "muted",
    )
    buttons = opened(parent, "Save as a template", [about, name], accept)
    ok = buttons.button(QDialogButtonBox.StandardButton.Ok)
    ok.setEnabled(False)
    name.textChanged.connect(lambda text: ok.setEnabled(bool(text.strip())))
