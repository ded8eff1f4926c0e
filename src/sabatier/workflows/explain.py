"""`explain`: what one prediction rests on, and which way to tune the catalyst."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np
from threadpoolctl import threadpool_limits

from sabatier.core.errors import InputError, listing, suggest
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress
from sabatier.electronic import Dos
from sabatier.io.dataset import LABELS
from sabatier.learning.dos.learner import DosLearner
from sabatier.learning.dos.site import site_examples, without_sites
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.explanations import sweeps
from sabatier.learning.explanations.contributions import importances
from sabatier.learning.explanations.feature_map import map_features
from sabatier.learning.explanations.neighbours import atom_effects
from sabatier.learning.explanations.occlusion import WIDTH, Masks, occlude
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.result import Evidence
from sabatier.learning.explanations.steering import Catalyst, Steering, follow
from sabatier.learning.model import Model
from sabatier.learning.reading import Data
from sabatier.screening.analysis import Analysis
from sabatier.workflows.explain_bonding import with_bonding
from sabatier.workflows.explain_reaction import ReactionOptions, catalyst_of
from sabatier.workflows.explanation import Explanation


def explain(
    model: StrPath | Model,
    data: Data | Dos,
    *,
    id: str | None = None,
    target: str | None = None,
    sites: Sequence[int] | None = None,
    adsorbate: str | None = None,
    fermi_level: float | None = None,
    mask: float = WIDTH,
    mask_step: float | None = None,
    shift: float = sweeps.SHIFT,
    shift_step: float = sweeps.SHIFT_STEP,
    cohp: StrPath | None = None,
    progress: Progress | None = None,
    **options: Unpack[ReactionOptions],
) -> Explanation:
    """Explain the prediction for one row of `data`. The options are those of `sabatier explain`.

    With `sites`, `data` is a DFT run or a `Dos`, and the row is `adsorbate` on those atoms. For a per-site
    model, `sites` names the one atom to explain.
    """
    if unknown := options.keys() - ReactionOptions.__annotations__:
        raise TypeError(f"explain() got an unexpected keyword argument {unknown.pop()!r}")
    has_reaction = options.get("reaction") is not None
    if not has_reaction and (given := [name for name, value in options.items() if value is not None]):
        raise InputError(f"--{given[0]} is for a reaction. Give --reaction too.")
    shifts, model = sweeps.shift_grid(shift, shift_step), Model.load(model)
    examples, row = _chosen_row(model, data, id, sites, adsorbate, fermi_level)
    example = examples[np.array([row])]
    probe = Probe(model, example, _target(model, target), _site(model, example, sites))
    path = Path(examples.source) if isinstance(data, str | os.PathLike) else None
    folder = path if path and (path / LABELS).is_file() else None
    found = Evidence(probe, importances=importances(model))
    # The matrices are small, and more threads would only wait for each other.
    with threadpool_limits(1):
        if probe.reads_dos:
            masks = Masks.along(probe.grid, mask, mask_step)
            screened = catalyst_of(probe, examples, folder, options) if has_reaction else None
            found = replace(found, masks=masks, occlusions=occlude(probe, masks))
            found = _with_sweeps(with_bonding(found, cohp, folder), shifts, screened, progress)
        elif example.dos is not None and isinstance(model.learner, DosLearner):
            raise InputError(f"{examples.source}, id {found.row['id']}: it has no DOS. Choose another row.")
        elif has_reaction or cohp is not None:
            raise InputError(
                f"{'--reaction' if has_reaction else '--cohp'} needs a model that reads a DOS, and this "
                f"{model.name} reads none. Leave it out, or train on data with dos.npz."
            )
        else:
            found = _with_atoms(found)
        features = None if model.per_site else map_features(model, examples, row, probe.target)
    inputs = [Path(name) for name in (path, cohp) if name]
    inputs += [file for place in (folder, model.folder) if place for file in place.glob("[!.]*")]
    return Explanation(replace(found, features=features), inputs)


def _chosen_row(
    model: Model,
    data: Data | Dos,
    name: str | None,
    sites: Sequence[int] | None,
    adsorbate: str | None,
    fermi_level: float | None,
) -> tuple[Examples, int]:
    if sites is not None and not model.per_site:
        adsorbates = [*([adsorbate] if adsorbate else []), *model.adsorbates]
        examples = site_examples(data, sites, adsorbates, fermi_level)
        if adsorbate is None and len(model.adsorbates) > 1:
            raise InputError(f"Say which --adsorbate to explain: {listing(model.adsorbates, 20)}.")
        return examples, 0
    data = without_sites(model.learner, data, adsorbate, fermi_level)
    examples = model.read(data)
    if name is None and len(examples) > 1:
        ids = listing(examples.labels["id"])
        raise InputError(f"{examples.source} has {len(examples):,} rows. Choose one with --id: {ids}.")
    return examples, 0 if name is None else examples.row_of(str(name))


def _target(model: Model, name: str | None) -> int:
    if name is None and len(model.targets) > 1:
        raise InputError(f"The model predicts {listing(model.targets)}. Choose one with --target.")
    if name is not None and name not in model.targets:
        raise InputError(f"The model has no target {name!r}. {suggest(name, model.targets)}")
    return 0 if name is None else model.targets.index(name)


def _site(model: Model, example: Examples, sites: Sequence[int] | None) -> int:
    if not model.per_site:
        return 0
    count = int(example.point_counts[0])
    if sites is None or len(sites) != 1 or not 0 <= sites[0] < count:
        raise InputError(f"The model gives a number an atom. Name one with --sites, from 0 to {count - 1}.")
    return sites[0]


def _with_sweeps(
    found: Evidence, shifts: Floats, screened: tuple[Catalyst, Analysis] | None, progress: Progress | None
) -> Evidence:
    probe, moved, widened, paths = found.probe, [], [], []
    bands = sweeps.narrow_bands(probe)
    for done, part in enumerate(probe.parts):
        if progress:
            progress(done, len(probe.parts))
        moved.append(sweeps.shift(probe, part, shifts))
        widened += [sweeps.widen(probe, part)] if part in bands else []
        paths += [follow(screened[0], part, shifts)] if screened else []
    return replace(found, shifts=moved, widths=widened, steering=screened and Steering(*screened, paths))


def _with_atoms(found: Evidence) -> Evidence:
    probe = found.probe
    if probe.example.structures is not None and (effects := atom_effects(probe))["change"].any():
        return replace(found, atoms=effects)
    if found.importances.empty:
        raise InputError(
            f"The model {probe.model.name} answers to neither this row's DOS nor its atoms, and ranks no "
            "features, so there is nothing to explain. Try `trees`, or a model of structures or of the DOS."
        )
    return found
