"""Opening, changing and closing audits: the way from start page to wizard to workspace."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from fairgui.audit.examples import Example
from fairgui.audit.plan import Plan, load_plan, settled
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.core.errors import UserError
from fairgui.core.files import write_files
from fairgui.core.jobs import Progress
from fairgui.data.source import Data, Pasted
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task
from fairgui.gui.counts_dialog import CountsDialog
from fairgui.gui.loading import cleaned, load_table
from fairgui.gui.session import Session
from fairgui.gui.templates import save_as_template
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
        self._counts: CountsDialog | None = None

    def open_data(self, data: Data, job: str) -> None:
        self._start_wizard().begin(data, job)

    def paste_cells(self) -> None:
        text = QGuiApplication.clipboard().text()
        if "\n" not in text.strip():
            problem = UserError(
                "The clipboard holds no table.", "Copy the cells and headings first."
            )
            dialogs.show_error(self._window, problem)
            return
        self.open_data(Pasted("pasted.tsv", text.encode("utf-8-sig", "replace")), "")

    def enter_counts(self) -> None:
        if self._counts is None:
            self._counts = CountsDialog(self._window)
            self._counts.entered.connect(self._run_plan)
        self._counts.open()

    def open_example(self, example: Example) -> None:
        self.use_plan(example.data, example.plan)

    def apply_plan(self) -> None:
        assert self.workspace is not None
        session = self.workspace.session
        path = dialogs.file_to_open(self._window, "Choose a plan", dialogs.PLAN_FILES)
        if path:
            self.use_plan(session.table.data, path)

    def save_plan(self) -> None:
        assert self.workspace is not None
        session = self.workspace.session
        if path := dialogs.file_to_save(
            self._window, "Save the plan", "plan.json", dialogs.PLAN_FILES
        ):
            write_files(
                path.parent, {path.name: json_of(session.plan)}, protect=session.table.files
            )
            session.saved_plan = session.plan

    def save_template(self) -> None:
        assert self.workspace is not None
        save_as_template(self._window, self.workspace.session)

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

    def use_plan(self, data: Data, plan_path: Path) -> None:
        try:
            self._run_plan(data, load_plan(plan_path))
        except UserError as error:
            dialogs.show_error(self._window, error)

    def _run_plan(self, data: Data, plan: Plan) -> None:
        def work(progress: Progress) -> tuple[Audit, Results]:
            audit = Audit(load_table(data, plan.reading, progress))
            table = cleaned(audit.table(plan.preparation, progress), progress)
            return audit, audit.results(settled(plan, table.names), progress)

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
        self._start_wizard().revise(session.audit, session.table, session.plan, page)

    def _open(self, audit: Audit, results: Results) -> None:
        if self.workspace and self.workspace.session.audit is audit:
            self.workspace.session.adopt(results)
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
