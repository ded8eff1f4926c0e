"""Make the per-site models that ship with the package.

python -m datasets.ship_sites perovskites SITES_FOLDER
python -m datasets.ship_sites crystals NAME DATA FITS...

SITES_FOLDER is from `datasets.make sites`, and FITS are from `benchmarks.site_models accuracy --keep`.
"""

from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np
from cyclopts import App

import sabatier
from sabatier.collection.site_labels import REFERENCES
from sabatier.learning.ensemble import Ensemble
from sabatier.learning.problem import pose
from sabatier.learning.provenance import Provenance, Reference
from sabatier.learning.reading import read_examples
from sabatier.learning.splits import Part
from sabatier.learning.store import SHIPPED

BANDS = ("d_band_center", "d_band_width", "o2p_center", "o2p_width", "abs_magmom")
PEROVSKITES = """The d and O 2p bands and the moments of cubic ABO3, with Na, K, Ca, Sr, Ba, Y or La on
the A site and one of 23 d metals on the B site. It has seen one five-atom cube of each, at the lattice
constant that `build` estimates, so it knows nothing of strain, tilts, mixed sites, vacancies or surfaces.

The data were computed for this project with GPAW and PBE, ferromagnetic and without a Hubbard U, as
datasets/README.md describes. They have the project's licence."""
PHONONS = """The mean frequency of each atom's phonon DOS in a relaxed, dynamically stable crystal.

The labels are derived from the force sets of A. Togo's phonon database at Kyoto University (version
2018-04-17, CC BY 4.0), as kept in github.com/WMD-group/phononDB. Method: A. Togo and I. Tanaka, Scr.
Mater. 108, 1 (2015). They lack the non-analytic correction for polar crystals."""
MOMENTS = """The size of each atom's magnetic moment in a relaxed crystal that is known to be magnetic. It
has seen no other, so it cannot tell whether a crystal is magnetic at all. The data mix GGA with GGA+U,
and high with low spin in like surroundings, so the intervals of Mn, Fe and Co are wide.

Data: the Materials Project (A. Jain et al., APL Mater. 1, 011002 (2013), CC BY 4.0), as collected by R.
Y. Sanspeur and J. R. Kitchin for "Circumventing Data Imbalance in Magnetic Ground State Data for Magnetic
Moment Predictions". Only crystals of at most 40 atoms were used."""
# The array in the data, our name for it, and the words of the card.
CRYSTALS = {
    "phonon-centers": ("phonon_frequency", "phonon_center", PHONONS),
    "magnetic-moments": ("abs_magmom", "abs_magmom", MOMENTS),
}

app = App(help=__doc__, help_format="plaintext")


@app.command
def perovskites(folder: Path) -> None:
    model = sabatier.train(replace(read_examples(folder, BANDS), source="perovskites"), workers=1)
    model.halved().described(PEROVSKITES).save(SHIPPED / "perovskite-sites")
    print(model)


@app.command
def crystals(name: Literal["phonon-centers", "magnetic-moments"], data: Path, *fits: Path) -> None:
    """Join fits that each left out other chemical systems, and take the intervals from those."""
    array, target, description = CRYSTALS[name]
    provenance = Provenance(
        references={target: Reference(text=REFERENCES[target])}, method={"code": "vasp"}, relaxed=True
    )
    examples = replace(read_examples(data, array), targets=(target,), provenance=provenance)
    models = [sabatier.load_model(fit).halved() for fit in fits]
    problem = pose(examples, models[0].name, settings=models[0].record.settings)
    rows, parts = np.arange(len(problem.examples)), []
    for fit, model in zip(fits, models, strict=True):
        seen = model.has_seen(problem.marks)
        if seen.sum() < model.record.data.rows:
            raise SystemExit(f"{fit} was trained on rows that {data} lacks. Give its own data.")
        parts.append(Part(rows[seen], rows[~np.isin(problem.groups, problem.groups[seen])]))
    joined = Ensemble(problem, rows, parts, models[0].record.seed).model(one.states[0] for one in models)
    # Some layered crystals have gaps so wide that they pass for slabs, but none has a surface.
    bulk = joined.record.data.model_copy(update={"shapes": ("bulk crystal",)})
    joined = replace(joined, record=joined.record.model_copy(update={"data": bulk}))
    joined.described(description).save(SHIPPED / name)
    print(joined)


if __name__ == "__main__":
    app()
