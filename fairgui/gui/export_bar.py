"""The buttons that export a report, and how the export is going."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from fairgui.core.files import write_files
from fairgui.core.jobs import Progress
from fairgui.document.blocks import Document, Figure
from fairgui.export.formats import FORMATS, PDF, Format
from fairgui.export.pictures import picture_bytes
from fairgui.gui import dialogs
from fairgui.gui.background import Background, Task, TaskStatus
from fairgui.gui.widgets import button, holder, row

# Called on the UI thread. It gives the job that makes the document, and the files to protect.
Source = Callable[[], tuple[Callable[[Progress], Document], Sequence[Path]]]


class Exporting(QWidget):
    """How an export is going, and a button that opens what it made."""

    def __init__(self, background: Background) -> None:
        super().__init__()
        self._task, self._saved_to = Task(background), Path()
        self._is_outdated = False
        self._open = button("Open", self._open_saved)
        self._open.hide()
        self._status = TaskStatus("export", self._task, self._cancel)
        layout = row(self._open, self._status)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def sizeHint(self) -> QSize:
        """Room for a file's name, where there is room to spare."""
        return QSize(440, super().sizeHint().height())

    def start(self, work: Callable[[Progress], object], path: Path) -> None:
        def saved(_: object) -> None:
            # An export goes on though its audit is closed.
            if not isValid(self):
                return
            self._saved_to = path
            self._say_saved()
            self._open.show()

        self._is_outdated = False
        self._open.hide()
        self._task.start(work, saved)
        self._status.update_to()

    def save(self, kind: Format, title: str, name: str, source: Source) -> None:
        kinds = f"{kind.name} files (*.{kind.key})"
        if path := dialogs.file_to_save(self, title, f"{name}.{kind.key}", kinds):
            make, protect = source()
            self.start(lambda progress: kind.save(make(progress), path, protect, progress), path)

    def outdate(self) -> None:
        """What was exported no longer says what the window does."""
        self._is_outdated = True
        if not self._open.isHidden():
            self._say_saved()

    def _say_saved(self) -> None:
        name, folder = self._saved_to.name, self._saved_to.parent
        outdated = f"Changed since it was saved:\n{name}"
        self._status.update_to(
            outdated if self._is_outdated else f"Saved to “{name}”,\nin {folder}"
        )

    def _cancel(self) -> None:
        self._task.cancel()
        self._status.update_to("Cancelled")

    def _open_saved(self) -> None:
        if not QDesktopServices.openUrl(QUrl.fromLocalFile(str(self._saved_to))):
            dialogs.tell(self, f"No program here can open “{self._saved_to}”.", is_good=False)


class ExportBar(QWidget):
    def __init__(
        self, background: Background, source: Source, data_name: str, *others: QWidget
    ) -> None:
        super().__init__()
        self._source, self._name = source, f"{data_name.partition('.')[0]} report"
        formats = (
            button(f"Export {each.name}…", partial(self.export, each), "primary" * (each is PDF))
            for each in FORMATS
        )
        self.buttons, self.exporting = holder(row(*formats, *others)), Exporting(background)
        layout = row(self.buttons, self.exporting)
        layout.setStretch(1, 1)
        layout.setContentsMargins(24, 8, 24, 12)
        self.setLayout(layout)

    def export(self, kind: Format) -> None:
        self.exporting.save(kind, "Export the report", self._name, self._source)


def save_chart(background: Background, figure: Figure, protect: Sequence[Path]) -> None:
    kinds = "PNG pictures (*.png);;SVG drawings (*.svg)"
    if path := dialogs.file_to_save(background.window, "Save this chart", "chart.png", kinds):

        def work(_: Progress) -> None:
            write_files(
                path.parent, {path.name: picture_bytes(figure, path.suffix)}, protect=protect
            )

        Task(background).start(work, lambda _: None)
