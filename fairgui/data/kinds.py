"""What kind of thing a column holds, to judge by its name and spellings."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow.compute as pc

from fairgui.core.arrays import Bools, Floats
from fairgui.data.dates import parse_dates
from fairgui.data.numbers import parse_numbers, range_positions
from fairgui.data.options import Kind
from fairgui.data.text import keys_of, reading_order, words_in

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
_NAMES_OF_IDS = {"id", "uuid", "guid", "ssn", "email", "identifier", "key", "index", "row"}
_NAMES_OF_SERIALS = {"no", "nr", "number", "ref", "reference", "case", "account", "phone"}
_NAMES_OF_CODES = {"race", "ethnicity", "religion", "nationality", "country", "code", "id"}
_NAMES_OF_PLACES = {"zip", "zipcode", "postcode", "puma", "fips", "tract"}


def inferred_kind(column: "Column") -> Kind:
    levels, last_word = column.levels, set(words_in(column.name)[-1:])
    recorded = ~levels.missing
    is_numeric = levels.share(column.is_number) > _MOSTLY
    if (not is_numeric or "date" in words_in(column.name)) and _holds_dates(column):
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


def ordered_positions(column: "Column") -> Floats:
    """The user's order if there is one; otherwise the ranges' numbers, or the reading order."""
    levels = column.levels
    positions = np.full(len(levels), np.nan)
    labels = levels.labels.filter(~levels.missing).to_pylist()
    order = column.chosen.order if column.chosen else ()
    rank = {key: at for at, key in enumerate(keys_of(order or sorted(labels, key=reading_order)))}
    ranked = [rank.get(key, np.nan) for key in keys_of(labels)]
    positions[~levels.missing] = ranked if order else range_positions(labels) or ranked
    return positions


def impossible_ages(column: "Column") -> Bools:
    """The levels of a column of people's ages that no person has. None for any other column."""
    none = np.zeros(len(column.levels), dtype=bool)
    if "age" not in words_in(column.name) or column.kind != "number":
        return none
    impossible = (column.numbers < 0) | (column.numbers > OLDEST)
    # The age of an account, in days, is often over 120.
    is_rare = column.levels.share(impossible) < 0.2 and impossible.sum() <= 5
    return impossible if is_rare else none


def _holds_dates(column: "Column") -> bool:
    levels = column.levels
    sample = np.flatnonzero(~levels.missing)
    sample = sample[:: len(sample) // _SAMPLE + 1]
    by_day, by_month = (parse_dates(levels.labels.take(sample), order) for order in ("dmy", "mdy"))
    counts = levels.counts[sample]
    return bool(counts[~(np.isnan(by_day) & np.isnan(by_month))].sum() > _MOSTLY * counts.sum())


def _is_identifier(column: "Column", *, is_numeric: bool) -> bool:
    levels, last_word = column.levels, set(words_in(column.name)[-1:])
    recorded = ~levels.missing
    distinct, rows = int(recorded.sum()), int(levels.counts[recorded].sum())
    if distinct < 20:
        return False
    if last_word & _NAMES_OF_IDS:
        return distinct > 0.2 * rows
    if not is_numeric:
        return distinct > 0.5 * rows and not last_word & _NAMES_OF_PLACES
    if distinct < 0.9 * rows:
        return False
    # Amounts can all differ too, but they are not whole numbers that run on from each other.
    numbers = parse_numbers(levels.labels.filter(column.is_number), ".")
    if not (numbers % 1 == 0).all():
        return False
    runs_on = np.ptp(numbers) < 1.5 * distinct and distinct > 0.98 * rows
    return bool(last_word & _NAMES_OF_SERIALS or runs_on)
