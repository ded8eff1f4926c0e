"""Settle which rows are of one material, and so must stay on one side of every split."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from sabatier.core.words import counted
from sabatier.learning.examples import Examples
from sabatier.learning.identity import text_column
from sabatier.structures.covered import ADSORBATE_TAG

# Without `group`, the first of these that names materials is taken.
_COLUMNS = ("catalyst", "material", "surface")
_TABLE_COLUMNS = ("slab", "formula", "composition", "alloy", "metal")  # a structure tells it better
_FACET = r"(?i)(fcc|bcc|hcp)?[ (]*(-?\d[ ,]*){3,4}\)?"
_MOST_FACETS = 12


def with_groups(examples: Examples) -> Examples:
    """Give a row without a group that of its material, and say how that was found."""
    groups, notes = text_column(examples.labels, ["group"]), []
    if not any(groups):
        for name in (*_COLUMNS, *(_TABLE_COLUMNS if examples.structures is None else ())):
            if _names_materials(cells := text_column(examples.labels, [name]), examples):
                groups = cells
                notes.append(f"The column {name} gives the groups.")
                break
    if lacking := [row for row, group in enumerate(groups) if not group]:
        for row in lacking:
            groups[row], basis = _material(examples, row)
        unnamed = counted(len(lacking), "row names", "rows name")
        notes.append(f"{unnamed} no group, so {basis}. A `group` column overrides this.")
    return _regrouped(examples, groups).noted(*notes)


def with_copies_together(examples: Examples) -> Examples:
    """Join the groups that hold the very same structure or DOS, since one would give the other away."""
    groups = examples.labels["group"].tolist()
    joined: dict[str, str] = {}  # a group, and the one that it became a part of

    def final(group: str) -> str:
        while group in joined:
            group = joined[group]
        return group

    first: dict[bytes, int] = {}
    for row, key in enumerate(_contents(examples)):
        other = first.setdefault(key, row) if key else row
        kept, gone = sorted((final(groups[other]), final(groups[row])))
        if kept != gone:
            joined[gone], pair = kept, examples.labels["id"].iloc[[other, row]]
    if not joined:
        return examples
    return _regrouped(examples, [final(group) for group in groups]).noted(
        f"{counted(len(joined), 'group was', 'groups were')} joined to others for sharing a row, "
        f"such as {' and '.join(pair)}."
    )


def _regrouped(examples: Examples, groups: Sequence[str]) -> Examples:
    return replace(examples, labels=examples.labels.assign(group=pd.array(groups, dtype="str")))


def _names_materials(cells: Sequence[str], examples: Examples) -> bool:
    """A column may also name facets, or each calculation, and either would cut through materials."""
    names = pd.Series(sorted(set(cells) - {""}), dtype="str")
    if names.empty or (len(names) <= _MOST_FACETS and names.str.fullmatch(_FACET).all()):
        return False
    return len(names) < len(cells) or examples.structures is None or examples.per_site


def _material(examples: Examples, row: int) -> tuple[str, str]:
    if examples.structures is not None:
        atoms = examples.structures[row]
        if examples.per_site:
            return "-".join(sorted(atoms.symbols.species())), "each set of elements is one"
        slab = atoms.symbols[atoms.get_tags() != ADSORBATE_TAG]
        return slab.get_chemical_formula("metal", empirical=True), "each formula of the bare slab is one"
    if examples.dos is not None:
        name = hashlib.sha256(examples.dos[row].tobytes()).hexdigest()[:12]
        return name, "rows with the same DOS are one, and two sites of a material may be split"
    return examples.labels["id"].iloc[row], "each is its own, and errors on new materials will be larger"


def _contents(examples: Examples) -> list[bytes]:
    """Return a digest of each row's adsorbate and its structure or else its DOS, or nothing without both."""
    if examples.structures is not None:
        arrays = (
            np.concatenate([atoms.numbers, atoms.positions.ravel(), atoms.cell.array.ravel()]).round(3) + 0.0
            for atoms in examples.structures
        )
    elif examples.dos is not None:
        arrays = (np.ascontiguousarray(row) for row in examples.dos)
    else:
        return []
    return [
        b"" if np.isnan(array).all() else hashlib.sha256(array.data).digest() + name.encode()
        for array, name in zip(arrays, examples.labels["adsorbate"], strict=True)
    ]
