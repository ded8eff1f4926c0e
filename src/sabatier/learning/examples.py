"""Rows to learn from or to predict, whatever file they came from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from ase import Atoms
from ase.data import chemical_symbols
from numpy.typing import NDArray

from sabatier.core.errors import InputError, suggest
from sabatier.io.dataset import Densities, DosLayout
from sabatier.learning.provenance import Provenance

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Examples:
    """A model gives one number a target at each *point*: a row or, if `per_site`, an atom of a row.

    Attributes:
        labels: One row an example, with the text columns `id`, `group` and `adsorbate` ("" for none).
        structures: One a row, with tag 2 on the adsorbate's atoms.
        dos: [row, channel, energy] in states/eV, on the axes of `layout`.
        targets: The names of what is learned.
        values: [point, target], with NaN where there is no label. None if nothing is labelled.
        source: The file or folder, for messages.
        notes: What the reader left out or had to work out.
    """

    labels: pd.DataFrame = field(repr=False)
    structures: Sequence[Atoms] | None = field(default=None, repr=False)
    dos: Densities | None = field(default=None, repr=False)
    layout: DosLayout | None = field(default=None, repr=False)
    targets: tuple[str, ...] = ()
    values: Floats | None = field(default=None, repr=False)
    per_site: bool = False
    source: str = "The data"
    provenance: Provenance = field(default_factory=Provenance, repr=False)
    notes: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def point_counts(self) -> Rows:
        """The number of points in each row."""
        if self.per_site and self.structures is not None:
            return np.fromiter(map(len, self.structures), np.intp, len(self))
        return np.ones(len(self), np.intp)

    @cached_property
    def kinds(self) -> NDArray[np.str_]:
        """What a baseline knows of each point: its row's adsorbate, or an atom's element."""
        if self.per_site and self.structures is not None:
            numbers: Rows = np.concatenate([np.empty(0, int), *(atoms.numbers for atoms in self.structures)])
            return np.array(chemical_symbols, dtype=str)[numbers]
        return self.labels["adsorbate"].to_numpy(dtype=str)

    @property
    def has_dos(self) -> NDArray[np.bool_]:
        if self.dos is None:
            return np.zeros(len(self), bool)
        return np.array([not np.isnan(row).all() for row in self.dos], dtype=bool)

    @property
    def is_labelled(self) -> NDArray[np.bool_]:
        """Whether each point has a value of some target."""
        if self.values is None:
            return np.zeros(self.point_counts.sum(), bool)
        return np.asarray(np.isfinite(self.values).any(axis=1))

    def row_sums(self, of_points: NDArray[Any]) -> Floats:
        rows = np.repeat(np.arange(len(self)), self.point_counts)
        return np.asarray(np.bincount(rows, of_points, len(self)), dtype=float)

    def row_of(self, name: str) -> int:
        """Return the position of the row with this id."""
        ids = self.labels["id"].tolist()
        if name not in ids:
            raise InputError(f"{self.source} has no row with the id {name!r}. {suggest(name, ids)}")
        return int(ids.index(name))

    def noted(self, *notes: str) -> Self:
        return replace(self, notes=(*self.notes, *notes))

    def unlabelled(self) -> Self:
        """Hide the targets from whatever makes features."""
        return replace(self, labels=self.labels.drop(columns=[*self.targets], errors="ignore"), values=None)

    def __getitem__(self, rows: Rows) -> Self:
        return replace(
            self,
            labels=self.labels.iloc[rows].reset_index(drop=True),
            structures=None if self.structures is None else [self.structures[row] for row in rows],
            dos=None if self.dos is None else self.dos[rows],
            values=None if self.values is None else self.values[points_of(rows, self.point_counts)],
        )


def points_of(rows: Rows, counts: Rows) -> Rows:
    """Return the points of some rows, in their order, where row i has `counts[i]` consecutive points."""
    taken = counts[rows]
    shifts = np.cumsum(counts)[rows] - np.cumsum(taken)
    return np.arange(taken.sum()) + np.repeat(shifts, taken)
