"""What a run says of each of its atoms. NaN stands where it says nothing."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sabatier.collection.descriptors import computed
from sabatier.collection.projections import Source
from sabatier.core.errors import InputError
from sabatier.electronic import Dos
from sabatier.structures.geometry import Floats

LOW, HIGH = -10.0, 2.0  # eV; the window of Lunger et al., arXiv:2305.19930
_WINDOW = f"in eV, from {LOW:g} to {HIGH:g} eV about the Fermi level, or the valence band's top in a gap"
REFERENCES = {
    "bader_charge": "net Bader charge, in e, positive for a cation",
    "magnetic_moment": "magnetic moment, in μB, with the run's own sign",
    "abs_magmom": "size of the magnetic moment, in μB",
    "d_band_center": f"mean energy of the d states, {_WINDOW}",
    "d_band_width": f"standard deviation of the d states, {_WINDOW}",
    "o2p_center": f"mean energy of oxygen's p states, {_WINDOW}",
    "o2p_width": f"standard deviation of oxygen's p states, {_WINDOW}",
    "phonon_center": "mean frequency of the atom's phonon DOS, in THz",
}
# The shell of each band, and the atomic numbers that have it: Sc to Zn, Y to Cd and La to Hg, and O.
_BANDS = {"d_band": ("d", [*range(21, 31), *range(39, 49), *range(57, 81)]), "o2p": ("p", [8])}
_EMPTY = 0.01  # of the highest density in the window
_SLACK = 0.1  # eV; about a grid step


def site_labels(sources: list[Source], numbers: NDArray[np.int_]) -> dict[str, Floats]:
    """Return each label that some run of one geometry holds. The first run that has it gives it."""
    found: dict[str, Floats] = {}
    for source in sources:
        wanted = ["bader_charge", "phonon_center"]
        if source.run.spin_polarized is not False:
            wanted.append("magnetic_moment")
        found |= computed(source, [name for name in wanted if name not in found])
        if not any(name.startswith(tuple(_BANDS)) for name in found) and (dos := source.dos(None)):
            found |= {name: values[list(source.order)] for name, values in _of_run(dos, source, numbers)}
    if "magnetic_moment" in found:
        found["abs_magmom"] = np.abs(found["magnetic_moment"])
    return found


def _of_run(dos: Dos, source: Source, numbers: NDArray[np.int_]) -> Iterator[tuple[str, Floats]]:
    # A DOS with other sites than the structure was left behind by another run.
    if max(dos.sites, default=len(numbers)) < len(numbers):
        yield from band_labels(dos, numbers[np.argsort(source.order)]).items()


def band_labels(dos: Dos, numbers: NDArray[np.int_]) -> dict[str, Floats]:
    """Return the centre and width of each metal's d band and each oxygen's p band.

    A band that the grid cuts short has no label, since its centre would be that of another window.
    """
    dos = replace(dos, energies=dos.energies - _top_of_filled_states(dos))
    if dos.energies[-1] < HIGH - _SLACK:
        return {}
    found = {}
    for name, (shell, elements) in _BANDS.items():
        values = np.full((2, len(numbers)), np.nan)
        for site in np.intersect1d(np.flatnonzero(np.isin(numbers, elements)), dos.sites).tolist():
            with suppress(InputError):  # The DOS lacks this shell.
                density = dos.density(site, shell)
                if dos.energies[0] < LOW + _SLACK or density[0] <= _EMPTY * density.max():
                    band = dos.band(site, shell, (LOW, HIGH))
                    values[:, site] = band.center, band.width
        if np.isfinite(values).any():
            found[f"{name}_center"], found[f"{name}_width"] = values
    return found


def _top_of_filled_states(dos: Dos) -> float:
    """Return 0 for a metal. In a gap, each code leaves the Fermi level somewhere else."""
    below = (dos.energies >= LOW) & (dos.energies <= 0)
    total = (dos.density() if dos.total is None else dos.total.sum(axis=0))[below]
    filled = dos.energies[below][total > _EMPTY * total.max(initial=0)]
    return float(filled[-1]) if len(filled) and filled[-1] < dos.energies[below][-1] - _SLACK else 0.0
