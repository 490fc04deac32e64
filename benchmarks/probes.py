"""The cut-off slider on a million rows, and the subgroup search, both through the window.

python -m benchmarks.probes
"""

import tempfile
import time
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from fairgui.audit.probes_plan import Probes
from fairgui.audit.stored import json_of
from fairgui.gui.application import configure
from fairgui.gui.view_pane import ViewPane
from fairgui.gui.window import MainWindow
from tests.gui.driver import Driver
from tests.helpers import applications, probing_plan


def opened(user: Driver, folder: Path, rows: int, further_columns: int) -> None:
    data, rng = applications(rows), np.random.default_rng(0)
    for at in range(further_columns):
        data[f"other {at}"] = rng.integers(0, 5, rows) if at % 2 else rng.normal(size=rows).round(2)
    planted = (data.sex == "Female") & (data.race == "Jade") & (data.grade == 7)
    data.loc[planted & (rng.random(rows) < 0.6), "decision"] = "no"
    data.to_csv(folder / "data.csv", index=False)
    (folder / "plan.json").write_bytes(json_of(probing_plan("general", probes=Probes())))
    user.window.desk.use_plan(folder / "data.csv", folder / "plan.json")
    user.wait(lambda: user.window.desk.workspace and user.session.table.row_count == rows)
    user.view()


def main() -> None:
    application = QApplication([])
    configure(application)
    user = Driver(window := MainWindow())
    window.show()
    window.prepare()
    user.wait(lambda: window.desk)
    with tempfile.TemporaryDirectory() as folder:
        opened(user, Path(folder), 50_000, 30)
        user.tab("Subgroups")
        start = time.perf_counter()
        user.click("Find hidden subgroups")
        user.wait_for("Confirmed")
        print(f"Subgroups in 50,000 rows of 35 columns: {time.perf_counter() - start:.1f} s")

        user.answering("Discard", window.desk.close_audit)
        opened(user, Path(folder), 1_000_000, 0)
        user.pick("System", "score")
        start = time.perf_counter()
        user.tab("Scores")
        user.view()
        print(f"The Scores tab on a million rows: {time.perf_counter() - start:.1f} s")
        [pane], slider, times = user.visible(ViewPane), user.find("Cut-off"), []
        for key in [Qt.Key.Key_Right] * 20 + [Qt.Key.Key_Left] * 40:
            start, before = time.perf_counter(), pane.shown
            QTest.keyClick(slider, key)
            user.wait(lambda before=before: pane.shown is not before and pane.is_settled)
            window.repaint()
            times.append(1000 * (time.perf_counter() - start))
        print(f"Its slider redraws in {np.median(times):.0f} ms, and at most {max(times):.0f} ms")
    user.answering("Discard", window.close)


if __name__ == "__main__":
    main()
