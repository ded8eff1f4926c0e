"""Measure a model's errors by cross-validation."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from sabatier.core.display import Displayed
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.core.parallel import Progress
from sabatier.core.words import counted
from sabatier.io.csv_output import write_csv
from sabatier.learning.examples import Rows
from sabatier.learning.fits import Runner, work_folder
from sabatier.learning.model import Model
from sabatier.learning.reading import Data, Targets
from sabatier.learning.scores import scores
from sabatier.learning.splits import UNTESTED, assign_folds
from sabatier.learning.store import check_out
from sabatier.learning.validation import Folds, curve_points
from sabatier.workflows.train import Recipe
from sabatier.workflows.training_data import labelled

if TYPE_CHECKING:
    from sabatier.report.plot import Plot


@dataclass(frozen=True, eq=False, repr=False)
class Evaluation(Displayed):
    """Errors on rows that nothing was fitted or chosen on.

    Attributes:
        predictions: Each tested value: `id`, `fold`, `kind` (its adsorbate or element), `target`, `computed`,
            the `baseline`'s prediction, and the columns of `predict`.
        models: The model of each tested fold.
        curve: The `mae` against the number of training `rows`, if a learning curve was asked for.
    """

    split: str
    predictions: pd.DataFrame
    models: Sequence[Model]
    curve: pd.DataFrame | None = None
    notes: Sequence[str] = ()

    @property
    def baseline(self) -> str:
        return "element-mean" if self.models[0].per_site else "mean"

    @property
    def scores(self) -> pd.DataFrame:
        """For each target, a row for the model and one for the baseline."""
        named = ((self.models[0].name, "prediction"), (f"{self.baseline} (baseline)", "baseline"))
        return pd.DataFrame(
            {"target": target, "model": name} | scores(points, column)
            for target, points in self.predictions.groupby("target", sort=False)
            for name, column in named
        )

    @property
    def by_kind(self) -> pd.DataFrame:
        """The errors for each adsorbate or element."""
        table = pd.DataFrame(
            {"target": target, "kind": kind} | _with_baseline(points)
            for (target, kind), points in self.predictions.groupby(["target", "kind"])
        )
        return table.drop(columns="r_within", errors="ignore")

    @property
    def importances(self) -> pd.Series:
        """Each feature's share, over all members of all folds. Empty if the model cannot tell."""
        found = [model.learner.importances(state) for model in self.models for state in model.states]
        means = pd.DataFrame(found, dtype=float).fillna(0).mean().sort_values(ascending=False, kind="stable")
        return (means / (means.sum() or 1)).rename("importance").rename_axis("feature")

    def summary(self) -> dict[str, Any]:
        """The measures of the first target stand at the top level too."""
        by_target = {
            name: _with_baseline(points) for name, points in self.predictions.groupby("target", sort=False)
        }
        model = self.models[0]
        return {
            "format": 1,
            "model": model.name,
            "baseline": self.baseline,
            "split": self.split,
            "folds": len(self.models),
            "members": len(model.states),
            **next(iter(by_target.values())),
            "targets": by_target,
            "by_element" if model.per_site else "by_adsorbate": self.by_kind.to_dict("records"),
            "learning_curve": None if self.curve is None else self.curve.to_dict("records"),
            "importances": self.importances.to_dict(),
            "settings": model.record.settings,
            "notes": self.notes,
        }

    def plots(self) -> "list[Plot]":
        from sabatier.report.evaluation import evaluation_plots

        return evaluation_plots(self.predictions, self.models, self.curve, self.importances)

    def write(self, folder: StrPath, *, figures: Iterable[str] = ("svg",)) -> None:
        """Write summary.json, the predictions, the two tables of errors, and the figures."""
        from sabatier.report.folder import write_figures
        from sabatier.report.plot import checked_formats

        check_out(folder, is_model=False)
        with output_folder(folder) as staged:
            (staged / "summary.json").write_text(to_json(self.summary()), encoding="utf-8")
            for name in ("predictions", "scores", "by_kind"):
                write_csv(getattr(self, name), staged / f"{name.replace('_', '-')}.csv")
            write_figures(self.plots(), None, staged, checked_formats(figures))

    def __repr__(self) -> str:
        return self.scores.to_string(index=False, float_format="{:.3f}".format, na_rep="")


def evaluate(
    data: Data,
    target: Targets = None,
    *,
    model: str | None = None,
    split: str = "grouped",
    folds: int = 5,
    only_folds: Sequence[int] | None = None,
    seed: int = 0,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    members: int | None = None,
    tune: bool | int = False,
    start: StrPath | Model | None = None,
    descriptors_from: StrPath | Model | None = None,
    intervals: bool = True,
    learning_curve: bool | Sequence[int] = False,
    out: StrPath | None = None,
    figures: Iterable[str] = ("svg",),
    work: StrPath | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Evaluation:
    """Train as `train` does on all folds but one, and predict that one, for each fold in turn.

    Args:
        split: `grouped`, `random`, or a column: of fold numbers, train and test, or values to hold out whole.
        only_folds: Test just these, which are numbered from 0 or as the column numbers them.
        intervals: Without them, every member trains on all of a fold's training rows.
        learning_curve: Also train on fewer rows: a half, a quarter and so on, or as many as are listed.
        out: The folder for the results. With it, an interrupted evaluation goes on where it stopped.
        work: Stands in for `out` as the place beside which unfinished work is kept.
    """
    check_out(out, is_model=False, inputs=[data])
    if out is not None:
        from sabatier.report.plot import checked_formats

        figures = checked_formats(figures)
    examples = labelled(data, target)
    recipe = Recipe.of(
        examples, model, preset, settings, members, seed, tune, start, workers, descriptors_from
    )
    problem = recipe.problem
    units = np.arange(len(problem.groups)) if split == "random" else problem.groups
    parts = _folds(recipe, assign_folds(problem.examples, split, folds, seed), only_folds, units)
    sizes = parts.curve_sizes(None if learning_curve is True else learning_curve or ())
    with work_folder(work or out) as unfinished:
        runner = Runner(unfinished, workers, progress)
        predictions, models = parts.predictions(partial(recipe.ensemble, runner), runner, intervals)
        curve = None
        if learning_curve:
            fewer = parts.curve(partial(replace(recipe, tune=False).ensemble, runner), runner, sizes, units)
            curve = pd.DataFrame([*fewer, *curve_points(predictions, parts.training_size)])
        notes = [*problem.examples.notes, *_cautions(parts)]
        result = Evaluation(split, predictions, models, curve, notes)
        if out is not None:
            result.write(out, figures=figures)
    return result


def _folds(recipe: Recipe, of_rows: Rows, wanted: Sequence[int] | None, units: Rows) -> Folds:
    """Test nothing of the `units` that a model to start from was trained on."""
    is_testable = of_rows != UNTESTED
    if recipe.start:
        is_testable &= ~np.isin(units, units[recipe.start.has_seen(recipe.problem.marks)])
    if not (known := np.unique(of_rows[is_testable]).tolist()):
        raise InputError(
            f"{recipe.problem.examples.source}: the model to start from was trained on these rows, so they "
            "cannot test it. Drop --from, or give new materials."
        )
    if unknown := sorted(set(wanted or ()) - set(known)):
        raise InputError(f"There is no fold {unknown[0]}. Choose from: {listing(known, most=20)}.")
    return Folds(recipe.problem, of_rows, sorted(set(wanted or known)), is_testable)


def _with_baseline(points: pd.DataFrame) -> dict[str, float]:
    return scores(points) | {"baseline_mae": scores(points, "baseline")["mae"]}


def _cautions(folds: Folds) -> Iterable[str]:
    problem = folds.problem
    if (pd.Series(folds.of_rows).groupby(problem.groups).nunique() > 1).any():
        yield "This split puts rows of one group on both sides, so errors on new materials will be larger."
    if count := np.sum(~folds.is_testable & (folds.of_rows != UNTESTED)):
        untested = counted(int(count), "row is", "rows are")
        yield f"{untested} not tested, being of groups that the model to start from has seen."
    if problem.needs_relaxed:
        yield "The structures are relaxed ones, which a screen without DFT does not have."
