"""The atoms that a structure's symmetry takes into each other, with the rotations that do it."""

import os
import warnings
from collections.abc import Sequence

import numpy as np
import spglib
from ase import Atoms
from ase.cell import Cell

from sabatier.structures.folding import SAME_LENGTH, Folded, Singles
from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.graphs import Graphs

MOST_ATOMS = 200  # The search is quadratic, and a larger cell is left unfolded.

# Or spglib prints a line for each attempt that it then repeats with another tolerance.
os.environ.setdefault("SPGLIB_WARNING", "OFF")


def fold_by_symmetry(structures: Sequence[Atoms], graphs: Graphs, weights: Singles, cutoff: float) -> Folded:
    """Fold for a network that also reads directions, to which equal distances are not enough."""
    originals, rotations = zip(*(orbits(atoms, cutoff) for atoms in structures), strict=True)
    starts = np.repeat(graphs.atom_counts.cumsum() - graphs.atom_counts, graphs.atom_counts)
    return Folded.of(
        graphs, weights, np.concatenate(originals) + starts, np.concatenate(rotations, dtype="f4")
    )


def orbits(atoms: Atoms, reach: float) -> tuple[Indices, Floats]:
    """Return each atom's original, and the rotation from the original's surroundings within `reach` Å."""
    unfolded = np.arange(len(atoms)), np.tile(np.eye(3), (len(atoms), 1, 1))
    if not len(set(atoms.numbers)) < len(atoms) <= MOST_ATOMS:
        return unfolded
    cell = _padded_cell(atoms, reach)
    inverse = np.linalg.inv(cell)
    fractions = atoms.positions @ inverse
    try:
        with warnings.catch_warnings():
            # spglib is moving from returning None to raising, and warns of it on each call.
            warnings.filterwarnings("ignore", "Set OLD_ERROR_HANDLING", DeprecationWarning)
            found = spglib.get_symmetry(
                (cell.tolist(), fractions.tolist(), atoms.numbers.tolist()), SAME_LENGTH
            )
    except spglib.SpglibError:
        found = None
    if found is None:
        return unfolded
    originals, turns = found["equivalent_atoms"].astype(np.intp), found["rotations"].astype(float)
    misses = fractions[originals] @ turns.transpose(0, 2, 1) + found["translations"][:, None] - fractions
    distances = np.linalg.norm((misses - np.rint(misses)) @ cell, axis=2)  # [operation, atom]
    # A supercell can hide the operation that joins two equivalent atoms. They then stay apart.
    is_copy = (distances.min(axis=0) < 4 * SAME_LENGTH) & (originals != unfolded[0])
    rotations = inverse @ turns[distances.argmin(axis=0)].transpose(0, 2, 1) @ cell
    return (
        np.where(is_copy, originals, unfolded[0]),
        np.where(is_copy[:, None, None], rotations.transpose(0, 2, 1), unfolded[1]),
    )


def _padded_cell(atoms: Atoms, reach: float) -> Floats:
    """Return a cell whose images along the open axes are out of reach, so that all three may repeat."""
    periodic = atoms.pbc & atoms.cell.array.any(axis=1)
    if periodic.all():
        return np.asarray(atoms.cell.array)
    cell = Cell(atoms.cell.array * periodic[:, None]).complete().array
    return np.asarray(
        cell * np.where(periodic, 1, np.ptp(atoms.positions @ cell.T, axis=0) + 2 * reach)[:, None]
    )
