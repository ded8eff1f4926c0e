"""What `collect` returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from sabatier.collection.method import Method
from sabatier.collection.site_data import SiteData
from sabatier.collection.skipped import by_cause
from sabatier.collection.training import Training
from sabatier.core.display import Displayed
from sabatier.core.errors import InputError
from sabatier.core.files import StrPath, output_folder
from sabatier.core.json_text import to_json
from sabatier.core.parallel import Progress
from sabatier.io.csv_output import write_csv

FORMAT = 1


@dataclass(frozen=True, eq=False, repr=False)
class Collection(Displayed):
    """The numbers in a tree of runs. Energies are in eV, and paths start at `root`.

    Attributes:
        energies: One catalyst a row: total energies, corrections, their files, and descriptors.
        molecules: `species`, `energy`, `free_energy` where there is a frequency run, and `path`.
        runs: Every run, with its role, its pairing, and the reason if it gave no number.
        notes: What a reader of the results should know.
        method: The settings that every energy here shares.
        temperature: Of the corrections and free energies, in K.
    """

    root: Path
    energies: pd.DataFrame = field(repr=False)
    molecules: pd.DataFrame = field(repr=False)
    runs: pd.DataFrame = field(repr=False)
    notes: tuple[str, ...]
    method: Method
    temperature: float
    _training: Training = field(repr=False)
    _site_data: SiteData = field(repr=False)

    @property
    def training(self) -> Training:
        """The structures behind the energies, and where each catalyst's DOS is."""
        return self._training

    @property
    def totals(self) -> pd.DataFrame:
        """The names and total energies of `energies`, without its other columns."""
        return self.energies.filter(regex=r"^(?:catalyst$|\*)")

    @property
    def skipped(self) -> pd.DataFrame:
        """The runs that gave no number, as a `cause`, a `count` and the first `paths`."""
        return by_cause(self.runs)

    def require_molecules(self, species: Iterable[str]) -> None:
        """Refuse, with the reason, if one of these molecules was run but gave no usable energy."""
        lost = self.runs[
            (self.runs["role"] == "molecule")
            & self.runs["species"].isin(set(species) - set(self.molecules["species"]))
        ]
        if len(lost):
            run = lost.iloc[0]
            raise InputError(
                f"{self.root / run['path']}: this {run['species']} cannot be a reference. {run['reason']} "
                "Relax it with the settings of the surfaces."
            )

    def summary(self) -> Mapping[str, Any]:
        return {
            "format": FORMAT,
            "root": self.root,
            "method": self.method,
            "temperature": self.temperature,
            "counts": self.runs["status"].value_counts().to_dict(),
            "skipped": self.skipped.to_dict("records"),
            "notes": self.notes,
        }

    def write(
        self, folder: StrPath, *, workers: int | None = None, progress: Progress | None = None
    ) -> dict[str, int]:
        """Write the three tables, summary.json and the data sets. Return the atoms with each label."""
        with output_folder(folder) as staged:
            for name in ("energies", "molecules", "runs"):
                write_csv(getattr(self, name), staged / f"{name}.csv")
            (staged / "summary.json").write_text(to_json(self.summary()), encoding="utf-8")
            self._training.write(staged, workers, progress)
            return self._site_data.write(staged, workers, progress)
