"""Write about 300 toy VASP runs, some of them broken: python examples/broken_runs.py project

No DFT is run. The energies are made up: each metal gets a number, and an alloy their weighted mean.
"""

import shutil
import sys
from itertools import permutations
from pathlib import Path

import numpy as np
from ase.build import fcc111, molecule
from toy_runs import H2, H2O, REFERENCES, cover, write_run

# The lattice constant in Å, and a made-up adsorption energy of OH in eV.
METALS = {
    "Ag": (4.14, 0.95),
    "Au": (4.16, 1.45),
    "Co": (3.52, -0.35),
    "Cu": (3.63, 0.15),
    "Ir": (3.88, 0.20),
    "Ni": (3.52, -0.20),
    "Pd": (3.94, 0.65),
    "Pt": (3.97, 0.78),
    "Rh": (3.84, 0.05),
}
# What goes wrong while a run is written. `damage` adds what happens to its files afterwards.
TAGS = {"Pt3Ni/OOH": {"converged": False}, "Pd3Cu/OH": {"ENCUT": 520.0}, "Ag3Rh/clean": {"converged": False}}


def write_tree(root):
    random = np.random.default_rng(0)
    for name, energy in (("H2", H2), ("H2O", H2O)):
        write_run(root / "gas" / name, molecule(name, cell=(15, 15, 15), pbc=True), energy)
    for host, guest in permutations(METALS, 2):
        name = f"{host}3{guest}"
        constant, hydroxyl = 0.75 * np.array(METALS[host]) + 0.25 * np.array(METALS[guest])
        slab = fcc111(host, (2, 2, 3), a=constant, vacuum=8.0, periodic=True)
        slab.symbols[::4] = guest
        bare = -70.0 + random.normal(0, 5)
        write_run(root / name / "clean", slab, bare, start=slab, **TAGS.get(f"{name}/clean", {}))
        for species, change in {"OH": hydroxyl, "O": 1.8 * hydroxyl + 0.9, "OOH": hydroxyl + 3.15}.items():
            path, atoms = f"{name}/{species}", cover(slab, species)
            energy = bare + REFERENCES[species] + change + random.normal(0, 0.04)
            write_run(root / path, atoms, energy, start=atoms, **TAGS.get(path, {}))
            if path in ("Co3Ni/OOH", "Ni3Co/OOH"):
                write_run(root / path, cover(cover(slab, "O", -3), "OH"), energy - 1.5, start=atoms)


def damage(root):
    cut = root / "Pt3Cu/O/OUTCAR"
    cut.write_bytes(cut.read_bytes()[:-600])  # the queue's time limit
    (root / "Au3Ir/OH/OUTCAR").write_text("")  # a full disk
    (root / "Rh3Co/O/OUTCAR").write_bytes(bytes(4096))  # a failed copy
    shutil.copytree(root / "Pd3Pt/OH", root / "Pd3Pt/OH_backup")


if __name__ == "__main__":
    folder = Path(sys.argv[1] if len(sys.argv) > 1 else "project")
    write_tree(folder)
    damage(folder)
