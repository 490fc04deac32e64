"""Collecting garbage on the UI thread. Left alone, Python would destroy Qt objects on any."""

import gc
import time
from functools import cache

from PySide6.QtCore import QObject, QTimer
from PySide6.QtWidgets import QApplication

_TICK_MS = 500
_TICKS_BETWEEN_FULL_COLLECTIONS = 240
_IDLE_SECONDS_A_TICK = 0.05


class Collector(QObject):
    """A full collection walks every imported module, so it is rare and waits for an idle moment."""

    def __init__(self, application: QApplication) -> None:
        super().__init__(application)
        self.ticks_left = _TICKS_BETWEEN_FULL_COLLECTIONS
        self._worked = 0.0
        gc.disable()
        timer = QTimer(self, interval=_TICK_MS)
        timer.timeout.connect(self._tick)
        timer.start()

    def _tick(self) -> None:
        before, self._worked = self._worked, time.process_time()
        self.ticks_left -= 1
        if self.ticks_left < 0 and self._worked - before < _IDLE_SECONDS_A_TICK:
            self.ticks_left = _TICKS_BETWEEN_FULL_COLLECTIONS
            gc.collect()
        else:
            gc.collect(1)


@cache
def spare_the_engine() -> None:
    """Call between importing the engine and opening an audit. Later collections then skip it."""
    gc.freeze()


def collect_soon() -> None:
    """Call on letting go of an audit, which may hold gigabytes."""
    application = QApplication.instance()
    if collector := application and application.findChild(Collector):
        collector.ticks_left = 0
