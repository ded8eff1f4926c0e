"""Three shells of Voronoi neighbours around a site (Li et al., J. Mater. Inf. 4, 4, 2024)."""

import math

import numpy as np
from numba import njit

from sabatier.structures.geometry import Floats, Indices
from sabatier.structures.voronoi import voronoi_cell

SHELLS = 3
# A face makes a neighbour if its solid angle passes this share of the cell's largest.
FIRST_SHELL, OUTER_SHELLS = 0.5 + 1e-6, 0.2 + 1e-6  # the excess keeps rounding from settling a tie
MOST_ATOMS = 4096  # in the shells of one site
MEASURES = ("area", "distance", "coordination", "openness", "spacing")
AREA, DISTANCE, COORDINATION, OPENNESS, SPACING = range(len(MEASURES))


@njit(cache=True)
def find_shells(
    images: Floats, points: Floats, properties: Floats, places: Floats
) -> tuple[Indices, Indices, Floats, Floats]:
    """Return the atom, shell, `MEASURES` and property differences of each member of the shells.

    The centres are shell 0. Each periodic image of an atom is a member of its own, in one shell only.

    Args:
        images: [translation × atom, 3], the surface with its periodic images.
        points: [atom + centre, 3], the surface's atoms and then the centres, all within the cell.
        properties: [atom + centre, property].
        places: [centre, 3], where the centres lie relative to each other.
    """
    count, surface = len(places), len(points) - len(places)
    atoms, shells = np.empty(MOST_ATOMS, np.intp), np.empty(MOST_ATOMS, np.intp)
    positions, measures = np.empty((MOST_ATOMS, 3)), np.empty((MOST_ATOMS, len(MEASURES)))
    for centre in range(count):
        atoms[centre], shells[centre], measures[centre, AREA] = surface + centre, 0, 1
        for axis in range(3):
            positions[centre, axis] = places[centre, axis]

    # The images of an atom share one cell.
    cells, cell_of = [voronoi_cell(images, points[surface])], np.zeros(len(points), np.intp)
    differences = np.empty((MOST_ATOMS, properties.shape[1]))
    member = 0
    while member < count:
        atom, shell = atoms[member], shells[member]
        if member and not cell_of[atom]:
            cell_of[atom] = len(cells)
            cells.append(voronoi_cell(images, points[atom]))
        near, areas, angles = cells[cell_of[atom]]
        least = (OUTER_SHELLS if shell else FIRST_SHELL) * _largest(angles)
        _measure(measures[member], images, points[atom], near, angles, least)
        _differ(differences[member], properties, atom, surface, near, areas)
        measures[member, DISTANCE] = _distance(positions[member], places)
        for face in range(len(near)):
            if shell < SHELLS and angles[face] > least and count < MOST_ATOMS:
                atoms[count], shells[count], measures[count, AREA] = near[face] % surface, shell + 1, 0
                for axis in range(3):
                    step = images[near[face], axis] - points[atom, axis]
                    positions[count, axis] = positions[member, axis] + step
                found = _first_at(positions, count)
                if shells[found] == shell + 1:
                    measures[found, AREA] += areas[face]
                count += found == count
        member += 1
    return atoms[:count], shells[:count], measures[:count], differences[:count]


@njit(cache=True)
def _largest(values: Floats) -> float:
    largest = 0.0
    for value in values:
        largest = max(largest, value)
    return largest


@njit(cache=True)
def _distance(point: Floats, others: Floats) -> float:
    """Return the distance to the nearest of `others`."""
    least = math.inf
    for j in range(len(others)):
        x, y, z = others[j, 0] - point[0], others[j, 1] - point[1], others[j, 2] - point[2]
        least = min(least, x * x + y * y + z * z)
    return math.sqrt(least)


@njit(cache=True)
def _first_at(positions: Floats, last: int) -> int:
    """Return the first position that is the same as `last`."""
    x, y, z = positions[last, 0], positions[last, 1], positions[last, 2]
    for j in range(last):
        if abs(positions[j, 0] - x) + abs(positions[j, 1] - y) + abs(positions[j, 2] - z) < 1e-4:
            return j
    return last


@njit(cache=True)
def _measure(out: Floats, images: Floats, point: Floats, near: Indices, angles: Floats, least: float) -> None:
    neighbours, covered, lengths = 0, 0.0, 0.0
    for face in range(len(near)):
        neighbours += angles[face] > least
        covered += angles[face]
        lengths += angles[face] * _distance(point, images[near[face] : near[face] + 1])
    openness = 1 - covered / (4 * math.pi)
    out[COORDINATION], out[OPENNESS] = neighbours, openness if openness > 1e-6 else 0.0
    out[SPACING] = lengths / covered if covered else 0.0


@njit(cache=True)
def _differ(out: Floats, properties: Floats, atom: int, surface: int, near: Indices, areas: Floats) -> None:
    """Write the mean absolute difference from the neighbours, weighted by the areas of their faces."""
    total = sum(areas)
    for column in range(len(out)):
        out[column] = 0
    for face in range(len(near)):
        other, weight = near[face] % surface, areas[face] / total
        for column in range(len(out)):
            out[column] += weight * abs(properties[other, column] - properties[atom, column])
