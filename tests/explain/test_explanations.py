"""SHAP against the shap package, dependence against scikit-learn, odds against statsmodels."""

import numpy as np
import pandas as pd
import pytest
import shap
import statsmodels.api as sm
from sklearn import inspection

from fairgui.core.jobs import Progress
from fairgui.explain.dependence import partial_dependence
from fairgui.explain.regression import logit
from fairgui.explain.strata import strata_of
from fairgui.models.catalogue import MODELS
from fairgui.views.odds import odds_of
from tests.helpers import as_scikit_learn, cases, run_audit, subject_of, training_plan

KEYS = ["logistic", "forest", "xgboost", "tree"]


def by_input(model, values, axis):
    """Sums the features of each input, as FairGUI does."""
    owners = np.array([feature.owner for feature in model.trained.design.features])
    sums = [values.compress(owners == name, axis).sum(axis) for name in model.shap.inputs]
    return np.stack(sums, axis)


def explainer(model):
    predictor, x = model.trained.predictor, model.trained.design.final.x_train.astype(float)
    if model.trained.kind.is_linear:
        everyone = shap.maskers.Independent(x, max_samples=len(x))
        return shap.LinearExplainer((predictor.weights, predictor.intercept), everyone)
    return shap.TreeExplainer(getattr(predictor, "booster", None) or as_scikit_learn(model.trained))


@pytest.mark.parametrize("key", KEYS)
def test_shap_values_agree_with_the_shap_package(trained, key):
    model = trained.system(key).model
    expected = explainer(model).shap_values(model.trained.design.final.x_test)
    expected = expected[..., 1] if key in ("forest", "tree") else expected
    assert model.shap.values == pytest.approx(by_input(model, expected, 1), abs=1e-5)


@pytest.mark.parametrize("key", [kind.key for kind in MODELS])
def test_shap_values_add_up_to_the_models_output(trained, key):
    model = trained.system(key).model
    scores = model.trained.test_scores
    output = scores if model.shap.scale == "probability" else np.log(scores / (1 - scores))
    assert model.shap.base + model.shap.values.sum(axis=1) == pytest.approx(output, abs=1e-5)


@pytest.mark.parametrize("key", ["forest", "xgboost"])
def test_interactions_agree_with_the_shap_package_and_add_up(trained, key):
    model = trained.system(key).model
    expected = explainer(model).shap_interaction_values(model.trained.design.final.x_test[:15])
    expected = by_input(
        model, by_input(model, expected[..., 1] if key in ("forest", "tree") else expected, 1), 2
    )
    assert model.interactions.values[:15] == pytest.approx(expected, abs=1e-5)
    assert model.interactions.values.sum(axis=2) == pytest.approx(model.shap.values[:200], abs=1e-5)


def test_a_forest_that_splits_at_zero_is_still_explained_exactly():
    data = cases(400).assign(sign=lambda d: np.where(d.outcome == "yes", 1, -1))
    design = run_audit(data, training_plan(("logistic",), analyses=())).models[0][1].trained.design
    data.loc[design.test_rows[:50], "sign"] = 0
    [(_, model)] = run_audit(
        data, training_plan(("forest",), analyses=("shap",), include=("sign",))
    ).models
    total = model.shap.base + model.shap.values.sum(axis=1)
    assert total == pytest.approx(model.trained.test_scores, abs=1e-5)


def test_explanations_use_the_users_columns_and_find_what_matters(trained):
    for _, model in trained.models:
        ranked = list(model.shap.importance())
        assert sorted(ranked) == ["age", "income", "priors", "region", "sex", "unit"]
        assert set(ranked[:3]) == {"income", "priors", "sex"}


def test_partial_dependence_matches_scikit_learn(trained):
    model = trained.system("forest").model.trained
    found = partial_dependence(model, "age", Progress())
    at = [feature.input.name for feature in model.design.features].index("age")
    expected = inspection.partial_dependence(
        as_scikit_learn(model),
        model.design.final.x_test,
        [at],
        custom_values={at: found.numbers},
    )
    assert found.positive == pytest.approx(expected["average"][0])


def test_partial_dependence_moves_whatever_repeats_the_attribute(trained):
    model = trained.system("logistic").model
    design, x = model.trained.design, model.trained.design.final.x_test.copy()
    for at, feature in enumerate(design.features):
        if feature.input.name in ("sex", "unit"):
            x[:, at] = feature.label in ("Female", "(empty)")
    found = model.dependence["sex"]
    assert found.labels == ["Female", "Male"]
    assert found.positive[0] == pytest.approx(model.trained.predictor.scores(x).mean())


def test_odds_ratios_match_statsmodels_and_name_what_is_aliased():
    plan = training_plan(("logistic",), analyses=(), resampling="smote")
    subject = subject_of(run_audit(cases(), plan))
    design, odds = subject.model.trained.design, odds_of(subject)
    assert [(f.input.name, f.label) for (f,) in odds.aliased] == [("unit", "(empty)")]
    terms = [(feature.input.name, feature.label, feature.role) for feature in design.features]
    kept = [(f.input.name, f.label, f.role) for r in odds.ratios for f in r.term]
    x = design.final.x_train[:, list(map(terms.index, kept))]
    fit = sm.Logit(design.final.y_train, sm.add_constant(x.astype(float))).fit(disp=False)
    steps = np.array([ratio.steps for ratio in odds.ratios])
    expected = np.exp(steps * np.column_stack([fit.params, fit.conf_int()])[1:])
    assert np.array([(r.value, r.low, r.high) for r in odds.ratios]) == pytest.approx(
        expected, rel=1e-4
    )


def test_a_protected_attribute_in_ranges_gets_a_ratio_for_each_range():
    data = cases()
    data["age"] = np.select([data.age < 25, data.age < 60], ["<=24", "25-59"], ">=60")
    odds = odds_of(subject_of(run_audit(data, training_plan(("logistic",), analyses=()))))
    ages = [f for r in odds.ratios for f in r.term if f.input.name == "age"]
    assert {(f.label, f.baseline) for f in ages} == {("<=24", "25-59"), (">=60", "25-59")}


def test_an_input_that_fixes_the_outcome_gets_no_odds_ratio():
    data = cases()
    data["flag"] = np.where((data.outcome == "no") & (data.age % 5 == 0), "Set", "Clear")
    plan = training_plan(("logistic",), analyses=(), include=("flag",))
    odds = odds_of(subject_of(run_audit(data, plan)))
    assert [feature.input.name for (feature,) in odds.separated] == ["flag"]


def test_propublicas_regression(public_data):
    data = pd.read_csv(public_data("compas_6172.csv.gz"))
    columns = ["sex", "age_cat", "race", "priors_count", "c_charge_degree", "two_year_recid"]
    baselines = ["sex_Male", "age_cat_25 - 45", "race_Caucasian", "c_charge_degree_F"]
    x = pd.get_dummies(data[columns]).drop(columns=baselines)
    fit = logit(x.to_numpy(float), (data.score_text != "Low").to_numpy(int), Progress())
    at = x.columns.get_loc("race_African-American")
    assert (fit.weights[at], fit.errors[at]) == pytest.approx((0.47721, 0.06935), abs=5e-6)


def test_strata_hold_the_rows_that_their_labels_say(trained):
    design = trained.models[0][1].trained.design
    data = cases().iloc[design.test_rows]
    strata = strata_of(design.source("age"), design.test_rows)
    ages = data.age.groupby(strata.of_row)
    assert strata.labels == [
        f"{low} to {high}" for low, high in zip(ages.min(), ages.max(), strict=True)
    ]
    strata = strata_of(design.source("region"), design.test_rows)
    assert [strata.labels[at] for at in strata.of_row] == data.region.tolist()
