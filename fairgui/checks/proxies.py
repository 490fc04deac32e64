"""How well other columns predict each protected attribute.

Strength is the AUC for telling one group from the rest, on rows that the prediction was not made
from. A number also counts as it stands, if that tells more. Strength is given for the group that
is easiest to tell.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fairgui.checks.sampling import sample_of
from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.jobs import Progress
from fairgui.data.column import Column
from fairgui.data.groups import NOT_RECORDED, Grouping
from fairgui.models.roc import roc

PROXY_ROWS = 20_000
FEWEST_PEOPLE = 50
STRONG, REVEALING = 0.75, 0.99

_MOST_GROUPS = 8
_MOST_TOGETHER = 40


@dataclass(frozen=True)
class Strength:
    auc: float
    group: str


@dataclass(frozen=True, eq=False)
class Proxies:
    attribute: str
    rows: int
    # Strongest first.
    by_value: dict[str, Strength]
    by_emptiness: dict[str, Strength]
    together: Strength

    @property
    def revealing_if_empty(self) -> list[str]:
        return [name for name, each in self.by_emptiness.items() if each.auc >= REVEALING]

    @property
    def copies(self) -> list[str]:
        """Where only its emptiness gives the attribute away, the models drop just that."""
        revealing = (name for name, each in self.by_value.items() if each.auc >= REVEALING)
        return [name for name in revealing if name not in self.revealing_if_empty]

    @property
    def strong(self) -> dict[str, Strength]:
        return {name: each for name, each in self.by_value.items() if each.auc >= STRONG}


def proxies(grouping: Grouping, columns: Sequence[Column], progress: Progress) -> Proxies | None:
    """None where there is no other column, or no group large enough to predict."""
    is_recorded = np.array([group != NOT_RECORDED for group in grouping.groups])
    rows = sample_of(np.flatnonzero(is_recorded[grouping.of_row]), PROXY_ROWS)
    sizes = np.bincount(grouping.of_row[rows], minlength=len(grouping.groups))
    large = [
        g
        for g in np.argsort(-sizes, kind="stable")
        if FEWEST_PEOPLE <= sizes[g] <= len(rows) - FEWEST_PEOPLE
    ]
    columns = [column for column in columns if column.name != grouping.attribute]
    if not (large and columns):
        return None
    # With two groups, telling one is telling the other. The smaller is the one to name.
    groups = large[1:] if np.count_nonzero(sizes) == 2 else large[:_MOST_GROUPS]
    member = grouping.of_row[rows, None] == np.array(groups)

    def strongest(aucs: Sequence[float] | Floats) -> Strength:
        return Strength(float(np.max(aucs)), grouping.groups[groups[int(np.argmax(aucs))]])

    guesses, by_value, by_emptiness = {}, {}, {}
    for position, column in enumerate(columns):
        progress.report(f"Looking for proxies of {grouping.attribute}", position / len(columns))
        levels = column.levels_at(rows)
        guesses[column.name] = _guesses(_bins(column, levels), member)
        aucs = _aucs(guesses[column.name], member)
        by_value[column.name] = strongest(np.maximum(aucs, _aucs_by_size(column, levels, member)))
        if (is_empty := column.levels.missing[levels]).any():
            among = is_empty @ member.astype(float)
            gap = among / member.sum(axis=0) - (is_empty.sum() - among) / (~member).sum(axis=0)
            by_emptiness[column.name] = strongest(0.5 + np.abs(gap) / 2)
        if len(guesses) > _MOST_TOGETHER:
            del guesses[min(guesses, key=lambda name: by_value[name].auc)]
    combined = strongest(_aucs(_combined(np.stack(list(guesses.values()), axis=2), member), member))
    together = max(combined, *by_value.values(), key=lambda strength: strength.auc)
    return Proxies(
        grouping.attribute, len(rows), _ranked(by_value), _ranked(by_emptiness), together
    )


def _ranked(strengths: dict[str, Strength]) -> dict[str, Strength]:
    return dict(sorted(strengths.items(), key=lambda pair: -pair[1].auc))


def _bins(column: Column, levels: Ints) -> Ints:
    """Each value of a category, such as a postcode, or 20 ranges of a number."""
    bins = np.unique(levels, return_inverse=True)[1]
    if column.kind not in ("number", "date") or bins.max() < 100:
        return bins
    values = column.quantities[levels]
    edges = np.nanquantile(values, np.linspace(0, 1, 21)[1:-1])
    return np.where(np.isnan(values), 20, np.searchsorted(edges, values))


def _halves(rows: int) -> list[tuple[slice, slice]]:
    first, second = slice(rows // 2), slice(rows // 2, None)
    return [(first, second), (second, first)]


def _guesses(bins: Ints, member: Bools) -> Floats:
    """By row and group: how much more common the group is in the row's bin, in the other half."""
    guesses, size = np.empty(member.shape), int(bins.max()) + 1
    for known, asked in _halves(len(bins)):
        excess = member[known] - member[known].mean(axis=0)
        sums = np.column_stack([np.bincount(bins[known], each, size) for each in excess.T])
        # Five imaginary average people keep a tiny bin from looking certain.
        guesses[asked] = (sums / (np.bincount(bins[known], minlength=size)[:, None] + 5))[
            bins[asked]
        ]
    return guesses


def _combined(guesses: Floats, member: Bools) -> Floats:
    """The columns' guesses, weighted by a regression on the other half."""
    combined = np.empty(member.shape)
    for known, asked in _halves(len(member)):
        for group in range(member.shape[1]):
            x, y = guesses[known, group], member[known, group]
            weights = np.linalg.solve(x.T @ x + 0.5 * np.eye(x.shape[1]), x.T @ (y - y.mean()))
            combined[asked, group] = guesses[asked, group] @ weights
    return combined


def _aucs_by_size(column: Column, levels: Ints, member: Bools) -> Floats | float:
    """Learning a rate for each age is noisy, and so understates a plain trend with age."""
    if column.kind not in ("number", "date") or column.levels.missing[levels].any():
        return 0.5
    values = np.broadcast_to(column.quantities[levels, None], member.shape)
    return np.maximum(_aucs(values, member), _aucs(-values, member))


def _aucs(guesses: Floats, member: Bools) -> list[float]:
    curves = (
        roc(guess, is_in.astype(int)) for guess, is_in in zip(guesses.T, member.T, strict=True)
    )
    return [max(curve.auc, 0.5) if curve else 0.5 for curve in curves]
