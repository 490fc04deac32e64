"""One view on screen, with its pickers and its Copy, Save and Add to report."""

from collections.abc import Callable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QTimer
from PySide6.QtGui import QGuiApplication, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from fairgui.audit.plan import Plan
from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.results import Results
from fairgui.document.blocks import Figure, View, standing_alone
from fairgui.export.formats import PDF
from fairgui.export.spreadsheet import view_text
from fairgui.gui import dialogs
from fairgui.gui.background import Task
from fairgui.gui.export_bar import save_chart
from fairgui.gui.session import Session
from fairgui.gui.view_content import ViewContent
from fairgui.gui.widgets import (
    STRETCH,
    Picker,
    Slider,
    button,
    column,
    holder,
    label,
    row,
    scrolling,
)
from fairgui.views.catalogue import Shown, ViewKind, show

_WIDEST = 1100
_PATIENCE_MS = 150

# Makes the controls that are particular to one view.
Controls = Callable[[], Sequence[QWidget]]


class ViewPane(QWidget):
    """Views are built off the UI thread, and only while they can be seen."""

    def __init__(
        self,
        session: Session,
        kind: ViewKind,
        system: Callable[[], str],
        extras: Controls = list,
        above: Controls = list,
    ) -> None:
        super().__init__()
        self._session, self._kind, self._system = session, kind, system
        self._building, self._saving = Task(session.background), Task(session.background)
        self._asked: tuple[Results | None, ViewChoice] | None = None
        self._picks: tuple[str, ...] = ()
        self._last_picks: tuple[str, ...] = ()
        self.shown: Shown | None = None
        self._has_moved_on = self._is_current = False
        self._extras, self._above = extras, above

    def _furnish(self) -> None:
        """Left until the pane is first shown, since furnishing them all would stall the window."""
        session, kind = self._session, self._kind
        self._pickers = [
            Slider(name, self._slid) if name == kind.slider else Picker(name, self._picked)
            for name in kind.pickers
        ]
        if len(self._pickers) == 1:
            self._pickers[0].setMaximumWidth(560)
        parts: list[QWidget] = []
        for name, picker in zip(kind.pickers, self._pickers, strict=True):
            parts += [label(name, "muted", wrap=False), picker]
            parts += [picker.readout] if isinstance(picker, Slider) else []
        self._picker_row = holder(row(*parts))
        self._add = button("Add to report", self._toggle_in_report)
        self._add.setToolTip(
            "The report already has a section for each analysis. Add a view to be sure of having "
            "it with these choices."
        )
        self._actions = holder(
            row(button("Copy", self._copy), button("Save view…", self._save), self._add)
        )
        self._actions.setVisible(not kind.shows_a_person)
        toolbar = row(self._picker_row, holder(row(*self._extras())), STRETCH, self._actions)
        toolbar.setContentsMargins(24, 10, 24, 6)

        self._content = ViewContent(self._act)
        self._page = column(self._content, STRETCH)
        self._scroll = scrolling(self._page)
        self._scroll.setAccessibleName(kind.tab)
        above = holder(column(*self._above()))
        self.setLayout(column(above, toolbar, self._scroll, spacing=0))

        self._overdue = QTimer(self, interval=_PATIENCE_MS, singleShot=True)
        self._overdue.timeout.connect(self._clear)
        session.changed.connect(self.refresh)
        session.report_changed.connect(self._update_actions)
        self._clear()

    @property
    def is_settled(self) -> bool:
        return bool(self.shown) and self._content.is_complete and not self._building.progress

    def showEvent(self, event: QShowEvent) -> None:
        if not self.layout():
            self._furnish()
            self._limit_width()
        self.refresh(keep_meanwhile=False)

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.layout():
            self._limit_width()

    def _limit_width(self) -> None:
        # Lines longer than this are hard to read.
        self._page.setContentsMargins(24, 8, max(16, self.width() - _WIDEST), 24)

    def pick(self, *picks: str) -> None:
        self._picks = picks
        self.refresh()

    def refresh(self, keep_meanwhile: bool = True) -> None:
        results = self._session.results
        choice = ViewChoice(self._kind.key, self._system(), self._picks)
        if not (self.isVisible() and self.layout()) or (results, choice) == self._asked:
            return
        old, old_choice = self._asked or (None, None)
        self._asked = results, choice
        # While more results of one plan arrive, the view on screen is still true.
        is_outdated = not (old and results and (old.plan, old_choice) == (results.plan, choice))
        if is_outdated or not keep_meanwhile:
            self._is_current = False
            self._actions.setEnabled(False)
        # Any other may stay for a blink, which avoids flicker, but never as if it were current.
        if not keep_meanwhile:
            self._clear()
        elif is_outdated and not self._overdue.isActive():
            self._overdue.start()
        if results is None:
            self._building.cancel()
        else:
            self._building.start(partial(show, results, choice), self._arrived)

    def close_jobs(self) -> None:
        self._building.close()

    def _picked(self) -> None:
        self.pick(*(p.picked if isinstance(p, Slider) else p.value for p in self._pickers))

    def _slid(self) -> None:
        # Restarting for each step of a fast drag would let no view arrive until it stopped.
        self._has_moved_on = bool(self._building.progress)
        if not self._has_moved_on:
            self._picked()

    def _clear(self) -> None:
        self.shown = None
        self._content.clear()

    def _arrived(self, shown: Shown) -> None:
        self._overdue.stop()
        self.shown = shown
        self._content.draw(shown.view)
        # A view that has turned to something else by itself is read from its headline.
        if not self._picks and shown.choice.picks != self._last_picks:
            self._scroll.verticalScrollBar().setValue(0)
        self._last_picks = shown.choice.picks
        if self._has_moved_on:
            self._slid()
            if self._building.progress:
                return
        self._picker_row.setVisible(any(list(options) != [""] for options in shown.options))
        for picker, options, pick in zip(
            self._pickers, shown.options, shown.choice.picks, strict=False
        ):
            picker.offer(options, pick)
        self._is_current = True
        self._actions.setEnabled(shown.view.applies)
        self._update_actions()

    def _act(self, value: object) -> None:
        if isinstance(value, Figure):
            save_chart(self._session.background, value, self._session.protected)
        # A remedy was worked out for the results on screen. A second click must wait for new ones.
        elif isinstance(value, Plan) and self._is_current:
            self._session.set_plan(replace(value, report=self._session.plan.report))
            self._session.train()

    def _update_actions(self) -> None:
        is_added = self.shown and self.shown.choice in self._session.plan.report.added_views
        self._add.setText("Remove from report" if is_added else "Add to report")

    def _toggle_in_report(self) -> None:
        assert self.shown is not None
        report, choice = self._session.plan.report, self.shown.choice
        others = tuple(view for view in report.added_views if view != choice)
        added = others if choice in report.added_views else (*others, choice)
        self._session.set_report(replace(report, added_views=added))

    def _named_view(self) -> View:
        assert self.shown is not None and self._session.results is not None
        return self.shown.named(self._session.results)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(view_text(self._named_view()))

    def _save(self) -> None:
        view, data = self._named_view(), self._session.protected
        if path := dialogs.file_to_save(
            self, "Save this view", f"{self._kind.tab.rstrip('?')}.pdf", dialogs.PDF_FILES
        ):
            self._saving.start(partial(PDF.save, standing_alone(view), path, data), lambda _: None)
