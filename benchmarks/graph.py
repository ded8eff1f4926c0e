"""Time neighbour graphs beside pymatgen.

    pip install pymatgen && python -m benchmarks.graph

Times are processor time on one core, after numba has compiled.
"""

from functools import partial

from ase.build import bulk
from pymatgen.core import Structure

from benchmarks.local_environment import covered, milliseconds
from sabatier.structures.graphs import build_graphs

CUTOFF, NEAREST = 8.0, 12  # as in CGCNN


def pymatgen_nearest(structure: Structure) -> list[list]:
    return [sorted(near, key=lambda site: site[1])[:NEAREST] for near in structure.get_all_neighbors(CUTOFF)]


def main() -> None:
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
            cells += [f"{peer:,.2f} ms", f"{own:.2f} ms", f"{peer / own:.1f}"]
        print(f"| {len(atoms):,} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
