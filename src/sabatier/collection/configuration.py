"""Group the runs that share a geometry: a relaxation, and the static and frequency runs made from it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from ase import Atoms
from scipy.spatial import KDTree

from sabatier.collection.ledger import Ledger, Status
from sabatier.collection.manifest import Manifest, Override
from sabatier.collection.method import Method, differences
from sabatier.collection.run import Run
from sabatier.io.dft.structure import SAME_PLACE
from sabatier.structures.geometry import Floats, fingerprint

_NO_OVERRIDE = Override()


@dataclass(eq=False)
class Configuration:
    """One geometry and the runs that end on it.

    Attributes:
        start: Where the relaxations that led here began, with the atoms in the same order.
        successors: Where later relaxations went from here.
    """

    atoms: Atoms
    runs: list[Run]
    override: Override
    start: Atoms | None = None
    successors: list["Configuration"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.runs[0].name

    @cached_property
    def counts(self) -> np.ndarray:
        """The number of atoms of each atomic number."""
        return np.bincount(self.atoms.numbers, minlength=119).astype(np.int32)

    @property
    def finished(self) -> list[Run]:
        """The runs whose energy is that of a converged, stationary structure."""
        return [run for run in self.runs if run.has_final_energy]

    def usable(self, method: Method) -> list[Run]:
        """The runs that may give this geometry's energy in a table of `method`."""
        return [run for run in self.finished if not self._obstacle(run, method)]

    def explain(self, method: Method, ledger: Ledger) -> None:
        """Record why each finished run that is not usable is not."""
        for run in self.finished:
            if obstacle := self._obstacle(run, method):
                ledger.set_aside([run], *obstacle)

    def _obstacle(self, run: Run, method: Method) -> tuple[str, Status] | None:
        if original := self._original(run):
            return f"It is a copy of {original.name}.", "superseded"
        if differing := differences(run.method, method):
            return f"Its method is not that of the table: {'; '.join(differing)}.", "skipped"
        if later := self._successor(method):
            return f"The relaxation goes on in {later.name}.", "superseded"
        sure = (other for other in self.finished if not (other.doubt or differences(other.method, method)))
        if run.doubt and (twin := next(sure, None)):
            return f"Its files cannot confirm convergence, but those of {twin.name} do.", "superseded"
        relaxations = [other for other in self.runs if other.kind == "relaxation"]
        if relaxations and all(other.has_failed for other in relaxations) and not self.override.keep:
            return f"Its structure comes from {relaxations[0].name}, which did not converge.", "skipped"
        return None

    def _original(self, run: Run) -> Run | None:
        """Return the run that `run` was exported from: it has the same energy, and names its code."""
        if run.method["code"] != "unknown":
            return None
        named = (other for other in self.runs if other.method["code"] != "unknown")
        return next((other for other in named if abs(other.energy - run.energy) < 1e-6), None)

    def _successor(self, method: Method) -> Run | None:
        later = (run for successor in self.successors for run in successor.finished)
        return (
            None
            if self.override.keep
            else next((r for r in later if not differences(r.method, method)), None)
        )


def group_runs(runs: Sequence[Run], manifest: Manifest) -> list[Configuration]:
    """Group the runs that have a structure, and link each relaxation to where it started."""
    by_formula: dict[bytes, list[tuple[Run, Atoms]]] = defaultdict(list)
    for run in runs:
        if run.atoms is not None:
            by_formula[np.sort(run.atoms.numbers).tobytes()].append((run, run.atoms))
    return [found for alike in by_formula.values() for found in _group(alike, manifest)]


def _group(alike: list[tuple[Run, Atoms]], manifest: Manifest) -> Iterator[Configuration]:
    # A relaxation leads its group, since only it knows where the atoms started.
    alike.sort(key=lambda entry: entry[0].start is None)
    row = np.dtype((float, len(fingerprint(alike[0][1]))))
    tree = KDTree(np.fromiter((fingerprint(atoms) for _, atoms in alike), row, len(alike)))

    def at(place: Floats) -> list[int]:
        return sorted(tree.query_ball_point(place, SAME_PLACE, p=np.inf))

    homes: dict[int, Configuration] = {}
    for position, (lead, atoms) in enumerate(alike):
        if position not in homes:
            members = [member for member in at(tree.data[position]) if member not in homes]
            runs = [alike[member][0] for member in members]
            home = Configuration(atoms, runs, _merged_override(runs, manifest), lead.start)
            homes |= dict.fromkeys(members, home)

    earlier: dict[Configuration, Configuration] = {}
    for position, (run, _) in enumerate(alike):
        for source in at(fingerprint(run.start))[:1] if run.start is not None else ():
            if homes[source] is not homes[position]:
                homes[source].successors.append(homes[position])
                earlier[homes[position]] = homes[source]
    for configuration in dict.fromkeys(homes.values()):
        step, seen = configuration, {configuration}
        while (step := earlier.get(step, configuration)) not in seen:
            seen.add(step)
            if step.start is not None and np.array_equal(step.atoms.numbers, configuration.atoms.numbers):
                configuration.start = step.start
        yield configuration


def _merged_override(runs: list[Run], manifest: Manifest) -> Override:
    stated: dict[str, object] = {}
    for run in runs:
        if run.name in manifest.runs:
            for key, value in manifest.runs[run.name].model_dump(exclude_unset=True).items():
                if stated.setdefault(key, value) != value:
                    cause = f"has another {key} than a run with the same structure. Remove one of the two."
                    raise manifest.refuse(run.name, cause)
    return Override.model_validate(stated) if stated else _NO_OVERRIDE
