"""The account of every row: read, set aside for a reason, or audited."""

from collections.abc import Mapping

from fairgui.audit.results import Results, System
from fairgui.audit.systems import FOR_TRAINING
from fairgui.data.sides import NEITHER
from fairgui.data.table import Joined
from fairgui.document.blocks import Grid
from fairgui.fairness.metrics import KNOWN
from fairgui.views.figures import counted, mid_sentence


def row_account(results: Results) -> Grid:
    table = results.table
    # Models share their test rows, so one column serves them all.
    systems: dict[str, System] = {_column(results, system): system for system in results.systems}

    def same(label: str, count: int) -> list[str]:
        return [label, *[f"{count:,}"] * max(len(systems), 1)]

    def set_aside(reasons: Mapping[str, int]) -> list[list[str]]:
        return [same(_set_aside(reason), count) for reason, count in reasons.items()]

    rows = [same("Rows read", table.rows_read), *set_aside(table.skipped)]
    if table.people_counted is not None:
        rows.append(same("People that the rows stand for", table.people_counted))
    rows += set_aside(table.set_aside)
    neither = [system.sides.neither for system in systems.values()]
    for reason in dict.fromkeys(reason for reasons in neither for reason in reasons):
        rows.append([_set_aside(reason), *(f"{reasons.get(reason, 0):,}" for reasons in neither)])
    unit = "Rows" if table.people_counted is None else "People"
    if not systems:
        return Grid("Row account", ["", "The file"], [*rows, same(f"{unit} left", table.row_count)])
    rows.append([f"{unit} audited", *(f"{system.audited:,}" for system in systems.values())])
    if results.outcome and (results.outcome.of_row == NEITHER).any():
        unknown = (s.audited - int(s.people[list(KNOWN)].sum()) for s in systems.values())
        rows.append(["Of those, with no usable outcome", *(f"{count:,}" for count in unknown)])
    amount = None if results.plan.splits_the_amount else results.plan.amount
    note = f"The means of “{amount.column}” use every row that has one." if amount else ""
    return Grid("Row account", ["", *systems], rows, note)


def _column(results: Results, system: System) -> str:
    if system.is_recorded:
        return f"“{system.name}”"
    key = system.alternative.base if system.alternative else system.key
    return "Models" if key in results.plan.training.models else "Other cut-offs"


def _set_aside(reason: str) -> str:
    return reason if reason == FOR_TRAINING else f"Set aside: {mid_sentence(reason)}"


def join_account(joined: Joined) -> list[tuple[str, str]]:
    return [
        ("Matched", f"{counted(joined.matched_rows, 'row')} of the first file"),
        (
            "Not matched",
            f"{counted(joined.unmatched_rows, 'row')} of the first file, and "
            f"{counted(joined.unused_keys, 'key')} of the second",
        ),
        (
            "Repeated keys",
            f"{joined.shared_keys:,} on several rows of the first file, and "
            f"{joined.repeated_keys:,} on differing rows of the second",
        ),
    ]
