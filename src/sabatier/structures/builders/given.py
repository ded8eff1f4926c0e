"""A user's own slab, turned to face +z and otherwise left as it is."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from ase import Atoms
from ase.constraints import FixAtoms
from numpy.typing import NDArray

from sabatier.core.errors import InputError, listing
from sabatier.structures.bonds import neighbours
from sabatier.structures.builders.metals import metallic_moments
from sabatier.structures.builders.sites import KINDS, find_sites
from sabatier.structures.builders.slab import VACUUM, Catalyst, Family, check_size, lower_part, slab_of
from sabatier.structures.builders.symmetry import distinct_sites
from sabatier.structures.geometry import Floats, cut_at_vacuum, lattice_of, normal

OVERLAP = 0.55  # times the covalent radii; the shortest real bonds, such as Cr≡Cr, are longer
_SHEET = 3.5  # Å; anything thinner has no bulk to hold still


@dataclass(frozen=True, eq=False)
class GivenSlab:
    """A checked slab. `source` names it in messages."""

    name: str
    source: str
    atoms: Atoms
    fixed: NDArray[np.bool_]
    moments: Floats


def given_slab(
    atoms: Atoms, name: str, source: str, *, size: tuple[int, int] = (1, 1), fixed: float | None = None
) -> GivenSlab:
    """Check and repeat a slab. Its own fixed atoms stay so, unless `fixed` gives a share of its thickness."""
    check_size(size, len(atoms))
    slab = _upright(atoms, source)
    held = np.zeros(len(slab), dtype=bool)
    for constraint in atoms.constraints if fixed is None else ():
        if not isinstance(constraint, FixAtoms):
            raise InputError(f"{source} fixes atoms only in part. Fix them wholly, or give --fixed 0.5.")
        held[constraint.index] = True
    if not held.any():
        usual = 0.5 if np.ptp(slab.positions[:, 2]) > _SHEET else 0
        held = lower_part(slab.positions, usual if fixed is None else fixed)
    elif slab.positions[held, 2].mean() > slab.positions[:, 2].mean() + 0.5:
        # The free side is the one that its owner means.
        slab = turned_over(slab)
    moments = atoms.get_initial_magnetic_moments()
    if not atoms.has("initial_magmoms") or moments.ndim > 1:
        moments = metallic_moments(atoms.get_chemical_symbols())
    copies = size[0] * size[1]
    return GivenSlab(name, source, slab.repeat((*size, 1)), np.tile(held, copies), np.tile(moments, copies))


def given_surfaces(
    slabs: Sequence[GivenSlab],
    *,
    kinds: Sequence[str] = KINDS,
    on: Sequence[str] = (),
    vacuum: float = VACUUM,
) -> Family:
    """Return each slab with its distinct sites, or those that hold an atom of an element in `on`."""
    if not slabs:
        raise InputError("There are no slabs. Give one or more structure files.")
    on = [symbol.capitalize() for symbol in on]
    present = sorted({symbol for slab in slabs for symbol in slab.atoms.symbols})
    if absent := [symbol for symbol in on if symbol not in present]:
        raise InputError(f"--on names {listing(absent)}, which no slab has. Choose from: {listing(present)}.")
    return Family(len(slabs), (_catalyst(slab, kinds, on, vacuum) for slab in slabs))


def _catalyst(given: GivenSlab, kinds: Sequence[str], on: Sequence[str], vacuum: float) -> Catalyst:
    atoms = given.atoms
    if not atoms.numbers.all():
        raise InputError(f"{given.source} holds a dummy atom X. Remove it, or use build single-atom.")
    slab = slab_of(
        atoms.numbers,
        atoms.positions,
        lattice_of(atoms),
        vacuum=vacuum,
        fixed=given.fixed,
        moments=given.moments,
    )
    sites = [site for site in find_sites(slab, kinds) if not on or set(on) & set(slab.symbols[site.atoms])]
    return Catalyst(
        given.name, slab, distinct_sites(slab, sites), {"formula": slab.get_chemical_formula("metal")}
    )


def turned_over(slab: Atoms) -> Atoms:
    """Return a slab rotated by half a turn about x, with its cell still right-handed."""
    turn = np.array([1, -1, -1])
    cell = slab.cell.array[[1, 0, 2]] * turn
    return Atoms(slab.numbers, slab.positions * turn, cell=cell, pbc=slab.pbc)


def _upright(atoms: Atoms, source: str) -> Atoms:
    """Return a copy in one piece, whose surface is the xy plane."""
    if not len(atoms) or not np.isfinite(atoms.positions).all() or atoms.cell.rank < 2 or atoms.pbc.sum() < 2:
        raise InputError(f"{source} is not a slab: it needs atoms and a cell. Use POSCAR or extxyz.")
    slab = cut_at_vacuum(atoms)
    if slab.pbc.sum() != 2:
        raise InputError(
            f"{source} has vacuum along {3 - slab.pbc.sum()} axes, and a slab has it along one. "
            "Cut a surface first, as with ase.build.surface."
        )
    first, second = lattice_of(slab)
    up = normal(slab) * np.sign(normal(slab) @ slab.cell.array[~slab.pbc][0])
    x = first / np.linalg.norm(first)
    axes = np.array([x, np.cross(up, x), up])
    # Swapping keeps the cell right-handed, which VASP demands.
    lattice = np.array([first, second] if np.cross(first, second) @ up > 0 else [second, first]) @ axes.T
    lattice[:, 2] = 0
    slab = Atoms(slab.numbers, slab.positions @ axes.T, cell=[*lattice, (0, 0, 0)], pbc=(True, True, False))
    _refuse_overlaps(slab, source)
    return slab


def _refuse_overlaps(slab: Atoms, source: str) -> None:
    # A nudge shows up atoms that lie exactly on each other, which the search takes for one.
    nudged = slab.copy()
    nudged.positions[:, 2] += 1e-7 * np.arange(len(slab))
    pairs = neighbours(nudged, 2.0)
    close = pairs.where(pairs.stretch < OVERLAP)
    if len(close.first):
        raise InputError(
            f"{source}: atoms {close.first[0]} and {close.second[0]} are {close.lengths[0]:.2f} Å apart. "
            "Remove one, or check the units."
        )
