"""Opening, changing and closing audits: the way from start page to wizard to workspace."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from fairgui.audit.examples import Example
from fairgui.audit.plan import load_plan, plan_json, settled
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.core.files import write_files
from fairgui.core.jobs import Progress
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task
from fairgui.gui.session import Session
from fairgui.gui.wizard.answers import load_table
from fairgui.gui.wizard.wizard import Wizard
from fairgui.gui.workspace import Workspace


class Desk:
    def __init__(
        self, background: Background, opening: Task, show: Callable[[QWidget | None], None]
    ) -> None:
        self._background, self._opening, self._show = background, opening, show
        self._window = background.window
        self.wizard: Wizard | None = None
        self.workspace: Workspace | None = None

    def open_data(self, path: Path, job: str) -> None:
        self._start_wizard().begin(path, job)

    def open_example(self, example: Example) -> None:
        self.use_plan(example.data, example.plan)

    def apply_plan(self) -> None:
        assert self.workspace is not None
        session = self.workspace.session
        path = dialogs.file_to_open(self._window, "Choose a plan", dialogs.PLAN_FILES)
        if path:
            self.use_plan(session.audit.table.path, path)

    def save_plan(self) -> None:
        assert self.workspace is not None
        session = self.workspace.session
        if path := dialogs.file_to_save(
            self._window, "Save the plan", "plan.json", dialogs.PLAN_FILES
        ):
            write_files(
                path.parent, {path.name: plan_json(session.plan)}, protect=session.audit.table.path
            )
            session.saved_plan = session.plan

    def close_audit(self) -> bool:
        if not self._may_discard():
            return False
        self._replace_workspace(None)
        return True

    def _may_discard(self, keeping: str = "") -> bool:
        session = self.workspace and self.workspace.session
        if not session or session.plan.report.conclusion.strip() in (
            "",
            session.saved_plan.report.conclusion.strip(),
            keeping.strip(),
        ):
            return True
        return dialogs.confirm_discard(
            self._window, "Your conclusion has not been exported, or saved in a plan. Discard it?"
        )

    def use_plan(self, path: Path, plan_path: Path) -> None:
        def work(progress: Progress) -> tuple[Audit, Results]:
            plan = load_plan(plan_path)
            audit = Audit(load_table(path, plan.reading, progress))
            return audit, audit.results(settled(plan, audit.table.names), progress)

        self._opening.start(work, lambda opened: self._open(*opened))

    def _start_wizard(self) -> Wizard:
        self._close_wizard()
        self.wizard = Wizard(self._background)
        self.wizard.finished.connect(self._open)
        self.wizard.file_page.plan_chosen.connect(self.use_plan)
        self.wizard.cancelled.connect(self._close_wizard)
        self._show(self.wizard)
        return self.wizard

    def _close_wizard(self) -> None:
        if self.wizard:
            self.wizard.close_jobs()
            self.wizard.deleteLater()
        self.wizard = None
        self._show(self.workspace)

    def _change_setup(self, page: str) -> None:
        assert self.workspace is not None
        session = self.workspace.session
        self._start_wizard().revise(session.audit, session.plan, page)

    def _open(self, audit: Audit, results: Results) -> None:
        if self.workspace and self.workspace.session.audit is audit:
            self.workspace.session.set_plan(results.plan)
            self._close_wizard()
        elif self._may_discard(keeping=results.plan.report.conclusion):
            self._replace_workspace(Workspace(Session(self._background, audit, results)))
        else:
            self._close_wizard()
            return
        assert self.workspace is not None
        self.workspace.session.train()

    def _replace_workspace(self, workspace: Workspace | None) -> None:
        if self.workspace:
            self.workspace.close_jobs()
            self.workspace.deleteLater()
        self.workspace = workspace
        if workspace:
            workspace.setup_wanted.connect(self._change_setup)
        self._close_wizard()
