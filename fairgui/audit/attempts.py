"""Running one alternative on its trials."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from fairgui.audit.analyses import Rounds
from fairgui.audit.frontier import key_of
from fairgui.core.arrays import Bools, Floats, Ints
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.core.statistics import share_beaten
from fairgui.mitigation.catalogue import method_of
from fairgui.mitigation.trial import Alternative, Trial, Verdicts
from fairgui.models.catalogue import model_kind
from fairgui.models.design import Design
from fairgui.models.predictors import Predictor
from fairgui.models.terms import Terms
from fairgui.models.training import Recipe, Trained


@dataclass(frozen=True, eq=False)
class Tried:
    """An alternative's decisions, over the judged rows of all its trials."""

    rows: Ints
    scores: Floats
    decisions: Bools
    remarks: tuple[str, ...]
    # For a chosen alternative that is a model in its own right.
    rounds: Rounds = ()


def attempt(
    trials: Mapping[str, list[Trial] | str], alternative: Alternative, progress: Progress
) -> Tried | str:
    own = trials[alternative.base]
    own = own if isinstance(own, str) else [replace(trial, progress=progress) for trial in own]
    return tried_on(alternative, own, _for_the_frontier)


def tried_on(
    alternative: Alternative,
    trials: Sequence[Trial] | str,
    keep: Callable[[Sequence[Trial], list[Verdicts]], tuple[list[Floats], Rounds]],
) -> Tried | str:
    """`keep` gives the scores, and any models, to be kept from the trials."""
    if isinstance(trials, str):
        return trials
    try:
        trials = [trial.without(alternative.without) for trial in trials]
        verdicts = [method_of(alternative.method).run(trial, alternative) for trial in trials]
    except UserError as error:
        return str(error)
    scores, rounds = keep(trials, verdicts)
    return Tried(
        np.concatenate([trial.judged.rows for trial in trials]),
        np.concatenate(scores),
        np.concatenate([each.decisions for each in verdicts]),
        verdicts[0].remarks,
        rounds,
    )


def _for_the_frontier(_: Sequence[Trial], verdicts: list[Verdicts]) -> tuple[list[Floats], Rounds]:
    """Ranks can be pooled over folds without a fold's level counting as a signal."""
    return [share_beaten(each.scores, np.sort(each.scores)) for each in verdicts], ()


def for_a_system(
    alternative: Alternative, name: str, trials: Sequence[Trial], verdicts: list[Verdicts]
) -> tuple[list[Floats], Rounds]:
    models = map(partial(as_model, alternative, name), trials, verdicts, strict=True)
    return [each.scores for each in verdicts], tuple(models) if verdicts[0].predictor else ()


def as_model(alternative: Alternative, name: str, trial: Trial, verdicts: Verdicts) -> Trained:
    method = method_of(alternative.method)
    like = model_kind(method.own_model) if method.own_model else trial.model.kind
    # Odds ratios come from an ordinary refit, which would not be this model.
    kind = replace(like, key=key_of(alternative), name=name, is_linear=False)

    def fit_again(design: Design, progress: Progress) -> Predictor:
        again = method.run(trial.with_design(design, progress), alternative).predictor
        assert again is not None
        return again

    assert verdicts.predictor is not None
    recipe = Recipe((), "none", Terms())
    return Trained(
        kind, trial.design, recipe, {}, verdicts.predictor, verdicts.scores, (), fit_again=fit_again
    )
