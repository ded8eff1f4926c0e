"""From `build single-atom --stability` to a verdict on each atom."""

import numpy as np
import pandas as pd
import pytest
from ase import Atom
from ase.build import fcc111
from ase.data import atomic_numbers, chemical_symbols

import sabatier
from examples.toy_runs import write_run
from sabatier import InputError
from sabatier.chemistry.elements import NONMETALS
from sabatier.structures.bonds import neighbours
from sabatier.structures.builders.references import crystal, free_atom
from sabatier.structures.builders.supports import SUPPORTS
from sabatier.structures.geometry import cut_at_vacuum
from sabatier.workflows.build import build_single_atom
from tests.structures.builders.checks import rows

METALS = [symbol for symbol in chemical_symbols[3:84] if symbol not in NONMETALS]


def test_emt_carries_single_atoms_from_build_to_a_verdict(cli):
    support = fcc111("Al", (3, 3, 2), vacuum=7)
    support.append(Atom("X", support.positions[0] + (0, 0, 4.4)))
    support.write("Al111.extxyz", write_info=False)
    build = "build single-atom --metals Cu Pt --supports Al111.extxyz --reaction her --out atoms --no-sheet"
    assert "Add --stability" in cli(*build.split()).out
    cli("run", "atoms", "--code", "emt")
    cli(*build.split(), "--stability")
    done = cli("run", "atoms", "--code", "emt", "--json").json
    assert (done["done"], done["reused"]) == (10, 5)

    energy = {run["id"]: run["energy"] for run in done["runs"]}
    found = pd.DataFrame(cli("collect", "atoms", "--json").json["energies"]).set_index("metal")
    # EMT is fitted to these cohesive energies.
    assert found["Ec"].to_dict() == pytest.approx({"Cu": 3.51, "Pt": 5.85}, abs=0.03)
    assert found["Ebind"]["Pt"] == pytest.approx(
        energy["Pt-Al111_bare"] - energy["Al111_empty"] - energy["atom_Pt"]
    )
    ranking = sabatier.screen("atoms", reaction="her").ranking
    assert ranking[["stability_margin", "dissolution_potential", "stable"]].notna().all(axis=None)


def test_collect_finds_the_references_of_each_support(tmp_path):
    built = build_single_atom(["Cu", "Y"], SUPPORTS, adsorbates="H", stability=True)
    for atoms in built.structures():
        energy = -float(len(atoms))
        write_run(tmp_path / atoms.info["id"], atoms, energy)
    found = sabatier.collect(tmp_path, workers=1).energies
    emptied = found["path_*"].str.extract(r"-(.*)_bare")[0] + "_empty"
    assert found["support_run"].dropna().tolist() == emptied.tolist()
    assert len(found) == 12


def test_the_references_leave_the_catalysts_as_they_were():
    plain, full = (build_single_atom("Zn", "bn", adsorbates="H", stability=flag) for flag in (False, True))
    assert list(full.structures())[: len(plain)] == list(plain.structures())
    assert full.labels["id"].tolist()[len(plain) :] == ["BN_empty", "atom_Zn", "bulk_Zn"]
    ((_, support),) = rows(full, "support")
    moved = support.positions[:, 2] > support.positions[:, 2].min() + 0.05
    assert support[moved].get_chemical_formula() == "N3"
    assert np.array_equal(support.get_initial_magnetic_moments() > 0, moved)


def test_each_metal_is_a_crystal_and_its_atom_has_a_possible_spin():
    for metal in METALS:
        assert cut_at_vacuum(crystal(metal)).pbc.all()
        assert free_atom(metal).get_initial_magnetic_moments()[0] % 2 == atomic_numbers[metal] % 2


@pytest.mark.parametrize(
    ("metal", "partners", "bond", "unpaired"),
    [("Fe", 8, 2.48, 4), ("W", 8, 2.74, 4), ("Pt", 12, 2.77, 2), ("Ru", 12, 2.65, 4), ("Ge", 4, 2.45, 2)],
)
def test_crystals_and_atoms_are_the_measured_ones(metal, partners, bond, unpaired):
    lengths = neighbours(crystal(metal), 1.08 * bond, np.array([0])).lengths
    assert (len(lengths), lengths.min()) == (partners, pytest.approx(bond, rel=0.025))
    assert crystal(metal).get_initial_magnetic_moments().any() == (metal == "Fe")
    assert free_atom(metal).get_initial_magnetic_moments().tolist() == [unpaired]


def test_references_that_collect_could_not_use_are_refused():
    with pytest.raises(InputError, match="--stability needs an adsorbate"):
        build_single_atom("Fe", stability=True)
