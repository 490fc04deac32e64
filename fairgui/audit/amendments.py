"""The record of what was changed after results had been seen, which a reader may want to weigh."""

import datetime
from collections.abc import Iterator

from fairgui.audit.frontier import name_of
from fairgui.audit.plan import Plan
from fairgui.core.errors import quoted
from fairgui.data.filters import described
from fairgui.data.numbers import plain_number
from fairgui.data.options import Choice, Labels, Scores
from fairgui.data.table import Table

_RULES = {
    "lowest_ratio": "Lowest ratio tolerated",
    "highest_ratio": "Highest ratio tolerated",
    "largest_difference": "Largest difference tolerated",
    "alpha": "Significance level",
    "all_pairs": "All pairs compared",
    "highest_rate_is_reference": "Highest rate as the reference",
    "judges_adverse_rate": "Adverse rate judged",
}
_NAMING_GROUPS = ("Reference for", "Groups of")
NONE = "none"
GIVEN_UP = "given up"
# Where making no choice still has an effect.
_UNSET = {"Reference for": "the default group", "Rows kept": "all"}


class Amendment(Choice, frozen=True):
    when: str
    what: str
    before: str
    after: str
    # The columns whose values it quotes. One may later turn out to identify people.
    columns: tuple[str, ...] = ()

    def cells(self, table: Table) -> list[str]:
        texts = [self.before, self.after]
        if any(map(table.is_private, self.columns)):
            texts = [text if text == NONE else "not printed" for text in texts]
        unset = next((said for start, said in _UNSET.items() if self.what.startswith(start)), NONE)
        return [self.when, self.what, *(unset if text == NONE else text for text in texts)]


def amendments(old: tuple[Plan, Table], new: tuple[Plan, Table]) -> tuple[Amendment, ...]:
    before, after = dict(_settings(*old)), dict(_settings(*new))
    when = f"{datetime.datetime.now():%Y-%m-%d %H:%M}"
    # Choosing an alternative is no change, but giving one up after seeing its test rows is.
    for each in old[0].mitigation.chosen:
        if each not in new[0].mitigation.chosen:
            name = name_of(old[0], each)
            before[name], after[name] = "chosen", GIVEN_UP
    if old[0].mitigation.methods and new[0].mitigation.methods:
        for settings, (plan, _) in ((before, old), (after, new)):
            settings["The search aimed at"] = " × ".join(plan.target)
            settings["Attributes that the search left out"] = plan.mitigation.leaves_out
    return tuple(
        Amendment(
            when,
            what,
            before.get(what, NONE),
            after.get(what, NONE),
            tuple(dict.fromkeys((*_quoted(what, *old), *_quoted(what, *new)))),
        )
        for what in before | after
        if before.get(what, NONE) != after.get(what, NONE)
    )


def _settings(plan: Plan, table: Table) -> Iterator[tuple[str, str]]:
    """Whatever could be tuned to get a wanted result, in words."""
    for field, name in _RULES.items():
        value = getattr(plan.rules, field)
        yield name, _yes_or_no(value) if isinstance(value, bool) else plain_number(value)
    steps, probes = plan.preparation, plan.probes
    filters = (described(each, is_private=table.is_private(each.column)) for each in steps.filters)
    lists = {
        "Rows kept": "; ".join(filters),
        "Read as empty": table.blanked_in_words(steps.blanked),
        "Repeated rows set aside": _yes_or_no(steps.drop_repeated_rows),
        "One row kept for each": steps.one_row_for_each,
        "Unmatched rows set aside": _yes_or_no(steps.join and steps.join.set_aside_unmatched),
        "Decisions": _sides(plan.decision),
        "Outcomes": _sides(plan.outcome),
        "Scores": _cutoff(plan.score),
        "A positive decision is": plan.positive_is,
        "Protected attributes": quoted(plan.attributes, 50),
        "Left out of the models": quoted(plan.training.exclude, 50),
        "Put back into the models": quoted(plan.training.include, 50),
        "Protected attributes kept out of the models": _yes_or_no(
            not plan.training.protected_are_inputs
        ),
        "Left out of the regression": quoted(plan.training.logistic_without, 50),
        "Further intersections": "; ".join(" × ".join(each) for each in plan.combinations),
        "Filled down": quoted(steps.filled_down, 50),
        "People counted by": steps.count,
        "Column kinds": "; ".join(f"{each.column} as {each.kind}" for each in steps.kinds),
        "The models' cut-off": plain_number(plan.training.cutoff),
        "Compared within": quoted(probes.strata, 50),
        "Controlled for": quoted(probes.controls, 50),
        "Categories under 2% excluded": _yes_or_no(plan.disclosure.reason_to_exclude),
        "Seed": str(plan.seed),
    }
    yield from ((name, text or NONE) for name, text in lists.items())
    for each in plan.protected:
        bands = ", ".join(map(plain_number, each.bands or ()))
        yield f"Reference for {each.column}", each.reference or NONE
        yield f"Bands of {each.column}", NONE if each.bands is None else bands or "no bands"
        yield f"Groups of {each.column}", "; ".join(f"{a} as {b}" for a, b in each.renames) or NONE


def _yes_or_no(value: object) -> str:
    return "yes" if value else "no"


def _quoted(what: str, plan: Plan, table: Table) -> list[str]:
    steps = plan.preparation
    columns = {
        "Rows kept": [each.column for each in steps.filters],
        "Read as empty": [name for name, _ in steps.blanked],
        **{f"{part} {name}": [name] for name in plan.attributes for part in _NAMING_GROUPS},
    }
    return [name for name in columns.get(what, ()) if not table.is_private(name)]


def _sides(labels: Labels | None) -> str:
    if labels is None:
        return ""
    against = f" against {quoted(labels.negative, 30)}" if labels.negative else ""
    return f"{labels.column}: {quoted(labels.positive, 30)}{against}"


def _cutoff(scores: Scores | None) -> str:
    if scores is None:
        return ""
    cutoff = scores.cutoff if isinstance(scores.cutoff, str) else plain_number(scores.cutoff)
    return f"{scores.column}, cut at {cutoff}{', low is positive' * scores.low_is_positive}"
