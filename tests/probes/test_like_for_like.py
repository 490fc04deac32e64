"""Strata and controls, against published answers and statsmodels."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.stats.contingency_tables import StratifiedTable

from fairgui.audit.plan import Plan
from fairgui.audit.probes_plan import Probes
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.export.tables import csv_files
from fairgui.fairness.rules import State
from fairgui.probes import stratified
from fairgui.views.like_for_like import (
    label_of,
    like_for_like_findings,
    like_for_like_tally,
    stories,
)
from fairgui.views.strata import strata_figure
from tests.helpers import (
    applications,
    decision_plan,
    pdf_text,
    probing_of,
    report_pdf,
    run_audit,
    selections,
    subject_of,
    text_of,
)

BERKELEY = {
    "Men": [(512, 825), (353, 560), (120, 325), (138, 417), (53, 191), (22, 373)],
    "Women": [(89, 108), (17, 25), (202, 593), (131, 375), (94, 393), (24, 341)],
}


def test_the_chart_has_the_like_for_like_difference_of_a_regression_on_the_strata():
    results = by_department(BERKELEY)
    parts = [
        selections({group: pair}).assign(department=at)
        for group, pairs in BERKELEY.items()
        for at, pair in enumerate(pairs)
    ]
    data = pd.concat(parts).assign(admitted=lambda rows: 1 * (rows.decision == "yes"))
    slope = smf.ols("admitted ~ group + C(department)", data).fit().params["group[T.Women]"]
    [within] = probing_of(results).within_strata()
    note = strata_figure(subject_of(results), within).note
    assert f"−14.2 overall and {100 * slope:+.1f} like for like" in note


@pytest.mark.parametrize(("strata", "most"), [(4, 200), (300, 4)])
def test_the_interval_of_a_common_difference_covers_it_in_large_and_tiny_strata(strata, most):
    rng = np.random.default_rng(0)
    n, n0 = rng.integers(1, most, (2, strata))
    rate0 = rng.uniform(0.1, 0.7, strata)
    found = [
        stratified.common_difference(rng.binomial(n, rate0 + 0.2), n, rng.binomial(n0, rate0), n0)
        for _ in range(3000)
    ]
    assert np.mean([each.low <= 0.2 <= each.high for each in found]) == pytest.approx(
        0.95, abs=0.015
    )


def by_department(counts, **probes):
    parts = [
        selections({group: pair}).assign(department=name)
        for group, pairs in counts.items()
        for name, pair in zip("ABCDEF", pairs, strict=False)
    ]
    probes = Probes(**probes or {"strata": ("department",)})
    return run_audit(pd.concat(parts), decision_plan(next(iter(counts)), probes=probes))


def test_berkeley():
    results = by_department(BERKELEY)
    [found] = probing_of(results).within_strata()
    figures = found.pooled.ratio.value, found.ratio.value, *found.odds_ratio.figures
    assert figures == pytest.approx((0.6818, 1.0583, 1.1053, 0.9431, 1.2955), abs=5e-5)
    tests = found.association.value, found.disagreement.value
    assert tests == pytest.approx((1.5246, 18.8255), abs=5e-5)
    summary = text_of(results, "summary")
    assert "No overall gap against the Women group remains within “department”" in summary
    assert "The gap is not the same for every value of “department” (adjusted p 0.002)" in summary
    assert "Men worse off where department is “A”. 82.4% of the Women group (89 of 108)" in summary
    [row] = csv.DictReader(io.StringIO(csv_files(results)["strata.csv"].decode("utf-8-sig")))
    assert list(row)[4:] == ["pooled_ratio", "adjusted_ratio", "low", "high", "p"]
    assert float(row["adjusted_ratio"]) == found.ratio.value


@given(st.integers(0, 10**6))
def test_stratified_figures_match_statsmodels(seed):
    rng = np.random.default_rng(seed)
    n, n0 = rng.integers(60, 400, (2, 5))
    k, k0 = rng.binomial([n, n0], rng.uniform(0.3, 0.7, (2, 5)))
    theirs = StratifiedTable(np.array([[k, n - k], [k0, n0 - k0]]))
    tables = np.array([k, n, k0, n0], dtype=float)
    assert stratified.common_ratio(*tables).value == pytest.approx(theirs.riskratio_pooled)
    assert stratified.common_odds_ratio(*tables).figures == pytest.approx(
        (theirs.oddsratio_pooled, *theirs.oddsratio_pooled_confint())
    )
    assert stratified.association(*tables).p == pytest.approx(theirs.test_null_odds().pvalue)
    assert stratified.disagreement(*tables).p == pytest.approx(
        theirs.test_equal_odds().pvalue, abs=1e-9
    )


def test_with_sparse_strata_the_interval_covers_and_the_tests_keep_their_level():
    rng, covered, differed = np.random.default_rng(0), 0, 0
    for _ in range(400):
        n, n0 = rng.integers(1, 6, (2, 150)) * np.where(np.arange(150) < 4, 30, 1)
        rate = rng.uniform(0.2, 0.7, 150)
        tables = np.array([rng.binomial(n, rate), n, rng.binomial(n0, rate), n0], dtype=float)
        ratio = stratified.common_ratio(*tables)
        covered += ratio.low <= 1 <= ratio.high
        differed += stratified.disagreement(*tables).p < 0.05
    assert 370 <= covered <= 392
    assert differed <= 30


def test_conditional_demographic_disparity_by_hand():
    """A: 30 of 40 refusals less 10 of 60 approvals. B: 10 of 20 less 90 of 180."""
    counts = {"Men": [(50, 60), (90, 100)], "Women": [(10, 40), (90, 100)]}
    [found] = probing_of(by_department(counts)).within_strata()
    assert found.conditional_disparity == pytest.approx((30 / 40 - 10 / 60) * 100 / 300)
    assert found.disparity == pytest.approx(40 / 60 - 100 / 240)


@pytest.mark.parametrize(
    ("men", "women", "words"),
    [
        ([(540, 900), (10, 100)], [(80, 100), (270, 900)], "Pooling reverses the gap"),
        ([(160, 200), (240, 800)], [(360, 800), (30, 200)], "Pooling hides a disparity"),
    ],
)
@pytest.mark.parametrize("probe", ["strata", "controls"])
def test_the_summary_says_when_pooling_misleads(men, women, words, probe):
    results = by_department({"Men": men, "Women": women}, **{probe: ("department",)})
    assert words in text_of(results, "summary")


def test_the_summary_only_counts_the_states_when_the_story_stands():
    results = by_department({"Men": [(300, 500), (200, 500)], "Women": [(200, 500), (120, 500)]})
    [said] = [line for line in text_of(results, "summary").splitlines() if "department" in line]
    assert "The one comparison within “department” shows a disparity." in said
    assert "There is a disparity against the Women group" in said
    assert "The disparity against the Women group remains" in text_of(results, "like")


def test_a_handful_of_people_get_no_large_sample_test():
    results = by_department({"Men": [(700, 1000), (600, 1000)], "Women": [(1, 5), (1, 5)]})
    lead = text_of(results, "like").splitlines()[1]
    assert "too few people to test" in lead and "interval" not in lead


def test_cook_countys_findings_say_where_the_state_or_significance_turns(public_data):
    plan = decision_plan(
        decision=Labels("charge_reduced", ("Yes",)),
        protected=(Attribute("race"), Attribute("age")),
        probes=Probes(strata=("offense_category", "top_class_filed")),
    )
    results = run_audit(public_data("cook_county_charge_reduction.csv.gz"), plan)
    states = {label_of(each.pooled): each.state for each in probing_of(results).within_strata()}
    told = {each.title: each.text for each in like_for_like_findings(subject_of(results))}
    assert states["age: 65 or more against 25 to 44"] == State.DISPARITY
    fragile = told["age: 65 or more against 25 to 44 (fragile)"]
    assert "there is a disparity against the “25 to 44”" in fragile
    [tally] = like_for_like_tally(subject_of(results))
    assert "65 or more against 25 to 44, which " in tally.text
    pockets = [p for each in probing_of(results).within_strata() for p in each.pockets]
    assert f"alone finds {len(pockets)} disparities." in tally.text
    lead = text_of(results, "summary", results.systems[0].key).splitlines()[1]
    assert (
        f"(by age: 65 or more against 25 to 44) and {len(pockets)} in parts (single kinds of case)."
        in lead
    )
    assert f"Of those, {1 + sum(bool(p.undone_by) for p in pockets)} " in lead
    assert "The surest by age is against the “Under 25”" in lead
    report = pdf_text(report_pdf(results, Progress()))
    assert all(f"Like for like, by {name}: " in report for name in plan.attributes)
    assert not next(iter(stories(subject_of(results)).values()))[0].is_fragile
    first, text = next(iter(told.items()))
    assert first == "race: White against Black" and "but like for like it is not" in text
    pocket = told["race: White worse off where offense_category is “Narcotics”"]
    assert "(39 of 145)" in pocket and "(425 of 705)" in pocket
    table = pd.read_csv(io.BytesIO(csv_files(results)["like_for_like.csv"]))
    [row] = table[table.part == "offense_category = Narcotics"].itertuples()
    assert row[6:10] == (39, 145, 425, 705) and f"rates is {row.ratio:.2f} " in pocket
    assert list(table[table.part.isna()].state) == [state.value for state in states.values()]
    # The whole class and the whole offence show this gap too, but only because of this stratum.
    [young] = [text for title, text in told.items() if "Under 25 worse off" in title]
    assert "(44 of 250)" in young and "(100 of 157)" in young


def test_the_compas_regression(public_data):
    controls = "sex", "age_cat", "priors_count", "c_charge_degree", "two_year_recid"
    plan = Plan(
        score=Scores("score_text", "Medium", ("Low", "Medium", "High")),
        positive_is="adverse",
        protected=(Attribute("race", reference="Caucasian"),),
        probes=Probes(controls=controls),
    )
    found = probing_of(run_audit(public_data("compas_6172.csv.gz"), plan)).controlled()[0]
    assert found.raw.group == "African-American"
    assert (found.log_odds, found.error) == pytest.approx((0.47721, 0.06935), abs=5e-6)


def test_the_controlled_difference_is_statsmodels_marginal_effect():

    data = applications().query("sex != ''")
    plan = decision_plan(protected=(Attribute("sex"),), probes=Probes(controls=("grade", "job")))
    [found] = probing_of(run_audit(data, plan)).controlled()
    data = data.assign(y=1 * (data.decision == "yes"), woman=1 * (data.sex == "Female"))
    theirs = smf.logit("y ~ job + C(grade) + woman", data).fit(disp=False).get_margeff(dummy=True)
    expected = theirs.margeff[-1], *theirs.conf_int()[-1]
    assert found.difference.figures == pytest.approx(expected, abs=1e-6)


def controlled_text(counts):
    return text_of(by_department(counts, controls=("department",)), "like")


def test_separation_and_perfect_proxies_get_plain_messages():
    text = controlled_text({"Men": [(60, 100), (50, 100)], "Women": [(0, 100), (0, 100)]})
    assert "has no estimate" in text and "separation" in text
    text = controlled_text({"Men": [(60, 100), (0, 0)], "Women": [(0, 0), (30, 100)]})
    assert "tell exactly who is in one of the groups" in text and "is a proxy for group" in text
    text = controlled_text({"Men": [(60, 100), (0, 100)], "Women": [(30, 100), (0, 100)]})
    assert "everyone got the same decision" in text and "to −15.0 points" in text


def test_a_control_that_marks_the_reference_spoils_every_comparison():
    counts = {"Men": [(60, 100), (0, 0)], "Women": [(0, 0), (30, 99)], "Other": [(0, 0), (9, 50)]}
    found = probing_of(by_department(counts, controls=("department",))).controlled()
    assert [each.obstacle for each in found] == ["aliased", "aliased"]


def test_the_decision_cannot_be_its_own_stratum():
    with pytest.raises(UserError, match="is what is being audited"):
        by_department(BERKELEY, strata=("decision",))


def test_numbered_branches_stay_apart():
    data = selections({"A": (300, 600), "B": (200, 600)}).assign(branch=np.arange(1200) % 90 + 1)
    plan = decision_plan(probes=Probes(("branch",)))
    assert len(probing_of(run_audit(data, plan)).strata().labels) == 90


def test_a_column_that_is_the_decision_in_other_words_gives_no_all_clear():
    counts = {"Men": [(300, 300), (0, 100)], "Women": [(100, 100), (0, 300)]}
    assert "has no estimate" in controlled_text(counts)
    assert "may be part of the decision itself" in text_of(by_department(counts), "like")


def test_a_gap_that_hardly_moves_is_no_news_even_if_it_crosses_the_tolerance():
    counts = {"Men": [(2500, 5000), (1500, 5000)], "Women": [(1920, 4800), (1260, 5200)]}
    results = by_department(counts)
    assert "not clearly different from the overall one" in text_of(results, "like")


def test_tiny_strata_are_never_named():
    data = selections({"A": (90, 200), "B": (60, 200)})
    data["home"] = [f"Family {at % 100}" for at in range(400)]
    assert "Family" not in text_of(run_audit(data, decision_plan(probes=Probes(("home",)))), "like")


def in_many_small_strata(first_kind):
    """Forty classes of each of four kinds. Only the first kind can have a gap."""
    parts = [
        selections({"Alpha": (5, 10), "Beta": (first_kind if kind == "A" else 5, 10)}).assign(
            kind=kind, grade=f"class {grade}"
        )
        for kind in "ABCD"
        for grade in range(40)
    ]
    data = pd.concat(parts)
    return run_audit(data, decision_plan("Alpha", probes=Probes(strata=("kind", "grade"))))


def test_a_gap_in_one_kind_of_case_is_found_though_each_stratum_is_too_small_to_show_it():
    results = in_many_small_strata(3)
    [found] = probing_of(results).within_strata()
    assert found.state != State.DISPARITY and min(found.stratum_p) == 1
    [pocket] = found.pockets
    expected = StratifiedTable([[[3, 7], [5, 5]]] * 40)
    assert pocket.where == (("kind", "A"),)
    assert pocket.ratio.value == pytest.approx(expected.riskratio_pooled)
    # Four kinds and forty classes were tried.
    assert pocket.p_adjusted == pytest.approx(44 * expected.test_null_odds().pvalue, rel=1e-4)
    [card] = like_for_like_findings(subject_of(results))
    assert card.badge.text == "Disparity in one part"
    assert card.title == "group: Beta worse off where kind is “A”"
    assert "30.0% of the Beta group (120 of 400)" in card.text and "the 44 such tests" in card.text
    assert "the like-for-like ratio of favourable rates is 1.00 (" in card.text
    assert "pooled, the like-for-like gap is within tolerance" in card.text
    text = pdf_text(report_pdf(results, Progress()))
    assert "The one comparison within “kind” and “grade” is " in text
    assert "Of 44 tests, these found a disparity" in text
    assert not probing_of(in_many_small_strata(5)).within_strata()[0].pockets


def test_the_report_has_every_like_for_like_finding_and_its_first_page_names_them():
    reversed_within = {"Men": BERKELEY["Men"]} | dict.fromkeys("VWXYZ", BERKELEY["Women"])
    results = by_department(reversed_within)
    text = pdf_text(report_pdf(results, Progress()))
    findings = text[
        text.index("1 Findings", text.index("Appendix")) : text.rindex("Scope and data")
    ]
    assert "This analysis also has remarks on" in findings
    assert all(f"{group} against Men" in findings for group in "VWXYZ")
    assert all(f"82.4% of the “{group}” group (89 of 108)" in text for group in "VWXYZ")


def test_where_a_disparity_remains_the_stratum_that_carries_it_is_named():
    results = by_department({"Men": [(400, 500), (250, 500)], "Women": [(150, 500), (245, 500)]})
    text = text_of(results, "like")
    assert "Where department is “A”, it favours the Men group: 80.0% (400 of 500)" in text
    assert "worse off where" not in text


def test_a_disparity_within_strata_that_one_decision_would_undo_is_fragile():
    def p(first):
        tables = [[[first, 50 - first], [100, 100]], [[20, 30], [100, 100]]]
        return StratifiedTable(tables).test_null_odds().pvalue

    def text(first):
        counts = {"Men": [(100, 200), (100, 200)], "Women": [(first, 50), (20, 50)]}
        return text_of(by_department(counts), "like")

    assert p(19) < 0.05 < p(20) and p(12) < 0.05
    assert "It is fragile: changing 1 decision would" in text(19)
    assert "fragile" not in text(10)


def test_people_with_no_match_in_the_other_group_are_counted():
    results = by_department({"Men": [(50, 100), (20, 60), (5, 17)], "Women": [(30, 90), (9, 40)]})
    assert "The strata leave out 17 people with no match" in text_of(results, "like")


@pytest.mark.parametrize(("beta", "is_fragile"), [(38, True), (37, False)])
def test_a_disparity_in_one_part_says_if_a_decision_or_two_would_end_it(beta, is_fragile):
    parts = {
        "A": {"Alpha": (55, 100), "Beta": (beta, 100)},
        "B": {"Alpha": (1000, 2000), "Beta": (1000, 1999)},
    }
    data = pd.concat(selections(counts).assign(kind=name) for name, counts in parts.items())
    results = run_audit(data, decision_plan(probes=Probes(strata=("kind",))))
    [pocket] = probing_of(results).within_strata()[0].pockets

    def is_significant(k):
        table = [[k, 100 - k], [55, 45]]
        return 2 * StratifiedTable([table]).test_null_odds().pvalue < 0.05

    assert pocket.undone_by == next((n for n in (1, 2) if not is_significant(beta + n)), 0)
    _, lead, *cards = text_of(results, "summary").splitlines()
    assert ("which is fragile" in lead) == ("“A” (fragile)" in " ".join(cards)) == is_fragile
