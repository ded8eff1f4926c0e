"""CGCNN's convolution as published, with its batch norm over the edges, in few passes over them."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from sabatier.learning.networks.site_layers import Batch
from sabatier.learning.networks.sums import Sums


class Edges:
    """What all layers need of a batch's edges. A node or an edge counts for all that it stands for.

    The *ends* are the nodes as centres, followed by the nodes as neighbours.
    """

    def __init__(self, batch: Batch, basis: Tensor) -> None:
        self.basis, self.copies = basis, batch.nodes.bincount().float()
        nodes, edges = len(self.copies), torch.arange(len(basis), device=basis.device)
        first, second = batch.first, batch.nodes[batch.second]
        ends, twice = torch.cat([first, nodes + second]), edges.repeat(2)
        self.from_ends = Sums(twice, ends, basis.new_ones(len(ends)), (len(edges), 2 * nodes))
        self.onto_centres = Sums(first, edges, batch.weights, (nodes, len(edges)))

        counts = self.copies[first] * batch.weights
        self.count, shares = counts.sum(), counts / counts.sum()
        self.pairs = Sums(first, second, shares, (nodes, nodes))
        self.end_shares = shares.new_zeros(2 * nodes).index_add_(0, ends, shares.repeat(2)).view(2, 1, nodes)
        self.mean_basis = shares @ basis
        centred = basis - self.mean_basis
        self.covariance = (centred.T * shares) @ centred
        self.end_basis = Sums(ends, twice, shares.repeat(2), (2 * nodes, len(edges))) @ centred

    def moments(self, ends: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
        """Return the mean and variance over the edges of centre + neighbour + weight @ basis.

        They follow from sums over the nodes, so the edges' values need not be formed for them.
        """
        ends = ends.view(2, -1, ends.shape[1])
        means = self.end_shares @ ends
        centred = ends - means
        centres, neighbours = centred
        spread = (self.end_shares @ centred.square()).sum(dim=(0, 1))
        of_pairs = 2 * (centres * (self.pairs @ neighbours)).sum(dim=0)
        of_basis = (weight * (weight @ self.covariance + 2 * centred.flatten(0, 1).T @ self.end_basis)).sum(1)
        return means.sum(dim=(0, 1)) + weight @ self.mean_basis, (spread + of_pairs + of_basis).clamp(min=0)


class CountedNorm(nn.BatchNorm1d):
    """Batch normalisation in which a row counts for all that it stands for, so folding changes nothing."""

    running_mean: Tensor
    running_var: Tensor

    def line(self, count: Tensor, moments: Callable[[], tuple[Tensor, Tensor]]) -> tuple[Tensor, Tensor]:
        """Return the slope and the intercept that normalise `count` rows of this mean and variance."""
        mean, variance = self.running_mean, self.running_var
        if self.training and count > 1:
            mean, variance = moments()
            self.running_mean.lerp_(mean.detach(), 0.1)
            self.running_var.lerp_(variance.detach() * count / (count - 1), 0.1)
        slope = self.weight * torch.rsqrt(variance + self.eps)
        return slope, self.bias - slope * mean

    def forward(self, rows: Tensor, counts: Tensor) -> Tensor:  # type: ignore[override]
        def moments() -> tuple[Tensor, Tensor]:
            mean = counts @ rows / counts.sum()
            return mean, counts @ (rows - mean).square() / counts.sum()

        slope, intercept = self.line(counts.sum(), moments)
        return torch.addcmul(intercept, rows, slope)


class PublishedConvolution(nn.Module):
    """The linear map of [centre, neighbour, edge] is split, and the batch norm is taken into its parts."""

    def __init__(self, width: int, basis: int) -> None:
        super().__init__()
        self.centre, self.neighbour = nn.Linear(width, 2 * width), nn.Linear(width, 2 * width, bias=False)
        self.edge = nn.Linear(basis, 2 * width, bias=False)
        self.edge_norm, self.node_norm = CountedNorm(2 * width), CountedNorm(width)

    def forward(self, nodes: Tensor, edges: Edges) -> Tensor:
        ends, weight = torch.cat([self.centre(nodes), self.neighbour(nodes)]), self.edge.weight
        slope, intercept = self.edge_norm.line(edges.count, lambda: edges.moments(ends, weight))
        ends, weight = torch.addcmul(intercept / 2, ends, slope), weight.T * slope
        gate, core = (
            (edges.from_ends @ half).addmm_(edges.basis, part)
            for half, part in zip(ends.chunk(2, dim=1), weight.chunk(2, dim=1), strict=True)
        )
        total = edges.onto_centres @ (gate.sigmoid_() * functional.softplus(core))
        return functional.softplus(nodes + self.node_norm(total, edges.copies))
