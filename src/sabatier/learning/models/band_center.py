"""The d-band model as a baseline: for each adsorbate, a straight line in the centre of one band."""

from typing import Any

import numpy as np
import pandas as pd

from sabatier.collection.site_curves import WHOLE_SHELLS
from sabatier.core.errors import InputError, suggest
from sabatier.learning.dos.channels import parse_channel
from sabatier.learning.dos.learner import DosLearner, adsorbate_codes
from sabatier.learning.dos.moments import moments_of
from sabatier.learning.dos.reading import DosInput
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Arrays, Fitting, State

FEWEST_ROWS = 3  # for a slope


class Settings(DosInput):
    """`band` is a shell or, if the data set does not tell atoms apart, one of its channels."""

    curves: tuple[str, ...] = WHOLE_SHELLS
    band: str = "d"


class BandCenter(DosLearner[Settings, Arrays]):
    """An empty band gets its adsorbate's mean, and an unknown adsorbate the line of all rows."""

    settings_type = Settings
    members = 1
    quick = True

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        settings = super().suited(examples)
        if settings["by_atom"]:
            return settings | {"curves": WHOLE_SHELLS}
        names = settings["curves"]
        return settings | {"band": next((n for n in names if parse_channel(n).orbital == "d"), names[0])}

    def featurise(self, examples: Examples) -> Arrays:
        band, curves = self.settings.band, self.settings.curves
        if band not in curves:
            raise InputError(f"{examples.source} has no band {band!r}. {suggest(band, curves)}")
        centers = moments_of(self.settings, examples)[f"{band}_center"].to_numpy()
        return Arrays({"center": centers, "kind": adsorbate_codes(examples)})

    def fit(self, features: Arrays, fitting: Fitting) -> State:
        centers, codes = features.named["center"], features.named["kind"]
        kinds = np.unique(codes)
        subsets = [*(codes == kind for kind in kinds), np.ones(len(codes), dtype=bool)]
        lines = np.array([[_line(centers[own], y[own]) for y in fitting.values.T] for own in subsets])
        return {"kinds": kinds, "lines": np.where(np.isnan(lines), lines[-1], lines)}

    def predict(self, state: State, features: Arrays) -> Floats:
        # A kind that is not found has the index -1, which is the line of all kinds.
        lines = state["lines"][pd.Index(state["kinds"]).get_indexer(pd.Index(features.named["kind"]))]
        middle, mean, slope = np.moveaxis(lines, -1, 0)
        return np.asarray(mean + slope * np.nan_to_num(features.named["center"][:, None] - middle))

    def embed(self, state: State, features: Arrays) -> Floats:
        return np.asarray(np.nan_to_num(features.named["center"][:, None]))


def _line(centers: Floats, values: Floats) -> tuple[float, float, float]:
    """Return a point on the least-squares line, and its slope."""
    if np.isnan(values).all():
        return np.nan, np.nan, np.nan
    usable = ~np.isnan(centers + values)
    x, y = centers[usable], values[usable]
    if len(x) < FEWEST_ROWS or np.ptp(x) < 1e-6:
        return 0.0, float(np.nanmean(values)), 0.0
    return x.mean(), y.mean(), float((x - x.mean()) @ y / np.square(x - x.mean()).sum())
