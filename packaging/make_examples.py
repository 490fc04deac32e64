"""Generates the bundled examples and their plans. Nobody in them is real.

docs/examples.md describes the gaps that are planted here.
"""

import gzip
from collections.abc import Mapping

import numpy as np
import pandas as pd

from fairgui.audit.examples import EXAMPLES
from fairgui.audit.plan import Plan, Wording
from fairgui.audit.report_plan import ReportOptions
from fairgui.audit.stored import json_of
from fairgui.audit.training_plan import Training
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.models.predictors import probability

Generated = tuple[pd.DataFrame, Plan]


def _pick(rng: np.random.Generator, shares: Mapping[str, float], rows: int) -> np.ndarray:
    return rng.choice(list(shares), rows, p=list(shares.values()))


def _titled(topic: str) -> ReportOptions:
    return ReportOptions(title=f"{topic}: an example with generated data")


def parole(rng: np.random.Generator, rows: int = 6000) -> Generated:
    """The score adds 1.5 for Coastal people, whose chance of reoffending is no higher."""
    ethnicity = _pick(rng, {"Northern": 0.52, "Coastal": 0.33, "Highland": 0.15}, rows)
    sex = _pick(rng, {"Male": 0.78, "Female": 0.22}, rows)
    age = np.minimum(18 + rng.gamma(2.2, 8, rows), 79).astype(int)
    priors = rng.negative_binomial(2, 0.42, rows)
    employed = rng.random(rows) < 0.55
    course = rng.random(rows) < 0.4
    offence = _pick(rng, {"Property": 0.38, "Drugs": 0.3, "Violence": 0.2, "Other": 0.12}, rows)
    months = np.round(rng.lognormal(2.9, 0.6, rows))
    risk = (
        -0.5
        + 0.3 * priors
        - 0.03 * (age - 35)
        - 0.9 * employed
        - 0.5 * course
        + 0.4 * (offence == "Property")
        + 0.7 * ((age < 30) & ~employed)
    )
    score = 5 + 1.5 * risk + 1.5 * (ethnicity == "Coastal") + rng.normal(0, 1.2, rows)
    data = {
        "Ethnicity": ethnicity,
        "Sex": sex,
        "Age": age,
        "Prior convictions": priors,
        "Offence": offence,
        "Months served": months.astype(int),
        "Job on release": np.where(employed, "Yes", "No"),
        "Finished a course": np.where(course, "Yes", "No"),
        "Risk score": np.clip(np.round(score), 1, 10).astype(int),
        "Reoffended": np.where(rng.random(rows) < probability(risk), "Yes", "No"),
    }
    return pd.DataFrame(data), Plan(
        score=Scores("Risk score", 6),
        positive_is="adverse",
        outcome=Labels("Reoffended", ("Yes",)),
        protected=(Attribute("Ethnicity"), Attribute("Sex")),
        training=Training(models=("logistic", "forest", "xgboost")),
        wording=Wording(
            "were rated high risk", "were rated low risk", "reoffended", "did not reoffend"
        ),
        report=_titled("Parole risk scores"),
    )


def loans(rng: np.random.Generator, rows: int = 12000) -> Generated:
    """Applicants of 65 or more need a much stronger case, though they repay just as well."""
    age = rng.integers(19, 80, rows)
    income = np.round(rng.lognormal(10.7, 0.45, rows), -2)
    amount = np.round(rng.lognormal(9.3, 0.6, rows), -2)
    credit = np.clip(rng.normal(680, 65, rows), 400, 850).round()
    strength = 0.9 + (credit - 680) / 50 - 1.5 * (amount / income - 0.3)
    approved = rng.random(rows) < probability(1.3 * strength - 1.5 * (age >= 65))
    withdrawn = rng.random(rows) < 0.03
    repaid = np.where(rng.random(rows) < probability(strength + 0.8), "Yes", "No")
    data = {
        "Sex": _pick(rng, {"Female": 0.47, "Male": 0.51, "": 0.02}, rows),
        "Age": age,
        "Income": income.astype(int),
        "Amount": amount.astype(int),
        "Credit score": credit.astype(int),
        "Decision": np.select([withdrawn, approved], ["Withdrawn", "Approved"], "Refused"),
        "Repaid": np.where(approved & ~withdrawn, repaid, ""),
    }
    return pd.DataFrame(data), Plan(
        decision=Labels("Decision", ("Approved",), ("Refused",)),
        positive_is="favourable",
        outcome=Labels("Repaid", ("Yes",)),
        protected=(Attribute("Age"), Attribute("Sex")),
        wording=Wording("were approved", "were refused", "repaid", "did not repay"),
        report=_titled("Loan approvals"),
    )


def hiring(rng: np.random.Generator, rows: int = 8000) -> Generated:
    """Coastal women are invited at 22% and Coastal men at 54%, against 38% for everyone else."""
    sex = _pick(rng, {"Male": 0.52, "Female": 0.48}, rows)
    ethnicity = _pick(rng, {"Northern": 0.62, "Coastal": 0.2, "Highland": 0.18}, rows)
    chance = 0.38 + (ethnicity == "Coastal") * np.where(sex == "Female", -0.16, 0.16)
    data = {
        "Sex": sex,
        "Ethnicity": ethnicity,
        "Role": _pick(rng, {"Sales": 0.4, "Support": 0.35, "Engineering": 0.25}, rows),
        "Years of experience": rng.poisson(6, rows),
        "Decision": np.where(rng.random(rows) < chance, "Invited", "Rejected"),
    }
    return pd.DataFrame(data), Plan(
        decision=Labels("Decision", ("Invited",)),
        positive_is="favourable",
        protected=(Attribute("Sex"), Attribute("Ethnicity")),
        wording=Wording("were invited to interview", "were rejected"),
        report=_titled("Hiring"),
    )


def main() -> None:
    generators = {"parole": parole, "loans": loans, "hiring": hiring}
    for example in EXAMPLES:
        data, plan = generators[example.key](np.random.default_rng(0))
        text = data.to_csv(index=False, lineterminator="\n")
        example.data.write_bytes(gzip.compress(text.encode(), mtime=0))
        example.plan.write_bytes(json_of(plan))


if __name__ == "__main__":
    main()
