import numpy as np
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bulk, fcc111, fcc211, make_supercell, molecule
from ase.cluster import Octahedron
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sabatier import InputError, local_environment

COUNTS = ["shell1_count", "shell2_count", "shell3_count"]


def covered(adsorbate="H", site="fcc", height=0.9, size=(3, 3, 4)):
    """As ASE's builders leave it: the tags number the layers, so tag 2 is not the adsorbate."""
    slab = fcc111("Pt", size, a=3.92, vacuum=8)
    add_adsorbate(slab, adsorbate, height, site)
    return slab


def tagged(slab, added):
    atoms = slab + added
    atoms.set_tags([0] * len(slab) + [2] * len(added))
    return atoms


def ethylene_on_alloy():
    slab = fcc111("Pt", (2, 2, 3), a=3.92, vacuum=8)
    slab.symbols[[1, 6, 9]] = "Ni"
    lying = molecule("C2H4")
    lying.rotate(90, "y")
    lying.positions += slab.positions[[8, 9]].mean(axis=0) + np.array([0, 0, 1.95])
    return tagged(slab, lying)


def oxygen_on_a_step():
    slab = fcc211("Cu", (3, 2, 3), vacuum=8)
    slab.symbols[::4] = "Au"
    return tagged(slab, Atoms("O", [slab.positions[0] + (0.9, 1.28, 1.0)]))


@pytest.mark.parametrize(
    ("site", "height", "first", "second"),
    [("ontop", 1.55, 1, 9), ("bridge", 1.05, 2, 13), ("fcc", 0.9, 3, 15), ("hcp", 0.9, 3, 16)],
)
def test_shells_hold_each_periodic_image_once_even_in_the_smallest_cell(site, height, first, second):
    found = local_environment(covered("H", site, height, (1, 1, 4)), -1)
    assert found[COUNTS[:2]].tolist() == [first, second]
    assert found["shell1_mean_coordination"] == pytest.approx(9)


def test_an_atom_of_a_crystal_has_the_shells_of_a_cuboctahedron():
    found = local_environment(bulk("Cu"), 0)
    assert found[COUNTS].tolist() == [10 * shell**2 + 2 for shell in (1, 2, 3)]
    assert found.index.is_unique
    assert not found.filter(like="difference").any()


def test_differences_are_weighted_by_the_areas_of_faces():
    # The cell is a truncated octahedron: eight hexagons to the other element, six squares to its own.
    hexagons, squares = 8 * 1.5 * 3**0.5, 6
    found = local_environment(bulk("NiAl", "cesiumchloride", a=2.88), 0)
    assert found["site_difference_atomic_number"] == pytest.approx(15 * hexagons / (hexagons + squares))
    assert found["difference_mean_atomic_number"] == pytest.approx(found["site_difference_atomic_number"])


def test_a_surface_atom_is_described_without_the_adsorbate():
    atoms = covered()
    found = local_environment(atoms, 35)
    assert found["shell1_count"] == 9
    assert found["site_openness"] == pytest.approx(3 / 12)
    assert found.to_numpy() == pytest.approx(local_environment(atoms[:-1], 35).to_numpy())


def test_the_corner_of_a_particle_has_four_neighbours():
    particle = Octahedron("Au", 4)
    assert local_environment(particle, particle.positions[:, 2].argmax())["site_coordination"] == 4


def test_a_molecule_that_binds_through_two_atoms_has_both_as_its_site():
    found = local_environment(ethylene_on_alloy())
    names = ["adsorbate_anchors", "adsorbate_C", "adsorbate_H", "adsorbate_anchor_hydrogens", "shell1_count"]
    assert found[names].tolist() == [2, 2, 4, 2, 2]
    assert found[["shell1_min_atomic_number", "shell1_max_atomic_number"]].tolist() == [28, 78]


def test_physisorbed_and_desorbed_molecules_stay_finite():
    near, far = (covered(molecule("H2O"), "ontop", height) for height in (3.6, 9))
    assert local_environment(near)["shell1_min_distance"] == pytest.approx(3.6)
    found = local_environment(far, adsorbate=[36, 37, 38])
    assert np.isfinite(found).all()
    assert not found[COUNTS].any()


@settings(max_examples=20)
@given(st.integers(0, 2**31), st.sampled_from([ethylene_on_alloy, oxygen_on_a_step]), st.booleans())
def test_order_rotation_translation_supercell_and_vacuum_change_nothing(seed, build, rattled):
    atoms, random = build(), np.random.default_rng(seed)
    atoms.rattle(0.05 * rattled, seed=seed)
    moved = make_supercell(atoms, [[2, 1, 0], [0, 1, 0], [0, 0, 1]])
    moved.center(vacuum=random.uniform(4, 12), axis=2)
    moved.pbc = True
    moved.translate(random.normal(0, 20, 3))
    moved.wrap()
    turn = Rotation.random(rng=seed)
    moved.positions, moved.cell = turn.apply(moved.positions), turn.apply(moved.cell.array)
    found = local_environment(moved[random.permutation(len(moved))])
    assert found.to_numpy() == pytest.approx(local_environment(atoms).to_numpy(), rel=1e-6, abs=1e-6)


@pytest.mark.parametrize(
    ("atoms", "options", "message"),
    [
        (covered(), {"site": 37}, "no atom 37. Give a whole number from 0 to 36"),
        (covered(), {"site": 1.5}, "no atom 1.5"),
        (covered(), {"adsorbate": range(37)}, "no surface"),
        (covered()[:-1], {}, "no plain adsorbate"),
        (covered(site="ontop", height=0), {"site": 36}, "Atoms 36 and 27 are under 0.3 Å apart"),
        (Atoms("Pt", [[np.nan] * 3]), {"site": 0}, "not a number"),
        (Atoms("Pt", cell=[[3, 0, 0], [3, 0, 0], [0, 0, 3]], pbc=True), {"site": 0}, "cell is flat"),
        (bulk("Pt", a=0.392), {"site": 0}, "in Å"),
        (Atoms(), {"site": 0}, "no atoms"),
        ("POSCAR", {"site": 0}, "Give an ase.Atoms"),
    ],
)
def test_bad_input_is_refused(atoms, options, message):
    with pytest.raises(InputError, match=message):
        local_environment(atoms, **options)
