"""Saying what becomes of a gap once other factors are allowed for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from fairgui.document.blocks import Finding
from fairgui.fairness.results import Estimate, Gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.probes.controlled import Controlled
from fairgui.probes.like_for_like import Within, are_within
from fairgui.views import figures
from fairgui.views.findings import against_whom, group_name, who_is_worse_off, written_ratio
from fairgui.views.subject import Subject


@dataclass(frozen=True)
class Story:
    text: str
    # Whether it would change what a reader of the unadjusted finding believes.
    is_news: bool = False
    # Sentences on where the gap differs from stratum to stratum.
    exceptions: tuple[str, ...] = ()
    pockets: tuple[Finding, ...] = ()
    is_disparity: bool = False
    is_fragile: bool = False


def ratio_words(subject: Subject, adjusted: Within | Controlled, raw: Gap | None = None) -> str:
    """Beside the `raw` gap, where that is about the same people."""
    write = partial(written_ratio, subject.rules)
    name, ratio = "favourable", adjusted.ratio
    lowest, highest = subject.rules.bounds(by_ratio=True)
    # Where the favourable ratio would not give the state, it is the adverse one that does.
    deciding = {State.DISPARITY: [ratio.value], State.INCONCLUSIVE: ratio.figures}.get(
        adjusted.state
    )
    is_other = deciding and not any(each < lowest or each > highest for each in deciding)
    if is_other and subject.rules.judges_adverse_rate and adjusted.adverse_ratio.defined:
        name, ratio = "adverse", adjusted.adverse_ratio
    text = f"the ratio of {name} rates is {write(ratio.value)}"
    text += interval_words(adjusted, ratio, write)
    if raw is None:
        return text
    overall = raw.complement_ratio if name == "adverse" else raw.ratio.value
    return f"{text}, against {write(overall)} overall"


def is_tested(adjusted: Within | Controlled) -> bool:
    """With too few people for the test, the large-sample interval would be far too narrow."""
    return not math.isnan(adjusted.p_adjusted)


def few_people(adjusted: Within) -> str:
    fewest = int(adjusted.tables[1::2].sum(axis=1).min())
    return f" One of the groups has only {figures.people(fewest)} here." * (fewest < SMALL_GROUP)


def fragility(adjusted: Within) -> str:
    changes = figures.counted(adjusted.undone_by, "decision")
    return f" It is fragile: changing {changes} would end its significance." * bool(
        adjusted.undone_by
    )


def cell(adjusted: Within | Controlled, estimate: Estimate, write: Callable[[float], str]) -> str:
    return figures.with_interval(estimate, write) if is_tested(adjusted) else write(estimate.value)


def interval_words(
    adjusted: Within | Controlled, estimate: Estimate, write: Callable[[float], str]
) -> str:
    return f" (95% interval {figures.interval(estimate, write)})" * is_tested(adjusted)


def ratio_cells(subject: Subject, adjusted: Within | Controlled) -> dict[str, str]:
    """Each ratio that the state depends on, under its heading."""
    ratios = {"Favourable ratio": adjusted.ratio}
    if subject.rules.judges_adverse_rate:
        ratios["Adverse ratio"] = adjusted.adverse_ratio
    write = partial(written_ratio, subject.rules)
    return {name: cell(adjusted, ratio, write) for name, ratio in ratios.items()}


def story(
    subject: Subject, raw: Gap, adjusted: Within | Controlled, where: str, size: str
) -> Story:
    """`where` is such as "within “Branch”", and `size` gives the adjusted gap."""
    part, alpha = subject.system.fairness.breakdowns[raw.attribute], subject.rules.alpha
    was_disparity = raw.test in part.disparate_tests
    before, after = (against_whom(raw.group, each.worse_off) for each in (raw, adjusted))
    was, now = (who_is_worse_off(raw.group, each.worse_off) for each in (raw, adjusted))
    opening, has_turned = figures.as_opening(where), adjusted.worse_off != raw.worse_off
    if has_turned and raw.evidence.p_adjusted < alpha and adjusted.p_adjusted < alpha:
        text = f"Pooling reverses the gap. Overall the {was}, but {where} the {now}"
        return Story(f"{text}: {size}.", True)
    if isinstance(adjusted, Within) and not adjusted.association.freedom:
        text = "everyone who can be compared got the same decision, so there is no gap to test"
        return Story(f"{opening}, {text}. That column may be part of the decision itself.")
    if not is_tested(adjusted):
        return Story(f"{opening}, there are too few people to test the gap, but {size}.")
    is_beyond = not are_within(
        subject.rules, [adjusted.ratio.value], [adjusted.adverse_ratio.value]
    )
    pair = f"the gap between the {group_name(raw.group)} and the {group_name(raw.reference)}"
    is_disparity = adjusted.state == State.DISPARITY
    if was_disparity and is_disparity:
        return Story(f"The disparity {after} remains {where}: {size}.")
    if (
        was_disparity != is_disparity
        and adjusted.ratio.low <= raw.ratio.value <= adjusted.ratio.high
    ):
        if is_disparity:
            text = f"{opening}, there is a disparity {after}: {size}."
            return Story(f"{text} The change from the overall ratio could be chance.")
        return Story(f"{opening}, {pair} is not clearly different from the overall one: {size}.")
    if is_disparity:
        if subject.rules.decides_beyond(*raw.table) and not has_turned:
            return Story(f"{opening}, the gap {after} is significant: {size}.")
        return Story(f"Pooling hides a disparity. {opening}, the {now}: {size}.", True)
    if was_disparity and is_beyond and not has_turned:
        text = f"{opening}, the gap {after} is still beyond the tolerance"
        return Story(f"{text}, but is no longer significant: {size}.")
    if not was_disparity:
        state = (
            "within the tolerance" if adjusted.state == State.WITHIN_TOLERANCE else "inconclusive"
        )
        if adjusted.state == State.INCONCLUSIVE and adjusted.p_adjusted < alpha:
            state = f"significant, and the {now}, but it may be within the tolerance"
        return Story(f"{opening}, {pair} is {state}: {size}.")
    if adjusted.state != State.WITHIN_TOLERANCE:
        text = f"{opening}, the gap {before} is inconclusive, and no longer a disparity"
    elif has_turned:
        text = f"No overall gap {before} remains {where}"
    else:
        text = f"{opening}, the gap {before} shrinks to within the tolerance"
    return Story(f"{text}: {size}.", True)
