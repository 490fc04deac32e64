"""Searching for alternatives and choosing one, by clicking."""

import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QScrollArea

from fairgui.document.charts import Points
from fairgui.gui.chart import FigureWidget
from fairgui.gui.view_pane import ViewPane
from fairgui.mitigation.catalogue import METHODS
from tests.helpers import pdf_text


def click_point(user, words):
    [figure] = user.visible(FigureWidget)
    [marks] = figure._marks
    point = next(m for m in marks._chart.marks if isinstance(m, Points) and words in m.tip)
    place = figure.mapFromScene(marks.mapToScene(QPointF(point.x[0], point.y[0])))
    QTest.mouseClick(figure.viewport(), Qt.MouseButton.LeftButton, pos=place)


def test_a_point_on_the_frontier_becomes_a_system(user, tmp_path):
    user.click("Parole")
    user.wait_for_models()
    user.step("Mitigate")
    user.pick("Start from", "Risk score")
    user.pick("Gap in", "False positive rate")
    user.click("Search for alternatives")
    user.wait_for("the false positive rate gap by Ethnicity")
    user.wait_for_models()
    user.view()
    click_point(user, "100% towards even false positive rates")
    user.wait(lambda: user.session.results and user.session.results.alternatives)
    user.tab("Before and after")
    user.wait_for("Who gains and who loses")
    assert "at the moment of decision" in user.view()
    user.step("Fairness")
    user.pick("System", "Risk score with cut-offs")
    user.wait_for("flagged by the alternative")
    user.export(tmp_path / "report.pdf")
    assert "An alternative: Risk score with" in pdf_text((tmp_path / "report.pdf").read_bytes())

    user.step("Mitigate")
    user.tab("Alternatives")
    before = user.session.plan
    user.answering("Cancel", lambda: user.pick("Attribute", "Sex"))
    assert user.session.plan == before
    user.view()
    bar = user.visible(ViewPane)[0].findChild(QScrollArea).verticalScrollBar()
    bar.setValue(150)
    user.window.activateWindow()
    user.find(remove := f"{user.session.results.alternatives[0].name}: Remove").setFocus()
    user.click(remove)
    user.wait(lambda: user.session.results and not user.session.results.alternatives)
    user.view()
    assert bar.value() == 150

    click_point(user, "100% towards even false positive rates")
    user.answering("Give them up", lambda: user.pick("Attribute", "Sex"))
    assert user.session.plan.target == ("Sex",) and not user.session.plan.mitigation.chosen


def test_the_search_can_be_cancelled_and_taken_up_again(user):
    user.click("Parole")
    user.wait_for_models()
    user.step("Mitigate")
    user.click("Search for alternatives")
    user.wait_for("tried so far")
    [pane] = user.visible(ViewPane)
    bar, found = pane.findChild(QScrollArea).verticalScrollBar(), user.session.latest.frontier
    user.wait(lambda: pane.is_settled and bar.maximum() > 100)
    bar.setValue(100)
    user.wait(lambda: len(user.session.latest.frontier.points) > len(found.points) + 12)
    user.view()
    assert bar.value() == 100
    user.click("Cancel the search", "Methods")
    assert not user.session.searching.progress
    user.click("Demographic parity", "Equal opportunity", "Equalised odds", "Fair forest")
    user.click("Search for alternatives")
    user.wait(lambda: user.session.results and user.session.results.frontier.is_complete)
    user.tab("Fair trees")
    user.wait_for("θ goes from 0")


@pytest.mark.parametrize(
    ("offences", "people"),
    [(("Narcotics",), "in White"), (("Theft", "Retail Theft"), "52 in White")],
)
def test_typical_and_fair_judges_on_cook_county(user, public_data, offences, people):
    user.open_file("Train and audit models", public_data("cook_county_charge_reduction.csv.gz"))
    user.step("+ Filter rows")
    for column, values in (("offense_category", offences), ("race", ("Black", "White"))):
        user.pick("Column to filter by", column)
        user.click("Untick all")
        for value in values:
            user.click_row("Values to keep", f"{value}  (", on_tick=True)
        user.wait_for("rows are kept")
    user.click("Next")
    user.pick("Column of outcomes", "charge_reduced")
    user.click("Next", "Good for them, like a loan or a job", "Next")
    user.click_row("Protected attributes", "race")
    user.pick("Reference group", "White")
    user.click("Next", "Next", "Run the audit", "Random forest", "XGBoost", "Advanced")
    user.click("Cross-fit, so that every row is audited (five times slower)")
    user.step("Mitigate")
    user.pick("Attribute", "race")
    user.click(
        "Methods", "Cut-offs", "Reweighing", "Fair tree", "Fair forest", "Adversarial debiasing"
    )
    user.pick("Inputs to leave out", "Nothing: keep every input")
    user.click("Search for alternatives")
    user.wait_for_models()
    user.tab("Typical and fair judges")
    text = user.view()
    assert "For Black against White, the typical judge's largest gap" in text
    assert people in text
    typical, _, fair, *_ = user.session.results.frontier.points
    assert fair.alternative.method == "demographic_parity"
    assert fair.gap("favourable_rate", "race") < typical.gap("favourable_rate", "race")


def test_a_search_starts_from_the_main_model_and_leaves_protected_attributes_out(user):
    def left_out():
        user.wait_for_models()
        return {point.alternative.without for point in user.session.results.frontier.points}

    user.click("Parole")
    user.wait_for_models()
    user.step("Mitigate")
    user.click("Methods", *(method.name for method in METHODS if method.key != "reweigh"))
    user.click("Search for alternatives")
    assert left_out() == {(), ("Ethnicity", "Sex")}
    assert user.session.plan.mitigation.bases == ("Risk score", "logistic")
    assert "is told each person's" not in user.view()
    assert "Ethnicity" in user.session.results.models[0][1].trained.design.inputs
    user.pick("Inputs to leave out", "Ethnicity alone")
    user.click("Search for alternatives")
    assert left_out() == {(), ("Ethnicity",)}
    assert "is told each person's Sex" in user.view()
