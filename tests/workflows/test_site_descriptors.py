"""From per-atom values to a site's descriptors, and on to energies with no computed value at all."""

import numpy as np
import pandas as pd
import pytest
from ase.build import add_adsorbate, fcc111

import sabatier
from tests import synthetic

CHARGES = {"Pt": 0.1, "Pd": 0.3, "Cu": 0.6, "Ni": 0.8, "O": -0.9}


def covered(metals, site="ontop", height=1.9, adsorbate="O"):
    slab = fcc111("Pt", (2, 2, 2), vacuum=7)
    slab.symbols[4:] = metals
    add_adsorbate(slab, adsorbate, height, site)
    slab.set_tags([0] * 8 + [2])
    slab.info = {"adsorbate": adsorbate}
    slab.arrays["bader_charge"] = np.array([CHARGES.get(symbol, 0) for symbol in slab.symbols])
    return slab


def test_the_site_has_the_mean_of_its_atoms_and_the_oxygen_its_own():
    metals = ["Cu", "Ni", "Pd", "Pt"]
    slabs = [covered(metals), covered(metals, "bridge", 1.4), covered(metals, height=1.5, adsorbate="H")]
    for slab in slabs:
        slab.arrays["magnetic_moment"] = np.array([0, 0, 0, 0, 1, -3, 0, 0, 0.5])
    found = sabatier.site_descriptors(slabs)
    assert found["bader_charge"].tolist() == pytest.approx([0.6, 0.7, 0.6])
    assert found["magnetic_moment"].tolist() == [1, 2, 1]
    assert found["coordination"].tolist() == [9, 9, 9]
    assert found["oxygen_coordination"].tolist() == pytest.approx([1, 2, np.nan], nan_ok=True)
    assert found["oxygen_bader_charge"].tolist() == pytest.approx([-0.9, -0.9, np.nan], nan_ok=True)


def test_two_models_lead_from_a_structure_to_its_energy():
    random = np.random.default_rng(0)
    slabs = [covered(random.choice(["Pt", "Pd", "Cu", "Ni"], 4)) for _ in range(24)]
    for slab in slabs:
        slab.info["energy_ads"] = 1 - 2 * slab.arrays["bader_charge"][4]
    charges = sabatier.train(slabs, "bader_charge", model="element-mean", workers=1)
    law = sabatier.train(sabatier.site_descriptors(slabs), model="linear", workers=1)
    new = [covered(["Cu", "Pt", "Pt", "Ni"]), covered(["Os", "Pt", "Pt", "Ni"])]
    for slab in new:
        del slab.arrays["bader_charge"]
    found = law.predict(sabatier.site_descriptors(new, charges))
    assert found["prediction"][0] == pytest.approx(1 - 2 * CHARGES["Cu"], abs=0.02)
    assert found["in_domain"].tolist() == [True, False]


def test_what_has_no_site_or_no_descriptor_is_refused():
    with pytest.raises(sabatier.InputError, match="no structures"):
        sabatier.site_descriptors(pd.DataFrame({"id": ["a"], "energy": [1.0]}))
    with pytest.raises(sabatier.InputError, match="no adsorbate lies within"):
        sabatier.site_descriptors([covered(["Pt"] * 4, height=6)])
    energies = sabatier.train(synthetic.spectra(), model="mean", workers=1)
    with pytest.raises(sabatier.InputError, match="no descriptor of an atom"):
        sabatier.site_descriptors([covered(["Pt"] * 4)], energies)
