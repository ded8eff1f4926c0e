"""The one training loop."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Rows
from sabatier.learning.learner import Fitting
from sabatier.learning.networks.checkpoint import Checkpoint
from sabatier.learning.networks.soap import Soap

Batches = Callable[[Rows, np.random.Generator | None], tuple[list[Tensor], Tensor]]

# Each takes the errors in standard deviations of the target.
LOSSES: dict[str, Callable[[Tensor], Tensor]] = {
    "smooth-l1": lambda error: functional.smooth_l1_loss(error, torch.zeros_like(error), beta=0.02),
    "l1": lambda error: error.abs().mean(),
    "l2": lambda error: error.square().mean(),
    "log-cosh": lambda error: (error + functional.softplus(-2 * error) - math.log(2)).mean(),
}


class Training(Strict):
    """The settings that every network has. A model's own class adds to them, and changes defaults."""

    epochs: int = Field(100, ge=1)
    batch_size: int = Field(128, ge=1)
    learning_rate: float = Field(2e-3, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    loss: Literal["smooth-l1", "l1", "l2", "log-cosh"] = "smooth-l1"
    optimiser: Literal["adamw", "soap"] = "adamw"
    fine_tuning_rate: float = Field(0.1, gt=0)  # times `learning_rate`

    def rate_at(self, share: float) -> float:
        """Return the learning rate when a share of the training is done: a short rise, and a long fall."""
        return self.learning_rate * min(0.02 + share / 0.1, (1 - share) / 0.9, 1.0)


@contextmanager
def _quick_products() -> Iterator[None]:
    """Allow rounder matrix products. This sends them to oneDNN, which is twice as fast as MKL on AMD."""
    products = torch.backends.mkldnn.matmul  # type: ignore[attr-defined]
    usual, products.fp32_precision = products.fp32_precision, "bf16"
    try:
        yield
    finally:
        products.fp32_precision = usual


@_quick_products()
def train(network: nn.Module, batches: Batches, settings: Training, fitting: Fitting) -> None:
    """Fine-tuning takes smaller steps, lets no weight decay, and keeps the statistics of batch norms."""
    is_fresh = fitting.start is None
    optimisers = _optimisers(network, settings.optimiser, settings.weight_decay if is_fresh else 0.0)
    count, epochs = len(fitting.point_counts), math.ceil(settings.epochs * fitting.effort)
    steps = math.ceil(count / settings.batch_size)
    fit = f"{settings!r} {fitting.seed} {epochs}".encode() + fitting.values.tobytes()
    checkpoint = Checkpoint(fitting.checkpoint, network, optimisers, fit)
    for module in network.modules():
        module.training = is_fresh or not hasattr(module, "running_mean")
    for epoch in range(checkpoint.resume(), epochs):
        # An epoch's random numbers follow from its number, so a checkpoint need not hold any.
        random = np.random.default_rng([fitting.seed, epoch])
        torch.manual_seed(int(random.integers(2**63)))
        for step, rows in enumerate(np.array_split(random.permutation(count), steps)):
            inputs, wanted = batches(rows, random)
            if not (labelled := ~wanted.isnan()).any():
                continue
            # Indexing from the right lets a network put an axis of ensemble members first.
            LOSSES[settings.loss](network(*inputs)[..., labelled] - wanted[labelled]).backward()  # type: ignore[no-untyped-call]
            rate = settings.rate_at((epoch + step / steps) / epochs)
            for optimiser in optimisers:
                optimiser.param_groups[0]["lr"] = rate if is_fresh else rate * settings.fine_tuning_rate
                optimiser.step()
                optimiser.zero_grad()
        checkpoint.keep(epoch + 1)
        fitting.advance((epoch + 1) / epochs)
    checkpoint.discard()
    network.eval()


def _optimisers(network: nn.Module, name: str, decay: float) -> list[torch.optim.Optimizer]:
    """SOAP takes the weights of linear and convolutional layers, and AdamW takes the rest."""
    layers = [module for module in network.modules() if isinstance(module, nn.Linear | nn.Conv1d | nn.Conv2d)]
    matrices: dict[Tensor, None] = dict.fromkeys(layer.weight for layer in layers if name == "soap")
    rest = [weight for weight in network.parameters() if weight not in matrices]
    optimisers: list[torch.optim.Optimizer] = [Soap(list(matrices), decay)] if matrices else []
    return optimisers + ([torch.optim.AdamW(rest, weight_decay=decay, fused=True)] if rest else [])
