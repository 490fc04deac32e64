"""Starting the window."""

import logging
import sys
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtGui import QFileOpenEvent, QIcon
from PySide6.QtWidgets import QApplication

from fairgui.core.resources import resource
from fairgui.gui import theme
from fairgui.gui.dialogs import show_error
from fairgui.gui.garbage import Collector
from fairgui.gui.places import log_file
from fairgui.gui.window import MainWindow


def run(path: Path | None) -> int:
    application = QApplication(sys.argv[:1])
    configure(application)
    _log_to_file()
    window = MainWindow()
    sys.excepthook = lambda _, error, __: show_error(window, error)
    window.show()
    if sys.platform == "darwin":
        application.installEventFilter(_FileOpener(window))
    QTimer.singleShot(0, lambda: window.open_data(path) if path else window.prepare())
    return application.exec()


class _FileOpener(QObject):
    """macOS hands over a double-clicked file as an event, and not as an argument."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window = window

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QFileOpenEvent):
            self._window.open_data(Path(event.file()))
        return False


def configure(application: QApplication) -> None:
    application.setApplicationName("FairGUI")
    application.setDesktopFileName("fairgui")
    application.setWindowIcon(QIcon(str(resource("icon.png"))))
    theme.install(application)
    # The UI thread waits this long for the GIL each time that it needs it while a job runs Python.
    sys.setswitchinterval(0.0005)
    Collector(application)


def _log_to_file() -> None:
    try:
        log_file().parent.mkdir(parents=True, exist_ok=True)
    except OSError:
        return
    handler = RotatingFileHandler(log_file(), "a", 1 << 20, 1, "utf-8", delay=True)
    handler.setFormatter(logging.Formatter("%(asctime)s %(message)s"))
    logging.getLogger("fairgui").addHandler(handler)
