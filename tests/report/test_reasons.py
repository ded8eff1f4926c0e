"""Why the leader wins, on tables whose answer follows from a formula."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sabatier
from sabatier.report.catalysts import Catalysts
from sabatier.report.page.verdict import verdict_on
from tests.report.tables import hydrogen, nitrides, oxides


def screened(table, reaction, **options):
    return sabatier.screen(table, reaction=reaction, energies="free", **options)


def test_it_names_the_deciding_energy_and_counts_both_sides_of_the_volcano():
    result = screened(hydrogen({"Pt": -0.05, "tied": 0.055, "Ni": -0.3, "Cu": 0.4, "Au": 0.6}), "her")
    assert result.why[0].startswith("It beats Ni by 0.25 V: it binds *H 0.25 eV more weakly, which eases *H")
    assert result.why[1] == "Of the 3 behind it, 2 bind *H too weakly and 1 binds *H too strongly."
    assert result.summary["why"] == result.why


def test_of_two_energies_in_a_step_it_names_the_one_that_helps():
    table = pd.DataFrame({"catalyst": ["a", "b"], "*OH": [1.4, 1.5], "*O": [3.0, 3.4], "*OOH": [4.6, 4.7]})
    assert screened(table, "oer").why == [
        "It beats b by 0.30 V: it binds *O 0.40 eV more strongly, which eases *OH -> *O."
    ]


def test_a_step_off_the_leaders_route_is_said_to_be_avoided():
    table = nitrides().assign(**{"*NNH": 0.0, "*NHNH": [2.5, 0.9], "*NNH2": [0.1, 2.5]})
    assert "It beats turns by" in (why := screened(table, "nrr").why[0])
    assert "its route avoids *NNH -> *NHNH" in why


def test_there_is_no_reason_among_equals():
    assert screened(hydrogen({"a": 0.1, "b": -0.1}), "her").why == []


def test_a_leader_just_above_the_apex_is_not_told_to_move():
    analysis = sabatier.screen(Path(__file__).parents[2] / "examples/orr.csv", reaction="orr").analysis
    assert analysis.ranking["direction"][0] == "already above the apex"
    assert verdict_on(Catalysts(analysis)).why[-1].text == "It is as good as the apex."


def test_a_row_with_no_energy_of_its_own_route_has_no_rank():
    table = oxides().assign(**{"*H": lambda rows: 0.3 * rows["*OH"]})
    table.loc[6, ["*OH", "*O", "*OOH"]] = np.nan
    table.loc[5, ["*O", "*OOH"]] = np.nan
    ranking = screened(table, "oer").ranking.set_index("catalyst")
    assert ranking.index[ranking["rank"].isna()].tolist() == ["oxide-6"]
    assert "every energy on its route is missing" in ranking["flags"]["oxide-6"]


def test_a_cover_that_is_level_with_the_bare_site_is_not_the_resting_state():
    table = oxides(40).query("`*OH` < 0.8")
    assert set(screened(table, "orr").ranking.query("limiting_step_number == 4")["resting_state"]) == {"*"}


def test_the_statement_gives_the_shifts_and_credits_only_what_was_used():
    statements = sabatier.check(hydrogen({"Pt": -0.3}), energies="electronic").basis.statements
    assert statements[-1].endswith("ΔG − ΔE is +0.24 eV for *H.")


def test_diagrams_of_chosen_catalysts():
    result = screened(oxides(), "oer")
    compared = result.figures.numbers["free-energy-compared"].groupby("catalyst")["free_energy"]
    rises = compared.apply(lambda levels: levels.diff().max())
    assert len(rises) == 4
    assert rises.tolist() == pytest.approx(result.ranking.set_index("catalyst")["overpotential"][rises.index])

    (axes,) = result.diagram("oxide-0", potential=1.0).axes
    assert axes.lines[0].get_ydata()[::2] == pytest.approx([0, -0.75, -1.4, 0.45, 0.92], abs=0.005)
    with pytest.raises(sabatier.InputError, match="Did you mean oxide-1"):
        result.diagram("oxide 1")
    with pytest.raises(sabatier.InputError, match="a diagram for each route"):
        screened(nitrides(), "nrr").diagram("far", "turns")
