"""Leading the user through the pages. Next is disabled only with the reason shown."""

from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QStackedWidget, QWidget

from fairgui.audit.plan import Plan
from fairgui.audit.runner import Audit
from fairgui.core.errors import UserError
from fairgui.data.options import ReadOptions
from fairgui.data.table import Table
from fairgui.gui.background import Background, Task
from fairgui.gui.dialogs import show_error
from fairgui.gui.widgets import StepList, button, column, label, row
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.file_page import FilePage
from fairgui.gui.wizard.groups_page import GroupsPage
from fairgui.gui.wizard.inputs_page import InputsPage
from fairgui.gui.wizard.meaning_page import MeaningPage
from fairgui.gui.wizard.page import Page
from fairgui.gui.wizard.roles_page import RolesPage
from fairgui.gui.wizard.summary_page import SummaryPage


class Wizard(QWidget):
    # The audit and its first results.
    finished = Signal(object, object)
    cancelled = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._running = Task(background)
        self._job = ""
        self._is_revising = False
        # None while no file has been read.
        self._audit: Audit | None = None
        self._answers: Answers | None = None
        self._history: list[Answers | None] = []
        self.file_page = FilePage(background)
        self.file_page.loaded.connect(self._loaded)
        self._pages: list[Page] = [
            self.file_page,
            RolesPage(),
            MeaningPage(),
            GroupsPage(),
            InputsPage(),
            SummaryPage(),
        ]
        self._stack = QStackedWidget()
        for page in self._pages:
            page.changed.connect(self._update)
            self._stack.addWidget(page)
        self._steps = StepList([page.name for page in self._pages])
        self._steps.currentRowChanged.connect(self._go_to)
        self._question = label(look="title")
        self._reason = label(look="problem")
        self._reason.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._back = button("Back", lambda: self._move(-1))
        self._next = button("Next", lambda: self._move(1), "primary")
        self._finish = button("Run the audit", self._run, "primary")
        footer = row(
            button("Cancel", self.cancelled.emit),
            self._reason,
            self._back,
            self._next,
            self._finish,
        )
        footer.setStretch(1, 1)
        body = column(self._question, self._stack, footer, spacing=12)
        body.setContentsMargins(28, 14, 28, 14)
        self.setLayout(row(self._steps, body, spacing=0))

    def begin(self, path: Path, job: str) -> None:
        self._job = job
        self.file_page.open(path, ReadOptions())
        self._go_to(0)

    def revise(self, audit: Audit, plan: Plan, page: str) -> None:
        self._is_revising = True
        self._finish.setText("Apply changes")
        self._audit, self._answers = audit, Answers.from_plan(audit.table, plan)
        # Asking for the inputs is asking to train.
        self._answers.train |= page == "Inputs"
        self.file_page.open(audit.table.path, plan.reading, audit.table)
        self._go_to([each.name for each in self._pages].index(page))

    def close_jobs(self) -> None:
        self._running.cancel()
        self.file_page.reading.cancel()

    def _loaded(self, table: Table | None) -> None:
        self._audit = Audit(table) if table else None
        if table:
            self._history.append(self._answers)
            # A wrong header row or file loses nothing: earlier answers come back when they fit.
            fitting = (earlier.carried_to(table) for earlier in self._history if earlier)
            carried = [answers for answers in fitting if answers]
            self._answers = carried[-1] if carried else Answers.suggest(table, self._job)
        self._update()

    def _usable(self) -> list[int]:
        answers = self._answers
        return [at for at, page in enumerate(self._pages) if not answers or page.applies(answers)]

    def _first_problem(self) -> tuple[int, UserError | None]:
        """The first page that the user cannot go past, and why."""
        if not (self._audit and self._answers):
            is_reading = self.file_page.reading.progress
            return 0, Unanswered(
                "Reading the file…" if is_reading else "The file has not been read."
            )
        for at in self._usable():
            try:
                self._pages[at].check(self._answers)
            except UserError as error:
                return at, error
        return len(self._pages), None

    def _move(self, step: int) -> None:
        usable = self._usable()
        self._go_to(usable[usable.index(self._stack.currentIndex()) + step])

    def _go_to(self, at: int) -> None:
        if self._answers:
            self._pages[at].enter(self._answers)
        self._stack.setCurrentIndex(at)
        self._question.setText(self._pages[at].question)
        self._update()

    def _update(self) -> None:
        self._running.cancel()
        at, last = self._stack.currentIndex(), len(self._pages) - 1
        blocked_at, problem = self._first_problem()
        with QSignalBlocker(self._steps):
            for position in range(len(self._pages)):
                item = self._steps.item(position)
                item.setHidden(position not in self._usable())
                can_reach = position <= max(blocked_at, at)
                item.setFlags(
                    Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEnabled
                    if can_reach
                    else Qt.ItemFlag.NoItemFlags
                )
            self._steps.setCurrentRow(at)
        if blocked_at <= at:
            self._reason.setText(str(problem).strip())
        else:
            later = problem and self._is_revising
            self._reason.setText(
                f"“{self._pages[blocked_at].name}” needs another look." if later else ""
            )
        self._back.setEnabled(at > 0)
        self._next.setVisible(at < last)
        self._next.setEnabled(blocked_at > at)
        self._finish.setVisible(at == last or self._is_revising)
        self._finish.setEnabled(problem is None)

    def _run(self) -> None:
        assert self._audit is not None and self._answers is not None
        audit, plan = self._audit, replace(self._answers.plan(), reading=self.file_page.options)
        self._finish.setEnabled(False)
        self._reason.setText("Working…")
        self._running.start(
            lambda progress: audit.results(plan, progress),
            lambda results: self.finished.emit(audit, results),
            self._failed,
        )

    def _failed(self, error: BaseException) -> None:
        self._update()
        show_error(self, error)
