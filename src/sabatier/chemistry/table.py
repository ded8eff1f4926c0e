"""The table of adsorption free energies, where every source of numbers meets the screening."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import compress

import numpy as np
import pandas as pd

from sabatier.chemistry.corrections import Term

# Columns of `catalysts` that list adsorbates: those predicted outside the model's domain, and those
# for which it expects a lower site than any that was computed. As text they survive a round trip to CSV.
OUT_OF_DOMAIN, LOWER_SITE = "out_of_domain", "lower_site_predicted"


class Origin(IntEnum):
    """Where a number came from."""

    COMPUTED = 0
    ESTIMATED = 1
    PREDICTED = 2


@dataclass(frozen=True)
class Basis:
    """What the numbers are measured against and what was added: in brief, and in sentences."""

    reference: str
    corrections: str
    statements: tuple[str, ...]


@dataclass(frozen=True)
class EnergyTable:
    """Adsorption free energies in eV against H2, H2O, CO2 and N2, one catalyst a row.

    `catalysts` has the column `catalyst` and whatever the input carried along. `energies`,
    `uncertainty` (one standard deviation) and `origin` (codes of `Origin`) have a column for each
    adsorbate. An unknown energy is NaN. `molecules` holds free energies on the same scale.
    """

    catalysts: pd.DataFrame
    energies: pd.DataFrame
    uncertainty: pd.DataFrame
    origin: pd.DataFrame
    molecules: Mapping[str, float]
    basis: Basis

    @property
    def names(self) -> pd.Series:
        return self.catalysts["catalyst"]

    @property
    def species(self) -> list[str]:
        return list(self.energies.columns)

    @property
    def predicted(self) -> pd.DataFrame:
        """Marks each energy that a model gave."""
        return (self.origin == Origin.PREDICTED.value) & self.energies.notna()

    def listed(self, column: str) -> pd.DataFrame:
        """Mark the adsorbates that a column of `catalysts` lists. Without the column there are none."""
        if column not in self.catalysts:
            return pd.DataFrame(False, self.energies.index, self.species)
        marks = self.catalysts[column].astype("str").fillna("").str.get_dummies(" ")
        return marks.reindex(columns=self.species, fill_value=0).astype(bool)

    def listing(self, column: str, marks: pd.DataFrame) -> "EnergyTable":
        """List each catalyst's marked adsorbates in a column."""
        texts = [" ".join(compress(marks.columns, row)) for row in marks.to_numpy(bool).tolist()]
        return replace(self, catalysts=self.catalysts.assign(**{column: texts}))

    def where(self, keep: pd.Series) -> "EnergyTable":
        """Keep some catalysts, and number them afresh."""
        frames = (self.catalysts, self.energies, self.uncertainty, self.origin)
        catalysts, energies, uncertainty, origin = (frame[keep].reset_index(drop=True) for frame in frames)
        return EnergyTable(catalysts, energies, uncertainty, origin, self.molecules, self.basis)

    def shifted(self, term: Term, sign: int = 1) -> "EnergyTable":
        """Add a term whose shifts are on this table's scale, or take it away with `sign=-1`."""
        return replace(
            self,
            energies=self.energies + [sign * term.shifts.get(species, 0.0) for species in self.species],
            molecules={name: g + sign * term.shifts.get(name, 0.0) for name, g in self.molecules.items()},
        )

    def filled(self, species: str, values: pd.Series, uncertainty: pd.Series) -> "EnergyTable":
        """Put estimates into the empty cells of one adsorbate, which may be new to the table."""
        energies, errors, origin = (frame.copy() for frame in (self.energies, self.uncertainty, self.origin))
        if species not in energies:
            energies[species], errors[species], origin[species] = np.nan, np.nan, Origin.COMPUTED.value
        gaps = energies[species].isna() & values.notna()
        energies.loc[gaps, species] = values[gaps]
        errors.loc[gaps, species] = uncertainty[gaps]
        origin.loc[gaps, species] = Origin.ESTIMATED.value
        return replace(self, energies=energies, uncertainty=errors, origin=origin)

    def to_frame(self) -> pd.DataFrame:
        """Lay the table out in columns that the table reader takes back."""
        columns = dict(self.catalysts.items()) | dict(self.energies.items())
        labels = np.array([origin.name.lower() for origin in Origin], dtype=object)
        for species in self.species:
            known = self.energies[species].notna()
            columns[f"{species}_uncertainty"] = self.uncertainty[species].where(known)
            columns[f"{species}_origin"] = pd.Series(labels[self.origin[species]], known.index).where(known)
        return pd.DataFrame(columns).assign(
            reference=self.basis.reference, corrections=self.basis.corrections
        )
