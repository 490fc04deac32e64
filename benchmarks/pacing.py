"""Working the window from a script, while noting how long its event loop pauses."""

import time
from collections.abc import Callable, Iterator

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from fairgui.gui.application import configure
from fairgui.gui.window import MainWindow

# A script yields the name of what it is doing, and a condition to wait for.
Script = Iterator[tuple[str, Callable[[], object]]]


def after(seconds: float) -> Callable[[], bool]:
    end = time.perf_counter() + seconds
    return lambda: time.perf_counter() > end


def show_tab(workspace, kind) -> Callable[[], object]:
    """Gives the condition that it has been drawn."""
    pane = workspace.show_view(kind)
    return lambda: workspace.session.results and pane.is_settled


def longest_pauses(script: Callable[[MainWindow], Script]) -> dict[str, float]:
    application = QApplication([])
    configure(application)
    window = MainWindow()
    window.show()
    steps, pauses = script(window), {}
    doing, is_over, last = "showing the start page", after(0.3), time.perf_counter()

    def tick() -> None:
        nonlocal doing, is_over, last
        now = time.perf_counter()
        pauses[doing], last = max(pauses.get(doing, 0), now - last), now
        if is_over():
            try:
                doing, is_over = next(steps)
            except StopIteration:
                if window.desk.workspace:
                    window.desk.workspace.keeper.mark_saved()
                timer.stop()
                window.close()

    timer = QTimer(interval=4, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    application.exec()
    return pauses
