"""Laying the command's options over a plan."""

import argparse
from typing import Any

import numpy as np
from msgspec.structs import replace

from fairgui.audit.analyses import ANALYSIS_NAMES
from fairgui.audit.plan import Plan
from fairgui.audit.presets import PRESETS
from fairgui.audit.probes_plan import Amount
from fairgui.audit.templates import load_template
from fairgui.audit.training_plan import Training
from fairgui.core.errors import UserError, quoted
from fairgui.data.join import file_for
from fairgui.data.kinds import KIND_NAMES
from fairgui.data.numbers import typed_number
from fairgui.data.options import (
    MEDIAN,
    Attribute,
    Choice,
    ColumnKind,
    Filter,
    Join,
    Labels,
    Preparation,
    Scores,
)
from fairgui.data.scores import evident_order
from fairgui.data.table import Table
from fairgui.data.text import keys_of
from fairgui.mitigation.catalogue import METHODS, method_of
from fairgui.project.opening import plan_in


def plan_from(given: argparse.Namespace) -> Plan:
    """Columns are still as the user typed them. `settled` checks them against the file."""
    is_only_an_amount = not (given.decision or given.score or given.train or given.preset)
    positive_is: Any = given.positive_is or (given.higher_is if is_only_an_amount else None)
    if not (given.plan or positive_is):
        raise UserError(
            "FairGUI never guesses whether a positive decision is good or bad for the person.",
            "Give --positive-is favourable or --positive-is adverse.",
        )
    plan = plan_in(given.plan) if given.plan else Plan(positive_is=positive_is, protected=())
    if given.compare:
        _refuse_the_earlier_files_facts(plan, given)
    if plan.splits_the_amount:
        plan = replace(plan, score=None)
    if given.template:
        plan = load_template(given.template).applied_to(plan)
    reading = _changed(
        plan.reading,
        sheet=given.sheet,
        encoding=given.encoding,
        header_row=given.header_row,
        footer_rows=given.footer_rows,
        decimal=given.decimal,
        date_order=given.dates,
        short_rows_are_empty=given.short_rows,
        renames=_pairs("--rename", given.rename) or None,
    )
    plan = _changed(
        plan,
        positive_is=given.positive_is,
        reading=reading,
        preparation=_preparation(plan.preparation, given),
        seed=given.seed,
        report=_changed(
            plan.report, layout=given.layout, paper=given.paper, smallest_cell=given.withhold_under
        ),
        decision=_labels(plan.decision, given.decision, given.positive, given.negative, "decision"),
        outcome=_labels(
            plan.outcome, given.outcome, given.outcome_positive, given.outcome_negative, "outcome"
        ),
        score=_scores(plan, given),
        amount=_amount(plan.amount, given),
        probes=_changed(
            plan.probes,
            strata=given.strata,
            controls=given.control,
            date=given.date,
            period=given.period,
            finds_subgroups=given.subgroups,
        ),
        protected=_protected(plan, given),
        rules=_changed(plan.rules, all_pairs=given.all_pairs),
        training=_training(plan.training, given),
        mitigation=_changed(
            plan.mitigation,
            methods=[m.key for m in METHODS] if given.mitigate == ["all"] else given.mitigate,
            gap=given.gap,
            give_up=given.give_up,
            leaves_out=given.leave_out,
            chosen=() if given.mitigate else None,
        ),
    )
    asked = [method_of(key) for key in given.mitigate or () if key != "all"]
    if (given.mitigate and not plan.mitigable) or (
        any(method.needs == "model" for method in asked) and not plan.training.models
    ):
        raise UserError(
            "--mitigate needs true outcomes and a model. Only “thresholds” can do with --score.",
            "Add --outcome, and --train with a model such as logistic.",
        )
    if given.protected:
        kept = [c for c in plan.combinations if set(keys_of(c)) <= set(keys_of(plan.attributes))]
        plan = replace(plan, combinations=tuple(kept))
    # A phrase such as "were refused" would misdescribe another column or value.
    if given.decision or given.positive or given.score:
        plan = replace(
            plan, wording=replace(plan.wording, positive_decision="", negative_decision="")
        )
    if given.outcome or given.outcome_positive:
        plan = replace(
            plan, wording=replace(plan.wording, positive_outcome="", negative_outcome="")
        )
    return plan


def _refuse_the_earlier_files_facts(plan: Plan, given: argparse.Namespace) -> None:
    if (join := plan.preparation.join) and not given.join:
        raise UserError(
            f"The plan joins “{join.file}”, which may be about the earlier file's rows.",
            "Name the second file with --join, even if it is the same one.",
        )
    if plan.reading.footer_rows and given.footer_rows is None:
        raise UserError(
            "The plan skips rows at the bottom as totals or notes, which the new file may "
            "not have.",
            "Say how many it has with --footer-rows.",
        )


def _changed[Chosen: Choice](choice: Chosen, **changes: Any) -> Chosen:
    """With the options that were given."""
    given = {name: value for name, value in changes.items() if value is not None}
    return replace(choice, **{n: tuple(v) if isinstance(v, list) else v for n, v in given.items()})


def _labels(
    saved: Labels | None,
    column: str | None,
    positive: list[str] | None,
    negative: list[str] | None,
    role: str,
) -> Labels | None:
    if saved and column in (None, saved.column):
        # The saved negative values went with the saved positive ones.
        return _changed(saved, positive=positive, negative=negative or ([] if positive else None))
    if column and positive:
        return Labels(column, tuple(positive), tuple(negative or ()))
    if column or positive or negative:
        prefix = "--outcome-" if role == "outcome" else "--"
        raise UserError(f"--{role} and {prefix}positive go together.", "Give both.")
    return None


def _scores(plan: Plan, given: argparse.Namespace) -> Scores | None:
    saved, column, cutoff = plan.score, given.score, given.cutoff
    if cutoff and not np.isnan(number := typed_number(cutoff)):
        cutoff = number
    changes = {"order": given.score_order, "low_is_positive": given.low_is_positive}
    if saved and column in (None, saved.column):
        return _changed(saved, cutoff=cutoff, **changes)
    if cutoff is None and column and plan.framing.tables == "local_law_144":
        cutoff = MEDIAN
    if column and cutoff is not None:
        return _changed(Scores(column, cutoff), **changes)
    if column or cutoff is not None or any(changes.values()):
        raise UserError("--score and --cutoff go together.", "Give both.")
    return None


def _amount(saved: Amount | None, given: argparse.Namespace) -> Amount | None:
    if saved and given.amount in (None, saved.column):
        return _changed(saved, higher_is=given.higher_is)
    if bool(given.amount) != bool(given.higher_is):
        raise UserError("--amount and --higher-is go together.", "Give both.")
    return Amount(given.amount, given.higher_is) if given.amount else None


def fitted_to(table: Table, plan: Plan, given: argparse.Namespace) -> Plan:
    """With what can be filled in only once the file is known."""
    if plan.score and not plan.score.order and isinstance(plan.score.cutoff, str):
        plan = replace(
            plan, score=replace(plan.score, order=evident_order(table[plan.score.column]))
        )
    if not given.template:
        return plan
    template = load_template(given.template)
    if not (plan.decision or plan.score or plan.training.models or plan.amount):
        plan = replace(plan, decision=template.decision_in(table), amount=template.amount_in(table))
        if plan.decision and template.positive_is not in (None, plan.positive_is):
            raise UserError(
                f"In this template, the positive decision in “{plan.decision.column}” is "
                f"{template.positive_is}.",
                "Correct --positive-is, or name the decisions with --decision and --positive.",
            )
    chosen = [template.completed(attribute, table) for attribute in plan.protected]
    return replace(plan, protected=tuple(chosen or template.attributes_in(table)))


def _pairs(option: str, texts: list[str] | None) -> list[tuple[str, str]]:
    for text in texts or ():
        if "=" not in text:
            raise UserError(f"{option} {text} is incomplete.", "Write it as COL=VALUE.")
    return [(name, value) for name, _, value in (text.partition("=") for text in texts or ())]


def _protected(plan: Plan, given: argparse.Namespace) -> list[Attribute]:
    saved = dict(zip(keys_of(plan.attributes), plan.protected, strict=True))
    names = given.protected or plan.attributes
    attributes = {
        key: saved.get(key) or Attribute(name)
        for key, name in zip(keys_of(names), names, strict=True)
    }
    for name, value in _pairs("--reference", given.reference):
        [key] = keys_of([name])
        if key not in attributes:
            raise UserError(
                f"--reference names “{name}”, which is not protected.",
                f"Choose from {quoted(names)}.",
            )
        attributes[key] = replace(attributes[key], reference=value)
    return list(attributes.values())


def _preparation(saved: Preparation, given: argparse.Namespace) -> Preparation:
    kinds = []
    for name, text in _pairs("--kind", given.kind):
        kind = next((kind for kind in KIND_NAMES if kind == text.lower()), None)
        if kind is None:
            raise UserError(f"--kind does not know “{text}”.", f"Choose from {quoted(KIND_NAMES)}.")
        kinds.append(ColumnKind(name, kind))
    return _changed(
        saved,
        join=_join(saved.join, given),
        count=given.count,
        filled_down=given.fill_down,
        kinds=kinds or None,
        filters=_filters(given) or None,
    )


def _filters(given: argparse.Namespace) -> list[Filter]:
    """Several values for one column are alternatives. Different columns must all match."""
    filters: dict[str, Filter] = {}
    for option, texts in (("keep", given.keep), ("drop", given.drop)):
        for name, value in _pairs(f"--{option}", texts):
            [key] = keys_of([name])
            choice = filters.get(key, Filter(name))
            lowest, is_range, highest = value.partition("..")
            has_range = bool(choice.lowest or choice.highest)
            if option == "keep" and (has_range or (is_range and choice.keep)):
                raise UserError(
                    f"--keep has a range for “{name}”, and something else too.",
                    "Give one range or some values. --drop can take values out of a range.",
                )
            if is_range and option == "keep":
                filters[key] = replace(choice, lowest=lowest, highest=highest)
            else:
                filters[key] = replace(choice, **{option: (*getattr(choice, option), value)})
    return list(filters.values())


def _join(saved: Join | None, given: argparse.Namespace) -> Join | None:
    file = given.join and file_for(given.join, given.data)
    key, _, other_key = (given.join_key or "").partition("=")
    if not saved and not (file and key):
        if file or key:
            raise UserError("--join and --join-key go together.", "Give both.")
        return None
    choice = saved or Join(file, key, key)
    return _changed(
        choice,
        file=file,
        key=key or None,
        other_key=other_key or key or None,
        reading=_changed(choice.reading, sheet=given.join_sheet),
        repeated=given.join_repeated,
        ignore_leading_zeros=given.join_zeros and given.join_zeros == "ignore",
    )


def _training(saved: Training, given: argparse.Namespace) -> Training:
    analyses = [] if given.analyses == ["none"] else given.analyses
    if unknown := [key for key in analyses or () if key not in ANALYSIS_NAMES]:
        raise UserError(
            f"--analyses does not know {quoted(unknown)}.",
            f"Choose from {quoted(ANALYSIS_NAMES)}, or give “none” alone.",
        )
    for preset in PRESETS:
        saved = preset.applied_to(saved) if preset.key == given.preset else saved
    return _changed(
        saved,
        interaction_terms=_pairs("--interaction", given.interaction) or None,
        cross_fit=given.cross_fit,
        folds=given.folds,
        cutoff=given.model_cutoff,
        models=given.train,
        exclude=given.exclude,
        include=given.include,
        test_size=given.test_size,
        resampling=given.resample,
        analyses=analyses,
        slow_interactions=None if analyses is None else "interactions" in analyses,
    )
