"""CGCNN's layers for a large set: neighbours are summed in shells of distance first, and then gated.

So no layer works on edges, which outnumber the atoms twelve to one.
"""

from collections.abc import Sequence

import torch
from ase.data import covalent_radii
from torch import Tensor, nn
from torch.nn import functional

from sabatier.learning.networks.site_layers import Batch, SiteNetwork, perceptron
from sabatier.learning.networks.sums import Sums

# Where the first and the last shell lie: the logarithm of a distance over the sum of the covalent radii.
_INNERMOST, _OUTERMOST = -0.2, 0.6
_REACH = 1.25  # Å; an edge counts by the square of this over its length, so a node's sum is about 3
_SENT = 32  # features in a message
_ROUND = 64  # oneDNN compiles a product for each new size, so the number of nodes is rounded up to this.


class ShellConvolution(nn.Module):
    def __init__(self, width: int, shells: int) -> None:
        super().__init__()
        self.norm, self.gate = nn.LayerNorm(width), nn.Linear(width, width)
        self.send, self.receive = nn.Linear(width, _SENT), nn.Linear(shells * _SENT, width, bias=False)
        self.switch, self.value = nn.Linear(2 * width, width), nn.Linear(2 * width, width)
        self.out = nn.Linear(width, width)

    def forward(self, nodes: Tensor, by_shell: Sums) -> Tensor:
        normal = self.norm(nodes)
        received = self.receive((by_shell @ self.send(normal)).view(len(nodes), -1))
        both = torch.cat([normal, received * (1 + self.gate(normal))], dim=1)
        change: Tensor = self.out(functional.silu(self.switch(both)) * self.value(both))
        return nodes + change


class ShellNetwork(SiteNetwork):
    radii: Tensor

    def __init__(self, width: int, layers: int, shells: int, readout: Sequence[int], targets: int) -> None:
        super().__init__(width, readout[-1], targets)
        self.shells = shells
        self.register_buffer("radii", torch.tensor(covalent_radii, dtype=torch.float32))
        self.layers = nn.ModuleList(ShellConvolution(width, shells) for _ in range(layers))
        self.readout = perceptron((width, *readout), nn.SiLU)

    def describe(self, batch: Batch) -> Tensor:
        count = len(batch.numbers)
        nodes = self.elements(functional.pad(batch.numbers, (0, -count % _ROUND)))
        by_shell = self._by_shell(batch, len(nodes))
        for layer in self.layers:
            nodes = layer(nodes, by_shell)
        described: Tensor = self.readout(nodes)[:count]
        return described

    def _by_shell(self, batch: Batch, nodes: int) -> Sums:
        """Return [node and shell, neighbour]. An edge is shared between the two shells on either side."""
        second, lengths = batch.nodes[batch.second], batch.vectors.norm(dim=1)
        radii, last = self.radii[batch.numbers], self.shells - 1
        stretches = (lengths / (radii[batch.first] + radii[second])).log()
        places = last * ((stretches - _INNERMOST) / (_OUTERMOST - _INNERMOST)).clamp(0, 1)
        inner = places.long().clamp(max=last - 1)
        rows, outward = batch.first * self.shells + inner, places - inner
        weights = batch.weights * (_REACH / lengths).square()
        return Sums(
            torch.cat([rows, rows + 1]),
            second.repeat(2),
            torch.cat([weights * (1 - outward), weights * outward]),
            (nodes * self.shells, nodes),
        )
