import math

import numpy as np
import pytest
from ase.build import add_adsorbate, bulk, fcc100, fcc111, graphene
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial import ConvexHull, Voronoi
from scipy.spatial.transform import Rotation

from sabatier.structures.geometry import lattice_of, translations
from sabatier.structures.voronoi import RADIUS, voronoi_cell


def images(atoms):
    return (translations(lattice_of(atoms), 12)[:, None] + atoms.positions).reshape(-1, 3)


def qhull_areas(points, centre):
    """Return the area of each point's face with the centre, by another algorithm."""
    near = np.argsort(np.linalg.norm(points - centre, axis=1))[:120]
    diagram, areas = Voronoi(np.vstack([centre, points[near]])), {}
    for pair, ridge in zip(diagram.ridge_points, diagram.ridge_vertices, strict=True):
        if pair.min() == 0:
            corners = diagram.vertices[ridge] - diagram.vertices[ridge].mean(axis=0)
            areas[near[pair.max() - 1]] = ConvexHull(corners @ np.linalg.svd(corners)[2][:2].T).volume
    return areas


def assert_same_faces(found, expected):
    near, areas, _ = found
    mine = dict(zip(near, areas, strict=True))
    for point in mine.keys() | expected.keys():
        assert mine.get(point, 0) == pytest.approx(expected.get(point, 0), abs=1e-5)


@pytest.mark.parametrize(
    ("site", "height", "expected"),
    [
        ("ontop", 1.55, [1] + [0.15] * 6),
        ("bridge", 1.05, [1, 1, 0.33, 0.33]),
        ("fcc", 0.9, [1, 1, 1]),
        ("hcp", 0.9, [1, 1, 1, 0.03]),
    ],
)
def test_hydrogen_on_platinum_has_the_known_solid_angles(site, height, expected):
    slab = fcc111("Pt", (2, 2, 3), a=3.92, vacuum=8)
    add_adsorbate(slab, "H", height, site)
    _, _, angles = voronoi_cell(images(slab[:-1]), slab.positions[-1])
    assert angles / angles.max() == pytest.approx(expected, abs=0.005)


@settings(max_examples=20)
@given(st.integers(0, 2**31), st.sampled_from(["Cu", "Fe", "Mg", "Si"]), st.sampled_from([0.01, 0.3]))
def test_a_closed_cell_is_that_of_qhull(seed, element, noise):
    crystal = bulk(element).repeat(2)
    crystal.rattle(noise, seed=seed)
    points, centre = images(crystal), crystal.positions[0]
    points = points[np.linalg.norm(points - centre, axis=1) > 0]
    assert_same_faces(voronoi_cell(points, centre), qhull_areas(points, centre))


@settings(max_examples=20)
@given(st.floats(0, 3), st.floats(0, 3), st.floats(1.2, 2.5))
def test_an_open_cell_is_that_of_qhull_with_reflected_atoms(x, y, height):
    slab = fcc111("Pt", (2, 2, 3), vacuum=8)
    slab.rattle(0.03, seed=1)
    points, centre = images(slab), np.array([x, y, slab.positions[:, 2].max() + height])
    expected = qhull_areas(np.vstack([points, 2 * centre - points]), centre)
    real = {point: area for point, area in expected.items() if point < len(points)}
    assert_same_faces(voronoi_cell(points, centre), real)


@given(st.integers(0, 2**31), st.sampled_from([("fcc", 12, 1 / 4), ("bcc", 14, 1 / 2), ("sc", 6, 1)]))
def test_ideal_lattices_have_their_textbook_cells_in_any_orientation(seed, case):
    lattice, faces, share = case
    points = Rotation.random(rng=seed).apply(images(bulk("Cu", lattice, a=3.5)))
    near, areas, angles = voronoi_cell(points, np.zeros(3))
    assert len(near) == faces
    assert angles.sum() == pytest.approx(4 * math.pi)
    assert areas @ np.linalg.norm(points[near], axis=1) / 6 == pytest.approx(share * 3.5**3)


@pytest.mark.parametrize("height", [-0.2, 0, 1e-9, 0.01, 0.3])
def test_ghosts_take_no_face_from_the_atoms_that_they_land_on(height):
    slab = fcc100("Pd", (2, 2, 3), vacuum=8)
    slab.rattle(0.02, seed=0)
    add_adsorbate(slab, "H", height, "hollow")
    _, _, angles = voronoi_cell(images(slab[:-1]), slab.positions[-1])
    assert (angles > 0.5 * angles.max()).sum() == 5


def test_a_flat_sheet_that_no_ghost_can_close_is_cut_off_at_the_radius():
    sheet = graphene(vacuum=8)
    _, areas, _ = voronoi_cell(images(sheet), sheet.positions[0])
    bond = 2.46 / math.sqrt(3)
    half, disc = bond / math.sqrt(12), RADIUS**2 - bond**2 / 4
    strip = 2 * (half * math.sqrt(disc - half**2) + disc * math.asin(half / math.sqrt(disc)))
    assert areas == pytest.approx([strip] * 3)
