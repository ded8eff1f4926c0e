"""Describe an adsorbate's surroundings by a walk: from its anchors to the site's atoms, and two bonds on.

Every step has a fixed, smooth weight, so the walk is done once and not in each epoch. Lengths are measured
in the surface's own bonds, and directions against its own normal. Which atoms count, and how much, thus
depends neither on the lattice constant nor on how high above a flat site the adsorbate was put.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from ase import Atoms

from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.graph_steps import REACH, Adsorbed, falloff

# A shell is a weighted count of each element's atoms, scaled to about 1 in all on fcc(111).
SHELLS = (
    *("anchor", "on anchor", "adsorbate"),
    *("site", "beside", "close beside", "below", "close below", "above"),
    *("in line beside", "in line below", "second neighbours"),
)
# Each measure comes with the least difference in it that is taken to mean something.
COUNTS = dict.fromkeys(("anchors", "site atoms", "site bonds", "neighbours' bonds", "coordination"), 0.1)
LATTICE = {"bond length": 0.03, "strain beside": 0.01, "strain below": 0.01, "buckling": 0.03}
_CONTACTS = (2, 3, 4, 5)  # Å
POSE = {
    "distance": 0.03,
    "stretch": 0.01,
    "least stretch": 0.01,
    "spread of stretch": 0.01,
    "height": 0.05,
    "off centre": 0.05,
    "inner stretch": 0.01,
    **{f"{atoms} at {length} Å": 0.5 for atoms in ("hydrogen", "others") for length in _CONTACTS},
}
DISTORTION = {"like bonds": 0.005, "spread of bonds": 0.005}
# New measures go last, since a stored model reads as many as it was trained on.
MEASURES = COUNTS | LATTICE | POSE | DISTORTION
_LOOSE = 99.0  # the stretch of an atom that binds to nothing


@dataclass(frozen=True, eq=False)
class Surroundings:
    """An *entry* is one element of one structure. Entries are sorted by both.

    Attributes:
        owners: [entry] the structure.
        numbers: [entry] the atomic number.
        amounts: [entry, shell], in the order of `SHELLS`.
        measures: [structure, measure], in the order of `MEASURES`.
    """

    owners: Indices
    numbers: Indices
    amounts: Floats
    measures: Floats


def surroundings(structures: Sequence[Atoms]) -> Surroundings:
    """Several copies of an adsorbate in one cell give the mean of their surroundings."""
    walk = _Walk(Adsorbed(structures))
    graph, shells = walk.graph, walk.shells()
    measures = walk.counts() | walk.lattice() | walk.pose() | walk.distortion()
    entries, slots = np.unique(graph.owners * 256 + graph.numbers, return_inverse=True)
    amounts = [
        np.bincount(slots[atoms], weights, len(entries)) for atoms, weights in map(shells.__getitem__, SHELLS)
    ]
    owners, numbers = np.divmod(entries, 256)
    return Surroundings(
        owners, numbers, np.column_stack(amounts), np.column_stack([measures[name] for name in MEASURES])
    )


class _Walk:
    """The steps `site` lead from anchors to the surface, `near` go on from those, and `far` from these."""

    def __init__(self, graph: Adsorbed) -> None:
        self.graph, self.every, contacts = graph, np.arange(graph.atoms), graph.contacts
        self.nearest = graph.least(contacts.first, contacts.lengths, REACH)
        self.tightest = graph.least(contacts.first, graph.stretch(contacts), _LOOSE)
        anchoring = self._anchoring()
        self.anchors = graph.total(self.every, anchoring)
        self.pull = anchoring / np.maximum(self.anchors, 1e-9)[graph.owners]

        is_anchor = anchoring[contacts.first] > 0
        site = contacts.weighted(is_anchor * self._in_site(contacts.first, contacts.second, contacts.vectors))
        self.sizes = graph.summed(site.first, site.weights)
        portions = site.weights / self.sizes[site.first]
        self.site = replace(site, weights=portions * self.pull[site.first])
        self.centres = self._summed(site.first, portions, site.vectors)

        self.near, origins = graph.bonds.after(self.site, graph.atoms)
        self.far, self.middles = graph.bonds.after(self.near, graph.atoms)
        self.anchor, self.directions = site.first[origins], self.near.vectors / self.near.lengths[:, None]
        # The site's bonds point into the surface. In a flat sheet they cancel, and the pose decides.
        bonds = self._summed(self.anchor, self.near.weights / self.pull[self.anchor], self.directions)
        self.inward = _unit(bonds + 0.5 * _unit(self.centres))
        self.places = site.vectors[origins] + self.near.vectors
        self.fellow = self._in_site(self.anchor, self.near.second, self.places)
        self.dip = np.vecdot(self.directions, self.inward[self.anchor])
        self.below, self.above = falloff(self.dip, 0.7, 0.15), falloff(self.dip, -0.7, -0.15)
        self.beside = 1 - self.below - self.above

    def _anchoring(self) -> Floats:
        """Weigh each atom by how much it binds. Hydrogen on a heavier atom does not, wherever it points."""
        graph, inner, stretch = self.graph, self.graph.inner, self.tightest.copy()
        stretch[inner.first[(graph.numbers[inner.first] == 1) & (graph.numbers[inner.second] > 1)]] = _LOOSE
        least = graph.least(graph.owners, stretch, _LOOSE)[graph.owners]
        return np.asarray(graph.share * falloff(stretch / least, 1.1, 1.35))

    def _in_site(self, anchors: Indices, atoms: Indices, vectors: Floats) -> Floats:
        """Weigh atoms by how much further they are than the nearest. In a bridge the next is at 0.5."""
        # On a flat surface, a difference of squared distances does not depend on the height.
        excess = np.vecdot(vectors, vectors) - self.nearest[anchors] ** 2
        return falloff(excess / self.graph.shortest[atoms] ** 2, 0.12, 0.33)

    def _summed(self, atoms: Indices, weights: Floats, vectors: Floats) -> Floats:
        return np.column_stack([self.graph.summed(atoms, weights * part) for part in vectors.T])

    def shells(self) -> dict[str, tuple[Indices, Floats]]:
        """Return the atoms of each shell, and their weights."""
        graph, near, far = self.graph, self.near, self.far
        offsets, outer = self.places - self.centres[self.anchor], near.weights * (1 - self.fellow)
        sideways = _across(offsets, self.inward[self.anchor], 0.1) / near.lengths
        # d orbitals couple most along a straight row of atoms.
        straight = falloff(np.vecdot(self.directions[self.middles], far.vectors) / far.lengths, 0.95, 0.6)
        size = np.maximum(graph.total(self.every, graph.share), 1)
        return {
            "anchor": (self.every, self.pull),
            "on anchor": (graph.inner.second, self.pull[graph.inner.first] / 2),
            "adsorbate": (self.every, graph.share / np.sqrt(size)[graph.owners]),
            "site": (self.site.second, self.site.weights),
            "beside": (near.second, outer * self.beside / 5),
            "close beside": (near.second, outer * self.beside * falloff(sideways, 0.9, 1.5) / 3),
            "below": (near.second, outer * self.below / 3),
            "close below": (near.second, outer * self.below * falloff(sideways, 0.0, 1.1) / 1.5),
            "above": (near.second, outer * self.above / 3),
            "in line beside": (far.second, far.weights * straight * self.beside[self.middles] / 6),
            "in line below": (far.second, far.weights * straight * self.below[self.middles] / 3),
            "second neighbours": (far.second, far.weights / 90),
        }

    def counts(self) -> dict[str, Floats]:
        graph, site, near = self.graph, self.site, self.near
        bonds = graph.summed(graph.bonds.first, graph.bonds.weights)
        return {
            "anchors": np.log(np.maximum(self.anchors, 1)),
            "site atoms": graph.total(self.every, self.pull * self.sizes),
            "site bonds": graph.total(self.anchor, near.weights * self.fellow),
            "neighbours' bonds": graph.total(self.anchor, near.weights * bonds[near.second]) / 12,
            "coordination": graph.total(site.first, site.weights * bonds[site.second] ** 2) / 18,
        }

    def lattice(self) -> dict[str, Floats]:
        graph, near, strain = self.graph, self.near, self.graph.stretch(self.near)
        return {
            "bond length": graph.mean(self.anchor, near.weights, near.lengths, 2.7),
            "strain beside": graph.mean(self.anchor, near.weights * self.beside, strain, 1),
            "strain below": graph.mean(self.anchor, near.weights * self.below, strain, 1),
            "buckling": graph.mean(self.anchor, near.weights * self.beside, self.dip, 0),
        }

    def distortion(self) -> dict[str, Floats]:
        """A layered alloy is tetragonal: its bonds between like atoms are longer or shorter than the rest."""
        graph, far, anchor = self.graph, self.far, self.anchor[self.middles]
        excess = far.lengths / graph.mean(anchor, far.weights, far.lengths, 2.7)[graph.owners[anchor]] - 1
        is_like = graph.numbers[far.first] == graph.numbers[far.second]
        return {
            "like bonds": graph.mean(anchor, far.weights * is_like, excess, 0),
            "spread of bonds": np.sqrt(graph.mean(anchor, far.weights, excess**2, 0) + 1e-4),
        }

    def pose(self) -> dict[str, Floats]:
        graph, site, contacts, inner = self.graph, self.site, self.graph.contacts, self.graph.inner
        stretch = graph.stretch(site)
        mean = graph.total(site.first, site.weights * stretch)
        variance = graph.total(site.first, site.weights * (stretch - mean[graph.owners[site.first]]) ** 2)
        found = {
            "distance": graph.total(site.first, site.weights * site.lengths),
            "stretch": mean,
            "least stretch": graph.total(self.every, self.pull * self.tightest),
            "spread of stretch": np.sqrt(variance + 1e-4),
            "height": graph.total(self.every, self.pull * np.vecdot(self.centres, self.inward)),
            "off centre": graph.total(self.every, self.pull * _across(self.centres, self.inward, 0.01)),
            "inner stretch": graph.mean(inner.first, self.pull[inner.first], graph.stretch(inner), 1),
        }
        is_light = graph.numbers[contacts.first] == 1
        for length in _CONTACTS:
            weights = graph.share[contacts.first] * falloff(np.abs(contacts.lengths - length), 0, 1)
            found[f"hydrogen at {length} Å"] = graph.total(contacts.first, weights * is_light)
            found[f"others at {length} Å"] = graph.total(contacts.first, weights * ~is_light)
        return found


def _unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 0.01))


def _across(vectors: Floats, axes: Floats, softening: float) -> Floats:
    """Return the length across an axis. `softening`, in Å², rounds off the cusp on the axis itself."""
    return np.asarray(np.sqrt(np.vecdot(vectors, vectors) - np.vecdot(vectors, axes) ** 2 + softening))
