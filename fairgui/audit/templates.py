"""Templates: dated data files that set an audit up for one kind of work."""

from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from fairgui.audit.plan import Plan
from fairgui.audit.probes_plan import Amount, Framing
from fairgui.audit.stored import decoded, read_json
from fairgui.core.errors import UserError, quoted
from fairgui.core.resources import resource
from fairgui.data.column import Column
from fairgui.data.groups import MOST_GROUPS, NOT_RECORDED
from fairgui.data.options import Attribute, Choice, Labels
from fairgui.data.table import Table
from fairgui.data.text import keys_of, words_in
from fairgui.fairness.metrics import PositiveIs
from fairgui.fairness.rules import Rules

BUILT_IN = ("general", "criminal_risk", "lending", "four_fifths", "local_law_144")


class Template(Choice, frozen=True, kw_only=True):
    format_version: int = 1
    framing: Framing
    rules: Rules = Rules()
    title: str = "Fairness audit"
    auditor: str = ""
    left_out: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    logo: bytes = b""
    paper: Literal["a4", "letter"] | None = None
    # By the wizard's page: its question, and advice to show under it.
    questions: tuple[tuple[str, str, str], ...] = ()
    # Values of any protected attribute that mean "not recorded".
    unknown: tuple[str, ...] = ()
    # Columns that it knows by name. Of each list of attributes, the first in the file is taken.
    decision: Labels | None = None
    positive_is: PositiveIs | None = None
    amount: Amount | None = None
    protected: tuple[tuple[Attribute, ...], ...] = ()

    def applied_to(self, plan: Plan) -> Plan:
        report = replace(
            plan.report,
            title=self.title,
            auditor=plan.report.auditor or self.auditor,
            left_out=self.left_out,
            order=self.order,
            logo=plan.report.logo or self.logo,
            paper=self.paper or plan.report.paper,
        )
        return replace(plan, framing=self.framing, rules=self.rules, report=report)

    def decision_in(self, table: Table) -> Labels | None:
        column = self.decision and _named(table, self.decision.column)
        if not (self.decision and column):
            return None
        positive = _occurring(column, self.decision.positive)
        negative = _occurring(column, self.decision.negative)
        return Labels(column.name, positive, negative) if positive else None

    def amount_in(self, table: Table) -> Amount | None:
        column = self.amount and _named(table, self.amount.column)
        if not (self.amount and column and column.is_number.any()):
            return None
        return replace(self.amount, column=column.name)

    def attributes_in(self, table: Table) -> list[Attribute]:
        present = ([_named(table, each.column) for each in options] for options in self.protected)
        firsts = (next(filter(None, columns), None) for columns in present)
        return [self.completed(Attribute(column.name), table) for column in firsts if column]

    def completed(self, attribute: Attribute, table: Table) -> Attribute:
        """With what the template knows of the column, wherever the user has said nothing."""
        column = table[attribute.column]
        if len(column.levels) > MOST_GROUPS:
            return attribute
        known = next(
            (a for options in self.protected for a in options if _named(table, a.column) is column),
            Attribute(column.name),
        )
        renames = {}
        unknown = ((value, NOT_RECORDED) for value in self.unknown)
        for value, group in (*unknown, *known.renames, *attribute.renames):
            # A band is no value of the column, but may be renamed too.
            is_named = (value, group) in attribute.renames or known.bands
            for label in _occurring(column, [value]) or [value] * bool(is_named):
                renames[label] = group
        groups = {renames.get(label, label) for label in column.levels.labels.to_pylist()}
        is_there = known.reference and keys_of([known.reference])[0] in keys_of(groups)
        return replace(
            attribute,
            bands=known.bands if attribute.bands is None else attribute.bands,
            renames=tuple(renames.items()),
            reference=attribute.reference or (known.reference if is_there else None),
        )


def _named(table: Table, name: str) -> Column | None:
    def words(text: str) -> list[str]:
        return [*words_in(text), *filter(str.isdigit, text)] or keys_of([text])

    return next((c for c in table.columns.values() if words(c.name) == words(name)), None)


def _occurring(column: Column, values: Iterable[str]) -> tuple[str, ...]:
    return tuple(sorted(column.levels.commonest(column.levels.among(keys_of(values)))))


def load_template(name: str | Path) -> Template:
    """By its key, or from a file."""
    key = str(name).lower().replace("-", "_")
    path = resource(f"templates/{key}.json") if key in BUILT_IN else Path(name)
    if not path.is_file():
        raise UserError(
            f"There is no template “{name}”.", f"Choose a file, or one of {quoted(BUILT_IN)}."
        )
    return decoded(read_json(path, "template"), Template, path.name, "template")


def template_of(plan: Plan, name: str, dated: str) -> Template:
    """A firm's own template. It holds settings and the names of columns and values, and no text."""
    built_in = map(load_template, BUILT_IN)
    origin = next((t for t in built_in if t.framing.basis == plan.framing.basis), None)
    return Template(
        unknown=origin.unknown if origin else (),
        questions=origin.questions if origin else (),
        framing=replace(plan.framing, name=name, dated=dated),
        rules=plan.rules,
        title=plan.report.title,
        auditor=plan.report.auditor,
        left_out=plan.report.left_out,
        order=plan.report.order,
        logo=plan.report.logo,
        paper=plan.report.paper,
        decision=plan.decision,
        positive_is=plan.positive_is,
        amount=plan.amount,
        protected=tuple((attribute,) for attribute in plan.protected),
    )
