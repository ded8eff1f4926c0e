"""Conformal intervals from the errors on groups that a fit did not see."""

import math
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Floats

LEVEL = 0.9
HIGHEST_LEVEL = 0.98  # with under 11 errors; beyond it one wrong label would set the width
FEWEST_ERRORS = 9  # that bound a tenth one with 90 %; also the kinds that bound a new kind
TELLING_GROUPS = 5  # fewer cannot show how alike the errors of one group are
OWN_GROUPS, OWN_POINTS = 20, 40  # a kind with this many held out is calibrated alone
# The factor for an adsorbate on an element that it hardly met. docs/models.md has its measurement.
NEW_PAIR = 2.5

Mask = NDArray[np.bool_]


class Intervals(Strict):
    """Half-widths for one target. A *kind* is an adsorbate or, for per-site values, an element.

    Attributes:
        widths: In the domain, for each kind that had a label.
        spreads: Outside it: those of the kind's mean, which needs no model.
        spread: For a kind that had no label: that of the mean of all kinds. None, for no bound, where there
            were too few kinds to tell how far off another may be.
    """

    widths: dict[str, float]
    spreads: dict[str, float]
    spread: float | None

    @classmethod
    def calibrate(cls, points: pd.DataFrame) -> Self:
        """`points` has the `kind`, `group` and `computed` value of each.

        Those that were held out have a `prediction`, and are `known` if in the domain of the fit that did.
        """
        held = points.dropna(subset="prediction")
        held = held.assign(error=(held["prediction"] - held["computed"]).abs())
        # An element that one fit lacked would widen the intervals of all the elements that the model has.
        inside, outside = held[held["known"]], held[~held["known"]]
        if len(inside) < FEWEST_ERRORS:
            inside = held
        deviations = points["computed"] - points["computed"].mean()
        overall = _quantile(deviations, LEVEL)
        pooled = half_width(inside) if len(inside) >= FEWEST_ERRORS else max([overall, *inside["error"]])
        beyond = _quantile(outside["error"], LEVEL) if len(outside) >= FEWEST_ERRORS else 0.0
        errors = dict(list(inside.groupby("kind")))
        widths, spreads = {}, {}
        for kind, values in points.groupby("kind")["computed"]:
            width = pooled
            if (own := errors.get(kind)) is not None:
                is_enough = own["group"].nunique() >= OWN_GROUPS and len(own) >= OWN_POINTS
                width = half_width(own) if is_enough else _or_wider(pooled, own["error"])
            spread = _quantile(values - values.mean(), LEVEL) if len(values) >= OWN_GROUPS else overall
            widths[str(kind)], spreads[str(kind)] = width, max(spread, width, beyond)
        if len(widths) < FEWEST_ERRORS:
            return cls(widths=widths, spreads=spreads, spread=None)
        # The mean lies nearer to the kinds that it was taken from than to a new one.
        count = len(widths)
        across = _quantile(deviations, _level(count)) * (count + 1) / (count - 1)
        return cls(widths=widths, spreads=spreads, spread=max(across, *spreads.values()))

    def half_widths(
        self, kinds: NDArray[np.str_], in_domain: Mask, is_new_pair: Mask | bool = False
    ) -> Floats:
        distinct, index = np.unique(kinds, return_inverse=True)
        new = math.inf if self.spread is None else self.spread
        table = [[known.get(kind, new) for kind in distinct] for known in (self.spreads, self.widths)]
        outside, inside = np.array(table)[:, index]
        widened = np.minimum(inside * np.where(is_new_pair, NEW_PAIR, 1), np.maximum(inside, outside))
        return np.asarray(np.where(in_domain, widened, outside))


def half_width(held: pd.DataFrame) -> float:
    """Return the bound on a new `error`, with the finite-sample correction of split conformal prediction."""
    return _quantile(held["error"], _level(_independent(held)))


def _independent(held: pd.DataFrame) -> float:
    """Return how many independent errors these are worth, by Kish's design effect on their ranks.

    That is as few as the groups if a group's errors rise and fall together, and else up to the rows.
    """
    ranks = held["error"].rank() - (len(held) + 1) / 2
    sums = ranks.groupby(held["group"].to_numpy()).sum()
    if len(sums) < TELLING_GROUPS or not sums.any():
        return len(sums)
    return float(np.clip(len(held) * np.square(ranks).sum() / (len(sums) * sums.var()), len(sums), len(held)))


def _level(count: float) -> float:
    return min(LEVEL * (count + 1) / count, HIGHEST_LEVEL)


def _or_wider(pooled: float, errors: pd.Series) -> float:
    """A few errors cannot show that a kind is easier than the rest, but they can show that it is harder."""
    return max(pooled, _quantile(errors, LEVEL)) if len(errors) >= 5 else pooled


def _quantile(errors: pd.Series, level: float) -> float:
    ordered = np.sort(np.abs(errors.to_numpy()))
    return float(ordered[math.ceil(round(level * len(ordered), 9)) - 1])
