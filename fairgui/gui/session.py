"""The open audit: its plan, its latest results, and the jobs that are working on it."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from pathlib import Path

from msgspec import structs
from PySide6.QtCore import QObject, QTimer, Signal

from fairgui.audit.lab import Lab, search_key
from fairgui.audit.plan import Plan, settled
from fairgui.audit.report_plan import ReportOptions
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.trainer import model_key
from fairgui.audit.undoing import PlanHistory
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.table import Table
from fairgui.gui.background import Background, Task
from fairgui.gui.dialogs import show_error
from fairgui.models.catalogue import MODELS


class Session(QObject):
    # The plan, the results or the state of training has changed.
    changed = Signal()
    report_changed = Signal()
    # The plan is no longer what it was, in any part.
    edited = Signal()

    def __init__(self, background: Background, audit: Audit, results: Results) -> None:
        super().__init__()
        self.background = background
        self.audit = audit
        self.plan = results.plan
        self.plans = PlanHistory()
        # Its project, and the originals of any data that was read from there.
        self.kept_in: list[Path] = []
        # None from a change of plan until the results have caught up with it.
        self.results: Results | None = results
        # The latest results, which may be outdated. They say what the file holds.
        self.latest = results
        self.training = {kind.key: Task(background, is_long=True) for kind in MODELS}
        self._stopped: dict[str, str] = {}
        self._assessing = Task(background)
        self.searching, self._building = (Task(background, is_long=True) for _ in range(2))
        self.search_was_cancelled = self._is_closed = False
        # A search's results can come faster than they can be read.
        self._gathering = QTimer(self, interval=600, singleShot=True)
        self._gathering.timeout.connect(self._assess)

    @property
    def table(self) -> Table:
        return self.latest.table

    @property
    def protected(self) -> list[Path]:
        """The files that no export may overwrite."""
        return [*self.table.files, *self.kept_in]

    @property
    def history(self) -> Hashable:
        return self.latest.history

    @property
    def work_done(self) -> Hashable:
        """Changes whenever a model, an analysis or an alternative finishes."""
        results = self.latest
        models = ((s.key, s.model and s.model.analyses_done) for s in results.systems)
        return *models, len(results.frontier.points)

    def snapshot(self) -> Callable[[Progress], Results]:
        """A job that gives the results of the plan as it is now, whatever happens meanwhile."""
        results, latest, audit, plan = self.results, self.latest, self.audit, self.plan
        return lambda progress: results or audit.results(plan, progress).following(latest)

    def adopt(self, audit: Audit, results: Results) -> None:
        """Go over to a plan for the same file, whose first results are already known."""
        report = results.plan.report.laid_over(self.plan.report)
        results = replace(results, plan=structs.replace(results.plan, report=report))
        is_same = (results.plan.reading, results.table.joined) == (
            self.plan.reading,
            self.table.joined,
        )
        if audit is not self.audit and not is_same:
            for task in self._tasks:
                task.cancel()
            # Earlier plans are of columns that may no longer be there.
            self.audit, self.plans = audit, PlanHistory()
        elif results.plan != self.plan:
            self.plans.note(self.plan, results.plan)
        self.latest = results.following(self.latest)
        self._go_to(results.plan)

    def set_plan(self, plan: Plan) -> None:
        """A plan that does not work is refused with a message, and the last good one stays."""
        try:
            plan = settled(plan, self.table.names)
        except UserError as error:
            show_error(self.background.window, error)
            plan = self.plan
        if plan != self.plan:
            self.plans.note(self.plan, plan)
        self._go_to(plan)

    def undo(self) -> None:
        self._go_to(self.plans.undo(self.plan))

    def redo(self) -> None:
        self._go_to(self.plans.redo(self.plan))

    def _go_to(self, plan: Plan) -> None:
        if plan != self.plan:
            for key, task in self.training.items():
                if (
                    model_key(plan, key) != model_key(self.plan, key)
                    or key not in plan.training.models
                ):
                    task.cancel()
                    self._stopped.pop(key, None)
            if _starts(plan) != _starts(self.plan):
                self._building.cancel()
            if _searched_for(plan) != _searched_for(self.plan):
                self.searching.cancel()
            self.plan, self.results = plan, None
            self._assess()
            self.edited.emit()
        self.changed.emit()

    def set_report(self, options: ReportOptions) -> None:
        """No figure depends on these, so nothing is worked out again."""
        if options == self.plan.report:
            self.report_changed.emit()
            return
        old, self.plan = self.plan, structs.replace(self.plan, report=options)
        self.plans.note(old, self.plan)
        self.edited.emit()
        self.results = self.results and replace(self.results, plan=self.plan)
        self.report_changed.emit()

    @property
    def untrained(self) -> list[str]:
        """The planned models that are neither finished nor in progress."""
        return [
            key
            for key in self.plan.training.models
            if not (self.training[key].progress or self.audit.models.is_finished(self.plan, key))
        ]

    @property
    def is_busy(self) -> bool:
        return any(task.progress for task in self._tasks)

    @property
    def _tasks(self) -> tuple[Task, ...]:
        return *self.training.values(), self.searching, self._building, self._assessing

    def status_of(self, key: str) -> str:
        if key not in self.plan.training.models:
            return ""
        if self.audit.models.is_finished(self.plan, key):
            return "Done"
        is_trained = self.results and self.results.system(key)
        return self._stopped.get(
            key, "Trained, with analyses to run" if is_trained else "Not trained"
        )

    def train(self) -> None:
        """Start whatever of the plan is not done: models, the search and alternatives."""
        on_result = partial(self.background.on_ui_thread, self._assess)
        for key in self.untrained:
            self._stopped.pop(key, None)
            self.training[key].start(
                partial(self.audit.models.train, self.plan, key, on_result=on_result),
                lambda _: self._assess(),
                partial(self._failed, key),
            )
        self._build_alternatives()
        if self.plan.mitigation.methods and not (
            self.searching.progress or self.search_was_cancelled
        ):
            self._start_in_lab(self.searching, Lab.search)
        self.changed.emit()

    def search(self) -> None:
        self.search_was_cancelled = False
        self.train()

    def cancel_search(self) -> None:
        self.searching.cancel()
        self.search_was_cancelled = True
        self.changed.emit()

    def _build_alternatives(self) -> None:
        if self.plan.mitigation.chosen:
            self._start_in_lab(self._building, Lab.build)

    def _start_in_lab(
        self, task: Task, work: Callable[[Lab, Progress, Callable[[], None]], None]
    ) -> None:
        plan = self.plan

        def gather() -> None:
            if not (self._is_closed or self._gathering.isActive()):
                self._gathering.start()

        def failed(error: BaseException) -> None:
            show_error(self.background.window, error)
            self.changed.emit()

        on_result = partial(self.background.on_ui_thread, gather)
        task.start(
            lambda p: work(self.audit.lab(plan, p), p, on_result), lambda _: self._assess(), failed
        )

    def cancel_training(self, key: str) -> None:
        self.training[key].cancel()
        self._stopped[key] = "Cancelled"
        self.changed.emit()

    def close(self) -> None:
        self._is_closed = True
        self.blockSignals(True)
        for task in self._tasks:
            task.close()

    def _failed(self, key: str, error: BaseException) -> None:
        # Models that fail for the same reason need only one message.
        reason = f"Failed: {error.problem}" if isinstance(error, UserError) else "Failed"
        if reason not in self._stopped.values():
            show_error(self.background.window, error)
        self._stopped[key] = reason
        self.changed.emit()

    def _assess(self) -> None:
        self._assessing.start(partial(self.audit.results, self.plan), self._assessed, self._refused)

    def _assessed(self, results: Results) -> None:
        self.results = self.latest = replace(results, plan=self.plan).following(self.latest)
        self.changed.emit()

    def _refused(self, error: BaseException) -> None:
        show_error(self.background.window, error)
        self.plans.forget_since(self.latest.plan)
        self._go_to(structs.replace(self.latest.plan, report=self.plan.report))


def _starts(plan: Plan) -> Hashable:
    return tuple(search_key(plan, base) for base in plan.mitigable)


def _searched_for(plan: Plan) -> Hashable:
    wanted = plan.mitigation
    return wanted.methods, wanted.bases, wanted.leaves_out, _starts(plan)
