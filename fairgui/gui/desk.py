"""Opening, changing and closing audits: the way from start page to wizard to workspace."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from fairgui.audit.examples import Example
from fairgui.audit.plan import Plan, load_plan, settled
from fairgui.audit.repeating import as_earlier
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.source import Data, Pasted
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task
from fairgui.gui.counts_dialog import CountsDialog
from fairgui.gui.garbage import collect_soon
from fairgui.gui.keeper import Keeper
from fairgui.gui.loading import cleaned, load_table
from fairgui.gui.project_opener import ProjectOpener, save_plan
from fairgui.gui.recent import Autosave
from fairgui.gui.record_page import RecordPage
from fairgui.gui.repeat import repeat
from fairgui.gui.session import Session
from fairgui.gui.templates import save_as_template
from fairgui.gui.wizard.wizard import Wizard
from fairgui.gui.workspace import Workspace
from fairgui.project.manifest import SUFFIX
from fairgui.project.opening import Project, plan_in


class Desk:
    def __init__(
        self, background: Background, opening: Task, show: Callable[[QWidget | None], None]
    ) -> None:
        self._background, self._opening, self._show = background, opening, show
        self._window = background.window
        self.wizard: Wizard | None = None
        self.workspace: Workspace | None = None
        self.record: RecordPage | None = None
        self._counts: CountsDialog | None = None
        self._projects = ProjectOpener(
            background, opening, self._resume, self._show_record, self.repeat
        )

    @property
    def _open_audit(self) -> Workspace:
        assert self.workspace is not None
        return self.workspace

    def open_data(self, data: Data, job: str = "") -> None:
        if isinstance(data, Path) and data.suffix.lower() == SUFFIX:
            self._projects.open(data)
        else:
            self._start_wizard().begin(data, job)

    def recover(self, copy: Autosave) -> None:
        self._projects.open(copy.path, copy)

    def paste_cells(self) -> None:
        text = QGuiApplication.clipboard().text()
        if "\n" not in text.strip():
            problem = UserError(
                "The clipboard holds no table.", "Copy the cells and headings first."
            )
            dialogs.show_error(self._window, problem)
            return
        self.open_data(Pasted("pasted.tsv", text.encode("utf-8-sig", "replace")))

    def enter_counts(self) -> None:
        if self._counts is None:
            self._counts = CountsDialog(self._window)
            self._counts.entered.connect(self._run_counts)
        self._counts.open()

    def open_example(self, example: Example) -> None:
        self._run_plan(example.data, load_plan(example.plan), is_example=True)

    def save(self) -> None:
        self._open_audit.keeper.save()

    def save_as(self) -> None:
        self._open_audit.keeper.save_as()

    def undo(self) -> None:
        self._open_audit.session.undo()

    def redo(self) -> None:
        self._open_audit.session.redo()

    def go_to(self, step: str) -> None:
        self._open_audit.go_to(step)

    def export_pdf(self) -> None:
        self.go_to("Report")
        self._open_audit.report.export_pdf()

    def verify(self) -> None:
        self._open_audit.verify()

    def repeat(self, project: Project | None = None) -> None:
        """The open audit, or a project whose data is not at hand."""
        if project:
            plan, earlier = project.manifest.plan, project.manifest.counts
        else:
            session = self._open_audit.session
            plan, earlier = session.plan, as_earlier(session.latest)
        repeat(self._window, self._opening, plan, earlier, self._run_plan)

    def apply_plan(self) -> None:
        if path := dialogs.file_to_open(self._window, "Choose a plan", dialogs.PLANS_AND_PROJECTS):
            self.use_plan(self._open_audit.session.table.data, path)

    def save_plan(self) -> None:
        session = self._open_audit.session
        save_plan(self._window, session.plan, session.protected)

    def save_template(self) -> None:
        save_as_template(self._window, self._open_audit.session)

    def close_audit(self, then: Callable[[], object] | None = None) -> bool:
        """If the audit has to be saved first, it closes after that, and `then` is called."""
        if self.workspace and not self.workspace.keeper.may_drop(then or self.close_audit):
            return False
        self._opening.cancel()
        self._replace(None)
        return True

    def use_plan(self, data: Data, plan_path: Path) -> None:
        try:
            self._run_plan(data, plan_in(plan_path))
        except UserError as error:
            dialogs.show_error(self._window, error)

    def _run_counts(self, data: Data, plan: Plan) -> None:
        """Corrected counts keep the report's text, which is then marked as about other data."""
        if self.workspace and self.workspace.session.table.is_typed:
            plan = replace(plan, report=self.workspace.session.plan.report)
        self._run_plan(data, plan)

    def _run_plan(self, data: Data, plan: Plan, *, is_example: bool = False) -> None:
        def work(progress: Progress) -> tuple[Audit, Results]:
            audit = Audit(load_table(data, plan.reading, progress))
            table = cleaned(audit.table(plan.preparation, progress), progress)
            return audit, audit.results(settled(plan, table.names), progress)

        self._opening.start(work, lambda opened: self._open(*opened, is_example=is_example))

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
        self._show(self.workspace or self.record)

    def _change_setup(self, page: str) -> None:
        session, shown = self._open_audit.session, self._open_audit.panes["groups"].shown
        wizard = self._start_wizard()
        wizard.groups_page.opens_on = "".join(shown.choice.picks[:1]) if shown else ""
        wizard.revise(session.audit, session.table, session.plan, page)

    def _open(self, audit: Audit, results: Results, *, is_example: bool = False) -> None:
        old = self.workspace
        # The same file read again is still the same audit, with the same record of changes.
        if old and not is_example and old.session.table.sha256 == results.table.sha256:
            old.session.adopt(audit, results)
            self._close_wizard()
        elif not old or old.keeper.may_drop(
            partial(self._open, audit, results, is_example=is_example)
        ):
            session = Session(self._background, audit, results)
            self._replace(Workspace(session, keeper := Keeper(session)))
            if is_example:
                keeper.mark_saved()
        else:
            return
        self._open_audit.session.train()

    def _resume(
        self, project: Project, audit: Audit, results: Results, copy: Autosave | None
    ) -> None:
        retry = partial(self._projects.open, project.path, copy)
        if self.workspace and not self.workspace.keeper.may_drop(retry):
            if copy:
                copy.release()
            return
        session = Session(self._background, audit, results)
        keeper = Keeper(session, project)
        if copy:
            keeper.take_over(copy)
        else:
            keeper.mark_saved()
        self._replace(Workspace(session, keeper))

    def _show_record(self, page: RecordPage) -> None:
        if not self.workspace or self.workspace.keeper.may_drop(partial(self._show_record, page)):
            self._replace(page)

    def _replace(self, page: Workspace | RecordPage | None) -> None:
        if self.workspace:
            self.workspace.close_jobs()
            collect_soon()
        for old in filter(None, (self.workspace, self.record)):
            old.deleteLater()
        self.workspace = page if isinstance(page, Workspace) else None
        self.record = page if isinstance(page, RecordPage) else None
        if self.workspace:
            self.workspace.setup_wanted.connect(self._change_setup)
        self._close_wizard()
