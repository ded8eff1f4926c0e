"""Time neighbour graphs beside pymatgen, and the model `graph`.

    pip install pymatgen && python -m benchmarks.graph

Times are processor time on one core, after numba has compiled.
"""

import os
from functools import partial
from tempfile import TemporaryDirectory

import numpy as np
from ase.build import bulk
from pymatgen.core import Structure

import sabatier
from benchmarks.accuracy import DATA
from benchmarks.local_environment import covered, milliseconds
from sabatier.learning.reading import read_examples
from sabatier.structures.graphs import build_graphs

CUTOFF, NEAREST = 8.0, 12  # as in CGCNN


def pymatgen_nearest(structure: Structure) -> list[list]:
    return [sorted(near, key=lambda site: site[1])[:NEAREST] for near in structure.get_all_neighbors(CUTOFF)]


def graphs() -> None:
    crystal = bulk("NaCl", "rocksalt", 5.64, cubic=True)
    cases = crystal, covered("fcc"), crystal.repeat(5), crystal.repeat(11)
    print("| Atoms | 12 nearest: pymatgen | ours | ratio | All in 6 Å: `get_neighbor_list` | ours | ratio |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for atoms in cases:
        atoms.rattle(0.02, seed=0)
        structure, number = Structure.from_ase_atoms(atoms), max(1, 300 // len(atoms))
        pairs = (
            (partial(pymatgen_nearest, structure), partial(build_graphs, [atoms], CUTOFF, nearest=NEAREST)),
            (partial(structure.get_neighbor_list, 6.0), partial(build_graphs, [atoms], 6.0)),
        )
        cells = []
        for theirs, ours in pairs:
            peer, own = milliseconds(theirs, number, 1 + (number > 1)), milliseconds(ours, number, 3)
            cells += [f"{peer:.3g} ms", f"{own:.2g} ms", f"{peer / own:.0f}"]
        print(f"| {len(atoms):,} | {' | '.join(cells)} |")


def seconds(call: partial) -> float:
    before = sum(os.times()[:4])
    call()
    return sum(os.times()[:4]) - before


def model() -> None:
    folder = DATA / "structures" / "mamun-bimetallic"
    examples, shipped = read_examples(folder, "energy_ads"), sabatier.load_model("alloys")
    rate = len(examples) / seconds(partial(shipped.predict, folder))
    print(f"`alloys` predicts {rate:,.0f} sites a second from a file")
    for count in (1000, 4000):
        rows = np.random.default_rng(0).choice(len(examples), count, replace=False)
        with TemporaryDirectory() as out:
            training = seconds(partial(sabatier.train, examples[rows], model="graph", workers=1, out=out))
            rate = len(examples) / seconds(partial(sabatier.load_model(out).predict, folder))
        print(f"{count:,} rows: trained in {training:.0f} s, and predicts {rate:,.0f} sites a second")


if __name__ == "__main__":
    graphs()
    model()
