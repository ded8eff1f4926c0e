"""Move and widen densities of states by any amount, however coarse their grid.

Each point stands for the mean density of its cell. What is interpolated is the number of states below
an energy, so that no state is made or lost between cells.
"""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.sparse import csr_array

from sabatier.electronic.curves import Floats

# Rounds in which a widened curve is put back on its centre. Each leaves a small part of the error.
_RECENTRINGS = 6
# Of the way from a curve's centre to each end of the grid, for factors up to 1.5.
_STRETCHED_SHARE = 0.6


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
    return _gathered(_cubics(curves, edges), edges, edges - shifts[:, None])


def stretched(curves: Floats, grid: Floats, factors: Floats) -> Floats:
    """Return [factor, curve, point]: each curve widened about its own centre, which it keeps with its area.

    The far tails give way, so that the ends of the grid stay where they are. A tail that slid off one end
    would move the centre.
    """
    edges = cell_edges(grid)
    cubics, found = _cubics(curves, edges), np.repeat(curves[None], len(factors), axis=0).astype(float)
    for curve, center in enumerate(band_centers(curves, grid)):
        if edges[0] < center < edges[-1]:
            found[:, curve] = _stretched(cubics[:, [curve]], grid, center, factors)
    return found


def _stretched(cubics: Floats, grid: Floats, center: float, factors: Floats) -> Floats:
    edges = cell_edges(grid)
    ends, placed = edges[[0, -1]], np.full(len(factors), center)
    arms = np.outer(_STRETCHED_SHARE / np.maximum(factors / 1.5, 1), ends - center)
    for _ in range(_RECENTRINGS):
        knots = np.clip(placed[:, None] + factors[:, None] * arms, ends[0] + 1e-6, ends[1] - 1e-6)
        sources = [
            np.interp(edges, [ends[0], *new, ends[1]], [ends[0], *old, ends[1]])
            for new, old in zip(knots, center + arms, strict=True)
        ]
        widened = _gathered(cubics, edges, np.array(sources))[:, 0]
        placed += center - band_centers(widened, grid)
    return widened


def _cubics(curves: Floats, edges: Floats) -> Floats:
    """Return [cell × 4, curve]: the states below a cell, its density, and the excess at each of its edges."""
    below = np.pad(np.cumsum(curves * np.diff(edges), axis=1), ((0, 0), (1, 0)))
    # Straight lines would blur a peak by an amount that swings with the shift. A spline does not, and
    # with Hyman's limit on its slopes it never turns a density negative.
    padded = np.pad(curves, ((0, 0), (1, 1)), mode="edge")
    sides = np.stack([padded[:, :-1], padded[:, 1:]])
    limits = 3 * np.minimum(sides.max(axis=0), 0), 3 * np.maximum(sides.min(axis=0), 0)
    slopes = np.clip(CubicSpline(edges, below, axis=1)(edges, 1), *limits)
    terms = np.stack([below[:, :-1], curves, slopes[:, :-1] - curves, slopes[:, 1:] - curves], axis=2)
    return np.ascontiguousarray(terms.reshape(len(curves), -1).T)


def _gathered(cubics: Floats, edges: Floats, sources: Floats) -> Floats:
    """Give each cell the states that lay between two neighbouring energies of `sources` [case, edge]."""
    widths, places = np.diff(edges), np.interp(sources.ravel(), edges, np.arange(len(edges)))
    cell = np.minimum(places.astype(int), len(widths) - 1)
    share = places - cell
    into, rest = share * widths[cell], 1 - share
    weights = np.column_stack([np.ones_like(into), into, into * rest**2, -into * share * rest]).ravel()
    columns, rows = (4 * cell[:, None] + np.arange(4)).ravel(), 4 * np.arange(len(cell) + 1)
    counted = csr_array((weights, columns, rows), shape=(len(cell), len(cubics))) @ cubics
    gathered = np.diff(counted.reshape(*sources.shape, -1), axis=1)
    gathered /= widths[:, None]
    return np.asarray(gathered.swapaxes(1, 2))
