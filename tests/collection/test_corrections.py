import pytest
from ase.build import molecule
from ase.thermochemistry import HarmonicThermo
from ase.units import invcm

from sabatier.chemistry.thermo import gas_correction
from tests.structures.models import cover, slab

OXYGEN, SURFACE = [700.0, 400.0, 380.0], [200.0, 150.0, 120.0]
COVERED = cover(slab(), "O")


def helmholtz(modes, temperature=298.15):
    energy = HarmonicThermo([mode * invcm for mode in modes]).get_helmholtz_energy(temperature, verbose=False)
    return pytest.approx(energy, abs=1e-6)


@pytest.fixture
def tree(tree):
    tree.add("bare", slab(), -100)
    tree.add("O", COVERED, -105)
    return tree


def test_the_bare_surfaces_modes_are_ignored_where_only_the_adsorbate_moved(tree):
    tree.add("bare/freq", slab(), -101, modes=SURFACE)
    tree.add("O/freq", COVERED, -106, modes=OXYGEN, ENCUT=300)
    assert tree.energies(temperature=500) == {"Pt": {"*": -100, "*O": -105}}
    assert tree.rows.loc["Pt", "correction_*O"] == helmholtz(OXYGEN, 500)


def test_they_are_subtracted_where_surface_atoms_moved_too(tree):
    tree.add("O/freq", COVERED, -105, modes=OXYGEN + SURFACE)
    tree.collect()
    assert "correction_*O" not in tree.rows
    assert "It has 6 modes, but *O has 3" in tree.runs.loc["O/freq", "reason"]
    tree.add("bare/freq", slab(), -100, modes=SURFACE)
    tree.collect()
    assert tree.rows.loc["Pt", "correction_*O"] == helmholtz(OXYGEN)


def test_an_imaginary_mode_counts_as_the_floor_and_is_noted(tree):
    tree.add("O/freq", COVERED, -105, modes=[700, 20, -300])
    tree.collect()
    assert tree.rows.loc["Pt", "correction_*O"] == helmholtz([700, 50, 50])
    assert "O/freq (300i cm-1)" in tree.notes


def test_another_geometry_stands_in_only_until_the_lowest_has_its_own_run(tree):
    tree.add("elsewhere", cover(slab(), "O", 20), -104, modes=SURFACE)
    tree.collect()
    assert tree.rows.loc["Pt", "correction_*O"] == helmholtz(SURFACE)
    assert "another geometry" in tree.notes
    tree.add("O/freq", COVERED, -105, modes=OXYGEN)
    tree.collect()
    assert tree.rows.loc["Pt", "correction_*O"] == helmholtz(OXYGEN)


def test_a_molecule_has_a_free_energy_only_from_a_whole_frequency_run(tree):
    modes = [4300, 30, 20, 5, -10, -40]
    for name in ("H2", "H2O", "N2"):
        tree.add(name, molecule(name, cell=[12] * 3), -7)
    tree.add("H2/freq", molecule("H2", cell=[12] * 3), -8, modes=modes)
    tree.add("H2O/freq", molecule("H2O", cell=[12] * 3), -8, modes=[3800])
    free = tree.collect().molecules.set_index("species")["free_energy"]
    assert free.dropna().to_dict() == {"H2": pytest.approx(-7 + gas_correction("H2", [4300]))}
    assert "given 1 frequency." in tree.runs.loc["H2O/freq", "reason"]
