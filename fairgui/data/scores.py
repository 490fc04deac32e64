"""Reading a column of scores or amounts, and dividing scores at their cut-off."""

import numpy as np

from fairgui.core.arrays import Floats
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.data.numbers import range_positions, typed_number
from fairgui.data.options import MEDIAN, Scores
from fairgui.data.scale import Scale
from fairgui.data.sides import MOST_LABELS, Sides, side_codes
from fairgui.data.text import keys_of

_GRADES = ("very low", "low", "medium", "moderate", "high", "very high")


def word_labels(column: Column) -> list[str]:
    """The values of a column of a few words, which need an order to be scores. Otherwise none."""
    levels = column.levels
    is_words = levels.share(column.is_number) < 0.5 and (~levels.missing).sum() <= MOST_LABELS
    return levels.commonest(~levels.missing) if is_words else []


def evident_order(column: Column) -> tuple[str, ...]:
    """Lowest first, where the user has ordered the column or its words leave no doubt."""
    if column.chosen and column.chosen.order:
        return column.chosen.order
    labels = word_labels(column)
    grades = [key.removesuffix(" risk") for key in keys_of(labels)]
    places = (
        [float(_GRADES.index(grade)) for grade in grades]
        if set(grades) <= set(_GRADES)
        else range_positions(labels)
    )
    return tuple(label for _, label in sorted(zip(places, labels, strict=True))) if places else ()


def level_numbers(column: Column) -> Floats:
    """Each level's number. A word such as "Exempt" has none."""
    levels, numbers = column.levels, column.numbers
    if np.isnan(numbers).all():
        raise UserError(
            f"Column “{column.name}” holds no numbers.",
            "Choose another column. If these are scores in words, give their order "
            "(--score-order), or audit them as decisions.",
        )
    words = levels.commonest(np.isnan(numbers) & ~levels.missing)
    # Setting aside "10+" would quietly remove the people with the highest values.
    if nearly_numbers := [word for word in words if any(map(str.isdigit, word))]:
        raise UserError(
            f"Column “{column.name}” holds {quoted(nearly_numbers, 3)}, which is not a number.",
            "Replace it with a number, or leave the cell empty.",
        )
    return numbers


def sides_by_cutoff(column: Column, choice: Scores, *, must_divide: bool = False) -> Sides:
    """With nobody above the median, `must_divide` makes those at it positive."""
    levels, scale = column.levels, Scale.of(choice)
    recorded = _places(column, choice.order) if choice.order else level_numbers(column)
    numbers, scored = scale.sign * recorded, ~np.isnan(recorded)
    scores, median = column.per_row(numbers), None
    if choice.cutoff == MEDIAN:
        median = float(np.nanmedian(scores))
        cutoff = float(numbers[numbers > median].min(initial=np.inf))
        if must_divide and cutoff == np.inf:
            cutoff, median = median, None
        named = "the median"
    else:
        cutoff = scale.sign * _cutoff(choice)
        named = scale.written(scale.sign * cutoff)
    if not numbers[scored].min() < cutoff <= numbers[scored].max():
        lowest, highest = (scale.written(float(end(recorded))) for end in (np.nanmin, np.nanmax))
        raise UserError(
            f"The scores in “{column.name}” run from {lowest} to {highest}, so a cut-off of "
            f"{named} gives everyone the same decision.",
            "Choose a cut-off within that range.",
        )
    neither = {
        "No score recorded": int(levels.counts[~scored & levels.missing].sum()),
        "The score is not a number": int(levels.counts[~scored & ~levels.missing].sum()),
    }
    return Sides(
        of_row=column.per_row(side_codes(numbers >= cutoff, numbers < cutoff)),
        neither={reason: count for reason, count in neither.items() if count},
        scores=scores,
        scale=scale,
        cutoff=cutoff,
        median=median,
    )


def _places(column: Column, order: tuple[str, ...]) -> Floats:
    levels, keys = column.levels, keys_of(order)
    if len(set(keys)) < len(keys):
        raise UserError("A score is listed twice in their order.", "List each once, lowest first.")
    places = np.full(len(levels), np.nan)
    for place, key in enumerate(keys, start=1):
        places[levels.among([key])] = place
    if unplaced := levels.commonest(np.isnan(places) & ~levels.missing):
        raise UserError(
            f"Column “{column.name}” holds {quoted(unplaced, 5)}, with no place in the order of "
            "scores.",
            "Add each to the order, or filter those rows out.",
        )
    if np.isnan(places).all():
        raise UserError(f"Column “{column.name}” is empty.", "Choose a column of scores.")
    return places


def _cutoff(choice: Scores) -> float:
    if choice.order:
        places = {key: place for place, key in enumerate(keys_of(choice.order), start=1)}
        cutoff = places.get(keys_of([str(choice.cutoff)])[0], np.nan)
    else:
        cutoff = typed_number(choice.cutoff) if isinstance(choice.cutoff, str) else choice.cutoff
    if np.isnan(cutoff):
        wanted = quoted(choice.order, 30, "or") if choice.order else "a number"
        raise UserError(
            f"“{choice.cutoff}” cannot be the cut-off.", f"Give {wanted}, or “{MEDIAN}”."
        )
    return cutoff
