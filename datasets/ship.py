"""Train the two DOS models that ship with the package, and write their examples.

python -m datasets.ship alloys ALLOYS_FOLDER
python -m datasets.ship single-atoms
python -m datasets.ship platinum
"""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from cyclopts import App

import sabatier
from datasets import chunks
from datasets.labelled import TARGET, of_sites, single_atom_examples, write
from datasets.recipes import ALLOY_METALS
from sabatier.collection.site_curves import ORBITALS
from sabatier.learning.examples import Examples
from sabatier.learning.reading import read_examples
from sabatier.learning.sources import EXAMPLES
from sabatier.learning.store import SHIPPED

SITES = {"top": 1, "bridge": 2, "fcc": 3}
SINGLE_ATOMS = ("Cr", "Mn", "Fe", "Co", "Ni", "Cu", "Ru", "Rh", "Pd", "Ir")
OUR_DOS = """The DOS is that of the bare, unrelaxed {what}, computed for this project with GPAW and PBE as
datasets/README.md describes. Another code projects in another way, so its rows are marked out of domain."""
ALLOYS = f"""Adsorption energies on close-packed surfaces of Ag, Al, Au, Cu, Ir, Mo, Pd, Pt, Re, Rh, Ru, Sc,
Ti and Zn and their binary alloys, from the DOS of the site's one to three atoms. It cannot tell an fcc from
an hcp hollow of the same atoms.
{OUR_DOS.format(what="slab")}

The energies are the BEEF-vdW ones of O. Mamun, K. T. Winther, J. R. Boes and T. Bligaard, Sci. Data 6, 76
(2019), whose archive (doi:10.24435/materialscloud:2019.0015) is reported as CC BY 4.0, as tabulated by
V. Fung et al., Nat. Commun. 12, 88 (2021)."""
SINGLE = f"""Adsorption free energies at 298.15 K of H and of the intermediates of CO2 reduction on single
metal atoms in graphene, from the metal's DOS. With so few catalysts, use it for trends and not to rank them.
{OUR_DOS.format(what="catalyst")}
Each metal has one spin state, and the geometries are not the study's own.

The energies follow from the PBE total energies and mean corrections in the tables of H. Yang, J. Zhao,
Q. Wang, B. Liu, W. Luo, Z. Sun and T. Liao, arXiv:2402.03876 (2024), which have no OH."""

app = App(help=__doc__, help_format="plaintext")


def ship(examples: Examples, name: str, description: str, members: int) -> None:
    """The structures only tell the model which elements it knows."""
    options = {"settings": {"structure": False}, "members": members, "workers": 1}
    model = sabatier.train(replace(examples, source=name), **options)
    model.described(description).save(SHIPPED / name)
    print(model)


def write_example(examples: Examples, name: str) -> None:
    """An example holds only our own DOS, and no energy."""
    labels = examples.labels[["id", "group", "adsorbate", *examples.labels.columns.intersection(["site"])]]
    bare = replace(examples.layout, adsorbates={}, adsorbate_channels=())
    provenance = examples.provenance.model_copy(update={"references": {}})
    write(
        replace(examples, labels=labels, structures=None, layout=bare, provenance=provenance), EXAMPLES / name
    )


@app.command
def alloys(folder: Path, *, members: int = 5) -> None:
    """FOLDER is what `python -m datasets.labelled alloys` writes."""
    ship(read_examples(folder, TARGET), "alloy-dos", ALLOYS, members)


@app.command
def platinum() -> None:
    """Write H, O and OH on Pt, on the Pt atoms of its Pt3X alloys, and on the other metals."""
    rows, sites = [], []
    for name, dos in chunks.load("alloys").items():
        if name in ALLOY_METALS or name.startswith("Pt3"):
            host = name.partition("3")[0]
            atoms = [atom for atom, element in zip(dos.sites, dos.elements, strict=True) if element == host]
            for (site, count), adsorbate in product(SITES.items(), ("H", "O", "OH")):
                if site != "bridge" or name == "Pt":
                    rows.append((f"{name}-{site}-{adsorbate}", name, adsorbate, site, np.nan))
                    sites.append((dos, atoms[:count]))
    labels = pd.DataFrame(rows, columns=["id", "group", "adsorbate", "site", TARGET])
    examples = of_sites(labels, sites, "", "BEEF-vdW", chunks.HOME)
    # These runs have no spin, so one channel for both halves the file.
    summed = examples.dos.reshape(len(labels), -1, 2, len(ORBITALS), len(chunks.GRID)).sum(axis=2)
    names = tuple(name.replace("_up", "") for name in examples.layout.channels if "_up" in name)
    layout = replace(examples.layout, channels=names)
    write_example(
        replace(examples, dos=summed.reshape(len(labels), len(names), -1), layout=layout), "platinum"
    )


@app.command
def single_atoms(*, members: int = 5) -> None:
    examples = single_atom_examples()
    ship(examples, "single-atom-dos", SINGLE, members)
    chosen = examples.labels["metal"].isin(SINGLE_ATOMS) & (examples.labels["support"] == "N-graphene")
    write_example(examples[np.flatnonzero(chosen)], "single-atoms")


if __name__ == "__main__":
    app()
