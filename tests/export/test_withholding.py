"""What is withheld for publication cannot be worked out from what is printed."""

import itertools

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from fairgui.audit.report_plan import ReportOptions, Response, Topic
from fairgui.data.options import Attribute
from fairgui.fairness.counts import Counts
from fairgui.fairness.withholding import publishable
from fairgui.project.documents import document_json
from tests.helpers import OUTCOME, confusions, decision_plan, report_of, run_audit

SMALLEST = 10
GROUPS = {"a": ("0", "1", "2"), "b": ("0", "1", "2", "3"), "c": ("0", "1")}
TABLES = [*zip(GROUPS), *itertools.combinations(GROUPS, 2)]


@given(st.integers(0, 10**6), st.booleans())
def test_no_small_count_is_a_combination_of_published_ones(seed, with_outcomes):
    rng, codes = np.random.default_rng(seed), np.indices([3, 4, 2]).reshape(3, -1)
    sizes = np.prod([rng.choice([0.1, 1, 4], 4)[code] for code in codes], axis=0)
    people = rng.poisson(25 * sizes[:, None] * [1, 1, 1, 1, 0, 0])
    counts = Counts(GROUPS, dict(zip(GROUPS, codes, strict=True)), people)
    shown = publishable(counts, TABLES, [], SMALLEST, with_outcomes=with_outcomes)

    def sums(names, member, by_outcome):
        inside = np.ones(24)
        for name, group in zip(names, member, strict=True):
            inside *= counts.cells[name] == int(group)
        kinds = np.eye(6) if by_outcome else [[1, 0] * 3, [0, 1] * 3]
        return [(np.outer(inside, each) * (people > 0)).ravel() for each in kinds]

    known = np.array([s for x in shown for s in sums(x.attributes, x.member, x.with_outcomes)])
    assert all(not 0 < total < SMALLEST for total in known @ people.ravel())
    rank = np.linalg.matrix_rank(known)
    for names in TABLES:
        for member in itertools.product(*(GROUPS[name] for name in names)):
            own = sums(names, member, False)
            own += [sum(own), *sums(names, member, True) * (with_outcomes and len(names) == 1)]
            for secret in (each for each in own if 0 < each @ people.ravel() < SMALLEST):
                assert np.linalg.matrix_rank(np.vstack([known, secret])) > rank


def published(groups, **options):
    topic = Topic("decision", "group", "Tiny", "Large", "decision")
    report = ReportOptions(smallest_cell=SMALLEST, responses=(Response(topic, "High"),), **options)
    data = confusions(groups)
    data = pd.concat([data.assign(sex="F"), data.assign(sex="M")])
    plan = decision_plan(
        outcome=OUTCOME, protected=(Attribute("group"), Attribute("sex")), report=report
    )
    document = report_of(run_audit(data, plan))
    sections = [each for each in document.sections if each.title != "Working papers"]
    return document_json(sections).decode()


def test_two_files_that_differ_only_in_withheld_counts_give_the_same_report():
    large = {"Large": (400, 300, 200, 500), "Middle": (200, 100, 150, 150)}
    one = published(large | {"Small": (30, 20, 20, 30), "Tiny": (1, 1, 1, 0)})
    other = published(large | {"Small": (31, 21, 20, 29), "Tiny": (0, 0, 1, 1)})
    assert one == other
    assert "500 of 1,200" in one and "1,600 of 2,800" in one and "withheld" in one
    assert "of 200" not in one


def test_with_no_small_count_nothing_is_withheld():
    text = published({"Large": (400, 300, 200, 500), "Small": (30, 20, 20, 30)})
    assert '"withheld"' not in text and "50 of 100" in text
