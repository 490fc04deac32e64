"""An open audit: the steps down the left, and the chosen system at the top."""

from functools import cached_property, partial

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSpinBox, QStackedWidget, QTabWidget, QWidget

from fairgui.data.limits import MOST_ROWS
from fairgui.gui.data_warning import DataWarning
from fairgui.gui.disclosure import DisclosureControls
from fairgui.gui.keeper import Keeper
from fairgui.gui.menus import STEPS
from fairgui.gui.model_controls import ModelControls
from fairgui.gui.model_dialogs import edit_terms
from fairgui.gui.probe_controls import like_for_like_controls, subgroup_controls, time_controls
from fairgui.gui.report_page import ReportPage
from fairgui.gui.search_controls import SearchControls
from fairgui.gui.session import Session
from fairgui.gui.settings_dialogs import choose_combination, edit_population, edit_rules
from fairgui.gui.table_page import TablePage
from fairgui.gui.verifier import Verifier
from fairgui.gui.view_pane import Controls, ViewPane
from fairgui.gui.widgets import (
    STRETCH,
    Picker,
    StepList,
    button,
    column,
    holder,
    label,
    row,
    tooltip,
)
from fairgui.views.catalogue import VIEWS, Step, ViewKind

_ORIGINS = {
    "decision": "recorded decisions",
    "score": "recorded scores",
    "model": "trained model",
    "alternative": "alternative",
}


class Workspace(QWidget):
    # Asks for the wizard, open at the page with this name.
    setup_wanted = Signal(str)

    def __init__(self, session: Session, keeper: Keeper) -> None:
        super().__init__()
        self.session, self.keeper = session, keeper
        # Python cannot see the cycles that run through Qt's connections, so Qt must own it.
        session.setParent(self)
        self._verifier = Verifier(self, session, keeper)
        self._system = Picker("System", lambda: self._want(self._system.value))
        self._system.setMaximumWidth(420)
        # It is remembered while its model is being trained again.
        self._wanted: str | None = None
        self._system_box = holder(row(label("System", "muted", wrap=False), self._system))
        self._title = label(look="title", wrap=False)
        self.panes: dict[str, ViewPane] = {}
        self._warning = DataWarning(session, self._show_checks)

        def to_wizard(text: str, page: str) -> QWidget:
            return button(text, partial(self.setup_wanted.emit, page))

        extras: dict[str, Controls] = {
            "columns": lambda: [to_wizard("Column kinds…", "Column kinds")],
            "representation": lambda: [button("Population shares…", self._edit_population)],
            "odds": lambda: [button("Interaction terms…", partial(edit_terms, self, session))],
            "case": self._row_box,
            "groups": lambda: [to_wizard("Edit groups…", "Groups")],
            "intersections": lambda: [button("Combine…", self._combine)],
            "impact": lambda: [holder(row(DisclosureControls(session, self)))],
            "amounts": lambda: like_for_like_controls(self, session)[1:],
            "like": lambda: like_for_like_controls(self, session),
            "time": lambda: time_controls(session),
            "subgroups": lambda: subgroup_controls(self, session),
        }
        above: dict[str, Controls] = {
            "performance": lambda: [
                ModelControls(session, partial(self.setup_wanted.emit, "Inputs"))
            ],
            "frontier": lambda: [SearchControls(session)],
        }
        for kind in VIEWS:
            self.panes[kind.key] = ViewPane(
                session,
                kind,
                self._chosen_system,
                extras.get(kind.key, list),
                above.get(kind.key, list),
            )

        self._data_tabs, self._fairness_tabs = self._tabs("Data"), self._tabs("Fairness")
        buttons = [
            to_wizard("Join a second file…", "Second file"),
            to_wizard("Filter rows…", "Filter rows"),
        ]
        self._data_tabs.addTab(TablePage(session, buttons), "Table")
        self._pages = QStackedWidget()
        for page in (
            self._data_tabs,
            self._tabs("Models"),
            self._fairness_tabs,
            self._tabs("Explain"),
            self._tabs("Mitigate"),
        ):
            self._pages.addWidget(page)
        self._steps = StepList(STEPS)
        self._steps.currentRowChanged.connect(self._step_changed)

        self._saved = label(look="muted", wrap=False)
        keeper.changed.connect(self._say_if_saved)
        top = row(
            self._title,
            self._system_box,
            STRETCH,
            self._saved,
            button("Save project", keeper.save),
            button("Tolerance and tests…", self._edit_rules),
            button("Change set-up…", partial(self.setup_wanted.emit, "What to audit")),
        )
        top.insertSpacing(1, 18)
        top.setContentsMargins(24, 12, 24, 2)
        beside = column(top, self._pages, self._warning, spacing=0)
        beside.setStretch(1, 1)
        self.setLayout(row(self._steps, beside, spacing=0))
        session.changed.connect(self._offer_systems)
        self._warning.counted.connect(self._count_checks)
        self._pages.currentChanged.connect(self._note_checks_read)
        self._data_tabs.currentChanged.connect(self._note_checks_read)
        self._fairness_tabs.currentChanged.connect(self._offer_systems)
        session.changed.connect(self._offer_tabs)
        self._offer_systems()
        self._offer_tabs()
        self.go_to("Fairness" if session.plan.decision or session.plan.score else "Models")
        if session.plan.framing.tables == "local_law_144":
            # Its own tables are what was asked for, and they can differ from the Summary's ratios.
            self._fairness_tabs.setCurrentWidget(self.panes["impact"])

    @cached_property
    def report(self) -> ReportPage:
        """Made when it is first wanted, since making every page at once would stall the window."""
        self._pages.addWidget(page := ReportPage(self.session, self.keeper, self.verify))
        return page

    @property
    def step(self) -> str:
        return STEPS[self._steps.currentRow()]

    def go_to(self, step: str) -> None:
        self._steps.setCurrentRow(STEPS.index(step))

    def show_view(self, kind: ViewKind) -> ViewPane:
        pane = self.panes[kind.key]
        self.go_to(kind.step)
        for tabs in self.findChildren(QTabWidget):
            tabs.setCurrentIndex(tabs.indexOf(pane))
        return pane

    def verify(self) -> None:
        self._verifier.ask()

    def close_jobs(self) -> None:
        self.session.close()
        self.keeper.close()
        if report := self.findChild(ReportPage):
            report.close_jobs()
        self._verifier.close()
        self._warning.close_jobs()
        for pane in self.panes.values():
            pane.close_jobs()

    def _tabs(self, step: Step) -> QTabWidget:
        tabs = QTabWidget()
        tabs.setAccessibleName(f"{step} views")
        for kind in VIEWS:
            if kind.step == step:
                tabs.addTab(self.panes[kind.key], kind.tab)
        return tabs

    def _offer_tabs(self) -> None:
        plan, tabs = self.session.plan, self._fairness_tabs
        for kind in (kind for kind in VIEWS if kind.step == "Fairness"):
            tabs.setTabVisible(tabs.indexOf(self.panes[kind.key]), bool(kind.is_offered(plan)))

    def _row_box(self) -> list[QWidget]:
        box = QSpinBox(minimum=0, maximum=MOST_ROWS)
        box.setSpecialValueText("First test row")
        box.setKeyboardTracking(False)
        box.setAccessibleName("Row")
        box.valueChanged.connect(lambda number: self.panes["case"].pick(str(number or "")))
        return [label("Row", "muted", wrap=False), box]

    def _chosen_system(self) -> str:
        return self._system.value or ""

    def _step_changed(self, position: int) -> None:
        results = self.session.results
        chosen = results and results.system(self._chosen_system())
        # Only a model can be explained.
        if (
            STEPS[position] == "Explain"
            and results
            and results.main_model
            and not (chosen and chosen.model)
        ):
            self._wanted = results.main_model.key
        self._title.setText(STEPS[position])
        is_report = STEPS[position] == "Report"
        self._pages.setCurrentIndex(self._pages.indexOf(self.report) if is_report else position)
        self._offer_systems()

    def _want(self, system: str) -> None:
        self._wanted = system
        self._offer_systems()

    def _offer_systems(self) -> None:
        if results := self.session.results:
            origins = _ORIGINS | (
                {"score": "recorded amounts"} if results.plan.splits_the_amount else {}
            )
            names = {
                system.key: f"{system.name} ({origins[system.origin]})"
                for system in results.systems
            }
            # Until one has been on screen, it is the system that the report will lead with.
            usual = results.main_system.key if results.systems else None
            self._system.offer(names, self._wanted if self._wanted in names else usual)
        is_shown = self._title.text() in ("Fairness", "Explain") and self._system.count() > 0
        self._system_box.setVisible(is_shown and not self.panes["amounts"].isVisibleTo(self))
        if is_shown and self._wanted is None:
            self._wanted = self._system.value
        self._system.setToolTip(tooltip(self._system.currentText()))
        for pane in self.panes.values():
            pane.refresh()

    def _say_if_saved(self) -> None:
        self._saved.setText("Saved" if self.keeper.path and not self.keeper.is_modified else "")

    def _show_checks(self) -> None:
        self.go_to("Data")
        self._data_tabs.setCurrentWidget(self.panes["checks"])

    def _note_checks_read(self) -> None:
        is_on_data = self._pages.currentWidget() is self._data_tabs
        self._warning.set_being_read(
            is_on_data and self._data_tabs.currentWidget() is self.panes["checks"]
        )

    def _count_checks(self, number: int) -> None:
        """The number of things to look at stays beside the step, so that nobody forgets them."""
        suffix = f"  ({number})" if number else ""
        self._steps.item(STEPS.index("Data")).setText(f"Data{suffix}")
        self._data_tabs.setTabText(self._data_tabs.indexOf(self.panes["checks"]), f"Checks{suffix}")

    def _edit_rules(self) -> None:
        session = self.session
        edit_rules(
            self, session.plan.rules, lambda r: session.set_plan(replace(session.plan, rules=r))
        )

    def _edit_population(self) -> None:
        if shown := self.panes["representation"].shown:
            edit_population(self, self.session, shown.choice.picks[0])

    def _combine(self) -> None:
        choose_combination(self, self.session, self.panes["intersections"].pick)
