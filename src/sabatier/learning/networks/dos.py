"""What the two convolutional networks for a DOS share."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, Literal, TypeVar, cast

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn
from torch.nn import functional

from sabatier.learning.dos.curves import Curves, read_curves
from sabatier.learning.dos.learner import DosLearner
from sabatier.learning.dos.reading import DosInput, blocks, densities_of, resampling
from sabatier.learning.examples import Examples, Floats, Rows
from sabatier.learning.learner import Fitting, State
from sabatier.learning.networks.learner import WEIGHTS, Network, NetworkLearner, reproducible
from sabatier.learning.networks.masking import Masked, Resampling
from sabatier.learning.networks.training import Training


class CurveSettings(Training, DosInput):
    """What a network reads of a site and of its adsorbate.

    Attributes:
        step, points: The grid, in eV from the low end of `window`. Past the high end it holds zeros.
        spin: Read the sum of both, or only the first.
        adsorbate_atoms: How many atoms of an adsorbate are read, the heaviest first.
    """

    step: float = Field(0.05, ge=0.001, le=1)
    points: int = Field(400, ge=8, le=20_000)
    spin: Literal["both", "up"] = "both"
    adsorbate_atoms: int = Field(0, ge=0, le=64)

    @property
    def grid(self) -> Floats:
        return self.window[0] + self.step * np.arange(self.points)

    @property
    def spin_weights(self) -> tuple[float, float]:
        return 1.0, float(self.spin == "both")


C = TypeVar("C", bound=CurveSettings)


class CurveNetwork(Network):
    """Keeps the inputs of the adsorbates that it learned from, so that new data need not bring them."""

    codes: Tensor
    free: Tensor

    def __init__(self, settings: CurveSettings, points: int) -> None:
        super().__init__()
        shape = (1, settings.adsorbate_atoms, len(settings.curves), points)
        self.register_buffer("codes", torch.full(shape[:1], -1))
        self.register_buffer("free", torch.zeros(shape))
        self.register_load_state_dict_pre_hook(_make_room)  # type: ignore[no-untyped-call]

    def adsorbate_inputs(self, codes: Tensor, given: Tensor) -> Tensor:
        is_known, places = (codes[:, None] == self.codes).max(dim=1)
        return torch.where(is_known[:, None, None, None], self.free[places], given)

    def masking(self, *batch: Tensor) -> Callable[[Masked], Tensor]:
        """Return a function that gives `embed` of one row under masks, computing only what they reach."""
        raise NotImplementedError

    def initialise(self) -> None:
        """Start as Keras does, in which both networks were published."""
        for layer in self.modules():
            if isinstance(layer, nn.Conv1d | nn.Linear) and layer.bias is not None:
                nn.init.xavier_uniform_(layer.weight)
                nn.init.zeros_(layer.bias)


def _make_room(network: CurveNetwork, stored: dict[str, Tensor], *_: object) -> None:
    """The number of adsorbates is no setting, since fine-tuning may add some."""
    count = len(stored.get("codes", network.codes))
    network.codes = network.codes.new_empty(count)
    network.free = network.free.new_empty((count, *network.free.shape[1:]))


class CurveLearner(NetworkLearner[C, Curves], DosLearner[C, Curves]):
    """A batch ends with the codes and inputs of its distinct adsorbates, and which one each row has."""

    rows_at_once = 128
    most_adsorbate_atoms: int
    pools = 1  # side by side in what `pooled` returns

    def __init__(self, settings: C) -> None:
        super().__init__(settings)
        self._matrices: dict[bytes, Tensor] = {}

    @classmethod
    def suited(cls, examples: Examples) -> dict[str, Any]:
        atoms = cls.most_adsorbate_atoms if len(set(examples.kinds.tolist())) > 1 else 0
        return super().suited(examples) | {"adsorbate_atoms": atoms}

    def featurise(self, examples: Examples) -> Curves:
        return read_curves(self.settings, examples, self.settings.spin_weights, self.settings.adsorbate_atoms)

    def fit(self, features: Curves, fitting: Fitting) -> State:
        if start := fitting.start:
            codes, free, _ = (
                part.numpy() for part in self.adsorbate_batch(features, np.arange(len(features)))
            )
            new = ~np.isin(codes, start[f"{WEIGHTS}codes"])
            added = {f"{WEIGHTS}codes": codes[new], f"{WEIGHTS}free": free[new]}
            start = start | {name: np.concatenate([start[name], more]) for name, more in added.items()}
        return super().fit(features, replace(fitting, start=start))

    def occlusions(
        self, states: Sequence[State], example: Examples, parts: Sequence[Rows], starts: Rows, stops: Rows
    ) -> Floats:
        dos, layout = densities_of(example)
        mixing = np.tensordot(self.settings.spin_weights, self.settings.mixing(layout.channels), (0, 1))
        curves, moving = next(blocks(dos))[0], Resampling.of(self.matrix(layout.energy), self.pools)
        with reproducible(0), torch.no_grad():
            batch = self.batch(self.featurise(example), np.zeros(1, dtype=np.intp), None)
            networks = [cast(CurveNetwork, self.restored(state)) for state in states]
            maskings = [network.masking(*batch) for network in networks]
            found = torch.stack([network(*batch) for network in networks]).repeat(
                len(parts), 1, len(starts), 1
            )
            for of_part, channels in zip(found, parts, strict=True):
                for cases, masked in moving.blocks(mixing[..., channels] @ curves[channels], starts, stops):
                    for of_member, network, masking in zip(of_part, networks, maskings, strict=True):
                        of_member[cases] = network.head(masking(masked))
        scales, centers = (
            np.array([state[name] for state in states])[:, None] for name in ("scale", "center")
        )
        return np.asarray(found.numpy() * scales + centers)

    def matrix(self, energy: Floats) -> Tensor:
        """Return [energy, point], which takes a curve to the first convolution, before any scaling."""
        if (key := energy.tobytes()) not in self._matrices:
            grid = self.settings.grid
            moved = resampling(energy, grid) * (grid < self.settings.window[1] - 1e-9)
            self._matrices = {key: self.pooled(torch.from_numpy(moved)).float()}
        return self._matrices[key]

    def pooled(self, curves: Tensor) -> Tensor:
        """Apply to [curve, point] the linear layers that have no weights, so that they run only once."""
        return curves

    def inputs(self, features: Curves, curves: Any) -> Tensor:
        return torch.from_numpy(curves) @ self.matrix(features.energy)

    def adsorbate_batch(self, features: Curves, rows: Rows) -> Sequence[Tensor]:
        used, which = np.unique(features.adsorbates[rows], return_inverse=True)
        codes = torch.from_numpy(features.codes[used])
        return codes, self.inputs(features, features.free[used]), torch.from_numpy(which)

    def prepare(self, network: Network, features: Curves) -> None:
        assert isinstance(network, CurveNetwork)
        network.codes, network.free, _ = self.adsorbate_batch(features, np.arange(len(features)))
        # A sample bounds the memory, and is plenty for a mean and a spread.
        atoms = np.setdiff1d(features.atoms[:: 1 + len(features) // 2000, 0], [0])
        self.set_scales(network, self.inputs(features, features.table[atoms]), network.free)

    @abstractmethod
    def set_scales(self, network: Any, atoms: Tensor, free: Tensor) -> None:
        """Set the network's scaling from the inputs of training atoms and adsorbates."""


def spread_of(curves: Tensor) -> Tensor:
    """Return the standard deviation of each curve in [atom, curve, point], or 1 if it is always empty."""
    spread = curves.std(dim=(0, 2), correction=0)
    return torch.where(spread > 1e-6, spread, 1.0)


class Convolution(nn.Conv1d):
    """Keeps the channels last in memory, which only two-dimensional ones can, and is then far faster."""

    def forward(self, input: Tensor) -> Tensor:
        image = input[:, :, None].contiguous(memory_format=torch.channels_last)
        stride, padding = (1, *self.stride), (0, int(self.padding[0]))
        return functional.conv2d(image, self.weight[:, :, None], self.bias, stride, padding)[:, :, 0]


def same_convolution(length: int, inputs: int, filters: int, kernel: int, stride: int) -> list[nn.Module]:
    """Return a convolution and its ReLU, with Keras's "same" padding: any odd point goes to the right."""
    padding = _padding(length, kernel, stride)
    extra = [nn.ConstantPad1d((0, 1), 0.0)] if padding % 2 else []
    return [*extra, Convolution(inputs, filters, kernel, stride, padding // 2), nn.ReLU()]


def same_pool(length: int, window: int, stride: int) -> nn.AvgPool1d:
    """Return an average that leaves the padding out, and gives ceil(length / stride) points."""
    left = _padding(length, window, stride) // 2
    return nn.AvgPool1d(window, stride, left, ceil_mode=True, count_include_pad=False)


def shortened(length: int, stride: int) -> int:
    return -(-length // stride)


def _padding(length: int, kernel: int, stride: int) -> int:
    return max((shortened(length, stride) - 1) * stride + kernel - length, 0)
