"""The data checks as sentences, each with its evidence and, where there is one, a remedy."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from msgspec.structs import replace

from fairgui.audit.plan import Plan
from fairgui.checks.giveaways import Giveaway
from fairgui.checks.proxies import REVEALING, STRONG
from fairgui.checks.suite import Checks
from fairgui.core.errors import in_words, quoted
from fairgui.data.groups import NOT_RECORDED, Grouping
from fairgui.data.numbers import short_number
from fairgui.data.options import Filter
from fairgui.data.sides import POSITIVE
from fairgui.data.suggestions import count_columns
from fairgui.document.blocks import Action, Badge, Block, Finding, Lead, Notice, View
from fairgui.fairness.rules import SMALL_GROUP
from fairgui.views.figures import counted, decimal, fraction, people, percent
from fairgui.views.findings import group_name
from fairgui.views.phrases import outcome_phrases
from fairgui.views.subject import Dataset

LOOK = Badge("Look at this", "disparity")
HANDLED = Badge("Left out of models", "within_tolerance")
NOTE = Badge("Note", "not_assessable")

SMALL_GROUPS = "Smaller groups"
_MOST_OF_A_KIND = 6
_OFTEN_EMPTY = 0.4
_NEGATIONS = {"not", "non", "no", "never"}
_UNKNOWN = ("unknown", "not known", "not stated", "undisclosed", "declined", "prefer not to say")


def checks(data: Dataset) -> View:
    found = data.checks
    kinds = (
        _uncounted,
        _not_recorded,
        _follow_up,
        _giveaways,
        _identifiers,
        _repeats,
        _odd_values,
        _proxies,
        _uneven_gaps,
        _small_groups,
        _unknown_groups,
        _overlapping_groups,
        _columns,
    )
    findings = [finding for kind in kinds for finding in kind(data, found)]
    findings.sort(key=lambda finding: (LOOK, HANDLED, NOTE).index(finding.badge))
    blocks: list[Block] = [Lead(_lead(findings))]
    if len(data.table.columns) < len(data.table.names):
        blocks.append(
            Notice("The file is large, so only the audited columns were read and checked.")
        )
    return View(
        "Data checks",
        [*blocks, *findings],
        how_to_read=[
            "The checks look for inputs that give the outcome away, identifiers, repeated rows and "
            "people, outcomes recorded too soon, impossible values, proxies, empty cells that "
            "differ by group, small groups and constant columns.",
            "Identifiers and inputs that give the outcome away are left out of training unless you "
            "put them back. Nothing else changes until you choose a remedy.",
            "A remedy changes the plan, never your file.",
        ],
    )


def to_look_at(view: View) -> list[Finding]:
    return [block for block in view.blocks if isinstance(block, Finding) and block.badge == LOOK]


def about_the_rows(data: Dataset) -> list[Finding]:
    """What bears on who is audited, and so is best settled before any result has been seen."""
    grave = [
        finding
        for finding in to_look_at(checks(data))
        if (mended := finding.remedy and finding.remedy.value) is None
        or (isinstance(mended, Plan) and mended.preparation != data.plan.preparation)
    ]
    advice = " To merge any, select them on the Groups page."
    overlaps = _overlapping_groups(data, data.checks)
    return [*grave, *(Finding(each.badge, each.title, each.text + advice) for each in overlaps)]


def _lead(findings: Sequence[Finding]) -> str:
    badges = Counter(finding.badge for finding in findings)
    text = "The checks found no sign of a serious fault"
    if badges[LOOK]:
        text = f"The checks found {counted(badges[LOOK], 'thing')} to look at"
    if badges[HANDLED]:
        how = "dealt with by leaving columns out of the models"
        handled = f"{badges[HANDLED]:,} {how}"
        alone = f"{counted(badges[HANDLED], 'fault')}, already {how}"
        text = f"{text}, besides {handled}" if badges[LOOK] else f"The checks found {alone}"
    notes = f" They made {counted(badges[NOTE], 'note')}, which may bear on the figures too."
    return f"{text}.{notes * bool(badges[NOTE])}"


def _with_training(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, training=replace(plan.training, **changes))


def _with_steps(plan: Plan, **changes: Any) -> Plan:
    return replace(plan, preparation=replace(plan.preparation, **changes))


def _about_inputs(
    plan: Plan, names: Sequence[str], title: str, text: str, *, is_screened: bool
) -> Finding:
    """A finding whose remedy takes columns out of the models, or puts them back."""
    training, them = plan.training, "it" if len(names) == 1 else "them"
    exclude = tuple(name for name in training.exclude if name not in names)
    include = tuple(name for name in training.include if name not in names)
    is_out = all(
        n in training.exclude or (is_screened and n not in training.include) for n in names
    )
    if is_out:
        badge, label = HANDLED, f"Put {them} back"
        include += tuple(names) if is_screened else ()
    else:
        badge, label = LOOK, f"Leave {them} out of the models"
        exclude += () if is_screened else tuple(names)
    if not training.models:
        return Finding(NOTE, title, text)
    return Finding(
        badge, title, text, Action(label, _with_training(plan, exclude=exclude, include=include))
    )


def _giveaways(data: Dataset, found: Checks) -> Iterator[Finding]:
    for each in found.screening.giveaways:
        verb = (
            "may give"
            if not each.is_certain
            else "gives"
            if len(each.columns) == 1
            else "together give"
        )
        title = f"{in_words(each.columns)} {verb} the outcome away"
        said = evidence(each, *outcome_phrases(data.plan, data.results.outcome))
        yield _about_inputs(data.plan, each.columns, title, said, is_screened=each.is_certain)


def evidence(found: Giveaway, positive: str, negative: str) -> str:
    """`positive` and `negative` are the outcomes, such as "reoffended"."""
    if found.how == "cut":
        return f"One cut through its numbers separates the outcomes of all {people(found.rows)}."
    if found.how == "every value":
        return f"Each of its values always has the same outcome, over all {people(found.rows)}."
    if found.how == "pair":
        return (
            f"The two columns fix the outcome of all {people(found.rows)}, though neither "
            "does alone."
        )
    said, opposite = (positive, negative) if found.side == POSITIVE else (negative, positive)
    value = f"is “{found.value}”" if found.value else "is empty"
    others = f"The same goes for {counted(found.others, 'other value')}. " * bool(found.others)
    return (
        f"All {people(found.rows)} for whom it {value} {said}. Were it unrelated to the outcome, "
        f"we would expect about {found.expected_exceptions:,.0f} among them who {opposite}. "
        f"{others}It may have been filled in after the outcome was known, or such rows kept for "
        "their outcome."
    )


def _follow_up(data: Dataset, found: Checks) -> Iterator[Finding]:
    filters = data.plan.preparation.filters
    for each in filters:
        if each.reason and not data.table.is_private(each.column):
            # A plan can be used on another file, of which the reason may be false.
            text = f"When this filter was added, a check had found: {each.reason}"
            yield Finding(NOTE, f"Rows were set aside by {each.column}", text)
    if end := found.one_sided_end:
        said = outcome_phrases(data.plan, data.results.outcome)[end.side != POSITIVE]
        how_many = "All" if end.on_that_side == end.people else f"{end.on_that_side:,} of the"
        seen = (
            f"{how_many} {people(end.people)} whose {end.column} is after {end.last_mixed_month} "
            f"{said}. The file may hold recent cases only where their outcome came early."
        )
        learned = ", and so is every figure of a model that learns from them"
        text = (
            f"{seen} If so, base rates, predictive values and perhaps error rates are distorted"
            f"{learned * bool(data.plan.training.models)}. It is safer to set those cases aside."
        )
        reason = f"{seen} They were set aside, so that they cannot distort the rates."
        earlier = Filter(end.column, highest=end.last_mixed_month, reason=reason)
        mended = _with_steps(data.plan, filters=(*filters, earlier))
        title = "Recent cases nearly all ended the same way"
        yield Finding(LOOK, title, text, Action("Set the later rows aside", mended))


def _identifiers(data: Dataset, found: Checks) -> Iterator[Finding]:
    for name in found.screening.identifiers:
        values = counted(int((~data.table[name].levels.missing).sum()), "different value")
        text = f"It has {values} in {counted(data.table.row_count, 'row')}."
        text += " A model could only memorise it." * bool(data.plan.training.models)
        yield _about_inputs(data.plan, [name], f"{name} is an identifier", text, is_screened=True)


def _uncounted(data: Dataset, _: Checks) -> Iterator[Finding]:
    for name in [] if data.plan.preparation.count else count_columns(data.table):
        text = (
            f"Each row is being audited as one person. If “{name}” says how many, every figure "
            "is wrong."
        )
        remedy = Action("Use it as the count", _with_steps(data.plan, count=name))
        yield Finding(LOOK, f"{name} may be a count of people", text, remedy)


def _not_recorded(data: Dataset, _: Checks) -> Iterator[Finding]:
    steps = data.plan.preparation
    for grouping in data.results.groupings:
        name, share = grouping.attribute, grouping.sizes.get(NOT_RECORDED, 0) / data.table.row_count
        if share >= _OFTEN_EMPTY:
            text = (
                f"It is empty for {percent(share)} of people, so gaps among the rest may mislead. "
                "If a label is written once for a block of rows, it can be filled down."
            )
            is_joined = data.table.joined and name in data.table.joined.columns
            filled = Action(
                "Fill it down", _with_steps(data.plan, filled_down=(*steps.filled_down, name))
            )
            yield Finding(
                LOOK, f"{name} is often not recorded", text, None if is_joined else filled
            )


def _repeats(data: Dataset, found: Checks) -> Iterator[Finding]:
    plan = data.plan
    why = "Counting someone twice makes the evidence look stronger than it is."
    if found.repeated_rows:
        text = (
            "An earlier row is repeated in every column by "
            f"{counted(found.repeated_rows, 'row')}. {why}"
        )
        remedy = Action("Keep the first of each", _with_steps(plan, drop_repeated_rows=True))
        yield Finding(LOOK, "Some rows are repeated", text, remedy)
    elif found.is_doubled:
        text = (
            "Every row occurs an even number of times, as if the file had been added to "
            f"itself. {why}"
        )
        yield Finding(LOOK, "The file may be doubled", text)
    for name, rows in found.repeated_people.items():
        if rows > found.repeated_rows:
            text = f"An earlier “{name}” comes again in {counted(rows, 'row')}. {why}"
            remedy = Action("Keep each one's first row", _with_steps(plan, one_row_for_each=name))
            yield Finding(LOOK, f"Some people may have several rows, by {name}", text, remedy)


def _odd_values(data: Dataset, found: Checks) -> Iterator[Finding]:
    plan = data.plan
    for odd in found.odd_values:
        text = (
            f"It is {quoted(odd.values, conjunction='or')} in {counted(odd.rows, 'row')}, "
            "while the "
            f"others run from {short_number(odd.lowest)} to {short_number(odd.highest)}. That may "
            "be a code for “unknown”."
        )
        blanked = (*plan.preparation.blanked, *((odd.column, value) for value in odd.values))
        remedy = Action("Read it as empty", _with_steps(plan, blanked=blanked))
        is_used = plan.training.models or odd.column in (*plan.attributes, *plan.audited_columns)
        yield Finding(
            LOOK if is_used else NOTE, f"{odd.column} has a value out of range", text, remedy
        )


def _proxies(data: Dataset, found: Checks) -> Iterator[Finding]:
    for each in found.proxies:
        revealing = each.revealing_if_empty
        for name in revealing:
            strength = each.by_emptiness[name]
            text = (
                f"Whether it is empty tells the {group_name(strength.group)} from everyone else, "
                f"with an AUC of {decimal(strength.auc, 2)}."
            )
            yield _about_inputs(
                data.plan,
                [name],
                f"An empty {name} reveals {each.attribute}",
                text,
                is_screened=False,
            )
        others = [name for name in each.strong if name not in (*revealing, *data.plan.attributes)]
        for name in others[:_MOST_OF_A_KIND]:
            strength = each.by_value[name]
            text = (
                f"It tells the {group_name(strength.group)} from everyone else with an AUC of "
                f"{decimal(strength.auc, 2)}, where 0.5 is guessing."
            )
            yield _about_inputs(
                data.plan,
                [name],
                f"{name} is a proxy for {each.attribute}",
                text,
                is_screened=False,
            )
        if each.together.auc >= STRONG and not (revealing or others):
            text = (
                f"Together they tell the {group_name(each.together.group)} from everyone else with "
                f"an AUC of {decimal(each.together.auc, 2)}, where 0.5 is guessing. So whoever "
                f"sees them knows something of {each.attribute}, even without that column."
            )
            yield Finding(NOTE, f"The other columns predict {each.attribute}", text)


def _uneven_gaps(data: Dataset, found: Checks) -> Iterator[Finding]:
    """Those in the audited columns change who is audited, so they are never cut from the list."""
    audited = data.plan.audited_columns
    for rank, gaps in enumerate(found.uneven_gaps):
        is_proxy = gaps.in_group.value - gaps.in_rest.value >= 2 * REVEALING - 1
        if gaps.column in audited or (rank < _MOST_OF_A_KIND and not is_proxy):
            text = (
                f"It is empty for {percent(gaps.in_group.value)} of the {group_name(gaps.group)} "
                f"({fraction(gaps.in_group)}), against {percent(gaps.in_rest.value)} of everyone "
                f"else ({fraction(gaps.in_rest)})."
            )
            title = f"Empty cells in {gaps.column} differ by {gaps.attribute}"
            yield Finding(LOOK if gaps.column in audited else NOTE, title, text)


def _small_groups(data: Dataset, _: Checks) -> Iterator[Finding]:
    for grouping in data.results.groupings:
        small = {g: n for g, n in grouping.sizes.items() if n < SMALL_GROUP and g != NOT_RECORDED}
        if small:
            listed = [f"“{group}” ({size})" for group, size in small.items()]
            named = in_words(listed) if len(listed) <= 8 else counted(len(listed), "group")
            text = (
                f"With fewer than {SMALL_GROUP} people in all, little can be concluded about "
                f"{named}."
            )
            merged = Action(
                f"Merge them as “{SMALL_GROUPS}”", _merged(data.plan, grouping, list(small))
            )
            title = f"Some groups by {grouping.attribute} are small"
            yield Finding(NOTE, title, text, merged if len(small) > 1 else None)


def _unknown_groups(data: Dataset, _: Checks) -> Iterator[Finding]:
    for grouping in data.results.groupings:
        if vague := [group for group in grouping.groups if group.casefold() in _UNKNOWN]:
            text = f"{quoted(vague)} is compared like any group, but may mean “{NOT_RECORDED}”."
            merged = _merged(data.plan, grouping, vague, NOT_RECORDED)
            title = f"A group by {grouping.attribute} may be no group"
            yield Finding(NOTE, title, text, Action(f"Read it as “{NOT_RECORDED}”", merged))


def _overlapping_groups(data: Dataset, _: Checks) -> Iterator[Finding]:
    for grouping in data.results.groupings:
        words = {group: set(re.findall(r"[^\W\d]+", group.casefold())) for group in grouping.groups}
        said = []
        for group, own in words.items():
            wider = [other for other, more in words.items() if own < more and not more & _NEGATIONS]
            said += [f"“{group}” is also in {quoted(wider, 3)}."] * bool(own and wider)
        if said and data.table[grouping.attribute].kind != "number":
            text = " ".join([*said[:3], "They are compared as separate groups."])
            yield Finding(NOTE, f"Some labels of {grouping.attribute} overlap", text)


def _merged(
    plan: Plan, grouping: Grouping, groups: Sequence[str], name: str = SMALL_GROUPS
) -> Plan:
    merged = grouping.renamed(groups, name)
    return replace(
        plan, protected=tuple(merged if a.column == merged.column else a for a in plan.protected)
    )


def _columns(data: Dataset, found: Checks) -> Iterator[Finding]:
    for name, question in found.unreadable.items():
        yield Finding(LOOK, f"{name} can be read in two ways", question)
    if found.constant:
        text = f"Every row has the same {quoted(found.constant, 20)}, so models do not use it."
        yield Finding(NOTE, "Some columns never vary", text)
