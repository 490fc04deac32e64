"""The whole plan in plain words, before anything is worked out."""

from functools import partial

import numpy as np
from msgspec.structs import replace

from fairgui.core.errors import in_words, quoted
from fairgui.data.groups import NOT_RECORDED, group_by
from fairgui.data.scores import sides_by_cutoff
from fairgui.document.blocks import Facts
from fairgui.fairness.rules import Rules
from fairgui.gui.background import Background, Task
from fairgui.gui.blocks import block_widget
from fairgui.gui.settings_dialogs import edit_rules
from fairgui.gui.widgets import STRETCH, button, column, empty, row, scrolling
from fairgui.gui.wizard.answers import Answers
from fairgui.gui.wizard.meaning_page import echoes
from fairgui.gui.wizard.page import Page
from fairgui.models.catalogue import model_kind
from fairgui.views.data import left_out_in_words
from fairgui.views.figures import people
from fairgui.views.findings import tolerance
from fairgui.views.phrases import score_sides


class SummaryPage(Page):
    name = "Summary"
    question = "Is this the audit that you want?"

    def __init__(self, background: Background) -> None:
        super().__init__()
        self.screening = Task(background)
        self._content = column()
        rules = row(button("Tolerance and tests…", self._edit_rules), STRETCH)
        self.setLayout(column(scrolling(column(self._content, rules, STRETCH))))

    def _edit_rules(self) -> None:
        def edited(rules: Rules) -> None:
            self.answers.base = replace(self.answers.base, rules=rules)
            self.enter(self.answers)

        edit_rules(self, self.answers.base.rules, edited)

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        self.screening.cancel()
        plan, table = answers.plan(), answers.table
        pairs = [("File", f"{table.name}, with {people(table.row_count)} in all.")]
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
        closing = [
            *[("Template", f"{plan.framing.name}.")] * bool(plan.framing.dated),
            ("Tolerance", f"Gaps are measured against {tolerance(plan)}."),
            ("Later", "Every choice can be changed with Change set-up, without starting again."),
        ]
        if models := plan.training.models:
            names = in_words(model_kind(key).name for key in models)
            pairs.append(("Models", f"{names}."))
            pairs += [("Put back", quoted(plan.training.include))] if plan.training.include else []
            self.screening.start(
                partial(answers.audit.screened, plan),
                lambda found: self._show([*pairs, *_inputs(*found), *closing]),
            )
        self._show([*pairs, *closing])

    def _show(self, pairs: list[tuple[str, str]]) -> None:
        empty(self._content)
        self._content.addWidget(block_widget(Facts(pairs)))

    def check(self, answers: Answers) -> None:
        answers.plan()


def _inputs(left_out: dict[str, str], suspects: tuple[str, ...]) -> list[tuple[str, str]]:
    doubt = f"{quoted(suspects)}, which may give the outcome away. To untick any, go to Inputs."
    pairs = [("Not used as inputs", f"{left_out_in_words(left_out)}.")] * bool(left_out)
    return pairs + [("Still inputs", doubt)] * bool(suspects)
