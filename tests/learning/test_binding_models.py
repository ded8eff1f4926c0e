"""`binding-cgcnn` and `dopant-kernel` against planted laws."""

from dataclasses import replace

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, surface

import sabatier
from sabatier.learning.models import default_model, dopant_kernel
from sabatier.learning.reading import read_examples
from sabatier.structures.active_site import ActiveSite
from tests import synthetic

HOST = surface(bulk("MgO", "rocksalt", 4.2, cubic=True), (0, 0, 1), 1, vacuum=6).repeat((2, 2, 1))
METALS = np.flatnonzero(HOST.numbers == 12)
SITE = METALS[HOST.positions[METALS, 2].argmax()]
VECTORS = HOST.get_distances(SITE, METALS, mic=True, vector=True)
AHEAD, BEHIND = (METALS[np.abs(VECTORS - (way, way, 0)).sum(axis=1).argmin()] for way in (2.1, -2.1))
EFFECT = {"Mg": 0.0, "Ti": 0.6, "Zn": -0.4, "Ni": 0.2}


def doped(seed, adsorbate, lean=(0.6, 0.6)):
    """The site's element sets the energy. *OH also feels the neighbour that it leans to, and no other."""
    random, slab = np.random.default_rng(seed), HOST.copy()
    slab.symbols[[SITE, AHEAD, BEHIND]] = own, ahead, _ = random.choice(list(EFFECT), 3).tolist()
    pose = np.array([(0, 0, 1.9), (*lean, 2.3)])[: len(adsorbate)]
    atoms = slab + Atoms(adsorbate, slab.positions[SITE] + pose, tags=[2] * len(pose))
    energy = 2 * EFFECT[own] + (EFFECT[ahead] if adsorbate == "OH" else 1)
    atoms.info = {
        "id": f"{seed}{adsorbate}",
        "group": f"s{seed}",
        "adsorbate": adsorbate,
        "energy_ads": energy,
    }
    return atoms


def slabs(seeds, **options):
    return [doped(seed, adsorbate, **options) for seed in seeds for adsorbate in ("O", "OH")]


def errors(model, structures):
    return np.abs(model.predict(structures)["prediction"] - [a.info["energy_ads"] for a in structures])


def kernel(structures, **settings):
    return sabatier.train(structures, settings={"reach": 3.8, "steps": 15} | settings, members=1, workers=1)


@pytest.fixture(scope="module")
def fitted():
    """Two relaxations went wrong."""
    structures = slabs(range(64))
    for row in (3, 11):
        structures[row].info["energy_ads"] -= 1.5
    return kernel(structures)


def test_the_kernel_is_the_default_for_a_doped_oxide_and_finds_its_law_despite_outliers(fitted):
    assert fitted.name == "dopant-kernel"
    assert errors(fitted, slabs(range(64, 80))).mean() < 0.03
    assert errors(fitted, slabs([1, 5])).max() < 0.15


def test_without_the_lean_the_two_sides_are_one():
    assert errors(kernel(slabs(range(64)), lean=False), slabs(range(64, 80)))[1::2].mean() > 0.1


def test_a_lean_that_training_lacked_is_out_of_domain(fitted):
    assert fitted.predict(slabs([2, 4]))["in_domain"].all()
    assert not fitted.predict(slabs([2, 4], lean=(0.85, 0)))["in_domain"][1::2].any()


def test_other_data_keep_their_default():
    relaxed, described = slabs(range(3)), slabs(range(3))
    relaxed[2].rattle(0.05)
    for atoms in described:
        atoms.info["work_function"] = 5.0
    for data in (relaxed, described, synthetic.adsorption()):
        assert default_model(read_examples(data, "energy_ads"))[0] == "graph"


def test_too_many_rows_for_the_kernel_are_refused(monkeypatch):
    monkeypatch.setattr(dopant_kernel, "MOST_DOPED_ROWS", 10)
    with pytest.raises(sabatier.InputError, match="12 rows, and dopant-kernel takes up to 10"):
        sabatier.train(slabs(range(6)), model="dopant-kernel")


def test_a_cluster_holds_each_image_with_its_bearing():
    cluster = ActiveSite.of(doped(0, "OH"), "slab").cluster(3.6)
    bearings = cluster.bearings()[~cluster.adsorbed & ~cluster.in_site]
    assert np.sort(bearings[:, 0]) == pytest.approx([2.1] * 5 + [2.1 * 2**0.5] * 8)
    assert np.count_nonzero(np.isclose(bearings[:, 1], 2.1)) == 5
    assert bearings[:, 2].max() == pytest.approx(2.1 * 2**0.5, rel=0.03)


def test_the_network_joins_what_the_graph_tells_to_what_only_a_descriptor_does():
    examples = synthetic.adsorption()
    center = np.random.default_rng(0).normal(-3, 1, len(examples))
    labels = examples.labels.assign(o2p_center=center)
    examples = replace(examples, labels=labels, values=examples.values - center[:, None])
    small = {"epochs": 30, "width": 8, "layers": 1, "reach": 2, "optimiser": "adamw", "learning_rate": 0.03}

    def error(model, **settings):
        options = {"members": 1, "intervals": False, "only_folds": [0], "split": "random", "workers": 1}
        return sabatier.evaluate(examples, model=model, settings=settings, **options).summary()["mae"]

    alone = error("linear"), error("binding-cgcnn", **small, columns=[])
    assert error("binding-cgcnn", **small) < 0.5 * min(alone)
