"""Presets, advanced settings, interaction terms and the further explanations, by clicking."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QTreeWidget

from fairgui.audit.stored import json_of
from fairgui.cli.command import main
from fairgui.gui.chart import FigureWidget
from tests.helpers import cases, pdf_text, training_plan


def test_a_published_study_by_clicking_and_again_from_its_plan(user, tmp_path):
    data = tmp_path / "cases.csv"
    cases(500).rename(columns={"outcome": "reoffended"}).to_csv(data, index=False)
    user.open_file("Train and audit models", data)
    user.click(
        "Next",
        "Next",
        "Bad for them, like a refusal or a high-risk rating",
        "Next",
        "Next",
        "Next",
        "Run the audit",
    )
    user.pick("Preset", "As published: four classifiers")
    user.click("Stacking", "Advanced")
    user.type("Cut-off", "40\r")
    user.click("Grids…")
    user.type("Random forest: trees", "many")
    assert "needs numbers" in user.text()
    user.type("Random forest: trees", "20, 40")
    user.click("OK", "Interaction terms…")
    user.pick("First input", "priors")
    user.pick("Second input", "sex")
    user.click("Add")
    user.click_row("Inputs of the regression", "region", on_tick=True)
    user.click("OK")
    user.wait_for_models()
    assert [system.key for system in user.session.results.systems] == [
        "logistic",
        "forest",
        "tree",
        "svm",
        "stacking",
    ]
    assert "C = 1,000,000, with priors × sex, without region" in user.view()
    user.tab("Choosing a model")
    assert "Unbeaten" in user.view()

    user.step("Explain")
    assert user.find("System", QComboBox).value == user.session.results.main_model.key != "logistic"
    user.pick("System", "Logistic regression")
    user.tab("Odds ratios")
    assert "Analysis of deviance" in user.view()
    user.pick("System", "Decision tree")
    user.tab("Tree")
    assert "The tree first asks about" in user.view()
    user.pick("System", "Support vector")
    user.tab("SHAP summary")
    assert "random orders of the inputs" in user.view()
    user.tab("What drives a gap")
    user.view()
    user.pick("Model", "Without that attribute")
    user.wait_for("Without ")
    user.tab("Partial dependence")
    user.view()
    user.pick("Show", "Together with income")
    user.wait_for("Partial dependence on sex and income")
    user.tab("One case")
    user.type("Row", "12\r")
    user.wait_for("Row 12 scores")
    user.view()
    assert user.visible(FigureWidget)
    assert "Add to report" not in [
        button.text() for button in user.visible(type(user.find("Change set-up…")))
    ]

    out = tmp_path / "out"
    out.mkdir()
    user.export(out, "Export everything…")
    text = pdf_text((out / "report.pdf").read_bytes())
    for words in (
        "Analysis of deviance",
        "The tree first asks",
        "What drives the gap",
        "Changing only sex",
        "Unbeaten",
        "A score of 0.4 or more",
    ):
        assert words in text
    assert main([str(data), "--out", str(out / "again"), "--plan", str(out / "plan.json")]) == 0
    for name in ("gaps.csv", "performance.csv", "importance.csv"):
        assert (out / "again" / name).read_bytes() == (out / name).read_bytes()


def test_an_input_that_may_give_the_outcome_away_is_named_before_and_after_training(user, tmp_path):
    data = cases(4000)
    data["flag"] = np.where((data.outcome == "yes") & (data.index % 12 == 0), "Set", "Clear")
    data.to_csv(tmp_path / "d.csv", index=False)
    (plan := tmp_path / "plan.json").write_bytes(json_of(training_plan(("logistic",), analyses=())))
    user.window.with_desk(lambda desk: desk.use_plan(tmp_path / "d.csv", plan))
    user.wait_for("“flag” may give the outcome away: see Data > Checks")
    user.click("Change set-up…")
    user.wait(lambda: user.window.desk.wizard.answers)
    user.step("Inputs")
    user.wait_for("Consider unticking “flag”")
    assert "for whom it is “Set” had the positive outcome" in user.text()
    inputs = user.find("Inputs", QTreeWidget)
    [proxy] = user.wait(lambda: inputs.findItems("A proxy for sex", Qt.MatchFlag.MatchExactly, 2))
    assert proxy.text(0) == "unit"
    user.click_row("Inputs", "unit", on_tick=True)
    assert inputs.currentItem() is proxy
    user.step("Summary")
    user.wait_for("“flag”, which may give the outcome away. To untick")
