"""The first thing that the user sees. It needs Qt alone, so that it appears at once."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QPushButton, QWidget

from fairgui.audit.examples import EXAMPLES
from fairgui.gui import dialogs
from fairgui.gui.guide import show_guide
from fairgui.gui.recent import Autosave, recent_projects
from fairgui.gui.widgets import STRETCH, button, column, empty, holder, label, row, tooltip

JOBS = (
    (
        "decisions",
        "Audit decisions",
        "You have a file of decisions that were already made, such as approvals or pay.",
    ),
    (
        "scores",
        "Audit scores",
        "You have scores from a tool, such as a risk rating or a ranking of applicants.",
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


_FILES = "Or drop a file here: CSV, Excel, Parquet, SPSS, Stata or SAS."


class StartPage(QWidget):
    job_chosen = Signal(str)
    example_chosen = Signal(object)

    project_chosen = Signal(object)
    recovery_chosen = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.promise = label("Nothing leaves this computer.", "muted", wrap=False)
        self._earlier = column(spacing=6)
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
        law = button(
            "Make a summary for NYC Local Law 144",
            partial(self.job_chosen.emit, "local_law_144"),
            "fold",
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
                    row(label("Start with your own file", "heading", wrap=False), STRETCH, law),
                    row(*jobs, spacing=14),
                    row(label(_FILES, "muted", wrap=False), self.promise, paste, STRETCH),
                ),
                column(
                    label("Or try an example", "heading"),
                    row(*examples, spacing=14),
                    label(
                        "The examples are generated data, with gaps planted on purpose.", "muted"
                    ),
                ),
                self._earlier,
                spacing=24,
            )
        )
        page.setMaximumWidth(1040)
        across = row(STRETCH, page, STRETCH, margin=20)
        across.setStretch(1, 100)
        self.setLayout(column(STRETCH, across, STRETCH))
        self.setTabOrder(jobs[-1], law)

    def list_earlier_work(self) -> None:
        empty(self._earlier)
        for copy in Autosave.abandoned()[:2]:
            text = label(f"FairGUI closed while work on “{copy.name}” was unsaved.", "notice")
            recover = button("Recover", partial(self.recovery_chosen.emit, copy), "primary")
            line = row(text, recover, button("Discard…", partial(self._discard, copy)))
            line.setStretch(0, 1)
            self._earlier.addWidget(holder(line))
        links: list[QWidget] = [
            button("Five-minute tutorial", partial(show_guide, self, "tutorial.md")),
            button("Open a project…", partial(self.job_chosen.emit, "")),
        ]
        links += [label("Recent:", "muted", wrap=False)] * bool(recent_projects())
        recent = recent_projects()[:3]
        for path in recent:
            has_namesake = sum(each.stem == path.stem for each in recent) > 1
            name = f"{path.parent.name}/" * has_namesake + path.stem
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideMiddle, 190)
            links.append(button(name, partial(self.project_chosen.emit, path), "fold"))
            links[-1].setToolTip(tooltip(str(path)))
        self._earlier.addWidget(holder(row(*links, STRETCH, spacing=14)))

    def _discard(self, copy: Autosave) -> None:
        if dialogs.choose(self, "The unsaved work will be lost for good.", {"Discard": True}):
            copy.discard()
            self.list_earlier_work()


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
