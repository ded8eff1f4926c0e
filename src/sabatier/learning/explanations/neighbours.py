"""What each atom near the adsorbate, or near a site, does to a structure model's prediction."""

from dataclasses import replace

import numpy as np
import pandas as pd
from ase import Atoms

from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.response import spread_of
from sabatier.structures.bonds import neighbours
from sabatier.structures.covered import ADSORBATE_TAG

REACH = 5.0  # Å
MOST_ATOMS, MOST_ELEMENTS = 12, 4
REMOVED = "removed"


def atom_effects(probe: Probe, *, brief: bool = False) -> pd.DataFrame:
    """Remove each near atom and, unless `brief`, turn it into each other element that is near.

    No atom moves. The columns are `atom`, `element`, `distance`, `becomes`, `change`, `spread` and,
    unless `brief`, `in_domain`. The nearest atoms come first.
    """
    assert probe.example.structures is not None
    model, atoms = probe.model, probe.example.structures[0]
    centres = np.array([probe.site]) if model.per_site else np.flatnonzero(atoms.get_tags() == ADSORBATE_TAG)
    pairs = neighbours(atoms, REACH, centres)
    distances = pd.Series(pairs.lengths.round(4)).groupby(pairs.second).min().drop(centres, errors="ignore")
    distances = distances.sort_values(kind="stable")
    elements = [] if brief else list(dict.fromkeys(atoms.symbols[distances.index.to_numpy()]))[:MOST_ELEMENTS]
    rows = [
        (atom, atoms.symbols[atom], distance, becomes)
        for atom, distance in zip(distances.index.tolist()[:MOST_ATOMS], distances, strict=False)
        for becomes in (REMOVED, *elements)
        if becomes != atoms.symbols[atom]
    ]
    table = pd.DataFrame(rows, columns=["atom", "element", "distance", "becomes"])
    if table.empty:
        return table.assign(change=0.0, spread=0.0, in_domain=True)
    altered = replace(
        probe.example.unlabelled()[np.zeros(len(table), dtype=np.intp)],
        structures=[_altered(atoms, atom, becomes) for atom, _, _, becomes in rows],
    )
    counts, features = altered.point_counts, model.features(altered)
    moved_up = (table["becomes"] == REMOVED) & (table["atom"] < probe.site)
    points = np.cumsum(counts) - counts + probe.site - moved_up.to_numpy()
    changes = model.members_on(features)[:, points, probe.target] - probe.predictions[:, None]
    table = table.assign(change=changes.mean(axis=0), spread=spread_of(changes))
    if brief:
        return table
    in_domain = model.table(altered, features)["in_domain"].to_numpy().reshape(-1, len(model.targets))
    return table.assign(in_domain=in_domain[points, probe.target])


def _altered(atoms: Atoms, atom: int, becomes: str) -> Atoms:
    altered: Atoms = atoms.copy()
    altered.set_constraint()  # ASE cannot delete an atom under every kind
    if becomes == REMOVED:
        del altered[atom]
    else:
        altered.symbols[atom] = becomes
    return altered
