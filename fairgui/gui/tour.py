"""The window's part of the self-test: an example, every view, the guide, and the report."""

import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import qInstallMessageHandler
from PySide6.QtWidgets import QApplication, QMessageBox

from fairgui.audit.examples import EXAMPLES
from fairgui.document.blocks import Figure
from fairgui.export.pictures import picture_bytes
from fairgui.gui.application import configure
from fairgui.gui.guide import show_guide
from fairgui.gui.window import MainWindow
from fairgui.views.catalogue import VIEWS

_PATIENCE_SECONDS = 300


def tour(folder: Path) -> None:
    """Raises the first error that the window meets."""
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    # The user's own settings and recovery files stay out of it.
    os.environ["FAIRGUI_HOME"] = str(folder / "home")
    # The offscreen platform warns of each thing that only a real screen can do.
    qInstallMessageHandler(lambda *_: None)
    application, errors = QApplication([]), list[BaseException]()
    configure(application)
    sys.excepthook = lambda _, error, __: errors.append(error)
    window = MainWindow()
    window.show()

    def wait(is_done: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not is_done():
            application.processEvents()
            time.sleep(0.005)
            errors.extend(RuntimeError(box.text()) for box in window.findChildren(QMessageBox))
            if errors or time.monotonic() > deadline:
                raise errors[0] if errors else TimeoutError

    try:
        _look_around(window, wait, folder)
    finally:
        sys.excepthook = sys.__excepthook__
        if window.desk and window.desk.workspace:
            window.desk.workspace.keeper.mark_saved()
        window.close()


def _look_around(
    window: MainWindow, wait: Callable[[Callable[[], object]], None], folder: Path
) -> None:
    if window.windowIcon().pixmap(32).isNull():
        raise RuntimeError("The icon is missing.")
    show_guide(window, "glossary.md")
    window.with_desk(lambda desk: desk.open_example(EXAMPLES[0]))
    wait(lambda: window.desk and window.desk.workspace)
    assert window.desk and window.desk.workspace
    workspace = window.desk.workspace
    wait(lambda: not workspace.session.is_busy)
    figures = []
    for kind in VIEWS:
        if kind.is_offered(workspace.session.plan):
            pane = workspace.show_view(kind)
            wait(lambda: pane.is_settled)  # noqa: B023
            window.grab()
            assert pane.shown is not None
            figures += [block for block in pane.shown.view.blocks if isinstance(block, Figure)]
    for suffix in (".png", ".svg"):
        (folder / f"chart{suffix}").write_bytes(picture_bytes(figures[0], suffix))
    workspace.go_to("Report")
    wait(lambda: workspace.report.is_previewed)
    window.grab()
    wait(lambda: not workspace.report.preview.drawing.progress)
    if not workspace.report.preview.pdf.startswith(b"%PDF"):
        raise RuntimeError("The report has no preview.")
