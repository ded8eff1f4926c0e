"""VASP: complete inputs, launched by the user's command. https://www.vasp.at/wiki/"""

import gzip
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms

from sabatier.compute.folder import checksum
from sabatier.compute.launch import FailedError, launch, need_program
from sabatier.compute.settings import RunSettings, misspelt_element
from sabatier.compute.stage import Stage, electronic_method
from sabatier.core.errors import InputError, suggest
from sabatier.io.dft.outcar import read_outcar
from sabatier.io.dft.output import Output
from sabatier.io.dft.vasp_inputs import read_valences

CUTOFF = 450.0  # eV
FUNCTIONALS: dict[str, dict[str, Any]] = {
    "PBE": {"GGA": "PE"},
    "RPBE": {"GGA": "RP"},
    "revPBE": {"GGA": "RE"},
    "PBEsol": {"GGA": "PS"},
    "r2SCAN": {"METAGGA": "R2SCAN"},
}
# Tags with a value for each species, which the user gives as a table by element, and the value of the rest.
BY_SPECIES = {"LDAUL": -1, "LDAUU": 0, "LDAUJ": 0}
# One value for all stages would turn a frequency or DOS run into something else.
OF_RELAXATION = {"IBRION", "NSW", "POTIM", "EDIFFG", "ISIF"}


@dataclass(frozen=True)
class Vasp:
    """Without a `command`, only inputs are written. `library` holds a folder for each POTCAR."""

    command: tuple[str, ...] | None
    library: Path

    def method(self, settings: RunSettings, elements: Collection[str]) -> dict[str, Any]:
        if settings.functional not in FUNCTIONALS:
            raise InputError(
                f"There are no VASP tags for {settings.functional}. "
                f"{suggest(settings.functional, FUNCTIONALS)} For another, give its tags under [parameters]."
            )
        for tag, value in settings.parameters.items():
            if (tag.upper() in BY_SPECIES) != isinstance(value, dict) or tag.upper() == "MAGMOM":
                raise InputError(
                    f"The tag {tag} cannot take {value!r}, since the species differ between structures. Give "
                    "LDAUL, LDAUU and LDAUJ by element, as in LDAUU = {Fe = 4}; moments are the structure's."
                )
            if isinstance(value, dict) and (fault := misspelt_element(value)):
                raise InputError(f"The tag {tag}: {fault}")
        files = {symbol: self._potential(symbol, settings) for symbol in elements}
        potentials = {
            f"potential of {s}": f"{path.parent.name} {checksum(path)}" for s, path in files.items()
        }
        return electronic_method("vasp", settings, CUTOFF) | potentials

    def check_program(self) -> None:
        if self.command:
            need_program(self.command, "Correct --command, or load VASP's module first.")

    def ordered(self, atoms: Atoms) -> Atoms:
        """Gather each element into one block, in the order in which they first appear."""
        _, firsts, species = np.unique(atoms.numbers, return_index=True, return_inverse=True)
        gathered: Atoms = atoms[np.argsort(firsts[species], kind="stable")]
        return gathered

    def earlier(self, stage: Stage) -> Output | None:
        return read_outcar(path) if (path := stage.folder / "OUTCAR").exists() else None

    def run(self, stage: Stage) -> Output | None:
        self.write_inputs(stage)
        if self.command is None:
            return None
        launch(self.command, stage, "vasp.stdout")
        if (output := self.earlier(stage)) is None:
            raise FailedError(f"The command left no OUTCAR. See {stage.folder / 'vasp.stdout'}.")
        return output

    def write_inputs(self, stage: Stage) -> None:
        from ase.constraints import FixAtoms
        from ase.io.vasp import write_vasp

        atoms, folder = stage.atoms.copy(), stage.folder
        if stage.name == "frequencies":
            # IBRION = 5 displaces the atoms that selective dynamics leaves free.
            atoms.set_constraint(FixAtoms(np.setdiff1d(range(len(atoms)), stage.vibrating)))
        write_vasp(folder / "POSCAR", atoms, direct=True)
        paths = [self._potential(symbol, stage.settings) for symbol in dict.fromkeys(atoms.symbols)]
        parts = [gzip.decompress(p.read_bytes()) if p.suffix == ".gz" else p.read_bytes() for p in paths]
        (folder / "POTCAR").write_bytes(b"".join(parts))
        (folder / "KPOINTS").write_text(f"Centred on Gamma\n0\nGamma\n{_text(stage.mesh)}\n0 0 0\n")
        # Last, since an INCAR tells that the inputs are complete.
        tags = _tags(stage)
        (folder / "INCAR").write_text("".join(f"{tag} = {_text(value)}\n" for tag, value in tags.items()))

    def _potential(self, symbol: str, settings: RunSettings) -> Path:
        from ase.calculators.vasp.setups import get_default_setups

        name = settings.potentials.get(symbol) or symbol + get_default_setups()["recommended"].get(symbol, "")
        for file in ("POTCAR", "POTCAR.gz"):
            if (path := self.library / name / file).is_file():
                return path
        raise InputError(
            f"{self.library} has no {name}/POTCAR. Give the folder of your POTCAR library with --potentials, "
            f'or name another in the settings: [potentials] {symbol} = "..."'
        )


def _tags(stage: Stage) -> dict[str, Any]:
    settings = stage.settings
    tags = {**FUNCTIONALS[settings.functional], "ENCUT": settings.cutoff or CUTOFF, "PREC": "Accurate"}
    tags |= {"EDIFF": 1e-6, "NELM": 200, "ALGO": "Normal", "LASPH": True, "LREAL": False}
    tags |= {"ISMEAR": 0, "SIGMA": stage.smearing, "LWAVE": False, "LCHARG": False, "LORBIT": 11}
    tags |= {"ISPIN": 1} if stage.moments is None else {"ISPIN": 2, "MAGMOM": stage.moments.tolist()}
    if stage.has_dipole_layer:
        tags |= {"LDIPOL": True, "IDIPOL": 3, "DIPOL": [0.5, 0.5, round(stage.slab_middle, 4)]}
    tags |= _stage_tags(stage)
    for key, value in settings.parameters.items():
        if isinstance(value, dict):
            rest = BY_SPECIES[key.upper()]
            tags[key.upper()] = [value.get(symbol, rest) for symbol in dict.fromkeys(stage.atoms.symbols)]
        elif stage.name == "relax" or key.upper() not in OF_RELAXATION:
            tags[key.upper()] = value
    if tags.get("LDAU"):
        # The mixer must see the d or f shell that U acts on. All runs get the same, as they share a method.
        shells = next((value for key, value in settings.parameters.items() if key.upper() == "LDAUL"), {})
        tags.setdefault("LMAXMIX", 6 if isinstance(shells, dict) and 3 in shells.values() else 4)
    return tags


def _stage_tags(stage: Stage) -> dict[str, Any]:
    settings = stage.settings
    if stage.name == "relax":
        return {"IBRION": 2, "ISIF": 2, "NSW": settings.steps, "EDIFFG": -settings.fmax}
    if stage.name == "frequencies":
        return {"IBRION": 5, "NSW": 1, "NFREE": 2, "POTIM": settings.displacement, "EDIFF": 1e-7, "ISYM": 0}
    valences = read_valences(stage.folder / "POTCAR", stage.atoms)
    if valences is None:
        raise FailedError(f"{stage.folder / 'POTCAR'} is not that of its elements. Check the library.")
    return {"IBRION": -1, "NSW": 0, "NEDOS": 4000, "NBANDS": stage.dos_bands(valences.sum())}


def _text(value: object) -> str:
    if isinstance(value, list | tuple):
        return " ".join(map(_text, value))
    return (".TRUE." if value else ".FALSE.") if isinstance(value, bool) else str(value)
