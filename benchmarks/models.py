"""How long each kind of model takes on NIJ, from nothing, with its default grid and analyses.

python -m benchmarks.models DATA_FOLDER
"""

import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.measuring import LEFT_OUT, NIJ
from fairgui.audit.plan import Plan, settled
from fairgui.audit.runner import Audit
from fairgui.audit.training_plan import Training
from fairgui.core.jobs import JobRunner, Progress
from fairgui.data.options import Attribute, Labels, ReadOptions
from fairgui.data.reading import read_table
from fairgui.models.catalogue import MODELS

if __name__ == "__main__":
    table = read_table(Path(sys.argv[1], NIJ), ReadOptions(), Progress())
    for kind in MODELS:
        plan = Plan(
            training=Training((kind.key,), exclude=LEFT_OUT),
            positive_is="adverse",
            outcome=Labels("Recidivism_Within_3years", ("Yes",)),
            protected=tuple(map(Attribute, ("Race", "Gender", "Age_at_Release"))),
        )
        train = partial(Audit(table).models.train, settled(plan, table.names), kind.key)
        with closing(JobRunner()) as runner:
            start = time.perf_counter()
            runner.start(train).future.result()
            print(f"{kind.name}: {time.perf_counter() - start:.0f} s")
