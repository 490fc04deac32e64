"""How long the window pauses during the NIJ audit and search, and how soon Cancel acts.

python -m benchmarks.window DATA_FOLDER
"""

import datetime
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import cycle
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QTabWidget

from benchmarks.nij import MAIN, NIJ, NIJ_OPTIONS
from fairgui.gui.application import configure
from fairgui.gui.window import MainWindow

# A script yields the name of what it is doing, and a condition to wait for.
Script = Iterator[tuple[str, Callable[[], object]]]


def after(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def script(window: MainWindow, data: Path, scratch: Path) -> Script:
    window.prepare()
    yield "loading the engine", lambda: window.desk

    from msgspec.structs import replace

    from fairgui.export.formats import PDF
    from fairgui.mitigation.catalogue import METHODS
    from fairgui.views.assembly import report
    from fairgui.views.catalogue import VIEWS

    start = time.perf_counter()
    window.desk.use_plan(data, scratch / "plan.json")
    yield "reading", lambda: window.desk.workspace
    workspace = window.desk.workspace
    session = workspace.session
    plan = session.plan
    for kind in cycle(VIEWS):
        if not session.is_busy:
            break
        workspace.go_to(kind.step)
        for tabs in workspace.findChildren(QTabWidget):
            tabs.setCurrentIndex(tabs.indexOf(workspace.panes[kind.key]))
        yield "training, while going through the views", after(0.5)
    export = window.background.runner.start(
        lambda progress: PDF.write(
            report(session.results, progress, datetime.date.today()), progress
        )
    )
    yield "exporting", export.future.done
    export.future.result()
    print(f"From file to PDF: {time.perf_counter() - start:.1f} s")

    methods = tuple(method.key for method in METHODS)
    session.set_plan(replace(plan, mitigation=replace(plan.mitigation, methods=methods)))
    workspace.go_to("Mitigate")
    start = time.perf_counter()
    session.search()
    yield "searching", lambda: session.results and len(session.results.frontier.points) > 1
    print(f"First alternative: {time.perf_counter() - start:.1f} s")
    yield "searching", lambda: not session.is_busy
    print(f"All {session.results.frontier.planned} points: {time.perf_counter() - start:.1f} s")

    slowest = 0.0
    for seed, delay in enumerate((0.3, 1.5, 4, 7, 9, 11), start=1):
        session.set_plan(replace(plan, seed=seed))
        session.train()
        yield "training again", after(delay)
        for key in plan.training.models:
            session.cancel_training(key)
        # Cancelled means that the processor is idle, not just that the window says so.
        start = time.perf_counter()
        while True:
            used, at = time.process_time(), time.perf_counter()
            yield "cancelling", after(0.05)
            if time.process_time() - used < 0.3 * (time.perf_counter() - at):
                break
        slowest = max(slowest, at - start)
    print(f"Slowest Cancel: {slowest:.2f} s")


def main() -> None:
    application = QApplication([])
    configure(application)
    window = MainWindow()
    window.show()
    pauses: dict[str, float] = {}
    with tempfile.TemporaryDirectory() as scratch:
        # The command writes the plan, in a process of its own so that nothing is warmed up here.
        options = [*NIJ_OPTIONS.split(), "--out", scratch]
        subprocess.run(
            [sys.executable, MAIN, "audit", Path(sys.argv[1], NIJ), *options],
            check=True,
            capture_output=True,
        )
        steps = script(window, Path(sys.argv[1], NIJ), Path(scratch))
        doing, is_over, last = "showing the start page", after(0.3), time.perf_counter()

        def tick() -> None:
            nonlocal doing, is_over, last
            now = time.perf_counter()
            pauses[doing], last = max(pauses.get(doing, 0), now - last), now
            if is_over():
                try:
                    doing, is_over = next(steps)
                except StopIteration:
                    window.close()

        timer = QTimer(interval=5, timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(tick)
        timer.start()
        application.exec()
    for doing, seconds in pauses.items():
        print(f"Longest pause while {doing}: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
