"""What turns an electronic energy into a free energy, and the optional terms on top."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from sabatier.chemistry.references import STANDARD, balance
from sabatier.chemistry.thermo import gas_correction
from sabatier.core.errors import InputError, suggest

DEFAULT = "standard"
NONE = "none"
# This term swaps computed products for measured ones, so it has no numbers of its own.
MEASURED_GASES = "gas-measured"


@dataclass(frozen=True)
class Corrections:
    """G − E of each adsorbate and molecule by itself, in eV: ZPE + ∫Cp dT − TS.

    An adsorbate has one value, or one for each catalyst. A molecule that `gases` does not list
    is an ideal gas with measured frequencies. `shifts` are the ΔG − ΔE that a built-in set states whole,
    and `source_of_others` credits the rest of such a set.
    """

    name: str
    source: str
    adsorbates: Mapping[str, float | pd.Series]
    gases: Mapping[str, float] = field(default_factory=dict)
    shifts: Mapping[str, float] = field(default_factory=dict)
    source_of_others: str = ""

    def statement(self, adsorbates: Sequence[str]) -> str:
        """Say what was added to these adsorbates, and credit only what they use."""
        shifts = [f"{shift:+.2f} eV for {name}" for name, shift in self.shifts.items() if name in adsorbates]
        parts = [
            self.source,
            f"ΔG − ΔE is {', '.join(shifts)}." if shifts else "",
            self.source_of_others if set(adsorbates) - set(self.shifts) else "",
        ]
        return " ".join(filter(None, parts))

    def of_gas(self, molecule: str) -> float:
        if molecule in self.gases or self.name == NONE:
            return self.gases.get(molecule, 0.0)
        return gas_correction(molecule)


@dataclass(frozen=True)
class Term:
    """A named term that users switch on: eV added to the own energy of each species."""

    source: str
    shifts: Mapping[str, float]


def gas_share(adsorbate: str, references: Sequence[str]) -> float:
    """Return G − E of the molecules that an adsorbate is measured against.

    A lumped shift such as +0.24 eV for `*H` is the adsorbate's own correction less this.
    """
    return sum(n * gas_correction(name) for name, n in (balance(adsorbate, references) or {}).items())


def no_corrections(adsorbates: Sequence[str]) -> Corrections:
    return Corrections(NONE, "No zero-point or entropy correction was added.", dict.fromkeys(adsorbates, 0.0))


def correction_sets() -> list[str]:
    return list(_data("corrections"))


def built_in_corrections(name: str) -> Corrections:
    entry = _data("corrections")[name]
    shifts = entry.get("shifts", {})
    lumped = {species: shift + gas_share(species, STANDARD) for species, shift in shifts.items()}
    own = lumped | entry.get("adsorbates", {})
    return Corrections(name, entry["source"], own, {}, shifts, entry.get("source_of_others", ""))


def built_in_terms() -> dict[str, Term]:
    measured = Term("Products have their measured free energies, whatever was computed for them.", {})
    return {name: Term(**entry) for name, entry in _data("terms").items()} | {MEASURED_GASES: measured}


def check_terms(names: Sequence[str]) -> None:
    known = built_in_terms()
    for name in names:
        if name not in known:
            raise InputError(f"--terms: there is no term {name!r}. {suggest(name, known)}")
    if len(gas_terms := {name for name in names if name.startswith("gas-")}) > 1:
        raise InputError(f"--terms: {' and '.join(sorted(gas_terms))} correct the same error. Keep one.")


@cache
def _data(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).with_name("data") / f"{name}.toml").read_text(encoding="utf-8"))
