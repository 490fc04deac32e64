"""Dialogs for the values that tuning tries, and for logistic regression's terms."""

import re

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QWidget,
)

from fairgui.audit.training_plan import Training
from fairgui.core.errors import UserError
from fairgui.data.numbers import plain_number
from fairgui.fairness.counts import JOINER
from fairgui.gui.dialogs import opened
from fairgui.gui.session import Session
from fairgui.gui.widgets import STRETCH, Part, Picker, button, label, row, scrolling, tick_state
from fairgui.models.catalogue import MODELS


def edit_grids(parent: QWidget, session: Session) -> None:
    form, fields = QFormLayout(), {}
    for kind in (kind for kind in MODELS if kind.grid):
        form.addRow(label(kind.name, "heading"))
        for name, values in session.plan.training.grid(kind).items():
            field = fields[kind.key, name, kind.grid[name].values] = QLineEdit(
                ", ".join(map(plain_number, values))
            )
            field.setAccessibleName(f"{kind.name}: {name}")
            hint = kind.grid[name].about
            form.addRow(f"{name} ({hint})" if hint else name, field)

    def edited() -> Training:
        grids = []
        for (model, name, default), field in fields.items():
            try:
                values = (
                    tuple(map(float, filter(None, re.split(r"[,;\s]+", field.text())))) or default
                )
            except ValueError:
                raise UserError(f"“{name}” needs numbers.", "Separate them with commas.") from None
            grids += [(model, name, values)] if values != default else []
        training = replace(session.plan.training, grids=tuple(grids))
        training.check()
        return training

    def check() -> None:
        try:
            edited()
            problem.clear()
        except UserError as error:
            problem.setText(str(error))
        buttons.button(QDialogButtonBox.StandardButton.Ok).setEnabled(not problem.text())

    about = label(
        "Every combination is tried, and the best by cross-validated AUC is kept.", "muted"
    )
    problem, area = label(look="problem"), scrolling(form)
    area.setMinimumSize(520, 420)
    buttons = opened(
        parent,
        "Grids",
        [about, area, problem],
        lambda: session.set_plan(replace(session.plan, training=edited())),
    )
    for field in fields.values():
        field.textEdited.connect(lambda _: check())


def edit_terms(parent: QWidget, session: Session) -> None:
    plan = session.plan
    unused = {*plan.audited_columns, *session.latest.left_out}
    inputs = {name: name for name in session.table.names if name not in unused}
    pairs = list(plan.training.interaction_terms)
    first, second = (Picker(name, lambda: None, inputs) for name in ("First input", "Second input"))
    second.setCurrentIndex(min(1, len(inputs) - 1))
    terms, used = QListWidget(), QListWidget()
    terms.setAccessibleName("Interaction terms")
    used.setAccessibleName("Inputs of the regression")
    terms.addItems([JOINER.join(pair) for pair in pairs])
    for name in inputs:
        QListWidgetItem(name, used).setCheckState(
            tick_state(name not in plan.training.logistic_without)
        )

    def add() -> None:
        pair = first.value, second.value
        if pair[0] != pair[1] and pair not in pairs and pair[::-1] not in pairs:
            pairs.append(pair)
            terms.addItem(JOINER.join(pair))

    def remove() -> None:
        if pairs:
            at = terms.currentRow() % len(pairs)
            terms.takeItem(at)
            del pairs[at]

    def accept() -> None:
        without = (
            name
            for at, name in enumerate(inputs)
            if used.item(at).checkState() != Qt.CheckState.Checked
        )
        training = replace(
            session.plan.training, interaction_terms=tuple(pairs), logistic_without=tuple(without)
        )
        session.set_plan(replace(session.plan, training=training))
        session.train()

    adding, removing = button("Add", add), button("Remove", remove)
    for picker in (first, second):
        picker.activated.connect(lambda _: adding.setEnabled(first.value != second.value))
    adding.setAutoDefault(False)
    removing.setAutoDefault(False)
    parts: list[Part] = [
        label(
            "An interaction lets one input's effect depend on another, in logistic regression.",
            "muted",
        ),
        row(first, label("×", wrap=False), second, adding, removing, STRETCH),
        terms,
        label("Untick an input to leave it out of the regression only.", "muted"),
        used,
    ]
    opened(parent, "Interaction terms", parts, accept)
