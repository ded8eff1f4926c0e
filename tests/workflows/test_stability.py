import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import constants

import sabatier
from sabatier.screening.stability import sintering
from tests.tables import ranking, table


def assess(metal, binding, *, cohesive_energy=None, columns=None, **options):
    rows = pd.DataFrame({"metal": metal.split(), "Ebind": binding, "Ec": cohesive_energy, **(columns or {})})
    return sabatier.stability(rows, **options).table


def test_the_barriers_on_lanthanum_ferrite():
    binding, metals = [2.40, 6.29, 2.48, 3.93], "Cu Ru Pd Pt"
    found = assess(metals, binding, cohesive_energy=[None, None, 3.89, 5.84])
    assert found["diffusion_barrier"].tolist() == pytest.approx([0.69, 2.87, 0.80, 1.48], abs=0.005)
    assert found["cohesive_source"].tolist() == ["computed", "computed", "given", "given"]
    measured = assess(metals, binding, cohesive="measured")
    assert measured["diffusion_barrier"].tolist()[2:] == found["diffusion_barrier"].tolist()[2:]


def test_platinum_needs_6_37_ev_to_last_twelve_hours_at_1073_k():
    found = assess("Pt", [5.0], temperature=1073, lifetime="12 h")
    assert found["required_binding_energy"][0] == pytest.approx(6.37, abs=0.005)


@given(st.floats(1, 9), st.floats(1, 1e12), st.floats(200, 1500))
def test_the_required_binding_gives_the_lifetime_asked(cohesive, seconds, kelvin):
    barrier = sintering.diffusion_barrier(sintering.required_binding(cohesive, seconds, kelvin), cohesive)
    rate = constants.k * kelvin / constants.h * np.exp(-barrier * constants.e / (constants.k * kelvin))
    assert (1 / rate, 10 ** sintering.log10_lifetime(barrier, kelvin)) == pytest.approx((seconds, seconds))


def test_the_stated_error_is_that_on_unseen_supports(shared):
    found = sabatier.stability(shared / "tables/sac-diffusion/Ea_data.csv").table
    assert found["in_fitted_range"].all()
    assert assess(" ".join(found["metal"]), found["Ebind"])["cohesive_energy"].equals(found["Ec"])
    x, errors = found["Ebind"] ** 2 / found["Ec"], {}
    for support, rows in found.groupby("support"):
        line = np.polyfit(x.drop(rows.index), found["Ea"].drop(rows.index), 1)
        errors[support] = np.polyval(line, x[rows.index]).clip(0) - rows["Ea"]
    assert np.sqrt(np.mean(pd.concat(errors) ** 2)) == pytest.approx(sintering.ERROR, abs=0.005)
    assert np.sqrt(np.mean(errors["TiO2(110)"] ** 2)) == pytest.approx(0.46, abs=0.006)


def test_either_sign_works_and_a_mix_is_refused():
    results = [
        assess("Pt Ag", [4 * sign, 2 * sign], cohesive_energy=[6 * sign, 3 * sign]) for sign in (1, -1)
    ]
    pd.testing.assert_frame_equal(*(found.drop(columns=["Ebind", "Ec"]) for found in results))
    with pytest.raises(sabatier.InputError, match=r"positive in row 2 \(4\) and negative in row 3"):
        assess("Pt Ag", [4, -2])


def test_extremes_stay_physical_and_are_flagged():
    found = assess("Ag Pt W pt", [0.1, 20, 5, 4], temperature=10)
    assert (found["diffusion_barrier"][0], found["diffusion_barrier_low"][0]) == (0, 0)
    assert np.isfinite(found["lifetime_high_s"]).all()
    assert found["log10_lifetime_s"][1] > 300
    assert found["flags"].str.contains("outside the diffusion law").tolist() == [True, True, True, False]
    assert found.loc[2, ["cohesive_energy", "cohesive_source"]].tolist() == [8.9, "measured"]


def test_an_atom_sinters_only_if_it_both_gains_and_moves():
    found = assess("Pt Pt Pt", [2, 5, 7], temperature=300), assess("Pt Pt Pt", [2, 5, 7], temperature=1500)
    assert [rows["stable"].tolist() for rows in found] == [[False, True, True], [False, False, True]]
    assert found[0]["formation_energy"].tolist() == pytest.approx([4.4, 1.4, -0.6])


@pytest.mark.parametrize(
    ("metal", "ion", "standard", "electrons"),
    [
        ("Fe", "Fe^2+", -0.447, 2),
        ("Co", "Co^2+", -0.28, 2),
        ("Ag", "Ag+", 0.80, 1),
        ("Zn", "Zn^2+", -0.762, 2),
        ("Ir", "Ir^3+", 1.156, 3),
        ("Ce", "Ce^3+", -2.336, 3),
    ],
)
def test_dissolution_follows_the_standard_potential(metal, ion, standard, electrons):
    found = assess(metal, [5.0], cohesive_energy=4.5, ph=1, concentration=1e-6).iloc[0]
    expected = standard + (0.5 - 6 * 0.05916) / electrons
    assert (found["dissolves_as"], found["dissolution_potential_she"]) == (
        ion,
        pytest.approx(expected, abs=0.03),
    )
    assert found["dissolution_potential"] - found["dissolution_potential_she"] == pytest.approx(
        0.05916, abs=1e-5
    )


def test_in_base_zinc_leaves_as_an_anion():
    # Zn(OH)4^2- + 2 e- -> Zn + 4 OH- lies at -1.20 V against SHE.
    found = assess("Zn", [1.35], ph=14.5).iloc[0]
    assert found["dissolves_as"].endswith("-")
    assert found["dissolution_potential_she"] == pytest.approx(-1.20 - 0.06, abs=0.05)


@pytest.mark.parametrize(
    ("volts", "state"), [(-0.5, "*H"), (0.2, "*"), (0.6, "*OH"), (1.0, "*O"), (1.8, "Fe^3+")]
)
def test_the_resting_state_against_potential(volts, state):
    adsorption = {"dG_H": 0.3, "dG_OH": 0.5, "dG_O": 1.2}
    found = assess("Fe", [8.0], cohesive_energy=5.0, columns=adsorption, potential=volts).iloc[0]
    assert (found["resting_state"], found["stable"]) == (state, state.startswith("*"))


def test_a_catalyst_without_adsorption_energies_is_still_judged():
    columns = {"dG_OH": [None, -1.0, None], "support": ["A", "B", "C"]}
    found = assess("Pt Fe Co", [5, 8, 8], columns=columns, potential=0)
    assert found[["catalyst", "resting_state"]].to_numpy().tolist() == [
        ["Pt@A", "*"],
        ["Fe@B", "*OH"],
        ["Co@C", "*"],
    ]
    assert len(assess("Pt Fe Co", [5, 8, 8], columns=columns, where="support == C")) == 1


def test_an_implausible_adsorbate_holds_no_atom_and_is_named():
    rows = pd.DataFrame({"metal": ["Pt", "Fe", "Co"], "Ebind": 3, "dG_OH": [0.5, -30, 0.7]})
    result = sabatier.stability(rows, potential=0)
    assert result.table["resting_state"][1] == "Fe^2+"
    assert (result.findings[0].level, result.findings[0].catalysts) == ("warning", ("Fe",))


def test_a_time_shorter_than_one_vibration_needs_no_binding():
    assert sintering.required_binding(6.4, 1e-15, 300) == 0


def test_a_metal_may_be_spelled_out_and_an_unknown_one_moves_no_column():
    found = assess("platinum AAA", [5, 5], cohesive_energy=[None, 6], potential=0)
    assert found["metal"].tolist() == ["Pt", "AAA"]
    assert found["dissolution_margin"].notna().tolist() == [True, False]
    assert list(found) == list(assess("Pt", [5], cohesive_energy=6, potential=0))


def test_a_formation_energy_is_used_as_given():
    columns = {"metal_formation_energy": [-1.0, 0.5]}
    found = assess("Co Pt", [None, 5.0], columns=columns)
    assert found["dissolution_potential"][0] == pytest.approx(-0.28 + 0.5, abs=0.005)
    assert found[["binding_energy", "cohesive_energy"]].to_numpy().tolist() == [[6.3, 5.3], [5.0, 5.5]]
    assert found["cohesive_source"].tolist() == ["computed", "given"]


def test_the_statements_and_findings_keep_to_what_was_judged():
    rows = pd.DataFrame({"metal": ["Pt", "Er", "Ag"], "Ebind": [2, 1, 1], "e_hull": 0.4})
    result = sabatier.stability(rows, lifetime=0.5, hull_limit=0.5, where="diffusion_barrier < 0.1")
    for wanted in (
        "within 500 ms",
        "for want of a working potential",
        "No solute is known for Er",
        "0.5 eV/atom",
    ):
        assert wanted in " ".join(result.statements)
    assert result.findings[0].catalysts == ("Er", "Ag")


def test_stability_joins_the_shortlist_and_the_front():
    rows = table(
        **{f"{metal}@N4": {"*H": g} for metal, g in {"Zn": 0.05, "Pt": 0.1, "Co": 0.3, "Ag": 0.4}.items()}
    )
    found = ranking(rows.assign(Ebind=[-1.5, -7.5, -7.9, -0.9]), "her")
    assert found["flags"].tolist() == ["dissolves", "", "", "sinters; dissolves"]
    assert found["pareto"].tolist() == [True, True, False, False]
    assert ranking(rows.assign(Ebind=[1.5, 7.5, 7.9, 0.9]), "her", where="stable == true").index[0] == "Pt@N4"


def test_the_hull_counts_in_any_unit_and_an_empty_cell_is_no_verdict():
    rows = table(A={"*H": 0.1}, B={"*H": 0.2}, C={"*H": 0.3}).assign(**{"E_hull (meV/atom)": [400, 20, None]})
    assert ranking(rows, "her")["stable"].tolist() == [False, True, pd.NA]
    assert ranking(rows, "her", hull_limit=0.5)["stable"]["A"]


def test_without_data_stability_is_said_not_to_be_assessed():
    result = sabatier.screen(table(A={"*H": 0.1}), reaction="her", energies="free")
    assert "stable" not in result.ranking
    assert "not assessed" in result.summary["stability"]["statements"][0]


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("metal,Ebind\nXx,3\n", [], "row 2.*'Xx'"),
        ("metal,Ebind\n,3\nPt,3\n", [], "row 2"),
        ("metal,Ebind\nPt,3\nPd,high\n", [], "row 3, column Ebind"),
        ("metal,Ebind\nPt,380\n", [], "kJ/mol"),
        ("metal,Ebind,Ec\nPt,3,0\n", [], "never zero"),
        ("metal,Ea\nPt,3\n", [], "Add `Ebind`"),
        ("Ebind,Ec\n3,4\n", [], "`metal`"),
        ("metal,Ebind,OH\nPt,3,1\n", [], "--energies"),
        ("metal,Ebind\nPt,3\n", ["--temperature", "0"], "temperature"),
        ("metal,Ebind\nPt,3\n", ["--lifetime", "long"], "not a time"),
    ],
)
def test_refusals(cli, tmp_path, text, options, message):
    (tmp_path / "atoms.csv").write_text(text)
    run = cli("stability", "atoms.csv", *options)
    assert run.status == 1
    assert pd.Series([run.err]).str.contains(message)[0], run.err


def test_a_study_keeps_its_temperature(cli):
    rows = table(**{"Pt@N4": {"*H": 0.1}}).assign(Ebind=4.0)
    result = sabatier.screen(rows, reaction="her", energies="free", sintering_temperature=1073)
    result.write("screened", report=False)
    found = cli("stability", "screened/study.toml", "--no-report", "--json").json
    assert (found["temperature"], found["stable"]) == (1073, 0)


def test_the_command_writes_its_table(cli, tmp_path):
    (tmp_path / "atoms.csv").write_text(
        "Single atoms\nMetal;Support;E_bind (kJ/mol)\n;;-\nPt;CeO2;-482,43\nAg;MgO;-9,6\n"
    )
    assert "Pt@CeO2" in cli("stability", "atoms.csv", "--temperature", "1073", "--out", "out").out
    found = pd.read_csv("out/stability.csv")
    assert found["diffusion_barrier"].tolist() == pytest.approx([0.636 * 25 / 6.4 - 0.203, 0], abs=1e-3)
    assert found["lifetime_s"][1] == pytest.approx(constants.h / (constants.k * 1073), rel=1e-6, abs=0)
