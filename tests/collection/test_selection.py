"""Which run gives each energy, and why the others do not."""

import pytest

from tests.structures.models import cover, slab

BARE = slab()
OOH = cover(BARE, "OOH")


def shifted(atoms, chosen, step):
    atoms = atoms.copy()
    atoms.positions[chosen] += step
    return atoms


@pytest.fixture
def tree(tree):
    tree.add("bare", BARE, -100)
    tree.add("good", cover(BARE, "OOH", 20), -110)
    return tree


def test_the_lowest_configuration_wins_and_the_others_are_listed(tree):
    tree.add("better", OOH, -110.25)
    assert tree.energies()["Pt"]["*OOH"] == -110.25
    assert tree.rows.loc["Pt", "path_*OOH"] == "better/OUTCAR"
    assert tree.runs.loc["good", ["status", "reason"]].tolist() == [
        "higher",
        "It lies 0.250 eV above better.",
    ]


@pytest.mark.parametrize(
    ("atoms", "options", "reason"),
    [
        (cover(BARE, "O + OH"), {"start": OOH}, "split: *OOH became *O + *OH"),
        (cover(BARE, "O + OH"), {}, "split, or there are several"),
        (shifted(OOH, slice(27, 30), (0, 0, 3)), {"start": OOH}, "desorbed"),
        (shifted(OOH, slice(26, 30), (0, 0, 2.2)), {}, "reconstructed"),
        (shifted(OOH, slice(18, 30), (1.4, 0.8, 1.5)), {"start": OOH}, "reconstructed"),
        (OOH, {"start": OOH, "converged": False}, "without converging"),
        (OOH, {"converged": False}, "cut off"),
        (OOH, {"modes": [500] * 8}, "frequency run"),
        (OOH, {"ICHARG": 11}, "for the DOS alone"),
    ],
)
def test_an_unsound_run_loses_however_low_it_is(tree, atoms, options, reason):
    tree.add("bad", atoms, -120, **options)
    assert tree.energies() == {"Pt": {"*": -100, "*OOH": -110}}
    assert reason in tree.runs.loc["bad", "reason"]


def test_hydrogen_beneath_the_surface_is_not_an_adsorbate(tree):
    atoms = cover(BARE, "H")
    atoms.positions[-1] = BARE.positions[0] + (0, 0, 1.5 * 3.92 / 3**0.5)
    tree.add("sunk", atoms, -104)
    assert "*H" not in tree.energies()["Pt"]
    assert "sank" in tree.runs.loc["sunk", "reason"]


def test_a_species_with_no_sound_run_keeps_an_empty_column(tree):
    tree.add("CO", cover(BARE, "CO"), -115, converged=False)
    tree.collect()
    assert tree.rows["*CO"].isna().all()


def test_a_move_or_an_isomerisation_is_kept_and_noted(tree):
    tree.add("O", cover(BARE, "O", offset=(1.386, 0, 1.45)), -105, start=cover(BARE, "O"))
    tree.add("CHO", cover(BARE, "CHO"), -118, start=cover(BARE, "COH"))
    assert tree.energies() == {"Pt": {"*": -100, "*O": -105, "*CHO": -118, "*OOH": -110}}
    assert "*O on Pt moved from top Pt to bridge Pt-Pt" in tree.notes
    assert tree.runs.loc["CHO", "remarks"] == "changed from *COH to *CHO"


def test_the_static_run_follows_the_last_of_several_relaxations(tree):
    first, second = (shifted(OOH, -1, (0, step, 0)) for step in (0.2, 0.1))
    tree.add("rough", second, -113, start=first)
    tree.add("fine", OOH, -112, start=second)
    tree.add("static", OOH[::-1], -111)
    assert tree.energies()["Pt"]["*OOH"] == -111
    assert tree.runs.loc[["rough", "fine"], "status"].tolist() == ["superseded"] * 2


def test_a_split_is_traced_back_through_a_restart(tree):
    split = cover(BARE, "O + OH")
    halfway = shifted(split, -1, (0, 0, 0.1))
    tree.add("first", halfway, -119, start=OOH, converged=False)
    tree.add("second", split, -120, start=halfway)
    tree.collect()
    assert "*OOH became" in tree.runs.loc["second", "reason"]


def test_a_static_run_does_not_rescue_an_unconverged_relaxation(tree):
    tree.add("relax", OOH, -112, start=shifted(OOH, -1, 0.1), converged=False)
    tree.add("static", OOH, -112)
    assert tree.energies()["Pt"]["*OOH"] == -110
    assert "relax, which did not converge" in tree.runs.loc["static", "reason"]


def test_an_unconverged_bare_surface_gives_no_row(tree):
    tree.add("bare", BARE, -100, start=BARE, converged=False)
    assert tree.energies() == {}
    assert tree.runs.loc["good", "reason"] == "Its bare surface has no usable run: see bare."


def test_the_lowest_of_two_bare_minima_is_the_reference(tree):
    tree.add("buckled", shifted(BARE, -1, (0, 0, 0.3)), -100.5)
    assert tree.energies() == {"Pt": {"*": -100.5, "*OOH": -110}}


def test_runs_on_the_same_mesh_are_paired_first(tree):
    tree.add("bare-dos", BARE, -101, mesh="9 9 1")
    tree.add("coarse", OOH, -112, mesh="1 1 1")
    assert tree.energies() == {"Pt": {"*": -100, "*OOH": -110}}
    assert "k-point mesh" in tree.runs.loc["coarse", "reason"]


def test_the_only_run_of_a_species_is_left_out_if_its_mesh_differs_in_the_same_cell(tree):
    tree.add("O", cover(BARE, "O"), -107, mesh="1 1 1")
    assert tree.energies() == {"Pt": {"*": -100, "*OOH": -110}}
    assert tree.runs.loc["O", "reason"].endswith("1x1x1 against 4x4x1.")


@pytest.mark.parametrize(("relaxed", "energy"), [(False, -110), (True, -112)])
def test_another_cell_counts_only_if_the_run_relaxed_into_it(tree, relaxed, energy):
    strained = OOH.copy()
    strained.set_cell(OOH.cell * 1.01, scale_atoms=True)
    tree.add("strained", strained, -112, start=OOH if relaxed else strained)
    assert tree.energies()["Pt"]["*OOH"] == energy


def test_a_magnetic_surface_is_not_paired_with_a_run_without_spin(tree):
    tree.add("bare", BARE, -100, moment=16.0)
    tree.add("quenched", OOH, -109, moment=2.0)
    assert tree.energies()["Pt"]["*OOH"] == -109
    assert "no spin against a magnetic surface" in tree.runs.loc["good", "reason"]
    assert "moment jumps" in tree.notes
