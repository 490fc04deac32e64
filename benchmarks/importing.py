"""How soon the wizard shows a file, how long reading and checking take, and the longest pause.

python -m benchmarks.importing FILE...
"""

import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QApplication

from fairgui.audit.plan import Plan
from fairgui.data.options import Attribute, Labels
from fairgui.data.suggestions import positive_value, protected_columns, role_columns
from fairgui.gui.application import configure
from fairgui.gui.tables import GridView
from fairgui.gui.window import MainWindow


class Stopwatch:
    def __init__(self) -> None:
        self.longest_pause = 0.0

    def until(self, condition: Callable[[], object]) -> float:
        start = last = time.perf_counter()
        while not condition():
            QApplication.processEvents()
            time.sleep(0.002)
            now = time.perf_counter()
            self.longest_pause, last = max(self.longest_pause, now - last), now
        return time.perf_counter() - start


def measure(path: Path) -> None:
    window, watch = MainWindow(), Stopwatch()
    window.show()
    window.open_data(path)
    preview = watch.until(lambda: window.findChild(GridView))
    wizard = window.desk.wizard
    ready = preview + watch.until(lambda: wizard.answers)

    audit = wizard.answers.audit
    outcome = role_columns(audit.source)["outcome"][0]
    plan = Plan(
        positive_is="adverse",
        outcome=Labels(outcome, (positive_value(audit.source[outcome]),)),
        protected=tuple(map(Attribute, protected_columns(audit.source))),
    )
    job = window.background.runner.start(lambda p: audit.results(plan, p).checks(p))
    checks = watch.until(job.future.done)
    job.future.result()
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(
        f"{path.name}: {audit.source.row_count:,} rows of {len(audit.source.names)} columns. "
        f"Preview {preview:.1f} s, ready {ready:.1f} s, checks {checks:.1f} s, "
        f"longest pause {1000 * watch.longest_pause:.0f} ms, peak so far {peak:,.0f} MB"
    )
    window.close()


if __name__ == "__main__":
    configure(QApplication([]))
    for name in sys.argv[1:]:
        measure(Path(name))
