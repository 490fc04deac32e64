"""The menu bar."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from fairgui.gui.about import show_about, show_log
from fairgui.gui.guide import show_guide
from fairgui.gui.preferences import edit_preferences
from fairgui.gui.recent import recent_projects
from fairgui.gui.widgets import caption

if TYPE_CHECKING:
    from fairgui.gui.desk import Desk
    from fairgui.gui.window import MainWindow

_GUIDES = {
    "Data": "checks.md",
    "Models": "models.md",
    "Fairness": "measures.md",
    "Explain": "models.md",
    "Mitigate": "mitigation.md",
    "Report": "report.md",
}
STEPS = tuple(_GUIDES)

_Keys = QKeySequence.StandardKey


class Menus:
    def __init__(self, window: MainWindow) -> None:
        self._window = window
        self._for_an_audit: list[QAction] = []
        file = window.menuBar().addMenu("&File")
        to_the_start = partial(window.with_desk, lambda desk: desk.close_audit())
        file.addAction("Ne&w audit", QKeySequence(_Keys.New), to_the_start)
        file.addAction("&Open…", QKeySequence(_Keys.Open), partial(window.start_job, ""))
        self._recent = file.addMenu("Open &recent")
        file.aboutToShow.connect(self._list_recent)
        file.addAction("&Paste cells", partial(window.start_job, "paste"))
        file.addAction("Check a table of co&unts…", partial(window.start_job, "counts"))
        file.addSeparator()
        self._add(file, "&Save project", lambda desk: desk.save(), _Keys.Save)
        self._add(file, "Save project &as…", lambda desk: desk.save_as(), "Ctrl+Shift+S")
        self._add(file, "&Verify project…", lambda desk: desk.verify())
        self._add(file, "R&epeat on a new file…", lambda desk: desk.repeat())
        self._add(file, "E&xport PDF…", lambda desk: desk.export_pdf(), "Ctrl+E")
        file.addSeparator()
        self._add(file, "App&ly a plan…", lambda desk: desk.apply_plan())
        self._add(file, "Save pla&n…", lambda desk: desk.save_plan())
        self._add(file, "Save as a &template…", lambda desk: desk.save_template())
        file.addSeparator()
        self._close = file.addAction("&Close audit", QKeySequence(_Keys.Close), to_the_start)
        file.addAction("&Quit", QKeySequence("Ctrl+Q"), window.close)
        edit = window.menuBar().addMenu("&Edit")
        self._undo = self._add(edit, "&Undo", lambda desk: desk.undo(), _Keys.Undo)
        self._redo = self._add(edit, "&Redo", lambda desk: desk.redo(), _Keys.Redo)
        edit.addSeparator()
        edit.addAction(
            "&Preferences…", partial(edit_preferences, window, window.follow_preferences)
        ).setShortcut("Ctrl+,")
        view = window.menuBar().addMenu("&View")
        for number, step in enumerate(STEPS, start=1):
            self._add(view, step, partial(_go_to, step), f"Ctrl+{number}")
        self._add_help(window.menuBar().addMenu("&Help"))

    def _add_help(self, menu: QMenu) -> None:
        window = self._window
        menu.addAction("&Guide", QKeySequence("F1"), self._show_guide)
        menu.addAction("Five-minute &tutorial", partial(show_guide, window, "tutorial.md"))
        menu.addAction("Which &measure fits my case?", partial(show_guide, window, "measures.md"))
        menu.addAction("G&lossary", partial(show_guide, window, "glossary.md"))
        menu.addSeparator()
        menu.addAction("&Open the log", partial(show_log, window))
        menu.addAction("&About FairGUI", partial(show_about, window))

    def _show_guide(self) -> None:
        desk = self._window.desk
        workspace = desk.workspace if desk and not desk.wizard else None
        show_guide(self._window, _GUIDES[workspace.step] if workspace else "window.md")

    def update(self, desk: Desk | None) -> None:
        workspace = desk.workspace if desk and not desk.wizard else None
        for action in self._for_an_audit:
            action.setEnabled(workspace is not None)
        self._close.setEnabled(bool(workspace or (desk and desk.record)))
        self._undo.setEnabled(bool(workspace and workspace.session.plans.can_undo))
        self._redo.setEnabled(bool(workspace and workspace.session.plans.can_redo))

    def _add(
        self, menu: QMenu, text: str, act: Callable[[Desk], object], keys: _Keys | str = ""
    ) -> QAction:
        action = menu.addAction(text, partial(self._window.with_desk, act))
        if isinstance(keys, str):
            action.setShortcut(keys)
        else:
            action.setShortcuts(keys)
        self._for_an_audit.append(action)
        return action

    def _list_recent(self) -> None:
        self._recent.clear()
        for path in recent_projects():
            self._recent.addAction(caption(str(path)), partial(self._window.open_data, path))
        self._recent.setEnabled(not self._recent.isEmpty())


def _go_to(step: str, desk: Desk) -> None:
    desk.go_to(step)
