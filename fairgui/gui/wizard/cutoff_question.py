"""Where a column of scores is cut, and which end of it is positive."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget

from fairgui.core.errors import UserError
from fairgui.data.numbers import plain_number, typed_number
from fairgui.data.options import MEDIAN
from fairgui.data.scores import evident_order, word_labels
from fairgui.gui.widgets import STRETCH, Picker, button, column, label, row, tick_box
from fairgui.gui.wizard.answers import Answers

_HINT = (
    "Give the one that was used in practice: ask whoever runs the system. The Scores tab will show "
    "the gaps at every other cut-off too."
)


class CutoffQuestion(QFrame):
    def __init__(self, answers: Answers, on_edit: Callable[[], None]) -> None:
        super().__init__()
        self._answers, self._on_edit = answers, on_edit
        source = answers.table[answers.roles["score"]]
        words, known = word_labels(source), answers.score_order or evident_order(source)
        answers.score_order = (*known, *sorted(set(words) - set(known))) if words else ()
        self._end = Picker("Positive end", self._end_picked)
        self._median = tick_box("Use the median as the cut-off", self._median_ticked)
        self._median.setChecked(answers.cutoff == MEDIAN)
        about, ordering = "is flagged or selected: a “positive” decision.", []
        self._field: Picker | QLineEdit
        if words:
            self._field = Picker("Cut-off", self._read_cutoff)
            ordering = [self._ordering()]
        else:
            is_number = isinstance(answers.cutoff, float | int)
            self._field = QLineEdit(plain_number(float(answers.cutoff or 0)) if is_number else "")
            self._field.setAccessibleName("Cut-off")
            self._field.setFixedWidth(110)
            self._field.textEdited.connect(lambda _: self._read_cutoff())
            with suppress(UserError):
                if not np.isnan(numbers := source.numbers).all():
                    low, high = (
                        plain_number(float(end(numbers))) for end in (np.nanmin, np.nanmax)
                    )
                    about += f" The scores run from {low} to {high}."
        self._opening = label(wrap=False)
        sentence = self._opening, self._field, self._end, label(about, wrap=False)
        hint = label(_HINT, "muted")
        self.setLayout(column(hint, *ordering, row(*sentence, STRETCH), self._median, spacing=5))
        self._word_the_sentence()

    def _word_the_sentence(self) -> None:
        is_median = self._median.isChecked()
        ends = ("above the median", "below the median") if is_median else ("or higher", "or lower")
        self._opening.setText("A score" if is_median else "A score of")
        self._field.setHidden(is_median)
        self._end.offer({False: ends[0], True: ends[1]}, self._answers.low_is_positive)

    def _ordering(self) -> QFrame:
        self._order = QListWidget()
        self._order.setAccessibleName("Scores, lowest first")
        self._order.setFixedSize(260, min(24 * len(self._answers.score_order) + 8, 150))
        self._show_order(0)
        moves = (button(text, partial(self._move, by)) for text, by in (("Up", -1), ("Down", 1)))
        frame = QFrame()
        hint = label("Check their order, lowest first.", "muted")
        frame.setLayout(column(hint, row(self._order, *moves, STRETCH), spacing=4))
        return frame

    def _show_order(self, current: int) -> None:
        order = self._answers.score_order
        self._order.clear()
        self._order.addItems(order)
        self._order.setCurrentRow(current)
        assert isinstance(self._field, Picker)
        self._field.offer({None: "Choose"} | {word: word for word in order}, self._answers.cutoff)

    def _move(self, by: int) -> None:
        order, at = list(self._answers.score_order), self._order.currentRow()
        if 0 <= at + by < len(order):
            order.insert(at + by, order.pop(at))
            self._answers.score_order = tuple(order)
            self._show_order(at + by)
            self._on_edit()

    def _read_cutoff(self) -> None:
        if self._median.isChecked():
            self._answers.cutoff = MEDIAN
        elif isinstance(self._field, Picker):
            self._answers.cutoff = self._field.value
        else:
            number = typed_number(self._field.text())
            self._answers.cutoff = None if np.isnan(number) else number
        self._on_edit()

    def _median_ticked(self) -> None:
        self._word_the_sentence()
        self._read_cutoff()

    def _end_picked(self) -> None:
        if self._answers.low_is_positive != self._end.value:
            self._answers.turn_scores_round()
            self._on_edit()
