"""Choosing what the models may learn from."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from fairgui.checks.screening import Screening
from fairgui.core.errors import quoted
from fairgui.data.kinds import KIND_NAMES
from fairgui.gui.background import Background, Task
from fairgui.gui.widgets import STRETCH, button, column, label, row, say, tick_state
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.page import Page


class InputsPage(Page):
    name = "Inputs"
    question = "What may the models learn from?"

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.reading = Task(background)
        # Why the checks leave each column out by default.
        self._screened: dict[str, str] = {}
        self._tree = QTreeWidget()
        self._tree.setRootIsDecorated(False)
        self._tree.setAccessibleName("Inputs")
        self._tree.setHeaderLabels(["Column", "Kind", "Checks", "Commonest values"])
        self._tree.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        for position, width in enumerate((310, 110, 200)):
            self._tree.setColumnWidth(position, width)
        self._tree.itemChanged.connect(self._ticked)
        about = label(
            "Untick anything that was not known when the decision was made. Protected attributes "
            "stay in, so that ablation can show their effect.",
            "muted",
        )
        self._notice = label(look="notice")
        ticks = [
            button(text, partial(self._tick_all, on))
            for text, on in (("Tick all", True), ("Untick all", False))
        ]
        self.setLayout(column(about, self._notice, self._tree, row(*ticks, STRETCH)))

    def applies(self, answers: Answers) -> bool:
        return answers.train

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        self._tree.clear()
        say(self._notice, "Checking the columns…")
        plan = replace(answers.meaning(), protected=tuple(answers.protected.values()))
        self.reading.start(partial(answers.audit.screening, plan), self._screened_by)

    def check(self, answers: Answers) -> None:
        if set(_candidates(answers)) <= answers.exclude:
            raise Unanswered("Tick at least one input.")

    def _screened_by(self, screening: Screening) -> None:
        self._screened = screening.reasons
        left_out = f"The checks leave out {quoted(self._screened, 8)}. Tick any to put it back."
        suspects = screening.suspects(self._screened)
        doubt = f"Consider unticking {quoted(suspects, 8)}, which may give the outcome away."
        say(self._notice, " ".join([left_out] * bool(self._screened) + [doubt] * bool(suspects)))
        doubtful = {found.columns[0]: "may give the outcome away" for found in screening.giveaways}
        with QSignalBlocker(self._tree):
            for name in _candidates(self.answers):
                source = self.answers.table[name]
                values = quoted(source.levels.commonest(~source.levels.missing, 3))
                verdict = (doubtful | self._screened).get(name, "").capitalize()
                item = QTreeWidgetItem(self._tree, [name, KIND_NAMES[source.kind], verdict, values])
                is_allowed = name not in self._screened or name in self.answers.include
                item.setCheckState(0, tick_state(is_allowed and name not in self.answers.exclude))

    def _ticked(self, item: QTreeWidgetItem) -> None:
        name, answers = item.text(0), self.answers
        answers.exclude.discard(name)
        answers.include.discard(name)
        is_ticked = item.checkState(0) == Qt.CheckState.Checked
        if is_ticked and name in self._screened:
            answers.include.add(name)
        elif not is_ticked:
            answers.exclude.add(name)
        self.changed.emit()

    def _tick_all(self, is_ticked: bool) -> None:
        """Ticking all does not put back what the checks left out: that takes a click of its own."""
        with QSignalBlocker(self):
            for at in range(self._tree.topLevelItemCount()):
                if (item := self._tree.topLevelItem(at)) and not (
                    is_ticked and item.text(0) in self._screened
                ):
                    item.setCheckState(0, tick_state(is_ticked))
        self.changed.emit()


def _candidates(answers: Answers) -> list[str]:
    return [name for name in answers.table.names if name not in answers.roles.values()]
