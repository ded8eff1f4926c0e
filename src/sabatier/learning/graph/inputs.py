"""What `graph` reads: the elements in each shell around an adsorbate, and some measures of the geometry."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from sabatier.chemistry.elements import element_descriptors
from sabatier.core.errors import InputError
from sabatier.learning.examples import Examples, Floats
from sabatier.learning.learner import Arrays
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.graph_site import DISTORTION, LATTICE, MEASURES, POSE, SHELLS, surroundings

PROPERTIES = (
    *("mendeleev_number", "melting_point", "column", "row", "covalent_radius", "electronegativity"),
    *("d_valence", "p_valence", "d_unfilled", "valence", "magnetic_moment", "s_valence"),
)
BOND_MEASURES = LATTICE | DISTORTION
_BISMUTH = 83
_ATOMS_AT_ONCE = 2000  # which keeps the edges in the processor's cache
WIDEST = 4.0  # spreads from the training mean, beyond which a measure counts no more
# Relaxation never leaves this share of bonds this close to one value; a builder's rule does.
_RULED_SHARE, _RULED_WITHIN = 0.25, 0.001


def site_features(examples: Examples) -> Arrays:
    """Return `elements` [row, slot] padded with 0, their `amounts` [row, slot, shell], and `measures`."""
    structures = examples.structures or ()
    for name, atoms in zip(examples.labels["id"], structures, strict=True):
        if not 0 < np.count_nonzero(atoms.get_tags() == ADSORBATE_TAG) < len(atoms):
            raise InputError(
                f"{examples.source}, id {name}: no atom is marked as the adsorbate, or every atom is. "
                f"Give the tag {ADSORBATE_TAG} to the adsorbate's atoms alone."
            )
    blocks = np.cumsum([len(atoms) for atoms in structures]) // _ATOMS_AT_ONCE
    starts = np.flatnonzero(np.diff(blocks, prepend=-1)).tolist()
    try:
        found = [surroundings(structures[a:b]) for a, b in zip(starts, [*starts[1:], None], strict=True)]
    except InputError as error:
        raise InputError(f"{examples.source}: {error}") from error
    rows = np.concatenate([start + part.owners for start, part in zip(starts, found, strict=True)])
    slots = np.arange(len(rows)) - np.searchsorted(rows, rows)
    elements = np.zeros((len(examples), slots.max() + 1), np.int64)
    amounts = np.zeros((*elements.shape, len(SHELLS)), np.float32)
    elements[rows, slots] = np.concatenate([part.numbers for part in found])
    amounts[rows, slots] = np.concatenate([part.amounts for part in found])
    measures = np.concatenate([part.measures for part in found]).astype(np.float32)
    return Arrays({"elements": elements, "amounts": amounts, "measures": measures})


@cache
def properties() -> Floats:
    """Return [atomic number, property], standardised over the elements up to bismuth."""
    table = element_descriptors(*PROPERTIES).copy()
    table[:, PROPERTIES.index("valence")] %= 14  # a full f shell does not bond
    usual = table[1 : _BISMUTH + 1]
    return np.asarray((table - usual.mean(axis=0)) / usual.std(axis=0))


def measure(features: Arrays, name: str) -> NDArray[np.float32]:
    return features.named["measures"][:, list(MEASURES).index(name)]


def scaling_of(features: Arrays, *, lattice: bool, pose: bool) -> Floats:
    """Return the centre and the gain of each measure. One that must not be read has no gain.

    A pose that a builder chose says nothing of the energy, and the next builder will choose another.
    """
    measures = features.named["measures"].astype(float)
    for bonds in (measure(features, "distance"), measure(features, "stretch")):
        pose = pose and bool(np.mean(np.abs(bonds - np.median(bonds)) < _RULED_WITHIN) < _RULED_SHARE)
    read = [(lattice or name not in BOND_MEASURES) and (pose or name not in POSE) for name in MEASURES]
    return np.array([measures.mean(axis=0), read / (measures.std(axis=0) + list(MEASURES.values()))])


def scaled(measures: NDArray[np.float32], scaling: Floats) -> Floats:
    return np.asarray(((measures[:, : scaling.shape[1]] - scaling[0]) * scaling[1]).clip(-WIDEST, WIDEST))
