"""Made-up inputs of any size. Each function writes into the current folder."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from ase.build import add_adsorbate, bulk, fcc111

import sabatier
from benchmarks import dos_files
from benchmarks.speed import peers
from benchmarks.speed.jobs import metals
from examples.toy_runs import ADSORBATES, cover, write_run
from sabatier.io.dataset import write_dataset
from tests.io.dft import vasp
from tests.io.wavecar_sample import write_wavecar

# What VASP prints for one SCF step is about this long.
_SCF_STEP = "  Ewald energy   TEWEN  =      1000.00000000\n" * 35


def energies(rows):
    random = np.random.default_rng(rows)
    oh = random.normal(0.7, 0.6, rows)
    table = pd.DataFrame({"catalyst": [f"site-{row}" for row in range(rows)], "*OH": oh})
    table["*O"], table["*OOH"] = random.normal([1.8 * oh + 0.6, oh + 3.2], 0.15)
    table.loc[random.random(rows) < 0.02, "*O"] = np.nan
    table.to_csv("table.csv", index=False, float_format="%.4f")


def scaling(_):
    Path("table.csv").write_text("species,*OH,intercept\n*O,2,0\n*OOH,1,3.2\n")


def binding_energies(rows):
    random = np.random.default_rng(rows)
    table = pd.DataFrame({"metal": random.choice(metals(350), rows), "Ebind": random.uniform(-8, -1, rows)})
    table.rename_axis("catalyst").rename("site-{}".format).to_csv("table.csv", float_format="%.3f")


def law(rows):
    random = np.random.default_rng(rows)
    x = pd.DataFrame(random.uniform(1, 5, (rows, 6))).add_prefix("x")
    x.assign(y=random.normal(x.x1 * x.x2**2 / x.x3 + x.x4, 0.1)).to_csv("table.csv", index=False)


def _relaxation(name, megabytes):
    """O on 64 atoms of Pt, with as many ionic steps as make the file this large."""
    slab = fcc111("Pt", (4, 4, 4), vacuum=8, periodic=True)
    add_adsorbate(slab, "O", 1.2, "fcc")
    run = vasp.VaspRun(slab, tags={"NSW": 100_000}, steps=1, scf_steps=15, kpoint_count=5, bands=400)
    one, two = (len(vasp.text(replace(run, steps=steps), name)) for steps in (1, 2))
    vasp.write(replace(run, steps=1 + round((megabytes * 1e6 - one) / (two - one))), Path(), name)


def _dos(name, sites):
    """Two spins and nine orbitals on 2,000 points, which is 0.5 MB a site."""
    densities = np.random.default_rng(0).exponential(0.1, (4, 2, 9, 2000))
    write = dos_files.write_doscar if name == "DOSCAR" else dos_files.write_vasprun
    write(Path(name), np.linspace(-25, 15, 2000), densities, copies=sites // 4)


outcar, vasprun = partial(_relaxation, "OUTCAR"), partial(_relaxation, "vasprun.xml")
doscar, vasprun_dos = partial(_dos, "DOSCAR"), partial(_dos, "vasprun.xml")


def wavecar(_):
    write_wavecar(Path("WAVECAR"))


def tree(runs):
    """Relaxations of 50 steps and 1.4 MB. All alloys share one formula, the hard case for pairing."""
    random, bands = np.random.default_rng(0), 4000
    rows = "".join(f"{n + 1:7} {n / 200 - 9:12.4f} {2 * (n < bands / 2):12.5f}\n" for n in range(bands))
    kpoint = " k-point     1 :  0.0 0.0 0.0\n  band No.  band energies     occupation"
    eigenvalues = f" E-fermi :  0.0\n\n\n{kpoint}\n{rows}\n{'-' * 80}\n"
    for number in range(runs // 4):
        slab = fcc111("Pt", (4, 4, 4), vacuum=8.0, periodic=True)
        slab.symbols = random.permutation(["Pt", "Pd", "Ir", "Ru"] * 16)
        for name, start in {"bare": slab, **{name: cover(slab, name) for name in ADSORBATES}}.items():
            atoms = start.copy()
            atoms.rattle(0.03, rng=random)
            outcar = Path("runs", f"alloy{number}", name, "OUTCAR")
            write_run(outcar.parent, atoms, -6.0 * len(atoms), start=start, steps=50)
            before, heading, after = outcar.read_text().rpartition(" VOLUME and BASIS")
            before = before.replace("NBANDS=      1", f"NBANDS={bands:7}")
            before = before.replace(" number of electron", _SCF_STEP * 12 + " number of electron")
            outcar.write_text(before + eigenvalues + heading + after)


def slabs(count):
    slab = fcc111("Pt", (2, 2, 3), vacuum=7.5)
    slab.set_tags(0)
    slab.info.clear()
    labels = pd.DataFrame({"id": [f"s{n}" for n in range(count)], "group": np.arange(count) // 10})
    (folder := Path("start")).mkdir()
    write_dataset(folder, labels, {}, [slab] * count)


def candidates(surfaces, adsorbates=("H", "O", "OH")):
    """Each adsorbate on every site, of which a surface has about nine."""
    sabatier.build_alloy(metals(surfaces), adsorbates=adsorbates).write("built", sheet=False)


many_candidates = partial(candidates, adsorbates=("H", "O", "OH", "N", "C", "CH"))


def labelled(rows):
    """Sites on the alloys of 20 metals, model-labelled by `alloys`."""
    built = sabatier.build_alloy(metals(600), adsorbates=["H", "O", "N"])
    chosen = built.labels[built.labels["role"] == "adsorbate"].sample(rows, random_state=0).sort_index()
    structures = [atoms for row, atoms in enumerate(built.structures()) if row in chosen.index]
    energy = sabatier.predict("alloys", structures)["prediction"].to_numpy()
    (folder := Path("data")).mkdir()
    labels = chosen[["id", "group", "adsorbate"]].assign(energy=energy)
    write_dataset(folder, labels, {"energy": "model-labelled"}, structures)


def candidates_and_trees(surfaces):
    labelled(300)
    peers.train()
    candidates(surfaces)


def shaken_crystal(atoms):
    crystal = bulk("MgO", "rocksalt", 4.21, cubic=True).repeat((5, 5, atoms // 200))
    crystal.rattle(0.03, seed=0)
    crystal.write("cell.extxyz")
