"""The first and last layers of a network that gives a value for each atom."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from sabatier.chemistry.elements import LAST_ELEMENT
from sabatier.learning.learner import State
from sabatier.learning.models.element_mean import standard_properties
from sabatier.learning.networks.learner import Network

_EDGES_AT_ONCE = 16_384


class Batch(NamedTuple):
    """A *node* is an atom that stands for its copies. Edges lead to a node from any atom."""

    numbers: Tensor  # [node]
    nodes: Tensor  # [atom]
    owners: Tensor  # [atom]
    first: Tensor  # [edge], a node
    second: Tensor  # [edge], an atom
    vectors: Tensor  # [edge, 3]
    weights: Tensor  # [edge]
    rotations: Tensor  # [atom, 3, 3], or empty

    def pieces(self) -> list[slice]:
        """Split the edges, so that the messages of a large cell stay in the processor's cache."""
        starts = range(0, len(self.first), _EDGES_AT_ONCE)
        return [slice(start, start + _EDGES_AT_ONCE) for start in starts]


class Elements(nn.Module):
    """Starts a node from its element's properties, so that a rare element learns from those like it."""

    table: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        standard = standard_properties()
        self.register_buffer("table", torch.tensor(standard, dtype=torch.float32))
        self.linear = nn.Linear(standard.shape[1], width)
        self.own = nn.Parameter(torch.zeros(LAST_ELEMENT + 1, width))

    def forward(self, numbers: Tensor) -> Tensor:
        features: Tensor = self.linear(self.table) + self.own
        return features.index_select(0, numbers)


class SiteNetwork(Network):
    """A model gives `describe`. The head adds to each element's mean, and keeps a cell neutral."""

    offsets: Tensor  # [atomic number, target]
    is_neutral: Tensor  # [target]
    zero: Tensor  # [target] in standard units

    def __init__(self, width: int, last_width: int, targets: int) -> None:
        super().__init__()
        self.elements = Elements(width)
        self.head = nn.Linear(last_width, targets)
        self.register_buffer("offsets", torch.zeros(LAST_ELEMENT + 1, targets))
        self.register_buffer("is_neutral", torch.zeros(targets))
        self.register_buffer("zero", torch.zeros(targets), persistent=False)

    def set_zero(self, scales: State) -> None:
        self.zero.copy_(torch.tensor(-scales["center"] / scales["scale"]))

    def describe(self, batch: Batch) -> Tensor:
        """Return [node, dimension]."""
        raise NotImplementedError

    def embed(self, *parts: Tensor) -> Tensor:
        batch = Batch(*parts)
        return self.describe(batch).index_select(0, batch.nodes)

    def forward(self, *parts: Tensor) -> Tensor:
        batch = Batch(*parts)
        values: Tensor = self.head(self.describe(batch)) + self.offsets[batch.numbers]
        values = values.index_select(0, batch.nodes)
        if not self.is_neutral.any():
            return values
        sizes = batch.owners.bincount()[:, None]
        means = values.new_zeros(len(sizes), values.shape[1]).index_add_(0, batch.owners, values) / sizes
        return values - ((means - self.zero) * self.is_neutral).index_select(0, batch.owners)


def perceptron(
    widths: Sequence[int], activation: type[nn.Module], dropouts: Sequence[float] = ()
) -> nn.Sequential:
    """Return linear layers, each followed by the activation and, as far as they are given, a dropout."""
    layers = nn.Sequential()
    for place, (before, after) in enumerate(pairwise(widths)):
        layers.extend([nn.Linear(before, after), activation(), *map(nn.Dropout, dropouts[place : place + 1])])
    return layers
