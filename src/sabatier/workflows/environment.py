"""Describe one site of a structure by its Voronoi neighbours."""

import operator
from collections.abc import Iterable

import numpy as np
import pandas as pd
from ase import Atoms

from sabatier.core.errors import InputError
from sabatier.learning.identity import tagged_copy
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.environment import check_structure, environment_of
from sabatier.structures.environment_features import feature_names, feature_vector

_NAMES = pd.Index(feature_names())


def local_environment(
    atoms: Atoms, site: int | None = None, *, adsorbate: Iterable[int] | None = None
) -> "pd.Series[float]":
    """Return the named features of the three Voronoi shells around a site.

    Args:
        atoms: A slab, sheet, particle or crystal, with or without an adsorbate.
        site: The index of any atom. None stands for the atoms by which the adsorbate binds.
        adsorbate: The indices of the adsorbate's atoms, which are left out of the shells. By default these
            are the atoms with tag 2, or else the one molecule that plainly sits on the surface.
    """
    if not isinstance(atoms, Atoms):
        raise InputError(f"A {type(atoms).__name__} is not a structure. Give an ase.Atoms.")
    check_structure(atoms)
    adsorbed = np.zeros(len(atoms), dtype=bool)
    if adsorbate is not None:
        adsorbed[[_index(atom, len(atoms)) for atom in adsorbate]] = True
    elif (tagged := tagged_copy(atoms, "")) is not None:
        adsorbed[tagged.get_tags() == ADSORBATE_TAG] = True
    if site is None and not adsorbed.any():
        raise InputError(
            f"{atoms.get_chemical_formula()} has no plain adsorbate. Give `site` or `adsorbate`."
        )
    environment = environment_of(atoms, adsorbed, None if site is None else _index(site, len(atoms)))
    return pd.Series(feature_vector(environment), index=_NAMES.view())


def _index(atom: int, count: int) -> int:
    if not isinstance(atom, int | np.integer) or isinstance(atom, bool) or not -count <= atom < count:
        raise InputError(f"There is no atom {atom!r}. Give a whole number from 0 to {count - 1}.")
    return operator.index(atom) % count
