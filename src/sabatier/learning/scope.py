"""The plain reasons for which a row is outside a model's domain. They need only the model's record."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from ase import Atoms
from numpy.typing import NDArray

from sabatier.core.errors import listing
from sabatier.learning.examples import Examples
from sabatier.learning.record import Target, TrainingData
from sabatier.learning.relaxation import is_untouched, sample
from sabatier.structures.geometry import cut_at_vacuum

UNRELAXED = "the structure is unrelaxed, and the model needs relaxed ones"
_SHAPES = ("molecule or cluster", "wire", "slab", "bulk crystal")  # by the number of periodic axes
_RARE = 0.02  # Bulk data hold a few crystals so loose that they pass for slabs.

Elements = Sequence[set[str]] | None


def shape_of(atoms: Atoms) -> str:
    return _SHAPES[int(cut_at_vacuum(atoms).pbc.sum())]


def usual_shapes(structures: Sequence[Atoms]) -> tuple[str, ...]:
    counts = Counter(shape_of(structures[row]) for row in sample(len(structures)))
    return tuple(shape for shape in _SHAPES if counts[shape] > _RARE * counts.total())


def unlike_geometries(data: TrainingData, examples: Examples) -> dict[int, str]:
    """Name the rows whose structure is not of the sort that the model learned from."""
    structures, relaxed = examples.structures or (), examples.provenance.relaxed
    reasons = {}
    if data.relaxed and relaxed is False:
        reasons = dict.fromkeys(range(len(examples)), UNRELAXED)
    elif data.relaxed and relaxed is None and data.surfaces_move:
        reasons = {row: UNRELAXED for row, atoms in enumerate(structures) if is_untouched(atoms)}
    if data.shapes:
        for row, shape in enumerate(map(shape_of, structures)):
            if shape not in data.shapes:
                reasons[row] = f"it is a {shape}, and the model was trained on no such structure"
    return reasons


def new_elements(data: TrainingData, elements: Elements) -> dict[int, str]:
    if data.elements is None:
        return {}
    new = (sorted(row.difference(data.elements)) for row in elements or ())
    return {row: f"no catalyst in the training data has {listing(of)}" for row, of in enumerate(new) if of}


def new_pairs(target: Target, kinds: NDArray[np.str_], elements: Elements) -> NDArray[np.bool_]:
    """Mark the rows whose adsorbate and elements are all known, but not together."""
    if not target.strangers or elements is None:
        return np.zeros(len(kinds), bool)
    pairs = zip(kinds.tolist(), elements, strict=True)
    return np.array([not own.isdisjoint(target.strangers.get(kind, ())) for kind, own in pairs], dtype=bool)
