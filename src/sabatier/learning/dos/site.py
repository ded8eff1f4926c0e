"""Rows for a DOS model, straight from a finished run of a bare surface."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from sabatier.chemistry.species import adsorbate_name
from sabatier.collection.site_curves import GRID, channel_names, shared_orbitals, site_curves
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.electronic import Dos
from sabatier.electronic.selection import Sites, site_ranges
from sabatier.io.dataset import DosLayout
from sabatier.io.dos import read_dos
from sabatier.io.raw import identify
from sabatier.learning.examples import Examples
from sabatier.learning.provenance import Provenance

MOST_ATOMS = 16
_CODES = {
    "doscar": "VASP",
    "vasprun": "VASP",
    "vaspout": "VASP",
    "doscar-lobster": "LOBSTER",
    "dos-archive": "GPAW",
}


def site_examples(run: StrPath | Dos, sites: Sites, adsorbates: Sequence[str] = ("",)) -> Examples:
    """Return one row for each adsorbate, named after it, with the DOS of the atoms that it would bind to.

    Args:
        run: A run's folder or DOS file, or a DOS that is already read.
        sites: The site's atoms: an index from 0, a range ("4-7"), an element, or a list of them.
        adsorbates: Names such as "OH" or "*OH". A model of one unnamed adsorbate needs none.
    """
    dos = run.select(sites) if isinstance(run, Dos) else read_dos(dos_folder(run), sites)
    if not 0 < len(dos.sites) <= MOST_ATOMS or (sites is None and len(dos.sites) > 1):
        raise InputError(
            f"{dos.source}: name the 1 to {MOST_ATOMS} atoms that the adsorbate binds to, as in --sites 8 9. "
            f"Atoms with a DOS: {site_ranges(dos.sites) or 'none'}."
        )
    names = list(
        dict.fromkeys(name and adsorbate_name(name).removeprefix("*") for name in adsorbates or [""])
    )
    orbitals = shared_orbitals([dos.orbitals])
    curves = site_curves(dos.resample(GRID), dos.sites, len(dos.sites), orbitals)
    source, code = (dos.source, None) if isinstance(run, Dos) else (str(run), _code(dos))
    return Examples(
        pd.DataFrame({"id": [name or "site" for name in names], "group": source, "adsorbate": names}),
        dos=np.repeat(curves[None], len(names), axis=0),
        layout=DosLayout(GRID, channel_names(len(dos.sites), orbitals)),
        source=source,
        provenance=Provenance(method={"code": code} if code else {}),
        notes=dos.notes,
    )


def dos_folder(run: StrPath) -> Path:
    """`sabatier run` keeps each stage of a structure in a folder of its own."""
    return Path(run, "dos") if Path(run, "dos").is_dir() else Path(run)


def _code(dos: Dos) -> str | None:
    """Return the program that wrote a DOS, which its file's format shows even without the rest of the run."""
    path = Path(dos.source)
    return "Quantum ESPRESSO" if ".pdos_" in path.name else _CODES.get(identify(path) or "")
