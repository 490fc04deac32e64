"""Each reader, model, analysis, mitigation and export, on inputs of awkward shapes.

    python -m benchmarks.features [SHAPE ...]

The command runs each feature in turn. The window then opens the same file, trains a model and shows
every tab. Only tabs that take over half a second are listed.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks.measuring import DECISIONS, OUTCOMES, audit, cost_of, generated

SHAPES = {
    "small": {"rows": 2000, "columns": 6},
    "wide": {"rows": 5000, "columns": 500},
    "levels": {"rows": 60_000, "levels": 5000},
    "groups": {"rows": 60_000, "groups": 200},
    "workbook": {"rows": 200_000},
}
PROBES = (
    "--score score --cutoff 0.4 --low-is-positive --amount rate --higher-is adverse "
    "--strata branch "
    "--control income --date day --subgroups"
)
TRAINING = f"{OUTCOMES} --exclude decision --train"
FEATURES = {
    "recorded decisions": DECISIONS,
    "every probe": f"{DECISIONS} {PROBES}",
    "withholding": f"{DECISIONS} --withhold-under 10",
    "Word and Excel": f"{DECISIONS} --formats docx,xlsx",
    **{
        key: f"{TRAINING} {key}"
        for key in ("logistic", "tree", "forest", "xgboost", "svm", "stacking")
    },
    "every mitigation": f"{TRAINING} logistic --analyses none --mitigate all",
}


def in_the_window(data: Path, plan: Path, window):
    from benchmarks.pacing import show_tab
    from benchmarks.window import timed

    window.prepare()
    yield "Loading the engine", lambda: window.desk
    from fairgui.views.catalogue import VIEWS

    window.desk.use_plan(data, plan)
    yield from timed("Opening", lambda: window.desk.workspace)
    workspace = window.desk.workspace
    yield from timed("Training", lambda: not workspace.session.is_busy)
    for kind in (kind for kind in VIEWS if kind.is_offered(workspace.session.plan)):
        yield from timed(kind.tab, show_tab(workspace, kind), 0.5)
    workspace.go_to("Report")
    yield from timed("The preview", lambda: workspace.report.is_previewed)


def readers(scratch: Path) -> None:
    import pyreadstat

    table = generated(200_000)
    writers = {
        "csv": partial(table.to_csv, index=False),
        "csv.gz": partial(table.to_csv, index=False),
        "parquet": table.to_parquet,
        "sav": partial(pyreadstat.write_sav, table),
        "dta": partial(pyreadstat.write_dta, table),
    }
    for suffix, write in writers.items():
        write(str(data := scratch / f"read.{suffix}"))
        print(f"200,000 rows of {suffix}: {audit(data, DECISIONS, scratch / 'out')}", flush=True)


def shape(name: str, scratch: Path) -> None:
    table, out = generated(**SHAPES[name]), scratch / name
    data = scratch / ("data.xlsx" if name == "workbook" else "data.csv")
    (table.to_excel if name == "workbook" else table.to_csv)(data, index=False)
    for feature, options in FEATURES.items():
        print(f"{name}, {feature}: {audit(data, options, out)}", flush=True)
    audit(data, f"{DECISIONS} {PROBES} --train logistic", out)
    window = cost_of(sys.executable, "-m", "benchmarks.features", "window", data, out / "plan.json")
    print(f"{name}, in the window: {'; '.join(window.output.splitlines())}", flush=True)


def main() -> None:
    if sys.argv[1:2] == ["window"]:
        from benchmarks.pacing import longest_pauses

        pauses = longest_pauses(partial(in_the_window, *map(Path, sys.argv[2:])))
        worst = max(pauses, key=pauses.__getitem__)
        print(f"longest pause {1000 * pauses[worst]:.0f} ms ({worst})")
        return
    with tempfile.TemporaryDirectory() as scratch:
        for name in sys.argv[1:] or ["readers", *SHAPES]:
            readers(Path(scratch)) if name == "readers" else shape(name, Path(scratch))


if __name__ == "__main__":
    main()
