"""Removing a protected attribute removes whatever repeats it too."""

import re

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from fairgui.audit.plan import Plan
from fairgui.audit.training_plan import Training
from fairgui.data.options import Attribute, Labels
from fairgui.fairness.measures import widest_gap
from tests.helpers import cases, run_audit, text_of, training_plan

ABLATION = training_plan(("logistic",), analyses=("ablation",))


def gap(system, attribute, metric):
    return abs(widest_gap(system.fairness.breakdowns[attribute], metric).difference.value)


def test_each_attribute_and_all_of_them_are_removed(trained):
    for system, model in trained.models:
        assert list(model.ablation) == [("sex",), ("age",), ("sex", "age")]
        before, after = (gap(s, "sex", "adverse_rate") for s in (system, model.ablation["sex",]))
        assert after < before - 0.1


def test_ablation_equals_training_without_the_column():
    data = cases().drop(columns="unit")
    [(_, full)] = run_audit(data, ABLATION).models
    [(blind, model)] = run_audit(data, training_plan(("logistic",), exclude=("age",))).models
    assert model.trained.settings == full.trained.settings
    assert full.ablation["age",].performance == pytest.approx(blind.performance)
    assert list(model.ablation) == [("sex",)]


@pytest.mark.parametrize("commonest", ["Female", "Male"])
def test_what_remains_cannot_add_up_to_the_attribute(commonest):
    data = cases()
    data["unit"] = np.where(data.sex == commonest, "", np.where(data.age % 2, "A", "B"))
    design = run_audit(data, ABLATION).models[0][1].trained.design
    assert [(f.input.name, f.label, f.repeats) for f in design.repeats] == [
        ("unit", "(empty)", "sex")
    ]
    others = design.final.x_train[:, [feature.owner != "sex" for feature in design.features]]
    terms = np.column_stack([others, np.ones(len(others))])
    is_male = data.sex.to_numpy()[design.train_rows] == "Male"
    assert np.linalg.matrix_rank(np.column_stack([terms, is_male])) > np.linalg.matrix_rank(terms)


def test_an_attribute_with_a_value_for_each_person_is_repeated_by_nothing():
    data = cases().assign(age=np.linspace(18, 80, 900)).drop(columns="unit")
    assert not run_audit(data, ABLATION).models[0][1].trained.design.repeats


def test_nij_reaches_its_aucs_and_an_empty_gang_affiliation_counts_as_gender(public_data):
    left_out = ("ID", "Training_Sample", "Supervision_Level_First", "Supervision_Risk_Score_First")
    left_out += tuple(f"Recidivism_Arrest_Year{year}" for year in (1, 2, 3))
    plan = Plan(
        positive_is="adverse",
        outcome=Labels("Recidivism_Within_3years", ("Yes",)),
        protected=(Attribute("Gender"),),
        training=Training(("logistic", "forest", "xgboost"), left_out, analyses=("ablation",)),
    )
    results = run_audit(public_data("nij_recidivism.csv.gz"), plan)
    for key, least in (("logistic", 0.775), ("forest", 0.79), ("xgboost", 0.81)):
        assert results.system(key).performance["auc"] >= least
    logistic = results.system("logistic")
    assert [f.input.name for f in logistic.model.trained.design.repeats] == ["Gang_Affiliated"]
    assert gap(logistic, "Gender", "fpr") == pytest.approx(0.175, abs=0.03)
    assert gap(logistic.model.ablation["Gender",], "Gender", "fpr") == pytest.approx(
        0.029, abs=0.03
    )


def test_a_proxy_that_stays_in_is_named():
    data = cases().assign(years_worked=lambda rows: rows.age - 18 - rows.index % 3)
    text = text_of(run_audit(data, ABLATION), "ablation", "logistic")
    assert "Without age, the model can still infer it from “years_worked”." in text
    assert "Without sex, the model can still" not in text


def test_the_headline_follows_a_disparity_in_a_small_group():
    data = cases().drop(columns="unit")
    data.loc[:69, ["sex", "outcome"]] = "Other", "yes"
    data.loc[70:, "sex"] = np.random.default_rng(0).choice(["Female", "Male"], 830, p=[0.4, 0.6])
    plan = replace(ABLATION, protected=(Attribute("sex"),))
    _, lead, then, *_ = text_of(run_audit(data, plan), "ablation", "logistic").splitlines()
    assert lead.startswith("Without sex, the adverse rate") and "in the Other group" in lead
    assert "The disparity in adverse rate goes from" in then
    assert then.endswith("points (sex: Other against Male).")


def test_a_model_that_leans_differently_on_the_attribute_is_named():
    rng = np.random.default_rng(1)
    is_male, signal = rng.random(3000) < 0.5, rng.normal(size=3000)
    # A tree can tell the sexes apart by this column, but a straight line cannot.
    code = np.where(is_male, 0, rng.choice([-10, 10], 3000)) + rng.normal(size=3000)
    had = signal + 2 * is_male > rng.logistic(1, size=3000)
    data = pd.DataFrame({"sex": np.where(is_male, "Male", "Female"), "test": signal, "code": code})
    data = data.round(2).assign(outcome=np.where(had, "yes", "no"))

    def lead(*models):
        plan = training_plan(models, analyses=("ablation",))
        results = run_audit(data, replace(plan, protected=(Attribute("sex"),)))
        return text_of(results, "ablation", "tree").splitlines()[1]

    assert re.search(r"In the other models, .* for Logistic regression", lead("tree", "logistic"))
    assert "Other models" not in lead("tree")
