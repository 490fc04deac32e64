"""What the search for alternatives should look for, and starting it."""

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDoubleSpinBox, QGridLayout, QWidget

from fairgui.audit.frontier import base_name
from fairgui.core.errors import in_words
from fairgui.fairness.counts import JOINER
from fairgui.fairness.measures import GAP_RATES
from fairgui.fairness.metrics import metrics
from fairgui.gui import dialogs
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
    tick_box,
    tooltip,
)
from fairgui.mitigation.catalogue import METHODS

_WHY_LEAVE_OUT = (
    "In many settings the law forbids a protected attribute as an input. Each alternative to a "
    "model is fitted without it, and compared with the model as it is."
)


class SearchControls(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._target = Picker("Attribute", self._target_picked)
        self._gap = Picker("Gap in", lambda: self._change(gap=self._gap.value))
        self._bases = Picker("Start from", lambda: self._change(bases=self._bases.value))
        self._give_up = QDoubleSpinBox(decimals=1, maximum=100, singleStep=0.5, suffix=" points")
        self._give_up.setKeyboardTracking(False)
        self._give_up.setAccessibleName("Accuracy to give up")
        self._give_up.valueChanged.connect(
            lambda value: self._change(give_up=round(value / 100, 3))
        )
        self._ticks, grid = {}, QGridLayout()
        for place, method in enumerate(METHODS):
            tick = self._ticks[method.key] = tick_box(method.name, self._ticked)
            tick.setChecked(True)
            tick.setToolTip(tooltip(method.description))
            grid.addWidget(tick, *divmod(place, 5))
        self._leave_out = Picker("Inputs to leave out", self._ticked)
        self._leave_out.setToolTip(tooltip(_WHY_LEAVE_OUT))
        self._leave_out_box = holder(row(label("Inputs to leave out", wrap=False), self._leave_out))
        self._search = button("Search for alternatives", self._start, "primary")
        self._status = TaskStatus("the search", session.searching, session.cancel_search)

        fields = (self._target, self._gap, self._give_up, self._bases)
        named = (w for field in fields for w in (label(field.accessibleName(), wrap=False), field))
        actions = row(self._leave_out_box, self._search, self._status, spacing=12)
        actions.setStretch(2, 1)
        controls = column(
            row(*named, STRETCH, spacing=10), Fold("Methods", grid, actions), spacing=4
        )
        controls.setContentsMargins(24, 10, 24, 0)
        self._controls = holder(controls)
        self.setLayout(column(self._controls))
        session.changed.connect(self._show_plan)
        self._show_plan()

    @property
    def _methods(self) -> tuple[str, ...]:
        return tuple(key for key, tick in self._ticks.items() if tick.isChecked())

    @property
    def _aimed_at(self) -> tuple[str, ...]:
        results = self._session.results
        return results.aimed_at if results else self._session.plan.target

    def _change(self, **changes: object) -> None:
        plan = self._session.plan
        self._session.set_plan(replace(plan, mitigation=replace(plan.mitigation, **changes)))

    def _target_picked(self) -> None:
        # What was chosen to narrow one attribute's gaps is no choice for another.
        target, has_chosen = self._target.value, bool(self._session.plan.mitigation.chosen)
        warning = "Aiming at another attribute gives up the alternatives that you have chosen."
        if target == self._aimed_at:
            return
        if has_chosen and not dialogs.choose(self, warning, {"Give them up": True}):
            self._show_plan()
        else:
            self._change(target=target, chosen=())

    def _ticked(self) -> None:
        # A plan has methods only once a search has been asked for.
        if self._session.plan.mitigation.methods:
            self._change(methods=self._methods, leaves_out=self._leave_out.value)
        else:
            self._show_plan()

    def _start(self) -> None:
        self._change(
            methods=self._methods,
            leaves_out=self._leave_out.value,
            target=self._target.value,
            bases=self._bases.value,
        )
        self._session.search()

    def _show_plan(self) -> None:
        session, plan, wanted = self._session, self._session.plan, self._session.plan.mitigation
        self._controls.setVisible(bool(plan.mitigable))
        targets = (*zip(plan.attributes), *plan.intersections)
        self._target.offer({names: JOINER.join(names) for names in targets}, self._aimed_at)
        rates = {key: metrics(plan.positive_is)[key].name for key in GAP_RATES}
        self._gap.offer({"any": "The worst rate", **rates}, wanted.gap)
        bases = session.results.searched_from if session.results else wanted.bases
        starts = (*zip(plan.mitigable), *filter(None, [bases]))
        names = {keys: in_words(base_name(plan, key) for key in keys) for keys in starts}
        self._bases.offer(
            names | {plan.mitigable: "Every system"} if len(plan.mitigable) > 1 else names, bases
        )
        if round(self._give_up.value() / 100, 3) != wanted.give_up:
            with QSignalBlocker(self._give_up):
                self._give_up.setValue(100 * wanted.give_up)
        for key, tick in self._ticks.items() if wanted.methods else ():
            tick.setChecked(key in wanted.methods)
        left_out = {
            "all": "Every protected attribute",
            "target": f"{in_words(self._aimed_at)} alone",
            "nothing": "Nothing: keep every input",
        }
        picked = wanted.leaves_out if wanted.methods else self._leave_out.value
        self._leave_out.offer(left_out, picked or "all")
        self._leave_out_box.setVisible(bool(plan.training.models))
        results = session.results
        is_done = bool(wanted.methods and results and results.has_every_alternative)
        self._search.setEnabled(bool(self._methods) and not (is_done or session.searching.progress))
        self._status.update_to("Done" if is_done else "Cancelled" * session.search_was_cancelled)
