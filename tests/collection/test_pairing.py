"""Which run is a bare surface, and which adsorbate lies on which."""

import numpy as np
import pytest
from ase import Atoms
from ase.build import bulk, graphene, mx2
from ase.cluster import Octahedron
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.collection.conftest import Tree
from tests.structures.models import cover, oxide, scramble, sheet, slab, top_atom


def without(atoms, index):
    return atoms[np.arange(len(atoms)) != index % len(atoms)]


def add_series(tree, name, bare, energy, species=("O", "OH", "OOH"), **where):
    """Add a surface with its adsorbates, and return the row that it should give."""
    tree.add(f"{name}/bare", bare, energy)
    for step, adsorbate in enumerate(species, start=1):
        tree.add(f"{name}/{step}", cover(bare, adsorbate, **where), energy - step)
    return {"*": energy} | {f"*{adsorbate}": energy - step for step, adsorbate in enumerate(species, start=1)}


def test_isomers_get_their_own_columns(tree):
    species = ("CHO", "COH", "COOH", "OCHO", "OCH3", "CH2OH", "N2", "N*N")
    assert {
        "Cu": add_series(tree, "Cu", slab("Cu").copy(), -100, species, offset=(0, 0, 1.9))
    } == tree.energies()


@settings(max_examples=8)
@given(seed=st.integers(0, 2**16))
def test_folder_names_order_and_wrapping_change_no_number(tmp_path_factory, seed):
    tree = Tree(tmp_path_factory.mktemp("runs"))
    names = iter(np.random.default_rng(seed).permutation(8))
    for bare, energy in ((slab(), -100), (sheet(), -200)):
        for step, atoms in enumerate([bare, *(cover(bare, name) for name in ("O", "OH", "OOH"))]):
            tree.add(str(next(names)), scramble(atoms, seed + step), energy - step)
    assert tree.energies() == {
        "Pt": {"*": -100, "*O": -101, "*OH": -102, "*OOH": -103},
        "Fe@C26N4": {"*": -200, "*O": -201, "*OH": -202, "*OOH": -203},
    }


def test_sheets_that_differ_by_a_metal_an_n_or_a_vacancy_are_separate_catalysts(tree):
    perfect = graphene(size=(4, 4, 1), vacuum=8.0)
    perfect.pbc = True
    doped = perfect.copy()
    doped.symbols[10] = "N"
    sheets = {
        "FeN4": sheet(),
        "CoN4": sheet("Co"),
        "FeN3": sheet(nitrogens=3),
        "FeN3-vacancy": without(sheet(), top_atom(sheet(), "N")),
        "N4": without(sheet(), -1),
        "graphene": perfect,
        "vacancy": without(perfect, 10),
        "doped": doped,
    }
    expected = {
        name: add_series(tree, name, bare, -100.0 * n, ("N", "O", "OH", "CO", "N2"), offset=(0, 0, 1.6))
        for n, (name, bare) in enumerate(sheets.items())
    }
    assert tree.energies() == expected
    assert tree.rows.loc["CoN4", ["metal", "support"]].tolist() == ["Co", "C26N4"]


def test_alloys_of_one_formula_keep_their_own_adsorbates(tree):
    expected = {}
    for n, nickels in enumerate([(25, 26), (16, 26), (0, 26), (0, 1)]):
        bare = slab()
        bare.symbols[list(nickels)] = "Ni"
        expected[f"alloy{n}"] = add_series(tree, f"alloy{n}", bare, -100.0 - 10 * n)
    assert tree.energies() == expected


def test_strained_slabs_are_separate_catalysts(tree):
    expected = {}
    for percent in (0, 1):
        bare = slab()
        bare.set_cell(bare.cell * [[1 + percent / 100], [1 + percent / 100], [1]], scale_atoms=True)
        expected[f"strain{percent}"] = add_series(tree, f"strain{percent}", bare, -100.0 + 10 * percent)
    assert tree.energies() == expected


def test_an_oxide_with_and_without_a_vacancy_is_two_catalysts(tree):
    expected = {
        name: add_series(tree, name, bare, energy, atom=top_atom(bare, "Mg"))
        for name, bare, energy in [
            ("perfect", oxide(), -200),
            ("vacancy", without(oxide(), top_atom(oxide(), "O")), -190),
        ]
    }
    assert tree.energies() == expected


def test_oxygen_that_completes_an_oxide_is_an_adsorbate_where_oh_and_ooh_take_its_place(tree):
    site = top_atom(oxide(), "O")
    bare = without(oxide(), site)
    offset = oxide().positions[site] - bare.positions[0]
    assert {"MgO": add_series(tree, "MgO", bare, -190, atom=0, offset=offset)} == tree.energies()


def test_a_sulfide_is_not_its_vacancy_with_sulfur_adsorbed(tree):
    perfect = mx2(size=(3, 3, 1), vacuum=8.0)
    perfect.pbc = True
    expected = {
        name: add_series(tree, name, bare, energy, ["H"], atom=1, offset=(0, 0, 1.75))
        for name, bare, energy in [("perfect", perfect, -200), ("vacancy", without(perfect, 13), -190)]
    }
    assert tree.energies() == expected


def test_an_overlayer_is_a_catalyst_beside_its_clean_metal(tree):
    expected = {
        "clean": add_series(tree, "clean", slab(), -100),
        "covered": add_series(tree, "covered", cover(cover(slab(), "O", 18), "O", 22), -120, atom=26),
    }
    assert tree.energies() == expected


def test_a_split_ooh_does_not_make_a_surface_of_o(tree):
    bare = cover(cover(slab(), "O", 18), "O", 22)
    expected = add_series(tree, "covered", bare, -120, ("O", "OH"), atom=25)
    tree.add("covered/split", cover(bare, "O + OH", 25), -130)
    assert tree.energies() == {"covered": expected}
    assert "*O + *OH" in tree.runs.loc["covered/split", "reason"]


def test_a_smaller_bare_cell_is_scaled_and_cells_of_two_sizes_share_a_row(tree):
    tree.add("bare", slab(size=1), -10, mesh="12 12 1")
    tree.add("small", cover(slab(size=2), "O"), -45, mesh="6 6 1")
    tree.add("large", cover(slab(size=3), "OH"), -97, mesh="4 4 1")
    assert tree.energies() == {"Pt": {"*": -90, "*O": -95, "*OH": -97}}
    assert "different sizes" in tree.notes
    assert "k-point" not in tree.notes


def test_a_bare_cell_of_the_same_size_is_preferred(tree):
    tree.add("small", slab(size=1), -10)
    expected = add_series(tree, "Pt", slab(), -91)
    assert tree.energies() == {"Pt": expected}
    assert tree.runs.loc["small", "reason"] == "No run holds an adsorbate on this surface."


@pytest.mark.parametrize("bare", [slab(), sheet()], ids=["metal", "sheet"])
def test_without_the_bare_run_o_does_not_pass_for_the_surface(tree, bare):
    for name in ("O", "OH", "OOH"):
        tree.add(name, cover(bare, name), -100)
    assert tree.energies() == {}
    assert "seems to carry *O itself" in tree.runs.loc["OH", "reason"]


def test_clusters_are_catalysts_but_crystals_and_atoms_are_not(tree):
    cluster = Octahedron("Pt", 2)
    cluster.center(vacuum=8)
    expected = add_series(tree, "Pt6", cluster, -30, atom=cluster.positions[:, 2].argmax())
    tree.add("crystal", bulk("Pt"), -6)
    tree.add("atom", Atoms("Pt", cell=[12] * 3), -0.5)
    assert tree.energies() == {"Pt6": expected}
    assert tree.runs.loc[["crystal", "atom"], "role"].tolist() == ["bulk", "atom"]


def test_names_are_unique_whatever_the_folders(tree):
    add_series(tree, "111/Pt", slab(), -100)
    add_series(tree, "small/Pt", slab(size=2), -50)
    for n, nickels in enumerate([(25, 26), (0, 26)]):
        bare = slab()
        bare.symbols[list(nickels)] = "Ni"
        add_series(tree, str(n), bare, -100)
    assert list(tree.energies()) == ["111/Pt", "Ni2Pt25 (0/bare)", "Ni2Pt25 (1/bare)", "small/Pt"]


@pytest.mark.parametrize("layout", ["{state}/{name}/relax", "{name}_{state}"])
def test_surfaces_of_one_formula_are_named_by_what_their_paths_share(tree, layout):
    for name, bare in (("Pt-2x2", slab(size=2)), ("Pt-3x3", slab())):
        tree.add(layout.format(name=name, state="clean"), bare, -len(bare))
        tree.add(layout.format(name=name, state="O"), cover(bare, "O"), -len(bare) - 5)
    assert tree.energies() == {"Pt-2x2": {"*": -12, "*O": -17}, "Pt-3x3": {"*": -27, "*O": -32}}


def test_oxygen_on_an_oxide_does_not_pass_for_the_missing_bare_run(tree):
    bare = oxide()
    for step, name in enumerate(("O", "OH", "OOH")):
        tree.add(name, cover(bare, name, top_atom(bare, "Mg")), -100 - step)
    assert tree.energies() == {}
    assert tree.runs["reason"].str.contains("No run holds its bare surface").all()
