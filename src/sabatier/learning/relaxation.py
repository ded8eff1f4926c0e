"""Tell relaxed structures from built ones, where a data set does not say which it holds."""

from collections.abc import Sequence

import numpy as np
from ase import Atoms
from ase.data import covalent_radii

from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import cut_at_vacuum, lattice_of, normal, wrap

SAMPLE = 300  # rows
# A builder's rule puts this share of an adsorbate's rows this close to one value. Relaxation does not.
RULED_SHARE, RULED_WITHIN = 0.2, 0.001
_LEVEL, _LAYER, _FURTHER = 2e-4, 0.5, 0.5  # Å
_FEW_UNTOUCHED = 0.05


def sample(count: int) -> Rows:
    return np.unique(np.linspace(0, count - 1, SAMPLE).astype(int))


def looks_relaxed(examples: Examples) -> bool:
    """Tell whether no rule seems to have set the adsorbates' distances from the surface."""
    structures = examples.structures or ()
    found: dict[str, list[Floats]] = {}
    for row in sample(len(structures)):
        if (placing := _placing(structures[row])) is not None:
            found.setdefault(str(examples.kinds[row]), []).append(placing)
    kinds = [np.array(placings) for placings in found.values()]
    others = sum(len(kind) - 1 for kind in kinds)
    alike = sum((np.abs(kind[:, None] - kind) < RULED_WITHIN).sum(axis=1).max(axis=0) - 1 for kind in kinds)
    return bool(np.max(alike) < RULED_SHARE * others)


def is_untouched(atoms: Atoms) -> bool:
    """Tell whether the atom under the adsorbate is still exactly level with its like further off.

    A relaxation would have pulled it up or pushed it down.
    """
    slab, adsorbed = cut_at_vacuum(atoms), atoms.get_tags() == ADSORBATE_TAG
    if slab.pbc.sum() != 2 or adsorbed.all() or not adsorbed.any():
        return False
    places, numbers = slab.positions[~adsorbed], slab.numbers[~adsorbed]
    vectors = wrap(slab.positions[adsorbed, None] - places, lattice_of(slab))
    distances = np.linalg.norm(vectors, axis=2).min(axis=0)
    bound = distances.argmin()
    steps = np.abs((places - places[bound]) @ normal(slab))
    peers = steps[(numbers == numbers[bound]) & (steps < _LAYER) & (distances > distances[bound] + _FURTHER)]
    return bool(len(peers) and np.mean(peers < _LEVEL) >= 0.5)


def surfaces_move(structures: Sequence[Atoms]) -> bool:
    """Tell whether the surfaces gave way to their adsorbates, which they do not if they were held fixed."""
    return bool(np.mean([is_untouched(structures[row]) for row in sample(len(structures))]) < _FEW_UNTOUCHED)


def _placing(atoms: Atoms) -> Floats | None:
    """Return what builders fix: the shortest bond, as it is and beside the covalent one, and the height."""
    adsorbed = atoms.get_tags() == ADSORBATE_TAG
    if adsorbed.all() or not adsorbed.any():
        return None
    places, radii = atoms.positions, covalent_radii[atoms.numbers]
    lengths = np.linalg.norm(wrap(places[adsorbed, None] - places[~adsorbed], lattice_of(atoms)), axis=2)
    covalent = radii[adsorbed, None] + radii[~adsorbed]
    height = places[adsorbed, 2].min() - places[~adsorbed, 2].max()
    return np.array([lengths.min(), (lengths / covalent).min(), (lengths - covalent).min(), height])
