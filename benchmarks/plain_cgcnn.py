"""A per-site CGCNN as it is usually written: the peer of the benchmark, and the oracle of the tests."""

import numpy as np
import torch
from pymatgen.io.ase import AseAtomsAdaptor
from torch import nn
from torch.nn import functional

from sabatier.learning.networks.site_layers import Elements, perceptron


def padded_graph(atoms, settings):
    """Return each atom's nearest neighbours and their distances, from pymatgen's search."""
    indices = np.zeros((len(atoms), settings.nearest), int)
    distances = np.full(indices.shape, settings.cutoff + 1, np.float32)
    for atom, found in enumerate(AseAtomsAdaptor.get_structure(atoms).get_all_neighbors(settings.cutoff)):
        nearest = sorted(found, key=lambda neighbour: neighbour.nn_distance)[: settings.nearest]
        indices[atom, : len(nearest)] = [neighbour.index for neighbour in nearest]
        distances[atom, : len(nearest)] = [neighbour.nn_distance for neighbour in nearest]
    return atoms.numbers, indices, distances


def padded_batch(graphs, settings):
    numbers, indices, distances = zip(*graphs, strict=True)
    starts = np.cumsum([0, *map(len, numbers[:-1])])
    centres = settings.spacing * np.arange(round(settings.cutoff / settings.spacing) + 1, dtype=np.float32)
    # The clip spares this peer the denormal numbers, which would slow it.
    basis = np.exp(
        -np.square((np.concatenate(distances)[..., None] - centres) / settings.spacing).clip(max=30)
    )
    shifted = np.concatenate([part + start for part, start in zip(indices, starts, strict=True)])
    return [torch.from_numpy(part) for part in (np.concatenate(numbers), shifted, basis)]


class PlainConvolution(nn.Module):
    def __init__(self, width, basis):
        super().__init__()
        self.linear = nn.Linear(2 * width + basis, 2 * width)
        self.edge_norm, self.node_norm = nn.BatchNorm1d(2 * width), nn.BatchNorm1d(width)

    def forward(self, atoms, indices, basis):
        joined = torch.cat([atoms[:, None].expand(-1, indices.shape[1], -1), atoms[indices], basis], dim=2)
        gate, core = self.edge_norm(self.linear(joined.flatten(0, 1))).unflatten(0, indices.shape).chunk(2, 2)
        total = (gate.sigmoid() * functional.softplus(core)).sum(dim=1)
        return functional.softplus(atoms + self.node_norm(total))


class PlainCgcnn(nn.Module):
    def __init__(self, settings):
        super().__init__()
        basis = round(settings.cutoff / settings.spacing) + 1
        self.elements = Elements(settings.width)
        self.layers = nn.ModuleList(PlainConvolution(settings.width, basis) for _ in range(settings.layers))
        self.readout = perceptron((settings.width, *settings.readout), nn.Softplus).insert(0, nn.Softplus())
        self.head = nn.Linear(settings.readout[-1], 1)

    def forward(self, numbers, indices, basis):
        atoms = self.elements(numbers)
        for layer in self.layers:
            atoms = layer(atoms, indices, basis)
        return self.head(self.readout(atoms))
