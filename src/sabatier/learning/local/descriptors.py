"""The named numbers that `trees` and `linear` read of each row: its environment, bands or columns."""

from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import field_validator

from sabatier.core.errors import InputError, listing, suggest
from sabatier.core.toml_file import Strict
from sabatier.learning.dos.moments import band_moments
from sabatier.learning.dos.reading import DosInput
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.formulas.columns import matches
from sabatier.learning.local.environments import environments, lists_shells
from sabatier.structures.environment_features import feature_names, feature_vector


class Descriptors(Strict):
    """What to read.

    Attributes:
        reads: The main source of features.
        columns: Numeric columns of the labels to read as well. None is read unless it is named here, since
            a table of results holds many that give the target away.
        window, moments: The range of the DOS in eV, and the names of the band moments taken over it.
    """

    reads: Literal["structures", "shells", "dos", "columns"] = "structures"
    columns: tuple[str, ...] = ()
    window: tuple[float, float] | None = None
    moments: tuple[str, ...] = ()

    @field_validator("columns", mode="before")
    @classmethod
    def _may_be_one_name(cls, columns: object) -> object:
        return (columns,) if isinstance(columns, str) else columns

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        present = {
            "structures": examples.structures is not None,
            "shells": lists_shells(examples),
            "dos": examples.has_dos.any(),
            "columns": True,
        }
        settings: dict[str, Any] = {"reads": next(source for source, found in present.items() if found)}
        if examples.has_dos.any():
            settings["window"] = DosInput.suited(examples)["window"]
            settings["moments"] = tuple(band_moments(examples[np.arange(1)], settings["window"]).columns)
        return settings

    @property
    def reads_environment(self) -> bool:
        return self.reads in ("structures", "shells")

    @property
    def names(self) -> tuple[str, ...]:
        main = feature_names() if self.reads_environment else self.moments if self.reads == "dos" else ()
        return (*main, *self.columns)

    def read(self, examples: Examples) -> NDArray[np.float32]:
        """Return [row, name], with NaN for an empty cell or band."""
        values = np.empty((len(examples), len(self.names)), np.float32)
        main = len(self.names) - len(self.columns)
        values[:, main:] = self.read_columns(examples)
        if self.reads_environment:
            for row, environment in enumerate(environments(examples, listed=self.reads == "shells")):
                values[row, :main] = _coarse(feature_vector(environment))
        elif self.reads == "dos":
            values[:, :main] = self._read_moments(examples)
        return values

    def read_columns(self, examples: Examples) -> Floats:
        labels, source = examples.labels, examples.source
        offered = [name for name in numeric_columns(examples) if name not in examples.targets]
        if self.reads == "columns" and not self.columns:
            raise InputError(
                f"{source} has nothing that this model reads by itself, so say which columns to learn "
                "from. Name them, as in --set columns=a,b, and leave out any that gives the target away. "
                f"The numeric ones are: {listing(offered, most=20)}."
            )
        values = np.empty((len(examples), len(self.columns)))
        for column, name in enumerate(self.columns):
            if name in examples.targets or (name not in labels and matches(name, examples.targets)):
                raise InputError(
                    f"{name} is the target, so it cannot be a feature. Take it out of `columns`."
                )
            if not (found := matches(name, list(labels.columns))):
                raise InputError(
                    f"{source} has no column {name!r}, which the model reads. {suggest(name, offered)}"
                )
            cells = labels.iloc[:, found[0]]
            values[:, column] = pd.to_numeric(cells, errors="coerce").astype(float)
            if (wrong := cells.notna() & ~(np.abs(values[:, column]) < 1e38)).any():
                row = labels[wrong].iloc[0]
                raise InputError(
                    f"{source}, id {row['id']}: {name} is {row.iloc[found[0]]!r}, not a number. Correct it."
                )
        return values

    def gaps(self, examples: Examples) -> dict[int, str]:
        """Name the rows that lack something to read, each with what it is."""
        rows, columns = np.nonzero(np.isnan(self.read_columns(examples)))
        gaps = {int(row): f"{self.columns[c]} is empty" for row, c in zip(rows, columns, strict=True)}
        if self.reads == "dos":
            gaps |= dict.fromkeys(np.flatnonzero(~examples.has_dos).tolist(), "no DOS")
        return gaps

    def _read_moments(self, examples: Examples) -> Floats:
        moments = band_moments(examples, self.window)
        if missing := [name for name in self.moments if name not in moments]:
            raise InputError(
                f"{examples.source} lacks the bands for {listing(missing)}. Give a DOS with the channels "
                "that this model was trained on."
            )
        return moments[list(self.moments)].to_numpy(dtype=float)


def numeric_columns(examples: Examples) -> list[str]:
    return list(examples.labels.select_dtypes(["number", "bool"]).columns)


def _coarse(values: Floats) -> Floats:
    """Keep the order of the values and three digits, so that no split falls between two rounding errors."""
    return np.round(np.arcsinh(values) * 1024)
