"""Dividing a system's rows into trials: some for a search, and the final ones for a choice."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from fairgui.audit.analyses import Rounds
from fairgui.audit.plan import Plan
from fairgui.core.errors import UserError
from fairgui.core.jobs import Progress
from fairgui.data.groups import Grouping
from fairgui.data.scale import Scale
from fairgui.data.sides import NEITHER, Sides
from fairgui.fairness.metrics import is_one_sided
from fairgui.mitigation.trial import Groups, Scored, Trial
from fairgui.models.design import check_trainable, divided, enough
from fairgui.models.training import Trained


@dataclass(frozen=True, eq=False)
class _Round:
    folds: Sequence[Scored]
    test: Scored
    model: Trained | None


@dataclass(frozen=True, eq=False)
class Start:
    """A system that alternatives start from."""

    plan: Plan
    groupings: Sequence[Grouping]
    outcome: Sides
    # A model's rounds, or the recorded scores.
    source: Rounds | Sides

    def final_trials(self, progress: Progress) -> list[Trial]:
        return [self._trial(r.folds, r.test, r.model, progress) for r in self._rounds()]

    def search_trials(self, progress: Progress) -> list[Trial]:
        """They keep off the test rows, unless cross-fitting has made every row one."""
        if self.plan.training.cross_fit:
            trials = self.final_trials(progress)
        else:
            [only] = self._rounds()
            trials = [
                self._trial(
                    [other for other in only.folds if other is not fold],
                    fold,
                    only.model and replace(only.model, design=only.model.design.fold(number)),
                    progress,
                )
                for number, fold in enumerate(only.folds)
            ]
        return trials[: enough([len(trial.judged.rows) for trial in trials])]

    def _rounds(self) -> list[_Round]:
        if isinstance(self.source, Sides):
            return self._recorded_rounds(self.source)
        return [
            _Round(
                [
                    Scored(rows, s)
                    for (_, rows), s in zip(m.design.fold_rows, m.held_out, strict=True)
                ],
                Scored(m.design.test_rows, m.test_scores),
                m,
            )
            for m in self.source
        ]

    def _recorded_rounds(self, recorded: Sides) -> list[_Round]:
        scheme, scores = self.plan.training.scheme(self.plan.seed), recorded.scores
        assert scores is not None
        is_scored = recorded.of_row != NEITHER
        kinds = (2 * self.outcome.of_row + recorded.of_row)[is_scored]
        if is_one_sided(np.bincount(kinds, minlength=6)):
            raise UserError(
                "Outcomes are known on one side of the cut-off only, so no other can be judged.",
                "Use rows that have outcomes on both sides.",
            )
        outcomes = np.where(is_scored, self.outcome.of_row, NEITHER)
        check_trainable(outcomes, scheme)
        rounds = []
        for number in range(scheme.rounds):
            train, test = divided(outcomes, scheme, number)
            folds = [Scored(rows, scores[rows]) for rows in np.array_split(train, scheme.folds)]
            rounds.append(_Round(folds, Scored(test, scores[test]), None))
        return rounds

    def _trial(
        self, known: Sequence[Scored], judged: Scored, model: Trained | None, progress: Progress
    ) -> Trial:
        plan, source = self.plan, self.source
        cutoff, scale = (
            (source.cutoff, source.scale) if isinstance(source, Sides) else (None, Scale())
        )
        return Trial(
            known=Scored(
                np.concatenate([each.rows for each in known]),
                np.concatenate([each.scores for each in known]),
            ),
            judged=judged,
            cutoff=plan.training.cutoff if cutoff is None else cutoff,
            scale=scale,
            outcomes=self.outcome.of_row,
            target=Groups.named(self.groupings, plan.target),
            attributes=[Groups([grouping]) for grouping in self.groupings],
            positive_is=plan.positive_is,
            seed=plan.seed,
            base=model,
            progress=progress,
        )


def cutoffs_to_try(trial: Trial) -> list[float]:
    """The deciles of the scores that it may learn from, as they are recorded."""
    known = trial.known.scores
    deciles = np.quantile(known, np.arange(1, 10) / 10, method="inverted_cdf").tolist()
    return sorted(trial.scale.sign * each for each in set(deciles) - {known.min(), trial.cutoff})
