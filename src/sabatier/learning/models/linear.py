"""A linear law in the descriptors of the active site and its oxygen (Lunger et al., arXiv:2305.19930)."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from sabatier.core.errors import InputError
from sabatier.learning.dos.moments import band_moments
from sabatier.learning.dos.reading import DosInput
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Arrays, Fitting, Learner, State
from sabatier.learning.site_columns import (
    SiteColumns,
    names_in,
    positions_among,
    standardised,
    standardiser,
    stored_names,
)
from sabatier.learning.site_descriptors import COMPUTED, has_arrays
from sabatier.screening.site_descriptors import mostly_numbers

_MOMENTS = ("_center", "_width", "d_magnetic_moment")
_PENALTIES = np.logspace(-3, 3, 25)


class Settings(SiteColumns):
    """`ridge` penalises the standardised coefficients. Without it, the leave-one-out error decides."""

    ridge: float | None = Field(None, ge=0)


class Linear(Learner[Settings, Arrays]):
    """Each adsorbate has its own coefficients, and one that training lacked gets those of all rows.

    An empty descriptor counts as its training mean.
    """

    settings_type = Settings
    members = 1
    quick = True
    presets: ClassVar = {"published": {"ridge": 0.0}}

    @property
    def reads_geometry(self) -> bool:  # type: ignore[override]
        return self.settings.are_predicted

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        if examples.per_site:
            return "gives one number a row, not one an atom"
        if examples.dos is not None or set(mostly_numbers(examples.labels)) - set(examples.targets):
            return None
        return (
            None if has_arrays(examples) else "needs a DOS, or descriptors in numeric columns or on the atoms"
        )

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        settings = Settings.suited(examples)
        if not examples.has_dos.any() or settings["origin"] != COMPUTED:  # a bare structure must do
            return settings
        window = DosInput.suited(examples)["window"]
        bands = band_moments(examples[np.arange(1)], window).columns
        moments = [name for name in bands if name.endswith(_MOMENTS)]
        return settings | {"reads": "dos", "window": window, "moments": moments}

    def featurise(self, examples: Examples) -> Arrays:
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
        return {"kinds": stored_names(names), "laws": laws}

    def predict(self, state: State, features: Arrays) -> Floats:
        # A kind that is not found has the index -1, which is the law of all rows.
        laws = state["laws"][positions_among(state["kinds"], features.named["kinds"])]
        middle, gain, weight, mean = np.moveaxis(laws, 2, 0)
        standard = standardised(features.named["values"][:, None], middle, gain)
        return np.asarray(mean[..., 0] + (standard * weight).sum(axis=-1))

    def embed(self, state: State, features: Arrays) -> Floats:
        return standardised(features.named["values"], *state["laws"][-1, 0, :2])

    def importances(self, state: State) -> dict[str, float]:
        """Return the sizes of the standardised coefficients, with an equal total for each adsorbate."""
        kinds = names_in(state["kinds"])
        shares = _shares(state).mean(axis=1) / len(kinds)
        named = {
            f"{name} (*{kind})" if kind and len(kinds) > 1 else name: share
            for kind, own in zip(kinds, shares.tolist(), strict=True)
            for name, share in zip(self.settings.names, own, strict=True)
        }
        return {name: share for name, share in sorted(named.items(), key=lambda pair: -pair[1]) if share}

    def coefficients(self, state: State, targets: Sequence[str]) -> pd.DataFrame:
        """Return each law as `intercept` + Σ `slope` × feature, in the data's units, with the importances."""
        middle, gain, weight, mean = np.moveaxis(state["laws"][:-1], 2, 0)
        intercepts = mean - (middle * gain * weight).sum(axis=-1, keepdims=True)
        parts = {"importance": _shares(state), "slope": gain * weight, "intercept": intercepts}
        axes = {"adsorbate": names_in(state["kinds"]), "target": targets, "feature": self.settings.names}
        rows = pd.MultiIndex.from_product(list(axes.values()), names=list(axes))
        return pd.DataFrame({name: part.ravel() for name, part in parts.items()}, rows).reset_index()

    def doubts(self, examples: Examples) -> Mapping[int, str]:
        return self.settings.gaps(examples)

    def elements(self, examples: Examples) -> Sequence[set[str]] | None:
        """Computed descriptors carry a law to new elements, whether a table or the atoms hold them."""
        return None if self.settings.from_atoms else super().elements(examples)

    def _law(self, x: Floats, y: Floats) -> Floats:
        """Return, for each descriptor, its mean, its gain to unit spread, its weight, and the mean of `y`."""
        from sklearn.linear_model import RidgeCV  # slow to import

        x, y = x[~np.isnan(y)], y[~np.isnan(y)]
        if not len(y):
            return np.full((4, x.shape[1]), np.nan)
        middle, gain = standardiser(x)
        standard, varies, weight = standardised(x, middle, gain), gain > 0, np.zeros_like(gain)
        if varies.any():
            ridge = self.settings.ridge
            ridge = RidgeCV(_PENALTIES).fit(standard, y).alpha_ if ridge is None else ridge
            normal = standard.T @ standard + ridge * np.eye(len(gain))
            weight = varies * np.linalg.lstsq(normal, standard.T @ (y - y.mean()), rcond=1e-10)[0]
        return np.array([middle, gain, weight, np.full_like(gain, y.mean())])


def _shares(state: State) -> Floats:
    """Return [adsorbate, target, descriptor]."""
    sizes = np.abs(state["laws"][:-1, :, 2])
    return np.asarray(sizes / np.maximum(sizes.sum(axis=-1, keepdims=True), 1e-300))
