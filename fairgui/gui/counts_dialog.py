"""Typing or pasting a table of counts: so many applied, and so many were selected."""

import csv
import io

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import (
    QDialog,
    QHeaderView,
    QLineEdit,
    QRadioButton,
    QTableWidgetItem,
    QWidget,
)

from fairgui.audit.plan import Plan, Wording
from fairgui.core.errors import UserError
from fairgui.data import typed_counts
from fairgui.data.layout import filled
from fairgui.data.options import Attribute, ColumnKind, Labels, Preparation, ReadOptions
from fairgui.gui.sheet import ENTER, Sheet
from fairgui.gui.widgets import STRETCH, Picker, button, column, label, row

_SPARE_ROWS = 8


class CountsDialog(QDialog):
    """It keeps what was typed, so that the counts can be corrected and audited again."""

    # The counts as data, and their plan.
    entered = Signal(object, object)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Check a table of counts")
        self.resize(780, 540)
        self._attributes = QLineEdit("Group")
        self._attributes.setAccessibleName("The groups are by")
        self._attributes.setPlaceholderText("Sex, or for two attributes: Sex, Ethnicity")
        self._attributes.textChanged.connect(self._lay_out)
        self._grid = Sheet(_SPARE_ROWS, 3)
        self._grid.setAccessibleName("Counts")
        self._grid.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self._grid.cellChanged.connect(self._keep_spare_rows)
        QShortcut(QKeySequence.StandardKey.Paste, self._grid, self._paste)
        layouts = {key: " and ".join(pair) for key, pair in typed_counts.LAYOUTS.items()}
        self._layout = Picker("The two numbers are", self._lay_out)
        self._layout.offer({None: "Please choose"} | layouts, "total first")
        self._good = QRadioButton("Good for them, like a job")
        self._bad = QRadioButton("Bad for them, like a search")
        self._verb = QLineEdit("selected", maxLength=60, placeholderText="such as promoted")
        self._verb.setAccessibleName("In the report, say that they were")
        self._verb.setFixedWidth(130)
        self._problem = label(look="problem")
        self._grid.itemDelegate().closeEditor.connect(lambda *_: self._problem.clear())
        run = button("Run the audit", self._run, "primary")
        footer = row(button("Cancel", self.reject), self._problem, run)
        footer.setStretch(1, 1)
        paste = button("Paste", self._paste)
        self.setLayout(
            column(
                label(
                    "For each group: how many people there were, and how many of them were "
                    "selected. To correct them later, open this again from the File menu.",
                    "muted",
                ),
                row(
                    label("The groups are by", wrap=False),
                    self._attributes,
                    label("The two numbers are", wrap=False),
                    self._layout,
                    paste,
                ),
                self._grid,
                row(
                    label("For the person, being selected is", wrap=False),
                    self._good,
                    self._bad,
                    STRETCH,
                    spacing=14,
                ),
                row(label("In the report, say that they were", wrap=False), self._verb, STRETCH),
                footer,
                margin=18,
                spacing=10,
            )
        )
        run.setDefault(True)
        self._attributes.selectAll()
        self._attributes.setFocus()
        self._lay_out()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and self._attributes.hasFocus():
            self._grid.setFocus()
        else:
            super().keyPressEvent(event)

    @property
    def _names(self) -> list[str]:
        return [name.strip() for name in self._attributes.text().split(",")]

    def _lay_out(self) -> None:
        """Attribute columns come and go on the left of the two counts, which stay as they are."""
        grid, names = self._grid, self._names
        while grid.columnCount() < len(names) + 2:
            grid.insertColumn(grid.columnCount() - 2)
        while grid.columnCount() > len(names) + 2:
            grid.removeColumn(grid.columnCount() - 3)
        numbers = typed_counts.LAYOUTS.get(self._layout.value, ("?", "?"))
        grid.setHorizontalHeaderLabels([*names, *numbers])

    def _keep_spare_rows(self, changed_row: int) -> None:
        self._grid.setRowCount(max(self._grid.rowCount(), changed_row + 3))

    def _paste(self) -> None:
        text = QGuiApplication.clipboard().text()
        separator = next((mark for mark in "\t;" if mark in text), ",")
        rows = [
            cells
            for cells in csv.reader(io.StringIO(text, newline=""), delimiter=separator)
            if filled(cells)
        ]
        top, left = max(self._grid.currentRow(), 0), max(self._grid.currentColumn(), 0)
        width = max(map(len, rows), default=0)
        self._problem.clear()
        if width > 3 and all(
            typed_counts.whole_number(c[-3]) is not None for c in rows[1:] if len(c) > 2
        ):
            self._problem.setText("That has more than two columns of numbers. Copy only two.")
            return
        if width >= 3:
            top = left = 0
            self._grid.clearContents()
            self._name_columns(rows, width)
        self._keep_spare_rows(top + len(rows))
        for down, cells in enumerate(rows, start=top):
            for across, cell in enumerate(cells[: self._grid.columnCount() - left], start=left):
                self._grid.setItem(down, across, QTableWidgetItem(cell.strip()))

    def _name_columns(self, rows: list[list[str]], width: int) -> None:
        """A whole table replaces what is there. Its headings, if it has any, are taken off it."""
        names = self._names
        if len(rows[0]) == width and typed_counts.whole_number(rows[0][-1]) is None:
            *groups, first, second = (cell.strip() for cell in rows.pop(0))
            names = [name.replace(",", " ") or "Group" for name in groups]
            self._layout.choose(typed_counts.layout_from((first, second)))
            if self._layout.value is None:
                self._problem.setText(f"Say what “{first}” and “{second}” are, at the top.")
        names += [f"Attribute {number}" for number in range(len(names) + 1, width - 1)]
        self._attributes.setText(", ".join(names[: width - 2]))
        self._lay_out()

    def _run(self) -> None:
        grid, names = self._grid, self._names
        # This commits a cell that is still being typed.
        grid.setCurrentCell(-1, -1)
        rows = [
            [
                item.text() if (item := grid.item(down, across)) else ""
                for across in range(grid.columnCount())
            ]
            for down in range(grid.rowCount())
        ]
        try:
            if self._layout.value is None:
                raise UserError("Say what the two numbers are.", "")
            data = typed_counts.counts_as_table(names, rows, self._layout.value)
            if not (self._good.isChecked() or self._bad.isChecked()):
                raise UserError("Say whether being selected is good or bad for the person.", "")
        except UserError as error:
            self._problem.setText(str(error))
            return
        self._problem.clear()
        verb = self._verb.text().strip() or "selected"
        plan = Plan(
            reading=ReadOptions(separator=",", header_row=1, header_height=1, footer_rows=0),
            preparation=Preparation(
                count=typed_counts.PEOPLE,
                kinds=tuple(ColumnKind(name, "category") for name in names),
            ),
            decision=Labels(typed_counts.DECISION, (typed_counts.SELECTED,)),
            positive_is="favourable" if self._good.isChecked() else "adverse",
            protected=tuple(map(Attribute, names)),
            wording=Wording(f"were {verb}", f"were not {verb}"),
        )
        self.accept()
        self.entered.emit(data, plan)
