"""What kind of thing a column holds, to judge by its name and spellings."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Floats
from fairgui.data.dates import parse_dates
from fairgui.data.numbers import parse_numbers, range_positions
from fairgui.data.options import Kind
from fairgui.data.text import keys_of, matching, reading_order, words_in

if TYPE_CHECKING:
    from fairgui.data.column import Column

KIND_NAMES: dict[Kind, str] = {
    "number": "Number",
    "category": "Category",
    "ordered": "Ordered",
    "date": "Date",
    "identifier": "Identifier",
}

MOST_ORDERED = 200
OLDEST = 120

# A column may hold a few words, such as "unknown", among its numbers or dates.
_MOSTLY = 0.9
_SAMPLE = 500
_NAMES_OF_IDS = {"id", "uuid", "guid", "ssn", "email", "identifier", "name", "surname", "forename"}
_UNITS_OF_TIME = {"days", "weeks", "months", "hours"}
_NAMES_OF_SERIALS = {"no", "nr", "number", "ref", "reference", "case", "account", "phone", "key"}
_NAMES_OF_CODES = {"race", "ethnicity", "religion", "nationality", "country", "code", "id"}
_NAMES_OF_PLACES = {"zip", "zipcode", "postcode", "puma", "fips", "tract"}


def inferred_kind(column: Column) -> Kind:
    levels, last_word = column.levels, set(words_in(column.name)[-1:])
    recorded = ~levels.missing
    is_numeric = _holds_amounts(column)
    is_mostly_words = levels.share(column.is_number) < 0.5
    if (is_mostly_words or "date" in words_in(column.name)) and _holds_dates(column):
        return "date"
    has_zeros = pc.any(pc.match_substring_regex(levels.labels, r"^0\d+$")).as_py()
    if _is_identifier(column, is_numeric=is_numeric and not has_zeros):
        return "identifier"
    if has_zeros or last_word & (_NAMES_OF_CODES | _NAMES_OF_PLACES):
        return "category"
    is_few = 2 < recorded.sum() <= MOST_ORDERED
    if is_few and not column.holds_numbers and range_positions(levels.commonest(recorded)):
        return "ordered"
    return "number" if is_numeric else "category"


def ordered_positions(column: Column) -> Floats:
    """The user's order if there is one; otherwise the ranges' numbers, or the reading order."""
    levels = column.levels
    positions = np.full(len(levels), np.nan)
    labels = levels.labels.filter(~levels.missing).to_pylist()
    order = column.chosen.order if column.chosen else ()
    rank = {key: at for at, key in enumerate(keys_of(order or sorted(labels, key=reading_order)))}
    ranked = [rank.get(key, np.nan) for key in keys_of(labels)]
    positions[~levels.missing] = ranked if order else range_positions(labels) or ranked
    return positions


def impossible_ages(column: Column) -> Bools:
    """The levels of a column of people's ages that no person has. None for any other column."""
    none = np.zeros(len(column.levels), dtype=bool)
    if "age" not in words_in(column.name) or column.kind != "number":
        return none
    impossible = (column.numbers < 0) | (column.numbers > OLDEST)
    # The age of an account, in days, is often over 120.
    is_few = (
        impossible.sum() <= max(10, len(impossible) / 4) and column.levels.share(impossible) < 0.5
    )
    return impossible if is_few and not _UNITS_OF_TIME & set(words_in(column.name)) else none


def _holds_amounts(column: Column) -> bool:
    """Nearly all numbers, or many different numbers beside a phrase such as "Not stated"."""
    levels, is_number = column.levels, column.is_number
    is_phrase = ~is_number & ~levels.missing
    is_letter = matching(levels.labels.filter(is_phrase), r"^\pL$")
    # Such as the classes 1 to 4, A and X.
    if is_number.sum() < 10 and pc.sum(is_letter, min_count=0).as_py() > 1:
        return False
    phrases = is_phrase.sum()
    return levels.share(is_number) > (0.5 if phrases <= 3 and is_number.sum() > 20 else _MOSTLY)


def _holds_dates(column: Column) -> bool:
    levels = column.levels
    sample = np.flatnonzero(~levels.missing)
    sample = sample[:: len(sample) // _SAMPLE + 1]
    by_day, by_month = (parse_dates(levels.labels.take(sample), order) for order in ("dmy", "mdy"))
    counts = levels.counts[sample]
    return bool(counts[~(np.isnan(by_day) & np.isnan(by_month))].sum() > _MOSTLY * counts.sum())


def _is_identifier(column: Column, *, is_numeric: bool) -> bool:
    levels, last_word = column.levels, set(words_in(column.name)[-1:])
    recorded = ~levels.missing
    distinct, rows = int(recorded.sum()), int(levels.counts[recorded].sum())
    if distinct < 20:
        return False
    # Amounts, times and durations can all differ too.
    measured = matching(
        levels.labels[:_SAMPLE], r"^\W?\d+[.:,]\d[\d.:,]*(?: ?[\pL%€]+)?$|^\d+ \pL+$"
    )
    if pc.mean(measured).as_py() > 0.5:
        return False
    if last_word & _NAMES_OF_IDS:
        # A person may have many rows, but a branch or a product has far more.
        return distinct > 0.2 * rows or (distinct >= 50 and distinct > rows / 50)
    if not is_numeric:
        return distinct > 0.5 * rows and not last_word & _NAMES_OF_PLACES
    numbers = (
        parse_numbers(levels.labels.filter(column.is_number), ".")
        if distinct > 0.9 * rows
        else None
    )
    if numbers is None or not (numbers % 1 == 0).all():
        return False
    runs_on = np.ptp(numbers) < 1.5 * distinct and distinct > 0.98 * rows
    is_long_code = (
        numbers.min() >= 1e6
        and numbers.max() < 10 * numbers.min()
        and (numbers % 10 > 0).mean() > 0.5
    )
    return bool(last_word & _NAMES_OF_SERIALS or runs_on or is_long_code)
