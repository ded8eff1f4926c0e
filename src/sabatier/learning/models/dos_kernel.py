"""The default for a DOS: a Gaussian process on how each band overlaps with fixed Gaussians and steps."""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from pydantic import Field

from sabatier.core.errors import InputError
from sabatier.io.dataset import Densities
from sabatier.learning.dos.learner import DosLearner, adsorbate_codes
from sabatier.learning.dos.overlaps import Overlaps
from sabatier.learning.dos.reading import DosInput, blocks, densities_of
from sabatier.learning.dos.stack import Stack
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.structures.covered import ADSORBATE_TAG

if TYPE_CHECKING:
    from optuna import Trial

# Of the local environment: what surrounds the site, and not where the adsorbate came to rest.
_PROPERTIES = ("column", "row", "electronegativity", "covalent_radius", "mendeleev_number", "coordination")
_SHELLS = ("shell1_mean", "shell2_mean", "shell2_exposed", "shell3_mean")
SURROUNDINGS = (
    *(f"{shell}_{name}" for shell in _SHELLS for name in _PROPERTIES),
    *("shell1_mean_spacing", "shell1_count", "shell2_count", "shell3_count"),
)


class Settings(DosInput):
    """Attributes:
    structure: Whether to read the atoms around the site too.
    steps: Of the search for the kernel.
    freedom: How far the weights of bands and energies may part from each other.
    """

    structure: bool = False
    steps: int = Field(30, ge=1, le=1000)
    freedom: float = Field(1.0, ge=0, le=3)


class DosKernel(DosLearner[Settings, Arrays]):
    settings_type = Settings
    can_fine_tune = True

    @property
    def reads_geometry(self) -> bool:  # type: ignore[override]
        return self.settings.structure

    @cached_property
    def overlaps(self) -> Overlaps:
        return Overlaps(self.settings)

    @cached_property
    def columns(self) -> pd.DataFrame:
        names = SURROUNDINGS if self.settings.structure else ()
        around = [{"band": "structure", "kind": name, "energy": np.nan} for name in names]
        return pd.DataFrame([*self.overlaps.columns.to_dict("records"), *around])

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        """A relaxed structure exists only once the energy is known, so a model must not come to need it."""
        covered = [ADSORBATE_TAG in atoms.get_tags() for atoms in examples.structures or ()]
        structure = bool(covered) and all(covered) and not examples.provenance.relaxed
        return super().suited(examples) | {"structure": structure}

    @classmethod
    def search_space(cls, trial: "Trial") -> dict[str, Any]:
        return {"freedom": trial.suggest_float("freedom", 0, 2), "steps": trial.suggest_int("steps", 10, 80)}

    def featurise(self, examples: Examples) -> Arrays:
        dos, layout = densities_of(examples)
        basis = self.overlaps.basis(layout.energy)
        pooling, owners = self.overlaps.pooling(layout.channels, examples.source)
        parts = [
            self.overlaps.features(pooling @ block @ basis, _atoms(block, owners)) for block in blocks(dos)
        ]
        x = np.hstack([np.concatenate(parts), self._surroundings(examples)])
        return Arrays({"x": x, "kind": adsorbate_codes(examples)})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        stack, settings = Stack.of(fitting.start or {}), self.settings
        steps = math.ceil(settings.steps * fitting.effort)
        fitted = stack.extended(*features.named.values(), fitting, self.columns, steps, settings.freedom)
        fitting.advance(1.0)
        return fitted.state()

    def predict(self, state: State, features: Arrays) -> Floats:
        return Stack.of(state).predict(*features.named.values())

    def embed(self, state: State, features: Arrays) -> Floats:
        return Stack.of(state).embed(features.named["x"])

    def importances(self, state: State) -> dict[str, float]:
        """Each band's share of the squared distances between training rows."""
        shares = Stack.of(state).layers[-1].process.shares[: len(self.columns)]
        return {
            str(band): share for band, share in pd.Series(shares).groupby(self.columns["band"]).sum().items()
        }

    def altered_features(self, example: Examples, channels: Rows, curves: Floats) -> Arrays:
        dos, layout = densities_of(example)
        changes = np.nan_to_num(curves) - next(blocks(dos))[0, channels]
        return self._changed(example, channels, changes @ self.overlaps.basis(layout.energy))

    def altered(self, states: Sequence[State], example: Examples, channels: Rows, curves: Floats) -> Floats:
        features = self.altered_features(example, channels, curves)
        return np.stack([self.predict(state, features) for state in states])

    def occluded(
        self, states: Sequence[State], example: Examples, channels: Rows, starts: Rows, stops: Rows
    ) -> Floats:
        """What a window holds of each overlap is the difference of two running sums."""
        dos, layout = densities_of(example)
        terms = next(blocks(dos))[0, channels].T[:, :, None] * self.overlaps.basis(layout.energy)[:, None]
        sums = np.concatenate([np.zeros_like(terms[:1]), terms.cumsum(axis=0)])
        features = self._changed(example, channels, sums[starts] - sums[np.maximum(starts, stops)])
        return np.stack([self.predict(state, features) for state in states])

    def _changed(self, example: Examples, channels: Rows, changes: Floats) -> Arrays:
        """Describe one row after each of `changes` [case, channel, probe] to its overlaps."""
        dos, layout = densities_of(example)
        block, cases = next(blocks(dos)), np.zeros(len(changes), dtype=np.intp)
        pooling, owners = self.overlaps.pooling(layout.channels, example.source)
        summed = pooling @ block @ self.overlaps.basis(layout.energy) + pooling[:, channels] @ changes
        x = self.overlaps.features(summed, _atoms(block, owners)[cases])
        return Arrays(
            {"x": np.hstack([x, self._surroundings(example)[cases]]), "kind": adsorbate_codes(example)[cases]}
        )

    def _surroundings(self, examples: Examples) -> Floats:
        if not self.settings.structure:
            return np.empty((len(examples), 0))
        if examples.structures is None:
            raise InputError(
                f"{examples.source} has no structures, and this model reads them beside the DOS. "
                "Add them, or train a model with --set structure=false."
            )
        # These load Numba.
        from sabatier.learning.local.environments import environments
        from sabatier.structures.environment_features import feature_names, feature_vector

        wanted = [feature_names().index(name) for name in SURROUNDINGS]
        return np.array([feature_vector(found)[wanted] for found in environments(examples, listed=False)])


def _atoms(dos: Densities, owners: Floats) -> Floats:
    """Count the atoms of each row's site, which are those with any states."""
    return np.asarray((dos.any(axis=2) @ owners.T > 0).sum(axis=1), dtype=float)
