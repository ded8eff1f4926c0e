"""Which elements, and which of them with which adsorbate, some training rows have met."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.learning.examples import Rows

# An adsorbate knows an element from this many groups with both, or from half of those with the rarer one.
# One is too few: OH on pure nickel says little of OH on nickel's alloys.
FEWEST_GROUPS = 3


@dataclass(frozen=True, eq=False)
class Acquaintance:
    """The makeup of each row.

    Attributes:
        has: [row, element], whether its catalyst has that element. The columns are named.
    """

    has: pd.DataFrame
    adsorbates: NDArray[np.str_]
    groups: Rows

    @classmethod
    def of(cls, elements: Sequence[set[str]], adsorbates: NDArray[np.str_], groups: Rows) -> Self:
        columns = {symbol: [symbol in row for row in elements] for symbol in sorted(set().union(*elements))}
        return cls(pd.DataFrame(columns, index=range(len(groups)), dtype=bool), adsorbates, groups)

    def elements(self, rows: Rows) -> tuple[str, ...]:
        return tuple(self.has.columns[self.has.iloc[rows].any()])

    def strangers(self, rows: Rows) -> dict[str, tuple[str, ...]]:
        """Return the elements of these rows that each adsorbate has hardly met, if it has any."""
        met = self._met(rows)[list(self.elements(rows))]
        return {str(name): tuple(met.columns[~row]) for name, row in met.iterrows() if not row.all()}

    def knows(self, seen: Rows, others: Rows) -> NDArray[np.bool_]:
        """Tell for each of the `others` whether its adsorbate met all of its elements in the rows `seen`."""
        met = self._met(seen).reindex(self.adsorbates[others], fill_value=False)
        return np.asarray((met.to_numpy(bool) | ~self.has.to_numpy()[others]).all(axis=1))

    def _met(self, rows: Rows) -> pd.DataFrame:
        """Return [adsorbate, element]."""
        found = self.has.iloc[rows].groupby([self.adsorbates[rows], self.groups[rows]]).any()
        together, of_adsorbates = found.groupby(level=0).sum(), found.groupby(level=0).size().to_numpy()
        rarer = np.minimum.outer(of_adsorbates, found.groupby(level=1).any().sum().to_numpy())
        return together >= np.clip(rarer / 2, 1, FEWEST_GROUPS)
