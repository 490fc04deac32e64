"""Choosing and training models."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QWidget

from fairgui.audit.presets import PRESETS
from fairgui.audit.training_plan import Training
from fairgui.core.errors import quoted
from fairgui.gui.background import TaskStatus
from fairgui.gui.session import Session
from fairgui.gui.training_settings import TrainingSettings
from fairgui.gui.widgets import Fold, Picker, button, column, holder, label, row, tick_box, tooltip
from fairgui.models.catalogue import MODELS
from fairgui.views.figures import counted


class ModelControls(QWidget):
    def __init__(self, session: Session, edit_inputs: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._ticks = {kind.key: tick_box(kind.name, self._ticked) for kind in MODELS}
        self._statuses = {}
        grid, height = QGridLayout(), (len(MODELS) + 1) // 2
        grid.setHorizontalSpacing(12)
        grid.setVerticalSpacing(1)
        for place, kind in enumerate(MODELS):
            across, down = divmod(place, height)
            cancel = partial(session.cancel_training, kind.key)
            self._statuses[kind.key] = TaskStatus(kind.name, session.training[kind.key], cancel)
            self._ticks[kind.key].setToolTip(tooltip(kind.description))
            grid.addWidget(self._ticks[kind.key], down, 2 * across)
            grid.addWidget(self._statuses[kind.key], down, 2 * across + 1)
            grid.setColumnStretch(2 * across + 1, 1)

        self._train = button("Train", session.train, "primary")
        self._preset = Picker("Preset", self._preset_picked)
        self._about = label(look="muted")
        actions = row(self._train, self._preset, button("Choose inputs…", edit_inputs), self._about)
        actions.setStretch(3, 1)
        controls = column(
            grid, actions, Fold("Advanced", column(TrainingSettings(session))), spacing=4
        )
        controls.setContentsMargins(24, 10, 24, 0)
        self._controls = holder(controls)
        self.setLayout(column(self._controls))
        session.changed.connect(self._show_plan)
        self._show_plan()

    def _set(self, training: Training) -> None:
        self._session.set_plan(replace(self._session.plan, training=training))

    def _ticked(self) -> None:
        models = tuple(key for key, tick in self._ticks.items() if tick.isChecked())
        self._set(replace(self._session.plan.training, models=models))

    def _preset_picked(self) -> None:
        if preset := self._preset.value:
            self._set(preset.applied_to(self._session.plan.training))

    def _show_plan(self) -> None:
        session, plan = self._session, self._session.plan
        self._controls.setVisible(plan.outcome is not None)
        for kind in MODELS:
            self._ticks[kind.key].setChecked(kind.key in plan.training.models)
            self._statuses[kind.key].update_to(session.status_of(kind.key) or kind.description)
        in_force = next((p for p in PRESETS if p.applied_to(plan.training) == plan.training), None)
        presets = {preset: preset.name for preset in PRESETS}
        self._preset.offer(
            presets if in_force else {None: "Your own settings", **presets}, in_force
        )
        self._train.setEnabled(bool(session.untrained))

        left_out = session.latest.left_out
        inputs = counted(
            len(session.table.names) - len({*plan.audited_columns, *left_out}), "input"
        )
        about = f"Predicting “{plan.outcome and plan.outcome.column}” from {inputs}."
        if screened := [name for name, why in left_out.items() if why != "by choice"]:
            about += f" The checks left out {quoted(screened, 2)}."
        if suspects := session.latest.suspects:
            about += f" {quoted(suspects, 2)} may give the outcome away: see Data > Checks."
        self._about.setText(about if plan.training.models else "Tick a model to train it.")
