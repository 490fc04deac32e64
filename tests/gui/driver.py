"""Works the window as a user does: by finding what is visible, and clicking or typing on it."""

import time
from itertools import islice

from PySide6.QtCore import QEvent, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMessageBox,
    QTabBar,
    QWidget,
)

from fairgui.gui.tables import GridView
from fairgui.gui.view_pane import ViewPane

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, window):
        self.window = window
        self.clicks = 0

    @property
    def session(self):
        return self.window.desk.workspace.session

    def wait(self, condition, seconds=45):
        deadline = time.monotonic() + seconds
        while True:
            QApplication.processEvents()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            asked = time.monotonic()
            if found := condition():
                return found
            assert time.monotonic() < deadline, f"Timed out. The window says:\n{self.text()}"
            # Reading the whole window is slow, and would starve the job that is being waited for.
            time.sleep(0.005 + min(time.monotonic() - asked, 0.02))

    def visible(self, kind):
        return [widget for widget in self.window.findChildren(kind) if widget.isVisible()]

    def find(self, name, kind=QWidget):
        """The enabled widget with this text or accessible name."""

        def is_named(widget):
            text = widget.text() if isinstance(widget, QAbstractButton) else None
            return name in (text, widget.accessibleName()) and widget.isEnabled()

        return self.wait(lambda: next(filter(is_named, self.visible(kind)), None), 20)

    def click(self, *names):
        for name in names:
            self.clicks += 1
            button = self.find(name, QAbstractButton)
            QTest.mouseClick(button, LEFT, pos=QPoint(8, button.height() // 2))

    def type(self, name, text):
        field = self.find(name)
        field.setFocus()
        field.selectAll()
        QTest.keyClicks(field, text)

    def pick(self, name, option):
        box = self.find(name, QComboBox)
        QTest.mouseClick(box, LEFT)
        at = box.findText(option, Qt.MatchFlag.MatchStartsWith)
        assert at >= 0, f"{name} does not offer {option}"
        box.view().setCurrentIndex(box.model().index(at, 0))
        QTest.keyClick(box.view(), Qt.Key.Key_Return)

    def click_row(self, name, text, *, on_tick=False):
        view = self.find(name, QAbstractItemView)
        model = view.model()
        [index] = self.wait(
            lambda: model.match(model.index(0, 0), Qt.ItemDataRole.DisplayRole, text)
        )
        self.wait(lambda: model.flags(index) & Qt.ItemFlag.ItemIsEnabled)
        self.clicks += 1
        view.scrollTo(index)
        area = view.visualRect(index)
        across = area.left() + (10 if on_tick else 60)
        QTest.mouseClick(view.viewport(), LEFT, pos=QPoint(across, area.center().y()))

    def step(self, name):
        self.click_row("Steps", name)

    def tab(self, name):
        [bar] = self.wait(lambda: self.visible(QTabBar))
        at = [bar.tabText(at).split("  ")[0] for at in range(bar.count())].index(name)
        QTest.mouseClick(bar, LEFT, pos=bar.tabRect(at).center())

    def with_file(self, path, action):
        """Do something that opens a file dialog, and give it the path."""

        def answer():
            for dialog in self.visible(QFileDialog):
                timer.stop()
                dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
                dialog.accept()

        timer = QTimer(interval=10)
        timer.timeout.connect(answer)
        timer.start()
        try:
            action()
            assert not timer.isActive(), "No file dialog opened"
        finally:
            timer.stop()

    def open_file(self, job, path):
        self.with_file(path, lambda: self.click(job))

    def export(self, path, button="Export PDF…"):
        self.step("Report")
        self.with_file(path, lambda: self.click(button))
        self.wait_for("Saved to")

    def menu(self, text):
        actions = (a for menu in self.window.menuBar().actions() for a in menu.menu().actions())
        [action] = [a for a in actions if a.text().replace("&", "") == text.replace("&", "")]
        assert action.isEnabled()
        action.trigger()

    def answering(self, answer, action):
        """Do something that asks a question, and click this answer."""

        def click():
            for box in self.visible(QMessageBox):
                timer.stop()
                [chosen] = [b for b in box.buttons() if b.text().replace("&", "") == answer]
                QTest.mouseClick(chosen, LEFT)

        timer = QTimer(interval=10)
        timer.timeout.connect(click)
        timer.start()
        action()
        self.wait(lambda: not timer.isActive(), 20)

    def save_project(self, path, *, embed=False):
        self.menu("Save project as…")
        self.click(*["Put a copy of the data in the project"] * embed)
        self.with_file(path, lambda: self.click("OK"))
        self.wait(lambda: self.window.desk.workspace.keeper.path == path)

    def dismiss_message(self):
        [box] = self.wait(lambda: self.visible(QMessageBox))
        text = box.text()
        QTest.mouseClick(box.button(QMessageBox.StandardButton.Ok), LEFT)
        return text

    def text(self):
        """Everything in the visible labels and tables."""
        cells = [
            str(c)
            for table in self.visible(GridView)
            for row in islice(table.grid.rows, 200)
            for c in row
        ]
        return "\n".join([*(label.text() for label in self.visible(QLabel)), *cells])

    def wait_for(self, words):
        self.wait(lambda: words in self.text())

    def view(self):
        """The visible view's text, once it is fully drawn and current."""
        self.wait(
            lambda: (
                (panes := self.visible(ViewPane)) and self.session.results and panes[0].is_settled
            )
        )
        self.window.grab()
        return self.text()

    def wait_for_models(self):
        def is_done():
            session = self.window.desk and self.window.desk.workspace and self.session
            return session and not session.is_busy

        self.wait(is_done)
