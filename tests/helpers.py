"""Building small audits, for the tests."""

import datetime
import io
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from pypdf import PdfReader
from sklearn.ensemble import RandomForestClassifier
from sklearn.tree import DecisionTreeClassifier

from fairgui.audit.plan import Plan, settled
from fairgui.audit.probes_plan import Amount, Probes
from fairgui.audit.report_plan import ViewChoice
from fairgui.audit.runner import Audit
from fairgui.audit.templates import load_template
from fairgui.audit.training_plan import Training
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Labels, ReadOptions, Scores
from fairgui.data.reading import read_table
from fairgui.data.source import Data
from fairgui.export.pdf import pdf_bytes
from fairgui.export.spreadsheet import view_text
from fairgui.mitigation.trial import Alternative
from fairgui.views.assembly import report
from fairgui.views.catalogue import show
from fairgui.views.subject import Subject


def table_of(data, **options):
    """Reads a data frame, text or bytes as the user's file would be read."""
    if isinstance(data, pd.DataFrame):
        data = data.to_csv(index=False)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "data.csv")
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return read_table(path, ReadOptions(**options), Progress())


def cells_of(table):
    return {name: c.spellings.take(c.codes).to_pylist() for name, c in table.columns.items()}


def run_audit(data, plan):
    return finished_audit(data, plan)[1]


def finished_audit(data, plan):
    table = read_table(data, plan.reading, Progress()) if isinstance(data, Data) else table_of(data)
    audit = Audit(table)
    plan = settled(plan, audit.table(plan.preparation, Progress()).names)
    audit.finish(plan, Progress())
    return audit, audit.results(plan, Progress())


def selections(groups):
    """Rows from {group: (selected, total)}."""
    rows = [(g, "yes" if i < k else "no") for g, (k, n) in groups.items() for i in range(n)]
    return pd.DataFrame(rows, columns=["group", "decision"])


def confusions(groups):
    """Rows from {group: (tn, fp, fn, tp)}."""
    kinds = [("no", "no"), ("yes", "no"), ("no", "yes"), ("yes", "yes")]
    rows = [
        (group, *kind)
        for group, counts in groups.items()
        for kind, count in zip(kinds, counts, strict=True)
        for _ in range(count)
    ]
    return pd.DataFrame(rows, columns=["group", "decision", "outcome"])


def decision_plan(reference=None, **changes):
    fields = {
        "decision": Labels("decision", ("yes",)),
        "positive_is": "favourable",
        "protected": (Attribute("group", reference=reference),),
    }
    return Plan(**fields | changes)


OUTCOME = Labels("outcome", ("yes",))
CHOSEN = (
    Alternative("logistic", "reweigh", "", 1),
    Alternative("logistic", "fair_tree", "max", 0.5),
    Alternative("logistic", "fair_forest", "max", 0.5),
    Alternative("logistic", "adversarial", "parity", 3),
    Alternative("logistic", "thresholds", "favourable_rate", 1),
    Alternative("logistic", "demographic_parity"),
)


def breakdown_of(results, name="group"):
    return results.systems[0].fairness.breakdowns[name]


def gap_of(results, group, metric="favourable_rate", attribute="group"):
    [gap] = [g for g in breakdown_of(results, attribute).gaps_in(metric) if g.group == group]
    return gap


def subject_of(results, key=None):
    return Subject(results, Progress(), results.system(key) if key else results.systems[0])


def cases(rows=900, seed=1):
    """Past cases. The outcome depends on sex, and an empty `unit` repeats it."""
    rng = np.random.default_rng(seed)
    sex = rng.choice(["Female", "Male"], rows, p=[0.35, 0.65])
    income = rng.normal(50, 12, rows).round(1)
    priors = rng.integers(0, 4, rows)
    region = rng.choice(["North", "South", "East"], rows, p=[0.5, 0.3, 0.2])
    log_odds = (50 - income) / 10 + 0.5 * priors + 1.5 * (sex == "Male") - 2.2
    return pd.DataFrame(
        {
            "sex": sex,
            "age": rng.integers(18, 80, rows),
            "income": np.where(rng.random(rows) < 0.1, np.nan, income),
            "priors": np.array(["0", "1", "2", "3 or more"])[priors],
            "region": region,
            "unit": np.where(sex == "Female", "", rng.choice(["A", "B"], rows)),
            "outcome": np.where(rng.random(rows) < 1 / (1 + np.exp(-log_odds)), "yes", "no"),
        }
    )


def wide_cases():
    """With ten more columns, of noise."""
    noise = np.random.default_rng(2).normal(size=(900, 10)).round(2)
    return cases().join(pd.DataFrame(noise).add_prefix("noise "))


def applications(rows=4000, seed=3):
    """Women apply more to a job that takes few, and are paid 2,000 less for the same grade."""
    rng = np.random.default_rng(seed)
    sex = rng.choice(["Female", "Male", ""], rows, p=[0.45, 0.5, 0.05])
    is_clerk = rng.random(rows) < np.where(sex == "Female", 0.8, 0.3)
    grade = rng.integers(1, 8, rows)
    merit = 0.3 * grade - 1.6 * is_clerk - 0.4
    return pd.DataFrame(
        {
            "sex": sex,
            "race": rng.choice(["Amber", "Jade", "Slate"], rows, p=[0.6, 0.39, 0.01]),
            "job": np.where(is_clerk, "Clerk", "Driver"),
            "grade": grade,
            "day": (
                np.datetime64("2022-01-01") + rng.integers(0, 730, rows) * np.timedelta64(1, "D")
            ).astype(str),
            "score": (50 + 10 * merit + rng.normal(0, 8, rows)).round(1),
            "pay": (30000 + 1500 * grade - 2000 * (sex == "Female") + rng.normal(0, 3000, rows)),
            "decision": np.where(rng.logistic(size=rows) < merit, "yes", "no"),
            "outcome": np.where(rng.logistic(size=rows) < merit, "yes", "no"),
        }
    ).round({"pay": 0})


def probing_plan(template="local_law_144", **changes):
    fields = {
        "protected": (Attribute("sex"), Attribute("race")),
        "score": Scores("score", 50),
        "outcome": OUTCOME,
        "amount": Amount("pay", "favourable"),
        "probes": Probes(("job",), ("grade", "job"), "day", finds_subgroups=True),
    }
    return load_template(template).applied_to(decision_plan(**fields | changes))


def text_of(results, view, system="decision", *picks):
    return view_text(show(results, ViewChoice(view, system, picks), Progress()).view)


def probing_of(results, key=None):
    return subject_of(results, key).probing


def training_plan(models=("logistic", "forest", "xgboost"), folds=2, **training):
    """Two folds, since tuning is most of the time and few tests are about it."""
    return Plan(
        positive_is="adverse",
        outcome=OUTCOME,
        protected=(Attribute("sex"), Attribute("age")),
        training=Training(models=models, folds=folds, **training),
    )


def as_scikit_learn(trained):
    """The same tree or forest, fitted by scikit-learn in one go."""
    final, settings = trained.design.final, trained.settings
    shared = {"min_samples_leaf": int(settings["smallest leaf"]), "random_state": 0}
    if trained.kind.key == "tree":
        model = DecisionTreeClassifier(criterion="entropy", ccp_alpha=settings["pruning"], **shared)
    else:
        model = RandomForestClassifier(max_depth=12, max_features="sqrt", **shared)
    return model.fit(final.x_train, final.y_train)


def report_of(results):
    return report(results, Progress(), datetime.date(2027, 1, 2))


def report_pdf(results, progress):
    return pdf_bytes(report_of(results), progress)


def pdf_pages(content):
    """Each page's text, with runs of white space made single."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(io.BytesIO(content)).pages]


def pdf_text(content):
    return " ".join(pdf_pages(content))
