"""Other columns, as strata to compare within and as terms to control for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.data.groups import MOST_UNBANDED_NUMBERS, NOT_RECORDED, band_labels
from fairgui.data.text import reading_order
from fairgui.fairness.counts import JOINER

MOST_STRATA = 20_000
MOST_TERMS = 300

_MOST_CELLS = 60_000_000
_MOST_ORDERED_AS_CATEGORIES = 30


@dataclass(frozen=True, eq=False)
class Factor:
    """A division of the rows by one column or several."""

    name: str
    labels: Sequence[str]
    of_row: Ints
    # Where each range starts, if numbers were put in ranges. They come first among the labels.
    starts: tuple[float, ...] = ()
    # For strata: each column's own division. Its rows are the strata.
    parts: tuple[Factor, ...] = ()


def factor(column: Column, *, most_numbers: int, ranges: int) -> Factor:
    """Each value, unless there are over `most_numbers` numbers: then ranges of even size."""
    levels = column.levels
    numbers = np.floor(column.dates) if column.kind == "date" else None
    numbers = column.numbers if column.kind == "number" else numbers
    is_ranged = np.zeros(len(levels), dtype=bool)
    starts: tuple[float, ...] = ()
    labels, place = [], np.zeros(len(levels), dtype=np.int32)
    if numbers is not None and (column.kind == "date" or len(levels) > most_numbers):
        is_ranged = ~np.isnan(numbers)
        starts = _starts(numbers[is_ranged], levels.counts[is_ranged], ranges)
        whole = not (numbers[is_ranged] % 1).any()
        labels = band_labels(starts, whole=whole)
        place[is_ranged] = np.searchsorted(starts, numbers[is_ranged], side="right")
    if (~is_ranged).sum() > MOST_STRATA or column.kind == "identifier":
        raise UserError(
            f"Column “{column.name}” has {len(levels):,} different values, too many to compare "
            "people by.",
            "Choose a column that many people share, such as a job or a branch.",
        )
    is_empty = levels.missing if numbers is not None else levels.among([""])
    others = np.where(is_empty[~is_ranged], NOT_RECORDED, levels.labels.filter(~is_ranged)).tolist()
    named = sorted(set(others), key=lambda label: (label == NOT_RECORDED, reading_order(label)))
    position = {label: len(labels) + at for at, label in enumerate(named)}
    place[~is_ranged] = [position[label] for label in others]
    return Factor(column.name, [*labels, *named], column.per_row(place), starts)


def _starts(numbers: Floats, counts: Ints, ranges: int) -> tuple[float, ...]:
    shares = np.arange(1, ranges) / ranges
    exact = np.quantile(numbers, shares, weights=counts, method="inverted_cdf")
    starts = np.unique([float(f"{start:.4g}") for start in exact])
    above_lowest = numbers[numbers > numbers.min()].min(initial=numbers.max())
    return tuple(starts[(numbers.min() < starts) & (starts <= numbers.max())].tolist()) or (
        float(above_lowest),
    )


def strata_by(columns: Sequence[Column]) -> Factor:
    """The combinations that occur. Whole numbers may be codes, so they stay apart if they can."""

    def one(column: Column) -> Factor:
        is_whole = column.kind == "number" and not (column.numbers % 1 > 0).any()
        most = max(60, min(len(column.codes) // 10, 5000)) if is_whole else 12
        return factor(column, most_numbers=most, ranges=10)

    factors = [one(column) for column in columns]
    first, of_row, _ = patterns([each.of_row for each in factors])
    name = JOINER.join(column.name for column in columns)
    if len(first) > MOST_STRATA:
        raise UserError(
            f"“{name}” gives {len(first):,} strata, and the limit is {MOST_STRATA:,}.",
            "Compare within fewer columns.",
        )
    labels = [JOINER.join(each.labels[each.of_row[row]] for each in factors) for row in first]
    parts = tuple(replace(each, of_row=each.of_row[first]) for each in factors)
    return Factor(name, labels, of_row, parts=parts)


def patterns(codes: Sequence[Ints]) -> tuple[Ints, Ints, Ints]:
    """For each combination of codes, one row that has it; each row's combination; their sizes."""
    of_row, size = np.zeros(len(codes[0]), dtype=np.int64), 1
    for each in codes:
        width = int(each.max(initial=0)) + 1
        of_row, size = of_row * width + each, size * width
        if size > 4 * len(of_row):
            used, of_row = np.unique(of_row, return_inverse=True)
            size = len(used)
    sizes = np.bincount(of_row, minlength=size)
    of_row, sizes = (np.cumsum(sizes > 0) - 1)[of_row], sizes[sizes > 0]
    example = np.zeros(len(sizes), dtype=np.int64)
    example[of_row] = np.arange(len(of_row))
    return example, of_row, sizes


def control_terms(columns: Sequence[Column], rows: Ints) -> tuple[Floats, list[str]]:
    """A matrix for these rows, and the column that each term comes from.

    A number is one term, with its empty cells marked by another. A category has a term for each
    value but the first.
    """
    parts: list[np.ndarray] = [np.zeros((len(rows), 0))]
    owners = []
    for column in columns:
        levels = column.levels_at(rows)
        used = np.unique(levels)
        # A few numbers may be codes, which a straight line would get wrong.
        most = _MOST_ORDERED_AS_CATEGORIES if column.kind == "ordered" else MOST_UNBANDED_NUMBERS
        is_quantity = column.kind in ("number", "date", "ordered") and len(used) > most
        owners += [column.name] * (2 if is_quantity else len(used) - 1)
        if len(owners) > MOST_TERMS or len(owners) * len(rows) > _MOST_CELLS:
            raise UserError(
                f"Controlling for {quoted(each.name for each in columns)} needs more terms than "
                "can be fitted.",
                f"Leave out “{column.name}” or compare within it instead, or audit fewer rows.",
            )
        if is_quantity:
            values = column.quantities[levels]
            parts.append(np.column_stack([np.nan_to_num(values), np.isnan(values)]))
        else:
            parts.append(levels[:, None] == used[1:])
    return np.hstack(parts, dtype=float), owners
