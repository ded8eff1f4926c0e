"""Energies of different methods are never subtracted."""

import pytest
from ase.build import molecule

from sabatier import InputError
from sabatier.collection import collect_molecules
from tests.collection.conftest import Tree
from tests.structures.models import cover, slab


def hubbard(*values):
    return {"LDAU": "T\n LDA+U is selected", "LDAUU": " ".join(map(str, values))}


def gas(name):
    return molecule(name, cell=[12] * 3)


def add_catalyst(tree, metal, species=("O", "OH"), prefix="", energy=-100, **tags):
    tree.add(f"{metal}/{prefix}bare", slab(metal), energy, **tags)
    for name in species:
        tree.add(f"{metal}/{prefix}{name}", cover(slab(metal), name), energy - 5, **tags)


@pytest.mark.parametrize(
    ("tags", "message"),
    [
        ({"GGA": "RP"}, "functional RPBE against PBE"),
        ({"ENCUT": 520}, "cut-off 520 eV against 400 eV"),
        ({"IVDW": 11}, "dispersion D3 against none"),
        (hubbard(0, 0, 4), "U of Pt 4 eV against 0 eV"),
        ({"potentials": {"Pt": "Pt_pv"}}, "pseudopotential of Pt PAW_PBE Pt_pv"),
        ({"potentials": {"O": "O_s"}}, "pseudopotential of O PAW_PBE O_s"),
    ],
)
def test_a_state_of_another_method_is_left_out_and_the_setting_named(tree, tags, message):
    add_catalyst(tree, "Pt")
    tree.add("Pt/OOH", cover(slab(), "OOH"), -120, **tags)
    assert tree.energies() == {"Pt": {"*": -100, "*O": -105, "*OH": -105}}
    assert message in tree.runs.loc["Pt/OOH", "reason"]
    assert message in tree.notes


def test_a_catalyst_of_another_functional_is_not_ranked_with_the_rest(tree):
    add_catalyst(tree, "Pt")
    add_catalyst(tree, "Pd", ["O"], GGA="RP")
    assert list(tree.energies()) == ["Pt"]
    assert "(Pd/O, Pd/bare). Its method is not that of the table: functional RPBE against PBE." in tree.notes
    tree.manifest('method = "Pd/bare"')
    assert list(tree.energies()) == ["Pd"]


def test_a_metals_potential_may_differ_between_catalysts_with_a_note(tree):
    add_catalyst(tree, "Pt")
    tree.add("small/bare", slab(size=2), -50, potentials={"Pt": "Pt_pv"})
    tree.add("small/O", cover(slab(size=2), "O"), -55, potentials={"Pt": "Pt_pv"})
    assert list(tree.energies()) == ["Pt", "small"]
    assert "differ in the pseudopotential of Pt" in tree.notes


def test_single_points_of_a_better_functional_win_only_if_they_are_complete(tree):
    for name, atoms in {"bare": slab(), "O": cover(slab(), "O"), "OH": cover(slab(), "OH")}.items():
        tree.add(name, atoms, -100, start=atoms)
        assert set(tree.energies().get("Pt", {"*": -100}).values()) == {-100}
        tree.add(f"{name}/hybrid", atoms, -150, LHFCALC="T")
    assert set(tree.energies()["Pt"].values()) == {-150}


def test_molecules_follow_the_method_of_the_surfaces(tree):
    add_catalyst(tree, "Pt", ["O"])
    tree.add("H2", gas("H2"), -6.7)
    for name in ("H2", "H2O", "CO2"):
        tree.add(f"other/{name}", gas(name), -20, ENCUT=600)
    found = tree.collect()
    assert found.molecules[["species", "energy"]].to_numpy().tolist() == [["H2", -6.7]]
    found.require_molecules(["H2", "N2"])
    with pytest.raises(InputError, match=r"other/H2O: .*cut-off 600 eV against 400 eV"):
        found.require_molecules(["H2", "H2O"])


def test_molecules_from_another_folder_must_share_the_method(tree, tmp_path):
    add_catalyst(tree, "Pt")
    method, gases = tree.collect().method, Tree(tmp_path / "gases")
    gases.add("a", gas("H2"), -7.0, GGA="RP")
    assert collect_molecules(gases.root).molecules["energy"].tolist() == [-7.0]
    with pytest.raises(InputError, match="functional RPBE against PBE"):
        collect_molecules(gases.root, method)
    gases.add("b", gas("H2"), -6.7)
    assert collect_molecules(gases.root, method).molecules["energy"].tolist() == [-6.7]
    with pytest.raises(InputError, match="no run of a molecule"):
        collect_molecules(tree.root)


def test_molecules_agree_among_themselves_in_what_the_surfaces_leave_open(tree):
    tree.add("CO", gas("CO"), -15)
    tree.add("CO2", gas("CO2"), -23)
    tree.add("CH4", gas("CH4"), -24, potentials={"C": "C_h"})
    assert collect_molecules(tree.root, {"functional": "PBE"}).molecules["species"].tolist() == ["CO", "CO2"]
