"""The bond lengths and coordination numbers in which training met each element.

A network's embedding mostly tells elements apart, so it takes a known element in new surroundings for known.
"""

import numpy as np
import pandas as pd
from ase.data import chemical_symbols

from sabatier.chemistry.elements import LAST_ELEMENT
from sabatier.learning.examples import Floats
from sabatier.structures.folding import Folded

# Each measure, and how far it may pass its range, as a share: always, and over the number of structures.
_MARGINS = {"shortest bond": (0.02, 0.15), "coordination number": (0.08, 0.15)}
_NO_BOND = 12.0  # Å, the longest cutoff


def ranges_of(folded: Folded, earlier: Floats | None = None) -> Floats:
    """Return [least or most, atomic number, measure], NaN if unmet. They cover the `earlier` ones too."""
    by_element = _measures(folded).groupby("number")
    fixed, shrinking = np.array(list(_MARGINS.values())).T
    factors = 1 + fixed + shrinking / by_element["row"].nunique().to_numpy()[:, None]
    ends = by_element[list(_MARGINS)].min() / factors, by_element[list(_MARGINS)].max() * factors
    least, most = (end.reindex(range(LAST_ELEMENT + 1)).to_numpy() for end in ends)
    if earlier is not None:
        least, most = np.fmin(least, earlier[0]), np.fmax(most, earlier[1])
    return np.array([least, most])


def out_of_range(folded: Folded, ranges: Floats) -> dict[int, str]:
    """Name the rows that have an atom outside its element's ranges."""
    atoms = _measures(folded)
    rows, numbers, values = (atoms[names].to_numpy() for names in ("row", "number", list(_MARGINS)))
    is_outside = (values < ranges[0, numbers]) | (values > ranges[1, numbers])
    return {
        int(rows[atom]): f"the training data have no {chemical_symbols[numbers[atom]]} with such a {name}"
        for name, column in zip(_MARGINS, is_outside.T, strict=True)
        for atom in np.flatnonzero(column)
    }


def _measures(folded: Folded) -> pd.DataFrame:
    """Return a row for each original atom. Neighbours count as in Hoppe's effective coordination number."""
    graphs, lengths = folded.graphs, folded.graphs.lengths.astype(float)
    shortest = np.full(len(graphs.numbers), _NO_BOND)
    np.minimum.at(shortest, graphs.first, lengths)
    counts = folded.weights * np.exp(1 - (lengths / shortest[graphs.first]) ** 6)
    measures = dict(zip(_MARGINS, (shortest, np.bincount(graphs.first, counts, len(shortest))), strict=True))
    atoms = pd.DataFrame({"row": graphs.owners, "number": graphs.numbers, **measures})
    return atoms.take(np.flatnonzero(folded.steps == 0))
