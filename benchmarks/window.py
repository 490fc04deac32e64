"""Through the window, on NIJ: launch, redraws, the project, the search, Cancel and pauses.

python -m benchmarks.window DATA_FOLDER
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from itertools import cycle
from pathlib import Path

from benchmarks.pacing import Script, after, longest_pauses, show_tab
from fairgui.gui.window import MainWindow

LAUNCH = """
import os, sys
from fairgui.gui.start_page import StartPage
StartPage.paintEvent = lambda *_: os._exit(0)
from fairgui.launch import main
main()
"""
PLAN = """
import sys
from pathlib import Path
from benchmarks.measuring import NIJ, NIJ_OPTIONS
from fairgui.audit.stored import json_of
from fairgui.cli.options import plan_from
from fairgui.cli.parser import parser
given = parser().parse_args([NIJ, "--out", ".", *NIJ_OPTIONS.split()])
Path(sys.argv[1]).write_bytes(json_of(plan_from(given)))
"""


def timed(name: str, done, limit: float = 0) -> Script:
    start = time.perf_counter()
    yield name, done
    if (seconds := time.perf_counter() - start) > limit:
        print(f"{name}: {seconds:.2f} s")


def redraws(workspace) -> Script:
    from msgspec.structs import replace

    from fairgui.views.catalogue import VIEWS

    session, plan = workspace.session, workspace.session.plan
    race, gender, age = plan.protected
    merged = (("18-22", "18-27"), ("23-27", "18-27"))
    changes = {
        "A changed reference": {"protected": (replace(race, reference="WHITE"), gender, age)},
        "A changed tolerance": {"rules": replace(plan.rules, lowest_ratio=0.9)},
        "A changed band": {"protected": (race, gender, replace(age, renames=merged))},
    }
    for kind in (kind for kind in VIEWS if kind.is_offered(plan)):
        yield from timed(f"The {kind.tab} tab, when first shown", show_tab(workspace, kind), 0.2)
    drawn = show_tab(workspace, next(kind for kind in VIEWS if kind.key == "groups"))
    yield "a tab", drawn
    for name, change in changes.items():
        session.set_plan(replace(session.plan, **change))
        yield from timed(name, drawn)
        yield name, after(0.5)
    session.set_plan(plan)


def script(data: Path, scratch: Path, window: MainWindow) -> Script:
    window.prepare()
    yield "Loading the engine", lambda: window.desk

    from msgspec.structs import replace

    from fairgui.mitigation.catalogue import METHODS
    from fairgui.views.catalogue import VIEWS

    start = time.perf_counter()
    window.desk.use_plan(data, scratch / "plan.json")
    yield "Reading", lambda: window.desk.workspace
    workspace = window.desk.workspace
    for kind in cycle(VIEWS):
        if not workspace.session.is_busy:
            break
        show_tab(workspace, kind)
        yield "Training, while going through the views", after(0.5)
    print(f"From the file to three models and their analyses: {time.perf_counter() - start:.1f} s")
    workspace.go_to("Report")
    yield from timed("The report's preview", lambda: workspace.report.is_previewed)
    workspace.keeper.path = project = scratch / "nij.fairgui"
    workspace.keeper.save()
    yield from timed("Saving the project", lambda: not workspace.keeper.saving.progress)
    window.desk.close_audit()
    window.open_data(project)
    yield from timed("Opening it", lambda: window.desk.workspace)
    workspace = window.desk.workspace
    yield from redraws(workspace)

    session, plan = workspace.session, workspace.session.plan
    methods = tuple(method.key for method in METHODS)
    session.set_plan(replace(plan, mitigation=replace(plan.mitigation, methods=methods)))
    workspace.go_to("Mitigate")
    session.search()
    yield from timed("The first alternative", lambda: len(session.latest.frontier.points) > 1)
    yield from timed("The rest of the search", lambda: not session.is_busy)

    slowest = 0.0
    for seed, delay in enumerate((0.3, 1.5, 4), start=1):
        session.set_plan(replace(plan, seed=seed))
        session.train()
        yield "Training again", after(delay)
        for key in plan.training.models:
            session.cancel_training(key)
        # Cancelled means that the processor is idle, not just that the window says so.
        start = time.perf_counter()
        while True:
            used, at = time.process_time(), time.perf_counter()
            yield "Cancelling", after(0.05)
            if time.process_time() - used < 0.3 * (time.perf_counter() - at):
                break
        slowest = max(slowest, at - start)
    print(f"The slowest Cancel: {slowest:.2f} s")


def main() -> None:
    start = time.perf_counter()
    subprocess.run([sys.executable, "-c", LAUNCH], check=True)
    print(f"From launch to the start page: {time.perf_counter() - start:.2f} s")
    with tempfile.TemporaryDirectory() as scratch:
        # In a process of its own, so that nothing is warmed up here.
        subprocess.run([sys.executable, "-c", PLAN, Path(scratch, "plan.json")], check=True)
        data = Path(sys.argv[1], "nij_recidivism.csv.gz")
        pauses = longest_pauses(partial(script, data, Path(scratch)))
    for doing, seconds in sorted(pauses.items(), key=lambda pair: -pair[1])[:8]:
        print(f"The longest pause, in “{doing}”: {1000 * seconds:.0f} ms")


if __name__ == "__main__":
    main()
