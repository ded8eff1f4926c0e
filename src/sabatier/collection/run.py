"""The little that pairing needs from one run, so that thousands fit in memory."""

import math
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from ase import Atoms
from ase.data import chemical_symbols

from sabatier.collection.finding import run_name
from sabatier.collection.method import Method, method_of
from sabatier.core.errors import InputError
from sabatier.io.dft import Calculation
from sabatier.structures.geometry import cut_at_vacuum


@dataclass(frozen=True, eq=False, slots=True)
class Run:
    """A run that could not be read has only a name, a path and a problem.

    Attributes:
        name: Its path from the root of the tree; `file` is that of the file behind `energy`.
        problem: Why it gives no number.
        doubt: Why its files cannot confirm that it converged.
        start: The first structure of a relaxation.
        modes: The frequencies of a finished frequency run, in cm-1.
        moment: The size of the cell's magnetic moment, in μB.
    """

    name: str
    path: Path
    problem: str | None = None
    doubt: str | None = None
    kind: str | None = None
    energy: float = math.nan
    file: str | None = None
    atoms: Atoms | None = None
    start: Atoms | None = None
    modes: tuple[float, ...] = ()
    moment: float | None = None
    method: Method = field(default_factory=dict)
    kpoints: tuple[int, ...] | None = None
    dipole: bool | None = None
    spin_polarized: bool | None = None

    @property
    def has_final_energy(self) -> bool:
        return self.problem is None and self.kind not in ("frequencies", "other")

    @property
    def has_failed(self) -> bool:
        """Whether it got somewhere, but not to convergence."""
        return self.problem is not None and not math.isnan(self.energy)

    @property
    def gives_states(self) -> bool:
        """Whether its DOS samples the whole zone: true of a fixed-density DOS run, not of a band path."""
        return self.has_final_energy or (self.problem is None and self.kind == "other" and bool(self.kpoints))


def read_run(root: Path, path: Path) -> Run:
    """Read one run. What goes wrong becomes its `problem`, since one bad folder must not stop the rest."""
    name = run_name(path, root)
    try:
        return _summarise(Calculation(path, find_constraints=False), name, root)
    except InputError as error:
        # The message starts with the file's whole path, which the run's name makes needless.
        message = str(error).removeprefix(str(path if path.is_dir() else path.parent)).lstrip("/\\: ")
        return Run(name, path, f"It cannot be read: {message}")
    except Exception as error:
        return Run(name, path, f"It cannot be read: {type(error).__name__}, {error}.")


def _summarise(run: Calculation, name: str, root: Path) -> Run:
    if run.code is None:
        return Run(name, run.path, "It holds no output with an energy.")
    # A run that died early still shows, by its first structure, which state is missing.
    atoms = run.atoms or (run.initial_atoms if run.converged is False else None)
    if not atoms:
        return Run(name, run.path, run.problem if run.converged is False else "It holds no final structure.")
    start = run.initial_atoms if run.kind == "relaxation" else None
    is_same_system = start is not None and np.array_equal(start.numbers, atoms.numbers)
    modes = run.frequencies if run.converged is not False else None
    if modes is not None and not np.isfinite(modes).all():
        modes = None
    moment, settings = run.total_magnetization, run.settings
    return Run(
        name=name,
        path=run.path,
        problem=run.problem if run.converged is False else None,
        doubt=run.problem if run.converged is None else None,
        kind=run.kind,
        energy=math.nan if run.energy is None else run.energy,
        file=None if run.energy_file is None else run_name(run.energy_file, root),
        atoms=cut_at_vacuum(atoms),
        start=cut_at_vacuum(start) if start and is_same_system else None,
        modes=() if modes is None else tuple(modes.tolist()),
        moment=None if moment is None else float(np.linalg.norm(moment)),
        method=method_of(
            run.code, settings, (chemical_symbols[number] for number in set(atoms.numbers.tolist()))
        ),
        kpoints=settings.kpoints,
        dipole=settings.dipole,
        spin_polarized=settings.spin_polarized,
    )
