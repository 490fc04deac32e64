"""The search, the chosen alternatives, and what is said of them."""

import csv
import dataclasses
import io
import re

import numpy as np
import pandas as pd
import pytest
from fairlearn import metrics as fairlearn
from msgspec.structs import replace
from sklearn.metrics import roc_auc_score

from fairgui.audit.comparing import by_cutoff_alone, compare
from fairgui.audit.frontier import key_of
from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.plan import Plan
from fairgui.audit.report_plan import ReportOptions, ViewChoice
from fairgui.audit.training_plan import Training
from fairgui.cli.command import main
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.data.sides import NEITHER
from fairgui.document.blocks import Finding, Grid
from fairgui.export.spreadsheet import view_text
from fairgui.export.tables import csv_files
from fairgui.mitigation.catalogue import METHODS, uses_group
from fairgui.mitigation.thresholds import COMMON
from fairgui.mitigation.trial import Alternative
from fairgui.views.catalogue import VIEWS, show
from fairgui.views.frontier_words import card, rival_of
from fairgui.views.subject import Dataset
from tests.helpers import (
    CHOSEN,
    OUTCOME,
    cases,
    pdf_text,
    report_of,
    report_pdf,
    run_audit,
    training_plan,
)

KEYS = tuple(method.key for method in METHODS)


def mitigating(models=("logistic",), training=None, **choices):
    return replace(training_plan(models, **(training or {})), mitigation=Mitigation(**choices))


def text_of(results, view, *picks):
    return view_text(show(results, ViewChoice(view, "", picks), Progress()).view)


def row_of(text, name):
    [row] = [line.split("\t")[1:] for line in text.splitlines() if line.startswith(f"{name}\t")]
    return row


def notable_gaps(results, *picks):
    """Each row's cells, under its group and its rate."""
    blocks = show(results, ViewChoice("change", "", picks), Progress()).view.blocks
    grids = [b for b in blocks if isinstance(b, Grid) and b.title.startswith("Disparities")]
    return {
        (group.split("\n")[0], rate.split("\n")[0]): list(map(str, cells))
        for grid in grids
        for group, rate, *cells in grid.rows
    }


@pytest.fixture(scope="module")
def data():
    return cases(2500)


@pytest.mark.parametrize("key", [key for key in KEYS if key != "balance"])
def test_each_method_narrows_a_planted_gap(searched, key):
    start, *points = searched.frontier.points
    rate = "fpr" if key in ("equal_opportunity", "equalized_odds") else "favourable_rate"
    useful = [
        p for p in points if p.alternative.method == key and p.accuracy > start.accuracy - 0.08
    ]
    assert start.gap(rate, "sex") > 0.2
    assert min(point.gap(rate, "sex") for point in useful) < start.gap(rate, "sex") / 2


def test_the_frontiers_figures_are_fairlearns(searched, data):
    rows = list(
        csv.DictReader(io.StringIO(csv_files(searched)["mitigation.csv"].decode("utf-8-sig")))
    )
    assert searched.frontier.is_complete
    for point, row in zip(searched.frontier.points, rows, strict=True):
        if row["method"] not in ("fair_tree", "fair_forest"):
            judged = data.iloc[point.rows]
            given = (judged.outcome == "yes").astype(int), point.decisions
            for column, measure in (
                ("dp_gap", fairlearn.demographic_parity_difference),
                ("tpr_gap", fairlearn.true_positive_rate_difference),
                ("fpr_gap", fairlearn.false_positive_rate_difference),
            ):
                assert float(row[column]) == pytest.approx(
                    measure(*given, sensitive_features=judged.sex)
                )
            assert float(row["accuracy"]) == pytest.approx((given[0] == given[1]).mean())


def test_test_rows_have_no_say_in_the_frontier(data):
    plan = mitigating(training={"analyses": ()}, methods=("reweigh", "thresholds", "fair_tree"))
    first = run_audit(data, plan)
    test = first.systems[0].model.trained.design.test_rows
    changed = data.copy()
    changed.loc[test, "income"] = 99 - changed.income[test]
    for old, new in zip(
        first.frontier.points, run_audit(changed, plan).frontier.points, strict=True
    ):
        assert not set(old.rows) & set(test)
        assert (old.decisions == new.decisions).all()


def test_a_chosen_alternative_is_an_ordinary_system(searched):
    base = searched.system("logistic")
    assert [system.alternative for system in searched.alternatives] == list(CHOSEN)
    for system in searched.alternatives:
        assert ((system.sides.of_row < 2) == (base.sides.of_row < 2)).all()
        shown = {
            k.key: show(searched, ViewChoice(k.key, system.key), Progress()).view for k in VIEWS
        }
        wanted = ["summary", "groups", "intersections", "significance"]
        wanted += ["ablation", "shap", "dependence", "flips"] * bool(system.model)
        wanted += ["tree"] * (system.alternative.method == "fair_tree")
        assert all(shown[key].applies for key in wanted)
        assert not shown["odds"].applies


def test_a_fair_forests_shap_values_add_up_to_its_scores(searched):
    model = searched.alternatives[2].model
    assert not model.shap.paths
    assert model.shap.base + model.shap.values.sum(axis=1) == pytest.approx(
        model.trained.test_scores, abs=1e-5
    )


def test_before_and_after_counts_people_and_says_what_it_must(searched, data):
    system, base = searched.alternatives[4], searched.system("logistic")
    found, text = compare(searched, system), text_of(searched, "change", system.key)
    judged = data.assign(old=base.sides.of_row, new=system.sides.of_row).query("new < 2")
    gaps = judged.groupby("sex")[["old", "new"]].mean().diff().abs().iloc[1]
    assert found.changes[0].size.value == pytest.approx(gaps.new - gaps.old)
    assert "\nage\t" in text
    for sex, rows in judged.groupby("sex"):
        assert (
            f"{sex}\t{len(rows)}\t{(rows.old > rows.new).sum()}\t{(rows.old < rows.new).sum()}"
            in text
        )
    shares = [f"{1 - judged.old.mean():.1%}", f"{1 - judged.new.mean():.1%}"]
    assert row_of(text, "Share with the favourable decision")[:2] == shares
    assert "uses each person's sex at the moment of decision" in text
    grown = notable_gaps(searched, system.key)["Female", "Positive predictive value"]
    assert grown[-1].startswith("Wider\n")
    assert "randomised (seed 0)" in text_of(searched, "change", searched.alternatives[5].key)


@pytest.mark.parametrize("is_input", [True, False])
def test_a_retrained_alternative_says_whether_it_sees_the_attribute(is_input):
    plan = training_plan(("logistic",), analyses=(), protected_are_inputs=is_input)
    wanted = Mitigation(("reweigh",), chosen=(Alternative("logistic", "reweigh", "", 1),))
    results = run_audit(cases(), replace(plan, mitigation=wanted))
    key = results.alternatives[0].key
    for view in ("frontier", "change", "summary"):
        text = view_text(show(results, ViewChoice(view, key), Progress()).view)
        warning = "told each person's sex and age, and may narrow the gap by leaning on sex."
        assert (warning in text) == is_input


def test_the_report_has_the_search_and_each_choice(searched):
    text = pdf_text(report_pdf(searched, Progress()))
    for words in (
        "Accuracy against the gap",
        "Who gains and who loses",
        "Typical judge, balanced",
        "Fair forest as θ rises",
        "Strong demographic parity compares the scores",
    ):
        assert words in text
    assert all(f"An alternative: {system.name}" in text for system in searched.alternatives)


def scored(rows=3000):
    rng = np.random.default_rng(0)
    group = rng.choice(["A", "B"], rows)
    risk = np.where(group == "A", rng.integers(1, 7, rows), rng.integers(5, 11, rows))
    return pd.DataFrame(
        {
            "group": group,
            "risk": risk,
            "outcome": np.where(rng.random(rows) < risk / 11, "yes", "no"),
        }
    )


def on_scores(*chosen, cutoff=6):
    return Plan(
        score=Scores("risk", cutoff),
        outcome=OUTCOME,
        positive_is="adverse",
        protected=(Attribute("group"),),
        mitigation=Mitigation(("thresholds",), gap="favourable_rate", chosen=chosen),
    )


def test_recorded_scores_need_no_model_and_hollow_gains_are_named():
    lower, lowest = (Alternative("risk", "thresholds", "common", cutoff) for cutoff in (3, 1))
    results = run_audit(scored(), on_scores(lower, lowest))
    assert {point.alternative.aim for point in results.frontier.points} >= {"common", "fpr"}
    first, second = (text_of(results, "change", system.key) for system in results.alternatives)
    assert "only by treating the “A” group worse. The “B” group is no better off" in first
    assert "over 99% of people the same decision" in second
    assert "over 99%" not in first
    assert "Other cut-offs" in pdf_text(report_pdf(results, Progress()))


def test_a_change_of_nothing_is_within_noise():
    results = run_audit(scored(), on_scores(Alternative("risk", "thresholds", "common", 5.5)))
    text = text_of(results, "change")
    assert "that is within noise." in text.splitlines()[1]
    for name in ("That gap in adverse rate", "Accuracy"):
        assert row_of(text, name)[2].endswith("within noise")
    assert (
        "nobody gains the favourable decision, and nobody loses it" in text
        and "search allowed" not in text
    )


def test_a_cost_beyond_the_allowance_is_said_with_both_error_rates():
    data = scored()
    results = run_audit(data, on_scores(Alternative("risk", "thresholds", "common", 9.5)))
    [system] = results.alternatives
    test = data.iloc[compare(results, system).rows]
    risks = test.risk[test.outcome == "yes"]
    text = text_of(results, "change")
    assert "a loss of more than the 2.0 points that the search allowed." in text
    missed = [f"{(risks < cutoff).mean():.1%}" for cutoff in (6, 9.5)]
    assert row_of(text, "False negative rate, over everyone")[:2] == missed
    assert "the false negative rate rises from {} to {}.".format(*missed) in text.splitlines()[1]


def test_before_and_after_gives_the_ratios_the_state_and_the_outcomes_of_those_who_gain(data):
    chosen = (Alternative("logistic", "thresholds", "common", 0.7),)
    results = run_audit(data, mitigating(training={"analyses": ()}, chosen=chosen))
    model = results.systems[0].model.trained
    test = data.iloc[model.design.test_rows].assign(
        old=model.test_scores >= 0.5, new=model.test_scores >= 0.7
    )
    rates, gain = test.groupby("sex")[["old", "new"]].mean(), test[test.old & ~test.new]
    before, after = rates.loc["Female"] / rates.loc["Male"]
    text = text_of(results, "change")
    assert row_of(text, "Its ratio of adverse rates")[:2] == [f"{before:.2f}", f"{after:.2f}"]
    assert "It is still a disparity." in text
    cells = notable_gaps(results)["Female", "Adverse rate"]
    for cell, side, ratio in zip(cells, ("old", "new"), (before, after), strict=False):
        gap = 100 * (rates[side].Male - rates[side].Female)
        assert cell == f"Disparity\n−{gap:.1f} points, ratio {ratio:.2f}"
    wrongly = (gain.outcome == "yes").sum()
    assert f"{len(gain)} people gain the favourable decision (of whom {wrongly} " in text


def test_a_group_with_one_outcome_is_named_and_the_other_methods_go_on(data):
    odd = data.assign(team=np.where((data.outcome == "no") & (data.index < 400), "Owls", "Larks"))
    plan = mitigating(training={"analyses": ()}, methods=("reweigh", "balance"))
    results = run_audit(odd, replace(plan, protected=(Attribute("team"),)))
    assert "Reweighing: Everyone in “Owls” has the same outcome" in text_of(results, "frontier")
    assert [point.alternative.method for point in results.frontier.points] == ["none", "balance"]


def test_small_and_unseen_groups_do_not_steer(data):
    plan = mitigating(training={"analyses": ()}, methods=("reweigh",), chosen=CHOSEN[4:5])
    test = run_audit(data, plan).systems[0].model.trained.design.test_rows
    odd = data.drop(columns="unit")
    odd.loc[test[:3], "sex"] = "Unseen"
    odd.loc[np.setdiff1d(odd.index[odd.outcome == "yes"], test)[:20], "sex"] = "Rare"
    results = run_audit(odd, plan)
    assert not results.frontier.refusals
    assert "usual cut-off stays for “Unseen”" in text_of(results, "change")


def test_an_intersection_can_be_the_target_under_cross_fitting(data):
    plan = mitigating(
        training={"analyses": (), "cross_fit": True},
        methods=("reweigh", "demographic_parity"),
        target=("region", "sex"),
        chosen=CHOSEN[:1],
    )
    results = run_audit(
        data[:1200], replace(plan, protected=(Attribute("sex"), Attribute("region")))
    )
    start, _, reweighed, *_ = results.frontier.points
    assert (
        reweighed.gap("favourable_rate", "sex × region")
        < start.gap("favourable_rate", "sex × region") / 2
    )
    assert results.alternatives[0].audited == 1200
    assert "no row is left untouched" in text_of(results, "change")
    assert "where unit is A" in text_of(results, "judges", "logistic", "", "unit")


def test_the_command_searches_chooses_and_repeats_from_its_plan(data, tmp_path, capsys):
    data.to_csv(path := tmp_path / "cases.csv", index=False)
    common = (
        f"{path} --protected sex --outcome outcome --outcome-positive yes --positive-is adverse "
        "--analyses none"
    ).split()
    assert (
        main(
            [
                *common,
                "--out",
                str(tmp_path),
                "--train",
                "logistic",
                "--mitigate",
                "reweigh",
                "--give-up",
                "0.1",
            ]
        )
        == 0
    )
    assert "Logistic regression with reweighing" in capsys.readouterr().out
    assert (
        main([str(path), "--out", str(tmp_path / "again"), "--plan", str(tmp_path / "plan.json")])
        == 0
    )
    for name in ("mitigation.csv", "gaps.csv"):
        assert (tmp_path / "again" / name).read_bytes() == (tmp_path / name).read_bytes()
    for wrong in (
        ["--train", "logistic", "--mitigate", "magic"],
        ["--score", "age", "--cutoff", "40", "--mitigate", "reweigh"],
    ):
        assert main([*common, "--out", str(tmp_path), *wrong]) == 2


def test_on_compas_the_false_positive_gap_is_halved_for_little_accuracy(public_data):
    path = public_data("compas_6172.csv.gz")
    used = {"priors_count", "age_cat", "sex", "c_charge_degree", "race", "two_year_recid"}
    others = tuple(set(pd.read_csv(path, nrows=0)) - used)
    plan = Plan(
        positive_is="adverse",
        outcome=Labels("two_year_recid", ("1",)),
        protected=(Attribute("race", reference="Caucasian"),),
        training=Training(("logistic",), exclude=others, analyses=()),
        mitigation=Mitigation(chosen=CHOSEN[:1]),
    )
    results = run_audit(path, plan)
    found = compare(results, results.alternatives[0])
    [change] = [
        c
        for c in found.changes
        if (c.before.group, c.before.metric.key) == ("African-American", "fpr")
    ]
    assert abs(change.after.difference.value) < abs(change.before.difference.value) / 2
    assert found.accuracy.value >= -0.03


@pytest.mark.parametrize("seed", range(4))
def test_the_default_reference_is_the_same_on_every_sample_of_rows(seed):
    data = scored(1500).assign(
        group=np.random.default_rng(seed).permutation(["A"] * 751 + ["B"] * 749)
    )
    results = run_audit(data, on_scores(Alternative("risk", "thresholds", "common", 4)))
    found = compare(results, results.alternatives[0])
    measured = [
        found.before,
        *(each.fairness for each in (*results.systems, *results.frontier.points)),
    ]
    assert {fairness.breakdowns["group"].reference for fairness in measured} == {"A"}


def test_rows_without_a_score_are_not_counted_as_training_rows():
    data = scored(2000)
    data["risk"] = data.risk.where(data.index >= 400)
    data.loc[1900:, "outcome"] = ""
    results = run_audit(data, on_scores(Alternative("risk", "thresholds", "common", 4)))
    assert results.alternatives[0].sides.neither == {
        "Used for training": 1050,
        "No score recorded": 400,
        "No usable outcome": 100,
    }


def test_test_rows_scores_do_not_shape_the_cutoffs_that_are_tried():
    data, plan = scored(2000), on_scores(Alternative("risk", "thresholds", "common", 4))
    data["risk"] *= 2 / 3
    first = run_audit(data, plan)
    data.loc[first.alternatives[0].sides.of_row < 2, "risk"] += 2
    tried = [
        [point.alternative for point in r.frontier.points] for r in (first, run_audit(data, plan))
    ]
    assert tried[0] == tried[1]
    common = [p.decisions.sum() for p in first.frontier.points if p.alternative.aim == "common"]
    assert len(set(common)) == len(common) > 5


def test_a_disparity_in_a_small_group_is_compared_too():
    data = scored()
    data.loc[data.index[:60], ["group", "risk"]] = "Few", 9
    results = run_audit(data, on_scores(Alternative("risk", "thresholds", "common", 10)))
    found = compare(results, results.alternatives[0])
    [change] = [c for c in found.changes if c.before.test[1::2] == ("Few", "decision")]
    assert change.before.rate.denominator < 30
    assert (change.before.rate.value, change.after.rate.value) == (1, 0)
    assert "Few †; against" in text_of(results, "change")


def test_the_reports_main_model_is_the_auditors_choice_or_the_one_that_was_worked_on(data):
    chosen = (Alternative("tree", "reweigh", "", 1.0),)
    results = run_audit(data, mitigating(("logistic", "tree"), chosen=chosen))
    assert "Decision tree is shown here, since" in pdf_text(report_pdf(results, Progress()))
    plan = replace(results.plan, report=ReportOptions(main_model="logistic"))
    text = pdf_text(report_pdf(dataclasses.replace(results, plan=plan), Progress()))
    assert "Logistic regression was the auditor's choice" in text


@pytest.mark.parametrize("is_told", [True, False])
def test_alternatives_that_are_not_told_the_attribute_can_be_listed_alone(data, is_told):
    methods, training = ("thresholds", "reweigh"), {"protected_are_inputs": is_told}
    results = run_audit(data, mitigating(training=training, methods=methods, give_up=0.2))
    lead, *blocks = show(
        results, ViewChoice("frontier", "", ("accuracy", "avoiding")), Progress()
    ).view.blocks
    cards = [b for b in blocks if isinstance(b, Finding) and b.badge.text == "Alternative"]
    assert ("None of them can decide without sex" in lead.text) == is_told == (not cards)
    assert not any("by group" in card.title or "forbids" in card.text for card in cards)
    assert any(uses_group(p.alternative) for p in results.frontier.affordable(results.plan))


def test_a_gap_that_changes_sides_is_called_reversed_and_not_unchanged():
    results = run_audit(scored(), on_scores(Alternative("risk", "thresholds", "common", 3)))
    base, system = results.systems
    turned = np.where(system.sides.of_row == NEITHER, NEITHER, 1 - base.sides.of_row)
    system = dataclasses.replace(system, sides=dataclasses.replace(system.sides, of_row=turned))
    results = dataclasses.replace(results, systems=(base, system))
    assert "and so is reversed." in text_of(results, "change")
    assert any(cells[-1].startswith("Reversed") for cells in notable_gaps(results).values())


def test_giving_up_a_chosen_alternative_is_on_the_record_but_choosing_one_is_not():
    first, second = (Alternative("risk", "thresholds", "common", cutoff) for cutoff in (3, 7))
    results = run_audit(scored(), on_scores())
    for chosen in ((first,), (second,)):
        results = run_audit(scored(), on_scores(*chosen)).following(results)
    [change] = results.history
    assert "(3 for everyone)" in change.what and change.after == "given up"
    findings = str(report_of(results).sections[0].blocks)
    assert "the final choice was made with test results in view" in findings


def test_a_search_that_leaves_the_attribute_out_drops_a_column_that_repeats_it(data):
    plan = mitigating(training={"analyses": ()}, methods=("thresholds",), leaves_out="target")
    results = run_audit(data.assign(title=data.sex.str[0]), plan)
    start, *others = (point.alternative for point in results.frontier.points)
    assert start.without == ()
    assert {each.without for each in others} == {("sex", "title")}
    assert len(others) == 5 and not any(map(uses_group, others))
    card = text_of(results, "frontier", "accuracy", key_of(others[0]))
    assert "without “title”, which would give an attribute away" in card


def test_the_command_leaves_the_attribute_out_on_request(data, tmp_path):
    data.to_csv(path := tmp_path / "d.csv", index=False)
    given = "--outcome outcome --outcome-positive yes --positive-is adverse --protected sex"
    wanted = "--train logistic --mitigate reweigh --leave-out all"
    assert main([str(path), *given.split(), *wanted.split(), "--out", str(tmp_path)]) == 0
    found = pd.read_csv(tmp_path / "mitigation.csv").fillna("")
    assert list(found.setting) == ["", "no sex", "50%, no sex", "100%, no sex"]


def test_a_clear_gain_on_another_attribute_is_named(data):
    plan = mitigating(training={"analyses": ()}, chosen=(CHOSEN[4],))
    plan = replace(plan, protected=(Attribute("sex"), Attribute("title")))
    gaps = notable_gaps(run_audit(data.assign(title=data.sex + "s"), plan))
    assert gaps["Females", "Adverse rate"][-1].startswith("Narrower")


def test_alternatives_without_the_attribute_decide_as_if_it_had_never_been_an_input(data):
    # One setting only, since tuning without the attribute could choose another.
    training = {"analyses": (), "grids": (("logistic", "C", (1.0,)),)}
    methods = ("reweigh", "fair_tree", "adversarial", "demographic_parity", "thresholds")
    left_out = run_audit(data, mitigating(training=training, methods=methods, leaves_out="target"))
    never = run_audit(data, mitigating(training=training | {"exclude": ("sex",)}, methods=methods))
    expected = {point.alternative: point.decisions for point in never.frontier.points}
    expected[Alternative("logistic", "leave_out")] = expected[Alternative("logistic", "none")]
    compared = [point for point in left_out.frontier.points if point.alternative.without]
    assert {point.alternative.method for point in compared} == {*methods, "balance", "leave_out"}
    for point in compared:
        assert (point.decisions == expected[replace(point.alternative, without=())]).all()
    assert "without sex, so the typical judge is not the audited" in text_of(left_out, "judges")


def test_one_report_has_the_ablation_and_an_alternative_without_the_attribute(data):
    chosen = (Alternative("logistic", "leave_out", without=("SEX",)),)
    results = run_audit(data, mitigating(chosen=chosen))
    base, alternative = results.systems
    ablated = base.model.ablation[("sex",)]
    assert (alternative.sides.of_row == ablated.sides.of_row).all()
    assert "sex" not in alternative.model.trained.design.owners
    text = pdf_text(report_pdf(results, Progress()))
    assert "An alternative: Logistic regression without sex" in text and "Without sex" in text
    assert "is told each person's sex" not in text


def test_being_told_another_attribute_is_warned_of_but_does_not_count_as_using_this_one(data):
    training = {"analyses": (), "exclude": ("sex",)}
    plan = mitigating(training=training, methods=("fair_tree", "reweigh"), give_up=0.2)
    results = run_audit(data, replace(plan, protected=(Attribute("sex"), Attribute("region"))))
    text, count = text_of(results, "frontier"), len(results.frontier.affordable(results.plan))
    assert count > 2 and "All of them can decide without sex" in text
    assert (
        text.count("is told each person's region")
        == text.count("On validation rows the gap is")
        > 1
    )


def test_the_judges_lead_gives_the_accuracy_of_guessing(searched, data):
    start = searched.frontier.points[0]
    commoner = data.outcome.iloc[start.rows].value_counts(normalize=True).max()
    assert f"{commoner:.1%} for always guessing" in text_of(searched, "judges")


def test_aiming_a_search_elsewhere_is_on_the_record_and_the_first_page_says_so(data):
    plan = mitigating(training={"analyses": ()}, methods=("thresholds",))
    plan = replace(plan, protected=(Attribute("sex"), Attribute("region")))
    first = run_audit(data, plan)
    assert "settings were changed after" not in pdf_text(report_pdf(first, Progress()))
    plan = replace(plan, mitigation=replace(plan.mitigation, target=("region",)))
    second = run_audit(data, plan).following(first)
    assert [(each.before, each.after) for each in second.history] == [("sex", "region")]
    text = pdf_text(report_pdf(second, Progress()))
    assert (
        "were chosen after results had been seen" in text
        and "inputs include sex and region" in text
    )


def test_a_gap_that_narrows_in_points_while_its_ratio_grows_says_so():
    shares = {"A": [60, 36, 4], "B": [30, 50, 20]}
    rows = [
        (group, risk)
        for group, own in shares.items()
        for risk, n in enumerate(own)
        for _ in range(30 * n)
    ]
    data = pd.DataFrame(rows, columns=["group", "risk"])
    data["outcome"] = np.where(np.arange(len(data)) % 4 <= data.risk, "yes", "no")
    chosen = Alternative("risk", "thresholds", "common", 2)
    lead = text_of(run_audit(data, on_scores(chosen, cutoff=1)), "change").splitlines()[1]
    assert "But the ratio of adverse rates moves away from 1" in lead
    assert "ratio of favourable rates moves" not in lead


def test_an_alternative_is_set_beside_a_cutoff_that_favours_as_many(data):
    results = run_audit(data, mitigating(training={"analyses": ()}, chosen=(CHOSEN[0],)))
    base, alternative = results.systems
    rows = base.model.trained.design.test_rows
    scores, people = pd.Series(base.sides.scores[rows]), data.iloc[rows]
    flagged = scores.rank(ascending=False) <= alternative.sides.of_row[rows].sum()
    rates = (~flagged).groupby(people.sex.to_numpy()).mean()
    moved = by_cutoff_alone(results, compare(results, alternative), alternative)
    [gap] = moved.breakdowns["sex"].gaps_in("favourable_rate")
    assert gap.difference.value == pytest.approx(rates.Female - rates.Male)


def test_only_another_method_that_favours_a_different_share_is_set_beside_a_cutoff(data):
    def said(alternative):
        plan = mitigating(training={"analyses": ()}, chosen=(alternative,))
        return "Cut-off alone" in text_of(run_audit(data, plan), "change")

    assert said(CHOSEN[4])
    assert not said(Alternative("logistic", "thresholds", COMMON, 0.8))


def test_a_card_says_when_fewer_flags_narrow_the_gap_but_widen_its_ratio(searched):
    def ratio(point):
        flagged = point.fairness.breakdowns["sex"].rates["adverse_rate"]
        return flagged[0].value / flagged[1].value

    start, *points = searched.frontier.points
    worse = next(
        p for p in points if p.alternative.aim == COMMON and 0 < ratio(p) < ratio(start) / 2
    )
    better = next(p for p in points if p.alternative.method == "reweigh")
    warned = "But the ratio of adverse rates for the Female group moves away from 1"
    assert warned in text_of(searched, "frontier", "accuracy", key_of(worse.alternative))
    assert warned not in text_of(searched, "frontier", "accuracy", key_of(better.alternative))


@pytest.mark.parametrize("leaves_out", ["all", "nothing"])
def test_the_report_sums_up_a_search_and_says_if_no_cutoff_by_group_was_tried(data, leaves_out):
    plan = mitigating(training={"analyses": ()}, methods=("thresholds",), leaves_out=leaves_out)
    text = pdf_text(report_pdf(run_audit(data, plan), Progress()))
    assert text.index("alternatives tried") < text.rindex("Scope and data")
    assert ("Cut-offs for each group were not tried" in text) == (leaves_out == "all")


def test_before_and_after_gives_scikit_learns_aucs(searched, data):
    system, base = searched.alternatives[3], searched.system("logistic")
    rows = base.model.trained.design.test_rows
    truth = data.outcome[rows] == "yes"
    aucs = [f"{roc_auc_score(truth, each.sides.scores[rows]):.3f}" for each in (base, system)]
    assert row_of(text_of(searched, "change", system.key), "AUC")[:2] == aucs


def test_a_disparity_that_the_test_rows_cannot_show_is_not_passed_off_as_mended():
    data = scored()
    data["team"] = np.where((data.risk >= 6) & (data.index < 60), "Few", "Many")
    plan = on_scores(Alternative("risk", "thresholds", "common", 7))
    plan = replace(plan, protected=(Attribute("group"), Attribute("team")))
    results = run_audit(data, replace(plan, mitigation=replace(plan.mitigation, target=("group",))))
    lines = text_of(results, "change").splitlines()
    [notice] = [line for line in lines if "risk also shows a disparity" in line]
    [row] = [line for line in lines if line.startswith("Few †; against Many\tAdverse rate")]
    assert "adverse rate of “Few”" in notice and row.split("\t")[2].startswith("Inconclusive")


def test_a_search_says_how_many_alternatives_reach_the_tolerance():
    data, plan = scored(), on_scores()
    results = run_audit(data, replace(plan, mitigation=replace(plan.mitigation, give_up=0.5)))

    def is_within(point):
        flagged = pd.Series(point.decisions).groupby(data.group[point.rows].to_numpy()).mean()
        return all(0.8 <= rates.A / rates.B <= 1.25 for rates in (flagged, 1 - flagged))

    affordable = results.frontier.affordable(results.plan)
    assert 0 < (within := sum(map(is_within, affordable))) < len(affordable)
    assert f"and {within} of the {len(affordable)} " in text_of(results, "frontier")
    assert re.search(r"none of the \d+ is estimated", text_of(run_audit(data, plan), "frontier"))


def test_a_disparity_that_only_lost_its_significance_does_not_pass_for_mended():
    def row(group, risk, people):
        return pd.DataFrame({"group": group, "risk": [risk] * people})

    parts = (("A", 1, 300), ("A", 3, 100), ("B", 1, 100), ("B", 2, 170), ("B", 3, 130))
    data = pd.concat([row(*part) for part in parts], ignore_index=True)
    data["outcome"] = np.where(data.index % 2, "yes", "no")
    plan = on_scores(Alternative("risk", "thresholds", "common", 3), cutoff=2)
    results = run_audit(data, replace(plan, protected=(Attribute("group", reference="A"),)))
    assert "now inconclusive, though still estimated beyond" in text_of(results, "change")
    before, after, _ = notable_gaps(results)["B", "Adverse rate"]
    assert before.startswith("Disparity") and after.startswith("Inconclusive *")


def test_what_a_stand_in_can_reach_is_kept_apart_from_what_recorded_scores_can():
    data = scored().assign(merit=np.random.default_rng(5).normal(size=3000).round(2))
    plan = replace(on_scores(), training=Training(("logistic",), analyses=(), folds=2))
    results = run_audit(data, replace(plan, mitigation=replace(plan.mitigation, give_up=0.5)))
    text, affordable = text_of(results, "frontier"), results.frontier.affordable(results.plan)
    assert "the best takes" not in text
    for key, name in (("risk", "risk"), ("logistic", "Logistic regression")):
        gaps = [p.gap("favourable_rate", "group") for p in affordable if p.alternative.base == key]
        narrowest = row_of(text, name)[1]
        assert narrowest.startswith(f"{100 * min(gaps):.1f}; ") and f" of {len(gaps)} " in narrowest


def test_settings_that_decide_alike_count_as_one_alternative(data):
    results = run_audit(data, mitigating(training={"analyses": ()}, methods=("fair_tree",)))
    _, *points = results.frontier.points
    options = len(np.unique([point.decisions for point in points], axis=0))
    assert options < len(points)
    assert f"Of {options} alternatives tried" in text_of(results, "frontier")


def test_the_part_of_a_narrowing_that_a_cutoff_would_bring_anyway_is_said(data):
    results = run_audit(data, mitigating(training={"analyses": ()}, chosen=(CHOSEN[0],)))
    base, system = results.systems
    scores, rows = base.sides.scores, system.sides.of_row < 2
    is_male = (data.sex == "Male").to_numpy()
    flagged = np.where(rows, scores >= np.where(is_male, 0.85, 0.6), NEITHER)
    system = dataclasses.replace(system, sides=dataclasses.replace(system.sides, of_row=flagged))
    ranks = pd.Series(scores[rows]).rank(ascending=False).to_numpy()
    was, moved, now = (
        100 * abs(each[is_male[rows]].mean() - each[~is_male[rows]].mean())
        for each in (scores[rows] >= 0.5, ranks <= flagged[rows].sum(), flagged[rows])
    )
    text = text_of(dataclasses.replace(results, systems=(base, system)), "change")
    assert 0 < was - now <= 4 * (was - moved)
    [said] = [line for line in text.splitlines() if "as many people as the alternative" in line]
    assert f"{moved:.1f} points and an accuracy of" in said


def test_a_card_gives_both_groups_rates_since_both_may_fare_worse(searched, data):
    start, *_, point = searched.frontier.points
    was, now = (
        1 - pd.Series(each.decisions).groupby(data.sex[each.rows].to_numpy()).mean()
        for each in (start, point)
    )
    card = text_of(searched, "frontier", "accuracy", key_of(point.alternative))
    for sex in ("Female", "Male"):
        assert f"from {was[sex]:.1%} to {now[sex]:.1%} in the {sex} group" in card


def test_the_searchs_own_measure_is_given_on_the_test_rows_where_it_is_another_gap(searched, data):
    system, base = searched.alternatives[4], searched.system("logistic")
    rows = base.sides.of_row < 2
    truth = (data.outcome[rows] == "yes").astype(int)
    measures = fairlearn.demographic_parity_difference, fairlearn.equalized_odds_difference
    was, now = (
        max(m(truth, each.sides.of_row[rows], sensitive_features=data.sex[rows]) for m in measures)
        for each in (base, system)
    )
    said = f"The search's worst gap by sex\t{100 * was:.1f}\t{100 * now:.1f}"
    assert said in text_of(searched, "change", system.key)


def test_a_method_without_the_attribute_is_set_beside_leaving_it_out_alone(data):
    def table(method, *setting):
        chosen = (Alternative("logistic", method, *setting, without=("sex",)),)
        results = run_audit(data, mitigating(chosen=chosen))
        lines = text_of(results, "change").splitlines()
        at = lines.index("The gap and its price") + 1
        return results, {line.split("\t")[0]: line.split("\t") for line in lines[at : at + 10]}

    results, rows = table("reweigh", "", 1.0)
    ablated = results.systems[0].model.ablation["sex",]
    column = rows[""].index("Leaving out alone")
    assert rows["Accuracy"][column] == f"{ablated.performance['accuracy']:.1%}"
    assert rows["AUC"][column] == f"{ablated.performance['auc']:.3f}"
    assert f"an accuracy of {ablated.performance['accuracy']:.1%}." in text_of(results, "change")
    assert "Leaving out alone" not in table("leave_out")[1][""]


def test_a_cutoff_on_a_refitted_model_does_not_claim_that_the_scores_stay(data):
    def cards(leaves_out):
        plan = mitigating(training={"analyses": ()}, methods=("thresholds",), leaves_out=leaves_out)
        results = run_audit(data, plan)
        tried = [p for p in results.frontier.points if p.alternative.aim == COMMON]
        return " ".join(card(Dataset(results, Progress()), point).text for point in tried)

    assert "The scores stay as they are" in cards("nothing")
    refitted = cards("target")
    assert "fitted again without sex" in refitted and "The scores stay" not in refitted


def test_a_card_names_a_more_accurate_alternative_with_as_good_a_ratio(searched):
    data, points = Dataset(searched, Progress()), searched.frontier.affordable(searched.plan)
    rivals = {point: rival for point in points if (rival := rival_of(data, point))}
    assert rivals and max(points, key=lambda point: point.accuracy) not in rivals
    for point, rival in rivals.items():
        assert rival.accuracy > point.accuracy
        assert f"with an accuracy of {rival.accuracy:.1%}" in card(data, point).text


def test_the_headline_names_a_disparity_that_an_alternative_brings(data):
    plan = mitigating(training={"analyses": ()}, chosen=(CHOSEN[0],), target=("sex",))
    results = run_audit(data, replace(plan, protected=(Attribute("sex"), Attribute("region"))))
    base, system = results.systems
    before = text_of(results, "change").splitlines()[1]
    flagged = np.where(
        (data.region == data.region.mode()[0]) & (base.sides.of_row < 2), 1, base.sides.of_row
    )
    system = dataclasses.replace(system, sides=dataclasses.replace(system.sides, of_row=flagged))
    after = text_of(dataclasses.replace(results, systems=(base, system)), "change").splitlines()[1]
    assert "by region" not in before and re.search(
        "Newly a disparity: .* by region, against", after
    )
