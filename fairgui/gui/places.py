"""Where FairGUI keeps its own files on this computer."""

import os
from pathlib import Path

from PySide6.QtCore import QSettings, QStandardPaths


def own_folder() -> Path:
    usual = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(os.environ.get("FAIRGUI_HOME") or usual)


def log_file() -> Path:
    return own_folder() / "fairgui.log"


def settings() -> QSettings:
    return QSettings(str(own_folder() / "settings.ini"), QSettings.Format.IniFormat)
