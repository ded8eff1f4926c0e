"""A covered surface seen against its bare one, and whether it is what it was meant to be."""

from dataclasses import dataclass

import numpy as np

from sabatier.collection.configuration import Configuration
from sabatier.structures.adsorbate import Adsorbate, describe_adsorbate
from sabatier.structures.geometry import lattice_of, normal, wrap
from sabatier.structures.overlay import Overlay, overlay

SAME_CELL = 1e-3  # strain; its elastic energy is a few meV in a usual slab
HOP = 0.7  # Å; half the way from a top site to a bridge


@dataclass(frozen=True, eq=False)
class State:
    """An adsorbate on a surface. `at_start` describes it before the relaxation, if that is known."""

    configuration: Configuration
    overlay: Overlay
    adsorbate: Adsorbate
    at_start: Adsorbate | None
    is_reconstructed: bool

    @property
    def species(self) -> str:
        return self.configuration.override.species or self.adsorbate.species

    @property
    def has_several(self) -> bool:
        """Whether it was built with several adsorbates, as far as is known."""
        return len(self.adsorbate.pieces) > 1 and len((self.at_start or self.adsorbate).pieces) > 1

    @property
    def meant_species(self) -> str:
        """The species that a split adsorbate started as; otherwise the species."""
        is_split = len(self.adsorbate.pieces) > 1 and not self.configuration.override.species
        return self.at_start.species if self.at_start and is_split else self.species

    @property
    def fault(self) -> str | None:
        """Why its energy is not that of one adsorbate on the bare surface."""
        found, override = self.adsorbate, self.configuration.override
        if override.keep:
            return None
        if len(found.pieces) > 1 and not override.species:
            if self.has_several:
                return f"The adsorbate is split, or there are several: {found.species}."
            return f"The adsorbate split: {self.meant_species} became {found.species}."
        if found.contact == "desorbed":
            return "The adsorbate desorbed: it has no bond to the surface."
        if self.is_reconstructed:
            return "The surface reconstructed: its bonds are not those of the bare surface."
        if found.is_embedded or found.is_buried:
            return "The adsorbate sank into the surface."
        if self.overlay.strain > SAME_CELL and not self._cell_relaxed:
            return f"Its cell differs from the bare surface's: the strain is {self.overlay.strain:.2%}."
        return None

    @property
    def remark(self) -> str | None:
        """What happened that leaves the energy valid."""
        found, start = self.adsorbate, self.at_start
        if start and len(found.pieces) == 1 and start.species != found.species:
            return f"changed from {start.species} to {found.species}"
        if found.contact == "physisorbed":
            return "is only physisorbed"
        if start and start.site and found.site and self._has_hopped(start):
            return f"moved from {start.site} to {'another ' * (start.site == found.site)}{found.site}"
        return None

    @property
    def _cell_relaxed(self) -> bool:
        start, end = self.configuration.start, self.configuration.atoms
        return start is not None and not np.allclose(start.cell, end.cell, rtol=0, atol=1e-3)

    def _has_hopped(self, before: Adsorbate) -> bool:
        start, end = self.configuration.start, self.configuration.atoms
        if start is None or set(before.site_atoms) == set(self.adsorbate.site_atoms):
            return False
        steps = wrap((end.positions - start.positions)[list(self.adsorbate.anchors)], lattice_of(end))
        sideways = np.cross(steps, normal(end)) if end.pbc.sum() == 2 else steps
        return bool(np.linalg.norm(sideways, axis=1).min() > HOP)


def place(bare: Configuration, covered: Configuration, multiple: int, *, search: bool) -> State | None:
    """Return `covered` as a state of `bare`, or None if it is not that surface with atoms added."""
    found = overlay(bare.atoms, covered.atoms, multiple, search=search)
    is_reconstructed = found is None or found.is_reconstructed
    if found is None and search and covered.start is not None:
        # A surface that changed beyond recognition is still known by how it started.
        found = overlay(bare.atoms, covered.start, multiple)
    if found is None or not found.added.size:
        return None
    at_start = None if covered.start is None else describe_adsorbate(covered.start, found.added)
    return State(covered, found, describe_adsorbate(covered.atoms, found.added), at_start, is_reconstructed)
