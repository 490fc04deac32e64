"""Which groups are compared with which."""

from collections.abc import Mapping
from itertools import combinations

from fairgui.core.errors import UserError
from fairgui.data.groups import NOT_RECORDED
from fairgui.fairness.counts import MOST_CELLS, GroupCounts
from fairgui.fairness.rules import SMALL_GROUP


def pick_reference(counts: GroupCounts, references: Mapping[str, str | None]) -> int | None:
    """The position of the reference group, given each attribute's reference where it has one."""
    wanted = tuple(references.get(attribute) for attribute in counts.attributes)
    if wanted in counts.members:
        position = counts.members.index(wanted)
        if len(wanted) == 1 or counts.sizes[position] >= SMALL_GROUP:
            return position
    return next(iter(_by_size(counts, recorded=True)), None)


def pairs(counts: GroupCounts, reference: int | None, *, all_pairs: bool) -> list[tuple[int, int]]:
    """(group, reference) positions. Among other pairs, the larger group serves as the reference."""
    if reference is None:
        return []
    compared = [(group, reference) for group in range(len(counts.members)) if group != reference]
    if not all_pairs:
        return compared
    recorded = _by_size(counts, recorded=True)
    others = [g for g in recorded + _by_size(counts, recorded=False) if g != reference]
    if len(others) * (len(others) + 1) // 2 > MOST_CELLS:
        raise UserError(
            f"“{counts.name}” has {len(others) + 1:,} groups, too many to compare in all pairs.",
            "Merge some groups, or compare each with the reference only.",
        )
    return compared + sorted(
        (smaller, larger) for larger, smaller in combinations(others, 2) if larger in recorded
    )


def _by_size(counts: GroupCounts, *, recorded: bool) -> list[int]:
    """The groups with anyone in them, largest first. Ties go alphabetically."""
    sizes, groups = counts.sizes.tolist(), counts.groups
    chosen = [
        position
        for position, member in enumerate(counts.members)
        if sizes[position] and (NOT_RECORDED not in member) == recorded
    ]
    return sorted(chosen, key=lambda position: (-sizes[position], groups[position].casefold()))
