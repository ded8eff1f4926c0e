"""An environment from two shells written as text, as in the tables of GASpy."""

from functools import lru_cache

import numpy as np
from ase.data import atomic_numbers

from sabatier.chemistry import species
from sabatier.chemistry.elements import element_descriptors
from sabatier.core.errors import InputError
from sabatier.structures.environment import MOST_ADSORBED, Environment, composition
from sabatier.structures.geometry import Indices
from sabatier.structures.shells import AREA, COORDINATION, MEASURES, MOST_ATOMS

# Such as "Co-Ni", the atoms under the adsorbate, and "Co:Co-Ni-Ni;Ni:Co-Co", the neighbours of each.
SHELL_COLUMNS = ("coordination", "neighborcoord")


@lru_cache(maxsize=4096)
def listed_environment(first: str, neighbours: str, adsorbate: str) -> Environment:
    """All faces count alike. What needs coordinates, or a third shell, is zero."""
    bound = np.sort(_numbers(first))
    entries = [tuple(map(_numbers, entry.split(":", 1))) for entry in neighbours.split(";") if ":" in entry]
    # GASpy marks the adsorbate's place with a U atom, whose periodic images have entries in a few rows.
    entries = [(own, others) for own, others in entries if len(own) == 1 and own[0] in bound]
    around = [others for _, others in sorted(entries, key=lambda entry: int(entry[0][0]))]
    if sorted(own[0] for own, _ in entries) != bound.tolist():
        raise InputError(
            f"{SHELL_COLUMNS[1]} needs an entry such as Pt:Pt-Ni-Ni for each atom of {SHELL_COLUMNS[0]} "
            f"({first[:40]}), joined by semicolons. Correct it."
        )
    molecule = _atoms_of(adsorbate)
    anchor = np.concatenate([molecule[molecule > 1], molecule])[:1]
    numbers = np.concatenate([anchor, bound, *around])
    if len(numbers) > MOST_ATOMS:
        raise InputError(f"The shells list over {MOST_ATOMS:,} atoms. List only neighbours.")
    shells = np.repeat([0, 1, 2], [len(anchor), len(bound), sum(map(len, around))])

    properties = element_descriptors()
    measures = np.zeros((len(numbers), len(MEASURES)))
    differences = np.zeros((len(numbers), properties.shape[1]))
    measures[:, AREA] = 1
    for member, others in enumerate([bound] * len(anchor) + around):
        measures[member, COORDINATION] = len(others)
        if len(others):
            differences[member] = np.abs(properties[others] - properties[numbers[member]]).mean(axis=0)
    no_bonds = np.zeros((len(anchor), len(molecule)), dtype=bool)
    return Environment(shells, numbers, measures, differences, composition(molecule, no_bonds))


def _numbers(text: str) -> Indices:
    symbols = [symbol.strip().capitalize() for symbol in text.split("-") if symbol.strip()]
    if unknown := [symbol for symbol in symbols if not atomic_numbers.get(symbol)]:
        raise InputError(f"{unknown[0][:40]!r} is not an element. Write a shell as Pt-Pt-Ni.")
    return np.array([atomic_numbers[symbol] for symbol in symbols], dtype=np.intp)


def _atoms_of(adsorbate: str) -> Indices:
    """Return no atoms for a name that is not a formula."""
    counts = species.composition(adsorbate)
    if not all(map(atomic_numbers.get, counts)) or sum(counts.values()) > MOST_ADSORBED:
        counts = {}
    return np.repeat([atomic_numbers[symbol] for symbol in counts], list(counts.values())).astype(np.intp)
