"""What is believed of the features' weights before any label is seen."""

from typing import Any

import numpy as np
import pandas as pd

from sabatier.learning.examples import Floats

DISTANCE = 0.7  # between typical rows, in the kernel's lengths
# How much the logarithm of a weight may vary with each thing that features have in common.
ALL, BAND, KIND, BLOCK, ENERGY, PLACE, SINGLE = 1.0, 0.5, 0.5, 0.3, 0.35, 0.25, 1.0
SMOOTH = 1.5  # eV, over which weights change little
_NEVER = -200.0  # a logarithm of zero that stays finite


def weight_prior(x: Floats, columns: pd.DataFrame, freedom: float = 1.0) -> tuple[Floats, Floats]:
    """Return the `centre` and the `design` of `Evidence`, for features with a band, a kind and an energy.

    A block is one kind of feature of one band. All blocks start with the same say, and a feature that never
    varies has none.
    """
    variance = x.var(axis=0)
    varies = variance > 1e-10 * (1 + np.square(x).mean(axis=0))
    blocks = columns.groupby(["band", "kind"], sort=False).ngroup().to_numpy()
    totals = np.bincount(blocks, variance * varies)
    share = np.where(varies, totals[blocks], 1.0) * max(np.count_nonzero(totals), 1)
    energy = columns["energy"].to_numpy(dtype=float)
    centre = np.where(varies, np.log(DISTANCE / np.sqrt(share)), _NEVER)

    knots = np.arange(np.nanmin(energy), np.nanmax(energy) + SMOOTH, SMOOTH)
    bumps = np.nan_to_num(np.exp(-np.square((energy[:, None] - knots) / SMOOTH)))
    is_single = (np.bincount(blocks)[blocks] == 1) | np.isnan(energy)
    parts = [
        BAND * _one_hot(columns["band"]),
        KIND * _one_hot(columns["kind"]),
        BLOCK * _one_hot(blocks),
        ENERGY * bumps,
        PLACE * (_one_hot(blocks)[:, :, None] * bumps[:, None]).reshape(len(energy), -1),
        SINGLE * np.eye(len(energy))[:, is_single],
    ]
    design = np.column_stack([np.full(len(energy), ALL), freedom * np.hstack(parts)])
    return centre, design[:, design.max(axis=0) > 1e-3]


def _one_hot(values: Any) -> Floats:
    return pd.get_dummies(pd.Series(values)).to_numpy(dtype=float)
