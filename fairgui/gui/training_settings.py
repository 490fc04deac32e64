"""The Models step's Advanced fold."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox, QWidget

from fairgui.audit.analyses import ANALYSIS_NAMES
from fairgui.gui.model_dialogs import edit_grids, edit_terms
from fairgui.gui.session import Session
from fairgui.gui.widgets import STRETCH, Picker, button, column, label, row, tick_box
from fairgui.models.oversampling import RESAMPLING_NAMES

_IMPUTATIONS = {"marked": "Keep apart", "plain": "Fill with No or the median"}
# Each field's name, range, and how many steps of the box make one.
_NUMBERS = {
    "test_size": ("Test share", 5, 90, 100),
    "folds": ("Folds", 2, 20, 1),
    "cutoff": ("Cut-off", 1, 99, 100),
}
_SWITCHES = {
    "protected_are_inputs": "Protected attributes are inputs",
    "cross_fit": "Cross-fit, so that every row is audited (five times slower)",
    "slow_interactions": "SHAP interactions for forests too",
}


class TrainingSettings(QWidget):
    """Each control changes its own field only, so a saved plan's other values stay as they are."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._numbers = {}
        for field, (name, lowest, highest, steps) in _NUMBERS.items():
            self._numbers[field] = _box(name, lowest, highest, "%" if steps == 100 else "")
            self._numbers[field].valueChanged.connect(partial(self._number_edited, field, steps))
        self._seed = _box("Seed", 0, 2**31 - 1, "")
        self._seed.valueChanged.connect(
            lambda seed: session.set_plan(replace(session.plan, seed=seed))
        )
        self._pickers = {
            "imputation": Picker("Empty cells", partial(self._picked, "imputation"), _IMPUTATIONS),
            "resampling": Picker(
                "Resampling", partial(self._picked, "resampling"), RESAMPLING_NAMES
            ),
        }
        self._switches = {
            field: tick_box(text, partial(self._switched, field))
            for field, text in _SWITCHES.items()
        }
        self._analyses = {
            key: tick_box(name, self._analyses_edited) for key, name in ANALYSIS_NAMES.items()
        }

        def named(*fields: QWidget) -> list[QWidget]:
            return [
                w for field in fields for w in (label(field.accessibleName(), wrap=False), field)
            ]

        dialogs = (
            button("Grids…", partial(edit_grids, self, session)),
            button("Interaction terms…", partial(edit_terms, self, session)),
        )
        *switches, slow = self._switches.values()
        self.setLayout(
            column(
                row(*named(*self._numbers.values(), self._seed), *dialogs, STRETCH, spacing=10),
                row(*named(*self._pickers.values()), STRETCH, spacing=10),
                row(*switches, STRETCH, spacing=14),
                row(*self._analyses.values(), slow, STRETCH, spacing=12),
                spacing=5,
            )
        )
        session.changed.connect(self._show_plan)
        self._show_plan()

    def _change(self, **changes: object) -> None:
        plan = self._session.plan
        self._session.set_plan(replace(plan, training=replace(plan.training, **changes)))

    def _number_edited(self, field: str, steps: int, value: int) -> None:
        self._change(**{field: value if steps == 1 else value / steps})

    def _picked(self, field: str) -> None:
        self._change(**{field: self._pickers[field].value})

    def _switched(self, field: str) -> None:
        self._change(**{field: self._switches[field].isChecked()})

    def _analyses_edited(self) -> None:
        self._change(
            analyses=tuple(key for key, tick in self._analyses.items() if tick.isChecked())
        )

    def _show_plan(self) -> None:
        plan, training = self._session.plan, self._session.plan.training
        values = {
            box: round(getattr(training, f) * _NUMBERS[f][3]) for f, box in self._numbers.items()
        }
        for box, value in (values | {self._seed: plan.seed}).items():
            # Setting an unchanged value would wipe out what is being typed.
            if box.value() != value:
                with QSignalBlocker(box):
                    box.setValue(value)
        self._numbers["test_size"].setEnabled(not training.cross_fit)
        for field, picker in self._pickers.items():
            picker.choose(getattr(training, field))
        for field, switch in self._switches.items():
            switch.setChecked(getattr(training, field))
        for key, tick in self._analyses.items():
            tick.setChecked(key in training.analyses)


def _box(name: str, lowest: int, highest: int, suffix: str) -> QSpinBox:
    box = QSpinBox(minimum=lowest, maximum=highest, suffix=suffix)
    box.setKeyboardTracking(False)
    box.setAccessibleName(name)
    return box
