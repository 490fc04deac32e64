"""Counts, joins, filters and kinds, and the account that they leave."""

import numpy as np
import pandas as pd
import pytest
from msgspec.structs import replace

from fairgui.core.errors import UserError
from fairgui.data.options import Attribute, ColumnKind, Filter, Join, Preparation
from fairgui.data.typed_counts import counts_as_table, layout_from
from fairgui.export.tables import csv_files
from fairgui.views.account import row_account
from tests.helpers import (
    OUTCOME,
    cases,
    cells_of,
    confusions,
    decision_plan,
    gap_of,
    run_audit,
    table_of,
    training_plan,
)


def prepared(data, plan=None, **steps):
    return run_audit(data, replace(plan or decision_plan(), preparation=Preparation(**steps)))


def account(results):
    return {label: int(count.replace(",", "")) for label, count in row_account(results).rows}


def test_counts_give_the_same_figures_as_the_rows_they_stand_for():
    rows = confusions({"G": (1200, 25, 10, 33), "R": (90, 15, 31, 70), "": (1, 2, 3, 4)})
    counts = rows.value_counts().reset_index()
    counts["count"] = counts["count"].map("{:,}".format)
    counts.loc[len(counts)] = ["Nobody", "yes", "yes", "0"]
    counts.loc[len(counts)] = ["G", "yes", "yes", ""]
    plan = decision_plan(outcome=OUTCOME)
    results = prepared(counts, plan, count="count")
    assert csv_files(results) == csv_files(run_audit(rows, plan))
    assert account(results) == {
        "Rows read": 14,
        "Set aside: no count recorded": 1,
        "People that the rows stand for": 1484,
        "People audited": 1484,
    }


@pytest.mark.parametrize(
    ("group", "count", "cause"),
    [
        ("G", "<5", "“<5”"),
        ("G", "-1", "whole"),
        ("G", "2.5", "whole"),
        ("G", "9e9", "limit"),
        ("Total", "9", "a total"),
    ],
)
def test_counts_that_cannot_be_people_are_refused(group, count, cause):
    data = pd.DataFrame(
        {"group": [group, "R", "R"], "decision": ["yes", "yes", "no"], "n": [count, 4, 5]}
    )
    with pytest.raises(UserError, match=cause):
        prepared(data, count="n")


def test_typed_counts_are_checked_and_their_total_row_is_not_a_group():
    text = counts_as_table(
        ["Sex"], [["F", "1,040", "12"], ["", "", ""], ["Total", "1040", "12"]]
    ).content
    assert cells_of(table_of(text))["People"] == ["12", "1028"]
    with pytest.raises(UserError, match="Row 2 has more selected"):
        counts_as_table(["Sex"], [["F", "40", "12"], ["M", "48", "80"]])


def test_a_typed_total_or_subtotal_that_does_not_add_up_is_refused():
    rows = [["F", "A", "40", "12"], ["F", "B", "10", "3"], ["M", "A", "80", "48"]]
    totals = [["f", "Total", "50", "15"], ["All", "", "130", "63"], ["Total", "A", "120", ""]]
    assert counts_as_table(["Sex", "Site"], rows + totals) == counts_as_table(["Sex", "Site"], rows)
    rows[2][3] = "4"
    with pytest.raises(UserError, match="Row 5 gives a total of 63, but its groups add up to 19"):
        counts_as_table(["Sex", "Site"], rows + totals)


def test_pasted_headings_decide_what_the_numbers_are_or_leave_it_open():
    assert layout_from(["Applicants", "Hired"]) == "total first"
    assert layout_from(["Hired", "Total"]) == "total last"
    assert layout_from(["Hired", "Rejected"]) is layout_from(["Total", "Rejected"]) is None
    text = counts_as_table(["Rating"], [["Average", "30", "10"]], "selected first").content
    assert cells_of(table_of(text, footer_rows=0))["People"] == ["30", "10"]


def test_labels_written_once_are_asked_about_and_can_be_filled_down():
    data = pd.DataFrame(
        {"group": ["G", "", "R", ""], "decision": ["yes", "no"] * 2, "n": [12, 28, 48, 32]}
    )
    with pytest.raises(UserError, match="written once"):
        prepared(data, count="n")
    assert gap_of(prepared(data, count="n", filled_down=("group",)), "G").table == (12, 40, 48, 80)


class TestJoin:
    decisions = pd.DataFrame(
        {"case": ["A1", "a2", "A2", "A3", ""], "decision": ["yes", "no"] * 2 + ["no"]}
    )

    @pytest.fixture(autouse=True)
    def folder(self, tmp_path):
        self.path = tmp_path / "people.csv"

    def joined(self, people, decisions=None, **choices):
        pd.DataFrame(people, columns=["id", "group"]).to_csv(self.path, index=False)
        choice = Join(str(self.path), "case", "id", **choices)
        return prepared(self.decisions if decisions is None else decisions, join=choice)

    def test_it_reports_matched_unmatched_and_repeated_keys(self):
        table = self.joined([("A2", "M"), (" A1", "F"), ("A1", "F"), ("A9", "F"), ("", "X")]).table
        assert cells_of(table)["group"] == ["F", "M", "M", "", ""]
        found = table.joined
        assert (found.matched_rows, found.unmatched_rows, found.unused_keys) == (3, 2, 1)
        assert (found.shared_keys, found.repeated_keys) == (1, 0)

    def test_it_never_multiplies_rows(self):
        people = [("A1", "F"), ("A2", "M"), ("A1", "X")]
        with pytest.raises(UserError, match=r"“a1”.*multiply rows"):
            self.joined(people)
        for repeated, group in (("first", "F"), ("last", "X"), ("nothing", "")):
            groups = cells_of(self.joined(people, repeated=repeated).table)["group"]
            assert groups == [group, "M", "M", "", ""]

    def test_unmatched_rows_can_be_set_aside(self):
        results = self.joined([("A1", "F"), ("A2", "M")], set_aside_unmatched=True)
        expected = {"Rows read": 5, "Set aside: no match in the second file": 2, "Rows audited": 3}
        assert account(results) == expected

    def test_lost_leading_zeros_are_asked_about(self):
        decisions = pd.DataFrame({"case": ["007", "123"], "decision": ["yes", "no"]})
        people = [("7", "F"), ("123", "M")]
        with pytest.raises(UserError, match="leading zeros"):
            self.joined(people, decisions)
        assert (
            self.joined(people, decisions, ignore_leading_zeros=True).table.joined.matched_rows == 2
        )

    def test_keys_that_never_match_are_refused(self):
        with pytest.raises(UserError, match="No “case”"):
            self.joined([("B1", "F"), ("B2", "M")])

    def test_it_agrees_with_pandas(self):
        rng = np.random.default_rng(0)
        people = pd.DataFrame({"id": rng.permutation(300), "group": rng.choice(["F", "M"], 300)})
        decisions = pd.DataFrame(
            {"case": rng.integers(0, 400, 900), "decision": rng.choice(["yes", "no"], 900)}
        )
        merged = decisions.merge(people, "left", left_on="case", right_on="id")
        assert csv_files(self.joined(people, decisions)) == csv_files(
            run_audit(merged, decision_plan())
        )


DATED = pd.DataFrame(
    {
        "day": ["31/12/2023", "01/01/2024", "29/02/2024", "31/12/2024", "01/01/2025", ""],
        "pay": [10, 20, 30, 40, 50, 60],
        "offence": ["Theft", "theft", "Drugs", "Fraud", "", "Theft"],
        "group": "G",
        "decision": "yes",
    }
)


@pytest.mark.parametrize(
    ("choice", "pay"),
    [
        (Filter("day", keep=("2024",)), [20, 30, 40]),
        (Filter("day", lowest="2024-01", highest="2024-02"), [20, 30]),
        (Filter("day", lowest="2024-12-31"), [40, 50]),
        (Filter("pay", lowest="20", highest="40"), [20, 30, 40]),
        (Filter("offence", keep=("THEFT", "Fraud")), [10, 20, 40, 60]),
        (Filter("offence", drop=("Theft", "")), [30, 40]),
    ],
)
def test_filters_keep_the_right_rows_and_account_for_the_rest(choice, pay):
    results = prepared(DATED, filters=(choice,))
    assert list(map(int, cells_of(results.table)["pay"])) == pay
    (_, read), (reason, set_aside), (_, audited) = account(results).items()
    assert (read, set_aside, audited) == (6, 6 - len(pay), len(pay))
    assert choice.column in reason


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        (Filter("offence", keep=("Arson",)), "never occurs"),
        (Filter("pay", lowest="99"), "No rows"),
        (Filter("day", lowest="1/2/24"), "2024-03-31"),
    ],
)
def test_a_filter_that_cannot_be_meant_is_refused(choice, cause):
    with pytest.raises(UserError, match=cause):
        prepared(DATED, filters=(choice,))


def test_a_group_that_is_filtered_out_leaves_no_trace():
    data = confusions({"G": (5, 5, 5, 5), "R": (9, 9, 9, 9), "X": (1, 1, 1, 1)})
    results = prepared(data, filters=(Filter("group", drop=("X",)),))
    assert results.groupings[0].groups == ("G", "R")
    assert gap_of(results, "G").evidence.family_size == 1


def test_kinds_decide_how_models_read_a_column():
    data = cases().assign(
        office=lambda d: d.age % 4,
        risk=lambda d: np.array(["Low", "Mid", "High"])[d.age % 3],
        day="2024-01-15",
    )
    data.loc[::2, "day"] = "2023-07-02"
    kinds = (
        ColumnKind("office", "category"),
        ColumnKind("risk", "ordered", ("Low", "Mid", "High")),
        ColumnKind("region", "identifier"),
    )
    results = prepared(data, training_plan(("logistic",), analyses=()), kinds=kinds)
    inputs = results.models[0][1].trained.design.inputs
    rows = np.arange(900)
    assert inputs["office"].kind == "category"
    assert inputs["risk"].values(rows).tolist() == (data.age % 3).tolist()
    assert inputs["day"].values(rows[:1]) == pytest.approx(2023.5, abs=0.01)
    assert results.left_out == {"region": "an identifier"}


def test_dates_of_birth_are_banded_by_year():
    data = pd.DataFrame(
        {"born": [f"{year}-06-30" for year in range(1960, 2000)], "decision": "yes"}
    )
    results = run_audit(data, decision_plan(protected=(Attribute("born", bands=(1980,)),)))
    assert results.groupings[0].sizes == {"Under 1980": 20, "1980 or more": 20}
