"""Settings that belong to this computer, and never to a plan or a project."""

from collections.abc import Callable
from dataclasses import astuple, fields
from functools import partial

from PySide6.QtWidgets import QCheckBox, QDialogButtonBox, QFormLayout, QLineEdit, QWidget

from fairgui.core.cluster import Address
from fairgui.gui import dialogs, theme
from fairgui.gui.places import settings
from fairgui.gui.widgets import Part, Picker, button, holder, label, row, say

_FIELDS = ("Scheduler's address", "TLS authority file", "TLS certificate file", "TLS key file")


def _stored() -> Address:
    return Address(*(str(settings().value(f"cluster/{each.name}", "")) for each in fields(Address)))


def cluster_address() -> Address | None:
    return (
        _stored() if settings().value("cluster/on", False, bool) and _stored().scheduler else None
    )


def edit_preferences(parent: QWidget, on_change: Callable[[], object]) -> None:
    def typed() -> Address:
        return Address(*(box.text().strip() for box in boxes))

    def update() -> None:
        details.setEnabled(use.isChecked())
        say(warning, typed().warning if use.isChecked() and typed().scheduler else "")
        is_whole = bool(typed().scheduler) or not use.isChecked()
        buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(is_whole)

    def browse(box: QLineEdit) -> None:
        if path := dialogs.file_to_open(parent, box.accessibleName(), "All files (*)"):
            box.setText(str(path))

    def accept() -> None:
        stored = settings()
        stored.setValue("colours", colours.value)
        stored.setValue("cluster/on", use.isChecked())
        for each in fields(Address):
            stored.setValue(f"cluster/{each.name}", getattr(typed(), each.name))
        stored.sync()
        theme.follow_preference()
        on_change()

    colours = Picker(
        "Colours", lambda: None, {"": "As the system", "light": "Light", "dark": "Dark"}
    )
    colours.choose(settings().value("colours", ""))
    use, form, boxes = (
        QCheckBox("Run model and mitigation sweeps on a Dask cluster"),
        QFormLayout(),
        [],
    )
    use.setChecked(cluster_address() is not None)
    for name, text in zip(_FIELDS, astuple(_stored()), strict=True):
        boxes.append(box := QLineEdit(text))
        box.setAccessibleName(name)
        box.textChanged.connect(lambda _: update())
        choose = button("Choose…", partial(browse, box))
        choose.setAccessibleName(f"Choose the {name}")
        form.addRow(name, row(box, *[choose] * name.endswith("file")))
    details, warning = holder(form), label(look="notice")
    use.toggled.connect(lambda _: update())
    parts: list[Part] = [row(label("Colours", wrap=False), colours, None), use, details, warning]
    buttons = dialogs.opened(parent, "Preferences", parts, accept)
    update()
