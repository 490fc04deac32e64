import threading
from contextlib import closing
from types import SimpleNamespace

import pytest

from fairgui.core.errors import UserError
from fairgui.core.files import write_files
from fairgui.core.jobs import Cancelled, JobRunner, Progress
from tests.helpers import cases, run_audit, training_plan


def test_a_cancelled_job_ends_without_waiting_for_its_task():
    started, release, ran = threading.Event(), threading.Event(), []

    def task(item):
        ran.append(item)
        started.set()
        release.wait(30)

    with closing(JobRunner(1)) as runner:
        job = runner.start(lambda progress: progress.map("Waiting", task, range(5)))
        assert started.wait(30)
        job.progress.cancel()
        assert isinstance(job.future.exception(30), Cancelled)
        release.set()
    assert ran == [0]


def test_a_failed_job_leaves_the_others_standing():
    with closing(JobRunner(2)) as runner:
        failing = runner.start(lambda progress: progress.map("", lambda n: 1 / n, [1, 0]))
        working = runner.start(lambda progress: progress.map("", abs, range(0, -50, -1)))
        assert isinstance(failing.future.exception(), ZeroDivisionError)
        assert working.future.result() == list(range(50))


def test_a_failed_write_leaves_earlier_files_as_they_were(tmp_path, monkeypatch):
    write_files(tmp_path, {"a": b"old", "b": b"old"}, protect=[])
    synced = []

    def fill_the_disk(descriptor):
        synced.append(descriptor)
        if len(synced) == 2:
            raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", fill_the_disk)
    with pytest.raises(UserError, match="No space left"):
        write_files(tmp_path, {"a": b"new", "b": b"new"}, protect=[])
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == {
        "a": b"old",
        "b": b"old",
    }


def test_the_data_file_is_never_overwritten(tmp_path):
    data = tmp_path / "rates.csv"
    data.write_bytes(b"data")
    with pytest.raises(UserError, match="overwrite the data file"):
        write_files(tmp_path, {"rates.csv": b"results"}, protect=[data])
    assert data.read_bytes() == b"data"


def test_a_long_stage_says_how_long_is_left(monkeypatch):
    clock = iter([0, 0, 10, 10, 11])
    monkeypatch.setattr("fairgui.core.jobs.time", SimpleNamespace(monotonic=lambda: next(clock)))
    progress = Progress()
    progress.report("Tuning")
    progress.report("Tuning", 0.25)
    assert progress.status == "Tuning, about 30 s left"


@pytest.mark.parametrize(
    ("free", "words"), [(1000, "“data.csv” needs about"), (150_000, "Training on 630 rows")]
)
def test_work_that_cannot_fit_in_memory_is_refused_with_a_way_out(monkeypatch, free, words):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=free))
    with pytest.raises(UserError, match=f"{words}.* Close other programs, or"):
        run_audit(cases(), training_plan(("logistic",)))
