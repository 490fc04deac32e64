"""Saving all of an audit's files in one folder."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.core.errors import UserError, quoted
from fairgui.core.files import Content, is_among, write_files
from fairgui.core.jobs import Progress
from fairgui.data.source import Pasted
from fairgui.data.table import Table
from fairgui.export.formats import FORMATS, PDF, Format
from fairgui.export.tables import TABLES, csv_files
from fairgui.project.opening import Project
from fairgui.project.saving import Keeping, project_content
from fairgui.views.assembly import report
from fairgui.views.impact import public_summary

PROJECT = "audit.fairgui"
_REPORTS = (*(f"report.{each.key}" for each in FORMATS), "summary.pdf")


def file_names(results: Results) -> list[str]:
    """The files that `save_everything` may replace."""
    pasted = [results.table.name] if isinstance(results.table.data, Pasted) else []
    return [*_REPORTS, PROJECT, "plan.json", *(t.file_name for t in TABLES), *pasted]


def refuse_to_lose_data(path: Path, table: Table, keeping: Keeping) -> None:
    """A project that is about to be replaced may hold the only copy of its data."""
    try:
        files = Project.read(path).manifest.files
    except UserError:
        return
    is_kept = keeping.embeds_data or isinstance(table.data, Pasted)
    kept = (table.sha256, table.joined and table.joined.sha256) if is_kept else ()
    if lost := [file.name for file in files if file.is_embedded and file.sha256 not in kept]:
        raise UserError(
            f"“{path}” holds a copy of {quoted(lost)}, which replacing it would lose.",
            "Choose another folder, or move that project.",
        )


def save_everything(
    audit: Audit,
    results: Results,
    folder: Path,
    formats: Sequence[Format],
    keeping: Keeping | None,
    progress: Progress,
    protect: Sequence[Path] = (),
) -> None:
    """The report, the plan, the tables and, unless `keeping` is None, the project."""
    plan, today = results.plan, datetime.date.today()
    document = report(results, progress, today)
    contents: dict[str, Content] = {
        **{f"report.{each.key}": each.write(document, progress) for each in formats},
        "plan.json": json_of(plan),
        **csv_files(results),
    }
    if keeping:
        refuse_to_lose_data(folder / PROJECT, results.table, keeping)
        contents[PROJECT] = project_content(audit, results, folder, keeping, progress, document)
    if plan.framing.tables == "local_law_144" and not plan.report.smallest_cell:
        contents["summary.pdf"] = PDF.write(public_summary(results, progress, today), progress)
    # Pasted cells are in no file, and the plan could not be run again without them.
    if isinstance(data := results.table.data, Pasted):
        contents[data.name] = data.content
    left = [name for name in _REPORTS if name not in contents and (folder / name).exists()]
    # They are not deleted, as someone may have worked on them.
    if left and plan.report.smallest_cell:
        raise UserError(
            f"That folder has {quoted(left)} from before, which may show the withheld counts.",
            "Choose another folder, or move what is there.",
        )
    progress.check()
    write_files(folder, contents, protect=[*results.table.files, *protect])
    # A table left by an earlier audit would pass for part of this one. Its header proves it ours.
    for table in TABLES:
        path = folder / table.file_name
        with suppress(OSError):
            is_stale = table.file_name not in contents and not is_among(path, results.table.files)
            if is_stale and path.read_bytes().startswith(table.empty):
                path.unlink()
