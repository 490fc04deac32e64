"""Where FairGUI keeps its own files on this computer."""

from pathlib import Path

from PySide6.QtCore import QStandardPaths


def own_folder() -> Path:
    return Path(
        QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    )
