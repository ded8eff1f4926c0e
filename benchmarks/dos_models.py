"""The errors of the DOS models, and the experiments of their two papers.

python -m benchmarks.dos_models shared
python -m benchmarks.dos_models alloys|dosnet|metals|curve|adsorbates ALLOYS
python -m benchmarks.dos_models single-atoms|orbital-cnn
python -m benchmarks.dos_models platinum

ALLOYS is what `python -m datasets.labelled alloys` writes. Cross-validated errors go into docs/accuracy.md,
and the rest is printed.
"""

import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from cyclopts import App

import sabatier
from benchmarks.accuracy import DATA, SETS, record
from datasets.labelled import TARGET, single_atom_examples
from datasets.recipes import ALLOY_METALS
from sabatier.electronic.perturbation import shifted
from sabatier.learning.examples import Examples
from sabatier.learning.learner import Fitting
from sabatier.learning.problem import Problem, pose
from sabatier.learning.reading import read_examples

ONE_FIT = {"members": 1, "intervals": False}
# By the model, and the words that stand beside its name.
RIVALS = {
    ("band-center", ""): {},
    ("trees", "band moments"): {"reads": "dos"},
    ("graph", "structure only"): {},
    ("dos-kernel", "DOS only"): {"structure": False},
    ("dos-kernel", "DOS and structure"): {"structure": True},
}

app = App(help=__doc__, help_format="plaintext")


def measure(examples: Examples, name: str, model: str, variant: str = "", **options) -> None:
    """Cross-validate, print the error, and record it."""
    start = time.process_time()
    result = sabatier.evaluate(examples, model=model, workers=1, **options)
    seconds = time.process_time() - start
    print(
        f"{name} {result.split} {model} {variant}: {result.summary()['mae']:.3f} eV, {seconds:.1f} s",
        flush=True,
    )
    words = [f"{key}={value}" for key, value in options.get("settings", {}).items()]
    words += ["--no-intervals"] * (options.get("intervals") is False)
    record(result, name, "dos", seconds, variant, " ".join(words))


def errors(problem: Problem, seen: np.ndarray, tested: np.ndarray) -> np.ndarray:
    """Fit one member on some rows, and return its absolute errors on others."""
    fitting = Fitting(problem.values[seen], problem.point_counts[seen], problem.groups[seen])
    state = problem.learner.fit(problem.features[seen], fitting)
    return np.abs(problem.learner.predict(state, problem.features[tested]) - problem.values[tested])[:, 0]


def show(rows: list[dict]) -> None:
    print(pd.DataFrame(rows).to_string(index=False, float_format="{:.3f}".format), flush=True)


def read_alloys(folder: Path) -> tuple[Examples, str]:
    examples = read_examples(folder, TARGET)
    return examples, f"gpaw-alloys-{examples.labels['group'].nunique()}"


@app.command
def shared() -> None:
    """The five public sets: the default as `train` makes it when grouped, and single fits otherwise."""
    for name, target in pd.read_csv(SETS, index_col="set")["target"].items():
        if (DATA / "dos" / name / "dos.npz").exists():
            examples = read_examples(DATA / "dos" / name, target)
            measure(examples, name, "dos-kernel")
            measure(examples, name, "dos-kernel", split="random", **ONE_FIT)
            for model in ("band-center", "trees"):
                measure(examples, name, model, **ONE_FIT)


@app.command
def alloys(folder: Path, *, splits: tuple[str, ...] = ("random", "grouped"), folds: int = 1) -> None:
    """The default and the baselines, with and without the structure, on the first folds of five."""
    examples, name = read_alloys(folder)
    for split, ((model, variant), settings) in product(splits, RIVALS.items()):
        options = {"split": split, "only_folds": range(folds), "settings": settings}
        measure(examples, name, model, variant, **options, **ONE_FIT)


@app.command
def dosnet(folder: Path, *, split: str = "random", folds: int = 1) -> None:
    """The published network, on the same folds."""
    options = {"split": split, "only_folds": range(folds), **ONE_FIT}
    measure(*read_alloys(folder), "dosnet", "published", preset="published", **options)


@app.command
def metals(folder: Path, *, left_out: list[str] = ALLOY_METALS) -> None:
    """Train without any surface that holds a metal, and test on those."""
    examples, found = read_alloys(folder)[0], {}
    problems = {" ".join(key): pose(examples, key[0], settings=settings) for key, settings in RIVALS.items()}
    for metal in left_out:
        own = (examples.labels[["A", "B"]] == metal).any(axis=1).to_numpy()
        rows = np.flatnonzero(~own), np.flatnonzero(own)
        found[metal] = pd.DataFrame({name: errors(problem, *rows) for name, problem in problems.items()})
        means = pd.DataFrame({name: own.mean() for name, own in ({"all": pd.concat(found)} | found).items()})
        show(means.rename_axis("model").reset_index().to_dict("records"))


@app.command
def curve(folder: Path, *, sizes: tuple[int, ...] = (225, 450, 900, 1800), repeats: int = 2) -> None:
    """The error against the number of random training rows, on all other rows."""
    examples, _ = read_alloys(folder)
    orders = [np.random.default_rng(seed).permutation(len(examples)) for seed in range(repeats)]
    rows = []
    for (model, variant), settings in RIVALS.items():
        problem = pose(examples, model, settings=settings)
        found = {size: np.mean([errors(problem, o[:size], o[size:]) for o in orders]) for size in sizes}
        rows.append({"model": f"{model} {variant}"} | found)
    show(rows)


@app.command
def adsorbates(folder: Path, *, model: str = "dos-kernel", folds: int = 2) -> None:
    """One model for all adsorbates against one for each, from the DOS alone, on random folds of five."""
    examples = replace(read_alloys(folder)[0], structures=None)
    problem, kinds = pose(examples, model), examples.kinds
    fold_of = np.random.default_rng(0).permutation(len(examples)) % 5
    table = pd.DataFrame({"adsorbate": kinds, "together": np.nan, "alone": np.nan})
    for fold in range(folds):
        seen, tested = np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold)
        table.loc[tested, "together"] = errors(problem, seen, tested)
        for kind in np.unique(kinds[tested]):
            own = tested[kinds[tested] == kind]
            table.loc[own, "alone"] = errors(problem, seen[kinds[seen] == kind], own)
    table = pd.concat([table, table.assign(adsorbate="all")]).dropna()
    show(table.groupby("adsorbate").mean().reset_index().to_dict("records"))


@app.command
def single_atoms(*, start: str = "alloy-dos") -> None:
    """Unseen catalysts, from nothing and from the alloy model."""
    examples = single_atom_examples()
    name = f"gpaw-single-atoms-{examples.labels['group'].nunique()}"
    for split in ("grouped", "random"):
        for model in ("band-center", "trees", "dos-kernel"):
            measure(examples, name, model, split=split, **ONE_FIT)
        measure(examples, name, "dos-kernel", "from alloy-dos", split=split, start=start, **ONE_FIT)


@app.command
def orbital_cnn(*, folds: int = 5) -> None:
    """The small nine-branch network on unseen single atoms."""
    examples = single_atom_examples()
    name = f"gpaw-single-atoms-{examples.labels['group'].nunique()}"
    measure(examples, name, "orbital-cnn", only_folds=range(folds), **ONE_FIT)


@app.command
def platinum(*, model: str = "alloy-dos") -> None:
    """How each adsorbate's energy on Pt changes, in eV, as the site's whole DOS moves."""
    trained, shifts = sabatier.load_model(model), np.array([-1, -0.5, 0, 0.5, 1])
    examples = trained.read("platinum")
    rows = []
    for row, name in examples.labels.query("group == 'Pt'")["id"].items():
        one = examples[np.array([row])]
        curves = shifted(one.dos[0].astype(float), one.layout.energy, shifts)
        energies = trained.learner.altered(trained.states, one, np.arange(curves.shape[1]), curves)
        changes = (energies - energies[:, shifts == 0]).mean(axis=0)[:, 0]
        rows.append({"id": name} | dict(zip(shifts.tolist(), changes, strict=True)))
    show(rows)


if __name__ == "__main__":
    app()
