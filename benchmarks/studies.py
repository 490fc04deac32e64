"""Runs the "As published" presets on the studies' own data, and prints published beside measured.

    python -m benchmarks.studies DATA_FOLDER

The exit status is 1 if any figure is outside its margin.
"""

import sys
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.measuring import LEFT_OUT, NIJ
from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.plan import Plan, settled
from fairgui.audit.presets import PRESETS
from fairgui.audit.results import Results, System
from fairgui.audit.runner import Audit
from fairgui.audit.training_plan import Training
from fairgui.core.jobs import JobRunner, Progress
from fairgui.data.options import Attribute, Labels, ReadOptions
from fairgui.data.reading import read_table
from fairgui.fairness.rules import State
from fairgui.mitigation.trial import Alternative

# Each model's published false positive rates, in the order that the study lists the groups.
NIJ_GROUPS = {
    "Race": ("BLACK", "WHITE"),
    "Gender": ("F", "M"),
    "Age_at_Release": ("18-32", "33-47", "48 or older"),
}
NIJ_FPR = {
    "xgboost": ((0.380, 0.300), (0.315, 0.350), (0.444, 0.317, 0.181)),
    "forest": ((0.466, 0.399), (0.337, 0.455), (0.522, 0.430, 0.264)),
    "logistic": ((0.351, 0.300), (0.195, 0.353), (0.464, 0.271, 0.156)),
}
# AUC without race, gender, age, and all three.
NIJ_ABLATION = {
    "xgboost": (0.803, 0.801, 0.792, 0.785),
    "forest": (0.782, 0.780, 0.771, 0.769),
    "logistic": (0.758, 0.756, 0.733, 0.731),
}


def run(path: Path, preset: str, own: Training, **choices: object) -> Results:
    [training] = [each.applied_to(own) for each in PRESETS if each.key == preset]
    audit = Audit(read_table(path, ReadOptions(), Progress()))
    plan = settled(Plan(training=training, **choices), audit.source.names)
    with closing(JobRunner()) as runner:
        for job in [
            runner.start(partial(audit.models.train, plan, key)) for key in training.models
        ]:
            job.future.result()
        runner.start(audit.lab(plan, Progress()).build).future.result()
    return audit.results(plan, Progress())


def line(what: str, published: object, measured: object, holds: bool) -> bool:
    def written(figures: object) -> str:
        if isinstance(figures, tuple | list):
            return " / ".join(f"{figure:.3f}" for figure in figures)
        return f"{figures:.4f}" if isinstance(figures, float) else str(figures)

    print(f"| {what} | {written(published)} | {written(measured)} | {'yes' if holds else 'NO'} |")
    return holds


def accuracies(
    study: str, results: Results, published: dict[str, float], below: float
) -> list[bool]:
    checks = []
    for system in results.systems:
        measured, expected = system.performance["accuracy"], published[system.key]
        holds = expected - below <= measured <= expected + 0.04
        checks.append(line(f"{study}: {system.name}, accuracy", expected, measured, holds))
    return checks


def rates(system: System, attribute: str, metric: str, groups: tuple[str, ...]) -> list[float]:
    part = system.fairness.breakdowns[attribute]
    return [part.rates[metric][part.counts.groups.index(group)].value for group in groups]


def order(figures: tuple[float, ...] | list[float]) -> list[int]:
    return sorted(range(len(figures)), key=figures.__getitem__)


def nij(folder: Path) -> list[bool]:
    ages = [("18-22", "23-27", "28-32"), ("33-37", "38-42", "43-47")]
    merges = tuple((age, f"{band[0][:2]}-{band[-1][-2:]}") for band in ages for age in band)
    results = run(
        folder / NIJ,
        "recidivism",
        Training(exclude=LEFT_OUT, analyses=("ablation",)),
        positive_is="adverse",
        outcome=Labels("Recidivism_Within_3years", ("Yes",)),
        protected=(
            Attribute("Race"),
            Attribute("Gender"),
            Attribute("Age_at_Release", renames=merges),
        ),
    )
    checks = accuracies(
        "NIJ", results, {"xgboost": 0.7139, "forest": 0.7124, "logistic": 0.6940}, 0.02
    )
    for system, model in results.models:
        for (attribute, groups), published in zip(
            NIJ_GROUPS.items(), NIJ_FPR[system.key], strict=True
        ):
            measured = rates(system, attribute, "fpr", groups)
            what = f"NIJ: {system.name}, fpr of {' / '.join(groups)}"
            checks.append(line(what, published, measured, order(measured) == order(published)))
        aucs = [ablated.performance["auc"] for ablated in model.ablation.values()]
        what = f"NIJ: {system.name}, AUC without race / gender / age / all"
        checks.append(line(what, NIJ_ABLATION[system.key], aucs, aucs[2] < min(aucs[:2])))
    return checks


def compas(folder: Path) -> list[bool]:
    path, used = (
        folder / "compas_6172.csv.gz",
        {"priors_count", "age_cat", "sex", "c_charge_degree", "race"},
    )
    names = read_table(path, ReadOptions(), Progress()).names
    own = Training(
        exclude=tuple(name for name in names if name not in {*used, "two_year_recid"}),
        interaction_terms=(("priors_count", "age_cat"), ("priors_count", "sex")),
        logistic_without=("race",),
        analyses=(),
    )
    outcome = Labels("two_year_recid", ("1",))
    results = run(
        path, "compas", own, positive_is="adverse", outcome=outcome, protected=(Attribute("race"),)
    )
    return accuracies(
        "COMPAS", results, {"logistic": 0.687, "svm": 0.669, "tree": 0.667, "forest": 0.679}, 0.03
    )


def loans(folder: Path) -> list[bool]:
    results = run(
        folder / "loans_20000.csv.gz",
        "loans",
        Training(analyses=()),
        positive_is="favourable",
        outcome=Labels("loan_paid_back", ("1",)),
        protected=tuple(map(Attribute, ("gender", "age", "marital_status", "education_level"))),
        mitigation=Mitigation(chosen=(Alternative("forest", "reweigh", strength=1),)),
    )
    published = {"forest": 0.8975, "voting": 0.8930, "voting_lr_rf": 0.8948, "stacking": 0.8958}
    published[results.alternatives[0].key] = 0.8965
    checks = accuracies("Loans", results, published, 0.02)
    gaps = [gap for system in results.systems for gap in system.fairness.breakdowns["gender"].gaps]
    approval = rates(results.systems[0], "gender", "favourable_rate", ("Male", "Female"))
    is_even = all(gap.state != State.DISPARITY for gap in gaps)
    return [
        *checks,
        line("Loans: Random forest, approval of men / women", (0.8937, 0.8768), approval, is_even),
    ]


if __name__ == "__main__":
    print("| Figure | Published | Measured | Holds |\n|---|---|---|---|")
    checks = [held for study in (nij, compas, loans) for held in study(Path(sys.argv[1]))]
    sys.exit(not all(checks))
