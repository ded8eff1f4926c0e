"""From values on every atom, computed or predicted, to the descriptors of an adsorbate's site."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd
from ase import Atoms

from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.model import Model
from sabatier.learning.reading import Data, read_examples
from sabatier.structures.bonds import neighbours
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.workflows.train import load_model

# The column that each per-atom array gives. Of two arrays for one column, the later wins.
_OF_METAL = {
    **{name: name for name in ("d_band_center", "d_band_width", "bader_charge", "phonon_center")},
    **dict.fromkeys(("magnetic_moment", "abs_magmom"), "magnetic_moment"),
}
_OF_OXYGEN = {"o2p_center": "o2p_center", "o2p_width": "o2p_width", "bader_charge": "oxygen_bader_charge"}
_ARRAYS = [*(_OF_METAL | _OF_OXYGEN)]
_REACH = 4.5  # Å
_SHELL = 1.2  # times an atom's shortest distance to the surface's atoms


def site_descriptors(data: Data, model: StrPath | Model | None = None) -> pd.DataFrame:
    """Return the labels of `data`, with the descriptors of each active site and of the oxygen bound to it.

    The site is the surface atoms nearest to the atom by which the adsorbate binds, and has their mean.

    Args:
        data: Structures with an adsorbate, in any form that `train` reads.
        model: A per-site model, to predict the atoms' values. One outside its domain is left empty.
            Without a model, the values are the structures' own per-atom arrays.
    """
    examples = read_examples(data, per_site=False)
    if examples.structures is None:
        raise InputError(f"{examples.source} has no structures, and so no sites. Give a structure file.")
    values = (atoms.arrays for atoms in examples.structures) if model is None else _predicted(examples, model)
    table = pd.DataFrame(
        _described(atoms, own, f"{examples.source}, id {name}")
        for name, atoms, own in zip(examples.labels["id"], examples.structures, values, strict=True)
    )
    return examples.labels.drop(columns=table.columns, errors="ignore").join(table)


def _predicted(examples: Examples, given: StrPath | Model) -> Iterator[dict[str, Floats]]:
    model = given if isinstance(given, Model) else load_model(given)
    if not model.per_site or set(model.targets).isdisjoint(_ARRAYS):
        raise InputError(
            f"The model predicts {listing(model.targets)}, and no descriptor of an atom. "
            f"Train a per-site model on any of {listing(_ARRAYS, most=10)}."
        )
    table = model.predict(examples)
    values = table["prediction"].where(table["in_domain"]).to_numpy().reshape(-1, len(model.targets))
    for part in np.split(values, np.cumsum([len(atoms) for atoms in examples.structures or ()])[:-1]):
        yield dict(zip(model.targets, part.T, strict=True))


def _described(atoms: Atoms, values: Mapping[str, Floats], where: str) -> dict[str, float]:
    on_surface = atoms.get_tags() != ADSORBATE_TAG
    binding = ~on_surface & (atoms.numbers > 1)
    near = neighbours(atoms, _REACH, np.flatnonzero(binding if binding.any() else ~on_surface))
    near = near.where(on_surface[near.second])
    if not len(near.first):
        raise InputError(
            f"{where}: no adsorbate lies within {_REACH} Å of a surface. "
            f"Give the tag {ADSORBATE_TAG} to the adsorbate's atoms alone."
        )
    anchor = near.first[near.stretch.argmin()]
    near = near.where(near.first == anchor)
    site = near.second[near.stretch < _SHELL * near.stretch.min()]
    found = {"coordination": float(np.mean([_coordination(atoms, atom) for atom in site]))}
    found |= _means(values, _OF_METAL, site)
    if atoms.symbols[anchor] == "O":
        found |= {"oxygen_coordination": len(site)} | _means(values, _OF_OXYGEN, np.array([anchor]))
    return found


def _coordination(atoms: Atoms, atom: int) -> int:
    """Count an atom's nearest neighbours in the bare surface."""
    near = neighbours(atoms, _REACH, np.array([atom]))
    lengths = near.lengths[atoms.get_tags()[near.second] != ADSORBATE_TAG]
    return int(np.count_nonzero(lengths < _SHELL * lengths.min(initial=np.inf)))


def _means(values: Mapping[str, Floats], columns: Mapping[str, str], atoms: np.ndarray) -> dict[str, float]:
    found = {}
    for array, column in columns.items():
        if array in values:
            own = values[array][atoms]
            # A moment may be a vector, and its sign is arbitrary.
            sizes = np.linalg.norm(own.reshape(len(atoms), -1), axis=1)
            found[column] = float(np.mean(sizes if column == "magnetic_moment" else own))
    return found
