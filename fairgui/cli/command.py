"""Running an audit from options: findings to standard output, progress to standard error."""

import argparse
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace as copy_with
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from fairgui.audit.plan import Plan, settled
from fairgui.audit.probing import check_probes
from fairgui.audit.repeating import against
from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.cli.console import follow, reporting_errors
from fairgui.cli.options import fitted_to, plan_from
from fairgui.cli.parser import parser
from fairgui.core.cluster import Address, Cluster
from fairgui.core.errors import UserError, quoted
from fairgui.core.files import check_writable, is_among
from fairgui.core.jobs import JobRunner, Progress
from fairgui.data.reading import read_table
from fairgui.document.blocks import Finding, Lead, Notice
from fairgui.export.formats import FORMATS, PDF
from fairgui.project.folder import PROJECT, refuse_to_lose_data, save_everything
from fairgui.project.manifest import SUFFIX
from fairgui.project.opening import Project
from fairgui.project.saving import Keeping
from fairgui.views import findings
from fairgui.views.account import join_account
from fairgui.views.catalogue import show
from fairgui.views.cautions import cautions
from fairgui.views.data import group_remarks
from fairgui.views.second_looks import on_amounts, second_looks
from fairgui.views.subject import Subject
from fairgui.views.summary import all_findings, scope

_FINDINGS_PRINTED = 5
_LARGE_FILE = 100 << 20


def main(arguments: Sequence[str]) -> int:
    """The exit status is 0 when the audit ran, whatever it found, and 2 for bad input."""
    given = parser().parse_args(arguments)

    def run() -> int:
        _print_findings(_audit(given))
        return 0

    return reporting_errors(run)


def _audit(given: argparse.Namespace) -> Results:
    plan, progress = plan_from(given), Progress()
    known = {each.key: each for each in FORMATS}
    if unknown := [key for key in given.formats or () if key not in known]:
        raise UserError(
            f"--formats does not know {quoted(unknown)}.", f"Choose from {quoted(known)}."
        )
    earlier = Project.read(given.compare).manifest.counts if given.compare else None
    check_writable(given.out)
    if given.compare and is_among(given.out / PROJECT, [given.compare]):
        raise UserError("This run would replace the earlier audit.", "Choose another --out.")
    print(f"Reading {given.data.name}", file=sys.stderr)
    audit = Audit(read_table(given.data, plan.reading, progress, _columns_needed(plan, given)))
    table = audit.table(plan.preparation, progress)
    _refuse_to_lose_words(plan, table.sha256, given.out / PROJECT)
    refuse_to_lose_data(given.out / PROJECT, table, Keeping(given.embed_data))
    plan = settled(fitted_to(table, plan, given), table.names)
    plan = against(plan, earlier) if earlier else plan
    # A mistake in the groups or decisions should not wait for training to be reported.
    check_probes(audit.results(plan, progress), progress)
    with closing(JobRunner(given.threads, _cluster(given))) as runner:
        follow(
            {
                key: runner.start(partial(audit.models.train, plan, key))
                for key in plan.training.models
            }
        )
        if plan.mitigation.methods:
            follow({"search": runner.start(audit.lab(plan, progress).search)})
        if given.mitigate:
            best = audit.results(plan, progress).frontier.affordable(plan)[:1]
            chosen = tuple(point.alternative for point in best)
            plan = replace(plan, mitigation=replace(plan.mitigation, chosen=chosen))
        if plan.mitigation.chosen:
            follow({"alternatives": runner.start(audit.lab(plan, progress).build)})
    results = _with_history(audit.results(plan, progress), given.plan)
    print(f"Writing to {given.out}", file=sys.stderr)
    formats = [known[key] for key in given.formats or [PDF.key]]
    save_everything(audit, results, given.out, formats, Keeping(given.embed_data), progress)
    return results


def _cluster(given: argparse.Namespace) -> Cluster | None:
    if not given.cluster:
        return None
    address = Address(given.cluster, given.tls_ca, given.tls_cert, given.tls_key)
    print(address.warning, file=sys.stderr)
    return Cluster(address)


def _refuse_to_lose_words(plan: Plan, sha256: str, path: Path) -> None:
    """An earlier run's project may since have been written in, in the window."""
    try:
        old = Project.read(path).manifest
    except UserError:
        return
    written = old.plan.report
    if written.has_words and (written.words, old.files[0].sha256) != (plan.report.words, sha256):
        raise UserError(
            f"“{path}” holds an auditor's own text, which this run would replace.",
            "Choose another folder, or move that project. On the same data, give it as --plan.",
        )


def _with_history(results: Results, plan_file: Path | None) -> Results:
    """Running a project again on its own data carries on its record of changes."""
    if plan_file and plan_file.suffix.lower() == SUFFIX:
        manifest = Project.read(plan_file).manifest
        if manifest.files[0].sha256 == results.table.sha256:
            return results.following(
                copy_with(results, plan=manifest.plan, history=manifest.history)
            )
    return results


def _columns_needed(plan: Plan, given: argparse.Namespace) -> list[str] | None:
    """None is all of them, which the data checks want. A large file is spared the unused ones."""
    steps, data, probes = plan.preparation, given.data, plan.probes
    is_large = data.is_file() and data.stat().st_size > _LARGE_FILE
    if not is_large or plan.training.models or steps.join or steps.drop_repeated_rows:
        return None
    is_recognised = given.template and not (plan.protected and plan.audited_columns)
    if is_recognised or (probes.finds_subgroups and probes.subgroup_columns is None):
        return None
    return plan.columns


def _print_findings(results: Results) -> None:
    for grouping in results.groupings:
        for remark in group_remarks(results, grouping):
            print(f"{grouping.attribute}: {remark.text}")
    for reason, rows in (results.table.skipped | results.table.set_aside).items():
        print(f"{reason}: {rows:,} set aside")
    for what, how in join_account(results.table.joined) if results.table.joined else ():
        print(f"{what}: {how}")
    for check in show(results, ViewChoice("checks"), Progress()).view.blocks:
        if isinstance(check, Finding):
            print(f"{check.badge}. {check.title}: {check.text}")
    for system in results.systems:
        subject = Subject(results, Progress(), system)
        found = all_findings(subject)
        print(system.name, scope(subject), *cautions(subject), findings.tally(found), sep="\n  ")
        worst = (findings.finding(subject, gap) for gap in found[:_FINDINGS_PRINTED])
        amounts = on_amounts(subject) if system is results.systems[0] else []
        for each in (*worst, *amounts, *second_looks(subject)):
            title = f"{each.badge}. {each.title}: " if isinstance(each, Finding) else ""
            print(f"  - {title}{each.text}")
    asked = [ViewChoice("frontier")] * bool(results.plan.mitigation.methods)
    for choice in (*asked, *(ViewChoice("change", "", (s.key,)) for s in results.alternatives)):
        view = show(results, choice, Progress()).view
        print(
            view.title, *(b.text for b in view.blocks if isinstance(b, Lead | Notice)), sep="\n  "
        )
