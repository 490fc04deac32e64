"""FairGUI beside its baselines, with ratios and peak memory.

    python -m benchmarks.targets DATA_FOLDER [--baselines FOLDER] [--aequitas PYTHON] [--only NAME]

The baselines are not part of the project. In their folder, notebook_audit.py prints a JSON line
with "stage", "model" and "seconds" for each piece of its work, and large_decisions.py takes
`write FILE ROWS` or `audit FILE`. The latter needs a Python that has Aequitas.
"""

import argparse
import json
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path

import pandas as pd

from benchmarks.measuring import DECISIONS, NIJ, NIJ_OPTIONS, OUTCOMES, audit, cost_of, generated

LARGE = (
    "--protected race --protected sex --protected age_band --decision decision --positive Approved "
    "--positive-is favourable --outcome repaid --outcome-positive Yes"
)


class Targets:
    def __init__(self, given: argparse.Namespace, scratch: Path) -> None:
        self.given, self.scratch, self.out = given, scratch, scratch / "out"

    @cached_property
    def notebook(self) -> pd.DataFrame | None:
        """Forest interactions are left out, since FairGUI does not run them by default."""
        if not self.given.baselines:
            return None
        lines, stages = [], "train,intervals,permutation,ablation,shap,pdp"
        for models, more in (("logistic,forest", ""), ("xgboost", ",interactions")):
            script = self.given.baselines / "notebook_audit.py"
            options = "--models", models, "--stages", stages + more
            cost = cost_of(sys.executable, script, self.given.folder / NIJ, *options)
            lines += map(json.loads, cost.output.splitlines())
            print(f"The notebook's main process, for {models}: {cost.megabytes:,.0f} MB")
        table = pd.DataFrame(lines)
        print(table[["model", "stage", "seconds", "extrapolated", "auc"]].to_string(index=False))
        return table

    def _beside(self, seconds: float, *stages: str) -> str:
        if (table := self.notebook) is None:
            return ""
        theirs = table[table.stage.isin(stages) | (not stages)].seconds.sum()
        return f"; the notebook takes {theirs:,.0f} s, or {theirs / seconds:,.1f} times as long"

    def _aucs(self) -> str:
        table = pd.read_csv(self.out / "performance.csv").dropna(subset="precision")
        return ", ".join(f"{row.system} {row.auc:.4f}" for row in table.itertuples())

    def whole(self) -> None:
        cost = audit(self.given.folder / NIJ, NIJ_OPTIONS, self.out)
        print(f"The whole NIJ audit: {cost} ({self._aucs()}){self._beside(cost.seconds)}")

    def grids(self) -> None:
        options = f"{NIJ_OPTIONS} --preset recidivism --analyses none --seed 42"
        cost = audit(self.given.folder / NIJ, options, self.out)
        beside = self._beside(cost.seconds, "train")
        print(
            f"The notebook's grids and split, with SMOTE, to a PDF: {cost} ({self._aucs()}){beside}"
        )

    def intervals(self) -> None:
        from fairgui.audit.plan import Plan
        from fairgui.audit.runner import Audit
        from fairgui.core.jobs import Progress
        from fairgui.data.options import Attribute, Labels, ReadOptions, Scores
        from fairgui.data.reading import read_table

        # As many rows as the notebook tests on, and all seven age bands where it has three.
        pd.read_csv(self.given.folder / NIJ, nrows=7751).to_csv(data := self.scratch / "test.csv")
        table = read_table(data, ReadOptions(), Progress())
        plan = Plan(
            score=Scores("Supervision_Risk_Score_First", 6),
            positive_is="adverse",
            outcome=Labels("Recidivism_Within_3years", ("Yes",)),
            protected=tuple(map(Attribute, ("Race", "Gender", "Age_at_Release"))),
        )
        start = time.perf_counter()
        Audit(table).results(plan, Progress())
        seconds = time.perf_counter() - start
        # The notebook's three models each have their own intervals.
        beside = self._beside(3 * seconds, "intervals")
        print(f"Intervals and tests: {1000 * seconds:.0f} ms a system. For three{beside}")

    def large(self) -> None:
        if not self.given.baselines:
            return
        script, data = self.given.baselines / "large_decisions.py", self.given.large
        if not data:
            cost_of(sys.executable, script, "write", data := self.scratch / "large.csv", 10**7)
        ours = audit(data, LARGE, self.out)
        print(f"Ten million decisions, to a PDF: {ours}")
        if self.given.aequitas:
            theirs = cost_of(self.given.aequitas, script, "audit", data)
            print(f"Aequitas: {theirs}, or {theirs.seconds / ours.seconds:.1f} times as long")

    def tenfold(self) -> None:
        training = f"--train xgboost {OUTCOMES} --exclude decision"
        for name, size, rows, options in (
            ("rows", 300_000, 0, DECISIONS),
            ("columns", 30, 50_000, DECISIONS),
            ("groups", 20, 100_000, DECISIONS),
            ("rows", 20_000, 0, training),
            ("columns", 20, 10_000, training),
        ):
            costs = []
            for each in (size, 10 * size):
                table = generated(**{"rows": rows, name: each})
                table.to_csv(data := self.scratch / "tenfold.csv", index=False)
                costs.append(audit(data, options, self.out))
            work = "training" if options is training else "recorded decisions"
            print(f"{size:,} {name}, {work}: {costs[0]}. Ten times as many: {costs[1]}")

    def million(self) -> None:
        generated(10**6, columns=20).to_csv(data := self.scratch / "million.csv", index=False)
        cost = audit(data, f"--train xgboost {OUTCOMES} --exclude decision", self.out)
        print(f"XGBoost on a million rows of 29 columns, with its analyses and PDF: {cost}")

    def window(self) -> None:
        print(cost_of(sys.executable, "-m", "benchmarks.window", self.given.folder).output, end="")


def main() -> None:
    names = ["whole", "grids", "intervals", "large", "tenfold", "million", "window"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--baselines", type=Path)
    parser.add_argument("--aequitas", type=Path)
    parser.add_argument("--large", type=Path, help="the ten million rows, if already written")
    parser.add_argument("--only", choices=names, action="append")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        targets = Targets(given, Path(scratch))
        for name in given.only or names:
            getattr(targets, name)()
            sys.stdout.flush()


if __name__ == "__main__":
    main()
