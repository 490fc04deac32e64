"""The further analyses and the templates, by clicking."""

import datetime

import numpy as np
import pandas as pd
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from fairgui.gui.chart import FigureWidget
from tests.helpers import applications, pdf_text

GOOD = "Good for them, like a loan or a job"


def opened(user, tmp_path, job="Audit decisions", **columns):
    applications().assign(**columns).drop(columns="outcome").to_excel(
        tmp_path / "a.xlsx", index=False
    )
    user.open_file(job, tmp_path / "a.xlsx")
    user.click("Next")


def test_a_local_law_144_summary_from_a_spreadsheet(user, tmp_path):
    data = applications().drop(columns=["outcome", "decision"])
    data.assign(sex=data.sex.replace("", "Prefer not to say")).to_excel(
        tmp_path / "a.xlsx", index=False
    )
    user.open_file("Make a summary for NYC Local Law 144", tmp_path / "a.xlsx")
    user.click("Next")
    assert "Does the tool select people, or score them?" in user.text()
    user.click("Next")
    assert user.find("Positive end").currentText() == "above the median"
    user.click(GOOD, "Next", "Next", "Run the audit")
    assert "The scoring rate is" in user.view()
    user.click("Export public summary…")
    assert str(datetime.date.today().year) in user.find("Date of the audit").text()
    for name in ("The tool", "In use here since"):
        user.type(name, "Entered")
    user.type("Source and explanation of the data", "Our own applicants")
    user.type("Reason to exclude small categories", "Too few to compare")
    user.with_file(tmp_path / "summary.pdf", lambda: user.click("OK"))
    user.wait_for("Saved to")
    text, data = pdf_text((tmp_path / "summary.pdf").read_bytes()), applications()
    women = data[data.sex == "Female"]
    above = (women.score > data.score.median()).sum()
    assert f"Female {len(women):,} {above:,} {above / len(women):.1%}" in text
    assert f"For {(data.sex == '').sum()} of the {len(data):,} people" in text
    assert "Our own applicants" in text and "Too few to compare" in text
    assert f"{above / len(women):.1%}" in user.view()
    user.click("Details…")
    user.type("Employer", "An employer")
    user.click("OK")
    user.wait_for("Changed since it was saved:\nsummary.pdf")


def test_strata_controls_dates_subgroups_and_amounts(user, tmp_path):
    opened(user, tmp_path)
    user.pick("Column of amounts", "pay")
    user.click("Next", GOOD, "Good for them, like pay", "Next", "Next", "Run the audit")
    assert "Mean pay is" in user.view()
    user.tab("Like for like")
    for control, name in (("Compare within…", "job"), ("Control for…", "grade")):
        user.click(control)
        user.click_row("Columns", name, on_tick=True)
        user.click("OK")
        user.wait_for(f"“{name}”")
    assert "ithin “job”" in user.view()
    user.tab("Amounts")
    assert "After controlling for “grade”" in user.view()
    user.tab("Over time")
    user.pick("Dates", "day")
    user.wait_for("Q1 2022")
    user.pick("Period", "By month")
    user.wait_for("Feb 2023")
    user.tab("Subgroups")
    user.click("Find hidden subgroups")
    user.wait_for("in one half of the rows")
    user.tab("How firm?")
    assert "The leading disparity is in the" in user.view()
    user.tab("Summary")
    assert "Disparity, like for like  ·  sex: Female against Male" in user.view()


def test_the_slider_moves_the_rates_without_rebuilding_the_charts(user, tmp_path):
    grades = np.array(["C", "B", "A"])
    opened(user, tmp_path, "Audit scores", band=lambda d: grades[np.digitize(d.score, [45, 55])])
    user.pick("Column of scores", "band")
    user.click("Next", GOOD)
    user.pick("Cut-off", "B")
    user.pick("Positive end", "or lower")
    assert "Say whether a positive decision is good or bad" in user.text()
    user.click(GOOD, "Next", "Next", "Run the audit")
    user.view()
    user.tab("Scores")
    scores = applications().score
    assert f"That is {(scores >= 45).sum():,} of 4,000" in user.view()
    charts = user.visible(FigureWidget)
    slider = user.find("Cut-off")
    assert slider.readout.text() == "“B”"
    QTest.keyClick(slider, Qt.Key.Key_Left)
    assert slider.readout.isVisible() and slider.readout.text() == "“A”"
    user.wait_for(f"That is {(scores >= 55).sum():,} of 4,000")
    assert user.visible(FigureWidget) == charts
    user.click("A score of “A” or lower is positive: Audit at this cut-off")
    user.wait_for("As audited")
    assert user.session.plan.score.cutoff == "A"


def test_a_firm_saves_its_own_template_and_the_wizard_offers_it(user):
    user.click("Hiring")
    user.view()
    user.click("Tolerance and tests…")
    user.type("Lowest ratio of decision rates", "0.9")
    user.click("OK")
    user.menu("Save as a &template…")
    user.type("Template name", "Our review")
    user.click("OK", "Change set-up…")
    for template, ratio in (("Lending", 0.8), ("Our review", 0.9)):
        user.pick("Template", template)
        assert user.window.desk.wizard.answers.plan().rules.lowest_ratio == ratio


def test_picking_scores_drops_the_open_question_about_decisions_and_sets_a_tolerance(
    user, tmp_path
):
    data = applications()[["sex", "score"]].rename(columns={"score": "Fit index"})
    data.to_csv(tmp_path / "a.csv", index=False)
    user.open_file("Audit decisions", tmp_path / "a.csv")
    user.click("Next")
    user.pick("Column of scores", "Fit index")
    user.click("Next", "Use the median as the cut-off", GOOD, "Next", "Next")
    user.click("Tolerance and tests…")
    user.type("Lowest ratio of decision rates", "0.9")
    user.click("OK")
    user.wait_for("a ratio of 0.9 to 1.25")
    user.click("Run the audit")
    user.view()
    assert user.session.plan.rules.lowest_ratio == 0.9 and not user.session.results.history


def test_an_amount_alone_drops_a_suggested_outcome_and_warns_of_one_that_runs_against_it(
    user, tmp_path
):
    rng = np.random.default_rng(0)
    rate = rng.normal(12, 3, 600).round(1)
    repaid = np.where(rate + rng.normal(0, 3, 600) < 13, "yes", "no")
    data = pd.DataFrame({"sex": rng.choice(["F", "M"], 600), "rate": rate, "repaid": repaid})
    data.to_csv(tmp_path / "loans.csv", index=False)
    user.open_file("Audit decisions", tmp_path / "loans.csv")
    user.click("Next")
    assert user.find("True outcomes").isChecked()
    user.pick("Column of amounts", "sex")
    user.pick("Column of amounts", "rate")
    assert not user.find("True outcomes").isChecked()
    user.click("True outcomes", "Next", "Bad for them, like an interest rate or a sentence")
    assert "does a higher “rate” predict?" in user.text() and "come out reversed" in user.text()
    user.click("Outcome no: Positive")
    assert "come out reversed" not in user.text()
    user.click("Next", "Next", "Run the audit")
    user.view()
    assert user.session.plan.attributes == ("sex",)
    user.export(tmp_path / "report.pdf")
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert text.index("mean rate is") < text.index("rate, above or below its median")
    assert "It is not the amount itself." in text
    assert "Tolerance The widest gap that you treat as unimportant" in text
