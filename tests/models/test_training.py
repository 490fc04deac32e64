"""Models learn from training rows alone, and their figures match scikit-learn's."""

from contextlib import closing
from functools import partial

import numpy as np
import pytest
from msgspec.structs import replace
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV, StratifiedKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from fairgui.audit.runner import Audit
from fairgui.core.errors import UserError
from fairgui.core.jobs import JobRunner, Progress
from fairgui.data.options import Scores
from fairgui.models.encoding import RARER_VALUES
from fairgui.models.training import resampled_folds
from tests.helpers import cases, run_audit, table_of, training_plan

QUICK = training_plan(("logistic",), analyses=(), folds=5)


def fitted(data, plan=QUICK):
    return run_audit(data, plan).models[0][1].trained


def test_performance_matches_scikit_learn(trained):
    for system, model in trained.models:
        y, scores = model.trained.design.final.y_test, model.trained.test_scores
        scorers = (
            metrics.accuracy_score,
            metrics.precision_score,
            metrics.recall_score,
            metrics.f1_score,
        )
        expected = [scorer(y, scores >= 0.5) for scorer in scorers] + [
            metrics.roc_auc_score(y, scores)
        ]
        assert list(system.performance.values()) == pytest.approx(expected)
        assert system.performance["auc"] > 0.7
        assert system.audited == len(y) == 270


def test_the_baseline_gives_everyone_the_commoner_outcome(trained):
    y = trained.models[0][1].trained.design.final.y_test
    assert trained.baseline.performance["accuracy"] == pytest.approx(max(y.mean(), 1 - y.mean()))
    assert trained.baseline.performance["auc"] == 0.5


def test_the_split_is_stratified_and_disjoint(trained):
    design = trained.models[0][1].trained.design
    assert sorted([*design.train_rows, *design.test_rows]) == list(range(900))
    assert design.final.y_train.mean() == pytest.approx(design.final.y_test.mean(), abs=0.004)


def test_tuning_matches_a_stock_grid_search():
    model = fitted(cases().dropna())
    final = model.design.final
    search = GridSearchCV(
        make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8)),
        {"logisticregression__C": [0.01, 0.1, 1, 10]},
        scoring="roc_auc",
        cv=StratifiedKFold(5, shuffle=True, random_state=0),
    ).fit(final.x_train.astype(float), final.y_train)
    assert [model.settings["C"]] == list(search.best_params_.values())
    assert model.cross_validated_auc == pytest.approx(search.best_score_, abs=1e-3)
    assert model.test_scores == pytest.approx(search.predict_proba(final.x_test)[:, 1], abs=1e-3)


@pytest.mark.parametrize(
    ("key", "resampling"), [("logistic", "smote"), ("xgboost", "smotenc"), ("forest", "none")]
)
def test_nothing_is_fitted_on_test_rows(key, resampling):
    """Wrecking the test rows' inputs, with a new category too, leaves the model as it was."""
    data, plan = cases(400), training_plan((key,), analyses=(), resampling=resampling)
    before = fitted(data, plan)
    data.loc[before.design.test_rows, ["income", "age", "region"]] = [1e6, 20, "Unseen"]
    after = fitted(data, plan)
    assert after.cross_validated_auc == before.cross_validated_auc
    assert np.array_equal(after.predictor.scores(before.design.final.x_test), before.test_scores)
    assert np.isfinite(after.test_scores).all()


@pytest.mark.parametrize("method", ["smote", "smotenc"])
def test_resampling_stays_inside_the_folds(trained, method):
    design = trained.models[0][1].trained.design
    is_flag = [feature.role != "value" for feature in design.features]
    for plain, resampled in zip(
        [*design.folds, design.final], resampled_folds(design, method, Progress()), strict=True
    ):
        assert resampled.y_train.mean() == 0.5 != plain.y_train.mean()
        assert np.array_equal(resampled.x_test, plain.x_test)
        assert np.isin(resampled.x_train[:, is_flag], [0, 1]).all() == (method == "smotenc")


def test_empty_numbers_get_the_training_median_and_a_flag(trained):
    design, income = trained.models[0][1].trained.design, cases().income.to_numpy()
    value, flag = (at for at, f in enumerate(design.features) if f.input.name == "income")
    is_empty = np.isnan(income[design.test_rows])
    assert np.array_equal(design.final.x_test[:, flag], is_empty)
    assert design.final.x_test[is_empty, value] == pytest.approx(
        np.nanmedian(income[design.train_rows])
    )


def test_rows_without_an_outcome_are_left_out_and_counted():
    data = cases()
    data.loc[:99, "outcome"] = "n/a"
    [system] = run_audit(data, QUICK).systems
    assert system.sides.neither == {"Used for training": 560, "No outcome recorded": 100}
    assert system.audited == 240


def test_audited_scores_are_not_inputs_and_protected_attributes_are_unbanded():
    data = cases().assign(score=np.arange(900))
    design = fitted(data, replace(QUICK, score=Scores("score", 450))).design
    assert {name: source.kind for name, source in design.inputs.items()} == {
        "sex": "category",
        "age": "number",
        "income": "number",
        "priors": "ordered",
        "region": "category",
        "unit": "category",
    }


def test_a_category_with_many_values_stays_small():
    features = fitted(cases().assign(court=[f"n{row % 70}" for row in range(900)])).design.features
    labels = [feature.label for feature in features if feature.input.name == "court"]
    assert len(labels) == 50
    assert RARER_VALUES in labels


def test_too_few_rows_is_refused():
    with pytest.raises(UserError, match="too few rows to train"):
        fitted(cases(30))


def test_one_worker_and_many_give_the_same_scores():
    table, plan, scores = table_of(cases(300)), training_plan(analyses=()), []
    for workers in (1, 4):
        audit = Audit(table)
        with closing(JobRunner(workers)) as runner:
            for job in [
                runner.start(partial(audit.models.train, plan, key)) for key in plan.training.models
            ]:
                job.future.result()
        scores.append([m.trained.test_scores for _, m in audit.results(plan, Progress()).models])
    assert np.array_equal(*scores)
