"""The fair forest's frontier and fitting time, beside the fair-trees package's on the same split.

    python -m benchmarks.fair_forest DATA_FOLDER REFERENCE_SCRIPT

The script prints a JSON line with "auc", "sdp" and "seconds" for each θ, on a stratified 30% test
split with seed 42. Our AUC is read off the line that joins our undominated points.
"""

import json
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

from fairgui.core.jobs import Progress
from fairgui.fairness.score_parity import strong_parity
from fairgui.mitigation.catalogue import FAIR_FOREST, method_of
from fairgui.mitigation.fair_trees import Growth, fit_fair_forest
from fairgui.views.choosing import undominated

DATA = {
    "bank_marketing.csv.gz": ("subscription=yes", "age", "marital"),
    "adult.csv.gz": ("income=>50K", "gender", "age", "race"),
}


def ours(path: Path, target: str, *protected: str) -> list[tuple[float, float, float]]:
    outcome, positive = target.split("=", 1)
    data = pd.read_csv(path)
    x = pd.get_dummies(data.drop(columns=[outcome, *protected])).to_numpy(np.float32)
    y = (data[outcome] == positive).to_numpy(int)
    groups = np.array([pd.factorize(data[name])[0] for name in protected])
    train, test = train_test_split(np.arange(len(y)), test_size=0.3, stratify=y, random_state=42)
    method, found = method_of("fair_forest"), []
    for how in method.aims:
        for theta in method.strengths:
            given = x[train], y[train], groups[:, train], Growth(*FAIR_FOREST, theta, how)
            start = time.perf_counter()
            forest = fit_fair_forest(*given, 0, Progress())
            seconds, scores = time.perf_counter() - start, forest.scores(x[test])
            sdp = min(min(strong_parity(scores, each, 1).values()) for each in groups[:, test])
            found.append((sdp, roc_auc_score(y[test], scores), seconds))
    return found


def main(folder: str, reference: str) -> None:
    threadpool_limits(1)
    for name, columns in DATA.items():
        output = subprocess.check_output([sys.executable, reference, Path(folder, name), *columns])
        theirs = [json.loads(line) for line in output.splitlines()]
        found = ours(Path(folder, name), *columns)
        is_best = undominated([(auc, -sdp) for sdp, auc, _ in found])
        sdps, aucs, _ = zip(
            *sorted(p for p, best in zip(found, is_best, strict=True) if best), strict=True
        )
        times = np.mean([point[2] for point in found]), np.mean([p["seconds"] for p in theirs])
        print(f"{name}: a fit takes {times[0]:.2f} s, against the package's {times[1]:.2f} s")
        for point in theirs:
            auc = np.interp(point["sdp"], sdps, aucs)
            print(
                f"  at SDP {point['sdp']:.3f}: AUC {auc:.3f}, against {point['auc']:.3f} "
                f"({auc - point['auc']:+.3f})"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
