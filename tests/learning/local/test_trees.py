from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sabatier
from sabatier import InputError
from sabatier.learning.learner import Fitting
from sabatier.learning.local.listed import listed_environment
from sabatier.learning.problem import pose
from sabatier.learning.reading import read_examples
from sabatier.structures.environment_features import feature_names, feature_vector
from tests import synthetic


def held_out(examples, **settings):
    """Fit four fifths of the rows. Return the error on the rest over their spread, and the importances."""
    problem = pose(examples, "trees", settings={"trees": 150} | settings)
    train, test = (np.flatnonzero((np.arange(len(examples)) % 5 > 0) == side) for side in (True, False))
    fitting = Fitting(problem.values[train], problem.point_counts[train], problem.groups[train])
    state = problem.learner.fit(problem.features[train], fitting)
    errors = problem.learner.predict(state, problem.features[test]) - problem.values[test]
    return np.abs(errors).mean() / problem.values.std(), problem.learner.importances(state)


@pytest.fixture(scope="module")
def table():
    centre, noise = np.random.default_rng(0).normal(size=(2, 300))
    energy = np.tanh(centre) + np.tile([0, 1], 150)
    columns = {"centre": centre, "noise": noise, "total": energy - 300, "energy": energy, "note": "text"}
    return read_examples(pd.DataFrame(columns | {"adsorbate": ["O", "OH"] * 150}), "energy")


def test_a_table_is_learned_from_the_named_columns_and_the_adsorbate(table):
    error, importances = held_out(table, columns=["noise", "centre"])
    assert error < 0.1
    assert list(importances) == ["centre", "adsorbate", "noise"]
    assert sum(importances.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ([], "which columns.*centre, noise, total.$"),
        ("energy", "energy is the target"),
        ("center", "Did you mean centre"),
        ("note", "note is 'text', not a number"),
    ],
)
def test_no_column_is_read_unless_it_is_named_and_sound(table, columns, message):
    with pytest.raises(InputError, match=message):
        pose(table, "trees", settings={"columns": columns})


def test_a_row_with_an_empty_cell_is_doubted(table):
    learner = pose(table, "trees", settings={"columns": "centre"}).learner
    gappy = replace(table, labels=table.labels.assign(centre=table.labels["centre"].drop(7)))
    assert learner.doubts(gappy) == {7: "centre is empty"}


def test_effort_and_fine_tuning_set_the_number_of_trees(table):
    problem = pose(table, "trees", settings={"columns": "centre", "trees": 40})
    fitting = Fitting(problem.values, problem.point_counts, problem.groups)
    first = problem.learner.fit(problem.features, replace(fitting, effort=0.5))
    tuned = problem.learner.fit(problem.features, replace(fitting, values=problem.values + 3, start=first))
    assert [state["trees0"].tobytes().count(b"Tree=") for state in (first, tuned)] == [20, 30]
    assert problem.learner.predict(tuned, problem.features).mean() == pytest.approx(3.5, abs=0.1)


def test_a_dos_is_read_as_band_moments():
    error, importances = held_out(synthetic.spectra())
    assert error < 0.4
    assert "d_center" in list(importances)[:4]


def test_listed_shells_give_the_features_that_need_no_coordinates():
    found = listed_environment("Pt-Ni", "Ni:Pt-Pt-Ni;U:Pt;Pt:Ni", "OH")
    features = dict(zip(feature_names(), feature_vector(found), strict=True))
    names = ["site_atomic_number", "shell1_count", "shell2_count", "shell1_max_coordination"]
    assert [features[name] for name in names] == [8, 2, 4, 3]
    assert features["shell1_difference_atomic_number"] == pytest.approx((100 / 3 + 50) / 2)


@pytest.mark.parametrize(
    ("first", "neighbours", "message"),
    [("Pt-Zz", "Pt:Pt", "'Zz' is not an element"), ("Pt-Pt", "Pt:Ni", "neighborcoord needs an entry")],
)
def test_a_faulty_shell_is_refused_with_its_row(first, neighbours, message):
    rows = pd.DataFrame({"id": list("abcdefghij"), "coordination": "Pt", "neighborcoord": "Pt:Pt", "e": 1.0})
    rows.loc[3, ["coordination", "neighborcoord"]] = first, neighbours
    with pytest.raises(InputError, match=f"id d: {message}"):
        pose(read_examples(rows, "e"), "trees")


def test_published_energies_are_learned_from_structures(shared):
    error, importances = held_out(read_examples(shared / "structures" / "tinnet-oh", "energy_ads"))
    assert error < 0.2
    assert next(iter(importances)).startswith(("shell1", "site_difference"))


def test_an_adsorbate_that_hovers_is_out_of_domain_even_if_no_tree_reads_its_distance():
    slabs = synthetic.adsorption()
    model = sabatier.train(slabs, model="trees", settings={"trees": 1, "leaves": 2})
    lifted = slabs.structures[0].copy()
    lifted.positions[8:, 2] += 0.8
    assert model.predict([slabs.structures[0], lifted])["in_domain"].tolist() == [True, False]
