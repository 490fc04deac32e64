"""Templates, and the hiring rules' worked examples."""

import csv
import re

import pandas as pd
import pytest
from msgspec.structs import replace

from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.plan import Plan, load_plan
from fairgui.audit.probes_plan import Disclosure
from fairgui.audit.stored import json_of
from fairgui.audit.templates import BUILT_IN, load_template, template_of
from fairgui.cli.command import main
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.fairness.rules import State
from fairgui.mitigation.catalogue import uses_group
from fairgui.mitigation.trial import Alternative
from fairgui.views.findings import sentence
from tests.helpers import (
    applications,
    breakdown_of,
    decision_plan,
    gap_of,
    pdf_text,
    probing_of,
    probing_plan,
    run_audit,
    selections,
    subject_of,
    text_of,
)

RACES = ["Hispanic", "White", "Black", "Pacific", "Asian", "Native", "Two"]
SELECTED = {
    "Male": [(90, 205), (215, 412), (95, 226), (37, 87), (167, 321), (11, 24), (52, 115)],
    "Female": [(82, 190), (197, 385), (75, 164), (15, 32), (135, 295), (7, 17), (44, 98)],
}
ABOVE_MEDIAN = {
    "Male": [(12, 16), (7, 20), (10, 20), (3, 4), (7, 12), (5, 8), (6, 12)],
    "Female": [(6, 12), (8, 20), (6, 12), (2, 4), (3, 12), (5, 8), (4, 8)],
}
BOTH = (Attribute("sex"), Attribute("group"))


def people(counts):
    parts = [selections(dict(zip(RACES, c, strict=True))).assign(sex=s) for s, c in counts.items()]
    return pd.concat(parts, ignore_index=True)


def under(template, data, **changes):
    return run_audit(data, load_template(template).applied_to(decision_plan(**changes)))


def ratios(results):
    tables = probing_of(results).impacts()
    return {each.name: round(table.ratio(each), 4) for table in tables for each in table.categories}


def for_each_race(found, prefix=""):
    return [found[prefix + race] for race in RACES]


def test_local_law_144_selection_rates():
    found = ratios(under("local_law_144", people(SELECTED), protected=BOTH))
    assert (found["Male"], found["Female"]) == (1, 0.9793)
    assert for_each_race(found, "Male × ") == [0.8413, 1, 0.8055, 0.815, 0.9969, 0.8783, 0.8665]
    women = [0.827, 0.9805, 0.8763, 0.8983, 0.8769, 0.7891, 0.8604]
    assert for_each_race(found, "Female × ") == women
    counts = [(204, 408), (412, 797), (170, 390), (52, 119), (302, 616), (18, 41), (96, 213)]
    found = ratios(under("local_law_144", selections(dict(zip(RACES, counts, strict=True)))))
    assert for_each_race(found) == [0.9672, 1, 0.8432, 0.8453, 0.9484, 0.8493, 0.8719]


def test_local_law_144_scoring_rates_where_ties_at_the_median_do_not_count():
    data = people(ABOVE_MEDIAN)
    data["score"] = data.decision.map({"yes": 80, "no": 60})
    unknown = pd.DataFrame({"sex": [""] * 15, "group": "", "score": 60})
    results = under(
        "local_law_144",
        pd.concat([data, unknown]),
        protected=BOTH,
        decision=None,
        score=Scores("score", "median"),
    )
    found = ratios(results)
    assert (found["Male"], found["Female"]) == (1, 0.8232)
    assert for_each_race(found) == [1, 0.5833, 0.7778, 0.9722, 0.6481, 0.9722, 0.7778]
    assert for_each_race(found, "Male × ") == [1, 0.4667, 0.6667, 1, 0.7778, 0.8333, 0.6667]
    women = [0.6667, 0.5333, 0.6667, 0.6667, 0.3333, 0.8333, 0.6667]
    assert for_each_race(found, "Female × ") == women
    text = text_of(results, "impact", "score")
    assert "Scoring rate" in text and "For 15 of the 183 people assessed" in text


def test_a_small_category_is_excluded_only_with_a_reason_and_keeps_its_rate():
    data = selections({"A": (50, 100), "B": (40, 100), "C": (3, 3), "D": (1, 5)})
    assert ratios(under("local_law_144", data))["A"] == 0.5
    assert "under 2% has the highest rate" in text_of(under("local_law_144", data), "impact")
    results = under("local_law_144", data, disclosure=Disclosure(reason_to_exclude="Too few."))
    assert [ratios(results)[name] for name in "ABD"] == [1, 0.8, 0.4]
    text = text_of(results, "impact")
    assert "has the highest rate" not in text
    assert (
        "C; under 2% of this table\t3\t3\t100.0%\texcluded" in text and "reason: “Too few.”" in text
    )


def test_each_class_has_its_own_tables():
    data = selections({"A": (50, 100), "B": (40, 100)})
    data.loc[:9, "decision"] = "top"
    results = under("local_law_144", data, decision=Labels("decision", ("top", "yes")))
    assert "A\t100\t10\t10.0%\t1.000\nB\t100\t0\t0.0%\t0.000" in text_of(
        results, "impact", "decision", "top"
    )


def test_the_four_fifths_table():
    text = text_of(under("four_fifths", people(SELECTED), protected=BOTH), "impact")
    assert re.search(r"Female\t47.0%; 555 of 1,181\t0.979\t−0.50\t0.6\d\d\t6.3", text)
    text = text_of(under("four_fifths", selections({"Men": (3, 20), "Women": (1, 10)})), "impact")
    assert "under four-fifths; one person would reverse it" in text
    text = text_of(under("four_fifths", selections({"A": (6, 10), "B": (15, 20)})), "impact")
    assert "0.800" in text and "under four-fifths" not in text


def test_hiring_leads_with_the_highest_rate_tests_all_pairs_and_judges_selection_only():
    counts = {"A": (940, 1000), "B": (196, 200), "C": (10, 10), "D": (300, 600)}
    part = breakdown_of(under("four_fifths", selections(counts)))
    assert part.reference == "B"
    assert (part.findings[0].group, part.findings[0].reference) == ("D", "B")
    assert {gap.evidence.family_size for gap in part.gaps} == {6}
    assert next(gap.state for gap in part.gaps if gap.group == "A") == State.WITHIN_TOLERANCE
    assert not part.gaps_in("adverse_rate")


@pytest.mark.parametrize(("template", "offers"), [("four_fifths", False), ("lending", True)])
def test_hiring_templates_offer_no_cut_offs_by_group(template, offers):
    chosen = (Alternative("score", "thresholds", "favourable_rate", 1),)
    plan = probing_plan(template, mitigation=Mitigation(("thresholds",), chosen=chosen))
    results = run_audit(applications(), plan)
    assert any(uses_group(point.alternative) for point in results.frontier.points) == offers
    assert bool(results.alternatives) == offers


@pytest.mark.parametrize("key", BUILT_IN[1:])
def test_templates_are_dated_and_conclude_nothing(key):
    template = load_template(key)
    assert re.fullmatch(r"\d{4}-\d\d-\d\d", template.framing.dated)
    assert not re.search(r"compli|unlawful|illegal|violat", json_of(template).decode())


def test_a_templates_words_follow_the_good_side_whichever_is_positive():
    data = selections({"A": (60, 100), "B": (30, 90)})
    results = under("lending", data, decision=Labels("decision", ("no",)), positive_is="adverse")
    assert "66.7% of the “B” group (60 of 90) were denied" in text_of(results, "summary")
    favourable = sentence(subject_of(results), gap_of(results, "B"))
    assert "33.3% of the “B” group (30 of 90) were approved" in favourable


def test_the_command_recognises_hmda_and_a_firms_template_repeats_it(tmp_path):
    races = ["White", "Black or African American", "Race Not Available", "Free Form Text Only"]
    rows = pd.MultiIndex.from_product(
        [range(1, 9), races, ["Male", "Joint", "Sex Not Available"], ["3.5", "4.25", "Exempt"]],
        names=["action_taken", "derived_race", "derived-sex", "interest_rate"],
    )
    rows.to_frame().to_csv(tmp_path / "lar.csv", index=False)

    def audit(template, effect="favourable"):
        out = tmp_path / "out"
        options = "--out", str(out), "--template", template, "--positive-is", effect
        return main([str(tmp_path / "lar.csv"), *options]), out

    assert audit("lending", "adverse")[0] == 2
    status, out = audit("lending")
    with (out / "rates.csv").open(encoding="utf-8-sig") as file:
        rates = [row for row in csv.DictReader(file) if row["metric"] == "favourable_rate"]
    counts = {r["group"]: (r["numerator"], r["denominator"]) for r in rates[:3]}
    assert status == 0
    assert counts == {races[1]: ("27", "45"), "White": ("27", "45"), "Not recorded": ("54", "90")}
    assert "were approved" in pdf_text((out / "report.pdf").read_bytes())
    plan = load_plan(out / "plan.json")
    (tmp_path / "ours.json").write_bytes(json_of(template_of(plan, "Ours", "2027-01-01")))
    assert audit(str(tmp_path / "ours.json"))[0] == 0
    again = load_plan(out / "plan.json")
    assert isinstance(again, Plan) and replace(again, framing=plan.framing) == plan


def test_every_further_analysis_runs_from_options_and_again_from_the_plan(tmp_path):
    applications().to_csv(data := tmp_path / "data.csv", index=False)
    options = (
        "--template local_law_144 --score score --positive-is favourable --protected sex "
        "--protected race --strata JOB --control grade --date day --period year --subgroups "
        "--amount pay --higher-is favourable"
    )
    first, second = tmp_path / "first", tmp_path / "second"
    assert main([str(data), "--out", str(first), *options.split()]) == 0
    assert main([str(data), "--out", str(second), "--plan", str(first / "plan.json")]) == 0
    for name in ("strata", "controlled", "periods", "subgroups", "amounts", "impact_ratios"):
        assert (first / f"{name}.csv").read_bytes() == (second / f"{name}.csv").read_bytes()
    report = pdf_text((first / "report.pdf").read_bytes())
    for words in ("Like for like", "Over time", "Hidden subgroups", "How firm", "Mean pay is"):
        assert words in report
    assert "Scoring rate" in pdf_text((first / "summary.pdf").read_bytes())
    assert main([str(data), "--out", str(first), *options.split(), "--date", "job"]) == 2


def test_a_firms_template_keeps_the_answers_that_mean_unknown():
    plan = load_template("local_law_144").applied_to(decision_plan())
    assert "Prefer not to say" in template_of(plan, "Ours", "2027-01-01").unknown


def test_the_heading_names_the_side_of_the_median_that_is_counted():
    data = pd.DataFrame({"group": ["A", "B"] * 50, "score": [1, 2, 3, 4, 5] * 20})
    plan = {"decision": None, "score": Scores("score", "median"), "positive_is": "adverse"}
    text = text_of(under("local_law_144", data, **plan), "impact", "score")
    assert "At or below the median" in text and "A\t50\t30\t60.0%" in text
