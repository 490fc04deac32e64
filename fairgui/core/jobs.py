"""Background work, with progress and cancellation.

A job is one piece of work that the user sees, such as training the forest. It runs on a thread of
its own and hands its heavy parts, as single-threaded tasks, to a pool that jobs share. So the
cores stay busy without nested pools, and no figure depends on how many cores there are.
"""

import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, Protocol

POLL_SECONDS = 0.05


class Cancelled(Exception):
    """Unwinds a job that the user has cancelled."""


class Elsewhere(Protocol):
    """Other computers that can run a sweep."""

    def sweep[Item, Result](
        self,
        task: Callable[[Item, Progress], Result],
        items: Sequence[Item],
        progress: Progress,
    ) -> Iterator[tuple[int, Result]]: ...

    def close(self) -> None: ...


def one_thread_a_task() -> None:
    """Tasks already fill the cores, and a sum split over threads would round differently."""
    # The limit reaches only libraries that are loaded.
    import scipy.linalg  # noqa: F401
    from threadpoolctl import threadpool_limits

    threadpool_limits(1, user_api="blas")


class Progress:
    """The token through which work reports how far it is and learns that it should stop.

    Without a pool, tasks run one after another on the calling thread.
    """

    def __init__(
        self, pool: Executor | None = None, width: int = 1, elsewhere: Elsewhere | None = None
    ) -> None:
        self._elsewhere = elsewhere
        self._began = self._reported = time.monotonic()
        self.stage = "Starting"
        self.fraction = 0.0
        self._pool = pool
        self._width = width
        self._cancelled = threading.Event()

    def __reduce__(self) -> tuple[type, tuple[()]]:
        """A token that is sent to a cluster, inside a task, arrives as a new one."""
        return Progress, ()

    @property
    def status(self) -> str:
        """The stage, and how long is left of it once that can be judged."""
        spent, done = time.monotonic() - self._began, self.fraction
        if spent < 2 or not 0.03 <= done < 1:
            return f"{self.stage}…"
        left = max(self._reported - self._began, 0) / done - spent
        amount = f"{round(left / 60)} min" if left > 90 else f"{max(5 * math.ceil(left / 5), 5)} s"
        return f"{self.stage}, about {amount} left"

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
        if stage != self.stage or fraction < self.fraction:
            self._began = time.monotonic()
        if fraction != self.fraction:
            self._reported = time.monotonic()
        self.stage, self.fraction = stage, fraction

    def map[Item, Result](
        self, stage: str, task: Callable[[Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        """Run a task for each item, and return the results in order. Tasks must not call this."""
        return self._gathered(stage, self._here(task, items), len(items))

    def sweep[Item, Result](
        self,
        stage: str,
        task: Callable[[Item, Progress], Result],
        items: Sequence[Item],
        on_each: Callable[[Item, Result], object] = lambda *_: None,
    ) -> list[Result]:
        """As `map`, but on a cluster if there is one. So a task must change nothing."""

        def finishing() -> Iterator[tuple[int, Result]]:
            if self._elsewhere and items:
                found = self._elsewhere.sweep(task, items, self)
            else:
                found = self._here(lambda item: task(item, self), items)
            for at, result in found:
                on_each(items[at], result)
                yield at, result

        return self._gathered(stage, finishing(), len(items))

    def _gathered[Result](
        self, stage: str, finishing: Iterator[tuple[int, Result]], count: int
    ) -> list[Result]:
        results: dict[int, Result] = {}
        self.report(stage)
        for at, result in finishing:
            results[at] = result
            self.report(stage, len(results) / count)
        return [results[at] for at in range(count)]

    def _here[Item, Result](
        self, task: Callable[[Item], Result], items: Sequence[Item]
    ) -> Iterator[tuple[int, Result]]:
        if self._pool is None:
            yield from enumerate(map(task, items))
            return
        running: dict[Future[Result], int] = {}
        started = 0
        while running or started < len(items):
            self.check()
            # Queueing only a few at a time lets other jobs' tasks in between.
            if started < len(items) and len(running) < self._width:
                running[self._pool.submit(self._unless_cancelled, task, items[started])] = started
                started += 1
            else:
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    yield running.pop(future), future.result()

    def run[Result](self, stage: str, task: Callable[[], Result]) -> Result:
        """Run one heavy task in the pool."""
        return self.map(stage, lambda _: task(), [None])[0]

    def _unless_cancelled[Item, Result](self, task: Callable[[Item], Result], item: Item) -> Result:
        self.check()
        return task(item)


@dataclass(frozen=True, eq=False)
class Job[Result]:
    progress: Progress
    future: Future[Result]


class JobRunner:
    def __init__(self, workers: int | None = None, elsewhere: Elsewhere | None = None) -> None:
        self.elsewhere = elsewhere
        self._width = workers or os.cpu_count() or 1
        self._tasks = ThreadPoolExecutor(self._width, thread_name_prefix="fairgui-task")
        self._quick_tasks = ThreadPoolExecutor(self._width, thread_name_prefix="fairgui-quick")
        # Job threads mostly wait for tasks, so there can be many more of them than cores.
        self._threads = ThreadPoolExecutor(32, thread_name_prefix="fairgui-job")
        self._unfinished: set[Job[Any]] = set()

    def start[Result](
        self, work: Callable[[Progress], Result], *, is_quick: bool = False
    ) -> Job[Result]:
        """A quick job, such as drawing a view, does not queue behind the tasks of a long one."""
        pool = self._quick_tasks if is_quick else self._tasks
        progress = Progress(pool, self._width, self.elsewhere)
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
        self._quick_tasks.shutdown()
        if self.elsewhere:
            self.elsewhere.close()
