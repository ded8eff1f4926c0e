"""Numbers that other people published, or computed independently from their tables."""

import numpy as np
import pandas as pd
import pytest

import sabatier
from sabatier.workflows.demo import DATA, HYDROXYL
from tests.tables import ranking

FILES = {"molecules": DATA / "molecules.csv", "corrections": DATA / "corrections.csv"}


def single_atoms(reaction):
    return sabatier.screen(DATA / "total-energies.csv", reaction=reaction, estimate=HYDROXYL, **FILES)


def test_methane_on_single_atoms():
    result = single_atoms("co2rr-ch4")
    assert result.summary["equilibrium_potential"] == pytest.approx(0.134, abs=5e-4)
    iron = result.free_energies.set_index("catalyst").loc["Fe@N-graphene", ["*COOH", "*CO", "*CHO", "*H"]]
    assert iron.tolist() == pytest.approx([0.434, -0.574, 0.319, 0.284], abs=5.1e-4)
    found = result.ranking.set_index("catalyst")
    assert found["rank"].tolist() == list(range(1, 115))
    for name, rank, volts, step in [
        ("Ir@divacancy-graphene", 1, -0.361, 4),
        ("Cr@g-C3N4", 2, -0.534, 1),
        ("Mn@divacancy-graphene", 3, -0.586, 3),
        ("Ge@g-C3N4", 11, -0.762, 2),
    ]:
        row = found.loc[name, ["rank", "limiting_potential", "limiting_step_number"]]
        assert row.tolist() == pytest.approx([rank, volts, step], abs=5.1e-4)
    iron = found.loc["Fe@N-graphene", ["limiting_potential", "limiting_step_number", "selectivity"]]
    assert iron.tolist() == pytest.approx([-0.893, 3, -0.893 + 0.284], abs=1e-3)
    assert (found["estimated"] == "*OH").all()


@pytest.mark.parametrize(("reaction", "volts"), [("co2rr-co", -0.434), ("her", -0.284)])
def test_iron_for_carbon_monoxide_and_hydrogen(reaction, volts):
    found = single_atoms(reaction).ranking.set_index("catalyst")
    assert found["limiting_potential"]["Fe@N-graphene"] == pytest.approx(volts, abs=5.1e-4)


def test_the_table_as_printed_is_refused_with_its_shift():
    with pytest.raises(
        sabatier.InputError,
        match=r"shifted: \*CO2 holds the bare surface.*\*OH holds \*O, and \*OH is absent",
    ):
        ranking(DATA / "total-energies-as-printed.csv", "co2rr-ch4", "total", **FILES)


def test_the_apex_of_the_published_relations():
    result = sabatier.volcano(
        DATA / "published-scaling.csv", reaction="co2rr-ch4", energies="binding", molecules=FILES["molecules"]
    )
    assert result.apex.limiting_potential == pytest.approx(-0.8796, abs=5e-5)
    assert result.apex.descriptors == pytest.approx({"*CO": 0.0531, "*OH": -4.0075}, abs=5e-5)

    grid_point = pd.DataFrame({"*CO": [0.0589], "*OH": [-4.0075]})
    [volts] = result.volcano.limits(grid_point).potential
    assert (volts, volts - 0.17) == pytest.approx((-0.8815, -1.0515), abs=1e-4)
    [steps] = result.volcano.mechanism.step_energies(result.volcano.energies(grid_point))
    assert (steps.argmin(), steps.min()) == pytest.approx((2, -2.47), abs=5e-3)


def test_relations_on_one_sheet_of_several(cli):
    with pd.ExcelWriter("lines.xlsx") as book:
        for name, gap in {"old": 3.4, "new": 3.2}.items():
            lines = pd.DataFrame({"species": ["*O", "*OOH"], "*OH": [2, 1], "intercept": [0, gap]})
            lines.to_excel(book, sheet_name=name, index=False)
    command = ("volcano", "--scaling", "lines.xlsx", "--reaction", "oer", "--energies", "free", "--json")
    assert "--sheet" in cli(*command).err
    assert cli(*command, "--sheet", "new").json["apex"]["limiting_potential"] == pytest.approx(3.2 / 2)


@pytest.mark.parametrize("reaction", ["orr", "her"])
def test_overpotentials_of_single_atoms_in_graphene(shared, reaction):
    found = ranking(shared / "tables/sac-orr-her/energies.csv", reaction)
    assert len(found) == 99
    assert found["overpotential"].tolist() == pytest.approx(
        found[f"published_{reaction}_overpotential"].tolist(), abs=1e-3
    )
    if reaction == "orr":
        assert found.index[0] == "Pt-N1C3"
        assert found["limiting_step_number"].value_counts().sort_index().tolist() == [4, 23, 2, 70]
        assert found.loc[["Re-N1C3", "Re-N2C2", "Re-N3C1", "Re-N4C0"], "rank"].isna().all()


@pytest.mark.parametrize(("facet", "slope", "intercept"), [("(100)", 1.63, 1.44), ("(110)", 1.57, 1.61)])
def test_scaling_lines_of_rutiles(shared, facet, slope, intercept):
    result = sabatier.screen(
        shared / "tables/comer-rutile/energies.csv",
        reaction="oer",
        energies="electronic",
        corrections="none",
        estimate="*OOH = *OH + 3.2",
        descriptors=["*OH"],
        where=f"facet == {facet}",
    )
    line = result.scaling["*O"]
    assert (line.slopes["*OH"], line.intercept, line.points) == pytest.approx(
        (slope, intercept, 33), abs=5e-3
    )


@pytest.mark.parametrize("kind", ["free", "electronic"])
def test_the_hydrogen_volcano_of_metals(shared, kind):
    found = ranking(shared / "tables/her-norskov2005/energies.csv", "her", kind)
    assert set(found.index[:4]) == {"Pt", "Rh", "Ir", "Pd"}
    assert found["limiting_potential"].corr(found["log10_exchange_current"]) == pytest.approx(0.85, abs=5e-3)


def test_doped_ruthenium_oxide_from_free_and_from_total_energies(shared):
    path = shared / "tables/ruo2-doped/energies.csv"
    molecules = pd.DataFrame({"species": ["H2O", "H2"], "free_energy": [-14.22, -6.80]})
    free, total = ranking(path, "oer"), ranking(path, "oer", "total", molecules=molecules)
    assert free["overpotential"]["O96Ru48"] == pytest.approx(0.617, abs=1e-3)
    assert np.abs(free["overpotential"] - total["overpotential"]).max() < 3e-3
    assert pd.isna(free["rank"][free["overpotential"].idxmin()])


def test_oxides_of_oc22(shared):
    path = shared / "tables/oc22-energies/energies.csv"
    found = ranking(path, "oer")
    assert found["overpotential"].median() == pytest.approx(1.72, abs=5e-3)
    assert pd.isna(found["rank"][found["overpotential"].idxmin()])
    assert len(ranking(path, "oer", where=["overpotential < 0.6", "energy_above_hull < 0.3"])) == 44
    corrected = ranking(path, "oer", "electronic", corrections="oc22")
    assert np.abs(corrected["overpotential"] - found["overpotential"]).max() < 3e-4


def test_platinum_in_catmaps_format(shared):
    platinum = ranking(shared / "tables/catmap-metals/orr.txt", "orr").loc["Pt"]
    assert platinum[["limiting_potential", "limiting_step_number"]].tolist() == [0.75, 4]


@pytest.mark.parametrize(
    ("name", "reaction", "rows"), [("mixed-oxides-choubisa", "oer", 34), ("catmap-metals", "her", 7)]
)
def test_electronic_energies_screen_unedited(shared, name, reaction, rows):
    assert (
        ranking(shared / "tables" / name / "energies.csv", reaction, "electronic")["overpotential"].count()
        == rows
    )
