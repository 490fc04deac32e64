"""Whether a score means the same in each group as in the reference, on average."""

from collections.abc import Iterator

import numpy as np

from fairgui.document.blocks import Grid
from fairgui.fairness.results import Estimate
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.probes.scores import Bands
from fairgui.probes.stratified import common_difference, is_testable
from fairgui.views import figures
from fairgui.views.findings import STATE_NAMES, group_name
from fairgui.views.series import GroupLines
from fairgui.views.subject import Subject


def _gaps(lines: GroupLines, bands: Bands) -> Iterator[tuple[str, Estimate]]:
    if lines.reference is None:
        return
    positives, known = bands.people[:, :, 1], bands.people[:, :, :2].sum(axis=2)
    for group in lines.compared:
        tables = np.array(
            [each[:, at] for at in (group, lines.reference) for each in (positives, known)]
        )
        tables = tables[:, tables[1] * tables[3] > 0].astype(float)
        if tables[1].sum() >= SMALL_GROUP and is_testable(*tables):
            yield lines.names[group], common_difference(*tables)


def _stands_out(subject: Subject, gap: Estimate) -> bool:
    return not gap.may_be_zero and abs(gap.value) > subject.rules.largest_difference


def _verdict(subject: Subject, gap: Estimate) -> str:
    if gap.may_be_zero:
        is_narrow = max(-gap.low, gap.high) <= subject.rules.largest_difference
        return STATE_NAMES[State.WITHIN_TOLERANCE if is_narrow else State.INCONCLUSIVE]
    more, under = ("More", "under") if gap.value > 0 else ("Fewer", "over")
    if _stands_out(subject, gap):
        return f"{more} {subject.phrases.positive_outcome}\nso their scores {under}state it"
    return "A small difference\nestimated within the tolerance"


def same_score_grid(subject: Subject, lines: GroupLines, bands: Bands) -> Iterator[Grid]:
    rows = [
        [
            f"{group}\nagainst {lines.reference_name}",
            _verdict(subject, gap),
            figures.with_interval(gap, figures.points),
        ]
        for group, gap in _gaps(lines, bands)
    ]
    note = (
        f"It compares the share who {subject.phrases.positive_outcome}, among people in the same "
        "band of scores. The difference is an average over the bands, with a 95% interval that is "
        "not adjusted for the number of groups. Near 0, a score means about the same."
    )
    if rows:
        header = ["Group", "At the same score", "Difference, in points"]
        yield Grid("Does a score mean the same for everyone?", header, rows, note, word_columns=2)


def same_score_remarks(subject: Subject, attribute: str) -> Iterator[str]:
    """On the group with the leading finding, and any other whose scores mean something else."""
    part, profile = subject.system.fairness.breakdowns[attribute], subject.probing.scores(attribute)
    lines = GroupLines(part)
    for group, gap in _gaps(lines, profile.bands) if any(profile.curves) else ():
        if _stands_out(subject, gap) or group == part.findings[0].group:
            side = "higher" if gap.value > 0 else "lower"
            yield (
                f"At the same score, the share who {subject.phrases.positive_outcome} is {side} in "
                f"the {group_name(group)} than in the {group_name(part.reference)}: a difference "
                f"of {figures.points(gap.value)} points (95% interval "
                f"{figures.interval(gap, figures.points)})"
                f"{', which could be chance' * gap.may_be_zero}."
            )
