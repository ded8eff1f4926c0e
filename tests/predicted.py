"""Candidates whose true energies follow a plain rule, and a small model that has learned it."""

from functools import cache

import sabatier
from sabatier.learning.examples import Examples

METHOD = {"code": "espresso", "functional": "BEEF-vdW", "solvent": "none"}
WEAKNESS = {"Ni": -0.4, "Pt": 0.0, "Cu": 0.2, "Au": 0.6}  # eV
ON_PLATINUM = {"*H": -0.27, "*O": 1.55, "*OH": 0.45}


def true_energies(labels):
    """An electronic energy is the mean over the site's atoms, and 0.5 eV higher outside a hollow."""

    def energy(site, species):
        kind, atoms = site.split(" ")[:2]
        metals = [WEAKNESS[metal] for metal in atoms.split("-")]
        return ON_PLATINUM[species] + sum(metals) / len(metals) + 0.5 * (kind not in ("fcc", "hcp"))

    sites = labels[labels["adsorbate"].isin(ON_PLATINUM)]
    return sites.assign(energy_ads=list(map(energy, sites["site"], sites["adsorbate"])))


@cache
def small_model():
    built = sabatier.build_alloy(list(WEAKNESS), adsorbates=list(ON_PLATINUM), sites=["top", "hollow"])
    labels, structures = true_energies(built.labels), list(built.structures())
    examples = Examples(
        labels[["id", "group", "adsorbate", "energy_ads"]].reset_index(drop=True),
        [structures[row] for row in labels.index],
    )
    return sabatier.train(
        examples,
        "energy_ads",
        model="trees",
        settings={"trees": 40, "learning_rate": 0.3, "huber": 5},
        reference="electronic CH4 H2O H2S N2 H2",
        method=METHOD,
        relaxed=False,
        workers=1,
    )


def candidates(folder, metals=("Ni", "Pt", "Au", "W"), adsorbates=("H", "O", "OH", "OOH")):
    """The model has never seen W, nor `*OOH`."""
    built = sabatier.build_alloy(list(metals), adsorbates=list(adsorbates), sites=["top", "hollow"])
    built.write(folder, sheet=False)
    return folder
