import numpy as np
import pandas as pd
import pytest
from ase.neighborlist import neighbor_list

from sabatier import InputError
from sabatier.workflows.build import build_alloy
from tests.structures.builders.checks import bare, rows, site_counts


def test_each_pair_gives_three_alloys_with_the_published_counts_of_sites():
    counts = site_counts(build_alloy(["Pt", "Ni"], adsorbates=["H"]))
    assert counts == {"Pt": 4, "Ni": 4, "Pt3Ni": 9, "NiPt": 10, "Ni3Pt": 9}


def test_the_counts_do_not_depend_on_the_cell_or_on_the_sizes_of_the_metals():
    counts = site_counts(build_alloy(["La", "Co"], size=(4, 2), layers=4, adsorbates=["OOH"]))
    assert counts == {"La": 4, "Co": 4, "La3Co": 9, "CoLa": 10, "Co3La": 9}


@pytest.mark.parametrize(("name", "like"), [("Pt3Ni", {"Pt": 8, "Ni": 0}), ("NiPt", {"Pt": 4, "Ni": 4})])
def test_the_order_is_l12_or_l10(name, like):
    slab = bare(build_alloy(["Pt", "Ni"], layers=6))[name]
    first, second = neighbor_list("ij", slab, 3.0)
    alike = np.bincount(first[slab.numbers[first] == slab.numbers[second]], minlength=len(slab))
    assert alike[4:-4].tolist() == [like[symbol] for symbol in slab.symbols[4:-4]]


def test_layers_vacuum_and_moments():
    slab = bare(build_alloy(["Fe", "Pt"], layers=4, vacuum=12))["FePt"]
    heights = slab.positions[:, 2]
    assert slab.cell[2, 2] - np.ptp(heights) == pytest.approx(12)
    assert sorted(slab.constraints[0].index) == np.flatnonzero(heights < heights.mean()).tolist()
    assert ((slab.get_initial_magnetic_moments() > 2) == (slab.symbols == "Fe")).all()
    assert not bare(build_alloy("Pt", fixed_layers=0))["Pt"].constraints


def test_a_given_constant_enters_the_alloys_unless_they_have_their_own():
    built = build_alloy(["Pt", "Ni"], lattice_constants={"Pt": 4.0, "Ni": 3.6, "NiPt": 3.7})
    edges = {name: slab.cell[0, 0] / np.sqrt(2) for name, slab in bare(built).items()}
    assert edges == pytest.approx({"Pt": 4.0, "Ni": 3.6, "Pt3Ni": 3.9, "NiPt": 3.7, "Ni3Pt": 3.7})


def test_names_and_lattice_constants_agree_with_published_dft(shared):
    labels = pd.read_csv(shared / "structures" / "mamun-bimetallic" / "labels.csv")
    published = labels.drop_duplicates("group").set_index("group")
    ours = build_alloy(sorted({*published["A"]})).labels.set_index("group").loc[published.index]
    errors = (ours["a"] - np.cbrt(published["a"] ** 2 * published["c"])).abs()
    assert (ours["lattice"] == published["lattice"]).all()
    assert errors.mean() < 0.08


def test_an_atom_stands_at_the_sum_of_covalent_radii_over_the_site_that_its_label_names():
    for row, atoms in rows(build_alloy("Pt", adsorbates="O"), "adsorbate"):
        distances = atoms.get_distances(-1, range(12), mic=True)
        site = [int(atom) for atom in row.site_atoms.split()]
        assert distances[site] == pytest.approx(1.36 + 0.66)
        assert np.flatnonzero(distances < 2.1).tolist() == sorted(site)


def test_random_alloys_have_the_composition_asked_for_and_can_be_extended():
    def slabs(metals, fractions, count, seed):
        return bare(build_alloy(metals, random=count, fractions=fractions, seed=seed))

    few, more = slabs(["Pt", "Ru", "Ir"], [2, 1, 1], 2, 0), slabs(["Ir", "Ru", "Pt"], [1, 1, 2], 5, 0)
    assert list(few) == ["Ir9Pt18Ru9-0-0", "Ir9Pt18Ru9-0-1"]
    assert all(slab == more[name] for name, slab in few.items())
    others = slabs(["Pt", "Ru", "Ir"], [2, 1, 1], 2, 1)
    assert len({str(slab.symbols) for slab in (*more.values(), *others.values())}) == 7
    assert {slab.get_chemical_formula() for slab in more.values()} == {"Ir9Pt18Ru9"}


def test_every_site_of_a_random_alloy_is_distinct():
    built = build_alloy(["Ag", "Ir", "Pd", "Pt", "Ru"], random=1, adsorbates="O")
    kinds = built.labels["site"].str.split().str[0].value_counts().to_dict()
    assert kinds == {"bridge": 27, "top": 9, "fcc": 9, "hcp": 9}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metals": []}, "no metals"),
        ({"metals": ["Pt", "Si"]}, "'Si' is not a metal"),
        ({"size": (3, 3)}, "even numbers"),
        ({"size": (0, 2)}, "sizes of 1 or more"),
        ({"size": (10**12, 10**12)}, "the limit is 2,000"),
        ({"layers": 1}, "--layers 2 or more"),
        ({"fixed_layers": 3}, "fewer --fixed-layers"),
        ({"vacuum": float("nan")}, "Give 8 to 100"),
        ({"sites": ["atop"]}, "Did you mean top"),
        ({"lattice_constants": {"PtCu": 3.8}}, "PtCu, which is not built"),
        ({"lattice_constants": {"Pt": 7.4}}, "far from the expected 3.97"),
        ({"fractions": [1, 1]}, "Add --random"),
        ({"random": 0}, "--random 1 or more"),
        ({"random": 1, "fractions": [1]}, "one positive number for each"),
        ({"random": 1, "fractions": [1000, 1]}, "no room for Ni"),
        ({"random": 10**9}, "the limit is 500,000"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        build_alloy(**{"metals": ["Pt", "Ni"], **options})
