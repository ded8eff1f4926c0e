import numpy as np
import pytest

import sabatier
from tests import synthetic


def test_swapping_the_atom_under_the_adsorbate_gives_the_planted_difference():
    examples = synthetic.adsorption(("Ag", "Pt", "Ni"))
    model = sabatier.train(examples, target="energy_ads", model="trees", members=2)
    row = examples.labels.query("group == 'AgPt' and adsorbate == 'O'")["id"].iloc[0]
    found = sabatier.explain(model, examples[np.array([examples.row_of(row)])]).evidence
    swaps = found.atoms[found.atoms["becomes"] != "removed"]
    nearest = swaps.iloc[0]
    assert (nearest["element"], nearest["becomes"]) == ("Ag", "Pt")
    assert nearest["change"] == pytest.approx(synthetic.BINDING["Pt"] - synthetic.BINDING["Ag"], rel=0.5)
    assert swaps["change"].abs().idxmax() == nearest.name
    assert found.importances["feature"][0].startswith("shell1")
    assert found.importances["importance"].sum() == pytest.approx(1)


def test_a_site_keeps_its_identity_when_an_earlier_atom_is_removed():
    examples = synthetic.crystals()
    model = sabatier.train(examples, target=examples.targets, model="bond-valence")
    atoms = examples.structures[1]
    table = sabatier.explain(model, atoms, sites=[3]).evidence.atoms.set_index(["atom", "becomes"])
    without = model.predict(atoms[1:])["prediction"][2] - model.predict(atoms)["prediction"][3]
    assert abs(without) > 0.01
    assert table["change"][0, "removed"] == pytest.approx(without)
    with pytest.raises(sabatier.InputError, match="Name one with --sites, from 0 to 3"):
        sabatier.explain(model, atoms)


def test_a_model_that_reads_nothing_is_refused():
    examples = synthetic.adsorption(("Ag", "Pt"))
    with pytest.raises(sabatier.InputError, match="nothing to explain"):
        sabatier.explain(sabatier.train(examples, target="energy_ads", model="mean"), examples, id="r0")
