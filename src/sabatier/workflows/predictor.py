"""A model with the folder of candidates that it is to predict."""

import shutil
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from sabatier.chemistry.species import adsorbate_name
from sabatier.core.errors import InputError, listing
from sabatier.core.files import StrPath
from sabatier.core.parallel import Progress, parallel_map
from sabatier.io.dataset import ABOUT, DOS, LABELS, STRUCTURES
from sabatier.learning.examples import Examples
from sabatier.learning.model import Model
from sabatier.learning.provenance import Reference
from sabatier.learning.reading import stream_examples
from sabatier.learning.sources import open_data
from sabatier.learning.store import SHIPPED

# A column of the computed energies, with the ids of each catalyst's sites that were run.
COMPUTED_SITES = "computed_sites"
_BLOCK_ATOMS = 20_000
_BLOCKS_AT_ONCE = 40  # which bounds the memory, and repays the start of the workers
_OF_SITES = ("id", "group", "role", "adsorbate", "site", "site_atoms", "height", "catalyst")


@dataclass(frozen=True, eq=False)
class Candidates:
    """What `build` wrote. `labels` are all rows of the folder."""

    folder: Path
    labels: pd.DataFrame

    @cached_property
    def sites(self) -> pd.DataFrame:
        """The rows that have an adsorbate on a site, which is spelled `*OH`."""
        is_site = self.labels.get("role", "adsorbate") == "adsorbate"
        sites = self.labels[self.labels["adsorbate"].notna() & is_site]
        if len(nameless := sites.index[sites["group"] == ""]):
            raise InputError(f"{self.folder / LABELS}, row {nameless[0]}: the group is empty. Name it.")
        return sites.assign(adsorbate=sites["adsorbate"].astype("category").map(adsorbate_name).astype("str"))

    @property
    def species(self) -> list[str]:
        return list(self.sites["adsorbate"].unique())

    @cached_property
    def catalysts(self) -> pd.DataFrame:
        """One catalyst a row, with the columns that all of its sites share."""
        groups = self.sites.drop(columns=list(_OF_SITES), errors="ignore").groupby(
            self.sites["group"].rename("catalyst"), sort=False
        )
        return groups.first().loc[:, (groups.nunique() <= 1).all()].reset_index()

    def examples(self, ids: Collection[str]) -> Iterator[Examples]:
        """Yield some of the rows, a block at a time."""
        wanted = set(ids)
        for block in stream_examples(self.folder, atoms=_BLOCK_ATOMS):
            if len(rows := np.flatnonzero([name in wanted for name in block.labels["id"]])):
                yield block[rows]

    def write(self, folder: Path) -> dict[str, str]:
        """Copy the candidates into a folder of results, and return the setting that names the copy."""
        settings = {"input": "inputs/candidates"}
        (folder / settings["input"]).mkdir()
        for name in (LABELS, STRUCTURES, STRUCTURES.removesuffix(".gz"), DOS, ABOUT):
            if (self.folder / name).is_file():
                shutil.copyfile(self.folder / name, folder / settings["input"] / name)
        return settings


@dataclass(frozen=True, eq=False)
class Predictor(Candidates):
    """`reference` is the model's own, or what its user stated."""

    model: Model
    reference: Reference

    @classmethod
    def open(cls, folder: StrPath, model: StrPath | Model, reference: str | None = None) -> "Predictor":
        """Refuse a model that cannot give the adsorption energies of these candidates."""
        folder, loaded = Path(folder), Model.load(model)
        opened = open_data(folder, ()) if (folder / LABELS).is_file() else None
        if opened is None or opened.labels is None or not {"group", "adsorbate"} <= set(opened.labels):
            raise InputError(
                f"{folder} has no {LABELS} with the columns group and adsorbate. With --model, give the "
                "folder that `sabatier build` wrote."
            )
        predictor = cls(folder, opened.labels, loaded, _reference(loaded, reference))
        if loaded.per_site or len(loaded.targets) > 1 or not loaded.adsorbates:
            raise InputError(
                f"The model {predictor.name} gives {listing(loaded.targets)}, and not one energy for a named "
                "adsorbate. Train it on one target, with a column `adsorbate`."
            )
        if predictor.reference.energies is None:
            raise InputError(
                f"The model {predictor.name} does not state what its energies are measured against, and that "
                "is never guessed. Say it here, as in --energies electronic --references CH4 H2O N2 H2, or "
                "give `train` a --reference."
            )
        if loaded.relaxed and not opened.provenance.relaxed:
            raise InputError(
                f"The model {predictor.name} needs relaxed structures, and those in {folder} are not. Train "
                "it with --model graph --preset screening, which reads no bond lengths, or use alloys."
            )
        if predictor.sites.empty:
            raise InputError(f"{folder} holds no adsorbate. Build it with --reaction or --adsorbates.")
        return predictor

    @property
    def name(self) -> str:
        return self.model.folder.resolve().name if self.model.folder else self.model.name

    @property
    def learned(self) -> list[str]:
        return [f"*{name}" for name in self.model.adsorbates]

    @property
    def paths(self) -> list[Path]:
        """The files that results must never replace."""
        folders = [self.folder, *([self.model.folder] if self.model.folder else [])]
        return [path for folder in folders for path in folder.glob("[!.]*") if path.is_file()]

    def predict(
        self, species: Collection[str], workers: int | None = None, progress: Progress | None = None
    ) -> pd.DataFrame:
        """Return each site of these adsorbates, with the columns that `Model.predict` gives."""
        sites = self.sites[self.sites["adsorbate"].isin(species)].filter(["id", "group", "adsorbate", "site"])
        blocks, tables, done = self.examples(sites["id"]), [], 0
        while window := list(islice(blocks, _BLOCKS_AT_ONCE)):
            for table in parallel_map(partial(_predict, self.model), window, workers=workers):
                tables.append(table)
                done += len(table)
                if progress:
                    progress(done, len(sites))
            del window
        return sites.merge(pd.concat(tables), on="id")

    def write(self, folder: Path) -> dict[str, str]:
        """Copy the candidates into a folder of results, with the model unless it ships with sabatier."""
        settings = super().write(folder) | {"model": self.name}
        if self.model.folder != SHIPPED / self.name:
            settings["model"] = f"inputs/models/{self.name}"
            (copy := folder / settings["model"]).mkdir(parents=True)
            self.model.write_files(copy)
        return settings


def _reference(model: Model, text: str | None) -> Reference:
    own, stated = model.reference, Reference.of(text or "")
    if text is None or own.energies is None:
        return stated if text else own
    if own.energies != stated.energies or not set(own.molecules) >= set(stated.molecules):
        raise InputError(
            f"The model states its own reference: {own.text}. Leave out --energies and --references."
        )
    return own


def _predict(model: Model, examples: Examples) -> pd.DataFrame:
    return model.table(examples, model.features(examples))
