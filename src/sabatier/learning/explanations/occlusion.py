"""Set a window of one orbital's DOS to zero, and move it along the energy axis."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sabatier.core.errors import InputError
from sabatier.electronic.perturbation import cell_edges
from sabatier.learning.examples import Floats, Rows
from sabatier.learning.explanations.probe import Probe
from sabatier.learning.explanations.response import Response

WIDTH = 1.0  # eV, with steps of a tenth of it, as in Fung et al., Nat. Commun. 12, 88 (2021)
_STEPS_IN_A_WIDTH = 10


@dataclass(frozen=True, eq=False)
class Masks:
    """Windows of whole grid points, each from one of `starts` to before one of `stops`. Energies are eV."""

    starts: Rows = field(repr=False)
    stops: Rows = field(repr=False)
    centers: Floats = field(repr=False)
    width: float

    @classmethod
    def along(cls, grid: Floats, width: float = WIDTH, step: float | None = None) -> Self:
        """Cover a grid from end to end, with the numbers of points that come nearest `width` and `step`."""
        edges = cell_edges(grid)
        span, spacing = grid[-1] - grid[0], float(np.diff(edges).mean())
        if not 0 < width <= span / 2:
            raise InputError(
                f"A mask of {width:g} eV does not fit a DOS that spans {span:g} eV. "
                f"Give --mask above 0 and up to {span / 2:g}."
            )
        if step is not None and not 0 < step <= width:
            raise InputError(f"A --mask-step of {step:g} eV must be above 0 and at most the mask's width.")
        points = max(1, round(width / spacing))
        stride = max(1, round((step or width / _STEPS_IN_A_WIDTH) / spacing))
        # Masks hang over both ends, so that their centres span the grid.
        firsts = np.arange(-(points // 2), len(grid) - min(points // 2, points - stride), stride)
        lows = np.where(firsts < 0, edges[0] + firsts * spacing, edges[firsts.clip(0)])
        starts, stops = firsts.clip(0), (firsts + points).clip(max=len(grid))
        highs = edges[stops] + (firsts + points - stops) * spacing
        return cls(starts, stops, ((lows + highs) / 2).round(9), round(points * spacing, 9))


def occlude(probe: Probe, masks: Masks) -> list[Response]:
    """Return, for each part of the DOS, Δ under each mask, with the `states` that the mask removes."""
    curves = [probe.curves[part.channels] for part in probe.parts]
    covers = _under(masks, np.array([own.any(axis=0) for own in curves])) > 0
    states = _under(masks, np.array([own.sum(axis=0) for own in curves]) * np.diff(cell_edges(probe.grid)))
    # A mask over no states changes nothing, so the model need not be asked.
    changes, asked = np.zeros((len(curves), probe.members, len(masks.starts))), covers.any(axis=0)
    changes[..., asked] = probe.occluded(probe.parts, masks.starts[asked], masks.stops[asked])
    return [
        Response(part, masks.centers, np.where(covers[i], changes[i], 0), {"states": states[i]})
        for i, part in enumerate(probe.parts)
    ]


def _under(masks: Masks, values: Floats) -> Floats:
    below = np.pad(values.cumsum(axis=1), ((0, 0), (1, 0)))
    return np.asarray(below[:, masks.stops] - below[:, masks.starts])
