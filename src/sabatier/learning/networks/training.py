"""The one training loop."""

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from sabatier.core.toml_file import Strict
from sabatier.learning.examples import Rows
from sabatier.learning.learner import Fitting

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

    def rate_at(self, share: float) -> float:
        """Return the learning rate when a share of the training is done: a short rise, and a long fall."""
        return self.learning_rate * min(0.02 + share / 0.1, (1 - share) / 0.9, 1.0)


def train(network: nn.Module, batches: Batches, settings: Training, fitting: Fitting) -> None:
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=settings.weight_decay, fused=True)
    count, epochs = len(fitting.point_counts), math.ceil(settings.epochs * fitting.effort)
    steps = math.ceil(count / settings.batch_size)
    network.train()
    for epoch in range(epochs):
        random = np.random.default_rng([fitting.seed, epoch])
        for step, rows in enumerate(np.array_split(random.permutation(count), steps)):
            for group in optimiser.param_groups:
                group["lr"] = settings.rate_at((epoch + step / steps) / epochs)
            inputs, wanted = batches(rows, random)
            if (labelled := ~wanted.isnan()).any():
                optimiser.zero_grad()
                LOSSES[settings.loss](network(*inputs)[labelled] - wanted[labelled]).backward()  # type: ignore[no-untyped-call]
                optimiser.step()
        fitting.advance((epoch + 1) / epochs)
    network.eval()
