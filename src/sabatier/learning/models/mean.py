"""The baseline that any model must beat: the training mean of the same adsorbate."""

import zlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Fitting, Learner, State

Codes = NDArray[np.int64]


class Mean(Learner[Strict, Codes]):
    """An adsorbate that training lacked gets the mean of all rows."""

    settings_type = Strict
    members = 1
    quick = True
    reads_geometry = False

    @classmethod
    def objection(cls, examples: Examples) -> str | None:
        return "gives one number a row, not one an atom" if examples.per_site else None

    def featurise(self, examples: Examples) -> Codes:
        return np.array([zlib.crc32(kind.encode()) for kind in examples.kinds], dtype=np.int64)

    def fit(self, features: Codes, fitting: Fitting) -> State:
        values = pd.DataFrame(fitting.values)
        means = values.groupby(features).mean().fillna(values.mean())
        return {"kinds": means.index.to_numpy(), "means": np.vstack([means, values.mean()])}

    def predict(self, state: State, features: Codes) -> Floats:
        # A kind that is not found has the index -1, which is the row of all kinds.
        return state["means"][pd.Index(state["kinds"]).get_indexer(pd.Index(features))]
