"""What to audit, and in which columns it is."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout

from fairgui.audit.templates import load_template
from fairgui.core.errors import UserError, quoted
from fairgui.data.text import reading_order
from fairgui.gui import dialogs
from fairgui.gui.templates import offered_templates
from fairgui.gui.widgets import STRETCH, Picker, column, label, row, scrolling, tick_box
from fairgui.gui.wizard.answers import Answers
from fairgui.gui.wizard.page import Page

_ROLES = {
    "decision": ("Recorded decisions", "A column such as approved or refused."),
    "score": ("Recorded scores", "Numbers or grades, which a cut-off turns into decisions."),
    "amount": ("Recorded amounts", "A decision that is a number, such as pay or an interest rate."),
    "outcome": (
        "True outcomes",
        "What really happened, such as repaid or reoffended. They unlock error rates and training.",
    ),
}


class RolesPage(Page):
    name = "What to audit"
    question = "What does the file hold?"

    def __init__(self) -> None:
        super().__init__()
        self._ticks, self._pickers, self._hints = {}, {}, {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(28)
        grid.setVerticalSpacing(2)
        for place, (role, (title, about)) in enumerate(_ROLES.items()):
            self._ticks[role] = tick_box(title, partial(self._edited, role))
            self._pickers[role] = Picker(f"Column of {role}s", partial(self._picked, role))
            self._pickers[role].setMinimumWidth(300)
            self._hints[role] = label(look="note")
            grid.addWidget(self._ticks[role], 3 * place, 0)
            grid.addWidget(self._pickers[role], 3 * place, 1)
            grid.addWidget(label(about, "muted"), 3 * place + 1, 0)
            grid.addWidget(self._hints[role], 3 * place + 1, 1, 1, 2, Qt.AlignmentFlag.AlignTop)
            grid.setRowMinimumHeight(3 * place + 2, 10)
        self._train = tick_box(
            "Train models on the true outcomes, and audit those", self._train_ticked
        )
        grid.addWidget(self._train, 12, 0, 1, 2)
        about = "Shows what a model built on this data would do, and what drives it."
        grid.addWidget(label(about, "muted"), 13, 0, 1, 2)
        self._count = Picker("Column of counts", lambda: self.prepare(count=self._count.value))
        self._count_hint = label(look="problem")
        grid.setRowMinimumHeight(14, 10)
        grid.addWidget(label("Each row stands for"), 15, 0)
        grid.addWidget(self._count, 15, 1)
        grid.addWidget(self._count_hint, 16, 1, 1, 2)
        grid.setColumnMinimumWidth(0, 380)
        grid.setColumnStretch(2, 1)
        self._template = Picker("Template", self._template_picked)
        kind = row(label("Template", "heading", wrap=False), self._template, STRETCH)
        self.setLayout(column(scrolling(column(kind, grid, STRETCH, spacing=14))))

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        self._train.setChecked(answers.train)
        templates = {each: each.framing.name for each in (*offered_templates(), answers.template)}
        self._template.offer({**templates, None: "From a file…"}, answers.template)
        count = answers.preparation.count
        numeric = [name for name, c in answers.whole.columns.items() if c.kind == "number"]
        numeric += [count] if count else []
        self._count.offer(
            {None: "One person"} | {n: f"The number of people in {n}" for n in numeric}, count
        )
        likely = [] if count else answers.suggested.get("count", [])
        self._count_hint.setText(f"Is {quoted(likely[:1])} a count of people?" if likely else "")
        for role in _ROLES:
            chosen = answers.roles.get(role)
            likely_first = (*answers.suggested.get(role, []), *answers.table.names)
            options = {name: name for name in likely_first if name in answers.table.names}
            self._ticks[role].setChecked(chosen is not None)
            self._pickers[role].offer({"": "Choose a column"} | options, chosen)
            self._hints[role].setText("" if chosen is None else _hint(answers, role, chosen))

    def prepared(self, problem: UserError | None) -> None:
        self.enter(self.answers)

    def check(self, answers: Answers) -> None:
        answers.check_roles()

    def _template_picked(self) -> None:
        template = self._template.value
        try:
            if template is None:
                path = dialogs.file_to_open(self, "Choose a template", dialogs.TEMPLATE_FILES)
                template = path and load_template(path)
            if template and template != self.answers.template:
                self.answers.use(template)
        except UserError as error:
            dialogs.show_error(self, error)
        self.enter(self.answers)
        self.changed.emit()

    def _picked(self, role: str) -> None:
        # A role whose column is taken goes.
        for other, name in list(self.answers.roles.items()):
            if name and other != role and name == self._pickers[role].value:
                self.answers.set_role(other, None)
        self._ticks[role].setChecked(True)
        self._edited(role)

    def _train_ticked(self) -> None:
        self.answers.train = self._train.isChecked()
        if self.answers.train:
            self._ticks["outcome"].setChecked(True)
        self._edited("outcome")

    def _edited(self, role: str) -> None:
        chosen = self._pickers[role].value or self.answers.suggestion(role)
        answers = self.answers
        answers.set_role(role, chosen if self._ticks[role].isChecked() else None)
        # A role that still has no column goes, if this one stands in for it.
        rival = {"decision": "score", "score": "decision", "amount": "decision"}.get(role, "")
        stands_in = role in answers.roles and (chosen or role == "amount")
        if stands_in and answers.roles.get(rival) == "":
            answers.set_role(rival, None)
        # Pay or a rate seldom predicts an outcome, so one that was only suggested goes.
        is_suggested = answers.roles.get("outcome") == answers.suggestion("outcome")
        is_first = role != "outcome" and not answers.base.protected
        if answers.is_only_an_amount and is_suggested and is_first:
            answers.set_role("outcome", None)
        self.enter(self.answers)
        self.changed.emit()


def _hint(answers: Answers, role: str, chosen: str) -> str:
    likely, outcomes = answers.suggested.get(role), answers.suggested.get("outcome", [])
    if chosen not in answers.table.names:
        if likely:
            return f"These could fit: {quoted(likely, 5)}."
        if role == "decision" and outcomes and not answers.base.protected:
            return (
                "No column looks like a yes-or-no decision. For a rate or pay, choose it under "
                "Recorded amounts. Or untick this, and train models."
            )
        return ""
    levels = answers.table[chosen].levels
    values = sorted(levels.commonest(~levels.missing, 5), key=reading_order)
    holds = f"{'Its commonest values are' if len(levels) > 6 else 'Holds'} {quoted(values)}."
    if chosen == answers.suggestion(role):
        return f"A suggestion: please check. {holds}"
    if role == "decision" and chosen in outcomes:
        return f"Its name suggests what happened later, and not a decision. {holds}"
    return holds
