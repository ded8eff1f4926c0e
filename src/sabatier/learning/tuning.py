"""Choose settings by Hyperband, on rows that the intervals never use."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np
import optuna

from sabatier.core.errors import InputError
from sabatier.learning.ensemble import Ensemble
from sabatier.learning.fits import Fit, Runner
from sabatier.learning.problem import Problem
from sabatier.learning.splits import shuffled

TRIALS = 24
RUNGS = (1, 3, 9)  # ninths of a full fit
WANTED_ROWS = 300  # to judge a trial on; a small set is cross-validated to get nearer


def tuned(ensemble: Ensemble, runner: Runner, trials: int, fixed: Collection[str]) -> Ensemble:
    """Return the ensemble with the best settings found. The usual ones stay unless a trial beats them.

    The trials follow from the seed, so after an interruption they are drawn again and their fits found done.
    """
    problem = ensemble.problem
    judge = _Judge(ensemble, replace(runner, progress=None))
    best: dict[str, Any] = {}
    usual = lowest = None
    with _quiet():
        study = optuna.create_study(
            study_name="sabatier",  # settles each trial's bracket
            sampler=optuna.samplers.TPESampler(seed=ensemble.seed),
            pruner=optuna.pruners.HyperbandPruner(RUNGS[0], RUNGS[-1], reduction_factor=3),
        )
        for done in range(trials):
            trial = study.ask()
            drawn = {
                key: value for key, value in problem.learner.search_space(trial).items() if key not in fixed
            }
            if not drawn:
                raise InputError(f"The model {problem.name} has no settings left to tune. Drop --tune.")
            if usual is None or lowest is None:
                usual = lowest = judge.error(problem, 1.0)
            error = _tried(study, trial, judge, problem.with_settings(drawn))
            if error < lowest:
                best, lowest = drawn, error
            if runner.progress:
                runner.progress(done + 1, trials)
    change = (
        f"lowered its validation error by {1 - lowest / usual:.0%}" if best and usual and lowest else None
    )
    note = f"Tuning, in {trials} trials, {change or 'found no better settings than the usual ones'}."
    examples = replace(problem.examples, notes=(*problem.examples.notes, note))
    return replace(ensemble, problem=replace(problem.with_settings(best), examples=examples))


def _tried(study: optuna.Study, trial: optuna.Trial, judge: "_Judge", problem: Problem) -> float:
    """Return the error of a full fit, or infinity for a trial that was stopped early."""
    for rung in RUNGS:
        error = judge.error(problem, rung / RUNGS[-1])
        trial.report(error, rung)
        if error == np.inf or (rung < RUNGS[-1] and trial.should_prune()):
            study.tell(trial, state=optuna.trial.TrialState.PRUNED)
            return np.inf
    study.tell(trial, error)
    return error


class _Judge:
    """Scores settings on held-out groups, among the rows that no part of the ensemble calibrates on."""

    def __init__(self, ensemble: Ensemble, runner: Runner) -> None:
        self.ensemble, self.runner = ensemble, runner
        rows = np.setdiff1d(ensemble.rows, np.concatenate([part.held for part in ensemble.parts]))
        groups = ensemble.problem.groups[rows]
        folds = shuffled(groups if len(np.unique(groups)) > 1 else rows, ensemble.seed) % 5
        count = np.clip(5 * WANTED_ROWS // len(rows), 1, min(3, folds.max() + 1))
        self.splits = [(rows[folds != fold], rows[folds == fold]) for fold in range(count)]
        self.scale = np.nanstd(ensemble.problem.values[ensemble.problem.points(rows)], axis=0) + 1e-12

    def error(self, problem: Problem, effort: float) -> float:
        """Return the mean absolute error, in standard deviations of each target."""
        first = self.ensemble.fits[0]
        fits = [Fit(seen, first.seed, first.start, effort) for seen, _ in self.splits]
        errors, labelled = [], []
        for (_, held), state in zip(self.splits, self.runner.states(problem, fits), strict=True):
            values = problem.values[problem.points(held)]
            errors.append(
                np.abs(problem.learner.predict(state, problem.features[held]) - values) / self.scale
            )
            labelled.append(~np.isnan(values))
        return float(np.nan_to_num(np.vstack(errors)[np.vstack(labelled)].mean(), nan=np.inf, posinf=np.inf))


@contextmanager
def _quiet() -> Iterator[None]:
    level = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    try:
        yield
    finally:
        optuna.logging.set_verbosity(level)
