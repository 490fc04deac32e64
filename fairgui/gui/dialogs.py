"""Messages and file dialogs."""

import logging
import os
import traceback
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Literal

from PySide6.QtCore import QEvent, QStandardPaths, Qt, QTimer
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QMessageBox, QWidget
from shiboken6 import isValid

from fairgui.core.errors import UserError, quoted
from fairgui.gui.guide import TermLinks, words_on
from fairgui.gui.places import settings
from fairgui.gui.widgets import Part, column

DATA_FILES = (
    "Data files (*.csv *.tsv *.txt *.gz *.zip *.xlsx *.xlsm *.xlsb *.xls *.ods *.parquet *.sav "
    "*.zsav *.por *.dta *.sas7bdat *.xpt);;All files (*)"
)
PLAN_FILES = "FairGUI plans (*.json)"
TEMPLATE_FILES = "FairGUI templates (*.json)"
PROJECTS = "FairGUI projects (*.fairgui)"
PLANS_AND_PROJECTS = "FairGUI plans and projects (*.json *.fairgui)"
ANYTHING = DATA_FILES.replace("Data files (", "Data files and projects (*.fairgui ")
PDF_FILES = "PDF files (*.pdf)"


_log = logging.getLogger("fairgui")


def show_error(parent: QWidget | None, error: BaseException) -> None:
    """A user's error says what to do. Anything else is a bug, and is logged."""
    if isinstance(error, UserError):
        _message(parent, QMessageBox.Icon.Warning, f"{error.problem}\n\n{error.remedy}").open()
        return
    details = bug_details(error)
    _log.error(details)
    box = _message(
        parent,
        QMessageBox.Icon.Critical,
        "Something went wrong inside FairGUI. Your audit is still open, and your data file is "
        "untouched.\n\nThe details say where it happened, and hold none of your data.",
    )
    copy = box.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
    copy.clicked.connect(lambda: QGuiApplication.clipboard().setText(details))
    box.open()


def bug_details(error: BaseException) -> str:
    """The kind of error and where it arose. Its message is left out, as it may quote a row."""
    return "".join([*traceback.format_tb(error.__traceback__), type(error).__name__])


def save_or_discard(parent: QWidget, text: str) -> Literal["save", "discard", "cancel"]:
    box, kinds = _message(parent, QMessageBox.Icon.Question, text), QMessageBox.StandardButton
    box.setStandardButtons(kinds.Save | kinds.Discard | kinds.Cancel)
    box.button(kinds.Discard).setText("Discard")
    box.setDefaultButton(kinds.Save)
    answer = box.exec()
    return "save" if answer == kinds.Save else "discard" if answer == kinds.Discard else "cancel"


def choose[Chosen](parent: QWidget, text: str, options: Mapping[str, Chosen]) -> Chosen | None:
    box, chosen = _message(parent, QMessageBox.Icon.Question, text), list[Chosen]()
    box.setStandardButtons(QMessageBox.StandardButton.Cancel)
    for name, value in options.items():
        added = box.addButton(name, QMessageBox.ButtonRole.AcceptRole)
        added.clicked.connect(lambda _=False, value=value: chosen.append(value))
    box.exec()
    return next(iter(chosen), None)


def tell(
    parent: QWidget,
    text: str,
    *,
    is_good: bool,
    offer: tuple[str, Callable[[], None]] | None = None,
) -> None:
    icon = QMessageBox.Icon.Information if is_good else QMessageBox.Icon.Warning
    box = _message(parent, icon, text)
    if offer:
        name, action = offer
        # It waits for the box to close, since the action may open a dialog of its own.
        added = box.addButton(name, QMessageBox.ButtonRole.ActionRole)
        added.clicked.connect(lambda: QTimer.singleShot(0, parent, action))
    box.open()


def may_replace(parent: QWidget, folder: Path, names: Iterable[str]) -> bool:
    if not (taken := [name for name in names if (folder / name).exists()]):
        return True
    box = _message(parent, QMessageBox.Icon.Question, f"That folder has {quoted(taken)}. Replace?")
    box.setStandardButtons(QMessageBox.StandardButton.Yes | QMessageBox.StandardButton.Cancel)
    return box.exec() == QMessageBox.StandardButton.Yes


def opened(
    parent: QWidget, title: str, parts: list[Part], on_accept: Callable[[], None]
) -> QDialogButtonBox:
    kinds = QDialogButtonBox.StandardButton
    terms, buttons = TermLinks(), QDialogButtonBox(kinds.Ok | kinds.Cancel)
    dialog = _dialog(parent, title, [*parts, terms], buttons)
    dialog.accepted.connect(on_accept)
    terms.explain(words_on(dialog))
    dialog.open()
    return buttons


def shown(parent: QWidget, title: str, parts: list[Part]) -> None:
    _dialog(parent, title, parts, QDialogButtonBox(QDialogButtonBox.StandardButton.Close)).open()


class _Growing(QDialog):
    """Qt does not make a window taller when a wrapped label needs more lines."""

    def event(self, event: QEvent) -> bool:
        if event.type() in (QEvent.Type.LayoutRequest, QEvent.Type.Show) and (
            layout := self.layout()
        ):
            self.resize(self.width(), max(self.height(), layout.totalHeightForWidth(self.width())))
        return super().event(event)


def _dialog(parent: QWidget, title: str, parts: list[Part], buttons: QDialogButtonBox) -> QDialog:
    dialog = _Growing(parent)
    dialog.setWindowTitle(title)
    dialog.setMinimumWidth(460)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    buttons.accepted.connect(dialog.accept)
    buttons.rejected.connect(dialog.reject)
    dialog.setLayout(column(*parts, buttons, margin=18, spacing=12))
    return dialog


def _message(parent: QWidget | None, icon: QMessageBox.Icon, text: str) -> QMessageBox:
    box = QMessageBox(icon, "FairGUI", text, QMessageBox.StandardButton.Ok, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    return box


def _last_folder(purpose: str) -> Path:
    """Data and reports often live apart, so opening and saving each remember their own."""
    documents = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation)
    known = (str(settings().value(f"folder/{key}", "")) for key in (purpose, "open"))
    access = os.W_OK if purpose == "save" else os.R_OK
    return Path(next((f for f in (*known, documents) if os.access(f, access)), Path.home()))


def _file_dialog(parent: QWidget, title: str, start: Path, kinds: str = "") -> QFileDialog:
    dialog = QFileDialog(parent, title, str(start), kinds)
    # Where the system has no dialog of its own, Qt's would clip its columns of details.
    dialog.setViewMode(QFileDialog.ViewMode.List)
    return dialog


def _chosen(dialog: QFileDialog, purpose: str) -> Path | None:
    chosen = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    # It has gone already if another audit has meanwhile replaced the page that opened it.
    if isValid(dialog):
        dialog.deleteLater()
    if chosen:
        settings().setValue(f"folder/{purpose}", str(chosen.parent))
    return chosen


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    dialog = _file_dialog(parent, title, _last_folder("open"), kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    return _chosen(dialog, "open")


def file_to_save(parent: QWidget, title: str, name: str, kinds: str) -> Path | None:
    dialog = _file_dialog(parent, title, _last_folder("save") / name, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    # The dialog adds the suffix itself, so that it also asks before replacing that file.
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.filterSelected.connect(
        lambda kind: dialog.setDefaultSuffix(kind.rpartition(".")[2][:-1])
    )
    return _chosen(dialog, "save")


def folder_to_save_in(parent: QWidget, title: str) -> Path | None:
    dialog = _file_dialog(parent, title, _last_folder("save"))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    return _chosen(dialog, "save")
