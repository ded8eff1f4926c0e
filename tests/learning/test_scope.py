"""The tests of the domain that have a plain reason."""

from dataclasses import replace

import numpy as np
import pytest
from ase.build import add_adsorbate, bulk, fcc111
from ase.calculators.emt import EMT
from ase.optimize import BFGS

import sabatier
from sabatier.learning.acquaintance import Acquaintance
from sabatier.learning.provenance import Provenance
from sabatier.learning.relaxation import is_untouched
from tests import synthetic

SLABS = synthetic.adsorption()
QUICK = {"model": "graph", "members": 1, "settings": {"steps": 2}, "workers": 1}


def by_hand(site="fcc", strain=0.0):
    atoms = fcc111("Pt", (2, 2, 2), a=3.9 * (1 + strain), vacuum=7)
    add_adsorbate(atoms, "O", 2.0 if site == "ontop" else 1.2, site)
    atoms.set_tags([0] * 8 + [2])
    return atoms


def test_an_adsorbate_seen_only_on_a_pure_metal_has_wider_intervals_on_its_alloys():
    has_silver = SLABS.labels["group"].str.contains("Ag").to_numpy()
    lacking = has_silver & (SLABS.kinds == "OH") & (SLABS.labels["group"] != "AgAg")
    model = sabatier.train(SLABS[np.flatnonzero(~lacking)], **QUICK)
    table = model.predict(SLABS).assign(is_new=has_silver & (SLABS.kinds == "OH"), kind=SLABS.kinds)
    table = table[table["in_domain"]]
    factors = (table["high"] - table["prediction"]) / table["kind"].map(
        model.record.targets[0].intervals.widths
    )
    assert table["is_new"].any()
    assert (factors > 1.01).tolist() == table["is_new"].tolist()
    assert "Wider for: OH with Ag" in repr(model)


def test_an_element_or_adsorbate_of_one_group_is_known_from_that_group():
    elements = [{"Pt"}] * 6 + [{"Pt", "Ni"}]
    found = Acquaintance.of(elements, np.array([*"HHHHH", "CO", "H"]), np.arange(7))
    assert found.strangers(np.arange(7)) == {"CO": ("Ni",)}
    assert found.knows(np.arange(5), np.array([0, 5, 6])).tolist() == [True, False, False]


def test_a_new_adsorbate_has_no_bounds_after_only_two():
    model = sabatier.train(SLABS, model="mean")
    table = model.predict(SLABS.labels.assign(adsorbate="CH3"))
    assert (set(table["low"]), set(table["high"])) == ({-np.inf}, {np.inf})


@pytest.mark.parametrize("site", ["ontop", "fcc"])
def test_a_structure_is_untouched_until_it_is_relaxed(site):
    atoms = by_hand(site)
    atoms.rotate(40, (1, 2, 3), rotate_cell=True)
    assert is_untouched(atoms)
    atoms.calc = EMT()
    BFGS(atoms, logfile=None).run(fmax=0.1)
    assert not is_untouched(atoms)


def test_a_model_of_relaxed_structures_knows_one_built_by_hand():
    model = sabatier.train(SLABS, model="trees", settings={"trees": 5}, relaxed=True)
    assert "needs relaxed" in model.predict(by_hand())["reason"][0]
    stated = replace(model.read(by_hand()), provenance=Provenance(relaxed=True))
    assert "needs relaxed" not in model.predict(stated)["reason"][0]


def test_the_screening_preset_takes_built_structures_but_not_strained_ones():
    model = sabatier.train(SLABS, preset="screening", relaxed=True, **QUICK)
    reasons = model.predict([by_hand(strain=strain) for strain in (0.0, 0.02, 0.1, -0.1)])["reason"]
    assert model.relaxed is False
    assert reasons.str.extract("(stretched|compressed|^$)")[0].tolist() == ["", "", "stretched", "compressed"]


def test_a_per_site_model_of_crystals_doubts_a_slab():
    model, crystal = sabatier.train(synthetic.crystals(), model="element-mean"), bulk("MgO", "rocksalt", 4.2)
    slab = crystal.repeat((1, 1, 3))
    slab.center(vacuum=6, axis=2)
    assert model.predict(crystal)["in_domain"].all()
    assert model.predict(slab)["reason"].str.startswith("it is a slab").all()
