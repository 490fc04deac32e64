"""Seeded clicks and keystrokes anywhere. FAIRGUI_RANDOM_STEPS and FAIRGUI_RANDOM_SEED vary them."""

import os
import random
import sys
import time
from collections import Counter

from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtGui import QDesktopServices
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractScrollArea,
    QApplication,
    QComboBox,
    QDialog,
    QFileDialog,
    QLineEdit,
    QTabBar,
    QWidget,
)

from fairgui.gui import dialogs
from tests.helpers import applications, cases

STEPS = int(os.environ.get("FAIRGUI_RANDOM_STEPS", 600))
SEED = int(os.environ.get("FAIRGUI_RANDOM_SEED", 0))
KEYS = ("Tab", "Backtab", "Return", "Space", "Escape", "Up", "Down", "Left", "Right", "Delete")
TEXTS = ("", "0", "-1", "0.5", "3", "1e99", "nan", "25, 45", "<b>&", "=A1", "2024-03", "word " * 30)
ONWARD = ("Next", "Run the audit", "Apply changes", "Good for them, like a loan or a job", "OK")


class Monkey:
    def __init__(self, window, folder):
        self.window, self.folder, self.rng = window, folder, random.Random(SEED)
        self.done, self.during_jobs, self.longest_pause = Counter(), 0, 0.0
        self._last = time.monotonic()

    def step(self):
        """The next step is booked first, because this one may wait in a dialog."""
        self.longest_pause = max(self.longest_pause, time.monotonic() - self._last)
        self._last = time.monotonic()
        top = QApplication.activePopupWidget() or QApplication.activeModalWidget() or self.window
        is_over = self.done.total() >= STEPS
        if not (is_over and top is self.window):
            QTimer.singleShot(self.rng.choice((1, 5, 10, 40)), self.step)
        if is_over:
            top is self.window or top.close()
        elif isinstance(top, QFileDialog):
            self.choose_a_file(top)
        else:
            workspace = self.window.desk and self.window.desk.workspace
            self.during_jobs += bool(workspace and workspace.session.is_busy)
            act = self.rng.choices((self.click, self.press, self.type, self.menu), (75, 14, 8, 3))[
                0
            ]
            self.done[act.__name__] += 1
            act(top)

    def usable(self, top, kinds=QWidget):
        every = (each for each in top.findChildren(QWidget) if isinstance(each, kinds))
        return [w for w in every if w.isVisible() and w.isEnabled() and not w.size().isEmpty()]

    def click(self, top):
        rng = self.rng
        widgets = self.usable(top, (QAbstractButton, QComboBox, QTabBar, QAbstractItemView))
        # Left to chance alone, it would rarely get through the wizard.
        onward = [w for w in widgets if isinstance(w, QAbstractButton) and w.text() in ONWARD]
        ways = [w for w in widgets if isinstance(w, QTabBar) or w.accessibleName() == "Steps"]
        pools = (widgets, onward or widgets, ways or widgets, self.usable(top))
        if not (pool := rng.choices(pools, (5, 3, 3, 1))[0]):
            return
        widget = rng.choice(pool)
        place = QPoint(rng.randrange(widget.width()), rng.randrange(min(widget.height(), 260)))
        if isinstance(widget, QAbstractButton):
            place = QPoint(8, widget.height() // 2)
        target = widget.viewport() if isinstance(widget, QAbstractScrollArea) else widget
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=place)

    def press(self, top):
        key = getattr(Qt.Key, f"Key_{self.rng.choice(KEYS)}")
        QTest.keyClick(top.focusWidget() or top, key)

    def type(self, top):
        if fields := self.usable(top, QLineEdit):
            field = self.rng.choice(fields)
            field.setFocus()
            field.selectAll()
            text = self.rng.choice(TEXTS)
            QTest.keyClicks(field, text[:8])
            field.insert(text[8:])

    def menu(self, top):
        if top is self.window:
            actions = (a for menu in top.menuBar().actions() for a in menu.menu().actions())
            usable = [a for a in actions if a.isEnabled() and a.text() not in ("", "&Quit")]
            self.rng.choice(usable).trigger()

    def choose_a_file(self, dialog):
        if dialog.fileMode() == QFileDialog.FileMode.Directory:
            path = self.folder / "out"
        elif dialog.acceptMode() == QFileDialog.AcceptMode.AcceptSave:
            path = self.folder / f"saved {self.done.total()}"
        else:
            path = self.rng.choice(sorted(self.folder.glob("*.*")) + sorted(self.folder.glob("*v")))
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()


def test_random_use_causes_no_fault_and_no_hang(user, tmp_path, monkeypatch):
    cases().to_csv(tmp_path / "cases.csv", index=False)
    applications(600).to_csv(tmp_path / "applications.csv", index=False)
    (tmp_path / "out").mkdir()
    faults, details = [], dialogs.bug_details
    monkeypatch.setattr(dialogs, "bug_details", lambda e: faults.append(f"{details(e)}: {e}") or "")
    monkeypatch.setattr(sys, "excepthook", lambda _, error, __: dialogs.bug_details(error))
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    # Nothing may be sent to whatever address it types.
    monkeypatch.setattr("fairgui.gui.window.cluster_address", lambda: None)
    user.click("Parole")
    user.wait(lambda: user.window.desk and user.window.desk.workspace and user.session.is_busy)
    monkey = Monkey(user.window, tmp_path)
    monkey.step()
    user.wait(lambda: monkey.done.total() >= STEPS, STEPS)
    while open_ones := user.visible(QDialog):
        open_ones[-1].close()
        user.wait(lambda: True)
    print(monkey.done, f"{monkey.during_jobs} during jobs, {monkey.longest_pause:.1f} s at most")
    assert not faults, "\n\n".join(dict.fromkeys(faults))
    assert monkey.during_jobs and monkey.longest_pause < 10
