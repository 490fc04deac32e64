"""Which groups are compared with which."""

from collections.abc import Mapping
from fractions import Fraction
from itertools import combinations

from fairgui.core.errors import UserError
from fairgui.data.groups import NOT_RECORDED
from fairgui.fairness.counts import MOST_CELLS, GroupCounts
from fairgui.fairness.metrics import Metric
from fairgui.fairness.rules import SMALL_GROUP


def pick_reference(
    counts: GroupCounts, references: Mapping[str, str | None], highest: Metric | None = None
) -> int | None:
    """The position of the reference group, given each attribute's reference where it has one.

    Failing those it is the largest group, or the one with the `highest` rate.
    """
    wanted = tuple(references.get(attribute) for attribute in counts.attributes)
    if wanted in counts.members:
        position = counts.members.index(wanted)
        if len(wanted) == 1 or (counts.sizes[position] >= SMALL_GROUP and not highest):
            return position
    return next(iter(_ranked(counts, highest)), None)


def pairs(
    counts: GroupCounts, reference: int | None, *, all_pairs: bool, highest: Metric | None = None
) -> list[tuple[int, int]]:
    """(group, reference) positions. Each other pair takes its reference by the default rule."""
    if reference is None:
        return []
    compared = [(group, reference) for group in range(len(counts.members)) if group != reference]
    if not all_pairs:
        return compared
    recorded = _ranked(counts, highest)
    others = [g for g in recorded + _by_size(counts, recorded=False) if g != reference]
    if len(others) * (len(others) + 1) // 2 > MOST_CELLS:
        raise UserError(
            f"“{counts.name}” has {len(others) + 1:,} groups, too many to compare in all pairs.",
            "Merge some groups, or compare each with the reference only.",
        )
    return compared + sorted(
        (later, earlier) for earlier, later in combinations(others, 2) if earlier in recorded
    )


def _ranked(counts: GroupCounts, highest: Metric | None) -> list[int]:
    """The recorded groups, in the order in which they would serve as the reference."""
    by_size = _by_size(counts, recorded=True)
    if highest is None:
        return by_size
    k, n = (each.tolist() for each in highest.of(counts.people))
    return sorted(by_size, key=lambda at: (n[at] < SMALL_GROUP, -Fraction(k[at], n[at])))


def _by_size(counts: GroupCounts, *, recorded: bool) -> list[int]:
    """The groups with anyone in them, largest first. Ties go alphabetically."""
    sizes, groups = counts.sizes.tolist(), counts.groups
    chosen = [
        position
        for position, member in enumerate(counts.members)
        if sizes[position] and (NOT_RECORDED not in member) == recorded
    ]
    return sorted(chosen, key=lambda position: (-sizes[position], groups[position].casefold()))
