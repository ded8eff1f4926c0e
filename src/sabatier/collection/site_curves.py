"""A site's DOS as the channels of a data set: one curve an atom, spin and orbital."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from sabatier.electronic import Dos
from sabatier.electronic.dos import SPINS
from sabatier.electronic.selection import SHELLS
from sabatier.io.dataset import Densities

GRID = np.linspace(-14, 6, 1001)  # eV from the Fermi level
WHOLE_SHELLS = ("s", "p", "d")
ORBITALS = tuple(orbital for shell in WHOLE_SHELLS for orbital in SHELLS[shell])


def shared_orbitals(projections: Iterable[Sequence[str]]) -> tuple[str, ...]:
    """Return what all of several runs can give. One run with whole shells brings all down to those."""
    return ORBITALS if all(set(names).isdisjoint(("p", "d")) for names in projections) else WHOLE_SHELLS


def channel_names(count: int, orbitals: Sequence[str]) -> tuple[str, ...]:
    return tuple(
        f"atom{atom}_{spin}_{orbital}" for atom, spin, orbital in product(range(count), SPINS, orbitals)
    )


def site_curves(dos: Dos, atoms: Sequence[int], count: int, orbitals: Sequence[str]) -> Densities:
    """Return [channel, energy] for `count` atoms, with zeros for atoms and orbitals that the site lacks."""
    curves = np.zeros((count, len(SPINS), len(orbitals), len(dos.energies)), dtype=np.float32)
    present = {name for orbital in dos.orbitals for name in (orbital, orbital[0])}
    for (row, atom), (column, orbital) in product(enumerate(atoms), enumerate(orbitals)):
        if orbital in present:
            curves[row, :, column] = [dos.density(atom, orbital, spin=spin) for spin in SPINS]
    return curves.reshape(-1, len(dos.energies))


def adsorbate_curves(
    free: dict[str, Dos], orbitals: Sequence[str]
) -> tuple[dict[str, Densities], tuple[str, ...]]:
    """Return the curves of each free adsorbate, with its atoms in the order of its sites, and their names."""
    count = max((len(dos.sites) for dos in free.values()), default=0)
    curves = {name: site_curves(dos, dos.sites, count, orbitals) for name, dos in free.items()}
    return curves, channel_names(count, orbitals)
