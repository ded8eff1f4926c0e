"""Describe a site's DOS by how each of its bands overlaps with fixed Gaussians and steps."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtr

from sabatier.learning.dos.reading import DosInput, resampling
from sabatier.learning.examples import Floats

STEP = 0.02  # eV
# Orbitals that turn into each other about the surface normal are one band, so the cell may lie any way round.
BANDS = {
    "px": "px+py",
    "py": "px+py",
    "dxz": "dxz+dyz",
    "dyz": "dxz+dyz",
    "dxy": "dxy+dx2-y2",
    "dx2-y2": "dxy+dx2-y2",
}
# The spacing and the width of each kind of probe, in eV.
PROBES = {"narrow": (0.5, 0.35), "broad": (1.0, 1.0), "below": (1.0, 0.4)}
FLOOR = 0.01  # states, below which the square root of an overlap would be too steep


@dataclass(frozen=True)
class Overlaps:
    """Only the last step, `features`, is not linear, so an altered curve costs one small product."""

    settings: DosInput

    @cached_property
    def probes(self) -> pd.DataFrame:
        low, high = self.settings.window
        return pd.DataFrame(
            {"kind": kind, "energy": spacing * step, "width": width}
            for kind, (spacing, width) in PROBES.items()
            for step in range(int(np.ceil(low / spacing)), int(np.floor(high / spacing)) + 1)
        )

    @cached_property
    def bands(self) -> list[str]:
        names = self.settings.curves
        return list(
            dict.fromkeys(BANDS.get(name, name) for name in names) if self.settings.by_atom else names
        )

    @cached_property
    def columns(self) -> pd.DataFrame:
        """The `band`, `kind` and `energy` of each feature."""
        bands = pd.DataFrame({"band": self.bands})
        parts = [bands.merge(self.probes, how="cross")]
        if self.settings.by_atom:
            fermi = bands.assign(kind="spin", energy=0.0)
            parts += [fermi, pd.DataFrame({"band": ["atom count"], "kind": "atoms", "energy": 0.0})]
        return pd.concat(parts, ignore_index=True)[["band", "kind", "energy"]]

    def basis(self, energy: Floats) -> Floats:
        """Return [energy, probe]."""
        low, high = self.settings.window
        grid = np.linspace(low, high, round((high - low) / STEP) + 1)
        cells = np.diff(np.concatenate([grid[:1], (grid[:-1] + grid[1:]) / 2, grid[-1:]]))
        apart = (grid[:, None] - self.probes["energy"].to_numpy()) / self.probes["width"].to_numpy()
        shapes = np.where(self.probes["kind"] == "below", ndtr(-apart), np.exp(-(apart**2) / 2))
        return np.asarray(resampling(energy, grid) @ (cells[:, None] * shapes))

    def pooling(self, channels: tuple[str, ...], source: str) -> tuple[Floats, Floats]:
        """Return [spin × band, channel], which sums over atoms, and [atom, channel], which finds them."""
        mixing = self.settings.mixing(channels, source)
        named = [BANDS.get(name, name) if self.settings.by_atom else name for name in self.settings.curves]
        merged = np.einsum("bo,asoc->sbc", np.equal.outer(np.array(self.bands), np.array(named)), mixing)
        return merged.reshape(-1, len(channels)), mixing.sum(axis=(1, 2))

    def features(self, summed: Floats, atoms: Floats) -> Floats:
        """Turn overlaps [row, spin × band, probe], summed over each row's `atoms`, into [row, feature]."""
        bands, atoms = len(self.bands), atoms[:, None]
        up, down, share = summed[:, :bands], summed[:, bands:], 1 / np.maximum(atoms, 1)
        both = (up + down).reshape(len(summed), bands * summed.shape[2])
        both *= share
        both += FLOOR
        # The root keeps a few tall peaks from settling every distance.
        np.sqrt(np.maximum(both, FLOOR, out=both), out=both)
        if not self.settings.by_atom:
            return both
        # A band's magnetic moment, whichever spin is called up.
        moments = np.abs(up[..., self._filled] - down[..., self._filled]) * share
        return np.hstack([both, moments, atoms])

    @cached_property
    def _filled(self) -> int:
        """The probe that counts the states below the Fermi level."""
        return int(np.where(self.probes["kind"] == "below", self.probes["energy"].abs(), np.inf).argmin())
