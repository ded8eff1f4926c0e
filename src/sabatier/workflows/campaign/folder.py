"""A campaign's folder: the study that it keeps, and the data set that `run` takes."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from safetensors import SafetensorError
from safetensors.numpy import load

from sabatier.chemistry.reaction import Reaction
from sabatier.chemistry.references import STANDARD, balance
from sabatier.core.errors import InputError
from sabatier.core.source import Source
from sabatier.core.toml_file import read_toml, validate
from sabatier.io.dataset import LABELS, STRUCTURES, write_dataset
from sabatier.io.frames import read_frames
from sabatier.io.labels import read_labels
from sabatier.io.study import FILE_NAME, FILE_SETTINGS, Settings, file_name
from sabatier.learning.campaign.pool import FEATURES, Singles
from sabatier.workflows.campaign.record import Record
from sabatier.workflows.predictor import Candidates
from sabatier.workflows.study import OpenStudy

# Hidden, so that `collect` does not take its files for runs.
KEPT, PRIOR = ".campaign", "prior.safetensors"


@dataclass(frozen=True, eq=False)
class Campaign:
    """What is fixed when a campaign starts.

    Attributes:
        sites: `id`, `group`, `adsorbate` and `site` of each calculation to choose from, with the model's
            `expected` free energy, its `errors`, and whether the site is `outside` its domain.
        features: [site, feature].
    """

    folder: Path
    study: OpenStudy
    candidates: Candidates
    sites: pd.DataFrame
    features: Singles

    @classmethod
    def open(cls, folder: Path, record: Record) -> Self:
        kept = folder / KEPT
        try:
            prior = load((kept / PRIOR).read_bytes())
        except (OSError, SafetensorError) as error:
            raise InputError(
                f"{kept / PRIOR} is missing or damaged. Copy the campaign again, with its hidden folder."
            ) from error
        stated: dict[str, Any] = read_toml(kept / FILE_NAME, Settings).model_dump() | record.filters
        paths = {s: stated[s] for s in FILE_SETTINGS[1:] if (stated[s] or "").startswith("inputs/")}
        files = {setting: Source.read(kept / file_name(path)) for setting, path in paths.items()}
        candidates = read_candidates(kept / stated["input"])
        sites = candidates.sites.loc[candidates.labels.index[prior["rows"]]]
        blank = {"expected": np.nan, "errors": np.nan, "outside": False}
        sites = sites.reindex(columns=["id", "group", "adsorbate", "site"]).reset_index(drop=True)
        sites = sites.assign(**{name: prior.get(name, value) for name, value in blank.items()})
        study = OpenStudy(validate(stated, Settings, "options"), files)
        # A feature that an earlier format lacks is the same on every site, and so has no say.
        features = np.pad(prior["features"], ((0, 0), (0, len(FEATURES) - prior["features"].shape[1])))
        return cls(folder, study, candidates, sites, features)

    @cached_property
    def reaction(self) -> Reaction:
        assert self.study.reaction
        return self.study.reaction

    def write_calculations(self, staged: Path, ids: Collection[str]) -> None:
        """Write these sites as a data set, with their bare surfaces and the molecules that they need."""
        labels = self.candidates.labels
        groups = labels.loc[labels["id"].isin(ids), "group"]
        bare = (labels["role"] == "surface") & labels["group"].isin(groups)
        gases = (labels["role"] == "molecule") & labels["group"].isin(self._molecules())
        rows = labels[labels["id"].isin(ids) | bare | gases]
        wanted = labels.index.isin(rows.index)
        frames = zip(read_frames(self.candidates.folder / STRUCTURES), wanted, strict=True)
        write_dataset(staged, rows, {}, (atoms for atoms, is_wanted in frames if is_wanted))

    def _molecules(self) -> set[str]:
        reactions = [self.reaction, *self.reaction.rivals]
        species = {
            s for each in reactions for route in each.routes.values() for step in route for s in step.amounts
        }
        references = {
            name for each in reactions for s in each.adsorbates for name in balance(s, STANDARD) or ()
        }
        # No step uses a computed O2.
        return {"H2", *species, *references} - {"O2"}


def read_candidates(folder: Path) -> Candidates:
    is_whole = (folder / LABELS).is_file() and (folder / STRUCTURES).is_file()
    labels = read_labels(Source.read(folder / LABELS)) if is_whole else pd.DataFrame()
    if not {"id", "group", "role", "adsorbate"} <= set(labels):
        raise InputError(
            f"{folder} lacks {STRUCTURES}, or a {LABELS} with the columns id, group, role and adsorbate. "
            "Give the folder that `sabatier build` wrote, or a study.toml."
        )
    return Candidates(folder, labels)
