"""The local environment of a site: the atoms in three shells around it, and what sits on it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from ase import Atoms
from ase.data import atomic_numbers, covalent_radii
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from sabatier.chemistry.elements import element_descriptors
from sabatier.core.errors import InputError
from sabatier.structures.bonds import BONDED
from sabatier.structures.geometry import (
    Floats,
    Indices,
    cut_at_vacuum,
    lattice_of,
    separations,
    translations,
    wrap,
)
from sabatier.structures.shells import MOST_ATOMS, find_shells
from sabatier.structures.voronoi import RADIUS

COUNTED = ("H", "C", "N", "O", "S")
ADSORBATE = ("atoms", *COUNTED, "anchors", "anchor_bonds", "anchor_hydrogens")
MOST_ADSORBED = 256  # atoms
ALMOST_AS_CLOSE = 1.1  # an atom this much farther from the surface than the closest binds too
OVERLAP = 0.3  # Å
THINNEST_CELL = 0.2  # Å
_COUNTED = [atomic_numbers[symbol] for symbol in COUNTED]


@dataclass(frozen=True, eq=False)
class Environment:
    """The members of the shells. Shell 0 is the site itself: the atoms that bind, or one chosen atom.

    Attributes:
        shells: [member], from 0 to 3.
        numbers: [member], atomic numbers.
        measures: [member, measure], as named in `shells.MEASURES`.
        differences: [member, property], from the member's own neighbours.
        adsorbate: What is named in `ADSORBATE`, for the mean molecule.
        molecules: How many molecules these shells belong to. Counts are divided by it, so that repeating
            the cell changes nothing.
    """

    shells: Indices
    numbers: Indices
    measures: Floats
    differences: Floats
    adsorbate: Floats
    molecules: int = 1


def environment_of(atoms: Atoms, adsorbed: NDArray[np.bool_], site: int | None = None) -> Environment:
    """Return the environment of the atom `site`, or else of the adsorbate's atoms that bind.

    The shells hold only the surface, which is all that is not `adsorbed`.
    """
    check_structure(atoms)
    _check_adsorbate(adsorbed)
    atoms = cut_at_vacuum(atoms)
    lattice, numbers = lattice_of(atoms), atoms.numbers
    points, radii = wrap(atoms.positions, lattice), covalent_radii[numbers]
    surface = np.flatnonzero(~adsorbed)
    images = (translations(lattice, 2 * RADIUS)[:, None] + points[surface]).reshape(-1, 3)

    def around(centres: Indices, places: Floats, adsorbate: Floats) -> Environment:
        listed = np.concatenate([surface, centres])
        found, shells, measures, differences = find_shells(
            images, points[listed], element_descriptors()[numbers[listed]], places
        )
        if len(found) == MOST_ATOMS:
            raise InputError(f"The shells hold over {MOST_ATOMS:,} atoms. Check that lengths are in Å.")
        _refuse_overlap(points, images, surface, listed[found[shells <= 1]])
        # Copies, since these are slices of far larger arrays.
        return Environment(
            shells.copy(), numbers[listed[found]], measures.copy(), differences.copy(), adsorbate
        )

    if site is not None and not adsorbed[site]:
        return around(np.array([site]), points[[site]], np.zeros(len(ADSORBATE)))
    parts, added = [], np.flatnonzero(adsorbed)
    for members, places, bonded in _molecules(points[added], radii[added], lattice):
        molecule = added[members]
        if site is None:
            lengths = cdist(points[molecule], images).reshape(len(molecule), -1, len(surface)).min(axis=1)
            stretch = (lengths / (radii[molecule, None] + radii[surface])).min(axis=1)
            binds = _binding(numbers[molecule], stretch)
        else:
            binds = molecule == site
        if binds.any():
            parts.append(
                around(molecule[binds], places[binds], composition(numbers[molecule], bonded[binds]))
            )
    return _joined(parts)


def composition(numbers: Indices, bonded: NDArray[np.bool_]) -> Floats:
    """Return what is named in `ADSORBATE`, given which atoms each anchor is bonded to: [anchor, atom]."""
    counts, anchors = np.bincount(numbers, minlength=max(_COUNTED) + 1), max(len(bonded), 1)
    bonds = [bonded.sum() / anchors, bonded[:, numbers == 1].sum() / anchors]
    return np.array([len(numbers), *counts[_COUNTED], len(bonded), *bonds])


def _binding(numbers: Indices, stretch: Floats) -> NDArray[np.bool_]:
    # An H that points at the surface does not bind, unless the molecule has nothing else.
    if (numbers > 1).any():
        stretch = np.where(numbers > 1, stretch, np.inf)
    return np.asarray(stretch <= max(BONDED, ALMOST_AS_CLOSE * stretch.min()))


def _molecules(
    points: Floats, radii: Floats, lattice: Floats
) -> list[tuple[list[int], Floats, NDArray[np.bool_]]]:
    """Return each molecule's atoms, their positions in one piece, and the matrix of their bonds."""
    if len(points) == 1:
        return [([0], points, np.zeros((1, 1), dtype=bool))]
    steps = separations(points, points, lattice)
    bonded = np.linalg.norm(steps, axis=2) <= BONDED * (radii[:, None] + radii)
    np.fill_diagonal(bonded, False)
    molecules, places, left = [], points.copy(), set(range(len(points)))
    while left:
        members = [left.pop()]
        for atom in members:
            for other in left.intersection(np.flatnonzero(bonded[atom]).tolist()):
                places[other] = places[atom] + steps[atom, other]
                members.append(other)
                left.remove(other)
        molecules.append((members, places[members], bonded[members][:, members]))
    return molecules


def _joined(parts: Sequence[Environment]) -> Environment:
    if len(parts) == 1:
        return parts[0]
    return Environment(
        np.concatenate([part.shells for part in parts]),
        np.concatenate([part.numbers for part in parts]),
        np.concatenate([part.measures for part in parts]),
        np.concatenate([part.differences for part in parts]),
        np.mean([part.adsorbate for part in parts], axis=0),
        len(parts),
    )


def check_structure(atoms: Atoms) -> None:
    """Refuse a structure that cannot be tessellated."""
    if not len(atoms):
        raise InputError("The structure has no atoms. Give another.")
    cell = atoms.cell.array
    if not (np.isfinite(atoms.positions).all() and np.isfinite(cell).all()):
        raise InputError("A position or a cell vector is not a number. Correct the structure.")
    if atoms.numbers.min() < 1:
        raise InputError(f"Atom {atoms.numbers.argmin()} is the placeholder X. Give it an element.")
    vectors = cell[cell.any(axis=1)]
    if len(vectors) and np.linalg.eigvalsh(vectors @ vectors.T)[0] < THINNEST_CELL**2:
        raise InputError("The cell is flat. Give it independent vectors, in Å.")


def _check_adsorbate(adsorbed: NDArray[np.bool_]) -> None:
    if adsorbed.all():
        raise InputError("There is no surface. Mark only the adsorbate's atoms as the adsorbate.")
    if (count := adsorbed.sum()) > MOST_ADSORBED:
        raise InputError(f"The adsorbate has {count:,} atoms, and the limit is {MOST_ADSORBED}. Mark fewer.")


def _refuse_overlap(points: Floats, images: Floats, surface: Indices, checked: Indices) -> None:
    close = np.argwhere(cdist(points[checked], images) < OVERLAP)
    for first, second in zip(checked[close[:, 0]], surface[close[:, 1] % len(surface)], strict=True):
        if first != second:
            raise InputError(f"Atoms {first} and {second} are under {OVERLAP} Å apart. Move or remove one.")
