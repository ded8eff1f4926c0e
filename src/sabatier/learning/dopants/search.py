"""Settle a kernel by the evidence. The noise has heavy tails, since a few relaxations end somewhere else."""

from typing import NamedTuple

import torch
from torch import Tensor

from sabatier.learning.dopants.kernel import Kernel

_SAMPLE = 600  # rows in each step
_RATE = 0.15
_DEGREES = 2.5  # of freedom of Student's t
_BORROWED_ROWS = 2  # of the usual noise, by which that of one site is held back
_GAUSSIAN_STEPS = 5  # before which it is too early to tell an outlier
_LAST_ROUNDS = 3  # of weighing all rows, once the kernel is settled


class Observed(NamedTuple):
    """The training rows. A *case* is an adsorbate on a kind of site."""

    cases: Tensor  # [row]
    slabs: Tensor  # [row]
    adsorbates: Tensor  # [case]
    sites: Tensor  # [case, property]
    counts: Tensor  # [row, place, element], less the adsorbate's mean
    elements: Tensor  # [element, property]
    likely: Tensor  # [place]
    twins: Tensor  # [place, place]
    wanted: Tensor  # [row]

    def covariance(self, kernel: Kernel, rows: Tensor) -> tuple[Tensor, Tensor]:
        """Return that of the signal, and each row's usual noise."""
        present, which = torch.unique(self.cases[rows], return_inverse=True)
        cases, adsorbates = (self.adsorbates[present], self.sites[present]), self.adsorbates[self.cases[rows]]
        own, factors = kernel.between_sites(cases, cases).index_select(1, which).index_select(2, which)
        weighted = self.counts[rows] * kernel.weights(self.likely)[adsorbates, :, None]
        mixed = kernel.between_places(self.twins) @ weighted @ kernel.between_elements(*[self.elements] * 2)
        errors, slabs = kernel.slab_errors()[adsorbates], self.slabs[rows]
        shared = errors[:, None] * errors * (slabs[:, None] == slabs)
        return own + factors * (mixed.flatten(1) @ weighted.flatten(1).T) + shared, kernel.noises()[
            adsorbates
        ]


def search(observed: Observed, steps: int) -> tuple[Kernel, Tensor]:
    """Return the kernel, and the amount of each row's covariance in a prediction."""
    shape = int(observed.adsorbates.max()) + 1, len(observed.likely), observed.sites.shape[1]
    kernel = Kernel.likeliest(*shape, observed.elements.shape[1])
    optimiser = torch.optim.Adam([part.requires_grad_() for part in kernel], betas=(0.8, 0.95))
    single = Observed(*(part.float() if part.is_floating_point() else part for part in observed))
    trust = torch.ones_like(observed.wanted)
    for step in range(steps):
        # Whole slabs are drawn, or nothing would show what their adsorbates share.
        rows = torch.randperm(len(trust))[observed.slabs].argsort(stable=True)[:_SAMPLE]
        signal, noises = single.covariance(kernel, rows)
        inverse, amounts, misses = _solve(
            signal.detach(), noises.detach(), trust[rows], observed.wanted[rows]
        )
        # This has the gradient of minus twice the log evidence, and spares autograd the factorisation.
        slopes = (inverse - amounts[:, None] * amounts).float()
        misfit = (slopes * signal).sum() + (slopes.diagonal() * noises / trust[rows]).sum()
        optimiser.param_groups[0]["lr"] = _RATE * min(1, 2 - 2 * step / steps)
        optimiser.zero_grad()
        (misfit + kernel.penalty()).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
        if step >= _GAUSSIAN_STEPS:
            trust[rows] = _trust(misses, observed.cases[rows])
    kernel = Kernel(*(part.detach().double() for part in kernel))
    signal, noises = observed.covariance(kernel, torch.arange(len(trust)))
    for _ in range(_LAST_ROUNDS):
        _, amounts, misses = _solve(signal, noises, trust, observed.wanted)
        trust = _trust(misses, observed.cases)
    return kernel, amounts


def _solve(signal: Tensor, usual: Tensor, trust: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the inverse covariance, the amounts, and each expected squared residual over its usual noise."""
    noises = usual / trust
    inverse = torch.cholesky_inverse(torch.linalg.cholesky(signal.double() + noises.diag()))
    amounts = inverse @ wanted
    return inverse, amounts, (noises + noises.square() * (amounts.square() - inverse.diagonal())) / usual


def _trust(misses: Tensor, cases: Tensor) -> Tensor:
    """Weigh each row by its own miss, and by those of the same case."""
    scales, counts = torch.ones_like(misses), cases.bincount()
    for _ in range(3):
        own = (_DEGREES + 1) / (_DEGREES + misses / scales)
        scales = ((_BORROWED_ROWS + cases.bincount(own * misses)) / (_BORROWED_ROWS + counts))[cases]
    return own / scales
