"""One Voronoi cell at a time, finite even where it faces vacuum.

Each face is a polygon of its own, clipped by the planes of the other neighbours. No face depends on how
another came out, so the many coincident vertices of an ideal lattice need no special care.
"""

import math

import numpy as np
from numba import njit

from sabatier.structures.geometry import Floats, Indices

RADIUS = 4.0  # Å; a cell that reaches this far is open, and is cut off there
# A ghost is left out if an atom lies within this share of the ghost's distance from the centre. It would
# take that atom's face. In hcp the share is 0.58.
GHOST_CLEARANCE = 0.6
_TINY = 1e-9


@njit(cache=True)
def voronoi_cell(points: Floats, centre: Floats) -> tuple[Indices, Floats, Floats]:
    """Return the points that share a face with `centre`, nearest first, with areas (Å²) and solid angles.

    A closed cell is the exact one. An open one is closed by ghosts, the reflections of the points through
    the centre, whose own faces are left out. A point at the centre is the atom itself.
    """
    near, vectors = _nearest_first(points, centre)
    areas, angles = _faces(vectors, True)
    if sum(angles) < 4 * math.pi - 1e-7:
        near, vectors = _with_ghosts(near, vectors)
        areas, angles = _faces(vectors, False)
    count = 0
    for j in range(len(near)):
        if near[j] >= 0 and angles[j] > 1e-7:
            near[count], areas[count], angles[count] = near[j], areas[j], angles[j]
            count += 1
    return near[:count], areas[:count], angles[:count]


@njit(cache=True)
def _nearest_first(points: Floats, centre: Floats) -> tuple[Indices, Floats]:
    """Return the points whose planes come within `RADIUS`, and their x, y, z and squared distance."""
    near, squares, count = np.empty(len(points), np.intp), np.empty(len(points)), 0
    for j in range(len(points)):
        x, y, z = points[j, 0] - centre[0], points[j, 1] - centre[1], points[j, 2] - centre[2]
        square = x * x + y * y + z * z
        if _TINY < square < 4 * RADIUS**2:
            place = count
            while place and squares[place - 1] > square:
                near[place], squares[place] = near[place - 1], squares[place - 1]
                place -= 1
            near[place], squares[place] = j, square
            count += 1
    vectors = np.empty((count, 4))
    for j in range(count):
        for axis in range(3):
            vectors[j, axis] = points[near[j], axis] - centre[axis]
        vectors[j, 3] = squares[j]
    return near[:count], vectors


@njit(cache=True)
def _with_ghosts(near: Indices, vectors: Floats) -> tuple[Indices, Floats]:
    """Put each ghost that lands in empty space after its atom, with the index -1."""
    indices, mixed, count = np.empty(2 * len(near), np.intp), np.empty((2 * len(near), 4)), 0
    for j in range(len(near)):
        x, y, z, square = vectors[j, 0], vectors[j, 1], vectors[j, 2], vectors[j, 3]
        copies = 2
        for k in range(len(near)):
            gap = (vectors[k, 0] + x) ** 2 + (vectors[k, 1] + y) ** 2 + (vectors[k, 2] + z) ** 2
            if gap < GHOST_CLEARANCE**2 * square:
                copies = 1
                break
        for copy in range(copies):
            sign, indices[count] = (-1, -1) if copy else (1, near[j])
            mixed[count, 0], mixed[count, 1], mixed[count, 2] = sign * x, sign * y, sign * z
            mixed[count, 3] = square
            count += 1
    return indices[:count], mixed[:count]


@njit(cache=True)
def _faces(vectors: Floats, only_if_closed: bool) -> tuple[Floats, Floats]:
    areas, angles, total = np.zeros(len(vectors)), np.zeros(len(vectors)), 0.0
    corners = np.empty((2, 2 * len(vectors) + 8, 3))
    for j in range(len(vectors)):
        side, count, reach = _polygon(vectors, j, corners)
        if count and only_if_closed and reach > RADIUS**2:
            break
        height = math.sqrt(vectors[j, 3]) / 2
        for first in range(count):
            second = (first + 1) % count
            x, y = corners[side, first, 0], corners[side, first, 1]
            area, angle = _wedge(x, y, corners[side, second, 0], corners[side, second, 1], height)
            areas[j] += area
            angles[j] += angle
        total += angles[j]
        if total > 4 * math.pi - _TINY:
            break
    return areas, angles


@njit(cache=True)
def _polygon(vectors: Floats, j: int, corners: Floats) -> tuple[int, int, float]:
    """Write the corners of face j, in its own plane, into one of the two sides of `corners`.

    Return that side, the number of corners, and the squared distance of the farthest from the centre.
    """
    x, y, z, square = vectors[j, 0], vectors[j, 1], vectors[j, 2], vectors[j, 3]
    ux, uy, uz = (-y, x, 0.0) if z * z < square / 2 else (0.0, -z, y)
    u_scale = 1 / math.sqrt(ux * ux + uy * uy + uz * uz)
    vx, vy, vz, v_scale = y * uz - z * uy, z * ux - x * uz, x * uy - y * ux, u_scale / math.sqrt(square)
    for i in range(4):
        corners[0, i, 0], corners[0, i, 1] = RADIUS if i in (0, 3) else -RADIUS, RADIUS if i < 2 else -RADIUS
    side, count, reach = 0, 4, math.inf
    for k in range(len(vectors)):
        kx, ky, kz = vectors[k, 0], vectors[k, 1], vectors[k, 2]
        if vectors[k, 3] > 4 * reach:
            break
        # Points of the plane with a u + b v > c are nearer to k.
        a, b = (ux * kx + uy * ky + uz * kz) * u_scale, (vx * kx + vy * ky + vz * kz) * v_scale
        c = (vectors[k, 3] - x * kx - y * ky - z * kz) / 2
        least, most = math.inf, -math.inf
        for i in range(count):
            excess = corners[side, i, 2] = a * corners[side, i, 0] + b * corners[side, i, 1] - c
            least, most = min(least, excess), max(most, excess)
        if most > _TINY:
            if least > -_TINY:
                return 0, 0, 0.0
            count, radius = _clip(corners, side, count)
            side, reach = 1 - side, radius + square / 4
    return side, count, reach


@njit(inline="always")
def _clip(corners: Floats, side: int, count: int) -> tuple[int, float]:
    """Copy the part of a polygon with no excess to the other side. Return its size and squared radius."""
    kept, radius = 0, 0.0
    x0, y0, excess0 = corners[side, count - 1, 0], corners[side, count - 1, 1], corners[side, count - 1, 2]
    for i in range(count):
        x1, y1, excess1 = corners[side, i, 0], corners[side, i, 1], corners[side, i, 2]
        if min(excess0, excess1) < -_TINY and max(excess0, excess1) > _TINY:
            share = excess0 / (excess0 - excess1)
            x, y = x0 + share * (x1 - x0), y0 + share * (y1 - y0)
            corners[1 - side, kept, 0], corners[1 - side, kept, 1] = x, y
            kept, radius = kept + 1, max(radius, x * x + y * y)
        if excess1 <= _TINY:
            corners[1 - side, kept, 0], corners[1 - side, kept, 1] = x1, y1
            kept, radius = kept + 1, max(radius, x1 * x1 + y1 * y1)
        x0, y0, excess0 = x1, y1, excess1
    return kept, radius


@njit(cache=True)
def _wedge(x0: float, y0: float, x1: float, y1: float, height: float) -> tuple[float, float]:
    """Return the signed area and solid angle, within `RADIUS`, between an edge and its plane's origin."""
    disc = RADIUS**2 - height**2
    turn = 0.0  # of the parts of the edge that run outside the disc, which give sectors
    if max(x0 * x0 + y0 * y0, x1 * x1 + y1 * y1) > disc:
        dx, dy = x1 - x0, y1 - y0
        length = dx * dx + dy * dy + 1e-300
        middle = -(x0 * dx + y0 * dy) / length
        half = math.sqrt(max(0.0, middle**2 + (disc - x0 * x0 - y0 * y0) / length))
        enters, leaves = min(1.0, max(0.0, middle - half)), min(1.0, max(0.0, middle + half))
        ax, ay, bx, by = x0 + enters * dx, y0 + enters * dy, x0 + leaves * dx, y0 + leaves * dy
        turn += math.atan2(x0 * ay - y0 * ax, x0 * ax + y0 * ay) if enters > 0 else 0.0
        turn += math.atan2(bx * y1 - by * x1, bx * x1 + by * y1) if leaves < 1 else 0.0
        x0, y0, x1, y1 = ax, ay, bx, by
    cross = x0 * y1 - y0 * x1
    first, second = math.sqrt(x0 * x0 + y0 * y0 + height**2), math.sqrt(x1 * x1 + y1 * y1 + height**2)
    # Van Oosterom and Strackee's solid angle of a triangle.
    angle = 2 * math.atan2(cross, (first + height) * (second + height) + x0 * x1 + y0 * y1)
    return (cross + turn * disc) / 2, angle + turn * (1 - height / RADIUS)
