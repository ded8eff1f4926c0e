"""Cross-validation of the whole of training, intervals and domain included."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.errors import InputError
from sabatier.core.words import counted
from sabatier.learning.ensemble import Ensemble, checked, kind_means
from sabatier.learning.examples import Rows
from sabatier.learning.fits import Runner
from sabatier.learning.model import Model, point_names
from sabatier.learning.problem import FEWEST_LABELS, Problem
from sabatier.learning.scores import scores
from sabatier.learning.splits import shuffled

CURVE_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2)
# Plans an ensemble on some rows, with or without intervals.
Planner = Callable[[Rows, bool], Ensemble]
Point = dict[str, object]  # of a learning curve


@dataclass(frozen=True, eq=False)
class Folds:
    """The fold of each row, the folds that are tested, and the rows of those that may be."""

    problem: Problem
    of_rows: Rows
    tested: Sequence[int]
    is_testable: NDArray[np.bool_]

    def predictions(self, plan: Planner, runner: Runner, intervals: bool) -> tuple[pd.DataFrame, list[Model]]:
        """Return each labelled point of the tested folds, as predicted by a model trained on the others."""
        ensembles = [plan(self._training_rows(fold), intervals) for fold in self.tested]
        models, tables = list(_models(ensembles, runner)), []
        for fold, ensemble, model in zip(self.tested, ensembles, models, strict=True):
            table = self._tested(fold, ensemble.rows, model)
            tables.append(table if intervals else table.drop(columns=["low", "high"]))
        return pd.concat(tables).sort_index(kind="stable").reset_index(drop=True), models

    def curve_sizes(self, wanted: Sequence[int] | None) -> list[int]:
        """Return the numbers of training rows that are wanted, or else a half, a quarter and so on."""
        most = min(len(self._training_rows(fold)) for fold in self.tested)
        if wanted is None:
            wanted = [size for share in CURVE_SHARES if (size := round(share * most)) >= FEWEST_LABELS]
        if wrong := [size for size in wanted if not FEWEST_LABELS <= size <= most]:
            raise InputError(f"A fold cannot train on {wrong[0]:,} rows. Give {FEWEST_LABELS} to {most:,}.")
        return sorted(set(wanted))

    def curve(self, plan: Planner, runner: Runner, sizes: Sequence[int], units: Rows) -> list[Point]:
        """Return the errors with fewer training rows, which are taken a whole one of `units` at a time."""
        orders = [rows[np.argsort(shuffled(units[rows], fold), kind="stable")] for fold, rows in self._each()]
        ensembles = [plan(np.sort(order[:size]), False) for size in sizes for order in orders]
        fitted = zip(ensembles, _models(ensembles, runner), strict=True)
        points = []
        for size in sizes:
            pairs = zip(self.tested, islice(fitted, len(orders)), strict=True)
            table = pd.concat(self._tested(fold, ensemble.rows, model) for fold, (ensemble, model) in pairs)
            points += curve_points(table, size)
        return points

    @property
    def training_size(self) -> int:
        return round(float(np.mean([len(rows) for _, rows in self._each()])))

    def _each(self) -> Iterator[tuple[int, Rows]]:
        return enumerate(map(self._training_rows, self.tested))

    def _training_rows(self, fold: int) -> Rows:
        rows = np.flatnonzero(self.of_rows != fold)
        if len(rows) < 3:
            left = counted(len(rows), "row is", "rows are")
            raise InputError(f"Without fold {fold}, {left} left to train on. Split more evenly.")
        return rows

    def _tested(self, fold: int, trained: Rows, model: Model) -> pd.DataFrame:
        problem, rows = self.problem, np.flatnonzero((self.of_rows == fold) & self.is_testable)
        examples, seen, points = problem.examples[rows], problem.points(trained), problem.points(rows)
        table, kinds = model.table(examples, problem.features[rows]), examples.kinds
        checked(table["prediction"].to_numpy(), problem)
        each = len(examples.targets)
        named = point_names(examples, examples.targets).drop(columns=["element", "target"], errors="ignore")
        named = named.assign(
            group=np.repeat(examples.labels["group"].to_numpy(), examples.point_counts * each),
            fold=fold,
            kind=np.repeat(kinds, each),
            target=np.tile(examples.targets, len(points)),
            computed=problem.values[points].ravel(),
            baseline=kind_means(problem.examples.kinds[seen], problem.values[seen], kinds).ravel(),
        )
        table = named.join(table[["prediction", "low", "high", "in_domain", "reason"]])
        return table.set_axis(np.repeat(points, each)).dropna(subset="computed")


def curve_points(table: pd.DataFrame, rows: int) -> list[Point]:
    return [
        {
            "target": name,
            "rows": rows,
            "mae": scores(part)["mae"],
            "baseline_mae": scores(part, "baseline")["mae"],
        }
        for name, part in table.groupby("target", sort=False)
    ]


def _models(ensembles: Sequence[Ensemble], runner: Runner) -> Iterator[Model]:
    """The fits of all ensembles go to the workers together."""
    if ensembles:
        states = runner.states(ensembles[0].problem, [fit for each in ensembles for fit in each.fits])
        yield from (each.model(islice(states, len(each.parts))) for each in ensembles)
