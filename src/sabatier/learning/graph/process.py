"""An exact Gaussian process of one target, whose inputs' weights are learned from the evidence.

The kernel is a smooth and a rough Matérn term on one set of weights, and a linear term on another, which
carries trends to elements that training lacked.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from torch import Tensor

from sabatier.learning.examples import Floats
from sabatier.learning.learner import Stored

_SAMPLE = 400  # rows in each step of the search
_RATE = 0.15
# The likeliest variances of the smooth, rough and linear terms and of the noise, in that of the labels.
_VARIANCES = (1.0, 0.05, 0.3, 0.02)
_LEAST_NOISE = 3e-3
_OUTLIER = 3.0  # robust standard deviations of the leave-one-out errors
_ROWS_AT_ONCE = 512


@dataclass(frozen=True, eq=False)
class Process(Stored):
    """A fitted process, in the target's unit.

    Attributes:
        middle: [input], the training mean.
        weights: [input], by which distances are measured.
        centres: [training row, input], weighted.
        amounts: [training row], of each centre's kernel.
        slopes: [input].
        constants: The offset, and the variances of the smooth and the rough term.
    """

    middle: Floats
    weights: Floats
    centres: Floats
    amounts: Floats
    slopes: Floats
    constants: Floats

    def embed(self, x: Floats) -> Floats:
        return (x - self.middle) * self.weights

    def predict(self, x: Floats) -> Floats:
        centres, variances = torch.tensor(self.centres).double(), torch.tensor(self.constants[1:])
        blocks = torch.split(torch.from_numpy(self.embed(x)), _ROWS_AT_ONCE)
        near = [_matern(block, centres, variances).numpy() @ self.amounts for block in blocks]
        return np.asarray(np.concatenate(near) + (x - self.middle) @ self.slopes + self.constants[0])

    @classmethod
    def fit(cls, x: Floats, y: Floats, likeliest: Floats, related: Floats, steps: int) -> Self:
        """`related` [input, factor] says which of the `likeliest` weights may change together."""
        middle, offset, scale = x.mean(axis=0), y.mean(), y.std() or 1.0
        inputs, wanted = torch.from_numpy((x - middle) * likeliest), torch.from_numpy((y - offset) / scale)
        factors, variances = _search(inputs.float(), wanted.float(), torch.tensor(related).float(), steps)
        # Half precision keeps a model small. The fit sees the rounded centres, so it stays exact.
        centres, trends = (inputs * factors[0]).half(), inputs * factors[1]
        covariance = _covariance(centres.double(), trends, variances)
        amounts = _robust_amounts(covariance, wanted) * scale
        return cls(
            middle,
            likeliest * factors[0].numpy(),
            centres.numpy(),
            amounts.numpy(),
            likeliest * (variances[2] * factors[1] * (amounts @ trends)).numpy(),
            np.array([offset + amounts.sum().item(), *variances[:2].tolist()]),
        )


def _matern(z: Tensor, centres: Tensor, variances: Tensor) -> Tensor:
    squares = z.square().sum(dim=1)[:, None] + centres.square().sum(dim=1) - 2 * z @ centres.T
    # The floor rounds off the rough term's cusp, which would magnify the noise in a file's last digits.
    distances = (3 * squares.clamp(min=0) + 1e-3).sqrt()
    return (variances[0] * (1 + distances) + variances[1]) * (-distances).exp()


def _covariance(z: Tensor, trends: Tensor, variances: Tensor) -> Tensor:
    covariance = _matern(z, z, variances) + (variances[2] * trends) @ trends.T + 1
    covariance.diagonal().add_(_LEAST_NOISE + variances[3])
    return covariance


def _search(inputs: Tensor, wanted: Tensor, related: Tensor, steps: int) -> tuple[Tensor, Tensor]:
    """Return the factors on the weights as [distance or trend, input], and the variances."""
    each, overall, sizes = parameters = [torch.zeros(2, related.shape[1]), torch.zeros(2, 1), torch.zeros(4)]
    optimiser = torch.optim.Adam([part.requires_grad_() for part in parameters], betas=(0.8, 0.95))

    def kernel() -> tuple[Tensor, Tensor]:
        return (each @ related.T + overall).exp(), torch.tensor(_VARIANCES) * (
            sizes * torch.tensor([1, 2, 1, 2])
        ).exp()

    for step in range(steps):
        rows, (factors, variances) = torch.randperm(len(inputs))[:_SAMPLE], kernel()
        covariance = _covariance(inputs[rows] * factors[0], inputs[rows] * factors[1], variances)
        inverse = _inverse(covariance.detach().double()).float()
        amounts = inverse @ wanted[rows]
        # This has the gradient of minus twice the log evidence, and spares autograd the factorisation.
        misfit = ((inverse - amounts[:, None] * amounts) * covariance).sum()
        prior = each.square().sum() + 0.1 * (overall.square().sum() + sizes.square().sum())
        optimiser.param_groups[0]["lr"] = _RATE * min(1, 2 - 2 * step / steps)
        optimiser.zero_grad()
        (misfit + prior).backward()  # type: ignore[no-untyped-call]
        optimiser.step()
    factors, variances = kernel()
    return factors.detach().double(), variances.detach().double()


def _robust_amounts(covariance: Tensor, wanted: Tensor) -> Tensor:
    """Solve for the amounts, with more noise on rows that the others contradict, such as failed runs."""
    for _ in range(2):
        inverse = _inverse(covariance)
        surprises = (inverse @ wanted).square() / inverse.diagonal()
        usual = 1.48**2 * surprises.median() + 1e-12
        covariance.diagonal().add_((surprises / (_OUTLIER**2 * usual) - 1).clamp(min=0) / inverse.diagonal())
    return torch.cholesky_solve(wanted[:, None], torch.linalg.cholesky(covariance))[:, 0]


def _inverse(covariance: Tensor) -> Tensor:
    return torch.cholesky_inverse(torch.linalg.cholesky(covariance))
