import numpy as np
import pytest
from ase.build import add_adsorbate, fcc111

from sabatier.learning.learner import Fitting
from sabatier.learning.local.listed import listed_environment
from sabatier.learning.local.matrix import census, held_out_matrices, matrices, typical_energies
from sabatier.learning.problem import pose
from sabatier.structures.environment import environment_of
from tests import synthetic

NO_ENERGIES = np.zeros((3, 119))


def censuses(*shells):
    entries = (";".join(f"{symbol}:Pt" for symbol in shell.split("-")) for shell in shells)
    return np.array([census(listed_environment(*pair, "H")) for pair in zip(shells, entries, strict=True)])


def test_the_matrix_of_a_hollow_has_sorted_rows_and_true_distances():
    slab = fcc111("Pt", (3, 3, 4), a=3.92, vacuum=8)
    slab.symbols[27] = "Ni"
    add_adsorbate(slab, "H", 0.9, "fcc")
    (matrix,) = matrices(census(environment_of(slab, slab.numbers == 1))[None], NO_ENERGIES)
    bond = np.hypot(3.92 / 6**0.5, 0.9)
    expected = [[78, 2, 2.28, 0, bond, 10], [28, 1, 1.91, 0, bond, 10], [53, 0, 2.095, 0, bond, 10]]
    assert matrix.shape == (11, 6)
    assert matrix[:3] == pytest.approx(np.array(expected))
    assert matrix[3:7, 1].sum() == 15


def test_elements_beyond_the_rows_of_a_shell_share_its_last_row():
    (matrix,) = matrices(censuses("Mo-Cu-Ni-Co-Fe-Cu"), NO_ENERGIES)
    assert matrix[:3, :2] == pytest.approx(np.array([[29, 2], [26, 1], [(27 + 28 + 42) / 3, 3]]))


def test_a_typical_energy_is_a_shrunken_mean_and_zero_for_an_unseen_element():
    typical = typical_energies(censuses("Ni", "Ni-Au", "Au"), np.array([-1, 0.5, np.nan]))
    assert typical[0, [28, 79, 47]] == pytest.approx([-0.75 / 4.5, 0.25 / 3.5, 0])


def test_no_label_reaches_the_matrix_of_its_own_group():
    rows, groups, energies = censuses(*["Ni"] * 20), np.arange(20) // 2, np.zeros(20)
    before = held_out_matrices(rows, energies, groups, 0)
    energies[0] = 5
    changed = (held_out_matrices(rows, energies, groups, 0) != before).any(axis=(1, 2))
    assert not changed[:2].any()
    assert changed.sum() == 16


def test_the_published_preset_is_resnet_34():
    torch = pytest.importorskip("torch")
    problem = pose(synthetic.adsorption(), "lern", preset="published", settings={"epochs": 1})
    network = problem.learner.network(1)
    layers = [layer for layer in network.modules() if isinstance(layer, torch.nn.Conv2d)]
    assert (layers[0].in_channels, layers[0].out_channels, layers[0].kernel_size) == (1, 32, (1, 1))
    wide = [layer for layer in layers if layer.kernel_size == (3, 3)]
    assert [layer.out_channels for layer in wide] == [32] * 6 + [64] * 8 + [128] * 12 + [256] * 6
    assert [index for index, layer in enumerate(wide) if layer.stride == (2, 2)] == [6, 14, 26]
    assert (network.head.in_features, network.head.out_features) == (256, 1)
    settings = problem.learner.settings
    assert (settings.loss, settings.learning_rate, settings.batch_size) == ("l1", 1e-3, 700)

    rows = np.arange(4)
    state = problem.learner.fit(problem.features[rows], Fitting(problem.values[rows], np.ones(4, int), rows))
    assert np.isfinite(problem.learner.predict(state, problem.features[rows])).all()


def test_the_default_learns_several_adsorbates():
    pytest.importorskip("torch")
    problem = pose(synthetic.adsorption(), "lern", settings={"batch_size": 32})
    rows = np.random.default_rng(0).permutation(len(problem.values))
    train, test = np.split(rows, [len(rows) * 4 // 5])
    fitting = Fitting(problem.values[train], problem.point_counts[train], problem.groups[train])
    predicted = problem.learner.predict(
        problem.learner.fit(problem.features[train], fitting), problem.features
    )
    assert np.abs(predicted - problem.values)[test].mean() < 0.3 * problem.values.std()
