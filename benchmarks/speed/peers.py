"""What a researcher would write without sabatier. Each script imports its own tools, as part of its cost."""

import gzip
from io import StringIO
from itertools import combinations, product
from pathlib import Path


def ranking(report=False):
    """The overpotentials and two fitted lines. It checks nothing, and gives no intervals."""
    import numpy as np
    import pandas as pd

    table = pd.read_csv("table.csv").dropna()
    levels = np.pad(table[["*OH", "*O", "*OOH"]], [(0, 0), (1, 1)], constant_values=[(0, 0), (0, 4.92)])
    steps = np.diff(levels)
    ranked = table.assign(overpotential=steps.max(axis=1) - 1.23, step=steps.argmax(axis=1) + 1)
    lines = {name: np.polyfit(table["*OH"], table[name], 1) for name in ("*O", "*OOH")}
    ranked.sort_values("overpotential").to_csv("ranking.csv", index=False)
    table.to_csv("free-energies.csv", index=False)
    if report:
        from matplotlib.figure import Figure

        for name, y in {"volcano": -ranked["overpotential"], **{n[1:]: table[n] for n in lines}}.items():
            (figure := Figure()).subplots().plot(table["*OH"], y, ".")
            figure.savefig(f"{name}.svg")


def formula():
    import pandas as pd
    from gplearn.genetic import SymbolicRegressor

    table = pd.read_csv("table.csv")
    SymbolicRegressor(random_state=0).fit(table.drop(columns="y").to_numpy(), table["y"])


def last_steps(pattern):
    import ase.io

    return [ase.io.read(path).get_potential_energy() for path in Path().rglob(pattern)]


def vasprun_dos():
    from pymatgen.io.vasp import Vasprun

    return Vasprun("vasprun.xml", parse_eigen=False, parse_potcar_file=False).pdos


def doscar_dos():
    from ase.calculators.vasp import VaspDos

    return VaspDos("DOSCAR")


def alloys(metals):
    """O, OH and OOH on every ordered alloy. It is handed the sites, and checks nothing."""
    from ase import Atoms
    from ase.build import fcc111
    from ase.constraints import FixAtoms
    from ase.io import write

    adsorbates = [Atoms("O"), Atoms("OH", [(0, 0, 0), (0.9, 0, 0.4)])]
    adsorbates.append(Atoms("OOH", [(0, 0, 0), (1.3, 0, 0.6), (1.3, 0.9, 1.0)]))
    recipes = [(metal, metal, [], 4) for metal in metals]
    for a, b in combinations(metals, 2):
        recipes += [(a, b, [0, 6, 11], 9), (b, a, [0, 6, 11], 9), (a, b, [2, 3, 4, 5, 8, 9], 10)]
    with gzip.open("built.extxyz.gz", "wt", 6) as file:
        for a, b, second, count in recipes:
            slab = fcc111(a, (2, 2, 3), a=3.9, vacuum=7.5, periodic=True)
            slab.info = {}
            slab.symbols[second] = b
            slab.set_constraint(FixAtoms(range(8)))
            write(file, slab, "extxyz")
            for site, adsorbate in product(range(count), adsorbates):
                covered = slab + adsorbate
                covered.positions[len(slab) :] += slab.positions[-1] + (0.3 * site, 0, 2)
                write(file, covered, "extxyz")


def _frames(folder):
    """ASE seeks for each frame, which is very slow in a compressed file. So it is unpacked first."""
    from ase.io import iread

    text = gzip.decompress(Path(folder, "structures.extxyz.gz").read_bytes()).decode()
    return iread(StringIO(text), format="extxyz")


def relaxations():
    """A folder, a log and a trajectory for each structure. A killed loop would start again."""
    from ase.optimize import BFGS

    from benchmarks.speed.nothing import Nothing

    for number, atoms in enumerate(_frames("out")):
        (folder := Path("out", str(number))).mkdir()
        atoms.calc = Nothing()
        with BFGS(atoms, logfile=folder / "log", trajectory=folder / "relax.traj") as optimiser:
            optimiser.run(0.05)


def _shells(folder):
    """The elements of the adsorbate, and of three shells around its first atom."""
    import numpy as np

    for atoms in _frames(folder):
        if (is_adsorbate := atoms.get_tags() == 2).any():
            steps = (scaled := atoms.get_scaled_positions()) - scaled[is_adsorbate.argmax()]
            distances = np.linalg.norm((steps - steps.round()) @ atoms.cell.array, axis=1)
            shell = np.where(is_adsorbate, 0, 1 + np.digitize(distances, [2.6, 4.0]))
            yield np.bincount(100 * shell + atoms.numbers, minlength=400)


def train(folds=0):
    """One LightGBM model, the baseline of docs/accuracy.md, with no intervals."""
    import numpy as np
    import pandas as pd
    from lightgbm import LGBMRegressor
    from sklearn.model_selection import GroupKFold, cross_val_predict

    labels, model = pd.read_csv("data/labels.csv"), LGBMRegressor(n_estimators=500, verbose=-1)
    x, y = np.array(list(_shells("data"))), labels["energy"]
    if folds:
        return cross_val_predict(model, x, y, groups=labels["group"], cv=GroupKFold(folds))
    return model.fit(x, y).booster_.save_model("trees.txt")


def predict():
    import numpy as np
    from lightgbm import Booster

    np.savetxt("predicted.csv", Booster(model_file="trees.txt").predict(np.array(list(_shells("built")))))
