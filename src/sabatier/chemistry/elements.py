"""Properties of the elements. docs/collect.md and docs/local-environment.md give their units and sources."""

import csv
import math
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

NONMETALS = frozenset("H He B C N O F Ne Si P S Cl Ar As Se Br Kr Te I Xe".split())  # noqa: SIM905
LAST_ELEMENT = 118
LONGEST_PERIOD = 32


def element_properties(symbol: str) -> Mapping[str, float]:
    """Return the properties of an element from H to Bi by name, with NaN for each that is not tabulated."""
    table = _table("elements.csv")
    return MappingProxyType(table.get(symbol) or dict.fromkeys(table["H"], math.nan))


def descriptor_names() -> tuple[str, ...]:
    """Return the names of the 22 properties of Ward et al., Phys. Rev. B 96, 024104 (2017)."""
    return tuple(_table("element-descriptors.csv")["H"])


@cache
def element_descriptors(*names: str) -> NDArray[np.float64]:
    """Return [atomic number, property] for models to read: the named properties, or all 22.

    Every entry is finite, and row 0 is zero. A value that is not tabulated is that of the nearest element
    in the same column of the periodic table. Elements past Pu repeat the period above.
    """
    every = descriptor_names()
    known = np.array([list(row.values()) for row in _table("element-descriptors.csv").values()])
    columns = known[:, every.index("column")]
    table = np.zeros((LAST_ELEMENT + 1, len(every)))
    table[1 : len(known) + 1] = known
    for element, missing in np.argwhere(np.isnan(known)):
        alike = np.flatnonzero((columns == columns[element]) & ~np.isnan(known[:, missing]))
        table[element + 1, missing] = known[alike[np.abs(alike - element).argmin()], missing]
    heavy = np.arange(len(known) + 1, LAST_ELEMENT + 1)
    table[heavy] = table[heavy - LONGEST_PERIOD]
    table[heavy, every.index("atomic_number")] = heavy
    chosen = table[:, [every.index(name) for name in names or every]]
    chosen.flags.writeable = False
    return chosen


@cache
def _table(file: str) -> dict[str, dict[str, float]]:
    lines = (Path(__file__).parent / "data" / file).read_text(encoding="utf-8").splitlines()
    (_, *names), *rows = csv.reader(lines)
    return {
        symbol: {name: float(cell or "nan") for name, cell in zip(names, cells, strict=True)}
        for symbol, *cells in rows
    }
