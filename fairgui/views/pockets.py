"""Disparities that show for one value of a matched column, and not over all its values."""

from collections.abc import Iterator, Sequence

from fairgui.document.blocks import Badge, Cell, Finding, Grid
from fairgui.fairness.intervals import rates
from fairgui.fairness.results import Rate
from fairgui.fairness.rules import State
from fairgui.probes.like_for_like import Within
from fairgui.views import figures, findings
from fairgui.views.adjusting import few_people, ratio_cells, ratio_words
from fairgui.views.findings import group_name
from fairgui.views.subject import Subject

IN_ONE_PART = Badge("Disparity in one part", "disparity")
_MOST_CARDS, _MOST_ROWS = 3, 60


def pocket_findings(subject: Subject, whole: Within) -> tuple[Finding, ...]:
    """Those that the summary over all strata would not lead a reader to expect."""
    expected = whole.worse_off if whole.state == State.DISPARITY else None
    news = [each for each in whole.pockets if each.worse_off != expected]
    return tuple(_finding(subject, whole, each) for each in news[:_MOST_CARDS])


def _finding(subject: Subject, whole: Within, pocket: Within) -> Finding:
    gap, (own, other), (name, value) = whole.pooled, _rates(pocket), pocket.where
    p = figures.p_value(pocket.p_adjusted, subject.rules.alpha)
    over_all = findings.STATE_NAMES[whole.state].lower()
    if whole.state == State.DISPARITY:
        over_all = f"a disparity against the {group_name(whole.worse_off)}"
    return Finding(
        IN_ONE_PART,
        f"{gap.attribute}: {pocket.worse_off} worse off where {name} is “{value}”",
        f"Of the people there who have a match, {figures.percent(own.value)} of the "
        f"{group_name(gap.group)} ({figures.fraction(own)}) "
        f"{subject.phrases.of_metric('favourable_rate')[1]}, against "
        f"{figures.percent(other.value)} of the {group_name(gap.reference)} "
        f"({figures.fraction(other)}). Like for like, {ratio_words(subject, gap, pocket)}. "
        f"Allowing for the {figures.counted(pocket.tried, 'part')} tried, p is {p}."
        f"{few_people(pocket)} Over every {name} together, the gap is {over_all}.",
    )


def _rates(pocket: Within) -> list[Rate]:
    totals = pocket.tables.sum(axis=1).astype(int)
    return rates(totals[::2], totals[1::2])


def pockets_grids(subject: Subject, found: Sequence[Within]) -> Iterator[Grid]:
    def row(pocket: Within) -> list[Cell]:
        both = _rates(pocket)
        return [
            findings.marked(pocket.pooled.group, min(rate.denominator for rate in both))
            + f"\nagainst {pocket.pooled.reference}",
            "\n".join(reversed(pocket.where)),
            *(f"{figures.percent(rate.value)}\n{figures.fraction(rate)}" for rate in both),
            *ratio_cells(subject, pocket).values(),
            figures.p_value(pocket.p_adjusted, subject.rules.alpha),
        ]

    pockets = sorted((p for whole in found for p in whole.pockets), key=lambda p: p.p_adjusted)
    if not pockets:
        return
    rows = list(map(row, pockets[:_MOST_ROWS]))
    header = ["Group", "Where", "In the group", "In the reference"]
    header += [*ratio_cells(subject, pockets[0]), "Adjusted p"]
    note = (
        "A part is one comparison, among people with one value of one column. Of "
        f"{pockets[0].tried:,} tried, {len(pockets):,} showed a disparity. The rates are "
        "favourable ones, among people who have a match. The ratios also match on the other "
        "columns."
    )
    note += f" These are the surest {_MOST_ROWS}." * (len(pockets) > _MOST_ROWS)
    title = "Disparities in one part"
    yield Grid(title, header, rows, findings.small_note(rows, note), word_columns=2)
