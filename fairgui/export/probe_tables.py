"""The rows of the CSV tables for strata, controls, trends, subgroups, amounts and impact ratios."""

from collections.abc import Iterator

from fairgui.audit.amounts import amount_gaps
from fairgui.audit.probing import Probing
from fairgui.audit.results import Results
from fairgui.core.jobs import Progress
from fairgui.export.spreadsheet import Rows
from fairgui.fairness.results import Estimate
from fairgui.probes.stratified import common_difference


def _probings(results: Results) -> Iterator[Probing]:
    return (Probing(results, system, Progress()) for system in results.systems)


def strata(results: Results) -> Rows:
    for probing in _probings(results):
        for each in probing.within_strata():
            gap = each.pooled
            names = probing.system.key, gap.attribute, gap.group, gap.reference
            yield [*names, gap.ratio.value, *each.ratio.figures, each.association.p]


def like_for_like(results: Results) -> Rows:
    for probing in _probings(results):
        for whole in probing.within_strata():
            gap = whole.pooled
            names = probing.system.key, gap.attribute, gap.group, gap.reference
            for each in (whole, *whole.pockets):
                part = "; ".join(f"{column} = {value}" for column, value in each.where)
                counts = each.tables.sum(axis=1).astype(int).tolist()
                difference = common_difference(*each.tables) if len(each.strata) else Estimate()
                figures = *difference.figures, *each.ratio.figures, each.p_adjusted
                yield [*names, part, *counts, *figures, each.state.value]


def controlled(results: Results) -> Rows:
    for probing in _probings(results):
        for each in probing.controlled():
            gap = each.raw
            names = probing.system.key, gap.attribute, gap.group, gap.reference
            tests = each.log_odds, each.error, each.p, each.p_adjusted, each.state.value
            yield [*names, gap.difference.value, *each.difference.figures, *tests]


def periods(results: Results) -> Rows:
    for probing in _probings(results):
        for trend in probing.trends("favourable_rate"):
            names = probing.system.key, trend.attribute, trend.group, trend.reference
            tests = *trend.slope.figures, trend.p_adjusted
            for at, counts in enumerate(trend.tables.T.tolist()):
                yield [*names, probing.timeline().label(at), *counts, *tests]


def subgroups(results: Results) -> Rows:
    for probing in _probings(results) if results.plan.probes.finds_subgroups else ():
        for each in probing.subgroups("adverse_rate", against_everyone=False).subgroups:
            names = probing.system.key, "; ".join(each.own), "; ".join(each.shared)
            is_confirmed = each.is_confirmed(results.plan.rules.alpha)
            yield [*names, *each.tested, each.p_adjusted, "yes" if is_confirmed else "no"]


def amounts(results: Results) -> Rows:
    for gap in amount_gaps(results, Progress()):
        versions = (
            ("no", gap.raw, gap.p_adjusted),
            ("yes", gap.controlled, gap.controlled_p_adjusted),
        )
        for is_controlled, contrast, p in versions:
            if contrast:
                estimates = contrast.mean, contrast.median, contrast.standardised
                names = gap.attribute, gap.group, gap.reference, is_controlled
                yield [*names, gap.own.people, *(f for e in estimates for f in e.figures), p]


def impact_ratios(results: Results) -> Rows:
    for probing in _probings(results) if results.plan.framing.tables != "none" else ():
        for table in probing.impacts():
            for each in table.categories:
                counts = each.people, each.selected, each.rate, table.ratio(each), table.unknown
                yield [probing.system.key, table.name, each.name, *counts]
