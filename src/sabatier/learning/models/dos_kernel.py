"""The default for a DOS: a Gaussian process on how each band overlaps with fixed Gaussians and steps."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field
from scipy.sparse import csr_array

from sabatier.core.errors import InputError
from sabatier.io.dataset import Densities
from sabatier.learning.dos.learner import DosLearner, adsorbate_codes
from sabatier.learning.dos.overlaps import Overlaps
from sabatier.learning.dos.process import Search
from sabatier.learning.dos.reading import DosInput, blocks, densities_of
from sabatier.learning.dos.stack import Stack
from sabatier.learning.dos.surroundings import Surroundings, surrounding_columns, surroundings_of
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.structures.covered import ADSORBATE_TAG

if TYPE_CHECKING:
    from optuna import Trial

DIMENSIONS = 64  # of the DOS
_FAINT = 1e-7  # states


class Settings(DosInput):
    """What is read, and how the kernel is searched for.

    Attributes:
        structure: Whether to read the atoms around the site too.
        surroundings: Which description of those. "environment" is for folders that do not name one.
        steps: Of the search for the kernel. The structure doubles them.
        freedom: How far the weights of bands and energies may part from each other.
    """

    structure: bool = False
    surroundings: Surroundings = "environment"
    steps: int = Field(30, ge=1, le=1000)
    freedom: float = Field(1.0, ge=0, le=3)


class DosKernel(DosLearner[Settings, Arrays]):
    settings_type = Settings
    can_fine_tune = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._known: dict[tuple[bytes, tuple[str, ...]], tuple[Floats, Floats, Floats]] = {}

    @property
    def reads_geometry(self) -> bool:  # type: ignore[override]
        return self.settings.structure

    @cached_property
    def overlaps(self) -> Overlaps:
        return Overlaps(self.settings)

    @cached_property
    def columns(self) -> pd.DataFrame:
        around = [surrounding_columns(self.settings.surroundings)] if self.settings.structure else []
        return pd.concat([self.overlaps.columns, *around], ignore_index=True)

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        """A relaxed structure exists only once the energy is known, so a model must not come to need it."""
        covered = [ADSORBATE_TAG in atoms.get_tags() for atoms in examples.structures or ()]
        structure = bool(covered) and all(covered) and not examples.provenance.relaxed
        return super().suited(examples) | {"structure": structure, "surroundings": "shells"}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {"freedom": trial.suggest_float("freedom", 0, 2), "steps": trial.suggest_int("steps", 10, 80)}

    def featurise(self, examples: Examples) -> Arrays:
        dos, (basis, pooling, owners) = densities_of(examples)[0], self._maps(examples)
        parts = [
            self.overlaps.features(pooling @ block @ basis, _atoms(block, owners)) for block in blocks(dos)
        ]
        x = np.hstack([np.concatenate(parts), self._surroundings(examples)])
        return Arrays({"x": x, "kind": adsorbate_codes(examples)})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        stack, settings = Stack.of(fitting.start or {}), self.settings
        sources = 1 + settings.structure
        steps = math.ceil(sources * settings.steps * fitting.effort)
        x, kinds = features.named.values()
        search = Search(steps, settings.freedom, sources * DIMENSIONS)
        fitted = stack.extended(x, kinds, fitting, self.columns, search)
        fitting.advance(1.0)
        return fitted.state() | dict(fitting.start or {})

    def predict(self, state: State, features: Arrays) -> Floats:
        x, kinds = features.named.values()
        return Stack.of(state, x.dtype).predict(x, kinds)

    def embed(self, state: State, features: Arrays) -> Floats:
        return Stack.of(state).embed(features.named["x"])

    def importances(self, state: State) -> dict[str, float]:
        """Each band's share of the squared distances between training rows."""
        shares = Stack.of(state).layers[-1].process.shares[: len(self.columns)]
        return {
            str(band): share for band, share in pd.Series(shares).groupby(self.columns["band"]).sum().items()
        }

    def altered_features(self, example: Examples, channels: Rows, curves: Floats) -> Arrays:
        row, (basis, pooling, _) = next(blocks(densities_of(example)[0])), self._maps(example)
        changes = (np.nan_to_num(curves) - row[0, channels]) @ basis
        return self._changed(example, pooling[:, channels] @ changes)

    def altered(self, states: Sequence[State], example: Examples, channels: Rows, curves: Floats) -> Floats:
        features = self.altered_features(example, channels, curves)
        return np.stack([self.predict(state, features) for state in states])

    def occlusions(
        self, states: Sequence[State], example: Examples, parts: Sequence[Rows], starts: Rows, stops: Rows
    ) -> Floats:
        """A window's share of each overlap is a short sum. Single precision is twice as fast, and ample."""
        row, (basis, pooling, _) = next(blocks(densities_of(example)[0]))[0], self._maps(example)
        points = np.arange(len(basis))
        masks = csr_array((points >= starts[:, None]) & (points < stops[:, None]), dtype=np.float32)
        changes = np.zeros((len(parts), len(starts), len(pooling), basis.shape[1]), dtype=np.float32)
        for change, part in zip(changes, parts, strict=True):
            pooled = pooling[:, part] @ row[part]
            for band in np.flatnonzero(pooled.any(axis=1)):
                change[:, band] = masks @ (-pooled[band, :, None] * basis).astype(np.float32)
        flat = changes.reshape(-1, *changes.shape[2:])
        # Many masks cover nothing that is read, and one of them answers for all.
        asked = np.abs(flat).max(axis=(1, 2)) > _FAINT
        answers = np.where(asked, np.arange(len(asked)), asked.argmin())
        cases, answers = np.unique(answers, return_inverse=True)
        features = self._changed(example, flat[cases])
        predicted = np.stack([self.predict(state, features)[answers] for state in states])
        return predicted.reshape(len(states), len(parts), len(starts), -1).swapaxes(0, 1)

    def _maps(self, examples: Examples) -> tuple[Floats, Floats, Floats]:
        """Return the `basis` and the two parts of the `pooling` for the layout of these examples."""
        layout = densities_of(examples)[1]
        if (key := (layout.energy.tobytes(), layout.channels)) not in self._known:
            basis = self.overlaps.basis(layout.energy)
            self._known = {key: (basis, *self.overlaps.pooling(layout.channels, examples.source))}
        return self._known[key]

    def _changed(self, example: Examples, changes: NDArray[Any]) -> Arrays:
        """Describe one row after each of `changes` [case, spin × band, probe], in their precision."""
        row, (basis, pooling, owners) = next(blocks(densities_of(example)[0])), self._maps(example)
        cases, precision = np.zeros(len(changes), dtype=np.intp), changes.dtype
        changes += (pooling @ row @ basis).astype(precision)
        x = self.overlaps.features(changes, _atoms(row, owners).astype(precision)[cases])
        if self.settings.structure:
            x = np.hstack([x, self._surroundings(example).astype(precision)[cases]])
        return Arrays({"x": x, "kind": adsorbate_codes(example)[cases]})

    def _surroundings(self, examples: Examples) -> Floats:
        if not self.settings.structure:
            return np.empty((len(examples), 0))
        if examples.structures is None:
            raise InputError(
                f"{examples.source} has no structures, and this model reads them beside the DOS. "
                "Add them, or train a model with --set structure=false."
            )
        return surroundings_of(examples, self.settings.surroundings)


def _atoms(dos: Densities, owners: Floats) -> Floats:
    """Count the atoms of each row's site, which are those with any states."""
    return np.asarray((dos.any(axis=2) @ owners.T > 0).sum(axis=1), dtype=float)
