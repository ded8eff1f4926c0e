"""The magnetic moments that a calculation starts from.

A start without any moment keeps both spins alike for ever, even if spin is switched on. So a structure
that must have unpaired electrons gets some, whatever it states.
"""

import numpy as np
from ase import Atoms
from ase.data import atomic_numbers, chemical_symbols
from numpy.typing import NDArray

from sabatier.structures.bonds import BROKEN, IS_METAL, neighbours
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import Floats, cut_at_vacuum

# By Hill formula, the adsorbates whose unpaired electrons are more than an odd count tells.
_HIGH_SPIN = {"C": 2, "CH2": 2, "HN": 2, "N": 3, "O": 2, "O2": 2, "S": 2}
# The unpaired 4f electrons of the usual ions, which Eu shares with Gd by being divalent.
_UNPAIRED_F = np.zeros(len(chemical_symbols))
_UNPAIRED_F[atomic_numbers["Ce"] : atomic_numbers["Yb"]] = (1, 2, 3, 4, 5, 7, 7, 6, 5, 4, 3, 2)
_REACH = 5.0  # Å; longer than any bond


def starting_moments(atoms: Atoms, *, always: bool) -> Floats:
    """Return the structure's own moments, with those that it lacks.

    Unless spin is `always` on, a slab of metals alone is taken to quench what is bound to it.
    """
    moments = np.array(atoms.get_initial_magnetic_moments())
    if moments.ndim > 1 or len(atoms) == 1:
        return moments
    # The builders count d electrons only, which gives a lanthanide 1 at most.
    lacks_f = (_UNPAIRED_F[atoms.numbers] > 0) & (np.abs(moments) <= 1)
    moments[lacks_f] = _UNPAIRED_F[atoms.numbers[lacks_f]]

    added = atoms.get_tags() == ADSORBATE_TAG
    is_metal = bool(IS_METAL[atoms.numbers[~added]].all())
    if added.any() and not moments[added].any():
        numbers = atoms.numbers[added]
        unpaired = _HIGH_SPIN.get(Atoms(numbers).get_chemical_formula(), numbers.sum() % 2)
        is_unquenched = not moments.any() and (always or not is_metal)
        if unpaired and (is_unquenched or _is_far(atoms, added)):
            # All on the atom that binds, but for O2, whose two atoms are alike.
            carriers = np.flatnonzero(added)[: 2 if numbers.tolist() == [8, 8] else 1]
            moments[carriers] = unpaired / len(carriers)
    if not moments.any() and not is_metal and atoms.numbers.sum() % 2:
        # The rarest element is the single atom or the dopant, if there is one.
        counts = np.bincount(atoms.numbers)[atoms.numbers]
        rarest = counts == counts.min()
        moments[rarest] = 1 / rarest.sum()
    return moments


def _is_far(atoms: Atoms, added: NDArray[np.bool_]) -> bool:
    """Say whether an adsorbate has no bond to its surface, as in an approach image."""
    pairs = neighbours(cut_at_vacuum(atoms), _REACH, np.flatnonzero(added))
    return not (pairs.stretch[~added[pairs.second]] <= BROKEN).any()
