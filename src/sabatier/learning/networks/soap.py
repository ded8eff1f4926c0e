"""SOAP (Vyas et al., arXiv:2409.11321): Adam, run in the eigenbasis of each weight matrix's gradients."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

BETAS = (0.95, 0.99)
_MEMORY = 0.9  # of the gradients' covariance, from one sample to the next
_SAMPLE_EVERY, _ROTATE_EVERY = 4, 40  # steps; the basis drifts slowly, and finding it is the costly part
_WIDEST = 1024  # a longer side of a matrix is left unrotated


class Soap(torch.optim.Optimizer):
    """Takes weights of two or more dimensions. It needs only float32, so it is as quick on any processor."""

    def __init__(self, weights: Iterable[Tensor], weight_decay: float) -> None:
        super().__init__(weights, {"lr": 0.0, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in (weight for weight in group["params"] if weight.grad is not None):
                direction = _direction(weight.grad.flatten(1), self.state[weight])
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(direction.view_as(weight), alpha=group["lr"])


def _direction(gradient: Tensor, state: dict[str, Tensor]) -> Tensor:
    if not state:
        state.update(step=torch.zeros(()), mean=torch.zeros_like(gradient), square=torch.zeros_like(gradient))
        for side, size in enumerate(gradient.shape):
            if 1 < size <= _WIDEST:
                state[f"covariance{side}"] = gradient.new_zeros(size, size)
                state[f"basis{side}"] = torch.eye(size, device=gradient.device)
    step = int(state["step"].add_(1))
    rotated = _rotated(gradient, state)
    state["mean"].lerp_(rotated, 1 - BETAS[0])
    state["square"].mul_(BETAS[1]).addcmul_(rotated, rotated, value=1 - BETAS[1])
    unbiased = (1 - BETAS[1] ** step) ** 0.5 / (1 - BETAS[0] ** step)
    direction = _restored(state["mean"] / state["square"].sqrt().add_(1e-9), state).mul_(unbiased)
    is_early = step < _ROTATE_EVERY
    if is_early or step % _SAMPLE_EVERY == 0:
        for side, lines in enumerate((gradient, gradient.T)):
            if (covariance := state.get(f"covariance{side}")) is not None:
                covariance.addmm_(lines, lines.T, beta=_MEMORY, alpha=1 - _MEMORY)
    if step % _ROTATE_EVERY == 0 or step in (4, 16):
        _follow(state)
    return direction


def _follow(state: dict[str, Tensor]) -> None:
    """Move each basis one power iteration towards the eigenvectors, and carry Adam's moments along."""
    mean = _restored(state["mean"], state)
    for side in (side for side in (0, 1) if f"basis{side}" in state):
        covariance, old = state[f"covariance{side}"], state[f"basis{side}"]
        # The small multiple of the old basis keeps the directions that no gradient has touched.
        moved = covariance @ old / (covariance.trace() + 1e-30) + 1e-7 * old
        order = (old * moved).sum(0).argsort(descending=True, stable=True)
        new = torch.linalg.qr(moved[:, order]).Q.contiguous()
        overlap = (old.T @ new).square()
        state["square"] = state["square"] @ overlap if side else overlap.T @ state["square"]
        state[f"basis{side}"] = new
    state["mean"] = _rotated(mean, state)


def _rotated(matrix: Tensor, state: dict[str, Tensor]) -> Tensor:
    matrix = state["basis0"].T @ matrix if "basis0" in state else matrix
    return matrix @ state["basis1"] if "basis1" in state else matrix


def _restored(matrix: Tensor, state: dict[str, Tensor]) -> Tensor:
    matrix = state["basis0"] @ matrix if "basis0" in state else matrix
    return matrix @ state["basis1"].T if "basis1" in state else matrix
