"""What the views say."""

import re

import pytest

from fairgui.audit.plan import Wording
from fairgui.audit.repeating import as_earlier
from fairgui.audit.report_plan import ViewChoice
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute
from fairgui.document.blocks import Notice
from fairgui.export.spreadsheet import view_text
from fairgui.views import figures
from fairgui.views.catalogue import VIEWS, show
from fairgui.views.findings import sentence
from fairgui.views.overview import side_by_side
from tests.helpers import (
    OUTCOME,
    applications,
    confusions,
    decision_plan,
    gap_of,
    probing_plan,
    run_audit,
    selections,
    subject_of,
    text_of,
    training_plan,
    wide_cases,
)


def said(data, plan, group="Beta", metric="favourable_rate"):
    results = run_audit(data, plan)
    return sentence(subject_of(results), gap_of(results, group, metric))


def test_a_disparity_gives_counts_interval_side_and_shortfall():
    plan = decision_plan(wording=Wording("were hired"))
    assert said(selections({"Beta": (12, 40), "Alpha": (48, 80)}), plan) == (
        "The Beta group is worse off. 30.0% of the Beta group (12 of 40) were hired, against 60.0% "
        "of the Alpha group (48 of 80). That is a ratio of 0.50 (95% interval 0.29 to 0.79). In "
        "adverse rates, the ratio is 1.75. The gap is significant (adjusted p 0.003). At the "
        "reference's rate, 12 people would gain the favourable decision."
    )


def test_the_reference_can_be_the_worse_off_side():
    text = said(selections({"Beta": (32, 40), "Alpha": (24, 80)}), decision_plan())
    assert text.startswith("The Alpha group is worse off.")
    assert "At the Beta group's rate, 40 people in the Alpha group would gain" in text
    assert text.endswith("At the Alpha group's rate, 20 people in the Beta group would lose it.")


@pytest.mark.parametrize("positive_is", ["favourable", "adverse"])
def test_of_two_disparate_decision_rates_the_positive_decisions_leads(positive_is):
    data = selections({"Beta": (20, 200), "Alpha": (100, 201)})
    summary = text_of(run_audit(data, decision_plan(positive_is=positive_is)), "summary")
    assert "10.0% of the Beta group (20 of 200)" in summary


def test_a_headline_names_a_smaller_group_that_fares_worse_still():
    data = selections({"Alpha": (400, 1000), "Beta": (400, 500), "Gamma": (10, 100)})
    lead = text_of(run_audit(data, decision_plan()), "groups").splitlines()[1]
    assert lead.endswith("worse off. The Gamma group fares worse still, at 10.0% (10 of 100).")


def test_an_inconclusive_gap_says_why_and_what_would_settle_it():
    text = said(selections({"Beta": (2, 10), "Alpha": (15, 25)}), decision_plan())
    assert "beyond the tolerance, but not significant (adjusted p 0.060)" in text
    assert "the Beta group is worse off. That could be chance." in text
    assert "people in each group would be needed to settle it" in text
    assert "fewer than 30 people" in text


def test_a_reference_rate_of_zero_is_explained():
    text = said(selections({"Beta": (1, 800), "Alpha": (0, 1000)}), decision_plan())
    assert "undefined when the reference's rate is 0" in text


def test_an_error_rate_says_whom_it_is_about():
    wording = Wording("were rated high risk", "", "reoffended", "did not reoffend")
    plan = decision_plan(outcome=OUTCOME, positive_is="adverse", wording=wording)
    data = confusions({"Beta": (55, 45, 0, 0), "Alpha": (77, 23, 40, 60)})
    assert said(data, plan, metric="fpr").startswith(
        "The Beta group is worse off. Among people who did not reoffend, 45.0% of the Beta group "
        "(45 of 100) were rated high"
    )
    assert said(data, plan, metric="tpr").startswith("Nobody in the Beta group reoffended")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (figures.ratio(0.7996, (0.8, 1.25)), "0.7996"),
        (figures.ratio(0.6 / 0.75, (0.8, 1.25)), "0.80"),
        (figures.ratio(5 / 8), "0.63"),
        (figures.points(-1 / 16), "−6.3"),
        (figures.percent(29 / 2000), "1.5%"),
        (figures.points(0.0502, (-0.05, 0.05)), "+5.02"),
        (figures.percent(0.9996), "99.96%"),
        (figures.percent(0.0002), "0.02%"),
        (figures.percent(float("nan")), "undefined"),
        (figures.p_value(0.04996, 0.05), "0.04996"),
    ],
)
def test_rounding_never_crosses_a_bound(text, expected):
    assert text == expected


def test_views_that_cannot_apply_say_what_would_unlock_them():
    results = run_audit(selections({"Beta": (12, 40), "Alpha": (48, 80)}), decision_plan())
    assert "Error rates need a column of true outcomes" in text_of(results, "groups")
    assert "two or more protected attributes" in text_of(results, "intersections")
    assert "This view needs a model" in text_of(results, "shap")


def test_outcomes_that_run_against_the_decisions_are_pointed_out():
    data = confusions({"Beta": (10, 40, 40, 10), "Alpha": (20, 80, 80, 20)})
    assert "error rates are reversed" in text_of(
        run_audit(data, decision_plan(outcome=OUTCOME)), "summary"
    )


@pytest.mark.parametrize("kind", VIEWS, ids=lambda kind: kind.key)
def test_every_view_of_every_model_and_pick_is_in_plain_words(trained, kind, request):
    if kind.key == "strongest":
        trained = run_audit(wide_cases(), training_plan(("logistic",)))
    if kind.step == "Mitigate":
        trained = request.getfixturevalue("searched")
    if kind.key in ("impact", "amounts", "like", "time", "subgroups"):
        trained = request.getfixturevalue("probed")
    if kind.key == "since":
        earlier = as_earlier(run_audit(applications(seed=4), probing_plan()))
        trained = run_audit(applications(), probing_plan(earlier=earlier))
    applied = 0
    for system in trained.systems:
        first = show(trained, ViewChoice(kind.key, system.key), Progress())
        for pick in first.options[0] if first.options else [""]:
            view = show(trained, ViewChoice(kind.key, system.key, (pick,)), Progress()).view
            text = " ".join([view_text(view), *view.how_to_read])
            # The name of a method is no verdict.
            text = re.sub(r"\bfair judge", "", text)
            assert not re.search(r"\b(nan|inf|fair|unfair|biased|compliant|unlawful)\b|sex_", text)
            assert bool(view.how_to_read) == view.applies
            applied += view.applies
    assert applied


@pytest.mark.parametrize("view", ["ablation", "odds", "importance", "shap"])
def test_an_input_that_repeats_an_attribute_is_named(trained, view):
    blocks = show(trained, ViewChoice(view, "logistic"), Progress()).view.blocks
    assert (
        Notice("“unit” being empty follows exactly from “sex”, so it counts as “sex” here.")
        in blocks
    )


def test_shap_views_give_their_scale_and_sample(trained):
    for key, scale in (("forest", "probability"), ("xgboost", "log-odds")):
        for view, sample in (("shap", "all 270 test rows"), ("interactions", "200 of the 270")):
            figure = show(trained, ViewChoice(view, key), Progress()).view.blocks[-1]
            assert scale in figure.charts[0].x.title
            assert sample in figure.note


def test_a_disparity_that_one_decision_would_undo_says_so_on_its_own_card():
    firm = selections({"Beta": (200, 1000), "Alpha": (1000, 2000)})
    assert "fragile" not in text_of(run_audit(firm, decision_plan()), "summary")
    data = selections({"Beta": (399, 1000), "Alpha": (1000, 2000)})
    text = text_of(run_audit(data, decision_plan()), "summary")
    assert "Favourable rate by group (fragile)" in text
    assert (
        "101 people would gain the favourable decision. Changing 1 decision in the Beta group "
        "would bring"
    ) in text


def test_groups_opens_on_the_attribute_with_the_gravest_finding():
    data = selections({"Beta": (200, 1000), "Alpha": (1000, 2000)})
    data["sex"] = ["F", "M"] * 1500
    plan = decision_plan(protected=(Attribute("sex"), Attribute("group")))
    assert "Rates by group" in text_of(run_audit(data, plan), "groups")


def test_a_reference_that_is_worse_off_is_the_one_with_a_shortfall():
    results = run_audit(selections({"Beta": (24, 40), "Alpha": (24, 80)}), decision_plan())
    assert "Alpha; against Beta\t24.0\t8.0\t14.4" in text_of(results, "significance")


def test_the_decisions_needed_to_reach_the_tolerance_allow_for_both_ratios():
    results = run_audit(selections({"Alpha": (900, 1000), "Beta": (300, 400)}), decision_plan())
    # 75% is over 0.8 of 90%, but 25% refused must fall to 1.25 times 10%, which is 50 people.
    assert "Beta; against Alpha\t60.0\t42.9\t0.0\t50.0" in text_of(results, "significance")


def test_a_wider_gap_that_may_be_chance_does_not_hide_a_systems_disparity():
    data = selections({"Alpha": (1000, 2000), "Beta": (380, 1000), "Gamma": (11, 30)})
    grid = side_by_side([subject_of(run_audit(data, decision_plan()))], "group")
    assert grid.rows[0][1] == "−12.0 ◆\nBeta\nagainst Alpha"


@pytest.mark.parametrize(("hired", "reaches"), [(56, True), (30, False)])
def test_a_disparity_says_if_its_interval_reaches_the_tolerance(hired, reaches):
    text = said(selections({"Beta": (hired, 320), "Alpha": (120, 480)}), decision_plan())
    assert "is significant" in text and ("interval reaches the tolerance" in text) == reaches
