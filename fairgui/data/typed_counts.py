"""Counts typed as "group, total, selected", rewritten as a table with a count column."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Literal

from fairgui.core.errors import UserError
from fairgui.data.groups import NOT_RECORDED
from fairgui.data.layout import EVERYONE, TOTAL, Rows, filled
from fairgui.data.source import Pasted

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
    written: list[Sequence[object]] = [names]
    for number, (*groups, left, right) in enumerate(rows, start=1):
        is_sum = any(re.fullmatch(f"{TOTAL}|{EVERYONE}", group.strip().lower()) for group in groups)
        if is_sum or not filled([*groups, left, right]):
            continue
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
    if len(written) == 1:
        raise UserError("There are no counts yet.", "Type or paste a row for each group.")
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(written)
    return Pasted("typed-counts.csv", text.getvalue().encode("utf-8-sig"))
