"""What masks on a raw DOS take from a network's input. The way there is linear, and a mask stays local."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from sabatier.learning.examples import Floats, Rows

_NOTHING = 1e-9  # a weight of the resampling that is only round-off
_POINTS_AT_ONCE = 10_000


@dataclass(frozen=True)
class Masked:
    """The change that each of some masks makes to a site's input.

    Attributes:
        curves: Those of the network that any mask touches.
        starts: [mask], the first point that each one reaches.
        changes: [atom, mask, point, curve, pool], from there on.
    """

    curves: Tensor
    starts: Tensor
    changes: Tensor


@dataclass(frozen=True)
class Resampling:
    """`matrix` is [energy, point, pool]. An energy reaches the points from `first` to before `end`."""

    matrix: Tensor
    first: Rows
    end: Rows

    @classmethod
    def of(cls, matrix: Tensor, pools: int) -> Self:
        """`matrix` is [energy, pool × point]."""
        matrix = matrix.reshape(len(matrix), pools, -1).transpose(1, 2).contiguous()
        reached = (matrix.abs() > _NOTHING).any(dim=2).numpy()
        is_read, points = reached.any(axis=1), reached.shape[1]
        first, end = reached.argmax(axis=1), points - reached[:, ::-1].argmax(axis=1)
        return cls(matrix, np.where(is_read, first, points), np.where(is_read, end, 0))

    def blocks(self, raw: Floats, starts: Rows, stops: Rows) -> Iterator[tuple[Rows, Masked]]:
        """Set `raw` [atom, curve, energy] to zero from each of `starts` to before each of `stops`.

        Masks that cover no states which the network reads are left out.
        """
        below = np.concatenate([[0], np.cumsum(raw.any(axis=(0, 1)) & (self.end > 0))])
        felt = np.flatnonzero(below[stops] > below[starts])
        if len(felt):
            widest = (stops - starts)[felt].max()
            points = len(felt) * widest * self.matrix.shape[1] / len(self.matrix)
            for cases in np.array_split(felt, min(len(felt), 1 + int(points / _POINTS_AT_ONCE))):
                yield cases, self._masked(raw, starts[cases], stops[cases])

    def _masked(self, raw: Floats, starts: Rows, stops: Rows) -> Masked:
        energies = starts[:, None] + np.arange((stops - starts).max())
        covered, energies = energies < stops[:, None], np.minimum(energies, stops[:, None] - 1)
        firsts, (_, points, pools) = self.first[energies].min(axis=1), self.matrix.shape
        length = int((self.end[energies].max(axis=1) - firsts).max())
        firsts = np.minimum(firsts, points - length)
        stretches = self.matrix.flatten().unfold(0, length * pools, pools)
        weights = stretches.index_select(0, torch.from_numpy(energies * points + firsts[:, None]).flatten())
        # Atoms that a site lacks come last.
        raw, curves = (
            raw[: np.flatnonzero(raw.any(axis=(1, 2)))[-1] + 1],
            np.flatnonzero(raw.any(axis=(0, 2))),
        )
        lost = torch.from_numpy(-raw[:, curves][..., energies] * covered).float().permute(2, 0, 1, 3)
        changes = lost.flatten(1, 2) @ weights.view(*energies.shape, -1)
        changes = changes.view(len(starts), len(raw), len(curves), length, pools).permute(1, 0, 3, 2, 4)
        return Masked(torch.from_numpy(curves), torch.from_numpy(firsts), changes)
