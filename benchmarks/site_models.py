"""Time the per-site networks against a plain CGCNN, and on ever larger cells. Times are processor time.

python -m benchmarks.site_models speed [SET...]     sets under ../shared/data/sites, or folders
python -m benchmarks.site_models scaling
python -m benchmarks.site_models accuracy [SET...]  both splits and three seeds; the defaults take hours
"""

import os
import time
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from ase.build import bulk
from cyclopts import App

import sabatier
from benchmarks.accuracy import DATA, SETS, record, with_split
from benchmarks.plain_cgcnn import PlainCgcnn, padded_batch, padded_graph
from sabatier.learning.examples import Examples, points_of
from sabatier.learning.learner import Fitting
from sabatier.learning.models import learner_named
from sabatier.learning.models.site_cgcnn import LARGE_SETS
from sabatier.learning.networks.training import train
from sabatier.learning.reading import read_examples

app = App(help=__doc__, help_format="plaintext")
NETWORKS = ("site-cgcnn", "site-painn")
ALL_SETS = ("rutile-bader", "tinnet-dband", "aflow-bader", "phonondb", "mp-magmom")


def timed(work, *arguments):
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def learner_of(name, **settings):
    kind = learner_named(name)
    return kind(kind.settings_type(**settings))


def epoch(network, inputs, settings, examples):
    """Return the seconds of an epoch of the shared loop, once it is warm."""
    values, counts, ends = torch.tensor(examples.values, dtype=torch.float32), examples.point_counts, []
    fitting = Fitting(
        examples.values, counts, np.arange(len(counts)), advance=lambda _: ends.append(time.process_time())
    )
    settings = settings.model_copy(update={"epochs": 3})
    train(network, lambda rows, _: (inputs(rows), values[points_of(rows, counts)]), settings, fitting)
    return np.diff(ends).min()


def ours(learner, examples):
    learner.featurise(examples[np.arange(1)])  # loads the compiled search
    graphs, features = timed(learner.featurise, examples)
    return graphs, epoch(
        learner.network(len(examples.targets)),
        lambda rows: learner.batch(features, rows, None),
        learner.settings,
        examples,
    )


def plain(settings, examples):
    padded_graph(examples.structures[0], settings)
    seconds, graphs = timed(lambda: [padded_graph(atoms, settings) for atoms in examples.structures])
    return seconds, epoch(
        PlainCgcnn(settings),
        lambda rows: padded_batch([graphs[row] for row in rows], settings),
        settings,
        examples,
    )


def shaken(examples):
    structures = [atoms.copy() for atoms in examples.structures]
    for seed, atoms in enumerate(structures):
        atoms.rattle(0.05, seed)
    return replace(examples, structures=structures)


@app.command
def speed(*sets: str, sample: int = 64) -> None:
    """Time graphs and an epoch on a random sample of each set, as it is and with its symmetry shaken out."""
    published = learner_of("site-cgcnn", **learner_named("site-cgcnn").presets["published"])
    learners = {"`site-cgcnn`, published": published}
    learners |= {f"`{name}`": learner_of(name, batch_size=64) for name in NETWORKS}
    learners["`site-cgcnn`, shells"] = learner_of("site-cgcnn", batch_size=64, **LARGE_SETS)
    print(
        "| Structures | Model | Graphs, µs an atom | Ratio | Epoch, µs an atom | Ratio |\n" + "|---" * 6 + "|"
    )
    for name in sets or ["phonondb"]:
        whole = read_set(name)
        some = whole[np.random.default_rng(0).permutation(len(whole))[:sample]]
        for title, examples in {name: some, f"{name}, shaken": shaken(some)}.items():
            peer = plain(published.settings, examples)
            times = {"plain CGCNN": peer} | {model: ours(one, examples) for model, one in learners.items()}
            for model, pair in times.items():
                atoms = examples.point_counts.sum()
                cells = (
                    f"{1e6 * own / atoms:,.0f} | {other / own:.1f}"
                    for own, other in zip(pair, peer, strict=True)
                )
                print(f"| {title} | {model} | {' | '.join(cells)} |", flush=True)


@app.command
def scaling() -> None:
    """Predict one disordered cell of each size, graph included. Memory is the rise of the peak (Linux)."""
    print("| Model | Atoms | s | µs an atom | MB |\n" + "|---" * 5 + "|")
    for name, repeats in product(NETWORKS, (1, 5, 8, 11)):
        atoms = bulk("MgO", "rocksalt", 4.2, cubic=True).repeat(repeats)
        atoms.rattle(0.1)
        examples = Examples(pd.DataFrame({"id": ["cell"]}), [atoms], per_site=True)
        learner = learner_of(name, epochs=1)
        if repeats == 1:
            fitting = Fitting(atoms.positions[:, :1], examples.point_counts, np.zeros(1, int))
            state = learner.fit(learner.featurise(examples), fitting)
            continue
        Path("/proc/self/clear_refs").write_text("5")  # resets this process's peak
        before = _peak_megabytes()
        graph, features = timed(learner.featurise, examples)
        seconds = graph + timed(learner.predict, state, features)[0]
        cells = f"{seconds:.2f} | {1e6 * seconds / len(atoms):.0f} | {_peak_megabytes() - before:.0f}"
        print(f"| `{name}` | {len(atoms):,} | {cells} |", flush=True)


def _peak_megabytes():
    return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) / 1024


@app.command
def accuracy(
    *sets: str,
    model: str = "site-cgcnn",
    epochs: int | None = None,
    members: int | None = None,
    seeds: tuple[int, ...] = (0, 1, 2),
    splits: tuple[str, ...] = ("grouped", "crc32"),
    keep: Path | None = None,
) -> None:
    """Fill docs/accuracy.md, holding out a fifth of the chemical systems or of the structures.

    Args:
        keep: A folder for the trained models, which `datasets.ship_sites` can join.
    """
    for name in sets or ALL_SETS:
        examples = with_split(read_set(name), "crc32")
        for seed, split in product(seeds, splits):
            before = sum(os.times()[:4])
            result = sabatier.evaluate(
                examples,
                model=model,
                split=split,
                only_folds=[0],
                seed=seed,
                settings={"epochs": epochs} if epochs else None,
                members=members,
                intervals=False,
            )
            seconds, title = sum(os.times()[:4]) - before, Path(name).name
            print(f"{title}, {split}, seed {seed}: {seconds:.0f} s", result, sep="\n", flush=True)
            if keep:
                result.models[0].save(keep / f"{title}-{model}-{split}-{seed}")
            record(result, title, "sites", seconds, f"{epochs} epochs" if epochs else "", "--no-intervals")


def read_set(name):
    folder = next(DATA.glob(f"sites/{Path(name).name}"), Path(name))
    known = pd.read_csv(SETS, index_col="set")["target"]
    return read_examples(folder, known.get(folder.name, ["d_band_center", "o2p_center", "abs_magmom"]))


if __name__ == "__main__":
    torch.set_num_threads(1)
    app()
