from dataclasses import replace

import numpy as np
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111, surface

import sabatier
from sabatier.learning.graph.inputs import measure, scaling_of, site_features
from sabatier.learning.graph.process import Process
from sabatier.learning.learner import Fitting
from sabatier.learning.models.graph import Graph, Settings
from sabatier.learning.networks.learner import reproducible
from sabatier.structures.graph_site import MEASURES, POSE
from tests import synthetic

DATA = synthetic.adsorption()
HELD = np.flatnonzero(DATA.labels["group"].isin(["CuPd", "PtAg"]))
SEEN = np.setdiff1d(np.arange(len(DATA)), HELD)
LEARNERS = {
    "process": Graph(Settings()),
    "network": Graph(
        Settings(few_rows=0, width=24, element_width=6, blocks=1, epochs=150, pose=False, lattice=False)
    ),
}


def fit(learner, examples, start=None):
    fitting = Fitting(examples.values, examples.point_counts, np.arange(len(examples)), start=start)
    return learner.fit(learner.featurise(examples), fitting)


def predicted(learner, state, examples):
    return learner.predict(state, learner.featurise(examples))


@pytest.fixture(scope="module", params=LEARNERS)
def fitted(request):
    return LEARNERS[request.param], fit(LEARNERS[request.param], DATA[SEEN])


def test_new_alloys_follow_the_rule_of_the_data(fitted):
    errors = predicted(*fitted, DATA[HELD]) - DATA[HELD].values
    assert np.abs(errors).mean() < 0.2 * DATA[HELD].values.std()


def test_other_rows_and_the_size_of_the_cell_do_not_matter(fitted):
    rows = DATA[HELD]
    together = predicted(*fitted, rows)
    alone = np.vstack([predicted(*fitted, rows[np.array([row])]) for row in range(len(rows))])
    wider = [atoms[:8].repeat((2, 2, 1)) + atoms[8:] for atoms in rows.structures]
    assert alone == pytest.approx(together, abs=1e-4)
    assert predicted(*fitted, replace(rows, structures=wider)) == pytest.approx(together, abs=1e-4)


def test_the_same_seed_gives_the_same_model(fitted):
    np.testing.assert_equal(fit(fitted[0], DATA[SEEN]), fitted[1])


def test_twelve_rows_teach_another_reference_for_each_adsorbate(fitted):
    other = replace(DATA, values=1.2 * DATA.values + np.where(DATA.kinds == "O", 2, -1)[:, None])
    learner = Graph(fitted[0].settings.model_copy(update={"few_rows": 20}))
    few = other[np.random.default_rng(0).choice(SEEN, 12, replace=False)]
    tuned = fit(learner, few, start=fitted[1])
    assert np.abs(predicted(learner, tuned, other[HELD]) - other[HELD].values).mean() < 0.3


def test_many_rows_replace_a_parent_that_saw_few():
    learner, parent = LEARNERS["network"], fit(LEARNERS["process"], DATA[SEEN[:9]])
    np.testing.assert_equal(fit(learner, DATA[SEEN], start=parent), fit(learner, DATA[SEEN]))


@pytest.mark.parametrize("rows", [1, 2])
def test_one_or_two_rows_give_their_own_labels(rows):
    learner, few = LEARNERS["process"], DATA[np.arange(rows)]
    assert predicted(learner, fit(learner, few), few) == pytest.approx(few.values, abs=0.01)


def test_a_new_metal_after_only_three_gets_no_energy_beyond_theirs():
    """The process alone would follow whichever property happens to order the three."""
    pure, learner = synthetic.adsorption(["Cu", "Pd", "Pt"]), LEARNERS["process"]
    new, state = synthetic.adsorption(["Ni"]), fit(learner, pure)
    for atoms in new.structures:
        atoms.symbols[:8] = "Sc"
    alone = {name: array for name, array in state.items() if "fallback" not in name}
    energies = predicted(learner, state, new)
    assert pure.values.min() - 0.1 < energies.min() < energies.max() < pure.values.max() + 0.1
    assert energies != pytest.approx(predicted(learner, alone, new), abs=0.05)
    assert np.array_equal(predicted(learner, state, pure), predicted(learner, alone, pure))


def ideal(metal, height):
    atoms = fcc111(metal, (2, 2, 3), vacuum=10)
    add_adsorbate(atoms, "O", height, "ontop")
    atoms.set_tags([0] * 12 + [2])
    return atoms


def test_a_pose_is_read_unless_a_rule_set_it():
    def reads_pose(examples):
        return scaling_of(site_features(examples), lattice=True, pose=True)[
            1, np.isin(list(MEASURES), list(POSE))
        ].any()

    placed = [ideal(metal, 2.0) for metal in ("Cu", "Ag", "Pd", "Pt") * 16]
    assert reads_pose(DATA)
    assert not reads_pose(replace(DATA, structures=placed))


def test_an_adsorbate_that_hovers_is_out_of_domain():
    metals = list(synthetic.BINDING) * 2
    examples = replace(
        DATA[np.flatnonzero(DATA.kinds == "O")[:12]], structures=[ideal(metal, 2.0) for metal in metals]
    )
    model = sabatier.train(examples, model="graph", members=1, settings={"steps": 2}, workers=1)
    table = model.predict(replace(examples[np.arange(2)], structures=[ideal("Cu", 1.8), ideal("Cu", 4.0)]))
    assert table["in_domain"].tolist() == [True, False]


def test_a_tetragonal_alloy_is_told_from_a_cubic_one():
    def like_bonds(ratio):
        crystal = bulk("Pt", cubic=True)
        crystal.symbols[np.flatnonzero(crystal.positions[:, 2])] = "Zn"
        crystal.set_cell(crystal.cell.array * [1, 1, ratio], scale_atoms=True)
        atoms = surface(crystal, (1, 1, 1), 4, vacuum=8)
        atoms += Atoms("O", [atoms.positions[atoms.positions[:, 2].argmax()] + [0, 0, 2]], tags=[2])
        return measure(site_features(replace(DATA[np.arange(1)], structures=[atoms])), "like bonds")[0]

    # A third of the bonds join like atoms, within the layers. The others cross between them.
    unlike = np.sqrt((1 + 1.1**2) / 2)
    assert [like_bonds(1), like_bonds(1.1)] == pytest.approx([0, 3 / (1 + 2 * unlike) - 1], abs=0.002)


def test_a_structure_without_an_adsorbate_is_refused():
    with pytest.raises(sabatier.InputError, match="id r1: no atom is marked"):
        site_features(replace(DATA[np.arange(2)], structures=[DATA.structures[0], DATA.structures[1][:8]]))


def test_the_process_finds_the_input_that_matters_despite_wrong_labels():
    random = np.random.default_rng(0)
    x = random.normal(size=(260, 6))
    y = np.sin(2 * x[:, 0]) + 0.5 * x[:, 1]
    noisy = y[:200] + random.normal(0, 0.02, 200) + 2 * (np.arange(200) < 3)
    with reproducible(0):
        process = Process.fit(x[:200], noisy, np.full(6, 0.3), np.eye(6), steps=30)
    assert process.weights[0] > 3 * process.weights[2:].max()
    assert np.abs(process.predict(x[200:]) - y[200:]).mean() < 0.06
    assert process.predict(x[:3]) == pytest.approx(y[:3], abs=0.15)


def test_the_shipped_model_gives_mamuns_energies_on_our_own_slabs(tmp_path):
    """It was trained on these three, so a miss means that the features have drifted from its weights."""
    published = {"Pt_O_fcc-Pt-Pt-Pt": 1.417, "Pt_O_hcp-Pt-Pt-Pt": 1.804, "Pt_O_top-Pt": 2.529}
    sabatier.build_alloy(["Pt"], adsorbates=["O"]).write(tmp_path, sheet=False)
    table = sabatier.load_model("alloys").predict(tmp_path).set_index("id")
    assert table["prediction"][list(published)].to_dict() == pytest.approx(published, abs=0.07)
    assert table["in_domain"].all()
