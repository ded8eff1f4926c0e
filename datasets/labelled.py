"""Join our densities of states with published energies, as data sets for `sabatier train`.

python -m datasets.labelled alloys MAMUN_FOLDER OUT_FOLDER
python -m datasets.labelled single-atoms OUT_FOLDER
"""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from ase.data import atomic_numbers
from cyclopts import App

import sabatier
from datasets import chunks
from sabatier.chemistry.references import Scale
from sabatier.collection.site_curves import ORBITALS, adsorbate_curves, channel_names, site_curves
from sabatier.core.files import output_folder
from sabatier.io.dataset import ABOUT, DosLayout, read_dataset, write_dataset
from sabatier.learning.examples import Examples
from sabatier.learning.provenance import Provenance, Reference

TARGET = "energy_ads"
SINGLE_ATOM_TABLES = Path(sabatier.__file__).parent / "data" / "sac-co2rr"

app = App(help=__doc__, help_format="plaintext")


def alloy_examples(mamun: Path, home: Path = chunks.HOME) -> Examples:
    """Return every row of Mamun et al. whose surface has a DOS, with its id and its rebuilt structure."""
    surfaces, published = chunks.load("alloys", home), read_dataset(mamun)
    rows = np.flatnonzero(published.labels["group"].isin(surfaces))
    labels = published.labels.iloc[rows].reset_index(drop=True)
    sites = [
        (surfaces[row.group], chunks.site_atoms(surfaces[row.group], row.site, row.A, row.B))
        for row in labels.itertuples()
    ]
    examples = of_sites(labels, sites, "electronic H2 H2O CH4 N2 H2S", "BEEF-vdW", home)
    return replace(examples, structures=[published.structures[row] for row in rows])


def single_atom_examples(home: Path = chunks.HOME) -> Examples:
    """Return a row for each adsorbate on each single atom that has a DOS.

    The study gives its molecules only as free energies, so the target is a free energy too: the total
    energies and the study's mean corrections, against H2, H2O and CO2.
    """
    catalysts = chunks.load("n-graphene", home) | chunks.load("divacancy-graphene", home)
    if not catalysts:
        raise SystemExit(f"{home} holds no single atom. Run `python -m datasets.make` first.")
    totals, molecules, corrections = (
        pd.read_csv(SINGLE_ATOM_TABLES / f"{name}.csv", index_col=0)
        for name in ("total-energies", "molecules", "corrections")
    )
    scale = Scale(molecules.loc[["H2", "H2O", "CO2"], "free_energy"].to_dict())
    labels = pd.DataFrame(
        {
            "id": f"{name}-{species[1:]}",
            "group": name,
            TARGET: round(row[species] - row["*"] + correction - scale.offset(species), 4),
            "adsorbate": species[1:],
            "metal": row["metal"],
            "support": row["support"],
        }
        for name, row in totals[totals.index.isin(catalysts)].iterrows()
        for species, correction in corrections["correction"].items()
        if species in row and pd.notna(row[species])
    )
    sites = [(catalysts[name], catalysts[name].sites) for name in labels["group"]]
    return of_sites(labels, sites, "free H2 H2O CO2", "PBE", home)


def of_sites(labels: pd.DataFrame, sites: list, reference: str, functional: str, home: Path) -> Examples:
    """Join each row of `labels` with its entry in `sites`: a DOS, and the atoms of the site in it."""
    count = max(len(atoms) for _, atoms in sites)
    dos = np.zeros((len(labels), count * 2 * len(ORBITALS), len(chunks.GRID)), dtype=np.float32)
    for row, (surface, atoms) in enumerate(sites):
        dos[row, :, : len(surface.energies)] = site_curves(surface, atoms, count, ORBITALS)
    free = chunks.load("adsorbates", home)
    heaviest_first = {
        name: one.select(
            [one.sites[at] for at in np.argsort([-atomic_numbers[e] for e in one.elements], kind="stable")]
        )
        for name, one in free.items()
        if name in set(labels["adsorbate"])
    }
    on_grid = {name: one.resample(chunks.GRID) for name, one in heaviest_first.items()}
    return Examples(
        labels,
        dos=dos,
        layout=DosLayout(chunks.GRID, channel_names(count, ORBITALS), *adsorbate_curves(on_grid, ORBITALS)),
        targets=(TARGET,),
        values=labels[[TARGET]].to_numpy(),
        # The code is that of the DOS, which a model reads. The functional is that of the energies.
        provenance=Provenance(
            references={TARGET: Reference.of(reference)},
            method={"code": "GPAW", "functional": functional},
            relaxed=False,
        ),
    )


def write(examples: Examples, out: Path) -> None:
    """Write examples as a data-set folder."""
    references = {name: reference.text for name, reference in examples.provenance.references.items()}
    with output_folder(out) as staged:
        write_dataset(
            staged, examples.labels, references, examples.structures, (examples.layout, examples.dos)
        )
        about = json.loads((staged / ABOUT).read_text())
        (staged / ABOUT).write_text(
            json.dumps(about | {"method": examples.provenance.method, "relaxed": False})
        )


@app.command
def alloys(mamun: Path, out: Path) -> None:
    """Write the alloys. MAMUN is a data-set folder of Mamun et al., with the columns A, B and site."""
    write(examples := alloy_examples(mamun), out)
    print(f"{len(examples):,} rows on {examples.labels['group'].nunique()} surfaces.")


@app.command
def single_atoms(out: Path) -> None:
    """Write the single atoms."""
    write(examples := single_atom_examples(), out)
    print(f"{len(examples):,} rows on {examples.labels['group'].nunique()} catalysts.")


if __name__ == "__main__":
    app()
