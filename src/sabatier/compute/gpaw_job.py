"""Compute the stage in the current folder with GPAW. Under MPI, every rank runs this script."""

import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any

import gpaw
import numpy as np
from ase import Atoms
from ase.io.jsonio import decode
from gpaw.mpi import world
from gpaw.new.symmetry import SymmetryAnalysisBug, create_symmetries_object
from gpaw.setup import Setups

from sabatier.compute import ase_stages
from sabatier.compute.gpaw_code import CUTOFF, JOB, RESULT
from sabatier.compute.gpaw_dos import projected_dos
from sabatier.compute.settings import RunSettings, merged
from sabatier.compute.stage import Stage
from sabatier.io.dft.gpaw import read_gpaw
from sabatier.io.dft.output import SCF_STOPPED, Output
from sabatier.io.dft.record import write_record
from sabatier.io.dft.structure import fixed_sites
from sabatier.io.dos.archive import ARCHIVE, write_archive
from sabatier.structures.geometry import Floats


def keywords(stage: Stage) -> dict[str, Any]:
    """Return the arguments of `GPAW`."""
    settings, atoms = stage.settings, stage.atoms
    ours: dict[str, Any] = {
        "mode": {"name": "pw", "ecut": settings.cutoff or CUTOFF},
        "xc": settings.functional,
        "kpts": {"size": stage.mesh, "gamma": True},
        # Of order 0, this is the Gaussian smearing of the other codes.
        "occupations": {"name": "methfessel-paxton", "order": 0, "width": stage.smearing},
        "spinpol": stage.moments is not None,
        "setups": {"default": "paw", **settings.potentials},
    }
    if stage.name == "relax":
        # A fixed atom is not the mirror image of a free one for long.
        ours["symmetry"] = {"extra_ids": np.isin(range(len(atoms)), fixed_sites(atoms)).astype(int).tolist()}
    if stage.has_dipole_layer:
        ours["poissonsolver"] = {"dipolelayer": "xy"}
    if stage.name == "dos":
        electrons = Setups(atoms.numbers, ours["setups"], {}, "PBE").nvalence
        # The top bands converge slowest, so some are computed only to be dropped.
        spare = 2 + len(atoms) // 3
        ours |= {"nbands": stage.dos_bands(electrons) + spare, "convergence": {"bands": -spare}}
    chosen = merged(ours, settings.parameters)
    if chosen["mode"] == "pw":
        chosen["mode"] = ours["mode"]
    elif chosen["mode"] in ("lcao", "fd") or chosen["mode"]["name"] != "pw":
        chosen["mode"] = settings.parameters["mode"]
    if stage.name == "frequencies":
        # Small differences of forces need a tighter density, and displacements break every symmetry.
        chosen = merged({"convergence": {"density": 1e-6}}, chosen) | {"symmetry": {"point_group": False}}
    return chosen


def best_shift(stage: Stage) -> Floats:
    """Return how to move the atoms so that they suit GPAW's origin.

    GPAW uses only the axes and mirrors through the origin, and these can make a run twice as fast.
    Its dipole layer lies at the cell's edge, which must then be the middle of the vacuum.
    """
    atoms = stage.atoms
    centring = atoms.cell[2] * (0.5 - stage.slab_middle) * stage.has_dipole_layer

    def symmetries(shift: Floats) -> int:
        moved = Atoms(atoms.numbers, atoms.positions + shift, cell=atoms.cell, pbc=True)
        try:
            return len(create_symmetries_object(moved))
        except SymmetryAnalysisBug:  # Some operations lie just within its tolerance, and others just beyond.
            return 0

    # An axis is most likely to pass through an adsorbate, a dopant or a single atom.
    rarest = np.argsort(np.bincount(atoms.numbers)[atoms.numbers], kind="stable")[:12]
    origins = (atoms.get_scaled_positions()[rarest] * stage.periodic) @ atoms.cell.array
    return np.asarray(max([centring, *(centring - origins)], key=symmetries))


def log_of(stage: Stage) -> Path:
    """That of a frequency run ends on a displaced structure, so it is hidden with the displacements."""
    folder = Path(ase_stages.DISPLACEMENTS if stage.name == "frequencies" else "")
    folder.mkdir(exist_ok=True)
    return folder / "gpaw.txt"


def compute(stage: Stage) -> Output:
    atoms = stage.atoms
    shift = np.tile(best_shift(stage), (len(atoms), 1))
    if stage.has_dipole_layer:
        # Without periodic images, a slab that straddles the cell's edge would fall apart.
        shift -= np.floor(atoms.cell.scaled_positions(atoms.positions + shift)[:, 2:]) * atoms.cell[2]
    atoms.info[ase_stages.SHIFT] = shift
    atoms.set_initial_magnetic_moments(stage.moments)
    atoms.pbc = stage.periodic if stage.has_dipole_layer else True
    atoms.positions += shift
    calculator = gpaw.GPAW(**keywords(stage), txt=str(log_of(stage)))
    output = ase_stages.compute(stage, calculator)
    if stage.name == "dos":
        dos = projected_dos(calculator, stage.settings.dos_width)
        if world.rank == 0:
            write_archive(Path(ARCHIVE), dos)
    if output.atoms is not None:
        output.atoms.positions -= shift
    return replace(output, fermi_level=calculator.get_fermi_level())


def main() -> None:
    job = decode(Path(JOB).read_text(encoding="utf-8"), always_array=False)
    stage = Stage(job["stage"], Path(), job["atoms"], RunSettings(**job["settings"]))
    try:
        output = compute(stage)
    except gpaw.ConvergenceError:
        output = Output(stage.folder, problem=SCF_STOPPED, atoms=ase_stages.last_step(stage))
    except Exception as error:
        if world.size > 1:
            raise  # The other ranks may be waiting for this one, and only an abort frees them.
        traceback.print_exc()
        output = Output(stage.folder, problem=f"GPAW stopped: {type(error).__name__}: {error}")
    if world.rank == 0:
        settings = output.settings if output.energy is None else read_gpaw(log_of(stage)).settings
        write_record(
            Path(RESULT), replace(output, code="GPAW", version=gpaw.__version__, settings=settings), {}
        )


if __name__ == "__main__":
    main()
