"""Auditing only some rows, such as one year or one type of offence."""

from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QLineEdit, QListWidget, QListWidgetItem

from fairgui.core.errors import UserError
from fairgui.data.filters import described
from fairgui.data.options import Filter
from fairgui.data.text import keys_of, reading_order
from fairgui.gui.widgets import STRETCH, Picker, button, column, holder, label, row, say, tick_state
from fairgui.gui.wizard.answers import Answers, Unanswered
from fairgui.gui.wizard.page import Page
from fairgui.models.inputs import EMPTY

_MOST_LISTED = 500
_FEW_NUMBERS = 30


class FilterPage(Page):
    name = "Filter rows"
    question = "Should only some rows be audited?"
    is_optional = True

    def __init__(self) -> None:
        super().__init__()
        self._values: list[str] = []
        # After "Untick all" the ticks name what to keep. Otherwise the gaps name what to drop.
        self._names_what_to_keep = False
        self._has_no_tick = False
        self._column = Picker("Column to filter by", self._column_picked)
        self._list = QListWidget()
        self._list.setAccessibleName("Values to keep")
        ticks = [
            button(text, partial(self._tick_all, on))
            for text, on in (("Tick all", True), ("Untick all", False))
        ]
        self._by_value = holder(column(self._list, row(*ticks, STRETCH)))
        self._lowest, self._highest = QLineEdit(), QLineEdit()
        self._list.itemChanged.connect(self._apply)
        for field in (self._lowest, self._highest):
            field.textEdited.connect(self._apply)
        self._lowest.setAccessibleName("From")
        self._highest.setAccessibleName("Up to")
        bounds = row(
            label("From", wrap=False), self._lowest, label("up to", wrap=False), self._highest
        )
        self._by_range = holder(
            column(bounds, label("Both ends are kept. Either can be left empty.", "note"), STRETCH)
        )
        # Each step in force, and the change to the preparation that would undo it.
        self._undo: list[dict[str, Any]] = []
        self._in_force = QListWidget()
        self._in_force.setWordWrap(True)
        self._in_force.setAccessibleName("Filters in force")
        self._count = label(look="echo")
        left = column(
            row(label("Keep rows by", "heading", wrap=False), self._column, STRETCH),
            self._by_value,
            self._by_range,
        )
        right = column(
            label("In force", "heading"),
            self._in_force,
            self._count,
            row(button("Remove", self._remove), STRETCH),
        )
        layout = row(left, right, spacing=28)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        names = [name for name, c in answers.whole.columns.items() if c.kind != "identifier"]
        self._column.offer(
            {name: name for name in names or answers.whole.names}, self._column.value
        )
        self._show_column()
        self.prepared(None)

    def check(self, answers: Answers) -> None:
        if self._has_no_tick:
            raise Unanswered("Tick at least one value to keep.")

    def prepared(self, problem: UserError | None) -> None:
        steps, table = self.answers.preparation, self.answers.table
        entries: list[tuple[str, dict[str, Any]]] = [
            (described(each), {"filters": tuple(f for f in steps.filters if f != each)})
            for each in steps.filters
        ]
        entries += [
            (
                f"“{pair[1]}” in {pair[0]} is read as empty",
                {"blanked": tuple(b for b in steps.blanked if b != pair)},
            )
            for pair in steps.blanked
        ]
        if steps.drop_repeated_rows:
            entries.append(("Repeated rows are set aside", {"drop_repeated_rows": False}))
        if steps.one_row_for_each:
            entries.append(
                (f"One row for each {steps.one_row_for_each}", {"one_row_for_each": None})
            )
        self._undo = [undo for _, undo in entries]
        self._in_force.clear()
        self._in_force.addItems([text for text, _ in entries])
        self._in_force.setCurrentRow(len(entries) - 1)
        total = table.row_count + sum(table.set_aside.values())
        say(self._count, "" if problem else f"{table.row_count:,} of {total:,} rows are kept.")

    def _column_picked(self) -> None:
        self._show_column()
        self.changed.emit()

    def _show_column(self) -> None:
        source = self.answers.whole[self._column.value]
        filters = self.answers.preparation.filters
        choice = next((each for each in filters if each.column == source.name), Filter(source.name))
        has_many_numbers = source.kind == "number" and len(source.levels) > _FEW_NUMBERS
        is_range = (
            source.kind == "date" or has_many_numbers or bool(choice.lowest or choice.highest)
        )
        self._by_range.setVisible(is_range)
        self._by_value.setVisible(not is_range)
        for field, text in ((self._lowest, choice.lowest), (self._highest, choice.highest)):
            field.setText(text)
            field.setPlaceholderText("2024, or 2024-03-31" if source.kind == "date" else "")
        counts = {} if is_range else source.levels.most_common(_MOST_LISTED)
        self._values = sorted(counts, key=reading_order)
        self._names_what_to_keep, self._has_no_tick = bool(choice.keep), False
        keep, drop = keys_of(choice.keep), keys_of(choice.drop)
        with QSignalBlocker(self._list):
            self._list.clear()
            for value, key in zip(self._values, keys_of(self._values), strict=True):
                item = QListWidgetItem(f"{value or EMPTY}  ({counts[value]:,})", self._list)
                item.setCheckState(tick_state(key not in drop and (key in keep or not keep)))

    def _tick_all(self, is_ticked: bool) -> None:
        self._names_what_to_keep = not is_ticked
        with QSignalBlocker(self._list):
            for at in range(self._list.count()):
                self._list.item(at).setCheckState(tick_state(is_ticked))
        self._apply()

    def _apply(self) -> None:
        """Every edit takes effect at once, so that none can be left behind by going on."""
        name = self._column.value
        states = {value: self._list.item(at).checkState() for at, value in enumerate(self._values)}
        keep = tuple(value for value, state in states.items() if state == Qt.CheckState.Checked)
        drop = tuple(value for value in states if value not in keep)
        self._has_no_tick = bool(states) and not keep
        if self._has_no_tick:
            self.changed.emit()
            return
        choice = Filter(name, keep=keep) if self._names_what_to_keep else Filter(name, drop=drop)
        if not states:
            choice = Filter(
                name, lowest=self._lowest.text().strip(), highest=self._highest.text().strip()
            )
        others = tuple(each for each in self.answers.preparation.filters if each.column != name)
        self.prepare(filters=others if choice == Filter(name) else (*others, choice))

    def _remove(self) -> None:
        if self._undo:
            self.prepare(**self._undo[self._in_force.currentRow()])
            self._show_column()
