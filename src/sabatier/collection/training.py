"""The data set for `train`: a row for each sound configuration, not only the lowest."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd
from ase import Atoms

from sabatier.chemistry.references import STANDARD, Scale
from sabatier.collection.descriptors import Description
from sabatier.collection.projections import Source, site_of
from sabatier.collection.run import Run
from sabatier.collection.selection import Catalyst, Choice
from sabatier.collection.site_curves import (
    GRID,
    WHOLE_SHELLS,
    adsorbate_curves,
    channel_names,
    shared_orbitals,
    site_curves,
)
from sabatier.core.parallel import Progress, parallel_map
from sabatier.electronic import Dos
from sabatier.io.dataset import Densities, DosLayout, write_dataset

MOST_ATOMS = 4  # of one site; enough for a fourfold hollow
REFERENCES = {
    "energy_change": "E(surface + adsorbate) - E(surface), in eV, with no gas reference",
    "energy_ads": "electronic adsorption energy, in eV, against H2, H2O, CO2 and N2",
}


@dataclass(frozen=True)
class Training:
    """Knows where each row's files are. The DOS is read only while it is written."""

    catalysts: Sequence[Catalyst]
    descriptions: Sequence[Description]
    gases: Mapping[str, Run]

    def labels(self) -> pd.DataFrame:
        scale = Scale({name: self.gases[name].energy for name in STANDARD if name in self.gases})
        rows = [
            {
                "group": catalyst.name,
                "energy_ads": choice.change - scale.offset(choice.state.species),
                "energy_change": choice.change,
                "adsorbate": choice.state.species.removeprefix("*"),
                "site": choice.state.adsorbate.site,
                "is_best": int(choice is catalyst.choices[choice.state.species][0]),
                "path": choice.run.file,
            }
            for catalyst in self.catalysts
            for choice in _choices(catalyst)
        ]
        labels = pd.DataFrame(rows).dropna(axis="columns", how="all")
        labels.insert(0, "id", [f"r{row:05}" for row in range(len(rows))])
        return labels

    def write(self, folder: Path, workers: int | None, progress: Progress | None) -> None:
        labels = self.labels()
        if len(labels):
            references = {name: text for name, text in REFERENCES.items() if name in labels}
            structures = map(structure_of, chain.from_iterable(map(_choices, self.catalysts)))
            write_dataset(folder, labels, references, structures, self._dos(workers, progress))

    def _dos(
        self, workers: int | None, progress: Progress | None
    ) -> tuple[DosLayout, Iterator[Densities]] | None:
        found = [description for description in self.descriptions if description.dos_source]
        if not found:
            return None
        orbitals = shared_orbitals(description.orbitals for description in found)
        jobs = [
            (description.dos_source, [site_of(choice)[:MOST_ATOMS] for choice in _choices(catalyst)])
            for catalyst, description in zip(self.catalysts, self.descriptions, strict=True)
        ]
        count = max(len(site) for _, sites in jobs for site in sites)
        free = adsorbate_curves(self._free_adsorbates(orbitals), orbitals)
        layout = DosLayout(GRID, channel_names(count, orbitals), *free)
        blocks = parallel_map(
            partial(_rows, count=count, orbitals=orbitals), jobs, workers=workers, progress=progress
        )
        return layout, chain.from_iterable(blocks)

    def _free_adsorbates(self, orbitals: Sequence[str]) -> dict[str, Dos]:
        """Return the DOS of each adsorbate that was also run as a gas, with its heaviest atoms first."""
        found = {}
        for species in sorted({species for catalyst in self.catalysts for species in catalyst.choices}):
            name = species.removeprefix("*")
            if (run := self.gases.get(name)) and run.atoms is not None:
                order = tuple(np.argsort(-run.atoms.numbers, kind="stable").tolist())
                dos = Source(run, order).dos(range(len(order)))
                if dos and (orbitals == WHOLE_SHELLS or "p" not in dos.orbitals):
                    found[name] = dos.resample(GRID)
        return found


def _choices(catalyst: Catalyst) -> list[Choice]:
    return [choice for species in sorted(catalyst.choices) for choice in catalyst.choices[species]]


def structure_of(choice: Choice) -> Atoms:
    atoms: Atoms = choice.state.configuration.atoms.copy()
    atoms.set_tags(np.where(choice.state.overlay.bare_index < 0, 2, 0))
    atoms.info["adsorbate"] = choice.state.species.removeprefix("*")
    return atoms


def _rows(
    job: tuple[Source | None, list[tuple[int, ...]]], count: int, orbitals: Sequence[str]
) -> list[Densities]:
    """Return the bare surface's DOS at the site of each of one catalyst's rows."""
    source, sites = job
    dos = source.dos(sorted(set(chain(*sites)))) if source else None
    if source is None or dos is None:
        return [np.full((len(channel_names(count, orbitals)), len(GRID)), np.nan, dtype=np.float32)] * len(
            sites
        )
    dos = dos.resample(GRID)
    # Many rows share a site, and then share one array.
    curves = {site: site_curves(dos, source.indices(site), count, orbitals) for site in set(sites)}
    return [curves[site] for site in sites]
