"""What is believed of the features' weights before any label is seen."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from sabatier.learning.dos.surroundings import SHELL_WEIGHTS
from sabatier.learning.examples import Floats

DISTANCE = 0.7  # between typical rows, in the kernel's lengths
# How much the logarithm of a weight may vary with each thing that features have in common.
ALL, BAND, KIND, BLOCK, ENERGY, PLACE, SINGLE = 1.0, 0.5, 0.5, 0.3, 0.35, 0.25, 1.0
SMOOTH = 1.5  # eV, over which weights change little
OF_SHELL, OF_TRAIT, OF_BOTH = 0.6, 0.7, 0.3
# Added to the spread of a shell's traits and of a count, so that round-off is not magnified.
_LEAST_TRAIT, _LEAST_COUNT = 0.15, 0.1
_NEVER = -200.0  # a logarithm of zero that stays finite


def weight_prior(x: Floats, columns: pd.DataFrame, freedom: float = 1.0) -> tuple[Floats, Floats]:
    """Return the `centre` and the `design` of `Evidence`. Any shells start with half of the say."""
    around = columns.reindex(columns=["shell"])["shell"].notna().to_numpy()
    if not around.any():
        return _of_bands(x, columns, freedom)
    bands = _of_bands(x[:, ~around], columns[~around], freedom)
    shells = _of_shells(x[:, around], columns[around], freedom)
    places = np.argsort(np.argsort(around, kind="stable"))
    centre = np.concatenate([bands[0], shells[0]]) - np.log(2) / 2
    return centre[places], block_diag(bands[1], shells[1])[places]


def _of_shells(x: Floats, columns: pd.DataFrame, freedom: float) -> tuple[Floats, Floats]:
    """A shell's traits share one scale, so one that hardly varies among the training elements stays faint."""
    variance, shells = x.var(axis=0), columns["shell"]
    spread = np.sqrt(pd.Series(variance).groupby(shells.to_numpy()).transform("mean").to_numpy())
    of_traits = shells.map(SHELL_WEIGHTS).to_numpy(float) / (spread + _LEAST_TRAIT)
    weights = np.where(np.isnan(of_traits), 1 / (np.sqrt(variance) + _LEAST_COUNT), of_traits)
    weights *= DISTANCE / max(np.sqrt(weights**2 @ variance), 1)
    parts = [OF_SHELL * _one_hot(shells), OF_TRAIT * _one_hot(columns["kind"]), OF_BOTH * np.eye(len(shells))]
    return np.log(weights), np.column_stack([np.full(len(shells), ALL), freedom * np.hstack(parts)])


def _of_bands(x: Floats, columns: pd.DataFrame, freedom: float) -> tuple[Floats, Floats]:
    """Each feature has a band, a kind and an energy.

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
