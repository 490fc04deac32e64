"""Starting the window."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from fairgui.gui import theme
from fairgui.gui.dialogs import show_error
from fairgui.gui.garbage import Collector
from fairgui.gui.places import own_folder
from fairgui.gui.window import MainWindow


def run(path: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    configure(application)
    _log_to_file()
    window = MainWindow()
    sys.excepthook = lambda _, error, __: show_error(window, error)
    window.show()
    QTimer.singleShot(0, lambda: window.open_data(path) if path else window.prepare())
    return application.exec()


def configure(application: QApplication) -> None:
    application.setApplicationName("FairGUI")
    theme.install(application)
    # The UI thread waits this long for the GIL each time that it needs it while a job runs Python.
    sys.setswitchinterval(0.0005)
    Collector(application)


def _log_to_file() -> None:
    folder = own_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError:
        return
    handler = RotatingFileHandler(folder / "fairgui.log", "a", 1 << 20, 1, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.getLogger("fairgui").addHandler(handler)
