"""All that was found about one prediction."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from sabatier.electronic.perturbation import band_centers, cell_edges
from sabatier.learning.explanations.bonding import Bonding
from sabatier.learning.explanations.feature_map import FeatureMap
from sabatier.learning.explanations.occlusion import Masks
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.response import Response, spread_of
from sabatier.learning.explanations.steering import Steering

# A slope is fitted this near the unaltered DOS: in eV for a shift, and as a share of the width.
NEAR = 0.2


@dataclass(frozen=True, eq=False, repr=False)
class Evidence:
    """What does not apply to the model or the data is empty or None."""

    probe: Probe
    masks: Masks | None = None
    occlusions: Sequence[Response] = ()
    shifts: Sequence[Response] = ()
    widths: Sequence[Response] = ()
    bonding: Bonding | None = None
    steering: Steering | None = None
    features: FeatureMap | None = None
    atoms: pd.DataFrame = field(default_factory=pd.DataFrame)
    importances: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: Sequence[str] = ()

    @property
    def row(self) -> pd.Series:
        return self.probe.example.labels.iloc[0]

    @property
    def target(self) -> str:
        return self.probe.model.targets[self.probe.target]

    @property
    def is_adsorption(self) -> bool:
        """Whether the target is known to be an adsorption energy, in eV."""
        model = self.probe.model
        return bool(model.record.targets[self.probe.target].reference.energies)

    @property
    def orbitals(self) -> pd.DataFrame:
        """One part a row: its states, its strongest mask, its slopes, and the shifts within the domain."""
        probe, widths, rows = self.probe, {response.part.name: response for response in self.widths}, []
        for masked, moved in zip(self.occlusions, self.shifts, strict=True):
            name, curve = masked.part.name, probe.curves[masked.part.channels].sum(axis=0)
            inside = pd.Series(moved.amounts[moved.in_domain])
            row = {
                "orbital": name,
                "states": curve @ np.diff(cell_edges(probe.grid)),
                "center": float(band_centers(curve, probe.grid)),
                "occlusion": masked.change[masked.peak],
                "occlusion_spread": masked.spread[masked.peak],
                "occlusion_energy": masked.amounts[masked.peak] if masked.change.any() else np.nan,
                **_slope(moved, 0.0, "shift"),
                "lowest_shift_in_domain": inside.min(),
                "highest_shift_in_domain": inside.max(),
            }
            rows.append(row | (_slope(widths[name], 1.0, "width") if name in widths else {}))
        return pd.DataFrame(rows)


def _slope(response: Response, unaltered: float, name: str) -> dict[str, float]:
    away = response.amounts - unaltered
    near = np.abs(away) <= max(NEAR, np.diff(away)[0]) + 1e-9
    slopes = response.changes[:, near] @ away[near] / (away[near] @ away[near])
    return {f"{name}_slope": slopes.mean(), f"{name}_slope_spread": float(spread_of(slopes))}
