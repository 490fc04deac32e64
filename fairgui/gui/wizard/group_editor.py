"""Banding, merging and renaming one attribute's groups, and picking its reference."""

from collections.abc import Collection
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from fairgui.core.errors import UserError
from fairgui.data.column import Column
from fairgui.data.groups import (
    NOT_RECORDED,
    Grouping,
    can_band,
    group_by,
    merge_suggestions,
    merged_name,
    typed_bands,
)
from fairgui.data.numbers import plain_number
from fairgui.data.options import Attribute
from fairgui.gui.widgets import (
    STRETCH,
    Picker,
    button,
    caption,
    column,
    holder,
    label,
    row,
    say,
    tooltip,
)

_VALUE, _GROUP, _PEOPLE = range(3)
_CHOOSING = (
    "Choose now, before you see results. Findings read best against the group that you expect to "
    "fare best."
)


class GroupEditor(QWidget):
    edited = Signal(object)
    picks_highest = False

    def __init__(self) -> None:
        super().__init__()
        self._grouping: Grouping | None = None
        self._title = label(look="heading")
        self._bands = QLineEdit(placeholderText="no bands")
        self._bands.setAccessibleName("Bands start at")
        self._bands.textEdited.connect(self._bands_typed)
        self._bands_row = holder(row(label("Bands start at", wrap=False), self._bands))
        self._problem = label(look="problem")
        self._table = QTableWidget(0, 3)
        self._table.setAccessibleName("Values and their groups")
        self._table.setHorizontalHeaderLabels(["Value", "Group (double-click to rename)", "People"])
        header = self._table.horizontalHeader()
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(_PEOPLE, QHeaderView.ResizeMode.ResizeToContents)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self._table.setWordWrap(False)
        self._table.verticalHeader().hide()
        self._table.setShowGrid(False)
        self._table.setTabKeyNavigation(False)
        self._table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
        self._table.setSelectionMode(QTableWidget.SelectionMode.MultiSelection)
        self._table.itemChanged.connect(self._renamed)
        self._table.itemSelectionChanged.connect(self._update_buttons)
        self._merge = button("Merge selected", self._merge_selected)
        self._reset = button("Undo merges", lambda: self._change(renames=()))
        self._suggestion = button("", self._merge_suggested)
        self._reference = Picker(
            "Reference group", lambda: self._change(reference=self._reference.value)
        )
        self.setLayout(
            column(
                self._title,
                self._bands_row,
                self._problem,
                self._table,
                row(
                    self._merge,
                    self._reset,
                    self._suggestion,
                    label("Click rows to select them.", "note", wrap=False),
                    STRETCH,
                ),
                row(label("Compare the others with", wrap=False), self._reference, STRETCH),
                label(_CHOOSING, "note"),
            )
        )

    def show_attribute(self, source: Column, attribute: Attribute) -> None:
        # This commits a name that is still being typed, to the attribute that it belongs to.
        self._table.setCurrentCell(-1, -1)
        self._source, self._attribute = source, attribute
        self._wanted_reference = attribute.reference
        self._title.setText(f"Groups by {source.name}")
        self._bands_row.setVisible(can_band(source))
        self._refresh()
        if self._grouping is None and attribute.reference:
            self._change()
            if self._grouping:
                say(
                    self._problem,
                    f"“{attribute.reference}” is no longer a group, so it is not the reference.",
                )
        self._bands.setText(
            ", ".join(map(plain_number, self._grouping.bands if self._grouping else ()))
        )

    def _refresh(self) -> None:
        grouping: Grouping | None
        try:
            grouping = self._grouping = group_by(self._source, self._attribute)
            say(self._problem, "")
        except UserError as error:
            grouping = self._grouping = None
            say(self._problem, str(error))
        parts = grouping.parts if grouping else ()
        with QSignalBlocker(self._table):
            self._table.clearSelection()
            self._table.setRowCount(len(parts))
            for place, part in enumerate(parts):
                for position, text in enumerate((part.label, part.group, f"{part.people:,}")):
                    self._cell(place, position).setText(text)
                    self._cell(place, position).setToolTip(tooltip(text))
        groups = [group for group in grouping.groups if group != NOT_RECORDED] if grouping else []
        default = "The group with the highest rate" if self.picks_highest else "The largest group"
        options = {None: default} | {group: group for group in groups}
        self._reference.offer(options, grouping and grouping.reference)
        suggested = merge_suggestions(grouping) if grouping else []
        self._suggestion.setVisible(bool(suggested))
        if suggested:
            self._suggestion.setText(
                caption("Suggestion: merge “{}” with “{}”".format(*suggested[0]))
            )
        self._update_buttons()

    def _cell(self, place: int, position: int) -> QTableWidgetItem:
        """Cells are reused, since Qt is still using one when it reports that it was edited."""
        if (item := self._table.item(place, position)) is None:
            item = QTableWidgetItem()
            if position != _GROUP:
                item.setFlags(item.flags() & ~Qt.ItemFlag.ItemIsEditable)
            if position == _PEOPLE:
                item.setTextAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._table.setItem(place, position, item)
        return item

    def _selected_groups(self) -> list[str]:
        rows = sorted(index.row() for index in self._table.selectionModel().selectedRows())
        return (
            list(dict.fromkeys(self._grouping.parts[at].group for at in rows))
            if self._grouping
            else []
        )

    def _update_buttons(self) -> None:
        self._merge.setEnabled(len(self._selected_groups()) > 1)
        self._reset.setEnabled(bool(self._attribute.renames))

    def _merge_selected(self) -> None:
        groups = self._selected_groups()
        self._rename(groups, name := merged_name(groups))
        # The name is a guess, so it is left open to be typed over.
        for place in range(self._table.rowCount()):
            if self._cell(place, _GROUP).text() == name:
                self._table.editItem(self._cell(place, _GROUP))
                break

    def _merge_suggested(self) -> None:
        assert self._grouping is not None
        short, long = merge_suggestions(self._grouping)[0]
        self._rename([short], long)

    def _renamed(self, item: QTableWidgetItem) -> None:
        assert self._grouping is not None
        part = self._grouping.parts[item.row()]
        self._rename([part.group], item.text().strip() or part.label)

    def _rename(self, groups: Collection[str], name: str) -> None:
        assert self._grouping is not None
        renamed = self._grouping.renamed(groups, name)
        self._change(renames=renamed.renames, reference=renamed.reference)

    def _bands_typed(self, text: str) -> None:
        self._change(bands=typed_bands(text, self._source), renames=())

    def _change(self, **changes: Any) -> None:
        self._wanted_reference = changes.pop("reference", self._wanted_reference)
        self._attribute = replace(self._attribute, reference=self._wanted_reference, **changes)
        try:
            group_by(self._source, self._attribute)
        except UserError:
            # The reference is not a group just now. It comes back if the group does.
            self._attribute = replace(self._attribute, reference=None)
        self._refresh()
        self.edited.emit(self._attribute)
