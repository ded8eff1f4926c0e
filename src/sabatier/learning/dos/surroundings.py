"""What `dos-kernel` reads of a structure: the atoms around the site, and not where the adsorbate rests."""

from itertools import product
from typing import Literal

import numpy as np
import pandas as pd

from sabatier.learning.examples import Examples, Floats

Surroundings = Literal["shells", "environment"]

# The shells of `graph`, each with the likeliest weight of its elements.
SHELL_WEIGHTS = {
    "site": 1.5,
    "beside": 0.7,
    "close beside": 0.5,
    "below": 0.5,
    "close below": 0.4,
    "above": 0.4,
    "in line beside": 0.3,
    "in line below": 0.3,
    "second neighbours": 0.4,
}
# Lengths are left out: the DOS already shows strain, and each builder has its own lattice constants.
_COUNTS = ("anchors", "site atoms", "site bonds", "neighbours' bonds", "coordination")
_TRAITS = ("column", "row", "electronegativity", "covalent_radius", "mendeleev_number")
_OF_SHELLS = (*_TRAITS, "melting_point")
_MEANS = ("shell1_mean", "shell2_mean", "shell2_exposed", "shell3_mean")
_ENVIRONMENT = (
    *(f"{shell}_{name}" for shell, name in product(_MEANS, (*_TRAITS, "coordination"))),
    *("shell1_mean_spacing", "shell1_count", "shell2_count", "shell3_count"),
)


def surrounding_columns(which: Surroundings) -> pd.DataFrame:
    """Name each feature's `kind` and `shell`. The shell "counts" holds numbers of atoms and of bonds."""
    if which == "environment":
        named = pd.DataFrame({"kind": _ENVIRONMENT})
    else:
        pairs = [*product(SHELL_WEIGHTS, _OF_SHELLS), *product(["counts"], [*_COUNTS, *SHELL_WEIGHTS])]
        named = pd.DataFrame(pairs, columns=["shell", "kind"])
    return named.assign(band="structure", energy=np.nan)


def surroundings_of(examples: Examples, which: Surroundings) -> Floats:
    """Return [row, feature]. The imports are late, since they load Numba."""
    if which == "environment":
        from sabatier.learning.local.environments import environments
        from sabatier.structures.environment_features import feature_names, feature_vector

        wanted = [feature_names().index(name) for name in _ENVIRONMENT]
        return np.array([feature_vector(found)[wanted] for found in environments(examples, listed=False)])

    from sabatier.learning.graph.inputs import PROPERTIES, measure, properties, site_features
    from sabatier.structures.graph_site import SHELLS

    sites = site_features(examples)
    amounts = sites.named["amounts"].mT[:, [SHELLS.index(name) for name in SHELL_WEIGHTS]].astype(float)
    traits = properties()[:, [PROPERTIES.index(name) for name in _OF_SHELLS]]
    pooled = (amounts @ traits[sites.named["elements"]]).reshape(len(amounts), -1)
    # Rounding lets all adsorbates on one site share a description, which the process holds once.
    return np.column_stack([pooled, *(measure(sites, name) for name in _COUNTS), amounts.sum(axis=2)]).round(
        3
    )
