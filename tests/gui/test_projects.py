"""Projects and the report builder, by clicking."""

import hashlib

import pytest
from msgspec.structs import replace
from PIL import Image
from PySide6.QtWidgets import QAbstractButton

from fairgui.audit.plan import load_plan
from fairgui.audit.stored import json_of
from fairgui.data.options import ReadOptions
from fairgui.gui.chart import FigureWidget
from fairgui.gui.places import own_folder
from fairgui.gui.recent import Autosave
from fairgui.project.opening import Project
from tests.helpers import applications, pdf_text


@pytest.fixture
def data(user, tmp_path):
    applications(1000).to_csv(path := tmp_path / "q1.csv", index=False)
    user.open_file("Audit decisions", path)
    user.click(
        "Next", "Next", "Good for them, like a loan or a job", "Next", "Next", "Run the audit"
    )
    user.view()
    return path


def set_lowest_ratio(user, text):
    user.click("Tolerance and tests…")
    user.type("Lowest ratio of decision rates", text)
    user.click("OK")
    user.view()


def previewed(user):
    page = user.window.desk.workspace.report
    user.wait(lambda: page.is_previewed)
    user.window.grab()
    return pdf_text(page.preview.pdf)


def test_a_report_is_built_saved_reopened_and_verified(user, data, tmp_path):
    set_lowest_ratio(user, "0.9")
    user.menu("Undo")
    assert user.session.plan.rules.lowest_ratio == 0.8
    user.view()
    user.menu("Redo")
    user.view()
    user.step("Report")
    Image.new("RGB", (90, 30), "navy").save(tmp_path / "logo.png")
    user.with_file(tmp_path / "logo.png", lambda: user.click("Add a logo…"))
    user.tab("Sections")
    user.click_row("Sections", "Data checks")
    user.type("Commentary", "We checked the source.")
    user.click("Up")
    user.tab("Findings")
    user.pick("Rating", "High")
    user.type("Recommendation", "Retrain the panel.")
    user.type("Management's response", "Agreed.")
    text = previewed(user)
    assert "3 Data checks" in text and "We checked the source." in text
    assert "Rating High Recommendation Retrain the panel. Management's response Agreed." in text
    assert text.count("Lowest ratio tolerated") == 3
    user.menu("Undo")
    assert user.session.plan.report.responses[0].reply == ""
    user.menu("Redo")

    user.save_project(tmp_path / "review.fairgui")
    user.menu("Close audit")
    user.click("review")
    user.view()
    assert user.window.windowTitle() == "review.fairgui – FairGUI"
    user.step("Report")
    assert previewed(user) == text
    user.click("Verify…")
    filed = tmp_path / "verified.pdf"
    user.with_file(filed, lambda: (user.click("Save as PDF…"), user.wait(filed.exists)))
    user.wait_for("Saved to")
    user.dismiss_message()
    sha256 = hashlib.sha256((tmp_path / "review.fairgui").read_bytes()).hexdigest()
    assert all(words in pdf_text(filed.read_bytes()) for words in ("figures match", sha256))
    for name, suffix in (("Word", "docx"), ("Excel", "xlsx")):
        user.export(path := tmp_path / f"report.{suffix}", f"Export {name}…")
        user.wait(path.exists)


def test_closing_asks_about_unsaved_changes_and_can_save_them(user, data, tmp_path):
    user.answering("Cancel", lambda: user.menu("Close audit"))
    assert "Saved" not in user.text()
    user.save_project(path := tmp_path / "a.fairgui")
    user.wait_for("Saved")
    set_lowest_ratio(user, "0.7")
    assert "•" in user.window.windowTitle()
    user.answering("Save", lambda: user.menu("Close audit"))
    user.wait(lambda: not user.window.desk.workspace)
    user.window.open_data(path)
    user.view()
    assert user.session.plan.rules.lowest_ratio == 0.7


def test_unsaved_work_is_offered_after_a_crash(user, data):
    set_lowest_ratio(user, "0.75")
    keeper = user.window.desk.workspace.keeper
    keeper.autosave()
    user.wait(lambda: not keeper._autosaving.progress)
    assert not Autosave.abandoned()
    path, content = keeper._autosave.path, keeper._autosave.path.read_bytes()
    user.answering("Discard", lambda: user.menu("Close audit"))
    assert not path.exists()

    path.write_bytes(content)
    user.window.desk.close_audit()
    user.wait_for("work on “q1.csv” was unsaved")
    user.click("Recover")
    user.view()
    assert user.session.plan.rules.lowest_ratio == 0.75 and user.session.history
    assert user.window.desk.workspace.keeper.is_modified


def test_without_its_data_a_project_is_a_record_until_the_file_is_found(user, data, tmp_path):
    finding = user.session.results.systems[0].fairness.attributes[0].findings[0]
    user.save_project(path := tmp_path / "a.fairgui")
    user.menu("Close audit")
    moved = data.rename(tmp_path / "moved.csv")
    data.write_text(moved.read_text().replace("yes", "no", 1))
    user.window.open_data(path)
    user.wait_for("has changed since this project was saved")
    user.wait_for(f"{finding.rate.numerator} of {finding.rate.denominator}")
    user.step("Group results")
    user.wait(lambda: user.visible(FigureWidget))
    user.with_file(tmp_path / "r.pdf", lambda: user.click("Export PDF…"))
    user.wait_for("Saved to")
    user.with_file(moved, lambda: user.click("Find the data…"))
    user.view()
    assert user.session.table.data == moved


def test_repeating_on_a_file_with_a_renamed_column(user, data, tmp_path):
    user.step("Report")
    user.type("Conclusion", "About the first quarter.")
    user.save_project(tmp_path / "a.fairgui")
    later = applications(1000, seed=9).rename(columns={"decision": "Final decision"})
    later.to_excel(tmp_path / "q2.xlsx", index=False)
    user.with_file(tmp_path / "q2.xlsx", lambda: user.menu("Repeat on a new file…"))
    assert user.find("decision").currentText() == "Final decision"
    user.click("OK")
    user.wait(lambda: user.session.table.name == "q2.xlsx")
    user.tab("Changes")
    assert "that “q1.csv” has too" in user.view()
    assert not user.session.plan.report.conclusion


def test_a_chart_is_saved_as_svg(user, tmp_path):
    user.click("Hiring")
    user.view()
    user.tab("Groups")
    user.view()
    assert user.find("Save the chart: Rates by Sex", QAbstractButton)
    user.with_file(
        path := tmp_path / "rates.svg", lambda: user.click("Save the chart: Rates by Sex")
    )
    user.wait(path.exists)
    assert "Female" in path.read_text()


def conclude(user):
    user.step("Report")
    user.type("Conclusion", "Weeks of work.")


def crash(user):
    """Close the audit, leaving its autosaved copy behind."""
    user.window.desk.workspace.keeper.autosave()
    [copy] = user.wait(lambda: list((own_folder() / "recovery").glob("*.fairgui")))
    content = copy.read_bytes()
    user.answering("Discard", lambda: user.menu("Close audit"))
    copy.write_bytes(content)
    user.window.desk.close_audit()


def test_another_plan_for_the_same_file_keeps_what_was_written(user, data, tmp_path):
    other = replace(user.session.plan, reading=ReadOptions(encoding="utf-8"))
    (tmp_path / "plan.json").write_bytes(json_of(other))
    conclude(user)
    user.with_file(tmp_path / "plan.json", lambda: user.menu("Apply a plan…"))
    user.wait(lambda: user.session.plan.reading == other.reading)
    assert user.session.plan.report.conclusion == "Weeks of work."
    user.with_file(data, lambda: user.menu("Repeat on a new file…"))
    assert "the file that was audited" in user.dismiss_message()


def test_no_export_replaces_the_open_project_or_its_original_data(user, data, tmp_path):
    user.save_project(project := tmp_path / "audit.fairgui", embed=True)
    user.menu("Close audit")
    user.window.open_data(project)
    user.view()
    before = project.read_bytes(), data.read_bytes()
    user.step("Report")
    user.with_file(tmp_path, lambda: user.click("Export everything…"))
    user.wait_for("Saved to")
    for target in (project, data):
        user.answering("Yes", lambda t=target: user.with_file(t, lambda: user.click("Export PDF…")))
        assert "would overwrite" in user.dismiss_message()
    assert (tmp_path / "report.docx").exists()
    assert (project.read_bytes(), data.read_bytes()) == before


def test_saving_an_old_recovered_copy_over_newer_work_asks_first(user, data, tmp_path):
    user.save_project(project := tmp_path / "a.fairgui")
    set_lowest_ratio(user, "0.7")
    crash(user)
    user.window.open_data(project)
    user.view()
    conclude(user)
    user.answering("Save", lambda: user.menu("Close audit"))
    user.click("Recover")
    user.view()
    user.answering("Cancel", lambda: user.menu("Save project"))
    assert Project.read(project).manifest.plan.report.conclusion == "Weeks of work."


def test_text_is_recovered_though_the_data_has_changed(user, data, tmp_path):
    conclude(user)
    crash(user)
    applications(900).to_csv(data, index=False)
    user.with_file(
        plan := tmp_path / "plan.json",
        lambda: user.answering("Save its plan and text…", lambda: user.click("Recover")),
    )
    assert load_plan(plan).report.conclusion == "Weeks of work."
    assert Autosave.abandoned()


def test_repeating_asks_whether_the_new_file_ends_in_totals(user, data, tmp_path):
    user.session.set_plan(replace(user.session.plan, reading=ReadOptions(footer_rows=1)))
    user.view()
    user.save_project(tmp_path / "q1.fairgui")
    applications(900).to_csv(new := tmp_path / "q2.csv", index=False)
    user.answering("No", lambda: user.with_file(new, lambda: user.menu("Repeat on a new file…")))
    user.wait(lambda: user.session.plan.earlier)
    assert user.session.table.row_count == 900
