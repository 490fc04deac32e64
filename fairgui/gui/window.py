"""The main window, which shows the start page, the wizard or the open audit.

The wizard and the workspace bring in the engine, which takes a second to import. So a job imports
them, and this module refers to them only afterwards.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from fairgui.audit.examples import Example
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task, TaskStatus
from fairgui.gui.start_page import StartPage

if TYPE_CHECKING:
    from fairgui.gui.desk import Desk


# pyarrow would otherwise import pandas when the first file is opened.
_ENGINE = ("fairgui.gui.desk", "pandas")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("FairGUI")
        self.resize(1240, 680)
        self.setAcceptDrops(True)
        self.background = Background(self)
        self.desk: Desk | None = None
        self._opening = Task(self.background)
        self._status = TaskStatus("opening", self._opening, self._opening.cancel)
        start = StartPage(self._status)
        start.job_chosen.connect(self._start_job)
        start.example_chosen.connect(self._open_example)
        self._pages = QStackedWidget()
        self._pages.addWidget(start)
        self.setCentralWidget(self._pages)

        menu = self.menuBar().addMenu("&File")
        keys = QKeySequence.StandardKey
        menu.addAction("&Open data…", QKeySequence(keys.Open), partial(self._start_job, ""))
        menu.addAction("&Paste cells", partial(self._start_job, "paste"))
        menu.addAction("Check a table of co&unts…", partial(self._start_job, "counts"))
        menu.addSeparator()
        self._audit_actions = [
            menu.addAction(
                "&Apply a plan…", partial(self._with_desk, lambda desk: desk.apply_plan())
            ),
            menu.addAction(
                "&Save plan…",
                QKeySequence(keys.Save),
                partial(self._with_desk, lambda desk: desk.save_plan()),
            ),
            menu.addAction(
                "Save as a &template…", partial(self._with_desk, lambda desk: desk.save_template())
            ),
            menu.addAction(
                "&Close audit",
                QKeySequence(keys.Close),
                partial(self._with_desk, lambda desk: desk.close_audit()),
            ),
        ]
        menu.addSeparator()
        menu.addAction("&Quit", QKeySequence(keys.Quit), self.close)
        self._show(None)

    def prepare(self) -> None:
        """Import the engine while the user reads the start page."""
        self._with_desk(lambda _: None)

    def open_data(self, path: Path, job: str = "") -> None:
        self._with_desk(lambda desk: desk.open_data(path, job))

    def _start_job(self, job: str) -> None:
        if job == "counts":
            self._with_desk(lambda desk: desk.enter_counts())
        elif job == "paste":
            self._with_desk(lambda desk: desk.paste_cells())
        elif path := dialogs.file_to_open(self, "Choose the file to audit", dialogs.DATA_FILES):
            self.open_data(path, job)

    def _open_example(self, example: Example) -> None:
        self._with_desk(lambda desk: desk.open_example(example))
        self._status.update_to()

    def _with_desk(self, action: Callable[["Desk"], object]) -> None:
        def imported(_: object) -> None:
            from fairgui.gui.desk import Desk

            self.desk = self.desk or Desk(self.background, self._opening, self._show)
            action(self.desk)

        if self.desk:
            action(self.desk)
        else:
            self._opening.start(lambda _: list(map(import_module, _ENGINE)), imported)

    def _show(self, page: QWidget | None) -> None:
        """None is the start page."""
        if page and self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
        self._pages.setCurrentIndex(self._pages.indexOf(page) if page else 0)
        workspace = self.desk and self.desk.workspace
        self.setWindowTitle(f"{workspace.session.table.name} – FairGUI" if workspace else "FairGUI")
        for action in self._audit_actions:
            action.setEnabled(page is not None and page is workspace)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_data(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.desk and not self.desk.close_audit():
            event.ignore()
            return
        self.hide()
        self.background.runner.close()
