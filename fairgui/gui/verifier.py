"""Verify in the window: running the saved project again, and filing the result."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from fairgui.export.formats import PDF
from fairgui.gui import dialogs
from fairgui.gui.background import Task
from fairgui.gui.keeper import Keeper
from fairgui.gui.session import Session
from fairgui.project.opening import Project
from fairgui.project.verifying import Verification, verify


class Verifier:
    def __init__(self, parent: QWidget, session: Session, keeper: Keeper) -> None:
        self._parent, self._session, self._keeper = parent, session, keeper
        self._verifying = Task(session.background, "verifying", is_long=True)
        self._filing = Task(session.background)

    def ask(self) -> None:
        """It is the saved file that is verified, since that is what someone else would be given."""
        if self._keeper.path is None or self._keeper.is_modified:
            text = "Verify checks the saved project, and this audit has changes that are not saved."
            if dialogs.choose(self._parent, text, {"Save and verify": True}):
                self._keeper.save(self._start)
        else:
            self._start()

    def close(self) -> None:
        self._verifying.close()
        self._filing.close()

    def _start(self) -> None:
        path, data = self._keeper.path, self._session.table.files
        assert path is not None
        self._verifying.start(
            lambda progress: verify(Project.read(path), progress, data),
            lambda found: dialogs.tell(
                self._parent,
                found.text,
                is_good=not found.differences,
                offer=("Save as PDF…", lambda: self._file(found, path)),
            ),
        )

    def _file(self, found: Verification, project: Path) -> None:
        name, protect = f"{project.stem} verification.pdf", [project, *self._session.protected]
        paper = self._session.plan.report.paper
        if path := dialogs.file_to_save(self._parent, "Save the result", name, dialogs.PDF_FILES):
            self._filing.start(
                lambda progress: PDF.save(found.as_document(paper), path, protect, progress),
                lambda _: dialogs.tell(self._parent, f"Saved to “{path}”.", is_good=True),
            )
