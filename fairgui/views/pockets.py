"""Disparities that show in one kind of case, and not like for like over all of them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial

from fairgui.core.errors import in_words, quoted
from fairgui.document.blocks import Badge, Cell, Finding, Grid
from fairgui.fairness.intervals import rates
from fairgui.fairness.results import Rate
from fairgui.fairness.rules import State
from fairgui.probes.like_for_like import Within
from fairgui.views import figures, findings
from fairgui.views.adjusting import few_people, fragility, ratio_cells, ratio_words
from fairgui.views.subject import Subject

IN_ONE_PART = Badge("Disparity in one part", "disparity")
_WITH_A_MATCH = ", among those with a match in the other group"
_MOST_CARDS, _MOST_ROWS = 3, 60


def pocket_findings(subject: Subject, whole: Within) -> tuple[Finding, ...]:
    """Those that the summary over all strata would not lead a reader to expect."""
    expected = whole.worse_off if whole.state == State.DISPARITY else None
    news = [each for each in whole.pockets if each.worse_off != expected]
    return tuple(_finding(subject, whole, each) for each in news[:_MOST_CARDS])


def _finding(subject: Subject, whole: Within, pocket: Within) -> Finding:
    gap, (own, other) = whole.pooled, _rates(pocket)
    p = figures.p_value(pocket.p_adjusted, subject.rules.alpha)
    over_all = findings.STATE_NAMES[whole.state].lower()
    if whole.state == State.DISPARITY:
        over_all = f"a disparity {findings.against_whom(gap.group, whole.worse_off)}"
    elif whole.state == State.INCONCLUSIVE and whole.p_adjusted < subject.rules.alpha:
        over_all = "significant, but may be within the tolerance"
    others = [name for name in subject.plan.probes.strata if name not in dict(pocket.where)]
    matched = f"After adjusting for {quoted(others)}" if len(pocket.strata) > 1 else "There"
    is_about_records = findings.is_about_records(gap.group, pocket.worse_off)
    side = f"{gap.group} better off" if is_about_records else f"{pocket.worse_off} worse off"
    write = partial(findings.written_ratio, subject.rules)
    elsewhere = (
        f" Outside this part, the like-for-like ratio of favourable rates is "
        f"{write(pocket.elsewhere.value)} ({figures.interval(pocket.elsewhere, write)})."
    )
    what = subject.phrases.of_metric("favourable_rate")[1]
    both = findings.two_rates((gap.group, own), what, (gap.reference, other))
    among = "Counting only those with a match in the other group, " * (len(pocket.strata) > 1)
    raw = write(own.value / other.value) if other.value else ""
    unadjusted = f". That is a ratio of {raw}" * bool(raw and len(pocket.strata) > 1)
    return Finding(
        IN_ONE_PART,
        f"{gap.attribute}: {side} where {where_words(pocket.where)}"
        + " (fragile)" * bool(pocket.undone_by),
        f"{among}{both}{unadjusted}. {matched}, "
        f"{ratio_words(subject, pocket)}. Allowing for the {pocket.tried:,} such tests that "
        f"were made, p is {p}.{few_people(pocket)}{fragility(pocket)}"
        f"{elsewhere * pocket.elsewhere.defined} "
        f"With every part pooled, the like-for-like gap is {over_all}.",
    )


def where_words(values: Iterable[tuple[str, str]]) -> str:
    return in_words(f"{name} is “{value}”" for name, value in values)


def _rates(pocket: Within) -> list[Rate]:
    totals = pocket.tables.sum(axis=1).astype(int)
    return rates(totals[::2], totals[1::2])


def pockets_grids(subject: Subject, found: Sequence[Within]) -> Iterator[Grid]:
    def row(pocket: Within) -> list[Cell]:
        both = _rates(pocket)
        return [
            findings.marked(pocket.pooled.group, min(rate.denominator for rate in both))
            + f"\nagainst {pocket.pooled.reference}",
            "\n".join(" × ".join(each) for each in reversed(list(zip(*pocket.where, strict=True)))),
            *(f"{figures.percent(rate.value)}\n{figures.fraction(rate)}" for rate in both),
            *ratio_cells(subject, pocket).values(),
            figures.p_value(pocket.p_adjusted, subject.rules.alpha)
            + "\nfragile" * bool(pocket.undone_by),
        ]

    pockets = sorted((p for whole in found for p in whole.pockets), key=lambda p: p.p_adjusted)
    if not pockets:
        return
    rows = list(map(row, pockets[:_MOST_ROWS]))
    header = ["Group", "Where", "In the group", "In the reference"]
    header += [*ratio_cells(subject, pockets[0]), "Adjusted p"]
    note = (
        f"A part is one stratum, or those that share a value. Of {pockets[0].tried:,} tests, "
        "these found a disparity that no other accounts for. The rates are favourable "
        f"ones{_WITH_A_MATCH}. The ratios are within strata."
    )
    note += f" These are the surest {_MOST_ROWS}." * (len(pockets) > _MOST_ROWS)
    title = "Disparities in one part"
    yield Grid(title, header, rows, findings.small_note(rows, note), word_columns=2)
