"""Threads, memory and the cluster preference."""

import gc
import threading
import time

import psutil
from PySide6.QtWidgets import QApplication

from fairgui.audit.runner import Audit
from fairgui.audit.stored import json_of
from fairgui.gui.session import Session
from tests.helpers import cases, training_plan


def test_thirty_cycles_of_open_train_cancel_and_close_leak_nothing(user, tmp_path):
    cases(3000).to_csv(data := tmp_path / "d.csv", index=False)
    (plan := tmp_path / "plan.json").write_bytes(json_of(training_plan()))
    user.window.prepare()
    desk, seen = user.wait(lambda: user.window.desk), []

    # Other tests in this process may have left some behind.
    earlier = [each for each in gc.get_objects() if type(each) in (Audit, Session)]

    def count(kind):
        return sum(type(each) is kind and each not in earlier for each in gc.get_objects())

    def is_idle():
        worked = time.process_time()
        time.sleep(0.02)
        return time.process_time() - worked < 0.005

    for cycle in range(30):
        desk.use_plan(data, plan)
        user.wait(lambda: desk.workspace and user.session.latest.models)
        user.click("Cancel Random forest" if cycle % 2 else "Cancel XGBoost")
        user.answering("Discard", lambda: user.menu("Close audit"))
        if cycle % 10 == 9:
            user.wait(is_idle)
            gc.collect()
            user.wait(lambda: not gc.collect())
            memory = psutil.Process().memory_info().rss >> 20
            things = count(Audit), count(Session), len(QApplication.allWidgets())
            seen.append((memory, threading.active_count(), things))
    (first, threads, things), _, (last, threads_at_end, things_at_end) = seen
    # The pool keeps as many threads as were ever busy at once, and the allocator keeps some slack.
    assert threads_at_end - threads < 5 and things_at_end == things, seen
    assert things[:2] == (0, 0), seen
    assert last - first < 60, seen


def test_a_cluster_is_off_until_it_is_chosen_and_then_warns(user, tmp_path):
    assert "Nothing leaves this computer" in user.text()
    user.menu("Preferences…")
    user.click("Run model and mitigation sweeps on a Dask cluster")
    user.type("Scheduler's address", "tcp://127.0.0.1:8786")
    user.click("OK")
    user.wait_for("Rows of your data will leave this computer")
    assert user.window.background.runner.elsewhere.address.scheduler == "tcp://127.0.0.1:8786"
    assert "Nothing leaves this computer" not in user.text()
