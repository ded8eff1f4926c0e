"""Tell relaxed structures from built ones, where a data set does not say which it holds."""

import numpy as np
from ase import Atoms
from ase.data import covalent_radii

from sabatier.learning.examples import Examples, Floats
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import lattice_of, wrap

SAMPLE = 300  # rows
# A builder's rule puts this share of an adsorbate's rows this close to one value. Relaxation does not.
RULED_SHARE, RULED_WITHIN = 0.2, 0.001


def looks_relaxed(examples: Examples) -> bool:
    """Tell whether no rule seems to have set the adsorbates' distances from the surface."""
    structures = examples.structures or ()
    found: dict[str, list[Floats]] = {}
    for row in np.unique(np.linspace(0, len(structures) - 1, SAMPLE).astype(int)):
        if (placing := _placing(structures[row])) is not None:
            found.setdefault(str(examples.kinds[row]), []).append(placing)
    kinds = [np.array(placings) for placings in found.values()]
    others = sum(len(kind) - 1 for kind in kinds)
    alike = sum((np.abs(kind[:, None] - kind) < RULED_WITHIN).sum(axis=1).max(axis=0) - 1 for kind in kinds)
    return bool(np.max(alike) < RULED_SHARE * others)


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
