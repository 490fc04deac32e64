"""Running jobs from the window. Workers never touch widgets: results arrive on the UI thread."""

from collections.abc import Callable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from fairgui.core.jobs import Job, JobRunner, Progress
from fairgui.gui.dialogs import show_error
from fairgui.gui.widgets import Elided, button, row, tooltip


class Background(QObject):
    _called = Signal(object)
    # A name and a task, for work that has no place of its own to show its progress.
    watched = Signal(str, object)

    def __init__(self, window: QWidget) -> None:
        super().__init__(window)
        self.window = window
        self.runner = JobRunner()
        self._called.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def on_ui_thread(self, call: Callable[[], object]) -> None:
        self._called.emit(call)

    def _call(self, call: Callable[[], object]) -> None:
        call()


class Task:
    """One job at a time. Starting another cancels the last, so a stale result never arrives."""

    def __init__(
        self, background: Background, shown_as: str = "", *, is_long: bool = False
    ) -> None:
        """A task that is `shown_as` something has its progress in the window's status bar."""
        self._background, self._shown_as, self._is_long = background, shown_as, is_long
        self._job: Job[Any] | None = None
        self._is_closed = False

    @property
    def progress(self) -> Progress | None:
        """None unless a job is running."""
        return self._job.progress if self._job else None

    def start[Result](
        self,
        work: Callable[[Progress], Result],
        on_done: Callable[[Result], object],
        on_error: Callable[[BaseException], object] | None = None,
    ) -> None:
        if self._is_closed:
            return
        self.cancel()
        job = self._job = self._background.runner.start(work, is_quick=not self._is_long)

        def deliver() -> None:
            if job.progress.cancelled:
                return
            self._job = None
            if error := job.future.exception():
                (on_error or partial(show_error, self._background.window))(error)
            else:
                on_done(job.future.result())

        job.future.add_done_callback(lambda _: self._background.on_ui_thread(deliver))
        if self._shown_as:
            self._background.watched.emit(self._shown_as, self)

    def cancel(self) -> None:
        if self._job:
            self._job.progress.cancel()
        self._job = None

    def close(self) -> None:
        """Cancel for good. A page that is going away can still hear a field lose its focus."""
        self.cancel()
        self._is_closed = True


class TaskStatus(QWidget):
    """A task's stage, progress and Cancel while it runs, and a few words when it does not."""

    stopped = Signal()

    def __init__(self, name: str, task: Task, cancel: Callable[[], object], lead: str = "") -> None:
        super().__init__()
        self._task, self._lead = task, lead
        self._resting = ""
        self._text = Elided()
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(100)
        self._bar.setAccessibleName(f"Progress of {name}")
        self._cancel = button("Cancel", cancel)
        self._cancel.setAccessibleName(f"Cancel {name}")
        layout = row(self._bar, self._cancel, self._text)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setMinimumHeight(30)
        self._timer = QTimer(self, interval=100)
        self._timer.timeout.connect(self._refresh)
        self._refresh()

    def update_to(self, resting: str = "") -> None:
        """Call when the task starts or stops. `resting` is what to say while it is not running."""
        self._resting = resting
        self._timer.start()
        self._refresh()

    def _refresh(self) -> None:
        progress = self._task.progress
        self._bar.setVisible(bool(progress))
        self._cancel.setVisible(bool(progress))
        self._text.setText(self._lead + progress.status if progress else self._resting)
        self._text.setToolTip(tooltip(self._text.text()))
        if progress:
            # Until a stage has anything to report, the bar shows only that it is busy.
            self._bar.setMaximum(100 if progress.fraction else 0)
            self._bar.setValue(round(100 * progress.fraction))
        else:
            self._timer.stop()
            self.stopped.emit()
