"""LERN's 11 × 6 matrix: one row for each element of each shell."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from sabatier.chemistry.elements import LAST_ELEMENT, element_descriptors
from sabatier.learning.examples import Floats, Rows
from sabatier.structures.environment import Environment
from sabatier.structures.shells import DISTANCE, SHELLS

ROWS = (3, 4, 4)  # of each shell
COLUMNS = ("atomic_number", "count", "electronegativity", "typical_energy", "distance", "valence")
COUNT = COLUMNS.index("count")
MOST_ELEMENTS = 12  # in a shell; any rarer ones are left out
FOLDS = 5
PRIOR_ROWS = 3.0  # an element's typical energy is drawn towards zero as if by this many average rows

Singles = NDArray[np.float32]


def census(environment: Environment) -> Singles:
    """Return [shell, element, (atomic number, count, mean distance)], the most numerous element first."""
    shape = (SHELLS + 1, LAST_ELEMENT + 1)
    bins = np.ravel_multi_index((environment.shells, environment.numbers), shape)
    counts, distances = (
        np.bincount(bins, weights, shape[0] * shape[1]).reshape(shape)[1:]
        for weights in (None, environment.measures[:, DISTANCE])
    )
    numbers = np.argsort(-counts, axis=1, kind="stable")[:, :MOST_ELEMENTS]
    counts, distances = (np.take_along_axis(table, numbers, axis=1) for table in (counts, distances))
    columns = [numbers * (counts > 0), counts / environment.molecules, distances / np.maximum(counts, 1)]
    return np.stack(columns, axis=2).astype(np.float32)


def typical_energies(censuses: Singles, energies: Floats) -> Floats:
    """Return [shell, atomic number]: the mean energy of the rows, by the element's share of that shell."""
    labelled = ~np.isnan(energies)
    numbers, counts = censuses[labelled, :, :, 0].astype(np.intp), censuses[labelled, :, :, 1]
    shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1e-9)
    where = (np.arange(SHELLS)[:, None], numbers)
    totals, weights = np.zeros((2, SHELLS, LAST_ELEMENT + 1))
    np.add.at(totals, where, shares * energies[labelled, None, None])
    np.add.at(weights, where, shares)
    return np.asarray(totals / (weights + PRIOR_ROWS))


def matrices(censuses: Singles, typical: Floats) -> Singles:
    """Return [row, 11, 6]. Elements that a shell has no room for share its last row, as their mean."""
    numbers, counts, distances = np.moveaxis(censuses, 3, 0)
    elements = numbers.astype(np.intp)
    electronegativity, valence, f_electrons = element_descriptors(
        "electronegativity", "valence", "f_valence"
    ).T
    outer = valence - 14 * (f_electrons == 14)  # so that Pt has 10, like Pd
    energies = typical[np.arange(SHELLS)[:, None], elements]
    entries = np.stack(
        [numbers, counts, electronegativity[elements], energies, distances, outer[elements]], 3
    )
    return np.concatenate(list(_rows_by_shell(entries)), axis=1).astype(np.float32)


def held_out_matrices(censuses: Singles, energies: Floats, groups: Rows, seed: int) -> Singles:
    """Give each training row the typical energies of other groups, as any row to predict will have.

    With its own label in that column, a network would learn to trust the column too much.
    """
    _, codes = np.unique(groups, return_inverse=True)
    if codes.max() < 1:
        codes = np.arange(len(groups))
    folds = np.random.default_rng(seed).permutation(codes.max() + 1)[codes] % FOLDS
    result = np.empty((len(censuses), sum(ROWS), len(COLUMNS)), np.float32)
    for held in folds == np.unique(folds)[:, None]:
        result[held] = matrices(censuses[held], typical_energies(censuses[~held], energies[~held]))
    return result


def _rows_by_shell(entries: Floats) -> Iterable[Floats]:
    for shell, size in enumerate(ROWS):
        own, counts = entries[:, shell], entries[:, shell, :, COUNT]
        rows = own[:, :size].copy()
        rows[:, -1] = _mean(own[:, size - 1 :], counts[:, size - 1 :])
        rows[:, -1, COUNT] = counts[:, size - 1 :].sum(axis=1)
        unused = _mean(own, np.sign(counts))
        unused[:, COUNT] = 0
        yield np.where(counts[:, :size, None] > 0, rows, unused[:, None])


def _mean(entries: Floats, weights: Floats) -> Floats:
    total = np.maximum(weights.sum(axis=1, keepdims=True), 1e-9)
    return np.asarray(np.einsum("rec,re->rc", entries, weights / total))
