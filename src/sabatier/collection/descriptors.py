"""The descriptor columns: properties of the bare surface at the atoms where its adsorbates bind."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from ase import Atoms

from sabatier.chemistry.elements import element_properties
from sabatier.collection.projections import Source, site_of, sources
from sabatier.collection.selection import Catalyst
from sabatier.core.errors import InputError
from sabatier.electronic import STANDARD_WINDOW, Dos
from sabatier.io.dft import Calculation
from sabatier.structures.geometry import Floats

_LATTICE = [f"lattice_{name}" for name in ("a", "b", "c", "alpha", "beta", "gamma")]

# A value for the whole cell, one for each atom, or None.
_COMPUTED: dict[str, Callable[[Calculation], object]] = {
    "work_function": lambda run: run.work_function,
    "vacuum_level": lambda run: run.vacuum_level,
    "band_gap": lambda run: run.band_gap,
    "band_gap_up": lambda run: run.band_gaps and run.band_gaps[0],
    "band_gap_down": lambda run: run.band_gaps and run.band_gaps[-1],
    "bader_charge": lambda run: run.bader_charges,
    "magnetic_moment": lambda run: run.magnetic_moments,
    "phonon_center": lambda run: run.phonon_dos and run.phonon_dos.centers,
}


@dataclass(frozen=True)
class Site:
    """All that a worker needs to describe one catalyst."""

    surface: Atoms
    atoms: tuple[int, ...]
    sources: tuple[Source, ...]

    @classmethod
    def of(cls, catalyst: Catalyst) -> "Site":
        atoms = sorted({atom for choice in catalyst.best.values() for atom in site_of(choice)})
        return cls(catalyst.surface.bare.atoms, tuple(atoms), tuple(sources(catalyst)))


@dataclass(frozen=True)
class Description:
    """A catalyst's descriptors, and where its DOS is."""

    values: dict[str, float]
    dos_source: Source | None = None
    orbitals: tuple[str, ...] = ()


def describe(site: Site) -> Description:
    """Return each descriptor that the files hold, as the mean over the site's atoms."""
    if not site.atoms:
        return Description({})
    elements = [element_properties(site.surface.symbols[atom]) for atom in site.atoms]
    values = {name: float(np.mean([element[name] for element in elements])) for name in elements[0]}
    values |= dict(zip(_LATTICE, site.surface.cell.cellpar().tolist(), strict=True))
    for source in site.sources:
        for name, found in computed(source, [name for name in _COMPUTED if name not in values]).items():
            values[name] = float(found[list(site.atoms)].mean() if found.ndim else found)
    for source in site.sources:
        if dos := source.dos(site.atoms):
            return Description(values | _d_band(dos), source, dos.orbitals)
    return Description(values)


def computed(source: Source, names: Sequence[str]) -> dict[str, Floats]:
    """Return those of the named values that a run holds: one for the cell, or one for each atom."""
    calculation, found = Calculation(source.run.path, find_constraints=False), {}
    for name in names:
        # A damaged side file, such as a cut-off LOCPOT, costs only its own columns.
        with suppress(InputError):
            if (value := _COMPUTED[name](calculation)) is None:
                continue
            array = np.asarray(value, dtype=float)
            if array.ndim == 0:
                found[name] = array
            elif len(array) == len(source.order):
                ordered = array[list(source.order)]
                # Non-collinear moments are vectors.
                found[name] = np.linalg.norm(ordered, axis=1) if array.ndim == 2 else ordered
    return found


def _d_band(dos: Dos) -> dict[str, float]:
    try:
        both, up, down = (dos.band(None, "d", STANDARD_WINDOW, spin) for spin in (None, "up", "down"))
    except InputError:
        return {}  # It has no d projection, or no points in the window.
    return {
        "d_band_center": both.center,
        "d_band_center_up": up.center,
        "d_band_center_down": down.center,
        "d_band_width": both.width,
        "d_band_filling": both.filling,
        "d_band_upper_edge": both.upper_edge,
    }
