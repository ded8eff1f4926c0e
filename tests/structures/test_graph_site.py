import numpy as np
import pytest
from ase import Atoms
from ase.build import add_adsorbate, bcc110, fcc100, fcc111, fcc211, graphene
from hypothesis import given, settings
from hypothesis import strategies as st

from sabatier.structures.graph_site import COUNTS, MEASURES, SHELLS, surroundings

HYDROXYL = Atoms("OH", [(0, 0, 0), (0.8, 0.3, 0.45)])


def covered(slab, site, adsorbate="O", height=1.5):
    slab, count = slab.copy(), len(slab)
    add_adsorbate(slab, adsorbate, height, site)
    slab.set_tags([0] * count + [2] * (len(slab) - count))
    return slab


def alloy(layers=3, a=3.9):
    slab = fcc111("Pt", (2, 2, layers), a=a, vacuum=8)
    slab.symbols[[-1, -6, -11]] = "Ni"
    return slab


def described(atoms):
    found = surroundings([atoms])
    return found.amounts, dict(zip(MEASURES, found.measures[0], strict=True))


def assert_alike(first, second, measures=MEASURES, tolerance=1e-4):
    (amounts, values), (other_amounts, others) = described(first), described(second)
    np.testing.assert_allclose(amounts, other_amounts, atol=tolerance)
    assert [values[name] for name in measures] == pytest.approx(
        [others[name] for name in measures], abs=tolerance
    )


@pytest.mark.parametrize(
    ("slab", "site", "atoms", "bonds", "below"),
    [
        (fcc111, "ontop", 1, 9, 3),
        (fcc111, "bridge", 2, 9, 3),
        (fcc111, "fcc", 3, 9, 3),
        (fcc100, "hollow", 4, 8, 4),
        (bcc110, "ontop", 1, 10, 4),
    ],
)
def test_sites_have_their_textbook_coordination(slab, site, atoms, bonds, below):
    amounts, measures = described(covered(slab("Fe", (3, 3, 4), a=2.9 if slab is bcc110 else 3.6), site))
    assert measures["site atoms"] == pytest.approx(atoms)
    assert measures["coordination"] == pytest.approx(bonds**2 / 18, abs=0.01)
    assert amounts[1, SHELLS.index("below")] == pytest.approx(below / 3, abs=0.05)


def test_only_an_hcp_hollow_has_an_atom_right_below():
    slab = fcc111("Pt", (3, 3, 3))
    hcp, fcc = (described(covered(slab, site))[0][1, SHELLS.index("close below")] for site in ("hcp", "fcc"))
    assert hcp > fcc + 0.05


def test_the_foot_of_a_step_has_neighbours_above():
    slab = fcc211("Cu", (3, 3, 3), vacuum=8)
    edge, _, foot = (slab.positions[np.argsort(-slab.positions[:, 2])[row]] for row in (0, 3, 6))
    above = []
    for place in (edge, foot):
        atoms = slab + Atoms("H", [place + np.array([0, 0, 1.5])], tags=[2])
        above.append(described(atoms)[0][1, SHELLS.index("above")])
    assert above[0] == pytest.approx(0, abs=1e-6)
    assert above[1] > 0.05


@settings(max_examples=20)
@given(st.sampled_from(["ontop", "bridge", "fcc", "hcp"]), st.floats(0.8, 2.4), st.floats(3.5, 5.2))
def test_the_shells_depend_neither_on_the_height_nor_on_the_lattice_constant(site, height, a):
    usual, other = covered(alloy(), site, HYDROXYL), covered(alloy(a=a), site, HYDROXYL, height)
    assert_alike(usual, other, COUNTS, tolerance=0.03)


@pytest.mark.parametrize("site", ["ontop", "bridge", "fcc", "hcp"])
def test_a_wider_or_thicker_slab_is_the_same_surface(site):
    small = covered(alloy(), site, HYDROXYL)
    assert_alike(small, small[:-2].repeat((3, 2, 1)) + small[-2:])
    assert_alike(small, small.repeat((2, 3, 1)))
    thick = alloy(layers=6)
    assert_alike(small, covered(thick, site, HYDROXYL))


def test_a_small_move_changes_little():
    atoms, found = covered(alloy(), "ontop"), []
    for _ in range(60):  # from the top site, past the hollow
        atoms.positions[-1] += (0.026, 0.015, -0.005)
        found.append(atoms.copy())
    amounts = surroundings(found).amounts.reshape(60, -1)
    assert np.abs(amounts[-1] - amounts[0]).max() > 0.5
    assert np.abs(np.diff(amounts, axis=0)).max() < 0.25


def test_a_broken_adsorbate_keeps_its_formula():
    whole = covered(fcc111("Pt", (4, 4, 3)), "fcc", Atoms("OOH", [(0, 0, 0), (1, 0, 1), (1, 0.9, 1.3)]))
    broken = whole.copy()
    broken.positions[-2:] += (1.8, 0, -1)
    shell = SHELLS.index("adsorbate")
    np.testing.assert_allclose(
        described(broken.repeat((2, 1, 1)))[0][:, shell], described(whole)[0][:, shell]
    )
    assert described(broken)[1]["anchors"] == pytest.approx(np.log(2), abs=0.01)


def test_a_flat_sheet_lies_beside_its_site():
    sheet = graphene(size=(4, 4, 1), vacuum=8)
    amounts, measures = described(sheet + Atoms("H", [sheet.positions[0] - (0, 0, 1.1)], tags=[2]))
    assert amounts[1, SHELLS.index("beside")] == pytest.approx(3 / 5)
    assert measures["height"] == pytest.approx(1.1, abs=0.03)


@pytest.mark.parametrize("height", [0, 30])
def test_a_lone_metal_atom_or_a_lost_adsorbate_gives_finite_numbers(height):
    amounts, measures = described(Atoms("PtO", [(0, 0, 0), (0, 0, height + 1.8)], tags=[0, 2]))
    assert np.isfinite([*amounts.ravel(), *measures.values()]).all()
