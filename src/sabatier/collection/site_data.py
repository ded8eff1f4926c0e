"""The data set with a label on each atom: every converged geometry of a crystal or a surface."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from ase import Atoms
from ase.formula import Formula

from sabatier.collection.configuration import Configuration
from sabatier.collection.ledger import Ledger
from sabatier.collection.method import Method, rival_methods
from sabatier.collection.projections import Source, sources_at
from sabatier.collection.selection import final_run
from sabatier.collection.site_labels import REFERENCES, site_labels
from sabatier.collection.surface import Surface
from sabatier.core.json_text import to_json
from sabatier.core.parallel import Progress, parallel_map
from sabatier.io.dataset import ABOUT, read_about, write_dataset
from sabatier.structures.geometry import Floats

FOLDER = "sites"


@dataclass(frozen=True)
class SiteData:
    """Knows each geometry and its material. The labels are read only while they are written."""

    materials: Mapping[Configuration, str]
    method: Method

    @classmethod
    def of(
        cls,
        configurations: Iterable[Configuration],
        surfaces: Iterable[Surface],
        method: Method,
        ledger: Ledger,
    ) -> Self:
        """Take the crystals and surfaces of the table's method or, without a table, of the commonest."""
        bare_of = {crystal: crystal for crystal in configurations if crystal.atoms.pbc.all()}
        crystals = list(bare_of)
        for surface in surfaces:
            covered = (state.configuration for state in surface.states)
            bare_of |= dict.fromkeys((*surface.configurations, *covered), surface.bare)
        rivals = rival_methods(run.method for found in bare_of for run in found.usable(method))
        chosen = {**(rivals[0] if rivals else {}), **method}
        for crystal in crystals:
            if crystal.usable(method) and not crystal.usable(chosen):
                ledger.note("Left out of the per-atom labels for another method than most", crystal.name)
        return cls({one: material(bare.atoms) for one, bare in bare_of.items() if one.usable(chosen)}, chosen)

    def write(self, folder: Path, workers: int | None, progress: Progress | None) -> dict[str, int]:
        """Write the data set, if any atom has a label. Return how many atoms have each."""
        leads = {one: final_run(one.usable(self.method)) for one in self.materials}
        jobs = [(list(sources_at(one.atoms, one.runs, run)), one.atoms) for one, run in leads.items()]
        read = zip(leads, parallel_map(_read, jobs, workers=workers, progress=progress), strict=True)
        found = {one: labels for one, labels in read if labels}
        if not found:
            return {}
        table = pd.DataFrame(
            {
                "id": [f"s{row:05}" for row in range(len(found))],
                "group": [self.materials[one] for one in found],
                "kind": ["bulk" if one.atoms.pbc.all() else "surface" for one in found],
                "path": [leads[one].name for one in found],
            }
        )
        is_relaxed = all(any(run.kind == "relaxation" for run in one.runs) for one in found)
        stated = {"method": dict(self.method), "relaxed": is_relaxed or None}
        return write_site_data(
            folder / FOLDER, table, [one.atoms for one in found], [*found.values()], stated
        )


def write_site_data(
    folder: Path,
    table: pd.DataFrame,
    structures: Sequence[Atoms],
    labels: Sequence[Mapping[str, Floats]],
    stated: Mapping[str, object],
) -> dict[str, int]:
    """Write structures with an array for each label that any of them has, and count the labelled atoms.

    `stated` holds the `method`, and whether the structures are `relaxed`, which a model's card repeats.
    """
    counts = Counter[str]()
    for arrays in labels:
        counts.update({name: int(np.isfinite(values).sum()) for name, values in arrays.items()})
    references = {name: text for name, text in REFERENCES.items() if counts[name]}

    def frames() -> Iterator[Atoms]:
        for atoms, arrays in zip(structures, labels, strict=True):
            frame = atoms.copy()
            for name in references:
                frame.new_array(name, arrays.get(name, np.full(len(atoms), np.nan)))
            yield frame

    folder.mkdir(exist_ok=True)
    write_dataset(folder, table, references, frames())
    (folder / ABOUT).write_text(to_json(read_about(folder) | dict(stated)), encoding="utf-8")
    return {name: counts[name] for name in references}


def material(atoms: Atoms) -> str:
    """Return the reduced formula, which a crystal shares with the slabs that keep its composition."""
    return str(Formula.from_list(list(atoms.symbols)).reduce()[0].format("metal"))


def _read(job: tuple[list[Source], Atoms]) -> dict[str, Floats]:
    sources, atoms = job
    return site_labels(sources, atoms.numbers)
