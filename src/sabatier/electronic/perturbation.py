"""Move and widen densities of states by any amount, however coarse their grid.

Each point stands for the mean density of its cell. What is interpolated is the number of states below
an energy, so that no state is made or lost between cells.
"""

import numpy as np
from scipy.interpolate import CubicSpline

from sabatier.electronic.curves import Floats

# Rounds in which a widened curve is put back on its centre. Each leaves a small part of the error.
_RECENTRINGS = 8


def cell_edges(grid: Floats) -> Floats:
    """Return the bounds of each point's cell. The outer cells are as wide as their neighbours."""
    middles = (grid[:-1] + grid[1:]) / 2
    return np.concatenate([[2 * grid[0] - middles[0]], middles, [2 * grid[-1] - middles[-1]]])


def band_centers(curves: Floats, grid: Floats) -> Floats:
    """Return the mean energy of each of `curves` [..., point], or NaN for one without states."""
    states = curves * np.diff(cell_edges(grid))
    totals = states.sum(axis=-1)
    return np.asarray(np.divide(states @ grid, totals, out=np.full(totals.shape, np.nan), where=totals > 0))


def shifted(curves: Floats, grid: Floats, shifts: Floats) -> Floats:
    """Return [shift, curve, point]: `curves` moved rigidly, upward for a positive shift.

    States that leave the grid are dropped, and none come in.
    """
    edges = cell_edges(grid)
    return np.stack([_gathered(curve, edges, edges - shifts[:, None]) for curve in curves], axis=1)


def stretched(curves: Floats, grid: Floats, factors: Floats) -> Floats:
    """Return [factor, curve, point]: each curve widened about its own centre, with the same area.

    Where a tail leaves the grid, the rest is moved and scaled to make up for it.
    """
    return np.stack([_stretched(curve, grid, factors) for curve in curves], axis=1)


def _stretched(curve: Floats, grid: Floats, factors: Floats) -> Floats:
    edges, center = cell_edges(grid), band_centers(curve, grid)
    if np.isnan(center):
        return np.tile(curve, (len(factors), 1))
    placed = np.full(len(factors), center)
    for _ in range(_RECENTRINGS):
        widened = _gathered(curve, edges, center + (edges - placed[:, None]) / factors[:, None])
        placed += np.nan_to_num(center - band_centers(widened, grid))
    areas = widened @ np.diff(edges)
    scales = np.divide(curve @ np.diff(edges), areas, out=np.ones_like(areas), where=areas > 0)
    return np.asarray(widened * scales[:, None])


def _gathered(curve: Floats, edges: Floats, sources: Floats) -> Floats:
    """Give each cell the states that lay between two neighbouring energies of `sources` [case, edge]."""
    widths = np.diff(edges)
    below = np.concatenate([[0], np.cumsum(curve * widths)])
    # Straight lines would blur a peak by an amount that swings with the shift. A spline does not, and
    # with Hyman's limit on its slopes it never turns a density negative.
    sides = np.stack([np.r_[curve[0], curve], np.r_[curve, curve[-1]]])
    slopes = np.clip(
        CubicSpline(edges, below)(edges, 1),
        3 * np.minimum(sides.max(axis=0), 0),
        3 * np.maximum(sides.min(axis=0), 0),
    )
    sources = np.clip(sources, edges[0], edges[-1])
    cell = np.minimum(np.searchsorted(edges, sources, side="right") - 1, len(curve) - 1)
    into, left, right = sources - edges[cell], (slopes[:-1] - curve)[cell], (slopes[1:] - curve)[cell]
    share = into / widths[cell]
    counted = below[cell] + into * (curve[cell] + (1 - share) * ((1 - share) * left - share * right))
    return np.asarray(np.diff(counted) / widths)
