"""What the commands share: progress on standard error, and errors without a traceback."""

import io
import sys
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import Any

from fairgui.core.errors import UserError
from fairgui.core.jobs import Job


def reporting_errors(command: Callable[[], int]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        return command()
    except UserError as error:
        print(f"fairgui: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("fairgui: cancelled.", file=sys.stderr)
        return 130


def follow(jobs: dict[str, Job[Any]]) -> None:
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
