"""The formulas against SciPy, statsmodels and Fairlearn."""

from unittest import mock

import fairlearn.metrics as fairlearn
import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics as sklearn
from statsmodels.stats import multitest, proportion

from fairgui.fairness import resampling
from fairgui.fairness.intervals import koopman, newcombe, wilson
from fairgui.fairness.measures import parity
from fairgui.fairness.significance import fisher_p, holm, pooled_z
from tests.helpers import OUTCOME, breakdown_of, confusions, decision_plan, gap_of, run_audit


def counts(most=400, edge=0):
    """k of n, with at least `edge` people on each side."""
    totals = st.integers(max(1, 2 * edge), most)
    return totals.flatmap(lambda n: st.tuples(st.integers(edge, n - edge), st.just(n)))


def limits(interval, *numbers):
    return [end[0] for end in interval(*(np.array([number]) for number in numbers))]


@given(counts())
def test_wilson(group):
    expected = proportion.proportion_confint(*group, method="wilson")
    assert limits(wilson, *group) == pytest.approx(expected, abs=1e-12)


@given(counts(), counts())
def test_newcombe(group, reference):
    expected = proportion.confint_proportions_2indep(*group, *reference, method="newcomb")
    assert limits(newcombe, *group, *reference) == pytest.approx(expected, abs=1e-12)


@given(counts(edge=1), counts(edge=1))
@example((400_000, 1_000_000), (3_000_000, 9_000_000))
def test_koopman(group, reference):
    expected = proportion.confint_proportions_2indep(
        *group, *reference, method="score", compare="ratio", correction=False
    )
    # statsmodels' closed form is good to about five digits. Its score test, below, is exact.
    assert limits(koopman, *group, *reference) == pytest.approx(expected, rel=1e-4)


@given(counts(edge=1), counts(edge=1))
@example((0, 30), (12, 40))
@example((30, 30), (12, 40))
@example((12, 40), (30, 30))
def test_koopman_ends_where_the_score_test_rejects(group, reference):
    table = (*group, *reference)
    low, high = limits(koopman, *table)
    assert (low == 0) == (table[0] == 0)
    for ratio in filter(None, (low, high)):
        test = proportion.score_test_proportions_2indep(
            *table, value=ratio, compare="ratio", correction=False
        )
        assert test.pvalue == pytest.approx(0.05, abs=1e-7)


@given(counts(), counts())
@example((7, 20), (13, 20))
@example((400_000, 1_000_000), (3_609_000, 9_000_000))
@example((3, 10), (5_000_000, 9_000_000))
@example((100_000, 1_000_000), (900_000, 1_000_000))
def test_fisher(group, reference):
    table = [[k, n - k] for k, n in (group, reference)]
    expected = stats.fisher_exact(table).pvalue
    assert fisher_p(*group, *reference) == pytest.approx(expected, rel=1e-6, abs=1e-300)


@given(counts(edge=1), counts(edge=1))
def test_pooled_z(group, reference):
    expected, _ = proportion.proportions_ztest(*zip(group, reference, strict=True))
    assert pooled_z(*group, *reference) == pytest.approx(expected, abs=1e-10)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=30))
def test_holm(p):
    # statsmodels runs a full garbage collection in every call.
    with mock.patch("gc.collect"):
        assert holm(np.array(p)) == pytest.approx(multitest.multipletests(p, method="holm")[1])


def test_the_permutation_p_matches_shuffling_real_rows():
    rows = [np.arange(n) < k for k, n in ((14, 40), (42, 80))]

    def gap(a, b, axis):
        return np.abs(a.mean(axis) - b.mean(axis))

    shuffled = stats.permutation_test(rows, gap, n_resamples=20_000, alternative="greater", rng=0)
    drawn = resampling.permutation_p(14, 40, 42, 80, 20_000, np.random.default_rng(0))
    assert drawn == pytest.approx(shuffled.pvalue, abs=0.01)


def test_the_permutation_p_is_never_zero():
    assert resampling.permutation_p(0, 500, 500, 500, 1000, np.random.default_rng(0)) == 1 / 1001


def test_the_bootstrap_matches_resampling_real_rows():
    data = confusions({"G": (300, 200, 150, 250), "R": (500, 150, 200, 300)})
    results = run_audit(data, decision_plan("R", outcome=OUTCOME))
    rows = [np.arange(n) < k for k, n in ((200, 500), (150, 650))]
    expected = stats.bootstrap(
        rows, lambda a, b, axis: a.mean(axis) - b.mean(axis), method="percentile", rng=0
    ).confidence_interval
    drawn = gap_of(results, "G", "fpr").bootstrap
    assert (drawn.low, drawn.high) == pytest.approx(expected, abs=0.006)


def test_every_rate_and_parity_measure_matches_fairlearn():
    data = confusions({"G": (40, 25, 10, 33), "R": (90, 15, 31, 70)})
    results = run_audit(data, decision_plan("R", outcome=OUTCOME))
    y = {"y_true": data.outcome == "yes", "y_pred": data.decision == "yes"}
    y = {name: column.astype(int) for name, column in y.items()} | {
        "sensitive_features": data.group
    }
    expected = fairlearn.MetricFrame(
        metrics={
            "favourable_rate": fairlearn.selection_rate,
            "adverse_rate": lambda true, pred: fairlearn.selection_rate(true, pred, pos_label=0),
            "base_rate": lambda true, _: true.mean(),
            "tpr": fairlearn.true_positive_rate,
            "fpr": fairlearn.false_positive_rate,
            "tnr": fairlearn.true_negative_rate,
            "fnr": fairlearn.false_negative_rate,
            "ppv": sklearn.precision_score,
            "npv": lambda true, pred: sklearn.precision_score(true, pred, pos_label=0),
            "accuracy": sklearn.accuracy_score,
        },
        **y,
    ).by_group
    breakdown = breakdown_of(results)
    assert set(breakdown.rates) == set(expected)
    for key, rates in breakdown.rates.items():
        assert [rate.value for rate in rates] == pytest.approx(expected[key].tolist()), key
    [measures] = parity(breakdown, "favourable")
    assert [
        abs(measures.favourable.difference.value),
        1 / measures.favourable.ratio.value,
        abs(measures.equal_opportunity.difference.value),
        measures.equalised_odds,
    ] == pytest.approx(
        [
            fairlearn.demographic_parity_difference(**y),
            fairlearn.demographic_parity_ratio(**y),
            fairlearn.equal_opportunity_difference(**y),
            fairlearn.equalized_odds_difference(**y),
        ]
    )
