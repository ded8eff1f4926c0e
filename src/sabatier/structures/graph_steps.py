"""Sort a graph's edges into weighted steps: within an adsorbate, onto the surface, and through it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from ase import Atoms
from ase.data import covalent_radii
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.graphs import build_graphs, runs

REACH = 6.0  # Å; a little more than the bond in caesium
_INNER_BOND = 1.3  # times the covalent radii
# Where a bond of the surface fades out, in times its atoms' shortest bonds. bcc has 14 bonds, and fcc 12.
_BOND = (1.15, 1.4)


def falloff(x: Floats, full: float, none: float) -> Floats:
    """Return 1 at `full` and 0 at `none`, with a smooth step between them and no change beyond."""
    share = np.clip((none - x) / (none - full), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


@dataclass(frozen=True, eq=False)
class Steps:
    """Weighted edges, as in `Graphs`."""

    first: Indices
    second: Indices
    vectors: Floats
    lengths: Floats
    weights: Floats

    def __getitem__(self, chosen: Indices) -> "Steps":
        return Steps(*(column.take(chosen, axis=0) for column in vars(self).values()))

    def weighted(self, weights: Floats) -> "Steps":
        """Return those that have any weight."""
        return replace(self, weights=weights)[np.flatnonzero(weights)]

    def after(self, earlier: "Steps", atoms: int) -> tuple["Steps", Indices]:
        """Return each step that goes on from an `earlier` one, with both weights, and that one's index."""
        counts = np.bincount(self.first, minlength=atoms)
        starts, counts = (np.cumsum(counts) - counts)[earlier.second], counts[earlier.second]
        origins, onward = np.repeat(np.arange(len(counts)), counts), self[runs(starts, counts)]
        return replace(onward, weights=onward.weights * earlier.weights[origins]), origins


class Adsorbed:
    """Some structures with adsorbates, whose atoms are numbered throughout.

    Attributes:
        inner: The bonds within adsorbates.
        contacts: From adsorbates to every surface atom within reach.
        bonds: Those within the surface.
        shortest: [atom] the shortest bond of a surface atom, in Å.
        share: [atom] 0 in the surface, and 1/n in an adsorbate of which the cell holds n copies.
    """

    def __init__(self, structures: Sequence[Atoms]) -> None:
        graphs = build_graphs(structures, REACH)
        self.numbers, self.owners = graphs.numbers, graphs.owners
        self.rows, self.atoms = len(graphs), len(graphs.numbers)
        first, second, lengths = graphs.first.astype(int), graphs.second.astype(int), graphs.lengths
        tagged = np.concatenate([atoms.get_tags() for atoms in structures]) == ADSORBATE_TAG
        starts, ends = tagged[first], tagged[second]

        def steps(keep: NDArray[np.bool_]) -> Steps:
            at = np.flatnonzero(keep)
            vectors = graphs.vectors.take(at, axis=0).astype(float)
            return Steps(first[at], second[at], vectors, lengths[at].astype(float), np.ones(len(at)))

        inner, self.contacts, within = steps(starts & ends), steps(starts & ~ends), ~starts & ~ends
        self.inner = inner[np.flatnonzero(self.stretch(inner) < _INNER_BOND)]
        self.shortest = self.least(first[within], lengths[within].astype(float), REACH)
        relative = 2 * lengths / (self.shortest[first] + self.shortest[second])
        within &= relative < _BOND[1]
        bonds = steps(within)
        fading = falloff(bonds.lengths, REACH - 0.4, REACH)
        self.bonds = bonds.weighted(falloff(relative[within], *_BOND) * fading)
        self.share = tagged / self._copies(tagged)[self.owners]

    def _copies(self, tagged: NDArray[np.bool_]) -> Indices:
        """Return how often each structure repeats its adsorbate, which may have broken into pieces."""
        links = coo_array((self.inner.weights, (self.inner.first, self.inner.second)), (self.atoms,) * 2)
        labels = connected_components(links, directed=False)[1][tagged]
        _, leaders, pieces = np.unique(labels, return_index=True, return_inverse=True)
        formulas = np.bincount(pieces, 1000 + self.numbers[tagged] ** 2).astype(int)
        kinds, counts = np.unique(formulas * self.rows + self.owners[tagged][leaders], return_counts=True)
        copies = np.zeros(self.rows, int)
        np.gcd.at(copies, kinds % self.rows, counts)
        return np.maximum(copies, 1)

    def stretch(self, steps: Steps) -> Floats:
        """Return lengths as multiples of the sum of covalent radii."""
        radii = covalent_radii[self.numbers]
        return np.asarray(steps.lengths / (radii[steps.first] + radii[steps.second]))

    def least(self, atoms: Indices, values: Floats, most: float) -> Floats:
        """Return for each atom the least of its values, and at most `most`."""
        found = np.full(self.atoms, most)
        np.minimum.at(found, atoms, values)
        return found

    def summed(self, atoms: Indices, values: Floats) -> Floats:
        """Return for each atom the sum of its values."""
        return np.bincount(atoms, values, self.atoms).astype(float)

    def total(self, atoms: Indices, values: Floats) -> Floats:
        """Return for each structure the sum of its atoms' values."""
        return np.bincount(self.owners[atoms], values, self.rows).astype(float)

    def mean(self, atoms: Indices, weights: Floats, values: Floats, otherwise: float) -> Floats:
        """Return each structure's weighted mean, which goes smoothly to `otherwise` as the weights vanish."""
        return (self.total(atoms, weights * values) + 0.01 * otherwise) / (self.total(atoms, weights) + 0.01)
