"""A local environment as a vector of named numbers. docs/local-environment.md lists them."""

from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from sabatier.chemistry.elements import descriptor_names, element_descriptors
from sabatier.structures.environment import ADSORBATE, Environment
from sabatier.structures.geometry import Floats
from sabatier.structures.shells import AREA, DISTANCE, MEASURES, OPENNESS, SHELLS

_Block = tuple[str, Sequence[str], Floats]  # a prefix, the names after it, and their values


def feature_vector(environment: Environment) -> Floats:
    """Return what `feature_names` names. An empty shell gives zeros."""
    return np.concatenate([values for _, _, values in _blocks(environment)])


@cache
def feature_names() -> tuple[str, ...]:
    none = np.zeros(0, np.intp)
    empty = Environment(
        none, none, np.zeros((0, len(MEASURES))), element_descriptors()[none], np.zeros(len(ADSORBATE))
    )
    return tuple(f"{prefix}_{name}" for prefix, names, _ in _blocks(empty) for name in names)


def _blocks(environment: Environment) -> Iterator[_Block]:
    properties, measures = descriptor_names(), environment.measures
    names = (*properties, *MEASURES[DISTANCE:])
    values = np.hstack([element_descriptors()[environment.numbers], measures[:, DISTANCE:]])
    members = environment.shells == np.arange(SHELLS + 1)[:, None]
    # An atom counts by the area that it shares with the shell before, so a doubtful neighbour counts little.
    weights = members * measures[:, AREA]
    means, differences = _means(weights, values), _means(weights, environment.differences)

    yield "adsorbate", ADSORBATE, environment.adsorbate
    yield "site", properties, means[0, : len(properties)]
    yield "site", MEASURES[DISTANCE + 1 :], means[0, len(properties) + 1 :]
    yield "site_difference", properties, differences[0]
    sizes = np.column_stack([members.sum(axis=1), weights.sum(axis=1)]) / environment.molecules
    for shell in range(1, SHELLS + 1):
        yield f"shell{shell}", ("count", "area"), sizes[shell]
        yield f"shell{shell}_mean", names, means[shell]
        yield f"shell{shell}_difference", properties, differences[shell]
        if shell < SHELLS:
            own = _or_zeros(values[members[shell]])
            yield f"shell{shell}_min", names, own.min(axis=0)
            yield f"shell{shell}_max", names, own.max(axis=0)
    yield "shell2_exposed", names, _means(weights[2:3] * measures[:, OPENNESS], values)[0]

    # The paper's 88 numbers, over the atoms of all three shells.
    every = _or_zeros(environment.differences[~members[0]])
    mean = every.mean(axis=0)
    yield "difference_mean", properties, mean
    yield "difference_deviation", properties, np.abs(every - mean).mean(axis=0)
    yield "difference_min", properties, every.min(axis=0)
    yield "difference_max", properties, every.max(axis=0)


def _means(weights: Floats, values: Floats) -> Floats:
    return np.asarray(weights @ values / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300))


def _or_zeros(values: Floats) -> Floats:
    return values if len(values) else np.zeros((1, values.shape[1]))
