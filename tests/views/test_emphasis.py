"""What Findings makes of people with no recorded group, tiny groups and further analyses."""

import pandas as pd
import pytest

from fairgui.audit.probes_plan import Probes
from fairgui.document.blocks import Finding, Lead
from tests.helpers import decision_plan, report_of, run_audit, selections, text_of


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
    assert "The Not recorded group is better off, by 50 people" in summary
    assert "Better off: the Not recorded group" in summary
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

    assert "none shows a disparity" in lead(75, 225) and "does not count" in lead(75, 225)
    assert "does not count" not in lead(150, 150)
