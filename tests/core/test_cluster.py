"""Sweeps on a real Dask cluster on this computer's loopback, and on one thread or many."""

import csv
import socket
import time
from contextlib import closing
from functools import partial

import pytest
from distributed import LocalCluster, Security

from fairgui.cli.command import main
from fairgui.core import cluster
from fairgui.core.cluster import Address, Cluster
from fairgui.core.errors import UserError
from fairgui.core.jobs import Cancelled, JobRunner
from tests.helpers import cases

OPTIONS = (
    "--train logistic,forest,xgboost --protected sex --protected age --outcome outcome "
    "--outcome-positive yes --positive-is adverse --analyses ablation,shap "
    "--mitigate reweigh,fair_tree,adversarial"
)
LOOPBACK = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
LOOPBACK |= {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}, "silence_logs": 50}


@pytest.fixture(scope="module")
def workers():
    with LocalCluster(n_workers=2, **LOOPBACK) as local:
        yield local


@pytest.fixture
def runner(workers):
    with closing(JobRunner(2, Cluster(Address(workers.scheduler_address)))) as made:
        yield made


def tables_from(folder, *options):
    cases(600).to_csv(data := folder / "d.csv", index=False)
    assert main([str(data), "--out", str(folder / "out"), *OPTIONS.split(), *options]) == 0
    files = sorted((folder / "out").glob("*.csv"))
    return {f.name: list(csv.reader(f.read_text("utf-8-sig").splitlines())) for f in files}


def test_one_thread_many_threads_and_a_cluster_give_the_same_figures(workers, tmp_path, capsys):
    one, many = (tables_from(tmp_path, "--threads", count) for count in ("1", "4"))
    assert "leave this computer" not in capsys.readouterr().err
    before = workers.scheduler.n_tasks
    remote = tables_from(tmp_path, "--cluster", workers.scheduler_address)
    assert "Rows of your data will leave this computer, unencrypted" in capsys.readouterr().err
    assert workers.scheduler.n_tasks > before + 50
    assert "mitigation.csv" in one and one == many == remote
    assert "127.0.0.1" not in (tmp_path / "out" / "plan.json").read_text()


def sweeping(task, items):
    return lambda progress: progress.sweep("Sweeping", task, items)


def test_a_killed_worker_is_survived(runner, tmp_path):
    def task(item, _):
        import os
        import time

        if item == 3 and not (tmp_path / "killed").exists():
            (tmp_path / "killed").touch()
            os.kill(os.getpid(), 9)
        time.sleep(0.05)
        return item * item

    assert runner.start(sweeping(task, range(12))).future.result(90) == [n * n for n in range(12)]
    assert (tmp_path / "killed").exists()


def test_cancel_stops_the_job_and_its_running_tasks(runner, tmp_path):
    def task(item, progress):
        import time

        (tmp_path / f"started {item}").touch()
        while not progress.cancelled:
            time.sleep(0.01)
        (tmp_path / f"stopped {item}").touch()

    def wait_until(condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def count(what):
        return len(list(tmp_path.glob(f"{what}*")))

    job = runner.start(sweeping(task, range(40)))
    wait_until(partial(count, "started"))
    job.progress.cancel()
    assert isinstance(job.future.exception(30), Cancelled)
    wait_until(lambda: count("stopped") == count("started"))
    assert count("started") < 10


def test_an_unreachable_scheduler_gets_a_message(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 0.3)
    cases(300).to_csv(data := tmp_path / "d.csv", index=False)
    # A port of our own, on which nothing listens.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{reserved.getsockname()[1]}"
        assert (
            main([str(data), "--out", str(tmp_path), *OPTIONS.split(), "--cluster", address]) == 2
        )
    assert f"scheduler at {address} cannot be reached" in capsys.readouterr().err


def test_tls_files_are_used_and_a_lost_scheduler_gets_a_message(tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "SECONDS_TO_CONNECT", 1)
    security, files = Security.temporary(), []
    for name in ("tls_ca_file", "tls_client_cert", "tls_client_key"):
        files.append(tmp_path / name)
        files[-1].write_text(getattr(security, name))
    with LocalCluster(
        n_workers=1, processes=False, protocol="tls", security=security, **LOOPBACK
    ) as local:
        scheduler = local.scheduler_address
        with pytest.raises(UserError, match="cannot be reached"):
            Cluster(Address(scheduler)).connected()
        address = Address(scheduler.removeprefix("tls://"), *map(str, files))
        with closing(JobRunner(1, Cluster(address))) as runner:
            assert runner.start(sweeping(lambda n, _: -n, [1, 2])).future.result(60) == [-1, -2]
            job = runner.start(sweeping(lambda *_: time.sleep(0.2), range(200)))
            local.close()
            assert "cannot be reached" in str(job.future.exception(60))
