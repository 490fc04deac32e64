"""Sentences and figures about models stay true in awkward cases."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from fairgui.audit.probes_plan import Amount, Probes
from fairgui.audit.report_plan import ReportOptions, ViewChoice
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.document.blocks import Paragraph
from fairgui.explain.dependence import with_level
from fairgui.export.spreadsheet import view_text
from fairgui.fairness.rules import State
from fairgui.models.oversampling import oversample
from fairgui.views.catalogue import show
from fairgui.views.draft import Draft
from fairgui.views.first_page import first_page
from fairgui.views.odds import odds_of
from fairgui.views.summary import all_findings, most_telling
from tests.helpers import (
    OUTCOME,
    cases,
    confusions,
    decision_plan,
    pdf_text,
    report_of,
    report_pdf,
    run_audit,
    subject_of,
    training_plan,
)


def text_of(results, view, system="", *picks):
    return view_text(show(results, ViewChoice(view, system, picks), Progress()).view)


def test_the_same_decisions_are_equally_good_whether_recorded_or_modelled():
    data = cases(2000).assign(team=np.where(np.arange(2000) < 70, "C", "A"))
    data.loc[:69, "income"] -= 25
    plan = training_plan(("logistic",), analyses=())
    plan = replace(plan, protected=(Attribute("team"), Attribute("sex")))
    model = run_audit(data, plan).systems[0].model.trained
    scores = model.predictor.scores(model.design.matrix(np.arange(2000)))
    data["vendor"] = np.where(scores >= 0.5, "yes", "no")
    results = run_audit(data, replace(plan, decision=Labels("vendor", ("yes",))))
    assert "none beats vendor or Logistic regression" in text_of(results, "choosing")


@pytest.mark.parametrize("key", ["svm", "stacking"])
def test_a_blend_without_a_strong_input_still_gives_probabilities(key):
    rng, data = np.random.default_rng(0), cases(1200).drop(columns="unit")
    data["outcome"] = np.where(
        rng.random(1200) < np.where(data.sex == "Male", 0.1, 0.9), "yes", "no"
    )
    model = run_audit(data, training_plan((key,), analyses=("ablation",))).system(key).model
    scores = model.ablation["sex",].sides.scores
    assert np.nanmean(scores) == pytest.approx((data.outcome == "yes").mean(), abs=0.02)
    assert np.nanstd(scores) < 0.08


def test_learned_blends_are_no_better_than_chance_on_noise():
    aucs = []
    for seed in range(6):
        rng = np.random.default_rng(seed)
        data = cases(300, seed).assign(outcome=rng.choice(["yes", "no"], 300))
        results = run_audit(data, training_plan(("stacking",), analyses=()))
        aucs.append(results.systems[0].model.trained.cross_validated_auc)
    assert np.mean(aucs) < 0.55


def test_made_up_rows_hold_no_rounding_errors_that_a_tree_could_find(trained):
    design = trained.systems[0].model.trained.design
    x, _ = oversample(design.final.x_train, design.final.y_train, design.features, "smote", 0)
    added = x[len(design.train_rows) :]
    flags = added[:, [feature.role != "value" for feature in design.features]]
    off = np.abs(flags - flags.round())
    assert len(added) and not ((off > 0) & (off < 1e-6)).any()


def test_an_unused_attribute_is_not_ranked():
    plan = training_plan(("tree",), grids=(("tree", "pruning", (0.06,)),))
    assert "It does not use sex or age." in text_of(
        run_audit(cases(600), plan), "importance", "tree"
    )
    stump = run_audit(cases(600), training_plan(("tree",), grids=(("tree", "pruning", (0.9,)),)))
    for view in ("importance", "shap"):
        assert "gives everyone the same score" in text_of(stump, view, "tree")


def test_no_odds_ratio_is_given_against_a_baseline_that_it_is_not_against():
    plan = replace(training_plan(("logistic",), analyses=()), protected=(Attribute("region"),))
    odds = odds_of(subject_of(run_audit(cases(1500), plan)))
    assert "unit" not in [ratio.term[0].input.name for ratio in odds.ratios]
    assert [term[0].input.name for term in odds.carrying] == ["sex"]


def test_a_gap_is_not_split_for_a_handful_of_people():
    data = cases(600).assign(team=np.where(np.arange(600) < 12, "C", "A"))
    plan = replace(training_plan(("logistic",), analyses=("shap",)), protected=(Attribute("team"),))
    assert "under 10 people" in text_of(run_audit(data, plan), "drivers", "logistic")


def test_a_flipped_row_is_one_that_could_occur():
    data = cases().drop(columns="unit")
    data["income"] = data.income.fillna(50).where(data.sex == "Male")
    design = (
        run_audit(data, training_plan(("logistic",), analyses=())).systems[0].model.trained.design
    )
    source, woman = design.source("sex"), np.flatnonzero(data.sex == "Female")[:1]
    flipped = with_level(design, design.final.x_test, source, source.levels(woman)[0])
    income = [feature.input.name == "income" for feature in design.features]
    assert (flipped[:, income] == design.matrix(woman)[:, income]).all()


def test_a_hidden_attribute_does_not_return_through_a_column_that_repeats_it():
    plan = training_plan(
        ("logistic",), protected_are_inputs=False, interaction_terms=(("sex", "region"),)
    )
    results = run_audit(cases(), plan)
    assert "sex" not in results.systems[0].model.shap.inputs
    assert "sex × region" not in text_of(results, "performance")


def test_ablation_names_a_gap_that_overtakes_the_one_that_it_follows():
    # The test flatters the young, which a model can allow for only if it is told their age.
    rng, rows = np.random.default_rng(0), 9000
    is_young, is_marked = rng.random((2, rows)) < 0.4
    signal = rng.normal(size=rows)
    data = pd.DataFrame(
        {
            "age": np.where(is_young, "Young", "Old"),
            "sex": np.where(is_marked, "Male", "Female"),
            "test": (signal + 1.2 * is_young).round(2),
            "outcome": np.where(2 * signal + 2 * is_marked > rng.logistic(1, size=rows), "y", "n"),
        }
    )
    plan = replace(
        training_plan(("logistic",), analyses=("ablation",)),
        outcome=Labels("outcome", ("y",)),
        protected=(Attribute("age"), Attribute("sex")),
    )
    lines = text_of(run_audit(data, plan), "ablation", "logistic").splitlines()
    [said] = [line for line in lines if "AUC goes from" in line]
    followed, _, overtaking = said.partition("Another gap then becomes the widest")
    assert "(sex: " in followed and "(age: Young against Old)" in overtaking


def test_choosing_names_a_wider_disparity_that_rests_on_too_few_people_to_count():
    data = confusions({"A": (100, 50, 50, 100), "B": (90, 60, 40, 110), "C": (10, 0, 10, 0)})
    data["score"] = np.where(data.outcome == "yes", 2, 1)
    plan = decision_plan(outcome=OUTCOME, score=Scores("score", 2))
    text = text_of(run_audit(data, plan), "choosing", "", "favourable_rate")
    assert "a wider disparity in decision (favourable rate of “C”, −50.0 points)." in text


def test_the_first_findings_cover_each_attribute_before_they_repeat_one_in_an_intersection():
    plan = training_plan(("logistic",), analyses=())
    plan = replace(plan, protected=(Attribute("sex"), Attribute("priors")))
    subject = subject_of(run_audit(cases(6000), plan))
    found = all_findings(subject)
    told = most_telling(subject, found, 4)
    assert any(" × " in gap.attribute for gap in found[:4])
    assert told[0] == found[0] and {gap.state for gap in told} == {State.DISPARITY}
    assert {gap.attribute for gap in told} == {"sex", "priors"}
    assert len({gap.metric.test for gap in told}) == 3


def test_choosing_names_a_wider_disparity_in_predictive_value():
    data = confusions({"A": (640, 160, 40, 160), "B": (160, 40, 160, 640)})
    data["score"] = np.where(data.decision == "yes", 2, 1)
    results = run_audit(data, decision_plan(outcome=OUTCOME, score=Scores("score", 2)))
    assert "a wider disparity in decision (positive predictive value" in text_of(
        results, "choosing"
    )


def test_a_gap_in_mean_scores_that_could_be_chance_says_so():
    data = cases(3000)
    data["coin"] = np.random.default_rng(1).choice(["Heads", "Tails"], len(data))
    plan = replace(
        training_plan(("logistic",), analyses=("shap",)),
        protected=(Attribute("sex"), Attribute("coin", reference="Heads")),
    )
    results = run_audit(data, plan)
    assert "could be chance" not in text_of(results, "drivers", "logistic")
    blind = text_of(results, "drivers", "logistic", "coin: Tails against Heads", "without it")
    assert "could be chance" in blind


def test_amounts_that_show_nothing_are_still_reported_beside_stand_ins():
    data = cases(900)
    data["rate"] = np.random.default_rng(1).normal(10, 2, len(data)).round(2)
    plan = replace(training_plan(("logistic",), analyses=()), amount=Amount("rate", "adverse"))
    text = pdf_text(report_pdf(run_audit(data, plan), Progress()))
    assert "Amounts audited rate" in text
    assert text.index("means of “rate” were compared") < text.index("is a stand-in")


def test_each_attribute_gets_a_sentence_before_small_inconclusive_intersections_do():
    rng = np.random.default_rng(0)
    names = {"sex": ["F", "M"], "town": list("ABCD"), "team": list("VWXYZ")}
    data = pd.DataFrame({name: rng.choice(values, 9000) for name, values in names.items()})
    data["decision"] = rng.choice(["yes", "no"], len(data))
    subject = subject_of(run_audit(data, decision_plan(protected=tuple(map(Attribute, names)))))
    told = most_telling(subject, all_findings(subject), 3)
    assert {gap.attribute for gap in told} == set(names)


def test_findings_say_what_drives_a_models_disparity_unless_explanations_are_left_out():
    plan = training_plan(("logistic",))
    results = run_audit(cases(), plan)
    without = replace(results.plan, report=ReportOptions(left_out=("explanations",)))
    for each, is_said in ((results, True), (dataclasses.replace(results, plan=without), False)):
        assert ("sex does most to make it so" in str(report_of(each).sections[0].blocks)) == is_said


def test_findings_name_a_disparity_that_only_another_model_has():
    plan = training_plan(("logistic", "tree"), analyses=())
    results = run_audit(cases(), replace(plan, report=ReportOptions(main_model="logistic")))

    def judged_as(system, female):
        data = confusions({"Female": female, "Male": (200, 200, 200, 200)})
        found = run_audit(data.rename(columns={"group": "sex"}), recorded).systems[0].fairness
        return dataclasses.replace(system, assess=lambda: found)

    recorded = decision_plan(outcome=OUTCOME, protected=(Attribute("sex"),))
    systems = tuple(
        map(judged_as, results.systems, [(280, 20, 150, 150), (280, 20, 250, 50)], strict=True)
    )
    draft = Draft(dataclasses.replace(results, systems=systems), Progress())
    said = (
        "Decision tree shows a disparity in false negative rate by sex. Logistic regression may "
        "have such gaps too, but they do not count as disparities."
    )
    assert Paragraph(said) in first_page(draft)


@pytest.mark.parametrize("name", ["debt", "job"])
def test_what_drives_a_gap_says_how_the_groups_differ_in_it(name):
    data, rng = cases()[["sex", "age", "outcome"]], np.random.default_rng(0)
    debt = (rng.normal(10, 2, len(data)) + 3 * (data.sex == "Male")).round(1)
    data["outcome"] = np.where(debt + rng.normal(0, 2, len(data)) > 12, "yes", "no")
    data[name] = debt if name == "debt" else np.where(debt > 12, "Clerk", "Driver")
    results = run_audit(data, training_plan(("logistic",), protected_are_inputs=False))
    test = data.iloc[results.systems[0].model.shap.rows]
    text = text_of(results, "drivers", "logistic", "sex: Female against Male")
    if name == "debt":
        assert "mean debt is {:.2f} against {:.2f}".format(*test.groupby("sex").debt.mean()) in text
    else:
        shares = pd.crosstab(test.job, test.sex, normalize="columns")
        said = "job is “{}” for {:.1%} against {:.1%}"
        assert any(said.format(*row) in text for row in shares.itertuples())


def test_findings_say_what_becomes_of_a_disparity_without_its_attribute():
    data = cases()
    results = run_audit(data, training_plan(("logistic",)))
    full, blind = results.systems[0], results.systems[0].model.ablation[("sex",)]
    rows = full.sides.of_row < 2
    women = (each.sides.of_row[rows & (data.sex == "Female")].mean() for each in (full, blind))
    said = "Without sex, the adverse rate goes from {:.1%} to {:.1%} in the Female".format(*women)
    first_page = str(report_of(results).sections[0].blocks)
    men = (each.sides.of_row[rows & (data.sex == "Male")].mean() for each in (full, blind))
    ratios = (
        each.sides.of_row[rows & (data.sex == "Female")].mean()
        / each.sides.of_row[rows & (data.sex == "Male")].mean()
        for each in (full, blind)
    )
    assert "Their ratio goes from {:.2f} to {:.2f}.".format(*ratios) in first_page
    assert said in first_page and "from {:.1%} to {:.1%} in the Male".format(*men) in first_page
    assert "Gaps in adverse rate without each attribute" in text_of(results, "ablation", "logistic")


def test_ablation_follows_gaps_from_the_reference_when_all_pairs_are_compared():
    def ablation(**rules):
        plan = training_plan(("logistic",), analyses=("ablation",))
        plan = replace(plan, protected=(Attribute("region"),), rules=replace(plan.rules, **rules))
        lines = text_of(run_audit(cases(), plan), "ablation", "logistic").splitlines()
        return [line for line in lines if " against " in line and "\t" in line]

    assert ablation(all_pairs=True) == ablation() != []


def test_allowing_for_a_models_own_input_is_not_said_to_clear_it():
    def said(**training):
        plan = training_plan(("logistic",), analyses=(), **training)
        results = run_audit(cases(), replace(plan, probes=Probes(strata=("region",))))
        return {
            "does not clear the model" in text_of(results, v, "logistic")
            for v in ("like", "summary")
        }

    assert said() == {True} and said(exclude=("region",)) == {False}
