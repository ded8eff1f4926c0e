"""Compute what the committed chunks lack, and pack what is finished into new ones.

python -m datasets.make compute WORK_FOLDER [SET...]
python -m datasets.make pack WORK_FOLDER
python -m datasets.make sites OUT_FOLDER
"""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
from ase import Atoms
from cyclopts import App

import sabatier
from datasets import chunks
from datasets.recipes import RECIPES
from sabatier.collection.site_data import write_site_data
from sabatier.collection.site_labels import band_labels
from sabatier.core.files import output_folder
from sabatier.workflows.run import run

app = App(help=__doc__, help_format="plaintext")


def physics(settings: dict) -> dict:
    """Return what decides a DOS. The SCF limits are left out, since chunks may differ in them."""
    return {key: value for key, value in json.loads(json.dumps(settings)).items() if key != "parameters"}


def missing(name: str, home: Path) -> list[str]:
    """Name the structures of a set that no chunk holds."""
    recipe, held = RECIPES[name], set()
    for path in chunks.files(name, home):
        about = chunks.read_about(path)
        if physics(about["settings"]) != physics(recipe.settings):
            raise SystemExit(f"{path} was made with other settings. Restore them, or remove the whole set.")
        held |= about["structures"].keys()
    return [catalyst for catalyst in recipe.names if catalyst not in held]


@app.command
def compute(work: Path, *sets: str, home: Path = chunks.HOME) -> None:
    """Run GPAW on one core, one structure after another. Stop it at any time."""
    for name in sets or RECIPES:
        recipe = RECIPES[name]
        if wanted := missing(name, home):
            recipe.build().write(work / name, sheet=False)
        for catalyst in wanted:
            runs = run(
                work / name, "gpaw", stages=["dos"], settings=recipe.settings, only=catalyst, workers=1
            )
            (row,) = runs.table.itertuples()
            print(f"{name} {catalyst}: {row.status} in {row.seconds:.0f} s. {row.problem or ''}", flush=True)


@app.command
def pack(work: Path, *, home: Path = chunks.HOME) -> None:
    """Write one new chunk for each set that has new results. It is safe while `compute` runs."""
    for name, recipe in RECIPES.items():
        records = {
            catalyst: sabatier.read(record.parent)
            for catalyst in missing(name, home)
            for record in (work / name / "runs" / catalyst).glob("*/dos/sabatier-run.json")
        }
        if finished := {catalyst: found for catalyst, found in records.items() if found.converged}:
            path = chunks.write_chunk(name, finished, recipe.kept, recipe.settings, home)
            print(f"Packed {len(finished)} into {path}.")
    readme = home / "README.md"
    readme.write_text(re.sub(r"(?m)^\| Set \| Computed .*\n(\|.*\n)*", contents(home), readme.read_text()))


@app.command
def sites(out: Path, *, home: Path = chunks.HOME) -> None:
    """Write the perovskites with each atom's labels, as a data set for `sabatier train`."""
    name, structures, labels = "perovskites", [], []
    if not (curves := chunks.load(name, home)):
        raise SystemExit(f"{home / name} holds no chunk. Run `compute` and `pack` first.")
    for path in chunks.files(name, home):
        for crystal, about in chunks.read_about(path)["structures"].items():
            atoms = Atoms(about["symbols"].split(), about["positions"], cell=about["cell"], pbc=True)
            structures.append(atoms)
            labels.append(
                band_labels(curves[crystal], atoms.numbers) | {"abs_magmom": np.abs(about["moments"])}
            )
    with output_folder(out) as staged:
        table = pd.DataFrame({"id": list(curves), "group": list(curves)})
        stated = {"method": {"code": "gpaw", "functional": "PBE"}, "relaxed": False}
        print(f"Labelled atoms: {write_site_data(staged, table, structures, labels, stated)}.")


def contents(home: Path = chunks.HOME) -> str:
    """Return the README's table of what the chunks hold."""
    table = "| Set | Computed | Planned | kB |\n|---|---|---|---|\n"
    for name, recipe in RECIPES.items():
        size = sum(path.stat().st_size for path in chunks.files(name, home)) / 1000
        done = len(recipe.names) - len(missing(name, home))
        table += f"| `{name}` | {done} | {len(recipe.names)} | {size:,.0f} |\n"
    return table


if __name__ == "__main__":
    app()
