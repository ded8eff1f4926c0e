"""Rows for a DOS model, straight from a finished run of a bare surface."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from sabatier.chemistry.species import adsorbate_name
from sabatier.collection.site_curves import GRID, channel_names, shared_orbitals, site_curves
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.electronic import Dos
from sabatier.electronic.selection import Sites, site_ranges
from sabatier.io.dataset import LABELS, DosLayout
from sabatier.io.dos import DOS_READERS, read_dos
from sabatier.io.raw import find_files, identify
from sabatier.learning.dos.learner import SITE_ELEMENTS, DosLearner
from sabatier.learning.dos.reading import cut_at
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Learner
from sabatier.learning.provenance import Provenance
from sabatier.learning.reading import Data
from sabatier.learning.sources import EXAMPLES

MOST_ATOMS = 16
_CODES = {
    "doscar": "VASP",
    "vasprun": "VASP",
    "vaspout": "VASP",
    "doscar-lobster": "LOBSTER",
    "dos-archive": "GPAW",
}


def site_examples(
    run: Data | Dos, sites: Sites, adsorbates: str | Sequence[str] = "", fermi_level: float | None = None
) -> Examples:
    """Return one row for each adsorbate, named after it, with the DOS of the atoms that it would bind to.

    Args:
        run: A run's folder or DOS file, or a DOS that is already read.
        sites: The site's atoms: an index from 0, a range ("4-7"), an element, or a list of them.
        adsorbates: Names such as "OH" or "*OH". A model of one unnamed adsorbate needs none.
        fermi_level: In place of the files' own, on the code's scale.
    """
    dos = _read(run, sites, fermi_level)
    if len(dos.sites) > (1 if sites is None else MOST_ATOMS):
        raise InputError(
            f"{dos.source}: name the 1 to {MOST_ATOMS} atoms that the adsorbate binds to, as in --sites 8 9, "
            f"and not all of {site_ranges(dos.sites)}."
        )
    given = [adsorbates] if isinstance(adsorbates, str) else adsorbates or [""]
    names = list(dict.fromkeys(name and adsorbate_name(name).removeprefix("*") for name in given))
    orbitals, grid = shared_orbitals([dos.orbitals]), _grid_for(dos)
    curves = site_curves(dos.resample(grid), dos.sites, len(dos.sites), orbitals)
    source, code = dos.source if isinstance(run, Dos) else str(run), _code(dos)
    labels = pd.DataFrame({"id": [name or "site" for name in names], "group": source, "adsorbate": names})
    return Examples(
        labels.assign(**{SITE_ELEMENTS: " ".join(dos.elements or ())}),
        dos=np.repeat(curves[None], len(names), axis=0),
        layout=DosLayout(grid, channel_names(len(dos.sites), orbitals)),
        source=source,
        provenance=Provenance(method={"code": code} if code else {}),
        notes=dos.notes,
    )


def without_sites(
    learner: Learner[Any, Any], data: Data | Dos, adsorbates: object, fermi_level: float | None
) -> Data:
    """Return data for which no sites were named, unless they or the options need them."""
    is_path = isinstance(data, str | os.PathLike)
    if isinstance(data, Dos) or (is_path and isinstance(learner, DosLearner) and _holds_dos(str(data))):
        source = data.source if isinstance(data, Dos) else data
        raise InputError(
            f"{source} is one run. Name the atoms that the adsorbate binds to, as in --sites 8 9."
        )
    if adsorbates or fermi_level is not None:
        option = "--adsorbate" if adsorbates else "--fermi-level"
        raise InputError(f"{option} is for a DOS model and a DFT run. Name the site's atoms with --sites.")
    return data


def _holds_dos(run: str) -> bool:
    if (path := dos_folder(run)).is_dir():
        return not (path / LABELS).exists() and not find_files(path).keys().isdisjoint(DOS_READERS)
    return path.is_file() and identify(path) in DOS_READERS


def _read(run: Data | Dos, sites: Sites, fermi_level: float | None) -> Dos:
    if isinstance(run, Dos) and fermi_level is None:
        return run.select(sites)
    if isinstance(run, Dos):
        raise InputError(f"{run.source} is already read. Give the Fermi level to read_dos.")
    if not isinstance(run, str | os.PathLike) or Path(run, LABELS).exists() or _is_example(run):
        raise InputError("--sites is for a DFT run. A data set's rows have their sites, so leave it out.")
    return read_dos(dos_folder(run), sites, fermi_level=fermi_level)


def _is_example(name: StrPath) -> bool:
    return not Path(name).exists() and Path(EXAMPLES, name, LABELS).exists()


def _grid_for(dos: Dos) -> Floats:
    """Begin where the run does if that cuts through its bands. Zeros below would hide the cut."""
    cut = cut_at(dos.densities.reshape(1, -1, len(dos.energies)).astype(np.float32), dos.energies)[0]
    return GRID[min(cut, 0) <= GRID] if cut == dos.energies[0] else GRID


def dos_folder(run: StrPath) -> Path:
    """`sabatier run` keeps each stage of a structure in a folder of its own."""
    return Path(run, "dos") if Path(run, "dos").is_dir() else Path(run)


def _code(dos: Dos) -> str | None:
    """Return the program that wrote a DOS, which its file's format shows even without the rest of the run."""
    path = Path(dos.source)
    if ".pdos_" in path.name:
        return "Quantum ESPRESSO"
    return _CODES.get(identify(path) or "") if path.is_file() else None
