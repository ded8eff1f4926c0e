"""Graphs in which one atom stands for all that a network could not tell from it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.graphs import Graphs, runs

Singles = NDArray[np.float32]
Colours = NDArray[np.uint64]

SAME_LENGTH = 5e-4  # Å; covers coordinates that were saved with four decimals
_WIDEST_SHELL = 4 * SAME_LENGTH


@dataclass(frozen=True, eq=False)
class Folded:
    """An atom is an *original*, or the copy of one. Only originals are the centres of edges.

    Attributes:
        weights: [edge] how much each edge counts.
        steps: [atom] from each atom's index to that of its original.
        rotations: [atom, 3, 3] that turn the original's surroundings into the atom's, where they are known.
    """

    graphs: Graphs
    weights: Singles
    steps: Indices
    rotations: Singles | None = None

    def __len__(self) -> int:
        return len(self.graphs)

    def __getitem__(self, rows: Indices) -> "Folded":
        atoms, edges = (
            runs((counts.cumsum() - counts)[rows], counts[rows])
            for counts in (self.graphs.atom_counts, self.graphs.edge_counts)
        )
        rotations = None if self.rotations is None else self.rotations[atoms]
        return Folded(self.graphs[rows], self.weights[edges], self.steps[atoms], rotations)

    @classmethod
    def of(
        cls, graphs: Graphs, weights: Singles, originals: Indices, rotations: Singles | None = None
    ) -> Self:
        """Drop the edges of every atom that is not its own original, and those that count for nothing."""
        steps = originals - np.arange(len(originals))
        kept = np.flatnonzero((steps[graphs.first] == 0) & (weights > 0))
        return cls(_with_edges(graphs, kept), weights[kept], steps, rotations)

    @property
    def nodes(self) -> Indices:
        """[atom] the place of each atom's original among the originals."""
        return np.asarray(np.cumsum(self.steps == 0)[np.arange(len(self.steps)) + self.steps] - 1)


def fading_weights(
    graphs: Graphs, lengths: Floats, cutoff: float, nearest: int | None, margin: float
) -> Singles:
    """Count a centre's `nearest` neighbours in full, and let the others fade out over `margin` Å.

    So neighbours that tie count alike, and a prediction does not jump when two change places.
    """
    limits = np.full(len(graphs.numbers), cutoff, dtype=float)
    if nearest:
        counts = np.bincount(graphs.first, minlength=len(limits))
        enough = np.flatnonzero(counts >= nearest)
        ranked = np.sort(graphs.first * (2 * cutoff) + lengths)
        last = ranked[(counts.cumsum() - counts)[enough] + nearest - 1] - enough * (2 * cutoff)
        limits[enough] = np.minimum(last + margin, cutoff)
    return np.asarray((limits[graphs.first] - lengths) / margin).clip(0, 1).astype(np.float32)


def fold_by_distances(
    graphs: Graphs, cutoff: float, nearest: int | None, margin: float, rounds: int
) -> Folded:
    """Fold for a network that reads only elements and distances, and passes up to `rounds` messages.

    This is colour refinement. Atoms start with the colour of their element, and each round tells apart
    those whose neighbours differ in colour or distance. Equal edges of one centre then become one.
    """
    owners, measured = graphs.owners, graphs.lengths
    shells, lengths = _shells(2 * cutoff * owners[graphs.first].astype(float), measured)
    weights = fading_weights(graphs, lengths, cutoff, nearest, margin)

    colours, marks = _mixed(owners * 128 + graphs.numbers), _mixed(-shells - 1)
    ends = np.bincount(graphs.first, minlength=len(owners)).cumsum()
    for _ in range(rounds):
        # A sum of hashes stands for a set of neighbours in any order. It wraps round, which does no harm.
        totals = np.concatenate([np.zeros(1, np.uint64), _mixed(colours[graphs.second] + marks).cumsum()])
        colours = _mixed(colours + np.diff(totals[ends], prepend=np.uint64(0)))
    _, firsts, classes = np.unique(colours, return_index=True, return_inverse=True)
    originals = firsts[classes]

    edges = np.flatnonzero(originals[graphs.first] == graphs.first)
    kinds = _mixed(colours[graphs.second[edges]] + marks[edges]) + colours[graphs.first[edges]]
    _, leads, alike = np.unique(kinds, return_index=True, return_inverse=True)
    merged = np.zeros_like(weights)
    merged[edges[leads]] = np.bincount(alike, weights[edges], len(leads))
    vectors = graphs.vectors * (lengths / measured).astype(np.float32)[:, None]
    return Folded.of(replace(graphs, vectors=vectors), merged, originals)


def _shells(offsets: Floats, lengths: Singles) -> tuple[Indices, Floats]:
    """Number the distinct lengths of each graph, which `offsets` keeps apart. Give each edge its shell's."""
    order = np.argsort(keys := offsets + lengths)
    gaps = np.diff(keys[order], prepend=-1.0)
    chains = np.cumsum(is_first := gaps > SAME_LENGTH) - 1
    # In a large, disordered cell the lengths run into each other, and then only equal ones are alike.
    is_wide = np.bincount(chains, gaps * ~is_first) > _WIDEST_SHELL
    shells = np.empty(len(keys), np.intp)
    shells[order] = np.cumsum(is_first | (is_wide[chains] & (gaps > 0))) - 1
    return shells, (np.bincount(shells, lengths) / np.bincount(shells))[shells]


def _mixed(values: Indices | Colours) -> Colours:
    """Hash to 64 bits, by the last step of the SplitMix64 generator."""
    mixed = values.astype(np.uint64)
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(factor)
    return mixed ^ (mixed >> np.uint64(31))


def _with_edges(graphs: Graphs, edges: Indices) -> Graphs:
    first = graphs.first[edges]
    counts = np.bincount(graphs.owners[first], minlength=len(graphs))
    return replace(
        graphs, first=first, second=graphs.second[edges], vectors=graphs.vectors[edges], edge_counts=counts
    )
