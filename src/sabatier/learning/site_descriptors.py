"""From values on every atom, computed or predicted, to the descriptors of an adsorbate's site."""

import hashlib
import zlib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from sabatier.core.errors import InputError, listing
from sabatier.learning.examples import Examples, Floats
from sabatier.screening.site_descriptors import known_descriptors
from sabatier.structures.active_site import ActiveSite
from sabatier.structures.covered import ADSORBATE_TAG

if TYPE_CHECKING:
    from sabatier.learning.model import Model

# The column that says how a row's descriptors were made. Those of a structure that the per-site model was
# trained on are *fitted*, and far better than any that it predicts.
ORIGIN, COMPUTED, PREDICTED, FITTED = "descriptor_origin", "computed", "predicted", "fitted"
# The column that each per-atom array gives. Of two arrays for one column, the later wins.
_OF_METAL = {
    **{name: name for name in ("d_band_center", "d_band_width", "bader_charge", "phonon_center")},
    **dict.fromkeys(("magnetic_moment", "abs_magmom"), "magnetic_moment"),
}
_OF_OXYGEN = {"o2p_center": "o2p_center", "o2p_width": "o2p_width", "bader_charge": "oxygen_bader_charge"}
ARRAYS = tuple(_OF_METAL | _OF_OXYGEN)
COUNTS = ("coordination", "oxygen_coordination")  # which the geometry alone gives
MOST_DOPED_ROWS = 5000  # for dopant-kernel, whose memory grows with their square
_OXYGEN, _SAME_PLACE = 8, 0.01  # Å


def active_sites(examples: Examples) -> Iterator[ActiveSite]:
    if examples.structures is None:
        raise InputError(f"{examples.source} has no structures, and so no sites. Give a structure file.")
    rows = zip(examples.labels["id"], examples.structures, strict=True)
    return (ActiveSite.of(atoms, f"{examples.source}, id {name}") for name, atoms in rows)


def computed_descriptors(examples: Examples) -> pd.DataFrame:
    """Take the atoms' values from the structures' own arrays."""
    sites = active_sites(examples)
    return pd.DataFrame([_described(site, site.atoms.arrays) for site in sites], examples.labels.index)


def has_arrays(examples: Examples) -> bool:
    """Tell whether the structures have adsorbates, and values on their atoms to describe the sites by."""
    structures = examples.structures or ()
    arrays = {name.lower() for atoms in structures for name in atoms.arrays}
    return not arrays.isdisjoint(ARRAYS) and all(ADSORBATE_TAG in atoms.get_tags() for atoms in structures)


def are_predicted(examples: Examples) -> bool:
    return examples.structures is not None and ORIGIN in examples.labels


def is_doped_oxide(examples: Examples) -> bool:
    """Tell whether all rows are one oxide slab with other elements put in, and have nothing computed."""
    if not examples.structures or examples.per_site or len(examples) > MOST_DOPED_ROWS:
        return False
    first = examples.structures[0]
    is_computed = not are_predicted(examples) and known_descriptors(examples.unlabelled().labels.columns)
    if is_computed or _OXYGEN not in first.numbers[first.get_tags() != ADSORBATE_TAG] or has_arrays(examples):
        return False
    hosts = (np.sort(a.positions[a.get_tags() != ADSORBATE_TAG], axis=0) for a in examples.structures)
    host = next(hosts)
    return all(other.shape == host.shape and np.abs(other - host).max() < _SAME_PLACE for other in hosts)


@lru_cache(maxsize=1)  # A prediction asks twice: for its features, and for its domain.
def with_predicted(examples: Examples, model: "Model") -> Examples:
    """Put a per-site model's descriptors in place of all others. One outside its domain is left empty."""
    if not model.per_site or {name.lower() for name in model.targets}.isdisjoint(ARRAYS):
        raise InputError(
            f"The model predicts {listing(model.targets)}, and no descriptor of an atom. "
            f"Train a per-site model on any of {listing(ARRAYS, most=10)}."
        )
    sites, table = list(active_sites(examples)), model.predict(examples)
    values = table["prediction"].where(table["in_domain"]).to_numpy().reshape(-1, len(model.targets))
    parts = np.split(values, np.cumsum([len(site.atoms) for site in sites])[:-1])
    arrays = (dict(zip(model.targets, part.T, strict=True)) for part in parts)
    found = pd.DataFrame(list(map(_described, sites, arrays)), examples.labels.index)
    ways = np.where(model.has_seen(cell_marks(examples)), FITTED, PREDICTED)
    found[ORIGIN] = [f"{way} by {_signature(model)}" for way in ways]
    others = set(known_descriptors(examples.labels.columns)) - set(examples.targets) | {ORIGIN}
    labels = examples.labels.drop(columns=list(others), errors="ignore")
    return replace(examples, labels=labels.join(found.drop(columns=labels.columns, errors="ignore")))


def to_train_on(examples: Examples, model: "Model") -> Examples:
    """Do as `with_predicted`, but refuse descriptors that would tell nothing of new structures."""
    examples = with_predicted(examples, model)
    found = examples.labels[known_descriptors(examples.unlabelled().labels.columns)]
    if found.drop(columns=list(COUNTS), errors="ignore").notna().any(axis=1).mean() < 0.5:
        reasons = model.predict(examples[np.arange(min(len(examples), 20))])["reason"]
        raise InputError(
            f"{examples.source}: the per-site model gives no descriptor for most sites: "
            f"{reasons[reasons != ''].mode().get(0, 'it describes an oxygen, and they have none')}. "
            "Train one on surfaces like these, or drop --descriptors-from."
        )
    if (fitted := examples.labels[ORIGIN].str.startswith(FITTED)).mean() > 0.1:
        raise InputError(
            f"{examples.source}: the per-site model was trained on {fitted.sum():,} of these structures. It "
            "knows them far better than new ones, so the errors would be too small. Train it on others, or "
            "drop --descriptors-from."
        )
    return examples


def cell_marks(examples: Examples) -> NDArray[np.uint32]:
    """Recognise a structure by its formula and its cell, and so before and after its atoms relax."""
    texts = (
        f"{atoms.get_chemical_formula()} {np.sort(atoms.cell.lengths()).round(2).tolist()}"
        for atoms in examples.structures or ()
    )
    return np.array([zlib.crc32(text.encode()) for text in texts], dtype=np.uint32)


def _signature(model: "Model") -> str:
    record = model.record
    settled_by = (record.data.checksum, sorted(record.settings.items()), record.seed, record.members)
    return f"{model.name} {hashlib.sha256(repr(settled_by).encode()).hexdigest()[:8]}"


def _described(site: ActiveSite, arrays: Mapping[str, Floats]) -> dict[str, float]:
    values = {name.lower(): array for name, array in arrays.items()}
    found = {"coordination": site.coordination} | dict(_means(values, _OF_METAL, site.bonds.second))
    if site.atoms.symbols[site.anchor] == "O":
        found["oxygen_coordination"] = len(site.bonds.second)
        found |= _means(values, _OF_OXYGEN, np.array([site.anchor]))
    return found


def _means(
    values: Mapping[str, Floats], columns: Mapping[str, str], atoms: np.ndarray
) -> Iterable[tuple[str, float]]:
    for array, column in columns.items():
        if array in values:
            own = values[array][atoms]
            # A moment may be a vector, and its sign is arbitrary.
            sizes = np.linalg.norm(own.reshape(len(atoms), -1), axis=1)
            yield column, float(np.mean(sizes if column == "magnetic_moment" else own))
