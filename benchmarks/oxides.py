"""Measure binding energies on oxides, each adsorbate apart, for docs/oxides.md.

python -m benchmarks.oxides linear|predicted|rutiles|slabs|untouched [SEEDS]
"""

import sys
import zlib
from collections.abc import Iterable, Iterator

import lightgbm
import numpy as np
import pandas as pd
from ase import Atoms
from ase.io import read

import sabatier
from benchmarks.accuracy import DATA
from examples.doped_ruo2 import compare, covered, read_slabs, screen
from sabatier.chemistry.elements import element_descriptors
from sabatier.learning.scores import scores
from sabatier.structures.bonds import neighbours

PROPERTIES = ("atomic_number", "column", "row", "electronegativity", "covalent_radius", "mendeleev_number")
PEER = {"learning_rate": 0.08, "num_leaves": 15, "min_data_in_leaf": 5, "feature_fraction": 0.5}
RUTILE_TARGETS = ["dE_O", "dE_OH"]
CASE = ["metal", "kind"]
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


def predicted_errors(seed: int) -> Iterator[pd.DataFrame]:
    """Hold slabs out from both models, and give `linear` computed or predicted charges."""
    bulks, slabs = rutile_structures()
    computed = sabatier.site_descriptors(slabs)
    folds = np.random.default_rng(seed).permutation(len(slabs)) % 3
    options, parts = {"seed": seed, "workers": 1}, []
    for fold in range(3):
        seen = [slabs[row] for row in np.flatnonzero(folds != fold)]
        charges = sabatier.train(bulks + seen, "bader_charge", members=2, settings={"epochs": 40}, **options)
        predicted, held = sabatier.site_descriptors(slabs, charges), folds == fold
        truth = computed.loc[held, RUTILE_TARGETS].to_numpy().ravel()
        ways = {"computed": (computed,) * 2, "mixed": (computed, predicted), "predicted": (predicted,) * 2}
        for model, (taught, given) in ways.items():
            law = sabatier.train(taught[~held], RUTILE_TARGETS, model="linear", **options)
            found = law.predict(given[held])
            parts.append(found.assign(computed=truth, kind=found["target"], model=model))
        for name in ("bader_charge", "oxygen_bader_charge"):
            pair = {"computed": computed[name], "prediction": predicted[name]}
            parts.append(pd.DataFrame(pair)[held].assign(kind=name, model="site-cgcnn"))
    for (kind, model), points in pd.concat(parts, ignore_index=True).groupby(["kind", "model"]):
        found = scores(points[["computed", "prediction", "kind"]])
        yield pd.DataFrame([found | {"kind": kind, "model": model, "in_domain": points["in_domain"].mean()}])


def rutile_errors(seed: int) -> Iterator[pd.DataFrame]:
    """Give the network the rutile slabs with their computed descriptors, and without."""
    slabs = rutile_structures()[1]
    options = {"seed": seed, "members": 1, "intervals": False, "workers": 1}
    for given, settings in (("with descriptors", {}), ("without", {"columns": []})):
        result = sabatier.evaluate(slabs, RUTILE_TARGETS, model="binding-cgcnn", settings=settings, **options)
        found = result.scores.query("model == 'binding-cgcnn'")
        yield found.assign(kind=found["target"], model=given)


def shell_composition(slab: Atoms) -> np.ndarray:
    """Describe the active metal and two shells of bonds around it, as the data sets' baseline does."""
    shells = [np.array([slab.info["active_site"]])]
    for _ in range(2):
        near = neighbours(slab, REACH, shells[-1])
        shells.append(np.setdiff1d(near.second[near.stretch < SHELL], np.concatenate(shells)))
    tables = [element_descriptors(*PROPERTIES)[slab.numbers[shell]] for shell in shells]
    return np.concatenate([[len(t), *t.mean(axis=0), *t.min(axis=0), *t.max(axis=0)] for t in tables])


def slab_predictions(seed: int, split: str, models: dict[str, dict]) -> pd.DataFrame:
    """Give some models, LightGBM and the median of the same active element the same folds of slabs."""
    slabs, energies = read_slabs(DATA / "tables/ruo2-doped")
    data, shells = covered(slabs, energies), np.repeat(list(map(shell_composition, slabs)), 3, axis=0)
    for atoms in data:  # The models were designed on the slabs marked train, and on no others.
        atoms.info["fifth"] = "train" if zlib.crc32(atoms.info["group"].encode()) % 5 else "test"
    table = pd.DataFrame(atoms.info for atoms in data).set_index("id")
    table = table.rename(columns={"adsorbate": "kind", "free_energy": "computed"})
    table["metal"] = np.repeat([slab.symbols[slab.info["active_site"]] for slab in slabs], 3)
    options = {"split": split, "seed": seed, "members": 1, "intervals": False, "workers": 1}
    for name, choice in models.items():
        found = sabatier.evaluate(data, "free_energy", **choice, **options).predictions.set_index("id")
        table[name], table["fold"] = found["prediction"], found["fold"]
    table = table.reset_index()
    features = np.hstack([shells, pd.get_dummies(table["kind"])])
    options = PEER | {"seed": seed, "num_threads": 1, "verbosity": -1}
    for _, held in table.groupby("fold"):
        seen = table.drop(held.index)
        peer = lightgbm.train(options, lightgbm.Dataset(features[seen.index], seen["computed"]), 400)
        table.loc[held.index, "lightgbm"] = peer.predict(features[held.index])
        medians = seen.groupby(CASE)["computed"].median().rename("median")
        means = held["kind"].map(seen.groupby("kind")["computed"].mean())
        table.loc[held.index, "median"] = held[CASE].join(medians, CASE)["median"].fillna(means)
    return table.dropna(subset="fold")


def by_adsorbate(table: pd.DataFrame, models: Iterable[str]) -> Iterator[pd.DataFrame]:
    for name in (*models, "lightgbm", "median"):
        yield pd.DataFrame({"kind": k, "model": name} | scores(own, name) for k, own in table.groupby("kind"))


def slab_errors(seed: int) -> Iterator[pd.DataFrame]:
    table = slab_predictions(seed, "grouped", {"dopant-kernel": {"model": "dopant-kernel"}})
    wide = table.rename(columns={"group": "catalyst"}).pivot(index="catalyst", columns="kind")
    compare(screen(wide["dopant-kernel"]).ranking, screen(wide["computed"]).ranking)
    return by_adsorbate(table, ["dopant-kernel"])


def untouched_errors(seed: int) -> Iterator[pd.DataFrame]:
    models: dict[str, dict] = {name: {"model": name} for name in ("dopant-kernel", "binding-cgcnn", "graph")}
    models["dopant-kernel, lean=false"] = {"model": "dopant-kernel", "settings": {"lean": False}}
    return by_adsorbate(slab_predictions(seed, "fifth", models), models)


PARTS = {
    "linear": linear_errors,
    "predicted": predicted_errors,
    "rutiles": rutile_errors,
    "slabs": slab_errors,
    "untouched": untouched_errors,
}


def main(part: str, seeds: str = "3") -> None:
    table = pd.concat(found for seed in range(int(seeds)) for found in PARTS[part](seed))
    measures = table.groupby(["kind", "model"])[[*table.filter(["count", "mae", "r", "in_domain"])]]
    print(measures.mean().assign(spread=measures.std()["mae"]).round(4).to_string())


if __name__ == "__main__":
    main(*sys.argv[1:])
