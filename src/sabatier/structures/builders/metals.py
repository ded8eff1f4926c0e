"""What the builders know of each metal: its size and its likely spin. docs/build.md gives the sources."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from sabatier.chemistry.elements import element_properties
from sabatier.core.errors import InputError, suggest
from sabatier.structures.geometry import Floats

# μB; a little above the bulk values, since a calculation loses a moment more easily than it finds one.
_METALLIC_MOMENTS = {"Cr": 2.0, "Mn": 3.0, "Fe": 2.8, "Co": 1.9, "Ni": 0.8}
_MOST_MISFIT = 0.18  # a given constant further from ours is a slip, such as bohr or the bcc cell


def metal_names(texts: Iterable[str]) -> list[str]:
    """Spell each metal once, in the order given."""
    names = list(
        dict.fromkeys(name.capitalize() for text in texts for name in text.replace(",", " ").split())
    )
    if not names:
        raise InputError("There are no metals. Give some, as in --metals Pt Ni.")
    for name in (name for name in names if name not in _volumes()):
        raise InputError(f"{name!r} is not a metal from Li to Bi. {suggest(name, _volumes())}")
    return names


def fcc_constant(metal: str) -> float:
    """Return the lattice constant, in Å, that gives an fcc crystal the metal's volume."""
    return float(np.cbrt(4 * _volumes()[metal]))


def spelled_constants(given: Mapping[str, float], names: Mapping[str, Sequence[str]]) -> dict[str, float]:
    """Return the given lattice constants under `names`, each of which lists its other spellings."""
    known = {text.lower(): name for name, others in names.items() for text in (*others, name)}
    for name in (name for name in given if name.lower() not in known):
        raise InputError(f"--lattice-constants names {name}, which is not built. {suggest(name, names)}")
    return {name if name in names else known[name.lower()]: constant for name, constant in given.items()}


def chosen_constant(name: str, usual: float, given: Mapping[str, float]) -> float:
    """Return the lattice constant that the user gives a crystal, or else the `usual` one."""
    constant = float(given.get(name, usual))
    if not abs(constant / usual - 1) <= _MOST_MISFIT:
        raise InputError(
            f"--lattice-constants gives {name} {constant:g} Å, far from the expected {usual:.2f} Å. "
            "Give the edge of the cubic cell in Å: four atoms for an alloy, five for a perovskite."
        )
    return constant


def ionic_radii(metal: str) -> dict[int, float]:
    """Return Shannon's six-fold radius in Å for each charge that he lists, the lowest first."""
    return {
        int(row["charge"]): float(row["radius"]) for row in _rows("ionic-radii.csv") if row["symbol"] == metal
    }


def ionic_radius(metal: str, charge: float) -> float:
    radii = ionic_radii(metal)
    return float(np.interp(charge, list(radii), list(radii.values())))


def metallic_moments(symbols: Iterable[str]) -> Floats:
    return np.array([_METALLIC_MOMENTS.get(symbol, 0.0) for symbol in symbols])


def ion_moment(metal: str, charge: float) -> float:
    """Return the unpaired d electrons of the high-spin ion."""
    group = element_properties(metal)["group_number"]
    if not 3 <= group <= 12:
        return 0.0
    electrons = min(max(group - charge, 0.0), 10.0)
    return min(electrons, 10 - electrons)


@cache
def _volumes() -> dict[str, float]:
    return {row["symbol"]: float(row["volume"]) for row in _rows("volumes.csv")}


@cache
def _rows(name: str) -> list[dict[str, str]]:
    text = (Path(__file__).parent / "data" / name).read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))
