"""How fast a supported atom diffuses, by the law of Su et al., npj Comput. Mater. 6, 144 (2020).

Binding and cohesive energies are positive, in eV.
"""

import re

import numpy as np
from numpy.typing import ArrayLike

from sabatier.chemistry.thermo import BOLTZMANN, PLANCK
from sabatier.core.errors import InputError
from sabatier.screening.mechanism import Floats

SLOPE, INTERCEPT = 0.636, -0.203
# The law's root-mean-square error, in eV, on a support that it was not fitted on.
ERROR = 0.28
# The range of binding over cohesive energy in the fit.
FITTED_RATIOS = (0.16, 1.06)

_SECONDS = {"s": 1, "min": 60, "h": 3600, "d": 86400, "y": 365.25 * 86400}
_DURATION = re.compile(
    r"(\d+\.?\d*(?:e\d{1,2})?)\s*(?:(s)(?:ec(?:ond)?s?)?|(min)(?:ute)?s?|(h)(?:ours?)?|(d)(?:ays?)?|(y)(?:ears?)?)?"
)


def diffusion_barrier(binding: ArrayLike, cohesive: ArrayLike, offset: float = 0.0) -> Floats:
    """Return the barrier of one hop, moved by `offset`. Where the line falls below zero there is none."""
    line: Floats = SLOPE * np.square(binding) / np.asarray(cohesive) + INTERCEPT
    return np.maximum(line + offset, 0.0)


def log10_lifetime(barrier: ArrayLike, temperature: float) -> Floats:
    """Return log10 of the mean time between hops in s, by transition-state theory."""
    thermal = BOLTZMANN * temperature
    return np.asarray(np.log10(PLANCK / thermal) + np.asarray(barrier) / (thermal * np.log(10)))


def required_barrier(seconds: float, temperature: float) -> float:
    thermal = BOLTZMANN * temperature
    return max(0.0, thermal * float(np.log(seconds * thermal / PLANCK)))


def required_binding(cohesive: ArrayLike, seconds: float, temperature: float) -> Floats:
    """Return the binding energy with which an atom stays put for `seconds`."""
    barrier = required_barrier(seconds, temperature)
    squared: Floats = (barrier - INTERCEPT if barrier else 0.0) * np.asarray(cohesive) / SLOPE
    return np.sqrt(squared)


def margin(
    binding: ArrayLike, cohesive: ArrayLike, formation: ArrayLike, seconds: float, temperature: float
) -> Floats:
    """Return by how many eV an atom stays single: because clusters do not pay, or it cannot reach one."""
    spare_barrier = diffusion_barrier(binding, cohesive) - required_barrier(seconds, temperature)
    return np.maximum(np.negative(formation), spare_barrier)


def format_duration(seconds: float) -> str:
    """Write a time in its largest whole unit, such as `12 h`."""
    if seconds > 1e6 * _SECONDS["y"]:
        return "over a million years"
    units = {"fs": 1e-15, "ps": 1e-12, "ns": 1e-9, "µs": 1e-6, "ms": 1e-3, **_SECONDS}
    unit = next((unit for unit in reversed(units) if seconds >= units[unit]), "fs")
    return f"{float(f'{seconds / units[unit]:.3g}'):,g} {unit}"


def parse_duration(text: str) -> float:
    """Read a time such as `12 h` into seconds."""
    match = _DURATION.fullmatch(text.strip().lower())
    if not match or not float(match[1]):
        raise InputError(f"--lifetime {text!r} is not a time. Write one like 12h, in s, min, h, d or y.")
    return float(match[1]) * _SECONDS[next(filter(None, match.groups()[1:]), "s")]
