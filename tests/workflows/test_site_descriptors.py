"""From per-atom values to a site's descriptors, and on to energies with no computed value at all."""

import numpy as np
import pandas as pd
import pytest
from ase.build import add_adsorbate, bulk, fcc111
from ase.io import write

import sabatier
from tests import synthetic

CHARGES = {"Pt": 0.1, "Pd": 0.3, "Cu": 0.6, "Ni": 0.8, "O": -0.9}


def covered(metals, site="ontop", height=1.9, adsorbate="O", lattice=3.92):
    slab = fcc111("Pt", (2, 2, 2), lattice, vacuum=7)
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


def alloys(count, lattice, metals=("Pt", "Pd", "Cu", "Ni")):
    """The energy follows the charge of the atom below. Another `lattice` constant makes other structures."""
    random = np.random.default_rng(0)
    slabs = [covered(random.choice(metals, 4), lattice=lattice) for _ in range(count)]
    for slab in slabs:
        slab.info["energy_ads"] = 1 - 2 * slab.arrays["bader_charge"][4]
    return slabs


def bare(*surfaces):
    slabs = [covered(metals) for metals in surfaces]
    for slab in slabs:
        del slab.arrays["bader_charge"]
    return slabs


@pytest.fixture(scope="module")
def charges(tmp_path_factory):
    folder = tmp_path_factory.mktemp("models") / "charges"
    slabs = [*alloys(12, 3.8), covered(["Pt"] * 4, adsorbate="H")]
    return sabatier.train(slabs, "bader_charge", model="element-mean", workers=1, out=folder)


def test_a_model_carries_its_per_site_model_so_that_a_bare_structure_is_enough(charges, tmp_path):
    sabatier.train(alloys(24, 3.9), model="linear", descriptors_from=charges, out=tmp_path / "law", workers=1)
    found = sabatier.load_model(tmp_path / "law").predict(
        bare(["Cu", "Pt", "Pt", "Ni"], ["Os", "Pt", "Pt", "Ni"])
    )
    assert found["prediction"][0] == pytest.approx(1 - 2 * CHARGES["Cu"], abs=0.02)
    assert found["in_domain"].tolist() == [True, False]


def test_a_site_outside_the_per_site_models_domain_is_outside_the_second_models(charges):
    slabs = alloys(24, 3.9) + alloys(4, 3.9, ["Os", "Ir"])
    found = sabatier.train(slabs, model="linear", descriptors_from=charges, workers=1).predict(slabs[-5:])
    assert found["in_domain"].tolist() == [True] + [False] * 4
    assert "outside the per-site model's domain" in found["reason"][1]


def test_descriptors_that_were_made_another_way_are_out_of_domain(charges):
    new = sabatier.site_descriptors(alloys(2, 4.0), charges)
    tables = {
        "": sabatier.site_descriptors(alloys(24, 3.9), charges),
        "were computed": sabatier.site_descriptors(alloys(24, 3.9)),
        "were fitted by element-mean": sabatier.site_descriptors(alloys(12, 3.8), charges),
    }
    for words, table in tables.items():
        found = sabatier.train(table, model="linear", workers=1).predict(new)
        assert (found["in_domain"] == (not words)).all()
        assert found["reason"].str.contains(words).all()


def test_descriptors_that_tell_nothing_of_new_surfaces_are_refused(charges):
    crystals = [bulk(metal, "fcc", 3.9, cubic=True) for metal in [*CHARGES] * 2]
    for crystal in crystals:
        crystal.arrays["bader_charge"] = np.full(4, CHARGES[crystal.symbols[0]])
    of_bulk = sabatier.train(crystals, "bader_charge", model="element-mean", workers=1)
    for slabs, describer, model, message in (
        (alloys(24, 3.9), of_bulk, "linear", "no descriptor for most sites: .*slab"),
        (alloys(12, 3.8), charges, "linear", "was trained on 12 of these structures"),
        (alloys(24, 3.9), charges, "mean", "reads no descriptors"),
    ):
        with pytest.raises(sabatier.InputError, match=message):
            sabatier.train(slabs, model=model, descriptors_from=describer)


def test_values_on_the_atoms_serve_as_computed_descriptors():
    law = sabatier.train(alloys(24, 3.9), model="linear", workers=1)
    new = alloys(3, 4.0)
    new[0].symbols[0] = "Os"
    assert law.predict(new)["in_domain"].all()
    assert law.predict(new)["prediction"].tolist() == pytest.approx(
        [a.info["energy_ads"] for a in new], abs=1e-3
    )
    (slab,) = bare(["Cu"] * 4)
    slab.info["height"] = 1.9
    with pytest.raises(sabatier.InputError, match="train with --descriptors-from"):
        law.predict([slab])


def test_the_commands_lead_from_two_data_sets_to_a_ranking(charges, cli):
    slabs = alloys(16, 3.9)
    for slab in slabs:
        slab.symbols[-1] = slab.info["adsorbate"] = "H"
    write("slabs.extxyz", slabs)
    options = (
        "--descriptors-from",
        charges.folder,
        "--members",
        1,
        "--set",
        "epochs=2",
        "width=4",
        "reach=2",
    )
    assert cli("evaluate", "slabs.extxyz", *options, "--folds", 2).status == 0
    stated = ("--reference", "free", "H2", "--unrelaxed")
    assert "binding-cgcnn" in cli("train", "slabs.extxyz", *options, *stated, "--out", "joined").out
    assert cli("build", "alloy", "--metals", "Pt", "--adsorbates", "H", "--out", "built").status == 0
    done = cli("screen", "built", "--model", "joined", "--reaction", "her", "--no-report", "--out", "out")
    assert done.status == 0
    ranking = pd.read_csv("out/ranking.csv")
    assert ranking["predicted"].tolist() == ["*H"]
    again = sabatier.screen("out/study.toml").ranking
    assert again["overpotential"].tolist() == pytest.approx(ranking["overpotential"].tolist(), abs=1e-6)


def test_what_has_no_site_or_no_descriptor_is_refused():
    with pytest.raises(sabatier.InputError, match="no structures"):
        sabatier.site_descriptors(pd.DataFrame({"id": ["a"], "energy": [1.0]}))
    with pytest.raises(sabatier.InputError, match="no adsorbate lies within"):
        sabatier.site_descriptors([covered(["Pt"] * 4, height=6)])
    energies = sabatier.train(synthetic.spectra(), model="mean", workers=1)
    with pytest.raises(sabatier.InputError, match="no descriptor of an atom"):
        sabatier.site_descriptors([covered(["Pt"] * 4)], energies)
