"""The moments of each band, for many rows at once."""

import numpy as np
import pandas as pd

from sabatier.collection.site_curves import WHOLE_SHELLS
from sabatier.electronic.band import Window
from sabatier.electronic.curves import integral_below
from sabatier.learning.dos.channels import parse_channel
from sabatier.learning.dos.reading import DosInput, blocks, densities_of, resampling
from sabatier.learning.examples import Examples, Floats

STEP = 0.02  # eV
NEAR_FERMI = 0.25  # eV
EMPTY = 1e-6  # states


def band_moments(examples: Examples, window: Window | None = None) -> pd.DataFrame:
    """Return columns such as `d_center` for each shell, or for each of a data set's own channels.

    A band is the mean over the site's atoms, with both spins. An empty one has no shape, and gets NaN.
    The default window is the one that suits these examples.
    """
    layout = densities_of(examples)[1]
    by_atom = all(parse_channel(name).atom is not None for name in layout.channels)
    reading = DosInput(
        window=window or DosInput.suited(examples)["window"],
        curves=WHOLE_SHELLS if by_atom else layout.channels,
        by_atom=by_atom,
    )
    return moments_of(reading, examples)


def moments_of(reading: DosInput, examples: Examples) -> pd.DataFrame:
    """Return the moments of each of a model's curves."""
    dos, layout = densities_of(examples)
    mixing, weights = (
        reading.mixing(layout.channels, examples.source),
        _weights(layout.energy, reading.window),
    )
    sums = np.concatenate([block @ weights for block in blocks(dos)])
    by_atom = np.einsum("asbc,rck->rasbk", mixing, sums, optimize=True)
    atoms = by_atom.any(axis=(2, 3, 4)).sum(axis=1)
    up, down = np.moveaxis(by_atom.sum(axis=1) / np.maximum(atoms, 1)[:, None, None, None], 1, 0)
    states, *powers, filled, near = np.moveaxis(up + down, -1, 0)
    divisor = np.where(states > EMPTY, states, np.nan)
    center, second, third, fourth = np.array(powers) / divisor
    variance = np.where(second - center**2 > 1e-12, second - center**2, np.nan)
    found = {
        "states": states,
        "center": center,
        "width": variance**0.5,
        "skewness": (third - 3 * center * second + 2 * center**3) / variance**1.5,
        "kurtosis": (fourth - 4 * center * third + 6 * center**2 * second - 3 * center**4) / variance**2,
        "filling": filled / divisor,
        "at_fermi_level": near / (2 * NEAR_FERMI),
    }
    if reading.by_atom:
        found["magnetic_moment"] = np.abs(up - down)[..., -2]
    columns = {
        f"{curve}_{name}": values[:, index]
        for index, curve in enumerate(reading.curves)
        for name, values in found.items()
    }
    return pd.DataFrame(columns | ({"site_atom_count": atoms} if reading.by_atom else {}))


def _weights(energy: Floats, window: Window) -> Floats:
    """[energy, 7]: ∫ Eⁿ ρ dE with n = 0 to 4, the filled states, and those near the Fermi level."""
    grid = np.linspace(*window, round((window[1] - window[0]) / STEP) + 1)
    moved = resampling(energy, grid)
    powers = [np.trapezoid(moved * grid**power, grid) for power in range(5)]
    below, filled, above = integral_below(np.array([-NEAR_FERMI, 0, NEAR_FERMI]), grid, moved).T
    return np.column_stack([*powers, filled, above - below])
