"""Per-site models as a user meets them: files in, values out, old folders and the shipped models."""

import json
from pathlib import Path

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, molecule, surface
from ase.io import read, write

import sabatier
from sabatier.learning.models import site_cgcnn
from tests import synthetic

STORED = Path(__file__).parents[1] / "stored" / "site-models-format-1"
MIXED = """data_mixed
_cell_length_a 4.2
_cell_length_b 4.2
_cell_length_c 4.2
_cell_angle_alpha 90
_cell_angle_beta 90
_cell_angle_gamma 90
_symmetry_space_group_name_H-M 'F m -3 m'
loop_
_atom_site_label
_atom_site_fract_x
_atom_site_fract_y
_atom_site_fract_z
_atom_site_occupancy
Mg1 0 0 0 {}
Ni1 0 0 0 {}
O1 0.5 0.5 0.5 1.0
"""


@pytest.mark.parametrize("name", ["cgcnn", "published", "painn"])
def test_a_folder_of_the_first_release_predicts_the_same(name):
    expected = json.loads((STORED / "predictions.json").read_text())[name]
    found = sabatier.predict(STORED / name, STORED / "crystals.extxyz")["prediction"]
    assert found.tolist() == pytest.approx(expected, abs=1e-5)


def test_fine_tuning_on_a_large_set_keeps_the_layers_of_an_old_folder(monkeypatch):
    monkeypatch.setattr(site_cgcnn, "MANY_ROWS", 1)
    data = synthetic.crystals()
    data.values[:] += 0.1
    tuned = sabatier.train(data, start=STORED / "cgcnn", settings={"epochs": 1}, workers=1)
    assert tuned.record.settings["shells"] is None


def test_a_partly_occupied_site_is_refused(tmp_path):
    (path := tmp_path / "mixed.cif").write_text(MIXED.format(0.6, 0.4))
    with pytest.raises(sabatier.InputError, match=r"partly occupied \(Mg 0.6, Ni 0.4\)"):
        sabatier.predict(STORED / "cgcnn", path)
    path.write_text(MIXED.format(1.0, 0.0))
    assert set(sabatier.predict(STORED / "cgcnn", path)["element"]) == {"Mg", "O"}


def test_a_trained_bond_valence_model_draws_its_map():
    figures = sabatier.train(synthetic.crystals(), model="bond-valence", workers=1).figures
    assert {"Mg", "Ca", "Fe", "Ni", "Zn"} <= {
        text.get_text() for text in figures["bond-valence"].axes[0].texts
    }


def cube(formula, edge):
    places = [(0, 0, 0), (0.5, 0.5, 0.5), (0, 0.5, 0.5), (0.5, 0, 0.5), (0.5, 0.5, 0)]
    return Atoms(formula, scaled_positions=places, cell=[edge] * 3, pbc=True)


@pytest.mark.parametrize("name", ["crystal.cif", "POSCAR", "crystal.extxyz"])
def test_a_shipped_model_writes_its_values_onto_any_structure_file(cli, tmp_path, name):
    write(tmp_path / name, bulk("MgO", "rocksalt", 4.25, cubic=True))
    assert cli("predict", "phonon-centers", name, "--out", "out.extxyz").status == 0
    arrays = read(tmp_path / "out.extxyz").arrays
    magnesium, oxygen = (arrays["phonon_center_predicted"][arrays["numbers"] == z] for z in (12, 8))
    assert np.ptp(magnesium) == np.ptp(oxygen) == 0
    # The modes of MgO reach 21 THz, and the lighter atom has more of the upper ones.
    assert 9 < magnesium[0] < oxygen[0] < 14
    assert arrays["phonon_center_in_domain"].all()


def test_the_shipped_moments_are_those_of_high_spin_ions():
    oxides = [bulk("MnO", "rocksalt", 4.5), bulk("NiO", "rocksalt", 4.22)]
    moments = sabatier.predict("magnetic-moments", oxides)["prediction"].tolist()
    assert moments == pytest.approx([4.7, 0.05, 1.8, 0.2], abs=0.3)


@pytest.mark.parametrize("name", ["phonon-centers", "magnetic-moments", "perovskite-sites"])
def test_slabs_and_molecules_are_outside_a_model_of_crystals(name):
    slab = surface(cube("SrMnO3", 3.85), (0, 0, 1), 3, vacuum=7, periodic=True)
    table = sabatier.predict(name, [slab, molecule("O2")])
    assert np.isfinite(table["prediction"]).all()
    assert not table["in_domain"].any()


def test_known_elements_in_new_surroundings_are_out_of_domain():
    vacancy = cube("SrTiO3", 3.95).repeat(2)
    del vacancy[2]
    cases = [cube("SrTiO3", 3.905), cube("SrTiO3", 3.6), cube("TiSrO3", 3.95), vacancy]
    table = sabatier.predict("perovskite-sites", cases).query("target == 'abs_magmom'")
    reasons = table.groupby("id")["reason"].max().tolist()
    assert reasons[0] == ""
    assert reasons[1].endswith("with such a shortest bond")
    assert reasons[2].endswith("with such a coordination number")
    assert reasons[3] == "the training data have no Ti with such a coordination number"


def test_the_command_shows_each_distinct_atom_with_the_targets_that_it_has(cli, tmp_path):
    write(tmp_path / "SrRuO3.cif", cube("SrRuO3", 3.97))
    lines = cli("predict", "perovskite-sites", "SrRuO3.cif").out.splitlines()
    assert [tuple(line.split()[2:4]) for line in lines if line.startswith("SrRuO3")] == [
        ("Sr", "abs_magmom"),
        *(("Ru", target) for target in ("d_band_center", "d_band_width", "abs_magmom")),
        *(("O", target) for target in ("o2p_center", "o2p_width", "abs_magmom")),
    ]
    assert "13 predictions, 0 out of domain" in lines
