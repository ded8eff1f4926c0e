"""From predicted sites to free energies, and their joining with computed ones."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sabatier import InputError
from sabatier.chemistry.table import LOWER_SITE, OUT_OF_DOMAIN, Origin
from sabatier.screening.joining import join
from sabatier.screening.predictions import predicted_table
from sabatier.screening.sites import most_stable, table_of_sites

FREE = SimpleNamespace(energies="free", molecules=("H2", "H2O"))
MAMUN = SimpleNamespace(energies="electronic", molecules=("CH4", "H2O", "H2S", "N2", "H2"))


def zeros(*species):
    return pd.DataFrame(0.0, ["Pt"], list(species))


def sites_of(*rows, **columns):
    """Each row is a prediction and whether it is in the domain. The standard deviation is 0.1 eV."""
    sites = pd.DataFrame(rows, columns=["prediction", "in_domain"]).assign(group="Pt", adsorbate="*H")
    return sites.assign(low=sites["prediction"] - 0.16449, high=sites["prediction"] + 0.16449, **columns)


def predicted(error=0.1, **energies):
    table = pd.DataFrame(energies)
    return predicted_table(table.set_axis([f"c{i}" for i in table.index]), FREE, error)


def computed(**energies):
    table = predicted(0.15, **energies)
    return replace(table, origin=table.origin * 0 + Origin.COMPUTED.value)


def test_electronic_energies_get_the_customary_shifts():
    table = predicted_table(zeros("H", "O", "*OH"), MAMUN)
    assert table.energies.iloc[0].to_dict() == pytest.approx({"*H": 0.24, "*O": 0.05, "*OH": 0.35})
    assert table.predicted.all(axis=None)


def test_carbon_moves_from_methane_to_carbon_dioxide():
    # CO2 + 4 H2 -> CH4 + 2 H2O(l), from the CRC's formation energies in kJ/mol
    methane = (-50.5 + 2 * -237.1 + 394.4) / 96.485
    reference = SimpleNamespace(energies="free", molecules=("CH4", "H2"))
    assert predicted_table(zeros("CH3"), reference).energies.iloc[0, 0] == pytest.approx(methane, abs=2e-3)


@pytest.mark.parametrize(
    ("species", "energies", "molecules", "cause"),
    [
        ("OH", None, (), "does not state"),
        ("OH", "electronic", ("H2",), "cannot be made from"),
        ("OH", "electronic", ("OH",), "OH, which has no known free energy"),
        ("SH", "electronic", MAMUN.molecules, "H2S, which has no known free energy"),
    ],
)
def test_a_reference_is_never_guessed(species, energies, molecules, cause):
    with pytest.raises(InputError, match=cause):
        predicted_table(zeros(species), SimpleNamespace(energies=energies, molecules=molecules))


@pytest.mark.parametrize(
    ("rows", "energy", "outside"),
    [
        ([(0.3, True), (-0.2, True), (0.1, False)], -0.2, ""),
        ([(0.0, True), (-0.05, False)], 0.0, ""),
        ([(0.0, True), (-0.6, False)], -0.6, "*H"),
        ([(0.4, False), (0.2, False)], 0.2, "*H"),
    ],
    ids=["inside", "undercut within the error", "clearly undercut", "none inside"],
)
def test_the_most_stable_site_minds_the_domain(rows, energy, outside):
    table = table_of_sites(sites_of(*rows), FREE)
    assert (table.energies.at[0, "*H"], table.catalysts.at[0, OUT_OF_DOMAIN]) == (energy, outside)
    assert table.uncertainty.at[0, "*H"] == pytest.approx(0.1, abs=1e-4)


@given(st.lists(st.tuples(st.floats(-3, 3), st.booleans()), min_size=1, max_size=8))
def test_one_site_is_chosen_and_none_is_clearly_lower(rows):
    sites = sites_of(*rows)
    [chosen] = sites["prediction"][most_stable(sites)]
    assert chosen <= sites["prediction"].min() + 0.1001


@pytest.mark.parametrize(
    ("tried", "listed"), [([1, 0, 0], ""), ([0, 1, 0], ""), ([0, 0, 1], "*H"), ([0] * 3, "")]
)
def test_a_computed_site_that_the_model_takes_for_a_poor_one_is_listed(tried, listed):
    sites = sites_of((-0.4, True), (-0.35, True), (0.2, True), computed=np.array(tried, bool))
    assert table_of_sites(sites, FREE).catalysts.at[0, LOWER_SITE] == listed


def test_an_offset_is_the_mean_gap_with_its_standard_error_and_computed_numbers_stay():
    gaps = np.array([0.1, 0.3, 0.5, 0.7])
    found = join(computed(H=gaps), predicted(H=[0.0] * 5), same_method=False)
    offset, error = found.offsets["*H"], gaps.std(ddof=1) / 2
    assert (offset.value, offset.error, offset.shared) == pytest.approx((0.4, error, 4))
    assert found.table.energies["*H"].tolist() == pytest.approx([*gaps, 0.4])
    assert found.table.origin["*H"].tolist() == [Origin.COMPUTED] * 4 + [Origin.PREDICTED]
    # The standard error of a new observation.
    assert found.table.uncertainty["*H"].tolist() == pytest.approx([0.15] * 4 + [error * 5**0.5])
    assert [finding.level for finding in found.findings] == ["note"]


def test_the_error_of_an_offset_covers_the_true_one():
    random = np.random.default_rng(0)
    species = ["H", "C", "N", "CH", "CH2", "CH3", "NH", "NH2", "CO", "COH"]
    base = pd.DataFrame(0.0, [f"c{i}" for i in range(6)], species)
    model = predicted_table(base, SimpleNamespace(energies="free", molecules=("H2", "H2O", "CO2", "N2")), 0.1)
    scores = []
    for _ in range(15):
        truth = replace(
            model, energies=model.energies + random.normal(0.3, 0.1, base.shape), origin=model.origin * 0
        )
        offsets = join(truth, model, same_method=False).offsets.values()
        scores += [abs(offset.value - 0.3) / offset.error for offset in offsets]
    assert 0.88 <= np.mean(np.array(scores) < 1.645) <= 0.98


def test_one_shared_catalyst_is_said_to_be_too_few():
    found = join(computed(H=[0.5]), predicted(H=[0.1, 0.2]), same_method=False)
    assert (found.offsets["*H"].value, found.offsets["*H"].error) == pytest.approx((0.4, 0.1))
    assert [(f.level, "too few" in f.message) for f in found.findings] == [("warning", True)]


def test_failed_runs_and_predictions_out_of_domain_do_not_set_an_offset():
    model = predicted(H=[0.0] * 4)
    model = model.listing(OUT_OF_DOMAIN, pd.DataFrame({"*H": [False, False, True, True]}))
    found = join(computed(H=[0.2, 40.0, 1.5]), model, same_method=False)
    assert (found.offsets["*H"].value, found.offsets["*H"].shared) == (pytest.approx(0.2), 1)
    assert found.table.catalysts[OUT_OF_DOMAIN].tolist() == ["", "", "", "*H"]


def test_two_methods_with_nothing_shared_are_refused_and_one_method_needs_nothing():
    stranger = computed(H=[0.5])
    stranger = replace(stranger, catalysts=pd.DataFrame({"catalyst": ["other"]}))
    with pytest.raises(InputError, match=r"no offset can join them.*c0, c1"):
        join(stranger, predicted(H=[0.1, 0.2]), same_method=False, needed=["*H"])
    table = join(stranger, predicted(H=[0.1, 0.2]), same_method=True, needed=["*H"]).table
    assert dict(zip(table.names, table.energies["*H"], strict=True)) == {"c0": 0.1, "c1": 0.2, "other": 0.5}


def test_an_adsorbate_without_an_offset_gets_a_warning_and_a_wider_error():
    model = predicted(OH=[0.5] * 3, O=[1.5] * 3)
    found = join(computed(OH=[0.9] * 3), model, same_method=False, needed=["*O", "*OH"])
    assert found.table.energies["*O"].tolist() == [1.5] * 3
    assert found.table.uncertainty.at[0, "*O"] == pytest.approx(np.hypot(0.1, 0.4))
    assert "No catalyst gives an offset for *O" in found.findings[-1].message
