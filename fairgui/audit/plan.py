"""The plan: every choice that makes an audit, as one immutable value that saves as JSON."""

from collections import Counter
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta
from msgspec.structs import replace

from fairgui.audit.earlier import Earlier
from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.probes_plan import Amount, Disclosure, Framing, Probes
from fairgui.audit.report_plan import ReportOptions
from fairgui.audit.stored import FORMAT_VERSION, converted, decoded, read_json
from fairgui.audit.training_plan import Training
from fairgui.core.errors import UserError, quoted
from fairgui.data.options import MEDIAN, Attribute, Choice, Labels, Preparation, ReadOptions, Scores
from fairgui.data.table import find_column
from fairgui.fairness.metrics import PositiveIs
from fairgui.fairness.rules import Rules
from fairgui.mitigation import catalogue as mitigations
from fairgui.mitigation.trial import Alternative
from fairgui.models.catalogue import model_kind

BASELINE = "baseline"


class Wording(Choice, frozen=True):
    """Phrases that finish "These people …". Empty ones are made from column names and values."""

    positive_decision: str = ""
    negative_decision: str = ""
    positive_outcome: str = ""
    negative_outcome: str = ""


class Plan(Choice, frozen=True, kw_only=True):
    format_version: int = FORMAT_VERSION
    reading: ReadOptions = ReadOptions()
    preparation: Preparation = Preparation()
    decision: Labels | None = None
    score: Scores | None = None
    positive_is: PositiveIs
    outcome: Labels | None = None
    amount: Amount | None = None
    protected: tuple[Attribute, ...]
    # Intersections of three or more attributes. Every pair is audited in any case.
    combinations: tuple[tuple[str, ...], ...] = ()
    # (attribute, group, its share of the population), for the representation check.
    population: tuple[tuple[str, str, Annotated[float, Meta(gt=0, le=1)]], ...] = ()
    rules: Rules = Rules()
    framing: Framing = Framing()
    disclosure: Disclosure = Disclosure()
    probes: Probes = Probes()
    training: Training = Training()
    mitigation: Mitigation = Mitigation()
    seed: Annotated[int, Meta(ge=0, lt=2**31)] = 0
    wording: Wording = Wording()
    report: ReportOptions = ReportOptions()
    earlier: Earlier | None = None

    @property
    def attributes(self) -> tuple[str, ...]:
        return tuple(attribute.column for attribute in self.protected)

    @property
    def intersections(self) -> tuple[tuple[str, ...], ...]:
        return (*combinations(self.attributes, 2), *self.combinations)

    @property
    def target(self) -> tuple[str, ...]:
        """The attribute, or intersection, whose gaps are to be narrowed."""
        return self.mitigation.target or self.attributes[:1]

    @property
    def mitigable(self) -> tuple[str, ...]:
        """The keys of the systems that an alternative can start from."""
        recorded = [self.key_of_column(self.score.column)] if self.score else []
        return (*recorded, *self.training.models) if self.outcome else ()

    def key_of_column(self, column: str) -> str:
        taken = (*self.training.models, BASELINE) if self.training.models else ()
        return f"{column} (column)" if column in taken else column

    @property
    def columns(self) -> list[str]:
        """Every column that it names, apart from the models' inputs."""
        steps = self.preparation
        return [
            *(*self.audited_columns, *self.attributes, *self.probes.columns, *steps.filled_down),
            *(each.column for each in steps.filters),
            *(each.column for each in steps.kinds),
            *(name for name, _ in steps.blanked),
            *filter(
                None, (steps.count, steps.one_row_for_each, steps.join.key if steps.join else "")
            ),
        ]

    @property
    def audited_columns(self) -> tuple[str, ...]:
        """The decision, score, outcome and amount columns, which are never a model's inputs."""
        roles = self.decision, self.score, self.outcome, self.amount
        return tuple(role.column for role in roles[: 4 - self.splits_the_amount] if role)

    @property
    def splits_the_amount(self) -> bool:
        """Whether the recorded scores are only the amount, divided at its median."""
        return bool(self.amount and self.score == Scores(self.amount.column, MEDIAN))

    def offers(self, alternative: Alternative) -> bool:
        return self.framing.offers_cutoffs_by_group or not mitigations.uses_group(alternative)


def settled(plan: Plan, names: tuple[str, ...]) -> Plan:
    """The plan with columns spelled as in the file, once it is known to make sense."""
    plan = converted(msgspec.to_builtins(plan), Plan, "A setting is out of range")

    def spelled(columns: Iterable[str]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(find_column(column, names) for column in columns))

    def respelled(role: Any) -> Any:
        return role and replace(role, column=find_column(role.column, names))

    training, probes = plan.training, plan.probes
    plan = replace(
        plan,
        decision=respelled(plan.decision),
        score=respelled(plan.score),
        outcome=respelled(plan.outcome),
        amount=respelled(plan.amount),
        probes=replace(
            probes,
            strata=spelled(probes.strata),
            controls=spelled(probes.controls),
            date=probes.date and find_column(probes.date, names),
            subgroup_columns=probes.subgroup_columns and spelled(probes.subgroup_columns),
        ),
        protected=tuple(map(respelled, plan.protected)),
        combinations=tuple(dict.fromkeys(map(spelled, plan.combinations))),
        population=tuple((find_column(n, names), g, share) for n, g, share in plan.population),
        training=replace(
            training,
            models=tuple(model_kind(key).key for key in dict.fromkeys(training.models)),
            exclude=spelled(training.exclude),
            include=spelled(training.include),
            logistic_without=spelled(training.logistic_without),
            interaction_terms=tuple(
                (find_column(a, names), find_column(b, names))
                for a, b in training.interaction_terms
            ),
        ),
    )
    if plan.amount and not (plan.decision or plan.score or plan.training.models):
        # Being over the median is the decision that the other views then audit.
        score = Scores(plan.amount.column, MEDIAN)
        plan = replace(plan, score=score, positive_is=plan.amount.higher_is)
    _check_roles(plan)
    plan.training.check()
    chosen = tuple(replace(each, without=spelled(each.without)) for each in plan.mitigation.chosen)
    wanted = replace(plan.mitigation, target=spelled(plan.mitigation.target), chosen=chosen)
    return replace(plan, mitigation=_that_applies(wanted, plan))


def _that_applies(wanted: Mitigation, plan: Plan) -> Mitigation:
    """Without the choices that are about systems or attributes that the plan no longer has."""
    methods = tuple(mitigations.method_of(key).key for key in dict.fromkeys(wanted.methods))
    for alternative in wanted.chosen:
        mitigations.check(alternative)
    targets = (*zip(plan.attributes), *plan.intersections)
    target = next((each for each in targets if set(each) == set(wanted.target)), ())
    chosen = (
        alternative
        for alternative in dict.fromkeys(wanted.chosen)
        if alternative.base in plan.mitigable
        and plan.offers(alternative)
        and (alternative.base in plan.training.models or not mitigations.needs_a_model(alternative))
    )
    # A model of its own is the same system whatever it is compared with.
    distinct = {
        replace(each, base="") if mitigations.method_of(each.method).own_model else each: each
        for each in chosen
    }
    return replace(
        wanted,
        methods=methods if plan.mitigable else (),
        bases=tuple(base for base in plan.mitigable if base in wanted.bases),
        target=target,
        chosen=tuple(distinct.values()) if target or not wanted.target else (),
    )


def _check_roles(plan: Plan) -> None:
    if not (plan.decision or plan.score or plan.training.models):
        raise UserError(
            "There is nothing to audit.", "Choose a column of decisions or scores, or a model."
        )
    if not plan.protected:
        raise UserError("There is no protected attribute.", "Choose at least one, such as sex.")
    if plan.training.models and not plan.outcome:
        raise UserError("Training needs true outcomes.", "Choose the column to be predicted.")
    roles = Counter([*plan.audited_columns, *plan.attributes])
    if twice := [column for column, uses in roles.items() if uses > 1]:
        raise UserError(
            f"Column {quoted(twice[:1])} is chosen twice.",
            "Give it one role: decision, score, outcome, amount or protected attribute.",
        )
    decided = {role.column for role in (plan.decision, plan.amount) if role}
    if circular := decided & {*plan.probes.strata, *plan.probes.controls}:
        raise UserError(
            f"Column {quoted(sorted(circular)[:1])} is what is being audited, so people cannot be "
            "compared like for like on it.",
            "Choose columns that were known before the decision.",
        )
    for attribute in plan.attributes:
        if sum(share for name, _, share in plan.population if name == attribute) > 1.005:
            raise UserError(
                f"The population shares by “{attribute}” add up to over 100%.", "Correct them."
            )
    for combination in plan.combinations:
        if len(combination) < 3 or not set(combination) <= set(plan.attributes):
            raise UserError(
                f"{quoted(combination)} cannot be audited as a further combination.",
                "Combine three or more of the protected attributes.",
            )


def load_plan(path: Path) -> Plan:
    return decoded(read_json(path, "plan"), Plan, path.name, "plan")
