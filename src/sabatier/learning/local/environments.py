"""The local environment of each row, from its structure or from the shells that its labels list."""

from collections.abc import Iterator

import numpy as np
from ase.data import chemical_symbols

from sabatier.core.errors import InputError
from sabatier.learning.examples import Examples
from sabatier.learning.local.listed import SHELL_COLUMNS, listed_environment
from sabatier.structures.covered import ADSORBATE_TAG
from sabatier.structures.environment import Environment, environment_of


def lists_shells(examples: Examples) -> bool:
    return set(SHELL_COLUMNS) <= set(examples.labels.columns)


def environments(examples: Examples, *, listed: bool) -> Iterator[Environment]:
    """Yield one a row. A model keeps to the kind that it was trained on, since the two differ in detail."""
    if listed and not lists_shells(examples):
        raise InputError(
            f"{examples.source} lacks the columns {' and '.join(SHELL_COLUMNS)}, from which this model reads "
            "the shells. Add them."
        )
    if not listed and examples.structures is None:
        raise InputError(f"{examples.source} has no structures, which this model reads. Add them.")
    rows = _from_labels(examples) if listed else _from_structures(examples)
    for name in examples.labels["id"]:
        try:
            yield next(rows)
        except InputError as error:
            raise InputError(f"{examples.source}, id {name}: {error}") from error


def listed_elements(examples: Examples) -> list[set[str]]:
    """Return the elements in each row's listed shells."""
    return [
        {chemical_symbols[number] for number in found.numbers[found.shells > 0].tolist()}
        for found in environments(examples, listed=True)
    ]


def _from_labels(examples: Examples) -> Iterator[Environment]:
    cells = examples.labels[[*SHELL_COLUMNS, "adsorbate"]].astype("str").fillna("")
    return (listed_environment(*row) for row in cells.itertuples(index=False))


def _from_structures(examples: Examples) -> Iterator[Environment]:
    for atoms in examples.structures or ():
        adsorbed = np.asarray(atoms.get_tags() == ADSORBATE_TAG)
        if not adsorbed.any():
            raise InputError(f"No atom is marked as the adsorbate. Give its atoms the tag {ADSORBATE_TAG}.")
        yield environment_of(atoms, adsorbed)
