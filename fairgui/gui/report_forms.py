"""The forms beside the report's preview: its cover and layout, its sections, and the findings."""

from collections.abc import Callable
from functools import partial
from typing import Any

from msgspec.structs import replace
from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QSpinBox,
    QWidget,
)

from fairgui.audit.report_plan import RATINGS, ReportOptions, Response, Topic
from fairgui.audit.results import Results
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.export.logo import as_logo
from fairgui.fairness.results import Gap, findings_in
from fairgui.fairness.rules import State
from fairgui.gui import dialogs
from fairgui.gui.background import Task
from fairgui.gui.session import Session
from fairgui.gui.widgets import (
    STRETCH,
    Picker,
    button,
    column,
    holder,
    label,
    row,
    tick_box,
    tick_state,
    tooltip,
)
from fairgui.views import findings
from fairgui.views.assembly import in_order, offered_sections
from fairgui.views.catalogue import described
from fairgui.views.subject import Subject

_MOST_FINDINGS = 100


class _Prose(QPlainTextEdit):
    """`on_edit` hears only the user's own typing."""

    def __init__(self, name: str, hint: str, on_edit: Callable[[str], None]) -> None:
        super().__init__(tabChangesFocus=True, placeholderText=hint)
        self.setAccessibleName(name)
        self.setMinimumHeight(54)
        self.textChanged.connect(lambda: on_edit(self.toPlainText()))

    def show_text(self, text: str) -> None:
        if text != self.toPlainText():
            with QSignalBlocker(self):
                self.setPlainText(text)


class _Form(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session

    @property
    def options(self) -> ReportOptions:
        return self.session.plan.report

    def change(self, **changes: Any) -> None:
        self.session.set_report(replace(self.options, **changes))

    def write(self, **changes: Any) -> None:
        """The auditor's words are tied to the data that they are about."""
        self.change(**changes, concluded_on=self.session.table.sha256)


class CoverForm(_Form):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        form = self._form = QFormLayout()
        self._fields = {name: QLineEdit(maxLength=300) for name in ("title", "client", "auditor")}
        for name, field in self._fields.items():
            field.setAccessibleName(name.title())
            field.textEdited.connect(lambda text, name=name: self.change(**{name: text}))
            form.addRow(name.title(), field)
        layouts = {"full": "Full report", "short": "Two-page summary"}
        self._layout = Picker("Layout", lambda: self.change(layout=self._layout.value), layouts)
        papers = {"a4": "A4", "letter": "Letter"}
        self._paper = Picker("Paper", lambda: self.change(paper=self._paper.value), papers)
        self._logo = button("", self._toggle_logo)
        self._draft = tick_box(
            "Mark as a draft", lambda: self.change(draft=self._draft.isChecked())
        )
        self._withhold = tick_box("For publication, withhold counts under", self._withholding)
        self._smallest = QSpinBox(minimum=2, maximum=1000, value=10)
        self._smallest.setKeyboardTracking(False)
        self._smallest.setAccessibleName("Smallest count to publish")
        self._smallest.valueChanged.connect(lambda _: self._withholding())
        form.addRow("Layout", row(self._layout, self._paper, STRETCH))
        self._model = Picker("Main model", lambda: self.change(main_model=self._model.value))
        self._every_model = tick_box(
            "Put the other models in the appendix, in full",
            lambda: self.change(every_model=self._every_model.isChecked()),
        )
        form.addRow("Main model", self._model)
        form.addRow("", self._every_model)
        form.addRow("", row(self._logo, self._draft, STRETCH))
        self._conclusion = _Prose(
            "Conclusion",
            "FairGUI reports gaps and evidence. What they mean is for you to say here.",
            lambda text: self.write(conclusion=text),
        )
        withholding, heading = (
            row(self._withhold, self._smallest, STRETCH),
            label("Conclusion", "heading"),
        )
        self.setLayout(column(form, withholding, heading, self._conclusion))

    def show_plan(self, results: Results | None) -> None:
        options = self.options
        models = {system.key: system.name for system, _ in results.models} if results else {}
        main = results and not options.main_model and results.main_model
        automatic = f"Automatic ({main.name})" if main else "Automatic"
        self._model.offer({"": automatic, **models}, options.main_model)
        self._every_model.setChecked(options.every_model)
        for control in (self._model, self._every_model):
            self._form.setRowVisible(control, len(models) > 1)
        for name, field in self._fields.items():
            if field.text() != getattr(options, name):
                field.setText(getattr(options, name))
        self._layout.choose(options.layout)
        self._paper.choose(options.paper)
        self._logo.setText("Remove the logo" if options.logo else "Add a logo…")
        self._draft.setChecked(options.draft)
        self._withhold.setChecked(bool(options.smallest_cell))
        with QSignalBlocker(self._smallest):
            self._smallest.setValue(options.smallest_cell or self._smallest.value())
        self._conclusion.show_text(options.conclusion)

    def _withholding(self) -> None:
        self.change(smallest_cell=self._smallest.value() * self._withhold.isChecked())

    def _toggle_logo(self) -> None:
        if self.options.logo:
            self.change(logo=b"")
        elif path := dialogs.file_to_open(self, "Choose a logo", "Pictures (*.png *.jpg *.jpeg)"):
            try:
                self.change(logo=as_logo(path))
            except UserError as error:
                dialogs.show_error(self, error)


class SectionsForm(_Form):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._keys: list[str] = []
        self._list, self._added = QListWidget(), QListWidget()
        self._list.setAccessibleName("Sections")
        self._list.itemChanged.connect(self._ticked)
        self._list.currentRowChanged.connect(lambda _: self._show_commentary())
        self._added.setAccessibleName("Views added to the report")
        self._added.setMaximumHeight(60)
        self._added.setWordWrap(True)
        self._added_box = holder(
            column(
                label("Views that you added", "muted"),
                row(self._added, button("Remove view", self._remove_view)),
                spacing=2,
            )
        )
        self._heading = label(look="heading")
        self._commentary = _Prose("Commentary", "It is printed under that section.", self._comment)
        moves = (button(text, partial(self._move, by)) for text, by in (("Up", -1), ("Down", 1)))
        listing = row(self._list, column(*moves, STRETCH))
        layout = column(listing, self._added_box, self._heading, self._commentary, spacing=5)
        layout.setStretch(0, 3)
        layout.setStretch(3, 1)
        self.setLayout(layout)

    @property
    def _key(self) -> str:
        return self._keys[self._list.currentRow()] if self._keys else ""

    def show_plan(self, results: Results | None) -> None:
        if results is None:
            return
        options, kinds, current = self.options, offered_sections(results), self._key
        with QSignalBlocker(self._list):
            if [kind.key for kind in kinds] != self._keys:
                self._keys = [kind.key for kind in kinds]
                self._list.clear()
                self._list.addItems([kind.title for kind in kinds])
                self._list.setCurrentRow(self._keys.index(current) if current in self._keys else 0)
            for at, key in enumerate(self._keys):
                is_in = key not in options.left_out or options.layout == "short"
                self._list.item(at).setCheckState(tick_state(is_in))
        self._added.clear()
        self._added.addItems([described(choice, results) for choice in options.added_views])
        self._added.setCurrentRow(0)
        self._added_box.setVisible(bool(options.added_views))
        self._show_commentary()

    def _show_commentary(self) -> None:
        self._heading.setText(f"Your commentary on “{self._list.currentItem().text()}”")
        self._commentary.show_text(dict(self.options.commentary).get(self._key, ""))

    def _comment(self, text: str) -> None:
        written = dict(self.options.commentary) | {self._key: text}
        self.write(commentary=tuple((key, words) for key, words in written.items() if words))

    def _ticked(self, item: QListWidgetItem) -> None:
        key = self._keys[self._list.row(item)]
        others = tuple(each for each in self.options.left_out if each != key)
        self.change(
            left_out=others if item.checkState() == Qt.CheckState.Checked else (*others, key)
        )

    def _move(self, by: int) -> None:
        at = self._list.currentRow() + by
        if 0 <= at < len(self._keys) and self.options.layout == "full":
            order = [kind.key for kind in in_order(self.options.order) if kind.key != self._key]
            order.insert(order.index(self._keys[at]) + (by > 0), self._key)
            self.change(order=tuple(order))

    def _remove_view(self) -> None:
        views, at = self.options.added_views, self._added.currentRow()
        self.change(added_views=views[:at] + views[at + 1 :])


class FindingsForm(_Form):
    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._listed: list[tuple[Topic, Subject, Gap]] = []
        self._systems: set[object] = set()
        self.assessing = Task(session.background)
        self._list = QListWidget()
        self._list.setAccessibleName("Findings")
        self._list.setWordWrap(True)
        self._list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._list.currentRowChanged.connect(lambda _: self._show_response())
        self._sentence = label(look="muted")
        ratings = {"": "Not rated"} | {rating: rating for rating in RATINGS}
        self._rating = Picker("Rating", lambda: self._respond(rating=self._rating.value), ratings)
        self._recommendation = _Prose(
            "Recommendation", "Your recommendation", lambda text: self._respond(recommendation=text)
        )
        self._reply = _Prose(
            "Management's response", "The management's response", lambda t: self._respond(reply=t)
        )
        rating = row(label("Your rating", wrap=False), self._rating, STRETCH)
        layout = column(
            self._list, self._sentence, rating, self._recommendation, self._reply, spacing=5
        )
        for place, share in ((0, 2), (3, 1), (4, 1)):
            layout.setStretch(place, share)
        self.setLayout(layout)

    @property
    def _response(self) -> Response:
        topic = self._listed[self._list.currentRow()][0]
        return next((r for r in self.options.responses if r.topic == topic), Response(topic))

    def show_plan(self, results: Results | None) -> None:
        self.assessing.cancel()
        systems = results.systems if results else ()
        current = {system.assess for system in systems}
        # Another model finishing must not interrupt the auditor's typing.
        self.setEnabled(bool(self._systems) and self._systems <= current)
        if current and current == self._systems:
            self._show_response()
        elif results and systems and self.isVisible():
            self.assessing.start(
                lambda _: [system.fairness for system in systems],
                lambda _: self._list_findings(results),
            )

    def _list_findings(self, results: Results) -> None:
        current = self._response.topic if self._listed else None
        answered, self._listed = {response.topic for response in self.options.responses}, []
        for system in results.systems:
            subject = Subject(results, Progress(), system)
            for at, gap in enumerate(findings_in(list(system.fairness.breakdowns.values()))):
                if at < _MOST_FINDINGS or Topic.of(system.key, gap) in answered:
                    self._listed.append((Topic.of(system.key, gap), subject, gap))
        leading = results.main_system
        self._listed.sort(key=lambda e: (e[2].state != State.DISPARITY, e[1].system is not leading))
        topics = [topic for topic, _, _ in self._listed]
        with QSignalBlocker(self._list):
            self._list.clear()
            for _, subject, gap in self._listed:
                whose = f" ({subject.system.name})" * (len(results.systems) > 1)
                state = findings.STATE_NAMES[gap.state]
                text = f"{state}: {gap.group}, {gap.metric.name.lower()}{whose}"
                QListWidgetItem(text, self._list).setToolTip(tooltip(text))
            self._list.setCurrentRow(topics.index(current) if current in topics else 0)
        self._systems = {system.assess for system in results.systems}
        self.setEnabled(True)
        self._show_response()

    def _show_response(self) -> None:
        _, subject, gap = self._listed[self._list.currentRow()]
        response = self._response
        self._sentence.setText(findings.comparison(subject, gap))
        self._rating.choose(response.rating)
        self._recommendation.show_text(response.recommendation)
        self._reply.show_text(response.reply)

    def _respond(self, **changes: str) -> None:
        response = replace(self._response, **changes)
        others = tuple(each for each in self.options.responses if each.topic != response.topic)
        self.write(
            responses=others if response == Response(response.topic) else (*others, response)
        )
