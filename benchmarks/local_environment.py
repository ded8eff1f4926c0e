"""Time the three Voronoi shells of H on a 36-atom slab, beside pymatgen.

    pip install pymatgen && python -m benchmarks.local_environment

Times are processor time for the best of a few rounds, after numba has compiled.
"""

import time
import timeit
from collections.abc import Callable
from functools import partial

import numpy as np
from ase import Atoms
from ase.build import add_adsorbate, fcc111
from pymatgen.core import Structure
from pymatgen.core.local_env import VoronoiNN

import sabatier
from sabatier.structures.environment import environment_of

SITES = {"ontop": 1.55, "bridge": 1.05, "fcc": 0.9, "hcp": 0.9}


def covered(site: str) -> Atoms:
    atoms = fcc111("Pt", (3, 3, 4), a=3.92, vacuum=10, periodic=True)
    add_adsorbate(atoms, "H", SITES[site], site)
    atoms.set_tags(2 * (atoms.numbers == 1))
    return atoms


def pymatgen_shells(atoms: Atoms) -> list[int]:
    """Return the size of each shell. Each atom's cell is found once, and shared by its images."""
    whole, bare = Structure.from_ase_atoms(atoms), Structure.from_ase_atoms(atoms[:-1])
    first, outer = (
        VoronoiNN(tol, allow_pathological=True, compute_adj_neighbors=False) for tol in (0.5, 0.2)
    )
    shells = [{(near["site_index"], tuple(near["image"])) for near in first.get_nn_info(whole, len(bare))}]
    cells = {}
    for _ in range(2):
        cells |= {atom: outer.get_nn_info(bare, atom) for atom in {a for a, _ in shells[-1]} - cells.keys()}
        reached = {
            (near["site_index"], tuple(np.add(image, near["image"])))
            for atom, image in shells[-1]
            for near in cells[atom]
        }
        shells.append(reached.difference(*shells))
    return [len(shell) for shell in shells]


def milliseconds(call: Callable[[], object], number: int, repeat: int) -> float:
    return 1e3 * min(timeit.repeat(call, timer=time.process_time, number=number, repeat=repeat)) / number


def main() -> None:
    print("| Site | Shells | pymatgen's | `VoronoiNN` | Shells alone | With all features | Ratio |")
    print("|---|---|---|--:|--:|--:|--:|")
    for site in SITES:
        atoms = covered(site)
        shells = partial(environment_of, atoms, atoms.numbers == 1)
        features = partial(sabatier.local_environment, atoms, -1)
        sizes, theirs = np.bincount(shells().shells)[1:].tolist(), pymatgen_shells(atoms)
        peer = milliseconds(partial(pymatgen_shells, atoms), 1, 3)
        alone, whole = milliseconds(shells, 50, 3), milliseconds(features, 50, 3)
        times = f"{peer:.0f} ms | {alone:.2f} ms | {whole:.2f} ms"
        print(f"| {site} | {sizes} | {theirs} | {times} | {peer / whole:.0f} |")


if __name__ == "__main__":
    main()
