"""Group differences in a decision that is a number."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from fairgui.audit.amounts import AmountGap, amount_gaps
from fairgui.core.errors import quoted
from fairgui.document.axes import number_axis, row_axis, rows_height, zero_line
from fairgui.document.blocks import Badge, Block, Figure, Finding, Grid, Lead, Paragraph, View
from fairgui.document.charts import Chart, Key, Mark
from fairgui.probes.amounts import FEWEST_FOR_A_MEDIAN, FEWEST_PEOPLE, Contrast, Spread
from fairgui.views import figures
from fairgui.views.controlled import proxy_cautions
from fairgui.views.findings import group_name, marked, small_note, who_is_worse_off
from fairgui.views.gap_charts import dot_with_interval, largest
from fairgui.views.subject import CannotApply, Dataset

WITHHELD = f"under {FEWEST_PEOPLE} people"

# Cohen's "small". It decides only whether the Summary mentions a difference.
_WORTH_MENTIONING = 0.2
_MOST_SUMMED_UP = 10


def number_writer(spreads: Iterable[Spread]) -> Callable[..., str]:
    """Enough digits to show a hundredth of a standard deviation."""
    deviation = max((each.variance**0.5 for each in spreads if each.variance > 0), default=1)
    return partial(figures.decimal, digits=min(max(2 - math.floor(math.log10(deviation)), 0), 8))


def amounts(data: Dataset, attribute: str) -> View:
    if (amount := data.plan.amount) is None:
        raise CannotApply("Choose a column of amounts, such as pay or a rate, with Change set-up.")
    gaps = [gap for gap in amount_gaps(data.results, data.progress) if gap.attribute == attribute]
    if not (tested := [gap for gap in gaps if gap.raw.mean.defined]):
        raise CannotApply(f"Fewer than two groups have {FEWEST_PEOPLE} people with an amount.")
    spreads = {gaps[0].reference: gaps[0].of_reference} | {gap.group: gap.own for gap in gaps}
    write, with_one = number_writer(spreads.values()), sum(s.people for s in spreads.values())
    blocks: list[Block] = [
        Lead(_lead(data, tested) if len(tested) > 1 else _sentence(data, tested[0])),
        *[
            Paragraph(
                f"{with_one:,} of {figures.people(data.table.row_count)} have a number in "
                f"“{amount.column}” and were not set aside. The others are left out here."
            )
        ]
        * (with_one < data.table.row_count),
        *proxy_cautions(data, data.plan.probes.controls, attribute),
        _figure(tested),
        _spreads_grid(f"{amount.column} by {attribute}", spreads, write),
        _gaps_grid(data, "Differences", [(g, g.raw, g.p_adjusted) for g in gaps], write),
    ]
    if controlled := [(g, g.controlled, g.controlled_p_adjusted) for g in gaps if g.controlled]:
        title = f"After controlling for {_controls(data, attribute)}"
        blocks.append(_gaps_grid(data, title, controlled, write))
    return View(
        f"{amount.column} by {attribute}",
        blocks,
        how_to_read=[
            "A few very large amounts move a mean, and hardly move a median.",
            "The standardised difference is the gap between means, divided by the pooled standard "
            "deviation. No tolerance is applied to it.",
            "Controlled figures compare people who are alike in the chosen columns, assuming that "
            "each adds the same amount in every group. One is undefined where those columns give "
            "the group away.",
        ],
    )


def amount_findings(data: Dataset) -> Iterator[Finding]:
    """The gravest difference for each attribute, where there is one to speak of."""
    gaps = sorted(amount_gaps(data.results, data.progress), key=lambda gap: _gravity(data, gap))
    for attribute in data.plan.attributes:
        gap = next((gap for gap in gaps if gap.attribute == attribute), None)
        if data.plan.amount and gap and _is_notable(data, gap):
            title = f"{data.plan.amount.column} by {attribute}"
            yield Finding(Badge("Amounts", "accent"), title, _sentence(data, gap))


def means_grids(data: Dataset) -> Iterator[Grid]:
    """Every attribute in one table. Only the largest groups fit."""
    assert data.plan.amount is not None
    gaps = [gap for gap in amount_gaps(data.results, data.progress) if gap.raw.mean.defined]
    write, alpha = number_writer(gap.own for gap in gaps), data.plan.rules.alpha
    shown = largest([(_is_notable(data, gap), gap.own.people) for gap in gaps], _MOST_SUMMED_UP)
    rows = [
        [
            _compared(gap),
            gap.attribute,
            *(
                f"{write(side.mean.value)}\n{figures.people(side.people)}"
                for side in (gap.own, gap.of_reference)
            ),
            figures.with_interval(gap.raw.mean, partial(write, signed=True)),
            figures.p_value(gap.p_adjusted, alpha),
        ]
        for gap in (gaps[at] for at in shown)
    ]
    note = "With 95% intervals, and controlling for nothing."
    note += f" These are {len(rows)} of {len(gaps):,} differences." * (len(rows) < len(gaps))
    header = ["Group", "By", "In the group", "In the reference", "Difference", "Adjusted p"]
    if rows:
        yield Grid(f"Mean {data.plan.amount.column}", header, rows, small_note(rows, note), 2)


def amounts_tally(data: Dataset) -> str:
    """Beside a stand-in's findings, silence would hide that real decisions were audited."""
    assert data.plan.amount is not None
    gaps = [gap for gap in amount_gaps(data.results, data.progress) if gap.raw.mean.defined]
    has_cards = any(_is_notable(data, gap) for gap in gaps)
    text = _lead(data, gaps) if gaps and not has_cards else _tally(data, gaps)
    return f"The groups' means of “{data.plan.amount.column}” were compared. {text}"


def _lead(data: Dataset, gaps: Sequence[AmountGap]) -> str:
    gap, which = min(gaps, key=lambda gap: _gravity(data, gap)), "gravest"
    if not _is_notable(data, gap):
        gap, which = max(gaps, key=lambda gap: abs(gap.raw.mean.value)), "widest from a reference"
    return f"{_tally(data, gaps)} The {which}: {figures.mid_sentence(_sentence(data, gap))}"


def _tally(data: Dataset, gaps: Sequence[AmountGap]) -> str:
    count = sum(gap.p_adjusted < data.plan.rules.alpha for gap in gaps)
    are = f"{count:,} are" if count > 1 else f"{count or 'none'} is"
    return f"Of {figures.counted(len(gaps), 'difference')} in means, {are} significant."


def _is_notable(data: Dataset, gap: AmountGap) -> bool:
    tests = (gap.raw, gap.p_adjusted), (gap.controlled or Contrast(), gap.controlled_p_adjusted)
    return any(
        p < data.plan.rules.alpha and not abs(each.standardised.value) < _WORTH_MENTIONING
        for each, p in tests
    )


def _gravity(data: Dataset, gap: AmountGap) -> tuple[bool, float]:
    total = abs(gap.raw.mean.value) * gap.own.people if gap.raw.mean.defined else 0
    return not _is_notable(data, gap), -total


def _controls(data: Dataset, attribute: str) -> str:
    return quoted(name for name in data.plan.probes.controls if name != attribute)


def _sentence(data: Dataset, gap: AmountGap) -> str:
    amount, write = data.plan.amount, number_writer([gap.own, gap.of_reference])
    assert amount is not None

    def size(contrast: Contrast, p: float) -> str:
        signed = partial(write, signed=True)
        text = (
            f"{signed(contrast.mean.value)} (95% interval "
            f"{figures.interval(contrast.mean, signed)})"
        )
        if not p < data.plan.rules.alpha:
            return f"{text}, which is not significant"
        is_ahead = (contrast.mean.value > 0) == (amount.higher_is == "favourable")
        worse_off = gap.reference if is_ahead else gap.group
        return f"{text}, so the {who_is_worse_off(gap.group, worse_off)}"

    text = (
        f"Mean {amount.column} is {write(gap.own.mean.value)} in the {group_name(gap.group)} and "
        f"{write(gap.of_reference.mean.value)} in the {group_name(gap.reference)}: a difference of "
        f"{size(gap.raw, gap.p_adjusted)}."
    )
    if gap.controlled and gap.controlled.mean.defined:
        after = size(gap.controlled, gap.controlled_p_adjusted)
        text += f" After controlling for {_controls(data, gap.attribute)}, it is {after}."
    return text


def _figure(gaps: Sequence[AmountGap]) -> Figure:
    shown = [gaps[at] for at in largest([gap.own.people for gap in gaps])]
    y, charts = row_axis([marked(gap.group, gap.own.people) for gap in shown]), []
    is_controlled = any(gap.controlled for gap in shown)
    for field, title in (("mean", "Difference in means"), ("median", "Difference in medians")):
        pairs = [[getattr(c, field) for c in (g.raw, g.controlled or Contrast())] for g in shown]
        x = number_axis([0, *(end for p in pairs for e in p for end in (e.low, e.value, e.high))])
        marks: list[Mark] = [zero_line(y)]
        for row, (raw, net) in enumerate(pairs):
            marks += dot_with_interval(raw, x, 0.18 * is_controlled - row, float, "series0")
            marks += dot_with_interval(net, x, -0.18 - row, float, "series1", "diamond")
        charts.append(Chart(x, y, marks, title, striped=is_controlled))
    legend = [Key("Raw", "series0", "circle"), Key("Controlled", "series1", "diamond")]
    title = f"Against the {group_name(gaps[0].reference)}"
    height = rows_height(y, 24 if is_controlled else 17)
    return Figure(title, charts, height, legend * is_controlled, "Lines are 95% intervals.")


def _spreads_grid(title: str, spreads: dict[str, Spread], write: Callable[[float], str]) -> Grid:
    def cells(spread: Spread) -> list[str]:
        if not spread.mean.defined:
            return [WITHHELD] * 3
        mean, median = (figures.with_interval(each, write) for each in (spread.mean, spread.median))
        median = median if spread.median.defined else f"under {FEWEST_FOR_A_MEDIAN} people"
        return [mean, median, write(spread.variance**0.5)]

    rows = [[marked(g, s.people), f"{s.people:,}", *cells(s)] for g, s in spreads.items()]
    header = ["Group", "People", "Mean", "Median", "Standard deviation"]
    return Grid(title, header, rows, small_note(rows, "With 95% intervals."))


def _compared(gap: AmountGap) -> str:
    return f"{marked(gap.group, gap.own.people)}\nagainst {gap.reference}"


def _gaps_grid(
    data: Dataset,
    title: str,
    gaps: Sequence[tuple[AmountGap, Contrast, float]],
    write: Callable[..., str],
) -> Grid:
    rows = [
        [
            _compared(gap),
            figures.with_interval(contrast.mean, partial(write, signed=True)),
            figures.with_interval(contrast.median, partial(write, signed=True)),
            figures.with_interval(contrast.standardised, figures.standardised),
            figures.p_value(p, data.plan.rules.alpha),
        ]
        for gap, contrast, p in gaps
    ]
    header = ["Group", "In means", "In medians", "Standardised", "Adjusted p"]
    return Grid(title, header, rows, small_note(rows, "With 95% intervals. p is for the means."))
