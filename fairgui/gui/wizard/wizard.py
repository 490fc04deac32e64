"""Leading the user through the pages. Next is disabled only with the reason shown."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QStackedWidget, QWidget

from fairgui.audit.plan import Plan
from fairgui.audit.runner import Audit
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import Preparation, ReadOptions
from fairgui.data.source import Data
from fairgui.data.table import Table
from fairgui.gui import theme
from fairgui.gui.background import Background, Task
from fairgui.gui.dialogs import show_error
from fairgui.gui.guide import TermLinks, words_on
from fairgui.gui.loading import cleaned
from fairgui.gui.widgets import StepList, button, column, label, row, say
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.file_page import FilePage
from fairgui.gui.wizard.filter_page import FilterPage
from fairgui.gui.wizard.groups_page import GroupsPage
from fairgui.gui.wizard.inputs_page import InputsPage
from fairgui.gui.wizard.join_page import JoinPage
from fairgui.gui.wizard.kinds_page import KindsPage
from fairgui.gui.wizard.meaning_page import MeaningPage
from fairgui.gui.wizard.page import Page
from fairgui.gui.wizard.roles_page import RolesPage
from fairgui.gui.wizard.summary_page import SummaryPage

# The table with every row, the table as it will be audited, and what stopped either being made.
Prepared = tuple[Table | None, Table | None, UserError | None]


class Wizard(QWidget):
    # The audit and its first results.
    finished = Signal(object, object)
    cancelled = Signal()

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._running, self._preparing = Task(background), Task(background)
        self._job = ""
        self._is_revising = False
        self._has_file = False
        self._answers: Answers | None = None
        self._history: list[Answers] = []
        self._unprepared: UserError | None = None
        self._wanted_page = 0
        self.file_page = FilePage(background)
        self.file_page.loaded.connect(self._loaded)
        join, roles, inputs = JoinPage(background), RolesPage(), InputsPage(background)
        summary = SummaryPage(background)
        self._tasks = (
            self._running,
            self._preparing,
            self.file_page.reading,
            join.reading,
            inputs.reading,
            inputs.finding_proxies,
            summary.screening,
            summary.checking,
        )
        self.groups_page = GroupsPage()
        self._pages: list[Page] = [
            self.file_page,
            join,
            FilterPage(),
            KindsPage(),
            roles,
            MeaningPage(),
            self.groups_page,
            inputs,
            summary,
        ]
        # The last page that can change the preparation, and so mend it.
        self._last_preparing = self._pages.index(roles)
        self._stack = QStackedWidget()
        self._steps = StepList([page.name for page in self._pages])
        for at, page in enumerate(self._pages):
            page.changed.connect(self._update)
            page.preparation_changed.connect(self._prepare)
            self._stack.addWidget(page)
            if page.is_optional:
                self._steps.item(at).setText(f"+ {page.name}")
                self._steps.item(at).setFont(theme.font(13))
        self._steps.currentRowChanged.connect(self._go_to)
        self._question, self._advice = label(look="title"), label(look="muted")
        self._reason = label(look="problem")
        self._reason.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self._back = button("Back", partial(self._move, -1))
        self._next = button("Next", partial(self._move, 1), "primary")
        self._finish = button("Run the audit", self._run, "primary")
        footer = row(
            button("Cancel", self.cancelled.emit),
            self._reason,
            self._back,
            self._next,
            self._finish,
        )
        footer.setStretch(1, 1)
        self._terms = TermLinks()
        asking = column(self._question, self._advice, spacing=0)
        body = column(asking, self._stack, self._terms, footer, spacing=10)
        body.setStretch(1, 1)
        body.setContentsMargins(28, 14, 28, 14)
        self.setLayout(row(self._steps, body, spacing=0))

    def begin(self, data: Data, job: str) -> None:
        self._job = job
        self.file_page.open(data, ReadOptions())
        self._go_to(0)

    def revise(self, audit: Audit, table: Table, plan: Plan, page: str) -> None:
        self._is_revising = self._has_file = True
        self._finish.setText("Apply changes")
        # The two now stand side by side, and Apply is the one that the user came for.
        self._next.setProperty("look", "")
        self._next.style().polish(self._next)
        self._answers = Answers.from_plan(audit, table, plan)
        # Asking for the inputs is asking to train.
        self._answers.train |= page == "Inputs"
        self.file_page.open(audit.source.data, plan.reading, audit.source)
        self._go_to(0)
        self._wanted_page = [each.name for each in self._pages].index(page)
        self._prepare()

    @property
    def answers(self) -> Answers | None:
        """None until the file has been read and prepared."""
        return self._answers if self._has_file and not self._preparing.progress else None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            (self._next if self._next.isVisible() else self._finish).click()
        else:
            super().keyPressEvent(event)

    def close_jobs(self) -> None:
        for task in self._tasks:
            task.close()

    def _loaded(self, table: Table | None) -> None:
        self._has_file = table is not None
        if table is None:
            self._preparing.cancel()
            self._update()
            return
        self._history += [self._answers] if self._answers else []
        # A wrong header row or file loses nothing: earlier answers come back when they fit.
        fitting = [earlier for earlier in self._history if earlier.fits(table)]
        audit = Audit(table)
        self._answers = (
            fitting[-1].carried_to(audit) if fitting else Answers.suggest(audit, self._job)
        )
        self._prepare()

    def _prepare(self) -> None:
        assert self._answers is not None
        self._preparing.start(
            partial(_prepared, self._answers.audit, self._answers.preparation), self._adopt
        )
        self._update()

    def _adopt(self, prepared: Prepared) -> None:
        assert self._answers is not None
        whole, table, self._unprepared = prepared
        self._answers.whole = whole or self._answers.whole
        if table:
            self._answers.adopt(table)
        if self._wanted_page:
            self._go_to(self._wanted_page)
        else:
            self._pages[self._stack.currentIndex()].prepared(self._unprepared)
            self._update()

    def _usable(self) -> list[int]:
        answers = self._answers
        return [at for at, page in enumerate(self._pages) if not answers or page.applies(answers)]

    def _first_problem(self) -> tuple[int, UserError | None]:
        """The first page that the user cannot go past, and why."""
        if not (self._has_file and self._answers):
            is_reading = self.file_page.reading.progress
            return 0, Unanswered(
                "Reading the file…" if is_reading else "The file has not been read."
            )
        if self._preparing.progress:
            return self._stack.currentIndex(), Unanswered("Working…")
        if self._unprepared:
            return self._last_preparing, self._unprepared
        for at in self._usable():
            try:
                self._pages[at].check(self._answers)
            except UserError as error:
                return at, error
        return len(self._pages), None

    def _move(self, step: int) -> None:
        at = self._stack.currentIndex()
        stops = [stop for stop in self._usable() if stop == at or not self._pages[stop].is_optional]
        self._go_to(stops[stops.index(at) + step])

    def _go_to(self, at: int) -> None:
        self._wanted_page = 0
        if self._answers:
            self._pages[at].enter(self._answers)
        self._stack.setCurrentIndex(at)
        if not self._steps.hasFocus():
            self.setFocus()
        self._update()

    def _ask(self, page: Page) -> None:
        asked = self._answers.template.questions if self._answers else ()
        _, question, advice = next((q for q in asked if q[0] == page.name), ("", page.question, ""))
        self._question.setText(question)
        say(self._advice, advice)
        self._terms.explain(f"{question} {advice} {words_on(page)}")

    def _update(self) -> None:
        self._running.cancel()
        at, last = self._stack.currentIndex(), len(self._pages) - 1
        self._ask(self._pages[at])
        blocked_at, problem = self._first_problem()
        reachable = Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEnabled
        with QSignalBlocker(self._steps):
            for position in range(len(self._pages)):
                item = self._steps.item(position)
                item.setHidden(position not in self._usable())
                item.setFlags(
                    reachable if position <= max(blocked_at, at) else Qt.ItemFlag.NoItemFlags
                )
            self._steps.setCurrentRow(at)
        is_stuck = blocked_at <= at or (problem is not None and problem is self._unprepared)
        if is_stuck:
            self._reason.setText(str(problem).strip())
        elif problem and self._is_revising:
            self._reason.setText(f"“{self._pages[blocked_at].name}” needs another look.")
        else:
            self._reason.clear()
        self._back.setEnabled(at > 0)
        self._next.setVisible(at < last)
        self._next.setEnabled(not is_stuck)
        self._finish.setVisible(at == last or self._is_revising)
        self._finish.setEnabled(problem is None)

    def _run(self) -> None:
        assert self._answers is not None
        audit, plan = (
            self._answers.audit,
            replace(self._answers.plan(), reading=self.file_page.options),
        )
        self._finish.setEnabled(False)
        self._reason.setText("Working…")
        self._running.start(
            partial(audit.results, plan), partial(self.finished.emit, audit), self._failed
        )

    def _failed(self, error: BaseException) -> None:
        self._update()
        show_error(self, error)


def _prepared(audit: Audit, steps: Preparation, progress: Progress) -> Prepared:
    """The pages that choose filters and counts need the rows and columns that those take out."""
    whole = None
    try:
        join = steps.join and replace(steps.join, set_aside_unmatched=False)
        every_row = Preparation(
            filled_down=steps.filled_down, join=join, blanked=steps.blanked, kinds=steps.kinds
        )
        whole = cleaned(audit.table(every_row, progress), progress)
        return whole, cleaned(audit.table(steps, progress), progress), None
    except UserError as error:
        return whole, None, error
