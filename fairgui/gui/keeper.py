"""Keeping the open audit safe: Save, autosave, and asking before unsaved work is dropped."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QCheckBox

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.source import Pasted
from fairgui.gui import dialogs
from fairgui.gui.background import Task
from fairgui.gui.dialogs import opened
from fairgui.gui.recent import Autosave, remember
from fairgui.gui.session import Session
from fairgui.gui.widgets import label, say
from fairgui.project.manifest import SUFFIX
from fairgui.project.opening import Project, stamp_of
from fairgui.project.saving import Keeping, row_level_content, save_project

AUTOSAVE_MS = 10_000


class Keeper(QObject):
    changed = Signal()

    def __init__(self, session: Session, project: Project | None = None) -> None:
        super().__init__(session)
        self._session, self._window = session, session.background.window
        # It owns any unpacked copy of the data.
        self._project = project
        self.path: Path | None = None
        self.keeping = Keeping()
        if project:
            files = project.manifest.files
            embeds = any(file.is_embedded and not file.is_pasted for file in files)
            homes = project.homes(session.audit)
            self._keep_in(project.path, Keeping(embeds, homes, stamp=project.stamp))
        self.saving, self._autosaving = Task(session.background, "saving"), Task(session.background)
        self._autosave = Autosave.for_audit(session.table.name)
        self._saved: Hashable = None
        self._autosaved: Hashable = None
        self._after_saving: Callable[[], object] | None = None
        self._timer = QTimer(self, interval=AUTOSAVE_MS)
        self._timer.timeout.connect(self.autosave)
        self._timer.start()
        session.changed.connect(self.changed)
        session.report_changed.connect(self.changed)

    @property
    def is_modified(self) -> bool:
        return self._state != self._saved

    @property
    def _state(self) -> Hashable:
        """An example's models can be trained again, so only a project's count as work to keep."""
        session = self._session
        return session.plan, session.history, self.path and session.work_done

    def mark_saved(self) -> None:
        self._saved = self._state
        self.changed.emit()

    def take_over(self, copy: Autosave) -> None:
        """Go on from a recovered copy, which stays until its work has been saved or dropped."""
        assert self._project is not None
        manifest, self._autosave = self._project.manifest, copy
        self._keep_in(
            Path(manifest.origin) if manifest.origin else None,
            replace(
                self.keeping, embeds_data=manifest.origin_embeds_data, stamp=manifest.origin_stamp
            ),
        )
        self.changed.emit()

    def may_drop(self, retry: Callable[[], object]) -> bool:
        """If the user would rather save first, `retry` is called once that is done."""
        if self.saving.progress:
            self._after_saving = retry
            return False
        if not self.is_modified:
            return True
        name = self._session.table.title
        answer = dialogs.save_or_discard(
            self._window, f"The audit of “{name}” has changes that are not saved in a project."
        )
        if answer == "save":
            self.save(retry)
        return answer == "discard"

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self.path is None:
            self.save_as(then)
            return
        replace_it = partial(self._start, self.path, self.keeping, then)
        if self.saving.progress or stamp_of(self.path) in (None, self.keeping.stamp):
            replace_it()
            return
        text = f"“{self.path.name}” has been saved elsewhere since this work began."
        ways = {"Save as…": partial(self.save_as, then), "Replace it": replace_it}
        if way := dialogs.choose(self._window, text, ways):
            way()

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        session = self._session
        embed, holds = QCheckBox("Put a copy of the data in the project"), label(look="notice")
        is_pasted = isinstance(session.table.data, Pasted)
        embed.setChecked(self.keeping.embeds_data or is_pasted)
        embed.setEnabled(not is_pasted)

        def explain() -> None:
            say(holds, row_level_content(session.latest, embeds_data=embed.isChecked()))

        def accept() -> None:
            name = (
                self.path.name if self.path else f"{session.table.name.partition('.')[0]}{SUFFIX}"
            )
            keeping = replace(self.keeping, embeds_data=embed.isChecked())
            if path := dialogs.file_to_save(
                self._window, "Save the project", name, dialogs.PROJECTS
            ):
                self._start(path, keeping, then)

        embed.toggled.connect(lambda _: explain())
        about = label(
            "A project keeps your choices, your text, the results and any trained models. Without "
            "the data, someone else can read and export its report, but not rework or verify it.",
            "muted",
        )
        opened(self._window, "Save the project", [about, embed, holds], accept)
        explain()

    def autosave(self) -> None:
        state = self._state, self._session.work_done
        if not self.is_modified or state == self._autosaved or self._autosaving.progress:
            return
        copy, snapshot, audit = self._autosave, self._session.snapshot(), self._session.audit
        keeping = replace(self.keeping, origin=str(self.path or ""))

        def work(progress: Progress) -> None:
            save_project(audit, snapshot(progress), copy.path, keeping, progress)
            if progress.cancelled:
                copy.path.unlink(missing_ok=True)

        def failed(error: BaseException) -> None:
            # It is tried again at the next change, and Save says why if it fails too.
            if not isinstance(error, UserError):
                dialogs.show_error(self._window, error)

        if copy.claim():
            self._autosaved = state
            self._autosaving.start(work, lambda _: None, failed)

    def close(self) -> None:
        self._timer.stop()
        self.saving.cancel()
        self._drop_autosave()

    def _keep_in(self, path: Path | None, keeping: Keeping) -> None:
        self.path, self.keeping = path, keeping
        self._session.kept_in = [path, *keeping.originals(path.parent)] if path else []

    def _drop_autosave(self) -> None:
        self._autosaving.cancel()
        self._autosave.discard()
        self._autosaved = None

    def _start(self, path: Path, keeping: Keeping, then: Callable[[], object] | None) -> None:
        session, self._after_saving = self._session, then
        snapshot, state = session.snapshot(), (session.plan, session.work_done)

        def work(progress: Progress) -> Hashable:
            results = snapshot(progress)
            save_project(session.audit, results, path, keeping, progress)
            return results.history

        def saved(history: Hashable) -> None:
            self._keep_in(path, replace(keeping, stamp=stamp_of(path)))
            self._saved = state[0], history, state[1]
            remember(path)
            if not self.is_modified:
                self._drop_autosave()
            self.changed.emit()
            if self._after_saving:
                self._after_saving()

        def failed(error: BaseException) -> None:
            self.changed.emit()
            dialogs.show_error(self._window, error)

        self.saving.start(work, saved, failed)
        self.changed.emit()
