"""One gap, among people who are alike in other ways."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import replace
from itertools import starmap

from fairgui.core.errors import first_few, in_words, quoted
from fairgui.document.blocks import Badge, Block, Finding, Lead, Notice, Paragraph, View
from fairgui.fairness.counts import is_unrecorded
from fairgui.fairness.results import Gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.probes.controlled import Controlled
from fairgui.probes.like_for_like import Within
from fairgui.views.adjusting import Story
from fairgui.views.controlled import (
    controlled_grid,
    controlled_story,
    proxy_cautions,
    separation_notices,
)
from fairgui.views.figures import as_opening, counted, p_value, people
from fairgui.views.findings import against_whom, comparison, tally
from fairgui.views.pockets import IN_ONE_PART, pockets_grids, where_words
from fairgui.views.strata import (
    each_stratum_grid,
    named_strata,
    strata_figure,
    strata_story,
    summary_grids,
)
from fairgui.views.subject import CannotApply, Subject

_DISPARITY = Badge("Disparity, like for like", "disparity")
DISPARITY_BADGES = (_DISPARITY, IN_ONE_PART)
_STILL_A_DISPARITY = "There is a disparity"
_STILL_SIGNIFICANT = "There is a significant gap, perhaps within the tolerance,"
_OTHER = Badge("Like for like", "not_assessable")
_SINGLY = (
    "Intersections are not compared like for like. To compare by one attribute among people who "
    "share another, such as by race among women, add the other to the columns to compare within."
)


def label_of(gap: Gap) -> str:
    return f"{gap.attribute}: {gap.group} against {gap.reference}"


def _turn(subject: Subject, gap: Gap, adjusted: Within | Controlled) -> str:
    """A change of state or significance, which can come with little change in the figure."""
    alpha, part = subject.rules.alpha, subject.system.fairness.breakdowns[gap.attribute]
    if adjusted.state == State.DISPARITY and gap.test not in part.disparate_tests:
        short_of = "within the tolerance" if gap.evidence.p_adjusted < alpha else "not significant"
        return f" It shows only like for like: the unadjusted gap is {short_of}."
    is_lost = gap.evidence.p_adjusted < alpha <= adjusted.p_adjusted
    text = (
        " It is significant overall, but like for like it is not "
        f"(adjusted p {p_value(adjusted.p_adjusted, alpha)})."
    )
    return text * is_lost


def _told(subject: Subject) -> list[tuple[Gap, Story]]:
    """Disparities come first, firm and new ones ahead. Then news, turns and significant gaps.

    A handful of people with no record come last, whatever they show.
    """
    probing, alpha = subject.probing, subject.rules.alpha
    told: list[tuple[Gap, Within | Controlled, Story]] = [
        *((w.pooled, w, strata_story(subject, w)) for w in probing.within_strata()),
        *((c.raw, c, controlled_story(subject, c)) for c in probing.controlled()),
    ]
    placed = []
    for gap, adjusted, story in told:
        turn = "" if story.is_news else _turn(subject, gap, adjusted)
        is_disparity = adjusted.state == State.DISPARITY
        standing = () if turn else (is_disparity, gap.evidence.p_adjusted < alpha)
        is_news = story.is_news or bool(turn)
        is_new_disparity = bool(story.pockets) or (is_disparity and is_news)
        parts = adjusted.pockets if isinstance(adjusted, Within) and story.pockets else ()
        is_firm = (is_disparity and not story.is_fragile) or any(not p.undone_by for p in parts)
        gravity = is_firm, is_new_disparity, is_disparity
        place = gravity, story.is_news, bool(turn), standing, gap.shortfall
        text = " ".join([story.text + turn, *story.exceptions])
        story = replace(story, text=text, is_news=is_news, is_disparity=is_disparity)
        placed.append((place, gap, story))
    placed.sort(key=lambda each: (not _is_a_handful(each[1]), each[0]), reverse=True)
    return [(gap, story) for _, gap, story in placed]


def stories(subject: Subject) -> dict[str, list[Story]]:
    """For each gap that can be adjusted."""
    return _by_label(_told(subject))


def stories_in_turns(subject: Subject) -> dict[str, list[Story]]:
    """For where only a few fit: each attribute has one gap before any has a second."""
    told, firsts = _told(subject), dict[str, str]()
    for gap, _ in told:
        firsts.setdefault(gap.attribute, label_of(gap))
    by_label = _by_label(told)
    return {label: by_label[label] for label in (*firsts.values(), *by_label)}


def _by_label(told: list[tuple[Gap, Story]]) -> dict[str, list[Story]]:
    by_label: dict[str, list[Story]] = {}
    for gap, story in told:
        by_label.setdefault(label_of(gap), []).append(story)
    return by_label


def gap_choices(subject: Subject) -> dict[str, str]:
    probes = subject.plan.probes
    if not (probes.strata or probes.controls):
        raise CannotApply(
            "Do the groups differ in other ways? Start with “Compare within”, to compare people "
            "who have the same job, branch or offence. Use “Control for” for numbers such as "
            "income, or for many columns at once."
        )
    if not (labels := stories(subject)):
        raise CannotApply("No gap is left to compare. Choose a column other than the attribute.")
    return {label: label for label in labels}


def like_for_like(subject: Subject, label: str) -> View:
    probing = subject.probing
    within = next(
        (each for each in probing.within_strata() if label_of(each.pooled) == label), None
    )
    controlled = next((each for each in probing.controlled() if label_of(each.raw) == label), None)
    gap = within.pooled if within else controlled.raw if controlled else None
    assert gap is not None
    first, *others = stories(subject)[label]
    blocks: list[Block] = [
        Lead(f"{first.text} {_own_inputs(subject)}".strip()),
        *(pocket for each in (first, *others) for pocket in each.pockets),
        *(Notice(each.text) if each.is_news else Paragraph(each.text) for each in others),
        *proxy_cautions(subject, _allowed_for(subject), gap.attribute),
        *(separation_notices(controlled) if controlled else ()),
    ]
    details = list(overview(subject))
    if within and named_strata(within):
        blocks.append(strata_figure(subject, within))
        details.append(each_stratum_grid(subject, within))
    overall = f"Overall and unadjusted, {comparison(subject, gap)}"
    if within and (unmatched := sum(gap.table[1::2]) - int(within.tables[1::2].sum())):
        overall += f" The strata leave out {people(unmatched)} with no match in the other group."
    blocks.append(Paragraph(overall))
    return View(
        f"Like for like, by {label}",
        blocks,
        details,
        [
            "Comparing within a column sets each person beside others with the same value. The "
            "people who share a value are a stratum, and several of those are strata. "
            "Controlling uses a logistic regression, and assumes that each factor works alike in "
            "every group.",
            "A gap that goes away is accounted for by those columns. That does not show that it "
            "was right to use them, or that people reached their stratum on equal terms.",
            "A gap that remains may still be due to something that the file does not hold.",
            "Allow only for what was known before the decision.",
        ],
    )


def _allowed_for(subject: Subject) -> tuple[str, ...]:
    return tuple(dict.fromkeys(subject.plan.probes.strata + subject.plan.probes.controls))


def _own_inputs(subject: Subject) -> str:
    """A model's gap all but vanishes among people whom it is told are alike."""
    inputs = subject.system.model.trained.design.inputs if subject.system.model else ()
    own = [name for name in _allowed_for(subject) if name in inputs]
    return bool(own) * (
        f"This model decides by {quoted(own)}, so allowing for {'them' if own[1:] else 'it'} is "
        "likely to shrink its gap. That does not clear the model: Ablation and Flip test show what "
        "the attribute itself does."
    )


def overview(subject: Subject) -> Iterator[Block]:
    if within := subject.probing.within_strata():
        yield from (*summary_grids(subject, within), *pockets_grids(subject, within))
    if controlled := subject.probing.controlled():
        yield controlled_grid(subject, controlled)
    if subject.plan.intersections:
        yield Paragraph(_SINGLY)


def like_for_like_findings(subject: Subject, but: Container[str] = ()) -> Iterator[Finding]:
    """Whatever the findings alone would not lead a reader to expect."""
    for label, told in stories_in_turns(subject).items():
        if label in but:
            continue
        if any(story.is_news or story.exceptions for story in told):
            text = " ".join(story.text for story in told)
            title = label + " (fragile)" * any(story.is_fragile for story in told)
            yield Finding(_DISPARITY if told[0].is_disparity else _OTHER, title, text)
        yield from (pocket for story in told for pocket in story.pockets)


def like_for_like_tally(subject: Subject) -> Iterator[Paragraph]:
    """That nothing changed is a result too. Silence could pass for having tested every finding."""
    probing, probes, said = subject.probing, subject.plan.probes, []
    if within := probing.within_strata():
        said.append(tally(within, f" within {quoted(probes.strata)}"))
    if controlled := probing.controlled():
        said.append(tally(controlled, f" that control for {quoted(probes.controls)}"))
    standing: dict[str, dict[str, None]] = {}
    for gap, each in _adjusted(subject):
        if each.p_adjusted < subject.rules.alpha and each.state != State.WITHIN_TOLERANCE:
            whom = against_whom(gap.group, each.worse_off)
            named = f"{whom} (by {label_of(gap)}{_weakness(gap, each)})"
            kind = _STILL_A_DISPARITY if each.state == State.DISPARITY else _STILL_SIGNIFICANT
            standing.setdefault(kind, {})[named] = None
    said += [
        f"{kind} {in_words(first_few(standing[kind], 4))}." for kind in sorted(standing, key=len)
    ]
    if parts := [pocket for each in within for pocket in each.pockets]:
        found = counted(len(parts), "disparity", "disparities")
        said.append(f"Testing each part (one kind of case) alone finds {found}.")
    if said:
        said += filter(None, [_own_inputs(subject)])
        untested = ["other rates"] * subject.system.fairness.has_outcomes
        untested += ["intersections"] * bool(subject.plan.intersections)
        but = f" {as_opening(in_words(untested))} were not." * bool(untested)
        yield Paragraph(f"Favourable rates were also compared like for like.{but} {' '.join(said)}")


def disparities_found(subject: Subject) -> str:
    """To stand beside the count of the audit's own comparisons."""
    grave = [(gap, each) for gap, each in _adjusted(subject) if each.state == State.DISPARITY]
    grave = list({gap.test: (gap, each) for gap, each in reversed(grave)}.values())
    grave += [(p.pooled, p) for each in subject.probing.within_strata() for p in each.pockets]
    # The surest of all would let one attribute hide the others.
    surest: dict[str, str] = {}
    for gap, each in sorted(grave, key=lambda pair: (_is_a_handful(pair[0]), pair[1].p_adjusted)):
        where = where_words(each.where) if isinstance(each, Within) else ""
        whom = against_whom(gap.group, each.worse_off) + f", where {where}" * bool(where)
        surest.setdefault(gap.attribute, whom + _weakness(gap, each))
    found = counted(len(grave), "disparity", "disparities")
    text = f"Like for like, which is counted apart, finds {found}"
    if len(grave) == 1:
        [only] = surest.values()
        return f"{text} {only}."
    kinds = Counter(starmap(_kind, grave))
    split = f": {in_words(first_few((f'{n:,} {kind}' for kind, n in kinds.items()), 4))}" * (
        len(kinds) > 1
    )
    weak = sum(bool(_weakness(gap, each)) for gap, each in grave)
    doubt = f" Of those, {weak:,} {'are' if weak > 1 else 'is'} fragile or about few people."
    named = "".join(f" The surest by {by} is {whom}." for by, whom in surest.items())
    return f"{text}{split}.{doubt * bool(weak)}{named}"


def _kind(gap: Gap, adjusted: Within | Controlled) -> str:
    """A bare count would pass for so many firm gaps between the groups as wholes."""
    if is_unrecorded(gap.group):
        return f"about blank cells in {gap.attribute}"
    if isinstance(adjusted, Within) and adjusted.where:
        return "in parts (single kinds of case)"
    return f"overall (by {label_of(gap)})"


def _is_a_handful(gap: Gap) -> bool:
    return is_unrecorded(gap.group) and gap.rate.denominator < SMALL_GROUP


def _adjusted(subject: Subject) -> Iterator[tuple[Gap, Within | Controlled]]:
    yield from ((each.pooled, each) for each in subject.probing.within_strata())
    yield from ((each.raw, each) for each in subject.probing.controlled())


def _weakness(gap: Gap, adjusted: Within | Controlled) -> str:
    fewest = min(gap.table[1::2])
    if fewest < SMALL_GROUP:
        return f", which rests on only {people(fewest)}"
    return ", which is fragile" * bool(isinstance(adjusted, Within) and adjusted.undone_by)
