"""The whole NIJ audit from the command line, beside a stock-library notebook.

    python -m benchmarks.nij DATA_FOLDER [--notebook notebook_audit.py]

The notebook prints a JSON line with "stage", "model" and "seconds" for each piece of its work.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

MAIN = Path(__file__).resolve().parent.parent / "main.py"
NIJ = "nij_recidivism.csv.gz"
LEFT_OUT = (
    "ID",
    "Training_Sample",
    "Supervision_Level_First",
    "Supervision_Risk_Score_First",
    *(f"Recidivism_Arrest_Year{year}" for year in (1, 2, 3)),
)
NIJ_OPTIONS = (
    "--train logistic,forest,xgboost --protected Race --protected Gender "
    "--protected Age_at_Release --outcome Recidivism_Within_3years --outcome-positive Yes "
    "--positive-is adverse " + " ".join(f"--exclude {name}" for name in LEFT_OUT)
)
COMPAS_OPTIONS = (
    "--protected race --protected sex --score decile_score --cutoff 5 --positive-is adverse "
    "--outcome two_year_recid --outcome-positive 1 --reference race=Caucasian"
)


def timed_audit(data: Path, options: str) -> float:
    with tempfile.TemporaryDirectory() as out:
        command = [sys.executable, MAIN, "audit", data, "--out", out, *options.split()]
        start = time.perf_counter()
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        if status:
            sys.exit(f"The audit of {data.name} failed.")
        print(f"{data.name}: {seconds:.1f} s, {usage.ru_maxrss / 1024:.0f} MB")
        if (performance := Path(out, "performance.csv")).exists():
            print(performance.read_text("utf-8-sig"))
    return seconds


def notebook_seconds(notebook: Path, data: Path) -> float:
    """Forest interactions are left out, since FairGUI does not run them by default."""
    total = 0.0
    stages = "train,intervals,permutation,ablation,shap,pdp"
    for models, more in (("logistic,forest", ""), ("xgboost", ",interactions")):
        command = [sys.executable, notebook, data, "--models", models, "--stages", stages + more]
        for line in subprocess.check_output(command, text=True).splitlines():
            stage = json.loads(line)
            note = " (extrapolated)" if stage["extrapolated"] else ""
            print(f"notebook {stage['model']} {stage['stage']}: {stage['seconds']} s{note}")
            total += stage["seconds"]
    return total


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notebook", type=Path)
    given = parser.parse_args()
    timed_audit(given.folder / "compas_7214.csv.gz", COMPAS_OPTIONS)
    ours = timed_audit(given.folder / NIJ, NIJ_OPTIONS)
    if given.notebook:
        theirs = notebook_seconds(given.notebook, given.folder / NIJ)
        print(f"notebook: {theirs:.0f} s, which is {theirs / ours:.0f} times as long")


if __name__ == "__main__":
    main()
