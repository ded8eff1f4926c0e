"""Compare the ranking of `build` and `screen --model` with DFT's, on surfaces left out of training.

python -m benchmarks.predicted_ranking FOLDER

FOLDER keeps a smaller copy of the model `alloys` that lacks the pure metals and a fifth of the alloys.
The first run trains it. The data are those of ../shared/data.
"""

import sys
import zlib
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import sabatier
from benchmarks import train_alloys
from benchmarks.accuracy import DATA
from sabatier.learning.model import Model
from sabatier.learning.reading import read_examples
from sabatier.screening.sites import most_stable
from sabatier.workflows.prepare_predicted import PEROXIDE_RELATION

REACTIONS = {"her": ["H"], "orr": ["O", "OH"]}
ADSORBATES = ["H", "O", "OH"]
BEST = 0.1  # the share of surfaces that counts as the top


def lowest(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.pivot_table(column, "group", "adsorbate", aggfunc="min").rename(
        columns=lambda s: s.lstrip("*")
    )


def by_composition(training: pd.DataFrame, held: pd.DataFrame) -> pd.DataFrame:
    """The baseline: each lowest energy is linear in the shares of the metals."""
    surfaces = pd.concat([training, held]).drop_duplicates("group").set_index("group")
    major = np.where(surfaces["lattice"] == "L12", 0.75, 0.5)
    shares = pd.get_dummies(surfaces["A"]).mul(major, axis=0)
    shares = shares.add(pd.get_dummies(surfaces["B"]).mul(1 - major, axis=0), fill_value=0).astype(float)
    known = lowest(training, "energy_ads")
    weights = {
        s: np.linalg.lstsq(shares.loc[known[s].dropna().index], known[s].dropna())[0] for s in ADSORBATES
    }
    return shares.loc[held["group"].unique()] @ pd.DataFrame(weights, shares.columns)


def potentials(energies: pd.DataFrame, reaction: str) -> pd.Series:
    table = energies[REACTIONS[reaction]].dropna().rename_axis("catalyst")
    estimate = PEROXIDE_RELATION if reaction == "orr" else None
    ranking = sabatier.screen(table, reaction=reaction, energies="electronic", estimate=estimate).ranking
    return ranking.set_index("catalyst")["limiting_potential"]


def agreement(ours: pd.Series, truth: pd.Series) -> dict[str, float]:
    """A surface that we leave unranked can be missed, but does not enter the errors."""
    ours, count = ours.reindex(truth.index).dropna(), round(BEST * len(truth))
    return {
        "surfaces": len(truth),
        "ranked": len(ours),
        "MAE / V": (ours - truth).abs().mean(),
        "Spearman": ours.corr(truth, method="spearman"),
        "best tenth found": truth.nlargest(count).index.isin(ours.nlargest(count).index).mean(),
        "in best fifth": truth.nlargest(count).index.isin(ours.nlargest(2 * count).index).mean(),
    }


def energy_errors(sites: pd.DataFrame, truth: pd.DataFrame) -> pd.DataFrame:
    best = sites[most_stable(sites)].assign(adsorbate=lambda rows: rows["adsorbate"].str.lstrip("*"))
    best = best.join(truth.stack().rename("dft"), on=["group", "adsorbate"]).dropna(subset="dft")
    inside = best[best["in_domain"]]
    error, species = inside["prediction"] - inside["dft"], inside["adsorbate"]
    return pd.DataFrame(
        {
            "surfaces": best.groupby("adsorbate").size(),
            "in domain": error.groupby(species).size(),
            "MAE": error.abs().groupby(species).mean(),
            "mean error": error.groupby(species).mean(),
            "median error": error.groupby(species).median(),
            "in 90 % interval": inside["dft"].between(inside["low"], inside["high"]).groupby(species).mean(),
        }
    )


def model_without(groups: pd.Series, folder: Path) -> Model:
    if not (folder / "model").exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "groups.txt").write_text("\n".join(groups.unique()))
        smaller = {"members": 2, "workers": 1, "settings": {"width": 128, "epochs": 35}}
        train_alloys.main(str(folder / "model"), str(folder / "groups.txt"), **smaller)
    return sabatier.load_model(folder / "model")


def show(title: str, table: pd.DataFrame) -> None:
    print(f"\n{title}\n{table.round(3).to_string()}")


def main(folder: str) -> None:
    examples = read_examples(Path(DATA, "structures", "mamun-bimetallic"), "energy_ads")
    labels = examples.labels.assign(energy_ads=examples.values[:, 0])
    is_held = (labels["lattice"] == "A1") | labels["group"].map(
        lambda name: zlib.crc32(name.encode()) % 5 == 0
    )
    trained = model_without(labels.loc[is_held, "group"], Path(folder))
    held = labels[is_held & labels["adsorbate"].isin(ADSORBATES)]
    truth = lowest(held, "energy_ads")
    measured = pd.read_csv(Path(DATA, "tables", "her-norskov2005", "energies.csv"), index_col="catalyst")

    built = sabatier.build_alloy(sorted({*labels["A"], *labels["B"]}), adsorbates=ADSORBATES)
    wanted = {*truth.index, *measured.index}
    built = replace(built, candidates=[row for row in built.candidates if row.catalyst.name in wanted])
    with TemporaryDirectory() as scratch:
        built.write(scratch, sheet=False)
        results = {
            name: sabatier.screen(scratch, model=trained, reaction=name, workers=1) for name in REACTIONS
        }
    own = trained.predict(examples[held.index.to_numpy()]).merge(held[["id", "group", "adsorbate"]])
    show("Lowest energy through build, in eV", energy_errors(results["her"].sites, truth))
    show("The same from the set's own lattice constants and surviving sites", energy_errors(own, truth))

    with_hydroxyl = labels[~is_held & (labels["adsorbate"] == "OH")][["A", "B"]].to_numpy().ravel()
    strangers = held.loc[~held[["A", "B"]].isin(with_hydroxyl).all(axis=1), "group"].unique()
    errors = energy_errors(results["her"].sites, truth.loc[strangers, ["OH"]])
    show("Through build, with a metal that has no OH in training", errors)

    rivals = {"own sites": lowest(own, "prediction"), "composition": by_composition(labels[~is_held], held)}
    for name, result in results.items():
        ranked = result.ranking.dropna(subset="rank").set_index("catalyst")
        theirs = potentials(truth, name)
        rows = {"build": agreement(ranked["limiting_potential"], theirs)}
        rows |= {title: agreement(potentials(energies, name), theirs) for title, energies in rivals.items()}
        show(f"Limiting potentials of {name}", pd.DataFrame(rows).T)
        both = ranked.join(theirs.rename("dft"), how="inner")
        covered = both["dft"].between(both["limiting_potential_low"], both["limiting_potential_high"])
        print(f"DFT's potential lies in the ranking's 90 % interval for {covered.mean():.1%}")

    metals = {
        "predicted": results["her"].ranking.set_index("catalyst")["limiting_potential"],
        "Mamun's DFT": potentials(lowest(labels, "energy_ads"), "her"),
        "Nørskov's DFT": -measured["H"].abs(),
    }
    volcano = pd.DataFrame(metals).reindex(measured.index).join(measured["log10_exchange_current"])
    show(
        "Pure metals: limiting potential of her in V",
        volcano,
    )
    correlations = {kind: volcano.corr(kind)["log10_exchange_current"] for kind in ("pearson", "spearman")}
    show("Their correlation with the measured current", pd.DataFrame(correlations).iloc[:-1])


if __name__ == "__main__":
    main(*sys.argv[1:])
