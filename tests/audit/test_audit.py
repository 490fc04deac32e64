"""Plans, what a change of plan redoes, and the examples."""

import pytest
from msgspec.structs import replace

from fairgui.audit.examples import EXAMPLES
from fairgui.audit.plan import load_plan, settled
from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute
from fairgui.fairness.results import findings_in
from fairgui.fairness.rules import Rules, State
from tests.helpers import cases, decision_plan, run_audit, selections, table_of, training_plan


def test_a_plan_comes_back_from_its_file_unchanged(tmp_path):
    attribute = Attribute("âge", bands=(25.0, 62.5), renames=(("a", "b"),), reference="b")
    plan = replace(
        training_plan(resampling="smote"), protected=(attribute,), rules=Rules(alpha=0.01)
    )
    (tmp_path / "plan.json").write_bytes(json_of(plan))
    assert load_plan(tmp_path / "plan.json") == plan


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (b'"format_version": 1', b'"format_version": 99', "newer version"),
        (b'"alpha": 0.05', b'"alpha": 5', "rules.alpha"),
        (b'"seed"', b'"sead"', "sead"),
        (b"{", b"[", "cannot be read"),
    ],
)
def test_a_damaged_plan_names_its_fault(tmp_path, old, new, cause):
    (tmp_path / "plan.json").write_bytes(json_of(decision_plan()).replace(old, new))
    with pytest.raises(UserError, match=cause):
        load_plan(tmp_path / "plan.json")


def test_a_column_cannot_have_two_roles():
    with pytest.raises(UserError, match="chosen twice"):
        settled(decision_plan(protected=(Attribute("Decision"),)), ("group", "decision"))


def test_new_groups_and_rules_retrain_nothing_but_new_inputs_outdate_the_model():
    audit, plan = Audit(table_of(cases())), training_plan(("logistic",), analyses=())
    audit.models.train(plan, "logistic", Progress())
    [(_, model)] = audit.results(plan, Progress()).models
    protected = (Attribute("sex", reference="Female"), Attribute("age", bands=(40,)))
    regrouped = audit.results(
        replace(plan, protected=protected, rules=Rules(alpha=0.01)), Progress()
    )
    [(system, same)] = regrouped.models
    assert same.trained is model.trained
    assert system.fairness.breakdowns["sex"].reference == "Female"
    for changed in (
        replace(plan, seed=1),
        replace(plan, training=replace(plan.training, exclude=("age",))),
    ):
        assert not audit.results(changed, Progress()).systems


@pytest.mark.parametrize(
    ("key", "planted"),
    [
        ("parole", {("Ethnicity", "Coastal")}),
        ("loans", {("Age", "65 or more")}),
        ("hiring", set()),
    ],
)
def test_each_example_shows_its_planted_gap_and_no_other(key, planted):
    [example] = [example for example in EXAMPLES if example.key == key]
    plan = load_plan(example.plan)
    assert "generated" in plan.report.title
    plan = replace(plan, training=replace(plan.training, models=()))
    fairness = run_audit(example.data, plan).systems[0].fairness

    def disparities(family):
        return {(g.attribute, g.group) for g in findings_in(family) if g.state == State.DISPARITY}

    assert disparities(fairness.attributes) == planted
    if key == "hiring":
        assert {group for _, group in disparities(fairness.intersections)} == {
            "Female × Coastal",
            "Male × Coastal",
        }


def test_the_record_of_changes_does_not_say_that_there_was_no_reference():
    data = selections({"Alpha": (30, 60), "Beta": (10, 40)})
    results = run_audit(data, decision_plan("Beta")).following(run_audit(data, decision_plan()))
    [change] = results.history
    assert change.cells(results.table)[-2:] == ["the default group", "Beta"]
