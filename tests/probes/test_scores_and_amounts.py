"""Scores and amounts by group, against scikit-learn, SciPy and statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from msgspec.structs import replace
from scipy import stats
from sklearn.metrics import confusion_matrix, roc_auc_score

from fairgui.audit.amounts import amount_gaps
from fairgui.audit.mitigation_plan import Mitigation
from fairgui.audit.plan import Plan
from fairgui.audit.probes_plan import Amount, Probes
from fairgui.audit.report_plan import ViewChoice
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.options import Attribute, Labels, Scores
from fairgui.mitigation.trial import Alternative
from fairgui.probes.amounts import contrast, spread
from fairgui.probes.scores import auc_interval
from fairgui.views.catalogue import show
from tests.helpers import OUTCOME, applications, probing_of, run_audit, text_of


def scoring(score, **changes):
    fields = {"positive_is": "favourable", "outcome": OUTCOME, "protected": (Attribute("sex"),)}
    return Plan(score=score, **fields | changes)


def test_every_cut_off_has_scikit_learns_counts(probed):
    profile, data = probing_of(probed, "score").scores("sex"), applications()
    women = data[data.sex == "Female"]
    truth = women.outcome == "yes"
    assert 50 in profile.cutoffs and len(profile.cutoffs) > 40
    for cutoff, people in zip(profile.cutoffs, profile.sweep[:, 0], strict=True):
        assert (
            people[:4].tolist() == confusion_matrix(truth, women.score >= cutoff).ravel().tolist()
        )
    assert profile.aucs[0].value == pytest.approx(roc_auc_score(truth, women.score))
    bands = np.digitize(women.score, profile.bands.starts) - 1
    assert profile.bands.people[:, 0, 1].tolist() == np.bincount(bands, truth).tolist()
    assert profile.bars.people.sum() == len(data)


def test_compas_aucs_and_base_rates(public_data):
    plan = Plan(
        score=Scores("decile_score", 5),
        positive_is="adverse",
        outcome=Labels("two_year_recid", ("1",)),
        protected=(Attribute("race", reference="Caucasian"),),
    )
    results = run_audit(public_data("compas_7214.csv.gz"), plan)
    aucs = probing_of(results).scores("race").aucs
    assert (aucs[0].value, aucs[2].value) == pytest.approx((0.6918, 0.6931), abs=5e-5)
    text = text_of(results, "scores", "decile_score")
    assert "Base rates differ: 51.4% of the African-American group" in text
    assert (
        "group's adverse rate is clearly higher at all of the 9 cut-offs tried." in text
        and "805 of 1,795" in text
    )
    data = pd.read_csv(public_data("compas_7214.csv.gz"))
    flagged = pd.DataFrame(
        {c: (data.decile_score >= c).groupby(data.race).mean() for c in range(2, 11)}
    )
    ratios = flagged.loc["African-American"] / flagged.loc["Caucasian"]
    assert f"from {ratios.min():.2f} to {ratios.max():.2f} for the adverse rate" in text
    assert f"{ratios[5]:.2f} adverse" in text
    assert "false positive rate shows a disparity against the African-American group" in text
    assert (
        "higher in the African-American group than in the Caucasian group at 9 of 9 cut-offs"
        in text
    )


@pytest.mark.parametrize("size", [20, 200])
def test_intervals_for_auc_medians_and_standardised_differences_cover(size):
    rng, covered = np.random.default_rng(0), np.zeros(3)
    for _ in range(400):
        low, high = np.sort(rng.normal(0, 1, 3 * size)), np.sort(rng.normal(1, 1, size))
        gap = contrast(spread(high), spread(low))
        estimates = auc_interval(low, high), gap.median, gap.standardised
        truths = stats.norm.cdf(0.5**0.5), 1, 1
        covered += [e.low <= t <= e.high for e, t in zip(estimates, truths, strict=True)]
    assert (covered >= 370).all() and (covered < 400).all()


def test_low_scores_as_positive_mirror_high_ones():
    data = applications().assign(flipped=lambda d: (100 - d.score).round(1))
    chosen = Alternative("score", "thresholds", "common", 55)
    up = run_audit(data, scoring(Scores("score", 50), mitigation=Mitigation(chosen=(chosen,))))
    wanted = Mitigation(chosen=(replace(chosen, base="flipped", strength=45),))
    down = run_audit(data, scoring(Scores("flipped", 50, low_is_positive=True), mitigation=wanted))
    for first, second in zip(up.systems, down.systems, strict=True):
        assert first.people.tolist() == second.people.tolist()
        assert first.roc.auc == pytest.approx(second.roc.auc)
    assert len(down.systems) == 2
    text = text_of(down, "scores", "flipped")
    assert "A score of 50 or less is positive" in text
    assert f"{data[data.sex == 'Male'].flipped.mean():.1f}" in text


def test_scores_in_words():
    data = applications()
    data["band"] = np.array(["low", "MEDIUM", "High "])[np.digitize(data.score, [45, 55])]
    results = run_audit(data, scoring(Scores("band", "Medium", ("Low", "Medium", "High"))))
    assert (results.systems[0].sides.of_row == (data.score >= 45)).all()
    assert "scored “Medium” or higher" in text_of(results, "summary", "band")
    assert f"{(data.score >= 55).sum():,} of 4,000" in text_of(
        results, "scores", "band", "sex", "3.0"
    )
    with pytest.raises(UserError, match="“High”, with no place in the order"):
        run_audit(data, scoring(Scores("band", "Medium", ("Low", "Medium"))))


def test_outcomes_on_one_side_give_no_error_rates_at_any_cut_off():
    data = applications()
    data.loc[data.score < 50, "outcome"] = ""
    text = text_of(run_audit(data, scoring(Scores("score", 50))), "scores", "score")
    assert "False positive" not in text and "not known for both decisions" in text


def test_amounts_match_scipy_and_statsmodels(probed):
    data = applications()
    women, men = (data.pay[data.sex == sex] for sex in ("Female", "Male"))
    gap = next(gap for gap in amount_gaps(probed, Progress()) if gap.group == "Female")
    welch = stats.ttest_ind(women, men, equal_var=False)
    assert gap.raw.mean.figures[1:] == pytest.approx(tuple(welch.confidence_interval()))
    assert gap.raw.p == pytest.approx(welch.pvalue)
    d = stats.ttest_ind(women, men).statistic * (1 / len(women) + 1 / len(men)) ** 0.5
    assert gap.raw.standardised.value == pytest.approx(d)
    median = stats.quantile_test(women).confidence_interval()
    assert gap.own.median.figures == pytest.approx((women.median(), *median))
    fit = smf.ols("pay ~ C(sex, Treatment('Male')) + C(grade) + job", data).fit(cov_type="HC3")
    expected = fit.params.iloc[2], *fit.conf_int().iloc[2]
    assert gap.controlled.mean.figures == pytest.approx(expected, abs=0.2)
    assert gap.controlled.median.low < -2000 < gap.controlled.median.high
    assert "so the Female group is worse off" in text_of(probed, "summary")


def test_an_amount_alone_is_an_audit_and_tiny_groups_are_withheld():
    data = pd.DataFrame({"sex": ["F"] * 50 + ["M"] * 60 + ["X"], "rate": [*range(110), 777.5]})
    plan = Plan(
        positive_is="favourable",
        amount=Amount("rate", "adverse"),
        protected=(Attribute("sex"),),
        probes=Probes(),
    )
    results = run_audit(data, plan)
    assert "had rate above the median (55), which is bad" in text_of(results, "summary", "rate")
    text = text_of(results, "amounts") + text_of(results, "scores", "rate")
    assert "“M” group is worse off" in text and "under 5 people" in text and "777" not in text


def test_a_gap_that_is_not_significant_is_never_called_clear_at_other_cut_offs():
    random, leads = np.random.default_rng(3), []
    for _ in range(6):
        data = pd.DataFrame(
            {"score": random.integers(0, 40, 900), "team": random.choice(list("ABCDEF"), 900)}
        )
        plan = scoring(Scores("score", 20), outcome=None, protected=(Attribute("team"),))
        leads.append(text_of(run_audit(data, plan), "scores", "score").splitlines()[1])
    assert any("could be chance" in lead for lead in leads)
    assert not any("clearly lower" in lead or "clearly higher" in lead for lead in leads)


def test_the_same_score_is_compared_as_a_regression_on_each_score_would():
    rng = np.random.default_rng(4)
    group = rng.choice(["Amber", "Jade"], 3000, p=[0.6, 0.4])
    risk = rng.integers(1, 8, 3000) + 3 * (group == "Jade")
    had = rng.random(3000) < risk / 14 + 0.1 * (group == "Jade")
    data = pd.DataFrame({"group": group, "risk": risk, "outcome": np.where(had, "yes", "no")})
    plan = scoring(Scores("risk", 5), protected=(Attribute("group"),))
    fit = smf.ols("had ~ group + C(risk)", data.assign(had=1 * had)).fit()
    text = text_of(run_audit(data, plan), "scores", "risk")
    assert f"their scores understate it\t'{100 * fit.params['group[T.Jade]']:+.1f}; +" in text


def test_a_group_with_few_of_one_outcome_has_no_roc_curve():
    data = applications()
    assert (data.race == "Slate").sum() >= 30 > (data[data.race == "Slate"].outcome == "yes").sum()
    results = run_audit(data, scoring(Scores("score", 50), protected=(Attribute("race"),)))
    blocks = show(results, ViewChoice("scores", "score"), Progress()).view.blocks
    [figure] = [block for block in blocks if getattr(block, "title", "").startswith("Ranking")]
    drawn = {mark.colour for mark in figure.charts[0].marks}
    assert [key.label for key in figure.legend if key.colour in drawn] == ["Amber", "Jade"]


def test_a_gap_that_is_plain_at_another_cut_off_is_not_put_down_to_chance():
    scores = {"A": [1] * 500 + [5] * 200 + [9] * 300, "B": [1] * 500 + [5] * 400 + [9] * 100}
    data = pd.concat(pd.DataFrame({"team": name, "score": own}) for name, own in scores.items())
    plan = scoring(Scores("score", 5), outcome=None, protected=(Attribute("team"),))
    lead = text_of(run_audit(data, plan), "scores", "score").splitlines()[1]
    assert "most plainly at 9 or more" in lead and "could be chance" not in lead


@pytest.mark.parametrize(("more", "stands_out"), [(0.03, False), (0.1, True)])
def test_a_score_is_said_to_mislead_only_beyond_the_tolerance(more, stands_out):
    rows = [
        (group, risk, "yes" if at < 2000 * (risk / 10 + more * (group == "Jade")) else "no")
        for group in ("Amber", "Jade")
        for risk in (2, 6)
        for at in range(2000)
    ]
    data = pd.DataFrame(rows, columns=["group", "risk", "outcome"])
    plan = scoring(Scores("risk", 5), protected=(Attribute("group"),))
    text = text_of(run_audit(data, plan), "scores", "risk")
    assert ("understate" in text) == ("A small difference" not in text) == stands_out
    assert f"Jade group than in the Amber group: a difference of {100 * more:+.1f} points" in text


def test_cut_offs_are_counted_by_the_gaps_side_and_then_by_whether_it_is_clear():
    scores = {"A": [1] * 500 + [5] * 200 + [9] * 300, "B": [1] * 505 + [5] * 395 + [9] * 100}
    data = pd.concat(pd.DataFrame({"team": name, "score": own}) for name, own in scores.items())
    plan = scoring(Scores("score", 9), outcome=None, protected=(Attribute("team"),))
    lead = text_of(run_audit(data, plan), "scores", "score").splitlines()[1]
    assert "lower at all of the 2 cut-offs tried. It is clearly lower at 1 of them." in lead
