"""A linear law in the descriptors of the active site and its oxygen (Lunger et al., arXiv:2305.19930)."""

from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from sabatier.collection.training import REFERENCES
from sabatier.core.errors import InputError
from sabatier.learning.dos.moments import band_moments
from sabatier.learning.dos.reading import DosInput
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Arrays, Fitting, Learner, State
from sabatier.learning.local.descriptors import Descriptors, numeric_columns
from sabatier.screening.site_descriptors import known_descriptors

# What `collect` works out from the very energy that is to be predicted.
LEAKING = (*REFERENCES, "is_best")
_MOMENTS = ("_center", "_width", "d_magnetic_moment")
_PENALTIES = np.logspace(-3, 3, 25)
_FEWEST_ROWS = 3  # for a slope


class Settings(Descriptors):
    """`ridge` penalises the standardised coefficients. Without it, the leave-one-out error decides."""

    ridge: float | None = Field(None, ge=0)


class Linear(Learner[Settings, Arrays]):
    """Each adsorbate has its own coefficients, and one that training lacked gets those of all rows.

    An empty descriptor counts as its training mean.
    """

    settings_type = Settings
    members = 1
    quick = True
    reads_geometry = False
    presets: ClassVar = {"published": {"ridge": 0.0}}

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        if examples.dos is None and not set(numeric_columns(examples)) - set(examples.targets):
            return "needs a DOS, or descriptors in numeric columns"
        return None

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        columns = known_descriptors(numeric_columns(examples))
        if not examples.has_dos.any():
            return {"reads": "columns", "columns": columns}
        window = DosInput.suited(examples)["window"]
        bands = band_moments(examples[np.arange(1)], window).columns
        moments = [name for name in bands if name.endswith(_MOMENTS)]
        return {"reads": "dos", "columns": columns, "window": window, "moments": moments}

    def featurise(self, examples: Examples) -> Arrays:
        for name in (name for name in self.settings.columns if name.lower() in LEAKING):
            raise InputError(f"{name} gives the adsorption energy away. Take it out of `columns`.")
        if self.settings.reads_environment:
            raise InputError("linear reads descriptors, not structures. Set `reads` to dos or columns.")
        return Arrays({"values": self.settings.read(examples).astype(float), "kinds": examples.kinds})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        x, kinds = features.named["values"], features.named["kinds"]
        names = np.unique(kinds)
        subsets = [*(kinds == name for name in names), np.ones(len(kinds), dtype=bool)]
        laws = np.array([[self._law(x[own], y[own]) for y in fitting.values.T] for own in subsets])
        # [adsorbate, target, part, descriptor]; the last adsorbate stands for all rows.
        laws = np.where(np.isnan(laws), laws[-1], laws)
        return {"kinds": np.frombuffer("\0".join(names).encode(), np.uint8).copy(), "laws": laws}

    def predict(self, state: State, features: Arrays) -> Floats:
        # A kind that is not found has the index -1, which is the law of all rows.
        laws = state["laws"][pd.Index(_kinds(state)).get_indexer(pd.Index(features.named["kinds"]))]
        middle, gain, weight, mean = np.moveaxis(laws, 2, 0)
        standard = np.nan_to_num((features.named["values"][:, None] - middle) * gain)
        return np.asarray(mean[..., 0] + (standard * weight).sum(axis=-1))

    def embed(self, state: State, features: Arrays) -> Floats:
        middle, gain = state["laws"][-1, 0, :2]
        return np.asarray(np.nan_to_num((features.named["values"] - middle) * gain))

    def importances(self, state: State) -> dict[str, float]:
        """Return the sizes of the standardised coefficients, with an equal total for each adsorbate."""
        kinds, sizes = _kinds(state), np.abs(state["laws"][:-1, :, 2])
        shares = (sizes / np.maximum(sizes.sum(axis=-1, keepdims=True), 1e-300)).mean(axis=1) / len(kinds)
        named = {
            f"{name} (*{kind})" if kind and len(kinds) > 1 else name: share
            for kind, own in zip(kinds, shares.tolist(), strict=True)
            for name, share in zip(self.settings.names, own, strict=True)
        }
        return {name: share for name, share in sorted(named.items(), key=lambda pair: -pair[1]) if share}

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        return self.settings.gaps(examples)

    def _law(self, x: Floats, y: Floats) -> Floats:
        """Return, for each descriptor, its mean, its gain to unit spread, its weight, and the mean of `y`."""
        from sklearn.linear_model import RidgeCV  # slow to import

        x, y = x[~np.isnan(y)], y[~np.isnan(y)]
        if not len(y):
            return np.full((4, x.shape[1]), np.nan)
        known = np.ma.masked_invalid(x)
        middle, spread = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        # Descriptors come in single precision, so a smaller spread is rounding.
        varies = (spread > 1e-6 * np.abs(middle)) & (known.count(axis=0) >= _FEWEST_ROWS)
        gain = np.divide(1, spread, out=np.zeros_like(spread), where=varies)
        standard, weight = np.nan_to_num((x - middle) * gain), np.zeros_like(gain)
        if varies.any():
            ridge = self.settings.ridge
            ridge = RidgeCV(_PENALTIES).fit(standard, y).alpha_ if ridge is None else ridge
            normal = standard.T @ standard + ridge * np.eye(len(gain))
            weight = varies * np.linalg.lstsq(normal, standard.T @ (y - y.mean()), rcond=1e-10)[0]
        return np.array([middle, gain, weight, np.full_like(gain, y.mean())])


def _kinds(state: State) -> list[str]:
    return state["kinds"].tobytes().decode().split("\0")
