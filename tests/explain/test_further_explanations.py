"""Sampled SHAP, interaction terms, the tree's rules, gap drivers, flips and one case."""

import numpy as np
import pytest
import shap
import statsmodels.formula.api as smf
from msgspec.structs import replace
from scipy import stats
from sklearn import inspection

from fairgui.audit.report_plan import ReportOptions, ViewChoice
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute
from fairgui.explain.dependence import joint_dependence
from fairgui.explain.rules import branches
from fairgui.views.catalogue import show
from fairgui.views.odds import odds_of
from tests.helpers import (
    as_scikit_learn,
    cases,
    pdf_text,
    report_pdf,
    run_audit,
    subject_of,
    training_plan,
)


def view_of(results, key, system, *picks):
    view = show(results, ViewChoice(key, system, picks), Progress()).view
    assert view.applies, view.blocks
    return view


def number(text):
    return float(text.split("\n")[0].replace("−", "-").replace(",", "").removesuffix("%"))


def one_feature_each():
    """So that the shap package's features are FairGUI's inputs."""
    return cases().dropna().drop(columns=["unit", "region"])


def test_sampled_shap_is_close_to_the_shap_packages_exact_values():
    [(_, model)] = run_audit(one_feature_each(), training_plan(("svm",), analyses=("shap",))).models
    final = model.trained.design.final
    background = shap.maskers.Independent(final.x_train[: model.shap.paths], max_samples=1000)
    exact = shap.ExactExplainer(model.trained.predictor.scores, background)(final.x_test[:25])
    assert model.shap.paths == 200
    assert model.shap.values[:25] == pytest.approx(exact.values, abs=0.015)


def test_shap_with_an_interaction_term_is_exact():
    plan = training_plan(("logistic",), analyses=("shap",), interaction_terms=(("income", "sex"),))
    [(_, model)] = run_audit(one_feature_each(), plan).models
    final, predictor = model.trained.design.final, model.trained.predictor
    assert predictor.products

    def log_odds(x):
        scores = predictor.scores(x)
        return np.log(scores / (1 - scores))

    background = shap.maskers.Independent(final.x_train.astype(float), max_samples=1000)
    exact = shap.ExactExplainer(log_odds, background)(final.x_test[:10].astype(float))
    assert model.shap.values[:10] == pytest.approx(exact.values, abs=1e-6)


def test_the_analysis_of_deviance_and_a_chosen_baseline_match_statsmodels():
    data = cases().dropna().drop(columns=["unit", "priors"])
    plan = training_plan(
        ("logistic",),
        analyses=(),
        interaction_terms=(("income", "region"), ("income", "sex")),
        logistic_without=("age",),
    )
    subject = subject_of(
        run_audit(
            data, replace(plan, protected=(Attribute("sex", reference="Female"), Attribute("age")))
        )
    )
    odds = odds_of(subject)
    training = data.iloc[subject.model.trained.design.train_rows].assign(
        y=lambda d: 1 * (d.outcome == "yes")
    )
    terms = [
        "1",
        "sex",
        "income",
        "C(region, Treatment('North'))",
        "income:C(region, Treatment('North'))",
        "income:sex",
    ]
    fits = [
        smf.logit("y ~ " + " + ".join(terms[: at + 1]), training).fit(disp=False) for at in range(6)
    ]
    assert [row.residual for row in odds.deviance] == pytest.approx([-2 * fit.llf for fit in fits])
    assert [row.degrees for row in odds.deviance] == [0, 1, 1, 2, 2, 1]
    assert odds.deviance[4].p == pytest.approx(
        stats.chi2.sf(2 * (fits[4].llf - fits[3].llf), 2), abs=1e-5
    )
    sex, product = odds.ratios[0], odds.ratios[-1]
    assert (sex.term[0].label, sex.term[0].baseline) == ("Male", "Female")
    assert sex.value == pytest.approx(np.exp(fits[-1].params["sex[T.Male]"]), rel=1e-4)
    limits = np.exp(product.steps[0] * fits[-1].conf_int().loc["income:sex[T.Male]"])
    assert [product.low, product.high] == pytest.approx(limits.tolist(), rel=1e-4)


def test_following_the_trees_rules_by_hand_gives_its_leaves():
    data = cases().dropna()
    plan = training_plan(("tree",), analyses=(), grids=(("tree", "pruning", (0.003,)),))
    model = run_audit(data, plan).models[0][1].trained
    rows = data.iloc[model.design.train_rows].replace({"unit": {"": "(empty)"}})
    order = ["0", "1", "2", "3 or more"]

    def fits(name, answer):
        column = rows[name]
        if name == "priors":
            ranks, bound = (
                column.map(order.index),
                order.index(answer.split(" ", 2 if answer[0] == "u" else 1)[-1]),
            )
            return ranks <= bound if answer.startswith("up to") else ranks >= bound
        if answer.endswith(" or less"):
            return column <= float(answer.split()[0])
        if answer.startswith("over "):
            return column > float(answer.split()[1])
        return column != answer[4:] if answer.startswith("not ") else column == answer

    paths = list(branches(model.predictor.trees[0], model.design.features).leaves())
    assert len(paths) > 5
    for path in paths:
        members = rows[np.all([fits(step.input, step.answer) for step in path], axis=0)]
        assert (len(members), (members.outcome == "yes").mean()) == pytest.approx(
            (path[-1].rows, path[-1].score)
        )


@pytest.mark.parametrize("key", ["logistic", "xgboost", "svm"])
def test_a_planted_proxy_drives_the_gap_that_remains_and_the_parts_add_up(key):
    data, rng = cases(1300).drop(columns="unit"), np.random.default_rng(0)
    data["height"] = rng.normal(1.6 * (data.sex == "Male"), 1).round(2)
    results = run_audit(data, training_plan((key,), analyses=("ablation", "shap")))
    comparison = "sex: Female against Male"
    assert view_of(results, "drivers", key, comparison).details[0].rows[0][0] == "sex"

    *parts, (_, total) = view_of(results, "drivers", key, comparison, "without it").details[0].rows
    assert parts[0][0] == "height"
    scores = results.system(key).model.ablation["sex",].sides.scores
    output = scores if key == "svm" else np.log(scores / (1 - scores))
    means = data.assign(output=output).groupby("sex").output.mean()
    assert number(total) == pytest.approx(means.Female - means.Male, abs=1e-4)
    assert sum(number(part) for _, part in parts) == pytest.approx(number(total), abs=5e-4)


def test_the_flip_test_matches_scoring_an_edited_file():
    data, plan = cases().drop(columns="unit"), training_plan(("xgboost",), analyses=("flip",))
    results = run_audit(data, plan)
    model = results.models[0][1].trained
    rows = model.design.test_rows
    is_woman = data.sex.to_numpy()[rows] == "Female"
    data.loc[rows, "sex"] = np.where(is_woman, "Male", "Female")
    before, after = (
        model.test_scores >= 0.5,
        run_audit(data, plan).models[0][1].trained.test_scores >= 0.5,
    )
    view = view_of(results, "flips", "xgboost", "sex")
    assert f"for {np.sum(before != after)} of 270 people" in view.blocks[0].text
    women, men = view.details[0].rows
    assert number(women[4]) == np.sum(after & ~before & is_woman) > 0
    assert number(men[3]) == np.sum(before & ~after & ~is_woman) > 0


def test_dependence_on_two_inputs_and_by_group_match_scikit_learn(trained):
    model = trained.system("forest").model.trained
    names, x = [feature.input.name for feature in model.design.features], model.design.final.x_test
    found = joint_dependence(model, ("priors", "age"), Progress())
    values = {
        names.index("priors"): [0, 1, 2, 3],
        names.index("age"): list(map(float, found.labels[1])),
    }
    stock = as_scikit_learn(model)
    expected = inspection.partial_dependence(stock, x, list(values), custom_values=values)
    assert found.positive == pytest.approx(expected["average"][0])

    women = x[cases().sex.to_numpy()[model.design.test_rows] == "Female"]
    expected = inspection.partial_dependence(
        stock, women, [names.index("priors")], custom_values=values
    )
    rows = view_of(trained, "dependence", "forest", "priors", "by sex").details[0].rows
    assert [number(row[1]) for row in rows] == pytest.approx(
        100 * expected["average"][0], abs=0.051
    )


def test_one_case_gives_that_persons_score_and_stays_out_of_the_report():
    choice = ViewChoice("case", "forest", ("7",))
    plan = replace(
        training_plan(("forest",), analyses=(), cross_fit=True),
        report=ReportOptions(added_views=(choice,)),
    )
    results = run_audit(cases(300), plan)
    view = show(results, choice, Progress()).view
    assert f"Row 7 scores {results.systems[0].sides.scores[6]:.1%}" in view.blocks[0].text
    assert ["age", str(cases(300).age[6])] in [row[:2] for row in view.details[0].rows]
    assert "Row 7" not in pdf_text(report_pdf(results, Progress()))
