"""References, families, states and findings."""

import math
from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.multitest import multipletests

from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute
from fairgui.fairness.counts import Counts
from fairgui.fairness.engine import Criteria, assess
from fairgui.fairness.measures import people_to_settle
from fairgui.fairness.results import findings_in
from fairgui.fairness.rules import Rules, State
from tests.helpers import (
    OUTCOME,
    breakdown_of,
    confusions,
    decision_plan,
    gap_of,
    run_audit,
    selections,
)


def two_attributes(cells, **references):
    data = selections(cells)
    data[["a", "b"]] = pd.DataFrame(data.pop("group").tolist())
    protected = tuple(Attribute(name, reference=references.get(name)) for name in "ab")
    return run_audit(data, decision_plan(protected=protected))


def test_the_default_reference_is_the_largest_recorded_group_with_ties_alphabetical():
    data = selections({"": (50, 100), "Zed": (5, 40), "alpha": (9, 40), "Small": (1, 5)})
    results = run_audit(data, decision_plan())
    assert breakdown_of(results).reference == "alpha"
    assert gap_of(results, "Not recorded").evidence.family_size == 3


def test_not_recorded_cannot_be_chosen_as_the_reference():
    with pytest.raises(UserError, match="cannot be the reference"):
        run_audit(selections({"": (5, 10), "A": (5, 10)}), decision_plan("Not recorded"))


@pytest.mark.parametrize(("people", "expected"), [(30, "A × X"), (29, "B × Y")])
def test_an_intersections_reference_needs_30_people(people, expected):
    cells = {("A", "X"): (9, people), ("A", "Y"): (9, 50), ("B", "Y"): (9, 60), ("", "Y"): (9, 99)}
    assert breakdown_of(two_attributes(cells, a="A", b="X"), "a × b").reference == expected


def test_an_empty_intersection_is_shown_and_joins_no_family():
    cells = {("A", "X"): (40, 80), ("A", "Y"): (10, 50), ("B", "X"): (20, 60)}
    results = two_attributes(cells)
    empty = gap_of(results, "B × Y", attribute="a × b")
    assert (empty.state, empty.rate.denominator) == (State.NOT_ASSESSABLE, 0)
    assert math.isnan(empty.rate.value)
    assert gap_of(results, "A × Y", attribute="a × b").evidence.family_size == 2


def test_one_group_only_has_its_rate_and_no_comparison():
    gap = gap_of(run_audit(selections({"A": (4, 10)}), decision_plan()), "A")
    assert (gap.rate.value, gap.reference, gap.state) == (0.4, None, State.NOT_ASSESSABLE)


def test_holm_adjusts_each_family_apart_and_counts_complements_once():
    rng = np.random.default_rng(3)
    values = {"a": ["A", "B", "C", ""], "b": ["X", "Y"], "decision": ["yes", "no"]}
    data = pd.DataFrame({name: rng.choice(options, 600) for name, options in values.items()})
    data["outcome"] = rng.choice(["yes", "no"], 600)
    data.loc[(data.a == "B") & (rng.random(600) < 0.5), "decision"] = "no"
    plan = decision_plan(protected=(Attribute("a"), Attribute("b")), outcome=OUTCOME)
    fairness = run_audit(data, plan).systems[0].fairness
    for family, comparisons in ((fairness.attributes, 4), (fairness.intersections, 7)):
        tests = [gap.evidence for gap in findings_in(family)]
        assert len(tests) == 4 * comparisons
        expected = multipletests([test.p for test in tests], method="holm")[1]
        assert [test.p_adjusted for test in tests] == pytest.approx(expected)


def test_all_pairs_compares_each_pair_once_and_grows_the_family():
    data = selections({"A": (50, 90), "B": (30, 70), "C": (9, 50), "": (60, 200)})
    results = run_audit(data, decision_plan("B", rules=Rules(all_pairs=True)))
    gaps = breakdown_of(results).gaps_in("favourable_rate")
    expected = combinations(["A", "B", "C", "Not recorded"], 2)
    assert sorted(tuple(sorted((gap.group, gap.reference))) for gap in gaps) == list(expected)
    assert "Not recorded" not in {gap.reference for gap in gaps}
    assert {gap.evidence.family_size for gap in gaps} == {6}


def test_a_group_with_no_positive_outcomes_loses_only_that_gap():
    data = confusions({"G": (30, 20, 0, 0), "R": (40, 10, 15, 35)})
    results = run_audit(data, decision_plan("R", outcome=OUTCOME))
    for metric in ("tpr", "fnr"):
        gap = gap_of(results, "G", metric)
        assert math.isnan(gap.rate.value)
        assert gap.state == State.NOT_ASSESSABLE
    assert gap_of(results, "G", "fpr").difference.value == pytest.approx(0.2)


def test_a_reference_rate_of_zero_gives_a_difference_and_no_ratio():
    gap = gap_of(run_audit(selections({"G": (20, 40), "R": (0, 60)}), decision_plan("R")), "G")
    assert not gap.ratio.defined
    assert (gap.difference.value, gap.state, gap.worse_off) == (0.5, State.DISPARITY, "R")


def test_outcomes_known_for_one_decision_make_error_rates_not_assessable():
    data = confusions({"G": (30, 20, 10, 40), "R": (40, 10, 15, 35)})
    data.loc[data.decision == "no", "outcome"] = ""
    results = run_audit(data, decision_plan("R", outcome=OUTCOME))
    for metric in ("tpr", "fnr", "fpr", "tnr"):
        assert gap_of(results, "G", metric).state == State.NOT_ASSESSABLE
    assert gap_of(results, "G").rate.value == 0.6
    assert gap_of(results, "G", "ppv").rate.value == pytest.approx(40 / 60)
    performance = results.systems[0].performance
    assert [key for key, value in performance.items() if not math.isnan(value)] == ["precision"]


@pytest.mark.parametrize(("positive_is", "worse"), [("adverse", "G"), ("favourable", "R")])
def test_who_is_worse_off_follows_what_positive_means(positive_is, worse):
    # G gets more positive decisions whatever its outcome, and fewer of them are right.
    data = confusions({"G": (200, 300, 50, 450), "R": (450, 50, 250, 250)})
    results = run_audit(data, decision_plan("R", outcome=OUTCOME, positive_is=positive_is))
    assert {gap.worse_off for gap in breakdown_of(results).gaps} == {worse}


def test_findings_sort_by_state_and_then_by_shortfall():
    groups = {
        "R": (2500, 5000),
        "Even": (2490, 5000),
        "Few": (1, 6),
        "B": (20, 200),
        "C": (300, 900),
    }
    findings = breakdown_of(run_audit(selections(groups), decision_plan("R"))).findings
    assert [(gap.group, gap.state) for gap in findings] == [
        ("C", State.DISPARITY),
        ("B", State.DISPARITY),
        ("Few", State.INCONCLUSIVE),
        ("Even", State.WITHIN_TOLERANCE),
    ]


@pytest.mark.parametrize(
    ("rules", "state"),
    [
        (Rules(), State.DISPARITY),
        (Rules(alpha=0.001), State.INCONCLUSIVE),
        (Rules(lowest_ratio=0.25), State.WITHIN_TOLERANCE),
    ],
)
def test_the_tolerance_and_significance_level_can_be_changed(rules, state):
    results = run_audit(selections({"G": (12, 40), "R": (48, 80)}), decision_plan(rules=rules))
    assert gap_of(results, "G").state == state


@pytest.mark.parametrize(
    ("group", "reference"),
    [
        ((32, 40), (41, 50)),
        ((16, 20), (25, 30)),
        ((39, 99), (50, 100)),
        ((2, 10), (15, 25)),
        ((14, 21), (46, 55)),
    ],
)
def test_the_people_said_to_settle_a_gap_do_so_about_four_times_in_five(group, reference):
    results = run_audit(selections({"G": group, "R": reference}), decision_plan("R"))
    people = people_to_settle(breakdown_of(results).findings[0], Rules())
    rng, settled = np.random.default_rng(0), []
    for _ in range(300):
        kinds = np.zeros((2, 6), dtype=int)
        kinds[:, 5] = rng.binomial(people, [k / n for k, n in (group, reference)])
        kinds[:, 4] = people - kinds[:, 5]
        counts = Counts({"a": ("G", "R")}, {"a": np.arange(2)}, kinds)
        criteria = Criteria("favourable", Rules(draws=0), has_outcomes=False)
        [finding] = findings_in(
            assess(counts, criteria, Progress(), references={"a": "R"}).attributes
        )
        settled.append(finding.state != State.INCONCLUSIVE)
    assert np.mean(settled) == pytest.approx(0.8, abs=0.1)


def test_outcomes_known_for_one_decision_in_one_group_give_no_false_disparity():
    data = confusions({"G": (300, 100, 200, 400), "R": (300, 100, 200, 400)})
    data.loc[(data.group == "G") & (data.decision == "no"), "outcome"] = ""
    results = run_audit(data, decision_plan("R", outcome=OUTCOME))
    for metric in ("fnr", "fpr"):
        gap = gap_of(results, "G", metric)
        assert (gap.state, gap.reference_rate.defined) == (State.NOT_ASSESSABLE, True)


def test_the_order_of_rows_changes_nothing():
    data = confusions({"G": (30, 20, 10, 40), "g": (3, 2, 1, 4), "R": (40, 20, 15, 35)})
    plan = decision_plan(outcome=OUTCOME)
    shuffled = data.sample(frac=1, random_state=0)
    assert breakdown_of(run_audit(data, plan)).gaps == breakdown_of(run_audit(shuffled, plan)).gaps


def test_with_no_true_gap_at_most_five_percent_of_audits_show_a_disparity(record_property):
    """Sizes vary from 200 to 20,000 people, and no tolerance shields the test from the noise."""
    rng = np.random.default_rng(0)
    groups = {"a": ("A", "B", "C", "D"), "b": ("X", "Y")}
    cells = dict(zip(groups, np.array(list(product(range(4), range(2)))).T, strict=True))
    shares = np.outer([0.5, 0.3, 0.15, 0.05], [0.6, 0.4]).reshape(-1, 1)
    rules = Rules(lowest_ratio=1, highest_ratio=1, largest_difference=0, draws=0)
    audits, alarms = 1000, np.zeros(2)
    for _ in range(audits):
        kinds = np.append(rng.dirichlet([8, 3, 3, 6]), [0, 0])
        people = rng.multinomial(int(200 * 100 ** rng.random()), (shares * kinds).ravel())
        fairness = assess(
            Counts(groups, cells, people.reshape(8, 6)),
            Criteria("adverse", rules, has_outcomes=True),
            Progress(),
            references={},
            intersections=[("a", "b")],
        )
        families = fairness.attributes, fairness.intersections
        alarms += [findings_in(family)[0].state == State.DISPARITY for family in families]
    record_property("false alarms", alarms.tolist())
    assert (alarms > 0).all()
    assert (alarms / audits <= 0.05).all()
