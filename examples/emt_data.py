"""Write a toy data set, to try `sabatier train` on: python examples/emt_data.py toy

No DFT is run. The energies are those of ASE's EMT potential, for O and N on unrelaxed alloy surfaces.
"""

import sys

from ase import Atoms
from ase.calculators.emt import EMT

import sabatier
from sabatier.core.files import output_folder
from sabatier.io.dataset import write_dataset


def energy(atoms):
    return EMT().get_potential_energy(atoms)


built = sabatier.build_alloy(["Cu", "Ag", "Pd", "Pt"], adsorbates=["O", "N"])
structures = list(built.structures())
labels = built.labels.assign(total=[energy(atoms) for atoms in structures])
bare = labels[labels["role"] == "surface"].set_index("group")["total"]
free = {f"*{symbol}": energy(Atoms(symbol)) for symbol in ("O", "N")}
labels["energy_ads"] = labels["total"] - labels["group"].map(bare) - labels["adsorbate"].map(free)
with output_folder(sys.argv[1]) as folder:
    references = {"energy_ads": "EMT binding energy, in eV, against the free atom"}
    write_dataset(folder, labels.drop(columns="total"), references, structures)
