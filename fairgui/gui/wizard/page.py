"""What every page of the wizard has in common."""

from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fairgui.core.errors import UserError
from fairgui.gui.wizard.answers import Answers


class Page(QWidget):
    changed = Signal()
    preparation_changed = Signal()

    name = ""
    question = ""
    # Next passes over an optional page. It is reached from the list of steps.
    is_optional = False
    answers: Answers

    def applies(self, answers: Answers) -> bool:
        return True

    def enter(self, answers: Answers) -> None:
        """Show the answers so far. Edits are written straight back to them."""
        self.answers = answers

    def check(self, answers: Answers) -> None:
        """Raise a UserError that says why the user cannot go past this page yet."""

    def prepare(self, **changes: Any) -> None:
        """Change the preparation. The wizard redoes the table in a job, then calls `prepared`."""
        self.answers.preparation = replace(self.answers.preparation, **changes)
        self.preparation_changed.emit()

    def prepared(self, problem: UserError | None) -> None:
        """The table has caught up with the preparation, unless there is a problem."""
