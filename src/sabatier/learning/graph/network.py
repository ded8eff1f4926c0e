"""The network for many rows: learned element vectors, summed over each shell, through gated layers."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from sabatier.learning.graph.inputs import PROPERTIES, WIDEST, properties
from sabatier.learning.networks.learner import Network
from sabatier.learning.networks.precision import mixed_precision
from sabatier.structures.graph_site import SHELLS

_OWN_RATE = 2.0  # An element's own vector learns this much faster than the other weights.
_WIDEST_SHELL = SHELLS.index("second neighbours")


class Block(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.value, self.gate, self.out = (nn.Linear(width, width) for _ in range(3))

    def forward(self, x: Tensor) -> Tensor:
        normal = self.norm(x)
        change: Tensor = self.out(functional.silu(self.gate(normal)) * self.value(normal))
        return x + change


class SiteNetwork(Network):
    """Products of inputs are everywhere, since an energy is mostly the adsorbate's part times the metal's."""

    properties: Tensor
    scaling: Tensor

    def __init__(self, targets: int, measures: int, element_width: int, width: int, blocks: int) -> None:
        super().__init__()
        self.register_buffer("properties", torch.tensor(properties(), dtype=torch.float32), persistent=False)
        self.register_buffer("scaling", torch.zeros(2, measures, dtype=torch.float64))
        # From zero, so that an element departs from what its properties say only as far as data demand.
        self.own = nn.Parameter(torch.zeros(len(self.properties), element_width))
        self.typical = nn.Linear(len(PROPERTIES), element_width)
        self.contrast = nn.Linear(element_width, element_width, bias=False)
        inputs = (len(SHELLS) + 1) * element_width + measures
        self.value, self.gate = nn.Linear(inputs, width), nn.Linear(inputs, width)
        self.blocks = nn.Sequential(*(Block(width) for _ in range(blocks)))
        self.head = nn.Linear(width, targets)

    def embed(self, *batch: Tensor) -> Tensor:
        elements, amounts, measures = batch
        # One product over the batch's few elements is quicker than many small ones.
        present, slots = torch.unique(elements, return_inverse=True)
        shells = amounts.new_zeros(len(amounts), len(SHELLS), len(present))
        shells.scatter_add_(2, slots[:, None].expand(-1, len(SHELLS), -1), amounts.mT)
        vectors = _OWN_RATE * self.own[present] + self.typical(self.properties[present])
        # How unlike the alloy's elements are, which sets its strain and its charge transfer.
        shares, traits = functional.normalize(shells[:, _WIDEST_SHELL], p=1), self.contrast(vectors)
        variance = shares @ traits.square() - (shares @ traits).square()
        center, gain = self.scaling
        measures = ((measures[:, : len(center)] - center) * gain).clip(-WIDEST, WIDEST)
        with mixed_precision(self):
            pooled = (shells @ vectors).flatten(1)
            x = torch.cat([pooled, (2 * variance).to(pooled.dtype), measures.to(pooled.dtype)], dim=1)
            embedded: Tensor = self.blocks(self.value(x) * (1 + self.gate(x)))
        return embedded.float()
