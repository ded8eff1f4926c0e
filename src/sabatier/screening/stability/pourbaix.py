"""The resting state of a site against potential and pH."""

from dataclasses import dataclass
from functools import reduce

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from sabatier.chemistry.metals import solutes
from sabatier.chemistry.species import BARE
from sabatier.chemistry.thermo import MOLECULES
from sabatier.screening.mechanism import NERNST, Floats, Mask
from sabatier.screening.selectivity import BLOCKERS
from sabatier.screening.stability.polygon import Region

# Water gives off H2 below the first potential, and O2 above the second, in V against RHE.
WATER_WINDOW = (0.0, -MOLECULES["H2O"].formation / 2)
# A smaller area, in V times pH, is round-off.
_SLIVER = 1e-9


@dataclass(frozen=True)
class Pourbaix:
    """The states of the sites of one metal: bare, covered, or with the atom dissolved.

    Against the bare site, a state's free energy in eV is `energies` + `per_volt` × U + `per_ph` × pH,
    with U against RHE. `energies` has a row for each catalyst, and NaN for a state that is unknown.
    """

    energies: pd.DataFrame
    per_volt: Floats
    per_ph: Floats
    dissolved: Mask

    @classmethod
    def of(
        cls, adsorption: pd.DataFrame, metal: str, formation: pd.Series, concentration: float
    ) -> "Pourbaix":
        """Combine adsorption free energies with the formation energies of the sites from bulk `metal`."""
        covered = [species for species in BLOCKERS if species in adsorption]
        forms = solutes(metal) if formation.notna().any() else ()
        dilution = NERNST * np.log10(concentration)
        columns = {
            BARE: 0.0,
            **adsorption[covered],
            **{s.name: s.energy + dilution - formation for s in forms},
        }
        return cls(
            energies=pd.DataFrame(columns, index=adsorption.index),
            per_volt=np.array(
                [0.0, *(BLOCKERS[species] for species in covered), *(-s.electrons for s in forms)]
            ),
            per_ph=NERNST * np.array([0] * (1 + len(covered)) + [s.charge for s in forms]),
            dissolved=np.arange(len(columns)) > len(covered),
        )

    @property
    def planes(self) -> Floats:
        """For each state of the first catalyst, the terms of its free energy in pH, U and 1."""
        return np.column_stack([self.per_ph, self.per_volt, self.energies.iloc[0]])

    def regions(self, ph: tuple[float, float], potential: tuple[float, float]) -> dict[str, Region]:
        """Return where each state of the first catalyst is the lowest, within these limits."""
        known = self.energies.iloc[0].notna().to_numpy()
        planes, frame = self.planes[known], Region.box(ph, potential)
        found = {
            state: reduce(Region.below, plane - planes, frame)
            for state, plane in zip(self.energies.columns[known], planes, strict=True)
        }
        return {state: region for state, region in found.items() if region.area > _SLIVER}

    def levels(self, potential: ArrayLike, ph: ArrayLike) -> Floats:
        """Return [catalyst, state] free energies, infinite where unknown.

        The conditions are one for all or one for each catalyst; with one catalyst they may be many.
        """
        volts, acidity = np.reshape(potential, (-1, 1)), np.reshape(ph, (-1, 1))
        levels = self.energies.to_numpy() + volts * self.per_volt + acidity * self.per_ph
        return np.where(np.isnan(levels), np.inf, levels)

    def at(self, potential: ArrayLike, ph: float) -> pd.DataFrame:
        """Give each catalyst's resting state, and by how many eV its site lies below any solute."""
        levels = self.levels(potential, ph)
        known = np.isfinite(levels).sum(axis=1) > 1
        solute = levels[:, self.dissolved].min(axis=1, initial=np.inf)
        margin = np.where(np.isfinite(solute), solute, np.nan) - levels[:, ~self.dissolved].min(axis=1)
        # At the limiting potential a cover can be level with the bare site, and round-off must not choose.
        states = np.where(known, self.energies.columns.to_numpy()[levels.round(9).argmin(axis=1)], None)
        return pd.DataFrame(
            {"resting_state": states, "dissolution_margin": margin}, index=self.energies.index
        )

    def dissolution(self, ph: float) -> pd.DataFrame:
        """Give the potential against RHE above which the bare site dissolves, and what it becomes."""
        if not self.dissolved.any():
            return self.energies[[]]
        onsets = self.levels(0.0, ph)[:, self.dissolved] / -self.per_volt[self.dissolved]
        names = self.energies.columns.to_numpy()[self.dissolved][onsets.argmin(axis=1)]
        found = {"dissolution_potential": onsets.min(axis=1), "dissolves_as": names}
        return pd.DataFrame(found, index=self.energies.index).iloc[
            np.flatnonzero(np.isfinite(onsets).any(axis=1))
        ]
