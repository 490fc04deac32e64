"""The command's options."""

import argparse
from pathlib import Path
from typing import Any, get_args

from fairgui.audit.analyses import ANALYSIS_NAMES
from fairgui.audit.mitigation_plan import GapKey, LeftOut
from fairgui.audit.presets import PRESETS
from fairgui.audit.templates import BUILT_IN
from fairgui.data.kinds import KIND_NAMES
from fairgui.export.formats import FORMATS
from fairgui.mitigation.catalogue import METHODS
from fairgui.models.catalogue import MODELS
from fairgui.models.oversampling import Resampling
from fairgui.probes.trends import MONTHS_IN

_EFFECT = {
    "type": lambda text: text.lower().replace("favorable", "favourable"),
    "choices": ["favourable", "adverse"],
}


def parser() -> argparse.ArgumentParser:
    command = argparse.ArgumentParser(
        "fairgui audit",
        description="Audit a file, and write its report, project, plan and CSV tables. "
        "Options marked * may be repeated.",
        allow_abbrev=False,
    )
    command.add_argument("data", metavar="DATA", type=Path, help="the file to audit")
    command.add_argument("--out", metavar="DIR", type=Path, required=True, help="where to write")
    command.add_argument(
        "--plan", metavar="FILE", type=Path, help="a plan.json or a project; options override it"
    )
    formats = ", ".join(each.key for each in FORMATS)
    command.add_argument("--formats", metavar="KEYS", type=_keys, help=f"{formats}; default pdf")

    def repeatable(name: str, value: str, meaning: str) -> None:
        add(name, metavar=value, action="append", help=f"* {meaning}")

    add: Any = command.add_argument_group("what to audit").add_argument
    add("--decision", metavar="COL", help="a column of recorded decisions")
    repeatable("--positive", "VALUE", "a positive decision")
    repeatable("--negative", "VALUE", "a negative one; any others are then set aside")
    add("--score", metavar="COL", help="a column of recorded scores")
    add("--cutoff", metavar="X", help="this score and above is positive; or “median”")
    add(
        "--score-order",
        metavar="LIST",
        type=_items,
        help="scores in words, such as Low,Medium,High",
    )
    add(
        "--low-is-positive",
        action="store_true",
        default=None,
        help="the cut-off and below is positive",
    )
    add("--amount", metavar="COL", help="a decision that is a number, such as pay")
    add("--higher-is", **_EFFECT, help="whether a higher amount is good or bad for the person")
    add("--template", metavar="KEY", help=f"{', '.join(BUILT_IN)}, or a template's file")
    add(
        "--positive-is",
        **_EFFECT,
        help="whether a positive decision is good or bad for the person (required)",
    )
    add("--outcome", metavar="COL", help="the true outcome, and the target when training")
    repeatable("--outcome-positive", "VALUE", "what a positive decision predicts")
    repeatable("--outcome-negative", "VALUE", "a negative outcome")

    add = command.add_argument_group("groups").add_argument
    repeatable("--protected", "COL", "a protected attribute")
    repeatable("--reference", "COL=VALUE", "a reference group")
    add("--all-pairs", action="store_true", default=None, help="compare every pair of groups")

    add = command.add_argument_group("further analyses").add_argument
    repeatable("--strata", "COL", "compare like with like within this column")
    repeatable("--control", "COL", "control for this column")
    add("--date", metavar="COL", help="follow the gaps over the dates in this column")
    add("--period", type=str.lower, choices=list(MONTHS_IN), help="default: to suit the dates")
    add("--subgroups", action="store_true", default=None, help="search for hidden subgroups")

    add = command.add_argument_group("models").add_argument
    add("--train", metavar="KEYS", type=_keys, help=", ".join(kind.key for kind in MODELS))
    repeatable("--exclude", "COL", "keep a column out of the models")
    repeatable("--include", "COL", "put back a column that the data checks left out")
    add(
        "--preset", choices=[preset.key for preset in PRESETS], help="a study's models and settings"
    )
    repeatable("--interaction", "COL=COL", "an interaction term for logistic regression")
    add("--cross-fit", action="store_true", default=None, help="score every row, in five rounds")
    add("--folds", metavar="N", type=int, help="for tuning; default 5")
    add("--model-cutoff", metavar="X", type=float, help="default 0.5")
    add("--test-size", metavar="SHARE", type=float, help="default 0.3")
    add("--seed", metavar="N", type=int, help="default 0")
    add("--resample", type=str.lower, choices=get_args(Resampling), help="default none")
    add("--analyses", metavar="KEYS", type=_keys, help=f"{', '.join(ANALYSIS_NAMES)} or none")

    add = command.add_argument_group("mitigation").add_argument
    add(
        "--mitigate", metavar="KEYS", type=_keys, help=f"{', '.join(m.key for m in METHODS)} or all"
    )
    add("--gap", type=str.lower, choices=get_args(GapKey), help="the gap to narrow; default any")
    add("--give-up", metavar="SHARE", type=float, help="accuracy to give up; default 0.02")
    add(
        "--leave-out",
        type=str.lower,
        choices=get_args(LeftOut),
        help="protected attributes to fit alternatives without; default nothing",
    )

    add = command.add_argument_group("rows and columns").add_argument
    add("--count", metavar="COL", help="each row stands for this many people")
    repeatable("--keep", "COL=VALUE", "audit only these rows; VALUE may be LOW..HIGH")
    repeatable("--drop", "COL=VALUE", "set these rows aside")
    repeatable("--kind", "COL=KIND", ", ".join(KIND_NAMES))
    repeatable("--fill-down", "COL", "an empty cell means the same as the one above")
    add("--join", metavar="FILE", type=Path, help="add a second file's columns")
    add("--join-key", metavar="COL[=COL]", help="the key, and its name in the second file")
    add("--join-sheet", metavar="NAME", help="the second file's sheet")
    add(
        "--join-repeated",
        choices=["first", "last", "nothing"],
        help="for a key with differing rows",
    )
    add("--join-zeros", choices=["ignore", "keep"], help="whether leading zeros count in a key")

    add = command.add_argument_group("the report and the project").add_argument
    add("--layout", type=str.lower, choices=["full", "short"], help="default full")
    add("--paper", type=str.lower, choices=["a4", "letter"], help="default a4")
    add("--withhold-under", metavar="N", type=int, help="for publication: withhold counts under N")
    add("--compare", metavar="PROJECT", type=Path, help="an earlier audit to compare with")
    add("--embed-data", action="store_true", help="put a copy of the data in the project")

    add = command.add_argument_group("where the work runs").add_argument
    add("--threads", metavar="N", type=_from_one, help="default: one for each core")
    add(
        "--cluster", metavar="ADDRESS", help="a Dask scheduler for sweeps; rows leave this computer"
    )
    for name, what in (("ca", "authority"), ("cert", "certificate"), ("key", "key")):
        add(f"--tls-{name}", metavar="FILE", default="", help=f"the TLS {what} for the cluster")

    add = command.add_argument_group("reading the file").add_argument
    repeatable("--rename", "COL=NAME", "call one of the file's columns by the plan's name for it")
    add("--sheet", metavar="NAME", help="the sheet of a workbook, or the file in a zip")
    add("--encoding", metavar="NAME", help="the text encoding, such as cp1250")
    add("--header-row", metavar="N", type=_from_one, help="the row that names the columns")
    add("--footer-rows", metavar="N", type=int, choices=range(31), help="closing rows to skip")
    add("--decimal", choices=[".", ","], metavar="MARK", help="the decimal mark: . or ,")
    add("--dates", choices=["dmy", "mdy"], help="whether the day or the month comes first")
    add("--short-rows", action="store_true", default=None, help="short rows end in empty cells")
    return command


def _items(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def _keys(text: str) -> list[str]:
    return _items(text.lower())


def _from_one(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError("give a whole number, from 1")
    return int(text)
