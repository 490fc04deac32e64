"""The main window, which shows the start page, the wizard or the open audit.

The wizard and the workspace bring in the engine, which takes a second to import. So a job imports
them, and this module refers to them only afterwards.
"""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from PySide6.QtCore import QByteArray, QTimer
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from fairgui.core.cluster import Cluster
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task, TaskStatus
from fairgui.gui.garbage import spare_the_engine
from fairgui.gui.guide import Guide
from fairgui.gui.menus import Menus
from fairgui.gui.places import settings
from fairgui.gui.preferences import cluster_address
from fairgui.gui.start_page import StartPage
from fairgui.gui.widgets import label
lazy from fairgui.gui.desk import Desk

# pyarrow would otherwise import pandas when the first file is opened.
_ENGINE = ("fairgui.gui.desk", "pandas")


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle("FairGUI")
        self.resize(1240, 680)
        if isinstance(geometry := settings().value("window"), QByteArray):
            self.restoreGeometry(geometry)
        self.setAcceptDrops(True)
        self.background = Background(self)
        self.desk: Desk | None = None
        self._opening = Task(self.background, "opening")
        self._importing = Task(self.background)
        self._statuses: dict[Task, TaskStatus] = {}
        self.background.watched.connect(self._watch)
        self._start = StartPage()
        self._start.job_chosen.connect(self.start_job)
        self._start.example_chosen.connect(lambda e: self.with_desk(lambda d: d.open_example(e)))
        self._start.project_chosen.connect(self.open_data)
        self._start.recovery_chosen.connect(lambda c: self.with_desk(lambda d: d.recover(c)))
        self._pages = QStackedWidget()
        self._pages.addWidget(self._start)
        self.setCentralWidget(self._pages)
        self.statusBar().setSizeGripEnabled(False)
        self._cluster_warning = label(look="problem", wrap=False)
        self.statusBar().addPermanentWidget(self._cluster_warning)
        self.follow_preferences()
        self._menus = Menus(self)
        self._show(None)

    def follow_preferences(self) -> None:
        """Jobs that have already started go on where they are."""
        address, runner = cluster_address(), self.background.runner
        if address != (runner.elsewhere.address if isinstance(runner.elsewhere, Cluster) else None):
            runner.elsewhere = Cluster(address) if address else None
        self._cluster_warning.setText(address.warning if address else "")
        self._start.promise.setVisible(address is None)
        self._show_status_bar()

    def _show_status_bar(self) -> None:
        self.statusBar().setVisible(bool(self._statuses or self._cluster_warning.text()))

    def prepare(self) -> None:
        """Import the engine while the user reads the start page."""
        if not self._importing.progress:
            self.with_desk(lambda _: None)

    def open_data(self, path: Path, job: str = "") -> None:
        self.with_desk(lambda desk: desk.open_data(path, job))

    def start_job(self, job: str) -> None:
        if job == "counts":
            self.with_desk(lambda desk: desk.enter_counts())
        elif job == "paste":
            self.with_desk(lambda desk: desk.paste_cells())
        elif path := dialogs.file_to_open(self, "Choose a file", dialogs.ANYTHING):
            self.open_data(path, job)

    def with_desk(self, action: Callable[[Desk], object]) -> None:
        def imported(_: object) -> None:
            spare_the_engine()
            self.desk = Desk(self.background, self._opening, self._show)
            action(self.desk)

        if self.desk:
            action(self.desk)
        else:
            self._importing.start(lambda _: list(map(import_module, _ENGINE)), imported)

    def _show(self, page: QWidget | None) -> None:
        """None is the start page."""
        workspace = self.desk and self.desk.workspace
        if page and self._pages.indexOf(page) < 0:
            self._pages.addWidget(page)
            if workspace and page is workspace:
                workspace.keeper.changed.connect(self._show_state)
        if page is None:
            self._start.list_earlier_work()
        self._pages.setCurrentIndex(self._pages.indexOf(page) if page else 0)
        self._show_state()

    def _show_state(self) -> None:
        desk, name = self.desk, ""
        if desk and desk.workspace:
            keeper = desk.workspace.keeper
            name = keeper.path.name if keeper.path else desk.workspace.session.table.title
            name += " •" * keeper.is_modified
        elif desk and desk.record:
            name = desk.record.project.path.name
        self.setWindowTitle(f"{name} – FairGUI" if name else "FairGUI")
        self._menus.update(desk)

    def _watch(self, name: str, task: Task) -> None:
        def appear() -> None:
            if task.progress and task not in self._statuses:
                status = self._statuses[task] = TaskStatus(
                    name, task, task.cancel, f"{name.capitalize()}: "
                )
                status.setContentsMargins(12, 0, 12, 0)
                status.stopped.connect(vanish)
                self.statusBar().addWidget(status, 1)
                self.statusBar().show()
                status.update_to()

        def vanish() -> None:
            self._statuses.pop(task).deleteLater()
            self._show_status_bar()

        # Quick work is over before a status bar could be read.
        QTimer.singleShot(250, self, appear)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        event.setAccepted(len(urls) == 1 and urls[0].isLocalFile())

    def dropEvent(self, event: QDropEvent) -> None:
        self.open_data(Path(event.mimeData().urls()[0].toLocalFile()))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.desk and not self.desk.close_audit(self.close):
            event.ignore()
            return
        settings().setValue("window", self.saveGeometry())
        self._importing.cancel()
        self.hide()
        for guide in self.findChildren(Guide):
            guide.close()
        self.background.runner.close()
