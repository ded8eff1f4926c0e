"""Sort the atoms around each site into *places*, such as "below it" or "beside it, where *OOH leans"."""

from collections.abc import Iterable
from functools import cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist
from scipy.special import softmax

from sabatier.chemistry.elements import element_descriptors
from sabatier.learning.examples import Floats
from sabatier.learning.graph.inputs import properties
from sabatier.learning.learner import Arrays
from sabatier.structures.active_site import Cluster

MOST_PLACES = 96
_NEAREST = 1.5  # Å
_ANGULAR = 0.3  # what a direction counts for, beside a distance
_FINEST = 0.012  # 1/Å between places. At 3.3 Å that is 0.13 Å, and at 8 Å it is 0.8 Å.
_SAMPLE = 20_000  # atoms from which the places are chosen


@cache
def traits() -> Floats:
    """Return [atomic number, property], with two more than a metal needs, for what a cation does.

    They are about how many electrons it gives up, and whether that leaves its d shell empty or full.
    """
    column = element_descriptors("column")[:, 0]
    valence = np.select([column <= 6, column <= 10, column <= 12], [column, 4, 2], column - 10).clip(max=6)
    return np.column_stack([properties(), (valence - 4) / 0.7, 2.0 * ((column <= 4) | (column >= 12))])


def surroundings(clusters: Iterable[Cluster]) -> dict[str, NDArray[np.generic]]:
    """Return the `site` [row, property], and its neighbours' `numbers`, `weights` and `bearings`."""
    sites, rows = [], []
    for cluster in clusters:
        own, around = cluster.numbers[cluster.in_site], ~cluster.adsorbed & ~cluster.in_site
        sites.append([*traits()[own].mean(axis=0), len(own)])
        rows.append(
            np.column_stack([cluster.numbers, cluster.weights, _inverted(cluster.bearings())])[around]
        )
    padded = np.zeros((len(rows), max(1, *map(len, rows)), 5), np.float32)
    for slots, row in zip(padded, rows, strict=True):
        slots[: len(row)] = row
    numbers, weights, bearings = padded[..., 0].astype(np.uint8), padded[..., 1], padded[..., 2:]
    return {"site": np.array(sites), "numbers": numbers, "weights": weights, "bearings": bearings}


def choose_places(features: Arrays) -> Floats:
    """Take again and again the atom that is farthest from those taken. On one host, they are its sites."""
    points = features.named["bearings"][features.named["weights"] > 0].astype(float)
    points = np.unique(points.round(4), axis=0) if len(points) else np.ones((1, 3)) / _NEAREST
    points = points[:: -(-len(points) // _SAMPLE)][::-1]
    chosen: list[int] = []
    gaps = np.full(len(points), np.inf)
    while len(chosen) < MOST_PLACES and gaps.max() > _FINEST:
        chosen.append(int(gaps.argmax()))
        gaps = np.minimum(gaps, np.linalg.norm(points - points[chosen[-1]], axis=1))
    return np.asarray(points[chosen])


def count_atoms(features: Arrays, places: Floats, elements: NDArray[np.integer]) -> Floats:
    """Return [row, place, element]. An atom between two places is shared by them."""
    counts = np.empty((len(features), len(places), len(elements)))
    parts = (features.named[name] for name in ("numbers", "weights", "bearings"))
    for row, (numbers, weights, bearings) in enumerate(zip(*parts, strict=True)):
        shares = softmax(-8 * cdist(bearings, places, "sqeuclidean") / _FINEST**2, axis=1)
        counts[row] = (shares * weights[:, None]).T @ (numbers[:, None] == elements)
    return counts


def likely_weights(places: Floats) -> Floats:
    """Return how much the element at each place is expected to matter, which falls with the distance."""
    return np.asarray((3.3 * places[:, 0]).clip(max=1) ** 1.5)


def twins(places: Floats) -> Floats:
    """Return how alike each two places are in distance and depth, whichever way the adsorbate leans."""
    return np.asarray(np.exp(-cdist(places[:, :2], places[:, :2], "sqeuclidean") / (2 * _FINEST**2)))


def _inverted(bearings: Floats) -> Floats:
    """Turn space inside out, so that near places are told apart finely and far ones run together."""
    distances = bearings[:, :1].clip(_NEAREST)
    return np.asarray(
        np.hstack([np.ones_like(distances), _ANGULAR * bearings[:, 1:] / distances]) / distances
    )
