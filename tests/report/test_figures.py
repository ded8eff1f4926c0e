import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sabatier
from sabatier.report.catalysts import Catalysts
from sabatier.report.figures.correlation import kendall_tau
from sabatier.report.figures.periodic import MAX_SUPPORTS, periodic_plots
from sabatier.report.screening import screening_plots
from sabatier.workflows.demo import DATA
from tests.report.tables import hydrogen, oer_potential, oxides


def numbers(folder, name):
    return pd.read_csv(folder / "figures" / f"{name}.csv")


def catalysts_of(table, reaction):
    return Catalysts(sabatier.screen(table, reaction=reaction, energies="free").analysis)


@pytest.fixture(scope="module")
def oer(report):
    return report(oxides().assign(band=np.sin(np.arange(12))), "oer", descriptors=["*OH"])


def test_the_volcano_follows_its_closed_form_up_to_the_exact_apex(oer):
    table = numbers(oer, "volcano-activity")
    assert table["limiting_potential"].to_numpy() == pytest.approx(oer_potential(table["*OH"]), abs=1e-5)
    assert (table["series"] == "computed").sum() == 12
    assert table.loc[table["limiting_potential"].idxmin(), ["*OH", "limiting_potential"]].tolist() == [
        1.5,
        1.6,
    ]


def test_each_side_of_the_volcano_has_its_own_step(oer):
    table = numbers(oer, "volcano-step")
    assert set(table["limiting_step"][table["*OH"] > 1.51]) == {"*OH -> *O + H+ + e-"}
    assert set(table["limiting_step"][table["*OH"] < 1.49]) == {"*O + H2O -> *OOH + H+ + e-"}


def test_the_diagram_holds_the_leaders_levels(oer):
    table, at_zero = numbers(oer, "free-energy"), np.array([0, 1.45, 3.0, 4.65, 4.92])
    assert table["free_energy_at_0_V"].tolist() == pytest.approx(at_zero)
    assert table["free_energy_at_limiting_potential"].tolist() == pytest.approx(at_zero - 1.65 * np.arange(5))


def test_a_numeric_column_of_the_input_is_correlated(oer):
    expected = stats.pearsonr(np.sin(np.arange(12)), oxides()["*OH"]).statistic
    found = pd.read_csv(oer / "figures/correlation-pearson.csv", index_col=0)
    assert found.loc["band", "*OH"] == pytest.approx(expected, abs=1e-6)


def test_the_selectivity_map_is_the_margin_over_hydrogen(demo_folder):
    energies = pd.read_csv(demo_folder / "free-energies.csv")
    fit = np.linalg.lstsq(energies[["*CO", "*OH"]].assign(one=1), energies["*H"])[0]
    activity, selectivity = (
        numbers(demo_folder, name).query("series == 'scaling'").reset_index()
        for name in ("volcano-activity", "volcano-selectivity")
    )
    expected = activity["limiting_potential"] + np.abs(activity[["*CO", "*OH"]].assign(one=1) @ fit)
    assert selectivity["selectivity"].to_numpy() == pytest.approx(expected.to_numpy(), abs=1e-4)


def test_two_descriptors_are_mixed_into_the_axis_that_fits_best(demo_folder):
    energies = pd.read_csv(demo_folder / "free-energies.csv", index_col="catalyst")
    first, second, _ = np.linalg.lstsq(energies[["*CO", "*OH"]].assign(one=1), energies["*CHO"])[0]
    mixed = (first * energies["*CO"] + second * energies["*OH"]) / (first + second)
    panel = numbers(demo_folder, "scaling").query("species == '*CHO'")
    assert panel["descriptor"].tolist() == pytest.approx(mixed[panel["catalyst"]].tolist(), abs=1e-4)
    assert set(panel["series"]) == {"uses an estimate"}


def test_the_pareto_front_is_what_nothing_beats(demo_folder):
    table = numbers(demo_folder, "pareto")
    cost, margin = table["overpotential"].to_numpy(), table["selectivity"].to_numpy()
    beaten = ((cost[:, None] > cost) & (margin[:, None] < margin)).any(axis=1)
    assert table["pareto"].tolist() == (~beaten).tolist()


def test_estimates_are_not_correlated(demo_folder):
    energies = pd.read_csv(demo_folder / "free-energies.csv")
    found = pd.read_csv(demo_folder / "figures/correlation-kendall.csv", index_col=0)
    assert "*OH" not in found
    assert found.loc["*CO", "*O"] == pytest.approx(
        stats.kendalltau(energies["*CO"], energies["*O"])[0], abs=1e-3
    )


def test_kendall_tau_matches_scipy_with_ties_and_gaps():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(6, size=(80, 4)) + random.integers(3, size=(80, 1)), dtype=float)
    table = table.mask(random.random(table.shape) < 0.2)
    expected = table.corr(lambda a, b: stats.kendalltau(a, b).statistic)
    assert kendall_tau(table).to_numpy() == pytest.approx(expected.to_numpy())
    assert kendall_tau(table.assign(flat=1.0))["flat"].isna().all()


def test_every_figure_comes_with_its_numbers_reference_and_corrections(demo_folder):
    folder = demo_folder / "figures"
    captions = dict(
        block.split("\n", 1) for block in (folder / "captions.txt").read_text("utf-8").split("\n\n")
    )
    assert len(list(folder.glob("*.svg"))) == 13
    for figure in folder.glob("*.svg"):
        assert captions[figure.stem].endswith("Reference: H₂, H₂O, CO₂. Corrections: corrections.csv.")
        assert set(numbers(demo_folder, figure.stem)["reference"]) == {"H2, H2O, CO2"}


def test_a_failed_run_does_not_stretch_the_axes():
    table = oxides().assign(metal=["Fe", "Co", "Ni"] * 4)
    table.loc[0, ["*OH", "*O", "metal"]] = [3000.0, -3000.0, "Cu"]
    for plot in screening_plots(catalysts_of(table, "oer")):
        assert np.abs([axes.axis() for axes in plot.figure.axes]).max() < 20, plot.name


def test_the_periodic_table_places_the_best_catalyst_of_each_metal():
    table = hydrogen(
        {"a": 0.3, "b": -0.1, "c": 0.2, "d": 0.4, "e": 0.5}, element=["Fe", "Fe", "Ru", "Co", "Ce"]
    )
    (plot,) = periodic_plots(catalysts_of(table, "her"))
    assert dict(plot.numbers[["metal", "limiting_potential"]].to_numpy()) == {
        "Fe": -0.1,
        "Ru": -0.2,
        "Co": -0.4,
        "Ce": -0.5,
    }
    places = {text.get_text(): text.get_position() for text in plot.figure.axes[0].texts}
    assert np.subtract(places["Ru"], places["Fe"]).tolist() == pytest.approx([0, 1])
    assert np.subtract(places["Co"], places["Fe"]).tolist() == pytest.approx([1, 0])
    assert np.subtract(places["Ce"], places["Hf"]).tolist() == pytest.approx([0, 1])


def test_of_many_supports_the_best_are_drawn():
    table = hydrogen({f"{metal}@sheet {i}": 1 - i / 50 for i in range(40) for metal in ("Fe", "Pt")})
    plots = periodic_plots(catalysts_of(table, "her"))
    assert [plot.numbers["support"].iloc[0] for plot in plots] == [
        f"sheet {39 - i}" for i in range(MAX_SUPPORTS)
    ]
    assert "Of 40 supports" in plots[0].caption


def test_each_format_is_written_and_the_same_each_time(report):
    first, second = (
        report(hydrogen({"铂 $x^$": 0.1}), "her", figures=["svg", "pdf", "png"]) for _ in range(2)
    )
    assert (first / "figures/shortlist.pdf").read_bytes().startswith(b"%PDF")
    assert (first / "figures/shortlist.png").read_bytes().startswith(b"\x89PNG")
    assert "铂 $x^$" in ElementTree.parse(first / "figures/shortlist.svg").getroot().itertext()
    for path in [first / "report.html", *(first / "figures").iterdir()]:
        assert path.read_bytes() == (second / path.relative_to(first)).read_bytes(), path.name


def test_the_users_matplotlib_settings_do_not_reach_the_figures(report, oer):
    with matplotlib.rc_context({"text.usetex": True, "savefig.bbox": "tight"}):
        folder = report(oxides(), "oer", descriptors=["*OH"])
    assert (folder / "figures/scaling.svg").read_bytes() == (oer / "figures/scaling.svg").read_bytes()


def test_an_unknown_format_is_refused_and_nothing_is_written(tmp_path):
    result = sabatier.screen(oxides(), reaction="oer", energies="free")
    with pytest.raises(sabatier.InputError, match="cannot be written as 'tiff'"):
        result.write(tmp_path / "out", figures=["tiff"])
    assert list(tmp_path.iterdir()) == []


def test_a_published_volcano_is_drawn_in_its_own_kind_of_energy(tmp_path):
    result = sabatier.volcano(
        DATA / "published-scaling.csv",
        reaction="co2rr-ch4",
        energies="binding",
        molecules=DATA / "molecules.csv",
    )
    result.write(tmp_path)
    table = numbers(tmp_path, "volcano-activity")
    top = table.loc[table["limiting_potential"].idxmax(), ["*CO", "*OH", "limiting_potential"]]
    assert top.tolist() == pytest.approx(
        [*result.apex.descriptors.values(), result.apex.limiting_potential], abs=1e-5
    )
    assert "Binding ΔG(*OH) (eV)" in (tmp_path / "figures/volcano-activity.svg").read_text("utf-8")


def test_a_volcano_without_an_apex_says_so(tmp_path):
    lines = pd.DataFrame({"species": ["*CO"], "*COOH": [2.0], "intercept": [0.0]})
    sabatier.volcano(lines, reaction="co2rr-co", energies="free").write(tmp_path)
    assert "There is no apex" in (tmp_path / "figures/captions.txt").read_text("utf-8")


def test_without_a_report_matplotlib_is_not_imported(tmp_path):
    oxides().to_csv(tmp_path / "oxides.csv", index=False)
    code = (
        "import sys, sabatier;"
        "sabatier.screen('oxides.csv', reaction='oer', energies='free').write('out', report=False);"
        "print('matplotlib' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True) == "False\n"
