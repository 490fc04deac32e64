"""The whole plan in plain words, before any result is seen."""

from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import replace

from fairgui.audit.plan import Plan
from fairgui.audit.runner import Audit
from fairgui.core.errors import UserError, in_words, quoted
from fairgui.core.jobs import Progress
from fairgui.data.groups import NOT_RECORDED, group_by
from fairgui.data.scores import sides_by_cutoff
from fairgui.document.blocks import Facts, Finding
from fairgui.fairness.rules import Rules
from fairgui.gui.background import Background, Task
from fairgui.gui.blocks import block_widget
from fairgui.gui.settings_dialogs import edit_rules
from fairgui.gui.widgets import STRETCH, button, column, empty, row, scrolling
from fairgui.gui.wizard.answers import Answers
from fairgui.gui.wizard.meaning_page import echoes
from fairgui.gui.wizard.page import Page
from fairgui.models.catalogue import model_kind
from fairgui.views.checks import about_the_rows
from fairgui.views.data import left_out_in_words
from fairgui.views.figures import people
from fairgui.views.findings import tolerance
from fairgui.views.phrases import score_sides
from fairgui.views.subject import Dataset


class SummaryPage(Page):
    name = "Summary"
    question = "Is this the audit that you want?"

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.screening, self.checking = Task(background), Task(background)
        self._warnings, self._content = column(), column()
        rules = row(button("Tolerance and tests…", self._edit_rules), STRETCH)
        self.setLayout(column(scrolling(column(self._warnings, self._content, rules, STRETCH))))

    def _edit_rules(self) -> None:
        def edited(rules: Rules) -> None:
            self.answers.base = replace(self.answers.base, rules=rules)
            self.enter(self.answers)

        edit_rules(self, self.answers.base.rules, edited)

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        self._clear()
        plan, table = answers.plan(), answers.table
        # Whatever stops the checks stops the audit too, which then says why.
        self.checking.start(partial(_checked, answers.audit, plan), self._warn, lambda _: None)
        left = "left to audit" if table.set_aside else "in all"
        pairs = [("File", f"{table.name}, with {people(table.row_count)} {left}.")]
        pairs += [("Second file", table.joined.name)] if table.joined else []
        pairs += [("Set aside", f"{why}: {rows:,}.") for why, rows in table.set_aside.items()]
        pairs += [(f"{role.title()}s", f"Column “{name}”.") for role, name in answers.roles.items()]
        if plan.score and not plan.splits_the_amount:
            positive, _ = score_sides(sides_by_cutoff(table[plan.score.column], plan.score))
            pairs.append(("Cut-off", f"A score is positive if it is {positive}."))
        pairs.append(("Meaning", "\n".join(echoes(answers))))
        for attribute in plan.protected:
            grouping = group_by(table[attribute.column], attribute)
            sizes = zip(np.bincount(grouping.of_row).tolist(), grouping.groups, strict=False)
            _, largest = max(sizes, key=lambda pair: pair[0] * (pair[1] != NOT_RECORDED))
            default = f"the largest, which in this file is “{largest}”"
            default = "the highest rate" if plan.rules.highest_rate_is_reference else default
            reference = f"“{grouping.reference}”" if grouping.reference else default
            pairs.append(
                (
                    f"Groups by {attribute.column}",
                    f"{quoted(grouping.groups)}, compared with {reference}.",
                )
            )
        bounds = f"Gaps are measured against {tolerance(plan)}."
        if plan.splits_the_amount:
            bounds += " Those rates are the shares on each side of the median, and not the amount."
        closing = [
            *[("Template", f"{plan.framing.name}.")] * bool(plan.framing.dated),
            ("Tolerance", bounds),
            ("Later", "Every choice can be changed with Change set-up, without starting again."),
        ]
        if models := plan.training.models:
            names = in_words(model_kind(key).name for key in models)
            pairs.append(("Models", f"{names}."))
            pairs += _protected_inputs(plan)
            pairs += [("Put back", quoted(plan.training.include))] if plan.training.include else []
            self.screening.start(
                partial(answers.audit.screened, plan),
                lambda found: self._show([*pairs, *_inputs(*found), *closing]),
            )
        self._show([*pairs, *closing])

    def prepared(self, problem: UserError | None) -> None:
        # If a remedy has reopened a question, the wizard's footer asks it.
        if problem is None:
            with suppress(UserError):
                self.enter(self.answers)

    def _clear(self) -> None:
        self.screening.cancel()
        self.checking.cancel()
        empty(self._warnings)
        empty(self._content)

    def _warn(self, findings: list[Finding]) -> None:
        for finding in findings:
            self._warnings.addWidget(block_widget(finding, self._mend))

    def _mend(self, plan: object) -> None:
        assert isinstance(plan, Plan)
        self._clear()
        self.answers.preparation = plan.preparation
        self.preparation_changed.emit()

    def _show(self, pairs: list[tuple[str, str]]) -> None:
        empty(self._content)
        self._content.addWidget(facts := block_widget(Facts(pairs)))
        # At once, since the glossary links are taken from what is visible.
        facts.show()

    def check(self, answers: Answers) -> None:
        answers.plan()


def _checked(audit: Audit, plan: Plan, progress: Progress) -> list[Finding]:
    return about_the_rows(Dataset(audit.results(plan, progress), progress))


def _protected_inputs(plan: Plan) -> list[tuple[str, str]]:
    told = [name for name in plan.attributes if name not in plan.training.exclude]
    text = f"{quoted(told)}. You will see the models' gaps with and without each."
    return [("Protected inputs", text)] * bool(told and plan.training.protected_are_inputs)


def _inputs(left_out: dict[str, str], suspects: tuple[str, ...]) -> list[tuple[str, str]]:
    doubt = f"{quoted(suspects)}, which may give the outcome away. To untick any, go to Inputs."
    pairs = [("Not used as inputs", f"{left_out_in_words(left_out)}.")] * bool(left_out)
    return pairs + [("Still inputs", doubt)] * bool(suspects)
