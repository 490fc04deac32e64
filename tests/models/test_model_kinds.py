"""The tree, the support vector machine, ensembles, settings, cross-fitting and comparisons."""

import numpy as np
import pytest
from msgspec.structs import replace
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fairgui.audit.runner import Audit
from fairgui.core.errors import UserError
from fairgui.core.jobs import Cancelled, Progress
from fairgui.models import catalogue, fitting
from fairgui.models.paired import accuracy_difference, auc_difference
from fairgui.views.choosing import undominated
from tests.helpers import as_scikit_learn, cases, run_audit, table_of, training_plan, wide_cases


def model_of(results, key):
    return results.system(key).model.trained


@pytest.mark.parametrize("key", ["tree", "forest"])
def test_trees_score_as_scikit_learns_do(trained, key):
    model = model_of(trained, key)
    expected = as_scikit_learn(model).predict_proba(model.design.final.x_test)[:, 1]
    assert model.test_scores == pytest.approx(expected)


def test_the_support_vector_machine_has_scikit_learns_margins(trained):
    model = model_of(trained, "svm")
    final, settings = model.design.final, model.settings
    gamma = settings["gamma × features"] / final.x_train.shape[1]
    stock = make_pipeline(StandardScaler(), SVC(C=settings["C"], gamma=gamma))
    expected = stock.fit(final.x_train.astype(float), final.y_train).decision_function(final.x_test)
    assert model.predictor.members[0].scores(final.x_test) == pytest.approx(expected, abs=5e-3)
    assert not model.remark


def test_a_large_support_vector_machine_is_approximated_and_says_so(trained, monkeypatch):
    monkeypatch.setattr(fitting, "MOST_EXACT_SVM_ROWS", 500)
    model = model_of(run_audit(cases(), training_plan(("svm",), analyses=())), "svm")
    assert len(model.predictor.members[0].centres) == fitting.SVM_LANDMARKS
    assert np.corrcoef(model.test_scores, model_of(trained, "svm").test_scores)[0, 1] > 0.98
    assert "Above 500 training rows" in model.remark


def test_voting_is_the_mean_of_members_that_are_not_fitted_again(trained):
    for key, members in (
        ("voting", ("logistic", "tree", "forest")),
        ("voting_lr_rf", ("logistic", "forest")),
    ):
        model, own = model_of(trained, key), [model_of(trained, member) for member in members]
        assert list(model.members) == own
        assert model.test_scores == pytest.approx(np.mean([m.test_scores for m in own], axis=0))
        without_sex = [
            trained.system(name).model.ablation["sex",].sides.scores for name in (key, *members)
        ]
        assert without_sex[0] == pytest.approx(np.mean(without_sex[1:], axis=0), nan_ok=True)


def test_stacking_learns_its_weights_from_held_out_scores(trained):
    model = model_of(trained, "stacking")
    held_out = np.column_stack([np.concatenate(member.held_out) for member in model.members])
    y = np.concatenate([fold.y_test for fold in model.design.folds])
    stock = make_pipeline(StandardScaler(), LogisticRegression(tol=1e-8)).fit(held_out, y)
    expected = stock.predict_proba(np.column_stack([m.test_scores for m in model.members]))[:, 1]
    assert model.test_scores == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("kind", catalogue.MODELS, ids=lambda kind: kind.key)
def test_every_model_can_be_cancelled_and_then_trained(kind):
    class CancelledWhileTuning(Progress):
        def report(self, stage, fraction=0.0):
            if stage == "Tuning" and fraction > 0:
                self.cancel()
            super().report(stage, fraction)

    audit, plan = Audit(table_of(cases(200))), training_plan((kind.key,), analyses=())
    with pytest.raises(Cancelled):
        audit.models.train(plan, kind.key, CancelledWhileTuning())
    assert not audit.results(plan, Progress()).systems
    audit.models.train(plan, kind.key, Progress())
    assert audit.results(plan, Progress()).system(kind.key)


def test_cross_fitting_scores_every_row_with_a_model_that_never_saw_it():
    data, plan = cases(500), training_plan(("logistic",), analyses=("ablation",), cross_fit=True)
    [(system, model)] = run_audit(data, plan).models
    assert system.audited == model.ablation["sex",].audited == 500
    assert not system.sides.neither
    # Changing one part's inputs leaves the model that scores it as it was, tuning and all.
    first = model.rounds[0]
    data.loc[first.design.test_rows, "income"] = 1e4
    again = run_audit(data, plan).models[0][1].rounds[0]
    assert np.array_equal(again.predictor.scores(first.design.final.x_test), first.test_scores)


def test_the_ten_strongest_inputs_are_ranked_without_the_test_rows():
    data, plan = wide_cases(), training_plan(("logistic", "voting_lr_rf"), analyses=("top10",))
    results = run_audit(data, plan)
    for system, model in results.models:
        [(removed, refit)] = model.strongest.items()
        assert len(removed) == 6
        assert not {"income", "priors", "sex"} & set(removed)
        assert refit.performance["auc"] == pytest.approx(system.performance["auc"], abs=0.02)
    data.loc[model.trained.design.test_rows, list(removed)] = 1e4
    assert list(run_audit(data, plan).models[-1][1].strongest) == [removed]


def test_the_cutoff_moves_decisions_and_one_models_grid_retrains_only_it():
    audit, plan = Audit(table_of(cases())), training_plan(("logistic", "tree"), analyses=())
    for key in plan.training.models:
        audit.models.train(plan, key, Progress())
    edited = replace(plan.training, cutoff=0.3, grids=(("tree", "pruning", (0.1,)),))
    [(system, model)] = audit.results(replace(plan, training=edited), Progress()).models
    assert system.key == "logistic"
    assert (system.sides.of_row == 1).sum() == (model.trained.test_scores >= 0.3).sum()


def test_folds_imputation_and_protected_inputs_follow_the_plan():
    data = cases().assign(gang=["Yes", "No", "No", ""] * 225).drop(columns="unit")
    plan = training_plan(("logistic",), folds=3, imputation="plain", protected_are_inputs=False)
    [(_, model)] = run_audit(data, plan).models
    design = model.trained.design
    assert len(design.folds) == 3
    assert [(f.input.name, f.label) for f in design.features if f.input.name != "region"] == [
        ("income", ""),
        ("priors", ""),
        ("gang", "Yes"),
    ]
    assert model.ablation == model.flips == {}


@pytest.mark.parametrize(
    ("grid", "cause"),
    [
        (("forest", "leaves", (1,)), "no setting"),
        (("forest", "trees", (0,)), "out of range"),
        (("logistic", "C", (1,) * 300), "combinations"),
    ],
)
def test_a_grid_that_cannot_work_is_refused(grid, cause):
    with pytest.raises(UserError, match=cause):
        run_audit(cases(200), training_plan(grids=(grid,)))


def test_paired_intervals_match_a_paired_bootstrap():
    rng = np.random.default_rng(0)
    y = rng.random(1500) < 0.4
    shared = y + rng.normal(0, 1, 1500)
    first, second = (np.round(shared + rng.normal(0, noise, 1500), 1) for noise in (0.3, 0.7))

    def accuracy(y, a, b):
        return np.mean((a > 0.5) == y) - np.mean((b > 0.5) == y)

    def auc(y, a, b):
        return roc_auc_score(y, a) - roc_auc_score(y, b)

    ours = (
        accuracy_difference((first > 0.5) == y, (second > 0.5) == y),
        auc_difference(first, second, y),
    )
    for statistic, (difference, *limits) in zip((accuracy, auc), ours, strict=True):
        drawn = stats.bootstrap(
            (y, first, second), statistic, paired=True, n_resamples=800, method="percentile", rng=0
        )
        assert difference == pytest.approx(statistic(y, first, second))
        assert limits == pytest.approx(drawn.confidence_interval, abs=0.003)


def test_undominated_systems():
    points = [(0.8, 0.2), (0.7, 0.1), (0.7, 0.15), (0.8, 0.2), (0.6, 0.3)]
    assert undominated(points) == [True, True, False, True, False]
