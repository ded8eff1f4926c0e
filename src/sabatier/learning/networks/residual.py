"""The two layouts of `lern`. Each takes [row, 11, 6] matrices and a few numbers on the adsorbate."""

import torch
from torch import Tensor, nn

from sabatier.learning.local.matrix import COLUMNS, COUNT, ROWS
from sabatier.learning.networks.learner import Network

STAGES = ((3, 32, 1), (4, 64, 2), (6, 128, 2), (3, 256, 2))  # blocks, channels and stride of ResNet-34


class Standardise(nn.Module):
    """Centres and scales the last axis, by numbers that are saved with the weights."""

    center: Tensor
    scale: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.register_buffer("center", torch.zeros(width))
        self.register_buffer("scale", torch.ones(width))

    def learn(self, values: Tensor) -> None:
        spread, self.center = torch.std_mean(values.flatten(0, -2), dim=0, correction=0)
        self.scale = torch.where(spread > 1e-4, spread, 1.0)

    def forward(self, values: Tensor) -> Tensor:
        return (values - self.center) / self.scale


class Residual(nn.Module):
    def __init__(self, body: nn.Module, shortcut: nn.Module | None = None) -> None:
        super().__init__()
        self.body, self.shortcut = body, shortcut or nn.Identity()

    def forward(self, values: Tensor) -> Tensor:
        total: Tensor = self.body(values) + self.shortcut(values)
        return total


class ResNet34(Network):
    """The paper's: the matrix, unscaled, is an image of one channel. The adsorbate biases the first layer."""

    def __init__(self, adsorbate: int, targets: int) -> None:
        super().__init__()
        width = STAGES[0][1]
        self.adsorbate, self.bias = Standardise(adsorbate), nn.Linear(adsorbate, width, bias=False)
        self.stem = _convolution(1, width, size=1, stride=1)
        self.stages = nn.Sequential()
        for blocks, channels, stride in STAGES:
            rest = (_block(channels, channels, 1) for _ in range(blocks - 1))
            self.stages.append(nn.Sequential(_block(width, channels, stride), *rest))
            width = channels
        self.head = nn.Linear(width, targets)

    def learn_scales(self, matrix: Tensor, adsorbate: Tensor) -> None:
        self.adsorbate.learn(adsorbate)

    def embed(self, *batch: Tensor) -> Tensor:
        matrix, adsorbate = batch
        image = self.stem(matrix[:, None]) + self.bias(self.adsorbate(adsorbate))[:, :, None, None]
        maps: Tensor = self.stages(image.relu())
        return maps.mean(dim=(2, 3))


class Compact(Network):
    """Encodes each row alike, averages a shell's rows by their counts, and ends in dense residual blocks.

    The columns are unlike quantities and a shell's rows have no order, so there is little for a 3 × 3
    convolution to share between positions.
    """

    shell_rows: Tensor

    def __init__(self, adsorbate: int, targets: int, width: int, blocks: int, dropout: float) -> None:
        super().__init__()
        narrow = -(-width // 3)
        shell_of_row = torch.arange(len(ROWS)).repeat_interleave(torch.tensor(ROWS))
        self.register_buffer("shell_rows", torch.eye(len(ROWS))[:, shell_of_row], persistent=False)
        self.matrix, self.counts = Standardise(len(COLUMNS)), Standardise(len(ROWS))
        self.adsorbate, self.bias = Standardise(adsorbate), nn.Linear(adsorbate, width, bias=False)
        self.rows = nn.Sequential(nn.Linear(len(COLUMNS) + len(ROWS), narrow), nn.SiLU(), _dense(narrow, 0))
        self.stem = nn.Linear(len(ROWS) * (narrow + 1), width)
        self.blocks = nn.Sequential(*(_dense(width, dropout) for _ in range(blocks)))
        self.head = nn.Linear(width, targets)

    def learn_scales(self, matrix: Tensor, adsorbate: Tensor) -> None:
        self.matrix.learn(matrix)
        self.counts.learn(matrix[:, :, COUNT] @ self.shell_rows.T)
        self.adsorbate.learn(adsorbate)

    def embed(self, *batch: Tensor) -> Tensor:
        matrix, adsorbate = batch
        counts = matrix[:, :, COUNT] @ self.shell_rows.T
        shares = self.shell_rows * matrix[:, None, :, COUNT] / counts[:, :, None].clamp(min=1e-6)
        rows = torch.cat([self.matrix(matrix), self.shell_rows.T.expand(len(matrix), -1, -1)], dim=2)
        shells = torch.cat([(shares @ self.rows(rows)).flatten(1), self.counts(counts)], dim=1)
        hidden: Tensor = self.blocks(self.stem(shells) + self.bias(self.adsorbate(adsorbate)))
        return hidden


def _convolution(inputs: int, outputs: int, *, size: int, stride: int) -> nn.Module:
    layer = nn.Conv2d(inputs, outputs, size, stride, padding=size // 2, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs))


def _block(inputs: int, outputs: int, stride: int) -> nn.Module:
    first = _convolution(inputs, outputs, size=3, stride=stride)
    body = nn.Sequential(first, nn.ReLU(), _convolution(outputs, outputs, size=3, stride=1))
    shortcut = _convolution(inputs, outputs, size=1, stride=stride) if stride > 1 else None
    return nn.Sequential(Residual(body, shortcut), nn.ReLU())


def _dense(width: int, dropout: float) -> nn.Module:
    layers = [nn.Linear(width, width), nn.SiLU(), nn.Dropout(dropout), nn.Linear(width, width)]
    return Residual(nn.Sequential(*layers))
