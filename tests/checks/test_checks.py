"""The checks find what was planted, leave honest data alone, and their remedies work."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score
from statsmodels.stats.proportion import proportion_confint

from fairgui.audit.plan import Plan, settled
from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.runner import Audit
from fairgui.audit.training_plan import Training
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Labels, ReadOptions, Scores
from fairgui.data.reading import read_table
from fairgui.document.blocks import Finding, Notice
from fairgui.export.spreadsheet import view_text
from fairgui.views.catalogue import show
from fairgui.views.checks import about_the_rows
from fairgui.views.subject import Dataset
from tests.helpers import (
    cases,
    decision_plan,
    report_of,
    run_audit,
    selections,
    table_of,
    text_of,
    training_plan,
)

PLAN = training_plan(("logistic",), analyses=())
ROWS = 4000


def honest():
    return cases(ROWS).drop(columns="unit")


def checked(data, plan=PLAN):
    """Results before any training."""
    audit = Audit(
        table_of(data)
        if isinstance(data, pd.DataFrame)
        else read_table(data, ReadOptions(), Progress())
    )
    return audit.results(settled(plan, audit.source.names), Progress())


def view(results, key, *picks):
    return show(results, ViewChoice(key, "", picks), Progress()).view


def findings(results):
    return {
        block.title: block for block in view(results, "checks").blocks if isinstance(block, Finding)
    }


def test_honest_data_raises_nothing():
    assert not findings(checked(honest()))


def test_a_value_that_always_has_one_outcome_is_left_out_and_can_be_put_back():
    data = honest()
    data["arrested"] = np.where((data.outcome == "yes") & (data.index % 4 == 0), "Yes", "No")
    assert roc_auc_score(data.outcome == "yes", data.arrested == "Yes") < 0.65
    results = run_audit(data, PLAN)
    assert results.left_out == {"arrested": "gives the outcome away"}
    assert "arrested" not in results.models[0][1].trained.design.inputs
    put_back = findings(results)["arrested gives the outcome away"].remedy.value
    assert "arrested" in run_audit(data, put_back).models[0][1].trained.design.inputs


@pytest.mark.parametrize("kept", ["yes", "no"])
def test_recent_cases_that_were_kept_for_one_outcome_only_can_be_set_aside(kept):
    data = honest()
    data["opened"] = (
        np.datetime64("2022-01-01") + (np.arange(ROWS) % 730) * np.timedelta64(1, "D")
    ).astype(str)
    assert not findings(checked(data))
    is_recent = data.opened >= "2023-09-01"
    found = findings(checked(data[~is_recent | (data.outcome == kept)]))
    finding = found["Recent cases nearly all ended the same way"]
    recent = (is_recent & (data.outcome == kept)).sum()
    assert f"All {recent} people whose opened is after 2023-08 had outcome “{kept}”" in finding.text
    mended = checked(data[~is_recent | (data.outcome == kept)], finding.remedy.value)
    assert mended.table.row_count == (~is_recent).sum()
    [(title, note)] = findings(mended).items()
    assert title == "Rows were set aside by opened" and f"All {recent} people whose" in note.text
    assert "They were set aside" in note.text and "are distorted" not in note.text


def test_a_data_warning_is_among_the_reports_limits_and_says_that_models_learn_from_it():
    data = honest()
    days = np.arange(ROWS) % 730 * np.timedelta64(1, "D")
    data["opened"] = (np.datetime64("2022-01-01") + days).astype(str)
    data = data[(data.opened < "2023-09-01") | (data.outcome == "yes")]
    results = run_audit(data, training_plan(("logistic",), analyses=()))
    sections = {each.title: str(each.blocks) for each in report_of(results).sections}
    assert "every figure of a model that learns from them" in sections["Findings"]
    assert "Recent cases nearly all ended the same way" in sections["Limits of this audit"]


def test_a_last_month_with_a_few_exceptions_is_set_aside_too_and_the_findings_say_so():
    data = honest()
    data["opened"] = (
        np.datetime64("2022-01-01") + (np.arange(ROWS) % 730) * np.timedelta64(1, "D")
    ).astype(str)
    data = data[(data.opened < "2023-09-02") | (data.outcome == "yes")]
    late = data[data.opened >= "2023-09-01"]
    results = checked(data, replace(PLAN, score=Scores("income", 50)))
    expected = f"{(late.outcome == 'yes').sum()} of the {len(late)} people whose opened is after"
    assert (
        f"{expected} 2023-08"
        in findings(results)["Recent cases nearly all ended the same way"].text
    )
    notices = [b.text for b in report_of(results).sections[0].blocks if isinstance(b, Notice)]
    assert any("Recent cases nearly all ended the same way" in text for text in notices)


def test_a_rare_such_value_gets_a_warning_only():
    data = honest()
    data["flag"] = np.where((data.outcome == "yes") & (data.index % 12 == 0), "Set", "Clear")
    results = checked(data)
    assert not results.left_out
    finding = findings(results)["flag may give the outcome away"]
    by_chance = (data.flag == "Set").sum() * (data.outcome == "no").mean()
    assert f"about {by_chance:.0f} among them who had outcome “no”" in finding.text
    warning = "The models learn from “flag”, which may give the outcome away"
    assert warning in text_of(run_audit(data, PLAN), "summary", "logistic")
    mended = run_audit(data, finding.remedy.value)
    assert mended.left_out == {"flag": "by choice"}
    assert warning not in text_of(mended, "summary", "logistic")


@pytest.mark.parametrize("kind", ["cut", "codes", "pair", "order", "rare flags"])
def test_other_ways_of_giving_the_outcome_away(kind):
    data, rng = honest(), np.random.default_rng(0)
    y, noise, coin = (data.outcome == "yes").to_numpy(), rng.random(ROWS), rng.random(ROWS) < 0.5
    planted = {
        "cut": {"days_late": (y + noise).round(6)},
        "codes": {"reason": [f"R{2 * (row % 80) + side}" for row, side in enumerate(y)]},
        "pair": {"first": coin, "second": coin ^ y},
        "order": {"due": 900 * noise, "paid": 900 * noise + np.where(y, -1, 1) * rng.random(ROWS)},
        "rare flags": {f"month {m}": y & (data.index % 12 == m) for m in range(12)},
    }[kind]
    assert set(checked(data.assign(**planted)).left_out) == set(planted)


def test_identifiers_are_left_out_but_amounts_are_not():
    rng = np.random.default_rng(0)
    identifiers = {
        "serial": rng.permutation(ROWS) + 1000,
        "name": [f"Person {row}" for row in range(ROWS)],
        "EmployeeID": [f"E{row // 12}" for row in range(ROWS)],
        "MRN": 10**8 + rng.choice(8 * 10**8, ROWS, replace=False),
        "case_no": rng.choice(10**8, ROWS, replace=False),
    }
    amounts = {
        "salary": rng.choice(10**6, ROWS, replace=False),
        "body_mass_index": rng.normal(25, 4, ROWS).round(2),
        "pay": np.where(rng.random(ROWS) < 0.2, "Not stated", rng.choice(10**5, ROWS).astype(str)),
        "tenure": [f"{months:.2f} months" for months in 99 * rng.random(ROWS)],
    }
    assert checked(honest().assign(**identifiers, **amounts)).left_out == dict.fromkeys(
        identifiers, "an identifier"
    )


def test_repeated_rows_and_people_can_be_set_aside():
    data = honest().assign(id=range(ROWS))
    data = pd.concat([data, data[:7], data[10:13].assign(region="West")])
    found = findings(checked(data))
    remedies = (
        found[title].remedy.value
        for title in ("Some rows are repeated", "Some people may have several rows, by id")
    )
    assert [checked(data, plan).table.set_aside for plan in remedies] == [
        {"Repeats an earlier row": 7},
        {"Repeats an earlier “id”": 10},
    ]


def test_equal_rows_in_a_narrow_table_are_not_called_repeats():
    assert not findings(checked(selections({"G": (12, 40), "R": (48, 80)}), decision_plan()))


def test_an_age_of_999_joins_no_band_and_can_be_read_as_empty():
    data = honest().assign(site="HQ")
    data.loc[:39, "age"] = 999
    results = checked(data)
    assert results.groupings[1].sizes["999"] == 40
    found = findings(results)
    assert "“site”" in found["Some columns never vary"].text
    mended = checked(data, found["age has a value out of range"].remedy.value)
    assert mended.groupings[1].sizes["Not recorded"] == 40


def test_several_codes_for_unknown_do_not_hide_each_other():
    data = honest().assign(hours=np.arange(ROWS) % 60)
    data.loc[:6, "age"] = [999, 998, -1, -9, 150, 200, 1985]
    data.loc[:3, "hours"] = [998, 999, -98, -99]
    odd = {each.column: len(each.values) for each in checked(data).checks(Progress()).odd_values}
    assert odd == {"age": 7, "hours": 4}


def test_a_file_added_to_itself_is_pointed_out():
    data = honest()[["sex", "age", "outcome"]]
    assert "The file may be doubled" in findings(checked(pd.concat([data, data])))


def test_a_proxys_strength_matches_its_true_auc():
    data, rng = honest(), np.random.default_rng(0)
    data["height"] = rng.normal(1.3 * (data.sex == "Male"), 1).round(3)
    data["weight"] = rng.normal(1.3 * (data.sex == "Male"), 1).round(3)
    data["postcode"] = rng.integers(0, 400, ROWS)
    results = checked(data)
    found = results.checks(Progress()).proxies[0]
    alone, both = (
        roc_auc_score(data.sex == "Male", x) for x in (data.height, data.height + data.weight)
    )
    assert found.by_value["height"].auc == pytest.approx(alone, abs=0.015)
    assert found.together.auc == pytest.approx(both, abs=0.015)
    assert found.by_value["postcode"].auc < 0.54
    assert "height is a proxy for sex" in findings(results)


def test_empty_cells_that_fall_on_one_group_are_found():
    data = honest()
    data.loc[(data.sex == "Female") & (data.index % 5 == 0), "outcome"] = ""
    empty, women = (data.outcome == "").sum(), (data.sex == "Female").sum()
    text = findings(checked(data))["Empty cells in outcome differ by sex"].text
    assert f"Female group ({empty} of {women:,}), against 0.0%" in text


def test_a_table_of_counts_audited_as_rows_is_pointed_out():
    counts = selections({"G": (12, 40), "R": (48, 80)}).value_counts().reset_index()
    remedy = findings(checked(counts, decision_plan()))["count may be a count of people"].remedy
    assert run_audit(counts, remedy.value).systems[0].audited == 120


def test_small_groups_can_be_merged():
    data = selections({"A": (40, 90), "B": (2, 20), "C": (3, 15)})
    plan = findings(checked(data, decision_plan()))["Some groups by group are small"].remedy.value
    assert checked(data, plan).groupings[0].sizes == {"A": 90, "Smaller groups": 35}


def test_a_group_called_unknown_can_be_read_as_not_recorded():
    data = selections({"A": (40, 90), "B": (20, 50), "Unknown": (20, 40)})
    plan = findings(checked(data, decision_plan()))["A group by group may be no group"].remedy.value
    assert checked(data, plan).groupings[0].sizes == {"A": 90, "B": 50, "Not recorded": 40}


def test_representation_has_wilson_intervals_among_the_recorded():
    data = selections({"Women": (9, 300), "Men": (9, 700), "": (9, 50)})
    plan = decision_plan(population=(("group", "Women", 0.5), ("group", "Men", 0.5)))
    text = view_text(view(checked(data, plan), "representation"))
    low, high = proportion_confint(300, 1000, method="wilson")
    assert f"Women\t300\t30.0%; {low:.1%} to {high:.1%}\t50.0%\t0.60" in text
    assert "Under-represented" in text


def test_profiles_missing_values_and_charts_agree_with_pandas():
    data = honest().assign(name=[f"Person {row}" for row in range(ROWS)])
    results = checked(data)
    profiles = view_text(view(results, "columns"))
    assert f"age\tNumber\t18 to 79, median {data.age.median():.0f}\t62\t0" in profiles
    assert "Person" not in profiles
    assert data.income.isna().mean() == 422 / 4000 == 0.1055
    assert "422\t10.6%" in view_text(view(results, "missing"))
    for name in ("region", "income"):
        [grid] = view(results, "distribution", name, "outcome").details
        counts = np.array(
            [[int(cell.split("\n")[1].replace(",", "")) for cell in row[1:]] for row in grid.rows]
        )
        assert counts.sum(axis=0).tolist() == data.outcome.value_counts()[["no", "yes"]].tolist()
        assert (
            name != "region"
            or counts.tolist() == pd.crosstab(data.region, data.outcome).to_numpy().tolist()
        )


@pytest.mark.parametrize(
    ("file", "outcome", "protected", "left_out"),
    [
        (
            "nij_recidivism",
            ("Recidivism_Within_3years", "Yes"),
            "Gender",
            {"ID", *(f"Recidivism_Arrest_Year{year}" for year in (1, 2, 3))},
        ),
        ("compas_7214", ("two_year_recid", "1"), "race", {"id", "is_recid"}),
        ("compas_6172", ("two_year_recid", "1"), "race", {"id", "is_recid"}),
        ("loans_20000", ("loan_paid_back", "1"), "gender", set()),
        ("adult", ("income", ">50K"), "gender", set()),
        ("bank_marketing", ("subscription", "yes"), "age", set()),
        ("german_credit", ("credit", "1"), "age", set()),
    ],
)
def test_what_is_left_out_of_the_public_data(public_data, file, outcome, protected, left_out):
    plan = Plan(
        positive_is="adverse",
        outcome=Labels(outcome[0], outcome[1:]),
        protected=(Attribute(protected),),
    )
    results = checked(
        public_data(f"{file}.csv.gz"), replace(plan, training=Training(("logistic",)))
    )
    assert set(results.left_out) == left_out
    found = findings(results)
    if file == "nij_recidivism":
        assert {
            "An empty Gang_Affiliated reveals Gender",
            "Jobs_Per_Year may give the outcome away",
        } < set(found)


def test_a_proxy_for_another_group_than_the_headlines_says_so():
    data, rng = honest()[["outcome"]], np.random.default_rng(7)
    data["team"] = rng.choice(["Red", "Blue", "Green"], ROWS)
    data["height"] = rng.normal(2 * (data.team == "Red"), 1).round(3)
    data["weight"] = rng.normal(1 * (data.team == "Green"), 1).round(3)
    results = checked(data, replace(PLAN, protected=(Attribute("team"),)))
    lead, figure = show(results, ViewChoice("proxies"), Progress()).view.blocks
    labels = [label for _, label in figure.charts[0].y.ticks]
    assert "tell the Red group" in lead.text and {"height", "weight\nfor Green"} <= set(labels)
    assert not figure.legend


def test_labels_that_overlap_get_a_note_but_a_negation_does_not():
    data = honest()
    data["team"] = np.resize(["HISPANIC", "White [Hispanic]", "Black", "Not Black"], ROWS)
    found = findings(checked(data, replace(PLAN, protected=(Attribute("team"),))))
    text = found["Some labels of team overlap"].text
    assert text.startswith("“HISPANIC” is also in “White [Hispanic]”. They are")
    results = checked(data, replace(PLAN, protected=(Attribute("team"),)))
    [early] = about_the_rows(Dataset(results, Progress()))
    assert early.text.startswith(text) and early.text.endswith("on the Groups page.")


def test_a_number_is_at_least_as_strong_a_proxy_as_its_plain_auc():
    data = honest()
    data["years"] = np.random.default_rng(5).normal(40 - 3 * (data.sex == "Male"), 10).round()
    found = checked(data).checks(Progress()).proxies[0]
    assert found.by_value["years"].auc == pytest.approx(
        roc_auc_score(data.sex != "Male", data.years)
    )
