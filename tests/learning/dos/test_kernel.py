"""The default model for a DOS."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from ase.build import add_adsorbate, fcc111
from scipy.optimize import approx_fprime
from scipy.spatial.distance import cdist
from scipy.stats import multivariate_normal

import sabatier
from sabatier.learning.dos import process
from sabatier.learning.dos.channels import curves_of
from sabatier.learning.dos.evidence import OFFSET, Evidence, Points
from sabatier.learning.dos.learner import forward_passes, masked_passes
from sabatier.learning.dos.site import site_examples
from sabatier.learning.dos.surroundings import surroundings_of
from sabatier.learning.provenance import Provenance
from tests import synthetic
from tests.learning.dos.sites import Fitted, sites, surface

TRAINING, TESTED = sites(), sites(15, seed=1)


@pytest.fixture(scope="module")
def model():
    return Fitted(TRAINING, "dos-kernel")


def test_the_evidence_and_its_gradient_are_those_of_the_stated_normal_distribution():
    random = np.random.default_rng(0)
    evidence = Evidence(-np.ones(5), random.normal(0, 0.3, (5, 3)), 2)
    rows, tasks = random.integers(9, size=20), random.integers(2, size=20)
    points = Points(random.normal(size=(9, 5)), rows, tasks, random.normal(size=20), random.uniform(1, 2, 20))

    def expected(parameters):
        kernel = evidence.kernel(parameters)
        z = points.x[rows] * kernel.weights
        spatial = (1 + cdist(z, z) ** 2) ** -0.5 + kernel.slope * z @ z.T
        covariance = kernel.coupling[np.ix_(tasks, tasks)] * spatial + OFFSET * np.equal.outer(tasks, tasks)
        covariance += np.diag(kernel.noise[tasks] * points.doubt)
        return -multivariate_normal(cov=covariance).logpdf(points.values) - 10 * np.log(2 * np.pi)

    parameters = random.normal(size=len(evidence.start(random)))
    misfit, gradient = evidence.misfit(parameters, points)
    assert misfit == pytest.approx(expected(parameters))
    assert gradient == pytest.approx(approx_fprime(parameters, expected, 1e-6), rel=1e-3, abs=1e-4)


def test_it_learns_a_known_rule_and_which_bands_it_is_about(model):
    assert model.error(TESTED) < 0.02 < 0.3 < Fitted(TRAINING, "mean").error(TESTED)
    shares = model.learner.importances(model.state)
    assert sum(share for band, share in shares.items() if band[0] == "d") > 0.9


def test_a_wrong_label_does_little_harm():
    values = TRAINING.values.copy()
    values[10] += 3
    assert Fitted(replace(TRAINING, values=values), "dos-kernel").error(TESTED) < 0.04


def test_a_part_of_the_points_can_carry_the_fit_of_all(model, monkeypatch):
    for name, points in {"MOST_EXACT": 40, "CARRIERS": 25, "WITNESSES": 30}.items():
        monkeypatch.setattr(process, name, points)
    values = TRAINING.values.copy()
    values[10] += 3
    fitted = Fitted(replace(TRAINING, values=values), "dos-kernel")
    assert len(fitted.state["0.centres"]) <= 25
    assert fitted.error(TESTED) < 0.04


@pytest.mark.parametrize("same", ["values", "dos"])
def test_rows_that_are_all_alike_give_the_mean(same):
    alike = replace(TRAINING, **{same: getattr(TRAINING, same)[np.zeros(len(TRAINING), int)]})
    assert Fitted(alike, "dos-kernel")(TESTED).mean() == pytest.approx(alike.values.mean(), abs=0.1)


def test_the_order_of_atoms_and_spins_and_the_way_that_the_cell_lies_do_not_matter():
    dos = TRAINING.dos * np.random.default_rng(0).uniform(0.5, 1.5, (*TRAINING.dos.shape[:2], 1))
    uneven = replace(TRAINING, dos=dos.astype(np.float32))
    model, laid_out = Fitted(uneven, "dos-kernel"), uneven.dos.reshape(len(dos), 3, 2, 9, -1)
    turned = laid_out[:, [2, 0, 1], ::-1][:, :, :, [0, 3, 2, 1, 8, 7, 6, 5, 4]]
    assert model(replace(uneven, dos=turned.reshape(dos.shape))) == pytest.approx(model(uneven))


@pytest.mark.parametrize("points", [301, 4000])
def test_any_grid_and_spin_treatment_give_the_same_energy(model, points):
    dos = surface([-2.0, -2.4], np.linspace(-20, 8, points))
    halves = replace(dos, densities=np.repeat(dos.densities / 2, 2, axis=1))
    for one in (dos, halves):
        assert model(site_examples(one, [0, 1], ["O"])) == pytest.approx(0.8 * 2.2, abs=0.03)


def test_the_fast_paths_give_what_predicting_each_case_does(model):
    row, states = TESTED[np.array([4])], [model.state]
    channels, starts = curves_of(row.layout.channels)["dz2"], np.arange(0, 190, 7)
    slow = masked_passes(model.learner, states, row, channels, starts, starts + 11)
    assert np.ptp(slow) > 0.01
    fast = model.learner.occlusions(states, row, [channels[:0], channels], starts, starts + 11)
    assert fast[1] == pytest.approx(slow, abs=5e-4)
    assert fast[0] == pytest.approx(model(row)[0], abs=5e-4)
    curves = np.array([np.roll(row.dos[0, channels], step, axis=1) for step in (-5, 0, 5)])
    slow = forward_passes(model.learner, states, row, channels, curves)
    assert model.learner.altered(states, row, channels, curves) == pytest.approx(slow, abs=1e-6)


def test_a_few_rows_correct_a_model_without_making_it_forget(model):
    few = sites(10, seed=2, slopes={"O": -0.9})
    few = replace(few, values=few.values + 1)
    tuned, shifted = Fitted(few, "dos-kernel", model), sites(15, seed=1, slopes={"O": -0.9})
    assert tuned.error(replace(shifted, values=shifted.values + 1)) < 0.03
    assert tuned(TESTED)[1::2] == pytest.approx(model(TESTED)[1::2])


def test_the_structure_tells_what_the_dos_cannot_unless_it_is_a_relaxed_one():
    both = synthetic.adsorption()
    both = replace(both, dos=TRAINING.dos[np.zeros(len(both), int)], layout=TRAINING.layout)
    joint, relaxed = Fitted(both, "dos-kernel"), replace(both, provenance=Provenance(relaxed=True))
    assert joint.error(both) < 0.5 * Fitted(relaxed, "dos-kernel").error(both)
    with pytest.raises(sabatier.InputError, match="--set structure=false"):
        joint(replace(both, structures=None))


def test_the_structure_tells_an_fcc_from_an_hcp_hollow_at_any_height():
    def hollow(site, height):
        atoms = fcc111("Pt", (2, 2, 3), vacuum=6)
        add_adsorbate(atoms, "O", height, site)
        atoms.set_tags([0] * 12 + [2])
        return atoms

    rows = replace(
        TESTED[np.arange(3)], structures=[hollow("fcc", 1.2), hollow("fcc", 1.5), hollow("hcp", 1.2)]
    )
    fcc, higher, hcp = surroundings_of(rows, "shells")
    assert np.abs(higher - fcc).max() < 0.01 < 0.05 < np.abs(hcp - fcc).max()


def test_a_folder_that_names_no_surroundings_predicts_what_it_did():
    stored = Path(__file__).parents[2] / "stored" / "dos-kernel-format-1"
    table = sabatier.predict(stored / "model", stored / "rows")
    assert table["prediction"].tolist() == pytest.approx([1.197492, -0.506584], abs=1e-6)


def test_it_beats_the_recorded_trees_on_a_public_set(shared):
    result = sabatier.evaluate(shared / "dos" / "ishikawa-co", "e_co", members=1, intervals=False, workers=1)
    assert result.summary()["model"] == "dos-kernel"
    assert result.summary()["mae"] < 0.85 * 0.122
