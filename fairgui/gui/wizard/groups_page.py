"""Choosing the protected attributes."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from fairgui.data.groups import group_by
from fairgui.data.options import Attribute
from fairgui.gui.widgets import STRETCH, column, label, row, tick_state
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.group_editor import GroupEditor
from fairgui.gui.wizard.page import Page


class GroupsPage(Page):
    name = "Groups"
    question = "Which groups should be compared?"

    def __init__(self) -> None:
        super().__init__()
        self.opens_on = ""
        self._names: list[str] = []
        self._unticked: dict[str, Attribute] = {}
        self._list = QListWidget()
        self._list.setAccessibleName("Protected attributes")
        self._list.setFixedWidth(290)
        self._list.setSpacing(2)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self._list.itemChanged.connect(self._ticked)
        self._list.currentRowChanged.connect(self._show_editor)
        self._editor = GroupEditor()
        self._editor.edited.connect(self._edited)
        self._hint = label("Tick a column to see its groups.", "muted")
        right = column(self._editor, self._hint, STRETCH)
        right.setStretch(0, 1000)
        layout = row(
            column(label("Protected attributes", "heading"), self._list), right, spacing=24
        )
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        others = [name for name in answers.table.names if name not in answers.roles.values()]
        self._names = list(dict.fromkeys([*answers.protected, *others]))
        with QSignalBlocker(self._list):
            self._list.clear()
            for name in self._names:
                is_suggested = name in answers.suggested.get("protected", [])
                item = QListWidgetItem(f"{name}  (suggested)" if is_suggested else name, self._list)
                item.setCheckState(tick_state(name in answers.protected))
            is_there = self.opens_on in self._names
            self._list.setCurrentRow(self._names.index(self.opens_on) if is_there else 0)
        self._show_editor()

    def check(self, answers: Answers) -> None:
        if not answers.protected:
            raise Unanswered("Tick at least one protected attribute.")
        for name, attribute in answers.protected.items():
            group_by(answers.table[name], attribute)

    def _ticked(self, item: QListWidgetItem) -> None:
        name = self._names[self._list.row(item)]
        if item.checkState() == Qt.CheckState.Checked:
            new = self.answers.template.completed(Attribute(name), self.answers.table)
            chosen = self.answers.protected | {name: self._unticked.get(name, new)}
            self.answers.protected = {name: chosen[name] for name in self._names if name in chosen}
        elif name in self.answers.protected:
            self._unticked[name] = self.answers.protected.pop(name)
        self._list.setCurrentItem(item)
        self._show_editor()
        self.changed.emit()

    def _show_editor(self) -> None:
        attribute = (
            self.answers.protected.get(self._names[self._list.currentRow()])
            if self._names
            else None
        )
        self._editor.setVisible(attribute is not None)
        self._hint.setVisible(attribute is None)
        if attribute:
            self._editor.picks_highest = self.answers.base.rules.highest_rate_is_reference
            self._editor.show_attribute(self.answers.table[attribute.column], attribute)

    def _edited(self, attribute: Attribute) -> None:
        self.answers.protected[attribute.column] = attribute
        self.changed.emit()
