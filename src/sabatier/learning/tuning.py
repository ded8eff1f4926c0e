"""Choose settings by Hyperband, on rows that the intervals never use."""

import math
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import optuna

from sabatier.core.errors import InputError
from sabatier.learning.ensemble import Ensemble
from sabatier.learning.examples import Rows
from sabatier.learning.fits import Runner
from sabatier.learning.learner import Learner, State
from sabatier.learning.problem import Problem
from sabatier.learning.splits import shuffled

TRIALS = 24
AT_ONCE = 8  # trials. It does not follow the number of workers, which would then change the result.
RUNGS = (1, 3, 9)  # ninths of a full fit
WANTED_ROWS = 300  # to judge a trial on; a small set is cross-validated to get nearer

Changes = dict[str, Any]


def tuned(ensemble: Ensemble, runner: Runner, trials: int, fixed: Collection[str]) -> Ensemble:
    """Return the ensemble with the best settings found. The usual ones stay unless a trial beats them.

    The trials follow from the seed, so after an interruption they are drawn again and their fits found done.
    """
    problem = ensemble.problem
    judge = _Judge(ensemble, runner, rounds=len(RUNGS) * math.ceil(trials / AT_ONCE) + 1)
    finished: list[tuple[float, Changes]] = []
    with _quiet():
        study = optuna.create_study(
            study_name="sabatier",  # settles each trial's bracket
            sampler=optuna.samplers.TPESampler(seed=ensemble.seed, n_startup_trials=AT_ONCE),
            pruner=optuna.pruners.HyperbandPruner(RUNGS[0], RUNGS[-1], reduction_factor=3),
        )
        for done in range(0, trials, AT_ONCE):
            asked = [study.ask() for _ in range(min(AT_ONCE, trials - done))]
            finished += _raced(study, judge, {trial: _drawn(problem, trial, fixed) for trial in asked})
    (usual,) = judge.errors([{}], 1.0)
    lowest, best = min([(usual, {}), *finished], key=lambda pair: pair[0])
    outcome = "found no better settings than the usual ones"
    if best:
        outcome = f"lowered its validation error by {1 - lowest / usual:.0%}"
    examples = problem.examples.noted(f"Tuning, in {trials} trials, {outcome}.")
    return replace(ensemble, problem=replace(problem.with_settings(best), examples=examples))


def _drawn(problem: Problem, trial: optuna.Trial, fixed: Collection[str]) -> Changes:
    drawn = {key: value for key, value in problem.learner.search_space(trial).items() if key not in fixed}
    if not drawn:
        raise InputError(f"The model {problem.name} has no settings left to tune. Drop --tune.")
    return drawn


def _raced(
    study: optuna.Study, judge: "_Judge", running: dict[optuna.Trial, Changes]
) -> Iterator[tuple[float, Changes]]:
    """Take the trials up the rungs side by side, and yield those that reach a full fit, with its error."""
    for rung in RUNGS:
        errors = judge.errors(list(running.values()), rung / RUNGS[-1])
        for trial, error in zip(list(running), errors, strict=True):
            trial.report(error, rung)
            if error == np.inf or (rung < RUNGS[-1] and trial.should_prune()):
                study.tell(trial, state=optuna.trial.TrialState.PRUNED)
                del running[trial]
            elif rung == RUNGS[-1]:
                study.tell(trial, error)
                yield error, running[trial]


class _Judge:
    """Scores settings on held-out groups, among the rows that no part of the ensemble calibrates on."""

    def __init__(self, ensemble: Ensemble, runner: Runner, rounds: int) -> None:
        self.problem, self.first = ensemble.problem, ensemble.fits[0]
        self.runners = runner.in_rounds(rounds)
        rows = np.setdiff1d(ensemble.rows, np.concatenate([part.held for part in ensemble.parts]))
        groups = self.problem.groups[rows]
        folds = shuffled(groups if len(np.unique(groups)) > 1 else rows, ensemble.seed) % 5
        count = np.clip(5 * WANTED_ROWS // len(rows), 1, min(3, folds.max() + 1))
        self.splits = [(rows[folds != fold], rows[folds == fold]) for fold in range(count)]
        self.scale = np.nanstd(self.problem.values[self.problem.points(rows)], axis=0) + 1e-12

    def errors(self, candidates: Sequence[Changes], effort: float) -> list[float]:
        """Return the mean absolute error of each, in standard deviations of each target."""
        learners = [self.problem.with_settings(changes).learner for changes in candidates]
        fits = [
            replace(self.first, learner=learner, rows=seen, effort=effort)
            for learner in learners
            for seen, _ in self.splits
        ]
        states = next(self.runners).states(self.problem, fits)
        misses = [[self._misses(each, next(states), held) for _, held in self.splits] for each in learners]
        means = [np.concatenate(parts).mean() for parts in misses]
        return [float(mean) if np.isfinite(mean) else np.inf for mean in means]

    def _misses(self, learner: Learner[Any, Any], state: State, rows: Rows) -> np.ndarray:
        values = self.problem.values[self.problem.points(rows)]
        misses = np.abs(learner.predict(state, self.problem.features[rows]) - values) / self.scale
        return np.asarray(misses[~np.isnan(values)])


@contextmanager
def _quiet() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
