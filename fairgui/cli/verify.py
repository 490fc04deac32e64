"""`fairgui verify`: running a project again, and saying whether its figures match."""

import argparse
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from fairgui.cli.console import follow, reporting_errors
from fairgui.core.errors import UserError
from fairgui.core.jobs import JobRunner
from fairgui.project.opening import DataNotFound, Project
from fairgui.project.verifying import verify


def main(arguments: Sequence[str]) -> int:
    """The exit status is 0 when every figure matches, 1 when any does not, and 2 for bad input."""
    parser = argparse.ArgumentParser("fairgui verify", description=main.__doc__)
    parser.add_argument("project", metavar="PROJECT", type=Path)
    parser.add_argument(
        "--data", metavar="FILE", type=Path, action="append", help="a data file that has moved"
    )
    given = parser.parse_args(arguments)

    def run() -> int:
        project = Project.read(given.project)
        with closing(JobRunner()) as runner:
            job = runner.start(lambda progress: verify(project, progress, given.data or ()))
            try:
                follow({"verify": job})
            except DataNotFound as error:
                raise UserError(error.problem, "Give the audited file with --data.") from error
        print(job.future.result().text)
        return 1 if job.future.result().differences else 0

    return reporting_errors(run)
