"""Findings in sentences, worst first."""

from collections.abc import Hashable, Sequence

from fairgui.core.errors import in_words
from fairgui.document.blocks import Block, Finding, Heading, Lead, Notice, Paragraph, View
from fairgui.fairness.counts import is_unrecorded
from fairgui.fairness.results import Gap, findings_in
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views import findings
from fairgui.views.amounts import means_grids
from fairgui.views.cautions import cautions, gaps_between_others
from fairgui.views.firmness import weighed_findings
from fairgui.views.like_for_like import DISPARITY_BADGES, disparities_found
from fairgui.views.overview import states_grid
from fairgui.views.phrases import echo, rows_set_aside, set_aside
from fairgui.views.second_looks import Said, on_amounts, second_looks
from fairgui.views.subject import Subject

_IN_SENTENCES = 10

STATES_EXPLAINED = (
    "Disparity: the gap is beyond the tolerance, and significant after allowing for the number of "
    "comparisons made.",
    "Within tolerance: the gap's whole 95% interval lies within the tolerance.",
    "Inconclusive: the data cannot place the gap on either side, once the number of comparisons is "
    "allowed for. It is not evidence of no gap.",
    "Not assessable: a rate has nobody to be worked out from, or there is nothing to compare.",
)


def all_findings(subject: Subject) -> list[Gap]:
    return findings_in(list(subject.system.fairness.breakdowns.values()))


def most_telling(subject: Subject, found: Sequence[Gap], room: int) -> list[Gap]:
    """Disparities come first: the worst for each attribute and rate, then for each group.

    Otherwise one gap would fill the page, once for each intersection that it shows through. Then
    comes a word on each attribute that has had none, and then what is nearest to significant.
    """
    parts, told = subject.system.fairness.breakdowns, set[Hashable]()
    states, alpha = list(State), subject.rules.alpha

    def place(gap: Gap) -> tuple[int, ...]:
        is_single, is_grave = not parts[gap.attribute].is_intersection, gap.state == State.DISPARITY
        topics = {(gap.state, gap.metric.test), *[(gap.state, gap.attribute)] * is_single}
        is_solid = is_single and gap.rate.denominator >= SMALL_GROUP
        is_minor = not (is_solid or gap.evidence.p_adjusted < alpha)
        group = {(gap.state, gap.attribute, gap.group)} if is_single else set()
        repeats = topics <= told, group <= told
        opens = is_solid and not is_unrecorded(gap.group) and gap.attribute not in told
        told.update(() if is_minor else topics | group | {*[gap.attribute] * opens})
        lesser = (not opens, states.index(gap.state), not gap.evidence.p < alpha)
        return (
            *(not is_grave, gap.is_secondary, is_minor),
            *(lesser * (not is_grave)),
            *(repeats[0], all(repeats)),
        )

    found = _worth_telling(subject, found) or found
    # An intersection must not speak for a rate in which an attribute has a disparity of its own.
    singles_first = sorted(found, key=lambda gap: parts[gap.attribute].is_intersection)
    by_test = {gap.test: place(gap) for gap in singles_first}
    places = [by_test[gap.test] for gap in found]
    return [found[at] for at in sorted(sorted(range(len(found)), key=places.__getitem__)[:room])]


def _worth_telling(subject: Subject, found: Sequence[Gap]) -> list[Gap]:
    """Spare room is not filled with chance gaps of three people. The tables have those."""
    singles, alpha = subject.plan.attributes, subject.rules.alpha
    named = [g for g in found if g.attribute in singles and not is_unrecorded(g.group)]
    has_large = {gap.attribute for gap in named if gap.rate.denominator >= SMALL_GROUP}
    worth = {
        gap.test
        for gap in named
        if gap.rate.denominator >= SMALL_GROUP
        or gap.evidence.p < alpha
        or gap.attribute not in has_large
    }
    return [gap for gap in found if gap.test in worth or gap.evidence.p_adjusted < alpha]


def qualified_tally(subject: Subject, found: Sequence[Gap], looks: Sequence[Said]) -> str:
    """A bare tally could pass for there being no gap, or for a count of every disparity."""
    text, real = findings.tally(found), findings.significant_but_unsettled(subject, found)
    text += _where(subject, found)
    if real and found[0].state != State.DISPARITY:
        text += f" {findings.unsettled_note(real)}"
    badges = {each.badge for each in looks if isinstance(each, Finding)}
    if badges.intersection(DISPARITY_BADGES):
        text += f" {disparities_found(subject)}"
    if any(badge.colour == "disparity" for badge in badges.difference(DISPARITY_BADGES)):
        text += " The further analyses below have disparities that are not counted here."
    return text


def _where(subject: Subject, found: Sequence[Gap]) -> str:
    """Most readers ask about one attribute, and take silence about it for there being no gap."""
    singles = subject.plan.attributes

    def place(gap: Gap) -> str:
        if gap.attribute not in singles:
            return "in intersections"
        is_blank = is_unrecorded(gap.group)
        return f"for people with no recorded {gap.attribute}" if is_blank else f"by {gap.attribute}"

    places = dict.fromkeys(place(gap) for gap in found if gap.state == State.DISPARITY)
    if len(found) == 1 and places:
        return f" It is {findings.against_whom(found[0].group, found[0].worse_off)}."
    if len(singles) == 1 or not places:
        return ""
    others: dict[str, list[str]] = {}
    for name in singles:
        own = [gap for gap in found if gap.attribute == name]
        if f"by {name}" not in places:
            others.setdefault(_short_of_a_disparity(subject, own), []).append(f"by {name}")
    also = "".join(said.format(in_words(names)) for said, names in others.items())
    first, *rest = (gap for gap in found if gap.state == State.DISPARITY)
    if not rest:
        whom = findings.against_whom(first.group, first.worse_off)
        return f" The disparity, {place(first)}, is {whom}.{also}"
    return f" Disparities show {in_words(sorted(places))}.{also}"


def _short_of_a_disparity(subject: Subject, gaps: Sequence[Gap]) -> str:
    """A sentence on one attribute's gaps, with a place for its name."""
    recorded = [gap for gap in gaps if not is_unrecorded(gap.group)]
    if findings.significant_but_unsettled(subject, recorded):
        return " Groups also differ {}, but perhaps by less than the tolerance."
    if any(gap.state == State.DISPARITY for gap in gaps):
        return ""
    states = {gap.state for gap in recorded}
    if states == {State.WITHIN_TOLERANCE}:
        blanks = ", blank cells aside" * (len(recorded) < len(gaps))
        return f" Gaps {{}} are within the tolerance{blanks}."
    return " Some gaps {} are inconclusive." * (State.INCONCLUSIVE in states)


def summary(subject: Subject) -> View:
    found = all_findings(subject)
    told = most_telling(subject, found, _IN_SENTENCES)
    looks, amounts = list(second_looks(subject)), on_amounts(subject)
    tally = qualified_tally(subject, found, looks)
    bounds = f"The tolerance is {findings.tolerance(subject.plan)}."
    context: list[Block] = [
        Paragraph(" ".join(filter(None, (scope(subject), rows_set_aside(subject.table), bounds)))),
        *[Notice(findings.STAND_IN)] * bool(subject.system.model),
        *map(Notice, cautions(subject)),
        *gaps_between_others(subject),
        *_reference_hint(told[0]),
    ]
    if subject.plan.splits_the_amount and subject.system.is_recorded:
        # The user asked about the amount, and its two halves are only a second way to look at it.
        means, *cards = amounts
        halves = Heading("Above or below the median")
        opening = [
            Lead(means.text),
            *cards,
            *means_grids(subject),
            halves,
            Paragraph(tally),
            *context,
        ]
    else:
        opening = [Lead(tally), *context, *amounts]
    blocks: list[Block] = [
        *opening,
        *looks,
        *weighed_findings(subject, told),
    ]
    tests = {gap.test for gap in told}
    rest = [gap for gap in found if gap.test not in tests]
    return View(
        "Summary",
        blocks,
        [states_grid(subject), findings.findings_grid(subject, "The other comparisons", rest)],
        [
            *STATES_EXPLAINED,
            "The shortfall is how many people in a group would have had another result at the "
            "reference group's rate. Findings are sorted by state, then by that number.",
            "A decision rate has two ratios, of favourable and of adverse rates. Quote the one "
            "that the finding's title names, with its interval. The four-fifths rule uses the "
            "favourable one.",
            "Sentences go first to the largest gap for each attribute and for each rate. The table "
            "has the other comparisons.",
            "A gap describes what happened. It does not show why, or whether it was justified.",
        ],
    )


def _reference_hint(gap: Gap) -> list[Block]:
    is_reference_behind = gap.worse_off == gap.reference and not is_unrecorded(gap.group)
    if gap.state != State.DISPARITY or not is_reference_behind:
        return []
    text = (
        f"The reference, the {findings.group_name(gap.reference)}, is the worse-off side of the "
        "first disparity. To read gaps from another group, use Edit groups on the Groups tab."
    )
    return [Paragraph(text)]


def scope(subject: Subject) -> str:
    system, phrases = subject.system, subject.phrases
    text = echo(system.sides, phrases.positive_decision, is_good=phrases.positive_is_good)
    if not system.is_recorded:
        return f"On the test rows, {text}"
    return f"{text} {set_aside(system.sides)}".strip()
