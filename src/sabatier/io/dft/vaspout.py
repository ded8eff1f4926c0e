"""Read VASP 6's vaspout.h5."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from ase import Atoms

from sabatier.core.errors import InputError
from sabatier.io import raw
from sabatier.io.dft.bands import Bands
from sabatier.io.dft.output import CUT_OFF, Output
from sabatier.io.dft.span import Array
from sabatier.io.dft.structure import build_atoms, element, largest_free_force
from sabatier.io.dft.vasp_tags import Tags
from sabatier.io.dft.vasp_verdict import ions_problem, scf_problem

STEPS = "intermediate/ion_dynamics"
NO_SCF = "Before VASP 6.5, vaspout.h5 does not say whether the SCF loop converged."
NO_MODES = "The frequencies are not read from vaspout.h5. Keep OUTCAR or vasprun.xml beside it."

# Returns the part `index` of a dataset, by default all of it, or None where there is no such dataset.
Getter = Callable[..., Any]


def read_vaspout(path: Path) -> Output:
    with _opened(path) as (get, tags):
        version = ".".join(str(get(f"version/{part}")) for part in ("major", "minor", "patch"))
        energies = get(f"{STEPS}/energies")
        if energies is None or not len(energies):
            return Output(path, "VASP", version, tags.kind, CUT_OFF, ionic_steps=0)
        step = 0 if tags.kind == "frequencies" else -1
        named = dict(zip(map(_text, get(f"{STEPS}/energies_tags")), energies.T, strict=True))
        free_energy, energy = named.get("free energy    TOTEN"), named.get("energy(sigma->0)")
        species = [element(_text(label)) or "?" for label in get("input/poscar/ion_types")]
        counts = get("input/poscar/number_ion_types")
        atoms, forces = _atoms(path, get, species, counts, step), get(f"{STEPS}/forces", step)

        cycles = get(f"{STEPS}/oszicar", -1)  # the number of the SCF step, its energy and its change
        problem = CUT_OFF if get("results/positions/scale") is None else None
        if cycles is not None:
            problem = problem or scf_problem(tags, [(cycles[0], cycles[2])])
        if tags.kind == "relaxation" and atoms is not None:
            change = np.diff(energies[-2:, 0])[0] if len(energies) > 1 else None
            problem = problem or ions_problem(tags, len(energies), largest_free_force(atoms, forces), change)
        potcar = _text(get("input/potcar/content") or get("input/potcar/spec") or b"")
        titles = [title.strip() for title in re.findall(r'(?:TITEL  =|"titel": ")([^"\n]*)', potcar)]
        valences = [float(value) for value in re.findall(r"ZVAL += *(\d+\.\d+)", potcar)]
        mesh = [get(f"input/kpoints/nkp{axis}") for axis in "xyz"]
        return Output(
            path,
            "VASP",
            version,
            tags.kind,
            problem,
            doubt=NO_SCF if cycles is None else (NO_MODES if tags.kind == "frequencies" else None),
            ionic_steps=len(energies),
            energy=None if energy is None else _finite(energy[step]),
            free_energy=None if free_energy is None else _finite(free_energy[step]),
            atoms=atoms,
            initial_atoms=_atoms(path, get, species, counts, 0),
            forces=forces,
            fermi_level=_finite(get("results/electron_dos/efermi")),
            magnetic_moments=_moments(get),
            valences=np.repeat(valences, counts) if len(valences) == len(counts) else None,
            settings=tags.settings(
                species, titles, None if None in mesh else tuple(int(n.item()) for n in mesh)
            ),
            knows_constraints=True,
            read_bands=read_bands,
        )


def read_bands(path: Path) -> Bands | None:
    with _opened(path) as (get, _):
        names = ("eigenvalues", "fermiweights", "kpoints_symmetry_weight")
        energies, occupations, weights = (get(f"results/electron_eigenvalues/{name}") for name in names)
        if energies is None or energies.ndim != 3:
            return None
        return Bands(energies, occupations.reshape(energies.shape), weights.reshape(energies.shape[1]))


@contextmanager
def _opened(path: Path) -> Iterator[tuple[Getter, Tags]]:
    from sabatier.io.raw.hdf5 import dataset, open_hdf5  # h5py is slow to import.

    with open_hdf5(path) as file:

        def get(name: str, index: int | tuple[()] = ()) -> Any:
            found = dataset(path, file, name)
            return None if found is None else found[index]

        if get("input/poscar/ion_types") is None:
            raise InputError(
                f"{path}: this HDF5 file is not a vaspout.h5. Give that file, or the run's folder."
            )
        values = {name.upper(): get(f"input/incar/{name}") for name in file["input/incar"]}
        yield get, Tags(path, {name: " ".join(map(_text, np.ravel(value))) for name, value in values.items()})


def _atoms(path: Path, get: Getter, species: list[str], counts: Any, step: int) -> Atoms | None:
    cell, fractions = get(f"{STEPS}/lattice_vectors", step), get(f"{STEPS}/position_ions", step)
    if counts.sum() != len(fractions):
        raise InputError(
            f"{path}: it claims {counts.sum():,} atoms but holds {len(fractions):,}. Copy it again."
        )
    free = get("input/poscar/selective_dynamics_ions")
    return build_atoms(
        np.repeat(species, counts).tolist(), cell, fractions @ cell, None if free is None else free != 0
    )


def _moments(get: Getter) -> Array | None:
    """The axes are the charge and the components of the moment, the atom and the shell."""
    for name in ("moments", "spin_moments/values"):
        if (table := get(f"{STEPS}/magnetism/{name}", -1)) is not None and len(table) > 1:
            moments: Array = table[1:].sum(axis=2).T
            return moments[:, 0] if len(table) == 2 else moments
    return None


def _finite(value: Any) -> float | None:
    return float(value.item()) if value is not None and np.isfinite(value) else None


def _text(value: object) -> str:
    return raw.text(value).strip() if isinstance(value, bytes) else str(value)
