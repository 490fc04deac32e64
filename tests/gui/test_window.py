"""Changing an audit, cancelling, and things going wrong."""

import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel, QLineEdit, QMessageBox

from fairgui.audit.examples import EXAMPLES
from fairgui.document.blocks import Grid, Lead, Paragraph, View
from fairgui.gui import system_libraries
from fairgui.gui.tables import GridView
from fairgui.gui.view_content import ViewContent
from fairgui.models import catalogue
from tests.helpers import selections


@pytest.fixture
def forest_that(monkeypatch):
    """Replaces how the forest is fitted."""

    def replace_fit(fit):
        kinds = [replace(k, fit=fit) if k.key == "forest" else k for k in catalogue.MODELS]
        monkeypatch.setattr(catalogue, "MODELS", kinds)

    return replace_fit


def open_decisions(user, path, data):
    data.to_csv(path, index=False)
    user.open_file("Audit decisions", path)
    user.click("Next", "Next", "Good for them, like a loan or a job", "Next")
    user.click_row("Protected attributes", "group", on_tick=True)
    user.click("Next", "Run the audit")


def test_a_new_reference_retrains_nothing_and_a_new_seed_outdates_the_models(user):
    user.click("Parole")
    user.wait_for_models()
    before = [model.trained for _, model in user.session.results.models]
    user.tab("Groups")
    user.click("Edit groups…")
    user.pick("Reference group", "Highland")
    user.click("Apply changes")
    user.wait_for("against the Highland group")
    assert [model.trained for _, model in user.session.results.models] == before

    user.step("Models")
    user.click("Advanced")
    user.type("Seed", "5\r")
    user.wait(lambda: user.session.results and user.session.plan.seed == 5)
    assert "Majority baseline" not in user.view()
    assert user.text().count("Not trained") == 3


def test_cancelling_one_model_leaves_the_others(user, forest_that):
    started, stopped = threading.Event(), threading.Event()

    def until_cancelled(rows, settings):
        progress = rows.progress
        started.set()
        while not progress.cancelled:
            stopped.wait(0.01)
        stopped.set()
        progress.check()

    forest_that(until_cancelled)
    user.click("Parole")
    user.step("Models")
    assert started.wait(60)
    user.click("Cancel Random forest")
    assert "Cancelled" in user.text()
    assert stopped.wait(60)
    user.wait_for_models()
    assert [system.key for system, _ in user.session.results.models] == ["logistic", "xgboost"]


def test_a_bug_is_shown_without_its_data_and_the_work_stays_open(user, forest_that):
    secret = "a row of data".upper()

    def broken(*_):
        raise ValueError(secret)

    forest_that(broken)
    user.click("Parole")
    user.click("Copy details")
    details = QApplication.clipboard().text()
    assert "ValueError" in details
    assert secret not in details
    user.wait_for_models()
    assert len(user.session.results.models) == 2


def test_closing_the_window_in_the_middle_of_training_is_clean(user):
    user.click("Parole")
    user.view()
    assert user.session.is_busy
    assert user.window.close()


def test_swapping_the_sides_swaps_their_words_and_asks_again_which_is_good(user):
    user.click("Loans")
    before = user.view()
    user.click("Change set-up…")
    user.step("Meaning")
    user.click("Decision Refused: Positive")
    assert "good or bad" in user.text()
    user.click("Bad for them, like a refusal or a high-risk rating", "Apply changes")
    user.wait_for("were refused, which is bad for them")
    assert "44.1% of the “65 or more” group (1,280 of 2,901) were approved" in before
    assert "55.9% of the “65 or more” group (1,621 of 2,901) were refused" in user.view()


def test_a_name_still_being_typed_goes_to_its_own_attribute(user):
    user.click("Loans", "Change set-up…")
    user.step("Groups")
    table = user.find("Values and their groups")
    table.setCurrentCell(3, 1)
    QTest.keyClick(table, Qt.Key.Key_F2)
    QTest.keyClicks(table.findChild(QLineEdit), "Retired")
    user.click_row("Protected attributes", "Sex")
    user.click("Apply changes")
    user.wait_for("of the Retired group")


def test_next_months_file_keeps_the_answers_that_still_fit(user, tmp_path):
    data = selections({"G": (12, 40), "R": (48, 80)})
    open_decisions(user, tmp_path / "a.csv", data)
    data.loc[0, "decision"] = "Withdrawn"
    data.to_csv(tmp_path / "b.csv", index=False)
    user.click("Change set-up…")
    user.step("File")
    user.open_file("Choose another file…", tmp_path / "b.csv")
    user.wait_for("“Meaning” needs another look")
    user.pick("Header row", "2")
    user.wait_for("Header: Row 2")
    user.pick("Header row", "Automatic")
    user.click("Next", "Next", "Decision Withdrawn: Set aside")
    user.answering("Discard", lambda: user.click("Apply changes"))
    user.wait_for("(11 of 39)")


def test_the_tolerance_can_be_changed(user):
    user.click("Hiring")
    assert "2 show a disparity" in user.view()
    user.click("Tolerance and tests…")
    user.type("Lowest ratio of decision rates", "0.3")
    user.type("Highest ratio of decision rates", "3")
    user.click("OK")
    assert "none shows a disparity" in user.view()


def test_three_attributes_can_be_combined(user):
    user.click("Hiring", "Change set-up…")
    user.step("Groups")
    user.click_row("Protected attributes", "Role", on_tick=True)
    user.click("Apply changes")
    user.wait(lambda: len(user.session.plan.protected) == 3)
    user.tab("Intersections")
    user.click("Combine…", "Sex", "Ethnicity", "Role", "OK")
    assert "Female × Coastal × Sales" in user.view()


def test_a_plan_can_be_saved_and_used_again(user, tmp_path):
    open_decisions(user, tmp_path / "a.csv", selections({"G": (12, 40), "R": (48, 80)}))
    user.view()
    user.with_file(tmp_path / "plan.json", lambda: user.menu("&Save plan…"))
    user.answering("Discard", lambda: user.menu("Close audit"))
    selections({"G": (10, 50), "R": (48, 80)}).to_csv(tmp_path / "b.csv", index=False)
    user.open_file("Audit decisions", tmp_path / "b.csv")
    user.with_file(tmp_path / "plan.json", lambda: user.click("Use a saved plan…"))
    assert "(10 of 50)" in user.view()


def test_markup_and_formulas_stay_text(user, tmp_path):
    open_decisions(
        user,
        tmp_path / "a.csv",
        selections({"<b>x</b> & y": (12, 40), "=SUM(A1)": (9, 30), "R": (48, 80)}),
    )
    user.tab("Groups")
    user.view()
    labels = [label for label in user.visible(QLabel) if "<b>x</b> & y" in label.text()]
    assert labels
    assert all(label.textFormat() == Qt.TextFormat.PlainText for label in labels)
    user.click("Copy")
    assert "\n'=SUM(A1)" in QApplication.clipboard().text()


def test_an_empty_file_and_too_few_rows_are_explained_in_the_wizard(user, tmp_path):
    (tmp_path / "empty.csv").touch()
    user.open_file("Train and audit models", tmp_path / "empty.csv")
    user.wait_for("“empty.csv” is empty.")
    (tmp_path / "few.csv").write_text("sex,outcome\nF,yes\nM,no\nF,no\n")
    user.open_file("Choose another file…", tmp_path / "few.csv")
    user.click("Next", "Next", "Good for them, like a loan or a job")
    assert "too few rows to train on" in user.text()


def test_a_failed_export_loses_nothing(user, tmp_path, monkeypatch):
    def refuse(_):
        raise PermissionError(13, "Permission denied")

    user.click("Hiring")
    user.step("Report")
    user.type("Conclusion", "Kept.")
    with monkeypatch.context() as patch:
        patch.setattr("os.fsync", refuse)
        user.with_file(tmp_path / "report.pdf", lambda: user.click("Export PDF…"))
        assert "Choose a folder that you can write to" in user.dismiss_message()
    assert not list(tmp_path.iterdir())
    user.export(tmp_path / "report.pdf")
    assert user.session.plan.report.conclusion == "Kept."


def test_an_unsaved_conclusion_is_not_dropped_without_asking(user):
    user.click("Hiring")
    user.step("Report")
    user.type("Conclusion", "An hour's work.")
    QTimer.singleShot(50, lambda: user.visible(QMessageBox)[0].reject())
    assert not user.window.close()
    assert user.session.plan.report.conclusion == "An hour's work."


def test_a_missing_system_library_names_its_package(monkeypatch):
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setitem(system_libraries.ALWAYS, "libabsent.so.1", "libabsent1")
    assert "libabsent1" in system_libraries.missing_libraries_message()


def test_a_long_table_keeps_its_place_while_rows_arrive(qtbot):
    def with_rows(count):
        cards = [Paragraph(f"Card {number}") for number in range(count - 90)]
        rows = [[str(number)] for number in range(count)]
        return View("Search", [Lead(f"{count} so far"), *cards], [Grid("All", ["Row"], rows)])

    qtbot.addWidget(content := ViewContent())
    content.show()
    content.draw(with_rows(90))
    qtbot.waitUntil(lambda: content.is_complete)
    content.findChild(GridView).verticalScrollBar().setValue(40)
    content.draw(with_rows(91))
    qtbot.waitUntil(lambda: content.is_complete)
    qtbot.wait(50)
    [table] = [each for each in content.findChildren(GridView) if each.isVisible()]
    assert (len(table.grid.rows), table.rowAt(0)) == (91, 40)


def test_a_file_dialog_whose_audit_is_replaced_meanwhile_counts_as_cancelled(user):
    user.click("Hiring")
    user.view()
    old, save = user.session, user.find("Save view…")
    user.window.desk.open_example(EXAMPLES[1])
    # The dialog stays open until the other audit arrives.
    save.clicked.emit()
    assert user.session is not old and not user.visible(QFileDialog)


def test_edit_groups_opens_on_the_attribute_in_view(user):
    user.click("Hiring")
    user.tab("Groups")
    user.view()
    last = user.session.plan.attributes[-1]
    user.pick("Attribute", last)
    user.wait_for(f"Rates by {last}")
    user.click("Edit groups…")
    user.wait_for(f"Groups by {last}")
