"""Figures worked out independently, with SciPy and statsmodels or from published tables."""

import pytest

from fairgui.audit.plan import Plan
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.data.sides import NEITHER
from fairgui.fairness.measures import (
    favourable_shortfalls,
    parity,
    people_for_significance,
    people_to_settle,
)
from fairgui.fairness.rules import Rules, State
from fairgui.fairness.significance import people_to_detect
from fairgui.models.roc import roc
from tests.helpers import breakdown_of, decision_plan, gap_of, run_audit, selections


def near(*values):
    return pytest.approx(values, abs=5e-5)


def compare(group, reference, metric="favourable_rate"):
    results = run_audit(selections({"G": group, "R": reference}), decision_plan("R"))
    return gap_of(results, "G", metric)


def figures(estimate):
    return estimate.value, estimate.low, estimate.high


def test_12_of_40_against_48_of_80():
    gap = compare((12, 40), (48, 80))
    assert figures(gap.ratio) == near(0.5, 0.2933, 0.7939)
    assert figures(gap.difference) == near(-0.3, -0.4559, -0.1108)
    assert figures(gap.rate) == near(0.3, 0.1807, 0.4543)
    assert gap.z == pytest.approx(-3.0984, abs=5e-5)
    assert gap.evidence.p == pytest.approx(0.003409, abs=5e-7)
    assert gap.shortfall == pytest.approx(12)
    assert favourable_shortfalls(gap, Rules()) == near(12, 8, 7.2)
    assert (gap.state, gap.worse_off) == (State.DISPARITY, "G")


def test_a_ratio_of_exactly_four_fifths_is_within_tolerance():
    assert (6 / 10) / (15 / 20) < 0.8
    assert not compare((6, 10), (15, 20)).beyond_tolerance
    assert not compare((15, 20), (6, 10)).beyond_tolerance
    assert compare((599, 1000), (15, 20)).beyond_tolerance


def test_a_difference_of_exactly_five_points_is_within_tolerance():
    assert 0.55 - 0.5 > 0.05
    assert not Rules().is_beyond(55, 100, 50, 100, by_ratio=False)
    assert Rules().is_beyond(551, 1000, 50, 100, by_ratio=False)


def test_two_standard_deviations_is_not_enough_in_a_small_sample():
    gap = compare((2, 10), (15, 25))
    assert gap.z == pytest.approx(-2.1390, abs=5e-5)
    assert gap.evidence.p == pytest.approx(0.059908, abs=5e-7)
    assert gap.beyond_tolerance
    assert gap.state == State.INCONCLUSIVE


def test_newcombes_own_example():
    assert figures(compare((56, 70), (48, 80)).difference) == near(0.2, 0.0524, 0.3339)


@pytest.mark.parametrize("metric", ["favourable_rate", "adverse_rate"])
def test_a_gap_within_noise_is_no_disparity(metric):
    assert compare((1754, 2000), (1787, 2000), metric).state != State.DISPARITY


def test_a_rate_of_zero_has_an_interval():
    assert figures(compare((0, 30), (20, 40)).rate) == near(0, 0, 0.1135)


def test_two_rates_of_one_have_a_ratio_interval():
    gap = compare((30, 30), (40, 40))
    assert figures(gap.rate) == near(1, 0.8865, 1)
    assert figures(gap.ratio) == near(1, 0.8865, 1.0960)


def test_people_needed_for_50_against_40_percent():
    assert people_to_detect(0.5, 0.4, alpha=0.05) == 388
    on_the_bound = compare((20, 50), (25, 50))
    assert people_for_significance(on_the_bound, Rules()) == 388
    assert people_to_settle(on_the_bound, Rules()) is None


def test_98_against_94_percent_approved_is_three_times_as_many_refused():
    results = run_audit(selections({"G": (940, 1000), "R": (980, 1000)}), decision_plan("R"))
    assert gap_of(results, "G").state == State.WITHIN_TOLERANCE
    [finding] = breakdown_of(results).findings
    assert (finding.metric.key, finding.state) == ("adverse_rate", State.DISPARITY)
    assert finding.ratio.value == pytest.approx(3)


def test_propublicas_compas_table(public_data):
    plan = Plan(
        score=Scores("decile_score", 5),
        positive_is="adverse",
        outcome=Labels("two_year_recid", ("1",)),
        protected=(Attribute("race", reference="Caucasian"),),
    )
    results = run_audit(public_data("compas_7214.csv.gz"), plan)
    race = breakdown_of(results, "race")
    for group, kinds, expected in (
        ("African-American", [990, 805, 532, 1369], (0.4485, 0.2799, 0.6918)),
        ("Caucasian", [1139, 349, 461, 505], (0.2345, 0.4772, 0.6931)),
    ):
        at = race.counts.groups.index(group)
        outcomes = results.outcome.of_row.copy()
        outcomes[results.groupings[0].of_row != at] = NEITHER
        auc = roc(results.systems[0].sides.scores, outcomes).auc
        assert race.counts.people[at, :4].tolist() == kinds
        assert (race.rates["fpr"][at].value, race.rates["fnr"][at].value, auc) == near(*expected)
    rates = ("favourable_rate", "adverse_rate")
    ratios = [gap_of(results, "African-American", key, "race").ratio.value for key in rates]
    assert ratios == near(0.6316, 1.6902)
    assert parity(race, "adverse")[0].equal_opportunity.metric.key == "fpr"
