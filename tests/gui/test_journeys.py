"""Whole jobs, from the start page to a PDF."""

import numpy as np
import pandas as pd
import pytest
from fairlearn.metrics import false_positive_rate
from sklearn.metrics import roc_auc_score

from fairgui.cli.command import main
from fairgui.gui.chart import FigureWidget
from fairgui.views.catalogue import VIEWS
from tests.helpers import cases, pdf_text


def test_from_the_start_page_through_training_and_every_tab_to_a_pdf(user, tmp_path):
    data = cases().rename(columns={"outcome": "reoffended"}).assign(case=range(900))
    data.to_csv(tmp_path / "cases.csv.gz", index=False)
    user.open_file("Train and audit models", tmp_path / "cases.csv.gz")
    user.wait_for("900 rows and 8 columns")
    user.click("Next", "Next", "Bad for them, like a refusal or a high-risk rating", "Next")
    user.click_row("Protected attributes", "age")
    user.type("Bands start at", "40")
    user.click("Next")
    user.wait_for("The checks leave out “case”")
    user.click_row("Inputs", "region", on_tick=True)
    user.click("Next")
    assert "“Under 40” and “40 or more”" in user.text()
    user.wait_for("“region” (by choice); “case” (an identifier)")
    user.click("Run the audit")
    user.wait_for_models()
    assert "Majority baseline" in user.view()
    assert "from 5 inputs. The checks left out “case”" in user.text()

    on_screen, wordy = {}, ("summary", "tree", "like", "time", "subgroups", "firmness")
    for system, absent in (("Logistic", "interactions"), ("XGBoost", "odds")):
        offered = (kind for kind in VIEWS if kind.is_offered(user.session.plan))
        for kind in (kind for kind in offered if kind.is_about_one_system):
            user.step(kind.step)
            user.pick("System", system)
            user.tab(kind.tab)
            on_screen[kind.key] = user.view()
            has_chart = bool(user.visible(FigureWidget))
            assert has_chart == (kind.key not in (*wordy, absent)), kind.key
    user.tab("Partial dependence")
    user.pick("Input", "income")
    assert "Partial dependence on income" in user.view()
    user.click("Add to report")
    user.step("Data")
    assert "Used for training\n630" in user.view()

    user.step("Report")
    user.type("Title", "Parole review")
    user.type("Auditor", "Audit office")
    user.type("Conclusion", "The gap by sex needs action.")
    user.click("Put the other models in the appendix, in full")
    user.tab("Sections")
    user.click_row("Sections", "Method", on_tick=True)
    user.export(tmp_path / "report.pdf")
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    for words in (
        "Parole review",
        "Signature of Audit office",
        "needs action",
        "dependence on income",
    ):
        assert words in text
    assert "Holm's method, for each system" not in text

    for system, model in user.session.results.models:
        test = data.iloc[model.trained.design.test_rows].assign(score=model.trained.test_scores)
        assert (
            f"{system.name} (AUC {roc_auc_score(test.reoffended == 'yes', test.score):.3f})" in text
        )
        for _, group in test.groupby("sex"):
            truth, flagged = (
                (group.reoffended == "yes").astype(int),
                (group.score >= 0.5).astype(int),
            )
            figures = (
                f"{false_positive_rate(truth, flagged):.1%}",
                f"{np.sum(flagged > truth)} of {np.sum(1 - truth)}",
            )
            assert all(figure in text for figure in figures)
            assert system.key != "xgboost" or all(
                figure in on_screen["groups"] for figure in figures
            )


def test_compas_scores_give_propublicas_rates_and_the_command_agrees(user, public_data, tmp_path):
    data = public_data("compas_7214.csv.gz")
    user.open_file("Audit scores", data)
    user.click("Next")
    user.pick("Column of scores", "decile_score")
    user.pick("Column of outcomes", "two_year_recid")
    user.click("Next")
    user.type("Cut-off", "5")
    user.click("Bad for them, like a refusal or a high-risk rating")
    assert "3,317 of 7,214 people (46.0%) scored 5 or more, which is bad for them." in user.text()
    user.click("Next")
    user.click_row("Protected attributes", "race")
    user.pick("Reference group", "Caucasian")
    user.click("Next")
    assert "A score is positive if it is 5 or more." in user.text()
    user.click("Run the audit")
    assert (
        "44.8% of the African-American group (805 of 1,795) scored 5 or more, against 23.5%"
        in user.view()
    )

    window, command = tmp_path / "window", tmp_path / "command"
    window.mkdir()
    user.export(window, "Export everything…")
    assert main([str(data), "--out", str(command), "--plan", str(window / "plan.json")]) == 0
    for name in ("rates.csv", "gaps.csv", "significance.csv"):
        assert (window / name).read_bytes() == (command / name).read_bytes()


def test_decisions_with_a_third_value_and_groups_merged_by_clicking(user, tmp_path):
    ages = ["18-22", "23-27", "28-32", "33-37", "38-42", "43-47", "48 or older"]
    decisions = ["Granted", "Granted", "Refused", "Withdrawn"]
    rows = pd.MultiIndex.from_product(
        [ages, ["F", "Female", "Male"], decisions], names=["Age", "Sex", "Decision"]
    )
    rows.to_frame().to_csv(tmp_path / "bail.csv", index=False, sep=";")
    user.open_file("Audit decisions", tmp_path / "bail.csv")
    user.click("Next", "Next", "Decision Granted: Positive", "Decision Refused: Negative")
    assert "Say what the decision “Withdrawn” counts as." in user.text()
    user.click("Decision Withdrawn: Set aside")
    assert "Say whether a positive decision is good or bad" in user.text()
    user.click("Good for them, like a loan or a job", "Next")
    for merged in (ages[:3], ages[3:6]):
        for age in merged:
            user.click_row("Values and their groups", age)
        user.click("Merge selected")
    user.click_row("Protected attributes", "Sex")
    user.click("Suggestion: merge “F” with “Female”", "Next", "Run the audit")
    assert "42 of 63 people (66.7%)" in user.view()
    groups = [grouping.groups for grouping in user.session.results.groupings]
    assert groups == [("18-32", "33-47", "48 or older"), ("Female", "Male")]


@pytest.mark.parametrize(
    ("example", "worse_off"),
    [
        ("Parole", "Coastal group"),
        ("Loans", "“65 or more” group"),
        ("Hiring", "“Female × Coastal” group"),
    ],
)
def test_one_click_opens_an_example_at_its_finding(user, example, worse_off):
    user.click(example)
    assert f"The {worse_off} is worse off" in user.view()
