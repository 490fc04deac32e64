"""What the commands share: progress on standard error, and errors without a traceback."""

import io
import sys
import time
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, wait
from typing import Any

from fairgui.core.errors import UserError
from fairgui.core.jobs import Job

_SECONDS_BETWEEN_LINES = 10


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
    """Print each job's stages and the time left, until all finish or one fails."""
    stages: dict[str, tuple[str, float]] = {}
    while jobs:
        wait([job.future for job in jobs.values()], 0.2, FIRST_EXCEPTION)
        for key, job in list(jobs.items()):
            if job.future.done():
                jobs.pop(key).future.result()
            stage = job.progress.stage if key in jobs else "Done"
            last, since = stages.get(key, ("", 0))
            if stage != last or time.monotonic() > since + _SECONDS_BETWEEN_LINES:
                stages[key] = stage, time.monotonic()
                print(f"{key}: {stage if stage != last else job.progress.status}", file=sys.stderr)
