"""Decisions, scores, outcomes and groups as people really write them."""

import pandas as pd
import pytest

from fairgui.core.errors import UserError
from fairgui.data.groups import group_by, merge_suggestions, merged_name, typed_bands
from fairgui.data.numbers import range_positions
from fairgui.data.options import Attribute, Labels, Scores
from tests.helpers import (
    OUTCOME,
    breakdown_of,
    confusions,
    decision_plan,
    gap_of,
    run_audit,
    selections,
    table_of,
)

GROUPS = {"G": (12, 40), "R": (48, 80)}


def grouping_of(values, **choices):
    table = table_of(pd.DataFrame({"age": values, "row": range(len(values))}))
    return group_by(table["age"], Attribute("age", **choices))


def sizes(grouping):
    return {group: int((grouping.of_row == at).sum()) for at, group in enumerate(grouping.groups)}


def scored(scores, cutoff=0.5):
    data = pd.DataFrame({"group": "A", "score": scores})
    return run_audit(data, decision_plan(decision=None, score=Scores("score", cutoff))).systems[0]


@pytest.mark.parametrize(
    ("yes", "no", "typed"),
    [
        ("Yes", "no ", "YES"),
        ("Y", "N", "y"),
        ("TRUE", "FALSE", "True"),
        ("2", "1", "2"),
        ("1", "−1", "1"),
        ("−1", "1", "-1"),
        ("1.0", "0.0", "1"),
        ("1", "0", "1.0"),
    ],
)
def test_any_spelling_of_decisions_gives_the_same_figures(yes, no, typed):
    clean = selections(GROUPS)
    spelled = clean.replace({"decision": {"yes": yes, "no": no}})
    results = run_audit(spelled, decision_plan(decision=Labels("decision", (typed,))))
    assert breakdown_of(results).gaps == breakdown_of(run_audit(clean, decision_plan())).gaps


@pytest.mark.parametrize("mark", ["", "n/a", "N/A", "-", " "])
def test_a_missing_decision_or_score_is_set_aside_and_counted(mark):
    data = selections(GROUPS)
    data.loc[len(data)] = ["G", mark]
    results = run_audit(data, decision_plan())
    assert gap_of(results, "G").table == (12, 40, 48, 80)
    assert results.systems[0].sides.neither == {"No decision recorded": 1}
    system = scored(["0.2", "0.5", "0.9", mark])
    assert (system.audited, system.sides.neither) == (3, {"No score recorded": 1})


@pytest.mark.parametrize("mark", ["", "n/a", "-"])
def test_a_missing_outcome_counts_in_decision_rates_only(mark):
    data = confusions({"G": (5, 5, 5, 5), "R": (9, 9, 9, 9)})
    data.loc[len(data)] = ["G", "yes", mark]
    results = run_audit(data, decision_plan(outcome=OUTCOME))
    assert gap_of(results, "G").table[:2] == (11, 21)
    assert [gap_of(results, "G", key).table[:2] for key in ("fpr", "tpr", "ppv")] == [(5, 10)] * 3
    assert results.outcome.neither == {"No outcome recorded": 1}


def test_a_third_decision_must_be_placed_by_the_user():
    data = selections(GROUPS)
    data.loc[len(data)] = ["G", "Withdrawn"]

    def counts(*sides):
        return gap_of(
            run_audit(data, decision_plan(decision=Labels("decision", *sides))), "G"
        ).table

    with pytest.raises(UserError, match="“no” and “Withdrawn”"):
        counts(("yes",))
    assert counts(("yes",), ("no",))[:2] == (12, 40)
    assert counts(("yes",), ("no", "withdrawn"))[:2] == (12, 41)
    assert counts(("yes", "Withdrawn"))[:2] == (13, 41)
    with pytest.raises(UserError, match="both"):
        counts(("yes",), ("YES", "no"))


def test_probabilities_as_decisions_ask_for_a_cutoff():
    data = pd.DataFrame({"group": "A", "decision": [0.1, 0.7, 1.0, 0.3]})
    with pytest.raises(UserError, match="cut-off"):
        run_audit(data, decision_plan(decision=Labels("decision", ("1",))))


def test_a_positive_value_that_never_occurs_lists_those_that_do():
    with pytest.raises(UserError, match=r"“Hired” never occurs.*“no” and “yes”"):
        run_audit(selections(GROUPS), decision_plan(decision=Labels("decision", ("Hired",))))


def test_an_outcome_with_one_value_is_refused():
    with pytest.raises(UserError, match="Every outcome"):
        run_audit(selections(GROUPS).assign(outcome="yes"), decision_plan(outcome=OUTCOME))


def test_the_cutoff_itself_is_positive():
    assert scored([0.49, 0.5, 0.51]).sides.of_row.tolist() == [0, 1, 1]
    assert scored(["56%", "57%", "58%"], 0.57).sides.of_row.tolist() == [0, 1, 1]


@pytest.mark.parametrize(
    ("scores", "cause"),
    [
        (["0.2", "0.9", "10+"], "“10\\+”"),
        ([3, 7], "run from 3 to 7"),
        (["Low", "High"], "no numbers"),
    ],
)
def test_scores_that_cannot_be_cut_are_refused(scores, cause):
    with pytest.raises(UserError, match=cause):
        scored(scores)


def test_spellings_of_a_group_are_joined_under_the_commonest():
    values = [" Female", "female", "female", "FEMALE", "Male "]
    assert sizes(grouping_of(values)) == {"female": 4, "Male": 1}
    column = table_of(pd.DataFrame({"sex": values, "row": range(5)}))["sex"]
    assert column.joined_spellings() == {"female": ["FEMALE", "Female"]}


def test_composed_and_decomposed_accents_are_one_group():
    assert list(sizes(grouping_of(["Ñandú", "N\u0303andu\u0301", "Nandu"])).values()) == [1, 2]


def test_an_abbreviation_stays_apart_with_a_suggestion():
    grouping = grouping_of(["F", "Female", "Male"])
    assert grouping.groups == ("F", "Female", "Male")
    assert merge_suggestions(grouping) == [("F", "Female")]


def test_only_an_empty_cell_is_a_missing_group():
    assert grouping_of(["None", "NA", "n/a", "", " "]).groups == (
        "n/a",
        "NA",
        "None",
        "Not recorded",
    )


def test_codes_with_leading_zeros_stay_apart():
    assert len(grouping_of(["01", "1", "001"]).groups) == 3


def test_ages_get_bands_that_can_be_edited():
    ages = [*range(18, 78), ""]
    expected = {"Under 25": 7, "25 to 44": 20, "45 to 64": 20, "65 or more": 13, "Not recorded": 1}
    assert list(sizes(grouping_of(ages)).items()) == list(expected.items())
    assert sizes(grouping_of(ages, bands=(62,))) == {
        "Under 62": 44,
        "62 or more": 16,
        "Not recorded": 1,
    }
    assert len(grouping_of(ages, bands=()).groups) == 61


@pytest.mark.parametrize(
    ("text", "starts"),
    [
        ("580,670,740", (580, 670, 740)),
        ("20,000; 52,500", (20_000, 52_500)),
        ("580, 670,740", (580, 670, 740)),
        ("20,000, 52,500", (20_000, 52_500)),
        ("50,000", (50_000,)),
        ("18-24, 25 to 44, 45+", (18, 25, 45)),
        ("-1.5 0", (-1.5, 0)),
    ],
)
def test_bands_as_people_type_them(text, starts):
    assert typed_bands(text, table_of("pay,id\n10,1\n90000,2\n")["pay"]) == starts


def test_numbered_races_are_not_banded():
    table = table_of(pd.DataFrame({"race": range(1, 16), "row": range(15)}))
    assert len(group_by(table["race"], Attribute("race")).groups) == 15


def test_groups_can_be_merged_and_the_merged_group_be_the_reference():
    name = merged_name(["18-22", "23-27"])
    grouping = grouping_of(
        ["18-22", "23-27", "48 or older"],
        renames=(("18-22", name), ("23-27", name)),
        reference="18-27",
    )
    assert sizes(grouping) == {"18-27": 2, "48 or older": 1}
    assert merged_name(["18-22", "33-37"]) == "18-22 + 33-37"


def test_a_column_of_names_is_refused_as_a_protected_attribute():
    with pytest.raises(UserError, match="501 different values"):
        grouping_of([f"person {number}" for number in range(501)])


@pytest.mark.parametrize(
    ("labels", "positions"),
    [
        (["0", "2", "3 or more"], [0, 2, 3]),
        (
            ["Less than 1 year", "1-2 years", "Greater than 2 to 3 years", "More than 3 years"],
            [0.5, 1.5, 2.5, 3.5],
        ),
        (["<25", "25 - 44", "65+"], [24.5, 34.5, 65]),
        (["A11", "A12", "A13"], None),
        (["2013-08", "2013-09", "2014-01"], None),
    ],
)
def test_ranges_are_read_as_ordered_numbers(labels, positions):
    assert range_positions(labels) == positions


def test_a_few_digits_among_letters_are_codes():
    classes = ["1", "2", "3", "4"] * 20 + ["X", "A"]
    table = table_of("class,years\n" + "".join(f"{c},{c.replace('A', '5')}\n" for c in classes))
    assert (table["class"].kind, table["years"].kind) == ("category", "number")
