"""Gaps as sentences and table cells."""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import partial

from fairgui.audit.plan import Plan
from fairgui.core.errors import in_words
from fairgui.document.axes import plain
from fairgui.document.blocks import Badge, Cell, Finding, Grid
from fairgui.fairness.counts import is_unrecorded
from fairgui.fairness.measures import people_for_significance, people_to_settle
from fairgui.fairness.metrics import is_one_sided
from fairgui.fairness.results import Gap, Rate
from fairgui.fairness.rules import SMALL_GROUP, Rules, State
from fairgui.probes.controlled import Controlled
from fairgui.probes.like_for_like import Within
from fairgui.views import figures
from fairgui.views.figures import counted, fraction, people, percent
from fairgui.views.subject import Subject

STATE_NAMES = {
    State.DISPARITY: "Disparity",
    State.INCONCLUSIVE: "Inconclusive",
    State.WITHIN_TOLERANCE: "Within tolerance",
    State.NOT_ASSESSABLE: "Not assessable",
}

# If so many times the people could not settle a significant gap, it lies almost on the bound.
_FAR_MORE = 50

SMALL_MARK = " †"
SMALL_NOTE = f"† Fewer than {SMALL_GROUP} people in a group, so the figures are very uncertain."

ONE_SIDED = (
    "Outcomes are not known for both decisions, so nobody can tell how the other people would have "
    "fared. Error rates are therefore not assessable."
)
NO_OUTCOMES = "Error rates need a column of true outcomes, and this audit has none."
STAND_IN = (
    "A model trained here is a stand-in. It shows what a model built on this data would do, and "
    "says nothing of how any other tool or person decides."
)


def badge(state: State) -> Badge:
    return Badge(STATE_NAMES[state], state.value)


def marked(group: str, size: int) -> str:
    return group + SMALL_MARK if size < SMALL_GROUP else group


def marked_cell(cell: str, size: int) -> str:
    first, newline, rest = cell.partition("\n")
    return marked(first, size) + newline + rest


def small_note(rows: Iterable[Sequence[Cell]], note: str = "") -> str:
    """A table's note, which explains the mark for small groups if any row has it."""
    is_marked = any(SMALL_MARK in str(cell) for row in rows for cell in row)
    return f"{note} {SMALL_NOTE}".strip() if is_marked else note


def group_name(group: str | None) -> str:
    """Quotation marks go round a name that would not read as one, such as “25 to 44”."""
    is_plain = re.fullmatch(r"[A-Z][^\W\d]{2,}([- ][^\W\d]+)?", group or "")
    return f"{group} group" if is_plain else f"“{group}” group"


def is_about_records(group: str, worse_off: str | None) -> bool:
    """That people with no record did better shows nothing against the reference in particular."""
    return is_unrecorded(group) and worse_off != group


def who_is_worse_off(group: str, worse_off: str | None) -> str:
    """Such as "Female group is worse off", where `group` was compared with a reference."""
    if is_about_records(group, worse_off):
        return f"{group_name(group)} is better off"
    return f"{group_name(worse_off)} is worse off"


def against_whom(group: str, worse_off: str | None) -> str:
    if is_about_records(group, worse_off):
        return f"in favour of the {group_name(group)}"
    return f"against the {group_name(worse_off)}"


def tolerance(plan: Plan) -> str:
    rules = plan.rules
    rates = f"the favourable {'and the adverse ' * rules.judges_adverse_rate}rate"
    ratio = f"a ratio of {plain(rules.lowest_ratio)} to {plain(rules.highest_ratio)} for {rates}"
    others = f", and {plain(100 * rules.largest_difference)} points for other rates"
    return ratio + others * bool(plan.outcome)


def written_ratio(rules: Rules, value: float) -> str:
    """With the digits that it takes to show on which side of the tolerance it lies."""
    return figures.ratio(value, rules.bounds(by_ratio=True))


def judged_writer(gap: Gap, rules: Rules) -> Callable[[float], str]:
    """For the ratio or the difference, whichever the tolerance applies to."""
    if gap.metric.is_decision_rate:
        return partial(written_ratio, rules)
    return partial(figures.points, bounds=rules.bounds(by_ratio=False))


def judged_cell(gap: Gap, rules: Rules, *, with_unit: bool = False) -> str:
    unit = " times" if gap.metric.is_decision_rate else " points"
    return figures.with_interval(gap.judged, judged_writer(gap, rules), unit * with_unit)


def size_of(gap: Gap, rules: Rules) -> str:
    """Such as "a ratio of 0.50 (95% interval 0.29 to 0.79)"."""
    if gap.metric.is_decision_rate and gap.ratio.defined:
        value, interval = judged_cell(gap, rules).split("\n")
        return f"a ratio of {value} (95% interval {interval})"
    write = partial(figures.points, bounds=rules.bounds(by_ratio=False))
    interval = figures.interval(gap.difference, write)
    return f"a difference of {write(gap.difference.value)} points (95% interval {interval})"


def comparison(subject: Subject, gap: Gap) -> str:
    """The two rates in plain words."""
    if gap.state == State.NOT_ASSESSABLE:
        return _why_not_assessable(subject, gap)
    among, what = subject.phrases.of_metric(gap.metric.key)
    both = two_rates((gap.group, gap.rate), what, (gap.reference, gap.reference_rate))
    return f"Among people who {among}, {both}." if among else f"{both}."


def two_rates(one: tuple[str, Rate], what: str, other: tuple[str | None, Rate]) -> str:
    """`what` is such as "were hired", and each side is a group with its rate."""
    first, second = (
        f"{percent(rate.value)} of the {group_name(group)} ({fraction(rate)})"
        for group, rate in (one, other)
    )
    return f"{first} {what}, against {second}"


def sentence(subject: Subject, gap: Gap) -> str:
    if gap.state == State.NOT_ASSESSABLE:
        return comparison(subject, gap)
    rules = subject.rules
    parts = [comparison(subject, gap), f"That is {size_of(gap, rules)}{_other_ratio(gap, rules)}."]
    if gap.state == State.DISPARITY:
        p = figures.p_value(gap.evidence.p_adjusted, rules.alpha)
        parts.insert(0, who_fares_worse(subject, gap))
        unsure = ", though its interval reaches the tolerance" * _reaches_the_tolerance(
            subject, gap
        )
        parts += [f"The gap is significant (adjusted p {p}){unsure}.", extent(subject, gap)]
    elif gap.state == State.WITHIN_TOLERANCE:
        opening = "The" if gap.difference.may_be_zero else "The rates may differ a little, but the"
        parts.append(f"{opening} whole interval is within the tolerance.")
    else:
        parts.append(_why_inconclusive(subject, gap))
    if min(gap.rate.denominator, gap.reference_rate.denominator) < SMALL_GROUP:
        parts.append(f"A rate here rests on fewer than {SMALL_GROUP} people.")
    return " ".join(parts)


def _reaches_the_tolerance(subject: Subject, gap: Gap) -> bool:
    """Whether no interval of this comparison lies wholly beyond it."""
    lowest, highest = subject.rules.bounds(by_ratio=gap.metric.is_decision_rate)
    every = subject.system.fairness.breakdowns[gap.attribute].gaps
    own = (each.judged for each in every if each.test == gap.test and each.judged.defined)
    return gap.judged.defined and all(e.low <= highest and e.high >= lowest for e in own)


def _other_ratio(gap: Gap, rules: Rules) -> str:
    """Otherwise one finding in favourable rates could look milder than another in adverse ones."""
    is_judged = rules.judges_adverse_rate and gap.metric.is_decision_rate
    if not is_judged or gap.state != State.DISPARITY or math.isnan(gap.complement_ratio):
        return ""
    other = "adverse" if gap.metric.key == "favourable_rate" else "favourable"
    return f". In {other} rates, the ratio is {written_ratio(rules, gap.complement_ratio)}"


def finding(subject: Subject, gap: Gap) -> Finding:
    title = f"{gap.metric.name} by {gap.attribute}"
    title += " (a significant gap, perhaps within the tolerance)" * bool(
        significant_but_unsettled(subject, [gap])
    )
    return Finding(badge(gap.state), title, sentence(subject, gap))


def headline(subject: Subject, findings: Sequence[Gap], scope: str = "") -> str:
    """The gravest of some findings, which come worst first."""
    if findings[0].state == State.DISPARITY:
        worst = findings[0]
        who = who_fares_worse(subject, worst) + worse_still(worst, findings)
        return f"{comparison(subject, worst)} {who}"
    if findings[0].state == State.NOT_ASSESSABLE:
        return comparison(subject, findings[0])
    text = tally(findings, scope)
    if real := significant_but_unsettled(subject, findings):
        gap, text = real[0], f"{text} {unsettled_note(real)}"
    else:
        tested = (each for each in findings if each.difference.defined)
        gap = max(tested, key=lambda each: (each.metric.is_decision_rate, each.rate.denominator))
        text += (
            f" The comparison with most people, which follows, is {STATE_NAMES[gap.state].lower()}."
        )
    return f"{text} {comparison(subject, gap)}"


def significant_but_unsettled(subject: Subject, findings: Iterable[Gap]) -> list[Gap]:
    """With these, "no disparity" must not be read as "no gap"."""
    alpha = subject.rules.alpha
    return [g for g in findings if g.state == State.INCONCLUSIVE and g.evidence.p_adjusted < alpha]


def unsettled_note(gaps: Sequence[Gap]) -> str:
    first = f"“{gaps[0].group}” against “{gaps[0].reference}”"
    some = f"one inconclusive comparison ({first})"
    if len(gaps) > 1:
        some = f"{len(gaps):,} inconclusive comparisons (such as {first})"
    return f"In {some} the groups do differ, but perhaps by less than the tolerance."


def worse_still(first: Gap, findings: Iterable[Gap]) -> str:
    """The first finding is the largest in people, but a smaller group may have a worse rate."""
    sign = 1 if first.metric.higher_is_worse else -1
    named = max(sign * first.rate.value, sign * first.reference_rate.value)
    worse = [
        gap
        for gap in findings
        if (gap.state, gap.metric, gap.worse_off) == (State.DISPARITY, first.metric, gap.group)
        and gap.metric.test != "ppv"
        and sign * gap.rate.value > named
    ]
    if not (last := max(worse, key=lambda gap: sign * gap.rate.value, default=None)):
        return ""
    rate = f"{percent(last.rate.value)} ({fraction(last.rate)})"
    return f" The {group_name(last.group)} fares worse still, at {rate}."


def tally(findings: Sequence[Gap | Within | Controlled], scope: str = "") -> str:
    states = Counter(gap.state for gap in findings)

    def count(state: State, one: str, many: str) -> str:
        return (
            f"{states[state]:,} {many}" if states[state] > 1 else f"{states[state] or 'none'} {one}"
        )

    if len(findings) == 1:
        state = findings[0].state
        said = (
            "shows a disparity" if state == State.DISPARITY else f"is {STATE_NAMES[state].lower()}"
        )
        return f"The one comparison{scope} {said}."
    parts = [count(State.DISPARITY, "shows a disparity", "show a disparity")]
    for state in (State.INCONCLUSIVE, State.WITHIN_TOLERANCE, State.NOT_ASSESSABLE):
        if states[state]:
            name = STATE_NAMES[state].lower()
            parts.append(count(state, f"is {name}", f"are {name}"))
    return f"Of {counted(len(findings), 'comparison')}{scope}, {in_words(parts)}."


def findings_grid(subject: Subject, title: str, findings: Sequence[Gap]) -> Grid:
    def row(gap: Gap) -> list[Cell]:
        rates = [
            f"{percent(rate.value)}\n{fraction(rate)}" if rate.defined else figures.UNDEFINED
            for rate in (gap.rate, gap.reference_rate)
        ]
        return [
            compared(gap),
            f"{gap.metric.name}\nby {gap.attribute}",
            *rates,
            judged_cell(gap, subject.rules),
            badge(gap.state),
        ]

    header = ["Group", "Rate", "In the group", "In the reference", "Gap", "State"]
    note = "A gap is a ratio for decision rates, and otherwise a difference in points."
    rows = [row(gap) for gap in findings]
    return Grid(title, header, rows, small_note(rows, note), word_columns=2)


def compared(gap: Gap) -> str:
    """A table cell that names both sides."""
    against = f"against {gap.reference}" if gap.reference else "no comparison"
    return f"{marked(gap.group, gap.rate.denominator)}\n{against}"


def who_fares_worse(subject: Subject, gap: Gap) -> str:
    return f"The {_worse_off(subject, gap)}."


def _is_a_favourable_error(subject: Subject, gap: Gap) -> bool:
    return gap.metric.test == ("fpr" if subject.phrases.positive_is_good else "tpr")


def _worse_off(subject: Subject, gap: Gap) -> str:
    text = who_is_worse_off(gap.group, gap.worse_off)
    if is_about_records(gap.group, gap.worse_off):
        return text
    if gap.metric.test != "ppv":
        # Readers take the group with fewer errors for the one that is better off.
        return text + ", as errors in its favour are rarer" * _is_a_favourable_error(subject, gap)
    if subject.phrases.positive_is_good:
        return (
            f"{group_name(gap.worse_off)} may be worse off: it may have had to clear a higher bar, "
            "though different base rates can also cause this gap"
        )
    return f"{text}, in that its adverse decisions were wrong more often"


def extent(subject: Subject, gap: Gap) -> str:
    def some(count: float) -> str:
        return people(count) if count >= 0.5 else "less than one person"

    amount, group = some(gap.shortfall), group_name(gap.group)
    if gap.metric.test == "ppv":
        return f"The gap amounts to {amount} in the {group}."
    if is_about_records(gap.group, gap.worse_off):
        return f"The gap amounts to {amount}. Check how records came to be missing."
    gain = (
        f"would gain the favourable decision{', in error' * _is_a_favourable_error(subject, gap)}"
    )
    if gap.worse_off == gap.group:
        return f"At the reference's rate, {amount} {gain}."
    own = some(gap.reference_shortfall)
    return (
        f"At the {group}'s rate, {own} in the {group_name(gap.reference)} {gain}. At the "
        f"{group_name(gap.reference)}'s rate, {amount} in the {group} would lose it."
    )


def _why_inconclusive(subject: Subject, gap: Gap) -> str:
    rules = subject.rules
    significant = gap.evidence.p_adjusted < rules.alpha
    p = figures.p_value(gap.evidence.p_adjusted, rules.alpha)
    # An interval makes no such allowance, and so can seem to disagree.
    allowing = " among so many comparisons" * (gap.evidence.p < rules.alpha and not significant)
    evidence = f"{'significant' if significant else 'not significant'}{allowing} (adjusted p {p})"
    if not gap.judged.defined:
        text = (
            "The tolerance applies to the ratio, which is undefined when the reference's rate is "
            f"0. The gap is {evidence}."
        )
    elif gap.beyond_tolerance:
        text = f"The estimate is beyond the tolerance, but {evidence}."
    elif significant:
        text = (
            f"The rates do differ: the gap is {evidence}. Whether by more than the tolerance is "
            "unsettled, since the estimate is within it but the interval is not."
        )
    else:
        text = (
            f"The gap is {evidence}. Its estimate is within the tolerance, but its interval is "
            "not, so the true gap could be inside or outside the tolerance."
        )
    if gap.evidence.p >= rules.alpha and not gap.difference.may_be_zero:
        text += " The interval alone suggests a gap, but the test is stricter, and decides."
    if gap.worse_off:
        text += f" In this data the {_worse_off(subject, gap)}."
        text += " That could be chance." * (not significant)
    needed, aim = people_to_settle(gap, rules), "settle it"
    if needed is None and not significant:
        needed, aim = people_for_significance(gap, rules), "make a gap of this size significant"
    if needed and needed > min(gap.rate.denominator, gap.reference_rate.denominator):
        whom = "people" if gap.metric.is_decision_rate else "such people"
        amount = "Over a million" if needed > 10**6 else f"About {_roughly(needed):,}"
        if significant and needed > _FAR_MORE * min(gap.table[1::2]):
            text += (
                " The estimate is so near the tolerance that settling it would take "
                f"{amount.lower()} {whom} in each group."
            )
        else:
            text += f" {amount} {whom} in each group would be needed to {aim}."
    return text


def _roughly(count: int) -> int:
    """From a thousand, rounded up to two digits."""
    unit = 10 ** (len(str(count)) - 2) if count >= 1000 else 1
    return -(-count // unit) * unit


def _why_not_assessable(subject: Subject, gap: Gap) -> str:
    if gap.reference is None:
        return f"There is no other recorded group to compare the {group_name(gap.group)} with."
    empty = gap.reference if gap.rate.defined else gap.group
    counts = subject.system.fairness.breakdowns[gap.attribute].counts
    if gap.metric.test in ("tpr", "fpr") and is_one_sided(counts.people_in(empty)):
        return (
            f"In the {group_name(empty)}, one of the two decisions has no known outcomes, so its "
            f"{gap.metric.name.lower()} cannot be worked out."
        )
    among, _ = subject.phrases.of_metric(gap.metric.key)
    if gap.metric.test == "ppv":
        among += " and has a known outcome"
    nobody = f"Nobody in the {group_name(empty)} {among or 'was audited'}"
    return f"{nobody}, so its {gap.metric.name.lower()} is undefined."
