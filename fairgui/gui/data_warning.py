"""Running the data checks unasked, and saying what they found until the user has seen it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QWidget

from fairgui.audit.report_plan import ViewChoice
from fairgui.core.errors import quoted
from fairgui.gui.background import Task
from fairgui.gui.session import Session
from fairgui.gui.widgets import button, label, row
from fairgui.views.catalogue import Shown, show
from fairgui.views.checks import to_look_at


class DataWarning(QWidget):
    # How many things there are to look at.
    counted = Signal(int)

    def __init__(self, session: Session, show_checks: Callable[[], object]) -> None:
        super().__init__()
        self._session, self._checking = session, Task(session.background)
        self._titles: list[str] = []
        self._seen: set[str] = set()
        self._is_being_read = False
        self._text = label(look="notice")
        layout = row(
            self._text, button("See the checks", show_checks), button("Dismiss", self._dismiss)
        )
        layout.setStretch(0, 1)
        layout.setContentsMargins(24, 4, 24, 8)
        self.setLayout(layout)
        self.hide()
        # The checks wait, so that the view on screen is drawn first.
        self._soon = QTimer(self, interval=300, singleShot=True)
        self._soon.timeout.connect(self._check)
        session.changed.connect(self._soon.start)
        self._soon.start()

    def set_being_read(self, is_being_read: bool) -> None:
        self._is_being_read = is_being_read
        self._update()

    def close_jobs(self) -> None:
        self._soon.stop()
        self._checking.cancel()

    def _check(self) -> None:
        results = self._session.results
        if results is None:
            self._checking.cancel()
        elif not self._checking.progress:
            self._checking.start(partial(show, results, ViewChoice("checks")), self._checked)

    def _checked(self, shown: Shown) -> None:
        self._titles = [finding.title for finding in to_look_at(shown.view)]
        self.counted.emit(len(self._titles))
        self._update()

    def _dismiss(self) -> None:
        self._seen.update(self._titles)
        self._update()

    def _update(self) -> None:
        self._seen.update(self._titles * self._is_being_read)
        unseen = [title for title in self._titles if title not in self._seen]
        self._text.setText(
            f"The data checks found {quoted(unseen, 2)}. That may affect these figures."
        )
        self.setVisible(bool(unseen))
