"""Choosing what the models may learn from."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from fairgui.audit.plan import Plan
from fairgui.checks.proxies import Proxies
from fairgui.checks.screening import Screening
from fairgui.core.errors import first_few, in_words, quoted
from fairgui.data.kinds import KIND_NAMES
from fairgui.data.text import words_in
from fairgui.gui.background import Background, Task
from fairgui.gui.widgets import STRETCH, button, column, label, row, say, tick_state
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.page import Page
from fairgui.views.checks import evidence


class InputsPage(Page):
    name = "Inputs"
    question = "What may the models learn from?"

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.reading, self.finding_proxies = Task(background), Task(background)
        # Why the checks leave each column out by default.
        self._screened: dict[str, str] = {}
        self._suspects: tuple[str, ...] = ()
        self._evidence: dict[str, str] = {}
        self._tree = QTreeWidget()
        self._tree.setRootIsDecorated(False)
        self._tree.setAccessibleName("Inputs")
        self._tree.setHeaderLabels(["Column", "Kind", "Checks", "Commonest values"])
        self._tree.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        for position, width in enumerate((310, 110, 200)):
            self._tree.setColumnWidth(position, width)
        self._tree.itemChanged.connect(self._ticked)
        # A click on a tick box alone would leave the arrow keys at the top of the list.
        self._tree.itemClicked.connect(lambda item: self._tree.setCurrentItem(item))
        about = label(
            "Untick anything that was not known when the decision was made. It is usual to leave "
            "protected attributes ticked: Ablation then shows the gaps with and without each.",
            "muted",
        )
        self._notice = label(look="notice")
        ticks = [
            button(text, partial(self._tick_all, on))
            for text, on in (("Tick all", True), ("Untick all", False))
        ]
        # The notice changes with each tick. Above the list, it would move rows under the pointer.
        self.setLayout(column(about, self._tree, self._notice, row(*ticks, STRETCH)))

    def applies(self, answers: Answers) -> bool:
        return answers.train

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        self.finding_proxies.cancel()
        self._tree.clear()
        say(self._notice, "Checking the columns…")
        plan = replace(answers.meaning(), protected=tuple(answers.protected.values()))
        self.reading.start(partial(answers.audit.screening, plan), partial(self._screened_by, plan))

    def check(self, answers: Answers) -> None:
        if set(_candidates(answers)) <= answers.exclude:
            raise Unanswered("Tick at least one input.")

    def _screened_by(self, plan: Plan, screening: Screening) -> None:
        self._screened = screening.reasons
        self._suspects = screening.suspects(self._screened)
        outcomes = "had the positive outcome", "had the negative outcome"
        self._evidence = {
            each.columns[0]: evidence(each, *outcomes) for each in screening.giveaways
        }
        self._advise()
        doubtful = dict.fromkeys(self._scores(), "another tool's score?")
        doubtful |= dict.fromkeys(self._suspects, "may give the outcome away")
        with QSignalBlocker(self._tree):
            for name in _candidates(self.answers):
                source = self.answers.table[name]
                values = quoted(source.levels.commonest(~source.levels.missing, 3))
                verdict = (doubtful | self._screened).get(name, "").capitalize()
                item = QTreeWidgetItem(self._tree, [name, KIND_NAMES[source.kind], verdict, values])
                is_allowed = name not in self._screened or name in self.answers.include
                item.setCheckState(0, tick_state(is_allowed and name not in self.answers.exclude))
                is_hidden = not self.answers.base.training.protected_are_inputs
                if is_hidden and name in self.answers.protected:
                    item.setCheckState(0, tick_state(False))
                    item.setText(2, "Kept out by Models > Advanced")
                    item.setDisabled(True)
        self.finding_proxies.start(partial(self.answers.audit.proxies, plan), self._mark_proxies)

    def _scores(self) -> list[str]:
        return [name for name in _candidates(self.answers) if "score" in words_in(name)]

    def _advise(self) -> None:
        answers = self.answers
        out = [name for name in self._screened if name not in answers.include]
        back = [
            f"“{name}” ({why})" for name, why in self._screened.items() if name in answers.include
        ]
        suspects = [name for name in self._suspects if name not in answers.exclude]
        scores = [name for name in self._scores() if name not in (*out, *answers.exclude)]
        said = {
            f"The checks leave out {quoted(out, 8)}. Tick any to put it back.": out,
            f"You have put back {in_words(first_few(back, 4))}.": back,
            f"Consider unticking {quoted(suspects, 8)}, which may give the outcome away.": suspects,
            "".join(f"“{n}”: {self._evidence.get(n, '')}" for n in suspects[:1]): suspects,
            f"Models will lean on {quoted(scores, 4)}. Keep another tool's score only if a real "
            "model would be given it, as with a credit score.": scores,
        }
        say(self._notice, " ".join(text for text, names in said.items() if names))

    def _mark_proxies(self, proxies: tuple[Proxies, ...]) -> None:
        with QSignalBlocker(self._tree):
            for item in self._items():
                name = item.text(0)
                told = [each.attribute for each in proxies if name in each.strong]
                if told and not item.text(2) and name not in self.answers.protected:
                    item.setText(2, f"A proxy for {in_words(told)}")

    def _items(self) -> list[QTreeWidgetItem]:
        return self._tree.findItems("", Qt.MatchFlag.MatchContains)

    def _ticked(self, item: QTreeWidgetItem) -> None:
        name, answers = item.text(0), self.answers
        answers.exclude.discard(name)
        answers.include.discard(name)
        is_ticked = item.checkState(0) == Qt.CheckState.Checked
        if is_ticked and name in self._screened:
            answers.include.add(name)
        elif not is_ticked:
            answers.exclude.add(name)
        self._advise()
        self.changed.emit()

    def _tick_all(self, is_ticked: bool) -> None:
        """Ticking all does not put back what the checks left out: that takes a click of its own."""
        with QSignalBlocker(self):
            for item in self._items():
                if not (item.isDisabled() or (is_ticked and item.text(0) in self._screened)):
                    item.setCheckState(0, tick_state(is_ticked))
        self.changed.emit()


def _candidates(answers: Answers) -> list[str]:
    return [name for name in answers.table.names if name not in answers.roles.values()]
