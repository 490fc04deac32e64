"""Makes the project that stands for a released format. Run it once for each new version.

python -m tests.project.make_fixture
"""

import tempfile
from pathlib import Path

import pandas as pd
from msgspec.structs import replace

from fairgui.audit.examples import EXAMPLES
from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.plan import load_plan
from fairgui.audit.probes_plan import Probes
from fairgui.audit.report_plan import Response, Topic
from fairgui.audit.stored import FORMAT_VERSION
from fairgui.audit.training_plan import Training
from fairgui.core.jobs import Progress
from fairgui.mitigation.trial import Alternative
from fairgui.project.saving import Keeping, save_project
from tests.helpers import finished_audit


def main():
    example = EXAMPLES[0]
    plan = load_plan(example.plan)
    topic = Topic("Risk score", "Ethnicity", "Coastal", "Northern", "decision")
    chosen = (
        Alternative("logistic", "reweigh", "", 1),
        Alternative("Risk score", "thresholds", "common", 7),
    )
    plan = replace(
        plan,
        training=Training(
            ("logistic", "forest", "xgboost", "svm", "stacking"),
            exclude=("Months served", "Finished a course", "Offence"),
            grids=(("forest", "trees", (5,)), ("xgboost", "trees", (10,))),
        ),
        mitigation=Mitigation(("thresholds",), ("logistic",), chosen=chosen),
        probes=Probes(strata=("Offence",)),
        report=replace(
            plan.report,
            conclusion="The gap needs action.",
            responses=(Response(topic, "High", "Review the score."),),
            left_out=("appendix",),
        ),
    )
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "parole_generated.csv")
        pd.read_csv(example.data, nrows=300).to_csv(data, index=False)
        audit, results = finished_audit(data, plan)
        seen = audit.results(
            replace(results.plan, rules=replace(plan.rules, alpha=0.01)), Progress()
        )
        keeping = Keeping(embeds_data=True, homes={results.table.sha256: ()})
        path = Path(__file__).with_name(f"version_{FORMAT_VERSION}.fairgui")
        save_project(audit, results.following(seen), path, keeping, Progress())


if __name__ == "__main__":
    main()
