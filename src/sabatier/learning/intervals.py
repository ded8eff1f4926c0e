"""Conformal intervals from the errors on groups that a fit did not see."""

import math
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Floats

LEVEL = 0.9
HIGHEST_LEVEL = 0.98  # with under 11 groups; beyond it one wrong label would set the width
FEWEST_ERRORS = 9  # that bound a tenth one with 90 %
OWN_GROUPS, OWN_POINTS = 20, 40  # a kind with this many held out is calibrated alone


class Intervals(Strict):
    """Half-widths for one target. A *kind* is an adsorbate or, for per-site values, an element.

    Attributes:
        widths: In the domain, for each kind that had a label.
        spreads: Outside it: those of the kind's mean, which needs no model.
        spread: For a kind that had no label: that of the mean of all kinds.
    """

    widths: dict[str, float]
    spreads: dict[str, float]
    spread: float

    @classmethod
    def calibrate(cls, points: pd.DataFrame) -> Self:
        """`points` has the `kind`, `group` and `computed` value of each, and a `prediction` if held out."""
        held = points.dropna(subset="prediction")
        held = held.assign(error=(held["prediction"] - held["computed"]).abs())
        overall = _quantile(points["computed"] - points["computed"].mean(), LEVEL)
        pooled = max([overall, *held["error"]])
        if len(held) >= FEWEST_ERRORS:
            pooled = half_width(held["error"], held["group"].nunique())
        errors = dict(list(held.groupby("kind")))
        widths, spreads = {}, {}
        for kind, values in points.groupby("kind")["computed"]:
            width = pooled
            if (own := errors.get(kind)) is not None:
                groups = own["group"].nunique()
                is_enough = groups >= OWN_GROUPS and len(own) >= OWN_POINTS
                width = half_width(own["error"], groups) if is_enough else _or_wider(pooled, own["error"])
            spread = _quantile(values - values.mean(), LEVEL) if len(values) >= OWN_GROUPS else overall
            widths[str(kind)], spreads[str(kind)] = width, max(spread, width)
        return cls(widths=widths, spreads=spreads, spread=max(overall, *spreads.values()))

    def half_widths(self, kinds: NDArray[np.str_], in_domain: NDArray[np.bool_]) -> Floats:
        distinct, index = np.unique(kinds, return_inverse=True)
        table = [[known.get(kind, self.spread) for kind in distinct] for known in (self.spreads, self.widths)]
        return np.asarray(np.array(table)[in_domain.astype(int), index])


def half_width(errors: pd.Series, groups: int) -> float:
    """Return the bound on a new error, with the finite-sample correction of split conformal prediction.

    The errors of one group rise and fall together, so the correction counts groups and not rows.
    """
    return _quantile(errors, min(LEVEL * (groups + 1) / groups, HIGHEST_LEVEL))


def _or_wider(pooled: float, errors: pd.Series) -> float:
    """A few errors cannot show that a kind is easier than the rest, but they can show that it is harder."""
    return max(pooled, _quantile(errors, LEVEL)) if len(errors) >= 5 else pooled


def _quantile(errors: pd.Series, level: float) -> float:
    ordered = np.sort(np.abs(errors.to_numpy()))
    return float(ordered[math.ceil(round(level * len(ordered), 9)) - 1])
