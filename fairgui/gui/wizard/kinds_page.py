"""Overruling what kind of thing a column holds."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QListWidget

from fairgui.core.errors import UserError, quoted
from fairgui.data.kinds import KIND_NAMES, MOST_ORDERED
from fairgui.data.options import ColumnKind
from fairgui.gui.widgets import STRETCH, Picker, button, column, holder, label, row, tick_box
from fairgui.gui.wizard.answers import Answers
from fairgui.gui.wizard.page import Page

_MEANINGS = {
    "number": "A quantity, such as an income. It can be banded and filtered by range.",
    "category": "Labels with no order. Choose this for numbers that are only codes.",
    "ordered": "Labels with an order, such as Low, Medium and High.",
    "date": "A date. It can be filtered by year, month or day.",
    "identifier": "Names a person or a case. It is left out of models and reports.",
}


class KindsPage(Page):
    name = "Column kinds"
    question = "What kind of thing does each column hold?"
    is_optional = True

    def __init__(self) -> None:
        super().__init__()
        self._list = QListWidget()
        self._list.setAccessibleName("Columns")
        self._list.setSpacing(2)
        self._list.setFixedWidth(380)
        self._list.currentRowChanged.connect(self._show_column)
        self._title, self._about = label(look="heading"), label(look="muted")
        self._kind = Picker("Kind", self._kind_picked, {None: "Automatic"} | KIND_NAMES)
        self._fill = tick_box("An empty cell means the same as the one above", self._fill_ticked)
        self._order = QListWidget()
        self._order.setAccessibleName("Order, lowest first")
        moves = [
            button(text, partial(self._move, step))
            for text, step in (("Move up", -1), ("Move down", 1))
        ]
        self._ordering = holder(
            column(label("Order, lowest first"), self._order, row(*moves, STRETCH))
        )
        right = column(
            self._title,
            row(label("Kind", wrap=False), self._kind, STRETCH),
            self._about,
            self._fill,
            self._ordering,
            STRETCH,
        )
        layout = row(self._list, right, spacing=24)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @property
    def _name(self) -> str:
        return self.answers.whole.names[max(self._list.currentRow(), 0)]

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        self.prepared(None)

    def prepared(self, problem: UserError | None) -> None:
        columns, at = self.answers.whole.columns.values(), self._list.currentRow()
        with QSignalBlocker(self._list):
            self._list.clear()
            self._list.addItems(
                [f"{each.name}  ({KIND_NAMES[each.kind].lower()})" for each in columns]
            )
            self._list.setCurrentRow(min(max(at, 0), len(columns) - 1))
        self._show_column()

    def _show_column(self) -> None:
        source = self.answers.whole[self._name]
        chosen = next((k for k in self.answers.preparation.kinds if k.column == source.name), None)
        levels = source.levels
        self._title.setText(source.name)
        self._kind.choose(chosen and chosen.kind)
        self._about.setText(
            f"{_MEANINGS[source.kind]}\nIt holds {quoted(levels.commonest(~levels.missing, 4))}."
        )
        self._fill.setChecked(source.name in self.answers.preparation.filled_down)
        self._fill.setEnabled(source.name in self.answers.audit.source.names)
        can_order = source.kind == "ordered" and len(levels) <= MOST_ORDERED
        self._ordering.setVisible(can_order)
        at = self._order.currentRow()
        self._order.clear()
        if can_order:
            in_order = [
                level for level in np.argsort(source.quantities) if not levels.missing[level]
            ]
            self._order.addItems(levels.labels.take(in_order).to_pylist())
            self._order.setCurrentRow(at)

    def _fill_ticked(self) -> None:
        others = tuple(name for name in self.answers.preparation.filled_down if name != self._name)
        self.prepare(filled_down=(*others, self._name) if self._fill.isChecked() else others)

    def _kind_picked(self) -> None:
        self._choose(ColumnKind(self._name, self._kind.value) if self._kind.value else None)

    def _move(self, step: int) -> None:
        at = self._order.currentRow()
        if at >= 0 and 0 <= at + step < self._order.count():
            self._order.insertItem(at + step, self._order.takeItem(at))
            self._order.setCurrentRow(at + step)
            order = tuple(self._order.item(place).text() for place in range(self._order.count()))
            self._choose(ColumnKind(self._name, "ordered", order))

    def _choose(self, kind: ColumnKind | None) -> None:
        others = tuple(each for each in self.answers.preparation.kinds if each.column != self._name)
        self.prepare(kinds=(*others, kind) if kind else others)
