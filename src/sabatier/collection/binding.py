"""What holds a single atom: its energy against the free atom and against the bulk metal."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd
from ase.data import atomic_numbers, ground_state_magnetic_moments

from sabatier.collection.configuration import Configuration
from sabatier.collection.ledger import Ledger
from sabatier.collection.method import Method, differences
from sabatier.collection.names import single_atom
from sabatier.collection.run import Run
from sabatier.collection.selection import MAGNETIC, Catalyst, final_run
from sabatier.collection.state import SAME_CELL
from sabatier.structures.overlay import IN_PLACE, overlay

_FERROMAGNETS = ("Fe", "Co", "Ni", "Gd")


class Binding:
    """The runs that a single atom may be measured against, by formula."""

    def __init__(self, configurations: Iterable[Configuration], method: Method, ledger: Ledger) -> None:
        self._method, self._ledger = method, ledger
        self._by_counts: dict[bytes, list[Configuration]] = defaultdict(list)
        self._atoms: dict[str, list[Configuration]] = defaultdict(list)
        self._crystals: dict[str, list[Configuration]] = defaultdict(list)
        for configuration in configurations:
            atoms = configuration.atoms
            if not atoms.pbc.all():
                self._by_counts[configuration.counts.tobytes()].append(configuration)
                if len(atoms) == 1 and not atoms.pbc.any():
                    self._atoms[atoms.symbols[0]].append(configuration)
            elif configuration.counts.max() == len(atoms):
                self._crystals[atoms.symbols[0]].append(configuration)

    def table(self, catalysts: Sequence[Catalyst]) -> pd.DataFrame:
        """Give `Ebind` (negative is bound), `Ec` and `metal_formation_energy`, as far as the runs allow."""
        return pd.DataFrame([self._row(catalyst) for catalyst in catalysts])

    def _row(self, catalyst: Catalyst) -> dict[str, object]:
        site = single_atom(catalyst.surface)
        if site is None or not (self._atoms[site[0]] or self._crystals[site[0]]):
            return {}
        metal, bare = site[0], catalyst.bare
        support = self._lowest(self._supports(catalyst, metal), catalyst, needs_spin=False)
        if support is None:
            finding = "No usable run holds the same cell without its metal atom, so stability is not assessed"
            self._ledger.note(finding, catalyst.name)
            return {}
        is_open_shell = ground_state_magnetic_moments[atomic_numbers[metal]] > 0
        atom = self._lowest(self._atoms[metal], catalyst, needs_spin=is_open_shell)
        crystal = self._lowest(self._crystals[metal], catalyst, needs_spin=metal in _FERROMAGNETS)
        if atom is None and crystal is None:
            return {}

        held, found = bare.energy - support.energy, {}
        if atom:
            # A table's Ebind has one sign, and a positive one would pass for the other convention.
            found["Ebind"] = min(held - atom.energy, 0.0)
            if held > atom.energy:
                self._ledger.note("The metal atom does not bind, so Ebind is 0", catalyst.name)
        if crystal:
            found["metal_formation_energy"] = held - _per_atom(crystal)
        if atom and crystal:
            found["Ec"] = atom.energy - _per_atom(crystal)
        # Spin on the support alone is no loss, since the metal may close its broken bonds.
        lacks_spin = support.spin_polarized is False and bare.spin_polarized
        if lacks_spin or (support.kpoints, support.dipole) != (bare.kpoints, bare.dipole):
            finding = "The emptied support has another k-point mesh, dipole correction or spin setting"
            self._ledger.note(f"{finding}, which costs accuracy", catalyst.name)
        used = {role: run for role, run in {"support": support, "atom": atom, "bulk": crystal}.items() if run}
        for run in used.values():
            self._ledger.use(run)
        return {**found, **{f"{role}_run": run.name for role, run in used.items()}}

    def _supports(self, catalyst: Catalyst, metal: str) -> list[Configuration]:
        """Find the catalyst's own cell with the metal atom gone and every other atom about in its place."""
        whole = next(c for c in catalyst.surface.configurations if catalyst.bare in c.runs)
        counts = whole.counts.copy()
        counts[atomic_numbers[metal]] -= 1
        return [
            candidate
            for candidate in self._by_counts[counts.tobytes()]
            if (found := overlay(candidate.atoms, whole.atoms))
            and found.strain <= SAME_CELL
            and found.largest_move < IN_PLACE
        ]

    def _lowest(self, rivals: Sequence[Configuration], catalyst: Catalyst, *, needs_spin: bool) -> Run | None:
        """Return the lowest run that can be subtracted from the catalyst's, and note why others cannot."""
        finals = []
        for configuration in rivals:
            runs = []
            for run in configuration.usable({}):
                if faults := _faults(run, {**self._method, **catalyst.bare.method}, needs_spin):
                    self._ledger.note(
                        f"Not used for the binding of a single atom ({'; '.join(faults)})", run.name
                    )
                else:
                    runs.append(run)
            finals += [final_run(runs)] if runs else []
        return min(finals, key=_per_atom, default=None)


def _faults(run: Run, method: Method, needs_spin: bool) -> list[str]:
    # Like a gas, the free atom and the bulk metal are computed without solvent.
    is_metal = run.atoms is not None and (len(run.atoms) == 1 or run.atoms.pbc.all())
    own = {name: value for name, value in run.method.items() if not (is_metal and name == "solvent")}
    lacks_spin = run.spin_polarized is False or (run.moment is not None and run.moment < MAGNETIC)
    return differences(own, method) + (["it is not spin-polarised"] if needs_spin and lacks_spin else [])


def _per_atom(run: Run) -> float:
    return run.energy / len(run.atoms or ())
