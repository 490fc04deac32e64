"""Running a project again from nothing, and comparing every figure with the one that it holds."""

import datetime
import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile, zip_longest
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from fairgui import __version__
from fairgui.audit.earlier import Earlier
from fairgui.audit.frontier import key_of
from fairgui.audit.repeating import as_earlier
from fairgui.core.errors import UserError, in_words
from fairgui.core.jobs import Progress
from fairgui.document.blocks import (
    Block,
    Document,
    Facts,
    Lead,
    Paragraph,
    Section,
    Signature,
    View,
)
from fairgui.export.spreadsheet import view_text
from fairgui.export.tables import figure_tables
from fairgui.models.catalogue import model_kind
from fairgui.project.fitted import Fitted, captured
from fairgui.project.opening import Project
from fairgui.project.saving import in_full, predictions
from fairgui.views.assembly import report
from fairgui.views.figures import counted, written_date
from fairgui.views.papers import versions

TOLERANCE = 1e-6

_NAMING_COLUMNS = {
    *("system", "attribute", "group", "reference", "metric", "removed", "input", "method"),
    *("setting", "period", "conditions", "among", "controlled", "category"),
}
_MOST_LISTED = 12
_WHAT_IT_SHOWS = (
    "A match shows that the project's figures follow from this data and its saved plan. It does "
    "not show that the data is true or complete, or that the plan was well chosen. It covers a "
    "report whose working papers give the same data and plan, and whose figures are unedited."
)
# Where a figure is, the saved one, and the new one.
_Pair = tuple[str, Any, Any]


@dataclass(frozen=True)
class Verification:
    compared: int
    differences: list[str]
    remarks: list[str]
    # What was run again, and when.
    basis: str
    # The project's name and SHA-256, and the versions that ran it.
    record: list[tuple[str, str]]

    @property
    def text(self) -> str:
        if not self.differences:
            result = [
                f"All {self.compared:,} figures match: counts exactly, and the rest to one part in "
                "a million."
            ]
        else:
            more = len(self.differences) - _MOST_LISTED
            result = [
                "The project does not match a new run, in "
                f"{counted(len(self.differences), 'place')}.",
                *self.differences[:_MOST_LISTED],
                *[f"And {more:,} more."] * (more > 0),
            ]
        return "\n".join([*result, *self.remarks, self.basis])

    def as_document(self, paper: str) -> Document:
        first, *others = self.text.split("\n")
        blocks: list[Block] = [Lead(first), *map(Paragraph, others), Paragraph(_WHAT_IT_SHOWS)]
        blocks += [Facts(self.record), Signature("")]
        return Document("Verification", [Section("Verification", blocks)], paper=paper)


def verify(project: Project, progress: Progress, offered: Sequence[Path] = ()) -> Verification:
    manifest, plan = project.manifest, project.manifest.plan
    if not manifest.has_record:
        raise UserError("This project holds no results yet.", "Finish the audit, and save it.")
    audit = project.new_audit(progress, offered, manifest.columns_read)
    audit.finish(plan, progress)
    results = replace(audit.results(plan, progress), history=manifest.history)
    saved, new = msgspec.json.decode(project.member("tables.json")), figure_tables(results)
    saved_fits, new_fits = project.fitted(), captured(audit, plan, progress)
    pairs = [
        *_table_pairs(saved, new, both_ways=manifest.is_complete),
        *_fitted_pairs(saved_fits, new_fits),
        *_count_pairs(manifest.counts, as_earlier(results)),
        *_prediction_pairs(project.predictions(), predictions(results)),
    ]
    remarks, today = [], datetime.date.today()
    if not manifest.is_complete:
        remarks.append(
            f"It was saved before the end of {_unfinished(saved_fits, new_fits)}. All that it "
            "holds was compared."
        )
    elif manifest.versions.get("FairGUI") == __version__:
        as_saved, full = project.documents()
        pairs += _text_pairs(full, report(in_full(results), progress, today))
        pairs += (
            _text_pairs(as_saved, report(results, progress, today)) if as_saved is not full else []
        )
    now = versions(results)
    if others := [
        f"{n} {v} (now {now.get(n)})" for n, v in manifest.versions.items() if now.get(n) != v
    ]:
        remarks.append(f"It was made with other versions: {', '.join(others)}.")
    with project.path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return Verification(
        sum(np.size(old) for _, old, _ in pairs if not isinstance(old, str | None)),
        [_told(*pair) for pair in pairs if not _match(*pair[1:])],
        remarks,
        f"The whole audit was run again on {written_date(today)}, from “{results.table.name}” "
        f"(SHA-256\N{NO-BREAK SPACE}{results.table.sha256}).",
        [
            ("Project", project.path.name),
            ("Its SHA-256", sha256),
            ("Run with", ", ".join(f"{name} {version}" for name, version in now.items())),
        ],
    )


def _unfinished(saved: Fitted, new: Fitted) -> str:
    work = [f"training {model_kind(key).name}" for key in new.models if key not in saved.models]
    work += ["the work on alternatives"] * (len(saved.alternatives) < len(new.alternatives))
    return in_words(work or ["the models' analyses"])


def _match(old: Any, new: Any) -> bool:
    if isinstance(old, np.ndarray):
        if np.shape(new) != old.shape:
            return False
        tolerance = TOLERANCE * (old.dtype.kind == "f")
        return np.allclose(old, new, tolerance, tolerance, equal_nan=True)
    if isinstance(old, float) and isinstance(new, float | int):
        return math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=TOLERANCE)
    return old == new


def _told(where: str, old: Any, new: Any) -> str:
    if isinstance(old, np.ndarray):
        return f"{where} differ."
    texts = ["nothing" if each is None else str(each) for each in (old, new)]
    # A long line is quoted from just before where the two part.
    alike = takewhile(bool, map(str.__eq__, *texts, strict=False))
    start = max(0, sum(alike) - 60)
    was, now = ("…" * bool(start) + text[start : start + 160] for text in texts)
    return f"{where}: saved as {was}, and now {now}."


def _table_pairs(saved: dict[str, Any], new: dict[str, Any], *, both_ways: bool) -> Iterator[_Pair]:
    def cells(name: str, table: Any) -> dict[str, Any]:
        found: dict[str, Any] = {}
        seen = Counter[str]()
        for row in table["rows"]:
            named = dict(zip(table["columns"], row, strict=True))
            key = ", ".join(str(named.pop(c)) for c in table["columns"] if c in _NAMING_COLUMNS)
            seen[key] += 1
            key += f" ({seen[key]})" * (seen[key] > 1)
            found |= {f"{name}, {key}, {column}": value for column, value in named.items()}
        return found

    # JSON has no NaN, so the new figures take the same trip as the saved ones did.
    new = msgspec.json.decode(msgspec.json.encode(new))
    for name, table in saved.items():
        old, now = cells(name, table), cells(name, new[name]) if name in new else {}
        for where in old | now if both_ways else old:
            yield where, old.get(where), now.get(where)


def _count_pairs(saved: Earlier, new: Earlier) -> Iterator[_Pair]:
    now = {(g.system, g.attribute, g.group): g.people for g in new.groups}
    for g in saved.groups:
        people = now.get((g.system, g.attribute, g.group))
        yield f"The counts of {g.system}, {g.attribute}, {g.group}", g.people, people


def _prediction_pairs(saved: pa.Table, new: pa.Table) -> Iterator[_Pair]:
    for key in saved["system"].unique().to_pylist():
        old, now = (table.filter(pc.equal(table["system"], key)) for table in (saved, new))
        for name in ("row", "decision", "score"):
            yield f"The {name}s of {key}", old[name].to_numpy(), now[name].to_numpy()


def _fitted_pairs(saved: Fitted, new: Fitted) -> Iterator[_Pair]:
    def arrays(fitted: Fitted) -> dict[str, Any]:
        named: dict[str, Any] = {
            f"The rows of round {n + 1}": d.rows for n, d in enumerate(fitted.designs)
        }
        named |= {f"The results of {key}": model for key, model in fitted.models.items()}
        named |= {
            f"The {stage} results of {key_of(choice)}": tried
            for stage, choice, tried in fitted.alternatives
        }
        return {
            where: array for name, value in named.items() for where, array in _arrays(name, value)
        }

    now = arrays(new)
    return ((where, old, now.get(where)) for where, old in arrays(saved).items())


def _arrays(where: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, np.ndarray):
        yield where, value
    elif isinstance(value, list | dict):
        for key, each in value.items() if isinstance(value, dict) else enumerate(value, start=1):
            yield from _arrays(f"{where}, {key}", each)
    else:
        for name in getattr(value, "__match_args__", ()):
            yield from _arrays(f"{where}, {name.replace('_', ' ')}", getattr(value, name))


def _text_pairs(saved: Document, new: Document) -> Iterator[_Pair]:
    """Dates and versions may rightly differ, so the opening and the working papers are left out."""

    def lines(document: Document) -> dict[str, list[str]]:
        return {
            section.title: view_text(View("", section.blocks)).splitlines()
            for section in document.sections
            if section.title not in ("Working papers", document.title)
        }

    old, now = lines(saved), lines(new)
    for title in old | now:
        pairs = zip_longest(old.get(title, []), now.get(title, []))
        yield next(((f"In “{title}”", a, b) for a, b in pairs if a != b), (title, None, None))
