"""DOSnet as its paper and code describe it, layer by layer in plain PyTorch. It shares no code with ours."""

import math

import torch
from torch import nn
from torch.nn import functional


def padded(values, window, stride):
    """Pad as Keras's "same" does."""
    length = values.shape[-1]
    total = max((math.ceil(length / stride) - 1) * stride + window - length, 0)
    return functional.pad(values, (total // 2, total - total // 2))


def pooled(values, window, stride):
    """Keras leaves the padding out of an average."""
    sums, counts = (
        functional.avg_pool1d(padded(part, window, stride), window, stride)
        for part in (values, torch.ones_like(values[:1, :1]))
    )
    return sums / counts


class Featuriser(nn.Module):
    def __init__(self):
        super().__init__()
        shapes = [(27, 50, 20, 2), (50, 75, 3, 2), (75, 100, 3, 2), (100, 125, 3, 2), (125, 150, 3, 1)]
        self.convolutions = nn.ModuleList(nn.Conv1d(*shape) for shape in shapes)
        self.norm = nn.BatchNorm1d(50, eps=1e-3, momentum=0.01)

    def forward(self, curves):
        values = torch.stack([pooled(curves, window, 4) for window in (4, 25, 200)], dim=2).flatten(1, 2)
        for depth, layer in enumerate(self.convolutions):
            values = layer(padded(values, layer.kernel_size[0], layer.stride[0])).relu()
            values = self.norm(values) if depth == 0 else pooled(values, 3, 2) if depth < 4 else values
        return values


class PlainDosnet(nn.Module):
    """Takes the scaled DOS of a site [row, 3, 9, 2000] and of its adsorbate [row, 9, 2000]."""

    def __init__(self):
        super().__init__()
        self.site, self.adsorbate = Featuriser(), Featuriser()
        dense = [nn.Linear(2400, 200), nn.Linear(200, 1000), nn.ReLU(), nn.Linear(1000, 1000), nn.ReLU()]
        self.head = nn.Sequential(nn.Dropout(0.2), *dense, nn.Linear(1000, 1))

    def forward(self, site, adsorbate):
        atoms = self.site(site.flatten(0, 1)).reshape(len(site), -1)
        return self.head(torch.cat([atoms, self.adsorbate(adsorbate).flatten(1)], dim=1))
