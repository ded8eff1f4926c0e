"""Spectra whose adsorption energies follow rules that an explanation must find again."""

from itertools import product

import numpy as np
import pandas as pd

from sabatier.io.dataset import DosLayout, write_dataset
from sabatier.learning.examples import Examples

GRID = np.linspace(-10, 5, 301)
ORBITALS = ("s", "py", "pz", "px", "dxy", "dyz", "dz2", "dxz", "dx2-y2")
LAYOUT = DosLayout(GRID, tuple(f"atom0_{orbital}" for orbital in ORBITALS))
WINDOW, EMPTY = (-3.0, -2.0), "px"
REFERENCE = "free H2O H2"


def peak(center, sigma):
    return np.exp(-0.5 * ((GRID - center) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))


def with_window(count=150):
    """Every orbital has peaks of its own. The energy is twice the dz2 states inside `WINDOW`."""
    random = np.random.default_rng(0)
    peaks = np.array([peak(center, 0.4) for center in np.arange(-6, 1.1, 0.5)])
    dos = 0.3 * random.uniform(size=(count, len(ORBITALS), len(peaks))) @ peaks
    dos[:, ORBITALS.index(EMPTY)] = 0
    inside = np.abs(GRID - np.mean(WINDOW)) < 0.51
    energies = 2 * np.trapezoid(dos[:, ORBITALS.index("dz2"), inside], GRID[inside])
    return _examples([(f"r{row}", f"g{row}", "O", energy) for row, energy in enumerate(energies)], dos)


def hydroxyl(center):
    """The free energy of *OH on top. That of *O is twice this, and a bridge binds 0.3 eV more weakly."""
    return -0.5 * center - 0.4


def with_centres():
    """O and OH at two sites of catalysts that are named after the centre of their d band, in eV."""
    random, rows, dos = np.random.default_rng(0), [], []
    for center in np.linspace(-4.4, -1, 35).round(1):
        name, d = f"d{center:.1f}", 2 * peak(center, random.uniform(0.8, 1.2))
        for site, (adsorbate, bonds) in product(("top", "bridge"), {"OH": 1, "O": 2}.items()):
            energy = bonds * hydroxyl(center) + 0.3 * (site == "bridge")
            rows.append((f"{name}-{site}-{adsorbate}", name, adsorbate, energy))
            dos.append([peak(-6, 1) * (1 + (site == "bridge")), *[0 * d] * 3, *[d] * 5])
    return _examples(rows, np.array(dos))


def written(examples, folder):
    folder.mkdir(exist_ok=True)
    write_dataset(folder, examples.labels, {}, None, (examples.layout, examples.dos))
    return folder


def _examples(rows, dos):
    labels = pd.DataFrame(rows, columns=["id", "group", "adsorbate", "energy"])
    values = labels[["energy"]].to_numpy()
    return Examples(labels, dos=np.float32(dos), layout=LAYOUT, targets=("energy",), values=values)
