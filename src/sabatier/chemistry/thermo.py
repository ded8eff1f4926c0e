"""The step from an electronic energy to a free energy: harmonic adsorbates and ideal gases.

Frequencies are in cm-1, with imaginary ones negative. docs/constants.md gives the sources.
"""

import math
import tomllib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sabatier.chemistry.species import composition, species_name
from sabatier.core.errors import InputError, listing
from sabatier.core.words import counted

TEMPERATURE = 298.15  # K
SOFT_MODE_FLOOR = 50.0  # cm-1; the harmonic entropy of a softer mode grows without bound

# The defining constants of the SI, so that this module need not import scipy or ASE.
_PLANCK_SI, _LIGHT, _CHARGE = 6.62607015e-34, 299792458.0, 1.602176634e-19
_BOLTZMANN_SI, _AVOGADRO = 1.380649e-23, 6.02214076e23

BOLTZMANN = _BOLTZMANN_SI / _CHARGE  # eV/K
PLANCK = _PLANCK_SI / _CHARGE  # eV s
WAVENUMBER = 100 * _PLANCK_SI * _LIGHT / _CHARGE  # eV per cm-1
KJ_PER_MOL = 1000 / (_AVOGADRO * _CHARGE)  # eV per kJ/mol


@dataclass(frozen=True)
class Molecule:
    """What has been measured for a molecule at 298.15 K."""

    phase: str  # gas, liquid or aqueous
    formation: float  # standard Gibbs energy of formation in that phase, eV
    mass: float  # u
    frequencies: tuple[float, ...]  # cm-1
    rotations: tuple[float, ...]  # rotational constants, cm-1: one if linear, otherwise three
    symmetry: int
    spin: float
    pressure: float  # of the ideal gas in equilibrium with the phase, bar
    vaporisation: float  # enthalpy from the phase to the gas, eV


def _molecule(entry: dict[str, Any]) -> Molecule:
    return Molecule(
        phase=entry["phase"],
        formation=entry["formation"] * KJ_PER_MOL,
        mass=entry["mass"],
        frequencies=tuple(entry["frequencies"]),
        rotations=tuple(entry["rotations"]),
        symmetry=entry["symmetry"],
        spin=entry.get("spin", 0.0),
        pressure=entry.get("pressure", 1.0),
        vaporisation=entry.get("vaporisation", 0.0) * KJ_PER_MOL,
    )


_TABLE = tomllib.loads((Path(__file__).parent / "data" / "molecules.toml").read_text(encoding="utf-8"))
MOLECULES: dict[str, Molecule] = {name: _molecule(entry) for name, entry in _TABLE.items()}


def harmonic_correction(frequencies: Iterable[float], temperature: float = TEMPERATURE) -> float:
    """Return ZPE + ∫Cp dT − TS of an adsorbate, in eV, from all 3N of its modes.

    A mode softer than `SOFT_MODE_FLOOR`, or imaginary, counts as that floor: to drop it would lose
    a degree of freedom. Whether the structure is a minimum is not checked.
    """
    if not 0 < temperature < math.inf:
        raise InputError(f"The temperature is {temperature} K. Give one above 0 K, such as {TEMPERATURE}.")
    kt = BOLTZMANN * temperature
    quanta = (max(frequency, SOFT_MODE_FLOOR) * WAVENUMBER for frequency in _finite(frequencies))
    return math.fsum(quantum / 2 + kt * math.log1p(-math.exp(-quantum / kt)) for quantum in quanta)


def gas_correction(
    species: str, frequencies: Iterable[float] | None = None, temperature: float = TEMPERATURE
) -> float:
    """Return G − E, in eV, of a molecule in the phase that `MOLECULES` names.

    The molecule is an ideal gas of rigid rotors and harmonic oscillators, at 1 bar or at the pressure
    in equilibrium with its liquid or solution. `frequencies` replace the measured ones; of 3N, the
    3N−5 or 3N−6 stiffest are kept.
    """
    name = species_name(species)
    if name not in MOLECULES:
        raise InputError(
            f"There is no gas correction for {name}, only for {listing(MOLECULES, most=len(MOLECULES))}. "
            "Give its free energy instead of its electronic energy."
        )
    molecule = MOLECULES[name]
    modes = molecule.frequencies if frequencies is None else _vibrations(name, frequencies)
    vibration = harmonic_correction(modes, temperature)
    states = (
        _translations(molecule, temperature) * _rotations(molecule, temperature) * (2 * molecule.spin + 1)
    )
    return vibration - BOLTZMANN * temperature * math.log(states)


def _finite(frequencies: Iterable[float]) -> list[float]:
    modes = [float(frequency) for frequency in frequencies]
    if not all(map(math.isfinite, modes)):
        raise InputError(f"The frequencies {listing(modes)} are not all finite. Give each in cm-1.")
    return modes


def _vibrations(name: str, frequencies: Iterable[float]) -> list[float]:
    """Drop the softest modes, which are the molecule's translations and rotations."""
    modes = sorted(_finite(frequencies))
    needed, most = len(MOLECULES[name].frequencies), 3 * sum(composition(name).values())
    if not needed <= len(modes) <= most:
        raise InputError(
            f"{name} was given {counted(len(modes), 'frequency', 'frequencies')}. "
            f"Give its {counted(needed, 'vibration')}, or all {most} modes."
        )
    return modes[-needed:]


def _translations(molecule: Molecule, temperature: float) -> float:
    """Return the translational partition function in the volume that one molecule of the gas has."""
    # The Clausius-Clapeyron equation keeps a liquid in equilibrium with its vapour as it warms.
    warming = molecule.vaporisation / BOLTZMANN * (1 / TEMPERATURE - 1 / temperature)
    pascals = 1e5 * molecule.pressure * math.exp(warming)
    joules = _BOLTZMANN_SI * temperature
    wavelength = _PLANCK_SI / math.sqrt(2 * math.pi * molecule.mass / (1000 * _AVOGADRO) * joules)
    return joules / pascals / wavelength**3


def _rotations(molecule: Molecule, temperature: float) -> float:
    """Return the partition function of a classical rigid rotor."""
    ratios = [BOLTZMANN * temperature / (constant * WAVENUMBER) for constant in molecule.rotations]
    return (ratios[0] if len(ratios) == 1 else math.sqrt(math.pi * math.prod(ratios))) / molecule.symmetry
