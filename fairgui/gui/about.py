"""What the Help menu says of this copy of FairGUI: its versions, its licences and its log."""

import platform
from importlib import metadata
from pathlib import Path

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from fairgui import __version__
from fairgui.core.resources import resource
from fairgui.gui import dialogs
from fairgui.gui.places import log_file
from fairgui.gui.widgets import STRETCH, Part, button, label, row

_LIBRARIES = ("numpy", "scipy", "pyarrow", "scikit-learn", "xgboost", "xgboost-cpu", "fairlearn")


def show_about(parent: QWidget) -> None:
    found = [
        f"{name} {each.version}"
        for name in _LIBRARIES
        for each in metadata.distributions(name=name)
    ]
    system = f"{platform.system()} {platform.machine()}"
    text = ", ".join([f"Python {platform.python_version()}", f"Qt {qVersion()}", *found, system])
    versions = label(text, "muted")
    versions.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    about = label(
        "Find out whether decisions about people treat groups differently. FairGUI is free, under "
        "the MIT licence. It uses Qt under the GNU Lesser General Public License, version 3."
    )
    copied = f"FairGUI {__version__}, {text}"
    buttons = [button("Copy versions", lambda: QGuiApplication.clipboard().setText(copied))]
    # Only an installer carries other people's code, and so their notices.
    if (notices := resource("notices.txt")).exists():
        buttons.append(button("Licences…", lambda: _show_file(versions, "Licences", notices)))
    parts: list[Part] = [label(f"FairGUI {__version__}", "title"), about, versions]
    dialogs.shown(parent, "About FairGUI", [*parts, row(*buttons, STRETCH)])


def show_log(parent: QWidget) -> None:
    if log_file().exists():
        _show_file(parent, "Log", log_file())
    else:
        dialogs.tell(parent, "The log is empty: no fault has been recorded.", is_good=True)


def _show_file(parent: QWidget, title: str, path: Path) -> None:
    text = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
    text.setPlainText(path.read_text("utf-8", "replace"))
    text.setAccessibleName(title)
    text.setMinimumSize(720, 420)
    folder = QUrl.fromLocalFile(str(path.parent))
    reveal = button("Show its folder", lambda: QDesktopServices.openUrl(folder))
    dialogs.shown(parent, title, [text, row(reveal, STRETCH)])
