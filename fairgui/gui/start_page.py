"""The first thing that the user sees. It needs Qt alone, so that it appears at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from fairgui.audit.examples import EXAMPLES
from fairgui.gui.widgets import STRETCH, button, column, holder, label, row

JOBS = (
    (
        "decisions",
        "Audit decisions",
        "You have a file of decisions that were already made, such as approved or refused.",
    ),
    (
        "scores",
        "Audit scores",
        "You have scores from a tool, and the cut-off at which they lead to a decision.",
    ),
    (
        "train",
        "Train and audit models",
        "You have past cases with their outcomes, and want to see what a model would do.",
    ),
    (
        "counts",
        "Check a table of counts",
        "You have totals only: so many applied, and so many were selected.",
    ),
)


_FILES = (
    "Or drop a file here: CSV, Excel, Parquet, SPSS, Stata or SAS. Nothing leaves this computer."
)


class StartPage(QWidget):
    job_chosen = Signal(str)
    example_chosen = Signal(object)

    def __init__(self, status: QWidget) -> None:
        super().__init__()
        name = label("FairGUI")
        name.setStyleSheet("font-size: 40px; font-weight: 600")
        jobs = [_card(title, text, partial(self.job_chosen.emit, key)) for key, title, text in JOBS]
        examples = [
            _card(example.title, example.description, partial(self.example_chosen.emit, example))
            for example in EXAMPLES
        ]
        paste = button(
            "Paste cells from a spreadsheet", partial(self.job_chosen.emit, "paste"), "fold"
        )
        page = holder(
            column(
                column(
                    name,
                    label(
                        "Find out whether decisions about people treat groups differently.", "lead"
                    ),
                    spacing=0,
                ),
                column(
                    label("Start with your own file", "heading"),
                    row(*jobs, spacing=14),
                    row(label(_FILES, "muted", wrap=False), paste, STRETCH),
                ),
                column(
                    label("Or try an example", "heading"),
                    row(*examples, spacing=14),
                    label(
                        "The examples are generated data, with gaps planted on purpose.", "muted"
                    ),
                ),
                status,
                spacing=30,
            )
        )
        page.setFixedWidth(1040)
        self.setLayout(column(STRETCH, row(STRETCH, page, STRETCH), STRETCH))


def _card(title: str, text: str, on_click: Callable[[], object]) -> QPushButton:
    card = button("", on_click, "card")
    card.setAccessibleName(title)
    card.setAccessibleDescription(text)
    card.setCursor(Qt.CursorShape.PointingHandCursor)
    card.setFixedHeight(116)
    card.setLayout(
        column(label(title, "lead"), label(text, "muted"), STRETCH, margin=16, spacing=4)
    )
    return card
