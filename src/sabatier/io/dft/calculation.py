"""One DFT run or one of its files, read only as far as it is asked."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sabatier.core.display import Displayed
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath
from sabatier.io import raw
from sabatier.io.dft.bader import read_bader
from sabatier.io.dft.locpot import read_vacuum_level
from sabatier.io.dft.run import Run
from sabatier.io.dft.span import Array, Span
from sabatier.io.dft.structure import same_sites
from sabatier.io.dft.vasp_inputs import read_valences
from sabatier.io.wavecar import read_wavecar

if TYPE_CHECKING:
    from sabatier.electronic import Cohp, Dos, PhononDos


def read(path: StrPath) -> Calculation:
    """Open a run's folder or any one of its files, compressed or not. Nothing is parsed until asked for."""
    return Calculation(path)


class Calculation(Run, Displayed):
    """A DFT run. Energies are in eV and lengths in Å; an attribute is None where the run has no such value.

    Attributes:
        path: The file or folder that was opened.
        format: What that is: "folder", "outcar", "vasprun", "pw", "doscar", ...
        code: The program that ran, and `version` its version. None if there is no run, as for a POSCAR.
        kind: "static", "relaxation", "frequencies", or "other" for dynamics, NEB and band structures.
        energy: At sigma -> 0, of the last complete ionic step, or of the undisplaced structure in
            a frequency run. `free_energy` includes the smearing entropy, and `energy_file` holds both.
        ionic_steps: How many are complete.
    """

    @cached_property
    def fermi_level(self) -> float | None:
        level = next(
            (output.fermi_level for output in self._outputs() if output.fermi_level is not None), None
        )
        if self.code is not None:
            return level
        if path := self._file("wavecar"):
            return read_wavecar(path).fermi_level
        source = self.dos or self.cohp
        return source.fermi_level if source else None

    @cached_property
    def dos(self) -> Dos | None:
        from sabatier.io.dos import DOS_READERS, read_dos

        ours = {output.path.name for output in self._outputs()}
        for kind in (self.format, *DOS_READERS):
            path = self._file(kind) if kind in DOS_READERS else None
            stale = kind in ("vasprun", "vaspout") and path is not None and path.name not in ours
            if path and not stale and _holds_dos(kind, path):
                return read_dos(path.parent if kind == "projwfc" and self._is_run else path)
        return None

    @cached_property
    def cohp(self) -> Cohp | None:
        from sabatier.io.dos import read_cohp

        path = self._file("cohpcar") or self._file("icohplist")
        return read_cohp(path) if path else None

    @cached_property
    def phonon_dos(self) -> PhononDos | None:
        from sabatier.io.dos import read_phonon_dos

        return read_phonon_dos(path) if (path := self._file("phonopy-dos")) else None

    @cached_property
    def bader_electrons(self) -> Array | None:
        """The valence electrons in each atom's Bader basin."""
        if not (path := self._file("bader")):
            return None
        electrons = read_bader(path)
        if self.atoms and len(self.atoms) != len(electrons):
            raise InputError(
                f"{path}: has {len(electrons)} atoms, but the run has {len(self.atoms)}. Run bader again."
            )
        return electrons

    @cached_property
    def bader_charges(self) -> Array | None:
        """Valence minus `bader_electrons`: positive for an atom that has lost electrons."""
        if (electrons := self.bader_electrons) is None:
            return None
        run = self._whole_run
        valences = next((output.valences for output in run._outputs() if output.valences is not None), None)
        if valences is None and (potcar := run._file("potcar")) and run.atoms:
            valences = read_valences(potcar, run.atoms)
        return (
            None if valences is None or len(valences) != len(electrons) else np.subtract(valences, electrons)
        )

    @cached_property
    def vacuum_level(self) -> float | None:
        """The plateau of the potential above the top of the slab, from a LOCPOT of this structure."""
        if not (path := self._file("locpot")):
            return None
        atoms, level = read_vacuum_level(path)
        return level if self.atoms is None or same_sites(atoms, self.atoms) else None

    @cached_property
    def work_function(self) -> float | None:
        run = self._whole_run
        if self.vacuum_level is None or run.fermi_level is None:
            return None
        matches = not (self.atoms and run.atoms) or same_sites(self.atoms, run.atoms)
        return self.vacuum_level - run.fermi_level if matches else None

    @cached_property
    def _whole_run(self) -> Calculation:
        """An ACF.dat has no valences and a LOCPOT no Fermi level, but the run beside them has."""
        return self if self._is_run else Calculation(self.path.parent)

    def _file(self, kind: str) -> Path | None:
        return self.path if kind == self.format else self._companions.get(kind)


def _holds_dos(kind: str, path: Path) -> bool:
    """VASP begins its files when it starts, and adds the DOS only at the end, if at all."""
    if kind == "doscar":
        return raw.read_head(path).strip().count(b"\n") > 5
    return kind != "vasprun" or bool(Span.of(path).after_last(b"</dos>"))
