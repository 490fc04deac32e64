"""Makes the README's pictures from the parole example. The report's page needs pdftoppm."""

import datetime
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication, QPushButton

from fairgui.core.jobs import Progress
from fairgui.export.formats import PDF
from fairgui.gui.application import configure
from fairgui.gui.widgets import Picker
from fairgui.gui.window import MainWindow
from fairgui.views.assembly import report
from fairgui.views.catalogue import VIEWS

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"


def wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        QApplication.processEvents()
        time.sleep(0.01)
    QApplication.processEvents()


def main() -> None:
    configure(QApplication([]))
    window = MainWindow()
    window.resize(1200, 820)
    window.show()
    next(b for b in window.findChildren(QPushButton) if b.accessibleName() == "Parole").click()
    wait_until(lambda: window.desk and window.desk.workspace)
    assert window.desk and window.desk.workspace
    workspace = window.desk.workspace
    wait_until(lambda: not workspace.session.is_busy)
    for step, view in (("Fairness", "groups"), ("Explain", "shap")):
        pane = workspace.show_view(next(kind for kind in VIEWS if kind.key == view))
        if step == "Explain":
            [system] = [p for p in window.findChildren(Picker) if p.accessibleName() == "System"]
            system.choose("xgboost")
            pane.refresh()
        wait_until(lambda: pane.is_settled)  # noqa: B023
        window.grab().save(str(IMAGES / f"{view}.png"))
    with tempfile.TemporaryDirectory() as scratch:
        assert workspace.session.results
        document = report(workspace.session.results, Progress(), datetime.date.today())
        PDF.save(document, Path(scratch, "report.pdf"), (), Progress())
        page = ["-f", "3", "-l", "3", "-r", "80", "-png", "-singlefile"]
        subprocess.run(["pdftoppm", *page, f"{scratch}/report.pdf", IMAGES / "report"], check=True)
    window.close()


if __name__ == "__main__":
    main()
