"""What the benchmarks share: timing a process, the NIJ audit's options, and generated files."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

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
OUTCOMES = (
    "--protected group --protected sex --outcome repaid --outcome-positive Yes --positive-is "
    "favourable"
)
DECISIONS = f"--decision decision --positive Approved {OUTCOMES}"


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    output: str = ""

    def __str__(self) -> str:
        return f"{self.seconds:.1f} s, {self.megabytes:,.0f} MB"


def cost_of(*command: object) -> Cost:
    """GNU time starts it, since a child's peak memory would otherwise begin at this process's."""
    start = time.perf_counter()
    done = subprocess.run(
        ["/usr/bin/time", "-f", "%M", *map(str, command)],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONPATH": str(MAIN.parent)},
    )
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stderr[-2000:]}")
    return Cost(time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024, done.stdout)


def audit(data: Path, options: str, out: Path) -> Cost:
    return cost_of(sys.executable, MAIN, "audit", data, "--out", out, *options.split())


def generated(rows: int, *, columns: int = 0, groups: int = 5, levels: int = 40) -> pd.DataFrame:
    rng = np.random.default_rng(rows + columns + groups + levels)
    group, risk = rng.integers(0, groups, rows), rng.beta(2, 5, rows)
    score = (risk + 0.05 * (group % 3 == 1) + rng.normal(0, 0.1, rows)).round(3)
    further = {
        f"input {at}": (rng.normal(size=rows) + risk * (at < 9)).round(2)
        if at % 2
        else rng.choice(list("ABCDE"), rows)
        for at in range(columns)
    }
    return pd.DataFrame(
        {
            "group": np.array([f"Group {at}" for at in range(groups)])[group],
            "sex": rng.choice(["Female", "Male"], rows),
            "branch": np.array([f"B{at}" for at in range(levels)])[rng.integers(0, levels, rows)],
            "day": (
                np.datetime64("2022-01-01") + rng.integers(0, 900, rows) * np.timedelta64(1, "D")
            ).astype(str),
            "income": (rng.lognormal(11, 0.5, rows) * (1.2 - risk)).round(-1),
            "rate": (4 + 5 * risk + rng.normal(size=rows)).round(2),
            "score": score,
            "decision": np.where(score < 0.4, "Approved", "Denied"),
            "repaid": np.where(rng.random(rows) > risk, "Yes", "No"),
            **further,
        }
    )
