"""On every page: names for screen readers, a way there by keyboard, and room at 1280 × 720."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAccessible
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QDialog,
    QHeaderView,
    QLabel,
    QLineEdit,
    QPlainTextEdit,
    QRadioButton,
    QSlider,
    QTabBar,
    QToolButton,
    QWidget,
)

from fairgui.gui.widgets import Fold
from fairgui.views.catalogue import VIEWS
from tests.helpers import applications

CONTROLS = (
    *(QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox),
    *(QLineEdit, QPlainTextEdit, QSlider, QTabBar),
)


def is_part_of_another(widget):
    inner = isinstance(widget, QHeaderView | QToolButton) or widget.inherits("QTableCornerButton")
    return inner or isinstance(widget.parent(), QComboBox | QAbstractSpinBox)


def faults(user, where):
    top = (user.visible(QDialog) or [user.window])[-1]
    for fold in user.visible(Fold):
        fold.set_open(True)
    user.wait(lambda: True)
    chain, widget = set(), top.nextInFocusChain()
    while widget not in chain:
        chain.add(widget)
        widget = widget.nextInFocusChain()
    for widget in top.findChildren(QWidget):
        if isinstance(widget, CONTROLS) and widget.isVisible() and not is_part_of_another(widget):
            name = QAccessible.queryAccessibleInterface(widget).text(QAccessible.Text.Name)
            if not (name or isinstance(widget, QTabBar)):
                yield where, type(widget).__name__, "has no name"
            # The arrow keys move between radio buttons.
            takes_tab = widget.focusPolicy() & Qt.FocusPolicy.TabFocus
            if not (widget in chain and (takes_tab or isinstance(widget, QRadioButton))):
                yield where, name, "cannot be reached"
    needs = top.minimumSizeHint()
    if needs.width() > 1280 or needs.height() > 690:
        yield where, needs, "does not fit"


def test_every_page_and_dialog(user):
    found = list(faults(user, "start"))
    user.click("Parole")
    user.wait_for_models()
    workspace = user.window.desk.workspace
    for kind in (kind for kind in VIEWS if kind.is_offered(user.session.plan)):
        workspace.show_view(kind)
        user.view()
        found += faults(user, kind.tab)
    user.menu("Report")
    for tab in ("Cover", "Sections", "Findings"):
        user.tab(tab)
        found += faults(user, tab)
    for item in ("Preferences…", "Save project as…", "Check a table of counts…", "Guide"):
        user.menu(item)
        found += faults(user, item)
        user.visible(QDialog)[-1].reject()
    user.click("Tolerance and tests…")
    found += faults(user, "Tolerance")
    user.visible(QDialog)[-1].reject()
    user.click("Change set-up…")
    for page in (
        "File",
        "+ ",
        "+ Filter",
        "+ Column",
        "What",
        "Meaning",
        "Groups",
        "Inputs",
        "Sum",
    ):
        user.wait(lambda: user.window.desk.wizard.answers)
        user.step(page)
        found += faults(user, page)
    assert not found


def test_counts_are_typed_as_in_a_spreadsheet(user):
    special = {"\t": Qt.Key.Key_Tab, "\r": Qt.Key.Key_Return, "<": Qt.Key.Key_Delete}

    def press(keys):
        for key in keys:
            QTest.keyClick(user.wait(QApplication.focusWidget), special.get(key, key))

    user.click("Check a table of counts")
    grid = user.find("Counts")
    grid.window().activateWindow()
    press("Sex\rF\t100\t30\tM\t100\t5\rX\r")
    grid.setCurrentCell(2, 0)
    press("<\t")
    cells = [[grid.item(down, across).text() for across in range(3)] for down in range(2)]
    assert cells == [["F", "100", "30"], ["M", "100", "5"]] and grid.item(2, 0).text() == ""
    assert isinstance(QApplication.focusWidget(), QRadioButton)
    press(" \tpromoted\r")
    user.wait_for("5.0% of the “M” group (5 of 100) were promoted")
    assert "by Sex" in user.view()


def test_the_wizard_is_worked_with_enter_and_no_dialog_clips_its_text(user, tmp_path):
    applications(300).to_csv(data := tmp_path / "d.csv", index=False)
    user.open_file("Audit decisions", data)
    user.find("Next")
    QTest.keyClick(user.window.focusWidget(), Qt.Key.Key_Return)
    user.wait_for("What does the file hold?")
    user.click("Cancel", "Parole")
    user.wait_for_models()
    user.click("Save project")
    user.wait_for("It will hold")
    [dialog] = user.visible(QDialog)
    for text in dialog.findChildren(QLabel):
        assert text.height() >= text.heightForWidth(text.width()), text.text()
    dialog.reject()
