"""Each method's arithmetic, against brute force and independent libraries."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from sklearn.metrics import roc_auc_score

from fairgui.core.jobs import Progress
from fairgui.fairness.metrics import metrics
from fairgui.fairness.score_parity import strong_parity
from fairgui.mitigation.adversary import _LEAST_VARIANCE, adversary_gradient
from fairgui.mitigation.change import gap_change, paired_counts
from fairgui.mitigation.fair_trees import Growth, fit_fair_forest, split_gains
from fairgui.mitigation.leaves import leaf_shifts
from fairgui.mitigation.thresholds import group_cutoffs
from fairgui.mitigation.weights import balanced_rows, reweighing_weights

SEEDS = st.integers(0, 10**6)


def people(seed, rows=400):
    """The first feature tells of the outcome, and the second of the outcome and the first group."""
    rng = np.random.default_rng(seed)
    groups = [rng.integers(0, 3, rows), rng.integers(0, 2, rows)]
    x = rng.integers(0, 6, (rows, 4)).astype(np.float32)
    x[:, 1] += 4 * (groups[0] == 0)
    y = (x[:, 0] + x[:, 1] + rng.normal(0, 2, rows) > 6).astype(int)
    return x, y, groups


@given(SEEDS)
def test_reweighing_makes_group_and_outcome_independent(seed):
    _, y, (groups, _) = people(seed)
    groups[:7] = -1
    weights = reweighing_weights(groups, y)
    assert (weights[:7] == 1).all()
    for group in range(3):
        own = groups == group
        assert np.average(y[own], weights=weights[own]) == pytest.approx(y[7:].mean())
        assert weights[own].sum() == pytest.approx(own.sum())


@given(SEEDS)
def test_balancing_keeps_everyone_with_the_rarer_outcome(seed):
    _, y, _ = people(seed)
    kept = balanced_rows(y, seed)
    assert len(set(kept)) == len(kept)
    assert np.bincount(y[kept]).tolist() == [np.bincount(y).min()] * 2


def brute_force_gain(left, y, groups, theta, how):
    def excess(flag):
        return abs(roc_auc_score(flag, left) - 0.5)

    pool = max if how == "max" else np.mean
    by_attribute = [
        pool([excess(of_row == group) for group in set(of_row)])
        for of_row in groups
        if len(set(of_row)) > 1
    ]
    return (1 - theta) * excess(y) - theta * (pool(by_attribute) if by_attribute else 0)


@pytest.mark.parametrize("how", ["max", "mean"])
@pytest.mark.parametrize(("seed", "theta"), [(0, 0), (1, 0.3), (2, 0.5), (3, 0.8)])
def test_every_split_has_the_best_gain_that_brute_force_finds(seed, theta, how):
    x, y, groups = people(seed, 200)
    [tree] = fit_fair_forest(x, y, groups, Growth(1, 2, theta, how), 0, Progress()).trees

    def check(node, rows, depth):
        def gain(left):
            return brute_force_gain(left, y[rows], [g[rows] for g in groups], theta, how)

        assert tree.value[node, 0, 1] == pytest.approx(y[rows].mean())
        assert tree.n_node_samples[node] == len(rows)
        if depth == 2 or len(set(y[rows])) == 1:
            return
        splits = (column <= value for column in x[rows].T for value in set(column))
        best = max((gain(s) for s in splits if 5 <= s.sum() <= len(s) - 5), default=0)
        if tree.children_left[node] < 0:
            assert best < 1e-9
            return
        left = x[rows, tree.feature[node]] <= tree.threshold[node]
        assert gain(left) == pytest.approx(best)
        check(tree.children_left[node], rows[left], depth + 1)
        check(tree.children_right[node], rows[~left], depth + 1)

    check(0, np.arange(200), 0)


@given(SEEDS, st.floats(0, 1), st.sampled_from(["max", "mean"]))
def test_the_split_gain_matches_brute_force(seed, theta, how):
    x, y, groups = people(seed, 60)
    left = x[:, 1] <= 3
    flags = np.array(
        [y >= 0, y == 1, *(groups[0] == g for g in range(4)), *(groups[1] == g for g in range(2))]
    )
    gain = split_gains(
        (flags & left).sum(1) * 1.0, flags.sum(1) * 1.0, [slice(0, 4), slice(4, 6)], theta, how
    )
    assert gain == pytest.approx(brute_force_gain(left, y, groups, theta, how))


def test_one_rare_group_does_not_collapse_the_trees():
    x, y, (groups, _) = people(0, 4000)
    rare = groups.copy()
    rare[:30] = 3
    aucs = [
        roc_auc_score(
            y, fit_fair_forest(x, y, [g], Growth(30, 6, 0.5, "max"), 0, Progress()).scores(x)
        )
        for g in (groups, rare)
    ]
    assert aucs[1] > aucs[0] - 0.02 > 0.7


@pytest.mark.parametrize("theta", [0.1, 0.5, 0.8])
def test_leaf_shifts_minimise_what_they_claim_to(theta):
    x, y, (groups, _) = people(0)
    members = np.eye(3)[groups].T
    mixes, weights = x[:, 1:].astype(float), 1 + x[:, 0].astype(float)

    def cost(shifts):
        change = mixes @ shifts
        gaps = [
            np.average(y - change, weights=weights * own)
            - np.average(y - change, weights=weights * (1 - own))
            for own in members
        ]
        penalty = 4 * (theta / (1 - theta)) ** 2 * np.square(gaps).sum()
        return np.cov(change, aweights=weights, ddof=0) + penalty

    found = leaf_shifts(y * 1.0, mixes, members, weights, theta)
    assert found == pytest.approx(minimize(cost, np.zeros(3), tol=1e-10).x, abs=1e-5)


def test_a_forests_parity_rises_with_theta_on_new_people():
    (x, y, groups), (new, _, (unseen, _)) = people(0, 4000), people(1, 4000)
    forests = (
        fit_fair_forest(x, y, groups, Growth(16, 7, theta, "max"), 0, Progress())
        for theta in (0, 0.2, 0.4)
    )
    low, middle, high = (min(strong_parity(f.scores(new), unseen).values()) for f in forests)
    assert low + 0.1 < middle < high - 0.1


@given(SEEDS)
def test_strong_parity_follows_from_scikit_learns_auc(seed):
    x, _, (groups, _) = people(seed)
    groups[:5], scores = 3, x[:, 1].astype(float)
    scores[-9:] = np.nan
    expected = {
        g: 1 - 2 * abs(roc_auc_score(groups[:-9] == g, scores[:-9]) - 0.5) for g in range(3)
    }
    assert strong_parity(scores, groups) == pytest.approx(expected)


@pytest.mark.parametrize("among", [(0, 1), (0,), (1,)])
def test_cutoffs_by_group_even_out_the_rate(among):
    x, y, (groups, _) = people(0, 6000)
    scores = x[:, 0] + x[:, 1] + np.random.default_rng(0).random(6000)
    cutoffs = group_cutoffs(scores, y, groups, among, 6.5, 1)
    rates = [(scores[(groups == g) & np.isin(y, among)] >= cutoffs[g]).mean() for g in range(3)]
    assert np.ptp(rates) < 0.005
    unmoved = group_cutoffs(scores, y, groups, (0, 1), 6.5, 0)
    assert all(((scores >= unmoved[g]) == (scores >= 6.5))[groups == g].all() for g in range(3))


def test_the_adversarys_gradient_is_that_of_its_loss():
    rng = np.random.default_rng(0)
    groups = rng.integers(0, 3, 50)
    scores = rng.random(50) / 2 + groups / 5

    def loss(s):
        between = sum(
            (groups == g).sum() * (s[groups == g].mean() - s.mean()) ** 2 for g in range(3)
        )
        return between / (s.var() + _LEAST_VARIANCE) / 2

    numeric = [(loss(scores + step) - loss(scores - step)) / 2e-6 for step in 1e-6 * np.eye(50)]
    assert adversary_gradient(scores, groups) == pytest.approx(numeric, abs=1e-6)


@pytest.mark.parametrize(("size", "shift"), [(60, 0), (400, 0), (400, 0.1), (400, 0.2)])
def test_the_interval_for_a_gaps_change_covers_the_truth(size, shift):
    """The gap goes from 20 points to 20 − shift, and a tenth of the decisions are drawn afresh."""
    rng, metric, covered = np.random.default_rng(0), metrics("favourable")["favourable_rate"], 0

    def counts(before, after):
        luck = rng.random(size)
        again = np.where(rng.random(size) < 0.1, rng.random(size), luck)
        return paired_counts(rng.integers(0, 2, size), luck < before, again < after)

    for seed in range(200):
        _, low, high = gap_change(counts(0.3, 0.3 + shift), counts(0.5, 0.5), metric, seed)
        covered += low <= -shift <= high
    assert covered >= 184
