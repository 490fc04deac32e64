"""Sheets, pasted cells, counts, joins, filters and the Data step, by clicking."""

import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from fairgui.cli.command import main
from fairgui.gui import dialogs
from fairgui.gui.chart import FigureWidget
from fairgui.gui.data_warning import DataWarning
from fairgui.gui.tables import GridView
from tests.data.test_formats import write_xlsx
from tests.helpers import applications, cases, pdf_text, selections

GOOD = "Good for them, like a loan or a job"


def export_and_repeat(user, folder, data):
    """The exported plan gives the command the same tables. Returns the report's text."""
    folder.mkdir()
    user.export(folder, "Export everything…")
    again = folder / "again"
    assert main([str(data), "--out", str(again), "--plan", str(folder / "plan.json")]) == 0
    assert (again / "gaps.csv").read_bytes() == (folder / "gaps.csv").read_bytes()
    return pdf_text((folder / "report.pdf").read_bytes())


def test_an_excel_export_with_its_demographics_in_a_second_file(user, tmp_path):
    people = selections({"Women": (12, 40), "Men": (48, 80)})
    rows = [[f"C{n}", "2024-05-17", decision] for n, decision in enumerate(people.decision)]
    rows += [[f"C{n}", "2023-05-17", "yes"] for n in range(120, 130)]
    sheet = [["Hiring round"], [], ["Case", "Applied", "Decision"], *rows, ["Total", "", 130]]
    write_xlsx(tmp_path / "hiring.xlsx", Older=sheet[:9], Current=sheet)
    demographics = pd.DataFrame({"case": [f"c{n}" for n in range(120)], "Sex": people.group})
    pd.concat([demographics, demographics[:1].assign(Sex="Men")]).to_csv(
        tmp_path / "people.csv", index=False
    )

    user.open_file("Audit decisions", tmp_path / "hiring.xlsx")
    user.wait_for("holds 2 tables")
    user.pick("Sheet", "Current")
    user.wait_for("Skipped above the table: “Hiring round”")
    assert "Skipped in or under the table: “Total 130”" in user.text()
    user.step("+ Second file")
    user.with_file(tmp_path / "people.csv", lambda: user.click("Choose the second file…"))
    user.wait_for("would multiply rows")
    user.pick("If a key has differing rows", "Take the first")
    user.wait_for("Matched: 120 rows")
    user.step("+ Filter rows")
    user.pick("Column to filter by", "Applied")
    user.type("From", "2024")
    user.wait_for("120 of 130 rows are kept")
    user.click("Next", "Next", GOOD, "Next", "Next", "Run the audit")
    assert "30.0% of the Women group (12 of 40)" in user.view()
    text = export_and_repeat(user, tmp_path / "out", tmp_path / "hiring.xlsx")
    assert (
        "Rows read 131 Set aside: total or note 1 Set aside: filtered out (kept: Applied is "
        "from 2024) 10 Rows audited 120" in text
    )
    assert "C17" not in text


def test_typed_and_pasted_counts(user, tmp_path):
    user.click("Check a table of counts")
    QApplication.clipboard().setText("Sex\tApplied\tHired\nWomen\t40\t12\nMen\t80\t480\n")
    user.click("Paste", "Good for them, like a job", "Run the audit")
    assert "Row 2 has more selected than its total" in user.text()
    grid = user.find("Counts")
    grid.setCurrentCell(1, 2)
    QTest.keyClick(grid, Qt.Key.Key_F2)
    QTest.keyClicks(grid.findChild(QLineEdit), "48")
    user.click("Run the audit")
    assert "30.0% of the Women group (12 of 40) were selected, against 60.0%" in user.view()
    export_and_repeat(user, tmp_path / "out", tmp_path / "out" / "typed-counts.csv")


def test_correcting_typed_counts_keeps_the_reports_text(user, monkeypatch):
    monkeypatch.setattr(dialogs, "save_or_discard", lambda *_: "discard")
    user.click("Check a table of counts")
    QApplication.clipboard().setText("Sex\tApplied\tHired\nWomen\t40\t12\nMen\t80\t48\n")
    user.click("Paste", "Good for them, like a job", "Run the audit")
    user.view()
    user.step("Report")
    user.type("Conclusion", "My view")
    user.window.start_job("counts")
    user.find("Counts").item(0, 2).setText("13")
    user.click("Run the audit")
    user.wait_for("(13 of 40)")
    user.step("Report")
    assert user.find("Conclusion").toPlainText() == "My view"
    user.wait_for("Your text is about another file")


def test_pasted_cells_with_a_count_column(user):
    counts = selections({"Women": (12, 40), "Men": (48, 80)}).value_counts().reset_index()
    QApplication.clipboard().setText(
        counts.rename(columns={"group": "Sex"}).to_csv(sep="\t", index=False)
    )
    user.click("Paste cells from a spreadsheet", "Next")
    assert "Is “count” a count of people?" in user.text()
    user.pick("Column of counts", "The number of people in count")
    user.click("Next", GOOD, "Next", "Next", "Run the audit")
    assert "(12 of 40)" in user.view()


def test_the_data_step_its_remedies_and_column_kinds(user, tmp_path):
    data = (
        cases().rename(columns={"outcome": "reoffended"}).assign(risk=["Low", "Mid", "High"] * 300)
    )
    data.loc[:4, "age"] = 999
    data.to_csv(tmp_path / "cases.csv", index=False)
    user.open_file("Train and audit models", tmp_path / "cases.csv")
    user.step("+ Column kinds")
    user.click_row("Columns", "risk")
    user.pick("Kind", "Ordered")
    user.click_row("Order, lowest first", "High")
    user.click(
        "Move down", "Move down", "Next", "Next", GOOD, "Next", "Next", "Next", "Run the audit"
    )
    user.view()
    assert user.session.plan.preparation.kinds[0].order == ("Low", "Mid", "High")

    user.wait_for("The data checks found “age has a value out of range”")
    user.click("See the checks")
    user.step("Fairness")
    assert not user.visible(DataWarning)
    user.step("Data  (2)")
    user.click("age has a value out of range: Read it as empty")
    user.wait(lambda: user.session.results and "out of range" not in user.view())
    user.click("An empty unit reveals sex: Leave it out of the models")
    user.wait_for_models()
    assert user.session.results.left_out == {"unit": "by choice"}
    assert user.session.results.groupings[1].sizes["Not recorded"] == 5
    for tab in ("Missing values", "Charts", "Proxies"):
        user.tab(tab)
        user.view()
        assert user.visible(FigureWidget), tab
    user.tab("Representation")
    user.view()
    user.click("Population shares…")
    user.type("Female", "50")
    user.click("OK")
    user.wait_for("The Female group is under-represented")
    text = export_and_repeat(user, tmp_path / "out", tmp_path / "cases.csv")
    assert "The Female group is under-represented" in text
    assert "“999” in “age”" in text


def test_a_check_on_who_is_audited_is_settled_before_any_result(user, tmp_path):
    data = applications().drop(columns=["score", "pay"]).rename(columns={"outcome": "repaid"})
    is_early = data.day < "2023-09-01"
    data[is_early | (data.repaid == "yes")].to_csv(tmp_path / "loans.csv", index=False)
    user.open_file("Audit decisions", tmp_path / "loans.csv")
    user.click("Next", "Next", GOOD, "Next", "Next")
    user.click("Recent cases nearly all ended the same way: Set the later rows aside")
    user.wait_for(f"{(~is_early & (data.repaid == 'yes')).sum()}.")
    user.click("Run the audit")
    user.view()
    assert user.session.results.table.row_count == is_early.sum()
    user.export(tmp_path / "report.pdf")
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert (
        "Rows were set aside by day" in text
        and "Recent cases nearly all ended the same way" not in text
    )


def test_the_table_scrolls_to_the_last_of_a_million_rows(user, tmp_path):
    counts = "Sex,Decision,n\nF,yes,200000\nF,no,300000\nM,yes,250000\nM,no,250000\n"
    (tmp_path / "typed-counts.csv").write_text(counts)
    user.open_file("Audit decisions", tmp_path / "typed-counts.csv")
    user.click("Next")
    user.pick("Column of counts", "The number of people in n")
    user.click("Next", GOOD, "Next", "Next", "Run the audit")
    user.view()
    user.step("Data")
    user.tab("Table")
    [table] = user.wait(lambda: user.visible(GridView))
    QTest.keyClick(table, Qt.Key.Key_Down)
    QTest.keyClick(table, Qt.Key.Key_End, Qt.KeyboardModifier.ControlModifier)
    last = table.rowAt(table.viewport().height() // 2)
    assert last > 999_950
    assert list(table.grid.rows[-1]) == ["1,000,000", "M", "no"]


def test_cook_countys_race_labels_become_four_groups(user, public_data):
    user.open_file("Audit decisions", public_data("cook_county_charge_reduction.csv.gz"))
    user.click("Next")
    user.pick("Column of decisions", "charge_reduced")
    user.click("Next", GOOD, "Next")
    user.click_row("Protected attributes", "race")
    for values in (
        ("HISPANIC", "White [Hispanic", "White/Black"),
        ("American Indian", "Asian", "Unknown", "Not recorded"),
    ):
        for value in values:
            user.click_row("Values and their groups", value)
        user.click("Merge selected")
    user.click("Next", "Run the audit")
    user.view()
    [race] = [each for each in user.session.results.groupings if each.attribute == "race"]
    assert sorted(race.sizes.values()) == [52, 544, 749, 2679]


def test_a_warning_can_be_dismissed_and_a_new_audit_begun(user, tmp_path):
    data = applications().drop(columns=["score", "pay"]).rename(columns={"outcome": "repaid"})
    data[(data.day < "2023-09-01") | (data.repaid == "yes")].to_csv(tmp_path / "a.csv", index=False)
    user.open_file("Audit decisions", tmp_path / "a.csv")
    user.click("Next", "Next", GOOD, "Next", "Next", "Run the audit")
    user.wait_for("The data checks found “Recent cases")
    user.click("Dismiss")
    assert not user.visible(DataWarning)
    user.step("Data  (1)")
    user.answering("Discard", lambda: user.menu("New audit"))
    user.wait_for("Audit decisions")
