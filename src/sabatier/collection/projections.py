"""Find a bare surface's electronic structure among its runs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from ase import Atoms

from sabatier.collection.method import differences
from sabatier.collection.run import Run
from sabatier.collection.selection import Catalyst, Choice
from sabatier.core.errors import InputError
from sabatier.electronic import Dos
from sabatier.io.dos import read_dos
from sabatier.structures.overlay import overlay


@dataclass(frozen=True)
class Source:
    """A run of a bare surface. `order` gives its index for each atom of the surface."""

    run: Run
    order: tuple[int, ...]

    def indices(self, atoms: Sequence[int]) -> list[int]:
        return [self.order[atom] for atom in atoms]

    def dos(self, atoms: Sequence[int] | None) -> Dos | None:
        """Return the DOS of these atoms in this order, or of all in the run's, or None if it has none."""
        try:
            dos = read_dos(self.run.path, None if atoms is None else self.indices(atoms))
        except InputError:
            return None
        return None if dos.fermi_level is None else dos


def sources(catalyst: Catalyst) -> Iterator[Source]:
    """Return the runs at the geometry and method of the bare surface's energy, the static ones first."""
    bare = catalyst.bare
    runs = next(c.runs for c in catalyst.surface.configurations if bare in c.runs)
    return sources_at(catalyst.surface.bare.atoms, runs, bare)


def sources_at(atoms: Atoms, runs: Sequence[Run], lead: Run) -> Iterator[Source]:
    """Yield those of the runs at the geometry of `atoms` that share the method of `lead`."""
    alike = [run for run in runs if run.gives_states and not differences(run.method, lead.method)]
    for run in sorted(alike, key=lambda run: (run.kind == "relaxation", run is not lead)):
        if run.atoms is atoms:
            yield Source(run, tuple(range(len(atoms))))
        elif run.atoms is not None and (found := overlay(atoms, run.atoms, search=False)):
            yield Source(run, tuple(np.argsort(found.bare_index).tolist()))


def site_of(choice: Choice) -> tuple[int, ...]:
    """Return the atoms of the bare surface that an adsorbate binds to, the nearest first."""
    state = choice.state
    return tuple(dict.fromkeys(state.overlay.bare_index[list(state.adsorbate.site_atoms)].tolist()))
