"""Periodic neighbour graphs of many structures, packed without padding."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from ase import Atoms
from numpy.typing import NDArray

from sabatier.core.errors import InputError
from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.graph_search import search

_LEAST_VOLUME = 0.5  # Å³ an atom, a tenth of diamond's
_LEAST_WIDTH = 0.2  # Å between opposite faces of a periodic cell


@dataclass(frozen=True, eq=False)
class Graphs:
    """One graph a structure, laid end to end. `graphs[rows]` is a batch, and is again `Graphs`.

    Attributes:
        numbers: [atom] atomic numbers.
        first: [edge] the centre, as an index into `numbers`. The edges of a centre are adjacent.
        second: [edge] its neighbour, which appears once for each periodic image that is near enough.
        vectors: [edge, 3] from the centre to that image, in Å.
        atom_counts: [graph]
        edge_counts: [graph]
    """

    numbers: Indices
    first: NDArray[np.int32]
    second: NDArray[np.int32]
    vectors: NDArray[np.float32]
    atom_counts: Indices
    edge_counts: Indices

    def __len__(self) -> int:
        return len(self.atom_counts)

    @property
    def lengths(self) -> NDArray[np.float32]:
        """[edge] in Å."""
        return np.asarray(np.sqrt(np.einsum("ex,ex->e", self.vectors, self.vectors)))

    @property
    def owners(self) -> Indices:
        """[atom] the graph that each atom belongs to."""
        return np.repeat(np.arange(len(self)), self.atom_counts)

    def __getitem__(self, rows: Indices) -> "Graphs":
        atom_counts, edge_counts = self.atom_counts[rows], self.edge_counts[rows]
        atom_starts, edge_starts = (starts[rows] for starts in self._starts)
        edges = runs(edge_starts, edge_counts)
        shifts = np.repeat((_starts(atom_counts) - atom_starts).astype(np.int32), edge_counts)
        return Graphs(
            self.numbers[runs(atom_starts, atom_counts)],
            self.first[edges] + shifts,
            self.second[edges] + shifts,
            self.vectors.take(edges, axis=0),
            atom_counts,
            edge_counts,
        )

    @cached_property
    def _starts(self) -> tuple[Indices, Indices]:
        return _starts(self.atom_counts), _starts(self.edge_counts)


def build_graphs(
    structures: Iterable[Atoms],
    cutoff: float,
    *,
    nearest: int | None = None,
    margin: float = 0.01,
    centres: Sequence[Indices] | None = None,
    shortest: float = 0.01,
) -> Graphs:
    """Join each atom to its neighbours, across the periodic boundaries that `pbc` names.

    Args:
        cutoff: No edge is longer, in Å.
        nearest: Keep only this many neighbours of a centre, and any that are at most `margin` Å
            further than the last. A shell is thus never split, and equivalent atoms get equal edges.
        centres: For each structure, the atoms whose neighbours are wanted. By default, all.
        shortest: Two atoms that are closer, in Å, are refused.
    """
    numbers, firsts, seconds = [np.empty(0, np.intp)], [np.empty(0, np.int32)], [np.empty(0, np.int32)]
    vectors, offset, names = [np.empty((0, 3), np.float32)], 0, []
    limits = float(cutoff), nearest or 0, float(margin)
    for row, atoms in enumerate(structures):
        chosen = np.arange(len(atoms)) if centres is None else np.arange(len(atoms))[centres[row]]
        cell, periodic = _lattice(atoms, row)
        positions = np.ascontiguousarray(atoms.positions)
        first, second, vector = search(positions, cell, periodic, chosen, *limits)
        numbers.append(atoms.numbers)
        firsts.append(first + offset)
        seconds.append(second + offset)
        vectors.append(vector)
        names.append(_name(atoms, row))
        offset += len(atoms)
    graphs = Graphs(
        np.concatenate(numbers),
        np.concatenate(firsts),
        np.concatenate(seconds),
        np.concatenate(vectors),
        np.fromiter(map(len, numbers[1:]), np.intp),
        np.fromiter(map(len, firsts[1:]), np.intp),
    )
    _check_apart(graphs, shortest, names)
    return graphs


def runs(starts: Indices, counts: Indices) -> Indices:
    """Return `counts[i]` consecutive integers from each `starts[i]`, end to end."""
    return np.arange(counts.sum()) + np.repeat(starts - _starts(counts), counts)


def _starts(counts: Indices) -> Indices:
    return np.cumsum(counts) - counts


def _check_apart(graphs: Graphs, shortest: float, names: Sequence[str]) -> None:
    if (lengths := graphs.lengths).min(initial=np.inf) < shortest:
        edge = lengths.argmin()
        row = graphs.owners[graphs.first[edge]]
        first, second = (end[edge] - graphs.atom_counts[:row].sum() for end in (graphs.first, graphs.second))
        raise InputError(
            f"{names[row]} has its atoms {first} and {second} (counted from 0) {lengths[edge]:.2f} Å apart. "
            "Keep one of two that share a site, and give lengths in Å."
        )


def _lattice(atoms: Atoms, row: int) -> tuple[Floats, NDArray[np.bool_]]:
    """Return a cell of three independent vectors, and which of them repeat."""
    cell, periodic = np.ascontiguousarray(atoms.cell.array), atoms.pbc
    if not len(atoms) or not np.isfinite(atoms.positions.sum() + cell.sum()):
        raise InputError(f"{_name(atoms, row)} has no atoms, or a coordinate that is not a number. Mend it.")
    faces, volume = _measure(cell)
    if not volume:
        periodic = periodic & cell.any(axis=1)
        with np.errstate(invalid="ignore"):
            cell = atoms.cell.complete().array
        faces, volume = _measure(cell)
    repeating = [face for face, repeats in zip(faces, periodic.tolist(), strict=True) if repeats]
    is_crowded = len(repeating) == 3 and volume < _LEAST_VOLUME * len(atoms)
    if is_crowded or not volume > _LEAST_WIDTH * max(repeating, default=0):
        raise InputError(f"{_name(atoms, row)} has a cell that is flat or far too small. Give it in Å.")
    return cell, periodic


def _measure(cell: Floats) -> tuple[list[float], float]:
    """Return the area of the face opposite each vector, and the volume. Plain floats are quicker here."""
    a, b, c = cell.tolist()
    normals = [
        (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])
        for u, v in ((b, c), (c, a), (a, b))
    ]
    x, y, z = normals[0]
    return [math.hypot(*normal) for normal in normals], abs(a[0] * x + a[1] * y + a[2] * z)


def _name(atoms: Atoms, row: int) -> str:
    return f"The structure {atoms.info.get('id', row + 1)}"
