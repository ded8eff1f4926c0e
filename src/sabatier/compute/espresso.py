"""Quantum ESPRESSO: pw.x, and projwfc.x for the DOS. https://www.quantum-espresso.org/Doc/INPUT_PW.html"""

import math
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from ase import Atoms, units
from ase.calculators.calculator import Calculator

from sabatier.compute import ase_stages
from sabatier.compute.folder import checksum, digest
from sabatier.compute.launch import FailedError, launch, need_program
from sabatier.compute.settings import RunSettings, merged
from sabatier.compute.stage import DOS_BOTTOM, DOS_TOP, Stage, electronic_method
from sabatier.core.errors import InputError, listing
from sabatier.io.dft.output import CUT_OFF, Output
from sabatier.io.dft.pw import read_pw
from sabatier.io.dft.pw_settings import RYDBERG
from sabatier.structures.geometry import Floats

CUTOFF = 60 * RYDBERG  # eV
DUAL = 8  # the density's cut-off over the waves', as ultrasoft and PAW potentials need
MOST_SPECIES = 10  # of pw.x
INPUT, LOG, PROJECTION_LOG, SCRATCH = "pw.in", "pw.out", "projwfc.out", ".scratch"
NAMELISTS = ("control", "system", "electrons", "ions", "cell")


@dataclass(frozen=True)
class Espresso:
    """`command` starts pw.x, and `library` is the folder of the UPF files."""

    command: tuple[str, ...]
    library: Path

    def method(self, settings: RunSettings, elements: Collection[str]) -> dict[str, Any]:
        if not any(Path(word).name == "pw.x" for word in self.command):
            raise InputError('The command must name pw.x, as in --command "mpirun -n 8 pw.x".')
        for name, table in settings.parameters.items():
            if name not in NAMELISTS or not isinstance(table, dict):
                raise InputError(
                    f"The parameter {name!r} is not a namelist of pw.x. Put it in a table such as "
                    f"[parameters.system]; there are {listing(NAMELISTS)}."
                )
        files = {symbol: self._potential(symbol, settings) for symbol in elements}
        potentials = {
            f"potential of {symbol}": f"{path.name} {checksum(path)}" for symbol, path in files.items()
        }
        return electronic_method("espresso", settings, CUTOFF) | potentials

    def check_program(self) -> None:
        need_program(self.command, "Install Quantum ESPRESSO, or say how to start pw.x with --command.")

    def ordered(self, atoms: Atoms) -> Atoms:
        return atoms

    def earlier(self, stage: Stage) -> Output | None:
        if not (stage.folder / LOG).exists():
            return None
        output, projection = _read(stage), stage.folder / PROJECTION_LOG
        is_projected = projection.exists() and b"JOB DONE" in projection.read_bytes()
        if stage.name == "dos" and not output.problem and not is_projected:
            return replace(output, problem=CUT_OFF)
        return output

    def run(self, stage: Stage) -> Output:
        if stage.name == "frequencies":
            forces = _Forces(self, stage)
            return replace(ase_stages.compute(stage, forces), **forces.origin)
        try:
            output = self._pw(stage)
            if stage.name == "dos" and not output.problem and output.fermi_level is not None:
                self._project(stage, output.fermi_level)
        finally:
            shutil.rmtree(stage.folder / SCRATCH, ignore_errors=True)  # Wavefunctions take gigabytes.
        return output

    def single_point(self, stage: Stage) -> Output:
        """Return the forces at one displacement, from an earlier attempt if it got that far."""
        stage.folder.mkdir(parents=True, exist_ok=True)
        output = self.earlier(stage)
        if output is None or output.problem:
            output = self._pw(stage)
            shutil.rmtree(stage.folder / SCRATCH, ignore_errors=True)
        if output.problem:
            raise FailedError(f"{output.problem} See {stage.folder / LOG}.")
        return output

    def write_input(self, stage: Stage) -> None:
        from ase.io.espresso import write_espresso_in

        atoms = stage.atoms.copy()
        files = {symbol: self._potential(symbol, stage.settings) for symbol in set(atoms.symbols)}
        atoms.set_initial_magnetic_moments(
            None if stage.moments is None else _polarisations(stage.moments, atoms, files)
        )
        with (stage.folder / INPUT).open("w", encoding="utf-8") as file:
            write_espresso_in(
                file,
                atoms,
                input_data=merged(self._namelists(stage, files), stage.settings.parameters),
                pseudopotentials={symbol: path.name for symbol, path in files.items()},
                kpts=stage.mesh if stage.periodic.any() else None,  # None is Γ with real wavefunctions.
            )

    def _pw(self, stage: Stage) -> Output:
        self.write_input(stage)
        log = stage.folder / LOG
        try:
            launch([*self.command, "-in", INPUT], stage, LOG)
        except FailedError as error:
            # pw.x also exits with an error when it runs out of steps, and its log says which.
            if (output := _read(stage)).problem not in (None, CUT_OFF):
                return output
            stated = re.search(r"Error in routine.*\n(.*)", log.read_text(errors="replace"))
            raise FailedError(f"{stated[1].strip()}. {error}" if stated else str(error)) from error
        return _read(stage)

    def _project(self, stage: Stage, fermi_level: float) -> None:
        width = stage.settings.dos_width
        (stage.folder / "projwfc.in").write_text(
            f"&projwfc\n  outdir = '{SCRATCH}'\n  filpdos = 'pw'\n  lsym = .true.\n  ngauss = 0\n"
            # Its Gaussian is exp(-x² / degauss²), with degauss in Ry and the rest in eV.
            f"  degauss = {width * math.sqrt(2) / RYDBERG:.8f}\n  DeltaE = {width / 5:.6f}\n"
            f"  Emin = {fermi_level + DOS_BOTTOM:.4f}\n  Emax = {fermi_level + DOS_TOP:.4f}\n/\n"
        )
        command = [str(Path(w).with_name("projwfc.x")) if Path(w).name == "pw.x" else w for w in self.command]
        launch([*command, "-in", "projwfc.in"], stage, PROJECTION_LOG)

    def _namelists(self, stage: Stage, files: dict[str, Path]) -> dict[str, Any]:
        settings = stage.settings
        cutoff = (settings.cutoff or CUTOFF) / RYDBERG
        control = {"calculation": "scf", "outdir": SCRATCH, "pseudo_dir": str(self.library), "tprnfor": True}
        system = {"ecutwfc": cutoff, "ecutrho": DUAL * cutoff, "input_dft": settings.functional}
        system |= {"occupations": "smearing", "smearing": "gaussian", "degauss": stage.smearing / RYDBERG}
        electrons: dict[str, Any] = {"conv_thr": 1e-8, "mixing_beta": 0.3, "electron_maxstep": 200}
        if stage.periodic.sum() == 2:
            electrons["mixing_mode"] = "local-TF"
        if stage.moments is not None:
            system["nspin"] = 2
        if stage.has_dipole_layer:
            control |= {"tefield": True, "dipfield": True}
            system |= {"edir": 3, "eamp": 0.0, "eopreg": 0.05, "emaxpos": (stage.slab_middle + 0.475) % 1}
        if stage.name == "relax":
            # Its limit is on each component, and ours on the length of the force.
            limit = settings.fmax / math.sqrt(3) * units.Bohr / RYDBERG
            control |= {"calculation": "relax", "forc_conv_thr": limit, "nstep": settings.steps}
        if stage.name == "frequencies":
            electrons["conv_thr"] = 1e-10
        if stage.name == "dos":
            valences = {symbol: _valence(path) for symbol, path in files.items()}
            system["nbnd"] = stage.dos_bands(sum(valences[symbol] for symbol in stage.atoms.symbols))
            electrons["diago_full_acc"] = True
        return {"control": control, "system": system, "electrons": electrons}

    def _potential(self, symbol: str, settings: RunSettings) -> Path:
        if name := settings.potentials.get(symbol):
            if Path(name).name != name or not (self.library / name).is_file():
                raise InputError(f"{self.library} has no file {name!r} for {symbol}. Correct [potentials].")
            return self.library / name
        pattern = re.compile(rf"(?i){symbol}(?:[._-].*)?\.upf")
        found = sorted(path for path in self.library.iterdir() if pattern.fullmatch(path.name))
        if len(found) != 1:
            what = f"several UPF files ({listing(path.name for path in found)})" if found else "no UPF file"
            raise InputError(
                f"{self.library} has {what} for {symbol}. Name one under [potentials] in the settings."
            )
        return found[0]


class _Forces(Calculator):
    """Lets ASE drive pw.x through finite displacements, each in a folder of its own."""

    implemented_properties: ClassVar[list[str]] = ["energy", "forces"]  # type: ignore[misc]

    def __init__(self, code: Espresso, stage: Stage) -> None:
        Calculator.__init__(self)
        self.code, self.stage = code, stage
        self.origin: dict[str, Any] = {}

    def calculate(self, atoms: Any = None, properties: Any = None, system_changes: Any = None) -> None:
        Calculator.calculate(self, atoms)
        folder = self.stage.folder / ase_stages.DISPLACEMENTS / digest(atoms.positions.round(6).tolist())
        output = self.code.single_point(replace(self.stage, folder=folder, atoms=atoms))
        self.results = {"energy": output.energy, "forces": output.forces}
        self.origin = {"code": output.code, "version": output.version, "settings": output.settings}


def _read(stage: Stage) -> Output:
    """The log of pw.x lists its k-points, but not the mesh that they came from."""
    output = read_pw(stage.folder / LOG)
    return replace(output, settings=replace(output.settings, kpoints=stage.mesh))


def _polarisations(moments: Floats, atoms: Atoms, files: dict[str, Path]) -> Floats:
    """Turn moments into shares of the valence electrons, each of which makes a species of pw.x."""
    valences = {symbol: _valence(path) for symbol, path in files.items()}
    shares = moments / [valences[symbol] for symbol in atoms.symbols]
    if len(set(zip(atoms.numbers, shares, strict=True))) > MOST_SPECIES:
        # The moments of a finished run all differ. What a start needs is each element's up and down.
        kinds = np.unique(3 * atoms.numbers + np.sign(moments.round(1)), return_inverse=True)[1]
        shares = (np.bincount(kinds, shares) / np.bincount(kinds))[kinds]
    # A start with one spin nearly empty can stall the SCF loop, as it does for the H atom.
    return np.asarray(shares.clip(-0.5, 0.5))


def _valence(path: Path) -> float:
    """Read the valence from a UPF file of version 2 or 1."""
    found = re.search(rb'z_valence\s*=\s*"\s*([^"\s]+)|(\S+)\s+Z valence', path.read_bytes())
    if not found:
        raise InputError(f"{path} does not state its valence. Give a UPF file.")
    return float(found[1] or found[2])
