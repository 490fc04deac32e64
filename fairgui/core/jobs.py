"""Background work, with progress and cancellation.

A job is one piece of work that the user sees, such as training the forest. It runs on a thread of
its own and hands its heavy parts, as single-threaded tasks, to one pool that all jobs share. So the
cores stay busy without nested pools, and no figure depends on how many cores there are.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

POLL_SECONDS = 0.05


class Cancelled(Exception):
    """Unwinds a job that the user has cancelled."""


class Progress:
    """The token through which work reports how far it is and learns that it should stop.

    Without a pool, tasks run one after another on the calling thread.
    """

    def __init__(self, pool: Executor | None = None, width: int = 1) -> None:
        self.stage = "Starting"
        self.fraction = 0.0
        self._pool = pool
        self._width = width
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, stage: str, fraction: float = 0.0) -> None:
        self.check()
        self.stage, self.fraction = stage, fraction

    def map(
        self, stage: str, task: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Run a task for each item, and return the results in order. Tasks must not call this."""
        results: dict[int, Result] = {}
        running: dict[Future[Result], int] = {}
        while len(results) < len(items):
            self.report(stage, len(results) / len(items))
            started = len(results) + len(running)
            if self._pool is None:
                results[started] = task(items[started])
            # Queueing only a few at a time lets other jobs' tasks in between.
            elif started < len(items) and len(running) < self._width:
                running[self._pool.submit(self._unless_cancelled, task, items[started])] = started
            else:
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    results[running.pop(future)] = future.result()
        return [results[index] for index in range(len(items))]

    def run(self, stage: str, task: Callable[[], Result]) -> Result:
        """Run one heavy task in the pool."""
        return self.map(stage, lambda _: task(), [None])[0]

    def _unless_cancelled(self, task: Callable[[Item], Result], item: Item) -> Result:
        self.check()
        return task(item)


@dataclass(frozen=True, eq=False)
class Job(Generic[Result]):
    progress: Progress
    future: Future[Result]


class JobRunner:
    def __init__(self, workers: int | None = None) -> None:
        self._width = workers or os.cpu_count() or 1
        self._tasks = ThreadPoolExecutor(self._width, thread_name_prefix="fairgui-task")
        # Job threads mostly wait for tasks, so there can be many more of them than cores.
        self._threads = ThreadPoolExecutor(32, thread_name_prefix="fairgui-job")
        self._unfinished: set[Job[Any]] = set()

    def start(self, work: Callable[[Progress], Result]) -> Job[Result]:
        progress = Progress(self._tasks, self._width)
        job = Job(progress, self._threads.submit(work, progress))
        self._unfinished.add(job)
        job.future.add_done_callback(lambda _: self._unfinished.discard(job))
        return job

    def close(self) -> None:
        """Cancel whatever is running, and wait until it has stopped."""
        for job in self._unfinished.copy():
            job.progress.cancel()
        self._threads.shutdown()
        self._tasks.shutdown()
