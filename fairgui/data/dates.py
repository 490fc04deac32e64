"""Dates as people write them."""

from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Floats

DateOrder = Literal["dmy", "mdy"]

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?P<m>jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
    r"(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
_DAY = r"(?P<d>\d{1,2})(?:st|nd|rd|th|\.)?"
_YEAR = r"(?P<y>\d{4}|\d{2})"
_TIME = r"(?:[ t:,]+\d{1,2}:\d{2}.*)?"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
_ANY_ORDER = (
    r"(?P<y>\d{4})[-/.](?P<m>\d{1,2})[-/.](?P<d>\d{1,2})",
    r"(?P<y>(?:19|20)\d{2})[-/](?P<m>\d{2})",
    r"(?P<m>\d{2})/(?P<y>\d{4})",
    r"(?P<y>(?:19|20)\d{2})(?P<m>\d{2})(?P<d>\d{2})",
    rf"{_DAY}[- /]?{_MONTH}[-, /]*{_YEAR}",
    rf"{_MONTH} {_DAY},? {_YEAR}",
    rf"{_MONTH}[- ](?P<y>\d{{4}})",
    # Nobody writes the month first with full stops.
    rf"(?P<d>\d{{1,2}})\. ?(?P<m>\d{{1,2}})\. ?{_YEAR}",
)
_BY_ORDER: dict[DateOrder, str] = {
    "dmy": rf"(?P<d>\d{{1,2}})[-/](?P<m>\d{{1,2}})[-/]{_YEAR}",
    "mdy": rf"(?P<m>\d{{1,2}})[-/](?P<d>\d{{1,2}})[-/]{_YEAR}",
}
# A two-digit year under this is in the 2000s.
_CENTURY_TURNS_AT = 40


def parse_dates(cells: pa.Array, order: DateOrder) -> Floats:
    """Each cell's date as a year with a fraction, or NaN. 2 July 2023 is about 2023.5."""
    years = np.full(len(cells), np.nan)
    text = pc.utf8_lower(pc.utf8_trim_whitespace(cells))
    for pattern in (_BY_ORDER[order], *_ANY_ORDER):
        open_cells = np.flatnonzero(np.isnan(years))
        found = pc.extract_regex(text.take(open_cells), f"^{_WEEKDAY}{pattern}{_TIME}$")
        matched = found.is_valid().to_numpy(zero_copy_only=False)
        if matched.any():
            years[open_cells[matched]] = _years(found.filter(matched))
    # A spreadsheet's own count of days, from 1954 to 2064.
    is_serial = pc.match_substring_regex(text, r"^[2-5]\d{4}(?:\.\d+)?$").to_numpy(
        zero_copy_only=False
    )
    if is_serial.any():
        days = np.floor(pc.cast(text.filter(is_serial), pa.float64()).to_numpy())
        dates = np.datetime64("1899-12-30") + days.astype("timedelta64[D]")
        years[is_serial] = parse_dates(pa.array(dates.astype(str)), order)
    return years


def evident_order(cells: pa.Array) -> DateOrder | None:
    """The order that the cells prove: 25/03/2024 proves day first, but 03/04/2024 nothing."""
    day_first, month_first = (~np.isnan(parse_dates(cells, order)) for order in _BY_ORDER)
    by_day, by_month = (day_first & ~month_first).any(), (month_first & ~day_first).any()
    if by_day == by_month:
        return None
    return "dmy" if by_day else "mdy"


def date_text(year: float) -> str:
    """The inverse of `parse_dates`, as 2023-07-02."""
    start, end = (np.datetime64(str(int(year) + ahead), "D") for ahead in (0, 1))
    return str(start + np.timedelta64(round(year % 1 * int((end - start).astype(int))), "D"))


def _years(parts: pa.StructArray) -> Floats:
    def whole(name: str) -> np.ndarray:
        if parts.type.get_field_index(name) < 0:
            return np.ones(len(parts), dtype=int)
        named = pc.index_in(parts.field(name), pa.array(_MONTHS))
        numbers = pc.cast(parts.field(name), pa.int64()) if named.null_count else pc.add(named, 1)
        return numbers.to_numpy().astype(int)

    year, month, day = whole("y"), whole("m"), whole("d")
    year = np.where(year >= 100, year, year + np.where(year < _CENTURY_TURNS_AT, 2000, 1900))
    new_year = (year - 1970).astype("datetime64[Y]")
    month_start = new_year.astype("datetime64[M]") + (month - 1).astype("timedelta64[M]")
    date = month_start.astype("datetime64[D]") + (day - 1).astype("timedelta64[D]")
    is_real = (month >= 1) & (month <= 12) & (date.astype("datetime64[M]") == month_start)
    first, next_first = ((new_year + np.timedelta64(n, "Y")).astype(date.dtype) for n in (0, 1))
    return np.where(is_real, year + (date - first) / (next_first - first), np.nan)
