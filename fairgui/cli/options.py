"""The command's options, and the plan that they describe."""

import argparse
from pathlib import Path
from typing import Any, TypeVar, get_args

from msgspec.structs import replace

from fairgui.audit.analyses import ANALYSIS_NAMES
from fairgui.audit.plan import Plan, Training, load_plan, settled
from fairgui.core.errors import UserError, quoted
from fairgui.data.options import Attribute, Choice, Labels, ReadOptions, Scores
from fairgui.data.table import find_column
from fairgui.models.catalogue import MODELS
from fairgui.models.oversampling import Resampling

Chosen = TypeVar("Chosen", bound=Choice)


def parser() -> argparse.ArgumentParser:
    command = argparse.ArgumentParser(
        "fairgui audit",
        description="Audit a file, and write report.pdf, plan.json and CSV tables.",
        allow_abbrev=False,
    )
    command.add_argument("data", metavar="DATA", type=Path, help="the file to audit")
    command.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
    command.add_argument(
        "--plan", metavar="FILE", type=Path, help="a plan.json; options override it"
    )

    def section(title: str) -> Any:
        return command.add_argument_group(f"{title} (* may be repeated)").add_argument

    add = section("what to audit")
    add("--decision", metavar="COL", help="a column of recorded decisions")
    add("--positive", metavar="VALUE", action="append", help="* a positive decision")
    add(
        "--negative",
        metavar="VALUE",
        action="append",
        help="* a negative one; others are set aside",
    )
    add("--score", metavar="COL", help="a column of recorded scores")
    add("--cutoff", metavar="X", type=float, help="this score and above is positive")
    add(
        "--positive-is",
        type=lambda text: text.lower().replace("favorable", "favourable"),
        choices=["favourable", "adverse"],
        help="whether a positive decision is good or bad for the person (required)",
    )
    add("--outcome", metavar="COL", help="the true outcome, and the target when training")
    add(
        "--outcome-positive",
        metavar="VALUE",
        action="append",
        help="* what a positive decision predicts",
    )
    add("--outcome-negative", metavar="VALUE", action="append", help="* a negative outcome")

    add = section("groups")
    add("--protected", metavar="COL", action="append", help="* a protected attribute")
    add("--reference", metavar="COL=VALUE", action="append", help="* a reference group")
    add("--all-pairs", action="store_true", default=None, help="compare every pair of groups")

    add = section("models")
    add("--train", metavar="KEYS", type=_keys, help=", ".join(kind.key for kind in MODELS))
    add("--exclude", metavar="COL", action="append", help="* keep a column out of the models")
    add("--test-size", metavar="SHARE", type=float, help="default 0.3")
    add("--seed", metavar="N", type=int, help="default 0")
    add("--resample", type=str.lower, choices=get_args(Resampling), help="default none")
    add("--analyses", metavar="KEYS", type=_keys, help=f"{', '.join(ANALYSIS_NAMES)} or none")

    add = command.add_argument_group("reading the file").add_argument
    add("--encoding", metavar="NAME", help="the text encoding, such as cp1250")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--short-rows", action="store_true", default=None, help="short rows end in empty cells")
    return command


def saved_plan(given: argparse.Namespace) -> Plan:
    """The plan that the options are laid over, with their way of reading the file."""
    if given.plan:
        plan = load_plan(given.plan)
    elif given.positive_is:
        plan = Plan(positive_is=given.positive_is, protected=())
    else:
        raise UserError(
            "FairGUI never guesses whether a positive decision is good or bad for the person.",
            "Give --positive-is favourable or --positive-is adverse.",
        )
    reading: ReadOptions = _changed(
        plan.reading,
        encoding=given.encoding,
        decimal=given.decimal,
        short_rows_are_empty=given.short_rows,
    )
    return replace(plan, reading=reading)


def with_options(plan: Plan, given: argparse.Namespace, names: tuple[str, ...]) -> Plan:
    plan = _changed(
        plan,
        positive_is=given.positive_is,
        seed=given.seed,
        decision=_labels(plan.decision, given.decision, given.positive, given.negative, "decision"),
        outcome=_labels(
            plan.outcome, given.outcome, given.outcome_positive, given.outcome_negative, "outcome"
        ),
        score=_scores(plan.score, given.score, given.cutoff),
        protected=_protected(plan, given, names),
        rules=_changed(plan.rules, all_pairs=given.all_pairs),
        training=_training(plan.training, given),
    )
    if given.protected:
        kept = [c for c in plan.combinations if set(c) <= set(plan.attributes)]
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
    return settled(plan, names)


def _keys(text: str) -> list[str]:
    return [key.strip().lower() for key in text.split(",") if key.strip()]


def _changed(choice: Chosen, **changes: Any) -> Chosen:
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


def _scores(saved: Scores | None, column: str | None, cutoff: float | None) -> Scores | None:
    if saved and column in (None, saved.column):
        return _changed(saved, cutoff=cutoff)
    if column and cutoff is not None:
        return Scores(column, cutoff)
    if column or cutoff is not None:
        raise UserError("--score and --cutoff go together.", "Give both.")
    return None


def _protected(plan: Plan, given: argparse.Namespace, names: tuple[str, ...]) -> list[Attribute]:
    saved = {attribute.column: attribute for attribute in plan.protected}
    attributes = {}
    for name in given.protected or saved:
        column = find_column(name, names)
        attributes[column] = saved.get(name) or saved.get(column) or Attribute(column)
    for text in given.reference or ():
        name, _, value = text.partition("=")
        if not value or find_column(name, names) not in attributes:
            raise UserError(
                f"--reference {text} does not name a protected attribute and one of its groups.",
                f"Write it as COL=VALUE, where COL is one of {quoted(attributes)}.",
            )
        column = find_column(name, names)
        attributes[column] = replace(attributes[column], reference=value)
    return list(attributes.values())


def _training(saved: Training, given: argparse.Namespace) -> Training:
    analyses = [] if given.analyses == ["none"] else given.analyses
    if unknown := [key for key in analyses or () if key not in ANALYSIS_NAMES]:
        raise UserError(
            f"--analyses does not know {quoted(unknown)}.",
            f"Choose from {quoted(ANALYSIS_NAMES)}, or give “none” alone.",
        )
    return _changed(
        saved,
        models=given.train,
        exclude=given.exclude,
        test_size=given.test_size,
        resampling=given.resample,
        analyses=analyses,
        slow_interactions=None if analyses is None else "interactions" in analyses,
    )
