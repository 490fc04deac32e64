"""What the user has told the wizard so far. Unlike a plan, it may be incomplete."""

from contextlib import suppress
from dataclasses import dataclass, field
from dataclasses import replace as copy_with

from msgspec.structs import replace

from fairgui.audit.plan import Plan, Wording, settled
from fairgui.audit.presets import DEFAULT_MODELS
from fairgui.audit.probes_plan import Amount
from fairgui.audit.runner import Audit
from fairgui.audit.templates import BUILT_IN, Template, load_template
from fairgui.core.errors import UserError
from fairgui.data import suggestions
from fairgui.data.options import MEDIAN, Attribute, Labels, Preparation, Scores
from fairgui.data.scores import level_numbers
from fairgui.data.sides import (
    MOST_LABELS,
    NEGATIVE,
    NEITHER,
    POSITIVE,
    refuse_unless_labels,
    sides_by_label,
)
from fairgui.data.table import Table
from fairgui.data.text import keys_of, reading_order
from fairgui.fairness.metrics import PositiveIs
from fairgui.gui.templates import offered_templates

# For each role that is in use, its column; "" until one is chosen.
Roles = dict[str, str]


class Unanswered(UserError):
    """A question that is still open. It is a prompt, not a mistake."""

    def __init__(self, question: str) -> None:
        super().__init__(question, "")


@dataclass
class Answers:
    audit: Audit
    # The table as it will be audited, and the same before any count or filter.
    table: Table
    whole: Table
    # Supplies whatever the wizard does not ask about.
    base: Plan
    preparation: Preparation = field(default_factory=Preparation)
    roles: Roles = field(default_factory=dict)
    train: bool = False
    # For each decision or outcome column, the side of each value that has been given one.
    sides: dict[str, dict[str, int]] = field(default_factory=dict)
    cutoff: float | str | None = None
    score_order: tuple[str, ...] = ()
    low_is_positive: bool = False
    higher_is: PositiveIs | None = None
    template: Template = field(default_factory=lambda: load_template("general"))
    positive_is: PositiveIs | None = None
    wording: Wording = field(default_factory=Wording)
    protected: dict[str, Attribute] = field(default_factory=dict)
    exclude: set[str] = field(default_factory=set)
    include: set[str] = field(default_factory=set)
    # The columns that FairGUI proposed, by role or "protected".
    suggested: dict[str, list[str]] = field(default_factory=dict)

    @classmethod
    def suggest(cls, audit: Audit, job: str) -> Answers:
        """`job` is one on the start page, or the key of a template."""
        if job in BUILT_IN:
            answers = cls.suggest(audit, "")
            answers.use(load_template(job))
            return answers
        table = audit.source
        found = suggestions.role_columns(table)
        job = job or ("scores" if found["score"] and not found["decision"] else "decisions")
        answers = cls(
            audit, table, table, Plan(positive_is="adverse", protected=()), train=job == "train"
        )
        answers.suggested = found | {"protected": suggestions.protected_columns(table)}
        answers.protected = {name: Attribute(name) for name in answers.suggested["protected"]}
        first = {"decisions": "decision", "scores": "score", "train": "outcome"}[job]
        answers.set_role(first, answers.suggestion(first))
        if found["outcome"] and answers.suggestion("outcome") not in filter(
            None, answers.roles.values()
        ):
            answers.set_role("outcome", answers.suggestion("outcome"))
        return answers

    @classmethod
    def from_plan(cls, audit: Audit, table: Table, plan: Plan) -> Answers:
        score = None if plan.splits_the_amount else plan.score
        given = {
            "decision": plan.decision,
            "score": score,
            "outcome": plan.outcome,
            "amount": plan.amount,
        }
        answers = cls(
            audit,
            table,
            table,
            plan,
            plan.preparation,
            roles={role: choice.column for role, choice in given.items() if choice},
            train=bool(plan.training.models),
            cutoff=score.cutoff if score else None,
            score_order=score.order if score else (),
            low_is_positive=bool(score and score.low_is_positive),
            higher_is=plan.amount.higher_is if plan.amount else None,
            template=next(
                (each for each in offered_templates() if each.framing == plan.framing),
                Template(framing=plan.framing),
            ),
            positive_is=plan.positive_is,
            wording=plan.wording,
            protected={attribute.column: attribute for attribute in plan.protected},
            exclude=set(plan.training.exclude),
            include=set(plan.training.include),
        )
        for role, choice in given.items():
            if isinstance(choice, Labels):
                answers._take_sides(choice, role)
        return answers

    def fits(self, table: Table) -> bool:
        return any(name in table.names for name in self.roles.values())

    def carried_to(self, audit: Audit) -> Answers:
        """A copy for a file that was read again, or for next month's."""
        source, steps = audit.source, self.preparation
        names = {*source.names, *(self.whole.joined.columns if self.whole.joined else ())}
        # A filter or count on a column that has gone is asked about: it changes who is audited.
        steps = replace(
            steps,
            filled_down=tuple(name for name in steps.filled_down if name in names),
            kinds=tuple(kind for kind in steps.kinds if kind.column in names),
            blanked=tuple(pair for pair in steps.blanked if pair[0] in names),
        )
        return copy_with(self, audit=audit, table=source, whole=source, preparation=steps)

    def adopt(self, table: Table) -> None:
        """Take a newly prepared table, and keep the answers that fit it."""
        is_new = set(table.names) - set(self.table.names)
        self.table = table
        self.roles = {
            role: name if name in table.names else "" for role, name in self.roles.items()
        }
        self.protected = {name: a for name, a in self.protected.items() if name in table.names}
        if joined := [
            n
            for n in suggestions.protected_columns(table)
            if n in is_new and not self.base.protected
        ]:
            self.suggested["protected"] = [*self.suggested.get("protected", []), *joined]
            self.protected |= {name: self.protected.get(name, Attribute(name)) for name in joined}
        sides = {}
        for name in self.sides.keys() & set(self.roles.values()):
            known = dict(zip(keys_of(self.sides[name]), self.sides[name].values(), strict=True))
            values = self.values_of(name)
            pairs = zip(values, keys_of(values), strict=True)
            sides[name] = {value: known[key] for value, key in pairs if key in known}
        self.sides = sides

    def suggestion(self, role: str) -> str:
        """Where several columns fit, the user must pick: a wrong one would look plausible."""
        candidates = self.suggested.get(role, [])
        return candidates[0] if len(candidates) == 1 else ""

    def set_role(self, role: str, column: str | None) -> None:
        """None drops the role. What was said about the last column does not carry over."""
        if column == self.roles.get(role):
            return
        freed = self.roles.pop(role, "")
        if freed in self.suggested.get("protected", []) and freed not in self.roles.values():
            self.protected.setdefault(freed, Attribute(freed))
        if column is not None:
            self.roles[role] = column
        self.protected.pop(column or "", None)
        if role == "amount":
            self.higher_is = None
            return
        if role == "outcome":
            self.wording = replace(self.wording, positive_outcome="", negative_outcome="")
        else:
            self.wording = replace(self.wording, positive_decision="", negative_decision="")
        if role != "outcome" or set(self.roles) <= {"outcome"}:
            self.positive_is = None
        if role == "score":
            self.cutoff, self.score_order, self.low_is_positive = self._usual_cutoff, (), False

    @property
    def _usual_cutoff(self) -> str | None:
        return MEDIAN if self.base.framing.tables == "local_law_144" else None

    @property
    def is_only_an_amount(self) -> bool:
        return "amount" in self.roles and not (
            self.train or {"decision", "score"} & set(self.roles)
        )

    def turn_scores_round(self) -> None:
        """What was said of one end of the scores would be false of the other."""
        self.low_is_positive = not self.low_is_positive
        if "decision" not in self.roles:
            self.positive_is = None
            self.wording = replace(self.wording, positive_decision="", negative_decision="")

    def use(self, template: Template) -> None:
        self.template, self.base, table = template, template.applied_to(self.base), self.table
        if decision := template.decision_in(table):
            self.roles = {role: name for role, name in self.roles.items() if name}
            self.set_role("decision", decision.column)
            self._take_sides(decision, "decision")
            self.suggested.setdefault("sides", []).append(decision.column)
        if amount := template.amount_in(table):
            self.set_role("amount", amount.column)
        known = template.attributes_in(table)
        chosen = known or [template.completed(each, table) for each in self.protected.values()]
        self.protected = {a.column: a for a in chosen if a.column not in self.roles.values()}
        self.cutoff = self._usual_cutoff if self.cutoff is None else self.cutoff

    def _take_sides(self, choice: Labels, role: str) -> None:
        sides = sides_by_label(self.table[choice.column], choice, role=role)
        self.sides[choice.column] = (
            dict.fromkeys(self.values_of(choice.column), NEITHER)
            | dict.fromkeys(sides.positive_labels, POSITIVE)
            | dict.fromkeys(sides.negative_labels, NEGATIVE)
        )

    def values_of(self, column: str) -> dict[str, int]:
        """A decision or outcome column's values, and how many rows have each."""
        counts = self.table[column].levels.most_common(10 * MOST_LABELS)
        return {label: counts[label] for label in sorted(counts, key=reading_order) if label}

    def sides_of(self, column: str) -> dict[str, int]:
        if column not in self.sides:
            levels = self.table[column].levels
            sides = dict.fromkeys(levels.commonest(levels.missing), NEITHER)
            if positive := suggestions.positive_value(self.table[column]):
                sides = (
                    dict.fromkeys(self.values_of(column), NEGATIVE) | sides | {positive: POSITIVE}
                )
                self.suggested.setdefault("sides", []).append(column)
            self.sides[column] = sides
        return self.sides[column]

    def check_roles(self) -> None:
        if not (self.train or set(self.roles) - {"outcome"}):
            raise Unanswered("Tick something to audit.")
        if self.train and "outcome" not in self.roles:
            raise Unanswered("Training needs true outcomes. Tick them, and choose their column.")
        for role, column in self.roles.items():
            if not column:
                raise Unanswered(f"Choose the column of {role}s.")
            if list(self.roles.values()).count(column) > 1:
                raise UserError(f"“{column}” is chosen twice.", "Give each role its own column.")
            if role == "amount":
                level_numbers(self.table[column])
            elif role != "score":
                refuse_unless_labels(self.table[column], role=role)

    def labels(self, role: str) -> Labels | None:
        if not (column := self.roles.get(role)):
            return None
        sides = self.sides_of(column)
        positive, negative = (
            tuple(value for value, side in sides.items() if side == wanted)
            for wanted in (POSITIVE, NEGATIVE)
        )
        values = self.values_of(column)
        if not positive:
            raise Unanswered(f"Say which {role} is the positive one.")
        if open_values := [value for value in values if value not in sides]:
            raise Unanswered(f"Say what the {role} “{open_values[0]}” counts as.")
        if not negative and len(positive) < len(values):
            raise Unanswered(f"Say which {role} is the negative one.")
        # Keeping the plan's own spelling of the same choice keeps the models that go with it.
        planned = getattr(self.base, role)
        with suppress(UserError):
            if planned and planned.column == column:
                was = sides_by_label(self.table[column], planned, role=role)
                if (set(was.positive_labels), set(was.negative_labels)) == (
                    set(positive),
                    set(negative),
                ):
                    return planned
        return Labels(column, positive, negative)

    def scores(self) -> Scores | None:
        if not (column := self.roles.get("score")):
            return None
        if self.cutoff is None:
            raise Unanswered("Enter the cut-off.")
        return Scores(column, self.cutoff, self.score_order, self.low_is_positive)

    def meaning(self) -> Plan:
        """A plan with the decisions and outcomes filled in, and nothing else changed."""
        decision, score, outcome = self.labels("decision"), self.scores(), self.labels("outcome")
        amount = None
        if column := self.roles.get("amount"):
            if self.higher_is is None:
                raise Unanswered("Say whether a higher amount is good or bad for the person.")
            amount = Amount(column, self.higher_is)
        positive_is = self.higher_is if self.is_only_an_amount else self.positive_is
        if positive_is is None:
            what = "a positive decision" if decision or score else "a positive prediction"
            raise Unanswered(f"Say whether {what} is good or bad for the person.")
        return replace(
            self.base,
            preparation=self.preparation,
            decision=decision,
            score=score,
            outcome=outcome,
            amount=amount,
            positive_is=positive_is,
            wording=self.wording,
        )

    def plan(self) -> Plan:
        self.check_roles()
        training, names = self.base.training, self.table.names
        models = training.models or DEFAULT_MODELS
        decided = self.roles.get("decision"), self.roles.get("amount")
        plan = replace(
            self.meaning(),
            probes=self.base.probes.among([name for name in names if name not in decided]),
            protected=tuple(self.protected.values()),
            population=tuple(p for p in self.base.population if p[0] in self.protected),
            combinations=tuple(c for c in self.base.combinations if set(c) <= set(self.protected)),
            training=replace(
                training,
                models=models if self.train else (),
                exclude=tuple(name for name in names if name in self.exclude),
                interaction_terms=tuple(
                    t for t in training.interaction_terms if set(t) <= set(names)
                ),
                logistic_without=tuple(name for name in training.logistic_without if name in names),
                include=tuple(name for name in names if name in self.include),
            ),
        )
        return settled(plan, names)
