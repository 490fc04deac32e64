"""Saving an audit's files."""

import datetime
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from fairgui.audit.results import Results
from fairgui.audit.stored import json_of
from fairgui.core.files import is_among, write_files
from fairgui.core.jobs import Progress
from fairgui.data.source import Pasted
from fairgui.document.blocks import Bullets, Document, Heading, Section, View
from fairgui.export.pdf import pdf_bytes
from fairgui.export.tables import TABLES, csv_files
from fairgui.views.impact import public_summary
from fairgui.views.report import report


def file_names(results: Results) -> list[str]:
    """The files that `save_everything` may replace."""
    pasted = [results.table.name] if isinstance(results.table.data, Pasted) else []
    return [
        "report.pdf",
        "summary.pdf",
        "plan.json",
        *(table.file_name for table in TABLES),
        *pasted,
    ]


def save_view(view: View, path: Path, protect: Iterable[Path], progress: Progress) -> None:
    blocks = [*view.blocks, *view.details, Heading("How to read this"), Bullets(view.how_to_read)]
    content = pdf_bytes(Document(view.title, [Section(view.title, blocks)]), progress)
    write_files(path.parent, {path.name: content}, protect=protect)


def report_pdf(results: Results, progress: Progress) -> bytes:
    return pdf_bytes(report(results, progress, datetime.date.today()), progress)


def save_report(results: Results, path: Path, progress: Progress) -> None:
    content = report_pdf(results, progress)
    write_files(path.parent, {path.name: content}, protect=results.table.files)


def summary_pdf(results: Results, progress: Progress) -> bytes:
    return pdf_bytes(public_summary(results, progress, datetime.date.today()), progress)


def save_summary(results: Results, path: Path, progress: Progress) -> None:
    content = summary_pdf(results, progress)
    write_files(path.parent, {path.name: content}, protect=results.table.files)


def save_everything(results: Results, folder: Path, progress: Progress) -> None:
    """The report, the plan and the tables."""
    contents = {
        "report.pdf": report_pdf(results, progress),
        "plan.json": json_of(results.plan),
        **csv_files(results),
    }
    if results.plan.framing.tables == "local_law_144":
        contents["summary.pdf"] = summary_pdf(results, progress)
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
