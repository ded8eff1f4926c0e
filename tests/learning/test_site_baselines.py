"""The two per-atom baselines, and the bond-valence map."""

from dataclasses import replace

import numpy as np
import pytest
from ase.neighborlist import neighbor_list

from sabatier.learning.learner import Fitting
from sabatier.learning.models import learner_named
from sabatier.learning.models.bond_valence import BondValence, BondValenceSettings, bond_table
from sabatier.report.bond_valence import bond_valence_plot
from tests import synthetic

R0 = {"Mg": 1.69, "Ca": 1.97, "Fe": 1.73, "Ni": 1.65, "Zn": 1.70}  # Å, each with O
DATA = synthetic.crystals()


def valences(atoms):
    """Return the textbook sums, from ASE's neighbours: positive on a metal and negative on oxygen."""
    sums = np.zeros(len(atoms))
    for i, j, length in zip(*neighbor_list("ijd", atoms, 2.75), strict=True):
        if atoms[i].symbol in R0 and atoms[j].symbol == "O":
            sums[[i, j]] += np.exp((R0[atoms[i].symbol] - length) / 0.37) * np.array([1, -1])
    return sums


def fit(learner, values):
    return learner.fit(learner.featurise(DATA), Fitting(values, DATA.point_counts, np.arange(len(DATA))))


@pytest.fixture(scope="module")
def values():
    return np.concatenate([valences(atoms) for atoms in DATA.structures])[:, None]


@pytest.mark.parametrize("offset", [False, True])
def test_bond_valence_recovers_each_r0_and_its_sign(values, offset):
    learner = BondValence(BondValenceSettings(offset=offset))
    values = values + offset * 4.0 * (DATA.kinds == "O")[:, None]
    state = fit(learner, values)
    assert learner.predict(state, learner.featurise(DATA)) == pytest.approx(values, abs=0.01)
    table = bond_table([state], ["valence"]).set_index(["element", "neighbour"])
    for metal, r0 in R0.items():
        assert table.loc[(metal, "O"), ["r0", "sign"]].tolist() == pytest.approx([r0, 1], abs=0.02)
        assert table.loc[("O", metal), ["r0", "sign"]].tolist() == pytest.approx([r0, -1], abs=0.02)


@pytest.mark.parametrize("targets", [["one"], ["one", "two"], ["metals", "one"]])
def test_the_map_names_the_neighbours_of_oxygen(values, targets):
    columns = {"one": values, "two": -2 * values, "metals": np.where(values > 0, values, np.nan)}
    state = fit(BondValence(BondValenceSettings()), np.hstack([columns[name] for name in targets]))
    plot = bond_valence_plot([state], targets)
    places = {text.get_text(): text.xy for text in plot.figure.axes[0].texts}
    expected = 1.97 + 0.37 * np.log(2) if "two" in targets else 2
    assert places["Ca"] == pytest.approx((expected, 1.97), abs=0.02)
    assert set(plot.numbers["target"]) == set(targets)


def test_no_two_names_in_the_map_overlap(values):
    state = fit(BondValence(BondValenceSettings()), values)
    state["strengths"][:], state["usual_term"][:] = 1, 1  # so that Mg and Ca have one place on the right
    figure = bond_valence_plot([state], ["one"]).figure
    figure.draw_without_rendering()
    boxes = [text.get_window_extent() for text in figure.axes[1].texts]
    assert len(boxes) >= 5
    assert all(box.count_overlaps(boxes) == 1 for box in boxes)


def test_bond_valence_takes_an_unseen_metal_for_a_metal(values):
    learner, renamed = BondValence(BondValenceSettings()), DATA[np.arange(1)]
    (atoms := renamed.structures[0].copy()).symbols[[0, 2]] = "Co"
    predicted = learner.predict(fit(learner, values), learner.featurise(replace(renamed, structures=[atoms])))
    assert predicted[0, 0] == pytest.approx(values[DATA.kinds != "O"].mean(), rel=0.3)


def test_element_mean_is_the_mean_of_each_element(values):
    kind = learner_named("element-mean")
    learner = kind(kind.settings_type())
    predicted = learner.predict(fit(learner, values), learner.featurise(DATA))
    assert predicted[DATA.kinds == "Ca"] == pytest.approx(values[DATA.kinds == "Ca"].mean())
    assert "not one a row" in kind.objection(replace(DATA, per_site=False))
