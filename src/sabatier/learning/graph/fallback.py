"""Trees that stand in for a Gaussian process on a new element, where training had too few to show a trend.

Any property tells three metals apart, so the process cannot know along which one to go on. Trees do not go
on at all: they take the new metal for those that it is most like.
"""

from dataclasses import replace

import numpy as np

from sabatier.learning.examples import Floats
from sabatier.learning.learner import Arrays, Fitting, State
from sabatier.learning.models.trees import Trees, TreesSettings
from sabatier.structures.graph_site import SHELLS

_SETTINGS = {"reads": "columns", "trees": 150, "learning_rate": 0.12, "feature_share": 0.25}
_TREES = Trees(TreesSettings.model_validate(_SETTINGS))
_SURFACE = [SHELLS.index("site"), SHELLS.index("second neighbours")]
_ALONE, _NEEDLESS = 3, 5  # metals, or materials, in training


def fit_fallback(x: Floats, errors: Floats, metals: int, fitting: Fitting) -> State:
    """Return nothing if there are enough metals, in enough materials, for the process."""
    if (count := min(metals, len(np.unique(fitting.groups)))) >= _NEEDLESS:
        return {}
    trees = _TREES.fit(_table(x), replace(fitting, values=errors, start=None, advance=lambda share: None))
    return trees | {"weight": np.interp([count], [_ALONE, _NEEDLESS], [1, 0])}


def blended(state: State, x: Floats, features: Arrays, known: np.ndarray, predicted: Floats) -> Floats:
    """Move each prediction towards that of the trees, by how much of its surface is of new elements."""
    amounts = features.named["amounts"][:, :, _SURFACE].astype(float)
    is_new = ~np.isin(features.named["elements"], [0, *known])
    if not state or not is_new.any():
        return predicted
    shares = (amounts * is_new[:, :, None]).sum(axis=1) / (amounts.sum(axis=1) + 1e-9)
    weights = state["weight"] * shares.max(axis=1, keepdims=True)
    return np.asarray(predicted + weights * (_TREES.predict(state, _table(x)) - predicted))


def _table(x: Floats) -> Arrays:
    """Round, so that no split falls between two rounding errors."""
    return Arrays({"values": x.round(3), "kinds": np.zeros(len(x), int)})
