"""Time the DOS models against a plain transcription of DOSnet, and measure their memory on 35,000 rows.

python -m benchmarks.dos_speed training ALLOYS
python -m benchmarks.dos_speed memory

ALLOYS is what `python -m datasets.labelled alloys` writes. Times are processor time on one thread.
"""

import tempfile
import time
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from cyclopts import App

from benchmarks.measure import measure_python
from benchmarks.plain_dosnet import PlainDosnet
from datasets import chunks
from datasets.labelled import TARGET
from sabatier.collection.site_curves import ORBITALS, channel_names, site_curves
from sabatier.io.dataset import DosLayout, write_dataset
from sabatier.learning.dos.reading import resampling
from sabatier.learning.learner import Fitting
from sabatier.learning.problem import pose
from sabatier.learning.reading import read_examples

app = App(help=__doc__, help_format="plaintext")


def fitting_seconds(examples, model, preset=None, **settings):
    """Time all that follows the reading of the data."""
    start = time.process_time()
    problem = pose(examples, model, preset, settings)
    problem.learner.fit(problem.features, Fitting(problem.values, problem.point_counts, problem.groups))
    return time.process_time() - start


def plain_seconds(examples, epochs):
    """Time only the training loop, on inputs that are ready."""
    problem = pose(examples, "dosnet", "published")
    curves = problem.features
    matrix = resampling(curves.energy, problem.learner.settings.grid).astype(np.float32)
    sites = torch.from_numpy(curves.table @ matrix)[curves.atoms[:, 0]]
    adsorbates = torch.from_numpy(curves.free[:, 0] @ matrix)[curves.adsorbates]
    wanted, network = torch.tensor(problem.values, dtype=torch.float32), PlainDosnet()
    optimiser = torch.optim.Adam(network.parameters(), 1e-3)
    start = time.process_time()
    for _ in range(epochs):
        for rows in torch.randperm(len(wanted)).split(32):
            optimiser.zero_grad()
            (network(sites[rows], adsorbates[rows]) - wanted[rows]).cosh().log().mean().backward()
            optimiser.step()
    return time.process_time() - start


@app.command
def training(folder: Path, *, rows: int = 1024, epochs: int = 2) -> None:
    """The time of an epoch, for random rows."""
    torch.set_num_threads(1)
    examples = replace(read_examples(folder, TARGET), structures=None)
    examples = examples[np.random.default_rng(0).permutation(len(examples))[:rows]]
    fitting_seconds(examples[np.arange(64)], "dosnet", "published", epochs=1)  # PyTorch loads parts late
    plain, ours = (
        plain_seconds(examples, epochs),
        fitting_seconds(examples, "dosnet", "published", epochs=epochs),
    )
    print(f"{len(examples):,} rows, an epoch: plain {plain / epochs:.2f} s, dosnet {ours / epochs:.2f} s")
    print(f"dosnet is {plain / ours:.1f} times as fast")
    print(f"one member of dos-kernel takes {fitting_seconds(examples, 'dos-kernel'):.1f} s in all")


def write_large(folder: Path, rows: int, surfaces: int = 1900) -> None:
    """Write a set of the size of DOSnet's, from scaled copies of our surfaces. Its labels are made up."""
    random, real = np.random.default_rng(0), list(chunks.load("alloys").values())
    copies = [
        replace(dos, densities=dos.densities * random.uniform(0.9, 1.1, (4, 1, 9, 1)))
        for dos in (real[number % len(real)] for number in range(surfaces))
    ]
    groups = np.sort(random.integers(surfaces, size=rows))
    sites = [
        random.choice(copies[group].sites, random.integers(1, 4), replace=False).tolist() for group in groups
    ]
    labels = pd.DataFrame({"id": [f"r{row}" for row in range(rows)], "group": groups})
    labels["adsorbate"] = random.choice("H C N O S CH CH2 CH3 NH OH SH".split(), rows)  # noqa: SIM905
    labels[TARGET] = groups % len(real) / 50 + random.normal(0, 0.1, rows)
    of_atom = lru_cache(16)(lambda group, atom: site_curves(copies[group], [atom], 1, ORBITALS))
    curves = (
        np.concatenate(
            [of_atom(group, atom) for atom in site] + [0 * of_atom(group, site[0])] * (3 - len(site))
        )
        for group, site in zip(groups, sites, strict=True)
    )
    write_dataset(folder, labels, {}, dos=(DosLayout(chunks.GRID, channel_names(3, ORBITALS)), curves))


# A network's memory does not grow as it trains, so its loop is given only the first rows.
BRIEFLY = """
from dataclasses import replace
from sabatier.learning.networks import learner
loop = learner.train
learner.train = lambda *given: loop(*given[:3], replace(given[3], point_counts=given[3].point_counts[:320]))
"""


@app.command
def memory(*, rows: int = 35_000, models: tuple[str, ...] = ("dos-kernel", "dosnet", "orbital-cnn")) -> None:
    """The peak memory of `train` with one member. A network takes only ten steps."""
    with tempfile.TemporaryDirectory() as folder:
        write_large(Path(folder), rows)
        for model in models:
            before, settings = ("", {}) if model == "dos-kernel" else (BRIEFLY, {"epochs": 1})
            options = f"model={model!r}, settings={settings}, members=1, workers=1"
            cost = measure_python(
                f"{before}import sabatier; sabatier.train({folder!r}, {options})", repeats=1
            )
            print(
                f"{model}, {rows:,} rows: {cost.megabytes:,.0f} MB, {cost.processor_seconds:.0f} s",
                flush=True,
            )


if __name__ == "__main__":
    app()
