"""Saving all of an audit's files in one folder."""

import datetime
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.core.files import Content, is_among, write_files
from fairgui.core.jobs import Progress
from fairgui.data.source import Pasted
from fairgui.export.formats import FORMATS, PDF, Format
from fairgui.export.tables import TABLES, csv_files
from fairgui.project.saving import Keeping, project_content
from fairgui.views.assembly import report
from fairgui.views.impact import public_summary

PROJECT = "audit.fairgui"


def file_names(results: Results) -> list[str]:
    """The files that `save_everything` may replace."""
    pasted = [results.table.name] if isinstance(results.table.data, Pasted) else []
    reports = (f"report.{each.key}" for each in FORMATS)
    return [*reports, "summary.pdf", PROJECT, "plan.json", *(t.file_name for t in TABLES), *pasted]


def save_everything(
    audit: Audit,
    results: Results,
    folder: Path,
    formats: Sequence[Format],
    keeping: Keeping,
    progress: Progress,
) -> None:
    """The report, the project, the plan and the tables."""
    plan, today = results.plan, datetime.date.today()
    document = report(results, progress, today)
    contents: dict[str, Content] = {
        **{f"report.{each.key}": each.write(document, progress) for each in formats},
        PROJECT: project_content(audit, results, folder, keeping, progress, document),
        "plan.json": json_of(plan),
        **csv_files(results),
    }
    if plan.framing.tables == "local_law_144" and not plan.report.smallest_cell:
        contents["summary.pdf"] = PDF.write(public_summary(results, progress, today), progress)
    # Pasted cells are in no file, and the plan could not be run again without them.
    if isinstance(data := results.table.data, Pasted):
        contents[data.name] = data.content
    progress.check()
    write_files(folder, contents, protect=results.table.files)
    # A table left by an earlier audit would pass for part of this one. Its header proves it ours.
    for table in TABLES:
        path = folder / table.file_name
        with suppress(OSError):
            is_stale = table.file_name not in contents and not is_among(path, results.table.files)
            if is_stale and path.read_bytes().startswith(table.empty):
                path.unlink()
