"""The mitigation methods. A record here is all that the window, command and report need."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Literal

from fairgui.core.errors import UserError, quoted
from fairgui.mitigation import adversary, thresholds
from fairgui.mitigation.fair_trees import Growth, fit_fair_forest
from fairgui.mitigation.judges import fair_judge
from fairgui.mitigation.trial import Alternative, Trial, Verdicts
from fairgui.mitigation.weights import balance, reweigh

UNCHANGED, LEAVE_OUT = "none", "leave_out"
# Trees, and their depth.
FAIR_TREE, FAIR_FOREST = (1, 5), (16, 7)


@dataclass(frozen=True)
class Method:
    key: str
    name: str
    description: str
    run: Callable[[Trial, Alternative], Verdicts]
    # A search tries every combination. Each aim's words have a place for the strength.
    aims: Mapping[str, str] = field(default_factory=lambda: {"": ""})
    strengths: Sequence[float] = (0,)
    balancing: Sequence[bool] = (False,)
    # A method with a model of its own runs once, as an alternative to this kind if it is trained.
    own_model: str = ""
    needs: Literal["model", "scores"] = "model"
    # Whether it evens out every protected attribute, whichever is the target.
    takes_all: bool = False
    is_lottery: bool = False
    learns_from_groups: bool = True


def _fair_trees(trees: int, depth: int, trial: Trial, setting: Alternative) -> Verdicts:
    design, final = trial.design, trial.design.final
    groups = [attribute.steering(design.train_rows) for attribute in trial.attributes]
    growth = Growth(trees, depth, setting.strength, "max" if setting.aim == "max" else "mean")
    return trial.verdicts(
        fit_fair_forest(final.x_train, final.y_train, groups, growth, trial.seed, trial.progress)
    )


def _judge(key: str, name: str, evened: str) -> Method:
    description = f"A model fitted so that groups have the same {evened}, called a fair judge."
    return Method(key, name, description, fair_judge, balancing=(False, True), is_lottery=True)


_THETA = {
    "max": "fairness weight {:g} on the widest gap",
    "mean": "fairness weight {:g} on the average gap",
}

METHODS = (
    Method(
        "thresholds",
        "Cut-offs",
        "The scores stay as they are, and only the cut-off moves.",
        thresholds.move_cutoffs,
        {
            thresholds.COMMON: "{:g} for everyone",
            "favourable_rate": "by group, {:.0%} towards even favourable rates",
            "fpr": "by group, {:.0%} towards even false positive rates",
            "fnr": "by group, {:.0%} towards even false negative rates",
        },
        (0.5, 1),
        needs="scores",
        learns_from_groups=False,
    ),
    Method(
        "reweigh",
        "Reweighing",
        "The model is fitted again, with rows weighted to even out the groups' outcomes.",
        reweigh,
        {"": "{:.0%}"},
        (0.5, 1),
    ),
    Method(
        "balance",
        "Balancing",
        "Training rows with the commoner outcome are dropped at random, until both are as common.",
        balance,
        learns_from_groups=False,
    ),
    Method(
        "fair_tree",
        "Fair tree",
        "A new tree of yes-or-no questions, which avoids those that set the groups' scores apart.",
        partial(_fair_trees, *FAIR_TREE),
        _THETA,
        (0, 0.2, 0.4, 0.5, 0.6, 0.7, 0.8, 1),
        own_model="tree",
        takes_all=True,
    ),
    Method(
        "fair_forest",
        "Fair forest",
        "The average of many new trees, which avoid questions that set the groups' scores apart.",
        partial(_fair_trees, *FAIR_FOREST),
        _THETA,
        (*(step / 20 for step in range(13)), 0.7, 0.8, 1),
        own_model="forest",
        takes_all=True,
    ),
    Method(
        "adversarial",
        "Adversarial debiasing",
        "A new XGBoost model, penalised as it learns if the group can be guessed from its scores.",
        adversary.debias,
        {
            adversary.PARITY: "for parity, strength {:g}",
            adversary.ODDS: "for equal odds, strength {:g}",
        },
        (0.3, 1, 3),
        own_model="xgboost",
    ),
    _judge("demographic_parity", "Demographic parity", "favourable rate"),
    _judge("equal_opportunity", "Equal opportunity", "rate of wrongly adverse decisions"),
    _judge("equalized_odds", "Equalised odds", "false positive and false negative rates"),
)

# A search adds these by itself.
_IMPLIED = (
    Method(
        UNCHANGED,
        "As it is",
        "",
        lambda trial, _: trial.unchanged,
        needs="scores",
        learns_from_groups=False,
    ),
    Method(
        LEAVE_OUT,
        "Leaving out",
        "The model is fitted again without the attribute, and nothing else is done.",
        lambda trial, _: trial.refitted(),
        learns_from_groups=False,
    ),
)


def method_of(key: str) -> Method:
    for method in (*METHODS, *_IMPLIED):
        if method.key == key:
            return method
    raise UserError(
        f"There is no mitigation “{key}”.", f"Choose from {quoted(m.key for m in METHODS)}."
    )


def sweep(
    method: Method, base: str, cutoffs: Sequence[float], without: tuple[str, ...] = ()
) -> list[Alternative]:
    """`cutoffs` are those worth trying for everyone, on the base system's own scale."""
    every = [
        Alternative(base, method.key, aim, float(strength), balanced, without)
        for aim in method.aims
        for strength in (cutoffs if aim == thresholds.COMMON else method.strengths)
        for balanced in method.balancing
    ]
    return [each for each in every if not (without and uses_group(each))]


def setting_of(alternative: Alternative) -> str:
    words = method_of(alternative.method).aims[alternative.aim].format(alternative.strength)
    return "balanced" if alternative.balanced else words


def uses_group(alternative: Alternative) -> bool:
    """Whether the rule itself, apart from any model, has to be told each person's group."""
    return alternative.method == "thresholds" and alternative.aim != thresholds.COMMON


def needs_a_model(alternative: Alternative) -> bool:
    return bool(alternative.without) or method_of(alternative.method).needs == "model"


def check(alternative: Alternative) -> None:
    method = method_of(alternative.method)
    is_in_range = min(0, *method.strengths) <= alternative.strength <= max(method.strengths)
    if (
        alternative.aim not in method.aims
        or alternative.balanced not in method.balancing
        or (alternative.without and (uses_group(alternative) or method.key == UNCHANGED))
        or not (is_in_range or alternative.aim == thresholds.COMMON)
    ):
        raise UserError(
            f"A chosen alternative has a setting that “{method.name}” does not have.",
            "Choose it again in the Mitigate step.",
        )
