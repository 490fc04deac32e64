"""What an alternative changes, in tables: gaps besides the leading one, and who gains."""

from collections.abc import Iterator, Sequence

from fairgui.audit.comparing import Change, Comparison, gains_and_losses
from fairgui.audit.results import System
from fairgui.data.sides import POSITIVE
from fairgui.document.blocks import Badge, Cell, Grid
from fairgui.fairness.counts import JOINER
from fairgui.fairness.results import Gap
from fairgui.fairness.rules import SMALL_GROUP, State
from fairgui.mitigation.trial import Groups
from fairgui.views.change_in_words import on_target
from fairgui.views.change_phrases import signed, with_reach
from fairgui.views.figures import decimal, gap_size, people, points
from fairgui.views.findings import STATE_NAMES, marked, small_note, written_ratio
from fairgui.views.phrases import outcome_phrases
from fairgui.views.subject import Dataset

_MOST_NOTABLE = 12
_EVERY_GAP = "Every gap before and after"
_BEYOND = " *"
_MOVES = (("gain", "the favourable decision"), ("lose", "it"))


def notable_gaps(data: Dataset, found: Comparison) -> Iterator[Grid]:
    """A list of gaps that narrowed could pass for a list of disparities that are mended."""

    def is_worse(change: Change) -> bool:
        is_far_wider = change.size.value > data.plan.rules.largest_difference
        is_disparity = change.findings[1].state == State.DISPARITY
        return is_disparity or change.is_reversed or change.size.low > 0 or is_far_wider

    def is_better(change: Change) -> bool:
        return change.findings[0].state == State.DISPARITY or change.size.high < 0

    changes = list(dict.fromkeys((*on_target(data, found), *found.changes)))
    notable = list(dict.fromkeys((*filter(is_worse, changes), *filter(is_better, changes))))
    if shown := [change for change in changes if change in notable[:_MOST_NOTABLE]]:
        more = f", with {len(notable) - len(shown):,} more like these" * (len(notable) > len(shown))
        note = f"“{_EVERY_GAP}” has the other gaps{more}."
        yield _gaps_grid(data, "Disparities, and gaps that changed most", shown, note)


def every_gap(data: Dataset, found: Comparison) -> Grid:
    note = (
        f"A gap is listed if {SMALL_GROUP} people or more are behind each rate, or if either "
        "system shows a disparity in it."
    )
    return _gaps_grid(data, _EVERY_GAP, found.changes, note)


def _gaps_grid(data: Dataset, title: str, changes: Sequence[Change], note: str) -> Grid:
    rows: list[list[Cell]] = [
        [
            f"{marked(c.before.group, min(c.before.table[1::2]))}\nagainst {c.before.reference}",
            f"{c.before.metric.name}\nby {c.before.attribute}",
            *(_standing(data, *side) for side in zip(c.ends, c.findings, strict=True)),
            _course(c),
        ]
        for c in changes
    ]
    others = "Other intersections" if len(data.plan.target) > 1 else "Intersections"
    note = f"On the test rows. Changes are in points, with paired 95% intervals. {note}"
    note += f" {others} are not listed." * (len(data.plan.protected) > 1)
    if any(c.size.low < -abs(c.before.difference.value) for c in changes):
        note += " An interval can reach past the size of a gap, since that is uncertain too."
    if any(_is_unproven(finding) for change in changes for finding in change.findings):
        note += f"{_BEYOND}\N{NO-BREAK SPACE}Estimated beyond the tolerance, but not "
        note += "significant once the number of comparisons is allowed for."
    header = ["Group", "Rate", "Before", "After", "Change in size"]
    return Grid(title, header, rows, small_note(rows, note), word_columns=2)


def _is_unproven(finding: Gap) -> bool:
    return finding.state == State.INCONCLUSIVE and finding.beyond_tolerance


def _standing(data: Dataset, gap: Gap, finding: Gap) -> Badge:
    size = f"{points(gap.difference.value, data.plan.rules.bounds(by_ratio=False))} points"
    if gap.metric.is_decision_rate:
        is_other = finding.beyond_tolerance and not gap.beyond_tolerance
        name = f"{finding.metric.key.partition('_')[0]} " * is_other
        ratio = (finding if is_other else gap).ratio.value
        size += f", {name}ratio {written_ratio(data.plan.rules, ratio)}"
    state = STATE_NAMES[finding.state] + _BEYOND * _is_unproven(finding)
    return Badge(f"{state}\n{size}", finding.state.value)


def _course(change: Change) -> Cell:
    size, amount = change.size, with_reach(change.size)
    if size.low == -size.high:
        # A gap that may have changed its sign has only a limit on how far it moved.
        amount = f"{signed(size.value)} (up to {gap_size(size.high)} either way)"
    if change.is_reversed:
        return Badge(f"Reversed\n{amount}", "disparity")
    if size.may_be_zero:
        return f"{'Wider, within' if size.value > 0 else 'Within'} noise\n{amount}"
    if size.value > 0:
        return Badge(f"Wider\n{amount}", "disparity")
    # A decision rate is judged by its ratio, which can grow as the points shrink.
    return Badge(f"Narrower{' in points' * change.before.metric.is_decision_rate}\n{amount}", "ink")


def who_gains(data: Dataset, found: Comparison, system: System) -> Grid:
    """By every attribute, since a group of another may pay for what the target's gain."""
    rows = []
    for names in dict.fromkeys((data.plan.target, *zip(data.plan.attributes))):
        groups = Groups.named(data.results.groupings, names)
        of_row = groups.of(found.rows)
        for at in sorted(set(of_row.tolist())):
            own = found.rows[of_row == at]
            gain, lose = gains_and_losses(
                data.plan, found.base.sides.of_row[own], system.sides.of_row[own]
            )
            counts = (f"{count:,}" for count in (len(own), gain, lose))
            net = decimal(gain - lose, 0, signed=True)
            rows.append([JOINER.join(names), marked(groups.labels[at], len(own)), *counts, net])
    note = "To gain is to go from the adverse decision to the favourable one."
    header = ["By", "Group", "People", "Gain", "Lose", "Net"]
    return Grid("Who gains and who loses", header, rows, small_note(rows, note), word_columns=2)


def gains_in_all(data: Dataset, found: Comparison, system: System) -> str:
    """With the outcomes of those people, since a small change in accuracy can hide many errors."""
    plan, outcome = data.plan, data.results.outcome
    assert outcome is not None
    old, new, truth = (
        each.of_row[found.rows] for each in (found.base.sides, system.sides, outcome)
    )
    is_positive = truth == POSITIVE
    totals = gains_and_losses(plan, old, new)
    positives = gains_and_losses(plan, old[is_positive], new[is_positive])
    said = (
        f"{people(total)} {verb}{'s' * (total == 1)} {what} (of whom {positive:,} "
        f"{outcome_phrases(plan, outcome)[0]})"
        if total
        else f"nobody {verb}s {what}"
        for (verb, what), total, positive in zip(_MOVES, totals, positives, strict=True)
    )
    return f"In all, {', and '.join(said)}."
