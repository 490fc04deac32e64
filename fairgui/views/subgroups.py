"""Hidden subgroups, in words."""

from collections.abc import Iterator

import numpy as np

from fairgui.core.errors import in_words, quoted
from fairgui.document.blocks import Badge, Block, Cell, Finding, Grid, Lead, Paragraph, View
from fairgui.fairness.intervals import differences, rates
from fairgui.fairness.metrics import opportunity_metric
from fairgui.fairness.results import Estimate
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.probes.subgroups import MOST_COLUMNS, Subgroup, Table
from fairgui.views import figures
from fairgui.views.subject import CannotApply, Subject

PEERS, EVERYONE = "peers", "everyone"
_CONFIRMED, _UNCONFIRMED = Badge("Confirmed", "disparity"), Badge("Not confirmed", "not_assessable")


def rate_choices(subject: Subject) -> dict[str, str]:
    if not subject.plan.probes.finds_subgroups:
        raise CannotApply(
            "A gap can hide in a combination, such as one group in one branch. Click “Find hidden "
            "subgroups” to search combinations of up to three columns."
        )
    overall, keys = subject.system.fairness.overall, ["adverse_rate"]
    error = opportunity_metric(subject.plan.positive_is)
    keys += [error] if error in overall and overall[error].defined else []
    return {key: subject.metrics[key].name for key in keys}


def against_choices(_: Subject) -> dict[str, str]:
    return {PEERS: "Like people in other groups", EVERYONE: "Everyone else"}


def subgroups(subject: Subject, rate: str, against: str) -> View:
    search = subject.probing.subgroups(rate, against_everyone=against == EVERYONE)
    alpha = subject.rules.alpha
    confirmed = [each for each in search.subgroups if each.is_confirmed(alpha)]
    count = figures.counted(len(confirmed), "subgroup") if confirmed else "No subgroup"
    blocks: list[Block] = [
        Lead(f"{count} that stood out in one half of the rows held up in the other half."),
        *(Finding(_CONFIRMED, _named(each), _sentence(subject, rate, each)) for each in confirmed),
    ]
    if not confirmed:
        blocks.append(Paragraph("That does not rule out a small subgroup, or a small gap."))
    rows: list[list[Cell]] = [
        [
            "\n".join([*each.own, *each.shared]),
            _cell(each.searched),
            _cell(each.tested),
            figures.p_value(each.p_adjusted, alpha),
            _CONFIRMED if each in confirmed else _UNCONFIRMED,
        ]
        for each in search.subgroups
    ]
    header = ["Subgroup", "Where it was found", "In the other half", "Adjusted p", "Result"]
    note = "The first figure flatters a subgroup, since it was chosen for it. Rely on the second."
    scope = (
        f"The search used {figures.people(search.rows_searched)}, and the test another "
        f"{search.rows_tested:,} (seed {subject.plan.seed}). It tried {quoted(search.columns, 30)}."
    )
    if len(search.columns) > MOST_COLUMNS:
        scope += f" Combinations of three came from the {MOST_COLUMNS} most promising."
    title = f"{subject.metrics[rate].name}, against {against_choices(subject)[against].lower()}"
    return View(
        f"Hidden subgroups: {title}",
        [*blocks, Grid(title, header, rows, note), Paragraph(scope)],
        how_to_read=[
            "“Like people in other groups” looks at protected groups, alone or under other "
            "conditions, beside people who meet the same other conditions.",
            "“Everyone else” finds whoever fares worst, on any columns. It often finds the very "
            "criteria that the decision is meant to use.",
            f"A subgroup needs {SMALL_GROUP} people in the half that is searched. Subgroups can "
            "overlap, and a confirmed one shows where the gap is, not why.",
        ],
    )


def subgroup_findings(subject: Subject) -> Iterator[Finding]:
    """Those that the group and intersection results miss, or show at under half their size."""
    if not subject.plan.probes.finds_subgroups:
        return
    rules = subject.rules
    for each in subject.probing.subgroups("adverse_rate", against_everyone=False).subgroups:
        k, n, k0, n0 = each.tested
        is_wider = _gap(each.tested).value > 2 * _gap(each.overall).value
        is_new = is_wider if each.shared else len(each.own) > 2
        if (
            is_new
            and each.is_confirmed(rules.alpha)
            and rules.decides_beyond(n - k, n, n0 - k0, n0)
        ):
            text = _sentence(subject, "adverse_rate", each)
            yield Finding(Badge("Hidden subgroup", "disparity"), _named(each), text)


def _gap(table: Table) -> Estimate:
    return differences(*np.array(table)[:, None])[0]


def _named(subgroup: Subgroup) -> str:
    return in_words([*subgroup.own, *subgroup.shared])


def _cell(table: Table) -> str:
    own, other = rates(np.array(table[::2]), np.array(table[1::2]))
    return (
        f"{figures.percent(own.value)} against {figures.percent(other.value)}\n"
        f"{figures.fraction(own)}\nagainst {figures.fraction(other)}"
    )


def _sentence(subject: Subject, rate: str, subgroup: Subgroup) -> str:
    among, what = subject.phrases.of_metric(rate)
    own, other = rates(np.array(subgroup.tested[::2]), np.array(subgroup.tested[1::2]))
    gap = _gap(subgroup.tested)
    others = f"the others for whom {in_words(subgroup.shared)}" if subgroup.shared else "the others"
    return (
        f"In the rows that the search did not see{f', among people who {among}' if among else ''}, "
        f"{figures.percent(own.value)} of them ({figures.fraction(own)}) {what}, against "
        f"{figures.percent(other.value)} of {others} ({figures.fraction(other)}). That is "
        f"{figures.points(gap.value)} points (95% interval "
        f"{figures.interval(gap, figures.points)})."
    )
