"""What Findings makes of people with no recorded group, tiny groups and further analyses."""

import re

import pandas as pd
import pytest
from msgspec.structs import replace
from scipy.stats import fisher_exact

from fairgui.audit.plan import Plan
from fairgui.audit.probes_plan import Probes
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.document.blocks import Finding, Lead, Notice
from fairgui.fairness.rules import Rules
from tests.helpers import (
    OUTCOME,
    confusions,
    decision_plan,
    report_of,
    run_audit,
    selections,
    text_of,
)


def audit_of(unrecorded, **changes):
    counts = {"Alpha": (200, 500), "Beta": (120, 300), "": unrecorded}
    data = pd.concat(selections(counts).assign(branch=name) for name in "AB")
    return run_audit(data, decision_plan(**changes))


def findings_of(results):
    return report_of(results).sections[0].blocks


@pytest.mark.parametrize("probes", [Probes(strata=("branch",)), Probes(controls=("branch",))])
def test_their_doing_better_is_no_disparity_against_the_reference(probes):
    results = audit_of((45, 50), probes=probes)
    summary, like = text_of(results, "summary"), text_of(results, "like")
    assert "The Not recorded group is better off." in summary
    assert "The gap amounts to 50 people." in summary
    assert "There is a disparity in favour of the Not recorded group" in summary
    assert "The disparity in favour of the Not recorded group remains" in like
    assert "worse off" not in (summary + like).lower()


def test_their_doing_worse_is_said_as_for_any_group():
    assert "The Not recorded group is worse off" in text_of(audit_of((5, 50)), "summary")


def test_a_few_blank_cells_get_a_row_in_the_table_but_no_sentence():
    results = audit_of((2, 2))
    cards = [block for block in findings_of(results) if isinstance(block, Finding)]
    assert ["Beta group" in card.text for card in cards] == [True]
    assert "Not recorded †" in text_of(results, "summary")


@pytest.mark.parametrize(("tiny", "is_told"), [((2, 3), False), ((0, 9), True)])
def test_a_tiny_group_gets_a_sentence_only_if_its_gap_stands_out(tiny, is_told):
    data = selections({"Alpha": (200, 500), "Beta": (120, 300), "Gamma": tiny})
    blocks = findings_of(run_audit(data, decision_plan()))
    assert any("Gamma group" in b.text for b in blocks if isinstance(b, Finding)) == is_told


def test_the_tally_says_when_further_analyses_have_disparities_of_their_own():
    def lead(beta_in_a, beta_in_b):
        parts = (
            selections({"Alpha": (200, 400), "Beta": (k, 300)}).assign(branch=name)
            for name, k in (("A", beta_in_a), ("B", beta_in_b))
        )
        results = run_audit(pd.concat(parts), decision_plan(probes=Probes(strata=("branch",))))
        return next(block.text for block in findings_of(results) if isinstance(block, Lead))

    assert "The one comparison is within tolerance" in lead(75, 225)
    assert lead(75, 225).endswith(
        "2 disparities. The surest by group is against the Beta group, where branch is “A”."
    )
    assert "counted apart" not in lead(150, 150)


def test_a_gap_that_a_reference_in_the_middle_hides_is_named():
    def notices(low, **changes):
        data = selections({"Alpha": (200, 500), "Beta": (low, 100), "Gamma": (49, 100)})
        blocks = findings_of(run_audit(data, decision_plan(**changes)))
        return [block.text for block in blocks if isinstance(block, Notice)]

    [text] = notices(30)
    p = 3 * fisher_exact([[30, 70], [49, 51]]).pvalue
    assert "30.0% of the Beta group (30 of 100)" in text and "Gamma group (49 of 100)" in text
    assert f"all 3 pairs (adjusted p {p:.3f})" in text
    # Significant alone, but not among three pairs.
    assert fisher_exact([[33, 67], [49, 51]]).pvalue < 0.05 and not notices(33)
    assert not notices(30, rules=Rules(all_pairs=True))


def test_a_significant_gap_near_the_tolerance_is_not_passed_off_as_none():
    results = run_audit(selections({"Alpha": (1168, 2679), "Beta": (191, 544)}), decision_plan())
    _, lead, *rest = text_of(results, "summary").splitlines()
    assert lead.endswith("the groups do differ, but perhaps by less than the tolerance.")
    assert "one inconclusive comparison (“Beta” against “Alpha”)" in lead
    assert "so near the tolerance that settling it would take about" in " ".join(rest)


@pytest.mark.parametrize(
    ("beta", "differs"), [((40, 60, 50, 250), True), ((80, 120, 20, 180), False)]
)
def test_findings_say_whether_outcomes_differ_behind_a_disparity(beta, differs):
    data = confusions({"Alpha": (200, 50, 100, 150), "Beta": beta})
    said = str(findings_of(run_audit(data, decision_plan(outcome=OUTCOME))))
    assert "Disparity" in said and ("Base rates differ: 75.0% of the Beta" in said) == differs


def test_the_headline_tells_blank_cells_from_an_attribute_and_names_one_that_differs():
    data = selections({"Alpha": (1168, 2679), "Beta": (191, 544)})
    data["site"] = (["North", "South"] * len(data))[: len(data)]
    data.loc[data[data.decision == "no"].index[::25], "site"] = ""
    plan = replace(decision_plan(), protected=(Attribute("group"), Attribute("site")))
    lead = text_of(run_audit(data, plan), "summary").splitlines()[1]
    assert "for people with no recorded site" in lead and "by site" not in lead
    assert "Groups also differ by group, but perhaps by less than the tolerance." in lead


def test_like_for_like_names_its_surest_disparity_for_each_attribute():
    def part(branch, alpha, beta, sex):
        counts = {"Alpha": (alpha, 400), "Beta": (beta, 400)}
        return selections(counts).assign(branch=branch, sex=sex)

    parts = [part("A", 300, 100, sex) for sex in ("Female", "Male")]
    parts += [part("B", 100, 300, sex) for sex in ("Female", "Male")]
    parts += [part("C", 170, 170, "Female"), part("C", 230, 230, "Male")]
    plan = decision_plan(probes=Probes(strata=("branch",)))
    plan = replace(plan, protected=(Attribute("group"), Attribute("sex")))
    lead = text_of(run_audit(pd.concat(parts), plan), "summary").splitlines()[1]
    assert "The surest by group is against the" in lead
    assert "The surest by sex is against the Female group, where branch is “C”." in lead


@pytest.mark.parametrize(
    ("people", "said"),
    [(40, "Some gaps by site are inconclusive."), (4000, "Gaps by site are within the tolerance.")],
)
def test_the_headline_speaks_of_an_attribute_with_no_disparity(people, said):
    counts = {"Alpha": (people * 3 // 4, people), "Beta": (people // 4, people)}
    data = pd.concat(selections(counts).assign(site=name) for name in ("North", "South"))
    plan = replace(decision_plan(), protected=(Attribute("group"), Attribute("site")))
    assert text_of(run_audit(data, plan), "summary").splitlines()[1].endswith(said)


def test_a_card_says_why_the_group_with_fewer_errors_is_worse_off():
    data = confusions({"Alpha": (200, 100, 100, 200), "Beta": (280, 100, 20, 200)})
    text = text_of(
        run_audit(data, decision_plan(outcome=OUTCOME, positive_is="adverse")), "summary"
    )
    assert "The Beta group is worse off, as errors in its favour are rarer. Among" in text


def test_a_few_blank_cells_do_not_unsettle_an_attribute_in_the_headline():
    counts = {"Alpha": (3000, 4000), "Beta": (1000, 4000)}
    data = pd.concat(selections(counts).assign(site=name) for name in ("North", "South"))
    data.iloc[:3, data.columns.get_loc("site")] = ""
    plan = replace(decision_plan(), protected=(Attribute("group"), Attribute("site")))
    lead = text_of(run_audit(data, plan), "summary").splitlines()[1]
    assert lead.endswith("Gaps by site are within the tolerance, blank cells aside.")


def test_the_tab_of_groups_names_a_gap_that_the_reference_hides():
    data = selections({"Alpha": (200, 500), "Beta": (30, 100), "Gamma": (49, 100)})
    assert "a wider gap lies between two others" in text_of(
        run_audit(data, decision_plan()), "groups"
    )


def test_an_intersection_does_not_take_the_card_of_an_attributes_disparity(public_data):
    plan = Plan(
        score=Scores("decile_score", 5),
        outcome=Labels("two_year_recid", ("1",)),
        positive_is="adverse",
        protected=(Attribute("sex", reference="Female"), Attribute("race", reference="Caucasian")),
    )
    blocks = findings_of(run_audit(public_data("compas_7214.csv.gz"), plan))
    titles = {block.title.partition(":")[0] for block in blocks if isinstance(block, Finding)}
    assert {"False positive rate by race", "False negative rate by race"} <= titles


def test_findings_say_what_a_recorded_score_means_in_each_group(public_data):
    plan = Plan(
        score=Scores("decile_score", 5),
        outcome=Labels("two_year_recid", ("1",)),
        positive_is="adverse",
        protected=(Attribute("race", reference="Caucasian"),),
    )
    said = str(findings_of(run_audit(public_data("compas_7214.csv.gz"), plan)))
    assert re.search(r"At the same score, [^.]* is higher in the African-American", said)


def test_how_firm_counts_the_reference_too_where_it_is_worse_off():
    results = run_audit(selections({"Beta": (32, 40), "Alpha": (24, 80)}), decision_plan())
    assert "20; better off, or 40 in; the reference worse off" in text_of(results, "firmness")
