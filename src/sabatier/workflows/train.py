"""Train a model, or load one."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.learning.ensemble import Ensemble
from sabatier.learning.examples import Examples, Rows
from sabatier.learning.fits import Runner, work_folder
from sabatier.learning.model import Model
from sabatier.learning.models import default_model
from sabatier.learning.problem import Problem, pose
from sabatier.learning.reading import Data, Targets
from sabatier.learning.site_descriptors import to_train_on
from sabatier.learning.store import check_out
from sabatier.workflows.training_data import labelled, stated

__all__ = ["Model", "load_model", "train"]

MOST_MEMBERS = 100


def train(
    data: Data,
    target: Targets = None,
    *,
    model: str | None = None,
    seed: int = 0,
    preset: str | None = None,
    settings: Mapping[str, Any] | None = None,
    members: int | None = None,
    tune: bool | int = False,
    start: StrPath | Model | None = None,
    descriptors_from: StrPath | Model | None = None,
    reference: str | None = None,
    method: Mapping[str, str] | None = None,
    relaxed: bool | None = None,
    out: StrPath | None = None,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Fit an ensemble with 90 % intervals.

    Args:
        data: A data-set folder, a structure file, an ASE database, a table, `Atoms`, or `Examples`.
            A built folder with finished runs gives its starting structures, with the runs' energies.
        target: One or several columns or per-atom arrays. The default is `energy_ads`.
        model: Its name. The default is the best one for this kind of data.
        preset: A named set of the model's settings, such as `published`.
        settings: Those to change, such as {"epochs": 200}.
        members: The size of the ensemble.
        tune: Search for better settings first. A number is that of the trials.
        start: A model to fine-tune.
        descriptors_from: A per-site model that predicts the sites' descriptors. The new model carries it.
        reference: What the energies are measured against, such as "electronic H2 H2O".
        method: The DFT settings, such as {"functional": "PBE"}.
        relaxed: Whether the structures are relaxed ones. Like the last two, it replaces what `data` says.
        out: The folder to save it in. With it, an interrupted training goes on where it stopped.
        workers: The number of processes. By default a long job uses several, or your Dask client.
    """
    check_out(out, is_model=True, inputs=(data, start.folder if isinstance(start, Model) else start))
    examples = stated(labelled(data, target), reference, method, relaxed)
    recipe = Recipe.of(
        examples, model, preset, settings, members, seed, tune, start, workers, descriptors_from
    )
    folder = None if out is None else Path(out)
    with work_folder(folder) as work:
        runner = Runner(work, workers, progress)
        ensemble = recipe.ensemble(runner, np.arange(len(recipe.problem.examples)))
        trained = ensemble.model(runner.states(ensemble.problem, ensemble.fits))
        trained = replace(trained, describer=recipe.describer)
        if folder:
            trained.save(folder)
    return replace(trained, folder=folder)


def load_model(model: StrPath | Model) -> Model:
    """Load a folder that `train` wrote, or a shipped model by its name, such as `alloys`."""
    return Model.load(model)


@dataclass(frozen=True, eq=False)
class Recipe:
    """How to get from any of a problem's rows to a model, so that `evaluate` tests what `train` does."""

    problem: Problem
    members: int | None
    seed: int
    tune: bool | int
    start: Model | None
    fixed: frozenset[str]  # the settings that tuning must leave alone
    describer: Model | None = None

    def __post_init__(self) -> None:
        if self.describer and not getattr(self.problem.learner.settings, "columns", ()):
            raise InputError(
                f"The model {self.problem.name} reads no descriptors. Choose --model binding-cgcnn, "
                "dopant-kernel or linear, or drop --descriptors-from."
            )

    @classmethod
    def of(
        cls,
        examples: Examples,
        model: str | None,
        preset: str | None,
        settings: Mapping[str, Any] | None,
        members: int | None,
        seed: int,
        tune: bool | int,
        start: StrPath | Model | None,
        workers: int | None,
        descriptors_from: StrPath | Model | None = None,
    ) -> "Recipe":
        for option, value, least in (("members", members, 1), ("seed", seed, 0), ("trials", tune, 0)):
            if value is not None and value < least:
                raise InputError(f"--{option} cannot be {value}. Give at least {least}.")
        if members is not None and members > MOST_MEMBERS:
            raise InputError(f"--members cannot be {members:,}. Give at most {MOST_MEMBERS}.")
        parent = None if start is None else load_model(start)
        describer = load_model(descriptors_from) if descriptors_from else parent and parent.describer
        examples = to_train_on(examples, describer) if describer else examples
        if parent is None:
            name, notes = (model, []) if model else default_model(examples)
            problem = pose(examples.noted(*notes), name, preset, settings, workers=workers)
            return cls(problem, members, seed, tune, None, frozenset(settings or ()), describer)
        _check_parent(parent, examples, model, tune)
        inherited = parent.learner.settings.model_dump(mode="json")  # also those newer than its folder
        problem = pose(examples, parent.name, preset, settings, inherited, workers)
        try:
            problem.learner.predict(parent.states[0], problem.features[np.arange(1)])
        except (RuntimeError, ValueError, KeyError) as error:
            raise InputError(
                "These settings change the layers of the model to start from. Set only those of the "
                "training, such as epochs and learning_rate."
            ) from error
        return cls(
            problem,
            len(parent.states) if members is None else members,
            seed,
            False,
            parent,
            frozenset(),
            describer,
        )

    def ensemble(self, runner: Runner, rows: Rows, intervals: bool = True) -> Ensemble:
        planned = Ensemble.on(
            self.problem,
            rows,
            self.members,
            self.seed,
            self.start,
            intervals=intervals,
            spare=bool(self.tune),
        )
        if not self.tune:
            return planned
        from sabatier.learning.tuning import TRIALS, tuned  # Optuna is slow to import

        return tuned(planned, runner, TRIALS if self.tune is True else self.tune, self.fixed)


def _check_parent(parent: Model, examples: Examples, model: str | None, tune: bool | int) -> None:
    if model not in (None, parent.name):
        raise InputError(f"The model to start from is {parent.name}, not {model}. Drop --model.")
    if not parent.learner.can_fine_tune:
        raise InputError(
            f"A {parent.name} model cannot be fine-tuned. Drop --from, and train on all the data."
        )
    if tune:
        raise InputError("Tuning would change the layers of the model to start from. Drop --tune or --from.")
    if (len(parent.targets), parent.per_site) != (len(examples.targets), examples.per_site):
        raise InputError(
            f"The model to start from predicts {listing(parent.targets)} for each "
            f"{'atom' if parent.per_site else 'row'}. Give as many targets, of that kind."
        )
