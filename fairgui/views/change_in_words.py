"""What an alternative changes, in sentences, with all that qualifies it."""

from fairgui.audit.comparing import Change, Comparison, Simpler
from fairgui.audit.frontier import aimed_tests
from fairgui.audit.results import System
from fairgui.core.errors import first_few, in_words
from fairgui.fairness.counts import JOINER
from fairgui.fairness.metrics import metrics
from fairgui.fairness.results import Fairness, findings_in
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.views.alternatives import cautions_about
from fairgui.views.change_phrases import (
    distance_from_one,
    farthest_ratio,
    from_to,
    gap_name,
    ratio_course,
    ratio_ends,
    same_gap,
    widens,
)
from fairgui.views.figures import course, gap_size, mid_sentence, people, percent, points
from fairgui.views.findings import STATE_NAMES, against_whom, group_name, written_ratio
from fairgui.views.subject import Dataset

_MOST_NAMED = 6
_ERRORS = ("fpr", "fnr")
_WORTH_SAYING = 0.02


def on_target(data: Dataset, found: Comparison) -> list[Change]:
    return [
        each for each in found.changes if each.before.attribute == JOINER.join(data.plan.target)
    ]


def _aimed_at(data: Dataset, found: Comparison) -> list[Change]:
    tests = aimed_tests(data.plan)
    return [each for each in on_target(data, found) if each.before.metric.test in tests]


def headline_of(data: Dataset, found: Comparison) -> Change | None:
    """The base's leading disparity, which the reader has met in its findings, or the widest gap."""
    by_test = {change.before.test: change for change in _aimed_at(data, found)}
    for gap in findings_in(list(found.base.fairness.breakdowns.values())):
        if gap.state == State.DISPARITY and gap.test in by_test:
            return by_test[gap.test]
    return max(by_test.values(), key=lambda c: abs(c.before.difference.value), default=None)


def lead(data: Dataset, found: Comparison, headline: Change | None) -> str:
    ends, allowed = (found.before, found.after), data.plan.mitigation.give_up
    accuracy = course(*(percent(each.overall["accuracy"].value) for each in ends))
    over = f", a loss of more than the {gap_size(allowed)} points that the search allowed"
    cost = f"Accuracy {accuracy}{over * (round(-found.accuracy.value, 3) > allowed)}."
    cost += _rising_error(data, found)
    if not headline:
        return f"No two groups have {SMALL_GROUP} test rows behind that rate. {cost}"
    noise = ", a change that is within noise" * headline.size.may_be_zero
    noise = ", and so is reversed" if headline.is_reversed else noise
    gap = (
        f"On the test rows, the gap in {gap_name(headline.before)} goes from {from_to(headline)} "
        f"points{noise}."
    )
    said = gap, _ratios(data, headline), _state(headline), cost, _newly(found, headline)
    return " ".join(filter(None, said))


def _newly(found: Comparison, headline: Change) -> str:
    """Accuracy would otherwise pass for the whole price."""
    new = [
        f"{now.metric.name.lower()} by {now.attribute}, {against_whom(now.group, now.worse_off)}"
        for was, now in (each.findings for each in found.changes if each is not headline)
        if was.state != now.state == State.DISPARITY
    ]
    return f"Newly a disparity: {'; '.join(first_few(new, 3))}." * bool(new)


def _rising_error(data: Dataset, found: Comparison) -> str:
    """A small change in accuracy can hide a large trade of one error for the other."""
    ends = {k: [each.overall[k].value for each in (found.before, found.after)] for k in _ERRORS}
    key = max(ends, key=lambda key: ends[key][1] - ends[key][0])
    (was, now), name = ends[key], metrics(data.plan.positive_is)[key].name.lower()
    text = f" Over everyone, the {name} rises from {percent(was)} to {percent(now)}."
    return text * (now - was >= _WORTH_SAYING)


def _ratios(data: Dataset, change: Change) -> str:
    ratios = ratio_ends(data, change.ends)
    wider = [
        f"But the ratio of {name} rates moves away from 1: it {ratio_course(data, ends)}."
        for name, ends in ratios.items()
        if widens(ends) and change.size.value < 0
    ]
    plain = [f"The ratio of {n} rates {ratio_course(data, ends)}." for n, ends in ratios.items()]
    return " ".join(wider or plain[:1])


def _state(change: Change) -> str:
    was, now = change.findings
    if now.state == State.DISPARITY:
        return f"It is {'still' if was.state == now.state else 'now'} a disparity."
    beyond = ", though still estimated beyond the tolerance" * now.beyond_tolerance
    if was.state == State.DISPARITY:
        return f"It was a disparity, and is now {STATE_NAMES[now.state].lower()}{beyond}."
    return "Its estimate is beyond the tolerance." * now.beyond_tolerance


def qualifications(
    data: Dataset, found: Comparison, system: System, headline: Change | None
) -> list[str]:
    said = [_not_compared(found, found.base), _not_compared(found, system)]
    if headline:
        fewest = min(headline.before.table[1::2])
        said[:0] = [
            f"One of those rates rests on only {people(fewest)}." * (fewest < SMALL_GROUP),
            _levelled_down(headline),
        ]
    return [*filter(None, said), *cautions_about(data.results, system)]


def simpler_ways(data: Dataset, found: Comparison, headline: Change, simpler: Simpler) -> list[str]:
    """A method would get the credit for what these do."""
    said = (
        each(data, found, headline, simpler) for each in (_due_to_leaving_out, _due_to_the_cutoff)
    )
    return list(filter(None, said))


def _due_to_leaving_out(data: Dataset, found: Comparison, change: Change, simpler: Simpler) -> str:
    if not simpler.left_out:
        return ""
    ablated, fairness = simpler.left_out
    return (
        f"{found.base.name} {mid_sentence(ablated.name)}, with no other method, "
        f"{_beside(data, change, fairness)}"
    )


def _due_to_the_cutoff(data: Dataset, found: Comparison, change: Change, simpler: Simpler) -> str:
    if not simpler.moved:
        return ""
    ends = change.before, same_gap(change.before, simpler.moved)
    was, moved = (abs(gap.difference.value) for gap in ends)
    text = (
        f"{found.base.name} with just its cut-off moved, until it favours as many people as the "
        f"alternative, {_beside(data, change, simpler.moved)}"
    )
    return text * (0 < -change.size.value <= 4 * (was - moved))


def _beside(data: Dataset, change: Change, simpler: Fairness) -> str:
    """How a simpler remedy does, as the rest of a sentence about it."""
    gap, accuracy = same_gap(change.before, simpler), percent(simpler.overall["accuracy"].value)
    text = f"has a gap of {points(gap.difference.value)} points and an accuracy of {accuracy}."
    name, ends = farthest_ratio(data, (change.after, gap))
    if not ends:
        return text
    own, other = (written_ratio(data.plan.rules, end) for end in ends)
    is_nearer = own != other and distance_from_one(ends[1]) < distance_from_one(ends[0])
    beside = "which is nearer 1 than" if is_nearer else "against"
    return f"{text} Its ratio of {name} rates is {other}, {beside} this alternative's {own}."


def _levelled_down(change: Change) -> str:
    if change.size.high >= 0:
        return ""
    before, after = change.before, change.after
    sign = -1 if before.metric.higher_is_worse else 1
    gains = {
        before.group: sign * (after.rate.value - before.rate.value),
        before.reference: sign * (after.reference_rate.value - before.reference_rate.value),
    }
    gained, [(other, lost)] = gains.pop(before.worse_off), gains.items()
    if gained > 0.1 * -lost:
        return ""
    return (
        f"The gap narrowed {'almost ' * (gained > 0)}only by treating the {group_name(other)} "
        f"worse. The {group_name(before.worse_off)} is {'hardly' if gained > 0 else 'no'} "
        "better off."
    )


def _not_compared(found: Comparison, system: System) -> str:
    """Silence about a disparity could pass for having mended it."""
    side = 0 if system is found.base else 1
    shown = {c.before.test for c in found.changes if c.findings[side].state == State.DISPARITY}
    left = [
        gap
        for gap in findings_in(system.fairness.attributes)
        if gap.state == State.DISPARITY and gap.test not in shown
    ]
    named = in_words(first_few(map(gap_name, left), _MOST_NAMED))
    is_moved = any(g.reference != found.before.breakdowns[g.attribute].reference for g in left)
    text = (
        f"In its own audit, {'the alternative' if side else system.name} also shows a disparity "
        f"in {named}. The test rows are too few{', or have another reference,' * is_moved} to "
        "show that here."
    )
    return text * bool(left)
