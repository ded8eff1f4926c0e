"""Time reading, training and predicting: python -m benchmarks.learning [MODEL] [--large]

MODEL is the name of a kind of model; the default is graph. --large also trains on all 35,641 rows, and
predicts 100,000 sites with that model.
"""

import gzip
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import sabatier
from benchmarks.accuracy import DATA
from benchmarks.measure import SABATIER, Cost, measure, measure_python
from sabatier.io.dataset import STRUCTURES, write_dataset
from sabatier.learning.reading import read_examples

ALLOYS = DATA / "structures" / "mamun-bimetallic"
METALS = "Ag Al Au Co Cr Cu Fe Hf Ir La Mn Mo Nb Ni Os Pd Pt Re Rh Ru Sc Ta Ti V W Y Zn Zr Cd In Sn"
ADSORBATES = ("H", "C", "N", "O", "S", "CH", "NH", "OH")


def show(what: str, cost: Cost, rows: int | None = None) -> None:
    rate = f", {rows / cost.processor_seconds:,.0f} a second" if rows else ""
    print(f"{what}: {cost.processor_seconds:.1f} CPU s, {cost.megabytes:.0f} MB{rate}", flush=True)


def reading(folder: Path) -> None:
    (path := folder / "alloys.extxyz").write_bytes(gzip.decompress((ALLOYS / STRUCTURES).read_bytes()))
    for name, frames in (
        (
            "sabatier",
            f"from sabatier.io.frames import Path, read_frames as r; frames = r(Path({str(path)!r}))",
        ),
        ("ase.io.iread", f"import ase.io; frames = ase.io.iread({str(path)!r})"),
    ):
        show(f"Reading 35,641 frames with {name}", measure_python(f"{frames}\nfor _ in frames: pass", 1))


def training(folder: Path, model: str, rows: int | None) -> Path:
    data, out = ALLOYS, folder / f"model-{rows}"
    if rows:
        examples = read_examples(ALLOYS)
        examples = examples[np.sort(np.random.default_rng(0).permutation(len(examples))[:rows])]
        (data := folder / "sample").mkdir()
        write_dataset(data, examples.labels, {}, examples.structures)
    cost = measure(SABATIER, "train", data, "--model", model, "--out", out, "--workers", 1, repeats=1)
    show(f"Training {model} on {rows or 35_641:,} rows", cost)
    return out


def predicting(folder: Path, model: Path, metals: tuple[int, ...]) -> None:
    for count in metals:
        built = sabatier.build_alloy(METALS.split()[:count], adsorbates=ADSORBATES)
        built.write(data := folder / f"built-{count}", sheet=False)
        sites = int((built.labels["role"] == "adsorbate").sum())
        cost = measure(SABATIER, "predict", model, data, "--out", folder / "predicted.csv", repeats=1)
        show(f"Predicting {sites:,} sites", cost, sites)


if __name__ == "__main__":
    name = next((word for word in sys.argv[1:] if not word.startswith("-")), "graph")
    with TemporaryDirectory() as scratch:
        reading(Path(scratch))
        trained = training(Path(scratch), name, 1000)
        if is_large := "--large" in sys.argv:
            trained = training(Path(scratch), name, None)
        predicting(Path(scratch), trained, (8, 31 if is_large else 18))
