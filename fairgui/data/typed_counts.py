"""Counts typed as "group, total, selected", rewritten as a table with a count column."""

import csv
import io
import re
from collections.abc import Sequence

from fairgui.core.errors import UserError
from fairgui.data.layout import TOTAL, Rows, filled
from fairgui.data.source import Pasted

DECISION, PEOPLE = "Decision", "People"
SELECTED, NOT_SELECTED = "Selected", "Not selected"


def whole_number(text: str) -> int | None:
    is_whole = re.fullmatch(r"\d{1,15}|\d{1,3}([,. '\xa0]\d{3}){1,4}", text.strip())
    return int(re.sub(r"\D", "", text)) if is_whole else None


def counts_as_table(attributes: Sequence[str], rows: Rows) -> Pasted:
    """Each row has a group for each attribute, then the total, then how many were selected."""
    names = [*attributes, DECISION, PEOPLE]
    if not all(names) or len({name.casefold() for name in names}) < len(names):
        raise UserError("Each attribute needs a name of its own.", "Name it, for example, Sex.")
    written: list[Sequence[object]] = [names]
    for number, (*groups, total_text, selected_text) in enumerate(rows, start=1):
        is_sum = any(re.fullmatch(f"{TOTAL}|all|overall", g.strip(), re.IGNORECASE) for g in groups)
        if is_sum or not filled([*groups, total_text, selected_text]):
            continue
        total, selected = whole_number(total_text), whole_number(selected_text)
        if total is None or selected is None:
            raise UserError(
                f"Row {number} needs a total and a number selected.", "Use whole numbers."
            )
        if selected > total:
            raise UserError(f"Row {number} has more selected than its total.", "Check their order.")
        written += [[*groups, SELECTED, selected], [*groups, NOT_SELECTED, total - selected]]
    if len(written) == 1:
        raise UserError("There are no counts yet.", "Type or paste a row for each group.")
    text = io.StringIO()
    csv.writer(text, quoting=csv.QUOTE_ALL).writerows(written)
    return Pasted("counts.csv", text.getvalue().encode("utf-8-sig"))
