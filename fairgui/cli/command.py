"""Running an audit from options: findings to standard output, progress to standard error."""

import argparse
import io
import sys
from collections.abc import Sequence
from concurrent.futures import FIRST_EXCEPTION, wait
from contextlib import closing
from functools import partial

from msgspec.structs import replace

from fairgui.audit.plan import Plan, ViewChoice, settled
from fairgui.audit.probing import check_probes
from fairgui.audit.results import Results
from fairgui.audit.runner import Audit
from fairgui.cli.options import fitted_to, plan_from
from fairgui.cli.parser import parser
from fairgui.core.errors import UserError
from fairgui.core.files import check_writable
from fairgui.core.jobs import Job, JobRunner, Progress
from fairgui.data.reading import read_table
from fairgui.document.blocks import Finding, Lead, Notice
from fairgui.export.folder import save_everything
from fairgui.views import findings
from fairgui.views.account import join_account
from fairgui.views.catalogue import show
from fairgui.views.cautions import cautions
from fairgui.views.data import group_remarks
from fairgui.views.second_looks import second_looks
from fairgui.views.subject import Subject
from fairgui.views.summary import all_findings, scope

_FINDINGS_PRINTED = 5
_LARGE_FILE = 100 << 20


def main(arguments: Sequence[str]) -> int:
    """The exit status is 0 when the audit ran, whatever it found, and 2 for bad input."""
    given = parser().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _print_findings(_audit(given))
    except UserError as error:
        print(f"fairgui: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("fairgui: cancelled.", file=sys.stderr)
        return 130
    return 0


def _audit(given: argparse.Namespace) -> Results:
    plan, progress = plan_from(given), Progress()
    check_writable(given.out)
    print(f"Reading {given.data.name}", file=sys.stderr)
    audit = Audit(read_table(given.data, plan.reading, progress, _columns_needed(plan, given)))
    table = audit.table(plan.preparation, progress)
    plan = settled(fitted_to(table, plan, given), table.names)
    # A mistake in the groups or decisions should not wait for training to be reported.
    check_probes(audit.results(plan, progress), progress)
    with closing(JobRunner()) as runner:
        _follow(
            {
                key: runner.start(partial(audit.models.train, plan, key))
                for key in plan.training.models
            }
        )
        if plan.mitigation.methods:
            _follow({"search": runner.start(audit.lab(plan, progress).search)})
        if given.mitigate:
            best = audit.results(plan, progress).frontier.affordable(plan)[:1]
            chosen = tuple(point.alternative for point in best)
            plan = replace(plan, mitigation=replace(plan.mitigation, chosen=chosen))
        if plan.mitigation.chosen:
            _follow({"alternatives": runner.start(audit.lab(plan, progress).build)})
    results = audit.results(plan, progress)
    print(f"Writing to {given.out}", file=sys.stderr)
    save_everything(results, given.out, progress)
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
    named = [each.column for each in steps.filters] + [each.column for each in steps.kinds]
    named += [name for name, _ in steps.blanked]
    named += filter(None, (steps.count, steps.one_row_for_each))
    return [*plan.audited_columns, *plan.attributes, *probes.columns, *steps.filled_down, *named]


def _follow(jobs: dict[str, Job[None]]) -> None:
    """Print each job's stage as it changes, until all finish or one fails."""
    stages: dict[str, str] = {}
    while jobs:
        wait([job.future for job in jobs.values()], 0.2, FIRST_EXCEPTION)
        for key, job in list(jobs.items()):
            if job.future.done():
                jobs.pop(key).future.result()
            stage = job.progress.stage if key in jobs else "Done"
            if stages.get(key) != stage:
                stages[key] = stage
                print(f"{key}: {stage}", file=sys.stderr)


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
        for each in (*worst, *second_looks(subject)):
            title = f"{each.badge}. {each.title}: " if isinstance(each, Finding) else ""
            print(f"  - {title}{each.text}")
    asked = [ViewChoice("frontier")] * bool(results.plan.mitigation.methods)
    for choice in (*asked, *(ViewChoice("change", "", (s.key,)) for s in results.alternatives)):
        view = show(results, choice, Progress()).view
        print(
            view.title, *(b.text for b in view.blocks if isinstance(b, Lead | Notice)), sep="\n  "
        )
