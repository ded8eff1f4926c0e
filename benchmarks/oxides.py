"""Measure binding energies on oxides, each adsorbate apart, for docs/oxides.md.

python -m benchmarks.oxides linear|rutiles [SEEDS]
python -m benchmarks.oxides slabs [SEEDS [MODEL [SETTING=VALUE ...]]]
"""

import sys
import zlib
from collections.abc import Iterator

import lightgbm
import numpy as np
import pandas as pd
from ase import Atoms
from ase.io import read

import sabatier
from benchmarks.accuracy import DATA
from examples.doped_ruo2 import compare, covered, read_slabs, screen
from sabatier.chemistry.elements import element_descriptors
from sabatier.cli.learning_options import parsed_settings
from sabatier.learning.scores import scores
from sabatier.structures.bonds import neighbours

PROPERTIES = ("atomic_number", "column", "row", "electronegativity", "covalent_radius", "mendeleev_number")
PEER = {"learning_rate": 0.08, "num_leaves": 15, "min_data_in_leaf": 5, "feature_fraction": 0.5}
RUTILE_TARGETS = ["dE_O", "dE_OH"]
SHELL = 1.25  # times the covalent radii
REACH = 5.5  # Å, which is more than that for any two atoms


def rutile_structures() -> tuple[list[Atoms], list[Atoms]]:
    """Return the bulk rutiles, and the slabs with their oxygen tagged and their energies as labels."""
    energies = pd.read_csv(DATA / "tables/comer-rutile/energies.csv", index_col="catalyst")
    structures = read(DATA / "sites/rutile-bader/structures.extxyz.gz", ":")
    slabs = [atoms for atoms in structures if atoms.info["kind"] == "surface"]
    for slab in slabs:
        slab.set_tags(2 * (np.arange(len(slab)) == slab.info["adsorbate_site"]))
        slab.info |= energies.loc[slab.info["id"], RUTILE_TARGETS].to_dict()
    return [atoms for atoms in structures if atoms.info["kind"] == "bulk"], slabs


def linear_errors(seed: int) -> Iterator[pd.DataFrame]:
    dickens, rutiles = DATA / "dos/dickens-o2p", sabatier.site_descriptors(rutile_structures()[1])
    cases = [("dickens-o2p", dickens, target) for target in ("e_o_minus_oh", "e_o", "e_oh")]
    for name, data, target in [*cases, *(("rutiles", rutiles, target) for target in RUTILE_TARGETS)]:
        result = sabatier.evaluate(data, target, model="linear", seed=seed, intervals=False, workers=1)
        if seed == 0:
            print(name, target, result.importances.round(2).to_dict())
        for model, column in (("linear", "prediction"), ("mean", "baseline")):
            yield pd.DataFrame([scores(result.predictions, column)]).assign(
                kind=f"{name} {target}", model=model
            )


def rutile_errors(seed: int) -> Iterator[pd.DataFrame]:
    """Give the models of the rutile slabs the computed charges, or none at all."""
    slabs = rutile_structures()[1]
    options = {"seed": seed, "members": 1, "intervals": False, "workers": 1}
    for model in ("binding-cgcnn", "dopant-kernel"):
        for given, settings in (("computed", {}), ("none", {"columns": []})):
            result = sabatier.evaluate(slabs, RUTILE_TARGETS, model=model, settings=settings, **options)
            found = result.scores.query("model == @model")
            yield found.assign(kind=found["target"], model=f"{model}, {given}")


def shell_composition(slab: Atoms) -> np.ndarray:
    """Describe the active metal and two shells of bonds around it, as the data sets' baseline does."""
    shells = [np.array([slab.info["active_site"]])]
    for _ in range(2):
        near = neighbours(slab, REACH, shells[-1])
        shells.append(np.setdiff1d(near.second[near.stretch < SHELL], np.concatenate(shells)))
    tables = [element_descriptors(*PROPERTIES)[slab.numbers[shell]] for shell in shells]
    return np.concatenate([[len(t), *t.mean(axis=0), *t.min(axis=0), *t.max(axis=0)] for t in tables])


def slab_errors(seed: int, model: str = "dopant-kernel", *changes: str) -> Iterator[pd.DataFrame]:
    """Give a model, LightGBM and the median of the same active element the same five folds of slabs."""
    slabs, energies = read_slabs(DATA / "tables/ruo2-doped")
    options = {"settings": parsed_settings(changes), "members": 1, "intervals": False, "workers": 1}
    result = sabatier.evaluate(covered(slabs, energies), "free_energy", model=model, seed=seed, **options)
    names = [f"{slab.info['id']}-{adsorbate}" for slab in slabs for adsorbate in energies]
    table = pd.DataFrame(result.predictions).set_index("id").loc[names].reset_index()
    table["metal"] = np.repeat([slab.symbols[slab.info["active_site"]] for slab in slabs], 3)
    shells = np.repeat([shell_composition(slab) for slab in slabs], 3, axis=0)
    features = np.hstack([shells, pd.get_dummies(table["kind"])])
    options = PEER | {"seed": seed, "num_threads": 1, "verbosity": -1}
    for _, held in table.groupby("fold"):
        seen = table.drop(held.index)
        peer = lightgbm.train(options, lightgbm.Dataset(features[seen.index], seen["computed"]), 400)
        table.loc[held.index, "lightgbm"] = peer.predict(features[held.index])
        medians = seen.groupby(["metal", "kind"])["computed"].median().rename("median")
        table.loc[held.index, "median"] = held[["metal", "kind"]].join(medians, ["metal", "kind"])["median"]
    table = table.assign(**{model: table["prediction"]}, median=table["median"].fillna(table["baseline"]))
    predicted = pd.DataFrame(table[model].to_numpy().reshape(-1, 3), energies.index, energies.columns)
    compare(screen(predicted).ranking, screen(energies).ranking)
    # The models were designed on the other slabs alone.
    is_untouched = np.repeat([zlib.crc32(name.encode()) % 5 == 0 for name in energies.index], 3)
    untouched = table[is_untouched].assign(kind=table["kind"] + ", untouched fifth")
    for name in (model, "lightgbm", "median"):
        kinds = pd.concat([table, untouched]).groupby("kind")
        yield pd.DataFrame({"kind": kind, "model": name} | scores(own, name) for kind, own in kinds)


def main(part: str, seeds: str = "3", *more: str) -> None:
    measure = {"linear": linear_errors, "rutiles": rutile_errors, "slabs": slab_errors}[part]
    table = pd.concat(found for seed in range(int(seeds)) for found in measure(seed, *more))
    measures = {"count": "max", "mae": ["mean", "std"], "r": "mean"}
    print(table.groupby(["kind", "model"]).agg(measures).round(4).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
