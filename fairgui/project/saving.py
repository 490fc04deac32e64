"""Writing a project file."""

import datetime
import hashlib
import os
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import BinaryIO

import msgspec
import numpy as np
import pyarrow as pa
from msgspec import structs

from fairgui.audit.repeating import as_earlier
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.core.errors import UserError
from fairgui.core.files import Content, write_files
from fairgui.core.jobs import Progress
from fairgui.data.sides import NEITHER
from fairgui.data.source import Data, Pasted
from fairgui.document.blocks import Document
from fairgui.export.tables import figure_tables
from fairgui.project.arrays import packed, parquet_bytes
from fairgui.project.documents import document_json
from fairgui.project.fitted import captured
from fairgui.project.manifest import DataFile, Manifest, local
from fairgui.views.assembly import report
from fairgui.views.papers import versions


@dataclass(frozen=True)
class Keeping:
    """How to save."""

    embeds_data: bool = False
    # Where each file is to be found, by its SHA-256, if what was read is only a copy of it.
    homes: Mapping[str, tuple[str, ...]] | None = None
    # Set for an autosaved copy, if only to "".
    origin: str | None = None
    # Of the project's file, as it was when last opened or saved.
    stamp: int | None = None

    def originals(self, folder: Path) -> list[Path]:
        return [folder / path for paths in (self.homes or {}).values() for path in local(paths)]


def in_full(results: Results) -> Results:
    """With every section of the report, and nothing withheld."""
    options = structs.replace(results.plan.report, layout="full", smallest_cell=0, left_out=())
    return replace(results, plan=structs.replace(results.plan, report=options))


def is_complete(audit: Audit, results: Results) -> bool:
    plan = results.plan
    return (
        all(audit.models.is_finished(plan, key) for key in plan.training.models)
        and results.has_every_alternative
        and all(audit.models.is_analysed(plan, s.model.rounds) for s in results.systems if s.model)
    )


def row_level_content(results: Results, *, embeds_data: bool) -> str:
    if embeds_data:
        return "It will hold every row and column of the data, with any names and identifiers."
    if not (results.plan.training.models or results.frontier.points or results.alternatives):
        return "It will hold no rows of the data, only counts. Those include small groups' counts."
    return (
        "It will hold no rows of the data. By row number, it will hold each person's score and "
        "decision from each model and alternative, and for a sample their SHAP values, which hint "
        "at their inputs. Its counts include those of small groups."
    )


def save_project(
    audit: Audit, results: Results, path: Path, keeping: Keeping, progress: Progress
) -> None:
    content = project_content(audit, results, path.parent, keeping, progress)
    protect = [*results.table.files, *keeping.originals(path.parent)]
    write_files(path.parent, {path.name: content}, protect=protect)


def project_content(
    audit: Audit,
    results: Results,
    folder: Path,
    keeping: Keeping,
    progress: Progress,
    document: Document | None = None,
) -> Content:
    """`document` is the report, if it has just been made."""
    table, today = results.table, datetime.date.today()
    has_record = keeping.origin is None and bool(results.systems)
    members: dict[str, bytes] = {}
    if has_record:
        members["report.json"] = document_json(document or report(results, progress, today))
        if in_full(results).plan != results.plan:
            members["results.json"] = document_json(report(in_full(results), progress, today))
        members["tables.json"] = msgspec.json.encode(figure_tables(results))
        members["predictions.parquet"] = parquet_bytes(predictions(results))
    progress.report("Saving the project")
    members |= packed(captured(audit, results.plan, progress), "fitted")
    sources: list[tuple[Data, str, str]] = [(table.data, table.name, table.sha256)]
    sources += [(table.joined.path, table.joined.name, table.joined.sha256)] if table.joined else []
    read = tuple(audit.source.columns)
    manifest = Manifest(
        saved=datetime.datetime.now().astimezone().isoformat(timespec="seconds"),
        versions=versions(results) | dict(results.fitted_with),
        plan=results.plan,
        files=tuple(_described(*source, folder, keeping) for source in sources),
        history=results.history,
        counts=as_earlier(results),
        is_complete=is_complete(audit, results),
        columns_read=read if len(read) < len(audit.source.names) else None,
        has_record=has_record,
        origin=keeping.origin or "",
        origin_embeds_data=keeping.embeds_data and keeping.origin is not None,
        origin_stamp=keeping.stamp if keeping.origin else None,
    )
    embedded = [
        (f"data/{at}", data, file)
        for at, ((data, *_), file) in enumerate(zip(sources, manifest.files, strict=True))
        if file.is_embedded
    ]
    return partial(_write, {"project.json": json_of(manifest)} | members, embedded, progress)


def predictions(results: Results) -> pa.Table:
    """Those of models and alternatives. Recorded decisions are data, and stay in their file."""
    kinds = {"system": pa.string(), "row": pa.int64(), "decision": pa.int8(), "score": pa.float64()}
    parts = [pa.schema(kinds).empty_table()]
    for system in (system for system in results.systems if not system.is_recorded):
        sides = system.sides
        rows = np.flatnonzero(sides.of_row != NEITHER)
        scores = np.full(len(rows), np.nan) if sides.scores is None else sides.scores[rows]
        columns = [pa.repeat(system.key, len(rows)), rows + 1, sides.of_row[rows], scores]
        parts.append(pa.table(columns, schema=parts[0].schema))
    return pa.concat_tables(parts)


def _described(data: Data, name: str, sha256: str, folder: Path, keeping: Keeping) -> DataFile:
    if isinstance(data, Pasted):
        return DataFile(name, sha256, is_embedded=True, is_pasted=True)
    # On Windows, resolving turns a mapped drive into a network path, which is never looked up.
    paths = [os.path.normpath(data.absolute())]
    # On Windows there is no way from one drive to another.
    with suppress(ValueError):
        paths.insert(0, Path(os.path.relpath(data.resolve(), folder.resolve())).as_posix())
    homes = (keeping.homes or {}).get(sha256, tuple(paths))
    return DataFile(name, sha256, homes, keeping.embeds_data and keeping.origin is None)


def _write(
    members: Mapping[str, bytes],
    embedded: list[tuple[str, Data, DataFile]],
    progress: Progress,
    output: BinaryIO,
) -> None:
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in members.items():
            progress.check()
            is_packed = name.endswith(".parquet")
            archive.writestr(name, content, zipfile.ZIP_STORED if is_packed else None)
        for name, data, file in embedded:
            if isinstance(data, Pasted):
                archive.writestr(name, data.content)
            else:
                _embed(archive, name, data, file.sha256, progress)


def _embed(
    archive: zipfile.ZipFile, name: str, path: Path, sha256: str, progress: Progress
) -> None:
    digest = hashlib.sha256()
    if path.is_file():
        with path.open("rb") as source, archive.open(name, "w", force_zip64=True) as target:
            while block := source.read(4 << 20):
                progress.check()
                digest.update(block)
                target.write(block)
    if digest.hexdigest() != sha256:
        raise UserError(
            f"“{path.name}” has been changed or moved since it was read, so it cannot be embedded.",
            "Use Save as, and leave the data out.",
        )
