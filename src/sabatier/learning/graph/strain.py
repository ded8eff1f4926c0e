"""Tell a strained surface from one that has the bond lengths usual for its elements."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from sabatier.chemistry.elements import LAST_ELEMENT
from sabatier.learning.examples import Floats
from sabatier.learning.graph.inputs import measure
from sabatier.learning.learner import Arrays, Stored
from sabatier.structures.graph_site import SHELLS

_SHELLS = [SHELLS.index("site"), SHELLS.index("second neighbours")]
_SHRINKAGE = 0.02  # in rows
_RAREST = 0.005  # the share of training rows at each end that does not widen the range
_MARGIN = 0.04  # lattice constants differ by about this much between functionals and Vegard's law


@dataclass(frozen=True, eq=False)
class Strain(Stored):
    """Vegard's law for the bonds around the site, fitted to the training rows.

    Attributes:
        usual: [shell, atomic number], the logarithm of a bond over the covalent one. NaN if not known.
        limits: The least and the most strain that is in the domain.
    """

    usual: Floats
    limits: Floats

    @classmethod
    def fit(cls, features: Arrays) -> Self:
        elements, bonds = features.named["elements"], _bonds(features)
        known = np.setdiff1d(elements, 0)
        shares = (_shares(features).mT @ (elements[:, :, None] == known)).reshape(len(bonds), -1)
        normal = shares.T @ shares + _SHRINKAGE * np.eye(shares.shape[1])
        fitted = np.linalg.solve(normal, shares.T @ (bonds - bonds.mean()))
        usual = np.full((len(_SHELLS), LAST_ELEMENT + 1), np.nan)
        usual[:, 0], usual[:, known] = 0, bonds.mean() + fitted.reshape(len(_SHELLS), -1)
        strains = cls(usual, np.zeros(2)).strains(features)
        return cls(usual, np.quantile(strains, [_RAREST, 1 - _RAREST]) + np.array([-_MARGIN, _MARGIN]))

    def strains(self, features: Arrays) -> Floats:
        expected = (_shares(features) * self.usual.T[features.named["elements"]]).sum(axis=(1, 2))
        return np.asarray(np.expm1(_bonds(features) - expected))

    def reasons(self, features: Arrays) -> dict[int, str]:
        strains = self.strains(features)
        beyond = {"compressed": strains < self.limits[0], "stretched": strains > self.limits[1]}
        return {
            int(row): f"the surface is more {word} than those in the training data"
            for word, rows in beyond.items()
            for row in np.flatnonzero(rows)
        }


def _bonds(features: Arrays) -> Floats:
    return np.asarray(np.log(measure(features, "strain beside").astype(float)))


def _shares(features: Arrays) -> Floats:
    """Return [row, slot, shell], which sums to 1 in each row."""
    amounts = features.named["amounts"][:, :, _SHELLS].astype(float)
    return np.asarray(amounts / (len(_SHELLS) * amounts.sum(axis=1, keepdims=True) + 1e-9))
