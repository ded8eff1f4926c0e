"""Our labelled data, and the two models that were trained on it."""

from dataclasses import replace

import numpy as np
import pytest

import sabatier
from datasets import chunks, labelled
from sabatier.electronic.perturbation import shifted
from sabatier.learning.dos.moments import band_moments
from sabatier.learning.reading import read_examples


def test_the_single_atoms_have_the_free_energies_that_screen_finds(tmp_path):
    labelled.single_atoms(tmp_path / "set")
    examples = read_examples(tmp_path / "set", "energy_ads")
    found = examples.labels.query("group == 'Fe@N-graphene'").set_index("adsorbate")["energy_ads"]
    expected = {"COOH": 0.434, "CO": -0.574, "CHO": 0.319, "H": 0.284}
    assert found[list(expected)].to_dict() == pytest.approx(expected, abs=1e-3)
    assert examples.provenance.references["energy_ads"].energies == "free"
    assert examples.provenance.method["code"] == "GPAW"


def test_an_alloys_row_has_the_dos_of_the_atoms_under_its_adsorbate(shared, monkeypatch):
    load = chunks.load
    surface = load("alloys")["Ag3Mo"]
    monkeypatch.setattr(
        chunks, "load", lambda name, home: {"Ag3Mo": surface} if name == "alloys" else load(name)
    )
    examples = labelled.alloy_examples(shared / "structures" / "mamun-bimetallic")
    centers = band_moments(examples, (-10, 3))["d_center"]
    for atoms, center in zip(examples.structures, centers, strict=True):
        apart = atoms.get_distances(12, range(12), mic=True)
        under = atoms.symbols[:12][apart < apart.min() + 0.05]
        own = [surface.density(surface.sites[surface.elements.index(metal)], "d") for metal in under]
        inside = (surface.energies >= -10) & (surface.energies <= 3)
        expected = np.average(surface.energies[inside], weights=np.sum(own, axis=0)[inside])
        assert center == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    ("name", "example"), [("alloy-dos", "platinum"), ("single-atom-dos", "single-atoms")]
)
def test_a_shipped_model_is_small_credits_its_data_and_knows_its_example(name, example):
    model = sabatier.load_model(name)
    assert sum(path.stat().st_size for path in model.folder.iterdir()) < 2e6
    assert "The energies" in (model.folder / "README.md").read_text()
    assert model.predict(example)["in_domain"].all()


def test_a_run_of_a_metal_that_training_lacked_is_out_of_domain():
    dos = chunks.load("alloys")["Pd"]
    for metal, reason in (("Pd", ""), ("Ni", "no catalyst in the training data has Ni")):
        named = replace(dos, elements=(metal,) * len(dos.sites))
        table = sabatier.predict("alloy-dos", named, sites=dos.sites[:3], adsorbates="O")
        assert table["reason"].tolist() == [reason]


def test_on_platinum_everything_binds_more_weakly_as_the_dos_moves_down():
    model = sabatier.load_model("alloy-dos")
    examples = model.read("platinum")
    for adsorbate in ("H", "O", "OH"):
        row = examples[np.array([examples.row_of(f"Pt-fcc-{adsorbate}")])]
        curves = shifted(row.dos[0].astype(float), row.layout.energy, np.array([-0.5, -0.25, 0, 0.25]))
        energies = model.learner.altered(model.states, row, np.arange(curves.shape[1]), curves)
        assert (np.diff(energies.mean(axis=0)[:, 0]) < 0).all()
