"""Small data sets of each kind, whose labels follow a rule that a model can find."""

from itertools import combinations_with_replacement, islice, product

import numpy as np
import pandas as pd
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111

from sabatier.collection.training import GRID
from sabatier.io.dataset import DosLayout
from sabatier.learning.examples import Examples

BINDING = {"Cu": 0.0, "Ag": 1.2, "Pd": -0.5, "Pt": -1.0, "Ni": -1.8, "Au": 1.6}
ADSORBATES = {"O": Atoms("O"), "OH": Atoms("OH", [(0, 0, 0), (0.6, 0.4, 0.7)])}
ORBITALS = ("s", "py", "pz", "px", "dxy", "dyz", "dz2", "dxz", "dx2-y2")


def slab(first, second, adsorbate="O", site="ontop", seed=0):
    """Two layers of two metals, shaken so that no distances tie."""
    atoms = fcc111(first, (2, 2, 2), a=3.9, vacuum=7)
    atoms.symbols[[1, 2, 5, 7]] = second
    add_adsorbate(atoms, ADSORBATES[adsorbate], 2.0 if site == "ontop" else 1.2, site)
    atoms.set_tags([0] * 8 + [2] * (len(atoms) - 8))
    atoms.rattle(0.02, rng=np.random.default_rng(seed))
    atoms.info = {}
    return atoms


def adsorption(metals=("Cu", "Ag", "Pd", "Pt")):
    """O and OH at two sites on each ordered pair of metals. The nearest metal atoms set the energy."""
    rows, structures = [], []
    for first, second, adsorbate, site in product(metals, metals, ADSORBATES, ("ontop", "fcc")):
        atoms = slab(first, second, adsorbate, site, seed=len(rows))
        nearest = atoms.get_distances(8, range(8), mic=True).argsort()[: 1 if site == "ontop" else 3]
        energy = np.mean([BINDING[symbol] for symbol in atoms.symbols[nearest]]) + 0.5 * (adsorbate == "OH")
        rows.append((f"r{len(rows)}", first + second, adsorbate, energy))
        structures.append(atoms)
    return _of_rows(rows, structures=structures)


def spectra(count=48):
    """One atom's DOS, as `collect` writes it. The energy is linear in the centre of the d band."""
    random, rows, curves = np.random.default_rng(0), [], []
    for row, center in enumerate(random.uniform(-5, -1, count)):
        band = np.exp(-0.5 * ((GRID - center) / random.uniform(0.8, 1.2)) ** 2) / 2.5
        curves.append([band if orbital[0] == "d" else 0.03 + 0 * band for orbital in ORBITALS] * 2)
        rows.append((f"r{row}", f"g{row // 2}", ("O", "OH")[row % 2], -0.6 * center + 0.5 * (row % 2)))
    channels = tuple(f"atom0_{spin}_{orbital}" for spin in ("up", "down") for orbital in ORBITALS)
    return _of_rows(rows, dos=np.float32(curves), layout=DosLayout(GRID, channels))


def crystals(count=30):
    """Shaken rock salts of two metals. The Bader charge depends on the element and the bond length."""
    random, rows, structures = np.random.default_rng(0), [], []
    pairs = product((0, 1), combinations_with_replacement(("Mg", "Ca", "Fe", "Ni", "Zn"), 2))
    for row, (_, (first, second)) in enumerate(islice(pairs, count)):
        edge = random.uniform(4.0, 5.0)
        atoms = bulk(f"{first}O", "rocksalt", edge).repeat((2, 1, 1))
        atoms.symbols[2] = second
        atoms.rattle(0.03, rng=random)
        atoms.arrays["bader"] = np.where(atoms.numbers == 8, -1, 1) * (6 - edge)
        rows.append((f"r{row}", f"{first}-{second}-O", ""))
        structures.append(atoms)
    values = np.concatenate([atoms.arrays["bader"] for atoms in structures])[:, None]
    labels = pd.DataFrame(rows, columns=["id", "group", "adsorbate"])
    return Examples(labels, structures, targets=("bader",), values=values, per_site=True)


def _of_rows(rows, **parts):
    labels = pd.DataFrame(rows, columns=["id", "group", "adsorbate", "energy_ads"])
    return Examples(labels, targets=("energy_ads",), values=labels[["energy_ads"]].to_numpy(), **parts)
