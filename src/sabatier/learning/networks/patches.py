"""Run many local changes to an input through convolutional layers, computing only what each one reaches."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn import functional

_POINTWISE = (nn.ReLU, nn.Tanh, nn.Sigmoid)


class Trace:
    """What each of some layers, in evaluation mode, makes of a few inputs [input, channel, point]."""

    def __init__(self, layers: Iterable[nn.Module], values: Tensor) -> None:
        self.layers, self.inputs = list(layers), len(values)
        # With the channels last, a stretch of points is one run of memory.
        self._values = [values.mT.contiguous()]
        for layer in self.layers:
            values = layer(values)
            self._values.append(values.mT.contiguous())

    def patched(self, starts: Tensor, changes: Tensor, channels: Tensor) -> Tensor:
        """Return the last layer's [input, case, channel, point], exactly but for round-off.

        Each case adds its `changes` [input, case, point, channel] to some `channels` of the first inputs,
        from its own one of `starts` on. The first layer with weights must be a convolution.
        """
        changed: Tensor | slice = channels
        for layer, before, after in zip(self.layers, self._values, self._values[1:], strict=False):
            if isinstance(layer, nn.Conv1d):
                starts, windows = _windows(layer, starts, changes, after.shape[1])
                changes = windows.flatten(3) @ layer.weight[:, changed].permute(2, 1, 0).flatten(0, 1)
                changed = slice(None)
            elif isinstance(layer, nn.AvgPool1d) and not layer.count_include_pad:
                starts, windows = _windows(layer, starts, changes, after.shape[1])
                firsts = _points(starts, windows) * _one(layer.stride) - _one(layer.padding)
                counts = (firsts + windows.shape[3]).clamp(max=before.shape[1]) - firsts.clamp(min=0)
                changes = windows.sum(dim=3).div_(counts[..., None])
            elif isinstance(layer, _POINTWISE):
                unchanged = _under(before, starts, changes)
                changes = layer(changes.add_(unchanged)).sub_(layer(unchanged))
            elif isinstance(layer, nn.BatchNorm1d) and layer.running_var is not None:
                changes = changes.mul_(layer.weight * (layer.running_var + layer.eps).rsqrt())
            elif isinstance(layer, nn.ConstantPad1d):
                starts = starts + layer.padding[0]
            elif not isinstance(layer, nn.Dropout):
                raise TypeError(f"A patch cannot pass through {layer}.")
        whole = self._values[-1][: len(changes), None].repeat(1, len(starts), 1, 1)
        points = _points(starts, changes)[..., None].expand_as(changes)
        return whole.scatter_add_(2, points, changes).mT


def _windows(
    layer: nn.Conv1d | nn.AvgPool1d, starts: Tensor, changes: Tensor, outputs: int
) -> tuple[Tensor, Tensor]:
    """Return the first output that each case reaches, and [input, case, output, tap, channel] of changes."""
    kernel, stride, padding = _one(layer.kernel_size), _one(layer.stride), _one(layer.padding)
    inputs, cases, length, channels = changes.shape
    count = min((length + kernel - 2) // stride + 1, outputs)
    reached = ((starts + padding - kernel + stride) // stride).clamp(0, outputs - count)
    offsets = (reached[:, None] + torch.arange(count)) * stride - padding - starts[:, None]
    # A window that overhangs a patch reads the zeros between it and the next.
    padded = functional.pad(changes, (0, 0, kernel, kernel)).flatten()
    patches = torch.arange(inputs * cases).view(inputs, cases, 1) * (length + 2 * kernel) + kernel
    firsts = (patches + offsets.clamp(-kernel, length)).flatten()
    windows = padded.unfold(0, kernel * channels, channels).index_select(0, firsts)
    return reached, windows.view(inputs, cases, count, kernel, channels)


def _points(starts: Tensor, changes: Tensor) -> Tensor:
    return starts[:, None] + torch.arange(changes.shape[2])


def _under(values: Tensor, starts: Tensor, changes: Tensor) -> Tensor:
    """Return the part of `values` [input, point, channel] that each patch lies on."""
    inputs, _, length, channels = changes.shape
    firsts = (torch.arange(inputs)[:, None] * values.shape[1] + starts).flatten()
    return values.flatten().unfold(0, length * channels, channels).index_select(0, firsts).view_as(changes)


def _one(size: object) -> int:
    """PyTorch keeps each size of a layer as a tuple."""
    assert isinstance(size, tuple)
    return int(size[0])
