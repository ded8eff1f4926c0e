"""`linear` against laws that are known, and against scikit-learn."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

import sabatier
from sabatier.report.linear_law import linear_law_plot
from tests import synthetic

SLOPES = {"O": (-0.9, 0.0), "OH": (-0.3, 3.0)}


def sites(count=60, noise=0.0, seed=0):
    """Each adsorbate has its own law in two descriptors. `energy_change` is the target in disguise."""
    random = np.random.default_rng(seed)
    table = pd.DataFrame(
        {
            "group": [f"g{row // 2}" for row in range(count)],
            "adsorbate": ["O", "OH"] * (count // 2),
            "o2p_center": random.normal(-3, 1, count),
            "Bader_Charge": random.normal(1.5, 0.1, count),
        }
    )
    slopes = np.array([SLOPES[name] for name in table["adsorbate"]])
    energy = (slopes * table[["o2p_center", "Bader_Charge"]]).sum(axis=1) + random.normal(0, noise, count)
    return table.assign(energy=energy, energy_change=energy - 7, other=random.normal(size=count))


def trained(table, **options):
    return sabatier.train(table, target="energy", model="linear", workers=1, **options)


def test_each_adsorbate_gets_its_own_law_from_the_known_descriptors_alone():
    model, new = trained(sites()), sites(10, seed=1)
    assert model.learner.settings.columns == ("o2p_center", "Bader_Charge")
    predicted = model.predict(new.drop(columns=["energy", "energy_change"]))["prediction"]
    assert predicted.to_numpy() == pytest.approx(new["energy"], abs=1e-3)


def test_the_published_preset_is_least_squares_and_its_importances_are_standardised_coefficients():
    table, columns = sites(noise=0.3), ["o2p_center", "Bader_Charge", "other"]
    model = trained(table, preset="published", settings={"columns": columns})
    predicted, found = model.predict(table)["prediction"], model.learner.importances(model.states[0])
    for name, own in table.groupby("adsorbate"):
        peer = LinearRegression().fit(own[columns], own["energy"])
        assert predicted[own.index].to_numpy() == pytest.approx(peer.predict(own[columns]), abs=1e-4)
        sizes = np.abs(peer.coef_) * own[columns].std().to_numpy()
        shares = [found[f"{column} (*{name})"] for column in columns]
        assert shares == pytest.approx(sizes / sizes.sum() / 2, abs=1e-4)


def test_an_empty_or_outlying_descriptor_is_out_of_domain():
    table = sites()
    table.loc[:3, "o2p_center"] = np.nan
    new = table.iloc[[0, 10, 11]].reset_index(drop=True)
    new.loc[1, "o2p_center"] = 9.0
    found = trained(table.assign(coordination=5)).predict(new.assign(coordination=5))
    assert found["in_domain"].tolist() == [False, False, True]
    assert found["reason"][0] == "o2p_center is empty"
    assert found["prediction"][0] == pytest.approx(table.query("adsorbate == 'O'")["energy"].mean(), abs=0.05)


def test_the_bands_of_a_dos_are_descriptors():
    result = sabatier.evaluate(synthetic.spectra(), model="linear", folds=3, intervals=False, workers=1)
    assert result.summary()["mae"] < 0.02
    assert set(result.importances.index[:2]) == {"d_center (*O)", "d_center (*OH)"}


@pytest.mark.parametrize(
    ("dropped", "settings", "message"),
    [
        ([], {"columns": "energy"}, "is the target"),
        ([], {"columns": "energy_change"}, "gives the adsorption energy away"),
        ([], {"reads": "structures"}, "reads descriptors, not structures"),
        (["o2p_center", "Bader_Charge"], {}, "say which columns"),
        (["o2p_center", "Bader_Charge", "other", "energy_change"], {}, "needs a DOS, or descriptors"),
    ],
)
def test_a_leak_or_a_lack_of_descriptors_is_refused(dropped, settings, message):
    with pytest.raises(sabatier.InputError, match=message):
        trained(sites().drop(columns=dropped), settings=settings)


def test_a_cell_of_text_in_a_descriptor_is_refused_and_not_left_out_with_its_column():
    table = sites().astype({"o2p_center": object}).assign(coordination="Pt-Pt")
    assert trained(table).learner.settings.columns == ("o2p_center", "Bader_Charge")
    table.loc[7, "o2p_center"] = "about 3"
    with pytest.raises(sabatier.InputError, match="o2p_center is 'about 3', not a number"):
        trained(table)


def test_a_descriptor_that_is_mostly_empty_is_not_read_by_default():
    table = sites().assign(work_function=[5.0, 5.5, 4.0, 4.4] + [np.nan] * 56)
    assert trained(table).predict(table)["in_domain"].all()


def test_the_importance_plot_gives_each_law_with_its_signs_and_slopes():
    table = sites().assign(minus=lambda t: 2 - t["energy"])
    options = {"model": "linear", "preset": "published", "folds": 2, "intervals": False, "workers": 1}
    plot = linear_law_plot(sabatier.evaluate(table, ["energy", "minus"], **options).models)
    laws = plot.numbers.set_index(["target", "adsorbate", "feature"]).sort_index()
    assert laws.loc[("energy", "OH"), "slope"].to_dict() == pytest.approx(
        {"o2p_center": -0.3, "Bader_Charge": 3}
    )
    assert laws.loc["minus", "intercept"].tolist() == pytest.approx([2] * 4, abs=1e-4)
    assert laws.groupby(["target", "adsorbate"])["importance"].sum().tolist() == pytest.approx([1] * 4)
    leading = {axes.get_title(): axes.patches[0].get_width() for axes in plot.figure.axes}
    assert (leading["energy, *O"], leading["minus, *O"]) == pytest.approx((-1, 1), abs=1e-4)
