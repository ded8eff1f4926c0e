"""From bare slabs of doped RuO2(110) to overpotentials, for dopants that the model has never seen.

python examples/doped_ruo2.py FOLDER [OUT]

FOLDER holds `energies.csv`, with the free energies OH, O and OOH of each catalyst, and
`structures.extxyz.gz`, with its bare slab and that slab's `active_site`. OUT gets the report.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from ase import Atoms
from ase.io import read

import sabatier
from sabatier.workflows.screen import Screening

FOLDS = 10
# Rough poses, in Å from the active metal. They tell the model where the site is, what binds, and which way it
# leans. The data do not state that, but only the bridging row along +y shifts *OOH, as a hydrogen bond would.
POSES = {
    "OH": [(0, 0, 1.95), (0, 0.9, 2.3)],
    "O": [(0, 0, 1.95)],
    "OOH": [(0, 0, 1.95), (0, 1.15, 2.8), (0, 1.9, 2.2)],
}


def read_slabs(folder: Path) -> tuple[list[Atoms], pd.DataFrame]:
    energies = pd.read_csv(folder / "energies.csv", usecols=["catalyst", *POSES], index_col="catalyst")
    return read(folder / "structures.extxyz.gz", ":"), energies


def covered(slabs: list[Atoms], energies: pd.DataFrame) -> list[Atoms]:
    """Put each adsorbate on each slab's active site, and label it with its free energy."""
    structures = []
    for slab in slabs:
        name, site = slab.info["id"], slab.positions[slab.info["active_site"]]
        for adsorbate, pose in POSES.items():
            atoms = slab + Atoms(adsorbate, site + pose, tags=[2] * len(pose))
            atoms.info = {"id": f"{name}-{adsorbate}", "group": name, "adsorbate": adsorbate}
            atoms.info["free_energy"] = energies.loc[name, adsorbate]
            structures.append(atoms)
    return structures


def dopants_of(slab: Atoms) -> set[str]:
    """The pure oxide counts as doped with Ru, so that it too is held out once."""
    return set(slab.symbols) - {"Ru", "O"} or {"Ru"}


def nearest_dopant(slab: Atoms) -> str:
    """Return the dopant at the active site, or else the one nearest to it."""
    atoms = np.flatnonzero(np.isin(slab.get_chemical_symbols(), list(dopants_of(slab))))
    distances = slab.get_distances(slab.info["active_site"], atoms, mic=True)
    return slab.symbols[atoms[distances.round(2).argmin()]]


def predict_unseen(slabs: list[Atoms], energies: pd.DataFrame, folds: int = FOLDS) -> pd.DataFrame:
    """Predict each slab by a model whose training slabs have its nearest dopant nowhere at all."""
    dopants = [nearest_dopant(slab) for slab in slabs]
    tables = []
    for hidden in np.array_split(np.random.default_rng(0).permutation(sorted(set(dopants))), folds):
        seen = [slab for slab in slabs if dopants_of(slab).isdisjoint(hidden)]
        new = [slab for slab, dopant in zip(slabs, dopants, strict=True) if dopant in hidden]
        model = sabatier.train(covered(seen, energies), "free_energy", members=2, relaxed=False)
        tables.append(model.predict(covered(new, energies)))
        print(f"Predicted {len(new)} slabs with {' '.join(hidden)}, from {len(seen)} without")
    table = pd.concat(tables)
    table[["catalyst", "adsorbate"]] = table["id"].str.rsplit("-", n=1, expand=True)
    # A 90 % interval reaches 1.645 standard deviations each way.
    table["spread"] = (table["high"] - table["low"]) / 2 / 1.645
    wide = table.pivot(index="catalyst", columns="adsorbate", values=["prediction", "spread"])
    origins = {f"{adsorbate}_origin": "predicted" for adsorbate in POSES}
    return wide["prediction"].join(wide["spread"].add_suffix("_uncertainty")).assign(**origins)


def screen(energies: pd.DataFrame) -> Screening:
    return sabatier.screen(energies.reset_index(), reaction="oer", energies="free")


def compare(predicted: pd.DataFrame, computed: pd.DataFrame) -> None:
    """Print how well one ranking finds the other's best. Rows that the audit sets apart are no truth."""
    truth = computed.dropna(subset="rank").set_index("catalyst")["overpotential"]
    guess = predicted.set_index("catalyst")["overpotential"]
    error = (guess - truth).abs().mean()
    print(f"Mean error in the overpotential of {len(truth)} sound slabs: {error:.2f} V")
    for count in (10, 50):
        found = guess.index[:count].isin(truth.index[:10]).sum()
        chance = 10 * min(count / len(guess), 1)
        print(f"Of the true best ten, {found} are among the predicted best {count}; by chance, {chance:.1f}")
    chosen = truth.reindex(guess.index[:10]).median()
    print(f"True median overpotential: {chosen:.2f} V for the predicted ten, {truth.median():.2f} V for all")


def main(folder: str, out: str = "doped-ruo2-oer", folds: int = FOLDS) -> None:
    slabs, energies = read_slabs(Path(folder))
    predicted = predict_unseen(slabs, energies, folds)
    errors = (predicted[list(POSES)] - energies).abs().mean()
    print("Mean error in eV:", ", ".join(f"*{name} {error:.2f}" for name, error in errors.items()))
    result = screen(predicted)
    compare(result.ranking, screen(energies).ranking)
    result.write(out)
    print(f"Wrote {Path(out, 'report.html')}")


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
