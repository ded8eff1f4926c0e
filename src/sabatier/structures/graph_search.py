"""The compiled neighbour search behind `graphs`: a cell list, so its cost is linear in the atoms."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sabatier.structures.geometry import Floats, Indices

_ROUNDING = 1e-5  # Å; keeps whole a shell that lies exactly at the cutoff
_FIRST_REACH = 3.7  # Å; holds the 12 nearest atoms in most solids

Edges = tuple[NDArray[np.int32], NDArray[np.int32], NDArray[np.float32]]
Flags = NDArray[np.bool_]
# Each atom's bin; the bins' numbers and widths; each bin's first atom; each atom's successor in its bin.
Grid = tuple[Indices, Indices, Floats, Indices, Indices]


@njit(cache=True)
def search(
    positions: Floats,
    cell: Floats,
    periodic: Flags,
    centres: Indices,
    cutoff: float,
    nearest: int,
    margin: float,
) -> Edges:
    """Return each edge's centre, neighbour and vector. `nearest` is 0 for all within the cutoff."""
    dual = np.empty((3, 3))
    for axis in range(3):
        u, v = cell[(axis + 1) % 3], cell[(axis + 2) % 3]
        for x in range(3):
            dual[axis, x] = u[(x + 1) % 3] * v[(x + 2) % 3] - u[(x + 2) % 3] * v[(x + 1) % 3]
    dual /= _dot(dual[0], cell[0])
    points, bins, counts, widths = _binned(positions, cell, dual, periodic, min(cutoff, _FIRST_REACH))
    heads, links = np.full(counts[0] * counts[1] * counts[2], -1), np.empty(len(points), np.int64)
    for atom in range(len(points)):
        slot = (bins[atom, 0] * counts[1] + bins[atom, 1]) * counts[2] + bins[atom, 2]
        links[atom], heads[slot] = heads[slot], atom
    grid = bins, counts, widths, heads, links

    # A row holds the vector, the squared length, the neighbour and the centre.
    found, end = np.empty((64 * len(centres) + 64, 6)), 0
    for centre in centres:
        start, reach = end, min(cutoff, _FIRST_REACH) if nearest else cutoff
        while True:
            end = _gather(centre, reach + _ROUNDING, points, cell, periodic, grid, found, start)
            if end > len(found):
                grown = np.empty((2 * end, 6))
                grown.ravel()[: 6 * start] = found.ravel()[: 6 * start]
                found = grown
                continue
            limit = _limit(found, start, end, nearest) + margin
            if limit <= reach or reach >= cutoff:
                break
            reach = min(cutoff, limit, 1.4 * reach)
        end = _keep_within(found, start, end, limit)
    kept = found[:end]
    return kept[:, 5].astype(np.int32), kept[:, 4].astype(np.int32), kept[:, :3].astype(np.float32)


@njit(cache=True)
def _dot(u: Floats, v: Floats) -> float:
    return float(u[0] * v[0] + u[1] * v[1] + u[2] * v[2])


@njit(cache=True)
def _binned(
    positions: Floats, cell: Floats, dual: Floats, periodic: Flags, size: float
) -> tuple[Floats, Indices, Indices, Floats]:
    """Return the wrapped positions, each atom's bin, and the number and width of the bins on each axis."""
    points, fractions = positions.copy(), np.empty((len(positions), 3))
    low, spans, widths = np.zeros(3), np.ones(3), np.empty(3)
    for axis in range(3):
        for atom in range(len(points)):
            fraction = _dot(positions[atom], dual[axis])
            shift = np.floor(fraction) if periodic[axis] else 0.0
            fractions[atom, axis] = fraction - shift
            for x in range(3):
                points[atom, x] -= shift * cell[axis, x]
        if not periodic[axis]:
            low[axis] = fractions[:, axis].min()
            spans[axis] = fractions[:, axis].max() - low[axis] + 1e-6
        widths[axis] = spans[axis] / np.sqrt(_dot(dual[axis], dual[axis]))
    counts = np.ones(3, np.int64)
    for axis in range(3):
        counts[axis] = max(1, int(min(widths[axis] / (size + 2 * _ROUNDING), 1e5)))
    while counts[0] * counts[1] * counts[2] > 8 * len(points):  # A vast, empty box gets wider bins.
        counts[counts.argmax()] //= 2
    bins = np.empty((len(points), 3), np.int64)
    for axis in range(3):
        widths[axis] /= counts[axis]
        for atom in range(len(points)):
            place = (fractions[atom, axis] - low[axis]) / spans[axis] * counts[axis]
            bins[atom, axis] = min(int(place), counts[axis] - 1)
    return points, bins, counts, widths


@njit(cache=True)
def _gather(
    centre: int,
    reach: float,
    points: Floats,
    cell: Floats,
    periodic: Flags,
    grid: Grid,
    found: Floats,
    end: int,
) -> int:
    """Append a centre's neighbours to `found` while there is room, and return where they would end."""
    bins, counts, widths, heads, links = grid
    i0, i1 = _span(bins[centre, 0], reach / widths[0], counts[0], periodic[0])
    j0, j1 = _span(bins[centre, 1], reach / widths[1], counts[1], periodic[1])
    k0, k1 = _span(bins[centre, 2], reach / widths[2], counts[2], periodic[2])
    for i in range(i0, i1):
        a, slot_i = divmod(i, counts[0])
        for j in range(j0, j1):
            b, slot_j = divmod(j, counts[1])
            for k in range(k0, k1):
                c, slot_k = divmod(k, counts[2])
                x0 = a * cell[0, 0] + b * cell[1, 0] + c * cell[2, 0] - points[centre, 0]
                y0 = a * cell[0, 1] + b * cell[1, 1] + c * cell[2, 1] - points[centre, 1]
                z0 = a * cell[0, 2] + b * cell[1, 2] + c * cell[2, 2] - points[centre, 2]
                atom = heads[(slot_i * counts[1] + slot_j) * counts[2] + slot_k]
                while atom >= 0:
                    x, y, z = points[atom, 0] + x0, points[atom, 1] + y0, points[atom, 2] + z0
                    square = x * x + y * y + z * z
                    if square <= reach * reach and (atom != centre or square > _ROUNDING**2):
                        if end < len(found):
                            found[end, 0], found[end, 1], found[end, 2] = x, y, z
                            found[end, 3], found[end, 4], found[end, 5] = square, atom, centre
                        end += 1
                    atom = links[atom]
    return end


@njit(cache=True)
def _span(own: int, reach: float, count: int, periodic: bool) -> tuple[int, int]:
    steps = int(np.ceil(reach))
    return (own - steps, own + steps + 1) if periodic else (max(own - steps, 0), min(own + steps + 1, count))


@njit(cache=True)
def _limit(found: Floats, start: int, end: int, nearest: int) -> float:
    """Return the distance of the last of the `nearest` neighbours, or infinity if there are too few."""
    if not 0 < nearest <= end - start:
        return np.inf
    least = np.full(nearest, np.inf)
    for row in range(start, end):
        square, place = found[row, 3], nearest - 1
        if square < least[place]:
            while place and least[place - 1] > square:
                least[place] = least[place - 1]
                place -= 1
            least[place] = square
    return float(np.sqrt(least[-1]))


@njit(cache=True)
def _keep_within(found: Floats, start: int, end: int, limit: float) -> int:
    kept = start
    for row in range(start, end):
        if found[row, 3] <= limit * limit:
            for column in range(6):
                found[kept, column] = found[row, column]
            kept += 1
    return kept
