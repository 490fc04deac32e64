"""Which decisions and outcomes are positive, and whether positive is good for the person."""

from functools import partial

import numpy as np
from msgspec.structs import replace
from PySide6.QtWidgets import (
    QButtonGroup,
    QFormLayout,
    QFrame,
    QGridLayout,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from fairgui.audit.results import Origin
from fairgui.core.errors import UserError
from fairgui.data.options import MEDIAN, Scores
from fairgui.data.scores import sides_by_cutoff
from fairgui.data.sides import NEGATIVE, NEITHER, POSITIVE, Sides, sides_by_label
from fairgui.fairness.intervals import rates
from fairgui.fairness.metrics import PositiveIs
from fairgui.gui.widgets import (
    STRETCH,
    Fold,
    Part,
    column,
    empty,
    holder,
    label,
    row,
    say,
    scrolling,
)
from fairgui.gui.wizard.answers import Answers
from fairgui.gui.wizard.cutoff_question import CutoffQuestion
from fairgui.gui.wizard.page import Page
from fairgui.models.design import check_trainable
from fairgui.views.figures import people
from fairgui.views.phrases import echo, outcome_phrases, phrases_for, set_aside

_SIDES = {POSITIVE: "Positive", NEGATIVE: "Negative", NEITHER: "Set aside"}
_EFFECTS: dict[str, dict[PositiveIs, str]] = {
    "positive_is": {
        "favourable": "Good for them, like a loan or a job",
        "adverse": "Bad for them, like a refusal or a high-risk rating",
    },
    "higher_is": {
        "favourable": "Good for them, like pay",
        "adverse": "Bad for them, like an interest rate or a sentence",
    },
}
_REVERSED = (
    "Check the positive outcome: it is rarer after a positive decision, so the error rates may "
    "come out reversed."
)
_PHRASES = {
    "positive_decision": ("Positive decision", "were rated high risk"),
    "negative_decision": ("Negative decision", "were rated low risk"),
    "positive_outcome": ("Positive outcome", "reoffended"),
    "negative_outcome": ("Negative outcome", "did not reoffend"),
}


class MeaningPage(Page):
    name = "Meaning"
    question = "What do the values mean?"

    def __init__(self) -> None:
        super().__init__()
        self._questions = column(spacing=16)
        self._echo = label(look="echo")
        self._radios: dict[tuple[str, str], QButtonGroup] = {}
        self._effects: dict[str, QButtonGroup] = {}
        self.setLayout(column(scrolling(column(self._questions, STRETCH)), self._echo))

    def enter(self, answers: Answers) -> None:
        super().enter(answers)
        empty(self._questions)
        self._radios.clear()
        roles = answers.roles
        parts: list[QWidget] = []
        is_recorded = "decision" in roles or "score" in roles
        if "decision" in roles:
            question = f"Which decision in “{roles['decision']}” is the positive one?"
            about = "Positive is the one that the process grants or flags. It need not be good."
            if answers.base.framing.tables != "none":
                question = f"In “{roles['decision']}”, mark being selected as positive."
                about = ""
            parts.append(self._values("decision", question, about))
        if "score" in roles:
            question = f"What is the cut-off for “{roles['score']}”?"
            parts.append(_question(question, CutoffQuestion(answers, self._cutoff_edited)))
        if is_recorded:
            parts.append(self._effect("For the person, a positive decision is…"))
        if "amount" in roles:
            parts.append(
                self._effect(f"For the person, a higher “{roles['amount']}” is…", "higher_is")
            )
        if "outcome" in roles:
            asked = (
                "does a positive decision predict" if is_recorded else "should the models predict"
            )
            if answers.is_only_an_amount:
                asked = f"does a higher “{roles['amount']}” predict"
            about = (
                "Mark the one that is being predicted as positive, whether it is good, like "
                "repaying, or bad, like reoffending."
            )
            parts.append(
                self._values("outcome", f"Which outcome in “{roles['outcome']}” {asked}?", about)
            )
        if not (is_recorded or answers.is_only_an_amount):
            parts.append(
                self._effect("For the person, being predicted to have the positive outcome is…")
            )
        if is_recorded or "outcome" in roles:
            parts.append(self._wording(is_recorded))
        for part in parts:
            self._questions.addWidget(part)
        self._update_echo()

    def check(self, answers: Answers) -> None:
        echoes(answers)

    def _values(self, role: str, question: str, about: str) -> QFrame:
        name = self.answers.roles[role]
        sides, grid = self.answers.sides_of(name), QGridLayout()
        grid.setHorizontalSpacing(22)
        for place, (value, count) in enumerate(self.answers.values_of(name).items()):
            grid.addWidget(label(value[:60], "heading", wrap=False), place, 0)
            grid.addWidget(label(people(count), "muted", wrap=False), place, 1)
            group = self._radios[name, value] = QButtonGroup(grid)
            for position, (side, text) in enumerate(_SIDES.items(), start=2):
                radio = QRadioButton(text)
                radio.setAccessibleName(f"{role.title()} {value}: {text}")
                radio.setChecked(sides.get(value) == side)
                group.addButton(radio, side)
                grid.addWidget(radio, place, position)
            group.idClicked.connect(partial(self._side_clicked, role, value))
        grid.setColumnStretch(5, 1)
        if name in self.answers.suggested.get("sides", []):
            about += " These are suggestions: please check."
        return _question(question, label(about.strip(), "muted"), grid)

    def _side_clicked(self, role: str, value: str, side: int) -> None:
        name = self.answers.roles[role]
        sides = self.answers.sides_of(name)
        were_negative = {v for v in sides if sides[v] == NEGATIVE}
        has_changed_sides = {sides.get(value), side} == {POSITIVE, NEGATIVE}
        sides[value] = side
        # With two values, one answer settles both.
        others = [v for v in self.answers.values_of(name) if v != value and sides.get(v) != NEITHER]
        if len(others) == 1 and side != NEITHER:
            sides[others[0]] = NEGATIVE if side == POSITIVE else POSITIVE
            self._radios[name, others[0]].button(sides[others[0]]).setChecked(True)
        if has_changed_sides:
            self._reconsider(
                role, is_swap=were_negative == {v for v in sides if sides[v] == POSITIVE}
            )
        self._edited()

    def _reconsider(self, role: str, *, is_swap: bool) -> None:
        """What was said about the old sides would be false of the new ones."""
        keys, wording = (f"positive_{role}", f"negative_{role}"), self.answers.wording
        phrases = [getattr(wording, key) if is_swap else "" for key in reversed(keys)]
        self.answers.wording = replace(wording, **dict(zip(keys, phrases, strict=True)))
        if role == "decision" or set(self.answers.roles) == {"outcome"}:
            self.answers.positive_is = None
        self.enter(self.answers)

    def _effect(self, question: str, field: str = "positive_is") -> QFrame:
        def clicked(effect: PositiveIs) -> None:
            setattr(self.answers, field, effect)
            self._edited()

        group = self._effects[field] = QButtonGroup(self)
        for effect, text in _EFFECTS[field].items():
            radio = QRadioButton(text)
            radio.setChecked(getattr(self.answers, field) == effect)
            radio.clicked.connect(lambda _=False, effect=effect: clicked(effect))
            group.addButton(radio)
        return _question(question, row(*group.buttons(), STRETCH, spacing=22))

    def _cutoff_edited(self) -> None:
        group = self._effects["positive_is"]
        if self.answers.positive_is is None and (radio := group.checkedButton()):
            group.setExclusive(False)
            radio.setChecked(False)
            group.setExclusive(True)
        self._edited()

    def _wording(self, is_recorded: bool) -> Fold:
        form = QFormLayout()
        form.addRow(
            label(
                "Finish the sentence “These people …”. The findings will use your words.", "muted"
            )
        )
        for key, (name, example) in _PHRASES.items():
            if is_recorded if key.endswith("decision") else "outcome" in self.answers.roles:
                field = QLineEdit(
                    getattr(self.answers.wording, key), placeholderText=f"for example: {example}"
                )
                field.setAccessibleName(name)
                field.setMaximumWidth(380)
                field.textEdited.connect(partial(self._phrase_typed, key))
                form.addRow(name, field)
        fold = Fold("Use your own words in the report", form)
        # Words that may no longer fit a changed answer must be in plain sight. It stays shut only
        # where a template's own words will do.
        has_words = any(getattr(self.answers.wording, key) for key in _PHRASES)
        is_worded = self.answers.base.framing.decision_words and "outcome" not in self.answers.roles
        fold.set_open(has_words or not is_worded)
        return fold

    def _phrase_typed(self, key: str, text: str) -> None:
        self.answers.wording = replace(self.answers.wording, **{key: text.strip()})
        self._edited()

    def _edited(self) -> None:
        self._update_echo()
        self.changed.emit()

    def _update_echo(self) -> None:
        try:
            say(self._echo, "\n".join(echoes(self.answers)))
        except UserError:
            say(self._echo, "")


def _question(text: str, *parts: Part) -> QFrame:
    return holder(column(label(text, "heading"), *parts, spacing=5))


def echoes(answers: Answers) -> list[str]:
    """The answers said back with their counts. Raises if they are incomplete or do not fit."""
    plan, table = answers.meaning(), answers.table
    is_good = plan.positive_is == "favourable"
    outcome = (
        sides_by_label(table[plan.outcome.column], plan.outcome, role="outcome")
        if plan.outcome
        else None
    )
    recorded: dict[Origin, Sides] = {}
    if plan.decision:
        recorded["decision"] = sides_by_label(
            table[plan.decision.column], plan.decision, role="decision"
        )
    if plan.score:
        recorded["score"] = sides_by_cutoff(table[plan.score.column], plan.score)
    lines = [
        echo(sides, phrases_for(plan, origin, sides, outcome).positive_decision, is_good=is_good)
        + f" {set_aside(sides)}".rstrip()
        for origin, sides in recorded.items()
    ]
    if plan.amount:
        effect = "good" if plan.amount.higher_is == "favourable" else "bad"
        lines.append(f"A higher “{plan.amount.column}” is {effect} for the person.")
    if answers.is_only_an_amount:
        lines.append("FairGUI will compare each group's mean, and its share above the median.")
        halves = Scores(answers.roles["amount"], MEDIAN)
        recorded["score"] = sides_by_cutoff(table[halves.column], halves)
    if outcome:
        lines.append(echo(outcome, outcome_phrases(plan, outcome)[0]))
        if answers.train:
            check_trainable(outcome.of_row, plan.training.scheme(plan.seed))
            lines[-1] += f" A model predicting this is {'good' if is_good else 'bad'} for a person."
        lines += [_REVERSED] * any(_runs_against(sides, outcome) for sides in recorded.values())
    return lines


def _runs_against(decision: Sides, outcome: Sides) -> bool:
    """Whether the positive outcome is clearly rarer after a positive decision."""
    known = [outcome.of_row[decision.of_row == side] for side in (POSITIVE, NEGATIVE)]
    after, otherwise = rates(
        np.array([(each == POSITIVE).sum() for each in known]),
        np.array([(each != NEITHER).sum() for each in known]),
    )
    return after.high < otherwise.low
