"""The catalysts of an analysis in the ranking's order, as every figure and table needs them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from sabatier.chemistry.table import Origin
from sabatier.screening.analysis import Analysis
from sabatier.screening.mechanism import Indices
from sabatier.screening.site_descriptors import varying_numbers

# More points than this hide each other, and make a vector figure slow to open.
MAX_POINTS = 800
_BEST_POINTS = 100


@dataclass(frozen=True)
class Catalysts:
    """Each table here has the index of `analysis.ranking`, which counts rows from the best."""

    analysis: Analysis

    @property
    def ranking(self) -> pd.DataFrame:
        return self.analysis.ranking

    @cached_property
    def ranked(self) -> pd.DataFrame:
        return self.ranking.iloc[: self.ranking["rank"].count()]

    @cached_property
    def set_apart(self) -> pd.DataFrame:
        rows = self.ranking.iloc[len(self.ranked) :]
        return rows.assign(reason=rows["flags"].astype(str).str.removeprefix("set apart: "))

    @cached_property
    def energies(self) -> pd.DataFrame:
        return self._in_order(self.analysis.review.table.energies)

    @cached_property
    def sound(self) -> pd.DataFrame:
        """The energies that fits may use."""
        return self._in_order(self.analysis.review.sound(self.analysis.mechanism.species))

    @cached_property
    def estimated(self) -> pd.DataFrame:
        """Marks each energy that a relation gave."""
        origin = self._in_order(self.analysis.review.table.origin)
        return (origin == Origin.ESTIMATED.value) & self.energies.notna()

    @cached_property
    def predicted(self) -> pd.DataFrame:
        """Marks each energy that a model gave."""
        return self._in_order(self.analysis.review.table.predicted)

    @property
    def has_predictions(self) -> bool:
        return "predicted" in self.ranking.columns.difference(self.carried)

    @cached_property
    def on_prediction(self) -> pd.Series:
        """Marks each catalyst whose results rest on a prediction."""
        return (
            self.ranking["predicted"] != "" if self.has_predictions else pd.Series(False, self.ranking.index)
        )

    @cached_property
    def stability(self) -> pd.DataFrame:
        return self._in_order(self.analysis.stability.table)

    @cached_property
    def doubted(self) -> pd.DataFrame:
        """Marks each energy that the audit does not trust."""
        return self._in_order(self.analysis.stability.adsorption).isna() & self.energies.notna()

    @cached_property
    def merits(self) -> list[str]:
        """The columns of the ranking that, with activity, make the Pareto front."""
        names = ["selectivity", *(["stability_margin"] if self.analysis.stability.tests else [])]
        return [name for name in names if self.ranking[name].count()]

    @cached_property
    def carried(self) -> list[str]:
        """The columns of the ranking that came with the input."""
        given = self.analysis.review.table.catalysts.columns.drop("catalyst")
        renamed = self.ranking.columns.difference(given)
        return [f"{name}_input" if f"{name}_input" in renamed else name for name in given]

    @cached_property
    def numbers(self) -> pd.DataFrame:
        """The input's numeric columns that vary among the ranked catalysts, for those alone."""
        return varying_numbers(self._in_order(self.analysis.review.table.catalysts).iloc[: len(self.ranked)])

    @cached_property
    def drawn(self) -> pd.DataFrame:
        """The rows that figures show: all, or else the best, the Pareto front and an even sample."""
        if len(self.ranking) <= MAX_POINTS:
            return self.ranking
        front = np.flatnonzero(self.ranking["pareto"])
        rows = [
            np.arange(_BEST_POINTS),
            front[evenly(len(front), _BEST_POINTS)],
            evenly(len(self.ranking), MAX_POINTS - 2 * _BEST_POINTS),
        ]
        return self.ranking.iloc[np.unique(np.concatenate(rows))]

    def _in_order(self, table: pd.DataFrame) -> pd.DataFrame:
        return table.loc[self.analysis.rows].reset_index(drop=True)


def evenly(count: int, most: int) -> Indices:
    """Pick up to `most` of `count` positions, evenly spaced."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(np.intp)
