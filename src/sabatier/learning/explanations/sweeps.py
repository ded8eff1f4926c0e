"""Shift an orbital's DOS, or change its width, and follow the prediction."""

import math
from collections.abc import Callable

import numpy as np

from sabatier.core.errors import InputError
from sabatier.electronic.perturbation import cell_edges, shifted, stretched
from sabatier.learning.dos.channels import parse_channel
from sabatier.learning.examples import Floats
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.response import ALL, Mask, Part, Response, reach

SHIFT, SHIFT_STEP = 1.0, 0.005  # eV, as in Yang et al., arXiv:2402.03876
FACTORS = np.linspace(0.5, 1.5, 51).round(9)
MOST_SHIFTS = 4001
_LARGEST_SHIFT = 5.0
# A model's limit is set by its oddest real materials, and would pass shifts of several eV. A made-up DOS
# may add only this share of that limit to its row's distance, in quadrature.
_LEEWAY = 0.5
_VALUES_AT_ONCE, _CASES_AT_ONCE = 1_500_000, 512


def shift_grid(largest: float = SHIFT, step: float = SHIFT_STEP) -> Floats:
    """Return even steps from −`largest` to `largest`, with zero in the middle."""
    if not 0 < step <= largest <= _LARGEST_SHIFT or 2 * largest / step >= MOST_SHIFTS:
        raise InputError(
            f"Shifts of up to {largest:g} eV in steps of {step:g} eV cannot be made. Give a --shift of up "
            f"to {_LARGEST_SHIFT:g}, and a --shift-step that fits it 1 to {MOST_SHIFTS // 2:,} times."
        )
    count = int(largest / step + 1e-9)
    return np.linspace(-count * step, count * step, 2 * count + 1).round(9) + 0.0


def shift(probe: Probe, part: Part, shifts: Floats) -> Response:
    """Move a part rigidly, upward for a positive shift. The Fermi level stays, so the filling changes."""
    return _sweep(probe, part, shifted, shifts, unaltered=0.0)


def widen(probe: Probe, part: Part) -> Response:
    """Multiply the width of each of a part's curves, at its own centre and area."""
    return _sweep(probe, part, stretched, FACTORS, unaltered=1.0)


def narrow_bands(probe: Probe) -> list[Part]:
    """Return the d shell and its orbitals, if they hold states. An s or p band is as wide as the grid."""
    filled = [part for part in probe.parts if part.name != ALL and probe.curves[part.channels].any()]
    return [part for part in filled if parse_channel(part.name).orbital[0] == "d"] or filled


def _sweep(
    probe: Probe,
    part: Part,
    alter: Callable[[Floats, Floats, Floats], Floats],
    amounts: Floats,
    unaltered: float,
) -> Response:
    channels = part.channels[probe.curves[part.channels].any(axis=1)]
    changes, electrons = np.zeros((probe.members, len(amounts))), np.zeros(len(amounts))
    distances = np.full(len(amounts), probe.distance)
    if len(channels):
        curves, filled = probe.curves[channels], np.diff(cell_edges(probe.grid).clip(max=0))
        blocks = math.ceil(len(amounts) * max(curves.size / _VALUES_AT_ONCE, 1 / _CASES_AT_ONCE))
        for cases in np.array_split(np.arange(len(amounts)), min(blocks, len(amounts))):
            altered = alter(curves, probe.grid, amounts[cases])
            changes[:, cases] = probe.altered(channels, altered)
            distances[cases] = probe.distances(channels, altered)
            electrons[cases] = (altered @ filled - curves @ filled).sum(axis=1)
    near = probe.in_domain & (distances <= min(math.hypot(probe.distance, _LEEWAY), 1))
    in_domain = reach(near, int(np.abs(amounts - unaltered).argmin()))
    details: dict[str, Floats | Mask] = {
        "electrons_added": electrons,
        "distance": distances,
        "in_domain": in_domain,
    }
    return Response(part, amounts, changes, details)
