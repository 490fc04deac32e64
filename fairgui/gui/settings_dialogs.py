"""Dialogs that change how gaps are judged, and which combinations are audited."""

from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtWidgets import (
    QCheckBox,
    QDialogButtonBox,
    QDoubleSpinBox,
    QFormLayout,
    QWidget,
)

from fairgui.data.groups import NOT_RECORDED
from fairgui.fairness.counts import JOINER
from fairgui.fairness.rules import Rules
from fairgui.gui.dialogs import opened
from fairgui.gui.session import Session
from fairgui.gui.widgets import label, scrolling, tick_box


def edit_rules(parent: QWidget, rules: Rules, on_edit: Callable[[Rules], object]) -> None:
    form = QFormLayout()

    def field(
        name: str, value: float, span: tuple[float, float], step: float, digits: int
    ) -> QDoubleSpinBox:
        box = QDoubleSpinBox(decimals=digits, minimum=span[0], maximum=span[1], singleStep=step)
        box.setValue(value)
        box.setAccessibleName(name)
        form.addRow(name, box)
        return box

    lowest = field("Lowest ratio of decision rates", rules.lowest_ratio, (0.01, 1), 0.05, 3)
    highest = field("Highest ratio of decision rates", rules.highest_ratio, (1, 100), 0.05, 3)
    points = field(
        "Largest gap in other rates, in points", 100 * rules.largest_difference, (0, 100), 1, 2
    )
    alpha = field("Significance level", rules.alpha, (0.0001, 0.5), 0.01, 4)
    draws = field("Bootstrap and permutation draws", rules.draws, (0, 100_000), 1000, 0)
    all_pairs = QCheckBox("Compare every pair of groups, not only each with the reference")
    all_pairs.setChecked(rules.all_pairs)
    to_highest = QCheckBox("The default reference is the group with the highest favourable rate")
    to_highest.setChecked(rules.highest_rate_is_reference)
    adverse = QCheckBox("Judge the adverse rate as well as the favourable one")
    adverse.setChecked(rules.judges_adverse_rate)

    def accept() -> None:
        edited = Rules(
            lowest_ratio=round(lowest.value(), 3),
            highest_ratio=round(highest.value(), 3),
            largest_difference=round(points.value() / 100, 4),
            alpha=round(alpha.value(), 4),
            draws=round(draws.value()),
            all_pairs=all_pairs.isChecked(),
            highest_rate_is_reference=to_highest.isChecked(),
            judges_adverse_rate=adverse.isChecked(),
        )
        on_edit(edited)

    about = label(
        "A gap is a disparity when it is beyond the tolerance and significant. The report states "
        "these settings, and any change made to them after the results were seen.",
        "muted",
    )
    opened(parent, "Tolerance and tests", [about, form, all_pairs, to_highest, adverse], accept)


def edit_population(parent: QWidget, session: Session, attribute: str) -> None:
    grouping = session.latest.grouping(attribute)
    entered = {group: share for name, group, share in session.plan.population if name == attribute}
    form, fields = QFormLayout(), {}
    for group in (group for group in grouping.groups if group != NOT_RECORDED):
        field = fields[group] = QDoubleSpinBox(decimals=2, maximum=100, suffix="%")
        field.setSpecialValueText("not known")
        field.setValue(100 * entered.get(group, 0))
        field.setAccessibleName(group)
        form.addRow(label(group), field)

    def check() -> None:
        total = sum(field.value() for field in fields.values())
        sum_up.setText(
            f"They add up to {total:.2f}%{', which is too much' if total > 100.5 else ''}."
        )
        buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(total <= 100.5)

    def accept() -> None:
        others = [entry for entry in session.plan.population if entry[0] != attribute]
        shares = [(attribute, g, round(f.value() / 100, 4)) for g, f in fields.items() if f.value()]
        session.set_plan(replace(session.plan, population=(*others, *shares)))

    about = label(
        f"Each group's share of the population that the data should reflect, by {attribute}.",
        "muted",
    )
    sum_up = label()
    buttons = opened(parent, "Population shares", [about, scrolling(form), sum_up], accept)
    for field in fields.values():
        field.valueChanged.connect(lambda _: check())
    check()


def choose_combination(parent: QWidget, session: Session, show: Callable[[str], None]) -> None:
    """Show any two or more attributes together, and add them to the audit if they are new to it."""

    def chosen() -> tuple[str, ...]:
        return tuple(name for name, tick in ticks.items() if tick.isChecked())

    def accept() -> None:
        plan = session.plan
        kept = [combination for combination, tick in further.items() if tick.isChecked()]
        if len(chosen()) > 2:
            kept.append(chosen())
        show(JOINER.join(chosen()))
        session.set_plan(replace(plan, combinations=tuple(kept)))

    def check() -> None:
        buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(len(chosen()) != 1)

    ticks = {name: tick_box(name, check) for name in session.plan.attributes}
    further = {c: tick_box(f"Keep {JOINER.join(c)}", check) for c in session.plan.combinations}
    for tick in further.values():
        tick.setChecked(True)
    about = label(
        "Tick two or more attributes. Every pair is already audited. A combination of three or "
        "more joins the audit and the report, and its tests count when p is adjusted.",
        "muted",
    )
    buttons = opened(
        parent, "Combine attributes", [about, *ticks.values(), *further.values()], accept
    )
