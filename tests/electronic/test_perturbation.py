import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import norm

from sabatier.electronic.perturbation import band_centers, cell_edges, shifted, stretched

GRID = np.linspace(-14, 6, 401)
STEP = 0.05


def gaussian(center, sigma, grid=GRID):
    edges = cell_edges(grid)
    return np.diff(norm.cdf(edges, center, sigma)) / np.diff(edges)


@pytest.mark.parametrize("grid", [GRID, -14 + 20 * np.linspace(0, 1, 401) ** 1.3], ids=["even", "uneven"])
def test_a_shift_between_grid_points_gives_the_moved_gaussian(grid):
    shifts = np.array([-0.985, -0.005, 0.0, 0.025, 0.63])
    moved = shifted(gaussian(-2, 0.2, grid)[None], grid, shifts)[:, 0]
    # Linear interpolation is off by 0.015 at half a step.
    assert moved == pytest.approx(np.array([gaussian(-2 + s, 0.2, grid) for s in shifts]), abs=3e-4)
    assert band_centers(moved, grid) == pytest.approx(-2 + shifts, abs=2e-5)


@given(arrays(float, 30, elements=st.floats(0, 50)), st.floats(-1, 1), st.integers(-20, 20))
def test_any_spiky_curve_keeps_its_states_and_its_sign(peaks, shift, steps):
    curve = np.pad(peaks, (200, 171))
    between, whole = shifted(curve[None], GRID, np.array([shift, steps * STEP]))[:, 0]
    assert between.sum() == pytest.approx(curve.sum(), abs=1e-9)
    assert between.min() > -1e-9
    assert whole == pytest.approx(np.roll(curve, steps), abs=1e-9)


def test_states_that_leave_the_grid_are_dropped():
    moved = shifted(np.ones((1, 401)), GRID, np.array([-0.975]))[0, 0]
    assert moved == pytest.approx([*[1] * 381, 0.5, *[0] * 19])


def test_stretching_gives_the_wider_gaussian():
    factors = np.array([0.5, 1.0, 1.37])
    curves = np.array([3 * gaussian(-2, 0.6), gaussian(-5, 1.0), np.zeros(401)])
    expected = [[3 * gaussian(-2, 0.6 * f), gaussian(-5, f), np.zeros(401)] for f in factors]
    assert stretched(curves, GRID, factors) == pytest.approx(np.array(expected), abs=1e-4)


def test_a_long_tail_moves_neither_centre_nor_area_and_makes_no_kink():
    curve = gaussian(-2, 1) + 0.01 * norm.cdf(GRID)
    changed = stretched(curve[None], GRID, np.array([0.5, 0.98, 1.02, 1.5, 3]))[:, 0]
    assert changed.sum(axis=1) == pytest.approx(curve.sum())
    assert band_centers(changed, GRID) == pytest.approx(float(band_centers(curve, GRID)), abs=1e-4)
    narrower, wider = (changed[1:3] - curve)[:, GRID < 2]
    assert np.abs(narrower + wider).max() < 0.06 * np.abs(wider).max()
