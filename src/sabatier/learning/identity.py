"""Settle each row's adsorbate where the data leave it unsaid."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd
from ase import Atoms
from ase.data import chemical_symbols
from numpy.typing import NDArray

from sabatier.chemistry.species import adsorbate_name, composition, is_common
from sabatier.core.errors import InputError
from sabatier.learning.examples import Examples
from sabatier.structures.adsorbate import ADSORBATE_ELEMENTS, describe_adsorbate
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.geometry import cut_at_vacuum, lattice_of, wrap

Mask = NDArray[np.bool_]

SAME_PLACE = 0.01  # Å
MOST_ATOMS = 2000  # in a cell that is tested for being a supercell
_ADSORBATE_COLUMNS = ("adsorbate", "fragment", "ads")
_IS_LIGHT = np.array([symbol in ADSORBATE_ELEMENTS for symbol in chemical_symbols])


def with_adsorbates(examples: Examples) -> Examples:
    """Give each row its adsorbate's name, without the star, and tag 2 on that adsorbate's atoms."""
    names = [plain_name(name) for name in text_column(examples.labels, _ADSORBATE_COLUMNS)]
    structures = examples.structures
    if structures is not None and not examples.per_site:
        structures = list(structures)
        # A DOS comes with the bare surface, and a database has bare surfaces and molecules with no label.
        is_needed = (examples.is_labelled | (examples.values is None)) & (examples.dos is None)
        for row, atoms in enumerate(structures):
            if (tagged := tagged_copy(atoms, names[row])) is not None:
                structures[row], names[row] = tagged, names[row] or _name_of(tagged)
                _check_name(examples, row, tagged, names[row])
            elif is_needed[row]:
                raise InputError(
                    f"{examples.source}, id {examples.labels['id'].iloc[row]}: it is not clear which "
                    f"atoms of {atoms.get_chemical_formula()} are the adsorbate. Give them tag 2, and all "
                    "others tag 0. If it has none, remove it."
                )
    labels = examples.labels.assign(adsorbate=pd.array(names, dtype="str"))
    return replace(examples, labels=labels, structures=structures)


@lru_cache(maxsize=4096)
def plain_name(text: str) -> str:
    """Spell `HO*` as `OH`. A name that is no formula, such as `acetone`, is kept."""
    try:
        return adsorbate_name(text).removeprefix("*") if text else ""
    except InputError:
        return text.strip("* ")


def text_column(labels: pd.DataFrame, names: Sequence[str]) -> list[str]:
    """Return the first of these columns that the labels have, in any letter case, or else empty cells."""
    titles = {str(title).lower(): title for title in labels}
    found = next((titles[name] for name in names if name in titles), None)
    return [""] * len(labels) if found is None else labels[found].astype("str").fillna("").tolist()


def tagged_copy(atoms: Atoms, name: str) -> Atoms | None:
    """Return the structure with our tags, or None unless one reading of it is plain."""
    tags = atoms.get_tags()
    if set(tags.tolist()) == {0, ADSORBATE_TAG}:
        return atoms
    light = _IS_LIGHT[atoms.numbers]
    # Open Catalyst tags the top layer 1. ASE's builders number the layers, and leave the adsorbate at 0.
    marked = [tags == ADSORBATE_TAG, tags == 0] if tags.max() <= ADSORBATE_TAG else [tags == 0]
    found = [part for part in marked if 0 < part.sum() < len(atoms) and light[part].all()]
    found = [part for part in found if not name or _has_formula(atoms, part, name)]
    if len(found) != 1:
        part = np.isin(atoms.get_chemical_symbols(), list(composition(name))) if name else light
        is_plain = _has_formula(atoms, part, name) if name else _is_one_molecule(atoms, part)
        if not is_plain or part.all() or cut_at_vacuum(atoms).pbc.all():  # a crystal has no adsorbate
            return None
        found = [part]
    tagged: Atoms = atoms.copy()
    tagged.set_tags(found[0] * ADSORBATE_TAG)
    return tagged


def _check_name(examples: Examples, row: int, atoms: Atoms, name: str) -> None:
    if is_common(name) and not _has_formula(atoms, part := atoms.get_tags() == ADSORBATE_TAG, name):
        raise InputError(
            f"{examples.source}, id {examples.labels['id'].iloc[row]}: the adsorbate is {name}, but the "
            f"atoms with tag 2 are {atoms.symbols[part]}. Correct the name or the tags."
        )


def _has_formula(atoms: Atoms, part: Mask, name: str) -> bool:
    found = Counter(chemical_symbols[number] for number in atoms.numbers[part].tolist())
    if not found or found == (wanted := composition(name)):
        return bool(found)
    copies = _repeats(atoms, part)
    return found == {element: copies * count for element, count in wanted.items()}


def _repeats(atoms: Atoms, part: Mask) -> int:
    """Count the translations that map the structure onto itself: a supercell has the same adsorbate."""
    places, lattice = atoms.positions, lattice_of(atoms)
    first = part.argmax()
    shifts = places[part & (atoms.numbers == atoms.numbers[first])] - places[first]
    if not len(lattice) or len(atoms) > MOST_ATOMS:
        return 1
    alike = atoms.numbers[:, None] == atoms.numbers
    gaps = (np.linalg.norm(wrap(places[:, None] + shift - places, lattice), axis=2) for shift in shifts)
    return sum(bool(((gap < SAME_PLACE) & alike).any(axis=1).all()) for gap in gaps)


def _is_one_molecule(atoms: Atoms, part: Mask) -> bool:
    """Tell an adsorbate on a metal from the oxygen of an oxide, or the sheet under a single atom."""
    if not 0 < part.sum() <= len(atoms) / 2:
        return False
    found = describe_adsorbate(atoms, np.flatnonzero(part))
    count = len(found.pieces)
    is_one = count == 1 or count == _repeats(atoms, part)
    return is_one and not found.is_buried and len(found.anchors) <= 2 * count


def _name_of(atoms: Atoms) -> str:
    part = atoms.get_tags() == ADSORBATE_TAG
    if part.sum() == 1:
        return str(chemical_symbols[atoms.numbers[part][0]])
    pieces = describe_adsorbate(atoms, np.flatnonzero(part)).pieces
    step = _repeats(atoms, part) if len(pieces) > 1 else 1
    return " + ".join(piece.removeprefix("*") for piece in pieces[::step])
