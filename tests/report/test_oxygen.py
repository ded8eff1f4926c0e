"""What a report on oxygen evolution adds: ideal scaling, the screen, and the descriptors."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import sabatier
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.activity import activity_plots
from sabatier.report.figures.network import network_plots
from sabatier.report.figures.oxygen import oxygen_plots, oxygen_volcano
from sabatier.screening.site_descriptors import correlated_pairs
from tests.report.tables import hydrogen, oer_potential, oxides


def described(count=24):
    """The O 2p centre follows *OH, and its width the centre. Every third bulk is unstable."""
    random, table = np.random.default_rng(0), oxides(count)
    center = table["*OH"] - 4 + random.normal(0, 0.1, count)
    return table.assign(
        bader_charge=random.normal(1.5, 0.2, count),
        o2p_width=random.normal(0, 0.1, count) - center / 2,
        O2p_Center=center,
        energy_above_hull=np.resize([0.05, 0.2, 0.4], count),
    )


def screened(table, reaction="oer", **options):
    return sabatier.screen(table, reaction=reaction, energies="free", **options)


@pytest.fixture(scope="module")
def folder(report):
    return report(described(), "oer")


@pytest.mark.parametrize("reaction", ["oer", Path(__file__).parents[2] / "examples/oer-alkaline.toml"])
def test_half_the_distance_from_ideal_scaling_is_the_least_overpotential(reaction):
    table = oxides(30)
    table["*OOH"] += np.random.default_rng(0).uniform(-0.74, 0.3, 30)
    table.loc[30] = ["perfect", 1.23, 2.46, 3.69]
    ranking = screened(table, reaction).ranking.set_index("catalyst").loc[table["catalyst"]]
    distance = ranking["distance_from_ideal"].to_numpy()
    assert distance == pytest.approx(table["*OOH"] - table["*OH"] - 2.46)
    assert (ranking["overpotential"] >= np.abs(distance) / 2 - 1e-9).all()
    assert ranking.loc["perfect", "overpotential"] == pytest.approx(0)


@pytest.mark.parametrize("limits", [{}, {"overpotential_limit": 0.9, "hull_limit": 0.1}])
def test_a_promising_catalyst_is_active_and_near_the_hull(limits):
    table = described()
    active = oer_potential(table["*OH"]) - 1.23 < limits.get("overpotential_limit", 0.6)
    expected = table["catalyst"][active & (table["energy_above_hull"] < limits.get("hull_limit", 0.3))]
    assert 0 < len(expected) < active.sum()
    assert set(screened(table, where="promising == true", **limits).ranking["catalyst"]) == set(expected)


def test_neither_a_failed_run_nor_an_unknown_bulk_is_promising():
    table = described()
    table.loc[13, "energy_above_hull"] = np.nan
    table.loc[24] = ["split", 1.5, 2.3, 3.3, 1.5, 1.0, -2.5, 0.0]
    ranking = screened(table).ranking.set_index("catalyst")
    assert ranking.loc["split", "overpotential"] < 0.6
    assert not ranking.loc["split", "promising"]
    assert ranking.loc["oxide-13", "promising"] is pd.NA


def test_another_reaction_has_none_of_this_unless_it_is_asked_for():
    assert not {"promising", "distance_from_ideal"} & set(screened(described(), "orr").ranking)
    table = hydrogen({"a": 0.3, "b": -0.1, "c": 0.2}, size=[1, 2, 3], strain=[0, 0.02, np.nan])
    result = screened(table, "her", overpotential_limit=0.25, activity_over=["Size", "strain"])
    assert result.ranking["promising"].tolist() == [True, True, False]
    (plot,) = activity_plots(Catalysts(result.analysis))
    assert plot.numbers[["size", "strain", "overpotential"]].to_numpy().tolist() == [
        [2, 0.02, 0.1],
        [1, 0, 0.3],
    ]


def test_the_volcano_has_its_textbook_apexes():
    usual, ideal = oxygen_volcano(Catalysts(screened(oxides()).analysis)).figure.axes[0].lines[:2]
    assert usual.get_xydata()[1] == pytest.approx([1.6, 0.37])
    assert ideal.get_xydata()[1] == pytest.approx([1.23, 0])


def test_an_estimate_is_not_passed_off_as_a_fit():
    result = screened(oxides().drop(columns="*OOH"), estimate="*OOH = *OH + 3.2")
    scaling, _ = oxygen_plots(Catalysts(result.analysis))
    assert "The fit" not in scaling.caption
    assert set(scaling.numbers["standing"]) == {"uses an estimate"}


def test_the_report_draws_the_descriptors_that_it_recognises(folder):
    drawn = pd.read_csv(folder / "figures/activity-map.csv").merge(described(), on="catalyst")
    assert drawn["O2p_Center_x"].to_numpy() == pytest.approx(drawn["O2p_Center_y"], abs=1e-5)
    assert drawn["overpotential"].to_numpy() == pytest.approx(oer_potential(drawn["*OH"]) - 1.23, abs=1e-5)
    pairs = pd.read_csv(folder / "figures/correlation-network.csv")
    assert pairs.loc[pairs["linked"], ["first", "second"]].to_numpy().tolist() == [
        ["O2p_Center", "o2p_width"]
    ]
    assert len(pairs) == 3
    peer = stats.pearsonr(described()["O2p_Center"], described()["o2p_width"])
    assert pairs["log10_p"].min() == pytest.approx(np.log10(peer.pvalue), abs=1e-3)
    page = (folder / "report.html").read_text("utf-8")
    assert (
        f"24 ranked catalysts, {pd.read_csv(folder / 'ranking.csv')['promising'].sum()} are promising" in page
    )
    for name in ("oxygen-scaling", "oxygen-volcano", "activity-hull", "activity-map", "correlation-network"):
        assert f'data-plot="{name}"' in page


def test_the_page_names_the_promising_catalysts(folder, open_report):
    text = " ".join(open_report(folder).locator("#activity > p").inner_text().split())
    assert text.endswith("The best: oxide-13, oxide-12, oxide-15.")


def test_a_cell_of_text_costs_a_figure_one_point_and_not_the_descriptor():
    table = described().astype({"O2p_Center": object})
    table.loc[3, "O2p_Center"] = "about -3"
    catalysts = Catalysts(screened(table).analysis)
    plot, (matrix, _) = activity_plots(catalysts)[0], network_plots(catalysts)
    assert (plot.figure.axes[0].get_xlabel(), len(plot.numbers)) == ("O 2p centre (eV)", 23)
    assert [text.get_text() for text in matrix.figure.texts] == ["Pearson's r"]


def test_one_catalyst_gets_what_can_be_drawn():
    catalysts = Catalysts(screened(described().iloc[[12]]).analysis)
    plots = oxygen_plots(catalysts) + activity_plots(catalysts) + network_plots(catalysts)
    assert [plot.name for plot in plots] == ["oxygen-scaling", "oxygen-volcano", "activity-hull"]


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(8, 60))
def test_the_corrected_p_is_scipys_times_the_number_of_pairs(seed, count):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(count, 4)).cumsum(axis=1), columns=[*"abcd"])
    table.loc[:2, "b"] = np.nan
    peers = [stats.pearsonr(*table[[*pair]].dropna().to_numpy().T) for pair in combinations("abcd", 2)]
    corrected = np.minimum([6 * peer.pvalue for peer in peers], 1)
    found = correlated_pairs(table.assign(empty=np.nan)).query("second != 'empty'")
    assert found["r"].tolist() == pytest.approx([peer.statistic for peer in peers])
    assert found["corrected_p"].to_numpy() == pytest.approx(corrected, rel=1e-6)
    assert found["linked"].tolist() == (corrected < 0.01).tolist()


def test_the_options_reach_the_study_and_wrong_columns_are_refused(cli):
    described().to_csv("oxides.csv", index=False)
    command = ("screen", "oxides.csv", "--reaction", "oer", "--energies", "free", "--no-report")
    for columns, message in (
        (["o2p_centre", "o2p_width"], "no column 'o2p_centre'"),
        (["catalyst", "o2p_width"], "of varying numbers"),
        (["o2p_width"], "two different columns"),
    ):
        result = cli(*command, "--activity-over", *columns)
        assert (result.status, message in " ".join(result.err.split())) == (1, True)
    assert cli(*command, "--overpotential-limit", 0).status == 1
    cli(
        *command,
        "--activity-over",
        "o2p_width",
        "bader_charge",
        "--overpotential-limit",
        0.45,
        "--out",
        "out",
    )
    again = sabatier.screen("out/study.toml").analysis
    assert (again.activity_over, again.overpotential_limit) == (["o2p_width", "bader_charge"], 0.45)
