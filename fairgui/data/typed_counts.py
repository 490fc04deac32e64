"""Counts typed as "group, total, selected", rewritten as a table with a count column."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Literal

from fairgui.core.errors import UserError
from fairgui.data.groups import NOT_RECORDED
from fairgui.data.layout import EVERYONE, TOTAL, Rows, filled
from fairgui.data.source import TYPED, Pasted

DECISION, PEOPLE = "Decision", "People"
SELECTED, NOT_SELECTED = "Selected", "Not selected"

Layout = Literal["total first", "total last", "selected first", "selected last"]
# What the two numbers in a row are.
LAYOUTS: dict[Layout, tuple[str, str]] = {
    "total first": ("Total", "Selected"),
    "total last": ("Selected", "Total"),
    "selected first": ("Selected", "Not selected"),
    "selected last": ("Not selected", "Selected"),
}

_ALL_OF_THEM = r"total|appli|candidates|^(all|n|people)$"


def whole_number(text: str) -> int | None:
    is_whole = re.fullmatch(r"\d{1,15}|\d{1,3}([,. '\xa0]\d{3}){1,4}", text.strip())
    return int(re.sub(r"\D", "", text)) if is_whole else None


def layout_from(headings: Sequence[str]) -> Layout | None:
    """What two pasted headings say that their numbers are. None where they do not say."""
    first, second = (bool(re.search(_ALL_OF_THEM, heading.lower())) for heading in headings)
    is_negative = re.search(
        r"\b(not|non|un)|reject|den[iy]|refus|declin|fail", headings[int(first)].lower()
    )
    if first == second or is_negative:
        return None
    return "total first" if first else "total last"


def counts_as_table(
    attributes: Sequence[str], rows: Rows, layout: Layout = "total first"
) -> Pasted:
    """Each row has a group for each attribute, and then two numbers."""
    names = [*attributes, DECISION, PEOPLE]
    if not all(names) or len({name.casefold() for name in names}) < len(names):
        raise UserError("Each attribute needs a name of its own.", "Name it, for example, Sex.")
    entered = [(number, row) for number, row in enumerate(rows, start=1) if filled(row)]
    sums = {number: row for number, row in entered if any(map(_is_total, row[:-2]))}
    counted = [(number, row) for number, row in entered if number not in sums]
    if not counted:
        raise UserError("There are no counts yet.", "Type or paste a row for each group.")
    written: list[Sequence[object]] = [names]
    for number, (*groups, left, right) in counted:
        if filled(groups) < len(groups):
            raise UserError(f"Row {number} has no group.", f"Type it, or type “{NOT_RECORDED}”.")
        first, second = whole_number(left), whole_number(right)
        if first is None or second is None:
            raise UserError(f"Row {number} needs two counts.", "Use whole numbers.")
        selected, others = {
            "total first": (second, first - second),
            "total last": (first, second - first),
            "selected first": (first, second),
            "selected last": (second, first),
        }[layout]
        if others < 0:
            raise UserError(f"Row {number} has more selected than its total.", "Check their order.")
        written += [[*groups, SELECTED, selected], [*groups, NOT_SELECTED, others]]
    for number, total in sums.items():
        _check_total(number, total, [row for _, row in counted])
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(written)
    return Pasted(TYPED, text.getvalue().encode("utf-8-sig"))


def _is_total(group: str) -> bool:
    return bool(re.fullmatch(f"{TOTAL}|{EVERYONE}", group.strip().lower()))


def _check_total(number: int, total: Sequence[str], rows: Rows) -> None:
    """A total that does not add up is the one sign of a mistyped count."""
    named = {
        at: group.strip().casefold()
        for at, group in enumerate(total[:-2])
        if group.strip() and not _is_total(group)
    }
    own = [r for r in rows if all(r[at].strip().casefold() == g for at, g in named.items())]
    for at in (-2, -1):
        said, found = whole_number(total[at]), sum(whole_number(row[at]) or 0 for row in own)
        if said not in (None, found):
            raise UserError(
                f"Row {number} gives a total of {said:,}, but its groups add up to {found:,}.",
                "Correct a count, or clear that row.",
            )
