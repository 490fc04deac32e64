"""The controls above the tabs that need more columns: strata, controls, dates and subgroups."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from fairgui.audit.probing import searchable_columns
from fairgui.gui.dialogs import opened
from fairgui.gui.session import Session
from fairgui.gui.widgets import Picker, button, holder, label, row, tick_state
from fairgui.probes.trends import MONTHS_IN, holds_years


def _change(session: Session, **changes: object) -> None:
    plan = session.plan
    session.set_plan(replace(plan, probes=replace(plan.probes, **changes)))


def _choose_columns(
    parent: QWidget,
    texts: tuple[str, str],
    offered: Iterable[str],
    ticked: Sequence[str],
    on_accept: Callable[[tuple[str, ...]], None],
) -> None:
    names, columns = list(dict.fromkeys([*ticked, *offered])), QListWidget()
    columns.setAccessibleName("Columns")
    columns.setSpacing(2)
    for name in names:
        QListWidgetItem(name, columns).setCheckState(tick_state(name in ticked))

    def accept() -> None:
        states = (columns.item(at).checkState() for at in range(len(names)))
        pairs = zip(names, states, strict=True)
        on_accept(tuple(name for name, state in pairs if state == Qt.CheckState.Checked))

    opened(parent, texts[0], [label(texts[1], "muted"), columns], accept)


def like_for_like_controls(parent: QWidget, session: Session) -> list[QWidget]:
    def choose(field: str, title: str, about: str) -> None:
        plan = session.plan
        offered = [column.name for column in searchable_columns(session.latest)]
        offered += [*plan.attributes, *(role.column for role in (plan.score, plan.outcome) if role)]
        _choose_columns(
            parent,
            (title, about),
            (name for name in offered if not (plan.amount and name == plan.amount.column)),
            getattr(plan.probes, field),
            lambda names: _change(session, **{field: names}),
        )

    strata = (
        "Compare within",
        "People are compared only with others who have the same value, such as the same job. Tick "
        "several columns to match on them all. Amounts are put in ten ranges.",
    )
    controls = (
        "Control for",
        "Tick the factors that the decision may rightly depend on, and that were known before it. "
        "If a column's numbers are only labels, such as branch 17, first make it a Category under "
        "Data > Columns > Column kinds.",
    )
    return [
        button("Compare within…", partial(choose, "strata", *strata)),
        button("Control for…", partial(choose, "controls", *controls)),
    ]


def subgroup_controls(parent: QWidget, session: Session) -> list[QWidget]:
    def toggle() -> None:
        _change(session, finds_subgroups=not session.plan.probes.finds_subgroups)

    def choose() -> None:
        names = [column.name for column in searchable_columns(session.latest)]
        chosen = session.plan.probes.subgroup_columns
        about = "The protected attributes are always searched. Leave out anything that came later."
        _choose_columns(
            parent,
            ("Columns to search", about),
            names,
            names if chosen is None else chosen,
            lambda ticked: _change(session, subgroup_columns=ticked, finds_subgroups=True),
        )

    def show_plan() -> None:
        is_on = session.plan.probes.finds_subgroups
        search.setText("Drop search" if is_on else "Find hidden subgroups")

    search = button("", toggle)
    session.changed.connect(show_plan)
    show_plan()
    return [search, button("Columns…", choose)]


def time_controls(session: Session) -> list[QWidget]:
    def show_plan() -> None:
        probes, columns = session.plan.probes, session.table.columns.values()
        names = [c.name for c in columns if c.kind == "date" or holds_years(c)]
        names += filter(None, [probes.date])
        empty = "Choose the dates" if names else "No column of dates"
        date.offer({None: empty} | {name: name for name in names}, probes.date)
        period.choose(probes.period)

    date = Picker("Dates", lambda: _change(session, date=date.value))
    date.setMaximumWidth(170)
    periods = {None: "Automatic"} | {name: f"By {name}" for name in MONTHS_IN}
    period = Picker("Period", lambda: _change(session, period=period.value), periods)
    session.changed.connect(show_plan)
    show_plan()
    return [holder(row(date, period))]
