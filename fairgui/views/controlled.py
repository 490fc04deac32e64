"""The gap before and after controlling for other factors."""

import math
from collections.abc import Iterator, Sequence

from fairgui.audit.probing import proxies_among
from fairgui.core.errors import quoted
from fairgui.document.blocks import Cell, Grid, Notice
from fairgui.fairness.intervals import normal_range
from fairgui.fairness.results import Estimate
from fairgui.probes.controlled import ALIASED, Controlled
from fairgui.views import figures, findings
from fairgui.views.adjusting import Story, cell, interval_words, ratio_cells, ratio_words, story
from fairgui.views.findings import group_name
from fairgui.views.subject import Dataset, Subject


def controlled_story(subject: Subject, found: Controlled) -> Story:
    raw = found.raw
    controls = quoted(name for name in subject.plan.probes.controls if name != raw.attribute)
    if found.obstacle:
        why = (
            f"{controls} tell exactly who is in one of the groups, so nobody is left to compare"
            if found.obstacle == ALIASED
            else "the group and the controls together fix some people's decision exactly, which "
            "is called separation. Merge small groups, or control for fewer columns"
        )
        return Story(f"The controlled gap for the {group_name(raw.group)} has no estimate: {why}.")
    after = f"{figures.points(found.difference.value)} points"
    after += interval_words(found, found.difference, figures.points)
    size = (
        f"the difference in favourable rates goes from {figures.points(raw.difference.value)} to "
        f"{after}, and {ratio_words(subject, found, raw)}"
    )
    return story(subject, raw, found, f"after controlling for {controls}", size)


def separation_notices(found: Controlled) -> Iterator[Notice]:
    if found.decisive:
        yield Notice(
            f"For some values of {quoted(found.decisive)}, everyone got the same decision "
            "(separation). Those people count as having no gap."
        )


def proxy_cautions(data: Dataset, names: tuple[str, ...], attribute: str) -> Iterator[Notice]:
    for name, strength in proxies_among(data.results, names, attribute, data.progress).items():
        yield Notice(
            f"“{name}” is a proxy for {attribute}: it picks out the {group_name(strength.group)} "
            f"with an AUC of {strength.auc:.2f}. Allowing for it may explain away the very "
            "treatment that is being audited."
        )


def controlled_grid(subject: Subject, found: Sequence[Controlled]) -> Grid:
    def row(each: Controlled) -> list[Cell]:
        odds = Estimate(*map(math.exp, normal_range(each.log_odds, each.error)))
        return [
            findings.compared(each.raw),
            each.raw.attribute,
            figures.with_interval(each.raw.difference, figures.points),
            cell(each, each.difference, figures.points),
            *ratio_cells(subject, each).values(),
            cell(each, odds, figures.ratio),
            figures.p_value(each.p_adjusted, subject.rules.alpha),
            findings.badge(each.state),
        ]

    rows = list(map(row, found))
    header = ["Group", "By", "Before", "After", *ratio_cells(subject, found[0])]
    header += ["Odds ratio", "Adjusted p", "State"]
    note = (
        "Before and after are differences in favourable rates, in points. The ratios are after "
        f"controlling. The odds ratio is for the positive decision: "
        f"people {subject.phrases.positive_decision}."
    )
    title = f"Controlling for {quoted(subject.plan.probes.controls)}"
    return Grid(title, header, rows, findings.small_note(rows, note), word_columns=2)
