"""Rates and gaps by month, quarter or year, and whether they are changing."""

import math
import re
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.fairness.intervals import normal_p, normal_range
from fairgui.fairness.metrics import Metric
from fairgui.fairness.results import Estimate
from fairgui.probes.cases import Cases, adjusted

Period = Literal["month", "quarter", "year"]
MONTHS_IN: dict[Period, int] = {"month": 1, "quarter": 3, "year": 12}
MOST_PERIODS = 1200

_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_PERIODS_WANTED = 16
_LONGEST_BREAK = 10


@dataclass(frozen=True, eq=False)
class Timeline:
    period: Period
    # The first period, counted from the start of 1970, and how many follow without a break.
    first: int
    length: int
    # −1 for a row with no date.
    of_row: Ints

    def label(self, position: int) -> str:
        year, month = divmod((self.first + position) * MONTHS_IN[self.period], 12)
        names = {
            "month": f"{_MONTHS.split()[month]} ",
            "quarter": f"Q{month // 3 + 1} ",
            "year": "",
        }
        return f"{names[self.period]}{1970 + year}"


def holds_years(column: Column) -> bool:
    if column.kind == "date" or not column.holds_numbers:
        return False
    keys = column.levels.keys.filter(column.is_number)
    return len(keys) <= 200 and all(re.fullmatch(r"(19|20)\d\d", key) for key in keys.to_pylist())


def timeline(column: Column, period: Period | None) -> Timeline:
    """With no period, the shortest that gives a readable chart."""
    is_years = holds_years(column)
    years = column.numbers if is_years else column.dates
    levels, dated = column.levels, ~np.isnan(years)
    if levels.share(dated) < 0.9:
        examples = levels.commonest(~dated & ~levels.missing, 3)
        raise UserError(
            f"Column “{column.name}” holds {quoted(examples) or 'nothing'}, which cannot be read "
            "as dates.",
            "Choose a column of dates or years.",
        )
    dated[dated] = _plausible(years[dated], levels.counts[dated])
    starts = (years[dated].astype(int) - 1970).astype("datetime64[Y]")
    days = ((starts + np.timedelta64(1, "Y")).astype("datetime64[D]") - starts).astype(int)
    dates = starts + np.round(years[dated] % 1 * days).astype("timedelta64[D]")
    months = dates.astype("datetime64[M]").astype(int)
    short = (p for p, size in MONTHS_IN.items() if np.ptp(months // size) < _PERIODS_WANTED)
    period = "year" if is_years else period or next(short, "year")
    places = months // MONTHS_IN[period]
    if np.ptp(places) >= MOST_PERIODS:
        raise UserError(
            f"The dates in “{column.name}” run from {dates.min()} to {dates.max()}, which is over "
            f"{MOST_PERIODS:,} {period}s.",
            "Filter out any that are mistakes, or choose a longer period.",
        )
    of_level = np.full(len(levels), -1, dtype=np.int16)
    of_level[dated] = places - places.min()
    return Timeline(period, int(places.min()), int(np.ptp(places)) + 1, column.per_row(of_level))


def _plausible(years: Floats, counts: Ints) -> Bools:
    """A few dates that lie years from all the rest, such as 1900-01-01, stand for "unknown"."""
    order = np.argsort(years)
    run = np.empty(len(years), dtype=int)
    run[order] = np.cumsum(np.diff(years[order], prepend=years.min()) > _LONGEST_BREAK)
    rows = np.bincount(run, counts)
    has_one_date = np.bincount(run) == 1
    is_stray = (rows < 0.05 * rows.sum()) | (has_one_date & (rows < 0.3 * rows.max()))
    return ~is_stray[run] | (run == rows.argmax())


@dataclass(frozen=True, eq=False)
class Trend:
    """One group against the reference."""

    attribute: str
    group: str
    reference: str
    # By period: k and n, then the reference's k and n.
    tables: Ints
    # For each year.
    slope: Estimate
    p: float
    p_adjusted: float = math.nan

    @property
    def shared(self) -> Ints:
        """The periods in which both have a rate."""
        return np.flatnonzero(self.tables[1] * self.tables[3])


def gap_trends(cases: Cases, times: Timeline, metric: Metric) -> list[Trend]:
    found, years = [], np.arange(times.length) * MONTHS_IN[times.period] / 12
    for grouping in cases.groupings:
        k, n = metric.of(cases.counted(grouping, times.of_row, times.length))
        for group, reference in cases.pairs_in(grouping):
            tables = np.array([counts[:, at] for at in (group, reference) for counts in (k, n)])
            slope, error = gap_slope(years, *tables)
            names = grouping.attribute, grouping.groups[group], grouping.groups[reference]
            estimate = Estimate(*normal_range(slope, error))
            found.append(Trend(*names, tables, estimate, normal_p(slope, error)))
    ps = adjusted([trend.p for trend in found])
    return [replace(trend, p_adjusted=p) for trend, p in zip(found, ps, strict=True)]


def gap_slope(times: Floats, k: Ints, n: Ints, k0: Ints, n0: Ints) -> tuple[float, float]:
    """The weighted straight line through each period's difference, and its standard error.

    Comparing within periods keeps a change that hits both groups from looking like one in the gap.
    """
    shared = (n > 0) & (n0 > 0)
    if shared.sum() < 2:
        return math.nan, math.nan
    times, (k, n, k0, n0) = times[shared], (each[shared] for each in (k, n, k0, n0))
    weights = n * n0 / (n + n0)
    centred = times - np.average(times, weights=weights)
    shares = weights * centred / (weights @ centred**2)
    # Half a person on each side keeps a small period from looking certain.
    variances = sum((a + 0.5) * (b - a + 0.5) / ((b + 1) ** 2 * b) for a, b in ((k, n), (k0, n0)))
    return float(shares @ (k / n - k0 / n0)), math.sqrt(shares**2 @ variances)


def rate_trend_p(k: Ints, n: Ints) -> float:
    """Cochran and Armitage's test of a trend in one group's rate."""
    if np.count_nonzero(n) < 2:
        return math.nan
    rate, times = k.sum() / n.sum(), np.arange(len(n))
    centred = times - np.average(times, weights=n)
    return normal_p(float(centred @ k), math.sqrt(rate * (1 - rate) * (n @ centred**2)))
