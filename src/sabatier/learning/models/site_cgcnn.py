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
from sabatier.learning.networks.site_published import Edges, PublishedConvolution
from sabatier.learning.networks.site_shells import ShellNetwork
from sabatier.structures.folding import Folded, fold_by_distances

_FAINTEST = 30.0  # Past exp(-30) come denormal numbers, on which a processor is many times slower.
LARGE_SETS = {"shells": 8, "width": 64}


class CgcnnSettings(SiteSettings):
    spacing: float = Field(0.4, ge=0.05, le=2)
    batch_norm: bool = False
    shells: int | None = Field(None, ge=2, le=32)


class LightConvolution(nn.Module):
    """Normalises nodes instead of edges, and scales each message by a function of its length.

    The linear map of [centre, neighbour, edge] is split, so that two thirds of it act on nodes.
    """

    def __init__(self, width: int, basis: int) -> None:
        super().__init__()
        self.centre, self.neighbour = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width, bias=False)
        self.edge = nn.Linear(basis, 2 * width, bias=False)
        self.norm, self.filter = nn.LayerNorm(width), nn.Linear(basis, width, bias=False)
        self.update = nn.Sequential(nn.Linear(2 * width, width), nn.SiLU(), nn.Linear(width, width))

    def forward(self, nodes: Tensor, basis: Tensor, second: Tensor, batch: Batch) -> Tensor:
        normal = self.norm(nodes)
        centres, neighbours, total = self.centre(normal), self.neighbour(normal), torch.zeros_like(nodes)
        for edges in batch.pieces():
            ends = centres.index_select(0, batch.first[edges]).add_(neighbours.index_select(0, second[edges]))
            gated = functional.glu(ends.addmm_(basis[edges], self.edge.weight.T))
            scales = self.filter(basis[edges] * batch.weights[edges, None])
            total.index_add_(0, batch.first[edges], gated * scales)
        change: Tensor = self.update(torch.cat([normal, total], dim=1))
        return nodes + change


class CgcnnNetwork(SiteNetwork):
    centres: Tensor

    def __init__(self, settings: CgcnnSettings, targets: int) -> None:
        super().__init__(settings.width, settings.readout[-1], targets)
        self.spacing, self.is_published = settings.spacing, settings.batch_norm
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
        edges = (Edges(batch, basis),) if self.is_published else (basis, batch.nodes[batch.second], batch)
        nodes = self.elements(batch.numbers)
        for layer in self.layers:
            nodes = layer(nodes, *edges)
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
            "shells": None,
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
        if len(examples) < MANY_ROWS:  # Few structures cannot settle a function of distance in detail.
            return super().suited(examples) | {"spacing": 1.0}
        return super().suited(examples) | LARGE_SETS

    def featurise(self, examples: Examples) -> Folded:
        settings = self.settings
        return fold_by_distances(
            self.graphs(examples), settings.cutoff, settings.nearest, settings.margin, MOST_LAYERS
        )

    def network(self, targets: int) -> SiteNetwork:
        settings = self.settings
        if settings.shells and not settings.batch_norm:
            return ShellNetwork(settings.width, settings.layers, settings.shells, settings.readout, targets)
        return CgcnnNetwork(settings, targets)
