"""The atom by which an adsorbate binds, the surface atoms that it binds to, and what lies around them."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from ase import Atoms
from numpy.typing import NDArray

from sabatier.core.errors import InputError
from sabatier.structures.bonds import Pairs, neighbours
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.graph_steps import falloff

BINDING_REACH = 4.5  # Å
_SHELL = 1.2  # times an atom's shortest distance to the surface's atoms
_INNER_BOND = 1.3  # times the covalent radii
_FADING = 0.5  # Å, over which an atom at the edge ceases to count
_UPRIGHT = 0.2  # Å; an adsorbate that leans by much less has no direction


@dataclass(frozen=True, eq=False)
class ActiveSite:
    """Of several adsorbates in one cell, the one that binds most tightly.

    Attributes:
        bonds: From the *anchor*, the adsorbate's atom that binds, to each atom of the site.
    """

    atoms: Atoms
    bonds: Pairs

    @classmethod
    def of(cls, atoms: Atoms, where: str) -> Self:
        on_surface = atoms.get_tags() != ADSORBATE_TAG
        heavy = ~on_surface & (atoms.numbers > 1)
        near = neighbours(atoms, BINDING_REACH, np.flatnonzero(heavy if heavy.any() else ~on_surface))
        near = near.where(on_surface[near.second])
        if not len(near.first):
            raise InputError(
                f"{where}: no adsorbate lies within {BINDING_REACH} Å of a surface. "
                f"Give the tag {ADSORBATE_TAG} to the adsorbate's atoms alone."
            )
        near = near.where(near.first == near.first[near.stretch.argmin()])
        return cls(atoms, near.where(near.stretch < _SHELL * near.stretch.min()))

    @property
    def anchor(self) -> int:
        return int(self.bonds.first[0])

    @property
    def coordination(self) -> float:
        """The mean number of nearest neighbours that the site's atoms have in the bare surface."""
        distinct, index = np.unique(self.bonds.second, return_inverse=True)
        near = neighbours(self.atoms, BINDING_REACH, distinct)
        near = near.where(self.atoms.get_tags()[near.second] != ADSORBATE_TAG)
        shells = (near.lengths[near.first == atom] for atom in distinct)
        counts = np.array([np.count_nonzero(own < _SHELL * own.min(initial=np.inf)) for own in shells])
        return float(counts[index].mean())

    def cluster(self, reach: float) -> "Cluster":
        """Cut out what lies within `reach` Å of the site's middle. The anchor and the site always do."""
        middle = self.bonds.vectors.mean(axis=0)
        near = neighbours(self.atoms, reach + self.bonds.lengths.max(), np.array([self.anchor]))
        in_site = np.abs(near.vectors[:, None] - self.bonds.vectors).sum(axis=2).min(axis=1) < 1e-3
        weights = falloff(np.linalg.norm(near.vectors - middle, axis=1), reach - _FADING, reach)
        weights[in_site] = 1
        near, in_site, weights = near.where(kept := weights > 0), in_site[kept], weights[kept]
        atoms = np.append(self.anchor, near.second)
        adsorbed = self.atoms.get_tags()[atoms] == ADSORBATE_TAG
        return Cluster(
            self.atoms.numbers[atoms],
            np.vstack([np.zeros(3), near.vectors]) - middle,
            np.append(1.0, weights),
            adsorbed,
            np.append(False, in_site),
            adsorbed & np.append(False, near.stretch < _INNER_BOND),
        )


@dataclass(frozen=True, eq=False)
class Cluster:
    """The atoms around a site, each periodic image apart, with the anchor first.

    Attributes:
        positions: From the middle of the site, in Å.
        weights: 1, but less at the edge, so that nothing jumps as an atom crosses it.
        on_anchor: The adsorbate's atoms that are bonded to its anchor.
    """

    numbers: Indices
    positions: Floats
    weights: Floats
    adsorbed: NDArray[np.bool_]
    in_site: NDArray[np.bool_]
    on_anchor: NDArray[np.bool_]

    def bearings(self) -> Floats:
        """Return each atom's distance, its depth, and how far it lies the way that the adsorbate leans."""
        from_anchor = self.positions - self.positions[0]
        inward = (self.weights * ~self.adsorbed) @ from_anchor
        inward /= np.linalg.norm(inward) + 1e-9
        lean = from_anchor[self.on_anchor].sum(axis=0)
        lean -= (lean @ inward) * inward
        lean /= np.hypot(np.linalg.norm(lean), _UPRIGHT)
        return np.column_stack([np.linalg.norm(self.positions, axis=1), self.positions @ np.c_[inward, lean]])
