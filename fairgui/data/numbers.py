"""Numbers as people write them: 1,234.5 and 1.234,5, $ and %, and ranges such as "3 or more"."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui.core.arrays import Floats
from fairgui.data.text import matching, tidy

DecimalMark = Literal[".", ","]

_CURRENCY = r"(?:US\$|[$€£¥₹]|USD|EUR|GBP|CHF)"


def parse_numbers(cells: pa.Array, decimal: DecimalMark) -> Floats:
    """Each cell's number, or NaN where it is not one. 45% is 0.45."""
    numbers = np.full(len(cells), np.nan)
    plain = matching(cells, r"^-?\d{1,99}(?:\.\d+)?$" if decimal == "." else r"^-?\d{1,99}$")
    numbers[plain.to_numpy(zero_copy_only=False)] = pc.cast(cells.filter(plain), pa.float64())
    # The thorough way is slow, so words and the other mark's plain fractions are spared it.
    hopeless = matching(cells, r"^[^\d０-９]*$|^-?\d+\.(?:\d\d?|\d{4,})$|^[A-Za-z]{4}")
    others = np.flatnonzero(pc.invert(pc.or_(plain, hopeless)))
    numbers[others] = _parse_thoroughly(cells.take(others), decimal)
    return numbers


def _parse_thoroughly(cells: pa.Array, decimal: DecimalMark) -> Floats:
    text = pc.replace_substring_regex(
        pc.utf8_normalize(tidy(cells), "NFKD"), rf" ?{_CURRENCY} ?", ""
    )
    text = pc.replace_substring_regex(text, r"^\((.+)\)$|^[−–](.+)$", r"-\1\2")
    # An exponent keeps 0.57 exact, which dividing 57 by 100 would not.
    text = pc.replace_substring_regex(text, r"^([^eE]+?) ?%$", r"\1e-2")
    mark = re.escape(decimal)
    grouping = "[, '’]" if decimal == "." else "[. '’]"
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:{grouping}\d{{3}})+)"
    pattern = rf"^[-+]?(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d{{1,2}})?$"
    text = pc.if_else(pc.match_substring_regex(text, pattern), text, None)
    plain = pc.replace_substring(pc.replace_substring_regex(text, rf"{grouping}|^\+", ""), ",", ".")
    return pc.cast(plain, pa.float64()).to_numpy(zero_copy_only=False)


def evident_decimal(cells: pa.Array, fewest: int = 1) -> DecimalMark | None:
    """The decimal mark that the cells prove: 0,5 proves a comma, but 1,234 proves nothing."""
    by_point, by_comma = (~np.isnan(parse_numbers(cells, mark)) for mark in (".", ","))
    point, comma = (by_point & ~by_comma).sum(), (by_comma & ~by_point).sum()
    if min(point, comma) or max(point, comma) < fewest:
        return None
    return "." if point else ","


def typed_number(text: str) -> float:
    """A number that the user typed, or NaN. Where it could be either, a comma marks thousands."""
    typed = pa.array([text], pa.string())
    return float(parse_numbers(typed, evident_decimal(typed) or ".")[0])


_NUMBER = r"(\d+(?:\.\d+)?)"
_UNIT = r"(?: ?(?:years?|yrs?|months?|weeks?|days?|times?)(?: old)?)?"
# Each form of range, and how far its position lies from the mean of its numbers.
_RANGES = (
    (rf"(?:(?:more|greater) than |over )?{_NUMBER} ?(?:-|–|to) ?{_NUMBER}{_UNIT}", 0.0),
    (rf"(?:< ?|under |below |(?:less|fewer|younger) than ){_NUMBER}{_UNIT}", -0.5),
    (rf"(?:> ?|over |above |(?:more|greater|older) than ){_NUMBER}{_UNIT}", 0.5),
    (rf"(?:[<>]= ?|[≤≥] ?|up to |at least )?{_NUMBER} ?\+?{_UNIT}(?: (?:or|and) [a-z]+)?", 0.0),
)


def range_positions(labels: Sequence[str]) -> list[float] | None:
    """Where each label lies on a line, if all are ranges: "18-22" is 20 and "3 or more" is 3."""
    positions = []
    for label in labels:
        for pattern, offset in _RANGES:
            if match := re.fullmatch(pattern, label.lower()):
                ends = [float(number) for number in match.groups()]
                if ends != sorted(ends):  # 2013-08 is a month
                    return None
                positions.append(sum(ends) / len(ends) + offset)
                break
        else:
            return None
    return positions if len(set(positions)) == len(positions) else None


def plain_number(value: float) -> str:
    """A number as the user would type it: 25, 0.5, 1200000."""
    return np.format_float_positional(value, trim="-")


def short_number(value: float) -> str:
    """Three significant digits, but never rounding a whole part."""
    if abs(value) >= 100:
        # The tenth tells dates within a year apart.
        return f"{value:,.0f}" if abs(value) >= 10_000 else f"{value:.1f}".removesuffix(".0")
    return np.format_float_positional(value, precision=3, fractional=False, trim="-")
