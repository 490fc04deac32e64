"""Turning a protected column into groups: bands, merges and the reference."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from msgspec.structs import replace

from fairgui.core.arrays import Floats, Ints
from fairgui.core.errors import UserError, quoted
from fairgui.data.column import Column
from fairgui.data.kinds import impossible_ages
from fairgui.data.numbers import plain_number
from fairgui.data.options import Attribute
from fairgui.data.text import keys_of, reading_order, words_in

NOT_RECORDED = "Not recorded"

_LONGEST_MERGED_NAME = 40
MOST_GROUPS = 500
MOST_UNBANDED_NUMBERS = 12

_AGE_BANDS = (25.0, 45.0, 65.0)


@dataclass(frozen=True)
class Part:
    """A value or band of the column, and the group that it goes to."""

    label: str
    people: int
    group: str


@dataclass(frozen=True, eq=False)
class Grouping:
    choice: Attribute
    groups: tuple[str, ...]
    of_row: Ints
    parts: tuple[Part, ...]
    bands: tuple[float, ...]
    reference: str | None

    @property
    def attribute(self) -> str:
        return self.choice.column

    @property
    def sizes(self) -> dict[str, int]:
        sizes = dict.fromkeys(self.groups, 0)
        for part in self.parts:
            sizes[part.group] += part.people
        return sizes

    def renamed(self, groups: Collection[str], name: str) -> Attribute:
        """The choice that gives these groups one name."""
        named = {part.label: name if part.group in groups else part.group for part in self.parts}
        return replace(
            self.choice,
            renames=tuple((label, group) for label, group in named.items() if label != group),
            reference=name if self.reference in groups else self.reference,
        )


def group_by(column: Column, choice: Attribute) -> Grouping:
    bands = default_bands(column) if choice.bands is None else tuple(sorted(set(choice.bands)))
    labels, part_of_level = _parts(column, bands)
    people = np.bincount(part_of_level, column.levels.counts, len(labels)).astype(int)
    named = _renamed(labels, choice.renames)
    parts = [Part(*part) for part in zip(labels, people.tolist(), named, strict=True) if part[1]]
    groups = tuple(sorted({part.group for part in parts}, key=_group_order))
    position = {group: index for index, group in enumerate(groups)}
    group_of_part = np.array([position.get(group, 0) for group in named], dtype=np.int16)
    return Grouping(
        choice=choice,
        groups=groups,
        of_row=column.per_row(group_of_part[part_of_level]),
        parts=tuple(sorted(parts, key=lambda part: _group_order(part.label))),
        bands=bands,
        reference=_reference(column, groups, choice.reference),
    )


def refuse_labels_written_once(column: Column) -> None:
    """Merged cells, once saved as text, leave each label on the first of its rows only."""
    levels = column.levels
    is_empty = levels.among([""])
    labels, empty = int((~is_empty).sum()), int(levels.counts[is_empty].sum())
    is_once_each = (levels.counts[~is_empty] == 1).all() and 2 <= labels <= empty
    if is_once_each and not is_empty[column.level_of_row[0]]:
        raise UserError(
            f"Each value of “{column.name}” is written once, with empty cells under it.",
            "If those mean “as above”, say so under Column kinds in the wizard, or give "
            "--fill-down.",
        )


def can_band(column: Column) -> bool:
    return column.kind == "date" or column.levels.share(column.is_number) > 0.5


def default_bands(column: Column) -> tuple[float, ...]:
    """No bands for a few values or for codes, the customary ones for ages, otherwise quartiles."""
    is_few = (~column.levels.missing).sum() <= MOST_UNBANDED_NUMBERS
    is_coded = column.kind == "category" and (column.chosen or column.holds_numbers)
    if is_few or is_coded or not can_band(column):
        return ()
    values = _band_values(column)
    numbers, counts = values[~np.isnan(values)], column.levels.counts[~np.isnan(values)]
    starts = np.array(_AGE_BANDS)
    is_age = "age" in words_in(column.name)
    if not is_age or not ((numbers.min() < starts) & (starts <= numbers.max())).any():
        starts = np.quantile(numbers, [0.25, 0.5, 0.75], weights=counts, method="inverted_cdf")
        starts = np.array([float(f"{start:.4g}") for start in starts])
    starts = np.unique(starts[(numbers.min() < starts) & (starts <= numbers.max())])
    return tuple(starts.tolist()) or (float(numbers.max()),)


def _band_values(column: Column) -> Floats:
    """Each level's number or year. An age of 999 has none, so it never joins the oldest band."""
    if column.kind == "date":
        return np.floor(column.dates)
    return np.where(impossible_ages(column), np.nan, column.numbers)


def typed_bands(text: str, column: Column) -> tuple[float, ...]:
    """Where bands start, from "25, 45", "580,670", "20,000; 50,000" or "18-24, 25-44".

    A comma that could be either is a thousands mark only if the column's numbers go that high.
    """

    def read(thousands_mark: str) -> tuple[float, ...]:
        starts = re.sub(r"(?<=\d)(?:[-–]| [-–] | to )[\d.]+", "", re.sub(thousands_mark, "", text))
        return tuple(map(float, re.findall(r"-?\d+(?:\.\d+)?", starts)))

    joined, largest = read(r"(?<=\d),(?=\d{3}\b)"), np.nanmax(_band_values(column), initial=0)
    return joined if ";" in text or max(joined, default=0) <= largest else read(r",(?=0\d\d\b)")


def merge_suggestions(grouping: Grouping) -> list[tuple[str, str]]:
    """Pairs such as ("F", "Female"), where the first could only be short for the second."""
    suggestions = []
    for short in grouping.groups:
        stem = short.casefold().removesuffix(".")
        if not stem.isalpha() or len(stem) > 3:
            continue
        longer = [
            group
            for group in grouping.groups
            if group.casefold().startswith(stem) and group not in (short, NOT_RECORDED)
        ]
        if len(longer) == 1:
            suggestions.append((short, longer[0]))
    return suggestions


def merged_name(groups: Sequence[str]) -> str:
    """A name for some groups together: "18-32" for ranges that run on, and otherwise "A + B"."""
    ranges = [re.fullmatch(r"(\d+)( to | ?[-–] ?)(\d+)", group) for group in groups]
    spans = [match for match in ranges if match]
    if len(spans) == len(groups) and all(int(b[1]) - int(a[3]) == 1 for a, b in pairwise(spans)):
        return f"{spans[0][1]}{spans[0][2]}{spans[-1][3]}"
    if NOT_RECORDED in groups:
        return NOT_RECORDED
    name = " + ".join(groups)
    is_unwieldy = len(groups) > 2 and len(name) > _LONGEST_MERGED_NAME
    return f"{groups[0]} + {len(groups) - 1} more" if is_unwieldy else name


def _parts(column: Column, bands: tuple[float, ...]) -> tuple[list[str], Ints]:
    """The labels of the bands and of the values outside them, and each level's place there."""
    levels = column.levels
    banded = ~np.isnan(_band_values(column)) if bands else np.zeros(len(levels), dtype=bool)
    if (~banded).sum() > MOST_GROUPS:
        raise UserError(
            f"Column “{column.name}” has {(~banded).sum():,} different values, and a protected "
            f"attribute can have at most {MOST_GROUPS}.",
            "Band it if it holds numbers, or choose a column that puts people into groups.",
        )
    labels = [label or NOT_RECORDED for label in levels.labels.filter(~banded).to_pylist()]
    part_of_level = np.cumsum(~banded, dtype=np.intp) - 1
    if bands:
        numbers = _band_values(column)[banded]
        part_of_level[banded] = len(labels) + np.searchsorted(bands, numbers, side="right")
        labels += band_labels(bands, whole=not (np.append(numbers, bands) % 1).any())
    return labels, part_of_level


def band_labels(starts: tuple[float, ...], *, whole: bool) -> list[str]:
    def between(start: float, end: float) -> str:
        if not whole:
            return f"{plain_number(start)} to under {plain_number(end)}"
        return f"{start:.0f}" if end - start == 1 else f"{start:.0f} to {end - 1:.0f}"

    return [
        f"Under {plain_number(starts[0])}",
        *(between(start, end) for start, end in pairwise(starts)),
        f"{plain_number(starts[-1])} or more",
    ]


def _renamed(labels: list[str], renames: tuple[tuple[str, str], ...]) -> list[str]:
    new_names = dict(zip(keys_of(old for old, _ in renames), (n for _, n in renames), strict=True))
    named = [
        new_names.get(key, "").strip() or label
        for label, key in zip(labels, keys_of(labels), strict=True)
    ]
    # A name typed as "female" joins an existing "Female".
    spelling = dict(zip(keys_of([*named, NOT_RECORDED]), [*named, NOT_RECORDED], strict=True))
    return [spelling[key] for key in keys_of(named)]


def _group_order(label: str) -> tuple[bool, tuple[int, float, str, str]]:
    return label == NOT_RECORDED, reading_order(label)


def _reference(column: Column, groups: tuple[str, ...], wanted: str | None) -> str | None:
    if wanted is None:
        return None
    recorded = [group for group in groups if group != NOT_RECORDED]
    found = dict(zip(keys_of(recorded), recorded, strict=True)).get(keys_of([wanted])[0])
    if found is None:
        raise UserError(
            f"“{wanted}” cannot be the reference for “{column.name}”.",
            f"Choose one of its recorded groups: {quoted(recorded, 30)}.",
        )
    return found
