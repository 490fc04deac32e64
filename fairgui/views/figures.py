"""Writing figures as text. Rounding never moves one onto a bound that it does not lie on."""

import datetime
import math
from collections.abc import Callable, Iterable

from fairgui.fairness.results import Estimate, Rate

_MONTHS = "January February March April May June July August September October November December"
UNDEFINED = "undefined"


def decimal(
    value: float, digits: int, *, apart_from: Iterable[float] = (), signed: bool = False
) -> str:
    """0.7996 is written 0.80, unless 0.8 is a bound: then it gets the digits to tell them apart."""
    if math.isnan(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞"
    bounds = [bound for bound in apart_from if abs(value - bound) > 1e-11]
    # Halves go away from zero, as in the spreadsheet that a reader will check them with.
    value *= 1 + 1e-12
    for bound in bounds:
        while digits < 9 and round(value, digits) == round(bound, 9):
            digits += 1
    text = f"{abs(value):,.{digits}f}"
    if round(value, digits) == 0:
        return text
    return f"−{text}" if value < 0 else f"+{text}" if signed else text


def percent(share: float) -> str:
    return UNDEFINED if math.isnan(share) else f"{decimal(100 * share, 1, apart_from=(0, 100))}%"


def points(difference: float, bounds: Iterable[float] = ()) -> str:
    """A difference of two rates, in percentage points."""
    return decimal(100 * difference, 1, apart_from=[100 * b for b in bounds], signed=True)


def gap_size(difference: float) -> str:
    """In percentage points, with no plus sign."""
    return decimal(100 * difference, 1)


def ratio(value: float, bounds: Iterable[float] = ()) -> str:
    return decimal(value, 2, apart_from=(0, *bounds))


def standardised(value: float) -> str:
    return decimal(value, 2, signed=True)


def p_value(p: float, alpha: float) -> str:
    if math.isnan(p):
        return "no test"
    if p < 0.001 <= alpha:
        return "< 0.001"
    return "< 0.00001" if p < 0.00001 else decimal(p, 3 if p >= 0.001 else 5, apart_from=[alpha])


def interval(estimate: Estimate, write: Callable[[float], str]) -> str:
    return (
        UNDEFINED
        if math.isnan(estimate.low)
        else f"{write(estimate.low)} to {write(estimate.high)}"
    )


def with_interval(estimate: Estimate, write: Callable[[float], str], unit: str = "") -> str:
    """A table cell: the figure, and its interval on a second line."""
    if not estimate.defined:
        return UNDEFINED
    return f"{write(estimate.value)}{unit}\n{interval(estimate, write)}"


def rate_and_gap(rate: Rate, gap: Estimate, *, is_reference: bool) -> str:
    """A table cell of three lines."""
    told = f"{points(gap.value)} ({interval(gap, points)})" if gap.defined else "–"
    return f"{percent(rate.value)}\n{'reference' if is_reference else told}\n{fraction(rate)}"


def fraction(rate: Rate) -> str:
    return f"{rate.numerator:,} of {rate.denominator:,}"


def rate_cell(rate: Rate) -> str:
    return f"{with_interval(rate, percent)}\n{fraction(rate)}" if rate.defined else UNDEFINED


def counted(number: float, one: str, many: str = "") -> str:
    return f"{round(number):,} {one if round(number) == 1 else many or one + 's'}"


def people(number: float) -> str:
    return counted(number, "person", "people")


def written_date(day: datetime.date) -> str:
    """In English, whatever the computer's language."""
    return f"{day.day} {_MONTHS.split()[day.month - 1]} {day.year}"


def course(was: str, now: str) -> str:
    """Of two figures as they are written, so that none "goes from 3.9 to 3.9"."""
    return f"stays at {was}" if was == now else f"goes from {was} to {now}"


def mid_sentence(text: str) -> str:
    return text[:1].lower() + text[1:]


def as_opening(text: str) -> str:
    """Unlike `str.capitalize`, this keeps the capitals of any name further on."""
    return text[:1].upper() + text[1:]
