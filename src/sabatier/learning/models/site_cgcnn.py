"""The per-site CGCNN of Lunger et al. (arXiv:2305.19930): gated messages that depend on distances."""

from collections.abc import Mapping
from typing import Any, ClassVar

import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from sabatier.learning.examples import Examples
from sabatier.learning.networks.site_layers import Batch, SiteNetwork, perceptron
from sabatier.learning.networks.site_learner import MANY_ROWS, MOST_LAYERS, SiteLearner, SiteSettings
from sabatier.structures.folding import Folded, fold_by_distances

_FAINTEST = 30.0  # Past exp(-30) come denormal numbers, on which a processor is many times slower.


class CgcnnSettings(SiteSettings):
    spacing: float = Field(0.4, ge=0.05, le=2)
    batch_norm: bool = False


class CountedNorm(nn.BatchNorm1d):
    """Batch normalisation in which a row counts for all that it stands for, so folding changes nothing."""

    running_mean: Tensor
    running_var: Tensor

    def forward(self, rows: Tensor, counts: Tensor) -> Tensor:  # type: ignore[override]
        mean, variance = self.running_mean, self.running_var
        if self.training and (total := counts.sum()) > 1:
            mean = counts @ rows / total
            rows = rows - mean
            variance = counts @ rows.square() / total
            self.running_mean.lerp_(mean.detach(), 0.1)
            self.running_var.lerp_(variance.detach() * total / (total - 1), 0.1)
        else:
            rows = rows - mean
        return torch.addcmul(self.bias, rows, self.weight * torch.rsqrt(variance + self.eps))


class Convolution(nn.Module):
    """The linear map of [centre, neighbour, edge] is split, so that two thirds of it act on nodes."""

    def __init__(self, width: int, basis: int) -> None:
        super().__init__()
        self.centre, self.neighbour = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width, bias=False)
        self.edge = nn.Linear(basis, 2 * width, bias=False)

    def joined(self, ends: tuple[Tensor, Tensor], basis: Tensor, first: Tensor, second: Tensor) -> Tensor:
        """`ends` holds what `centre` and `neighbour` make of each node."""
        both = ends[0].index_select(0, first).add_(ends[1].index_select(0, second))
        return both.addmm_(basis, self.edge.weight.T)


class PublishedConvolution(Convolution):
    def __init__(self, width: int, basis: int) -> None:
        super().__init__(width, basis)
        self.edge_norm, self.node_norm = CountedNorm(2 * width), CountedNorm(width)

    def forward(self, nodes: Tensor, basis: Tensor, second: Tensor, batch: Batch) -> Tensor:
        copies = batch.nodes.bincount().float()
        joined = self.joined((self.centre(nodes), self.neighbour(nodes)), basis, batch.first, second)
        gate, core = self.edge_norm(joined, copies[batch.first] * batch.weights).chunk(2, dim=1)
        messages = gate.sigmoid() * functional.softplus(core) * batch.weights[:, None]
        total = torch.zeros_like(nodes).index_add_(0, batch.first, messages)
        return functional.softplus(nodes + self.node_norm(total, copies))


class LightConvolution(Convolution):
    """Normalises nodes instead of edges, and scales each message by a function of its length."""

    def __init__(self, width: int, basis: int) -> None:
        super().__init__(width, basis)
        self.norm, self.filter = nn.LayerNorm(width), nn.Linear(basis, width, bias=False)
        self.update = nn.Sequential(nn.Linear(2 * width, width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, nodes: Tensor, basis: Tensor, second: Tensor, batch: Batch) -> Tensor:
        normal = self.norm(nodes)
        ends, total = (self.centre(normal), self.neighbour(normal)), torch.zeros_like(nodes)
        for edges in batch.pieces():
            gated = functional.glu(self.joined(ends, basis[edges], batch.first[edges], second[edges]))
            scales = self.filter(basis[edges] * batch.weights[edges, None])
            total.index_add_(0, batch.first[edges], gated * scales)
        change: Tensor = self.update(torch.cat([normal, total], dim=1))
        return nodes + change


class CgcnnNetwork(SiteNetwork):
    centres: Tensor

    def __init__(self, settings: CgcnnSettings, targets: int) -> None:
        super().__init__(settings.width, settings.readout[-1], targets)
        self.spacing = settings.spacing
        count = round(settings.cutoff / self.spacing) + 1
        self.register_buffer("centres", torch.arange(float(count)), persistent=False)
        layer = PublishedConvolution if settings.batch_norm else LightConvolution
        activation = nn.Softplus if settings.batch_norm else nn.SiLU
        self.layers = nn.ModuleList(layer(settings.width, count) for _ in range(settings.layers))
        self.readout = perceptron((settings.width, *settings.readout), activation)
        if settings.batch_norm:
            self.readout.insert(0, activation())

    def describe(self, batch: Batch) -> Tensor:
        steps = batch.vectors.norm(dim=1, keepdim=True) / self.spacing - self.centres
        basis = steps.square_().clamp_(max=_FAINTEST).neg_().exp_()
        nodes, second = self.elements(batch.numbers), batch.nodes[batch.second]
        for layer in self.layers:
            nodes = layer(nodes, basis, second, batch)
        described: Tensor = self.readout(nodes)
        return described


class SiteCgcnn(SiteLearner[CgcnnSettings]):
    settings_type = CgcnnSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "published": {
            "cutoff": 12,
            "nearest": 14,
            "margin": 0.01,
            "spacing": 0.2,
            "width": 178,
            "layers": 3,
            "readout": (223, 223),
            "batch_norm": True,
            "residual": False,
            "neutral": False,
            "loss": "l2",
            "optimiser": "adamw",
            "epochs": 157,
            "batch_size": 64,
            "learning_rate": 0.00363,
            "weight_decay": 0,
        }
    }

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        # Few structures cannot settle a function of distance in detail.
        return super().suited(examples) | ({"spacing": 1.0} if len(examples) < MANY_ROWS else {})

    def featurise(self, examples: Examples) -> Folded:
        settings = self.settings
        return fold_by_distances(
            self.graphs(examples), settings.cutoff, settings.nearest, settings.margin, MOST_LAYERS
        )

    def network(self, targets: int) -> CgcnnNetwork:
        return CgcnnNetwork(self.settings, targets)
