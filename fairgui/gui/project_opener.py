"""Opening a project: with its data if that can be found, and otherwise as a record."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fairgui.audit.plan import Plan
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.core.errors import UserError
from fairgui.core.files import write_files
from fairgui.core.jobs import Progress
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task
from fairgui.gui.loading import cleaned
from fairgui.gui.recent import Autosave, remember
from fairgui.gui.record_page import RecordPage
from fairgui.project.opening import DataNotFound, Project


def save_plan(window: QWidget, plan: Plan, protect: Sequence[Path]) -> None:
    if path := dialogs.file_to_save(window, "Save the plan", "plan.json", dialogs.PLAN_FILES):
        try:
            write_files(path.parent, {path.name: json_of(plan)}, protect=protect)
        except UserError as error:
            dialogs.show_error(window, error)


@dataclass(frozen=True)
class ProjectOpener:
    background: Background
    opening: Task
    on_audit: Callable[[Project, Audit, Results, Autosave | None], None]
    on_record: Callable[[RecordPage], None]
    repeat: Callable[[Project], None]

    def open(self, path: Path, copy: Autosave | None = None, offered: Sequence[Path] = ()) -> None:
        """`copy` is set for recovery, and `offered` are files that the user has pointed to."""

        def work(progress: Progress) -> Callable[[], None]:
            project = Project.read(path)
            try:
                audit, results = project.resume(progress, offered)
            except UserError as error:
                documents = project.documents() if project.manifest.has_record else None
                return partial(without_data, project, documents, error)
            cleaned(results.table, progress)
            return partial(self.on_audit, project, audit, results, copy)

        def find() -> None:
            window = self.background.window
            if chosen := dialogs.file_to_open(window, "Find the data file", dialogs.DATA_FILES):
                self.open(path, copy, [chosen, *offered])

        def without_data(project: Project, documents: object, error: UserError) -> None:
            window, can_find = self.background.window, isinstance(error, DataNotFound)
            actions = {"Find the data…": find} if can_find else {}
            actions["Repeat on a new file…"] = partial(self.repeat, project)
            if isinstance(documents, tuple):
                self.on_record(
                    RecordPage(self.background, project, documents, error.problem, actions)
                )
                return
            if copy:
                copy.release()
            plan = project.manifest.plan
            actions["Save its plan and text…"] = partial(save_plan, window, plan, [path])
            if action := dialogs.choose(window, error.problem, actions):
                action()

        def opened(show: Callable[[], None]) -> None:
            if copy is None:
                remember(path)
            show()

        def failed(error: BaseException) -> None:
            if copy:
                copy.release()
            if not path.exists():
                remember(path, is_gone=True)
            dialogs.show_error(self.background.window, error)

        if copy is None or copy.claim():
            self.opening.start(work, opened, failed)
