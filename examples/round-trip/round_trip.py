"""Suggest, run in GPAW, collect, and see the ranking change: python examples/round-trip/round_trip.py

Hydrogen on six metals, on rigid slabs of three atoms so that it takes a minute. It writes into the current
folder, and each call goes one round further. With `--code emt` a toy potential stands in for DFT.
"""

import argparse
import shlex
from pathlib import Path

from ase.build import fcc111
from ase.constraints import FixAtoms

from sabatier.cli import main

METALS = ("Cu", "Pd", "Ag", "Pt", "Au", "Al")
SETTINGS = Path(__file__).with_name("settings.toml")


def sabatier(*words):
    print(f"\n$ sabatier {shlex.join(words)}", flush=True)
    if status := main(words):
        raise SystemExit(status)


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--code", default="gpaw")
parser.add_argument("--model", default="alloys")
options = parser.parse_args()

Path("slabs").mkdir(exist_ok=True)
slabs = [f"slabs/{metal}.vasp" for metal in METALS]
for metal, path in zip(METALS, slabs, strict=True):
    slab = fcc111(metal, (1, 1, 3), vacuum=5)
    slab.set_constraint(FixAtoms(range(len(slab))))
    slab.write(path)
sabatier(
    "build",
    "surface",
    *slabs,
    *shlex.split("--sites hollow --vacuum 10 --reaction her --no-sheet --out metals"),
)

suggest = [
    "suggest",
    "metals",
    "--model",
    options.model,
    *shlex.split("--reaction her --count 2 --out campaign"),
]
settings = ["--settings", str(SETTINGS)] if options.code == "gpaw" else []
sabatier(*suggest)
sabatier("run", "campaign", "--code", options.code, "--workers", "1", *settings)
sabatier("collect", "campaign", "--out", "collected")
sabatier(*suggest)
