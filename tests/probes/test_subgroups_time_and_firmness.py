"""The search, the trends and the measures of firmness, by simulation and brute force."""

import itertools

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from statsmodels.stats.contingency_tables import Table

from fairgui.audit.probes_plan import Probes
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute
from fairgui.fairness.rules import State
from fairgui.probes import conditions, firmness
from fairgui.probes.subgroups import find_subgroups
from fairgui.probes.trends import gap_slope, rate_trend_p, timeline
from tests.helpers import (
    OUTCOME,
    breakdown_of,
    confusions,
    decision_plan,
    gap_of,
    probing_of,
    run_audit,
    selections,
    subject_of,
    table_of,
    text_of,
)


def population(rows, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "group": rng.choice(["North", "South"], rows),
            "branch": rng.choice(list("ABCDE"), rows),
            "job": rng.choice(list("PQRST"), rows),
            "income": rng.normal(50, 10, rows).round(1),
            **{f"other {at}": rng.integers(0, 6, rows) for at in range(4)},
        }
    ), rng


@pytest.mark.parametrize("against_everyone", [False, True])
def test_a_planted_subgroup_is_found_whatever_the_order_of_rows(against_everyone):
    data, rng = population(50_000)
    planted = (data.group == "South") & (data.branch == "C") & (data.job == "T")
    data["decision"] = np.where(rng.random(len(data)) < 0.7 - 0.2 * planted, "yes", "no")
    plan = decision_plan(probes=Probes(finds_subgroups=True))
    results, shuffled = (
        run_audit(rows, plan) for rows in (data, data.sample(frac=1, random_state=0))
    )
    found, again = (
        probing_of(each).subgroups("adverse_rate", against_everyone=against_everyone)
        for each in (results, shuffled)
    )
    [only] = [each for each in found.subgroups if each.is_confirmed(0.05)]
    assert {*only.own, *only.shared} == {"group is “South”", "branch is “C”", "job is “T”"}
    assert found == again
    assert "Hidden subgroup: group is “South”, branch is “C”" in text_of(results, "summary")


def test_with_no_subgroup_at_most_one_search_in_twenty_confirms_one():
    data, rng = population(2000)
    columns = table_of(data.iloc[:, :5]).columns.values()
    described = [conditions.of_column(column, sets_apart=True) for column in columns]
    rows, recorded = np.arange(2000), [column.of_row for column in described]
    searches = (
        find_subgroups(described, rows, rng.random(2000) < 0.3, seed, Progress(), recorded)
        for seed in range(300)
    )
    assert sum(any(each.is_confirmed(0.05) for each in s.subgroups) for s in searches) <= 15


def test_a_gap_that_is_the_same_everywhere_is_not_called_hidden():
    data, rng = population(20_000)
    chance = 0.7 - 0.2 * (data.group == "South") - 0.2 * (data.job == "P")
    data["decision"] = np.where(rng.random(len(data)) < chance, "yes", "no")
    results = run_audit(data, decision_plan(probes=Probes(finds_subgroups=True)))
    assert "Hidden subgroup" not in text_of(results, "summary")


def test_every_day_falls_in_its_own_month_quarter_and_year():
    days = pd.Series(pd.date_range("2019-12-25", "2021-03-05"))
    column = table_of(pd.DataFrame({"day": days.dt.strftime("%d/%m/%Y"), "x": 1}))["day"]
    quarters = "Q" + days.dt.quarter.astype(str) + days.dt.strftime(" %Y")
    expected = {"month": days.dt.strftime("%b %Y"), "quarter": quarters, "year": days.dt.year}
    for period, labels in expected.items():
        times = timeline(column, period)
        assert [times.label(int(at)) for at in times.of_row] == labels.astype(str).tolist()


def test_trend_tests_match_statsmodels():
    rng, times = np.random.default_rng(0), np.arange(8.0)
    n, n0 = rng.integers(300, 900, (2, 8))
    k, k0 = rng.binomial(n, 0.4 + 0.005 * times), rng.binomial(n0, 0.5)
    theirs = Table(np.array([k, n - k])).test_ordinal_association()
    assert rate_trend_p(k, n) == pytest.approx(theirs.pvalue, rel=0.01)
    fit = sm.WLS(k / n - k0 / n0, sm.add_constant(times), n * n0 / (n + n0)).fit()
    assert gap_slope(times, k, n, k0, n0)[0] == pytest.approx(fit.params[1])


def test_a_swing_that_both_groups_share_is_no_trend_in_the_gap():
    rng, times, alarms = np.random.default_rng(0), np.arange(12.0), 0
    rate, n, n0 = 0.2 + 0.6 * (times > 8), np.arange(240, 0, -20), np.full(12, 100)
    for _ in range(1000):
        slope, error = gap_slope(times, rng.binomial(n, rate), n, rng.binomial(n0, rate), n0)
        alarms += abs(slope) > 1.96 * error
    assert 30 <= alarms <= 65


def test_the_summary_mentions_a_gap_that_is_closing_and_counts_undated_rows():
    years = {"2021": 150, "2022": 220, "2023": 300, "": 200, "1900": 290}
    parts = [selections({"A": (300, 501), "B": (k, 500)}).assign(year=y) for y, k in years.items()]
    parts += parts[:3]
    results = run_audit(pd.concat(parts), decision_plan(probes=Probes(date="year")))
    assert "is rising: +15.0 points a year" in text_of(results, "summary")
    assert "lack of a plausible date: 2,002 people" in text_of(results, "time")


def test_a_trends_sentence_says_when_it_passes_over_small_periods():
    def said(last):
        years = {"2021": (15, 50), "2022": (25, 50), "2023": last}
        parts = [selections({"A": (30, 60), "B": b}).assign(year=y) for y, b in years.items()]
        plan = decision_plan(probes=Probes(date="year"))
        return text_of(run_audit(pd.concat(parts), plan), "time")

    assert "It was −20.0 in 2021, and −40.0 in 2023" in said((5, 50))
    assert "only years with 30 people in each group, it was −20.0 in 2021, and 0.0" in said((2, 20))


def state_after(data, rows, plan, metric):
    changed = data.copy()
    changed.loc[rows, "decision"] = changed.decision[rows].map({"yes": "no", "no": "yes"})
    gaps = breakdown_of(run_audit(changed, plan)).findings
    return next(gap.state for gap in gaps if gap.metric.test == metric)


@pytest.mark.parametrize(
    "counts", [{"B": (12, 40), "A": (48, 80)}, {"B": (470, 500), "A": (588, 600)}]
)
def test_no_fewer_changes_in_one_group_undo_a_disparity(counts):
    data, plan = selections(counts), decision_plan()
    results = run_audit(data, plan)
    part = breakdown_of(results)
    level = firmness.Families(results.systems[0].fairness, plan.rules).level_for(part.findings[0])
    found = firmness.undoing(part.findings[0], part, level, plan.rules)
    for group, decision in (("B", "no"), ("A", "yes")):
        rows = data.index[(data.group == group) & (data.decision == decision)]
        assert state_after(data, rows[: found.decisions - 1], plan, "decision") == State.DISPARITY
        if group == found.group:
            assert state_after(data, rows[: found.decisions], plan, "decision") != State.DISPARITY


def test_the_level_is_the_one_that_holms_method_applies():
    data = confusions(
        {"A": (300, 100, 100, 300), "B": (230, 170, 90, 310), "C": (150, 50, 70, 130)}
    )
    results = run_audit(data, decision_plan(outcome=OUTCOME))
    families = firmness.Families(results.systems[0].fairness, results.plan.rules)
    gaps = breakdown_of(results).findings
    assert {gap.evidence.p_adjusted < 0.05 for gap in gaps} == {True, False}
    for gap in gaps:
        assert (gap.evidence.p < families.level_for(gap)) == (gap.evidence.p_adjusted < 0.05)


def test_the_range_if_everyone_not_recorded_were_in_either_group():
    results = run_audit(
        selections({"B": (90, 200), "A": (180, 300), "": (90, 100)}), decision_plan()
    )
    scenarios = firmness.with_unrecorded(gap_of(results, "B"), breakdown_of(results))
    assert scenarios == [(180, 300, 180, 300), (90, 200, 270, 400)]
    assert "anywhere from 0.67 to 1.00, which crosses" in text_of(results, "summary")
    ratios = [
        (90 + hits) / (200 + hits + misses) / ((270 - hits) / (400 - hits - misses))
        for hits, misses in itertools.product(range(91), range(11))
    ]
    assert f"extremes {min(ratios):.2f} to {max(ratios):.2f}" in text_of(results, "firmness")


def test_in_an_intersection_only_those_who_fit_can_join():
    data = pd.concat(
        selections({group: (10, 40 + 9 * (group + sex == "AM"))}).assign(sex=sex)
        for group, sex in itertools.product(["A", "B", ""], "FM")
    )
    results = run_audit(data, decision_plan(protected=(Attribute("group"), Attribute("sex"))))
    gap = gap_of(results, "B × F", attribute="group × sex")
    scenarios = firmness.with_unrecorded(gap, breakdown_of(results, "group × sex"))
    assert scenarios == [(20, 80, 10, 49), (10, 40, 20, 89)]


def test_fishers_test_finds_the_smallest_detectable_gap_four_times_in_five():
    results = run_audit(selections({"B": (25, 60), "A": (100, 200)}), decision_plan())
    smallest = firmness.smallest_detectable(gap_of(results, "B"), 0.05)
    rng = np.random.default_rng(0)
    draws = zip(rng.binomial(60, 0.5 + smallest, 800), rng.binomial(200, 0.5, 800), strict=True)
    found = [stats.fisher_exact([[k, 60 - k], [k0, 200 - k0]]).pvalue < 0.05 for k, k0 in draws]
    assert smallest < 0 and np.mean(found) == pytest.approx(0.8, abs=0.045)


def test_a_range_that_crosses_the_tolerance_is_of_the_rate_that_crosses():
    results = run_audit(
        selections({"A": (7200, 8000), "B": (3600, 4000), "": (200, 400)}), decision_plan()
    )
    # With them in B, adverse rates are 600 of 4,400 against 10%. In A, 10% against 1,000 of 8,400.
    assert "0.84 to 1.36 in the adverse rate; crosses" in text_of(results, "firmness")


def test_merging_other_groups_does_not_draw_the_halves_again():
    rng, rows = np.random.default_rng(3), 6000
    data = pd.DataFrame({name: rng.choice(list("ABCD"), rows) for name in ("group", "job", "site")})
    chances = np.where((data.group == "A") & (data.job == "B"), 0.2, 0.7)
    data["decision"] = np.where(rng.random(rows) < chances, "yes", "no")

    def tested(renames):
        plan = decision_plan(protected=(Attribute("group", renames=renames),))
        probing = subject_of(run_audit(data, plan)).probing
        return probing.subgroups("adverse_rate", against_everyone=False).subgroups[0].tested

    assert tested(()) == tested((("C", "Other"), ("D", "Other")))


def test_a_gap_that_cannot_be_detected_on_its_own_side_is_given_on_the_other():
    results = run_audit(selections({"B": (29, 30), "A": (190, 200)}), decision_plan())
    assert -0.3 < firmness.smallest_detectable(gap_of(results, "B"), 0.05) < -0.1
