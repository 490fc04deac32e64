"""What every page of the wizard has in common."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from fairgui.gui.wizard.answers import Answers


class Page(QWidget):
    changed = Signal()

    name = ""
    question = ""
    answers: Answers

    def applies(self, answers: Answers) -> bool:
        return True

    def enter(self, answers: Answers) -> None:
        """Show the answers so far. Edits are written straight back to them."""
        self.answers = answers

    def check(self, answers: Answers) -> None:
        """Raise a UserError that says why the user cannot go past this page yet."""
