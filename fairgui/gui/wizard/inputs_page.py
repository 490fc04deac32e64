"""Choosing what the models may learn from."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from fairgui.core.errors import quoted
from fairgui.gui.widgets import STRETCH, button, column, label, row
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.page import Page
from fairgui.models.inputs import KIND_NAMES, as_input

_NAME, _KIND, _IS_CODE, _EXAMPLES = range(4)


class InputsPage(Page):
    name = "Inputs"
    question = "What may the models learn from?"

    def __init__(self) -> None:
        super().__init__()
        self._tree = QTreeWidget()
        self._tree.setRootIsDecorated(False)
        self._tree.setAccessibleName("Inputs")
        self._tree.setHeaderLabels(["Column", "Read as", "Numbers are codes", "Commonest values"])
        self._tree.setStyleSheet("QTreeView::item { padding: 3px 0; }")
        for position, width in ((_NAME, 320), (_KIND, 190), (_IS_CODE, 150)):
            self._tree.setColumnWidth(position, width)
        self._tree.itemChanged.connect(self._ticked)
        about = label(
            "Untick identifiers, and anything that was not known when the decision was made. "
            "Protected attributes stay in, so that ablation can show their effect.",
            "muted",
        )
        buttons = [
            button(text, partial(self._tick_all, use))
            for text, use in (("Tick all", True), ("Untick all", False))
        ]
        self.setLayout(column(about, self._tree, row(*buttons, STRETCH)))

    def applies(self, answers: Answers) -> bool:
        return answers.train

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        with QSignalBlocker(self._tree):
            self._tree.clear()
            for name in _candidates(answers):
                levels = answers.table[name].levels
                item = QTreeWidgetItem(
                    self._tree, [name, "", "", quoted(levels.commonest(~levels.missing, 3))]
                )
                item.setCheckState(_NAME, _state(name not in answers.exclude))
                if (
                    as_input(answers.table[name], protected=name in answers.protected).kind
                    != "category"
                ):
                    item.setCheckState(_IS_CODE, _state(name in answers.categories))
                self._describe(item)

    def check(self, answers: Answers) -> None:
        if set(_candidates(answers)) <= answers.exclude:
            raise Unanswered("Tick at least one input.")

    def _describe(self, item: QTreeWidgetItem) -> None:
        answers, name = self.answers, item.text(_NAME)
        source = as_input(
            answers.table[name],
            protected=name in answers.protected,
            as_category=name in answers.categories,
        )
        item.setText(_KIND, f"{KIND_NAMES[source.kind]}, {len(source.of_level):,} values")

    def _ticked(self, item: QTreeWidgetItem, position: int) -> None:
        name, is_ticked = item.text(_NAME), item.checkState(position) == Qt.CheckState.Checked
        names, is_member = (
            (self.answers.exclude, not is_ticked)
            if position == _NAME
            else (self.answers.categories, is_ticked)
        )
        (names.add if is_member else names.discard)(name)
        with QSignalBlocker(self._tree):
            self._describe(item)
        self.changed.emit()

    def _tick_all(self, use: bool) -> None:
        self.answers.exclude = set() if use else set(_candidates(self.answers))
        self.enter(self.answers)
        self.changed.emit()


def _candidates(answers: Answers) -> list[str]:
    return [name for name in answers.table.names if name not in answers.roles.values()]


def _state(is_ticked: bool) -> Qt.CheckState:
    return Qt.CheckState.Checked if is_ticked else Qt.CheckState.Unchecked
