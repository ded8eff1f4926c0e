"""One stage of one structure, and what a code must do with it."""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from ase import Atoms
from numpy.typing import NDArray

from sabatier.chemistry.elements import element_properties
from sabatier.compute.settings import RunSettings, StageName
from sabatier.compute.spin import starting_moments
from sabatier.io.dft.output import Output
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import cut_at_vacuum

MOLECULE_SMEARING = 0.01  # eV; a molecule's levels are discrete, so more would only shift its energy
DOS_BOTTOM, DOS_TOP = -30.0, 6.0  # eV from the Fermi level; the first is below the 2s level of oxygen


@dataclass(frozen=True, eq=False)
class Stage:
    """`locks` are open files that a launched program must inherit, so that it guards its own folder."""

    name: StageName
    folder: Path
    atoms: Atoms
    settings: RunSettings
    locks: tuple[int, ...] = ()

    @cached_property
    def periodic(self) -> NDArray[np.bool_]:
        """The axes without vacuum."""
        return np.asarray(cut_at_vacuum(self.atoms).pbc)

    @property
    def mesh(self) -> tuple[int, ...]:
        """The divisions of a mesh centred on Γ, with one point across any vacuum."""
        wanted = (self.settings.dos_kpoints if self.name == "dos" else None) or self.settings.kpoints
        if isinstance(wanted, tuple):
            counts = np.array(wanted)
        else:
            counts = np.ceil(wanted * self.atoms.cell.reciprocal().lengths() - 1e-6)
        return tuple(int(count) for count in np.where(self.periodic, counts, 1))

    @property
    def smearing(self) -> float:
        return self.settings.smearing if self.periodic.any() else MOLECULE_SMEARING

    @cached_property
    def moments(self) -> NDArray[np.float64] | None:
        """The initial magnetic moments, or None for a run without spin."""
        if self.settings.spin == "never":
            return None
        always = self.settings.spin == "always"
        moments = starting_moments(self.atoms, always=always)
        return moments if always or moments.any() else None

    @property
    def has_dipole_layer(self) -> bool:
        return self.settings.dipole and self.periodic.tolist() == [True, True, False]

    @property
    def slab_middle(self) -> float:
        """Half way between the slab's faces, as a fraction of the third axis."""
        heights = cut_at_vacuum(self.atoms).get_scaled_positions(wrap=False)[:, 2]
        return float((heights.min() + heights.max()) / 2 % 1)

    @property
    def vibrating(self) -> NDArray[np.intp]:
        """The atoms that a frequency run moves: an adsorbate's, or all of a molecule's."""
        adsorbate = self.atoms.get_tags() == ADSORBATE_TAG
        return np.flatnonzero(adsorbate | (not self.periodic.any() and not adsorbate.any()))

    def dos_bands(self, electrons: float) -> int:
        """Estimate the bands that reach `DOS_TOP`: the full ones, the d holes, and free-electron states."""
        filled = np.array([element_properties(symbol)["d_electrons"] for symbol in self.atoms.symbols])
        holes = (10 - filled[filled > 0]).sum() / 2
        free = np.where(self.atoms.numbers > 10, 2.75, 1.25).sum() + self.atoms.cell.volume / 150
        return math.ceil(float(electrons / 2 + holes + free)) + 4


class Code(Protocol):
    """A program that computes energies. It travels to the workers, so it holds only plain values."""

    def method(self, settings: RunSettings, elements: Collection[str]) -> Mapping[str, Any]:
        """Refuse what cannot run, and name all that decides an energy."""

    def check_program(self) -> None:
        """Refuse a program that this machine cannot start."""

    def ordered(self, atoms: Atoms) -> Atoms:
        """Return the atoms in the order of the code's files."""

    def earlier(self, stage: Stage) -> Output | None:
        """Return what an earlier attempt left in the stage's folder, finished or not."""

    def run(self, stage: Stage) -> Output | None:
        """Compute the stage in its folder. None means that only its inputs were written."""


def electronic_method(code: str, settings: RunSettings, cutoff: float) -> dict[str, Any]:
    """Name the settings that decide the energies of any DFT code."""
    names = {"functional", "kpoints", "smearing", "spin", "dipole", "parameters"}
    return {"code": code, "cutoff": settings.cutoff or cutoff, **settings.model_dump(include=names)}
