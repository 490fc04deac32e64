"""Which rows a filter keeps."""

import re

import numpy as np
import pyarrow as pa

from fairgui.core.arrays import Bools
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.data.dates import parse_dates
from fairgui.data.numbers import typed_number
from fairgui.data.options import Filter
from fairgui.data.text import keys_of

# Of the period that a date names, by its number of hyphens.
_LENGTHS = np.timedelta64(1, "Y"), np.timedelta64(1, "M"), np.timedelta64(1, "D")


def kept_by(column: Column, choice: Filter) -> Bools:
    """A row with no number or date is outside every range."""
    levels = column.levels
    kept = ~levels.among(keys_of(choice.drop))
    if choice.keep:
        kept &= np.any([_named(column, value) for value in choice.keep], axis=0)
    if choice.lowest or choice.highest:
        kept &= _within(column, choice.lowest, choice.highest)
    return column.per_row(kept)


def described(choice: Filter, *, is_private: bool = False) -> str:
    if is_private:
        return (
            f"{choice.column} meets a condition on "
            f"{len(choice.keep + choice.drop) or 'a range of'} values, not printed"
        )
    bounds = {"from": choice.lowest, "up to": choice.highest}
    span = " ".join(f"{word} {bound}" for word, bound in bounds.items() if bound)
    conditions = [
        f"is {quoted(choice.keep, 5, 'or')}" if choice.keep else "",
        f"is not {quoted(choice.drop, 5, 'or')}" if choice.drop else "",
        f"is {span}" if span else "",
    ]
    return f"{choice.column} {' and '.join(filter(None, conditions))}".replace("“”", "empty")


def _named(column: Column, value: str) -> Bools:
    named = column.levels.among(keys_of([value]))
    if not named.any() and column.kind == "date":
        named = _within(column, value, value)
    if not named.any():
        raise UserError(
            f"“{value}” never occurs in column “{column.name}”, so it cannot be filtered for.",
            f"Its commonest values are {quoted(column.levels.commonest(~column.levels.missing))}.",
        )
    return named


def _within(column: Column, lowest: str, highest: str) -> Bools:
    values = column.dates if column.kind == "date" else column.numbers
    low = _bound(column, lowest, is_upper=False) if lowest else -np.inf
    high = _bound(column, highest, is_upper=True) if highest else np.inf
    return (values >= low) & (values <= high)


def _bound(column: Column, text: str, *, is_upper: bool) -> float:
    """As an upper bound, a year or a month reaches to its last day."""
    text = text.strip()
    if column.kind != "date":
        bound, example = typed_number(text), "a number"
    else:
        bound, example = np.nan, "2024, 2024-03 or 2024-03-31"
        if re.fullmatch(r"\d{4}(-\d\d){0,2}", text):
            try:
                period = np.datetime64(text)
                day = period.astype("datetime64[D]")
                if is_upper:
                    day = period + _LENGTHS[text.count("-")] - _LENGTHS[-1]
                bound = parse_dates(pa.array([str(day)]), "dmy")[0]
            except ValueError:
                pass
    if np.isnan(bound):
        raise UserError(f"“{text}” is not a bound for column “{column.name}”.", f"Write {example}.")
    return float(bound)
