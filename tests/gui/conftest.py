import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QMessageBox

from fairgui.gui.application import configure
from fairgui.gui.window import MainWindow
from tests.gui.driver import Driver


@pytest.fixture(scope="session")
def application(qapp):
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    configure(qapp)
    return qapp


@pytest.fixture
def user(application, qtbot, tmp_path_factory, monkeypatch):
    """A fresh window. A test fails if it leaves a message unread, or a thread running."""
    own = str(tmp_path_factory.mktemp("own"))
    monkeypatch.setenv("FAIRGUI_HOME", own)
    window = MainWindow()
    window.show()
    driver = Driver(window)
    yield driver
    unread = [box.text() for box in driver.visible(QMessageBox)]
    if window.desk and window.desk.workspace:
        window.desk.workspace.keeper.saving.cancel()
        window.desk.workspace.keeper.mark_saved()
    window.close()
    window.deleteLater()
    assert not unread
    assert not [thread for thread in threading.enumerate() if thread.name.startswith("fairgui")]
