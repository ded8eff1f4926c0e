"""The calculations that a campaign chooses from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.local.environments import environments, lists_shells
from sabatier.structures.environment_features import feature_names, feature_vector

Singles = NDArray[np.float32]
Mask = NDArray[np.bool_]

_PROPERTIES = (
    "mendeleev_number",
    "melting_point",
    "column",
    "row",
    "covalent_radius",
    "electronegativity",
    "d_valence",
    "d_unfilled",
    "magnetic_moment",
    "coordination",
)
# The parts of a site's surroundings, and how much each is expected to matter before any result.
_PARTS = {"shell1_mean": 1.0, "shell1_min": 0.5, "shell1_max": 0.5, "shell2_mean": 0.5, "shell3_mean": 0.2}
_OTHERS = {"shell1_count": 1.5, "shell2_count": 0.5}
# Which neighbours lie in the surface, and the strain. Stored campaigns rely on new features coming last.
_LAYERS = {f"shell2_exposed_{name}": 0.4 for name in _PROPERTIES} | {"shell3_mean_spacing": 0.7}
FEATURES = {f"{part}_{name}": w for part, w in _PARTS.items() for name in _PROPERTIES} | _OTHERS | _LAYERS
# [feature, family]: the features of one part, or of one property, tend to matter together.
FAMILIES = np.array(
    [[word in name for word in (*_PARTS, "exposed", *_PROPERTIES)] for name in FEATURES], float
)


def describe(examples: Examples) -> Singles:
    """Return [row, feature]: which atoms surround each site, and how closely they are packed."""
    columns = [feature_names().index(name) for name in FEATURES]
    found = environments(examples, listed=examples.structures is None and lists_shells(examples))
    return np.array([feature_vector(environment)[columns] for environment in found], dtype=np.float32)


@dataclass(frozen=True, eq=False)
class Pool:
    """One calculation a row: an adsorbate on one site of one catalyst.

    Attributes:
        features: [site, feature], from `describe`.
        catalysts, species: The code of each site's catalyst and adsorbate, from 0.
        expected, errors: A model's energy of each site and its standard deviation, in eV. NaN without one.
    """

    features: Singles
    catalysts: Rows
    species: Rows
    expected: Floats
    errors: Floats

    def __len__(self) -> int:
        return len(self.catalysts)

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The numbers of adsorbates and of catalysts."""
        return int(self.species.max()) + 1, int(self.catalysts.max()) + 1

    @cached_property
    def cells(self) -> Rows:
        """A code for each site's adsorbate and catalyst together."""
        return np.asarray(np.ravel_multi_index((self.species, self.catalysts), self.shape))

    @cached_property
    def described(self) -> Floats:
        """Standardised features, and last the model's energy, with which another method may scale."""
        x = np.column_stack([self.features, np.nan_to_num(self.expected)]).astype(float)
        for species in range(self.shape[0]):
            x[self.species == species, -1] -= x[self.species == species, -1].mean()
        # The floor keeps a feature that differs only by round-off from being blown up.
        return np.asarray(((x - x.mean(axis=0)) / np.maximum(x.std(axis=0), 1e-3)).clip(-4, 4))

    def lowest(self, energies: NDArray[np.floating], sites: Rows) -> Singles:
        """Turn the [site, draw] energies of `sites` into [adsorbate, catalyst, draw]; infinite for none.

        The catalysts are those that the sites belong to, in the order of their codes.
        """
        present, catalysts = np.unique(self.catalysts[sites], return_inverse=True)
        cells = self.species[sites] * len(present) + catalysts
        order = np.argsort(cells, kind="stable")
        places = np.arange(len(sites)) - np.searchsorted(cells[order], cells[order])
        lowest = np.full((self.shape[0] * len(present), energies.shape[1]), np.inf, np.float32)
        # The first site of every cell, then the second: many times faster than numpy's `reduceat`.
        for place in range(places.max() + 1):
            rows = order[places == place]
            lowest[cells[rows]] = np.minimum(lowest[cells[rows]], energies[rows])
        return lowest.reshape(self.shape[0], len(present), -1)


@dataclass(frozen=True)
class Results:
    """The `energies` of some `sites`, in eV. `foreign` marks those of another DFT method than the rest.

    For the `unshifted` adsorbates, the rest are known to be on the model's own scale.
    """

    sites: Rows
    energies: Floats
    foreign: Mask
    unshifted: Sequence[int] = ()

    def __len__(self) -> int:
        return len(self.sites)
