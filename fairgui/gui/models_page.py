"""The Models step: choosing and training models, above the view that compares them."""

from collections.abc import Callable
from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QGridLayout, QSpinBox, QWidget

from fairgui.audit.analyses import ANALYSIS_NAMES
from fairgui.core.errors import quoted
from fairgui.gui.background import TaskStatus
from fairgui.gui.session import Session
from fairgui.gui.widgets import (
    STRETCH,
    Fold,
    Picker,
    button,
    column,
    holder,
    label,
    row,
    say,
    tick_box,
)
from fairgui.models.catalogue import MODELS
from fairgui.models.oversampling import RESAMPLING_NAMES
from fairgui.views.figures import counted


class ModelsPage(QWidget):
    def __init__(
        self, session: Session, comparison: QWidget, edit_inputs: Callable[[], object]
    ) -> None:
        super().__init__()
        self._session = session
        self._ticks = {kind.key: tick_box(kind.name, self._edited) for kind in MODELS}
        self._statuses = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(18)
        grid.setVerticalSpacing(2)
        for place, kind in enumerate(MODELS):
            task = session.training[kind.key]
            status = self._statuses[kind.key] = TaskStatus(
                kind.name, task, partial(session.cancel_training, kind.key)
            )
            grid.addWidget(self._ticks[kind.key], place, 0)
            grid.addWidget(label(kind.description, "muted", wrap=False), place, 1)
            grid.addWidget(status, place, 2)
        grid.setColumnStretch(2, 1)

        self._train = button("Train", session.train, "primary")
        self._about = label(look="muted")
        actions = row(self._train, button("Choose inputs…", edit_inputs), self._about)
        actions.setStretch(2, 1)
        controls = column(grid, actions, self._settings(), spacing=6)
        controls.setContentsMargins(24, 10, 24, 0)
        self._controls = holder(controls)
        self.setLayout(column(self._controls, comparison, spacing=0))
        session.changed.connect(self._show_plan)
        self._show_plan()

    def _settings(self) -> Fold:
        self._test_share = self._number("Test share", 5, 90, suffix="%")
        self._seed = self._number("Seed", 0, 2**31 - 1)
        self._resampling = Picker("Resampling", self._edited, RESAMPLING_NAMES)
        self._analyses = {key: tick_box(name, self._edited) for key, name in ANALYSIS_NAMES.items()}
        self._slow = tick_box("SHAP interactions for forests too", self._edited)
        named = (self._test_share, self._resampling, self._seed)
        numbers = [w for field in named for w in (label(field.accessibleName(), wrap=False), field)]
        return Fold(
            "Settings",
            column(
                row(*numbers, STRETCH, spacing=12),
                row(*self._analyses.values(), self._slow, STRETCH, spacing=14),
            ),
        )

    def _number(self, name: str, lowest: int, highest: int, suffix: str = "") -> QSpinBox:
        field = QSpinBox(minimum=lowest, maximum=highest, suffix=suffix)
        field.setKeyboardTracking(False)
        field.setAccessibleName(name)
        field.valueChanged.connect(lambda _: self._edited() if field.hasFocus() else None)
        field.editingFinished.connect(self._edited)
        return field

    def _edited(self) -> None:
        plan = self._session.plan
        share_is_as_planned = self._test_share.value() == self._percent_planned()
        training = replace(
            plan.training,
            models=tuple(key for key, tick in self._ticks.items() if tick.isChecked()),
            test_size=plan.training.test_size
            if share_is_as_planned
            else self._test_share.value() / 100,
            resampling=self._resampling.value,
            analyses=tuple(key for key, tick in self._analyses.items() if tick.isChecked()),
            slow_interactions=self._slow.isChecked(),
        )
        self._session.set_plan(replace(plan, training=training, seed=self._seed.value()))

    def _percent_planned(self) -> int:
        """A saved plan may hold a share that the field cannot show exactly."""
        return min(max(round(100 * self._session.plan.training.test_size), 5), 90)

    def _show_plan(self) -> None:
        session, plan = self._session, self._session.plan
        self._controls.setVisible(plan.outcome is not None)
        for key, tick in self._ticks.items():
            tick.setChecked(key in plan.training.models)
            self._statuses[key].update_to(session.status_of(key))
        for analysis, tick in self._analyses.items():
            tick.setChecked(analysis in plan.training.analyses)
        self._slow.setChecked(plan.training.slow_interactions)
        self._resampling.choose(plan.training.resampling)
        for field, value in ((self._test_share, self._percent_planned()), (self._seed, plan.seed)):
            if not field.hasFocus():
                field.setValue(value)
        self._train.setEnabled(bool(session.untrained))
        left_out = session.latest.left_out
        inputs = counted(
            len(session.table.names) - len({*plan.audited_columns, *left_out}), "input"
        )
        screened = [name for name in left_out if name not in plan.training.exclude]
        about = f"Models predict “{plan.outcome and plan.outcome.column}” from {inputs}."
        about += f" The checks left out {quoted(screened, 4)}." if screened else ""
        say(self._about, about if plan.training.models else "Tick a model to train it.")
